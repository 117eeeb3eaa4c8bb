package mgpu

// #include <mgpu/mgpu.h>
import "C"

import (
	"runtime"
	"slices"
	"unsafe"
)

// ByClass is an order of the coefficients of a DistributedPlan: coefficient i is in class i mod P,
// and a device holds whole classes. It saves one exchange.
const ByClass Order = C.MGPU_ORDER_BY_CLASS

// Distribution says how one transform is spread over the devices. The zero value is the default.
type Distribution struct {
	Coefficients Order
	Evaluations  Order
	Unscaled     bool   // the inverse leaves out 1/N
	LogBlowup    int    // the forward input has N >> LogBlowup coefficients
	Counts       []int  // the length of each device's block; nil lets the plan choose
	Devices      int    // the first so many take part; 0 means all
	StagingBytes uint64 // scratch beyond the largest shard; 0 means 128 MiB
}

// Span is a range of indexes.
type Span struct{ Offset, Count int }

// Shard is what one device holds of a distributed transform.
type Shard struct {
	Coefficients Span // with ByClass, as if the classes were laid end to end
	Evaluations  Span
	Classes      Span   // those that the device holds with ByClass
	ScratchBytes uint64 // the most that a transform takes from the device's pool
}

// DistributedPlan is one large transform, spread over the devices of a context, or over the ranks of
// a Group. In a group, Distribution.Counts and Shards have an entry for each rank, and a transform
// takes this rank's stream and buffers alone.
type DistributedPlan[T Word] struct {
	*handle
	raw    *C.mgpu_dist_plan
	group  *membership
	shards []Shard
	local  []Shard // those of this process
}

// NewDistributedPlan makes a plan for one prime.
func NewDistributedPlan[T Word](context *Context, config Config[T],
	distribution Distribution) (*DistributedPlan[T], error) {
	if err := config.validate(); err != nil {
		return nil, err
	}
	if err := present(context); err != nil {
		return nil, err
	}
	devices, err := context.firstDevices(distribution.Devices)
	if err != nil {
		return nil, err
	}
	first, members := 0, devices
	if group := context.group; group != nil {
		first, members = group.rank, group.ranks
	}
	if count := len(distribution.Counts); count != 0 && count != members {
		return nil, invalid("There are %d counts for %d devices; give one for each.", count, members)
	}
	var raw *C.mgpu_dist_plan
	var shards []Shard
	h, err := context.child("plan", func(pinner *runtime.Pinner) C.mgpu_status {
		defer context.group.takeTurn()()
		status := C.mgpu_dist_plan_create(context.raw, config.raw(pinner), &C.mgpu_distribution{
			struct_size:       C.sizeof_mgpu_distribution,
			device_count:      narrow(devices),
			coefficient_order: C.uint32_t(distribution.Coefficients),
			evaluation_order:  C.uint32_t(distribution.Evaluations),
			flags:             flagIf(distribution.Unscaled, C.MGPU_NTT_UNSCALED),
			log_blowup:        narrow(distribution.LogBlowup),
			counts:            pinned(pinner, convert(distribution.Counts, wide)),
			staging_bytes:     C.uint64_t(distribution.StagingBytes),
		}, &raw)
		for status == C.MGPU_SUCCESS && len(shards) < members {
			shard := C.mgpu_shard{struct_size: C.sizeof_mgpu_shard}
			status = C.mgpu_dist_plan_get_shard(raw, &shard, narrow(len(shards)))
			shards = append(shards, Shard{
				Span{int(shard.coefficient_offset), int(shard.coefficient_count)},
				Span{int(shard.evaluation_offset), int(shard.evaluation_count)},
				Span{int(shard.first_class), int(shard.class_count)},
				uint64(shard.scratch_bytes),
			})
		}
		return status
	}, func() { C.mgpu_dist_plan_destroy(raw) })
	if err != nil {
		return nil, err
	}
	return &DistributedPlan[T]{h, raw, context.group, shards, shards[first:][:devices]}, nil
}

// Close releases it once nothing uses it any more. It always returns nil.
func (p *DistributedPlan[T]) Close() error { return handleOf(p).Close() }

// Raw returns the mgpu_dist_plan*, or nil after Close.
func (p *DistributedPlan[T]) Raw() unsafe.Pointer {
	return handleOf(p).ifOpen(unsafe.Pointer(orZero(p).raw))
}

// Shards returns what each device holds.
func (p *DistributedPlan[T]) Shards() []Shard { return slices.Clone(orZero(p).shards) }

// ForwardOn enqueues the transform. A buffer starts with its device's shard, and may be longer, so
// that outs can be ins.
func (p *DistributedPlan[T]) ForwardOn(streams Streams, outs, ins Shards[T]) error {
	return p.ForwardBatchOn(streams, []Shards[T]{outs}, []Shards[T]{ins})
}

// InverseOn undoes ForwardOn.
func (p *DistributedPlan[T]) InverseOn(streams Streams, outs, ins Shards[T]) error {
	return p.InverseBatchOn(streams, []Shards[T]{outs}, []Shards[T]{ins})
}

// ForwardBatchOn enqueues a transform of each of ins, so that the exchanges of one overlap the
// arithmetic of the next.
func (p *DistributedPlan[T]) ForwardBatchOn(streams Streams, outs, ins []Shards[T]) error {
	return p.enqueue(streams, ins, outs, func(coefficients, evaluations *unsafe.Pointer) C.mgpu_status {
		return C.mgpu_dist_forward_batch(p.raw, streams.raw(), evaluations, coefficients, wide(len(ins)))
	})
}

// InverseBatchOn undoes ForwardBatchOn.
func (p *DistributedPlan[T]) InverseBatchOn(streams Streams, outs, ins []Shards[T]) error {
	return p.enqueue(streams, outs, ins, func(coefficients, evaluations *unsafe.Pointer) C.mgpu_status {
		return C.mgpu_dist_inverse_batch(p.raw, streams.raw(), coefficients, evaluations, wide(len(ins)))
	})
}

func (p *DistributedPlan[T]) enqueue(streams Streams, coefficients, evaluations []Shards[T],
	call func(coefficients, evaluations *unsafe.Pointer) C.mgpu_status) error {
	if err := present(p); err != nil {
		return err
	}
	if err := streams.expect(len(p.local)); err != nil {
		return err
	}
	if len(coefficients) != len(evaluations) {
		return invalid("The batch has other numbers of inputs and of outputs.")
	}
	for i := range coefficients {
		if err := p.checkRoom(coefficients[i], evaluations[i]); err != nil {
			return err
		}
	}
	c, e := joined(coefficients), joined(evaluations)
	return streams.enqueue(c.memory(e.memory()...), func(*runtime.Pinner) C.mgpu_status {
		defer p.group.takeTurn()()
		return call(c.raw(), e.raw())
	}, p.handle)
}

func (p *DistributedPlan[T]) checkRoom(coefficients, evaluations Shards[T]) error {
	if k := len(p.local); len(coefficients) != k || len(evaluations) != k {
		return invalid("The plan has %d devices; give an input and an output for each.", k)
	}
	for i, shard := range p.local {
		if coefficients[i].Len() < shard.Coefficients.Count || evaluations[i].Len() < shard.Evaluations.Count {
			return invalid("Device %d must have room for %d coefficients and %d evaluations.", i,
				shard.Coefficients.Count, shard.Evaluations.Count)
		}
	}
	return nil
}
