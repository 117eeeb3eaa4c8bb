// Launches the programs that tiles/dispatch.hpp chooses.
#pragma once

#include <algorithm>

#include "backend/cuda/cuda_stream.hpp"
#include "backend/cuda/ntt_kernels.hpp"
#include "backend/cuda/tile_kernel.cuh"
#include "backend/tiles/dispatch.hpp"

namespace mgpu::cuda {

class TileRunner {
 public:
  TileRunner(Stream& stream, const tiles::Abilities& card, std::span<u32> counters)
      : stream_(CudaStream::from(stream)),
        guard_(stream_.gpu()),
        card_(card),
        counters_(counters) {}

  template <class Program, class A>
  void run(const tiles::Pass& pass, const tiles::Limbs<A>& limbs) {
    using S = typename Program::Shape;
    launch(pass_kernel<Program>, {pass.tiles<S>(), limbs.count}, S::kThreads, S::shared_bytes(),
           card_.early_launch, pass, limbs);
  }

  template <class First, class Second, class A>
  bool run_chain(const tiles::Chain& chain, const tiles::Limbs<A>& limbs) {
    if (chain.polynomials > counters_.size()) return false;
    stream_.fill(counters_.data(), 0, chain.polynomials * sizeof(u32));
    launch(chain_kernel<First, Second>, chain.blocks(), First::Shape::kThreads,
           std::max(First::Shape::shared_bytes(), Second::Shape::shared_bytes()), false, chain,
           limbs, counters_.data());
    return true;
  }

 private:
  template <class... Parameters>
  void launch(void (*kernel)(Parameters...), dim3 grid, u32 threads, u32 shared_bytes, bool early,
              const std::type_identity_t<Parameters>&... arguments) {
    const void* pointers[] = {&arguments...};
    launch_untyped(reinterpret_cast<const void*>(kernel), {grid, threads, shared_bytes}, early,
                   const_cast<void**>(pointers));
  }

  // An `early` kernel may start before the one ahead of it has ended.
  [[gnu::noinline]] void launch_untyped(const void* kernel, cudaLaunchConfig_t config, bool early,
                                        void** arguments) {
    constexpr size_t kSharedWithoutAsking = 48 << 10;
    if (config.dynamicSmemBytes > kSharedWithoutAsking) {
      check(cudaFuncSetAttribute(kernel, cudaFuncAttributeMaxDynamicSharedMemorySize,
                                 static_cast<int>(config.dynamicSmemBytes)),
            "give a transform its shared memory");
    }
    cudaLaunchAttribute attribute = {.id = cudaLaunchAttributeProgrammaticStreamSerialization};
    attribute.val.programmaticStreamSerializationAllowed = 1;
    config.stream = stream_.handle();
    config.attrs = &attribute;
    config.numAttrs = early ? 1 : 0;
    check(cudaLaunchKernelExC(&config, kernel, arguments), "launch a transform");
  }

  CudaStream& stream_;
  DeviceGuard guard_;
  const tiles::Abilities& card_;
  std::span<u32> counters_;
};

template <class A>
void launch_transform(Stream& stream, const tiles::Abilities& card, const NttJob& job) {
  TileRunner runner(stream, card, job.counters);
  tiles::run_job<A>(runner, card, job);
}

}  // namespace mgpu::cuda
