// Items in host memory, and their way to and from a device, where they are packed.
#pragma once

#include <cstddef>
#include <vector>

#include "backend/device.hpp"

namespace mgpu {

// Pinned memory through which the host passes data, a slot for each thread that helps.
struct Bounce {
  std::byte* slots;
  u64 slot_bytes;  // a multiple of any element's
  u64 threads;
};

// An item is `per_item` arrays, and array i starts at starts[i % size] + i / size * stride.
struct HostArrays {
  std::vector<std::byte*> starts;
  u64 stride;  // in bytes; 0 if every array has a start, and perhaps an allocation, of its own
  u64 per_item;
  u64 length;  // of an array, in elements
  u64 element_stride;
  u32 element_bytes;
  bool dense;  // no gaps anywhere
  // They are neighbouring columns of a row-major matrix, an item each, and are packed as one too.
  bool columns = false;

  [[nodiscard]] u64 array_bytes() const { return length * element_bytes; }

  // Whether the host must pack them first, in a pinned buffer: they are too scattered for a copy
  // engine, or out of its reach.
  [[nodiscard]] bool need_packing(const Device& device) const;

  // Fewer items at a time would make rows too short to move fast.
  [[nodiscard]] u64 least_items(const Device& device) const;

  // `bounce` is null unless they need packing. Both block with it, and enqueue without.
  void upload(Stream& stream, std::byte* to, const Bounce* bounce, u64 first, u64 items) const;
  void download(Stream& stream, std::byte* from, const Bounce* bounce, u64 first, u64 items) const;
};

}  // namespace mgpu
