package mgpu_test

import (
	"slices"
	"testing"

	"mgpu"
)

const (
	degree       = 64
	plainModulus = 257
)

type keys struct{ secret, public, relinearization *mgpu.Key }

func generate(fhe *mgpu.FHE) keys {
	secret := must(fhe.LoadKey(must(fhe.GenerateKey(mgpu.SecretKey, 0, nil))))
	return keys{
		secret,
		must(fhe.LoadKey(must(fhe.GenerateKey(mgpu.PublicKey, 0, secret)))),
		must(fhe.LoadKey(must(fhe.GenerateKey(mgpu.RelinearizationKey, 0, secret)))),
	}
}

func toyBFV(context *mgpu.Context) *mgpu.FHE {
	plan := negacyclicPlan(context, 6, 3)
	defer plan.Close()
	return must(mgpu.NewFHE(plan, mgpu.FHEConfig{
		Scheme: mgpu.BFV, PlainModulus: plainModulus, Insecure: true, Seed: &[32]byte{1},
	}))
}

func messages(seed, count int) mgpu.Batch {
	return mgpu.Batch{Polynomials: 1, Limbs: 1, Words: randomLimbs(seed, count*degree, plainModulus)}
}

func TestBFVBatchesRunOnEveryDevice(t *testing.T) {
	context, _ := open(t)
	fhe := toyBFV(context)
	key := generate(fhe)
	x, y := messages(1, 7), messages(2, 7)
	var want []uint64
	for i := 0; i < len(x.Words); i += degree {
		want = append(want, product(x.Words[i:][:degree], y.Words[i:][:degree], plainModulus)...)
	}
	a, b := must(fhe.DistributedBatchEncrypt(key.public, x)), must(fhe.DistributedBatchEncrypt(key.public, y))
	products := must(fhe.DistributedBatchMultiply(key.relinearization, a, b))
	equal(t, must(fhe.DistributedBatchDecrypt(key.secret, products)).Words, want)
	wide := must(fhe.DistributedBatchMultiply(nil, a, b))
	equal(t, must(fhe.DistributedBatchRelinearize(key.relinearization, wide)).Words, products.Words)
	for device := 0; device < 3; device++ {
		if counters := must(context.Counters(device)); counters.BytesHeldPeak <= counters.BytesHeld {
			t.Errorf("device %d never held a share of a batch", device)
		}
	}

	refused(t, second(fhe.DistributedBatchEncrypt(key.secret, x)), mgpu.ErrInvalidArgument, "public")
	b.Words = b.Words[4*degree:]
	refused(t, second(fhe.DistributedBatchMultiply(nil, a, b)), mgpu.ErrInvalidArgument, "7 and 6 items")
	b.Words = b.Words[1:]
	refused(t, second(fhe.DistributedBatchDecrypt(key.secret, b)), mgpu.ErrInvalidArgument, "elements")
}

func TestGoroutinesShareAScheme(t *testing.T) {
	context, _ := open(t)
	fhe := toyBFV(context)
	key := generate(fhe)
	conjugation := must(fhe.LoadKey(must(fhe.GenerateKey(mgpu.GaloisKey, 2*degree-1, key.secret))))
	inParallel(t, func(id int) {
		x := messages(id, 1)
		rotated := must(fhe.DistributedBatchRotate(conjugation, must(fhe.DistributedBatchEncrypt(key.public, x))))
		want := slices.Clone(x.Words)
		for i := 1; i < degree; i++ {
			want[degree-i] = (plainModulus - x.Words[i]) % plainModulus
		}
		equal(t, must(fhe.DistributedBatchDecrypt(key.secret, rotated)).Words, want)
	})
}

func TestCKKSMultipliesAndRescales(t *testing.T) {
	context, _ := open(t)
	plan := negacyclicPlan(context, 6, 3)
	refused(t, second(mgpu.NewFHE(plan, mgpu.FHEConfig{Scheme: mgpu.CKKS})), mgpu.ErrInvalidArgument, "secur")
	fhe := must(mgpu.NewFHE(plan, mgpu.FHEConfig{Scheme: mgpu.CKKS, Insecure: true}))
	key := generate(fhe)

	// The constant 3 at a scale of 2^45 has that value at every point.
	three := mgpu.Batch{Polynomials: 1, Limbs: 2, Words: make([]uint64, 2*degree)}
	for i := range three.Words {
		three.Words[i] = 3 << 45
	}
	encrypted := must(fhe.DistributedBatchEncrypt(key.public, three))
	square := must(fhe.DistributedBatchMultiplyRescale(key.relinearization, encrypted, encrypted))
	nine := must(fhe.DistributedBatchDecrypt(key.secret, square)).Words
	ok(plan.Inverse(nine, &mgpu.NTTOptions{Primes: []int{0}}))
	if value := float64(nine[0]) * float64(plan.Moduli()[1]) / (1 << 90); value < 8.9999 || value > 9.0001 {
		t.Errorf("3 * 3 is %v", value)
	}
}
