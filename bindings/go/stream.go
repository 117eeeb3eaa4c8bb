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
	var raw *C.mgpu_stream
	h, err := c.child("stream", func(*runtime.Pinner) C.mgpu_status {
		return C.mgpu_stream_create(c.raw, narrow(device), &raw)
	}, func() { C.mgpu_stream_destroy(raw) })
	if err != nil {
		return nil, err
	}
	return &Stream{handle: h, raw: raw, context: c, device: device}, nil
}

// Device returns the index of the stream's device.
func (s *Stream) Device() int { return s.device }

// Sync waits for the stream, and returns what its kernels have found, once.
func (s *Stream) Sync() error {
	return s.call(func(*runtime.Pinner) C.mgpu_status { return C.mgpu_stream_sync(s.raw) })
}

// Run calls launch with the cudaStream_t, for kernels of your own on the Pointer of these buffers.
// The buffers are ordered and kept alive as for any other work. launch must not use this package.
func (s *Stream) Run(launch func(cudaStream unsafe.Pointer), buffers ...Memory) error {
	return Streams{s}.enqueue(buffers, func(*runtime.Pinner) C.mgpu_status {
		launch(C.mgpu_stream_native(s.raw))
		return C.MGPU_SUCCESS
	})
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
	devices := make([]int, c.devices)
	for i := range devices {
		devices[i] = i
	}
	return devices
}

func (c *Context) newStreams(devices []int) (streams Streams, err error) {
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
	return &convert(s, func(stream *Stream) *C.mgpu_stream { return stream.raw })[0]
}

// Event is a point in a stream. Until it is recorded, it counts as reached.
type Event struct {
	*handle
	raw *C.mgpu_event
}

// NewEvent makes an event for streams of a device. One with timing is slower, and has Since.
func (c *Context) NewEvent(device int, timing bool) (*Event, error) {
	var raw *C.mgpu_event
	h, err := c.child("event", func(*runtime.Pinner) C.mgpu_status {
		return C.mgpu_event_create(c.raw, narrow(device), flagIf(timing, C.MGPU_EVENT_TIMING), &raw)
	}, func() { C.mgpu_event_destroy(raw) })
	if err != nil {
		return nil, err
	}
	return &Event{h, raw}, nil
}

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
	return using(func() error { return s.call(call) }, event.handle)
}

// Reached tells whether the work before the event is done, without waiting.
func (e *Event) Reached() (bool, error) {
	var reached C.uint32_t
	err := e.call(func(*runtime.Pinner) C.mgpu_status { return C.mgpu_event_query(e.raw, &reached) })
	return reached != 0, err
}

// Sync waits until the event is reached.
func (e *Event) Sync() error {
	return e.call(func(*runtime.Pinner) C.mgpu_status { return C.mgpu_event_sync(e.raw) })
}

// Since waits for two timing events of one device, and returns the time between them.
func (e *Event) Since(start *Event) (time.Duration, error) {
	var milliseconds C.double
	err := using(func() error {
		return e.call(func(*runtime.Pinner) C.mgpu_status {
			return C.mgpu_event_elapsed(start.raw, e.raw, &milliseconds)
		})
	}, start.handle)
	return time.Duration(float64(milliseconds) * float64(time.Millisecond)), err
}
