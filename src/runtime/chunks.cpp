#include "runtime/chunks.hpp"

#include <algorithm>

#include "backend/device.hpp"
#include "base/bits.hpp"
#include "base/error.hpp"

namespace mgpu {
namespace {

// For each lane. A GPU needs enough to fill it and to spread the cost of reading a key.
constexpr u64 kGpuLaneBytes = u64{576} << 20;
constexpr u64 kCpuLaneBytes = u64{2} << 20;

u64 wanted_items(const Stream& stream, u64 words_per_item, Wipe wipe) {
  const bool gpu = stream.device().properties().kind == DeviceKind::kCuda;
  const u64 item_bytes = std::max<u64>(words_per_item * sizeof(u64), 1);
  // Wiping takes as long as a pass over the workspace, which more room does not make up for.
  const u64 gpu_bytes = wipe == Wipe::kNo ? kGpuLaneBytes : kGpuLaneBytes / 2;
  return std::max<u64>((gpu ? gpu_bytes : kCpuLaneBytes) / item_bytes, 1);
}

}  // namespace

Polys Workspace::take(u64 words) {
  if (words > left_) fail(MGPU_ERROR_INTERNAL, "A workspace is ", words - left_, " words short.");
  left_ -= words;
  return {std::exchange(next_, next_ + items_ * words), words};
}

Chunks::Chunks(Stream& stream, u64 count, u64 words_per_item, Wipe wipe, u64 most_lanes,
               u64 most_items, u64 least_items)
    : stream_(stream),
      count_(count),
      words_per_item_(words_per_item),
      items_(std::min(
          {count, most_items, std::max(wanted_items(stream, words_per_item, wipe), least_items)})) {
  u64 lanes = std::min(most_lanes, divide_up(count, items_));
  while (true) {
    try {
      scratch_ = Scratch(stream, lanes * items_ * words_per_item * sizeof(u64), wipe);
      break;
    } catch (const Error& error) {
      if (error.status() != MGPU_ERROR_OUT_OF_MEMORY || lanes * items_ == 1) throw;
      if (lanes > 1 && items_ < 2 * least_items) {
        lanes /= 2;
      } else {
        items_ = divide_up(items_, 2);
      }
    }
  }
  sides_.reserve(lanes - 1);
  while (sides_.size() + 1 < lanes) sides_.emplace_back(stream);
}

Chunk Chunks::chunk(u64 lane, u64 first, u64 count) const {
  u64* memory = scratch_.as<u64>() + lane * items_ * words_per_item_;
  return {lane == 0 ? stream_ : *sides_[lane - 1], first, count, {memory, count, words_per_item_}};
}

void Chunks::run(const Body& body) const {
  for (u64 i = 0; i * items_ < count_; ++i) {
    body(chunk(i % lanes(), i * items_, std::min(items_, count_ - i * items_)));
  }
}

void Chunks::join() {
  for (SideStream& side : sides_) side.join();
}

void in_chunks(Stream& stream, u64 count, u64 words_per_item, const Chunks::Body& body) {
  Chunks chunks(stream, count, words_per_item);
  chunks.run(body);
  chunks.join();
}

}  // namespace mgpu
