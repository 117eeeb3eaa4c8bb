package mgpu

// #include <mgpu/mgpu.h>
import "C"

import (
	"runtime"
	"unsafe"
)

// PolyFieldConfig describes the field F_q[Y] / (Y^Degree - Nonresidue).
type PolyFieldConfig[T Word] struct {
	Field      Field // in place of Modulus
	Modulus    T
	Degree     int  // 1, 2 or 4; 0 means 1
	Nonresidue T    // zero means Plonky3's, for BabyBear, KoalaBear and Goldilocks
	Montgomery bool // data, but no constant, is in Montgomery form
}

// PolyField has the steps that a prover takes between transforms, on vectors of any length.
//
// An element is Degree consecutive residues, constant term first. A constant is as many, or one for
// a value of the prime field. The output sets the length of a call, and may be an input.
type PolyField[T Word] struct {
	*handle
	raw    *C.mgpu_poly_field
	degree int
}

// NewPolyField checks that the configuration gives a field.
func NewPolyField[T Word](context *Context, config PolyFieldConfig[T]) (*PolyField[T], error) {
	var raw *C.mgpu_poly_field
	h, err := handleOf(context).child("field", func(pinner *runtime.Pinner) C.mgpu_status {
		return C.mgpu_poly_field_create(context.raw, &C.mgpu_poly_field_config{
			struct_size:   C.sizeof_mgpu_poly_field_config,
			field:         C.uint32_t(config.Field),
			modulus:       unlessZero(pinner, config.Modulus),
			element_bytes: C.uint32_t(bytesOf[T](1)),
			degree:        narrow(config.Degree),
			nonresidue:    unlessZero(pinner, config.Nonresidue),
			flags:         flagIf(config.Montgomery, C.MGPU_POLY_MONTGOMERY),
		}, &raw)
	}, func() { C.mgpu_poly_field_destroy(raw) })
	if err != nil {
		return nil, err
	}
	return &PolyField[T]{h, raw, max(config.Degree, 1)}, nil
}

func unlessZero[T Word](pinner *runtime.Pinner, value T) *C.uint64_t {
	if value == *new(T) {
		return nil
	}
	return pinned(pinner, toWords([]T{value}))
}

// Close releases it once nothing uses it any more. It always returns nil.
func (f *PolyField[T]) Close() error { return handleOf(f).Close() }

// Raw returns the mgpu_poly_field*, or nil after Close.
func (f *PolyField[T]) Raw() unsafe.Pointer { return handleOf(f).ifOpen(unsafe.Pointer(orZero(f).raw)) }

// A step is a call on a PolyField while its arguments are checked. It keeps the first error.
type step[T Word] struct {
	field   *PolyField[T]
	n       int // elements of the output
	buffers []Memory
	options *C.mgpu_poly_options
	err     error
}

func (f *PolyField[T]) step(out *Buffer[T]) *step[T] {
	s := &step[T]{field: orZero(f), err: present(f)}
	s.options = &C.mgpu_poly_options{struct_size: C.sizeof_mgpu_poly_options}
	s.n = out.Len() / max(s.field.degree, 1)
	s.vector("out", out, s.n, 0)
	return s
}

func (s *step[T]) require(condition bool, format string, values ...any) {
	if s.err == nil && !condition {
		s.err = invalid(format, values...)
	}
}

// entries checks that so many residues are count elements. If the call has a flag for it, they may
// be count values of the prime field.
func (s *step[T]) entries(name string, residues, count int, baseFlag C.uint32_t) {
	if want := count * s.field.degree; residues != want {
		s.require(baseFlag != 0 && residues == count, "%s has %d residues, but must have %d.", name, residues, want)
		s.options.flags |= baseFlag
	}
}

func (s *step[T]) vector(name string, buffer *Buffer[T], count int, baseFlag C.uint32_t) {
	s.entries(name, buffer.Len(), count, baseFlag)
	s.buffers = append(s.buffers, buffer)
}

// constant returns the words of a whole element.
func (s *step[T]) constant(name string, value []T) *C.uint64_t {
	element := make([]T, s.field.degree)
	s.require(len(value) == 1 || len(value) == len(element), "%s has %d residues, but must have %d, or 1 for a value of the prime field.",
		name, len(value), len(element))
	copy(element, value)
	return unsafe.SliceData(toWords(element))
}

func (s *step[T]) enqueue(stream *Stream, call cCall) error {
	if s.err != nil {
		return s.err
	}
	return Streams{stream}.enqueue(s.buffers, call, s.field.handle)
}

func (s *step[T]) combine(stream *Stream, operation Pointwise, out, a *Buffer[T], b unsafe.Pointer) error {
	s.vector("a", a, s.n, C.MGPU_POLY_A_BASE)
	return s.enqueue(stream, func(*runtime.Pinner) C.mgpu_status {
		return C.mgpu_poly_combine(s.field.raw, stream.raw, out.Pointer(), a.Pointer(), b, wide(s.n),
			narrow(int(operation)), s.options)
	})
}

// CombineOn enqueues an Add, a Subtract or a Multiply of each a[i] and b[i]. An input with one
// residue for each element of out lies in the prime field.
func (f *PolyField[T]) CombineOn(stream *Stream, operation Pointwise, out, a, b *Buffer[T]) error {
	s := f.step(out)
	s.vector("b", b, s.n, C.MGPU_POLY_B_BASE)
	return s.combine(stream, operation, out, a, b.Pointer())
}

// CombineSingleOn is CombineOn for a b of one element, or one residue, which serves every a[i].
func (f *PolyField[T]) CombineSingleOn(stream *Stream, operation Pointwise, out, a, b *Buffer[T]) error {
	s := f.step(out)
	s.options.flags = C.MGPU_POLY_B_SINGLE
	s.vector("b", b, 1, C.MGPU_POLY_B_BASE)
	return s.combine(stream, operation, out, a, b.Pointer())
}

// CombineConstantOn is CombineSingleOn for a constant.
func (f *PolyField[T]) CombineConstantOn(stream *Stream, operation Pointwise, out, a *Buffer[T], b []T) error {
	s := f.step(out)
	s.options.flags = C.MGPU_POLY_B_CONSTANT | flagIf(len(b) == 1, C.MGPU_POLY_B_BASE)
	return s.combine(stream, operation, out, a, unsafe.Pointer(s.constant("b", b)))
}

// InvertOn enqueues out[i] = 1 / in[i], or 0 where in[i] is 0.
func (f *PolyField[T]) InvertOn(stream *Stream, out, in *Buffer[T]) error {
	s := f.step(out)
	s.vector("in", in, s.n, 0)
	return s.enqueue(stream, func(*runtime.Pinner) C.mgpu_status {
		return C.mgpu_poly_invert(f.raw, stream.raw, out.Pointer(), in.Pointer(), wide(s.n), nil)
	})
}

// ScanOn enqueues the running sums of in for Add, or its running products for Multiply.
func (f *PolyField[T]) ScanOn(stream *Stream, operation Pointwise, out, in *Buffer[T]) error {
	s := f.step(out)
	s.vector("in", in, s.n, 0)
	return s.enqueue(stream, func(*runtime.Pinner) C.mgpu_status {
		return C.mgpu_poly_scan(f.raw, stream.raw, out.Pointer(), in.Pointer(), wide(s.n), narrow(int(operation)), nil)
	})
}

// ScaleOn enqueues out[i] = in[i] * factor * z^i, for vectors in that order. A nil in or factor means
// 1, so this also lists the points of a coset. in may lie in the prime field.
func (f *PolyField[T]) ScaleOn(stream *Stream, out, in *Buffer[T], z, factor []T, order Order) error {
	s := f.step(out)
	s.options.order = C.uint32_t(order)
	if in != nil {
		s.vector("in", in, s.n, C.MGPU_POLY_A_BASE)
	}
	var first *C.uint64_t
	if factor != nil {
		first = s.constant("factor", factor)
	}
	ratio := s.constant("z", z)
	return s.enqueue(stream, func(*runtime.Pinner) C.mgpu_status {
		return C.mgpu_poly_scale(f.raw, stream.raw, out.Pointer(), in.Pointer(), wide(s.n), ratio, first, s.options)
	})
}

// DivideOn enqueues the division of the polynomial with the coefficients in, lowest first, by X - z.
// The first element of out is the remainder, and the quotient follows it.
func (f *PolyField[T]) DivideOn(stream *Stream, out, in *Buffer[T], z []T) error {
	s := f.step(out)
	s.vector("in", in, s.n, 0)
	point := s.constant("z", z)
	return s.enqueue(stream, func(*runtime.Pinner) C.mgpu_status {
		return C.mgpu_poly_divide(f.raw, stream.raw, out.Pointer(), in.Pointer(), wide(s.n), point, nil)
	})
}

// Table describes a matrix whose columns are polynomials over the prime field. By default it is
// row-major, and row i has the coefficients of X^i.
type Table[T Word] struct {
	Rows                    int
	Order                   Order // of the rows
	RowStride, ColumnStride int   // in residues; contiguous columns have 1 and Rows
	Root, Shift             T     // with a Root, row i has the values at Shift * Root^i; a zero Shift means 1
}

// EvaluateOn enqueues the value at z of each column of matrix, which has one for each element of out.
func (f *PolyField[T]) EvaluateOn(stream *Stream, out, matrix *Buffer[T], z []T, table Table[T]) error {
	s := f.step(out)
	column := orDefault(table.ColumnStride, 1)
	if s.err == nil {
		s.err = checkLength("matrix", matrix.Len(), table.RowStride == 0 && table.ColumnStride == 0,
			axis{s.n, column}, axis{table.Rows, orDefault(table.RowStride, s.n*column)})
	}
	s.buffers = append(s.buffers, matrix)
	point := s.constant("z", z)
	return s.enqueue(stream, func(pinner *runtime.Pinner) C.mgpu_status {
		s.options.order = C.uint32_t(table.Order)
		s.options.row_stride, s.options.column_stride = wide(table.RowStride), wide(table.ColumnStride)
		s.options.root, s.options.shift = unlessZero(pinner, table.Root), unlessZero(pinner, table.Shift)
		return C.mgpu_poly_evaluate(f.raw, stream.raw, out.Pointer(), matrix.Pointer(), wide(table.Rows),
			wide(s.n), point, s.options)
	})
}
