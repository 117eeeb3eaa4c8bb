// The memory that the library has handed out, by address.
#pragma once

#include <map>
#include <memory>
#include <mutex>
#include <optional>
#include <vector>

#include "backend/buffer.hpp"

namespace mgpu {

struct Allocation {
  void* address = nullptr;
  u64 bytes = 0;
  bool callers = false;                  // the caller's to free, and not scratch
  std::shared_ptr<const Buffer> buffer;  // null if it is from the stream-ordered pool
};

// Thread-safe.
class Allocations {
 public:
  void add(const Allocation& allocation);
  // Removes the allocation that starts at `address`, if there is one and `callers` matches.
  std::optional<Allocation> remove(const void* address, bool callers);
  std::vector<Allocation> remove_all_callers();

  // How many bytes lie between `pointer` and the end of its allocation; 0 if it is in none.
  [[nodiscard]] u64 bytes_from(const void* pointer) const;
  // Whether any of the bytes is in an allocation. They do not wrap around.
  [[nodiscard]] bool touches(const void* pointer, u64 bytes) const;
  [[nodiscard]] u64 count_callers() const;

 private:
  mutable std::mutex mutex_;
  std::map<const void*, Allocation> by_address_;
};

}  // namespace mgpu
