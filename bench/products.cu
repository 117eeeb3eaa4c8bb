// How fast a GPU multiplies in a prover's field, with nothing but registers in the way.
#include <cuda_runtime.h>

#include "base/error.hpp"
#include "bench/products.hpp"
#include "math/extension.hpp"
#include "math/montgomery31.hpp"

namespace mgpu::bench {
namespace {

constexpr u32 kProductThreads = 256;
constexpr u32 kProductBlocks = 4096;
constexpr int kProductRounds = 128;

template <class F>
constexpr int kChains = sizeof(typename F::Element) < 32 ? 4 : 1;

// The cheapest kind of product: by a factor that has been prepared.
template <class F>
__global__ void __launch_bounds__(kProductThreads)
    products(const __grid_constant__ F field, typename F::Element* memory) {
  auto* own = memory + blockIdx.x * kProductThreads + threadIdx.x;
  const auto factor = field.prepare(*own);
  typename F::Element x[kChains<F>] = {*own};
  each<kChains<F> - 1>([&](int i) { x[i + 1] = field.add(x[i], x[0]); });
#pragma unroll 2
  for (int round = 0; round < kProductRounds; ++round) {
    each<kChains<F>>([&](int i) { x[i] = field.multiply(x[i], factor); });
  }
  each<kChains<F> - 1>([&](int i) { x[0] = field.add(x[0], x[i + 1]); });
  *own = x[0];
}

template <class F>
double run_products(CudaStream stream, void* memory, const typename F::Word& modulus) {
  cudaSetDevice(stream.ordinal);
  products<<<kProductBlocks, kProductThreads, 0, static_cast<cudaStream_t>(stream.handle)>>>(
      F(typename F::Base(modulus), {3}), static_cast<typename F::Element*>(memory));
  const cudaError_t error = cudaGetLastError();
  if (error != cudaSuccess) fail(MGPU_ERROR_DEVICE, cudaGetErrorString(error));
  return double{kProductBlocks} * kProductThreads * kProductRounds * kChains<F>;
}

template <class Base>
double run_degree(CudaStream stream, void* memory, const typename Base::Word& modulus, u32 degree) {
  if (degree == 1) return run_products<Extension<Base, 1>>(stream, memory, modulus);
  if (degree == 2) return run_products<Extension<Base, 2>>(stream, memory, modulus);
  return run_products<Extension<Base, 4>>(stream, memory, modulus);
}

}  // namespace

double launch_products(CudaStream stream, void* memory, u32 residue_bytes, u32 degree) {
  if (residue_bytes == 4) return run_degree<Montgomery31>(stream, memory, 0x78000001, degree);
  if (residue_bytes == 8) return run_degree<Goldilocks>(stream, memory, 0, degree);
  return run_degree<Montgomery<Uint256>>(stream, memory, {{1, 0, 0, u64{1} << 61}}, degree);
}

}  // namespace mgpu::bench
