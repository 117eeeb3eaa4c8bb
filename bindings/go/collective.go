package mgpu

// #include <mgpu/mgpu.h>
import "C"

import (
	"runtime"
	"slices"
	"unsafe"
)

// Barrier makes each stream wait for the work queued on the others. The host does not wait. In a
// Group, this and the next two all wait for every rank.
func (s Streams) Barrier() error { return s.barrier(C.MGPU_ALL_WAIT_FOR_ALL, 0) }

// AllWaitFor makes the other streams wait for the work queued on s[root].
func (s Streams) AllWaitFor(root int) error { return s.barrier(C.MGPU_ALL_WAIT_FOR_ROOT, root) }

// WaitForAll makes s[root] wait for the work queued on the others.
func (s Streams) WaitForAll(root int) error { return s.barrier(C.MGPU_ROOT_WAITS_FOR_ALL, root) }

func (s Streams) barrier(kind C.uint32_t, root int) error {
	return s.enqueue(nil, func(*runtime.Pinner) C.mgpu_status {
		defer s[0].context.group.takeTurn()()
		return C.mgpu_barrier(s[0].context.raw, s.raw(), kind, narrow(root), narrow(len(s)))
	})
}

// exchange enqueues a collective whose counts are those of this process's buffers.
func (s Streams) exchange(buffers []Memory, call cCall) error {
	if len(s) != 0 && orZero(orZero(s[0]).context).group != nil {
		return &Error{ErrInvalidState, "The context is part of a group; use the Group's collectives."}
	}
	return s.enqueue(buffers, call)
}

// Shards are a buffer on each device of a call: entry i is on device i.
type Shards[T Element] []*Buffer[T]

// NewShards enqueues the allocation of lengths[i] zeros on streams[i].
func NewShards[T Element](streams Streams, lengths []int) (Shards[T], error) {
	return newShards(streams, lengths, NewBuffer[T])
}

// AllocateShards is NewShards for outputs, as Allocate is NewBuffer.
func AllocateShards[T Element](streams Streams, lengths []int) (Shards[T], error) {
	return newShards(streams, lengths, Allocate[T])
}

func newShards[T Element](streams Streams, lengths []int,
	create func(*Stream, int) (*Buffer[T], error)) (shards Shards[T], err error) {
	if len(lengths) != len(streams) {
		return nil, invalid("There are %d lengths for %d streams.", len(lengths), len(streams))
	}
	for i, length := range lengths {
		shard, err := create(streams[i], length)
		if err != nil {
			shards.Close()
			return nil, err
		}
		shards = append(shards, shard)
	}
	return shards, nil
}

// Close closes every buffer.
func (s Shards[T]) Close() error {
	for _, shard := range s {
		shard.Close()
	}
	return nil
}

// Len returns the number of elements in all.
func (s Shards[T]) Len() (total int) {
	for _, shard := range s {
		total += shard.Len()
	}
	return total
}

func (s Shards[T]) memory(others ...Memory) []Memory {
	return append(convert(s, func(shard *Buffer[T]) Memory { return shard }), others...)
}

func (s Shards[T]) raw() *unsafe.Pointer { return unsafe.SliceData(convert(s, (*Buffer[T]).Pointer)) }

// joined lays lists of buffers end to end.
func joined[T Element](lists []Shards[T]) (all Shards[T]) {
	for _, list := range lists {
		all = append(all, list...)
	}
	return all
}

// expect checks that there is a shard for each stream, and that shard i has length(i) elements.
func (s Shards[T]) expect(streams Streams, length func(int) int) error {
	if len(s) != len(streams) {
		return invalid("There are %d shards for %d streams; give one for each.", len(s), len(streams))
	}
	for i, shard := range s {
		if shard.Len() != length(i) {
			return invalid("Shard %d has %d elements, but must have %d.", i, shard.Len(), length(i))
		}
	}
	return nil
}

// rowCounts returns how many rows each shard has.
func (s Shards[T]) rowCounts(streams Streams, rowLength int) ([]uint64, error) {
	if rowLength <= 0 {
		return nil, invalid("rowLength is %d; it must be positive.", rowLength)
	}
	counts := convert(s, func(shard *Buffer[T]) uint64 { return uint64(shard.Len() / rowLength) })
	return counts, s.expect(streams, func(i int) int { return int(counts[i]) * rowLength })
}

func rowsOf[T Element](pinner *runtime.Pinner, streams Streams, counts []uint64) *C.mgpu_rows {
	return &C.mgpu_rows{
		struct_size:  C.sizeof_mgpu_rows,
		device_count: narrow(len(streams)),
		row_bytes:    bytesOf[T](1),
		counts:       (*C.uint64_t)(pinned(pinner, counts)),
	}
}

// Scatter enqueues a copy of whole into the parts, which have any lengths that add up to its own.
func Scatter[T Element](streams Streams, parts Shards[T], whole *Buffer[T]) error {
	return ScatterRows(streams, parts, whole, 1, nil)
}

// Gather is the opposite of Scatter.
func Gather[T Element](streams Streams, whole *Buffer[T], parts Shards[T]) error {
	return GatherRows(streams, whole, parts, 1, nil)
}

// ScatterRows enqueues a copy of row indexes[i] of whole to row i of the parts. The indexes are on
// the device of whole, and the next wait for its stream reports any that is out of range.
func ScatterRows[T Element](streams Streams, parts Shards[T], whole *Buffer[T], rowLength int,
	indexes *Buffer[uint64]) error {
	return moveRows(streams, parts, whole, rowLength, indexes, func(rows *C.mgpu_rows) C.mgpu_status {
		return C.mgpu_scatter(streams[0].context.raw, streams.raw(), parts.raw(), whole.Pointer(), rows)
	})
}

// GatherRows is the opposite of ScatterRows.
func GatherRows[T Element](streams Streams, whole *Buffer[T], parts Shards[T], rowLength int,
	indexes *Buffer[uint64]) error {
	return moveRows(streams, parts, whole, rowLength, indexes, func(rows *C.mgpu_rows) C.mgpu_status {
		return C.mgpu_gather(streams[0].context.raw, streams.raw(), whole.Pointer(), parts.raw(), rows)
	})
}

func moveRows[T Element](streams Streams, parts Shards[T], whole *Buffer[T], rowLength int,
	indexes *Buffer[uint64], move func(*C.mgpu_rows) C.mgpu_status) error {
	counts, err := parts.rowCounts(streams, rowLength)
	if err != nil {
		return err
	}
	buffers := parts.memory(whole)
	switch {
	case indexes == nil && parts.Len() != whole.Len():
		return invalid("The parts have %d elements and whole has %d.", parts.Len(), whole.Len())
	case indexes == nil:
	case indexes.Len() != parts.Len()/rowLength:
		return invalid("There are %d indexes for %d rows.", indexes.Len(), parts.Len()/rowLength)
	case whole.Len() == 0 || whole.Len()%rowLength != 0:
		return invalid("whole has %d elements; it must be rows of %d.", whole.Len(), rowLength)
	default:
		buffers = append(buffers, indexes)
	}
	return streams.exchange(buffers, func(pinner *runtime.Pinner) C.mgpu_status {
		rows := rowsOf[T](pinner, streams, counts)
		rows.root, rows.row_bytes = narrow(whole.Device()), bytesOf[T](rowLength)
		if indexes != nil {
			rows.indexes = indexes.words()
			rows.indexed_rows = C.uint64_t(whole.Len() / rowLength)
		}
		return move(rows)
	})
}

// Broadcast enqueues a copy of in to every one of outs.
func Broadcast[T Element](streams Streams, outs Shards[T], in *Buffer[T]) error {
	if err := outs.expect(streams, func(int) int { return in.Len() }); err != nil {
		return err
	}
	return streams.exchange(outs.memory(in), func(pinner *runtime.Pinner) C.mgpu_status {
		rows := rowsOf[T](pinner, streams, nil)
		rows.root, rows.rows = narrow(in.Device()), C.uint64_t(in.Len())
		return C.mgpu_broadcast(streams[0].context.raw, streams.raw(), outs.raw(), in.Pointer(), rows)
	})
}

// AllGather enqueues a copy of all the parts, in order, to every one of outs.
func AllGather[T Element](streams Streams, outs, parts Shards[T]) error {
	counts, err := parts.rowCounts(streams, 1)
	if err == nil {
		err = outs.expect(streams, func(int) int { return parts.Len() })
	}
	if err != nil {
		return err
	}
	return streams.exchange(outs.memory(parts.memory()...), func(pinner *runtime.Pinner) C.mgpu_status {
		return C.mgpu_all_gather(streams[0].context.raw, streams.raw(), outs.raw(), parts.raw(),
			rowsOf[T](pinner, streams, counts))
	})
}

// AllToAll enqueues an exchange in which device s sends its next counts[s][d] elements to each
// device d, in order, and each device stores what it gets in the order of the senders.
func AllToAll[T Element](streams Streams, outs, ins Shards[T], counts [][]int) error {
	flat, sent, received, err := traffic(counts, len(streams))
	if err != nil {
		return err
	}
	if err := ins.expect(streams, func(i int) int { return sent[i] }); err != nil {
		return err
	}
	if err := outs.expect(streams, func(i int) int { return received[i] }); err != nil {
		return err
	}
	return streams.exchange(outs.memory(ins.memory()...), func(pinner *runtime.Pinner) C.mgpu_status {
		return C.mgpu_all_to_all(streams[0].context.raw, streams.raw(), outs.raw(), ins.raw(),
			rowsOf[T](pinner, streams, flat))
	})
}

// traffic flattens the counts of an exchange, and adds up what each of k members sends and receives.
func traffic(counts [][]int, k int) (flat []uint64, sent, received []int, err error) {
	if len(counts) != k || slices.ContainsFunc(counts, func(row []int) bool { return len(row) != k }) {
		return nil, nil, nil, invalid("counts must have %d rows of %d entries, one for each member.", k, k)
	}
	sent, received = make([]int, k), make([]int, k)
	for s, row := range counts {
		for d, count := range row {
			flat = append(flat, uint64(count))
			sent[s] += count
			received[d] += count
		}
	}
	return flat, sent, received, nil
}
