// Scatter and gather through an index array.
//
// A kernel on the root moves the rows. Where it may touch a part, it does so directly. The other
// parts go in rounds through scratch on the root, which the transport carries.
#include <algorithm>

#include "collective/collectives.hpp"
#include "runtime/scratch.hpp"

namespace mgpu {
namespace {

// The most that one part moves in a round, unless a single row is larger.
constexpr u64 kRoundBytes = u64{32} << 20;

// Consecutive rows of one part.
struct Stretch {
  u32 member;
  void* rows;
  const u64* indexes;
  u64 count;
};

class IndexedCopy {
 public:
  // Takes all the memory that the copy needs, so that a refusal leaves the data alone.
  IndexedCopy(Streams streams, Pointers parts, u32 root, const RowSplit& split,
              const RowIndexes& indexes)
      : root_(*streams[root]),
        row_bytes_(split.row_bytes),
        index_limit_(indexes.limit),
        round_rows_(std::max<u64>(1, kRoundBytes / (split.row_bytes + sizeof(u64)))),
        packed_(streams.size()) {
    share_capture(streams);
    faults_ = root_.fault_sink();
    for (u32 m = 0; m < streams.size(); ++m) {
      const Stretch part{m, parts[m], indexes.indexes + split.offsets[m], split.rows(m)};
      if (part.count == 0) continue;
      if (kernel_reaches(root_.device(), streams[m]->device(), parts[m])) {
        direct_.push_back(part);
        continue;
      }
      packed_[m] = Scratch(root_, std::min(part.count, round_rows_) * row_bytes_);
      for (u64 done = 0, round = 0; done < part.count; done += round_rows_, ++round) {
        if (round == rounds_.size()) rounds_.emplace_back();
        rounds_[round].push_back({m, advance(part.rows, done * row_bytes_), part.indexes + done,
                                  std::min(round_rows_, part.count - done)});
      }
    }
  }

  [[nodiscard]] const std::vector<Stretch>& direct() const { return direct_; }
  // The first round has every part that is not direct, and its longest stretch.
  [[nodiscard]] const std::vector<std::vector<Stretch>>& rounds() const { return rounds_; }
  [[nodiscard]] void* packed(const Stretch& stretch) const {
    return packed_[stretch.member].data();
  }
  [[nodiscard]] u64 bytes(const Stretch& stretch) const { return stretch.count * row_bytes_; }

  [[nodiscard]] RowCopy kernel(void* to, const void* from, const Stretch& stretch,
                               Indexed indexed) const {
    return {to, from, stretch.indexes, index_limit_, stretch.count, row_bytes_, indexed, faults_};
  }

 private:
  Stream& root_;
  u64 row_bytes_;
  u64 index_limit_;
  u64 round_rows_;
  FaultSink faults_{};
  std::vector<Stretch> direct_;
  std::vector<std::vector<Stretch>> rounds_;
  std::vector<Scratch> packed_;
};

}  // namespace

void scatter_indexed(Streams streams, Pointers parts, const void* whole, u32 root,
                     const RowSplit& split, const RowIndexes& indexes) {
  const IndexedCopy copy(streams, parts, root, split, indexes);
  // A skipped row must stay as it is, so packed rows land in scratch, along with their indexes.
  std::vector<Scratch> landed_rows(streams.size());
  std::vector<Scratch> landed_indexes(streams.size());
  if (!copy.rounds().empty()) {
    for (const Stretch& longest : copy.rounds().front()) {
      Stream& stream = *streams[longest.member];
      landed_rows[longest.member] = Scratch(stream, copy.bytes(longest));
      landed_indexes[longest.member] = Scratch(stream, longest.count * sizeof(u64));
    }
  }

  Bracket bracket(streams);
  for (const std::vector<Stretch>& round : copy.rounds()) {
    std::vector<Transfer> transfers;
    for (const Stretch& stretch : round) {
      const u32 m = stretch.member;
      streams[root]->copy_rows(copy.kernel(copy.packed(stretch), whole, stretch, Indexed::kSource));
      transfers.push_back(
          {m, landed_rows[m].data(), root, copy.packed(stretch), copy.bytes(stretch)});
      transfers.push_back(
          {m, landed_indexes[m].data(), root, stretch.indexes, stretch.count * sizeof(u64)});
    }
    LocalTransport().exchange(streams, transfers);
    for (Stretch stretch : round) {
      const u32 m = stretch.member;
      stretch.indexes = landed_indexes[m].as<u64>();
      streams[m]->copy_rows(
          copy.kernel(stretch.rows, landed_rows[m].data(), stretch, Indexed::kNeither));
    }
  }
  for (const Stretch& part : copy.direct()) {
    streams[root]->copy_rows(copy.kernel(part.rows, whole, part, Indexed::kSource));
    if (part.member != root) streams[root]->count_sent(copy.bytes(part));
  }
  bracket.close();
}

void gather_indexed(Streams streams, void* whole, Pointers parts, u32 root, const RowSplit& split,
                    const RowIndexes& indexes) {
  const IndexedCopy copy(streams, parts, root, split, indexes);
  Bracket bracket(streams);
  for (const std::vector<Stretch>& round : copy.rounds()) {
    std::vector<Transfer> transfers;
    transfers.reserve(round.size());
    for (const Stretch& stretch : round) {
      transfers.push_back(
          {root, copy.packed(stretch), stretch.member, stretch.rows, copy.bytes(stretch)});
    }
    LocalTransport().exchange(streams, transfers);
    for (const Stretch& stretch : round) {
      streams[root]->copy_rows(
          copy.kernel(whole, copy.packed(stretch), stretch, Indexed::kDestination));
    }
  }
  for (const Stretch& part : copy.direct()) {
    streams[root]->copy_rows(copy.kernel(whole, part.rows, part, Indexed::kDestination));
    if (part.member != root) streams[part.member]->count_sent(copy.bytes(part));
  }
  bracket.close();
}

}  // namespace mgpu
