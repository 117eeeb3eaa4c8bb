// The GPU's matrix kernels, for a CPU device. They run at once, on the caller's thread.
#pragma once

#include <functional>
#include <memory>

#include "kernels/lde/matrix_kernels.hpp"

namespace mgpu::test {

// `launched` is told the index of each kernel in the catalogue.
std::shared_ptr<const LdeKernels> stepped_matrix_kernels(const lde::Card& card,
                                                         std::function<void(u32)> launched);

}  // namespace mgpu::test
