// The one way in which kernels are launched.
#pragma once

#include "base/types.hpp"

namespace mgpu {
class Stream;
}

namespace mgpu::cuda {

struct KernelEntry {
  const void* function;
  u32 threads;
  u32 shared_bytes = 0;
  // It calls follow_previous_kernel before it touches data, and so may start early.
  bool follows = false;
  u32 cluster_blocks = 1;
};

template <class... Parameters>
const void* address_of(void (*kernel)(Parameters...)) {
  return reinterpret_cast<const void*>(kernel);
}

// The kernel has up to two parameters, which are copied from `first` and `second`.
void launch_kernel(Stream& stream, const KernelEntry& kernel, u64 blocks, u32 rows,
                   const void* first, const void* second = nullptr);

// The architecture whose source the current GPU runs, such as 80 for sm_80's PTX on any card; 0 if
// the build has none for it. A feature that needs code in the kernels must be chosen by this.
u32 loaded_architecture();

#ifdef __CUDACC__
// From sm_90 on, a kernel may be launched as the last blocks of the one before it end.
__device__ __forceinline__ void follow_previous_kernel() {
#if __CUDA_ARCH__ >= 900
  cudaGridDependencySynchronize();
#endif
}

// Lets the next kernel in even earlier, once all blocks of this one have started. Large blocks that
// come in like this crowd onto a few SMs.
__device__ __forceinline__ void admit_next_kernel() {
#if __CUDA_ARCH__ >= 900
  cudaTriggerProgrammaticLaunchCompletion();
#endif
}
#endif

}  // namespace mgpu::cuda
