// The transform's kernels on a GPU.
#pragma once

#include <memory>

#include "backend/device.hpp"
#include "backend/ntt_kernels.hpp"

namespace mgpu::cuda {

std::shared_ptr<const NttKernels> make_ntt_kernels(const DeviceProperties& properties);

}  // namespace mgpu::cuda
