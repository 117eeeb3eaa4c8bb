use std::ffi::{c_char, c_void};
use std::panic::{catch_unwind, AssertUnwindSafe};
use std::{io, ptr, slice};

use crate::handle::{narrow, sized};
use crate::{check, sys, Context, Result};

/// Moves host memory between the ranks of a [`super::Group`].
pub trait Transport: Send + 'static {
    /// Fills `received` with a message from one rank while it sends one to another, and returns when
    /// both are done. An empty side has no message. It deadlocks if it uses the group.
    fn send_receive(
        &mut self,
        received: &mut [u8],
        from: usize,
        sent: &[u8],
        to: usize,
    ) -> io::Result<()>;
}

/// What the library holds of a transport.
struct Carrier<T> {
    transport: T,
    /// The last, which the library reads after the call.
    failure: String,
}

pub(super) fn join<T: Transport>(
    context: &Context,
    rank: usize,
    ranks: usize,
    transport: T,
) -> Result<()> {
    let state = Box::into_raw(Box::new(Carrier { transport, failure: String::new() })).cast();
    let raw = sized!(mgpu_transport {
        rank: narrow(rank),
        rank_count: narrow(ranks),
        state,
        send_receive: Some(send_receive::<T>),
        release: Some(release::<T>),
    });
    // SAFETY: the functions take that state, which the library releases if the join succeeds.
    unsafe { check(sys::mgpu_join(context.as_raw(), &raw)).inspect_err(|_| release::<T>(state)) }
}

unsafe extern "C" fn send_receive<T: Transport>(
    state: *mut c_void,
    received: *mut c_void,
    received_bytes: u64,
    from: u32,
    sent: *const c_void,
    sent_bytes: u64,
    to: u32,
) -> *const c_char {
    // SAFETY: calls that span the group take turns, and each side is the library's own memory, of
    // that size. The inbox may be uninitialized.
    let (carrier, received, sent) = unsafe {
        received.cast::<u8>().write_bytes(0, received_bytes as usize);
        (
            &mut *state.cast::<Carrier<T>>(),
            slice::from_raw_parts_mut(received.cast(), received_bytes as usize),
            slice::from_raw_parts(sent.cast(), sent_bytes as usize),
        )
    };
    let exchange = AssertUnwindSafe(|| {
        let result = carrier.transport.send_receive(received, from as usize, sent, to as usize);
        result.err().map(|error| format!("{error}\0"))
    });
    let Some(failure) = catch_unwind(exchange).unwrap_or_else(|_| Some("it panicked\0".into()))
    else {
        return ptr::null();
    };
    carrier.failure = failure;
    carrier.failure.as_ptr().cast()
}

unsafe extern "C" fn release<T>(state: *mut c_void) {
    // SAFETY: this is the box that `join` made, released once.
    let carrier = unsafe { Box::from_raw(state.cast::<Carrier<T>>()) };
    let _ = catch_unwind(AssertUnwindSafe(|| drop(carrier)));
}
