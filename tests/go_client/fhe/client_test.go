package fhe

import (
	"math/big"
	"math/rand"
	"os"
	"slices"
	"strings"
	"testing"
)

// A prime with 2^23 | q - 1, whose smallest primitive root is 3.
const q = 998244353

func succeeds(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func expect(t *testing.T, condition bool, what string) {
	t.Helper()
	if !condition {
		t.Error("it is not so that", what)
	}
}

func connect(t *testing.T) *MultiGPUContext {
	ctx, err := NewMultiGPUContext()
	succeeds(t, err)
	t.Cleanup(ctx.Close)
	return ctx
}

func TestQueries(t *testing.T) {
	ctx := connect(t)
	count := ctx.GPUCount()
	if list := os.Getenv("MGPU_DEVICES"); strings.Contains(list, ",") {
		expect(t, count == strings.Count(list, ",")+1, "there is a device for each of "+list)
	}
	expect(t, ctx.HasNVLink() == ctx.anyNVLink(), "HasNVLink agrees with the peer matrix")
	for device := 0; device < count; device++ {
		memory, err := ctx.GetMemoryInfo(device)
		succeeds(t, err)
		expect(t, 0 < memory.FreeMem && memory.FreeMem <= memory.TotalMem, "some memory is free")
		stream := ctx.GetStream(device)
		expect(t, stream != nil && stream == ctx.nativeStream(device), "the stream is the context's")
		succeeds(t, SetDevice(device))
	}
	for _, bad := range []int{-1, count} {
		_, err := ctx.GetMemoryInfo(bad)
		expect(t, err != nil && SetDevice(bad) != nil && ctx.SyncDevice(bad) != nil &&
			ctx.GetStream(bad) == nil, "a bad index is refused")
	}
}

func TestClose(t *testing.T) {
	ctx := connect(t)
	ctx.Close()
	expect(t, ctx.GPUCount() == 0 && ctx.SyncAll() != nil, "the context is closed")

	t.Setenv("MGPU_DEVICES", "none of these")
	_, err := NewMultiGPUContext()
	expect(t, err != nil, "a bad device list is refused")
}

func TestWaits(t *testing.T) {
	ctx := connect(t)
	last := ctx.GPUCount() - 1
	for name, wait := range map[string]func() error{
		"Barrier":    func() error { ctx.Barrier(); return nil },
		"SyncDevice": func() error { return ctx.SyncDevice(last) },
		"SyncAll":    ctx.SyncAll,
	} {
		done := ctx.queueWork(last)
		succeeds(t, wait())
		expect(t, done(), name+" waits for queued work")
	}
}

func TestP2PCopy(t *testing.T) {
	ctx := connect(t)
	last := ctx.GPUCount() - 1
	from, to := ctx.upload(0, []uint64{1, 2, 3}), ctx.upload(last, []uint64{7, 8, 9})
	succeeds(t, ctx.P2PCopy(0, from, last, to, 16))
	expect(t, ctx.P2PCopy(0, from, last, to, 32) != nil, "a copy past the end is refused")
	expect(t, ctx.P2PCopy(0, from, last+1, to, 8) != nil, "a bad index is refused")
	expect(t, slices.Equal(ctx.download(last, to, 3), []uint64{1, 2, 9}), "two words were copied")
}

func TestDistributeWork(t *testing.T) {
	ctx := connect(t)
	for _, total := range []uint32{0, 1, 1000, 1<<32 - 1} {
		split, err := ctx.DistributeWork(total)
		succeeds(t, err)
		next := uint64(0)
		for device, share := range split.WorkPerGPU {
			expect(t, uint64(split.Offsets[device]) == next, "the shares are consecutive")
			expect(t, share > 0 || total < 1000, "every device has work")
			next += uint64(share)
		}
		expect(t, next == uint64(total), "the shares add up")
	}
}

func TestBatchesReachEveryItem(t *testing.T) {
	ctx := connect(t)
	plaintexts := make([]*Plaintext, 10)
	for i := range plaintexts {
		value := Plaintext(i)
		plaintexts[i] = &value
	}
	encrypted, err := DistributedBatchEncrypt(ctx, Params{}, &PublicKey{}, plaintexts)
	succeeds(t, err)
	squares, err := DistributedBatchMultiply(ctx, Params{}, encrypted, encrypted, &RelinKey{})
	succeeds(t, err)
	for i := range plaintexts {
		expect(t, int(*squares[i]) == i*i, "each item is squared")
	}
}

func powers(first, step uint64, count int) []uint64 {
	values := make([]uint64, count)
	for i := range values {
		values[i], first = first, first*step%q
	}
	return values
}

func rootOfOrder(order int) uint64 {
	return new(big.Int).Exp(big.NewInt(3), big.NewInt(int64((q-1)/order)), big.NewInt(q)).Uint64()
}

func evaluate(coefficients, points []uint64) []uint64 {
	values := make([]uint64, len(points))
	for j := len(coefficients) - 1; j >= 0; j-- {
		for i, x := range points {
			values[i] = (values[i]*x + coefficients[j]) % q
		}
	}
	return values
}

// spread deals the data and the twiddles out as DistributeWork says.
func spread(t *testing.T, ctx *MultiGPUContext, values, twiddles []uint64) *DistributedNTTData {
	split, err := ctx.DistributeWork(uint32(len(values)))
	succeeds(t, err)
	data := &DistributedNTTData{NPerGPU: split.WorkPerGPU, Q: q}
	for device, count := range split.WorkPerGPU {
		var table []uint64
		if twiddles != nil {
			table = twiddles[split.Offsets[device]:][:count]
		}
		data.DataPerGPU = append(data.DataPerGPU, ctx.upload(device, values[split.Offsets[device]:][:count]))
		data.TwiddlesPerGPU = append(data.TwiddlesPerGPU, ctx.upload(device, table))
	}
	return data
}

func collect(ctx *MultiGPUContext, data *DistributedNTTData) (values []uint64) {
	for device, count := range data.NPerGPU {
		values = append(values, ctx.download(device, data.DataPerGPU[device], int(count))...)
	}
	return values
}

func TestTransforms(t *testing.T) {
	ctx := connect(t)
	source := rand.New(rand.NewSource(1))
	for _, n := range []int{2, 64, 8192} {
		values := make([]uint64, n)
		for i := range values {
			values[i] = source.Uint64() % q
		}
		w, psi := rootOfOrder(n), rootOfOrder(2*n)
		cyclic := evaluate(values, powers(1, w, n))
		for name, transform := range map[string]struct{ twiddles, want []uint64 }{
			"default":    {nil, cyclic},
			"cyclic":     {powers(1, w, n), cyclic},
			"negacyclic": {powers(1, psi, n), evaluate(values, powers(psi, w, n))},
		} {
			data := spread(t, ctx, values, transform.twiddles)
			succeeds(t, ctx.NTTForward(data))
			expect(t, slices.Equal(collect(ctx, data), transform.want), name+" NTTForward is right")
			succeeds(t, ctx.NTTInverse(data))
			expect(t, slices.Equal(collect(ctx, data), values), name+" NTTInverse is right")
		}
	}
}

func TestBadTransformsChangeNothing(t *testing.T) {
	ctx := connect(t)
	for name, data := range map[string]*DistributedNTTData{
		"a length of 12":           spread(t, ctx, powers(1, 2, 12), nil),
		"twiddles of a bad order":  spread(t, ctx, powers(1, 2, 16), powers(1, 3, 16)),
		"twiddles that start at w": spread(t, ctx, powers(1, 2, 16), powers(rootOfOrder(16), rootOfOrder(16), 16)),
	} {
		expect(t, ctx.NTTForward(data) != nil, "a transform with "+name+" is refused")
		after := collect(ctx, data)
		expect(t, slices.Equal(after, powers(1, 2, len(after))), "the data is as it was")
	}
}
