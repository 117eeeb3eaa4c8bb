#include "backend/cpu/queue.hpp"

#include <algorithm>
#include <utility>

namespace mgpu::cpu {
namespace {

constexpr u64 kMaxQueuedTasks = 4096;

thread_local bool is_queue_thread = false;

}  // namespace

bool Fence::passed() const {
  if (!queue) return true;
  const std::scoped_lock lock(queue->mutex_);
  return queue->finished_ >= tasks;
}

void Fence::wait() const {
  if (!queue) return;
  std::unique_lock lock(queue->mutex_);
  while (queue->finished_ < tasks) {
    queue->next_wake_ = std::min(queue->next_wake_, tasks);
    queue->progressed_.wait(lock);
  }
}

void Queue::push(Task task) {
  std::unique_lock lock(mutex_);
  if (!thread_.joinable()) thread_ = std::thread([this] { run(); });
  tasks_.push_back(std::move(task));
  const u64 submitted = ++submitted_;
  const bool full = tasks_.size() > kMaxQueuedTasks && !is_queue_thread;
  lock.unlock();
  pushed_.notify_one();
  if (full) Fence{shared_from_this(), submitted - kMaxQueuedTasks / 2}.wait();
}

void Queue::hold(const std::shared_ptr<const void>& owner) {
  const std::scoped_lock lock(mutex_);
  if (finished_ == submitted_) return;
  tasks_.emplace_back([owner] {});
  ++submitted_;
}

Fence Queue::fence() {
  const std::scoped_lock lock(mutex_);
  return {shared_from_this(), submitted_};
}

void Queue::rethrow_error() {
  const std::scoped_lock lock(mutex_);
  if (error_) std::rethrow_exception(std::exchange(error_, nullptr));
}

void Queue::close() {
  {
    const std::scoped_lock lock(mutex_);
    closing_ = true;
  }
  pushed_.notify_one();
  if (thread_.joinable()) thread_.join();
}

bool Queue::on_queue_thread() { return is_queue_thread; }

void Queue::run() {
  is_queue_thread = true;
  std::unique_lock lock(mutex_);
  for (;;) {
    pushed_.wait(lock, [&] { return closing_ || !tasks_.empty(); });
    if (tasks_.empty()) return;
    Task task = std::move(tasks_.front());
    tasks_.pop_front();
    lock.unlock();
    std::exception_ptr error;
    try {
      task();
    } catch (...) {
      error = std::current_exception();
    }
    task = nullptr;  // what it owns is gone before anyone learns that it has finished
    lock.lock();
    if (!error_) error_ = std::move(error);
    if (++finished_ >= next_wake_) {
      next_wake_ = ~u64{0};
      progressed_.notify_all();
    }
  }
}

}  // namespace mgpu::cpu
