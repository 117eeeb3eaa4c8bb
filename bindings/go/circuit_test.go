package mgpu_test

import (
	"errors"
	"math"
	"testing"

	"mgpu"
)

// A circuit is CKKS on polynomials with small integer coefficients, which stand modulo plainModulus
// for the answers to be worked out.
type circuit struct {
	*mgpu.FHE
	keys
	context *mgpu.Context
	streams mgpu.Streams
	plan    *mgpu.Plan[uint64]
}

const (
	items = 4
	scale = 1 << 45
)

func newCircuit(t *testing.T) circuit {
	context, streams := open(t)
	plan := negacyclicPlan(context, 6, 4)
	fhe := must(mgpu.NewFHE(plan, mgpu.FHEConfig{Scheme: mgpu.CKKS, Insecure: true, Seed: &[32]byte{2}}))
	return circuit{fhe, generate(fhe), context, streams, plan}
}

func ternary(seed, count int) []uint64 { return randomLimbs(seed, count*degree, 3) }

func (c circuit) encode(messages []uint64, primes ...int) (words []uint64) {
	for i := 0; i < len(messages)*len(primes); i++ {
		words = append(words, messages[i/(degree*len(primes))*degree+i%degree]*scale)
	}
	return nttForm(c.plan, words, primes...)
}

func (c circuit) allocate(polynomials, limbs int) mgpu.Batch {
	return must(c.Allocate(c.streams, items, polynomials, limbs))
}

func (c circuit) encrypt(messages []uint64) mgpu.Batch {
	out := c.allocate(2, 3)
	ok(c.EncryptOn(c.streams, c.public, out, mgpu.Batch{Polynomials: 1, Limbs: 3, Words: c.encode(messages, 0, 1, 2)}))
	return out
}

func (c circuit) decrypt(secret *mgpu.Key, in mgpu.Batch, scale float64) []uint64 {
	out, q := c.allocate(1, 1), c.plan.Moduli()[0]
	ok(c.DecryptOn(c.streams, secret, out, in.AtLevel(1)))
	words := must(out.Download()).Words
	ok(c.plan.Inverse(words, &mgpu.NTTOptions{Primes: []int{0}}))
	for i, word := range words {
		centred := int64((word+q/2)%q - q/2)
		words[i] = uint64(math.Round(float64(centred)/scale)+100*plainModulus) % plainModulus
	}
	return words
}

// rescaled is the scale of a product that has lost that prime.
func (c circuit) rescaled(prime int) float64 { return scale * scale / float64(c.plan.Moduli()[prime]) }

func (c circuit) rotationKey(element uint64, format mgpu.KeyFormat) *mgpu.Key {
	return must(c.LoadKey(must(c.GenerateSwitchingKey(mgpu.GaloisKey, element, format, c.secret, nil))))
}

// products multiplies item by item; b may be one item.
func products(a, b []uint64) (c []uint64) {
	for i := 0; i < len(a); i += degree {
		c = append(c, product(a[i:][:degree], b[i%len(b):][:degree], plainModulus)...)
	}
	return c
}

func sums(a, b []uint64) (c []uint64) {
	for i := range a {
		c = append(c, (a[i]+b[i])%plainModulus)
	}
	return c
}

// substituted has X^k for X.
func substituted(a []uint64, k int) []uint64 {
	c := make([]uint64, len(a))
	for i, value := range a {
		if i%degree*k/degree%2 == 1 {
			value = (plainModulus - value) % plainModulus
		}
		c[i-i%degree+i*k%degree] = value
	}
	return c
}

func TestACircuitStaysOnTheDevices(t *testing.T) {
	c, x, y := newCircuit(t), ternary(1, items), ternary(2, items)
	a, b := c.encrypt(x), must(c.Upload(c.streams, must(c.encrypt(y).Download())))
	square, sum, rotation := c.allocate(3, 2), c.allocate(2, 1), c.rotationKey(5, mgpu.KeyFormat{})
	graph := must(c.context.Capture(func(streams mgpu.Streams) error {
		return errors.Join(c.MultiplyOn(streams, nil, square, a.AtLevel(2), a.AtLevel(2)),
			c.MultiplyAddOn(streams, c.relinearization, sum, a.AtLevel(2), b.AtLevel(2), square),
			c.RotateOn(streams, rotation, sum, sum))
	}))
	defer graph.Close()
	ok(graph.Launch(c.streams...))
	for i, shard := range sum.Shards {
		ok(c.plan.PointwiseOn(c.streams[i], mgpu.Add, shard, shard, shard, &mgpu.RNSOptions{Limbs: 1}))
	}
	want := substituted(products(x, sums(x, y)), 5)
	equal(t, c.decrypt(c.secret, sum, c.rescaled(1)), sums(want, want))

	invalid(t, c.RotateOn(nil, rotation, sum, sum), "0 streams")
	invalid(t, c.RotateOn(c.streams, rotation, a.AtLevel(1), sum.AtLevel(2)), "stores 1")
	invalid(t, second(c.DistributedBatchRotate(rotation, sum)), "Shards")
	short := sum
	short.Shards = mgpu.Shards[uint64]{sum.Shards[0], sum.Shards[1], must(sum.Shards[2].View(0, degree))}
	invalid(t, c.RotateOn(c.streams, rotation, short, sum), "64 elements")
	ok(sum.Close())
	refused(t, c.RotateOn(c.streams, rotation, sum, sum), mgpu.ErrInvalidState, "closed")
}

func TestHoistedRotationsAndMatrices(t *testing.T) {
	c, x := newCircuit(t), ternary(1, items)
	format := mgpu.KeyFormat{Convention: mgpu.LattigoConvention, Montgomery: true, Limbs: 2}
	in, keys := c.encrypt(x).AtLevel(2), []*mgpu.Key{c.rotationKey(5, format), c.rotationKey(25, format)}
	outs := []mgpu.Batch{c.allocate(2, 2), c.allocate(2, 2)}
	ok(c.RotateManyOn(c.streams, keys, outs, in))
	equal(t, c.decrypt(c.secret, outs[0], scale), substituted(x, 5))
	equal(t, c.decrypt(c.secret, outs[1], scale), substituted(x, 25))
	invalid(t, c.RotateManyOn(c.streams, keys[:1], outs, in), "1 keys")
	invalid(t, c.RotateOn(c.streams, keys[0], in.AtLevel(3), in.AtLevel(3)), "up to 2")

	// Diagonal 3 is the baby step 1, and then the giant step 2.
	diagonals, out := ternary(2, 2), c.allocate(2, 1)
	matrix := must(c.LoadMatrix(mgpu.MatrixData{
		Diagonals: []int{0, 3}, BabyModulus: 2, Limbs: 2, Words: c.encode(diagonals, 0, 1, 3),
	}))
	ok(c.LinearTransformOn(c.streams, matrix, keys, out, in))
	equal(t, c.decrypt(c.secret, out, c.rescaled(1)),
		sums(products(x, diagonals[:degree]), substituted(products(substituted(x, 5), diagonals[degree:]), 25)))
	invalid(t, c.LinearTransformOn(c.streams, matrix, keys[:1], out, in), "giant step 2")
}

func TestASecretIsSwitched(t *testing.T) {
	c, x := newCircuit(t), ternary(1, items)
	next, data := generate(c.FHE).secret, c.encrypt(x)
	key := must(c.LoadKey(must(c.GenerateSwitchingKey(mgpu.NewSecretKey, 0, mgpu.KeyFormat{}, next, c.secret))))
	ok(c.SwitchSecretOn(c.streams, key, data, data))
	equal(t, c.decrypt(next, data, scale), x)
}

func TestASchemeWithOnePrime(t *testing.T) {
	context, _ := open(t)
	fhe := must(mgpu.NewFHE(negacyclicPlan(context, 6, 1), mgpu.FHEConfig{Scheme: mgpu.BFV, PlainModulus: plainModulus, Insecure: true}))
	secret := must(fhe.LoadKey(must(fhe.GenerateKey(mgpu.SecretKey, 0, nil))))
	encrypted := must(fhe.DistributedBatchEncrypt(must(fhe.LoadKey(must(fhe.GenerateKey(mgpu.PublicKey, 0, secret)))), messages(1, 2)))
	equal(t, []int{encrypted.Limbs, len(encrypted.Words)}, []int{1, 4 * degree})
	equal(t, must(fhe.DistributedBatchDecrypt(secret, encrypted)).Words, messages(1, 2).Words)
}
