use std::sync::{Arc, Mutex};

use crate::error::require;
use crate::handle::{lock, narrow, Handle};
use crate::ordering::{enqueue_on_all, Allocation};
use crate::{check, sys, Device, Result, Stream};

/// The buffers that a graph uses.
#[derive(Debug, Default)]
pub(crate) struct Capture(Mutex<Vec<Arc<Allocation>>>);

impl Capture {
    pub(crate) fn keep(&self, memory: &Arc<Allocation>) {
        let mut kept = lock(&self.0);
        if !kept.iter().any(|other| Arc::ptr_eq(other, memory)) {
            kept.push(memory.clone());
        }
    }
}

/// A sequence of calls, captured once and launched many times on the same buffers. It keeps those
/// buffers and its plans alive.
#[derive(Debug)]
pub struct Graph {
    handle: Handle<sys::mgpu_graph>,
    memory: Vec<Arc<Allocation>>,
}

impl Graph {
    /// Captures what `record` enqueues on the streams that it is lent, one for each of `devices`.
    /// They take no events, host functions, host buffers or new buffers, and cannot be kept:
    ///
    /// ```compile_fail,E0521
    /// # fn f(devices: &[mgpu::Device]) {
    /// let mut kept = None;
    /// mgpu::Graph::capture(devices, |streams| Ok(kept = streams.first()));
    /// # }
    /// ```
    pub fn capture(
        devices: &[Device],
        record: impl FnOnce(&[Stream]) -> Result<()>,
    ) -> Result<Self> {
        require!(!devices.is_empty(), "There is no device to capture; name at least one.");
        let capture = Arc::new(Capture::default());
        let mut streams = Vec::new();
        for (i, device) in devices.iter().enumerate() {
            // Two streams of one device could race for a buffer.
            require!(!devices[..i].contains(device), "Device {} is named twice.", device.index);
            let mut stream = Stream::new(device)?;
            stream.capture = Some(capture.clone());
            streams.push(stream);
        }
        let raw: Vec<_> = streams.iter().map(Stream::as_raw).collect();
        // SAFETY: the streams are alive, and no other work is queued on them.
        let handle = unsafe {
            let (context, count) = (streams[0].raw_context(), narrow(raw.len()));
            let begin = |out| sys::mgpu_graph_begin(context, raw.as_ptr(), count, out);
            Handle::new(begin, sys::mgpu_graph_destroy)
        }?;
        record(&streams)?;
        // SAFETY: the graph is alive.
        check(unsafe { sys::mgpu_graph_end(handle.get()) })?;
        let memory = std::mem::take(&mut *lock(&capture.0));
        Ok(Self { handle, memory })
    }

    /// Enqueues the graph on streams of the devices that were captured, in the same order.
    pub fn launch(&self, streams: &[Stream]) -> Result<()> {
        streams.iter().try_for_each(|stream| stream.refuse_capture("A launch"))?;
        enqueue_on_all(streams, &self.memory, |_, raw| {
            // SAFETY: the graph uses only its own memory, and is ordered on all the streams.
            unsafe { sys::mgpu_graph_launch(self.handle.get(), raw, narrow(streams.len())) }
        })
    }

    /// The handle, for [`sys`].
    pub fn as_raw(&self) -> *mut sys::mgpu_graph {
        self.handle.get()
    }
}
