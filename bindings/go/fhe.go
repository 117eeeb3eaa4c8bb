package mgpu

// #include <mgpu/mgpu.h>
import "C"

import (
	"runtime"
	"unsafe"
)

// Scheme is a scheme of homomorphic encryption.
type Scheme uint32

// The schemes.
const (
	BFV  Scheme = C.MGPU_SCHEME_BFV
	CKKS Scheme = C.MGPU_SCHEME_CKKS
)

// FHEConfig is what a scheme needs beyond the size and the primes of a Plan.
type FHEConfig struct {
	Scheme       Scheme
	PlainModulus uint64 // for BFV
	SpecialCount int    // how many of the plan's last primes are special; 0 means 1
	DigitSize    int    // primes in a digit of key switching; 0 means SpecialCount
	Insecure     bool   // accept parameters that give less than 128 bits of security

	// Seed makes keys and ciphertexts repeatable. It is secret, and seeds nothing else. If it is
	// nil, the operating system provides one.
	Seed *[32]byte
}

// FHE is BFV or CKKS on all the devices of a context. It is unaudited, and not constant-time.
//
// A method whose name ends in On fills a Batch of the caller's, whose shape says at which level to
// work. It takes a stream for each device, or none if all its batches are on the host. It blocks if
// any batch is, and else enqueues its work. An output may be an input of the same stored shape.
type FHE struct {
	*handle
	raw     *C.mgpu_fhe
	random  *C.mgpu_random
	scheme  Scheme
	n       int
	primes  int
	limbs   int // of a fresh ciphertext
	context *Context
}

// NewFHE takes N and the primes from a negacyclic plan, which may be closed afterwards.
func NewFHE(plan *Plan[uint64], config FHEConfig) (*FHE, error) {
	var raw *C.mgpu_fhe
	var random *C.mgpu_random
	var seed *C.uint8_t
	if config.Seed != nil {
		seed = (*C.uint8_t)(&config.Seed[0])
	}
	h, err := handleOf(plan).child("scheme", func(*runtime.Pinner) C.mgpu_status {
		status := C.mgpu_fhe_create(plan.raw, &C.mgpu_fhe_config{
			struct_size:   C.sizeof_mgpu_fhe_config,
			scheme:        C.uint32_t(config.Scheme),
			flags:         flagIf(config.Insecure, C.MGPU_FHE_INSECURE),
			special_count: narrow(config.SpecialCount),
			digit_size:    narrow(config.DigitSize),
			plain_modulus: C.uint64_t(config.PlainModulus),
		}, &raw)
		if status != C.MGPU_SUCCESS {
			return status
		}
		if status = C.mgpu_random_create(plan.context.raw, seed, &random); status != C.MGPU_SUCCESS {
			C.mgpu_fhe_destroy(raw)
		}
		return status
	}, func() {
		C.mgpu_random_destroy(random)
		C.mgpu_fhe_destroy(raw)
	})
	if err != nil {
		return nil, err
	}
	primes := len(plan.config.Moduli)
	limbs := max(primes-max(config.SpecialCount, 1), 1)
	return &FHE{h, raw, random, config.Scheme, plan.N(), primes, limbs, plan.context}, nil
}

// Close releases it once nothing uses it any more. It always returns nil.
func (f *FHE) Close() error { return handleOf(f).Close() }

// Raw returns the mgpu_fhe*, or nil after Close.
func (f *FHE) Raw() unsafe.Pointer { return handleOf(f).ifOpen(unsafe.Pointer(orZero(f).raw)) }
