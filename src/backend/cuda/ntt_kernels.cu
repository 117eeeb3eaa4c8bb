// Launches of the transform's kernels, and of those that permute.
#include <utility>

#include "backend/cuda/cuda_stream.hpp"
#include "backend/cuda/ntt_shard.hpp"
#include "base/cluster_memory.hpp"
#include "kernels/ntt/catalogue.hpp"
#include "kernels/ntt/permute.hpp"
#include "kernels/ntt/tile_kernels.hpp"

namespace mgpu::cuda {
namespace {

constexpr auto kShardEntries = []<u32... kShard>(std::integer_sequence<u32, kShard...>) {
  return std::array{entry_in_shard<kShard>...};
}(std::make_integer_sequence<u32, kNttShards>());

template <class Program>
__global__ void __launch_bounds__(tiles::kMoveThreads)
    move_kernel(const __grid_constant__ typename Program::Job job) {
  __shared__ typename Program::Shared shared;
  follow_previous_kernel();
  Program::template run<0>(job, blockIdx.x, threadIdx.x, shared);
  if constexpr (Program::kPhases > 1) {
    __syncthreads();
    Program::template run<1>(job, blockIdx.x, threadIdx.x, shared);
  }
}

template <class Job>
void launch_move(Stream& stream, const Job& job) {
  tiles::visit_program(job, [&]<class Program>() {
    launch_kernel(stream, {address_of(move_kernel<Program>), tiles::kMoveThreads, 0, true},
                  Program::tiles(job), 1, &job);
  });
}

class CudaNtt final : public tiles::TileKernels {
 public:
  using TileKernels::TileKernels;

  void permute(Stream& stream, const PermuteJob& job) const override { launch_move(stream, job); }
  void transpose(Stream& stream, const TransposeJob& job) const override {
    launch_move(stream, job);
  }

 private:
  void launch(Stream& stream, const tiles::TileLaunch& call) const override {
    if (tiles::kCatalogue[call.kernel].tile.role == tiles::Role::kTwoPass) {
      const auto& both = *static_cast<const tiles::TwoPass*>(call.work);
      stream.fill(both.counters, 0, both.polynomials * sizeof(u32));
    }
    const KernelEntry& kernel =
        kShardEntries[call.kernel % kNttShards](call.kernel / kNttShards, call.direction);
    launch_kernel(stream, kernel, u64{call.tiles} * kernel.cluster_blocks, call.limb_count,
                  call.work, call.limbs);
  }
};

}  // namespace

std::shared_ptr<const NttKernels> make_ntt_kernels(const DeviceProperties& properties) {
  const tiles::Tuning& tuning = tiles::tuning_for(properties.compute_capability);
  return std::make_shared<CudaNtt>(tiles::Card{
      .tuning = tuning,
      .fast_fp64 = properties.fast_fp64,
      .two_pass = properties.l2_bytes >= 4 * tuning.two_pass_lag_bytes && !properties.portable,
      .shared_bytes = properties.shared_bytes_per_block,
      .multiprocessors = properties.multiprocessors,
      // Whether they gain depends on the card's network, so it must be one that was tuned.
      .clusters = MGPU_CLUSTER_TOOLKIT != 0 && properties.code_architecture >= 90 &&
                  properties.compute_capability == tuning.architecture,
  });
}

}  // namespace mgpu::cuda
