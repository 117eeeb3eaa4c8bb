// What a program without libmgpu would ask of CUDA. Defined only if kHaveKernels.
#pragma once

#include "bench/kernels.hpp"

namespace mgpu::bench {

void cuda_copy(CudaStream stream, void* to, const void* from, u64 bytes);

// Each makes and destroys `count` of them, one at a time.
void cuda_events(int ordinal, u64 count);
void cuda_streams(int ordinal, u64 count);
void cuda_allocations(int ordinal, u64 count, u64 bytes);

}  // namespace mgpu::bench
