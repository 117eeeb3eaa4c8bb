package mgpu_test

import (
	"errors"
	"strings"
	"sync"
	"testing"

	"mgpu"
)

// channels is the transport of a rank that is a goroutine.
type channels struct {
	rank  int
	links *[3][3]chan []byte
}

func (c channels) SendReceive(received []byte, from int, sent []byte, to int) error {
	if len(sent) != 0 {
		c.links[c.rank][to] <- sent
	}
	if len(received) != 0 {
		copy(received, <-c.links[from][c.rank])
	}
	return nil
}

func oneDevice(rank int) mgpu.Options {
	return mgpu.Options{Devices: strings.Split(deviceList(), ",")[rank]}
}

func onEveryRank(work func(group *mgpu.Group, stream *mgpu.Stream)) {
	var links [3][3]chan []byte
	for i := 0; i < 9; i++ {
		links[i/3][i%3] = make(chan []byte, 1)
	}
	var ranks sync.WaitGroup
	for rank := range links {
		group := must(mgpu.Join(oneDevice(rank), rank, 3, channels{rank, &links}))
		defer group.Close()
		ranks.Add(1)
		go func() {
			defer ranks.Done()
			work(group, must(group.Context().NewStream(0)))
		}()
	}
	ranks.Wait()
}

func TestCollectivesSpanAGroup(t *testing.T) {
	onEveryRank(func(group *mgpu.Group, stream *mgpu.Stream) {
		rank, counts := group.Rank(), []int{2, 0, 3}
		whole, part := upload(stream, iota64(10*rank, 5)), output(stream, counts[rank])
		ok(group.Scatter(stream, part, whole, 1, counts))
		holds(t, part, iota64(10+rank, counts[rank]))
		ok(group.Gather(stream, whole, part, 2, counts))
		holds(t, whole, iota64(10*min(rank, 1), 5))
		ok(group.AllGather(stream, whole, part, counts))
		holds(t, whole, iota64(10, 5))

		own, out := upload(stream, iota64(10*rank, 3)), output(stream, []int{2, 2, 5}[rank])
		ok(group.AllToAll(stream, out, own, [][]int{{1, 1, 1}, {0, 0, 3}, {1, 1, 1}}))
		holds(t, out, [][]uint64{{0, 20}, {1, 21}, {2, 10, 11, 12, 22}}[rank])
		ok(group.Broadcast(stream, own, 2))
		ok(mgpu.Streams{stream}.Barrier())
		holds(t, own, iota64(20, 3))

		invalid(t, group.AllGather(stream, own, part, counts), "must have 5")
		invalid(t, group.AllGather(stream, whole, part, counts[:2]), "2 counts")
		invalid(t, group.AllGather(stream, must(mgpu.NewBuffer[uint32](stream, 5)), part, counts), "bytes")
		refused(t, mgpu.Scatter(mgpu.Streams{stream}, mgpu.Shards[uint64]{own}, own), mgpu.ErrInvalidState, "group")
	})
}

func TestOneTransformSpansAGroup(t *testing.T) {
	config, data := mgpu.Config[uint64]{LogN: 8, Field: mgpu.Goldilocks}, randomLimbs(1, 256, goldilocks)
	onEveryRank(func(group *mgpu.Group, stream *mgpu.Stream) {
		plan := must(mgpu.NewDistributedPlan(group.Context(), config,
			mgpu.Distribution{Evaluations: mgpu.Natural, Counts: []int{56, 120, 80}}))
		span := plan.Shards()[group.Rank()].Evaluations
		shard := mgpu.Shards[uint64]{upload(stream, data[span.Offset:][:span.Count])}
		invalid(t, plan.ForwardOn(mgpu.Streams{stream}, mgpu.Shards[uint64]{output(stream, span.Count-1)}, shard), "room")
		ok(plan.ForwardOn(mgpu.Streams{stream}, shard, shard))
		root := must(mgpu.NewPlan(group.Context(), config)).Roots()[0]
		expectShards(t, shard, evaluate(data, 256, 1, root, goldilocks)[span.Offset:][:span.Count])
	})
}

type failing func() error

func (f failing) SendReceive([]byte, int, []byte, int) error { return f() }

func TestATransportMayFail(t *testing.T) {
	join := func(f failing) error { return second(mgpu.Join(oneDevice(0), 0, 2, f)) }
	refused(t, join(func() error { return errors.New("no route") }), mgpu.ErrTransport, "no route")
	refused(t, join(func() error { panic("a bug") }), mgpu.ErrTransport, "a bug")
	invalid(t, second(mgpu.JoinNCCL(oneDevice(0), 0, 1, nil)), "nccl_comm")
}
