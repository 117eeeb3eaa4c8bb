// The RNS kernels of a GPU.
#pragma once

#include <memory>

#include "backend/device.hpp"

namespace mgpu::cuda {

std::shared_ptr<const RnsKernels> make_rns_kernels();

}  // namespace mgpu::cuda
