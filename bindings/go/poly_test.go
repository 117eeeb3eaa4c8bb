package mgpu_test

import (
	"testing"

	"mgpu"
)

const babyBear = 1<<31 - 1<<27 + 1

// A quartic is an element of BabyBear[Y] / (Y^4 - 11).
type quartic [4]uint32

func (a quartic) plus(b quartic) quartic {
	for i := range a {
		a[i] = (a[i] + b[i]) % babyBear
	}
	return a
}

func (a quartic) times(b quartic) (c quartic) {
	for i, x := range a {
		for j, y := range b {
			factor := uint64(y) * uint64(1+(i+j)/4*10)
			c[(i+j)%4] = uint32(mulAdd(uint64(x), factor, uint64(c[(i+j)%4]), babyBear))
		}
	}
	return c
}

func horner(count int, coefficient func(int) quartic, z quartic) (sum quartic) {
	for i := count - 1; i >= 0; i-- {
		sum = sum.times(z).plus(coefficient(i))
	}
	return sum
}

func residues(count int, element func(int) quartic) (all []uint32) {
	for i := 0; i < count; i++ {
		value := element(i)
		all = append(all, value[:]...)
	}
	return all
}

func randomResidues(seed, count int) (values []uint32) {
	for _, value := range randomLimbs(seed, count, babyBear) {
		values = append(values, uint32(value))
	}
	return values
}

func TestStepsInAnExtension(t *testing.T) {
	const n = 4 // as many entries as an element has residues, so that no length tells them apart
	context, streams := open(t)
	field := must(mgpu.NewPolyField(context, mgpu.PolyFieldConfig[uint32]{Field: mgpu.BabyBear, Degree: 4}))
	stream, values, z := streams[0], randomResidues(1, 4*n), quartic(randomResidues(2, 4))
	a, short, out := upload(stream, values), upload(stream, z[:]), must(mgpu.Allocate[uint32](stream, 4*n))
	at := func(i int) quartic { return quartic(values[4*i:]) }
	gives := func(err error, want func(i int) quartic) {
		t.Helper()
		ok(err)
		holds(t, out, residues(n, want))
	}
	power := func(i int) quartic {
		return horner(i+1, func(j int) quartic { return quartic{uint32((j + 1) / (i + 1))} }, z)
	}

	gives(field.CombineOn(stream, mgpu.Multiply, out, a, a), func(i int) quartic { return at(i).times(at(i)) })
	gives(field.CombineOn(stream, mgpu.Multiply, out, a, short), func(i int) quartic { return at(i).times(quartic{z[i]}) })
	gives(field.CombineSingleOn(stream, mgpu.Multiply, out, a, short), func(i int) quartic { return at(i).times(z) })
	gives(field.CombineConstantOn(stream, mgpu.Add, out, short, z[:]), func(i int) quartic { return z.plus(quartic{z[i]}) })
	gives(field.CombineConstantOn(stream, mgpu.Subtract, out, a, []uint32{1}),
		func(i int) quartic { return at(i).plus(quartic{babyBear - 1}) })
	gives(field.ScanOn(stream, mgpu.Add, out, a), func(i int) quartic { return horner(i+1, at, quartic{1}) })
	gives(field.ScaleOn(stream, out, a, z[:], []uint32{3}, mgpu.Natural),
		func(i int) quartic { return at(i).times(power(i)).times(quartic{3}) })
	gives(field.ScaleOn(stream, out, nil, z[:], nil, mgpu.BitReversed), func(i int) quartic { return power(i>>1 | i&1<<1) })
	gives(field.DivideOn(stream, out, a, z[:]),
		func(i int) quartic { return horner(n-i, func(j int) quartic { return at(i + j) }, z) })

	ok(field.InvertOn(stream, out, a))
	inverses := must(out.Download())
	equal(t, residues(n, func(i int) quartic { return at(i).times(quartic(inverses[4*i:])) }), repeat([]uint32{1, 0, 0, 0}, n))

	invalid(t, field.InvertOn(stream, out, short), "must have 16")
	invalid(t, field.InvertOn(stream, must(out.View(0, 6)), a), "out has 6")
	invalid(t, field.CombineSingleOn(stream, mgpu.Add, out, a, a), "must have 4")
	invalid(t, field.CombineOn(stream, mgpu.MultiplyAccumulate, out, a, a), "operation")
	invalid(t, field.DivideOn(stream, out, a, z[:2]), "z has 2")
}

func TestColumnsAreOpened(t *testing.T) {
	context, streams := open(t)
	field := must(mgpu.NewPolyField(context, mgpu.PolyFieldConfig[uint32]{Modulus: babyBear, Degree: 4, Nonresidue: 11}))
	root := must(mgpu.NewPlan(context, mgpu.Config[uint32]{LogN: 3, Field: mgpu.BabyBear})).Roots()[0]
	stream, z, columns := streams[0], quartic(randomResidues(1, 4)), randomResidues(2, 24)
	want := residues(3, func(c int) quartic {
		return horner(8, func(i int) quartic { return quartic{columns[8*c+i]} }, z)
	})
	var values []uint32
	for c := 0; c < 3; c++ {
		for _, value := range bitReversed(evaluate(randomLimbs(2, 24, babyBear)[8*c:][:8], 8, 31, uint64(root), babyBear)) {
			values = append(values, uint32(value))
		}
	}
	for table, matrix := range map[mgpu.Table[uint32]][]uint32{
		{Rows: 8}: transposed(columns, 8),
		{Rows: 8, Order: mgpu.BitReversed, RowStride: 1, ColumnStride: 8, Root: root, Shift: 31}: values,
	} {
		out, in := must(mgpu.Allocate[uint32](stream, 12)), upload(stream, matrix)
		ok(field.EvaluateOn(stream, out, in, z[:], table))
		holds(t, out, want)
		invalid(t, field.EvaluateOn(stream, out, must(in.View(0, 23)), z[:], table), "must have 24")
	}
}

func TestStepsOnNamedWideElements(t *testing.T) {
	context, streams := open(t)
	field := must(mgpu.NewPolyField(context, mgpu.PolyFieldConfig[wideElement]{Field: mgpu.BN254}))
	data := upload(streams[0], []wideElement{{1 << 63}, {4}, {0, 0, 1}})
	ok(field.ScanOn(streams[0], mgpu.Multiply, must(data.View(0, 2)), must(data.View(0, 2))))
	ok(field.CombineConstantOn(streams[0], mgpu.Add, data, data, []wideElement{{0, 0, 0, 1}}))
	holds(t, data, []wideElement{{1 << 63, 0, 0, 1}, {0, 2, 0, 1}, {0, 0, 1, 1}})
}

func TestStepsInMontgomeryForm(t *testing.T) {
	context, streams := open(t)
	field := must(mgpu.NewPolyField(context, mgpu.PolyFieldConfig[narrowElement]{Modulus: narrowElement{13}, Montgomery: true}))
	const one = 1 << 32 % 13
	data := upload(streams[0], []narrowElement{{2 * one % 13}, {5 * one % 13}})
	ok(field.ScanOn(streams[0], mgpu.Multiply, data, data))
	holds(t, data, []narrowElement{{2 * one % 13}, {10 * one % 13}})
}
