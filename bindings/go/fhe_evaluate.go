package mgpu

// #include <mgpu/mgpu.h>
import "C"

import "unsafe"

// EncryptOn encrypts under a public key, at the level of out.
func (f *FHE) EncryptOn(streams Streams, public *Key, out, plaintexts Batch) error {
	return f.evaluate(streams, f.with(public), []Batch{out, plaintexts}, func(b []*C.mgpu_fhe_batch) C.mgpu_status {
		return C.mgpu_fhe_encrypt(f.raw, rawKey(public), f.random, streams.raw(), b[0], b[1])
	})
}

// DecryptOn decrypts ciphertexts of 2 or 3 polynomials.
func (f *FHE) DecryptOn(streams Streams, secret *Key, out, in Batch) error {
	return f.evaluate(streams, f.with(secret), []Batch{out, in}, func(b []*C.mgpu_fhe_batch) C.mgpu_status {
		return C.mgpu_fhe_decrypt(f.raw, rawKey(secret), streams.raw(), b[0], b[1])
	})
}

func rescaleFlag(out, in Batch) C.uint32_t { return flagIf(out.Limbs < in.Limbs, C.MGPU_FHE_RESCALE) }

// MultiplyOn multiplies ciphertexts item by item, and relinearizes the products. With a nil key they
// keep 3 polynomials. CKKS products are rescaled if out has one limb less than a.
func (f *FHE) MultiplyOn(streams Streams, relinearization *Key, out, a, b Batch) error {
	return f.evaluate(streams, f.with(relinearization), []Batch{out, a, b}, func(b []*C.mgpu_fhe_batch) C.mgpu_status {
		return C.mgpu_fhe_multiply(f.raw, rawKey(relinearization), streams.raw(), b[0], b[1], b[2], rescaleFlag(out, a))
	})
}

// MultiplyAddOn is MultiplyOn for CKKS, with addend added to each product before it is relinearized.
// That has 2 or 3 polynomials, so a sum of many products needs the key only once.
func (f *FHE) MultiplyAddOn(streams Streams, relinearization *Key, out, a, b, addend Batch) error {
	return f.evaluate(streams, f.with(relinearization), []Batch{out, a, b, addend}, func(b []*C.mgpu_fhe_batch) C.mgpu_status {
		return C.mgpu_fhe_multiply_add(f.raw, rawKey(relinearization), streams.raw(), b[0], b[1], b[2], b[3],
			rescaleFlag(out, a))
	})
}

// RelinearizeOn takes ciphertexts of 3 polynomials to 2.
func (f *FHE) RelinearizeOn(streams Streams, relinearization *Key, out, in Batch) error {
	return f.evaluate(streams, f.with(relinearization), []Batch{out, in}, func(b []*C.mgpu_fhe_batch) C.mgpu_status {
		return C.mgpu_fhe_relinearize(f.raw, rawKey(relinearization), streams.raw(), b[0], b[1])
	})
}

// RotateOn takes encryptions of m(X) to encryptions of m(X^k), for the key's element k.
func (f *FHE) RotateOn(streams Streams, galois *Key, out, in Batch) error {
	return f.evaluate(streams, f.with(galois), []Batch{out, in}, func(b []*C.mgpu_fhe_batch) C.mgpu_status {
		return C.mgpu_fhe_rotate(f.raw, rawKey(galois), streams.raw(), b[0], b[1])
	})
}

// RotateManyOn rotates in with each of the keys, into outs[k]. The keys have one format, and share
// the first step of their work. No output is in.
func (f *FHE) RotateManyOn(streams Streams, galois []*Key, outs []Batch, in Batch) error {
	if len(galois) != len(outs) || len(outs) == 0 {
		return invalid("There are %d keys for %d outputs; give one for each, and at least one.", len(galois), len(outs))
	}
	return f.evaluate(streams, f.with(galois...), append([]Batch{in}, outs...), func(b []*C.mgpu_fhe_batch) C.mgpu_status {
		return C.mgpu_fhe_rotate_many(f.raw, rawKeys(galois), narrow(len(galois)), streams.raw(), &b[1], b[0])
	})
}

func rawKeys(keys []*Key) **C.mgpu_fhe_key { return unsafe.SliceData(convert(keys, rawKey)) }

// SwitchSecretOn takes ciphertexts from one secret to another, with a NewSecretKey.
func (f *FHE) SwitchSecretOn(streams Streams, key *Key, out, in Batch) error {
	return f.evaluate(streams, f.with(key), []Batch{out, in}, func(b []*C.mgpu_fhe_batch) C.mgpu_status {
		return C.mgpu_fhe_switch_secret(f.raw, rawKey(key), streams.raw(), b[0], b[1])
	})
}

// LinearTransformOn multiplies a matrix by each CKKS ciphertext, and rescales if out has one limb
// less. Among the keys is one for each of the matrix's steps r but 0, with the element 5^r mod 2N.
func (f *FHE) LinearTransformOn(streams Streams, matrix *Matrix, galois []*Key, out, in Batch) error {
	handles := append(f.with(galois...), handleOf(matrix))
	return f.evaluate(streams, handles, []Batch{out, in}, func(b []*C.mgpu_fhe_batch) C.mgpu_status {
		return C.mgpu_fhe_linear_transform(f.raw, matrix.raw, rawKeys(galois), narrow(len(galois)), streams.raw(),
			b[0], b[1], rescaleFlag(out, in))
	})
}
