package mgpu_test

import (
	"math/big"
	"math/rand"
	"slices"
	"testing"

	"mgpu"
)

func TestColumnsBecomePackedAndBack(t *testing.T) {
	context, streams := open(t)
	plan, stream := negacyclicPlan(context, 4, 2), streams[0]
	data := randomLimbs(1, 16, repeat(plan.Moduli(), 3)...)
	matrix, packed := upload(stream, transposed(data, 16)), output(stream, len(data))
	columns := mgpu.Layout{Columns: true}
	ok(plan.ForwardOn(stream, packed, matrix, &mgpu.NTTOptions{Evaluations: mgpu.Natural, In: columns}))
	holds(t, packed, negacyclic(plan, data))
	ok(matrix.FillBytes(stream, 0))
	ok(plan.InverseOn(stream, matrix, packed, &mgpu.NTTOptions{Evaluations: mgpu.Natural, Out: columns}))
	holds(t, matrix, transposed(data, 16))

	strided := mgpu.Layout{ElementStride: 2}
	invalid(t, plan.ForwardOn(stream, packed, matrix, &mgpu.NTTOptions{In: strided, Out: strided}), "set Batch")
	invalid(t, plan.ForwardOn(stream, packed, matrix, &mgpu.NTTOptions{In: strided, Columns: true}), "choose one")
	invalid(t, plan.ForwardOn(stream, packed, matrix, &mgpu.NTTOptions{In: mgpu.Layout{BatchStride: 1 << 62}}), "overflows")
}

// spread lays out a batch of 2 limbs of 8 with random gaps, which hold 0, and nothing after its end.
func spread(source *rand.Rand, data []uint64) (mgpu.Layout, []uint64) {
	counts, strides, span := [3]int{8, 2, len(data) / 16}, [3]int{}, 1
	for _, axis := range source.Perm(3) {
		strides[axis] = span + source.Intn(3)
		span += strides[axis] * (counts[axis] - 1)
	}
	values := make([]uint64, span)
	for i, value := range data {
		values[i%8*strides[0]+i/8%2*strides[1]+i/16*strides[2]] = value
	}
	return mgpu.Layout{ElementStride: strides[0], LimbStride: strides[1], BatchStride: strides[2]}, values
}

func TestAnyStridesStayWithinTheirViews(t *testing.T) {
	context, streams := open(t)
	plan, stream, source := negacyclicPlan(context, 3, 2), streams[0], rand.New(rand.NewSource(1))
	for round := 0; round < 40; round++ {
		options := &mgpu.NTTOptions{Evaluations: mgpu.Natural, Batch: 1 + round%3}
		data := randomLimbs(round, 8, repeat(plan.Moduli(), options.Batch)...)
		var values, want []uint64
		options.In, values = spread(source, data)
		options.Out, want = spread(source, negacyclic(plan, data))
		forward := mgpu.Forward(plan, options)

		in, room := upload(stream, values), must(mgpu.NewBuffer[uint64](stream, len(want)+2))
		invalid(t, forward.On(stream, must(room.View(1, len(want)-1)), in), "out has")
		invalid(t, forward.On(stream, room, must(in.View(0, len(values)-1))), "input has")
		ok(forward.On(stream, must(room.View(1, len(want))), in))
		holds(t, room, concat([]uint64{0}, want, []uint64{0}))

		out := make([]uint64, len(want))
		invalid(t, forward.Run(out[1:], values), "out has")
		ok(forward.Run(out, values))
		equal(t, out, want)
	}
}

func TestLimbsThatLieApart(t *testing.T) {
	context, streams := open(t)
	plan, stream := negacyclicPlan(context, 4, 2), streams[0]
	data := randomLimbs(1, 16, repeat(plan.Moduli(), 2)...)
	var host [][]uint64
	var ins, outs []*mgpu.Buffer[uint64]
	for i := 0; i < 4; i++ {
		host = append(host, slices.Clone(data[i*16:][:16]))
		ins, outs = append(ins, upload(stream, host[i])), append(outs, output(stream, 16))
	}
	ok(mgpu.Product(plan, nil).LimbsOn(stream, outs, ins, ins))
	holds(t, outs[3], product(host[3], host[3], plan.Moduli()[1]))

	forward := mgpu.Forward(plan, natural)
	ok(forward.LimbsOn(stream, outs, ins))
	holds(t, outs[2], negacyclic(plan, data)[32:48])
	ok(forward.RunLimbs(host, host))
	equal(t, concat(host...), negacyclic(plan, data))

	invalid(t, forward.LimbsOn(stream, outs[:3], ins[:3]), "3 limbs")
	invalid(t, forward.LimbsOn(stream, outs, ins[:2]), "2 limbs")
	invalid(t, forward.LimbsOn(stream, outs, ins, ins), "2 inputs")
	host[3] = host[3][:15]
	invalid(t, forward.RunLimbs(host, host), "has 15")
}

func TestExtensionsWhereverTheDataIs(t *testing.T) {
	context, streams := open(t)
	small := must(mgpu.NewPlan(context, mgpu.Config[uint64]{LogN: 3, Field: mgpu.Goldilocks}))
	large := must(mgpu.NewPlan(context, mgpu.Config[uint64]{LogN: 5, Field: mgpu.Goldilocks, Coset: true}))
	equal(t, concat(small.Shifts(), large.Shifts()), []uint64{1, 7})
	data := randomLimbs(1, 24, goldilocks)
	var values, want []uint64
	for i := 0; i < 24; i += 8 {
		values = append(values, evaluate(data[i:][:8], 8, 1, small.Roots()[0], goldilocks)...)
		want = append(want, evaluate(data[i:][:8], 32, 5, large.Roots()[0], goldilocks)...)
	}
	options := &mgpu.NTTOptions{Evaluations: mgpu.Natural, Shifts: []uint64{5}}

	for transform, in := range map[*mgpu.Transform[uint64]][]uint64{
		pointer(mgpu.Extension(large, small, options)): values, pointer(mgpu.Forward(large, options)): data,
	} {
		out := make([]uint64, 96)
		ok(transform.Run(out, in))
		equal(t, out, want)
		outs := must(mgpu.AllocateShards[uint64](streams, []int{0, 64, 32}))
		ins := mgpu.Shards[uint64]{output(streams[0], 0), upload(streams[1], in[:16]), upload(streams[2], in[16:])}
		ok(transform.SplitOn(streams, outs, ins))
		expectShards(t, outs, nil, want[:64], want[64:])
		invalid(t, transform.SplitOn(streams[:2], outs, ins), "3 devices")
		ins[2] = output(streams[2], 32)
		invalid(t, transform.SplitOn(streams, outs, ins), "")

		ok(mgpu.Inverse(large, options).SplitOn(streams, outs, outs))
		holds(t, outs[2], concat(data[16:], make([]uint64, 24)))
	}

	stream, room := streams[0], upload(streams[0], concat(values, make([]uint64, 72)))
	workspace := output(stream, must(mgpu.Extension(large, small, options).WorkspaceLen(3)))
	options.Workspace = must(workspace.View(0, workspace.Len()-1))
	invalid(t, large.ExtendOn(stream, room, must(room.View(0, 24)), small, options), "workspace_bytes")
	options.Workspace = workspace
	ok(large.ExtendOn(stream, room, must(room.View(0, 24)), small, options))
	holds(t, room, want)
	invalid(t, large.Forward(want, &mgpu.NTTOptions{Shifts: []uint64{1, 2}}), "2 words")
}

func pointer[T any](value T) *T { return &value }

func TestPermutations(t *testing.T) {
	_, streams := open(t)
	stream := streams[0]
	in, out := upload(stream, iota64(0, 24)), output(stream, 24)
	ok(mgpu.Transpose(stream, out, in, 6))
	holds(t, out, transposed(iota64(0, 24), 6))
	tail := must(in.View(8, 16))
	ok(mgpu.BitReverse(stream, tail, tail, 3))
	holds(t, in, concat(iota64(0, 8), []uint64{8, 12, 10, 14, 9, 13, 11, 15}, bitReversed(iota64(16, 8))))

	invalid(t, mgpu.Transpose(stream, out, in, 5), "rows of 5")
	invalid(t, mgpu.Transpose(stream, in, in, 6), "overlaps")
	invalid(t, mgpu.BitReverse(stream, tail, in, 3), "16 elements")
}

// The elements of gnark-crypto's fields are such types.
type (
	wideElement   [4]uint64
	narrowElement [1]uint32
	narrowWord    uint32
)

func TestNamedTypes(t *testing.T) {
	context, _ := open(t)
	words := []narrowWord{1, 2, 3, 4}
	ok(must(mgpu.NewPlan(context, mgpu.Config[narrowWord]{LogN: 2, Moduli: []narrowWord{17}, Roots: []narrowWord{4}})).Forward(words, natural))
	equal(t, words, []narrowWord{10, 7, 15, 6})
	narrow := must(mgpu.NewPlan(context, mgpu.Config[narrowElement]{LogN: 1, Moduli: []narrowElement{{17}, {13}}}))
	equal(t, narrow.Roots(), []narrowElement{{16}, {12}})

	for field, modulus := range map[mgpu.Field]string{
		mgpu.PastaFp:  "40000000000000000000000000000000224698fc094cf91b992d30ed00000001",
		mgpu.PastaFq:  "40000000000000000000000000000000224698fc0994a8dd8c46eb2100000001",
		mgpu.Stark252: "0800000000000011000000000000000000000000000000000000000000000001",
	} {
		plan := must(mgpu.NewPlan(context, mgpu.Config[wideElement]{LogN: 1, Field: field, Shifts: []wideElement{{3}}}))
		pair := []wideElement{{1}, {2}}
		ok(plan.Forward(pair, natural))
		q, _ := new(big.Int).SetString(modulus, 16)
		if pair[0] != (wideElement{7}) || q.Sub(q, toBig(pair[1])).Cmp(big.NewInt(5)) != 0 {
			t.Errorf("in field %d, 1 + 2X is %v at 3 and -3", field, pair)
		}
	}
}
