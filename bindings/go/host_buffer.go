package mgpu

// #include <mgpu/mgpu.h>
import "C"

import (
	"runtime"
	"runtime/cgo"
	"sync"
	"unsafe"
)

// HostBuffer keeps a slice page-locked. Functions that take the slice, or part of it, then copy at
// full speed, and the copies below do not hold up the host.
type HostBuffer[T Element] struct {
	*handle
	values  []T
	context *Context
	copies  *hostCopies
}

// hostCopies runs the copies of a HostBuffer in the order of the calls.
type hostCopies struct {
	mutex sync.Mutex
	done  *C.mgpu_event // after the last; nil before the first
}

func (c *hostCopies) enqueue(stream *Stream, copy func() C.mgpu_status) C.mgpu_status {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	var next *C.mgpu_event
	defer func() { C.mgpu_event_destroy(next) }()
	status := C.mgpu_event_create(stream.context.raw, narrow(stream.device), 0, &next)
	if status == C.MGPU_SUCCESS && c.done != nil {
		status = C.mgpu_stream_wait(stream.raw, c.done)
	}
	if status == C.MGPU_SUCCESS {
		status = copy()
	}
	if status == C.MGPU_SUCCESS {
		status = C.mgpu_event_record(next, stream.raw)
		c.done, next = next, c.done
	}
	return status
}

func (c *hostCopies) wait(*runtime.Pinner) C.mgpu_status {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	if c.done == nil {
		return C.MGPU_SUCCESS
	}
	return C.mgpu_event_sync(c.done)
}

// Pin locks values in memory until Close. The slice stays yours, and is valid after that too.
func Pin[T Element](context *Context, values []T) (*HostBuffer[T], error) {
	if len(values) == 0 {
		return nil, invalid("values is empty; there is nothing to pin.")
	}
	pinner, copies := new(runtime.Pinner), new(hostCopies)
	start := unsafe.Pointer(pinned(pinner, values))
	h, err := handleOf(context).child("host buffer", func(*runtime.Pinner) C.mgpu_status {
		return C.mgpu_host_register(context.raw, start, bytesOf[T](len(values)))
	}, func() {
		C.mgpu_event_destroy(copies.done)
		if C.mgpu_host_unregister(context.raw, start) == C.MGPU_SUCCESS {
			pinner.Unpin()
		} else {
			cgo.NewHandle(pinner) // a copy may still be queued, so the memory is never reused
		}
	})
	if err != nil {
		pinner.Unpin()
		return nil, err
	}
	return &HostBuffer[T]{h, values, context, copies}, nil
}

// Close waits for the context, and unlocks the memory. It always returns nil.
func (b *HostBuffer[T]) Close() error { return handleOf(b).Close() }

// UploadOn enqueues a copy of the elements from offset on, as many as out has. Do not change them
// before Wait.
func (b *HostBuffer[T]) UploadOn(stream *Stream, out *Buffer[T], offset int) error {
	return b.copy(stream, out, offset, func(host unsafe.Pointer) C.mgpu_status {
		return C.mgpu_upload_async(stream.raw, out.Pointer(), host, bytesOf[T](out.Len()))
	})
}

// DownloadOn enqueues a copy of in to the elements from offset on. Do not use them before Wait.
func (b *HostBuffer[T]) DownloadOn(stream *Stream, offset int, in *Buffer[T]) error {
	return b.copy(stream, in, offset, func(host unsafe.Pointer) C.mgpu_status {
		return C.mgpu_download_async(stream.raw, host, in.Pointer(), bytesOf[T](in.Len()))
	})
}

// Wait waits for the copies that are queued.
func (b *HostBuffer[T]) Wait() error { return handleOf(b).call(orZero(b).copies.wait) }

func (b *HostBuffer[T]) copy(stream *Stream, buffer *Buffer[T], offset int, copy func(unsafe.Pointer) C.mgpu_status) error {
	// A graph could be launched after Close.
	if err := firstError(present(b), stream.refuseCapture("A copy of host memory")); err != nil {
		return err
	}
	if stream.context != b.context {
		return invalid("The stream is of another context than the host buffer.")
	}
	if err := fits(offset, buffer.Len(), len(b.values)); err != nil {
		return err
	}
	return Streams{stream}.enqueue([]Memory{buffer}, func(*runtime.Pinner) C.mgpu_status {
		return b.copies.enqueue(stream, func() C.mgpu_status { return copy(addressOf(b.values[offset:])) })
	}, b.handle)
}
