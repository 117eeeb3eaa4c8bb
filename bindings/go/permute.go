package mgpu

// #include <mgpu/mgpu.h>
import "C"

import "runtime"

// BitReverse enqueues a move of element i to the index with its bits reversed, in each run of 2^logN
// elements. out may be in.
func BitReverse[T Word](stream *Stream, out, in *Buffer[T], logN int) error {
	if logN < 0 || logN > 32 {
		return invalid("logN is %d; it must be from 0 to 32.", logN)
	}
	return permute(stream, out, in, 1<<logN, func(runs C.uint64_t) C.mgpu_status {
		return C.mgpu_bit_reverse(stream.raw, out.Pointer(), in.Pointer(), C.uint32_t(bytesOf[T](1)), narrow(logN), runs)
	})
}

// Transpose enqueues the transposition of a row-major matrix with so many columns. out is apart
// from in.
func Transpose[T Word](stream *Stream, out, in *Buffer[T], columns int) error {
	return permute(stream, out, in, columns, func(rows C.uint64_t) C.mgpu_status {
		return C.mgpu_transpose(stream.raw, out.Pointer(), in.Pointer(), C.uint32_t(bytesOf[T](1)), rows, wide(columns))
	})
}

func permute[T Word](stream *Stream, out, in *Buffer[T], width int, call func(rows C.uint64_t) C.mgpu_status) error {
	if width < 1 || in.Len()%width != 0 || out.Len() != in.Len() {
		return invalid("out has %d elements and in has %d; they must be as many rows of %d.", out.Len(), in.Len(), width)
	}
	return Streams{stream}.enqueue([]Memory{out, in}, func(*runtime.Pinner) C.mgpu_status {
		return call(wide(in.Len() / width))
	})
}
