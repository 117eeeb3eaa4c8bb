// A thread-safe stack of idle objects, each held by a smart pointer.
#pragma once

#include <atomic>
#include <mutex>
#include <thread>
#include <utility>
#include <vector>

namespace mgpu {

template <class Pointer>
class Pool {
 public:
  // The object that was put last, or null.
  Pointer take() {
    const std::scoped_lock lock(lock_);
    if (idle_.empty()) return nullptr;
    Pointer object = std::move(idle_.back());
    idle_.pop_back();
    return object;
  }

  void put(Pointer object) {
    const std::scoped_lock lock(lock_);
    if (!closed_) idle_.push_back(std::move(object));
  }

  std::vector<Pointer> take_all() {
    const std::scoped_lock lock(lock_);
    return std::exchange(idle_, {});
  }

  // Drops the idle objects, and those that are put from now on.
  void close() {
    std::vector<Pointer> dropped;
    const std::scoped_lock lock(lock_);
    closed_ = true;
    dropped.swap(idle_);
  }

  [[nodiscard]] std::size_t size() {
    const std::scoped_lock lock(lock_);
    return idle_.size();
  }

 private:
  // It is held for a few instructions, which a mutex would cost more than.
  class SpinLock {
   public:
    void lock() {
      while (held_.test_and_set(std::memory_order_acquire)) std::this_thread::yield();
    }
    void unlock() { held_.clear(std::memory_order_release); }

   private:
    std::atomic_flag held_;
  };

  SpinLock lock_;
  bool closed_ = false;
  std::vector<Pointer> idle_;
};

}  // namespace mgpu
