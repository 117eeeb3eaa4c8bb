package mgpu

// #include <mgpu/mgpu.h>
import "C"

import "runtime"

// Order is an order of elements.
type Order uint32

// The orders. The default is the fastest: natural coefficients, and bit-reversed evaluations.
const (
	Natural     Order = C.MGPU_ORDER_NATURAL
	BitReversed Order = C.MGPU_ORDER_BIT_REVERSED
)

// NTTOptions are what may change from call to call. nil means the defaults.
type NTTOptions struct {
	Coefficients Order // of the forward input and the inverse output
	Evaluations  Order // of the forward output and the inverse input
	Unscaled     bool  // the inverse leaves out 1/N
	Montgomery   bool  // factors and products are in Montgomery form
	Columns      bool  // short for Layout.Columns on both sides
	Primes       []int // the index of each limb's prime, in place of all the plan's

	Out, In Layout

	// Lengths give these two, but the length of a side with strides says nothing.
	Batch     int // the number of polynomials; needed if both sides have strides
	LogBlowup int // the forward input has N >> LogBlowup coefficients; needed if either side has

	// A coset shift for each prime of the plan, in place of its own. Each is one word, or four with
	// 32-byte elements.
	Shifts []uint64

	// Scratch for a call on one stream, in place of the pool's; see Transform.WorkspaceLen.
	Workspace Memory
}

// Layout says where the elements of a batch are. The zero value is [polynomial][limb][N].
type Layout struct {
	Columns bool // the limbs are the columns of a row-major matrix

	// Or else, element i of limb l of polynomial p is at p*BatchStride + l*LimbStride +
	// i*ElementStride. A stride of 0 steps over all that the one before it spans.
	ElementStride, LimbStride, BatchStride int
}

// dense tells whether the batch fills its array.
func (l Layout) dense() bool { return l == Layout{Columns: l.Columns} }

// strides leaves nothing to a default, for a batch with limbs of n elements.
func (l Layout) strides(s shape, n int) Layout {
	if l.Columns {
		return Layout{ElementStride: s.batch * s.limbs, LimbStride: 1, BatchStride: s.limbs}
	}
	l.ElementStride = orDefault(l.ElementStride, 1)
	l.LimbStride = orDefault(l.LimbStride, l.ElementStride*n)
	l.BatchStride = orDefault(l.BatchStride, l.LimbStride*s.limbs)
	return l
}

func (l Layout) check(name string, length int, s shape, n int) error {
	strides := l.strides(s, n)
	return checkLength(name, length, l.dense(), axis{n, strides.ElementStride},
		axis{s.limbs, strides.LimbStride}, axis{s.batch, strides.BatchStride})
}

// A shape is what a call's options and lengths come to.
type shape struct {
	limbs, batch, logBlowup int
	limbPointers            bool
}

// validate checks all that does not depend on the lengths.
func (t Transform[T]) validate(inputs int) error {
	if err := present(t.plan, t.source); err != nil {
		return err
	}
	o, words := &t.options, len(toWords(t.plan.config.Moduli))
	switch {
	case inputs != t.inputs():
		return invalid("There are %d inputs, but this transform takes %d.", inputs, t.inputs())
	case len(o.Shifts) != 0 && len(o.Shifts) != words:
		return invalid("Shifts has %d words, but the plan's primes have %d.", len(o.Shifts), words)
	case o.Out.Columns && !o.Out.dense() || o.In.Columns && !o.In.dense():
		return invalid("A layout has both Columns and strides; choose one.")
	case o.LogBlowup < 0:
		return invalid("LogBlowup is %d; it cannot be negative.", o.LogBlowup)
	}
	return nil
}

func (t Transform[T]) inputs() int {
	if t.operation == C.MGPU_OP_MULTIPLY {
		return 2
	}
	return 1
}

// outline returns all of the shape but the batch, for an output and an input of those lengths.
func (t Transform[T]) outline(out, in int) shape {
	o := &t.options
	s := shape{limbs: orDefault(len(o.Primes), len(t.plan.config.Moduli)), logBlowup: o.LogBlowup}
	switch {
	case s.logBlowup != 0:
	case t.operation == C.MGPU_OP_EXTEND:
		s.logBlowup = max(t.plan.config.LogN-t.source.config.LogN, 0)
	case t.operation == C.MGPU_OP_FORWARD && o.Out.dense() && o.In.dense():
		for in != 0 && in<<(s.logBlowup+1) <= out && s.logBlowup < t.plan.config.LogN {
			s.logBlowup++
		}
	}
	return s
}

// shapeOf checks the lengths of an output and its inputs.
func (t Transform[T]) shapeOf(out int, ins ...int) (s shape, err error) {
	if err := t.validate(len(ins)); err != nil {
		return s, err
	}
	o, n := &t.options, t.plan.N()
	s = t.outline(out, ins[0])
	short := max(n>>s.logBlowup, 1)
	switch {
	case o.Batch != 0:
		s.batch = o.Batch
	case o.Out.dense():
		s.batch, err = batchOf(out, s.limbs, n)
	case o.In.dense():
		s.batch, err = batchOf(ins[0], s.limbs, short)
	default:
		err = invalid("Both sides have strides, so their lengths do not give the batch; set Batch.")
	}
	err = firstError(err, o.Out.check("out", out, s, n))
	for _, in := range ins {
		err = firstError(err, o.In.check("the input", in, s, short))
	}
	return s, err
}

// shapeOfLimbs checks the length of each limb of an output and its inputs.
func (t Transform[T]) shapeOfLimbs(out []int, ins ...[]int) (s shape, err error) {
	if err := t.validate(len(ins)); err != nil {
		return s, err
	}
	o, n := &t.options, t.plan.N()
	for _, l := range []Layout{o.Out, o.In} {
		if l != (Layout{ElementStride: l.ElementStride}) {
			return s, invalid("Limbs that lie apart have no layout but an ElementStride.")
		}
	}
	for _, in := range ins {
		if len(in) != len(out) {
			return s, invalid("An input has %d limbs, and out has %d.", len(in), len(out))
		}
	}
	if len(out) == 0 {
		return t.outline(0, 0), nil
	}
	s = t.outline(out[0], ins[0][0])
	s.limbPointers, s.batch = true, len(out)/s.limbs
	if len(out)%s.limbs != 0 || orDefault(o.Batch, s.batch) != s.batch {
		return s, invalid("There are %d limbs; give %d for each polynomial of the batch.", len(out), s.limbs)
	}
	one := shape{limbs: 1, batch: 1}
	for i := range out {
		err = firstError(err, o.Out.check("A limb of out", out[i], one, n))
		for _, in := range ins {
			err = firstError(err, o.In.check("A limb of an input", in[i], one, max(n>>s.logBlowup, 1)))
		}
	}
	return s, err
}

func (t Transform[T]) raw(pinner *runtime.Pinner, s shape) *C.mgpu_ntt_options {
	o := &t.options
	out, in := o.Out.strides(s, t.plan.N()), o.In.strides(s, t.plan.N()>>s.logBlowup)
	raw := &C.mgpu_ntt_options{
		struct_size: C.sizeof_mgpu_ntt_options,
		flags: flagIf(o.Unscaled, C.MGPU_NTT_UNSCALED) | flagIf(o.Montgomery, C.MGPU_NTT_MONTGOMERY) |
			flagIf(s.limbPointers, C.MGPU_NTT_LIMB_POINTERS),
		coefficient_order:  C.uint32_t(o.Coefficients),
		evaluation_order:   C.uint32_t(o.Evaluations),
		log_blowup:         narrow(s.logBlowup),
		limb_count:         narrow(s.limbs),
		limb_primes:        pinned(pinner, convert(o.Primes, narrow)),
		out_element_stride: wide(out.ElementStride),
		out_limb_stride:    wide(out.LimbStride),
		out_batch_stride:   wide(out.BatchStride),
		in_element_stride:  wide(in.ElementStride),
		in_limb_stride:     wide(in.LimbStride),
		in_batch_stride:    wide(in.BatchStride),
		shifts:             pinned(pinner, toWords(o.Shifts)),
	}
	if o.Workspace != nil {
		room := o.Workspace.extent()
		raw.workspace, raw.workspace_bytes = room.pointer, wide(room.length*room.size)
	}
	return raw
}
