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
	Columns      bool  // the limbs are the columns of a row-major matrix of N rows
	Primes       []int // the index of each limb's prime, in place of all the plan's
}

// A shape is what a call's options and lengths come to.
type shape struct {
	options   NTTOptions
	limbs     int
	batch     C.uint64_t
	logBlowup int
}

// batchOf returns how many polynomials fill that length.
func batchOf(length, limbs, n int) (C.uint64_t, error) {
	if length%(limbs*n) != 0 {
		return 0, invalid("The data has %d elements; it must be polynomials of %d limbs of %d.", length,
			limbs, n)
	}
	return C.uint64_t(length / (limbs * n)), nil
}

func (p *Plan[T]) limbCount(primes []int) int {
	if len(primes) != 0 {
		return len(primes)
	}
	return len(p.config.Moduli)
}

// shapeOf checks the lengths. The inputs have 2^logBlowup times fewer elements than the output.
func (p *Plan[T]) shapeOf(options *NTTOptions, logBlowup, out int, ins ...int) (s shape, err error) {
	if options != nil {
		s.options = *options
	}
	for _, in := range ins {
		if in != out>>logBlowup {
			return s, invalid("An input has %d elements; for an output of %d it must have %d.", in, out,
				out>>logBlowup)
		}
	}
	s.limbs, s.logBlowup = p.limbCount(s.options.Primes), logBlowup
	s.batch, err = batchOf(out, s.limbs, p.N())
	return s, err
}

// blowupOf returns by how many doublings in is short of out.
func blowupOf(out, in int) (logBlowup int) {
	for in != 0 && in<<(logBlowup+1) <= out {
		logBlowup++
	}
	return logBlowup
}

func (s *shape) raw(pinner *runtime.Pinner) *C.mgpu_ntt_options {
	raw := &C.mgpu_ntt_options{
		struct_size: C.sizeof_mgpu_ntt_options,
		flags: flagIf(s.options.Unscaled, C.MGPU_NTT_UNSCALED) |
			flagIf(s.options.Montgomery, C.MGPU_NTT_MONTGOMERY),
		coefficient_order: C.uint32_t(s.options.Coefficients),
		evaluation_order:  C.uint32_t(s.options.Evaluations),
		log_blowup:        narrow(s.logBlowup),
		limb_count:        narrow(s.limbs),
		limb_primes:       pinned(pinner, convert(s.options.Primes, narrow)),
	}
	if s.options.Columns {
		limbs := C.uint64_t(s.limbs)
		raw.in_element_stride, raw.in_limb_stride, raw.in_batch_stride = s.batch*limbs, 1, limbs
		raw.out_element_stride, raw.out_limb_stride, raw.out_batch_stride = s.batch*limbs, 1, limbs
	}
	return raw
}

// transform enqueues a call that writes buffers[0] and reads the others.
func (p *Plan[T]) transform(stream *Stream, options *NTTOptions, logBlowup int, buffers Shards[T],
	call func(C.uint64_t, *C.mgpu_ntt_options) C.mgpu_status) error {
	s, err := p.shapeOf(options, logBlowup, buffers[0].Len(), convert(buffers[1:], (*Buffer[T]).Len)...)
	if err != nil {
		return err
	}
	return Streams{stream}.enqueue(buffers.memory(), func(pinner *runtime.Pinner) C.mgpu_status {
		return call(s.batch, s.raw(pinner))
	}, p.handle)
}

// ForwardOn enqueues the forward transform. out may be in. If in is shorter by a power of two, the
// higher coefficients are zero.
func (p *Plan[T]) ForwardOn(stream *Stream, out, in *Buffer[T], options *NTTOptions) error {
	return p.transform(stream, options, blowupOf(out.Len(), in.Len()), Shards[T]{out, in},
		func(batch C.uint64_t, raw *C.mgpu_ntt_options) C.mgpu_status {
			return C.mgpu_ntt_forward(p.raw, stream.raw, out.Pointer(), in.Pointer(), batch, raw)
		})
}

// InverseOn enqueues the inverse transform. out may be in.
func (p *Plan[T]) InverseOn(stream *Stream, out, in *Buffer[T], options *NTTOptions) error {
	return p.transform(stream, options, 0, Shards[T]{out, in},
		func(batch C.uint64_t, raw *C.mgpu_ntt_options) C.mgpu_status {
			return C.mgpu_ntt_inverse(p.raw, stream.raw, out.Pointer(), in.Pointer(), batch, raw)
		})
}

// MultiplyOn enqueues the products, in the plan's ring, of polynomials given by their coefficients.
// out may be either factor.
func (p *Plan[T]) MultiplyOn(stream *Stream, out, a, b *Buffer[T], options *NTTOptions) error {
	return p.transform(stream, options, 0, Shards[T]{out, a, b},
		func(batch C.uint64_t, raw *C.mgpu_ntt_options) C.mgpu_status {
			return C.mgpu_ntt_multiply(p.raw, stream.raw, out.Pointer(), a.Pointer(), b.Pointer(), batch, raw)
		})
}

// ExtendOn enqueues a low-degree extension, from evaluations at the points of source to those at
// the points of p. in has the order options.Coefficients.
func (p *Plan[T]) ExtendOn(stream *Stream, out, in *Buffer[T], source *Plan[T], options *NTTOptions) error {
	return using(func() error {
		return p.transform(stream, options, max(p.config.LogN-source.config.LogN, 0), Shards[T]{out, in},
			func(batch C.uint64_t, raw *C.mgpu_ntt_options) C.mgpu_status {
				raw.log_blowup = 0
				return C.mgpu_ntt_extend(p.raw, source.raw, stream.raw, out.Pointer(), in.Pointer(), batch, raw)
			})
	}, source.handle)
}
