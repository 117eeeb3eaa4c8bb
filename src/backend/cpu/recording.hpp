// A capture on CPU streams: kernels and the order among them.
#pragma once

#include <atomic>
#include <memory>
#include <mutex>
#include <set>
#include <vector>

#include "backend/capture.hpp"
#include "backend/cpu/machine.hpp"
#include "backend/stream.hpp"

namespace mgpu::cpu {

using NodeSet = std::set<u32>;

class Recording {
 public:
  struct Node {
    Task kernel;
    NodeSet after;
  };

  [[nodiscard]] bool open() const { return open_; }
  [[nodiscard]] const std::shared_ptr<Capture>& capture() const { return capture_; }

  u32 add(Task kernel, NodeSet after);
  // Ends the capture. As in CUDA, it fails unless every node comes before one of `last`.
  std::unique_ptr<Graph> finish(const NodeSet& last, Machine& machine);

 private:
  std::atomic<bool> open_{true};
  std::shared_ptr<Capture> capture_ = std::make_shared<Capture>(true);
  std::mutex mutex_;
  std::vector<Node> nodes_;
};

}  // namespace mgpu::cpu
