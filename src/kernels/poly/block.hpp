// What the kernels of a prover's steps share.
//
// A kernel is a struct of arguments over an Extension, with kThreads, a type Shared, blocks() and
// run(block, shared). Each backend brings a type of block, which has:
//
//   index          its place in the grid
//   phase(body)    calls body(thread) for every thread, and then they meet at a barrier
//   Registers<T>   a T for each thread, indexed by the thread, which lasts from phase to phase
//
// Constants are in Montgomery form. Data is in either, and is multiplied by constants as it is.
#pragma once

#include <algorithm>

#include "base/bits.hpp"
#include "math/extension.hpp"

namespace mgpu::poly {

struct NothingShared {};

// How many of T fit in `bytes`, from 1 to `most`.
template <class T>
constexpr int fitting(size_t bytes, size_t most = 32) {
  return static_cast<int>(sizeof(T) > bytes ? 1 : std::min(bytes / sizeof(T), most));
}

// A block that works long between its loads and its stores leaves memory idle. So it has the tile
// of a later block brought into the cache: on an H200, from 64 to 200 blocks later all do as well.
inline constexpr u64 kLookahead = 128;

template <u32 kThreads, u32 kTile, class Element>
MGPU_HD void prefetch_tile(const Element* in, u64 n, u64 tile, u32 thread) {
  if (tile >= n / kTile) return;
  for (u32 at = thread * kCacheLineBytes; at < kTile * sizeof(Element);
       at += kThreads * kCacheLineBytes) {
    prefetch(reinterpret_cast<const char*>(in + tile * kTile) + at);
  }
}

// The kEach elements of a thread. They are kThreads apart, so that neighbouring threads touch
// neighbouring memory, and those past the end of the vector are left out.
template <u32 kThreads, int kEach>
class Share {
 public:
  static constexpr u32 kTile = kThreads * kEach;

  MGPU_HD Share(u64 tile, u32 thread, u64 n)
      : first_(tile * kTile + thread),
        left_(static_cast<i32>(smaller(n - tile * kTile, u64{kTile})) - static_cast<i32>(thread)) {}

  // Calls body(k, index in the vector) for each.
  template <class Body>
  MGPU_HD void visit(const Body& body) const {
    each<kEach>([&](int k) {
      if (k * static_cast<i32>(kThreads) < left_) body(k, first_ + k * kThreads);
    });
  }

 private:
  u64 first_;
  i32 left_;
};

}  // namespace mgpu::poly
