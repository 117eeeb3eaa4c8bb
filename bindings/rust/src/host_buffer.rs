use std::ffi::c_void;
use std::ptr::{self, NonNull};
use std::slice;

use crate::buffer::bytes_of;
use crate::error::require;
use crate::ordering::enqueue;
use crate::{check, sys, Buffer, Context, Element, Event, Memory, Result, Stream};

/// Page-locked host memory, which devices copy without holding up the host.
///
/// Its elements cannot be borrowed while a copy is queued, nor a copy queued while they are:
///
/// ```compile_fail,E0499
/// # fn f(host: &mut mgpu::HostBuffer<u64>, stream: &mgpu::Stream, data: &mgpu::Buffer<u64>) {
/// let values = host.wait().unwrap();
/// host.download(stream, data).unwrap();
/// values[0] = 1;
/// # }
/// ```
#[derive(Debug)]
pub struct HostBuffer<T> {
    pointer: *mut T,
    len: usize,
    context: Context,
    pending: Option<Event>,
}

// SAFETY: it owns its elements, like a `Box<[T]>`.
unsafe impl<T: Element> Send for HostBuffer<T> {}
// SAFETY: the elements are only reached through `&mut self`.
unsafe impl<T: Element> Sync for HostBuffer<T> {}

impl<T: Element> HostBuffer<T> {
    /// Allocates `len` zeros.
    pub fn zeroed(context: &Context, len: usize) -> Result<Self> {
        let (bytes, mut pointer) = (bytes_of::<T>(len)?, ptr::null_mut());
        // SAFETY: the context is alive.
        check(unsafe { sys::mgpu_host_alloc(context.as_raw(), &mut pointer, bytes) })?;
        let buffer = Self { pointer: pointer.cast(), len, context: context.clone(), pending: None };
        // SAFETY: the memory has `len` elements, and nothing else knows it.
        unsafe { buffer.start().write_bytes(0, len) };
        Ok(buffer)
    }

    fn start(&self) -> *mut T {
        NonNull::new(self.pointer).unwrap_or(NonNull::dangling()).as_ptr()
    }

    /// The number of elements.
    pub fn len(&self) -> usize {
        self.len
    }

    /// Whether there are none.
    pub fn is_empty(&self) -> bool {
        self.len == 0
    }

    /// Waits for the queued copies, and lends the elements.
    pub fn wait(&mut self) -> Result<&mut [T]> {
        self.pending.as_ref().map_or(Ok(()), Event::synchronize)?;
        self.pending = None;
        // SAFETY: the elements are initialized, and no queued work uses them.
        Ok(unsafe { slice::from_raw_parts_mut(self.start(), self.len) })
    }

    /// Enqueues a copy to a buffer of the same length.
    pub fn upload(&mut self, stream: &Stream, out: &mut Buffer<T>) -> Result<()> {
        self.copy(stream, out, |host| {
            // SAFETY: both have that size.
            unsafe { sys::mgpu_upload_async(stream.as_raw(), out.address(), host, out.bytes()) }
        })
    }

    /// Enqueues a copy from a buffer of the same length.
    pub fn download(&mut self, stream: &Stream, input: &Buffer<T>) -> Result<()> {
        self.copy(stream, input, |host| {
            // SAFETY: both have that size.
            unsafe {
                sys::mgpu_download_async(stream.as_raw(), host, input.address(), input.bytes())
            }
        })
    }

    fn copy(
        &mut self,
        stream: &Stream,
        buffer: &Buffer<T>,
        copy: impl FnOnce(*mut c_void) -> sys::mgpu_status,
    ) -> Result<()> {
        // A graph could be launched while the elements are lent out.
        stream.refuse_capture("A copy of host memory")?;
        let (len, other) = (self.len, buffer.len());
        require!(len == other, "The host buffer has {len} elements, and the device's has {other}.");
        require!(*stream.device().context() == self.context, "The stream is of another context.");
        let done = Event::new(stream.device())?;
        self.pending.as_ref().map_or(Ok(()), |event| stream.wait(event))?;
        enqueue(&[stream], [buffer.allocation()], || check(copy(self.pointer.cast())))?;
        // With nothing to wait for later, the copy has to end now.
        stream.record(&done).or_else(|_| stream.synchronize())?;
        self.pending = Some(done);
        Ok(())
    }
}

impl<T> Drop for HostBuffer<T> {
    fn drop(&mut self) {
        // SAFETY: the memory is freed once, and libmgpu first waits for the queued work.
        unsafe { sys::mgpu_host_free(self.context.as_raw(), self.pointer.cast()) };
    }
}
