package fhe

// #cgo pkg-config: mgpu
// #include <mgpu/mgpu.h>
import "C"

import (
	"runtime"
	"unsafe"
)

// The client has no allocator, so its tests use libmgpu's on the same context.

func must(call func() C.mgpu_status) {
	runtime.LockOSThread()
	defer runtime.UnlockOSThread()
	if call() != C.MGPU_SUCCESS {
		panic(C.GoString(C.mgpu_last_error()))
	}
}

func (ctx *MultiGPUContext) raw() *C.mgpu_context { return (*C.mgpu_context)(unsafe.Pointer(ctx.ptr)) }

func (ctx *MultiGPUContext) stream(device int) *C.mgpu_stream {
	return C.mgpu_context_stream(ctx.raw(), C.uint32_t(device))
}

func (ctx *MultiGPUContext) nativeStream(device int) unsafe.Pointer {
	return C.mgpu_stream_native(ctx.stream(device))
}

func (ctx *MultiGPUContext) anyNVLink() bool {
	var all, flags C.uint32_t
	count := C.mgpu_device_count(ctx.raw())
	for pair := C.uint32_t(0); pair < count*count; pair++ {
		must(func() C.mgpu_status { return C.mgpu_device_get_link(ctx.raw(), &flags, pair/count, pair%count) })
		all |= flags
	}
	return all&C.MGPU_LINK_NVLINK != 0
}

func (ctx *MultiGPUContext) upload(device int, values []uint64) (memory unsafe.Pointer) {
	host, bytes := unsafe.Pointer(unsafe.SliceData(values)), C.uint64_t(8*len(values))
	must(func() C.mgpu_status { return C.mgpu_alloc_upload(ctx.stream(device), &memory, bytes, host, bytes) })
	return memory
}

func (ctx *MultiGPUContext) download(device int, memory unsafe.Pointer, count int) []uint64 {
	values := make([]uint64, count)
	host := unsafe.Pointer(unsafe.SliceData(values))
	must(func() C.mgpu_status { return C.mgpu_download(ctx.stream(device), host, memory, C.uint64_t(8*count)) })
	return values
}

// queueWork leaves the device's stream busy, and returns a test of whether that work is done.
func (ctx *MultiGPUContext) queueWork(device int) (done func() bool) {
	const bytes = 8 << 20
	var memory unsafe.Pointer
	var event *C.mgpu_event
	stream := ctx.stream(device)
	must(func() C.mgpu_status { return C.mgpu_event_create(ctx.raw(), C.uint32_t(device), 0, &event) })
	must(func() C.mgpu_status { return C.mgpu_alloc(stream, &memory, bytes) })
	for i := 0; i < 20; i++ {
		must(func() C.mgpu_status { return C.mgpu_memset(stream, memory, 1, bytes) })
	}
	must(func() C.mgpu_status { return C.mgpu_free(stream, memory) })
	must(func() C.mgpu_status { return C.mgpu_event_record(event, stream) })
	return func() bool {
		defer C.mgpu_event_destroy(event)
		var reached C.uint32_t
		must(func() C.mgpu_status { return C.mgpu_event_query(event, &reached) })
		return reached == 1
	}
}
