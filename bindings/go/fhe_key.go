package mgpu

// #include <mgpu/mgpu.h>
import "C"

import (
	"runtime"
	"unsafe"
)

// KeyKind is a kind of key.
type KeyKind uint32

// The kinds of key. All are in NTT form under all the primes. The last three are switching keys.
const (
	SecretKey          KeyKind = C.MGPU_KEY_SECRET          // [primes][N]
	PublicKey          KeyKind = C.MGPU_KEY_PUBLIC          // [2][primes][N]
	RelinearizationKey KeyKind = C.MGPU_KEY_RELINEARIZATION // [digits][2][primes][N]
	GaloisKey          KeyKind = C.MGPU_KEY_GALOIS          // likewise, for one Galois element
	NewSecretKey       KeyKind = C.MGPU_KEY_NEW_SECRET      // likewise, from one secret to another
)

// KeyData is a key in host memory, in SEAL's layout.
type KeyData struct {
	Kind          KeyKind
	GaloisElement uint64 // odd and below 2N for a GaloisKey, else 0
	Words         []uint64
	Format        KeyFormat // SpecialCount and DigitSize default to the scheme's
}

// Key is a key on every device.
type Key struct {
	*handle
	raw *C.mgpu_fhe_key
}

// Close releases it once nothing uses it any more. It always returns nil.
func (k *Key) Close() error { return handleOf(k).Close() }

// Raw returns the mgpu_fhe_key*, or nil after Close.
func (k *Key) Raw() unsafe.Pointer { return handleOf(k).ifOpen(unsafe.Pointer(orZero(k).raw)) }

// rawKey leaves it to the library to say whether a key may be nil.
func rawKey(key *Key) *C.mgpu_fhe_key { return orZero(key).raw }

// with returns the handles of the scheme, and of the keys that are not nil.
func (f *FHE) with(keys ...*Key) []*handle {
	handles := []*handle{handleOf(f)}
	for _, key := range keys {
		if key != nil {
			handles = append(handles, key.handle)
		}
	}
	return handles
}

// GenerateKey makes a key. secret is nil for a SecretKey, and galoisElement is 0 but for a GaloisKey.
func (f *FHE) GenerateKey(kind KeyKind, galoisElement uint64, secret *Key) (KeyData, error) {
	return f.generate(KeyData{Kind: kind, GaloisElement: galoisElement}, f.with(secret),
		func(stream *C.mgpu_stream, words, count *C.uint64_t) C.mgpu_status {
			if words == nil {
				return C.mgpu_fhe_key_size(f.raw, count, C.uint32_t(kind))
			}
			return C.mgpu_fhe_generate_key(f.raw, rawKey(secret), f.random, stream, words, *count,
				C.uint32_t(kind), C.uint64_t(galoisElement))
		})
}

// GenerateSwitchingKey makes a switching key under secret, in any format. oldSecret is the one that
// a NewSecretKey switches from. A GaloisKey may have one too, and then changes the secret as it
// rotates; else it is nil.
func (f *FHE) GenerateSwitchingKey(kind KeyKind, galoisElement uint64, format KeyFormat,
	secret, oldSecret *Key) (KeyData, error) {
	return f.generate(KeyData{Kind: kind, GaloisElement: galoisElement, Format: format}, f.with(secret, oldSecret),
		func(stream *C.mgpu_stream, words, count *C.uint64_t) C.mgpu_status {
			return C.mgpu_fhe_generate_switching_key(f.raw, rawKey(secret), rawKey(oldSecret), f.random,
				stream, words, count, C.uint32_t(kind), format.raw(galoisElement))
		})
}

// generate calls fill for the size of the key, with no words, and then for the key.
func (f *FHE) generate(key KeyData, handles []*handle,
	fill func(stream *C.mgpu_stream, words, count *C.uint64_t) C.mgpu_status) (KeyData, error) {
	err := checkUsing(func(pinner *runtime.Pinner) C.mgpu_status {
		var count C.uint64_t
		stream := C.mgpu_context_stream(f.context.raw, 0)
		if status := fill(stream, nil, &count); status != C.MGPU_SUCCESS {
			return status
		}
		key.Words = make([]uint64, count)
		return fill(stream, pinned(pinner, toWords(key.Words)), &count)
	}, handles...)
	if err != nil {
		return KeyData{}, err
	}
	return key, nil
}

// LoadKey checks a key, ours or another library's, and copies it to every device.
func (f *FHE) LoadKey(data KeyData) (*Key, error) {
	var raw *C.mgpu_fhe_key
	h, err := handleOf(f).child("key", func(pinner *runtime.Pinner) C.mgpu_status {
		return C.mgpu_fhe_key_import(f.raw, pinned(pinner, toWords(data.Words)), wide(len(data.Words)),
			C.uint32_t(data.Kind), data.Format.raw(data.GaloisElement), &raw)
	}, func() { C.mgpu_fhe_key_destroy(raw) })
	if err != nil {
		return nil, err
	}
	return &Key{h, raw}, nil
}

// MatrixData is a CKKS plaintext matrix in host memory, by its diagonals. Diagonal d has the baby
// step d mod BabyModulus, and is stored rotated right by the rest of d, as Lattigo stores it.
type MatrixData struct {
	Diagonals    []int    // their indexes: distinct, below N/2, in any order
	Words        []uint64 // [diagonal][Limbs + SpecialCount][N], in NTT form
	BabyModulus  int      // Lattigo's N1; 0 means that all steps are baby steps
	Limbs        int      // the highest level that it serves; 0 means the top
	SpecialCount int      // that of the keys it will be used with; 0 means the scheme's
	Montgomery   bool     // the words are times 2^64, as Lattigo's are
}

// Matrix is a CKKS plaintext matrix on every device.
type Matrix struct {
	*handle
	raw *C.mgpu_fhe_matrix
}

// LoadMatrix checks a matrix, and copies it to every device.
func (f *FHE) LoadMatrix(data MatrixData) (*Matrix, error) {
	var raw *C.mgpu_fhe_matrix
	h, err := handleOf(f).child("matrix", func(pinner *runtime.Pinner) C.mgpu_status {
		return C.mgpu_fhe_matrix_create(f.raw, pinned(pinner, toWords(data.Words)), wide(len(data.Words)),
			&C.mgpu_fhe_matrix_config{
				struct_size:    C.sizeof_mgpu_fhe_matrix_config,
				flags:          flagIf(data.Montgomery, C.MGPU_RNS_MONTGOMERY),
				limb_count:     narrow(data.Limbs),
				special_count:  narrow(data.SpecialCount),
				baby_modulus:   narrow(data.BabyModulus),
				diagonal_count: narrow(len(data.Diagonals)),
				diagonals:      pinned(pinner, convert(data.Diagonals, narrow)),
			}, &raw)
	}, func() { C.mgpu_fhe_matrix_destroy(raw) })
	if err != nil {
		return nil, err
	}
	return &Matrix{h, raw}, nil
}

// Close releases it once nothing uses it any more. It always returns nil.
func (m *Matrix) Close() error { return handleOf(m).Close() }

// Raw returns the mgpu_fhe_matrix*, or nil after Close.
func (m *Matrix) Raw() unsafe.Pointer { return handleOf(m).ifOpen(unsafe.Pointer(orZero(m).raw)) }
