package mgpu_test

import (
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
