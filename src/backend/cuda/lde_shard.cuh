// The GPU's kernel around a program of kernels/lde.
#pragma once

#include <mgpu/carver.hpp>
#include <utility>

#include "backend/cuda/lde_shard.hpp"
#include "kernels/lde/catalogue.hpp"
#include "kernels/lde/programs.hpp"

namespace mgpu::cuda {

template <int kPhase, int kEnd, class Program>
__device__ __forceinline__ void run_lde_phases(Program& program, u32 coset) {
  if constexpr (kPhase < kEnd) {
    program.template run<kPhase>(coset);
    if (Program::barrier(kPhase) == lde::Barrier::kBlock) __syncthreads();
    if (Program::barrier(kPhase) == lde::Barrier::kWarp) __syncwarp();
    run_lde_phases<kPhase + 1, kEnd>(program, coset);
  }
}

template <class Program>
__global__ void __launch_bounds__(Program::S::kThreads, Program::S::kBlocksPerSm)
    lde_kernel(const __grid_constant__ lde::Pass<typename Program::Field> pass) {
  __builtin_assume(threadIdx.x < Program::S::kThreads);
  Program program(pass, blockIdx.x, threadIdx.x,
                  Carver::dynamic_shared().take<char>(0, kVectorBytes));
  follow_previous_kernel();
  run_lde_phases<0, Program::kFirstRepeated>(program, 0);
  if constexpr (Program::kFirstRepeated < Program::kPhases) {
    MGPU_NO_UNROLL
    for (u32 coset = 0; coset < pass.cosets; ++coset) {
      run_lde_phases<Program::kFirstRepeated, Program::kPhases>(program, coset);
    }
  }
}

template <class F, lde::Tile kTile>
KernelEntry lde_entry() {
  using Program = lde::Program<F, kTile>;
  return {address_of(lde_kernel<Program>), Program::S::kThreads, Program::S::kSharedBytes, true};
}

template <u32 kShard>
KernelEntry lde_entry_in_shard(u32 place) {
  constexpr u32 kPlaces = (lde::kKernelCount + kLdeShards - 1 - kShard) / kLdeShards;
  return [place]<u32... kPlace>(std::integer_sequence<u32, kPlace...>) {
    return std::array{lde_entry<lde::FieldOf<kPlace * kLdeShards + kShard>,
                                lde::kTileOf<kPlace * kLdeShards + kShard>>()...}[place];
  }(std::make_integer_sequence<u32, kPlaces>());
}

}  // namespace mgpu::cuda
