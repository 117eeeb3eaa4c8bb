package mgpu_test

import (
	"math/big"
	"testing"

	"mgpu"
)

const goldilocks = 1<<64 - 1<<32 + 1

func TestPresetsChooseTheRoot(t *testing.T) {
	context, _ := open(t)
	for preset, root := range map[mgpu.Preset]uint64{mgpu.SEAL: 24250113, mgpu.Lattigo: 5546991020} {
		equal(t, must(mgpu.NewPlan(context, mgpu.Config[uint64]{
			LogN: 12, Ring: mgpu.Negacyclic, Moduli: []uint64{0xffffee001}, Preset: preset,
		})).Roots(), []uint64{root})
	}
}

func TestTransformsMatchTheDefinition(t *testing.T) {
	context, streams := open(t)
	plan, stream := negacyclicPlan(context, 8, 2), streams[1]
	data := randomLimbs(1, 256, append(plan.Moduli(), plan.Moduli()...)...)
	in, out := must(mgpu.Upload(stream, data)), must(mgpu.NewBuffer[uint64](stream, len(data)))
	ok(plan.ForwardOn(stream, out, in, natural))
	equal(t, must(out.Download()), negacyclic(plan, data))
	ok(plan.InverseOn(stream, out, out, natural))
	equal(t, must(out.Download()), data)

	limb := must(mgpu.Upload(stream, data[256:512]))
	ok(plan.ForwardOn(stream, limb, limb, &mgpu.NTTOptions{Evaluations: mgpu.Natural, Primes: []int{1}}))
	equal(t, must(limb.Download()), negacyclic(plan, data)[256:512])

	refused(t, plan.ForwardOn(stream, limb, limb, nil), mgpu.ErrInvalidArgument, "2 limbs of 256")
	refused(t, plan.InverseOn(stream, out, limb, nil), mgpu.ErrInvalidArgument, "must have 1024")
}

func TestMultiply(t *testing.T) {
	context, streams := open(t)
	plan := negacyclicPlan(context, 7, 1)
	q := plan.Moduli()[0]
	a, b := randomLimbs(1, 128, q), randomLimbs(2, 128, q)
	out := must(mgpu.Upload(streams[0], a))
	ok(plan.MultiplyOn(streams[0], out, out, must(mgpu.Upload(streams[0], b)), nil))
	equal(t, must(out.Download()), product(a, b, q))
}

func TestExtension(t *testing.T) {
	context, streams := open(t)
	small := must(mgpu.NewPlan(context, mgpu.Config[uint64]{LogN: 4, Field: mgpu.Goldilocks}))
	large := must(mgpu.NewPlan(context, mgpu.Config[uint64]{LogN: 6, Field: mgpu.Goldilocks, Coset: true}))
	data, stream := randomLimbs(3, 16, goldilocks), streams[0]
	want := evaluate(data, 64, 7, large.Roots()[0], goldilocks)

	outs := zeros(mgpu.Streams{stream, stream}, 64, 64)
	ok(large.ForwardOn(stream, outs[0], must(mgpu.Upload(stream, data)), natural))
	values := must(mgpu.Upload(stream, evaluate(data, 16, 1, small.Roots()[0], goldilocks)))
	ok(large.ExtendOn(stream, outs[1], values, small, natural))
	expectShards(t, outs, want, want)
}

func TestColumnsOfASmallField(t *testing.T) {
	context, streams := open(t)
	plan := must(mgpu.NewPlan(context, mgpu.Config[uint32]{LogN: 2, Moduli: []uint32{17}, Roots: []uint32{4}}))
	matrix := must(mgpu.Upload(streams[0], []uint32{1, 0, 2, 1, 3, 0, 4, 0}))
	ok(plan.ForwardOn(streams[0], matrix, matrix, &mgpu.NTTOptions{Evaluations: mgpu.Natural, Columns: true}))
	equal(t, must(matrix.Download()), []uint32{10, 1, 7, 4, 15, 16, 6, 13})
}

func TestWideField(t *testing.T) {
	context, streams := open(t)
	plan := must(mgpu.NewPlan(context, mgpu.Config[[4]uint64]{LogN: 3, Field: mgpu.BN254}))
	q, _ := new(big.Int).SetString("30644e72e131a029b85045b68181585d2833e84879b9709143e1f593f0000001", 16)
	root := new(big.Int).Exp(big.NewInt(5), new(big.Int).Rsh(q, 3), q)
	x := must(mgpu.Upload(streams[0], [][4]uint64{1: {1}, 7: {}}))
	ok(plan.ForwardOn(streams[0], x, x, natural))
	for i, value := range must(x.Download()) {
		if toBig(value).Cmp(new(big.Int).Exp(root, big.NewInt(int64(i)), q)) != 0 {
			t.Errorf("value %d is %v", i, toBig(value))
		}
	}
}

func TestBadPlans(t *testing.T) {
	context, _ := open(t)
	for words, config := range map[string]mgpu.Config[uint64]{
		"prime":   {LogN: 2, Moduli: []uint64{21}},
		"log_n":   {LogN: -1, Moduli: []uint64{17}},
		"1 roots": {LogN: 2, Moduli: []uint64{17, 13}, Roots: []uint64{4}},
	} {
		refused(t, second(mgpu.NewPlan(context, config)), mgpu.ErrInvalidArgument, words)
	}
}
