use std::ffi::{c_char, CStr};
use std::fmt;

use crate::sys;

/// The result of everything that can fail.
pub type Result<T> = std::result::Result<T, Error>;

/// A kind of failure.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum ErrorKind {
    /// An argument is wrong, or the arguments disagree.
    InvalidArgument,
    /// A device is absent, or its driver is.
    NoDevice,
    /// The context still works: drop something and try again.
    OutOfMemory,
    /// Valid, but not on this device, build or machine.
    Unsupported,
    /// Not possible now, as during a capture or after `fork`.
    InvalidState,
    /// The device or its driver failed.
    Device,
    /// Communication with another process failed.
    Transport,
    /// A fault in libmgpu, or a status newer than this crate.
    Other,
}

/// A failure, with a sentence on its cause.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Error {
    kind: ErrorKind,
    message: String,
}

impl Error {
    pub(crate) fn new(kind: ErrorKind, message: String) -> Self {
        Self { kind, message }
    }

    /// The kind of failure.
    pub fn kind(&self) -> ErrorKind {
        self.kind
    }
}

impl fmt::Display for Error {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(&self.message)
    }
}

impl std::error::Error for Error {}

/// Turns the status that a [`sys`] function has just returned on this thread into a result.
pub fn check(status: sys::mgpu_status) -> Result<()> {
    let kind = match status as u32 {
        sys::MGPU_SUCCESS => return Ok(()),
        sys::MGPU_ERROR_INVALID_ARGUMENT => ErrorKind::InvalidArgument,
        sys::MGPU_ERROR_NO_DEVICE => ErrorKind::NoDevice,
        sys::MGPU_ERROR_OUT_OF_MEMORY => ErrorKind::OutOfMemory,
        sys::MGPU_ERROR_UNSUPPORTED => ErrorKind::Unsupported,
        sys::MGPU_ERROR_INVALID_STATE => ErrorKind::InvalidState,
        sys::MGPU_ERROR_DEVICE => ErrorKind::Device,
        sys::MGPU_ERROR_TRANSPORT => ErrorKind::Transport,
        _ => ErrorKind::Other,
    };
    // SAFETY: the message is a string that lasts until this thread's next failure.
    Err(Error::new(kind, unsafe { string(sys::mgpu_last_error()) }))
}

/// # Safety
/// `text` points to a C string.
pub(crate) unsafe fn string(text: *const c_char) -> String {
    // SAFETY: as the caller promises.
    unsafe { CStr::from_ptr(text) }.to_string_lossy().into_owned()
}

/// Returns an `InvalidArgument` with the formatted message unless the condition holds.
macro_rules! require {
    ($condition:expr, $($message:tt)+) => {
        if !$condition {
            return Err($crate::Error::new($crate::ErrorKind::InvalidArgument, format!($($message)+)));
        }
    };
}
pub(crate) use require;
