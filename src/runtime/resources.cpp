#include "runtime/resources.hpp"

#include <algorithm>

#include "base/best_effort.hpp"
#include "runtime/context.hpp"

namespace mgpu {

Resources::Resources(Context& context, Device& device) : context_(context), device_(device) {
  device.set_resources(this, [this] {
    for (const Device* sibling : context_.siblings(device_)) sibling->resources().trim();
  });
}

void Resources::reserve(u32 streams, u32 events) {
  for (u32 i = 0; i < events; ++i) events_.put(create_event(Timing::kOff));
  const std::scoped_lock lock(streams_mutex_);
  for (u32 i = 0; i < streams; ++i) idle_streams_.push_back({create_stream()});
}

Stream* Resources::create_stream() {
  idle_streams_.reserve(streams_.size() + 1);  // so that returning a stream cannot fail
  return streams_.emplace_back(device_.create_stream()).get();
}

StreamLease Resources::lease_stream(CaptureId capture) {
  std::unique_lock lock(streams_mutex_);
  const auto idle = std::find_if(idle_streams_.rbegin(), idle_streams_.rend(), [&](IdleStream it) {
    return (capture != kNotCaptured && it.capture == capture) || !it.stream->capturing();
  });
  const bool found = idle != idle_streams_.rend();
  Stream* stream = found ? idle->stream : create_stream();
  if (found) idle_streams_.erase(std::prev(idle.base()));
  lock.unlock();
  return {stream, [this, capture](Stream* returned) {
            returned->forget_faults();
            const std::scoped_lock returning(streams_mutex_);
            idle_streams_.push_back({returned, capture});
          }};
}

StreamLease Resources::adopt_stream(void* native) {
  StreamLease lease(device_.adopt_stream(native).release(), [this](Stream* stream) {
    const std::unique_ptr<Stream> owner(stream);
    const std::scoped_lock lock(streams_mutex_);
    std::erase(adopted_streams_, stream);
  });
  const std::scoped_lock lock(streams_mutex_);
  adopted_streams_.push_back(lease.get());
  has_adopted_ = true;
  return lease;
}

std::unique_ptr<Event> Resources::create_event(Timing timing) {
  auto event = device_.create_event(timing);
  ++events_created_;
  return event;
}

EventLease Resources::lease_event(Timing timing) {
  auto event = event_pool(timing).take();
  if (!event) event = create_event(timing);
  return EventLease(event.release());
}

void ReturnEvent::operator()(Event* event) const noexcept {
  std::unique_ptr<Event> owner(event);
  Resources& resources = event->device().resources();
  event->forget();
  // An event that a capture has used belongs to that capture, and stays out of the pool.
  const bool pooled = !event->captured() && best_effort([&] {
    resources.event_pool(event->timing()).put(std::move(owner));
  });
  if (!pooled) ++resources.events_destroyed_;
}

void Resources::drain() {
  std::vector<Stream*> streams;
  std::unique_lock lock(streams_mutex_);
  streams.reserve(streams_.size());
  for (const auto& stream : streams_) streams.push_back(stream.get());
  // An adopted stream may be gone by now, and one that may be under capture cannot be asked.
  bool missed_some = has_adopted_;
  lock.unlock();
  for (Stream* stream : streams) missed_some |= !stream->drain(/*unasked=*/true);
  if (missed_some) device_.watch().block([this] { device_.wait_for_all_streams(); });
}

bool Resources::capturing() {
  const std::scoped_lock lock(streams_mutex_);
  return std::ranges::any_of(streams_, &Stream::capturing);
}

void Resources::report_fault() {
  Fault last = Fault::kNone;
  const auto take = [&](Stream& stream) {
    if (const Fault fault = stream.take_fault(); fault != Fault::kNone) last = fault;
  };
  const std::scoped_lock lock(streams_mutex_);
  for (const auto& stream : streams_) take(*stream);
  for (Stream* stream : adopted_streams_) take(*stream);
  if (last != Fault::kNone) throw_fault(last, device_.index());
}

void Resources::trim() {
  drain();
  staging_rings_.take_all();
  device_.trim();
}

Resources::Counts Resources::counts() {
  const u64 events_gone = events_.size() + timed_events_.size() + events_destroyed_;
  const u64 events_created = events_created_;
  const std::scoped_lock lock(streams_mutex_);
  return {streams_.size(), streams_.size() - idle_streams_.size(), events_created,
          events_created - std::min(events_created, events_gone)};
}

}  // namespace mgpu
