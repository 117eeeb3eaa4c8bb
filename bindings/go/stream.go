package mgpu

// #include <mgpu/mgpu.h>
import "C"

import (
	"errors"
	"runtime"
	"time"
	"unsafe"
)

// Stream is a queue of work on one device.
type Stream struct {
	*handle
	raw     *C.mgpu_stream
	context *Context
	device  int
	capture *capture // nil, but for the streams that Capture makes
}

// NewStream takes a stream from the device's pool.
func (c *Context) NewStream(device int) (*Stream, error) {
	return c.newStream(device, func(raw **C.mgpu_stream) C.mgpu_status {
		return C.mgpu_stream_create(c.raw, narrow(device), raw)
	})
}

// AdoptStream wraps a cudaStream_t of the device's GPU, which stays the caller's. It must exist, and
// not be captured, as long as the result or any buffer that was used on it is open.
func (c *Context) AdoptStream(device int, cudaStream unsafe.Pointer) (*Stream, error) {
	return c.newStream(device, func(raw **C.mgpu_stream) C.mgpu_status {
		return C.mgpu_stream_adopt(c.raw, narrow(device), cudaStream, raw)
	})
}

func (c *Context) newStream(device int, create func(**C.mgpu_stream) C.mgpu_status) (*Stream, error) {
	var raw *C.mgpu_stream
	h, err := handleOf(c).child("stream", func(*runtime.Pinner) C.mgpu_status { return create(&raw) },
		func() { C.mgpu_stream_destroy(raw) })
	if err != nil {
		return nil, err
	}
	return &Stream{handle: h, raw: raw, context: c, device: device}, nil
}

// Close gives the stream back, and leaves its queued work to run. It always returns nil.
func (s *Stream) Close() error { return handleOf(s).Close() }

// Raw returns the mgpu_stream*, or nil after Close.
func (s *Stream) Raw() unsafe.Pointer { return handleOf(s).ifOpen(unsafe.Pointer(orZero(s).raw)) }

// Device returns the index of the stream's device.
func (s *Stream) Device() int { return orZero(s).device }

// Sync waits for the stream, and returns what its kernels have found, once.
func (s *Stream) Sync() error {
	return handleOf(s).call(func(*runtime.Pinner) C.mgpu_status { return C.mgpu_stream_sync(s.raw) })
}

// Run calls launch with the cudaStream_t, for kernels of your own on the Pointer of these buffers.
// The buffers are ordered and kept alive as for any other work. launch must not use this package.
func (s *Stream) Run(launch func(cudaStream unsafe.Pointer), buffers ...Memory) error {
	if launch == nil {
		return invalid("launch is nil.")
	}
	return Streams{s}.enqueue(buffers, func(*runtime.Pinner) C.mgpu_status {
		launch(C.mgpu_stream_native(s.raw))
		return C.MGPU_SUCCESS
	})
}

// Library is one of NVIDIA's libraries.
type Library uint32

// The libraries.
const (
	CuBLAS   Library = C.MGPU_CUBLAS
	CuBLASLt Library = C.MGPU_CUBLASLT
	CuDNN    Library = C.MGPU_CUDNN
)

// LibraryHandle returns the library's handle for this stream, which owns it. The first call loads
// the library.
func (s *Stream) LibraryHandle(library Library) (unsafe.Pointer, error) {
	var raw unsafe.Pointer
	err := handleOf(s).call(func(*runtime.Pinner) C.mgpu_status {
		return C.mgpu_stream_get_library_handle(s.raw, &raw, C.uint32_t(library))
	})
	return raw, err
}

// follow makes later work on s wait for what is now queued on other. The caller holds both.
func (s *Stream) follow(other *Stream) error {
	var event *C.mgpu_event
	defer func() { C.mgpu_event_destroy(event) }()
	return check(func(*runtime.Pinner) C.mgpu_status {
		status := C.mgpu_event_create(other.context.raw, narrow(other.device), 0, &event)
		if status == C.MGPU_SUCCESS {
			status = C.mgpu_event_record(event, other.raw)
		}
		if status == C.MGPU_SUCCESS {
			status = C.mgpu_stream_wait(s.raw, event)
		}
		return status
	})
}

func (s *Stream) refuseCapture(what string) error {
	if s == nil {
		return invalid("The stream is nil.")
	}
	if s.capture != nil {
		return &Error{ErrInvalidState, what + " cannot be captured; do it outside Capture."}
	}
	return nil
}

// Streams are the streams of a call on several devices: entry i is a stream of device i.
type Streams []*Stream

// NewStreams returns a new stream for each device.
func (c *Context) NewStreams() (Streams, error) { return c.newStreams(c.allDevices()) }

func (c *Context) allDevices() []int {
	devices := make([]int, c.DeviceCount())
	for i := range devices {
		devices[i] = i
	}
	return devices
}

func (c *Context) newStreams(devices []int) (streams Streams, err error) {
	if err := present(c); err != nil {
		return nil, err
	}
	for _, device := range devices {
		stream, err := c.NewStream(device)
		if err != nil {
			streams.Close()
			return nil, err
		}
		streams = append(streams, stream)
	}
	return streams, nil
}

// Sync waits for every stream.
func (s Streams) Sync() error { return errors.Join(convert(s, (*Stream).Sync)...) }

// Close closes every stream.
func (s Streams) Close() error { return errors.Join(convert(s, (*Stream).Close)...) }

func (s Streams) raw() **C.mgpu_stream {
	if len(s) == 0 {
		return nil
	}
	return &convert(s, func(stream *Stream) *C.mgpu_stream { return stream.raw })[0]
}

// expect checks that there is a stream for each of so many devices.
func (s Streams) expect(devices int) error {
	if len(s) != devices {
		return invalid("There are %d streams for %d devices; give one for each.", len(s), devices)
	}
	return nil
}

// Event is a point in a stream. Until it is recorded, it counts as reached.
type Event struct {
	*handle
	raw *C.mgpu_event
}

// NewEvent makes an event for streams of a device. One with timing is slower, and has Since.
func (c *Context) NewEvent(device int, timing bool) (*Event, error) {
	var raw *C.mgpu_event
	h, err := handleOf(c).child("event", func(*runtime.Pinner) C.mgpu_status {
		return C.mgpu_event_create(c.raw, narrow(device), flagIf(timing, C.MGPU_EVENT_TIMING), &raw)
	}, func() { C.mgpu_event_destroy(raw) })
	if err != nil {
		return nil, err
	}
	return &Event{h, raw}, nil
}

// Close releases it once nothing uses it any more. It always returns nil.
func (e *Event) Close() error { return handleOf(e).Close() }

// Raw returns the mgpu_event*, or nil after Close.
func (e *Event) Raw() unsafe.Pointer { return handleOf(e).ifOpen(unsafe.Pointer(orZero(e).raw)) }

// Record moves the event to the end of the stream.
func (s *Stream) Record(event *Event) error {
	return s.withEvent(event, func(*runtime.Pinner) C.mgpu_status {
		return C.mgpu_event_record(event.raw, s.raw)
	})
}

// Wait makes later work on the stream run after the point where the event is now.
func (s *Stream) Wait(event *Event) error {
	return s.withEvent(event, func(*runtime.Pinner) C.mgpu_status {
		return C.mgpu_stream_wait(s.raw, event.raw)
	})
}

// A captured event would draw the streams that wait for it into the capture.
func (s *Stream) withEvent(event *Event, call cCall) error {
	if err := s.refuseCapture("An event"); err != nil {
		return err
	}
	return checkUsing(call, handleOf(event), s.handle)
}

// Reached tells whether the work before the event is done, without waiting.
func (e *Event) Reached() (bool, error) {
	var reached C.uint32_t
	err := handleOf(e).call(func(*runtime.Pinner) C.mgpu_status { return C.mgpu_event_query(e.raw, &reached) })
	return reached != 0, err
}

// Sync waits until the event is reached.
func (e *Event) Sync() error {
	return handleOf(e).call(func(*runtime.Pinner) C.mgpu_status { return C.mgpu_event_sync(e.raw) })
}

// Since waits for two timing events of one device, and returns the time between them.
func (e *Event) Since(start *Event) (time.Duration, error) {
	var milliseconds C.double
	err := checkUsing(func(*runtime.Pinner) C.mgpu_status {
		return C.mgpu_event_elapsed(start.raw, e.raw, &milliseconds)
	}, handleOf(start), handleOf(e))
	return time.Duration(float64(milliseconds) * float64(time.Millisecond)), err
}
