#include <stdexcept>

#include "kernel.hpp"

namespace {

__global__ void negate(Words words) {
  const uint64_t i = uint64_t{blockIdx.x} * blockDim.x + threadIdx.x;
  if (i < words.count) words.data[i] = -words.data[i];
}

}  // namespace

void negate_on_gpu(int cuda_ordinal, void* cuda_stream, Words words) {
  constexpr unsigned kThreads = 256;
  cudaSetDevice(cuda_ordinal);
  negate<<<words.count / kThreads + 1, kThreads, 0, static_cast<cudaStream_t>(cuda_stream)>>>(
      words);
  if (const cudaError_t error = cudaGetLastError(); error != cudaSuccess) {
    throw std::runtime_error(cudaGetErrorString(error));
  }
}
