package mgpu_test

import (
	"slices"
	"testing"

	"mgpu"
)

func TestSlicesInAndOut(t *testing.T) {
	context, _ := open(t)
	plan := negacyclicPlan(context, 6, 2)
	inParallel(t, func(id int) {
		var data []uint64
		for i := 0; i < id%5; i++ {
			data = append(data, randomLimbs(id+i, 64, plan.Moduli()...)...)
		}
		values := slices.Clone(data)
		ok(plan.Forward(values, natural))
		equal(t, values, negacyclic(plan, data))
		ok(plan.Inverse(values, natural))
		equal(t, values, data)
	})
	refused(t, plan.Forward(make([]uint64, 64), nil), mgpu.ErrInvalidArgument, "2 limbs of 64")
}

func TestOneTransformOnThreeDevices(t *testing.T) {
	context, streams := open(t)
	config := mgpu.Config[uint64]{LogN: 13, Field: mgpu.Goldilocks}
	counts := []int{5000, 0, 3192}
	plan := must(mgpu.NewDistributedPlan(context, config, mgpu.Distribution{Evaluations: mgpu.Natural, Counts: counts}))
	data, root := randomLimbs(1, 8192, goldilocks), must(mgpu.NewPlan(context, config)).Roots()[0]
	whole, shards := must(mgpu.Upload(streams[0], data)), zeros(streams, counts...)
	if span := plan.Shards()[2].Evaluations; span != (mgpu.Span{Offset: 5000, Count: 3192}) {
		t.Errorf("the last shard is %+v", span)
	}

	ok(mgpu.Scatter(streams, shards, whole))
	ok(plan.ForwardOn(streams, shards, shards))
	ok(mgpu.Gather(streams, whole, shards))
	values := must(whole.Download())
	equal(t, values[:64], evaluate(data, 64, 1, root, goldilocks))
	equal(t, values[5000:5064], evaluate(data, 64, power(root, 5000, goldilocks), root, goldilocks))

	ok(plan.InverseOn(streams, shards, shards))
	expectShards(t, shards, data[:5000], nil, data[5000:])
	refused(t, plan.ForwardOn(streams, zeros(streams, 1, 1, 1), shards), mgpu.ErrInvalidArgument, "5000 evaluations")
}

func power(base uint64, exponent int, q uint64) uint64 {
	return evaluate(append(make([]uint64, exponent), 1), 1, base, 1, q)[0]
}

func TestABatchOfTransformsOnTwoDevices(t *testing.T) {
	context, streams := open(t)
	config := mgpu.Config[uint64]{LogN: 8, Field: mgpu.Goldilocks}
	plan := must(mgpu.NewDistributedPlan(context, config, mgpu.Distribution{
		Evaluations: mgpu.Natural, Devices: 2, Counts: []int{100, 156}, StagingBytes: 1 << 20,
	}))
	root := must(mgpu.NewPlan(context, config)).Roots()[0]
	var data [][]uint64
	var outs, ins []mgpu.Shards[uint64]
	for i := 0; i < 3; i++ {
		data = append(data, randomLimbs(i, 256, goldilocks))
		ins = append(ins, mgpu.Shards[uint64]{upload(streams[0], data[i][:100]), upload(streams[1], data[i][100:])})
		outs = append(outs, must(mgpu.AllocateShards[uint64](streams[:2], []int{100, 156})))
	}
	ok(plan.ForwardBatchOn(streams[:2], outs, ins))
	for i := range data {
		want := evaluate(data[i], 256, 1, root, goldilocks)
		expectShards(t, outs[i], want[:100], want[100:])
	}
	ok(plan.InverseBatchOn(streams[:2], outs, outs))
	expectShards(t, outs[2], data[2][:100], data[2][100:])
	invalid(t, plan.ForwardBatchOn(streams[:2], outs[:2], ins), "inputs and of outputs")
	invalid(t, plan.ForwardBatchOn(streams, outs, ins), "3 streams for 2")
}
