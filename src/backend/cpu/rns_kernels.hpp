// The RNS kernels of a CPU device.
#pragma once

#include <memory>

#include "backend/device.hpp"

namespace mgpu::cpu {

std::shared_ptr<const RnsKernels> make_rns_kernels();

}  // namespace mgpu::cpu
