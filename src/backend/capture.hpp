// What a graph needs besides its nodes, collected while it is captured.
#pragma once

#include <map>
#include <memory>
#include <mutex>
#include <set>
#include <vector>

#include "backend/usage.hpp"
#include "kernels/fault_sink.hpp"

namespace mgpu {

class Buffer;
class Stream;

// Lives as long as the graph does. Thread-safe.
class Capture {
 public:
  // `ours` tells a capture that Stream::begin_capture began from one that the caller began.
  explicit Capture(bool ours) : ours_(ours) {}
  [[nodiscard]] bool ours() const { return ours_; }

  void keep(std::shared_ptr<const void> owner);

  // Scratch that a stream is done with can serve the same stream later in the graph.
  void return_scratch(const Stream& stream, std::shared_ptr<const Buffer> scratch);
  std::shared_ptr<const Buffer> reuse_scratch(const Stream& stream, u64 bytes);

  // Where the graph's kernels report, whichever stream it is launched on.
  FaultSink fault_sink(Stream& stream);
  void count_sent(const std::shared_ptr<Usage>& sender, u64 bytes);
  // Does the books for one launch.
  void launched_on(Stream& stream);

 private:
  struct Spare {
    void* stream;
    std::shared_ptr<const Buffer> scratch;
  };

  bool ours_;
  std::mutex mutex_;
  std::set<std::shared_ptr<const void>> owners_;
  std::vector<Spare> spares_;
  std::map<std::shared_ptr<Usage>, u64> bytes_sent_;
  std::shared_ptr<const FaultSink> faults_;
};

}  // namespace mgpu
