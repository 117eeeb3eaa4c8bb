// The shared memory of a cluster of blocks: thin wrappers of PTX, and their meaning on the host.
#pragma once

#include "base/load_store.hpp"

// Toolkits before 12.8 lack some of the instructions.
#if __CUDACC_VER_MAJOR__ * 100 + __CUDACC_VER_MINOR__ >= 1208
#define MGPU_CLUSTER_TOOLKIT 1
#else
#define MGPU_CLUSTER_TOOLKIT 0
#endif
#define MGPU_CLUSTER_CODE (MGPU_CLUSTER_TOOLKIT && __CUDA_ARCH__ >= 900)

namespace mgpu {

#if !MGPU_CLUSTER_CODE

// The blocks' memories lie end to end, and a test's barriers span them all.
template <u32 kBlockBytes>
class ClusterMemory {
 public:
  // Offsets count from `origin` in the caller's own block, or from the same place in another.
  MGPU_HD ClusterMemory(char* origin, u32 own_block) : first_(origin - own_block * kBlockBytes) {}

  static MGPU_HD void await_blocks() {}

  template <class Word>
  MGPU_HD void send(u32 block, u32 offset, Word x) const {
    store(first_ + block * kBlockBytes + offset, x);
  }
  template <class Word>
  MGPU_HD void fetch(u32 block, u32 offset, Word& x) const {
    x = load<Word>(first_ + block * kBlockBytes + offset);
  }

 private:
  char* first_;
};

#else

// A kernel either sends, once, or fetches.
//
//   open_inbox, await_blocks, send..., await_inbox
//   publish, fetch..., await_readers
template <u32 kBlockBytes>
class ClusterMemory {
 public:
  MGPU_HD ClusterMemory(char* origin, u32 /*own_block*/)
      : origin_(__cvta_generic_to_shared(origin)) {}

  // A block counts the bytes that reach it, which costs less than a barrier.
  static MGPU_HD void open_inbox() {
    if (threadIdx.x == 0) {
      asm volatile("mbarrier.init.shared::cta.b64 [%0], 1;" ::"r"(inbox()) : "memory");
      asm volatile("fence.mbarrier_init.release.cluster;" ::: "memory");
    }
    arrive();
  }

  static MGPU_HD void await_blocks() { asm volatile("barrier.cluster.wait;" ::: "memory"); }

  MGPU_HD void send(u32 block, u32 offset, u32 x) const {
    asm volatile("st.async.weak.shared::cluster.mbarrier::complete_tx::bytes.u32 [%0], %1, [%2];"
                 :
                 : "r"(in_block(block, origin_) + offset), "r"(x), "r"(in_block(block, inbox()))
                 : "memory");
  }
  MGPU_HD void send(u32 block, u32 offset, u64 x) const {
    asm volatile("st.async.weak.shared::cluster.mbarrier::complete_tx::bytes.u64 [%0], %1, [%2];"
                 :
                 : "r"(in_block(block, origin_) + offset), "l"(x), "r"(in_block(block, inbox()))
                 : "memory");
  }

  static MGPU_HD void await_inbox(u32 bytes) {
    if (threadIdx.x == 0) {
      asm volatile("mbarrier.arrive.expect_tx.shared::cta.b64 _, [%0], %1;"
                   :
                   : "r"(inbox()), "r"(bytes)
                   : "memory");
    }
    asm volatile(
        "{.reg .pred p;"
        "again: mbarrier.try_wait.parity.shared::cta.b64 p, [%0], 0;"
        "@!p bra again;}"
        :
        : "r"(inbox())
        : "memory");
  }

  // A barrier that orders shared memory alone, and so does not wait for global stores.
  static MGPU_HD void publish() {
    asm volatile("fence.release.sync_restrict::shared::cta.cluster;" ::: "memory");
    arrive();
    await_blocks();
  }

  MGPU_HD void fetch(u32 block, u32 offset, u32& x) const {
    const u32 from = in_block(block, origin_) + offset;
    asm volatile("ld.shared::cluster.u32 %0, [%1];" : "=r"(x) : "r"(from) : "memory");
  }
  MGPU_HD void fetch(u32 block, u32 offset, u64& x) const {
    const u32 from = in_block(block, origin_) + offset;
    asm volatile("ld.shared::cluster.u64 %0, [%1];" : "=l"(x) : "r"(from) : "memory");
  }

  // Once the fetched words have been used: a block's memory is gone when it ends.
  static MGPU_HD void await_readers() {
    arrive();
    await_blocks();
  }

 private:
  static MGPU_HD void arrive() { asm volatile("barrier.cluster.arrive.relaxed;" ::: "memory"); }

  static MGPU_HD u32 inbox() {
    __shared__ u64 barrier;
    return __cvta_generic_to_shared(&barrier);
  }

  static MGPU_HD u32 in_block(u32 block, u32 address) {
    asm("mapa.shared::cluster.u32 %0, %0, %1;" : "+r"(address) : "r"(block));
    return address;
  }

  u32 origin_;
};

#endif

}  // namespace mgpu
