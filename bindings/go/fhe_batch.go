package mgpu

// #include <mgpu/mgpu.h>
import "C"

import "runtime"

// Batch is plaintexts or ciphertexts of one shape, packed as [item][polynomial][limb][N].
//
// A BFV plaintext is one limb of coefficients modulo the plain modulus, and BFV ciphertexts are
// coefficients. CKKS plaintexts and ciphertexts are in NTT form.
type Batch struct {
	Polynomials int // 1 for a plaintext; 2 for a ciphertext, or 3 before relinearization
	Limbs       int
	Words       []uint64
}

// count returns the number of items, or an error unless there is a whole number of them.
func (f *FHE) count(batch Batch) (int, error) {
	if batch.Polynomials < 1 || batch.Polynomials > 3 || batch.Limbs < 1 || batch.Limbs > f.limbs {
		return 0, invalid("A batch has %d polynomials of %d limbs; give 1 to 3, of 1 to %d.",
			batch.Polynomials, batch.Limbs, f.limbs)
	}
	count, err := batchOf(len(batch.Words), batch.Polynomials*batch.Limbs, f.n)
	return int(count), err
}

// evaluate makes a call that fills a new batch of the given shape with an item for each input item.
// The call gets the output, and then the inputs.
func (f *FHE) evaluate(key *Key, out Batch, ins []Batch,
	call func(*C.mgpu_fhe_key, []*C.mgpu_fhe_batch) C.mgpu_status) (Batch, error) {
	var count int
	for i, in := range ins {
		items, err := f.count(in)
		if err != nil {
			return Batch{}, err
		}
		if i > 0 && items != count {
			return Batch{}, invalid("The batches have %d and %d items; they must be equal.", count, items)
		}
		count = items
	}
	out.Words = make([]uint64, count*out.Polynomials*out.Limbs*f.n)
	err := f.withKey(key, func(pinner *runtime.Pinner, key *C.mgpu_fhe_key) C.mgpu_status {
		return call(key, convert(append([]Batch{out}, ins...), func(batch Batch) *C.mgpu_fhe_batch {
			return &C.mgpu_fhe_batch{
				struct_size: C.sizeof_mgpu_fhe_batch,
				polynomials: narrow(batch.Polynomials),
				limb_count:  narrow(batch.Limbs),
				count:       C.uint64_t(count),
				host:        (*C.uint64_t)(pinned(pinner, batch.Words)),
			}
		}))
	})
	if err != nil {
		return Batch{}, err
	}
	return out, nil
}

// DistributedBatchEncrypt encrypts plaintexts under a public key, with a share on each device.
func (f *FHE) DistributedBatchEncrypt(public *Key, plaintexts Batch) (Batch, error) {
	out := Batch{Polynomials: 2, Limbs: plaintexts.Limbs}
	if f.scheme == BFV {
		out.Limbs = f.limbs
	}
	return f.evaluate(public, out, []Batch{plaintexts}, func(key *C.mgpu_fhe_key, b []*C.mgpu_fhe_batch) C.mgpu_status {
		return C.mgpu_fhe_encrypt(f.raw, key, f.random, nil, b[0], b[1])
	})
}

// DistributedBatchDecrypt decrypts ciphertexts with a secret key.
func (f *FHE) DistributedBatchDecrypt(secret *Key, ciphertexts Batch) (Batch, error) {
	out := Batch{Polynomials: 1, Limbs: ciphertexts.Limbs}
	if f.scheme == BFV {
		out.Limbs = 1
	}
	return f.evaluate(secret, out, []Batch{ciphertexts}, func(key *C.mgpu_fhe_key, b []*C.mgpu_fhe_batch) C.mgpu_status {
		return C.mgpu_fhe_decrypt(f.raw, key, nil, b[0], b[1])
	})
}

// DistributedBatchMultiply multiplies ciphertexts item by item, with a share on each device, and
// relinearizes the products. With a nil key they keep 3 polynomials.
func (f *FHE) DistributedBatchMultiply(relinearization *Key, a, b Batch) (Batch, error) {
	return f.multiply(relinearization, a, b, a.Limbs, 0)
}

// DistributedBatchMultiplyRescale also rescales CKKS products, which then have one limb less.
func (f *FHE) DistributedBatchMultiplyRescale(relinearization *Key, a, b Batch) (Batch, error) {
	if a.Limbs < 2 {
		return Batch{}, invalid("The ciphertexts have %d limbs; rescaling needs 2 or more.", a.Limbs)
	}
	return f.multiply(relinearization, a, b, a.Limbs-1, C.MGPU_FHE_RESCALE)
}

func (f *FHE) multiply(key *Key, x, y Batch, limbs int, flags C.uint32_t) (Batch, error) {
	out := Batch{Polynomials: 2, Limbs: limbs}
	if key == nil {
		out.Polynomials = 3
	}
	return f.evaluate(key, out, []Batch{x, y}, func(key *C.mgpu_fhe_key, b []*C.mgpu_fhe_batch) C.mgpu_status {
		return C.mgpu_fhe_multiply(f.raw, key, nil, b[0], b[1], b[2], flags)
	})
}

// DistributedBatchRelinearize takes ciphertexts of 3 polynomials to 2.
func (f *FHE) DistributedBatchRelinearize(relinearization *Key, in Batch) (Batch, error) {
	out := Batch{Polynomials: 2, Limbs: in.Limbs}
	return f.evaluate(relinearization, out, []Batch{in}, func(key *C.mgpu_fhe_key, b []*C.mgpu_fhe_batch) C.mgpu_status {
		return C.mgpu_fhe_relinearize(f.raw, key, nil, b[0], b[1])
	})
}

// DistributedBatchRotate takes encryptions of m(X) to encryptions of m(X^k), for the key's element k.
func (f *FHE) DistributedBatchRotate(galois *Key, in Batch) (Batch, error) {
	out := Batch{Polynomials: 2, Limbs: in.Limbs}
	return f.evaluate(galois, out, []Batch{in}, func(key *C.mgpu_fhe_key, b []*C.mgpu_fhe_batch) C.mgpu_status {
		return C.mgpu_fhe_rotate(f.raw, key, nil, b[0], b[1])
	})
}
