package mgpu

// #include <mgpu/mgpu.h>
import "C"

import "runtime"

// RNSOptions are the options of arithmetic on residues. nil means the defaults.
type RNSOptions struct {
	Montgomery bool  // polynomials are in Montgomery form
	NTTForm    bool  // they are evaluations in bit-reversed order, and not coefficients
	Primes     []int // the index of each limb's prime, in place of all the plan's
	Limbs      int   // without Primes: the limbs have the plan's first so many; 0 means all
	Accumulate bool  // add the result to out, where a method says so

	// The distance between the items of out and of the first and second input, in elements; 0 means
	// that they are packed. A longer one skips limbs, or picks a polynomial from each ciphertext. The
	// batch is as many items as the first input has room for.
	OutStride, AStride, BStride int
}

func (o *RNSOptions) limbCount() int { return orDefault(len(o.Primes), o.Limbs) }

// An operand is the output of a call, or one of its inputs: a batch, or one for each term of a sum.
type operand struct {
	size    int // of an item
	buffers []Memory
	strides []int // one for each buffer, in place of that of the options
}

func items[T Element](size int, buffers ...*Buffer[T]) operand {
	return operand{size: size, buffers: Shards[T](buffers).memory()}
}

func optional[T Element](size int, buffer *Buffer[T]) operand {
	if buffer == nil {
		return operand{}
	}
	return items(size, buffer)
}

func (o operand) stride(i, given int) int {
	if len(o.strides) != 0 {
		return o.strides[i]
	}
	return given
}

// count returns how many items the first buffer has room for, or begins.
func (o operand) count(stride int) int {
	length := o.buffers[0].extent().length
	if length == 0 {
		return 0
	}
	return max(length-o.size, 0)/max(orDefault(o.stride(0, stride), o.size), 1) + 1
}

func (o operand) check(name string, count, given int) error {
	for i, buffer := range o.buffers {
		stride := o.stride(i, given)
		err := checkLength(name, buffer.extent().length, stride == 0,
			axis{o.size, 1}, axis{count, orDefault(stride, o.size)})
		if err != nil {
			return err
		}
	}
	return nil
}

type rnsCall func(pinner *runtime.Pinner, batch C.uint64_t, options *C.mgpu_rns_options) C.mgpu_status

// enqueue makes a call of owner's on the batch in a. One item in b serves the whole batch.
func (o *RNSOptions) enqueue(owner object, stream *Stream, out, a, b operand, call rnsCall) error {
	o = orZero(o)
	if err := present(owner); err != nil {
		return err
	}
	batch := a.count(o.AStride)
	seconds := batch
	if len(b.buffers) != 0 && b.buffers[0].extent().length == b.size {
		seconds = 1
	}
	err := firstError(a.check("The input", batch, o.AStride), out.check("out", batch, o.OutStride),
		b.check("b", seconds, o.BStride))
	if err != nil {
		return err
	}
	buffers := append(append(out.buffers, a.buffers...), b.buffers...)
	return Streams{stream}.enqueue(buffers, func(pinner *runtime.Pinner) C.mgpu_status {
		return call(pinner, wide(batch), &C.mgpu_rns_options{
			struct_size: C.sizeof_mgpu_rns_options,
			flags: flagIf(o.Montgomery, C.MGPU_RNS_MONTGOMERY) | flagIf(o.NTTForm, C.MGPU_RNS_NTT_FORM) |
				flagIf(o.Accumulate, C.MGPU_RNS_ACCUMULATE) | flagIf(seconds != batch, C.MGPU_RNS_BROADCAST),
			limb_count:  narrow(o.limbCount()),
			limb_primes: pinned(pinner, convert(o.Primes, narrow)),
			out_stride:  wide(o.OutStride),
			a_stride:    wide(o.AStride),
			b_stride:    wide(o.BStride),
		})
	}, owner.own())
}
