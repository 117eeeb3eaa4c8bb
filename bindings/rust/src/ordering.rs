//! Keeps the work on each allocation in the order of the calls. The crate's soundness rests on
//! every use of an allocation going through [`enqueue`] or holding its `last` lock.

use std::ffi::c_void;
use std::sync::{Arc, Mutex};

use crate::error::require;
use crate::handle::lock;
use crate::{sys, Buffer, Device, Error, ErrorKind, Result, Stream};

/// A [`crate::Buffer`] of any element type.
pub trait Memory {
    #[doc(hidden)]
    fn allocation(&self) -> &Arc<Allocation>;
}

/// Memory of a device.
#[derive(Debug)]
pub struct Allocation {
    pub(crate) pointer: *mut c_void,
    pub(crate) device: Device,
    /// All queued work that uses the memory runs before the end of this stream.
    pub(crate) last: Mutex<Stream>,
}

// SAFETY: the memory is only reached through libmgpu, which any thread may call.
unsafe impl Send for Allocation {}
// SAFETY: `last` is locked whenever work on the memory is queued.
unsafe impl Sync for Allocation {}

impl Drop for Allocation {
    fn drop(&mut self) {
        // SAFETY: the memory is freed once, after all its work. On a failed device it leaks.
        unsafe { sys::mgpu_free(lock(&self.last).as_raw(), self.pointer) };
    }
}

/// Makes `stream` wait for `last`, and take its place.
fn hand_over(last: &mut Stream, stream: &Stream) -> Result<()> {
    if last.as_raw() != stream.as_raw() {
        stream.wait(&last.record_event()?)?;
        *last = stream.share();
    }
    Ok(())
}

fn stream_for<'a>(streams: &[&'a Stream], memory: &Allocation) -> Result<&'a Stream> {
    streams.iter().copied().find(|stream| *stream.device() == memory.device).ok_or_else(|| {
        let message = format!(
            "A buffer is on device {}, but the call has no stream of that device and context; copy \
             the buffer, or choose another stream.",
            memory.device.index()
        );
        Error::new(ErrorKind::InvalidArgument, message)
    })
}

/// Runs `call`, which queues work that uses the allocations, and is ordered on all the streams.
pub(crate) fn enqueue<'a, R>(
    streams: &[&Stream],
    allocations: impl IntoIterator<Item = &'a Arc<Allocation>>,
    call: impl FnOnce() -> Result<R>,
) -> Result<R> {
    require!(!streams.is_empty(), "There is no stream; give one for each device.");
    let capture = streams[0].capture.as_ref();
    require!(
        streams.iter().all(|s| s.capture.as_ref().map(Arc::as_ptr) == capture.map(Arc::as_ptr)),
        "Only some of the streams are part of this capture; use those that it gives."
    );
    // Locks are taken in one order, and once each.
    let mut allocations: Vec<_> = allocations.into_iter().collect();
    allocations.sort_by_key(|memory| Arc::as_ptr(memory));
    allocations.dedup_by_key(|memory| Arc::as_ptr(memory));

    let mut locks = Vec::with_capacity(allocations.len());
    for memory in allocations {
        let stream = stream_for(streams, memory)?;
        if let Some(capture) = capture {
            capture.keep(memory);
        } else {
            let mut last = lock(&memory.last);
            hand_over(&mut last, stream)?;
            locks.push(last);
        }
    }
    call()
}

/// As [`enqueue`], for a C function on one stream.
pub(crate) fn enqueue_on<'a, T: 'a>(
    stream: &Stream,
    buffers: impl IntoIterator<Item = &'a Buffer<T>>,
    call: impl FnOnce(*mut sys::mgpu_stream) -> sys::mgpu_status,
) -> Result<()> {
    enqueue(&[stream], buffers.into_iter().map(Memory::allocation), || {
        crate::check(call(stream.as_raw()))
    })
}

/// As [`enqueue`], for a C function that takes an array of streams.
pub(crate) fn enqueue_on_all<'a>(
    streams: &[Stream],
    allocations: impl IntoIterator<Item = &'a Arc<Allocation>>,
    call: impl FnOnce(*mut sys::mgpu_context, *const *mut sys::mgpu_stream) -> sys::mgpu_status,
) -> Result<()> {
    let raw: Vec<_> = streams.iter().map(Stream::as_raw).collect();
    enqueue(&Vec::from_iter(streams), allocations, || {
        crate::check(call(streams[0].raw_context(), raw.as_ptr()))
    })
}
