use std::ffi::c_void;
use std::sync::Arc;
use std::{ptr, thread};

use crate::graph::Capture;
use crate::handle::Handle;
use crate::ordering::enqueue;
use crate::{check, sys, Device, Error, ErrorKind, Event, Memory, Result};

/// A queue of work on one device. Dropping it leaves the queued work to run.
#[derive(Debug)]
pub struct Stream {
    handle: Arc<Handle<sys::mgpu_stream>>,
    device: Device,
    /// Only for the streams that [`crate::Graph::capture`] lends out. That they cannot outlive the
    /// capture is why a stream is not `Clone`.
    pub(crate) capture: Option<Arc<Capture>>,
}

/// One of NVIDIA's libraries.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
#[repr(u32)]
pub enum Library {
    /// Its handle is a `cublasHandle_t`.
    Cublas = sys::MGPU_CUBLAS,
    /// Its handle is a `cublasLtHandle_t`.
    CublasLt = sys::MGPU_CUBLASLT,
    /// Its handle is a `cudnnHandle_t`.
    Cudnn = sys::MGPU_CUDNN,
}

impl Stream {
    /// Takes a stream from the device's pool.
    pub fn new(device: &Device) -> Result<Self> {
        let context = device.context().as_raw();
        // SAFETY: the context is alive.
        unsafe { Self::create(device, |out| sys::mgpu_stream_create(context, device.index, out)) }
    }

    /// Wraps a `cudaStream_t`, which stays the caller's.
    ///
    /// # Safety
    /// The stream is of the device's GPU. It exists, and the caller does not capture it, as long as
    /// the result or any buffer that was used on it does.
    pub unsafe fn adopt(device: &Device, cuda_stream: *mut c_void) -> Result<Self> {
        let context = device.context().as_raw();
        // SAFETY: as the caller promises.
        unsafe {
            Self::create(device, |out| {
                sys::mgpu_stream_adopt(context, device.index, cuda_stream, out)
            })
        }
    }

    unsafe fn create(
        device: &Device,
        create: impl FnOnce(*mut *mut sys::mgpu_stream) -> sys::mgpu_status,
    ) -> Result<Self> {
        // SAFETY: `create` makes a stream.
        let handle = Arc::new(unsafe { Handle::new(create, sys::mgpu_stream_destroy) }?);
        Ok(Self { handle, device: device.clone(), capture: None })
    }

    /// Its device.
    pub fn device(&self) -> &Device {
        &self.device
    }

    /// Waits for the stream, and returns what its kernels have found, once.
    pub fn synchronize(&self) -> Result<()> {
        // SAFETY: the stream is alive.
        check(unsafe { sys::mgpu_stream_sync(self.as_raw()) })
    }

    /// A new event, at the end of the stream.
    pub fn record_event(&self) -> Result<Event> {
        let event = Event::new(&self.device)?;
        self.record(&event)?;
        Ok(event)
    }

    /// Moves an event of this device to the end of the stream.
    pub fn record(&self, event: &Event) -> Result<()> {
        self.refuse_capture("An event")?;
        // SAFETY: both are alive.
        check(unsafe { sys::mgpu_event_record(event.as_raw(), self.as_raw()) })
    }

    /// Makes later work on the stream run after the point where the event is now.
    pub fn wait(&self, event: &Event) -> Result<()> {
        self.refuse_capture("An event")?;
        // SAFETY: both are alive.
        check(unsafe { sys::mgpu_stream_wait(self.as_raw(), event.as_raw()) })
    }

    /// Calls `launch` with the `cudaStream_t`, to enqueue kernels of your own, or [`sys`] calls, on
    /// the buffers. They are ordered and kept alive as for any other work. They are locked
    /// meanwhile, so `launch` must take nothing from them but their pointers.
    pub fn run<R>(
        &self,
        buffers: &[&dyn Memory],
        launch: impl FnOnce(*mut c_void) -> R,
    ) -> Result<R> {
        // SAFETY: the stream is alive.
        let native = unsafe { sys::mgpu_stream_native(self.as_raw()) };
        enqueue(&[self], buffers.iter().map(|buffer| buffer.allocation()), || Ok(launch(native)))
    }

    /// Enqueues `function`, which runs on a thread of its own, in the stream's order. The stream
    /// waits for it, so it deadlocks if it waits for, or drops, anything of the same context.
    pub fn call<F: FnOnce() + Send + 'static>(&self, function: F) -> Result<()> {
        // The calling thread is the driver's or the library's, which must neither unwind nor call back.
        unsafe extern "C" fn run<F: FnOnce() + Send + 'static>(function: *mut c_void) {
            // SAFETY: this is the box made below, and outside a graph the function runs once.
            let function = unsafe { Box::from_raw(function.cast::<F>()) };
            let _ = thread::Builder::new().spawn(function).map(thread::JoinHandle::join);
        }
        self.refuse_capture("A host function")?;
        let function = Box::into_raw(Box::new(function));
        // SAFETY: the stream is alive. A call that is refused has queued nothing.
        unsafe {
            check(sys::mgpu_stream_call(self.as_raw(), Some(run::<F>), function.cast()))
                .inspect_err(|_| drop(Box::from_raw(function)))
        }
    }

    /// The library's handle for this stream, which owns it. The first call loads the library.
    pub fn library_handle(&self, library: Library) -> Result<*mut c_void> {
        let (stream, mut handle) = (self.as_raw(), ptr::null_mut());
        // SAFETY: the stream is alive.
        check(unsafe { sys::mgpu_stream_get_library_handle(stream, &mut handle, library as u32) })?;
        Ok(handle)
    }

    /// The handle, for [`sys`].
    pub fn as_raw(&self) -> *mut sys::mgpu_stream {
        self.handle.get()
    }

    pub(crate) fn raw_context(&self) -> *mut sys::mgpu_context {
        self.device.context().as_raw()
    }

    pub(crate) fn share(&self) -> Self {
        debug_assert!(self.capture.is_none());
        Self { handle: self.handle.clone(), device: self.device.clone(), capture: None }
    }

    pub(crate) fn refuse_capture(&self, what: &str) -> Result<()> {
        if self.capture.is_none() {
            return Ok(());
        }
        let message = format!("{what} cannot be captured; do it outside Graph::capture.");
        Err(Error::new(ErrorKind::InvalidState, message))
    }
}
