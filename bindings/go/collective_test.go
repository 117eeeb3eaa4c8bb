package mgpu_test

import (
	"testing"

	"mgpu"
)

func expectShards(t *testing.T, shards mgpu.Shards[uint64], want ...[]uint64) {
	t.Helper()
	for i, shard := range shards {
		equal(t, must(shard.Download()), want[i])
	}
}

func zeros(streams mgpu.Streams, lengths ...int) mgpu.Shards[uint64] {
	return must(mgpu.NewShards[uint64](streams, lengths))
}

func TestScatterAndGather(t *testing.T) {
	_, streams := open(t)
	whole, parts := must(mgpu.Upload(streams[1], iota64(0, 7))), zeros(streams, 2, 0, 5)
	ok(mgpu.Scatter(streams, parts, whole))
	expectShards(t, parts, iota64(0, 2), nil, iota64(2, 5))

	gathered := zeros(streams, 7, 7, 7)
	ok(mgpu.Gather(streams, gathered[2], parts))
	expectShards(t, gathered, make([]uint64, 7), make([]uint64, 7), iota64(0, 7))
	ok(mgpu.AllGather(streams, gathered, parts))
	ok(streams.Barrier())
	expectShards(t, gathered, iota64(0, 7), iota64(0, 7), iota64(0, 7))

	refused(t, mgpu.Scatter(streams, parts[:2], whole), mgpu.ErrInvalidArgument, "2 shards")
	refused(t, mgpu.Scatter(streams, gathered, whole), mgpu.ErrInvalidArgument, "21 elements")
	refused(t, mgpu.Scatter(streams, mgpu.Shards[uint64]{parts[0], nil, parts[2]}, whole), mgpu.ErrInvalidArgument, "nil")
}

func TestIndexedRows(t *testing.T) {
	_, streams := open(t)
	whole, parts := must(mgpu.Upload(streams[0], iota64(0, 8))), zeros(streams, 2, 2, 2)
	indexes := must(mgpu.Upload(streams[0], []uint64{3, 0, 2}))
	ok(mgpu.ScatterRows(streams, parts, whole, 2, indexes))
	expectShards(t, parts, iota64(6, 2), iota64(0, 2), iota64(4, 2))

	ok(indexes.Write(0, []uint64{0, 1, 9}))
	ok(mgpu.GatherRows(streams, whole, parts, 2, indexes))
	refused(t, streams.Sync(), mgpu.ErrInvalidArgument, "index")
	equal(t, must(whole.Download()), []uint64{6, 7, 0, 1, 4, 5, 6, 7})
}

func TestBroadcastAndAllToAll(t *testing.T) {
	_, streams := open(t)
	ins, outs := zeros(streams, 3, 3, 3), zeros(streams, 2, 2, 5)
	ok(mgpu.Broadcast(streams, ins, must(mgpu.Upload(streams[2], iota64(1, 3)))))
	ok(mgpu.AllToAll(streams, outs, ins, [][]int{{1, 1, 1}, {0, 0, 3}, {1, 1, 1}}))
	expectShards(t, outs, []uint64{1, 1}, []uint64{2, 2}, []uint64{3, 1, 2, 3, 3})

	refused(t, mgpu.AllToAll(streams, outs, ins, nil), mgpu.ErrInvalidArgument, "3 rows")
	refused(t, mgpu.Broadcast(streams, outs, ins[0]), mgpu.ErrInvalidArgument, "must have 3")
}
