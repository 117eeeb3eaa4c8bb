// Sums of up to 2^31 products that are reduced only once, at the end.
#pragma once

#include "math/extension.hpp"

namespace mgpu {

// Of 32-bit digits, in three.
struct DigitSum {
  MGPU_HD void add(u32 a, u32 b) {
    AddChain chain;
    chain.multiply_add(lo, hi, a, b);
    top = chain.add(top, 0);
  }

  u32 lo = 0;
  u32 hi = 0;
  u32 top = 0;
};

// Of words of the extension field F. `total` is the sum over R, and canonical.
template <class F, class Word = typename F::Word>
class WordSum {
 public:
  MGPU_HD void add(const F& field, const Word& a, const Word& b) {
    sum_ = field.base().add(sum_, field.times(a, b));
  }
  [[nodiscard]] MGPU_HD Word total(const F& /*field*/) const { return sum_; }

 private:
  Word sum_{};
};

// (lo + hi * R + top * R^2) / R.
template <class F, class Word>
MGPU_HD Word reduce_three(const F& field, Word lo, Word hi, Word top) {
  const auto& base = field.base();
  return base.add(base.add(base.multiply(lo, 1), base.multiply(hi, field.one().c[0])),
                  base.to_form(top));
}

template <class F>
class WordSum<F, u32> {
 public:
  MGPU_HD void add(const F& /*field*/, u32 a, u32 b) { sum_.add(a, b); }
  [[nodiscard]] MGPU_HD u32 total(const F& field) const {
    return reduce_three(field, sum_.lo, sum_.hi, sum_.top);
  }

 private:
  DigitSum sum_;
};

template <class F>
class WordSum<F, u64> {
 public:
  MGPU_HD void add(const F& /*field*/, u64 a, u64 b) {
    bottom_.add(low(a), low(b));
    middle_.add(low(a), high(b));
    middle_.add(high(a), low(b));
    top_.add(high(a), high(b));
  }
  [[nodiscard]] MGPU_HD u64 total(const F& field) const {
    const u64 second = u64{bottom_.hi} + middle_.lo;
    const u64 third = u64{high(second)} + bottom_.top + middle_.hi + top_.lo;
    const u64 fourth = u64{high(third)} + middle_.top + top_.hi;
    return reduce_three(field, join(bottom_.lo, low(second)), join(low(third), low(fourth)),
                        u64{high(fourth)} + top_.top);
  }

 private:
  DigitSum bottom_;
  DigitSum middle_;
  DigitSum top_;
};

}  // namespace mgpu
