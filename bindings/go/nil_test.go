package mgpu_test

import (
	"reflect"
	"runtime"
	"testing"

	"mgpu"
)

// callWithZeros gives nil for each handle and 1 for each number, and returns the error if there is one
// to return.
func callWithZeros(t *testing.T, name string, function reflect.Value) (fallible bool, err error) {
	defer func() {
		if failure := recover(); failure != nil {
			t.Errorf("%s panics: %v", name, failure)
		}
	}()
	signature := function.Type()
	arguments := make([]reflect.Value, signature.NumIn())
	for i := range arguments {
		arguments[i] = reflect.New(signature.In(i)).Elem()
		if arguments[i].Kind() == reflect.Int {
			arguments[i].SetInt(1)
		}
		if arguments[i].Kind() == reflect.Slice {
			arguments[i].Set(reflect.MakeSlice(signature.In(i), 1, 1))
		}
	}
	call := function.Call
	if signature.IsVariadic() {
		call = function.CallSlice
	}
	results := call(arguments)
	last := results[len(results)-1]
	err, _ = last.Interface().(error)
	return last.Type() == reflect.TypeOf(&err).Elem(), err
}

func callEveryMethod(t *testing.T, receiver reflect.Value, mustFail bool) {
	for i := 0; i < receiver.NumMethod(); i++ {
		method := receiver.Type().Method(i).Name
		name := receiver.Type().String() + "." + method
		if method == "Close" && !mustFail {
			continue
		}
		if fallible, err := callWithZeros(t, name, receiver.Method(i)); mustFail && fallible && (err == nil) != (method == "Close") {
			t.Errorf("%s gives the error %v", name, err)
		}
	}
}

func TestNilAndZeroObjectsAreErrors(t *testing.T) {
	context, streams := open(t)
	plan, fhe := negacyclicPlan(context, 1, 2), toyBFV(context)
	group := must(mgpu.Join(oneDevice(0), 0, 1, failing(func() error { return nil })))
	ckks := must(mgpu.NewFHE(plan, mgpu.FHEConfig{Scheme: mgpu.CKKS, Insecure: true}))
	for _, object := range []any{
		context, streams[0], plan, fhe, group, generate(fhe).secret, output(streams[0], 4),
		must(context.NewEvent(0, true)),
		must(context.Capture(func(mgpu.Streams) error { return nil })),
		must(mgpu.Pin(context, make([]uint64, 1<<16))),
		must(mgpu.NewDistributedPlan(context, mgpu.Config[uint64]{LogN: 8, Field: mgpu.Goldilocks}, mgpu.Distribution{})),
		must(mgpu.NewPolyField(context, mgpu.PolyFieldConfig[uint64]{Field: mgpu.Goldilocks})),
		must(mgpu.NewConverter(context, []uint64{5}, []uint64{3})),
		must(mgpu.NewSwitchingKey(plan, make([]uint64, 8), 0, mgpu.KeyFormat{})),
		must(ckks.LoadMatrix(mgpu.MatrixData{Diagonals: []int{0}, Words: make([]uint64, 4)})),
	} {
		live := reflect.ValueOf(object)
		callEveryMethod(t, live, false)
		callEveryMethod(t, reflect.Zero(live.Type()), true)
		callEveryMethod(t, reflect.New(live.Type().Elem()), true)
	}
	for _, value := range []any{mgpu.Streams{nil}, mgpu.Transform[uint64]{}, mgpu.Extension(plan, nil, nil)} {
		callEveryMethod(t, reflect.ValueOf(value), true)
	}
	callEveryMethod(t, reflect.ValueOf(mgpu.Forward(plan, nil)), false)
}

func TestFunctionsRefuseNil(t *testing.T) {
	for _, function := range []any{
		mgpu.NewBuffer[uint64], mgpu.Allocate[uint64], mgpu.Upload[uint64], mgpu.Cast[uint8, uint64], mgpu.Copy[uint64],
		mgpu.NewShards[uint64], mgpu.AllocateShards[uint64], mgpu.Pin[uint64], mgpu.Scatter[uint64], mgpu.Gather[uint64],
		mgpu.ScatterRows[uint64], mgpu.GatherRows[uint64], mgpu.Broadcast[uint64], mgpu.AllGather[uint64],
		mgpu.AllToAll[uint64], mgpu.BitReverse[uint64], mgpu.Transpose[uint64], mgpu.NewPlan[uint64],
		mgpu.NewDistributedPlan[uint64], mgpu.NewPolyField[uint64], mgpu.NewConverter[uint64],
		mgpu.NewSwitchingKey[uint64], mgpu.NewFHE, mgpu.Join,
	} {
		value := reflect.ValueOf(function)
		name := runtime.FuncForPC(value.Pointer()).Name()
		if _, err := callWithZeros(t, name, value); err == nil {
			t.Errorf("%s takes nil", name)
		}
	}
}
