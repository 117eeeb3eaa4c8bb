// Streams, events and graphs, with CUDA's semantics on every backend.
#pragma once

#include <atomic>
#include <memory>
#include <mutex>
#include <set>
#include <span>

#include "base/types.hpp"
#include "kernels/copy/jobs.hpp"
#include "kernels/fault_sink.hpp"

namespace mgpu {

class Capture;
class Device;
class Stream;

enum class Timing { kOff, kOn };

// Identifies a capture that is under way.
using CaptureId = u64;
inline constexpr CaptureId kNotCaptured = 0;
inline constexpr u64 kMaxDependencies = 16;

// A point in a stream. One that was never recorded is complete, and waiting for it does nothing.
class Event : Immovable {
 public:
  virtual ~Event() = default;

  [[nodiscard]] Device& device() const { return device_; }
  [[nodiscard]] Timing timing() const { return timing_; }
  // Whether it was last recorded under capture, where it stands for nodes and not for a time.
  [[nodiscard]] bool captured() const { return capture_id_ != kNotCaptured; }
  // Makes it as new.
  void forget() { recorded_.store(false, std::memory_order_relaxed); }

  [[nodiscard]] bool done();
  void synchronize();
  // Blocks until both are complete.
  [[nodiscard]] double milliseconds_since(Event& start);

 protected:
  Event(Device& device, Timing timing) : device_(device), timing_(timing) {}

  virtual bool do_query() = 0;
  virtual void do_synchronize() = 0;
  virtual double do_milliseconds_since(Event& start) = 0;

 private:
  friend class Stream;
  [[nodiscard]] bool pending_on_host() const;

  Device& device_;
  Timing timing_;
  std::atomic<bool> recorded_{false};
  std::atomic<CaptureId> capture_id_{kNotCaptured};
};

// Captured work. Launches of one graph run one after another; destroying it lets them finish.
class Graph : Immovable {
 public:
  virtual ~Graph() = default;

  virtual void launch(Stream& stream) = 0;
};

// Pitches are the bytes from one row to the next.
struct BlockCopy {
  static constexpr u64 kMaxPitch = (u64{1} << 31) - 1;

  void* to;
  u64 to_pitch;
  const void* from;
  u64 from_pitch;
  u64 row_bytes;
  u64 rows;
};

enum class VendorLibrary { kCublas, kCublasLt, kCudnn };

// A queue of work on one device. Functions enqueue, and can be captured, unless they say otherwise.
// Thread-safe. Destroying a stream lets its work finish.
class Stream : Immovable {
 public:
  virtual ~Stream() = default;

  [[nodiscard]] Device& device() const { return device_; }
  // The cudaStream_t, or something opaque.
  [[nodiscard]] virtual void* native() const = 0;
  // The same for the caller, who may from then on begin a capture on it at any moment.
  void* lend();
  // Whether it is cudaStreamPerThread, and so another stream on each thread.
  [[nodiscard]] virtual bool per_thread() const { return false; }

  // The event belongs to this device.
  void record(Event& event);
  // Takes the event's state now, so it can be recorded again at once. An event recorded under
  // capture draws this stream into the capture.
  void wait(Event& event);

  // Blocking. Throws a fault that a kernel raised, once. Refused under capture.
  void synchronize();
  // Blocking, and reports no fault. Returns false, having done nothing, under capture; also if it
  // has been lent, and another thread may be using it (`unasked`).
  bool drain(bool unasked = false);

  // Between host memory and memory that this device reaches, in any direction; no overlap.
  virtual void copy(void* to, const void* from, u64 bytes) = 0;
  // The same for part of a matrix. Host memory is pinned.
  virtual void copy_block(const BlockCopy& copy) = 0;
  virtual void fill(void* to, unsigned char value, u64 bytes) = 0;
  // Kernels: all memory is reached by this device, or is pinned.
  virtual void copy_segments(std::span<const Segment> segments) = 0;
  virtual void copy_rows(const RowCopy& copy) = 0;
  virtual void call_host(void (*function)(void*), void* argument) = 0;

  // The device's stream-ordered pool, uncounted and not for use under capture: take a Scratch.
  virtual void* pool_allocate(u64 bytes) = 0;
  virtual void pool_release(void* memory) noexcept = 0;

  // Any thread may ask this at any time. The other two are for a thread that is queuing work: CUDA
  // can crash if they meet the end of a caller's capture.
  [[nodiscard]] virtual bool capturing() const = 0;
  [[nodiscard]] virtual CaptureId capture_id() const = 0;
  // The capture that this stream is in, ours or the caller's, or null.
  [[nodiscard]] virtual std::shared_ptr<Capture> capture() = 0;
  void begin_capture();
  [[noreturn]] void refuse_as_captured(const char* remedy) const;
  // Under capture, a stream that only waits follows ever more nodes, and passes them all on. If
  // they are over kMaxDependencies, this adds one node that stands for them, and returns true.
  virtual bool join_dependencies() = 0;
  // Every stream drawn into the capture has been waited for. The capture ends even on failure.
  virtual std::unique_ptr<Graph> end_capture() = 0;

  // Keeps `owner` for the work queued so far, or for the graph being captured. On a GPU, outside
  // capture, it holds nothing: Buffers look after themselves. `owner` should not own the context.
  void keep_alive(const std::shared_ptr<const void>& owner);

  // For a kernel that this stream runs, or waits for before it is next synchronised.
  FaultSink fault_sink();
  // Also report what is raised in `sink`.
  void watch(const std::shared_ptr<const FaultSink>& sink);
  // Reads and clears what has been raised so far.
  Fault take_fault();
  // Disowns the faults of the work queued so far.
  void forget_faults();

  // Counts bytes that this stream's device sends to another: now, or at each launch of our graph.
  void count_sent(u64 bytes);

  // A handle of that library which works on this stream, and lives as long as it.
  virtual void* vendor_handle(VendorLibrary library) = 0;

 protected:
  explicit Stream(Device& device) : device_(device) {}

  virtual void do_record(Event& event) = 0;
  virtual void do_wait(Event& event) = 0;
  virtual void do_synchronize() = 0;
  virtual void do_begin_capture() = 0;
  virtual void hold_for_queued_work(const std::shared_ptr<const void>& owner) = 0;

 private:
  Device& device_;
  // Synchronising a stream spoils its capture, so the two exclude each other.
  std::mutex capture_gate_;
  std::atomic<bool> lent_{false};  // changes under the gate
  std::mutex fault_mutex_;
  std::shared_ptr<const FaultSink> own_faults_;
  std::set<std::shared_ptr<const FaultSink>> watched_;
};

}  // namespace mgpu
