// Launches of the kernels in kernels/keyswitch. They are spread over files to compile side by side.
#pragma once

#include "backend/cuda/ntt_shard.cuh"
#include "kernels/keyswitch/jobs.hpp"

namespace mgpu::cuda {

class CudaKeySwitchKernels final : public KeySwitchKernels {
 public:
  void launch(Stream& stream, const rns::Head& head) const override;
  void launch(Stream& stream, const rns::Tail<rns::KeyProduct>& tail) const override;
  void launch(Stream& stream, const rns::Tail<rns::AddScaled>& tail) const override;
  void convert(Stream& stream, const rns::Convert& kernel, u32 most_sources) const override;
};

}  // namespace mgpu::cuda
