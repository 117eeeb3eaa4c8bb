package mgpu

// #include <mgpu/mgpu.h>
import "C"

import (
	"runtime"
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
type FHE struct {
	*handle
	raw     *C.mgpu_fhe
	random  *C.mgpu_random
	scheme  Scheme
	n       int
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
	h, err := plan.child("scheme", func(*runtime.Pinner) C.mgpu_status {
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
	limbs := len(plan.config.Moduli) - max(config.SpecialCount, 1)
	return &FHE{h, raw, random, config.Scheme, plan.N(), limbs, plan.context}, nil
}

// KeyKind is a kind of key.
type KeyKind uint32

// The kinds of key. All are in NTT form under all the primes.
const (
	SecretKey          KeyKind = C.MGPU_KEY_SECRET          // [primes][N]
	PublicKey          KeyKind = C.MGPU_KEY_PUBLIC          // [2][primes][N]
	RelinearizationKey KeyKind = C.MGPU_KEY_RELINEARIZATION // [digits][2][primes][N]
	GaloisKey          KeyKind = C.MGPU_KEY_GALOIS          // likewise, for one Galois element
)

// KeyData is a key in host memory, in SEAL's layout.
type KeyData struct {
	Kind          KeyKind
	GaloisElement uint64 // odd and below 2N for a GaloisKey, else 0
	Words         []uint64
}

// Key is a key on every device.
type Key struct {
	*handle
	raw *C.mgpu_fhe_key
}

// parts returns the handles to hold, and the C key, which is nil if k is.
func (k *Key) parts(f *FHE) ([]*handle, *C.mgpu_fhe_key) {
	if k == nil {
		return []*handle{f.handle}, nil
	}
	return []*handle{f.handle, k.handle}, k.raw
}

// withKey makes a call while the scheme and the key are alive.
func (f *FHE) withKey(key *Key, call func(*runtime.Pinner, *C.mgpu_fhe_key) C.mgpu_status) error {
	handles, raw := key.parts(f)
	return using(func() error {
		return check(func(pinner *runtime.Pinner) C.mgpu_status { return call(pinner, raw) })
	}, handles...)
}

// GenerateKey makes a key. secret is nil for a SecretKey, and galoisElement is 0 but for a GaloisKey.
func (f *FHE) GenerateKey(kind KeyKind, galoisElement uint64, secret *Key) (KeyData, error) {
	var words []uint64
	err := f.withKey(secret, func(pinner *runtime.Pinner, secret *C.mgpu_fhe_key) C.mgpu_status {
		var count C.uint64_t
		if status := C.mgpu_fhe_key_size(f.raw, &count, C.uint32_t(kind)); status != C.MGPU_SUCCESS {
			return status
		}
		words = make([]uint64, count)
		return C.mgpu_fhe_generate_key(f.raw, secret, f.random, C.mgpu_context_stream(f.context.raw, 0),
			(*C.uint64_t)(pinned(pinner, words)), count, C.uint32_t(kind), C.uint64_t(galoisElement))
	})
	if err != nil {
		return KeyData{}, err
	}
	return KeyData{kind, galoisElement, words}, nil
}

// LoadKey checks a key, ours or another library's, and copies it to every device.
func (f *FHE) LoadKey(data KeyData) (*Key, error) {
	var raw *C.mgpu_fhe_key
	h, err := f.child("key", func(pinner *runtime.Pinner) C.mgpu_status {
		return C.mgpu_fhe_key_create(f.raw, (*C.uint64_t)(pinned(pinner, data.Words)),
			C.uint64_t(len(data.Words)), C.uint32_t(data.Kind), C.uint64_t(data.GaloisElement), &raw)
	}, func() { C.mgpu_fhe_key_destroy(raw) })
	if err != nil {
		return nil, err
	}
	return &Key{h, raw}, nil
}
