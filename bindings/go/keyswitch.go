package mgpu

// #include <mgpu/mgpu.h>
import "C"

import (
	"runtime"
	"unsafe"
)

// Convention says whose bits to give, where libraries round or order their steps differently.
type Convention uint32

// The conventions. The default is SEAL's.
const (
	LattigoConvention Convention = C.MGPU_CONVENTION_LATTIGO
	OpenFHEConvention Convention = C.MGPU_CONVENTION_OPENFHE
)

// KeyFormat says how a key's words are to be read. The zero value is SEAL's format.
type KeyFormat struct {
	Convention   Convention
	Montgomery   bool // the words are times 2^64, as Lattigo's are
	Limbs        int  // the ordinary primes of a key that is cut down; 0 means all
	SpecialCount int  // how many of the plan's last primes are special; 0 means 1
	DigitSize    int  // primes in a digit; 0 means SpecialCount
}

func (f KeyFormat) raw(galoisElement uint64) *C.mgpu_key_config {
	return &C.mgpu_key_config{
		struct_size:    C.sizeof_mgpu_key_config,
		flags:          flagIf(f.Montgomery, C.MGPU_RNS_MONTGOMERY),
		convention:     C.uint32_t(f.Convention),
		limb_count:     narrow(f.Limbs),
		special_count:  narrow(f.SpecialCount),
		digit_size:     narrow(f.DigitSize),
		galois_element: C.uint64_t(galoisElement),
	}
}

// SwitchingKey is a key for hybrid key switching from a secret s' to a secret s, on every device.
//
// Its methods work at level L, which is RNSOptions.Limbs, or else the key's own. An extended
// polynomial has those L limbs and then the special ones, and a pair is two polynomials.
type SwitchingKey[T ~uint64] struct {
	*handle
	raw    *C.mgpu_rns_key
	format KeyFormat // with no default left
	n      int
}

// NewSwitchingKey checks words of the shape [digit][2][primes][N], in NTT form, and copies them to
// every device. galoisElement is 0 but for a rotation key.
func NewSwitchingKey[T ~uint64](plan *Plan[T], words []T, galoisElement uint64,
	format KeyFormat) (*SwitchingKey[T], error) {
	var raw *C.mgpu_rns_key
	h, err := handleOf(plan).child("key", func(pinner *runtime.Pinner) C.mgpu_status {
		return C.mgpu_rns_key_import(plan.raw, pinned(pinner, toWords(words)), wide(len(words)),
			format.raw(galoisElement), &raw)
	}, func() { C.mgpu_rns_key_destroy(raw) })
	if err != nil {
		return nil, err
	}
	format.SpecialCount = orDefault(format.SpecialCount, 1)
	format.DigitSize = orDefault(format.DigitSize, format.SpecialCount)
	format.Limbs = orDefault(format.Limbs, len(plan.config.Moduli)-format.SpecialCount)
	return &SwitchingKey[T]{h, raw, format, plan.N()}, nil
}

// Close releases it once nothing uses it any more. It always returns nil.
func (k *SwitchingKey[T]) Close() error { return handleOf(k).Close() }

// Raw returns the mgpu_rns_key*, or nil after Close.
func (k *SwitchingKey[T]) Raw() unsafe.Pointer {
	return handleOf(k).ifOpen(unsafe.Pointer(orZero(k).raw))
}

// sizes returns the elements of a polynomial, of an extended one, and of all its digits.
func (k *SwitchingKey[T]) sizes(options *RNSOptions) (plain, extended, digits int) {
	k = orZero(k)
	level := orDefault(orZero(options).Limbs, k.format.Limbs)
	extended = (level + k.format.SpecialCount) * k.n
	return level * k.n, extended, ((level-1)/max(k.format.DigitSize, 1) + 1) * extended
}

// SwitchOn enqueues, for each polynomial of a, a pair with out0 + out1 * s close to a * s', plus the
// pair in b unless that is nil. With a rotation key the result has X^k for X. out may be b. This is
// faster than its three steps, which follow.
func (k *SwitchingKey[T]) SwitchOn(stream *Stream, out, a, b *Buffer[T], options *RNSOptions) error {
	size, _, _ := k.sizes(options)
	return options.enqueue(k, stream, items(2*size, out), items(size, a), optional(2*size, b),
		func(_ *runtime.Pinner, batch C.uint64_t, raw *C.mgpu_rns_options) C.mgpu_status {
			return C.mgpu_rns_switch_key(k.raw, stream.raw, out.words(), a.words(), b.words(), batch, raw)
		})
}

// ModUpOn enqueues the step from each polynomial to its ceil(L / DigitSize) digits, each an extended
// polynomial in NTT form. They serve every key with the same primes, digits and convention.
func (k *SwitchingKey[T]) ModUpOn(stream *Stream, out, in *Buffer[T], options *RNSOptions) error {
	size, _, digits := k.sizes(options)
	return options.enqueue(k, stream, items(digits, out), items(size, in), operand{},
		func(_ *runtime.Pinner, batch C.uint64_t, raw *C.mgpu_rns_options) C.mgpu_status {
			return C.mgpu_rns_mod_up(k.raw, stream.raw, out.words(), in.words(), batch, raw)
		})
}

// InnerProductOn enqueues the step from the digits in a to an extended pair, in NTT form, with the
// extended polynomial in b added to its first unless that is nil. It takes RNSOptions.Accumulate.
func (k *SwitchingKey[T]) InnerProductOn(stream *Stream, out, a, b *Buffer[T], options *RNSOptions) error {
	_, size, digits := k.sizes(options)
	return options.enqueue(k, stream, items(2*size, out), items(digits, a), optional(size, b),
		func(_ *runtime.Pinner, batch C.uint64_t, raw *C.mgpu_rns_options) C.mgpu_status {
			return C.mgpu_rns_inner_product(k.raw, stream.raw, out.words(), a.words(), b.words(), batch, raw)
		})
}

// ModDownOn enqueues the division of extended polynomials by the special primes, which leaves L limbs.
func (k *SwitchingKey[T]) ModDownOn(stream *Stream, out, in *Buffer[T], options *RNSOptions) error {
	size, extended, _ := k.sizes(options)
	return options.enqueue(k, stream, items(size, out), items(extended, in), operand{},
		func(_ *runtime.Pinner, batch C.uint64_t, raw *C.mgpu_rns_options) C.mgpu_status {
			return C.mgpu_rns_mod_down(k.raw, stream.raw, out.words(), in.words(), batch, raw)
		})
}
