// Divides the batches of a call among the devices, and brings each chunk to its device.
#pragma once

#include <mgpu/fhe.h>

#include <array>
#include <vector>

#include "rns/chunks.hpp"

namespace mgpu::fhe {

// A batch whose shape has been checked.
struct Items {
  const char* name;
  mgpu_fhe_batch batch;
  u64 words;  // of each item
};

// A chunk's packed items, in its device's memory. `first` counts from the start of the batch.
struct Work {
  rns::Chunk chunk;
  rns::Polys out;
  std::array<rns::ConstPolys, 2> in;
};

class Shares {
 public:
  // Checks the counts and the memory. `batches` is the output, then one or two inputs.
  Shares(Streams streams, std::vector<Items> batches);

  // Blocks if any batch is on the host; then `body` is called from several threads.
  void run(u64 workspace_words, Wipe wipe, const std::function<void(Work)>& body) const;

 private:
  void divide();
  void check_memory() const;
  [[nodiscard]] u64 count(u32 device) const { return offsets_[device + 1] - offsets_[device]; }
  [[nodiscard]] u64* share(const Items& items, u32 device) const;
  void run_chunk(rns::Chunk chunk, const std::function<void(Work)>& body) const;

  Streams streams_;
  std::vector<Items> batches_;
  std::vector<u64> offsets_;
  u64 staged_words_ = 0;  // for each item
};

}  // namespace mgpu::fhe
