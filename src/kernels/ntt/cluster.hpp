// A row that is too long for one block, in the shared memory of a cluster of them.
//
// A program sees the cluster as one large block, of which block b holds the b-th part. Only the
// exchange next to step 0 crosses between them: a forward transform sends that step's registers to
// where they belong, and an inverse fetches them from there.
#pragma once

#include "base/cluster_memory.hpp"
#include "kernels/ntt/shape.hpp"

namespace mgpu::tiles {

template <class S>
class Cluster {
 public:
  static constexpr u32 kBlockThreads = S::kThreads / S::kBlocks;
  static constexpr u32 kBlockWords = kBlockThreads * S::kRadix;
  static constexpr u32 kBlockBytes = S::shared_offset(0, kBlockWords);
  using Memory = ClusterMemory<kBlockBytes>;
  static_assert(S::kKind == Kind::kRows && S::kLines == 1 && S::kBlocks <= 1 << S::stages(0));

  // `row` is where the row would start, if the other blocks' parts lay around this one's.
  MGPU_HD Cluster(char* row, u32 slot)
      : memory_(row + slot / kBlockThreads * kBlockBytes + S::shared_offset(0, slot),
                slot / kBlockThreads) {}

  template <class Word>
  MGPU_HD void send(const Lazy<Word> (&x)[S::kRadix]) const {
    Memory::await_blocks();
    each<S::kRadix>([&](int i) { memory_.send(block_of(i), offset_of(i), x[i].word); });
  }

  template <class Word>
  MGPU_HD void fetch(Lazy<Word> (&x)[S::kRadix], int bound) const {
    each<S::kRadix>([&](int i) {
      memory_.fetch(block_of(i), offset_of(i), x[i].word);
      x[i].bound = bound;
    });
  }

 private:
  static MGPU_HD constexpr u32 block_of(int i) { return (i << S::window(0)) / kBlockWords; }
  static MGPU_HD constexpr u32 offset_of(int i) {
    return S::shared_offset(0, (i << S::window(0)) % kBlockWords);
  }

  Memory memory_;
};

}  // namespace mgpu::tiles
