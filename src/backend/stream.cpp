#include "backend/stream.hpp"

#include "backend/capture.hpp"
#include "backend/device.hpp"

namespace mgpu {

bool Event::pending_on_host() const {
  if (!recorded_) return false;
  if (captured()) {
    fail(MGPU_ERROR_INVALID_STATE,
         "The event was last recorded under graph capture, so the host cannot ask about it; record "
         "it again outside the capture.");
  }
  return true;
}

bool Event::done() { return !pending_on_host() || do_query(); }

void Event::synchronize() {
  if (pending_on_host()) do_synchronize();
}

double Event::milliseconds_since(Event& start) {
  require(&start.device_ == &device_, "The events belong to devices ", start.device_.index(),
          " and ", device_.index(), "; time can only be measured on one device.");
  for (Event* event : {&start, this}) {
    require(event->timing_ == Timing::kOn,
            "An event keeps no time; create both with MGPU_EVENT_TIMING.");
    if (!event->pending_on_host()) {
      fail(MGPU_ERROR_INVALID_STATE, "An event has not been recorded; record both first.");
    }
  }
  start.do_synchronize();
  do_synchronize();
  return do_milliseconds_since(start);
}

void Stream::record(Event& event) {
  require(&event.device() == &device_, "The event belongs to device ", event.device().index(),
          " and the stream to device ", device_.index(),
          "; record an event on a stream of its own device and context.");
  const CaptureId id = capture_id();
  do_record(event);
  event.capture_id_.store(id, std::memory_order_relaxed);
  event.recorded_.store(true, std::memory_order_release);
}

void Stream::wait(Event& event) {
  if (!event.recorded_) return;
  if (event.device().properties().kind != device_.properties().kind) {
    fail(MGPU_ERROR_UNSUPPORTED, "A CPU stream and a GPU stream cannot wait for each other.");
  }
  const CaptureId id = capture_id();
  if (id != kNotCaptured && id != event.capture_id_) {
    fail(MGPU_ERROR_INVALID_STATE,
         "A stream under graph capture can only wait for what was recorded in the same capture.");
  }
  std::unique_lock gate(capture_gate_, std::defer_lock);
  if (event.captured()) gate.lock();
  do_wait(event);
}

// The gate does not hold back a caller's own capture, and CUDA crashes if even an event is recorded
// on a stream whose capture another thread is ending.
bool Stream::drain(bool unasked) {
  const std::scoped_lock gate(capture_gate_);
  if ((unasked && lent_) || capturing()) return false;
  do_synchronize();
  return true;
}

void* Stream::lend() {
  if (!lent_ && device_.properties().kind == DeviceKind::kCuda) {
    const std::scoped_lock gate(capture_gate_);
    lent_ = true;
  }
  return native();
}

void Stream::synchronize() {
  if (!drain()) refuse_as_captured("nothing can block on it, so end the capture first.");
  if (const Fault fault = take_fault(); fault != Fault::kNone) throw_fault(fault, device_.index());
}

void Stream::begin_capture() {
  const std::scoped_lock gate(capture_gate_);
  if (capturing()) refuse_as_captured("end that capture first.");
  do_begin_capture();
}

void Stream::refuse_as_captured(const char* remedy) const {
  fail(MGPU_ERROR_INVALID_STATE, "The stream of device ", device_.index(),
       " is being captured in a graph; ", remedy);
}

void Stream::keep_alive(const std::shared_ptr<const void>& owner) {
  if (const auto graph = capture()) {
    graph->keep(owner);
  } else {
    hold_for_queued_work(owner);
  }
}

FaultSink Stream::fault_sink() {
  const auto graph = capture();
  if (graph && graph->ours()) return graph->fault_sink(*this);
  const std::scoped_lock lock(fault_mutex_);
  if (!own_faults_) own_faults_ = *watched_.insert(device_.fault_board().lease(device_)).first;
  if (graph) graph->keep(own_faults_);
  return *own_faults_;
}

void Stream::watch(const std::shared_ptr<const FaultSink>& sink) {
  const std::scoped_lock lock(fault_mutex_);
  watched_.insert(sink);
}

Fault Stream::take_fault() {
  const std::scoped_lock lock(fault_mutex_);
  Fault first = Fault::kNone;
  for (const auto& sink : watched_) {
    const Fault fault = mgpu::take_fault(*sink);
    if (first == Fault::kNone) first = fault;
  }
  // A sink that only this list holds is that of a graph that is gone.
  std::erase_if(watched_, [](const auto& sink) { return sink.use_count() == 1; });
  return first;
}

void Stream::forget_faults() {
  const std::scoped_lock lock(fault_mutex_);
  own_faults_.reset();
  watched_.clear();
}

void Stream::count_sent(u64 bytes) {
  if (const auto graph = capture()) {
    graph->count_sent(device_.usage(), bytes);
  } else {
    device_.usage()->bytes_sent += bytes;
  }
}

}  // namespace mgpu
