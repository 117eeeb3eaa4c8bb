// Launches of the kernels in kernels/poly. The build gives each prime field's a file.
#pragma once

#include "backend/cuda/launch.hpp"
#include "kernels/poly/jobs.hpp"

namespace mgpu::cuda {

struct PolyBlock {
  template <class T>
  struct Registers {
    __device__ __forceinline__ T& operator[](u32 /*thread*/) { return own; }
    T own;
  };

  template <class Body>
  __device__ __forceinline__ void phase(const Body& body) const {
    body(threadIdx.x);
    __syncthreads();
  }

  u64 index;
};

template <class Kernel>
__global__ void __launch_bounds__(Kernel::kThreads)
    poly_kernel(const __grid_constant__ Kernel kernel) {
  extern __shared__ uint4 poly_memory[];
  __builtin_assume(threadIdx.x < Kernel::kThreads);
  follow_previous_kernel();
  kernel.run(PolyBlock{blockIdx.x}, *reinterpret_cast<typename Kernel::Shared*>(poly_memory));
}

template <class Base>
void launch_poly(Stream& stream, poly::KernelOver<Base> any) {
  const auto launch = [&]<class Kernel>(const Kernel* kernel) {
    using Shared = typename Kernel::Shared;
    const u32 shared_bytes = std::is_empty_v<Shared> ? 0 : sizeof(Shared);
    launch_kernel(stream, {address_of(poly_kernel<Kernel>), Kernel::kThreads, shared_bytes, true},
                  kernel->blocks(), 1, kernel);
  };
  std::visit(launch, any.pointer);
}

}  // namespace mgpu::cuda
