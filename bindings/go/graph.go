package mgpu

// #include <mgpu/mgpu.h>
import "C"

import (
	"runtime"
	"slices"
	"sync"
	"unsafe"
)

// Graph is a sequence of calls, captured once and launched many times on the same buffers. It
// keeps those buffers and its plans alive.
type Graph struct {
	*handle
	raw    *C.mgpu_graph
	memory []ownedMemory
}

// A capture collects the buffers that a graph uses, and is a user of each.
type capture struct {
	mutex  sync.Mutex
	ended  bool
	memory []ownedMemory
}

func (c *capture) record(memory []ownedMemory, call cCall) error {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	if c.ended {
		return &Error{ErrInvalidState, "The stream's capture has ended."}
	}
	for _, m := range memory {
		if !slices.Contains(c.memory, m) {
			m.users.Add(1)
			c.memory = append(c.memory, m)
		}
	}
	return check(call)
}

func (c *capture) end() {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	c.ended = true
}

// Capture makes a graph of what record enqueues on the streams it is given: one for each device
// named, or for every device. They last until record returns, and take no events, new buffers, host
// functions or copies of host memory.
func (c *Context) Capture(record func(Streams) error, devices ...int) (*Graph, error) {
	if record == nil {
		return nil, invalid("record is nil.")
	}
	if len(devices) == 0 {
		devices = c.allDevices()
	}
	streams, err := c.newStreams(devices)
	if err != nil {
		return nil, err
	}
	defer streams.Close()
	state := new(capture)
	for _, stream := range streams {
		stream.capture = state
	}
	var raw *C.mgpu_graph
	h, err := c.child("graph", func(*runtime.Pinner) C.mgpu_status {
		return C.mgpu_graph_begin(c.raw, streams.raw(), narrow(len(streams)), &raw)
	}, func() {
		C.mgpu_graph_destroy(raw)
		release(convert(state.memory, func(m ownedMemory) *handle { return m.handle })...)
	})
	if err != nil {
		return nil, err
	}
	var graph *Graph
	defer func() {
		if graph == nil {
			state.end()
			h.Close()
		}
	}()
	if err := record(slices.Clone(streams)); err != nil {
		return nil, err
	}
	state.end()
	if err := check(func(*runtime.Pinner) C.mgpu_status { return C.mgpu_graph_end(raw) }); err != nil {
		return nil, err
	}
	graph = &Graph{h, raw, state.memory}
	return graph, nil
}

// Close releases it once nothing uses it any more. It always returns nil.
func (g *Graph) Close() error { return handleOf(g).Close() }

// Raw returns the mgpu_graph*, or nil after Close.
func (g *Graph) Raw() unsafe.Pointer { return handleOf(g).ifOpen(unsafe.Pointer(orZero(g).raw)) }

// Launch enqueues the graph on streams of the devices that were captured, in the same order.
func (g *Graph) Launch(streams ...*Stream) error {
	return Streams(streams).hold(func() error {
		if err := streams[0].refuseCapture("A launch"); err != nil {
			return err
		}
		return Streams(streams).ordered(slices.Clone(g.memory), func(*runtime.Pinner) C.mgpu_status {
			return C.mgpu_graph_launch(g.raw, Streams(streams).raw(), narrow(len(streams)))
		})
	}, handleOf(g))
}
