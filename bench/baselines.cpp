#include "bench/baselines.hpp"

#include <cuda_runtime_api.h>

#include <stdexcept>

namespace mgpu::bench {
namespace {

void ensure_cuda(cudaError_t error) {
  if (error != cudaSuccess) throw std::runtime_error(cudaGetErrorString(error));
}

}  // namespace

void cuda_copy(CudaStream stream, void* to, const void* from, u64 bytes) {
  ensure_cuda(cudaSetDevice(stream.ordinal));
  ensure_cuda(cudaMemcpyAsync(to, from, bytes, cudaMemcpyDefault,
                              static_cast<cudaStream_t>(stream.handle)));
}

void cuda_events(int ordinal, u64 count) {
  ensure_cuda(cudaSetDevice(ordinal));
  for (u64 i = 0; i < count; ++i) {
    cudaEvent_t event = nullptr;
    ensure_cuda(cudaEventCreateWithFlags(&event, cudaEventDisableTiming));
    ensure_cuda(cudaEventDestroy(event));
  }
}

void cuda_streams(int ordinal, u64 count) {
  ensure_cuda(cudaSetDevice(ordinal));
  for (u64 i = 0; i < count; ++i) {
    cudaStream_t stream = nullptr;
    ensure_cuda(cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking));
    ensure_cuda(cudaStreamDestroy(stream));
  }
}

void cuda_allocations(int ordinal, u64 count, u64 bytes) {
  ensure_cuda(cudaSetDevice(ordinal));
  for (u64 i = 0; i < count; ++i) {
    void* memory = nullptr;
    ensure_cuda(cudaMalloc(&memory, bytes));
    ensure_cuda(cudaFree(memory));
  }
}

}  // namespace mgpu::bench
