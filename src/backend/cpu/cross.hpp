// This backend's cross kernels.
#pragma once

#include <memory>

namespace mgpu {
class CrossKernels;
}

namespace mgpu::cpu {

std::shared_ptr<const CrossKernels> make_cross_kernels();

}  // namespace mgpu::cpu
