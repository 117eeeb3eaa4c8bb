// Arithmetic modulo any odd number that fits a 32-bit or 64-bit word, with R = 2^(word's bits).
//
// Every field type offers what this one does. Operands and results are canonical unless noted.
#pragma once

#include <array>
#include <limits>

#include "math/wide.hpp"

namespace mgpu {

// 1/x modulo 2^64, for odd x. Each of Newton's steps doubles the correct bits, from 3.
constexpr u64 invert_odd(u64 x) {
  u64 y = x;
  for (int step = 0; step < 5; ++step) y *= 2 - x * y;
  return y;
}

template <class W>
class Montgomery {
 public:
  using Word = W;

  Montgomery() = default;
  explicit Montgomery(Word q) : q_(q), q_inverse_(static_cast<Word>(invert_odd(q))) {
    const u128 r = (u128{1} << kBits) % q;
    r_squared_ = static_cast<Word>(r * r % q);
  }

  [[nodiscard]] MGPU_HD Word modulus() const { return q_; }

  [[nodiscard]] MGPU_HD Word add(Word a, Word b) const { return subtract(a, q_ - b); }
  [[nodiscard]] MGPU_HD Word subtract(Word a, Word b) const {
    return a - b + static_cast<Word>(choose(a < b, q_, 0));
  }

  // a * b / R. `a` may be any word.
  [[nodiscard]] MGPU_HD Word multiply(Word a, Word b) const {
    const auto [lo, hi] = whole_product(a, b);
    return reduce(lo, hi);
  }

  // The same for any words whose product is below k * q * R. The result is below (k + 1) * q.
  [[nodiscard]] MGPU_HD Word multiply_lazy(Word a, Word b) const {
    const auto [lo, hi] = whole_product(a, b);
    return hi + q_ - multiply_high(lo * q_inverse_, q_);
  }

  // (lo + hi * R) / R, for hi < q.
  [[nodiscard]] MGPU_HD Word reduce(Word lo, Word hi) const {
    return subtract(hi, multiply_high(lo * q_inverse_, q_));
  }

  // a * R. `a` may be any word.
  [[nodiscard]] MGPU_HD Word to_form(Word a) const { return multiply(a, r_squared_); }

  // a * R / q rounded down, given a * R modulo q.
  [[nodiscard]] MGPU_HD Word quotient_of(Word form) const { return 0 - form * q_inverse_; }

  // Any word below 4q, made canonical.
  [[nodiscard]] MGPU_HD Word reduce_lazy(Word a) const {
    return fold(fold(a, q_ >> (kBits - 1) == 0 ? 2 * q_ : q_), q_);
  }

 private:
  static constexpr int kBits = std::numeric_limits<Word>::digits;

  static MGPU_HD auto whole_product(Word a, Word b) {
    if constexpr (kBits == 32) {
      const u64 product = multiply_wide(a, b);
      return std::array{low(product), high(product)};
    } else {
      return multiply_wide(a, b);
    }
  }

  Word q_;
  Word q_inverse_;
  Word r_squared_;
};

}  // namespace mgpu
