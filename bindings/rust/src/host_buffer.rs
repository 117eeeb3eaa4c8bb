use std::ffi::c_void;
use std::mem::{self, size_of_val};
use std::ptr::{self, NonNull};
use std::slice;

use crate::buffer::bytes_of;
use crate::error::require;
use crate::lengths::check_range;
use crate::ordering::enqueue;
use crate::{check, sys, Buffer, Context, Element, Event, Memory, Result, Stream};

/// Page-locked host memory, which devices copy without holding up the host. Calls that take a
/// slice are also at their fastest on the one that [`HostBuffer::wait`] lends.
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
    /// What owns the memory, unless libmgpu does.
    registered: Option<Vec<T>>,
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
        let (pointer, context) = (pointer.cast(), context.clone());
        let buffer = Self { pointer, len, context, pending: None, registered: None };
        // SAFETY: the memory has `len` elements, and nothing else knows it.
        unsafe { buffer.start().write_bytes(0, len) };
        Ok(buffer)
    }

    /// Locks the elements where they are, and takes them out of `values`. A failure leaves them there.
    pub fn register(context: &Context, values: &mut Vec<T>) -> Result<Self> {
        let (len, bytes) = (values.len(), size_of_val(&values[..]) as u64);
        let (pointer, context) = (values.as_mut_ptr(), context.clone());
        // SAFETY: the memory has that size, and is not freed until it has been unregistered.
        check(unsafe { sys::mgpu_host_register(context.as_raw(), pointer.cast(), bytes) })?;
        Ok(Self { pointer, len, context, pending: None, registered: Some(mem::take(values)) })
    }

    /// Waits for the queued copies, and returns the elements: the very vector that was registered,
    /// or else a copy.
    pub fn into_vec(mut self) -> Result<Vec<T>> {
        self.wait()?;
        match self.unregister() {
            Some(values) => Ok(values),
            None => self.wait().map(|values| values.to_vec()),
        }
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
        self.require_len(out)?;
        self.upload_part(stream, out, 0)
    }

    /// Enqueues a copy of the elements from `offset` on, as many as `out` has.
    pub fn upload_part(
        &mut self,
        stream: &Stream,
        out: &mut Buffer<T>,
        offset: usize,
    ) -> Result<()> {
        self.copy(stream, out, offset, |host| {
            // SAFETY: both have that size.
            unsafe { sys::mgpu_upload_async(stream.as_raw(), out.address(), host, out.bytes()) }
        })
    }

    /// Enqueues a copy from a buffer of the same length.
    pub fn download(&mut self, stream: &Stream, input: &Buffer<T>) -> Result<()> {
        self.require_len(input)?;
        self.download_part(stream, 0, input)
    }

    /// Enqueues a copy of `input` to the elements from `offset` on.
    pub fn download_part(
        &mut self,
        stream: &Stream,
        offset: usize,
        input: &Buffer<T>,
    ) -> Result<()> {
        self.copy(stream, input, offset, |host| {
            // SAFETY: both have that size.
            unsafe {
                sys::mgpu_download_async(stream.as_raw(), host, input.address(), input.bytes())
            }
        })
    }

    fn require_len(&self, buffer: &Buffer<T>) -> Result<()> {
        let (len, other) = (self.len, buffer.len());
        require!(len == other, "The host buffer has {len} elements, and the device's has {other}.");
        Ok(())
    }

    fn copy(
        &mut self,
        stream: &Stream,
        buffer: &Buffer<T>,
        offset: usize,
        copy: impl FnOnce(*mut c_void) -> sys::mgpu_status,
    ) -> Result<()> {
        // A graph could be launched while the elements are lent out.
        stream.refuse_capture("A copy of host memory")?;
        check_range(offset, buffer.len(), self.len)?;
        require!(*stream.device().context() == self.context, "The stream is of another context.");
        let done = Event::new(stream.device())?;
        self.pending.as_ref().map_or(Ok(()), |event| stream.wait(event))?;
        let host = self.pointer.wrapping_add(offset).cast();
        enqueue(&[stream], [buffer.allocation()], || check(copy(host)))?;
        // With nothing to wait for later, the copy has to end now.
        stream.record(&done).or_else(|_| stream.synchronize())?;
        self.pending = Some(done);
        Ok(())
    }
}

impl<T> HostBuffer<T> {
    /// Gives back the registered vector, unless the library cannot say that it is done with it.
    fn unregister(&mut self) -> Option<Vec<T>> {
        self.registered.as_ref()?;
        // SAFETY: the memory is registered, and libmgpu first waits for the queued work.
        let status =
            unsafe { sys::mgpu_host_unregister(self.context.as_raw(), self.pointer.cast()) };
        check(status).ok()?;
        (self.pointer, self.len) = (ptr::null_mut(), 0);
        self.registered.take()
    }
}

impl<T> Drop for HostBuffer<T> {
    fn drop(&mut self) {
        self.unregister();
        match self.registered.take() {
            Some(still_in_use) => mem::forget(still_in_use),
            // SAFETY: the memory is freed once, and libmgpu first waits for the queued work.
            None => _ = unsafe { sys::mgpu_host_free(self.context.as_raw(), self.pointer.cast()) },
        }
    }
}
