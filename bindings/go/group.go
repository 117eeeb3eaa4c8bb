package mgpu

// #include <mgpu/mgpu.h>
import "C"

import (
	"runtime"
	"sync"
	"unsafe"
)

// Group is a group of processes, with one device for each rank. Its collectives span the ranks, and
// so do the barriers and distributed plans of its Context. Every rank makes the same such calls in
// the same order. The buffers of a call have one element type, and counts are in elements.
type Group struct{ context *Context }

type membership struct {
	rank, ranks int
	turn        sync.Mutex
}

// takeTurn lets one call at a time span the group, if there is one. Its result ends the turn.
func (m *membership) takeTurn() func() {
	if m == nil {
		return func() {}
	}
	m.turn.Lock()
	return m.turn.Unlock
}

// JoinNCCL is Join through an ncclComm_t of the context's GPU, whose rank and size these must be. It
// must outlive everything that is made from the context.
func JoinNCCL(options Options, rank, ranks int, communicator unsafe.Pointer) (*Group, error) {
	return join(options, rank, ranks, func(context *Context) error {
		return context.call(func(*runtime.Pinner) C.mgpu_status { return C.mgpu_join_nccl(context.raw, communicator) })
	})
}

func join(options Options, rank, ranks int, connect func(*Context) error) (*Group, error) {
	if rank < 0 || rank >= ranks {
		return nil, invalid("rank is %d and ranks is %d; ranks count from 0.", rank, ranks)
	}
	context, err := OpenWith(options)
	if err != nil {
		return nil, err
	}
	if err := connect(context); err != nil {
		context.Close()
		return nil, err
	}
	context.group = &membership{rank: rank, ranks: ranks}
	return &Group{context}, nil
}

// Context returns this rank's context.
func (g *Group) Context() *Context { return orZero(g).context }

// Close closes the Context.
func (g *Group) Close() error { return g.Context().Close() }

func (g *Group) place() *membership { return orZero(orZero(g.Context()).group) }

// Rank returns the index of this rank.
func (g *Group) Rank() int { return g.place().rank }

// Ranks returns how many there are.
func (g *Group) Ranks() int { return g.place().ranks }

// Broadcast copies the root's data to that of the other ranks.
func (g *Group) Broadcast(stream *Stream, data Memory, root int) error {
	if data == nil {
		return invalid("data is nil.")
	}
	all := share{"data", data, data.extent().length}
	return g.exchange(stream, root, nil, all, all, func(c collective) C.mgpu_status {
		c.rows.rows = wide(all.length)
		return C.mgpu_broadcast(c.context, c.stream, c.out, *c.in, c.rows)
	})
}

// Scatter deals the root's whole out to the ranks, counts[r] elements to the part of rank r. The
// other ranks' whole is ignored.
func (g *Group) Scatter(stream *Stream, part, whole Memory, root int, counts []int) error {
	flat, own, all, err := g.shares(part, whole, root, counts)
	if err != nil {
		return err
	}
	return g.exchange(stream, root, flat, own, all, func(c collective) C.mgpu_status {
		return C.mgpu_scatter(c.context, c.stream, c.out, *c.in, c.rows)
	})
}

// Gather is the opposite of Scatter.
func (g *Group) Gather(stream *Stream, whole, part Memory, root int, counts []int) error {
	flat, own, all, err := g.shares(part, whole, root, counts)
	if err != nil {
		return err
	}
	return g.exchange(stream, root, flat, all, own, func(c collective) C.mgpu_status {
		return C.mgpu_gather(c.context, c.stream, *c.out, c.in, c.rows)
	})
}

// AllGather gathers the parts on every rank.
func (g *Group) AllGather(stream *Stream, whole, part Memory, counts []int) error {
	flat, own, all, err := g.shares(part, whole, g.Rank(), counts)
	if err != nil {
		return err
	}
	return g.exchange(stream, 0, flat, all, own, func(c collective) C.mgpu_status {
		return C.mgpu_all_gather(c.context, c.stream, c.out, c.in, c.rows)
	})
}

// AllToAll is the function of that name, with ranks for devices.
func (g *Group) AllToAll(stream *Stream, out, in Memory, counts [][]int) error {
	flat, sent, received, err := traffic(counts, g.Ranks())
	if err := firstError(present(g.Context()), err); err != nil {
		return err
	}
	return g.exchange(stream, 0, flat, share{"out", out, received[g.Rank()]}, share{"in", in, sent[g.Rank()]},
		func(c collective) C.mgpu_status { return C.mgpu_all_to_all(c.context, c.stream, c.out, c.in, c.rows) })
}

// A share is a buffer of this rank, with the length that it must have.
type share struct {
	name   string
	memory Memory
	length int
}

// shares returns this rank's part and the whole. Off the root, the part stands in for the whole.
func (g *Group) shares(part, whole Memory, root int, counts []int) (flat []uint64, own, all share, err error) {
	if err := present(g.Context()); err != nil {
		return nil, own, all, err
	}
	if len(counts) != g.Ranks() {
		return nil, own, all, invalid("There are %d counts for %d ranks; give one for each.", len(counts), g.Ranks())
	}
	own, all = share{"part", part, counts[g.Rank()]}, share{"whole", whole, 0}
	for _, count := range counts {
		flat, all.length = append(flat, uint64(count)), all.length+count
	}
	if root != g.Rank() {
		all = own
	}
	return flat, own, all, nil
}

// A collective is the arguments of a C call, with arrays of one entry.
type collective struct {
	context *C.mgpu_context
	stream  **C.mgpu_stream
	out, in *unsafe.Pointer
	rows    *C.mgpu_rows
}

func (g *Group) exchange(stream *Stream, root int, counts []uint64, out, in share,
	call func(collective) C.mgpu_status) error {
	if out.memory == nil || in.memory == nil {
		return invalid("A buffer is nil.")
	}
	to, from := out.memory.extent(), in.memory.extent()
	if to.size != from.size {
		return invalid("The buffers have elements of %d and of %d bytes.", to.size, from.size)
	}
	err := firstError(present(g.Context()), checkLength(out.name, to.length, true, axis{out.length, 1}),
		checkLength(in.name, from.length, true, axis{in.length, 1}))
	if err != nil {
		return err
	}
	streams, pointers := Streams{stream}, []unsafe.Pointer{to.pointer, from.pointer}
	return streams.enqueue([]Memory{out.memory, in.memory}, func(pinner *runtime.Pinner) C.mgpu_status {
		defer g.place().takeTurn()()
		rows := rowsOf[uint8](pinner, streams, counts)
		rows.root, rows.row_bytes = narrow(root), wide(to.size)
		return call(collective{g.context.raw, streams.raw(), &pointers[0], &pointers[1], rows})
	}, g.context.handle)
}
