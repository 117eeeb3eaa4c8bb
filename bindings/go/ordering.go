package mgpu

import (
	"cmp"
	"slices"
	"sync"
	"unsafe"
)

// An allocation remembers the stream that used it last. The next stream to use it first waits for
// that one, and it is freed there, so no two pieces of work on it ever overlap.
type allocation struct {
	pointer unsafe.Pointer
	context *Context
	device  int

	mutex sync.Mutex // held from the wait until the work is queued
	last  *Stream    // of which the allocation is a user
}

// Memory is a *Buffer of any element type.
type Memory interface {
	owned() ownedMemory
	extent() extent
}

// An extent is the part of an allocation that a Buffer covers.
type extent struct {
	pointer      unsafe.Pointer
	length, size int // in elements, and of an element
}

// ownedMemory is an allocation with the handle that frees it.
type ownedMemory struct {
	*handle
	*allocation
}

// moveTo orders the allocation's future work, on stream, after its past work.
func (a *allocation) moveTo(stream *Stream) error {
	if a.last == stream {
		return nil
	}
	if err := stream.follow(a.last); err != nil {
		return err
	}
	stream.users.Add(1)
	release(a.last.handle)
	a.last = stream
	return nil
}

// enqueue makes a call that queues work on the streams, and reads or writes the buffers.
func (s Streams) enqueue(buffers []Memory, call cCall, others ...*handle) error {
	if slices.Contains(buffers, nil) {
		return invalid("A buffer is nil.")
	}
	memory := convert(buffers, Memory.owned)
	for _, m := range memory {
		others = append(others, m.handle)
	}
	return s.hold(func() error { return s.ordered(memory, call) }, others...)
}

// hold runs body while the streams and the other handles are alive.
func (s Streams) hold(body func() error, others ...*handle) error {
	if len(s) == 0 || slices.Contains(s, nil) {
		return invalid("A stream is nil, or there is none.")
	}
	for _, stream := range s {
		if stream.capture != s[0].capture {
			return invalid("Only some of the streams are part of this capture; use those it gives.")
		}
		others = append(others, stream.handle)
	}
	return using(body, others...)
}

func (s Streams) streamFor(a *allocation) *Stream {
	for _, stream := range s {
		if stream.context == a.context && stream.device == a.device {
			return stream
		}
	}
	return nil
}

func (s Streams) ordered(memory []ownedMemory, call cCall) error {
	for _, m := range memory {
		if s.streamFor(m.allocation) == nil {
			return invalid("A buffer is on device %d, but the call has no stream of that device and "+
				"context; copy the buffer, or choose another stream.", m.device)
		}
	}
	if capture := s[0].capture; capture != nil {
		return capture.record(memory, call)
	}
	// Locks are taken in one order, and once each.
	slices.SortFunc(memory, func(a, b ownedMemory) int {
		return cmp.Compare(uintptr(unsafe.Pointer(a.allocation)), uintptr(unsafe.Pointer(b.allocation)))
	})
	for _, m := range slices.Compact(memory) {
		m.mutex.Lock()
		defer m.mutex.Unlock()
		if err := m.moveTo(s.streamFor(m.allocation)); err != nil {
			return err
		}
	}
	return check(call)
}
