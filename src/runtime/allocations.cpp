#include "runtime/allocations.hpp"

#include <algorithm>

#include "runtime/footprint.hpp"

namespace mgpu {

void Allocations::add(const Allocation& allocation) {
  const std::scoped_lock lock(mutex_);
  by_address_.emplace(allocation.address, allocation);
}

std::optional<Allocation> Allocations::remove(const void* address, bool callers) {
  const std::scoped_lock lock(mutex_);
  const auto found = by_address_.find(address);
  if (found == by_address_.end() || found->second.callers != callers) return std::nullopt;
  return std::move(by_address_.extract(found).mapped());
}

std::vector<Allocation> Allocations::remove_all_callers() {
  const std::scoped_lock lock(mutex_);
  std::vector<Allocation> removed;
  for (const auto& [address, allocation] : by_address_) {
    if (allocation.callers) removed.push_back(allocation);
  }
  for (const Allocation& allocation : removed) by_address_.erase(allocation.address);
  return removed;
}

u64 Allocations::bytes_from(const void* pointer) const {
  const std::scoped_lock lock(mutex_);
  const auto after = by_address_.upper_bound(pointer);
  if (after == by_address_.begin()) return 0;
  const Allocation& allocation = std::prev(after)->second;
  const u64 offset = reinterpret_cast<std::uintptr_t>(pointer) -
                     reinterpret_cast<std::uintptr_t>(allocation.address);
  return offset < allocation.bytes ? allocation.bytes - offset : 0;
}

bool Allocations::touches(const void* pointer, u64 bytes) const {
  const std::scoped_lock lock(mutex_);
  const auto after = by_address_.lower_bound(static_cast<const char*>(pointer) + bytes);
  if (after == by_address_.begin()) return false;
  const Allocation& last = std::prev(after)->second;
  return overlap(last.address, last.bytes, pointer, bytes);
}

u64 Allocations::count_callers() const {
  const std::scoped_lock lock(mutex_);
  return std::ranges::count_if(by_address_, [](const auto& entry) { return entry.second.callers; });
}

}  // namespace mgpu
