#include "tests/runtime/rehearsal.hpp"

#include <algorithm>
#include <cstring>
#include <numeric>

#include "backend/cpu/cpu_device.hpp"

namespace mgpu::test {

using enum Collective;

Rehearsal::Rehearsal(const TestContext& context, const Script& script,
                     std::vector<mgpu_stream*> streams)
    : context_(context),
      script_(script),
      streams_(std::move(streams)),
      random_(script.seed),
      size_(script.members != 0 ? script.members : context.device_count()),
      root_(random_() % size_),
      counts_(script.collective == kAllToAll ? size_ * size_ : size_),
      members_(size_) {
  for (u32 m = streams_.size(); m < size_; ++m) streams_.push_back(context.stream(m));
  for (u64& count : counts_) {
    count = script.even ? script.most_rows : random_() % (script.most_rows + 1);
  }
  plan_moves();

  u64 host_bytes = 0;
  for (u32 m = 0; m < size_; ++m) {
    for (Array* array : {&members_[m].in, &members_[m].out}) {
      array->margin = 1 + random_() % 16;
      array->device = allocate(m, array->whole());
    }
    host_bytes += members_[m].in.whole() + 2 * members_[m].out.whole();
  }
  auto* host = static_cast<unsigned char*>(
      memory_
          .emplace_back(context.internal().device(0).allocate(Placement::kPinnedHost, host_bytes))
          .get());
  for (Member& member : members_) {
    member.in.host = std::exchange(host, host + member.in.whole());
    member.out.host = std::exchange(host, host + member.out.whole());
    member.seen = std::exchange(host, host + member.out.whole());
  }
  if (!indexes_.empty()) {
    device_indexes_ = allocate(root_, indexes_.size() * sizeof(u64));
    must(mgpu_upload(streams_[root_], device_indexes_, indexes_.data(),
                     indexes_.size() * sizeof(u64)));
  }
  deal();
}

Rehearsal::~Rehearsal() {
  for (mgpu_stream* stream : streams_) mgpu_stream_sync(stream);
}

unsigned char* Rehearsal::allocate(u32 device, u64 bytes) {
  Device& owner = context_.internal().device(device);
  if (!script_.callers_memory) {
    void* memory = nullptr;
    must(mgpu_alloc(streams_[device], &memory, bytes));
    memory_.emplace_back(memory, [stream = streams_[device]](void* at) { mgpu_free(stream, at); });
  } else if (owner.properties().kind == DeviceKind::kCuda) {
    memory_.push_back(owner.allocate(Placement::kDevice, bytes));
  } else {
    memory_.push_back(
        cpu::CpuDevice::from(owner).machine().allocate(bytes, cpu::MemoryOwner{device, false}));
  }
  return static_cast<unsigned char*>(memory_.back().get());
}

void Rehearsal::draw_indexes(u64 total) {
  indexed_rows_ = total + 3;
  indexes_.resize(indexed_rows_);
  std::iota(indexes_.begin(), indexes_.end(), 0);
  std::ranges::shuffle(indexes_, random_);
  indexes_.resize(total);
  if (script_.collective == kIndexedScatter && total > 1) indexes_[1] = indexes_[0];
  if (script_.bad_indexes) {
    indexes_.front() = indexed_rows_;
    indexes_[total / 2] = u64{1} << 32;  // in range if it is cut to 32 bits
    indexes_.back() = ~u64{0};
  }
}

void Rehearsal::plan_moves() {
  const Collective collective = script_.collective;
  if (collective == kIndexedScatter || collective == kIndexedGather) {
    draw_indexes(std::accumulate(counts_.begin(), counts_.end(), u64{0}));
  }
  std::vector<u64> written(size_);
  std::vector<u64> read(size_);
  for (u32 share = 0, position = 0; share < counts_.size(); ++share) {
    for (u64 row = 0; row < counts_[share]; ++row, ++position) {
      const u64 index = indexes_.empty() ? position : indexes_[position];
      const bool skipped = !indexes_.empty() && index >= indexed_rows_;
      if (collective == kScatter || collective == kIndexedScatter) {
        if (!skipped) moves_.push_back({share, row, root_, index});
        ++written[share];
        read[root_] = std::max(indexed_rows_, u64{position} + 1);
      } else if (collective == kGather || collective == kIndexedGather) {
        if (!skipped) moves_.push_back({root_, index, share, row});
        ++read[share];
        written[root_] = std::max(indexed_rows_, u64{position} + 1);
      } else if (collective == kAllToAll) {
        const u32 from = share / size_;
        const u32 to = share % size_;
        moves_.push_back({to, written[to]++, from, read[from]++});
      } else if (collective == kAllGather || share == root_) {
        ++read[share];
        for (u32 to = 0; to < size_; ++to) {
          if (collective == kCopy && to != (root_ + 1) % size_) continue;
          moves_.push_back({to, written[to]++, share, row});
        }
      }
    }
  }
  for (u32 m = 0; m < size_; ++m) {
    members_[m].in.bytes = read[m] * script_.row_bytes;
    members_[m].out.bytes = written[m] * script_.row_bytes;
  }
}

void Rehearsal::deal() {
  for (Member& member : members_) {
    member.expected = random_bytes(member.out.whole(), random_());
    std::ranges::copy(member.expected, member.out.host);
    std::ranges::copy(random_bytes(member.in.whole(), random_()), member.in.host);
  }
  const u64 row_bytes = script_.row_bytes;
  for (const Move& move : moves_) {
    Member& to = members_[move.to];
    const Array& from = members_[move.from].in;
    std::memcpy(&to.expected[to.out.margin + move.to_row * row_bytes],
                from.host + from.margin + move.from_row * row_bytes, row_bytes);
  }
}

void Rehearsal::before() {
  for (u32 m = 0; m < size_; ++m) {
    for (const Array& array : {members_[m].in, members_[m].out}) {
      must(mgpu_upload_async(streams_[m], array.device, array.host, array.whole()));
    }
  }
}

mgpu_status Rehearsal::call() {
  std::vector<void*> ins;
  std::vector<void*> outs;
  for (const Member& member : members_) {
    ins.push_back(member.in.bytes != 0 ? member.in.device + member.in.margin : nullptr);
    outs.push_back(member.out.bytes != 0 ? member.out.device + member.out.margin : nullptr);
  }
  mgpu_rows rows{.struct_size = sizeof rows,
                 .device_count = script_.members,
                 .root = root_,
                 .row_bytes = script_.row_bytes,
                 .rows = script_.even ? script_.most_rows * counts_.size() : 0,
                 .counts = script_.even ? nullptr : counts_.data(),
                 .indexes = static_cast<const u64*>(device_indexes_),
                 .indexed_rows = indexed_rows_};
  mgpu_stream* const* streams = streams_.data();
  switch (script_.collective) {
    case kScatter:
    case kIndexedScatter:
      return mgpu_scatter(context_, streams, outs.data(), ins[root_], &rows);
    case kGather:
    case kIndexedGather:
      return mgpu_gather(context_, streams, outs[root_], ins.data(), &rows);
    case kBroadcast:
      rows.rows = counts_[root_];
      rows.counts = nullptr;
      return mgpu_broadcast(context_, streams, outs.data(), ins[root_], &rows);
    case kAllGather:
      return mgpu_all_gather(context_, streams, outs.data(), ins.data(), &rows);
    case kAllToAll:
      return mgpu_all_to_all(context_, streams, outs.data(), ins.data(), &rows);
    case kCopy:
      break;
  }
  const u32 to = (root_ + 1) % size_;
  return mgpu_p2p_copy(context_, streams[to], streams[root_], outs[to], to, ins[root_], root_,
                       members_[to].out.bytes);
}

void Rehearsal::after() {
  for (u32 m = 0; m < size_; ++m) {
    const auto& [in, out, seen, expected] = members_[m];
    must(mgpu_memset(streams_[m], in.device, 0, in.whole()));
    must(mgpu_download_async(streams_[m], seen, out.device, out.whole()));
  }
}

void Rehearsal::enqueue() {
  before();
  must(call());
  after();
}

bool Rehearsal::correct() const {
  return std::ranges::all_of(members_, [](const Member& member) {
    return std::memcmp(member.seen, member.expected.data(), member.expected.size()) == 0;
  });
}

u64 Rehearsal::bytes_between_devices() const {
  return script_.row_bytes *
         std::ranges::count_if(moves_, [](const Move& move) { return move.to != move.from; });
}

}  // namespace mgpu::test
