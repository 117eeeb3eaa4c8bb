// Kernels that take their primes as arguments, a row for each limb unless noted. A thread's
// elements lie far apart, so that neighbouring threads touch neighbouring memory, and it loads all
// of them before it stores any.
#pragma once

#include "kernels/rns/common.hpp"
#include "math/split_product.hpp"

namespace mgpu::rns {

template <class Word>
struct LimbConstants {
  // With the other arguments, as many fit the 4 KiB that any GPU takes.
  static constexpr u32 kPerLaunch = sizeof(Word) > sizeof(u64) ? 8 : 64;

  Montgomery<Word> field;
  Word scalar;  // in Montgomery form
};

enum class Multiplier : u32 { kNone, kScalar, kPlain, kMontgomery };
enum class Combination : u32 { kNone, kAdd, kSubtract, kNegate };
// Where a limb's scalar, as it is, stands for the term. The term is 0 elsewhere.
enum class Constant : u32 { kNowhere, kFirst, kEverywhere };

// out = a * factor, combined with `term`. With kVectors, every limb is aligned to a vector. With
// kSplit, the product is a PlainProduct, whose registers would slow the other formulas.
template <class Word, bool kVectors, bool kSplit = false>
struct Pointwise {
  static constexpr int kWords = kVectors ? Vector<Word>::kWords : 1;
  static constexpr u32 kLogWords = kWords / 2;
  static constexpr int kPieces = sizeof(Word) > kVectorBytes ? 1 : 2;
  static constexpr size_t kAlignment = kVectors ? kVectorBytes : sizeof(u64);
  struct Piece {
    Word words[kWords];
  };

  Grid grid;
  u32 log_n;
  Multiplier multiplier;
  Combination combination;
  Constant constant;
  PolysOf<Word> out;
  PolysOf<const Word> a;
  PolysOf<const Word> factor;
  PolysOf<const Word> term;
  LimbConstants<Word> limbs[LimbConstants<Word>::kPerLaunch];
  PlainProduct plain[kSplit ? LimbConstants<Word>::kPerLaunch : 1];

  [[nodiscard]] MGPU_HD u32 log_threads() const {
    return log_shares(log_n, kLogWords + kPieces / 2);
  }
  [[nodiscard]] u64 threads() const { return pow2(log_threads()); }

  MGPU_HD void run(u32 row, u64 thread) const {
    const Position at(thread, log_threads());
    const u64 first = (u64{row} << log_n) + at.index * kWords;
    const u64 step = log_n > kLogWords ? pow2(log_n - 1) : 0;
    Piece x[kPieces];
    Piece y[kPieces] = {};
    Piece z[kPieces] = {};
    MGPU_UNROLL
    for (int k = 0; k < kPieces; ++k) {
      x[k] = load<Piece, kAlignment>(a.at(at.polynomial) + first + k * step);
      if (factor) y[k] = load<Piece, kAlignment>(factor.at(at.polynomial) + first + k * step);
      if (term) z[k] = load<Piece, kAlignment>(term.at(at.polynomial) + first + k * step);
    }
    MGPU_UNROLL
    for (int k = 0; k < kPieces; ++k) {
      MGPU_UNROLL
      for (int i = 0; i < kWords; ++i) {
        const bool is_first = at.index == 0 && k * step == 0 && i == 0;
        if (!kSplit &&
            (constant == Constant::kEverywhere || (constant == Constant::kFirst && is_first)))
          z[k].words[i] = limbs[row].scalar;
        x[k].words[i] = apply(row, x[k].words[i], y[k].words[i], z[k].words[i]);
      }
      Word* to = out.at(at.polynomial) + first + k * step;
      if constexpr (kWords > 1) {
        store_whole(to, std::bit_cast<Vector<Word>>(x[k]));
      } else {
        store<kAlignment>(to, x[k]);
      }
    }
  }

  [[nodiscard]] MGPU_HD Word apply(u32 row, Word x, Word y, Word z) const {
    const LimbConstants<Word>& limb = limbs[row];
    if constexpr (kSplit) {
      x = plain[row].multiply(limb.field, x, y);
    } else if (multiplier != Multiplier::kNone) {
      if (multiplier == Multiplier::kScalar) y = limb.scalar;
      if (multiplier == Multiplier::kPlain) y = limb.field.to_form(y);
      x = limb.field.multiply(x, y);
    }
    if (combination == Combination::kNone) return x;
    if (combination == Combination::kAdd) return limb.field.add(x, z);
    return combination == Combination::kNegate ? limb.field.subtract(z, x)
                                               : limb.field.subtract(x, z);
  }
};

}  // namespace mgpu::rns
