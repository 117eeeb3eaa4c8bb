use std::ffi::CString;
use std::ptr;
use std::sync::{Arc, MutexGuard};

use crate::cluster::Membership;
use crate::error::{require, string};
use crate::handle::{flag_if, lock, narrow, sized, Handle};
use crate::{check, sys, Result, Stream};

/// How to open a [`Context`].
#[derive(Clone, Copy, Debug, Default)]
pub struct ContextOptions<'a> {
    /// `all`, `auto`, CUDA ordinals such as `2,0`, UUIDs, or `cpu,cpu`. If it is empty, the
    /// variable `MGPU_DEVICES` decides, and then `all`.
    pub devices: &'a str,
    /// The most bytes held on each device; 0 means no cap.
    pub memory_cap: u64,
    /// Move data between devices through host memory.
    pub force_staging: bool,
    /// Use neither FP64 nor any feature newer than sm_80's.
    pub portable: bool,
}

fn device_string(list: &str) -> Result<CString> {
    require!(!list.contains('\0'), "The device list {list:?} contains a zero byte.");
    Ok(CString::new(list).unwrap_or_default())
}

/// A GPU that need not be open.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Gpu {
    /// The maker's name for it.
    pub name: String,
    /// Names it in a device list.
    pub uuid: String,
    /// Where it is plugged in.
    pub pci_bus_id: String,
    /// CUDA's number for it.
    pub cuda_ordinal: u32,
    /// Major and minor.
    pub compute_capability: (u32, u32),
    /// The number of multiprocessors.
    pub multiprocessors: u32,
    /// The size of the memory.
    pub memory_bytes: u64,
}

/// Describes the GPUs of a list, as in [`ContextOptions::devices`], without opening them.
pub fn list_gpus(devices: &str) -> Result<Vec<Gpu>> {
    let (list, mut count) = (device_string(devices)?, 0);
    // SAFETY: the list outlives the call.
    check(unsafe { sys::mgpu_list_gpus(&mut count, ptr::null_mut(), list.as_ptr(), 0) })?;
    let describe = |index| {
        let mut info = sized!(mgpu_gpu_info {});
        // SAFETY: the list outlives the call, which ends each string with a zero.
        unsafe {
            check(sys::mgpu_list_gpus(&mut 0, &mut info, list.as_ptr(), index))?;
            Ok(Gpu {
                name: string(info.name.as_ptr()),
                uuid: string(info.uuid.as_ptr()),
                pci_bus_id: string(info.pci_bus_id.as_ptr()),
                cuda_ordinal: info.cuda_ordinal.unsigned_abs(),
                compute_capability: (info.compute_major, info.compute_minor),
                multiprocessors: info.multiprocessors,
                memory_bytes: info.memory_bytes,
            })
        }
    };
    (0..count).map(describe).collect()
}

/// A list of logical devices. Clones share it, and so does everything that is made from it.
#[derive(Clone, Debug)]
pub struct Context {
    handle: Arc<Handle<sys::mgpu_context>>,
    /// Only for the context of a [`crate::cluster::Group`].
    pub(crate) group: Option<Arc<Membership>>,
}

impl PartialEq for Context {
    fn eq(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.handle, &other.handle)
    }
}

impl Eq for Context {}

/// How to divide work among devices.
#[derive(Clone, Copy, Debug)]
pub enum Split<'a> {
    /// In equal shares.
    Even,
    /// In proportion to free memory.
    FreeMemory,
    /// In proportion to a weight for each device.
    Weights(&'a [u64]),
}

impl Context {
    /// Opens the devices of a list, as in [`ContextOptions::devices`].
    pub fn new(devices: &str) -> Result<Self> {
        Self::with_options(&ContextOptions { devices, ..Default::default() })
    }

    /// Opens the devices, and tests the links between them.
    pub fn with_options(options: &ContextOptions) -> Result<Self> {
        Self::with_pools(options, 0, 0)
    }

    /// The same, with so many streams and events ready in each device's pools, which grow on demand.
    /// 0 means the default.
    pub fn with_pools(options: &ContextOptions, streams: u32, events: u32) -> Result<Self> {
        let devices = device_string(options.devices)?;
        let options = sized!(mgpu_options {
            flags: flag_if(options.force_staging, sys::MGPU_FORCE_STAGING)
                | flag_if(options.portable, sys::MGPU_PORTABLE),
            devices: devices.as_ptr(),
            initial_streams: streams,
            initial_events: events,
            memory_cap: options.memory_cap,
        });
        // SAFETY: the options and their string outlive the call.
        let handle = unsafe { Handle::new(|out| sys::mgpu_init(&options, out), sys::mgpu_cleanup) };
        Ok(Self { handle: Arc::new(handle?), group: None })
    }

    /// The number of logical devices.
    pub fn device_count(&self) -> usize {
        // SAFETY: the context is alive.
        unsafe { sys::mgpu_device_count(self.as_raw()) as usize }
    }

    /// The device with that index.
    pub fn device(&self, index: usize) -> Result<Device> {
        let count = self.device_count();
        require!(index < count, "There is no device {index}; the context has {count}.");
        Ok(Device { context: self.clone(), index: narrow(index) })
    }

    /// Every device, in order.
    pub fn devices(&self) -> Vec<Device> {
        let device = |index| Device { context: self.clone(), index };
        (0..narrow(self.device_count())).map(device).collect()
    }

    /// A new stream on each device, in order.
    pub fn new_streams(&self) -> Result<Vec<Stream>> {
        self.devices().iter().map(Stream::new).collect()
    }

    /// Waits for every stream, and returns what their kernels have found.
    pub fn synchronize(&self) -> Result<()> {
        // SAFETY: the context is alive.
        check(unsafe { sys::mgpu_sync(self.as_raw(), sys::MGPU_ALL_DEVICES) })
    }

    /// Divides `total` items into a share for each device. Every share but the last is a multiple
    /// of `granularity`.
    pub fn distribute_work(
        &self,
        total: usize,
        split: Split,
        granularity: usize,
    ) -> Result<Vec<usize>> {
        let mut counts = vec![0; self.device_count()];
        let (policy, weights) = match split {
            Split::Even => (sys::MGPU_SPLIT_EVEN, ptr::null()),
            Split::FreeMemory => (sys::MGPU_SPLIT_FREE_MEMORY, ptr::null()),
            Split::Weights(weights) => {
                let (given, devices) = (weights.len(), counts.len());
                require!(given == devices, "There are {given} weights for {devices} devices.");
                (sys::MGPU_SPLIT_WEIGHTS, weights.as_ptr())
            }
        };
        let split = sized!(mgpu_split { policy, granularity: granularity as u64, weights });
        // SAFETY: `counts` and `weights` have an entry for each device.
        check(unsafe {
            let counts = counts.as_mut_ptr();
            sys::mgpu_distribute_work(self.as_raw(), counts, ptr::null_mut(), total as u64, &split)
        })?;
        Ok(counts.into_iter().map(|count| count as usize).collect())
    }

    /// Lets one call at a time span the context's group, if it has one.
    pub(crate) fn take_turn(&self) -> Option<MutexGuard<'_, ()>> {
        self.group.as_ref().map(|group| lock(&group.turn))
    }

    /// The handle, for [`sys`].
    pub fn as_raw(&self) -> *mut sys::mgpu_context {
        self.handle.get()
    }
}

/// One logical device of a [`Context`]. There is no current device: each call names its own.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Device {
    context: Context,
    pub(crate) index: u32,
}

/// What a device is.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct DeviceInfo {
    /// The maker's name for it.
    pub name: String,
    /// Empty for the CPU.
    pub pci_bus_id: String,
    /// CUDA's number for the GPU; `None` for the CPU.
    pub cuda_ordinal: Option<u32>,
    /// Major and minor; zero for the CPU.
    pub compute_capability: (u32, u32),
    /// Threads, for the CPU.
    pub multiprocessors: u32,
    /// The most shared memory that a kernel can opt in to.
    pub shared_bytes_per_block: u32,
    /// The size of the L2 cache.
    pub l2_bytes: u64,
    /// The size of the memory.
    pub memory_bytes: u64,
    /// Whether [`ContextOptions::force_staging`] or the environment has set that.
    pub force_staging: bool,
    /// Likewise for [`ContextOptions::portable`].
    pub portable: bool,
}

/// How data gets from one device to another.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Link {
    /// Without a stop in host memory.
    pub direct: bool,
    /// By NVLink.
    pub nvlink: bool,
    /// Both are logical devices of one GPU.
    pub same_gpu: bool,
    /// Access was granted but lost test data, so it is not used.
    pub failed_probe: bool,
}

/// A device's memory, within the context's cap.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct MemoryInfo {
    /// The bytes that could be allocated now.
    pub free: u64,
    /// The bytes that there are.
    pub total: u64,
}

/// What a device holds and has moved.
pub type Counters = sys::mgpu_counters;

impl Device {
    /// The context that it is part of.
    pub fn context(&self) -> &Context {
        &self.context
    }

    /// Its index in the context, which need not be its CUDA ordinal.
    pub fn index(&self) -> usize {
        self.index as usize
    }

    /// Its name and properties.
    pub fn info(&self) -> Result<DeviceInfo> {
        let mut info = sized!(mgpu_device_info {});
        // SAFETY: the context is alive, and so are the strings that it gives.
        unsafe {
            check(sys::mgpu_device_get_info(self.context.as_raw(), &mut info, self.index))?;
            Ok(DeviceInfo {
                name: string(info.name),
                pci_bus_id: string(info.pci_bus_id),
                cuda_ordinal: info.cuda_ordinal.try_into().ok(),
                compute_capability: (info.compute_major, info.compute_minor),
                multiprocessors: info.multiprocessors,
                shared_bytes_per_block: info.shared_bytes_per_block,
                l2_bytes: info.l2_bytes,
                memory_bytes: info.memory_bytes,
                force_staging: info.flags & sys::MGPU_FORCE_STAGING != 0,
                portable: info.flags & sys::MGPU_PORTABLE != 0,
            })
        }
    }

    /// Any `cudaDeviceAttr` of a GPU.
    pub fn attribute(&self, attribute: u32) -> Result<i32> {
        let (context, mut value) = (self.context.as_raw(), 0);
        // SAFETY: the context is alive.
        check(unsafe {
            sys::mgpu_device_get_attribute(context, &mut value, self.index, attribute)
        })?;
        Ok(value)
    }

    /// The link to another device of the context.
    pub fn link_to(&self, other: &Device) -> Result<Link> {
        require!(self.context == other.context, "The devices belong to different contexts.");
        let (context, mut flags) = (self.context.as_raw(), 0);
        // SAFETY: the context is alive.
        check(unsafe { sys::mgpu_device_get_link(context, &mut flags, self.index, other.index) })?;
        Ok(Link {
            direct: flags & sys::MGPU_LINK_DIRECT != 0,
            nvlink: flags & sys::MGPU_LINK_NVLINK != 0,
            same_gpu: flags & sys::MGPU_LINK_SAME_GPU != 0,
            failed_probe: flags & sys::MGPU_LINK_FAILED_PROBE != 0,
        })
    }

    /// How much memory is free.
    pub fn memory_info(&self) -> Result<MemoryInfo> {
        let (context, mut info) = (self.context.as_raw(), MemoryInfo::default());
        // SAFETY: the context is alive.
        check(unsafe {
            sys::mgpu_device_get_memory(context, &mut info.free, &mut info.total, self.index)
        })?;
        Ok(info)
    }

    /// Its counters.
    pub fn counters(&self) -> Result<Counters> {
        let mut counters = sized!(mgpu_counters {});
        // SAFETY: the context is alive.
        check(unsafe { sys::mgpu_get_counters(self.context.as_raw(), &mut counters, self.index) })?;
        Ok(counters)
    }

    /// Waits for its streams, and returns what their kernels have found.
    pub fn synchronize(&self) -> Result<()> {
        // SAFETY: the context is alive.
        check(unsafe { sys::mgpu_sync(self.context.as_raw(), self.index) })
    }

    /// Waits for its streams, and gives its idle memory back to the system.
    pub fn trim(&self) -> Result<()> {
        // SAFETY: the context is alive.
        check(unsafe { sys::mgpu_trim(self.context.as_raw(), self.index) })
    }
}
