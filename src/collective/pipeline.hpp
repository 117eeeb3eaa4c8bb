// Takes a batch through all devices in chunks, from wherever its arguments lie.
#pragma once

#include <array>
#include <optional>

#include "collective/host_arrays.hpp"
#include "runtime/chunks.hpp"

namespace mgpu {

// One argument: in host memory, or else packed in a part on each device.
struct Items {
  u64 words;  // of each, when packed; rounded up
  std::optional<HostArrays> host;
  u64* const* parts = nullptr;
};

// A chunk's packed items, in its device's memory. `first` counts from the start of the batch.
struct Work {
  Chunk chunk;
  Polys out;
  std::array<ConstPolys, 3> in;
  std::span<const Polys> outs;  // `out`, and any further ones
};

struct Pipeline {
  Streams streams;  // one for each device
  u64 count;
  // Device g takes the items from offsets[g] to offsets[g + 1]. If there are none, all arguments
  // are on the host, a faster device takes more, and one that has no room is left out.
  std::vector<u64> offsets;
  std::vector<Items> arguments;  // the outputs, then up to three inputs
  bool in_place = false;         // on the devices, the one input lies where the output will
  u64 outputs = 1;

  // Blocks if any argument is on the host; then `body` is called from several threads.
  void run(u64 workspace_words, Wipe wipe, const std::function<void(Work)>& body) const;
};

}  // namespace mgpu
