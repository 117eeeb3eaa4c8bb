// CUDA graphs, and the objects that they keep alive.
#pragma once

#include <map>
#include <memory>
#include <mutex>

#include "backend/capture.hpp"
#include "backend/cuda/cuda_device.hpp"

namespace mgpu::cuda {

// Finds the Capture of a capture that is under way, from any of its streams. Thread-safe.
class CaptureRegistry {
 public:
  // For a capture that we began; the caller keeps the result.
  std::shared_ptr<Capture> begin(CaptureId id);
  // A capture that is not known is the caller's, and `graph` comes to own the result.
  std::shared_ptr<Capture> find(CaptureId id, cudaGraph_t graph);

 private:
  void remember(CaptureId id, const std::shared_ptr<Capture>& capture);

  std::mutex mutex_;
  std::map<CaptureId, std::weak_ptr<Capture>> captures_;
};

// Instantiates `graph`, and destroys it. The device is current.
std::unique_ptr<Graph> instantiate(CudaDevice& device, cudaGraph_t graph,
                                   std::shared_ptr<Capture> capture);

}  // namespace mgpu::cuda
