#include "backend/cuda/cuda_device.hpp"
#include "backend/cuda/key_switch_kernels.cuh"

namespace mgpu::cuda {
namespace {

constexpr u32 kConvertThreads = 128;

template <class Kernel>
__global__ void __launch_bounds__(kConvertThreads, Kernel::kBlocksPerSm)
    convert_kernel(const __grid_constant__ Kernel kernel) {
  follow_previous_kernel();
  const u64 thread = u64{blockIdx.x} * kConvertThreads + threadIdx.x;
  if (thread < kernel.grid.threads) kernel.run(blockIdx.y, thread);
}

template <u32 kLogN, class S>
__global__ void __launch_bounds__(S::kThreads, S::kBlocksPerSm)
    head_kernel(const __grid_constant__ rns::Head head) {
  __builtin_assume(threadIdx.x < S::kThreads);
  const rns::HeadBlock<kLogN> block(head, blockIdx.y, blockIdx.x);
  follow_previous_kernel();
  if (block.idle()) return;
  rns::with_arithmetic(head.limbs[blockIdx.y].arithmetic, [&]<class A>(const A& math) {
    const tiles::Limb<A> limb = block.limb(math);
    rns::HeadProgram<A, kLogN> program(block, limb, threadIdx.x, tile_memory());
    run_phases(program);
  });
}

}  // namespace

void CudaKeySwitchKernels::convert(Stream& stream, const rns::Convert& kernel,
                                   u32 most_sources) const {
  with_tensor_convert(kernel, most_sources, [&]<class Kernel>(const Kernel& own) {
    launch_kernel(stream, {address_of(convert_kernel<Kernel>), kConvertThreads, 0, true},
                  divide_up(own.grid.threads, kConvertThreads), own.grid.rows, &own);
  });
}

void CudaKeySwitchKernels::launch(Stream& stream, const rns::Head& head) const {
  with_log_n(head, [&]<u32 kLogN>() {
    using S = rns::HeadShape<kLogN>;
    launch_kernel(stream, {address_of(head_kernel<kLogN, S>), S::kThreads, S::shared_bytes(), true},
                  rns::HeadBlock<kLogN>::count(head), head.rows, &head);
  });
}

std::shared_ptr<const KeySwitchKernels> make_key_switch_kernels() {
  return std::make_shared<CudaKeySwitchKernels>();
}

}  // namespace mgpu::cuda
