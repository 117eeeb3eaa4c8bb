package mgpu

// produce returns a new batch on the host, of that shape, with an item for each of in.
func (f *FHE) produce(in Batch, polynomials, limbs int, fill func(out Batch) error) (Batch, error) {
	count, err := f.hostCount(in)
	if err != nil {
		return Batch{}, err
	}
	out := Batch{Polynomials: polynomials, Limbs: limbs, Words: make([]uint64, count*polynomials*limbs*f.n)}
	if err := fill(out); err != nil {
		return Batch{}, err
	}
	return out, nil
}

// DistributedBatchEncrypt encrypts plaintexts under a public key, with a share on each device.
func (f *FHE) DistributedBatchEncrypt(public *Key, plaintexts Batch) (Batch, error) {
	limbs := plaintexts.Limbs
	if orZero(f).scheme == BFV {
		limbs = f.limbs
	}
	return f.produce(plaintexts, 2, limbs, func(out Batch) error { return f.EncryptOn(nil, public, out, plaintexts) })
}

// DistributedBatchDecrypt decrypts ciphertexts with a secret key.
func (f *FHE) DistributedBatchDecrypt(secret *Key, ciphertexts Batch) (Batch, error) {
	limbs := ciphertexts.Limbs
	if orZero(f).scheme == BFV {
		limbs = 1
	}
	return f.produce(ciphertexts, 1, limbs, func(out Batch) error { return f.DecryptOn(nil, secret, out, ciphertexts) })
}

// DistributedBatchMultiply multiplies ciphertexts item by item, with a share on each device, and
// relinearizes the products. With a nil key they keep 3 polynomials.
func (f *FHE) DistributedBatchMultiply(relinearization *Key, a, b Batch) (Batch, error) {
	return f.multiply(relinearization, a, b, a.Limbs)
}

// DistributedBatchMultiplyRescale also rescales CKKS products, which then have one limb less.
func (f *FHE) DistributedBatchMultiplyRescale(relinearization *Key, a, b Batch) (Batch, error) {
	if a.Limbs < 2 {
		return Batch{}, invalid("The ciphertexts have %d limbs; rescaling needs 2 or more.", a.Limbs)
	}
	return f.multiply(relinearization, a, b, a.Limbs-1)
}

func (f *FHE) multiply(key *Key, a, b Batch, limbs int) (Batch, error) {
	polynomials := 2
	if key == nil {
		polynomials = 3
	}
	return f.produce(a, polynomials, limbs, func(out Batch) error { return f.MultiplyOn(nil, key, out, a, b) })
}

// DistributedBatchRelinearize takes ciphertexts of 3 polynomials to 2.
func (f *FHE) DistributedBatchRelinearize(relinearization *Key, in Batch) (Batch, error) {
	return f.produce(in, 2, in.Limbs, func(out Batch) error { return f.RelinearizeOn(nil, relinearization, out, in) })
}

// DistributedBatchRotate takes encryptions of m(X) to encryptions of m(X^k), for the key's element k.
func (f *FHE) DistributedBatchRotate(galois *Key, in Batch) (Batch, error) {
	return f.produce(in, 2, in.Limbs, func(out Batch) error { return f.RotateOn(nil, galois, out, in) })
}
