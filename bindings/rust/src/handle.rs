//! What every wrapper needs to talk to C.

use std::sync::{Mutex, MutexGuard, PoisonError};
use std::{fmt, ptr};

use crate::{check, sys, Result};

/// Owns a handle of the C interface.
pub(crate) struct Handle<T> {
    raw: *mut T,
    destroy: unsafe extern "C" fn(*mut T),
}

// SAFETY: any thread may use or destroy any of libmgpu's handles.
unsafe impl<T> Send for Handle<T> {}
// SAFETY: libmgpu serializes what has to be.
unsafe impl<T> Sync for Handle<T> {}

impl<T> Handle<T> {
    /// # Safety
    /// If `create` succeeds, it has written a handle that `destroy` takes.
    pub(crate) unsafe fn new(
        create: impl FnOnce(*mut *mut T) -> sys::mgpu_status,
        destroy: unsafe extern "C" fn(*mut T),
    ) -> Result<Self> {
        let mut raw = ptr::null_mut();
        check(create(&mut raw))?;
        Ok(Self { raw, destroy })
    }

    pub(crate) fn get(&self) -> *mut T {
        self.raw
    }
}

impl<T> Drop for Handle<T> {
    fn drop(&mut self) {
        // SAFETY: this is the handle's one owner.
        unsafe { (self.destroy)(self.raw) }
    }
}

impl<T> fmt::Debug for Handle<T> {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.raw.fmt(formatter)
    }
}

/// A struct of the C interface, with its `struct_size` set and the fields not named at zero.
macro_rules! sized {
    ($name:ident { $($field:ident $(: $value:expr)?),* $(,)? }) => {{
        #[allow(clippy::needless_update)]
        let sized = $crate::sys::$name {
            struct_size: std::mem::size_of::<$crate::sys::$name>() as u32,
            $($field $(: $value)?,)*
            ..Default::default()
        };
        sized
    }};
}
pub(crate) use sized;

/// A method for each field of a type of options, which can so gain fields and break no caller.
macro_rules! setters {
    ($($(#[$doc:meta])+ $field:ident: $type:ty,)+) => {$(
        $(#[$doc])+
        #[must_use]
        pub fn $field(self, $field: $type) -> Self {
            Self { $field: $field.into(), ..self }
        }
    )+};
}
pub(crate) use setters;

/// Saturates, so that the library refuses a wild value where a wrapped one might pass.
pub(crate) fn narrow(value: usize) -> u32 {
    value.try_into().unwrap_or(u32::MAX)
}

pub(crate) fn widen(values: &[usize]) -> Vec<u64> {
    values.iter().map(|&value| value as u64).collect()
}

pub(crate) fn or_default(value: usize, fallback: usize) -> usize {
    if value != 0 {
        value
    } else {
        fallback
    }
}

pub(crate) fn flag_if(set: bool, flag: u32) -> u32 {
    u32::from(set) * flag
}

pub(crate) fn null_if_empty<T>(values: &[T]) -> *const T {
    values.first().map_or(ptr::null(), |_| values.as_ptr())
}

/// A panic leaves none of this crate's state half changed.
pub(crate) fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
