package mgpu

// #include <mgpu/mgpu.h>
import "C"

import "runtime"

// Forward transforms a batch in place. It blocks, and streams the batch through all the devices.
func (p *Plan[T]) Forward(data []T, options *NTTOptions) error {
	s, err := p.shapeOf(options, 0, len(data))
	if err != nil {
		return err
	}
	return p.call(func(pinner *runtime.Pinner) C.mgpu_status {
		return C.mgpu_ntt_forward_host(p.raw, addressOf(data), addressOf(data), s.batch, s.raw(pinner))
	})
}

// Inverse undoes Forward.
func (p *Plan[T]) Inverse(data []T, options *NTTOptions) error {
	s, err := p.shapeOf(options, 0, len(data))
	if err != nil {
		return err
	}
	return p.call(func(pinner *runtime.Pinner) C.mgpu_status {
		return C.mgpu_ntt_inverse_host(p.raw, addressOf(data), addressOf(data), s.batch, s.raw(pinner))
	})
}

// ByClass is an order of the coefficients of a DistributedPlan: coefficient i is in class i mod P,
// and a device holds whole classes. It saves one exchange.
const ByClass Order = C.MGPU_ORDER_BY_CLASS

// Distribution says how one transform is spread over the devices. The zero value is the default.
type Distribution struct {
	Coefficients Order
	Evaluations  Order
	Unscaled     bool  // the inverse leaves out 1/N
	LogBlowup    int   // the forward input has N >> LogBlowup coefficients
	Counts       []int // the length of each device's block; nil lets the plan choose
}

// Span is a range of indexes.
type Span struct{ Offset, Count int }

// Shard is what one device holds of a distributed transform.
type Shard struct {
	Coefficients Span // with ByClass, as if the classes were laid end to end
	Evaluations  Span
	Classes      Span // those that the device holds with ByClass
}

// DistributedPlan is one large transform, spread over all the devices of a context.
type DistributedPlan[T Word] struct {
	*handle
	raw    *C.mgpu_dist_plan
	shards []Shard
}

// NewDistributedPlan makes a plan for one prime.
func NewDistributedPlan[T Word](context *Context, config Config[T],
	distribution Distribution) (*DistributedPlan[T], error) {
	if err := config.validate(); err != nil {
		return nil, err
	}
	if count := len(distribution.Counts); count != 0 && count != context.devices {
		return nil, invalid("There are %d counts for %d devices; give one for each.", count, context.devices)
	}
	counts := convert(distribution.Counts, func(count int) C.uint64_t { return C.uint64_t(count) })
	var raw *C.mgpu_dist_plan
	var shards []Shard
	h, err := context.child("plan", func(pinner *runtime.Pinner) C.mgpu_status {
		status := C.mgpu_dist_plan_create(context.raw, config.raw(pinner), &C.mgpu_distribution{
			struct_size:       C.sizeof_mgpu_distribution,
			coefficient_order: C.uint32_t(distribution.Coefficients),
			evaluation_order:  C.uint32_t(distribution.Evaluations),
			flags:             flagIf(distribution.Unscaled, C.MGPU_NTT_UNSCALED),
			log_blowup:        narrow(distribution.LogBlowup),
			counts:            pinned(pinner, counts),
		}, &raw)
		for status == C.MGPU_SUCCESS && len(shards) < context.devices {
			shard := C.mgpu_shard{struct_size: C.sizeof_mgpu_shard}
			status = C.mgpu_dist_plan_get_shard(raw, &shard, narrow(len(shards)))
			shards = append(shards, Shard{
				Span{int(shard.coefficient_offset), int(shard.coefficient_count)},
				Span{int(shard.evaluation_offset), int(shard.evaluation_count)},
				Span{int(shard.first_class), int(shard.class_count)},
			})
		}
		return status
	}, func() { C.mgpu_dist_plan_destroy(raw) })
	if err != nil {
		return nil, err
	}
	return &DistributedPlan[T]{h, raw, shards}, nil
}

// Shards returns what each device holds.
func (p *DistributedPlan[T]) Shards() []Shard { return append([]Shard(nil), p.shards...) }

// ForwardOn enqueues the transform. A buffer starts with its device's shard, and may be longer, so
// that outs can be ins.
func (p *DistributedPlan[T]) ForwardOn(streams Streams, outs, ins Shards[T]) error {
	return p.enqueue(streams, ins, outs, func(*runtime.Pinner) C.mgpu_status {
		return C.mgpu_dist_forward(p.raw, streams.raw(), outs.raw(), ins.raw())
	})
}

// InverseOn undoes ForwardOn.
func (p *DistributedPlan[T]) InverseOn(streams Streams, outs, ins Shards[T]) error {
	return p.enqueue(streams, outs, ins, func(*runtime.Pinner) C.mgpu_status {
		return C.mgpu_dist_inverse(p.raw, streams.raw(), outs.raw(), ins.raw())
	})
}

func (p *DistributedPlan[T]) enqueue(streams Streams, coefficients, evaluations Shards[T], call cCall) error {
	if k := len(p.shards); len(streams) != k || len(coefficients) != k || len(evaluations) != k {
		return invalid("The plan has %d devices; give a stream, an input and an output for each.", k)
	}
	for i, shard := range p.shards {
		if coefficients[i].Len() < shard.Coefficients.Count || evaluations[i].Len() < shard.Evaluations.Count {
			return invalid("Device %d must have room for %d coefficients and %d evaluations.", i,
				shard.Coefficients.Count, shard.Evaluations.Count)
		}
	}
	return streams.enqueue(coefficients.memory(evaluations.memory()...), call, p.handle)
}
