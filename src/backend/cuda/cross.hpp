// This backend's cross kernels.
#pragma once

#include <memory>

namespace mgpu {
class CrossKernels;
}

namespace mgpu::cuda {

std::shared_ptr<const CrossKernels> make_cross_kernels();

}  // namespace mgpu::cuda
