use std::time::Duration;

use crate::error::require;
use crate::handle::Handle;
use crate::{check, sys, Device, Result};

/// A point in a stream. Until it is recorded, it counts as reached.
#[derive(Debug)]
pub struct Event(Handle<sys::mgpu_event>);

impl Event {
    /// An event for streams of the device.
    pub fn new(device: &Device) -> Result<Self> {
        Self::with_flags(device, 0)
    }

    /// A slower event, for [`Event::elapsed_since`].
    pub fn with_timing(device: &Device) -> Result<Self> {
        Self::with_flags(device, sys::MGPU_EVENT_TIMING)
    }

    fn with_flags(device: &Device, flags: u32) -> Result<Self> {
        let context = device.context().as_raw();
        // SAFETY: the context is alive.
        let handle = unsafe {
            let create = |out| sys::mgpu_event_create(context, device.index, flags, out);
            Handle::new(create, sys::mgpu_event_destroy)
        };
        handle.map(Self)
    }

    /// Whether the work before the event is done. It does not wait.
    pub fn is_reached(&self) -> Result<bool> {
        let mut reached = 0;
        // SAFETY: the event is alive.
        check(unsafe { sys::mgpu_event_query(self.as_raw(), &mut reached) })?;
        Ok(reached != 0)
    }

    /// Waits until the event is reached.
    pub fn synchronize(&self) -> Result<()> {
        // SAFETY: the event is alive.
        check(unsafe { sys::mgpu_event_sync(self.as_raw()) })
    }

    /// Waits for two timing events of one device, and gives the time between them.
    pub fn elapsed_since(&self, start: &Event) -> Result<Duration> {
        let mut milliseconds = 0.0;
        // SAFETY: both events are alive.
        check(unsafe {
            sys::mgpu_event_elapsed(start.as_raw(), self.as_raw(), &mut milliseconds)
        })?;
        let in_order = milliseconds >= 0.0;
        require!(in_order, "start was reached after this event; swap them.");
        Ok(Duration::from_secs_f64(milliseconds / 1000.0))
    }

    /// The handle, for [`sys`].
    pub fn as_raw(&self) -> *mut sys::mgpu_event {
        self.0.get()
    }
}
