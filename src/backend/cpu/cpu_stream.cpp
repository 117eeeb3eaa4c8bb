#include "backend/cpu/cpu_stream.hpp"

#include <algorithm>
#include <cstring>
#include <utility>

#include "base/best_effort.hpp"
#include "base/float_mode.hpp"

namespace mgpu::cpu {
namespace {

// Less than this is not worth another thread.
constexpr u64 kBytesPerRange = u64{1} << 20;

void await_watching(Device& device, const Fences& fences) {
  device.watch().poll([&] { return std::ranges::all_of(fences, &Fence::passed); });
  await(fences);
}

}  // namespace

CpuStream::CpuStream(CpuDevice& device, u64 number)
    : Stream(device),
      cpu_device_(device),
      live_(device.machine().count_live()),
      queue_(device.machine().create_queue(device.threads().width() > 1)) {
  if (const Simulation* simulation = device.machine().simulation()) {
    std::seed_seq seeds{simulation->seed, u64{device.index()}, number};
    delays_.seed(seeds);
  }
}

CpuStream::~CpuStream() { queue_->close(); }

std::shared_ptr<Recording> CpuStream::open_recording() const {
  auto recording = recording_.lock();
  return recording && recording->open() ? recording : nullptr;
}

// A few long delays reorder more than many short ones, and take less time.
std::chrono::microseconds CpuStream::draw_delay() {
  const Simulation* simulation = cpu_device_.machine().simulation();
  if (simulation == nullptr || simulation->max_delay_microseconds == 0 || delays_() % 3 != 0) {
    return {};
  }
  return std::chrono::microseconds(delays_() % simulation->max_delay_microseconds);
}

void CpuStream::enqueue(Task kernel) {
  cpu_device_.machine().backend_call("launch a kernel");
  std::unique_lock lock(mutex_);
  if (const auto recording = open_recording()) {
    frontier_ = {recording->add(std::move(kernel), frontier_)};
    return;
  }
  const auto delay = draw_delay();
  lock.unlock();
  if (delay.count() != 0) queue_->push([delay] { std::this_thread::sleep_for(delay); });
  queue_->push(std::move(kernel));
}

void CpuStream::copy(void* to, const void* from, u64 bytes) {
  cpu_device_.require_access(to, "The destination", false);
  cpu_device_.require_access(from, "The source", false);
  enqueue_copies({{to, from, bytes}});
}

void CpuStream::copy_block(const BlockCopy& copy) {
  cpu_device_.require_access(copy.to, "The destination", false);
  cpu_device_.require_access(copy.from, "The source", false);
  enqueue_loop(copy.rows, kBytesPerRange / copy.row_bytes + 1, [copy](u64 begin, u64 end) {
    for (u64 row = begin; row < end; ++row) {
      std::memcpy(static_cast<char*>(copy.to) + row * copy.to_pitch,
                  static_cast<const char*>(copy.from) + row * copy.from_pitch, copy.row_bytes);
    }
  });
}

void CpuStream::fill(void* to, unsigned char value, u64 bytes) {
  cpu_device_.require_reachable(to, "The destination");
  enqueue_loop(bytes, kBytesPerRange, [=](u64 begin, u64 end) {
    std::memset(static_cast<char*>(to) + begin, value, end - begin);
  });
}

void CpuStream::copy_segments(std::span<const Segment> segments) {
  for (const Segment& segment : segments) {
    cpu_device_.require_reachable(segment.to, "The destination");
    cpu_device_.require_reachable(segment.from, "The source");
  }
  enqueue_copies({segments.begin(), segments.end()});
}

void CpuStream::enqueue_copies(std::vector<Segment> segments) {
  std::erase_if(segments,
                [&](const Segment& lost) { return cpu_device_.loses_writes_to(lost.to); });
  enqueue([segments = std::move(segments), &threads = threads()] {
    for (const Segment& segment : segments) {
      threads.parallel_for(segment.bytes, kBytesPerRange, [&](u64 begin, u64 end) {
        std::memcpy(static_cast<char*>(segment.to) + begin,
                    static_cast<const char*>(segment.from) + begin, end - begin);
      });
    }
  });
}

void CpuStream::copy_rows(const RowCopy& copy) {
  cpu_device_.require_reachable(copy.to, "The destination");
  cpu_device_.require_reachable(copy.from, "The source");
  cpu_device_.require_reachable(copy.indexes, "indexes");
  if (cpu_device_.loses_writes_to(copy.to)) return;
  enqueue_loop(copy.rows, kBytesPerRange / copy.row_bytes, [copy](u64 begin, u64 end) {
    for (u64 i = begin; i < end; ++i) {
      const Segment row = copy.row(i);
      std::memcpy(row.to, row.from, row.bytes);
    }
  });
}

void CpuStream::call_host(void (*function)(void*), void* argument) {
  enqueue([=] {
    const DefaultFloatMode mode;  // whatever the function leaves behind
    function(argument);
  });
}

void* CpuStream::pool_allocate(u64 bytes) { return cpu_device_.allocate_from_pool(*queue_, bytes); }

void CpuStream::pool_release(void* memory) noexcept {
  best_effort([&] { cpu_device_.pool().release(*queue_, memory); });
}

CaptureId CpuStream::capture_id() const {
  const std::scoped_lock lock(mutex_);
  return reinterpret_cast<std::uintptr_t>(open_recording().get());
}

std::shared_ptr<Capture> CpuStream::capture() {
  const std::scoped_lock lock(mutex_);
  const auto recording = open_recording();
  return recording ? recording->capture() : nullptr;
}

void CpuStream::do_begin_capture() {
  cpu_device_.machine().backend_call("begin a capture");
  const std::scoped_lock lock(mutex_);
  recording_ = begun_ = std::make_shared<Recording>();
  frontier_.clear();
}

bool CpuStream::join_dependencies() {
  const std::scoped_lock lock(mutex_);
  const auto recording = open_recording();
  if (!recording || frontier_.size() <= kMaxDependencies) return false;
  frontier_ = {recording->add([] {}, frontier_)};
  return true;
}

std::unique_ptr<Graph> CpuStream::end_capture() {
  const std::scoped_lock lock(mutex_);
  return std::exchange(begun_, nullptr)->finish(frontier_, cpu_device_.machine());
}

void* CpuStream::vendor_handle(VendorLibrary /*library*/) {
  fail(MGPU_ERROR_UNSUPPORTED, "Device ", device().index(),
       " is the CPU; cuBLAS, cuBLASLt and cuDNN need a stream of a GPU.");
}

void CpuStream::do_record(Event& event) {
  cpu_device_.machine().backend_call("record an event");
  CpuEvent::Mark mark;
  std::unique_lock lock(mutex_);
  if (const auto recording = open_recording()) {
    mark.recording = recording;
    mark.nodes = frontier_;
  } else {
    lock.unlock();
    if (event.timing() == Timing::kOn) {
      mark.time = std::make_shared<CpuEvent::Clock::time_point>();
      queue_->push([time = mark.time] { *time = CpuEvent::Clock::now(); });
    }
    mark.fences = queue_->fences();
  }
  CpuEvent::from(event).set_mark(std::move(mark));
}

void CpuStream::do_wait(Event& event) {
  cpu_device_.machine().backend_call("wait for an event");
  Simulation* simulation = cpu_device_.machine().simulation();
  if (simulation != nullptr && ++simulation->waits == simulation->lost_wait) return;
  const CpuEvent::Mark mark = CpuEvent::from(event).mark();
  if (!event.captured()) {
    queue_->follow(mark.fences);
    return;
  }
  const auto recording = mark.recording.lock();
  if (!recording || !recording->open()) {
    fail(MGPU_ERROR_INVALID_STATE,
         "The event was last recorded in a graph capture that has ended; record it again.");
  }
  const std::scoped_lock lock(mutex_);
  if (!open_recording()) frontier_.clear();
  recording_ = recording;
  frontier_.insert(mark.nodes.begin(), mark.nodes.end());
}

void CpuStream::do_synchronize() {
  await_watching(device(), queue_->fences());
  cpu_device_.machine().backend_call("synchronise");
  queue_->rethrow_error();
}

void CpuStream::hold_for_queued_work(const std::shared_ptr<const void>& owner) {
  queue_->fence();  // the work of the streams that this one follows counts too
  queue_->hold(owner);
}

CpuEvent::CpuEvent(CpuDevice& device, Timing timing)
    : Event(device, timing), machine_(device.machine()), live_(machine_.count_live()) {}

CpuEvent::Mark CpuEvent::mark() const {
  const std::scoped_lock lock(mutex_);
  return mark_;
}

void CpuEvent::set_mark(Mark mark) {
  const std::scoped_lock lock(mutex_);
  mark_ = std::move(mark);
}

bool CpuEvent::do_query() {
  machine_.backend_call("query an event");
  return std::ranges::all_of(mark().fences, &Fence::passed);
}

void CpuEvent::do_synchronize() {
  machine_.backend_call("wait for an event");
  await_watching(device(), mark().fences);
}

double CpuEvent::do_milliseconds_since(Event& start) {
  const Mark first = from(start).mark();
  const Mark last = mark();
  await(first.fences);
  await(last.fences);
  return std::chrono::duration<double, std::milli>(*last.time - *first.time).count();
}

}  // namespace mgpu::cpu
