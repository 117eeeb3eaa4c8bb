#include "backend/cpu/memory_pool.hpp"

namespace mgpu::cpu {
namespace {

// Beyond either of these, a request that no idle block fits first frees the idle ones.
constexpr u64 kMaxIdleBytes = u64{256} << 20;
constexpr u64 kMaxIdleBlocks = 1024;

}  // namespace

void* MemoryPool::allocate(const Queue& queue, u64 bytes) {
  const std::scoped_lock lock(mutex_);
  auto [fit, end] = idle_.equal_range(bytes);
  while (fit != end && fit->second.last_use.queue.get() != &queue &&
         !fit->second.last_use.passed()) {
    ++fit;
  }
  Block block;
  if (fit != end) {
    block = {fit->second.memory, bytes, {}};
  } else {
    if (idle_bytes_ > kMaxIdleBytes || idle_.size() > kMaxIdleBlocks) drop_finished_blocks();
    block = {machine_.allocate(bytes, MemoryOwner{device_, true}), bytes, {}};
    ++usage_.driver_allocations;
    fit = end = idle_.end();
  }
  void* memory = block.memory.get();
  live_.emplace(memory, std::move(block));
  live_bytes_ += bytes;
  if (fit != end) {
    idle_.erase(fit);
    idle_bytes_ -= bytes;
  }
  return memory;
}

void MemoryPool::release(Queue& queue, void* memory) {
  const std::scoped_lock lock(mutex_);
  const auto live = live_.find(memory);
  const u64 bytes = live->second.bytes;
  idle_.emplace(bytes, Block{live->second.memory, bytes, queue.fence()});
  live_.erase(live);
  live_bytes_ -= bytes;
  idle_bytes_ += bytes;
}

void MemoryPool::trim() {
  const std::scoped_lock lock(mutex_);
  drop_finished_blocks();
}

u64 MemoryPool::reserved_bytes() const {
  const std::scoped_lock lock(mutex_);
  return live_bytes_ + idle_bytes_;
}

void MemoryPool::drop_finished_blocks() {
  std::erase_if(idle_, [&](const auto& entry) {
    const bool finished = entry.second.last_use.passed();
    if (finished) idle_bytes_ -= entry.first;
    return finished;
  });
}

}  // namespace mgpu::cpu
