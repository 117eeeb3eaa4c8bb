// The GPU's kernels around the catalogue's programs.
#pragma once

#include <mgpu/carver.hpp>
#include <utility>

#include "backend/cuda/ntt_shard.hpp"
#include "backend/cuda/prefetch.cuh"
#include "kernels/ntt/instance.hpp"
#include "kernels/ntt/two_pass.hpp"

namespace mgpu::cuda {

__device__ __forceinline__ char* tile_memory() {
  return Carver::dynamic_shared().take<char>(0, kVectorBytes);
}

// Runs the phases after kPhase and before kEnd.
template <class Program, int kPhase, int kEnd = Program::kPhases>
__device__ __forceinline__ void run_later_phases(Program& program) {
  if constexpr (kPhase + 1 < kEnd) {
    if constexpr (Program::warp_barrier(kPhase)) {
      __syncwarp();
    } else {
      __syncthreads();
    }
    program.template run<kPhase + 1>();
    run_later_phases<Program, kPhase + 1, kEnd>(program);
  }
}

template <class Program>
__device__ __forceinline__ void run_phases(Program& program) {
  program.template run<0>();
  run_later_phases<Program, 0>(program);
}

template <class Program, class S = typename Program::Shape>
__global__ void __launch_bounds__(S::kThreads, S::kBlocksPerSm)
    pass_kernel(const __grid_constant__ tiles::Pass pass,
                const __grid_constant__ tiles::Limbs<typename Program::Math> limbs) {
  char* shared = tile_memory();
  __builtin_assume(threadIdx.x < S::kThreads);
  const u32 tile = pass.backwards ? gridDim.x - 1 - blockIdx.x : blockIdx.x;
  const tiles::Line line = tiles::find_line<S>(pass, tile, threadIdx.x);
  const auto& limb = limbs.at[blockIdx.y];
  Program program(pass, limb, line, threadIdx.x, shared);
  // The blocks of a small job start early, and fetch their data while the last job's blocks end.
  constexpr bool kSmall = S::kRole == tiles::Role::kSmall;
  if (kSmall && pass.first) prefetch_tile<S>(pass, limb.in, pass.in, line);
  follow_previous_kernel();
  if (kSmall) admit_next_kernel();
  program.template run<0>();
  // A block that has its SM to itself has no other to hide its loads behind.
  if constexpr (S::kBlocksPerSm == 1 && S::kKind == tiles::Kind::kRows &&
                S::kRole == tiles::Role::kUsual) {
    prefetch_later_tile<S>(pass, limbs);
  }
  run_later_phases<Program, 0>(program);
}

template <class Program, Direction kDirection, class S = typename Program::Shape>
__global__ void __launch_bounds__(S::kThreads / S::kBlocks, S::kBlocksPerSm)
    cluster_kernel(const __grid_constant__ tiles::Pass pass,
                   const __grid_constant__ tiles::Limbs<typename Program::Math> limbs) {
#if MGPU_CLUSTER_CODE
  using Cluster = tiles::Cluster<S>;
  using Memory = typename Cluster::Memory;
  __builtin_assume(threadIdx.x < Cluster::kBlockThreads);
  const u32 block = blockIdx.x % S::kBlocks;
  const u32 thread = block * Cluster::kBlockThreads + threadIdx.x;
  if (kDirection == Direction::kForward) Memory::open_inbox();
  Program program(pass, limbs.at[blockIdx.y],
                  tiles::find_line<S>(pass, blockIdx.x / S::kBlocks, thread), thread,
                  tile_memory() - block * Cluster::kBlockBytes);
  follow_previous_kernel();
  program.template run<0>();
  if constexpr (kDirection == Direction::kForward) {
    Memory::await_inbox(Cluster::kBlockWords * sizeof(typename Program::Math::Word));
    program.template run<1>();
    run_later_phases<Program, 1>(program);
  } else {
    run_later_phases<Program, 0, Program::kPhases - 1>(program);
    Memory::publish();
    program.template run<Program::kPhases - 1>();
    Memory::await_readers();
  }
#endif
}

// The two halves of a block. Each has a barrier of its own, and another for its turns.
template <u32 kThreads>
class BlockHalf {
 public:
  __device__ BlockHalf() : which_(threadIdx.x / (kThreads / 2)) {
    if (which_ == 1) end_turn();
  }
  __device__ ~BlockHalf() {
    if (which_ == 0) await_turn();
  }

  __device__ void sync() const { await<kThreads / 2>(1 + which_); }
  __device__ void await_turn() const { await<kThreads>(3 + which_); }
  __device__ void end_turn() const {
    asm volatile("bar.arrive %0, %1;" ::"r"(4 - which_), "n"(kThreads) : "memory");
  }

 private:
  template <u32 kCount>
  static __device__ void await(u32 barrier) {
    asm volatile("bar.sync %0, %1;" ::"r"(barrier), "n"(kCount) : "memory");
  }

  u32 which_;
};

template <class Program, int kPhase = 0>
__device__ __forceinline__ void run_round(Program& program,
                                          const BlockHalf<Program::kThreads>& half) {
  program.template run<kPhase>();
  if constexpr (kPhase == Program::kLastOfTurn) half.end_turn();
  if constexpr (kPhase + 1 == Program::kFirstOfTurn) {
    half.await_turn();
  } else if constexpr (Program::warp_barrier(kPhase)) {
    __syncwarp();
  } else {
    half.sync();
  }
  if constexpr (kPhase + 1 < Program::kPhases) run_round<Program, kPhase + 1>(program, half);
}

template <class Program>
__global__ void __launch_bounds__(Program::kThreads, Program::kBlocksPerSm)
    tensor_kernel(const __grid_constant__ tiles::Pass pass,
                  const __grid_constant__ tiles::Limbs<typename Program::Math> limbs) {
  __builtin_assume(threadIdx.x < Program::kThreads);
  Program program(pass, limbs.at[blockIdx.y], blockIdx.x, threadIdx.x, tile_memory());
  admit_next_kernel();
  program.make_constants();
  follow_previous_kernel();
  program.fetch();
  __syncthreads();
  const BlockHalf<Program::kThreads> half;
  while (program.has_tile()) run_round(program, half);
}

// Counts a block's tile as done, once all its stores can be seen.
__device__ __forceinline__ void count_done(u32* counter) {
  __syncthreads();
  if (threadIdx.x == 0)
    asm volatile("red.release.gpu.global.add.u32 [%0], 1;" ::"l"(counter) : "memory");
}

__device__ __forceinline__ void await_count(const u32* counter, u32 count) {
  for (u32 seen = 0; threadIdx.x == 0 && seen < count;) {
    asm volatile("ld.acquire.gpu.global.u32 %0, [%1];" : "=r"(seen) : "l"(counter) : "memory");
  }
  __syncthreads();
}

template <class First, class Second, class S = typename First::Shape>
__global__ void __launch_bounds__(S::kThreads, S::kBlocksPerSm)
    two_pass_kernel(const __grid_constant__ tiles::TwoPass both,
                    const __grid_constant__ tiles::Limbs<typename First::Math> limbs) {
  static_assert(Second::Shape::kThreads == S::kThreads);
  char* shared = tile_memory();
  __builtin_assume(threadIdx.x < S::kThreads);
  const tiles::Turn turn(both, blockIdx.x);
  if (turn.idle()) return;
  if (turn.second()) {
    const tiles::Line line = turn.line<typename Second::Shape>(both.passes[1], threadIdx.x);
    Second program(both.passes[1], limbs.at[turn.limb()], line, threadIdx.x, shared);
    await_count(both.counters + turn.counter(), 1U << both.log_tiles);
    run_phases(program);
  } else {
    const tiles::Line line = turn.line<S>(both.passes[0], threadIdx.x);
    First program(both.passes[0], limbs.at[turn.limb()], line, threadIdx.x, shared);
    run_phases(program);
    count_done(both.counters + turn.counter());
  }
}

template <u32 kIndex, Direction kDirection>
KernelEntry entry_of() {
  using Instance = tiles::Instance<kIndex, kDirection>;
  using First = typename Instance::First;
  using Second = typename Instance::Second;
  if constexpr (Instance::kTensor) {
    return {address_of(tensor_kernel<First>), First::kThreads, First::kSharedBytes, true};
  } else if constexpr (First::Shape::kBlocks > 1) {
    using Cluster = tiles::Cluster<typename First::Shape>;
    return {address_of(cluster_kernel<First, kDirection>), Cluster::kBlockThreads,
            Cluster::kBlockBytes, true, First::Shape::kBlocks};
  } else if constexpr (Instance::kTwoPasses) {
    return {
        address_of(two_pass_kernel<First, Second>), First::kThreads,
        First::kSharedBytes > Second::kSharedBytes ? First::kSharedBytes : Second::kSharedBytes};
  } else {
    return {address_of(pass_kernel<First>), First::kThreads, First::kSharedBytes, true};
  }
}

template <u32 kShard>
const KernelEntry& entry_in_shard(u32 place, Direction direction) {
  constexpr u32 kPlaces = (tiles::kKernelCount + kNttShards - 1 - kShard) / kNttShards;
  static const auto entries = []<u32... kPlace>(std::integer_sequence<u32, kPlace...>) {
    return std::array<KernelEntry, 2 * kPlaces>{
        entry_of<kPlace * kNttShards + kShard, Direction::kForward>()...,
        entry_of<kPlace * kNttShards + kShard, Direction::kInverse>()...};
  }(std::make_integer_sequence<u32, kPlaces>());
  return entries[direction == Direction::kForward ? place : kPlaces + place];
}

}  // namespace mgpu::cuda
