#include "backend/cuda/cuda_stream.hpp"
#include "backend/cuda/launch.hpp"
#include "base/bits.hpp"
#include "base/error.hpp"

namespace mgpu::cuda {
namespace {

constexpr u32 kSharedWithoutAsking = 47 << 10;  // of 48 KiB, some of which may be static

// Every file is compiled for the same architectures, so this kernel speaks for all.
__global__ void witness_kernel() {}

}  // namespace

void launch_kernel(Stream& any_stream, const KernelEntry& kernel, u64 blocks, u32 rows,
                   const void* first, const void* second) {
  require(blocks < pow2(31), "The call needs ", blocks, " blocks of threads; split the batch.");
  const CudaStream& stream = CudaStream::from(any_stream);
  const DeviceGuard guard(stream.gpu());
  if (kernel.shared_bytes > kSharedWithoutAsking) {
    check(cudaFuncSetAttribute(kernel.function, cudaFuncAttributeMaxDynamicSharedMemorySize,
                               static_cast<int>(kernel.shared_bytes)),
          "give a kernel its shared memory");
  }
  cudaLaunchAttribute attributes[2] = {};
  u32 count = 0;
  // In a graph it may come to follow a kernel of another GPU, which CUDA does not define. The
  // caller can draw any GPU into a capture unseen.
  if (kernel.follows && stream.properties().code_architecture >= 90 &&
      (stream.gpu().alone || !stream.capturing())) {
    attributes[count].id = cudaLaunchAttributeProgrammaticStreamSerialization;
    attributes[count++].val.programmaticStreamSerializationAllowed = 1;
  }
  if (kernel.cluster_blocks > 1) {
    attributes[count].id = cudaLaunchAttributeClusterDimension;
    attributes[count++].val.clusterDim = {kernel.cluster_blocks, 1, 1};
  }
  const cudaLaunchConfig_t config = {.gridDim = {static_cast<u32>(blocks), rows},
                                     .blockDim = {kernel.threads},
                                     .dynamicSmemBytes = kernel.shared_bytes,
                                     .stream = stream.handle(),
                                     .attrs = attributes,
                                     .numAttrs = count};
  const void* arguments[] = {first, second};
  check(cudaLaunchKernelExC(&config, kernel.function, const_cast<void**>(arguments)),
        "launch a kernel");
}

u32 loaded_architecture() {
  cudaFuncAttributes attributes{};
  return succeeded(cudaFuncGetAttributes(&attributes, witness_kernel)) ? attributes.ptxVersion : 0;
}

}  // namespace mgpu::cuda
