package mgpu

// #include <mgpu/mgpu.h>
import "C"

import "runtime"

// RNSOptions are the options of arithmetic on residues. nil means the defaults.
type RNSOptions struct {
	Montgomery bool  // polynomials are in Montgomery form
	NTTForm    bool  // they are evaluations in bit-reversed order, and not coefficients
	Primes     []int // the index of each limb's prime, in place of all the plan's
}

// Pointwise is an operation on each pair of residues.
type Pointwise int

// The operations.
const (
	Add                Pointwise = iota // a + b
	Subtract                            // a - b
	Multiply                            // a * b
	MultiplyAccumulate                  // out + a * b
)

// rns enqueues a call on the batch in a. The output has droppedLimbs fewer in each polynomial.
func (p *Plan[T]) rns(stream *Stream, options *RNSOptions, out, a, b *Buffer[T], droppedLimbs int,
	call func(C.uint64_t, *C.mgpu_rns_options) C.mgpu_status) error {
	if options == nil {
		options = new(RNSOptions)
	}
	limbs := p.limbCount(options.Primes)
	batch, err := batchOf(a.Len(), limbs, p.N())
	if err != nil {
		return err
	}
	if want := int(batch) * (limbs - droppedLimbs) * p.N(); out.Len() != want {
		return invalid("out has %d elements, but must have %d.", out.Len(), want)
	}
	if b.Len() != a.Len() && b.Len() != limbs*p.N() {
		return invalid("b has %d elements; it must be as long as a, or one polynomial.", b.Len())
	}
	return Streams{stream}.enqueue([]Memory{out, a, b}, func(pinner *runtime.Pinner) C.mgpu_status {
		return call(batch, &C.mgpu_rns_options{
			struct_size: C.sizeof_mgpu_rns_options,
			flags: flagIf(options.Montgomery, C.MGPU_RNS_MONTGOMERY) |
				flagIf(options.NTTForm, C.MGPU_RNS_NTT_FORM) |
				flagIf(b.Len() != a.Len(), C.MGPU_RNS_BROADCAST),
			limb_count:  narrow(limbs),
			limb_primes: pinned(pinner, convert(options.Primes, narrow)),
		})
	}, p.handle)
}

// PointwiseOn enqueues an operation on each residue. b is as long as a, or is one polynomial that
// serves the whole batch. out may be an input of its length.
func (p *Plan[T]) PointwiseOn(stream *Stream, operation Pointwise, out, a, b *Buffer[T], options *RNSOptions) error {
	if operation < Add || operation > MultiplyAccumulate {
		return invalid("There is no pointwise operation %d.", operation)
	}
	return p.rns(stream, options, out, a, b, 0, func(batch C.uint64_t, raw *C.mgpu_rns_options) C.mgpu_status {
		out, a, b := out.Pointer(), a.Pointer(), b.Pointer()
		switch operation {
		case Add:
			return C.mgpu_rns_add(p.raw, stream.raw, out, a, b, batch, raw)
		case Subtract:
			return C.mgpu_rns_subtract(p.raw, stream.raw, out, a, b, batch, raw)
		case Multiply:
			return C.mgpu_rns_multiply(p.raw, stream.raw, out, a, b, batch, raw)
		default:
			return C.mgpu_rns_multiply_accumulate(p.raw, stream.raw, out, a, b, batch, raw)
		}
	})
}

// AutomorphismOn enqueues a(X) -> a(X^galoisElement) modulo X^N + 1. out is not in.
func (p *Plan[T]) AutomorphismOn(stream *Stream, out, in *Buffer[T], galoisElement uint64, options *RNSOptions) error {
	return p.rns(stream, options, out, in, in, 0, func(batch C.uint64_t, raw *C.mgpu_rns_options) C.mgpu_status {
		return C.mgpu_rns_automorphism(p.raw, stream.raw, out.Pointer(), in.Pointer(),
			C.uint64_t(galoisElement), batch, raw)
	})
}

// RescaleOn enqueues a division by the last limb's prime, with rounding. out has one limb less.
func (p *Plan[T]) RescaleOn(stream *Stream, out, in *Buffer[T], options *RNSOptions) error {
	return p.rns(stream, options, out, in, in, 1, func(batch C.uint64_t, raw *C.mgpu_rns_options) C.mgpu_status {
		return C.mgpu_rns_rescale(p.raw, stream.raw, out.Pointer(), in.Pointer(), batch, raw)
	})
}
