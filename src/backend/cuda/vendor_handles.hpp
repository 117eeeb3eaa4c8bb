// One stream's cuBLAS, cuBLASLt and cuDNN handles. The libraries are loaded on first use.
#pragma once

#include <array>
#include <memory>
#include <mutex>

#include "backend/cuda/api.hpp"
#include "backend/stream.hpp"

namespace mgpu::cuda {

// Destroying a handle synchronizes its GPU, which spoils every capture there, on any thread. So
// handles last as long as the process, and pass from a stream that is gone to a later one.
class VendorHandles {
 public:
  // The handle, bound to the stream, whose device is current. Making one allocates, so it is
  // refused when `capturing`.
  void* get(VendorLibrary library, cudaStream_t stream, bool capturing);

 private:
  std::mutex mutex_;
  std::array<std::shared_ptr<void>, 3> handles_;
};

}  // namespace mgpu::cuda
