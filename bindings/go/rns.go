package mgpu

// #include <mgpu/mgpu.h>
import "C"

import (
	"runtime"
	"unsafe"
)

// Pointwise is an operation on each pair of residues.
type Pointwise int

// The operations.
const (
	Add                Pointwise = C.MGPU_POLY_ADD      // a + b
	Subtract           Pointwise = C.MGPU_POLY_SUBTRACT // a - b
	Multiply           Pointwise = C.MGPU_POLY_MULTIPLY // a * b
	MultiplyAccumulate Pointwise = Multiply + 1         // out + a * b
)

// limbs returns how many each polynomial has.
func (p *Plan[T]) limbs(options *RNSOptions) int {
	return orDefault(orZero(options).limbCount(), len(orZero(p).config.Moduli))
}

// polynomials makes an operand of batches under the primes of the options.
func (p *Plan[T]) polynomials(options *RNSOptions, buffers ...*Buffer[T]) operand {
	return items(p.limbs(options)*p.N(), buffers...)
}

// PointwiseOn enqueues an operation on each residue. b is as long as a, or is one polynomial that
// serves the whole batch. out may be an input of its length.
func (p *Plan[T]) PointwiseOn(stream *Stream, operation Pointwise, out, a, b *Buffer[T], options *RNSOptions) error {
	if operation < Add || operation > MultiplyAccumulate {
		return invalid("There is no pointwise operation %d.", operation)
	}
	return options.enqueue(p, stream, p.polynomials(options, out), p.polynomials(options, a), p.polynomials(options, b),
		func(_ *runtime.Pinner, batch C.uint64_t, raw *C.mgpu_rns_options) C.mgpu_status {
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

// unary enqueues a call whose output has the shape of its input.
func (p *Plan[T]) unary(stream *Stream, out, in *Buffer[T], options *RNSOptions, call rnsCall) error {
	return options.enqueue(p, stream, p.polynomials(options, out), p.polynomials(options, in), operand{}, call)
}

// NegateOn enqueues out = -in. out may be in.
func (p *Plan[T]) NegateOn(stream *Stream, out, in *Buffer[T], options *RNSOptions) error {
	return p.unary(stream, out, in, options,
		func(_ *runtime.Pinner, batch C.uint64_t, raw *C.mgpu_rns_options) C.mgpu_status {
			return C.mgpu_rns_negate(p.raw, stream.raw, out.Pointer(), in.Pointer(), batch, raw)
		})
}

// ScalarOn enqueues an Add of, or a Multiply by, a constant polynomial, of which scalars has the
// residue for each limb. out may be in.
func (p *Plan[T]) ScalarOn(stream *Stream, operation Pointwise, out, in *Buffer[T], scalars []T, options *RNSOptions) error {
	if operation != Add && operation != Multiply {
		return invalid("The operation is %d, but with scalars it must be Add or Multiply.", operation)
	}
	if err := p.checkScalars(scalars, 1, options); err != nil {
		return err
	}
	return p.unary(stream, out, in, options,
		func(pinner *runtime.Pinner, batch C.uint64_t, raw *C.mgpu_rns_options) C.mgpu_status {
			out, in, scalars := out.Pointer(), in.Pointer(), pinned(pinner, toWords(scalars))
			if operation == Add {
				return C.mgpu_rns_add_scalar(p.raw, stream.raw, out, in, scalars, batch, raw)
			}
			return C.mgpu_rns_multiply_scalar(p.raw, stream.raw, out, in, scalars, batch, raw)
		})
}

func (p *Plan[T]) checkScalars(scalars []T, terms int, options *RNSOptions) error {
	if err := present(p); err != nil {
		return err
	}
	if limbs := p.limbs(options); len(scalars) != terms*limbs {
		return invalid("There are %d scalars; give %d, one for each of %d limbs.", len(scalars), terms*limbs, limbs)
	}
	return nil
}

// Terms are the terms of a sum: A[i] * B[i], or A[i] times scalars. Set either B or Scalars.
type Terms[T Word] struct {
	A        []*Buffer[T]
	AStrides []int        // one for each term, in place of RNSOptions.AStride
	B        []*Buffer[T] // all batches, or all single polynomials
	Scalars  []T          // [term][limb]
}

// SumOfProductsOn enqueues the sum of the terms, in one pass over each. It takes
// RNSOptions.Accumulate. Elements have 8 bytes. out may be A[0] or B[0].
func (p *Plan[T]) SumOfProductsOn(stream *Stream, out *Buffer[T], terms Terms[T], options *RNSOptions) error {
	count := len(terms.A)
	if count == 0 || orDefault(len(terms.B), count) != count || orDefault(len(terms.AStrides), count) != count {
		return invalid("A has %d terms, B %d and AStrides %d; give at least one, and as many of the others or none.",
			count, len(terms.B), len(terms.AStrides))
	}
	if len(terms.B) == 0 {
		if err := p.checkScalars(terms.Scalars, count, options); err != nil {
			return err
		}
	}
	a := p.polynomials(options, terms.A...)
	a.strides = terms.AStrides
	return options.enqueue(p, stream, p.polynomials(options, out), a, p.polynomials(options, terms.B...),
		func(pinner *runtime.Pinner, batch C.uint64_t, raw *C.mgpu_rns_options) C.mgpu_status {
			return C.mgpu_rns_sum_of_products(p.raw, stream.raw, out.words(), &C.mgpu_rns_terms{
				struct_size: C.sizeof_mgpu_rns_terms,
				count:       narrow(count),
				a:           pinned(pinner, convert(terms.A, (*Buffer[T]).words)),
				a_strides:   pinned(pinner, convert(terms.AStrides, wide)),
				b:           pinned(pinner, convert(terms.B, (*Buffer[T]).words)),
				scalars:     pinned(pinner, toWords(terms.Scalars)),
			}, batch, raw)
		})
}

// AutomorphismOn enqueues a(X) -> a(X^galoisElement) modulo X^N + 1. out is not in.
func (p *Plan[T]) AutomorphismOn(stream *Stream, out, in *Buffer[T], galoisElement uint64, options *RNSOptions) error {
	return p.unary(stream, out, in, options,
		func(_ *runtime.Pinner, batch C.uint64_t, raw *C.mgpu_rns_options) C.mgpu_status {
			return C.mgpu_rns_automorphism(p.raw, stream.raw, out.Pointer(), in.Pointer(),
				C.uint64_t(galoisElement), batch, raw)
		})
}

// RescaleOn enqueues a division by the last limb's prime, with rounding. out has one limb less.
func (p *Plan[T]) RescaleOn(stream *Stream, out, in *Buffer[T], options *RNSOptions) error {
	return options.enqueue(p, stream, items((p.limbs(options)-1)*p.N(), out), p.polynomials(options, in), operand{},
		func(_ *runtime.Pinner, batch C.uint64_t, raw *C.mgpu_rns_options) C.mgpu_status {
			return C.mgpu_rns_rescale(p.raw, stream.raw, out.Pointer(), in.Pointer(), batch, raw)
		})
}

// ModRaiseOn enqueues the raise with which a bootstrap starts. in has only the first of the limbs of
// out, and each coefficient becomes the integer nearest to 0 with that residue.
func (p *Plan[T]) ModRaiseOn(stream *Stream, out, in *Buffer[T], convention Convention, options *RNSOptions) error {
	return options.enqueue(p, stream, p.polynomials(options, out), items(p.N(), in), operand{},
		func(_ *runtime.Pinner, batch C.uint64_t, raw *C.mgpu_rns_options) C.mgpu_status {
			return C.mgpu_rns_mod_raise(p.raw, stream.raw, out.words(), in.words(), C.uint32_t(convention), batch, raw)
		})
}

// Converter is fast base conversion from one list of primes to another.
type Converter[T ~uint64] struct {
	*handle
	raw      *C.mgpu_rns_converter
	to, from int
}

// NewConverter puts the constants on every device.
func NewConverter[T ~uint64](context *Context, to, from []T) (*Converter[T], error) {
	var raw *C.mgpu_rns_converter
	h, err := handleOf(context).child("converter", func(pinner *runtime.Pinner) C.mgpu_status {
		return C.mgpu_rns_converter_create(context.raw, pinned(pinner, toWords(to)), narrow(len(to)),
			pinned(pinner, toWords(from)), narrow(len(from)), &raw)
	}, func() { C.mgpu_rns_converter_destroy(raw) })
	if err != nil {
		return nil, err
	}
	return &Converter[T]{h, raw, len(to), len(from)}, nil
}

// Close releases it once nothing uses it any more. It always returns nil.
func (c *Converter[T]) Close() error { return handleOf(c).Close() }

// Raw returns the mgpu_rns_converter*, or nil after Close.
func (c *Converter[T]) Raw() unsafe.Pointer { return handleOf(c).ifOpen(unsafe.Pointer(orZero(c).raw)) }

// ConvertOn enqueues, for each x of in, the residues of x + u * Q, where Q is the product of the
// input's primes and u is below their number. A limb has n coefficients. It takes only strides.
func (c *Converter[T]) ConvertOn(stream *Stream, out, in *Buffer[T], n int, options *RNSOptions) error {
	return options.enqueue(c, stream, items(orZero(c).to*n, out), items(orZero(c).from*n, in), operand{},
		func(_ *runtime.Pinner, batch C.uint64_t, raw *C.mgpu_rns_options) C.mgpu_status {
			return C.mgpu_rns_convert(c.raw, stream.raw, out.words(), in.words(), wide(n), batch, raw)
		})
}
