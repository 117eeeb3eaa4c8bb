// Two passes in one launch, so that what the first writes is read again from the cache.
//
// Blocks take turns at the two passes, the second a few polynomials behind. A block of the second
// pass waits until all tiles of its polynomial are through the first. Those are earlier blocks. We
// assume that a GPU starts blocks in order, so that they are running or done. CUDA does not promise
// it, but taking tiles by ticket makes a batch of 50-bit primes 2% to 3% slower on an H200. A card
// that broke the order could hang, but not give a wrong word.
#pragma once

#include "kernels/ntt/line.hpp"

namespace mgpu::tiles {

struct TwoPass {
  Pass passes[2];  // each as if for a single polynomial
  u32 log_tiles;   // of a polynomial, in either pass
  Divisor batch;
  u32 polynomials;  // of all limbs together
  u32 lag;
  u32* counters;  // of each polynomial's tiles that are through the first pass; zero at the start

  [[nodiscard]] u32 blocks() const { return (polynomials + lag) << (log_tiles + 1); }
};

// One block's part.
class Turn {
 public:
  MGPU_HD Turn(const TwoPass& both, u32 block)
      : both_(both),
        second_(block % 2 == 1),
        tile_(block / 2 & ((1U << both.log_tiles) - 1)),
        index_((block / 2 >> both.log_tiles) - (second_ ? both.lag : 0)) {}

  [[nodiscard]] MGPU_HD bool idle() const { return index_ >= both_.polynomials; }
  [[nodiscard]] MGPU_HD bool second() const { return second_; }
  [[nodiscard]] MGPU_HD u32 counter() const { return index_; }
  [[nodiscard]] MGPU_HD u32 limb() const { return both_.batch.divide(index_); }

  template <class Shape>
  [[nodiscard]] MGPU_HD Line line(const Pass& pass, u32 thread) const {
    Line found = find_line<Shape>(pass, tile_, thread);
    found.polynomial = index_ - limb() * both_.batch.value();
    found.real = true;
    return found;
  }

 private:
  const TwoPass& both_;
  bool second_;
  u32 tile_;
  u32 index_;
};

}  // namespace mgpu::tiles
