// One device's pools of streams and events, and its list of live allocations.
#pragma once

#include <atomic>
#include <memory>
#include <mutex>
#include <vector>

#include "backend/device.hpp"
#include "runtime/allocations.hpp"
#include "runtime/pool.hpp"

namespace mgpu {

class Context;
struct StagingRing;

// A lease goes back to its pool when it is dropped, with work still queued, and before the context.
using StreamLease = std::shared_ptr<Stream>;
struct ReturnEvent {
  void operator()(Event* event) const noexcept;
};
using EventLease = std::unique_ptr<Event, ReturnEvent>;

// Thread-safe. Reached through Device::resources.
class Resources : Immovable {
 public:
  Resources(Context& context, Device& device);

  // Fills the pools. They grow on demand after that.
  void reserve(u32 streams, u32 events);

  [[nodiscard]] Context& context() const { return context_; }
  [[nodiscard]] Allocations& allocations() { return allocations_; }
  // The idle rings through which this device's data is staged.
  [[nodiscard]] Pool<std::shared_ptr<StagingRing>>& staging_rings() { return staging_rings_; }

  // A stream that is in no capture, or else in `capture`.
  StreamLease lease_stream(CaptureId capture = kNotCaptured);
  StreamLease adopt_stream(void* native);
  EventLease lease_event(Timing timing = Timing::kOff);

  // Blocking. Waits for every stream, but not for what they have captured.
  void drain();
  // Whether one of the pool's streams is being captured.
  [[nodiscard]] bool capturing();
  // Clears the faults of every stream, and throws one of them.
  void report_fault();
  // Blocking. Gives back the memory that is idle.
  void trim();

  struct Counts {
    u64 streams_created, streams_leased, events_created, events_leased;
  };
  [[nodiscard]] Counts counts();

 private:
  friend struct ReturnEvent;
  struct IdleStream {
    Stream* stream;
    CaptureId capture = kNotCaptured;  // that it was last leased for, and may still be in
  };

  Stream* create_stream();
  std::unique_ptr<Event> create_event(Timing timing);
  Pool<std::unique_ptr<Event>>& event_pool(Timing timing) {
    return timing == Timing::kOn ? timed_events_ : events_;
  }

  Context& context_;
  Device& device_;
  Allocations allocations_;

  std::mutex streams_mutex_;
  std::vector<std::unique_ptr<Stream>> streams_;  // all that were created
  std::vector<IdleStream> idle_streams_;
  std::vector<Stream*> adopted_streams_;
  bool has_adopted_ = false;

  Pool<std::unique_ptr<Event>> events_;
  Pool<std::unique_ptr<Event>> timed_events_;
  std::atomic<u64> events_created_{0};
  std::atomic<u64> events_destroyed_{0};

  Pool<std::shared_ptr<StagingRing>> staging_rings_;
};

}  // namespace mgpu
