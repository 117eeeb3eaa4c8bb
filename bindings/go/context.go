package mgpu

// #include <mgpu/mgpu.h>
import "C"

import (
	"runtime"
	"strings"
	"unsafe"
)

// AllDevices stands for every device, where a function says so.
const AllDevices = C.MGPU_ALL_DEVICES

// Options configure a Context. The zero value gives the defaults.
type Options struct {
	// Devices is "all", "auto", CUDA ordinals such as "2,0", UUIDs, or "cpu,cpu". If it is empty, the
	// variable MGPU_DEVICES decides, and then "all".
	Devices      string
	MemoryCap    uint64 // the most bytes held on each device; 0 means no cap
	ForceStaging bool   // move data between devices through host memory
	Portable     bool   // use neither FP64 nor any feature newer than sm_80's

	// What each device's pools start with; 0 means the default. They grow on demand.
	InitialStreams, InitialEvents int
}

// Context is a list of logical devices.
type Context struct {
	*handle
	raw     *C.mgpu_context
	devices int
	group   *membership // nil, but for the context of a Group
}

func deviceString(devices string) ([]C.char, error) {
	if strings.ContainsRune(devices, 0) {
		return nil, invalid("The device list %q contains a zero byte.", devices)
	}
	return cString(devices), nil
}

// GPU describes a GPU that need not be open.
type GPU struct {
	Name                       string
	UUID                       string // names it in a device list
	PCIBusID                   string
	CUDAOrdinal                int
	ComputeMajor, ComputeMinor int
	Multiprocessors            int
	MemoryBytes                uint64
}

// ListGPUs describes the GPUs of a list, as in Options.Devices, without opening them.
func ListGPUs(devices string) ([]GPU, error) {
	list, err := deviceString(devices)
	if err != nil {
		return nil, err
	}
	var count C.uint32_t
	ask := func(info *C.mgpu_gpu_info, index int) error {
		return check(func(*runtime.Pinner) C.mgpu_status {
			return C.mgpu_list_gpus(&count, info, &list[0], narrow(index))
		})
	}
	if err := ask(nil, 0); err != nil {
		return nil, err
	}
	gpus := make([]GPU, count)
	for i := range gpus {
		raw := C.mgpu_gpu_info{struct_size: C.sizeof_mgpu_gpu_info}
		if err := ask(&raw, i); err != nil {
			return nil, err
		}
		gpus[i] = GPU{
			C.GoString(&raw.name[0]), C.GoString(&raw.uuid[0]), C.GoString(&raw.pci_bus_id[0]),
			int(raw.cuda_ordinal), int(raw.compute_major), int(raw.compute_minor),
			int(raw.multiprocessors), uint64(raw.memory_bytes),
		}
	}
	return gpus, nil
}

// Open opens the devices of a list, as in Options.Devices.
func Open(devices string) (*Context, error) { return OpenWith(Options{Devices: devices}) }

// OpenWith opens a Context with options.
func OpenWith(options Options) (*Context, error) {
	list, err := deviceString(options.Devices)
	if err != nil {
		return nil, err
	}
	var raw *C.mgpu_context
	err = check(func(pinner *runtime.Pinner) C.mgpu_status {
		return C.mgpu_init(&C.mgpu_options{
			struct_size: C.sizeof_mgpu_options,
			flags: flagIf(options.ForceStaging, C.MGPU_FORCE_STAGING) |
				flagIf(options.Portable, C.MGPU_PORTABLE),
			devices:         pinned(pinner, list),
			initial_streams: narrow(options.InitialStreams),
			initial_events:  narrow(options.InitialEvents),
			memory_cap:      C.uint64_t(options.MemoryCap),
		}, &raw)
	})
	if err != nil {
		return nil, err
	}
	count := int(C.mgpu_device_count(raw))
	return &Context{newHandle("context", func() { C.mgpu_cleanup(raw) }), raw, count, nil}, nil
}

// Close releases it once nothing uses it any more. It always returns nil.
func (c *Context) Close() error { return handleOf(c).Close() }

// Raw returns the mgpu_context*, or nil after Close.
func (c *Context) Raw() unsafe.Pointer { return handleOf(c).ifOpen(unsafe.Pointer(orZero(c).raw)) }

// DeviceCount returns the number of logical devices.
func (c *Context) DeviceCount() int { return orZero(c).devices }

// Sync waits for all streams of a device, or of AllDevices, and returns what their kernels found.
func (c *Context) Sync(device int) error {
	return handleOf(c).call(func(*runtime.Pinner) C.mgpu_status { return C.mgpu_sync(c.raw, narrow(device)) })
}

// Trim waits for a device, or for AllDevices, and gives its idle memory back to the system.
func (c *Context) Trim(device int) error {
	return handleOf(c).call(func(*runtime.Pinner) C.mgpu_status { return C.mgpu_trim(c.raw, narrow(device)) })
}

// DeviceInfo describes a device.
type DeviceInfo struct {
	Name                       string
	PCIBusID                   string // empty for the CPU
	GPU                        bool
	CUDAOrdinal                int // -1 for the CPU
	ComputeMajor, ComputeMinor int
	Multiprocessors            int // threads, for the CPU
	MemoryBytes                uint64
	L2Bytes                    uint64
	SharedBytesPerBlock        int  // the most that a kernel can opt in to
	ForceStaging, Portable     bool // whether Options or the environment has set these
}

// DeviceInfo describes a device.
func (c *Context) DeviceInfo(device int) (info DeviceInfo, err error) {
	err = handleOf(c).call(func(*runtime.Pinner) C.mgpu_status {
		raw := C.mgpu_device_info{struct_size: C.sizeof_mgpu_device_info}
		status := C.mgpu_device_get_info(c.raw, &raw, narrow(device))
		info = DeviceInfo{
			C.GoString(raw.name), C.GoString(raw.pci_bus_id), raw.kind == C.MGPU_DEVICE_CUDA,
			int(raw.cuda_ordinal), int(raw.compute_major), int(raw.compute_minor),
			int(raw.multiprocessors), uint64(raw.memory_bytes),
			uint64(raw.l2_bytes), int(raw.shared_bytes_per_block),
			raw.flags&C.MGPU_FORCE_STAGING != 0, raw.flags&C.MGPU_PORTABLE != 0,
		}
		return status
	})
	return info, err
}

// Attribute returns any cudaDeviceAttr of a GPU.
func (c *Context) Attribute(device, attribute int) (int, error) {
	var value C.int32_t
	err := handleOf(c).call(func(*runtime.Pinner) C.mgpu_status {
		return C.mgpu_device_get_attribute(c.raw, &value, narrow(device), narrow(attribute))
	})
	return int(value), err
}

// Link says how data gets from one device to another.
type Link struct {
	Direct      bool // without a stop in host memory
	NVLink      bool
	SameGPU     bool // both are logical devices of one GPU
	FailedProbe bool // access was granted but lost test data, so it is not used
}

// Link returns one entry of the peer matrix.
func (c *Context) Link(from, to int) (Link, error) {
	var flags C.uint32_t
	err := handleOf(c).call(func(*runtime.Pinner) C.mgpu_status {
		return C.mgpu_device_get_link(c.raw, &flags, narrow(from), narrow(to))
	})
	return Link{
		flags&C.MGPU_LINK_DIRECT != 0, flags&C.MGPU_LINK_NVLINK != 0, flags&C.MGPU_LINK_SAME_GPU != 0,
		flags&C.MGPU_LINK_FAILED_PROBE != 0,
	}, err
}

// MemoryInfo returns how many bytes could be allocated now, and how many there are.
func (c *Context) MemoryInfo(device int) (free, total uint64, err error) {
	err = handleOf(c).call(func(*runtime.Pinner) C.mgpu_status {
		return C.mgpu_device_get_memory(c.raw, (*C.uint64_t)(&free), (*C.uint64_t)(&total), narrow(device))
	})
	return free, total, err
}

// Counters show what a device holds and has moved.
type Counters struct {
	Streams, Events, Allocations  uint64 // in use now
	BytesHeld, BytesHeldPeak      uint64 // what Options.MemoryCap limits
	BytesSent                     uint64 // to other devices
	BytesReserved                 uint64 // by the pool, in use or idle
	BytesPinned                   uint64 // host memory
	StreamsCreated, EventsCreated uint64 // since the context was opened
	DriverAllocations             uint64 // times that memory came from the system, and not from the pool
}

// Counters returns the counters of a device, or their sums for AllDevices.
func (c *Context) Counters(device int) (Counters, error) {
	raw := C.mgpu_counters{struct_size: C.sizeof_mgpu_counters}
	err := handleOf(c).call(func(*runtime.Pinner) C.mgpu_status {
		return C.mgpu_get_counters(c.raw, &raw, narrow(device))
	})
	return Counters{
		uint64(raw.streams_live), uint64(raw.events_live), uint64(raw.allocations_live),
		uint64(raw.bytes_held), uint64(raw.bytes_held_peak), uint64(raw.bytes_sent),
		uint64(raw.bytes_reserved), uint64(raw.bytes_pinned),
		uint64(raw.streams_created), uint64(raw.events_created), uint64(raw.driver_allocations),
	}, err
}

// Split says how to divide work. The zero value divides it evenly.
type Split struct {
	ByFreeMemory bool
	Weights      []uint64 // one for each device
	Granularity  uint64   // every share but the last is a multiple of it
	Devices      int      // the first so many take part; 0 means all
}

// firstDevices checks a count of devices, where 0 means all.
func (c *Context) firstDevices(count int) (int, error) {
	if count < 0 || count > c.devices {
		return 0, invalid("Devices is %d, but the context has %d; 0 means all.", count, c.devices)
	}
	return orDefault(count, c.devices), nil
}

// DistributeWork divides total items into a share for each device.
func (c *Context) DistributeWork(total int, split Split) ([]int, error) {
	if err := present(c); err != nil {
		return nil, err
	}
	devices, err := c.firstDevices(split.Devices)
	if err != nil {
		return nil, err
	}
	policy := flagIf(split.ByFreeMemory, C.MGPU_SPLIT_FREE_MEMORY)
	if split.Weights != nil {
		if split.ByFreeMemory || len(split.Weights) != devices {
			return nil, invalid("There are %d weights for %d devices; give one for each, without "+
				"ByFreeMemory.", len(split.Weights), devices)
		}
		policy = C.MGPU_SPLIT_WEIGHTS
	}
	if total < 0 {
		return nil, invalid("total is %d; it cannot be negative.", total)
	}
	counts := make([]C.uint64_t, devices)
	err = handleOf(c).call(func(pinner *runtime.Pinner) C.mgpu_status {
		return C.mgpu_distribute_work(c.raw, &counts[0], nil, C.uint64_t(total), &C.mgpu_split{
			struct_size:  C.sizeof_mgpu_split,
			policy:       policy,
			device_count: narrow(devices),
			granularity:  C.uint64_t(split.Granularity),
			weights:      (*C.uint64_t)(pinned(pinner, split.Weights)),
		})
	})
	if err != nil {
		return nil, err
	}
	return convert(counts, func(count C.uint64_t) int { return int(count) }), nil
}
