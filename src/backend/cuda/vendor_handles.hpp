// One stream's cuBLAS, cuBLASLt and cuDNN handles. The libraries are loaded on first use.
#pragma once

#include <array>
#include <mutex>

#include "backend/cuda/api.hpp"
#include "backend/stream.hpp"

namespace mgpu::cuda {

// The stream's device is current in every call.
class VendorHandles {
 public:
  // The handle, bound to the stream. Making one allocates, so it is refused when `capturing`.
  void* get(VendorLibrary library, cudaStream_t stream, bool capturing);
  void destroy_all() noexcept;

 private:
  struct Slot {
    void* handle = nullptr;
    int (*destroy)(void*) = nullptr;
  };

  std::mutex mutex_;
  std::array<Slot, 3> slots_;
};

}  // namespace mgpu::cuda
