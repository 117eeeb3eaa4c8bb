// Long-lived memory, such as a plan's tables. For temporaries, see runtime/scratch.hpp.
#pragma once

#include <memory>

#include "backend/device.hpp"

namespace mgpu {

// Counted in its device's usage and cap. It can be made and dropped while any stream is being
// captured, dropped without waiting while work that uses it is queued, and kept after its
// context is gone. A graph needs Stream::keep_alive.
class Buffer : Immovable {
 public:
  // Blocking. The contents are undefined; upload_buffer in runtime/memory.hpp fills them.
  Buffer(Device& device, u64 bytes, Placement placement = Placement::kDevice);
  // Blocking. Host memory of the caller's, which is pinned meanwhile. Dropping it may block.
  Buffer(Device& device, void* host, u64 bytes);
  ~Buffer();

  [[nodiscard]] void* data() const { return memory_.get(); }
  template <class T>
  [[nodiscard]] T* as() const {
    return static_cast<T*>(data());
  }
  [[nodiscard]] u64 bytes() const { return bytes_; }

 private:
  void uncount();

  std::shared_ptr<Usage> usage_;
  u64 bytes_;
  Placement placement_;
  std::shared_ptr<void> memory_;
};

}  // namespace mgpu
