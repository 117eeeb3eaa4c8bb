// Launches of the matrix kernels, and of the one that spreads coefficients.
#include <array>
#include <utility>

#include "backend/cuda/cuda_device.hpp"
#include "backend/cuda/lde_shard.hpp"
#include "kernels/lde/matrix_kernels.hpp"
#include "kernels/lde/spread.hpp"

namespace mgpu::cuda {
namespace {

constexpr u32 kSpreadThreads = 128;

constexpr auto kLdeEntries = []<u32... kShard>(std::integer_sequence<u32, kShard...>) {
  return std::array{lde_entry_in_shard<kShard>...};
}(std::make_integer_sequence<u32, kLdeShards>());

template <class Word>
__global__ void __launch_bounds__(kSpreadThreads)
    spread_kernel(const __grid_constant__ lde::Spread<Word> body) {
  const u64 thread = u64{blockIdx.x} * kSpreadThreads + threadIdx.x;
  follow_previous_kernel();
  if (thread < body.threads()) body.run(thread);
}

class CudaLde final : public lde::MatrixKernels {
 public:
  using MatrixKernels::MatrixKernels;

  void spread(Stream& stream, const SpreadJob& job) const override {
    visit_word(job.element_bytes, [&]<class Word>() {
      const lde::Spread<Word> body(job);
      launch_kernel(stream, {address_of(spread_kernel<Word>), kSpreadThreads, 0, true},
                    divide_up(body.threads(), kSpreadThreads), 1, &body);
    });
  }

 private:
  void launch(Stream& stream, u32 kernel, u32 blocks, const void* pass) const override {
    launch_kernel(stream, kLdeEntries[kernel % kLdeShards](kernel / kLdeShards), blocks, 1, pass);
  }
};

}  // namespace

std::shared_ptr<const LdeKernels> make_lde_kernels(const DeviceProperties& properties) {
  return std::make_shared<CudaLde>(
      lde::Card{properties.shared_bytes_per_block, properties.multiprocessors});
}

}  // namespace mgpu::cuda
