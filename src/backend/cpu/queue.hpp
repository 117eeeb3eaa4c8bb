// The asynchronous queue behind a CPU stream: one thread that runs tasks in order.
#pragma once

#include <condition_variable>
#include <deque>
#include <exception>
#include <functional>
#include <memory>
#include <mutex>
#include <thread>

#include "math/portable.hpp"

namespace mgpu::cpu {

using Task = std::function<void()>;
class Queue;

// The tasks that a queue had been given at some moment. An empty fence has passed.
struct Fence {
  std::shared_ptr<Queue> queue;
  u64 tasks = 0;

  [[nodiscard]] bool passed() const;
  void wait() const;
};

class Queue : public std::enable_shared_from_this<Queue> {
 public:
  // Blocks while the queue is very long, as a GPU's does.
  void push(Task task);
  // Keeps `owner` until the tasks pushed so far are done. Never blocks.
  void hold(const std::shared_ptr<const void>& owner);
  Fence fence();
  // Throws the first exception that a task let out, once.
  void rethrow_error();
  // Finishes the tasks and ends the thread. Fences stay valid.
  void close();

  // Whether the caller is some queue's thread, which must not wait for queues.
  static bool on_queue_thread();

 private:
  friend struct Fence;
  void run();

  std::mutex mutex_;
  std::condition_variable pushed_;
  std::condition_variable progressed_;
  std::deque<Task> tasks_;
  u64 submitted_ = 0;
  u64 finished_ = 0;
  u64 next_wake_ = ~u64{0};  // the earliest count of finished tasks that somebody waits for
  bool closing_ = false;
  std::exception_ptr error_;
  std::thread thread_;  // started by the first task
};

}  // namespace mgpu::cpu
