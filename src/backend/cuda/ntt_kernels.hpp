// The transform's kernels on a GPU.
#pragma once

#include <memory>

#include "backend/device.hpp"
#include "backend/tiles/schedule.hpp"

namespace mgpu::cuda {

std::shared_ptr<const NttKernels> make_ntt_kernels(const DeviceProperties& properties);

// Defined in tile_runner.cuh, and compiled apart for each arithmetic.
template <class A>
void launch_transform(Stream& stream, const tiles::Abilities& card, const NttJob& job);

}  // namespace mgpu::cuda
