// From one limb to others: what a rescale, the raise of a modulus and a digit of one prime share.
#pragma once

#include "kernels/rns/elementwise.hpp"

namespace mgpu::rns {

// Which integer a residue x modulo p stands for: x, or x - p if it wraps.
struct Lift {
  enum Rule : u32 {
    kPositive,
    kCentred,
    kLattigo,  // centred, but (p - 1) / 2 wraps too
  };

  Rule rule;
  // A coefficient that this automorphism negates is lifted as if it had been negated.
  u32 galois_element = 1;

  [[nodiscard]] MGPU_HD bool wraps(u64 x, u64 p, u64 index, u32 log_n) const {
    if ((index * galois_element >> log_n & 1) != 0) return x > 0;
    return rule != kPositive && x + (rule == kLattigo ? 1 : 0) > p / 2;
  }
};

// out = (a - lift(source)) * scalar, where `a` may be absent. A row has kLimbs limbs, which share
// one load of the source.
struct SubtractLift {
  static constexpr u32 kLimbs = 8;

  Grid grid;
  u32 log_n;
  u32 limb_count;
  Lift lift;
  u64 p;
  Polys out;
  ConstPolys a;
  ConstPolys source;
  LimbConstants<u64> limbs[LimbConstants<u64>::kPerLaunch];
  u64 per_wrap[LimbConstants<u64>::kPerLaunch];  // p * scalar

  [[nodiscard]] u64 threads() const { return pow2(log_n); }

  MGPU_HD void run(u32 row, u64 thread) const {
    const Position at(thread, log_n);
    const u64 r = source.at(at.polynomial)[at.index];
    u64 x[kLimbs] = {};
    MGPU_UNROLL
    for (u32 k = 0; k < kLimbs; ++k) {
      const u64 limb = u64{row} * kLimbs + k;
      if (a && limb < limb_count) x[k] = a.at(at.polynomial)[(limb << log_n) + at.index];
    }
    const bool wraps = lift.wraps(r, p, at.index, log_n);
    MGPU_UNROLL
    for (u32 k = 0; k < kLimbs; ++k) {
      const u64 limb = u64{row} * kLimbs + k;
      if (limb >= limb_count) break;
      const auto& [field, scalar] = limbs[limb];
      // x - r as a sign and a magnitude, since r may be above the limb's prime.
      const u64 size = field.multiply(x[k] < r ? r - x[k] : x[k] - r, scalar);
      const u64 rest = wraps ? per_wrap[limb] : 0;
      out.at(at.polynomial)[(limb << log_n) + at.index] =
          x[k] < r ? field.subtract(rest, size) : field.add(rest, size);
    }
  }
};

}  // namespace mgpu::rns
