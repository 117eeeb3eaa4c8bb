// Temporary device memory, in stream order.
#pragma once

#include "runtime/allocations.hpp"

namespace mgpu {

enum class Wipe { kNo, kYes };

// Valid for the work that is queued on `stream` while the object lives. Another stream may use it
// after waiting for that one, which in turn waits for it before the object dies. It is aligned to
// 256 bytes, counts against the cap, and can be touched by every device that reaches this one.
// Under capture it belongs to the graph.
class Scratch {
 public:
  // No bytes, and a null pointer.
  Scratch() = default;
  // With Wipe::kYes it is zeroed before it is released.
  Scratch(Stream& stream, u64 bytes, Wipe wipe = Wipe::kNo);
  Scratch(Scratch&& other) noexcept { swap(other); }
  Scratch& operator=(Scratch&& other) noexcept {
    Scratch(std::move(other)).swap(*this);
    return *this;
  }
  ~Scratch();

  [[nodiscard]] void* data() const { return allocation_.address; }
  template <class T>
  [[nodiscard]] T* as() const {
    return static_cast<T*>(data());
  }
  [[nodiscard]] u64 bytes() const { return allocation_.bytes; }

 private:
  void swap(Scratch& other) noexcept {
    std::swap(stream_, other.stream_);
    std::swap(allocation_, other.allocation_);
    std::swap(wipe_, other.wipe_);
  }

  Stream* stream_ = nullptr;
  Allocation allocation_;
  Wipe wipe_ = Wipe::kNo;
};

}  // namespace mgpu
