// A row that is too long for one block, in the shared memory of a cluster of them.
//
// Block b holds the b-th part of the row. Only the exchange next to step 0 crosses between blocks:
// a forward transform sends its words to where they belong, and an inverse fetches them. A program
// sees the cluster as one large block, and on the host it is one.
#pragma once

#include "kernels/ntt/shape.hpp"

// Older toolkits lack some of the instructions.
#define MGPU_CLUSTER_TOOLKIT (__CUDACC_VER_MAJOR__ * 100 + __CUDACC_VER_MINOR__ >= 1208)
#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ >= 900 && MGPU_CLUSTER_TOOLKIT
#define MGPU_CLUSTER_CODE 1
#else
#define MGPU_CLUSTER_CODE 0
#endif

namespace mgpu::tiles {

template <class S>
class Cluster {
 public:
  static constexpr u32 kBlockThreads = S::kThreads / S::kBlocks;
  static constexpr u32 kBlockWords = kBlockThreads * S::kRadix;
  static constexpr u32 kBlockBytes = S::shared_offset(0, kBlockWords);
  static_assert(S::kKind == Kind::kRows && S::kLines == 1 && S::kBlocks <= 1 << S::stages(0));

  // `row` is where the row would start, if the other blocks' parts lay around this one's.
  MGPU_HD Cluster(char* row, u32 slot)
      : own_block_(slot / kBlockThreads),
        first_(row + own_block_ * kBlockBytes + S::shared_offset(0, slot)) {}

  // The registers of step 0.

  template <class Word>
  MGPU_HD void send(const Lazy<Word> (&x)[S::kRadix]) const {
#if MGPU_CLUSTER_CODE
    await_blocks();
#endif
    each<S::kRadix>([&](int i) {
#if MGPU_CLUSTER_CODE
      const u32 counter = in_block(block_of(i), arrivals());
      if constexpr (sizeof(Word) == sizeof(u32)) {
        asm volatile(
            "st.async.weak.shared::cluster.mbarrier::complete_tx::bytes.u32 [%0], %1, [%2];" ::"r"(
                place_of(i)),
            "r"(x[i].word), "r"(counter)
            : "memory");
      } else {
        asm volatile(
            "st.async.weak.shared::cluster.mbarrier::complete_tx::bytes.u64 [%0], %1, [%2];" ::"r"(
                place_of(i)),
            "l"(x[i].word), "r"(counter)
            : "memory");
      }
#else
      store(place_of(i), x[i].word);
#endif
    });
  }

  template <class Word>
  MGPU_HD void fetch(Lazy<Word> (&x)[S::kRadix], int bound) const {
    each<S::kRadix>([&](int i) {
      x[i].bound = bound;
#if MGPU_CLUSTER_CODE
      if constexpr (sizeof(Word) == sizeof(u32)) {
        asm volatile("ld.shared::cluster.u32 %0, [%1];"
                     : "=r"(x[i].word)
                     : "r"(place_of(i))
                     : "memory");
      } else {
        asm volatile("ld.shared::cluster.u64 %0, [%1];"
                     : "=l"(x[i].word)
                     : "r"(place_of(i))
                     : "memory");
      }
#else
      x[i].word = load<Word>(place_of(i));
#endif
    });
  }

#if MGPU_CLUSTER_CODE
  // Before `send`. A block counts the bytes that reach it, which costs less than a barrier.
  static __device__ __forceinline__ void expect_words() {
    if (threadIdx.x == 0) {
      asm volatile("mbarrier.init.shared::cta.b64 [%0], 1;" ::"r"(arrivals()) : "memory");
      asm volatile("fence.mbarrier_init.release.cluster;" ::: "memory");
    }
    arrive();
  }

  // After it.
  static __device__ __forceinline__ void await_words() {
    if (threadIdx.x == 0) {
      asm volatile("mbarrier.arrive.expect_tx.shared::cta.b64 _, [%0], %1;" ::"r"(arrivals()),
                   "n"(kBlockWords * S::kWordBytes)
                   : "memory");
    }
    asm volatile(
        "{.reg .pred p;"
        "again: mbarrier.try_wait.parity.shared::cta.b64 p, [%0], 0;"
        "@!p bra again;}" ::"r"(arrivals())
        : "memory");
  }

  // Before `fetch`.
  static __device__ __forceinline__ void share_words() {
    asm volatile("fence.release.sync_restrict::shared::cta.cluster;" ::: "memory");
    arrive();
    await_blocks();
  }

  // Once the fetched words have been used: a block's memory is gone when it ends.
  static __device__ __forceinline__ void await_readers() {
    arrive();
    await_blocks();
  }
#endif

 private:
  static MGPU_HD constexpr u32 block_of(int i) { return (i << S::window(0)) / kBlockWords; }
  static MGPU_HD constexpr u32 offset_of(int i) {
    return S::shared_offset(0, (i << S::window(0)) % kBlockWords);
  }

#if MGPU_CLUSTER_CODE
  static __device__ __forceinline__ void arrive() {
    asm volatile("barrier.cluster.arrive.relaxed;" ::: "memory");
  }
  static __device__ __forceinline__ void await_blocks() {
    asm volatile("barrier.cluster.wait;" ::: "memory");
  }

  static __device__ __forceinline__ u32 arrivals() {
    __shared__ u64 barrier;
    return __cvta_generic_to_shared(&barrier);
  }

  static __device__ __forceinline__ u32 in_block(u32 block, u32 address) {
    asm("mapa.shared::cluster.u32 %0, %0, %1;" : "+r"(address) : "r"(block));
    return address;
  }
  __device__ __forceinline__ u32 place_of(int i) const {
    return in_block(block_of(i), __cvta_generic_to_shared(first_)) + offset_of(i);
  }
#else
  [[nodiscard]] MGPU_HD char* place_of(int i) const {
    return first_ - own_block_ * kBlockBytes + block_of(i) * kBlockBytes + offset_of(i);
  }
#endif

  u32 own_block_;
  char* first_;  // the place of register 0, if that were in this block
};

}  // namespace mgpu::tiles
