// Works through a batch a few items at a time, in a workspace whose size has a limit.
#pragma once

#include <functional>
#include <vector>

#include "kernels/polys.hpp"
#include "runtime/ordering.hpp"
#include "runtime/scratch.hpp"

namespace mgpu {

// Room for the items of one chunk. It is passed by value, so what a step takes is free again after.
class Workspace {
 public:
  Workspace(u64* memory, u64 items, u64 words_per_item)
      : next_(memory), items_(items), left_(words_per_item) {}

  // That many words for each item. They are aligned to a vector while all counts are even.
  Polys take(u64 words);

 private:
  u64* next_;
  u64 items_;
  u64 left_;
};

struct Chunk {
  Stream& stream;
  u64 first;
  u64 count;
  Workspace workspace;
};

// Chunks go to several lanes, each with a stream and a workspace, so that steps which are bound by
// memory or by the bus overlap those bound by arithmetic.
class Chunks {
 public:
  using Body = std::function<void(Chunk)>;

  // Takes all the memory that it will need: less than it would like, if memory is short. It
  // gives up lanes before a chunk has fewer than `least_items`.
  Chunks(Stream& stream, u64 count, u64 words_per_item, Wipe wipe = Wipe::kNo, u64 most_lanes = 2,
         u64 most_items = ~u64{0}, u64 least_items = 1);

  [[nodiscard]] u64 lanes() const { return sides_.size() + 1; }
  [[nodiscard]] u64 items() const { return items_; }  // the most in a chunk

  // Lanes may be used from different threads.
  [[nodiscard]] Chunk chunk(u64 lane, u64 first, u64 count) const;
  // Runs all the items, with the lanes in turn.
  void run(const Body& body) const;
  // Makes the stream wait for all lanes.
  void join();

 private:
  Stream& stream_;
  u64 count_;
  u64 words_per_item_;
  u64 items_;
  Scratch scratch_;
  std::vector<SideStream> sides_;
};

// The same from start to end.
void in_chunks(Stream& stream, u64 count, u64 words_per_item, const Chunks::Body& body);

}  // namespace mgpu
