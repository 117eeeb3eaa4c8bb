#include <mgpu/carver.hpp>

#include "tests/runtime/kernels.hpp"

namespace mgpu::test {
namespace {

__global__ void slow_increment(u64* words) {
  constexpr long long kCycles = 5'000'000;
  for (const long long start = clock64(); clock64() - start < kCycles;) {
  }
  ++words[threadIdx.x];
}

__global__ void carved_reverse(u64* words) {
  auto shared = Carver::dynamic_shared();
  char* ones = shared.take<char>(blockDim.x);
  u64* held = shared.take<u64>(blockDim.x, 128);
  held[threadIdx.x] = words[threadIdx.x];
  ones[threadIdx.x] = 1;
  __syncthreads();
  const u32 mirror = blockDim.x - 1 - threadIdx.x;
  words[threadIdx.x] = held[mirror] * ones[mirror] + reinterpret_cast<std::uintptr_t>(held) % 128;
}

}  // namespace

void launch_slow_increment(cudaStream_t stream, u64* words, u32 count) {
  slow_increment<<<1, count, 0, stream>>>(words);
}

void launch_carved_reverse(cudaStream_t stream, u64* words, u32 count) {
  const std::size_t bytes = CarverSize().add<char>(count).add<u64>(count, 128).bytes();
  carved_reverse<<<1, count, bytes, stream>>>(words);
}

}  // namespace mgpu::test
