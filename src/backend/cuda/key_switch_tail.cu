#include "backend/cuda/key_switch_kernels.cuh"

namespace mgpu::cuda {
namespace {

constexpr u32 kTailThreadsPerSm = 768;

// A team may be half of a warp, whose other half has no job.
template <int kPhase = 0, class Program>
__device__ __forceinline__ void run_team(Program& program, u32 busy_lanes) {
  program.template run<kPhase>();
  if constexpr (kPhase + 1 < Program::kPhases) {
    __syncwarp(busy_lanes);
    run_team<kPhase + 1>(program, busy_lanes);
  }
}

template <class Ending, u32 kStages, class Block = rns::TailBlock<Ending, kStages>>
__global__ void __launch_bounds__(Block::kThreads, kTailThreadsPerSm / Block::kThreads)
    tail_kernel(const __grid_constant__ rns::Tail<Ending> tail) {
  constexpr u32 kTeamThreads = Block::S::kThreads;
  __builtin_assume(threadIdx.x < Block::kThreads);
  const Block block(tail, blockIdx.y, blockIdx.x, tile_memory());
  if constexpr (std::is_same_v<Ending, rns::KeyProduct>) {
    __shared__ u32 unread[Block::kThreads];
    block.for_each_twiddle_sector(threadIdx.x, [](const void* sector) {
      prefetch_to_first_level(sector, &unread[threadIdx.x]);
    });
  }
  follow_previous_kernel();
  block.fetch(threadIdx.x);
  for (u32 job = threadIdx.x / kTeamThreads;; job += rns::kTailTeams) {
    const u32 busy_lanes = __ballot_sync(~0U, job < block.jobs());
    if (busy_lanes == 0) break;
    if (job >= block.jobs()) continue;
    block.transform(job, [&](const auto& make) {
      auto program = make(threadIdx.x % kTeamThreads);
      run_team(program, busy_lanes);
    });
  }
  finish_copies();
  __syncthreads();
  block.finish(threadIdx.x);
}

template <class Ending>
void launch_tail(Stream& stream, const rns::Tail<Ending>& tail) {
  with_stages(tail, [&]<u32 kStages>() {
    launch_kernel(
        stream,
        {address_of(tail_kernel<Ending, kStages>), rns::TailBlock<Ending, kStages>::kThreads,
         tail.line_bytes << tail.log_lines, true},
        tail.count << tail.log_tiles, tail.rows, &tail);
  });
}

}  // namespace

void CudaKeySwitchKernels::launch(Stream& stream, const rns::Tail<rns::KeyProduct>& tail) const {
  launch_tail(stream, tail);
}

void CudaKeySwitchKernels::launch(Stream& stream, const rns::Tail<rns::AddScaled>& tail) const {
  launch_tail(stream, tail);
}

}  // namespace mgpu::cuda
