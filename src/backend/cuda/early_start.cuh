// Programmatic dependent launch, as a kernel sees it.
#pragma once

namespace mgpu::cuda {

// On Hopper a kernel may start while the one before it drains. It must wait here before it touches
// data, and it lets the next one start in turn.
__device__ __forceinline__ void follow_previous_kernel() {
#if __CUDA_ARCH__ >= 900
  cudaTriggerProgrammaticLaunchCompletion();
  cudaGridDependencySynchronize();
#endif
}

}  // namespace mgpu::cuda
