// Hints that bring memory into a cache before a kernel needs it: the second level, unless they say.
#pragma once

#include "kernels/ntt/line.hpp"

namespace mgpu::cuda {

// By a copy of one word to shared memory, which nothing waits for. On Hopper, the instruction
// for this gains no more than that for the second level.
__device__ __forceinline__ void prefetch_to_first_level(const void* address, u32* unread) {
  const auto shared = static_cast<u32>(__cvta_generic_to_shared(unread));
  asm volatile("cp.async.ca.shared.global [%0], [%1], 4;" ::"r"(shared), "l"(address));
}

// Together, the threads of a block touch each cache line of a tile of rows or columns.
template <class S, class Word>
__device__ __forceinline__ void prefetch_tile(const tiles::Pass& pass, const Word* data,
                                              const Strides& strides, const tiles::Line& line) {
  constexpr bool kRows = S::kKind == tiles::Kind::kRows;
  constexpr u32 kLineWords = kCacheLineBytes / sizeof(Word);
  const u32 index = ((line.node & pass.in_node_mask) << S::kStages) +
                    S::slot_of(threadIdx.x) * S::kRadix + line.column % S::kRadix;
  const Word* own = data + line.polynomial * strides.batch + (index << S::column_bits(pass));
  for (u32 i = 0; i < (kRows ? S::kRadix : 1); i += kLineWords) prefetch(own + line.column + i);
}

// The input of the block that starts `pass.lookahead` blocks after this one.
template <class S, class A>
__device__ __forceinline__ void prefetch_later_tile(const tiles::Pass& pass,
                                                    const tiles::Limbs<A>& limbs) {
  const u32 later = blockIdx.x + pass.lookahead;
  const u32 index = blockIdx.y + later / gridDim.x;
  if (index >= gridDim.y || !pass.first) return;
  const tiles::Limb<A>& limb = limbs.at[index];
  const tiles::Line line = tiles::find_line<S>(pass, later % gridDim.x, threadIdx.x);
  prefetch_tile<S>(pass, limb.in, pass.in, line);
}

}  // namespace mgpu::cuda
