#include "backend/capture.hpp"

#include <algorithm>

#include "backend/buffer.hpp"
#include "backend/device.hpp"

namespace mgpu {

void Capture::keep(std::shared_ptr<const void> owner) {
  const std::scoped_lock lock(mutex_);
  owners_.insert(std::move(owner));
}

void Capture::return_scratch(const Stream& stream, std::shared_ptr<const Buffer> scratch) {
  if (stream.per_thread()) return;
  const std::scoped_lock lock(mutex_);
  spares_.push_back({stream.native(), std::move(scratch)});
}

std::shared_ptr<const Buffer> Capture::reuse_scratch(const Stream& stream, u64 bytes) {
  const std::scoped_lock lock(mutex_);
  const auto spare = std::ranges::find_if(spares_, [&](const Spare& candidate) {
    return candidate.stream == stream.native() && candidate.scratch->bytes() >= bytes;
  });
  if (spare == spares_.end()) return nullptr;
  auto scratch = std::move(spare->scratch);
  spares_.erase(spare);
  return scratch;
}

FaultSink Capture::fault_sink(Stream& stream) {
  const std::scoped_lock lock(mutex_);
  if (!faults_) faults_ = stream.device().fault_board().lease(stream.device());
  return *faults_;
}

void Capture::count_sent(const std::shared_ptr<Usage>& sender, u64 bytes) {
  const std::scoped_lock lock(mutex_);
  bytes_sent_[sender] += bytes;
}

void Capture::launched_on(Stream& stream) {
  const std::scoped_lock lock(mutex_);
  for (const auto& [sender, bytes] : bytes_sent_) sender->bytes_sent += bytes;
  if (faults_) stream.watch(faults_);
}

}  // namespace mgpu
