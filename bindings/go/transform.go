package mgpu

// #include <mgpu/mgpu.h>
import "C"

import (
	"runtime"
	"unsafe"
)

// Forward transforms a batch in place. It blocks, and streams the batch through all the devices.
func (p *Plan[T]) Forward(data []T, options *NTTOptions) error {
	return Forward(p, options).Run(data, data)
}

// Inverse undoes Forward.
func (p *Plan[T]) Inverse(data []T, options *NTTOptions) error {
	return Inverse(p, options).Run(data, data)
}

// ForwardOn enqueues the forward transform. out may be in. If in is shorter by a power of two, the
// higher coefficients are zero.
func (p *Plan[T]) ForwardOn(stream *Stream, out, in *Buffer[T], options *NTTOptions) error {
	return Forward(p, options).On(stream, out, in)
}

// InverseOn enqueues the inverse transform. out may be in.
func (p *Plan[T]) InverseOn(stream *Stream, out, in *Buffer[T], options *NTTOptions) error {
	return Inverse(p, options).On(stream, out, in)
}

// MultiplyOn enqueues the products, in the plan's ring, of polynomials given by their coefficients.
// out may be either factor.
func (p *Plan[T]) MultiplyOn(stream *Stream, out, a, b *Buffer[T], options *NTTOptions) error {
	return Product(p, options).On(stream, out, a, b)
}

// ExtendOn enqueues a low-degree extension, from evaluations at the points of source to those at
// the points of p. in has the order options.Coefficients, and may be a view of the start of out.
func (p *Plan[T]) ExtendOn(stream *Stream, out, in *Buffer[T], source *Plan[T], options *NTTOptions) error {
	return Extension(p, source, options).On(stream, out, in)
}

// Transform is an operation of a Plan with its options. Its methods run it wherever the data is: on
// one device, on several or on the host, in one array or with each limb apart.
type Transform[T Word] struct {
	operation    C.uint32_t
	plan, source *Plan[T] // the same, but for an extension
	options      NTTOptions
}

func newTransform[T Word](operation C.uint32_t, plan, source *Plan[T], options *NTTOptions) Transform[T] {
	o := *orZero(options)
	o.Out.Columns, o.In.Columns = o.Out.Columns || o.Columns, o.In.Columns || o.Columns
	return Transform[T]{operation, plan, source, o}
}

// Forward is the operation of Plan.ForwardOn.
func Forward[T Word](plan *Plan[T], options *NTTOptions) Transform[T] {
	return newTransform(C.MGPU_OP_FORWARD, plan, plan, options)
}

// Inverse is the operation of Plan.InverseOn.
func Inverse[T Word](plan *Plan[T], options *NTTOptions) Transform[T] {
	return newTransform(C.MGPU_OP_INVERSE, plan, plan, options)
}

// Extension is the operation of Plan.ExtendOn.
func Extension[T Word](plan, source *Plan[T], options *NTTOptions) Transform[T] {
	return newTransform(C.MGPU_OP_EXTEND, plan, source, options)
}

// Product is the operation of Plan.MultiplyOn. It has two inputs, and runs only on one stream.
func Product[T Word](plan *Plan[T], options *NTTOptions) Transform[T] {
	return newTransform(C.MGPU_OP_MULTIPLY, plan, plan, options)
}

// On enqueues the operation on the stream's device.
func (t Transform[T]) On(stream *Stream, out *Buffer[T], ins ...*Buffer[T]) error {
	s, err := t.shapeOf(out.Len(), convert(ins, (*Buffer[T]).Len)...)
	if err != nil {
		return err
	}
	return t.enqueue(stream, s, Shards[T](ins).memory(out), out.Pointer(), convert(ins, (*Buffer[T]).Pointer))
}

// LimbsOn is On for a buffer for each limb, [polynomial][limb].
func (t Transform[T]) LimbsOn(stream *Stream, out []*Buffer[T], ins ...[]*Buffer[T]) error {
	lengths := func(limbs []*Buffer[T]) []int { return convert(limbs, (*Buffer[T]).Len) }
	s, err := t.shapeOfLimbs(lengths(out), convert(ins, lengths)...)
	if err != nil {
		return err
	}
	buffers := Shards[T](out).memory()
	for _, in := range ins {
		buffers = append(buffers, Shards[T](in).memory()...)
	}
	pointers := func(limbs []*Buffer[T]) unsafe.Pointer { return unsafe.Pointer(Shards[T](limbs).raw()) }
	return t.enqueue(stream, s, buffers, pointers(out), convert(ins, pointers))
}

func (t Transform[T]) enqueue(stream *Stream, s shape, buffers []Memory, out unsafe.Pointer, ins []unsafe.Pointer) error {
	if t.options.Workspace != nil {
		buffers = append(buffers, t.options.Workspace)
	}
	return Streams{stream}.enqueue(buffers, func(pinner *runtime.Pinner) C.mgpu_status {
		plan, batch, raw := t.plan.raw, wide(s.batch), t.raw(pinner, s)
		switch t.operation {
		case C.MGPU_OP_FORWARD:
			return C.mgpu_ntt_forward(plan, stream.raw, out, ins[0], batch, raw)
		case C.MGPU_OP_INVERSE:
			return C.mgpu_ntt_inverse(plan, stream.raw, out, ins[0], batch, raw)
		case C.MGPU_OP_EXTEND:
			return C.mgpu_ntt_extend(plan, t.source.raw, stream.raw, out, ins[0], batch, raw)
		default:
			return C.mgpu_ntt_multiply(plan, stream.raw, out, ins[0], ins[1], batch, raw)
		}
	}, t.plan.handle, t.source.handle)
}

// SplitOn enqueues the operation on every device of the context, each on its own share of a batch.
// Shares that are not empty have the same blowup and, with Columns, the same width.
func (t Transform[T]) SplitOn(streams Streams, outs, ins Shards[T]) error {
	common, batches, err := t.shapeOfSplit(streams, outs, ins)
	if err != nil {
		return err
	}
	return streams.enqueue(outs.memory(ins.memory()...), func(pinner *runtime.Pinner) C.mgpu_status {
		plan, outs, ins, raw := t.plan.raw, outs.raw(), ins.raw(), t.raw(pinner, common)
		switch t.operation {
		case C.MGPU_OP_FORWARD:
			return C.mgpu_ntt_forward_split(plan, streams.raw(), outs, ins, &batches[0], raw)
		case C.MGPU_OP_INVERSE:
			return C.mgpu_ntt_inverse_split(plan, streams.raw(), outs, ins, &batches[0], raw)
		default:
			return C.mgpu_ntt_extend_split(plan, t.source.raw, streams.raw(), outs, ins, &batches[0], raw)
		}
	}, t.plan.handle, t.source.handle)
}

// shapeOfSplit returns a shape whose options suit every device, and the batch of each.
func (t Transform[T]) shapeOfSplit(streams Streams, outs, ins Shards[T]) (common shape, batches []C.uint64_t, err error) {
	if err := t.validate(1); err != nil {
		return common, nil, err
	}
	if k := t.plan.context.devices; len(streams) != k || len(outs) != k || len(ins) != k {
		return common, nil, invalid("The context has %d devices; give a stream, an input and an output for each.", k)
	}
	for i := range outs {
		s, err := t.shapeOf(outs[i].Len(), ins[i].Len())
		if err != nil {
			return common, nil, err
		}
		if common.batch == 0 {
			common = s
		}
		columns := t.options.Out.Columns || t.options.In.Columns
		if s.batch != 0 && (s.logBlowup != common.logBlowup || columns && s.batch != common.batch) {
			return common, nil, invalid("Device %d has another blowup or width than those before it; call On for each.", i)
		}
		batches = append(batches, wide(s.batch))
	}
	return common, batches, nil
}

// Run streams a batch in host memory through all the devices. It blocks, and is fastest on memory
// that Pin has locked. out may be in, unless it is longer.
func (t Transform[T]) Run(out, in []T) error {
	s, err := t.shapeOf(len(out), len(in))
	if err != nil {
		return err
	}
	return t.run(s, func(*runtime.Pinner) (_, _ unsafe.Pointer) { return addressOf(out), addressOf(in) })
}

// RunLimbs is Run for a slice for each limb, [polynomial][limb], as Lattigo keeps them.
func (t Transform[T]) RunLimbs(out, in [][]T) error {
	length := func(limb []T) int { return len(limb) }
	s, err := t.shapeOfLimbs(convert(out, length), convert(in, length))
	if err != nil {
		return err
	}
	return t.run(s, func(pinner *runtime.Pinner) (_, _ unsafe.Pointer) {
		start := func(limb []T) *T { return pinned(pinner, limb) }
		return unsafe.Pointer(pinned(pinner, convert(out, start))), unsafe.Pointer(pinned(pinner, convert(in, start)))
	})
}

func (t Transform[T]) run(s shape, data func(*runtime.Pinner) (out, in unsafe.Pointer)) error {
	return checkUsing(func(pinner *runtime.Pinner) C.mgpu_status {
		out, in := data(pinner)
		plan, batch, raw := t.plan.raw, wide(s.batch), t.raw(pinner, s)
		switch t.operation {
		case C.MGPU_OP_FORWARD:
			return C.mgpu_ntt_forward_host(plan, out, in, batch, raw)
		case C.MGPU_OP_INVERSE:
			return C.mgpu_ntt_inverse_host(plan, out, in, batch, raw)
		default:
			return C.mgpu_ntt_extend_host(plan, t.source.raw, out, in, batch, raw)
		}
	}, t.plan.handle, t.source.handle)
}

// WorkspaceLen returns the most elements of NTTOptions.Workspace that so many polynomials need.
func (t Transform[T]) WorkspaceLen(batch int) (int, error) {
	if err := t.validate(t.inputs()); err != nil {
		return 0, err
	}
	var bytes C.uint64_t
	err := t.plan.call(func(pinner *runtime.Pinner) C.mgpu_status {
		return C.mgpu_ntt_workspace_size(t.plan.raw, &bytes, t.operation, wide(batch), t.raw(pinner, t.outline(0, 0)))
	})
	return int(bytes / bytesOf[T](1)), err
}
