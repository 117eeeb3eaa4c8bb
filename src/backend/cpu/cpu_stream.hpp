// A stream on a CPU device.
#pragma once

#include <chrono>
#include <memory>
#include <mutex>
#include <random>

#include "backend/cpu/cpu_device.hpp"
#include "backend/cpu/queue.hpp"
#include "backend/cpu/recording.hpp"
#include "backend/stream.hpp"

namespace mgpu::cpu {

class CpuStream final : public Stream {
 public:
  // `number` tells the device's streams apart when delays are drawn.
  CpuStream(CpuDevice& device, u64 number);
  ~CpuStream() override;

  static CpuStream& from(Stream& stream) { return static_cast<CpuStream&>(stream); }

  // Queues a kernel. Under capture it runs at every launch of the graph, so it must not use up its
  // captures. An exception from it comes out of the next synchronisation.
  void enqueue(Task kernel);
  // Shares body(begin, end) among the device's threads, at least `grain` of `count` at a time.
  void enqueue_loop(u64 count, u64 grain, std::function<void(u64, u64)> body) {
    enqueue([count, grain, body = std::move(body), &pool = threads()] {
      pool.parallel_for(count, grain, body);
    });
  }
  [[nodiscard]] ThreadPool& threads() const { return cpu_device_.threads(); }
  [[nodiscard]] Fence fence() const { return queue_->fence(); }

  [[nodiscard]] void* native() const override { return queue_.get(); }
  void copy(void* to, const void* from, u64 bytes) override;
  void copy_block(const BlockCopy& copy) override;
  void fill(void* to, unsigned char value, u64 bytes) override;
  void copy_segments(std::span<const Segment> segments) override;
  void copy_rows(const RowCopy& copy) override;
  void call_host(void (*function)(void*), void* argument) override;
  void* pool_allocate(u64 bytes) override;
  void pool_release(void* memory) noexcept override;
  [[nodiscard]] bool capturing() const override { return capture_id() != kNotCaptured; }
  [[nodiscard]] CaptureId capture_id() const override;
  [[nodiscard]] std::shared_ptr<Capture> capture() override;
  bool join_dependencies() override;
  std::unique_ptr<Graph> end_capture() override;
  void* vendor_handle(VendorLibrary library) override;

 private:
  void do_record(Event& event) override;
  void do_wait(Event& event) override;
  void do_synchronize() override;
  void do_begin_capture() override;
  void hold_for_queued_work(const std::shared_ptr<const void>& owner) override;

  void enqueue_copies(std::vector<Segment> segments);
  [[nodiscard]] std::shared_ptr<Recording> open_recording() const;
  std::chrono::microseconds draw_delay();

  CpuDevice& cpu_device_;
  std::shared_ptr<void> live_;
  std::shared_ptr<Queue> queue_;
  mutable std::mutex mutex_;  // guards the rest
  std::minstd_rand delays_;
  std::weak_ptr<Recording> recording_;  // the capture that this stream is in
  std::shared_ptr<Recording> begun_;    // the capture that began on this stream
  NodeSet frontier_;                    // the nodes that the next captured kernel follows
};

class CpuEvent final : public Event {
 public:
  using Clock = std::chrono::steady_clock;

  // Where the event was last recorded: in a queue, or in a capture.
  struct Mark {
    Fences fences;
    std::shared_ptr<Clock::time_point> time;
    std::weak_ptr<Recording> recording;
    NodeSet nodes;
  };

  CpuEvent(CpuDevice& device, Timing timing);

  static CpuEvent& from(Event& event) { return static_cast<CpuEvent&>(event); }
  [[nodiscard]] Mark mark() const;
  void set_mark(Mark mark);

 private:
  bool do_query() override;
  void do_synchronize() override;
  double do_milliseconds_since(Event& start) override;

  Machine& machine_;
  std::shared_ptr<void> live_;
  mutable std::mutex mutex_;
  Mark mark_;
};

}  // namespace mgpu::cpu
