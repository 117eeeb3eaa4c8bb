package mgpu_test

import (
	"math/big"
	"testing"

	"mgpu"
)

func TestArithmeticOnResidues(t *testing.T) {
	context, streams := open(t)
	stream := streams[0]
	plan := must(mgpu.NewPlan(context, mgpu.Config[uint64]{LogN: 1, Ring: mgpu.Negacyclic, Moduli: []uint64{17, 13}}))
	// Two polynomials, 20 + 100X and 7 + 6X, and 2 + 3X.
	a := must(mgpu.Upload(stream, []uint64{3, 15, 7, 9, 7, 6, 7, 6}))
	b := must(mgpu.Upload(stream, []uint64{2, 3, 2, 3}))
	out := must(mgpu.NewBuffer[uint64](stream, 8))
	for operation, want := range [][]uint64{
		mgpu.Add:                {5, 1, 9, 12, 9, 9, 9, 9},
		mgpu.Subtract:           {1, 12, 5, 6, 5, 3, 5, 3},
		mgpu.Multiply:           {6, 11, 1, 1, 14, 1, 1, 5},
		mgpu.MultiplyAccumulate: {12, 5, 2, 2, 11, 2, 2, 10},
	} {
		ok(plan.PointwiseOn(stream, mgpu.Pointwise(operation), out, a, b, nil))
		equal(t, must(out.Download()), want)
	}
	ok(plan.AutomorphismOn(stream, out, a, 3, nil))
	equal(t, must(out.Download()), []uint64{3, 2, 7, 4, 7, 11, 7, 7})
	ok(plan.RescaleOn(stream, b, a, nil))
	equal(t, must(b.Download()), []uint64{2, 8, 1, 0})

	refused(t, plan.RescaleOn(stream, out, a, nil), mgpu.ErrInvalidArgument, "must have 4")
	refused(t, plan.PointwiseOn(stream, mgpu.Add, b, b, a, nil), mgpu.ErrInvalidArgument, "b has 8")
}

func TestStridesPickPolynomials(t *testing.T) {
	context, streams := open(t)
	stream := streams[0]
	plan := must(mgpu.NewPlan(context, mgpu.Config[uint64]{LogN: 1, Ring: mgpu.Negacyclic, Moduli: []uint64{17, 13}}))
	pairs := upload(stream, []uint64{1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 0, 1, 2, 3})
	seconds := must(pairs.View(4, 12))
	strided := &mgpu.RNSOptions{OutStride: 8, AStride: 8, BStride: 8}
	ok(plan.PointwiseOn(stream, mgpu.Add, pairs, pairs, seconds, strided))
	ok(plan.NegateOn(stream, seconds, seconds, strided))
	holds(t, pairs, []uint64{6, 8, 10, 12, 12, 11, 6, 5, 9, 11, 0, 2, 0, 16, 11, 10})

	out := output(stream, 4)
	firstLimbs := &mgpu.RNSOptions{Limbs: 1, AStride: 8}
	ok(plan.ScalarOn(stream, mgpu.Multiply, out, pairs, []uint64{2}, firstLimbs))
	holds(t, out, []uint64{12, 16, 1, 5})
	ok(plan.ScalarOn(stream, mgpu.Add, out, out, []uint64{5, 6}, nil))
	holds(t, out, []uint64{0, 16, 7, 5})
	ok(plan.ScalarOn(stream, mgpu.Add, out, out, []uint64{5, 6}, &mgpu.RNSOptions{NTTForm: true}))
	holds(t, out, []uint64{5, 4, 0, 11})

	invalid(t, plan.NegateOn(stream, must(pairs.View(0, 11)), pairs, strided), "must have 12")
	invalid(t, plan.NegateOn(stream, out, pairs, &mgpu.RNSOptions{AStride: -8}), "negative")
	invalid(t, plan.ScalarOn(stream, mgpu.Add, out, out, []uint64{1}, nil), "1 scalars")
}

func TestSumsOfProducts(t *testing.T) {
	context, streams := open(t)
	stream, plan := streams[0], negacyclicPlan(context, 2, 2)
	primes := repeat(plan.Moduli(), 3)
	a, pairs := randomLimbs(1, 4, primes...), randomLimbs(2, 4, repeat(primes, 2)...)
	b, scalars := randomLimbs(3, 4, primes[:4]...), randomLimbs(4, 1, primes[:4]...)
	want := make([]uint64, 24)
	for i := range want {
		q, factors := primes[i/4], [2]uint64{a[i], pairs[i/8*16+i%8]}
		for term, factor := range factors {
			want[i] = mulAdd(factor, b[term*8+i%8]+scalars[term*2+i/4%2], want[i], q)
		}
	}

	out := output(stream, 24)
	terms := mgpu.Terms[uint64]{
		A: []*mgpu.Buffer[uint64]{upload(stream, a), upload(stream, pairs)}, AStrides: []int{0, 16},
		B: []*mgpu.Buffer[uint64]{upload(stream, b[:8]), upload(stream, b[8:])},
	}
	ok(plan.SumOfProductsOn(stream, out, terms, nil))
	terms.B[1] = output(stream, 4)
	invalid(t, plan.SumOfProductsOn(stream, out, terms, nil), "b has 4")
	terms.B, terms.Scalars = nil, scalars
	ok(plan.SumOfProductsOn(stream, out, terms, &mgpu.RNSOptions{Accumulate: true}))
	holds(t, out, want)
	terms.AStrides[1] = 24
	invalid(t, plan.SumOfProductsOn(stream, out, terms, nil), "must have 56")
}

func TestRaiseAndConversion(t *testing.T) {
	type residue uint64
	context, streams := open(t)
	stream := streams[0]
	plan := must(mgpu.NewPlan(context, mgpu.Config[residue]{LogN: 1, Ring: mgpu.Negacyclic, Moduli: []residue{17, 101}}))
	in, out := upload(stream, []residue{3, 15, 8, 9}), must(mgpu.Allocate[residue](stream, 8))
	ok(plan.ModRaiseOn(stream, out, in, 0, nil))
	holds(t, out, []residue{3, 15, 3, 99, 8, 9, 8, 93})
	ok(plan.ModRaiseOn(stream, out, in, mgpu.LattigoConvention, nil))
	holds(t, out, []residue{3, 15, 3, 99, 8, 9, 92, 93})

	// Modulo 17 and 13, 1/13 is 4 and 1/17 is 10: (3 * 4 % 17) * 13 + (8 * 10 % 13) * 17 = 190.
	converter := must(mgpu.NewConverter(context, []residue{1009}, []residue{17, 13}))
	ok(converter.ConvertOn(stream, must(out.View(0, 2)), in, 2, nil))
	holds(t, must(out.View(0, 2)), []residue{190, 9*13 + 12*17})
	invalid(t, converter.ConvertOn(stream, out, in, 2, nil), "must have 2")
	invalid(t, converter.ConvertOn(stream, out, in, 1<<62, nil), "")
}

// Level 2 of a key for 3 primes and a special one, with each step by its definition.
func TestKeySwitching(t *testing.T) {
	const n = 8
	context, streams := open(t)
	stream, plan := streams[0], negacyclicPlan(context, 3, 4)
	primes, extended := plan.Moduli(), []int{0, 1, 3}
	words, a := randomLimbs(1, n, repeat(primes, 6)...), randomLimbs(2, n, primes[:2]...)
	b := randomLimbs(3, n, repeat(primes[:2], 2)...)

	var digits, sums, rounded, want []uint64
	for i := 0; i < 2*3*n; i++ {
		digits = append(digits, a[i/(3*n)*n+i%n]%primes[extended[i/n%3]])
	}
	for limb := 0; limb < 2*3; limb++ {
		half, prime := limb/3, extended[limb%3]
		term := func(j int) []uint64 {
			return product(digits[(j*3+limb%3)*n:][:n], words[((j*2+half)*4+prime)*n:][:n], primes[prime])
		}
		for i, x := range term(0) {
			sums = append(sums, (x+term(1)[i])%primes[prime])
		}
	}
	for i := range b {
		q, special, half := primes[i/n%2], primes[3], sums[i/(2*n)*3*n:]
		shifted := (half[2*n+i%n] + special/2) % special
		inverse := new(big.Int).ModInverse(new(big.Int).SetUint64(special), new(big.Int).SetUint64(q))
		rounded = append(rounded, mulAdd(half[i%(2*n)]+special/2+q-shifted%q, inverse.Uint64(), 0, q))
		want = append(want, (rounded[i]+b[i])%q)
	}

	key := must(mgpu.NewSwitchingKey(plan, nttForm(plan, words, 0, 1, 2, 3), 0, mgpu.KeyFormat{}))
	level, in, pair := &mgpu.RNSOptions{Limbs: 2}, upload(stream, a), upload(stream, b)
	ok(key.SwitchOn(stream, pair, in, pair, level))
	holds(t, pair, want)
	raised, inner := output(stream, len(digits)), output(stream, len(sums))
	ok(key.ModUpOn(stream, raised, in, level))
	holds(t, raised, nttForm(plan, digits, extended...))
	ok(key.InnerProductOn(stream, inner, raised, nil, level))
	holds(t, inner, nttForm(plan, sums, extended...))
	ok(key.ModDownOn(stream, pair, inner, &mgpu.RNSOptions{Limbs: 2, NTTForm: true}))
	holds(t, pair, nttForm(plan, rounded, 0, 1))

	invalid(t, key.SwitchOn(stream, pair, in, nil, nil), "must have 24")
	invalid(t, key.InnerProductOn(stream, inner, raised, in, level), "b has 16")
	wide := must(mgpu.NewSwitchingKey(plan, nttForm(plan, words[:16*n], 0, 1, 2, 3), 0, mgpu.KeyFormat{DigitSize: 2}))
	invalid(t, wide.ModUpOn(stream, raised, in, level), "must have 24")
}
