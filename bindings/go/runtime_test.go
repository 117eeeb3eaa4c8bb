package mgpu_test

import (
	"errors"
	"fmt"
	"io"
	"runtime"
	"testing"
	"time"
	"unsafe"

	"mgpu"
)

func allocations(context *mgpu.Context) uint64 {
	return must(context.Counters(mgpu.AllDevices)).Allocations
}

func TestDevices(t *testing.T) {
	context, _ := open(t)
	info := must(context.DeviceInfo(2))
	t.Logf("running on %d x %s", context.DeviceCount(), info.Name)
	if context.DeviceCount() != 3 || info.Name == "" || info.GPU != (info.CUDAOrdinal >= 0) {
		t.Errorf("%d devices, the last %+v", context.DeviceCount(), info)
	}
	if link := must(context.Link(0, 2)); link.SameGPU != (info.GPU && info == must(context.DeviceInfo(0))) {
		t.Errorf("the link is %+v", link)
	}
	const computeCapabilityMajor = 75
	if major, err := context.Attribute(2, computeCapabilityMajor); major != info.ComputeMajor || (err == nil) != info.GPU {
		t.Errorf("the attribute is %d: %v", major, err)
	}
	equal(t, must(context.DistributeWork(5, mgpu.Split{Devices: 2})), []int{3, 2})
	equal(t, must(context.DistributeWork(10, mgpu.Split{})), []int{4, 3, 3})
	equal(t, must(context.DistributeWork(12, mgpu.Split{Weights: []uint64{1, 0, 2}})), []int{4, 0, 8})

	refused(t, second(context.DistributeWork(1, mgpu.Split{Weights: []uint64{1}})), mgpu.ErrInvalidArgument, "1 weights")
	refused(t, second(context.NewStream(-1)), mgpu.ErrInvalidArgument, "device")
	refused(t, second(context.NewStream(1<<32)), mgpu.ErrInvalidArgument, "device")
	refused(t, second(mgpu.Open("cpu,banana")), mgpu.ErrInvalidArgument, "banana")
}

func TestGPUsAreListedAsTheyOpen(t *testing.T) {
	context := must(mgpu.Open("auto"))
	defer context.Close()
	gpus, first := must(mgpu.ListGPUs("auto")), must(context.DeviceInfo(0))
	if first.GPU != (len(gpus) != 0) || first.GPU && (gpus[0].PCIBusID != first.PCIBusID || gpus[0].Name != first.Name) {
		t.Errorf("%+v are listed, and %+v opens", gpus, first)
	}
	refused(t, second(mgpu.ListGPUs("GPU-00000000-0000")), mgpu.ErrNoDevice, "GPU-00000000-0000")
}

func TestOptionsTakeEffect(t *testing.T) {
	context := must(mgpu.OpenWith(mgpu.Options{Devices: deviceList(), ForceStaging: true, InitialStreams: 7, InitialEvents: 21}))
	defer context.Close()
	counters := must(context.Counters(1))
	if !must(context.DeviceInfo(0)).ForceStaging || counters.StreamsCreated < 7 || counters.EventsCreated < 21 {
		t.Errorf("the counters are %+v", counters)
	}
}

func TestRawHandlesLastUntilClose(t *testing.T) {
	context, streams := open(t)
	for _, object := range []interface {
		io.Closer
		Raw() unsafe.Pointer
	}{negacyclicPlan(context, 2, 1), toyBFV(context), must(context.NewEvent(0, false)), streams[0], context} {
		before := object.Raw()
		if ok(object.Close()); before == nil || object.Raw() != nil {
			t.Errorf("%T has the handle %v, and then %v", object, before, object.Raw())
		}
	}
}

func TestForeignStreamsAndLibraries(t *testing.T) {
	context, streams := open(t)
	if !must(context.DeviceInfo(0)).GPU {
		refused(t, second(streams[0].LibraryHandle(mgpu.CuBLAS)), mgpu.ErrUnsupported, "")
		refused(t, second(context.AdoptStream(0, nil)), mgpu.ErrUnsupported, "")
		return
	}
	var native unsafe.Pointer
	ok(streams[0].Run(func(stream unsafe.Pointer) { native = stream }))
	adopted := must(context.AdoptStream(0, native))
	defer adopted.Close()
	buffer := upload(adopted, iota64(1, 3))
	defer buffer.Close()
	holds(t, buffer, iota64(1, 3))
}

// stall holds up the stream until the result is called.
func stall(stream *mgpu.Stream) (resume func()) {
	gate := make(chan struct{})
	ok(stream.Call(func() { <-gate }))
	return func() { close(gate) }
}

func TestBarriersOrderHostFunctions(t *testing.T) {
	_, streams := open(t)
	order := make(chan int, 3)
	report := func(device int) { ok(streams[device].Call(func() { order <- device })) }
	ok(streams[1].Call(func() { time.Sleep(20 * time.Millisecond) }))
	mgpu.Trace("barriers", func() {
		report(1)
		ok(streams.AllWaitFor(1))
		report(2)
		ok(streams.WaitForAll(0))
		report(0)
	})
	equal(t, []int{<-order, <-order, <-order}, []int{1, 2, 0})
	invalid(t, streams.AllWaitFor(3), "root is 3")
}

func TestPinnedMemory(t *testing.T) {
	context, streams := open(t)
	values := iota64(0, 1<<16)
	host := must(mgpu.Pin(context, values))
	invalid(t, second(mgpu.Pin(context, values[5:])), "pinned already")
	first, other := output(streams[0], 3), upload(streams[1], []uint64{7, 8})

	// Neither copy holds up the host, and the second waits for the first.
	resume := stall(streams[0])
	queued := errors.Join(host.UploadOn(streams[0], first, 1), host.DownloadOn(streams[1], 2, other))
	resume()
	ok(errors.Join(queued, host.Wait()))
	equal(t, values[:5], []uint64{0, 1, 7, 8, 4})
	holds(t, first, []uint64{1, 2, 3})
	invalid(t, host.UploadOn(streams[0], first, len(values)-2), "do not fit")

	ok(host.DownloadOn(streams[1], 0, other))
	ok(host.Close())
	equal(t, values[:2], []uint64{7, 8})
	refused(t, host.UploadOn(streams[0], first, 0), mgpu.ErrInvalidState, "closed")
	ok(must(mgpu.Pin(context, values)).Close())
}

func TestViewsShareTheirBuffer(t *testing.T) {
	context, streams := open(t)
	buffer := upload(streams[0], iota64(0, 8))
	middle := must(buffer.View(2, 4))
	ok(must(middle.View(1, 1)).FillBytes(streams[0], 1))
	ok(mgpu.Copy(streams, must(buffer.View(6, 2)), must(middle.View(0, 2))))
	holds(t, must(mgpu.Cast[uint32](must(middle.View(1, 2)))), []uint32{0x01010101, 0x01010101, 4, 0})
	invalid(t, mgpu.Copy(streams, must(buffer.View(1, 4)), middle), "overlap")
	invalid(t, middle.Write(3, []uint64{1, 2}), "do not fit")
	invalid(t, second(middle.View(1, 4)), "do not fit")
	invalid(t, second(middle.View(1, -1)), "do not fit")
	invalid(t, second(mgpu.Cast[[4]uint64](must(buffer.View(0, 5)))), "40 bytes")

	ok(middle.Close())
	holds(t, buffer, []uint64{0, 1, 2, 0x0101010101010101, 4, 5, 2, 0x0101010101010101})
	ok(buffer.Close())
	refused(t, second(middle.Download()), mgpu.ErrInvalidState, "buffer is closed")
	if left := allocations(context); left != 0 {
		t.Errorf("%d allocations are left", left)
	}
}

func TestOutOfMemoryIsRecoverable(t *testing.T) {
	context := must(mgpu.OpenWith(mgpu.Options{Devices: deviceList(), MemoryCap: 1 << 20}))
	defer context.Close()
	stream := must(context.NewStream(0))
	defer stream.Close()
	first := must(mgpu.NewBuffer[uint8](stream, 700<<10))
	if free, total, err := context.MemoryInfo(0); err != nil || total != 1<<20 || free > 324<<10 {
		t.Errorf("%d of %d bytes are free: %v", free, total, err)
	}
	refused(t, second(mgpu.NewBuffer[uint8](stream, 700<<10)), mgpu.ErrOutOfMemory, "")
	first.Close()
	must(mgpu.NewBuffer[uint8](stream, 700<<10)).Close()
}

func TestBuffers(t *testing.T) {
	_, streams := open(t)
	buffer := must(mgpu.NewBuffer[uint32](streams[1], 5))
	ok(buffer.Write(1, []uint32{7, 8}))
	other := must(mgpu.NewBuffer[uint32](streams[2], 5))
	ok(mgpu.Copy(streams, other, buffer))
	equal(t, must(other.Download()), []uint32{0, 7, 8, 0, 0})
	equal(t, must(must(mgpu.Upload(streams[0], []uint64{})).Download()), nil)

	refused(t, buffer.Write(4, []uint32{1, 2}), mgpu.ErrInvalidArgument, "do not fit")
	refused(t, buffer.Read(-1, nil), mgpu.ErrInvalidArgument, "do not fit")
	refused(t, mgpu.Copy(streams[:2], other, buffer), mgpu.ErrInvalidArgument, "device 2")
	refused(t, second(mgpu.NewBuffer[uint64](streams[0], 1<<61+1)), mgpu.ErrInvalidArgument, "length")
	refused(t, second(mgpu.NewBuffer[uint64](nil, 1)), mgpu.ErrInvalidArgument, "nil")

	var native unsafe.Pointer
	ok(streams[1].Run(func(stream unsafe.Pointer) { native = stream }, buffer))
	if native == nil {
		t.Error("Run gave no stream")
	}
}

func TestEvents(t *testing.T) {
	context, streams := open(t)
	start, end := must(context.NewEvent(0, true)), must(context.NewEvent(0, true))
	ok(streams[0].Record(start))
	ok(streams[0].Sync())
	time.Sleep(2 * time.Millisecond)
	ok(streams[0].Record(end))
	ok(streams[1].Wait(end))
	ok(streams[1].Sync())
	if !must(end.Reached()) || must(end.Since(start)) < time.Millisecond {
		t.Errorf("%v passed between the events", must(end.Since(start)))
	}
	refused(t, streams[1].Record(start), mgpu.ErrInvalidArgument, "device")
}

func TestCloseTwiceInAnyOrder(t *testing.T) {
	context := must(mgpu.Open(deviceList()))
	stream, event := must(context.NewStream(0)), must(context.NewEvent(0, false))
	plan := negacyclicPlan(context, 6, 1)
	data := randomLimbs(1, 64, plan.Moduli()...)
	buffer := must(mgpu.Upload(stream, data))

	context.Close()
	refused(t, context.Sync(0), mgpu.ErrInvalidState, "context is closed")
	ok(plan.ForwardOn(stream, buffer, buffer, natural))
	for _, closer := range []io.Closer{plan, stream, event, context, plan, stream, event} {
		ok(closer.Close())
	}
	equal(t, must(buffer.Download()), negacyclic(plan, data))

	ok(errors.Join(buffer.Close(), buffer.Close()))
	refused(t, second(buffer.Download()), mgpu.ErrInvalidState, "buffer is closed")
	refused(t, plan.ForwardOn(stream, buffer, buffer, nil), mgpu.ErrInvalidState, "plan is closed")
}

func TestTheCollectorFreesBuffers(t *testing.T) {
	context, streams := open(t)
	for i := 0; i < 10; i++ {
		must(mgpu.NewBuffer[uint64](streams[0], 100))
	}
	for try := 0; allocations(context) != 0; try++ {
		if try == 1000 {
			t.Fatalf("%d allocations are left", allocations(context))
		}
		runtime.GC()
		time.Sleep(time.Millisecond)
	}
}

func TestWorkOnABufferIsOrderedAcrossStreams(t *testing.T) {
	context, streams := open(t)
	plan, other := negacyclicPlan(context, 12, 4), must(context.NewStream(0))
	data := randomLimbs(2, plan.N(), plan.Moduli()...)
	buffer, copied := must(mgpu.Upload(streams[0], data)), must(mgpu.NewBuffer[uint64](streams[1], len(data)))
	for i := 0; i < 20; i++ {
		ok(plan.ForwardOn(streams[0], buffer, buffer, nil))
		ok(plan.InverseOn(other, buffer, buffer, nil))
	}
	ok(mgpu.Copy(streams, copied, buffer))
	buffer.Close()
	must(mgpu.NewBuffer[uint64](other, len(data))).Close()
	equal(t, must(copied.Download()), data)
}

func TestGraphReplaysOnNewData(t *testing.T) {
	context, streams := open(t)
	plan := negacyclicPlan(context, 6, 2)
	shards := must(mgpu.NewShards[uint64](streams, []int{128, 128, 128}))
	var kept *mgpu.Stream
	graph := must(context.Capture(func(captured mgpu.Streams) error {
		kept = captured[0]
		refused(t, second(mgpu.NewBuffer[uint64](kept, 1)), mgpu.ErrInvalidState, "captured")
		return errors.Join(mgpu.Copy(captured, shards[1], shards[0]),
			plan.ForwardOn(captured[1], shards[1], shards[1], natural),
			mgpu.Copy(captured, shards[2], shards[1]))
	}))
	refused(t, kept.Sync(), mgpu.ErrInvalidState, "closed")
	shards[1].Close()
	plan.Close()
	for seed := 0; seed < 3; seed++ {
		data := randomLimbs(seed, 64, plan.Moduli()...)
		ok(shards[0].Write(0, data))
		ok(graph.Launch(streams...))
		equal(t, must(shards[2].Download()), negacyclic(plan, data))
	}
	refused(t, graph.Launch(streams[0]), mgpu.ErrInvalidArgument, "device 1")
	ok(errors.Join(shards.Close(), graph.Close()))
	if left := allocations(context); left != 0 {
		t.Errorf("%d allocations are left", left)
	}

	if _, err := context.Capture(func(mgpu.Streams) error { return io.EOF }, 1); err != io.EOF {
		t.Errorf("a failed capture gave %v", err)
	}
	ok(must(context.NewStream(1)).Sync())
}

// inParallel runs 64 goroutines, none of which is locked to its thread.
func inParallel(t *testing.T, work func(id int)) {
	done := make(chan any)
	for id := 0; id < 64; id++ {
		go func(id int) {
			defer func() { done <- recover() }()
			work(id)
		}(id)
	}
	for id := 0; id < 64; id++ {
		if failure := <-done; failure != nil {
			t.Error(failure)
		}
	}
}

func TestGoroutinesShareAContext(t *testing.T) {
	context, shared := open(t)
	plan := negacyclicPlan(context, 6, 2)
	inParallel(t, func(id int) {
		own := must(context.NewStream(id % 3))
		defer own.Close()
		data := randomLimbs(id, 64, plan.Moduli()...)
		want := negacyclic(plan, data)
		for round := 0; round < 10; round++ {
			buffer := must(mgpu.Upload(own, data))
			runtime.Gosched()
			ok(plan.ForwardOn(shared[id%3], buffer, buffer, natural))
			refused(t, context.Sync(1000+id), mgpu.ErrInvalidArgument, fmt.Sprint(1000+id))
			equal(t, must(buffer.Download()), want)
			buffer.Close()
		}
	})
}

func TestCloseRacesWithUse(t *testing.T) {
	context, streams := open(t)
	plan := negacyclicPlan(context, 6, 1)
	buffer := must(mgpu.NewBuffer[uint64](streams[0], 64))
	inParallel(t, func(id int) {
		for round := 0; round < 20; round++ {
			if err := plan.ForwardOn(streams[0], buffer, buffer, nil); err != nil {
				refused(t, err, mgpu.ErrInvalidState, "is closed")
			}
			if round == 10 {
				[]io.Closer{plan, buffer, streams[0], context}[id%4].Close()
			}
		}
	})
}
