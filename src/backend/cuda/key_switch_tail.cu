#include "backend/cuda/key_switch_kernels.cuh"

namespace mgpu::cuda {
namespace {

template <class Ending, u32 kStages>
__global__ void __launch_bounds__(rns::kMaxTailWarps* tiles::kWarp, 3)
    tail_kernel(const __grid_constant__ rns::Tail<Ending> tail) {
  const u32 row = blockIdx.y;
  const u32 warp = threadIdx.x / tiles::kWarp;
  const u32 lane = threadIdx.x % tiles::kWarp;
  const rns::Position at(blockIdx.x, tail.log_tiles);
  char* shared = tile_memory();
  // What the ending reads comes from memory while the warps transform. A tile has a line a lane.
  if (warp == 0) {
    const u64 own = (at.index * tiles::kWarp + lane) << rns::kLogTailTile >> 5;
    tail.ending.for_each_input(row, at.polynomial, [&](const u64* limb) { prefetch(limb + own); });
  }
  follow_previous_kernel();
  for (u32 i = warp; i < tail.ending.operands(row); i += blockDim.x / tiles::kWarp) {
    rns::with_arithmetic(tail.limbs[row].arithmetic, [&]<class A>(const A& math) {
      const tiles::Limb<A> limb = tail.limb(row, at, i, math);
      rns::TailProgram<A, kStages> program(tail.pass, limb, at, i, lane, shared);
      run_phases(program);
    });
  }
  __syncthreads();
  tail.template finish<kStages>(row, at, threadIdx.x, blockDim.x, shared);
}

template <class Ending>
void launch_tail(Stream& stream, const rns::Tail<Ending>& tail) {
  with_stages(tail, [&]<u32 kStages>() {
    launch_kernel(stream,
                  {address_of(tail_kernel<Ending, kStages>), tail.warps() * tiles::kWarp,
                   tail.operands * rns::TailShape<kStages>::shared_bytes(), true},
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
