// The two fields that matrix passes are tuned for, a step at a time.
//
// A step's constants are a "row" of 2^kLogRadix Twiddles, which `row(i)` loads. Entry i is a power
// of the point at which the step's node evaluates: `exponent(i)` says which. If kPlain, that point
// is 1. A step that runs fewer stages leaves out its last ones.
#pragma once

#include <bit>

#include "math/butterfly/goldilocks.hpp"
#include "math/butterfly/shoup.hpp"

namespace mgpu::lde {

// Any prime of 31 bits. Words are below 2q, and Factors are canonical, in Montgomery form. A row is
// a heap: stage s has its twiddles from entry 2^s on.
class Field31 {
 public:
  using Word = u32;
  using Twiddle = ShoupTwiddle<u32>;
  static constexpr bool kReorders = false;
  static constexpr u32 kRowLength = 64;
  static constexpr u32 kRowNodes = 64;

  static bool suits(u32 element_bytes, const Uint256& q) {
    return element_bytes == sizeof(Word) && bit_width(q) == 31;
  }

  Field31(u64 q, u64 /*omega*/, u32 /*log_n*/)
      : q_(low(q)), minus_q_(0 - q_), minus_inverse_(0 - low(invert_odd(q))) {}

  [[nodiscard]] MGPU_HD u32 modulus() const { return q_; }
  [[nodiscard]] static u32 exponent(u32 i, u32 log_radix) {
    return i == 0 ? 1U << (log_radix - 1) : 1U << log_radix >> std::bit_width(i);
  }
  // Entry i of the row of a node, without a shift, as a power of the root of order 2^log_n.
  [[nodiscard]] static u32 root_exponent(u32 node, u32 i, u32 log_n) {
    const u32 first = std::bit_floor(i);
    return reverse_bits(node * first + i - first, log_n - 1);
  }

  // Any word.
  [[nodiscard]] MGPU_HD u32 accept(u32 x) const { return smaller(x, x + 2 * minus_q_); }
  template <int kCount>
  MGPU_HD void make_canonical(u32* x) const {
    each<kCount>([&](int i) { x[i] = canonical(x[i]); });
  }

  // x may be any word: the sum is below 2q * 2^32.
  [[nodiscard]] MGPU_HD u32 twist(u32 x, u32 factor) const {
    const u64 product = multiply_wide(x, factor);
    return high(product + u64{low(product) * minus_inverse_} * q_);
  }
  [[nodiscard]] MGPU_HD u32 compose(u32 f, u32 g) const { return canonical(twist(f, g)); }
  [[nodiscard]] MGPU_HD u32 advance(u32 f, Twiddle w) const { return canonical(times(f, w)); }
  // The factor is the remainder that belongs to Shoup's quotient.
  [[nodiscard]] MGPU_HD Twiddle twiddle(u32 factor) const {
    const u32 quotient = factor * minus_inverse_;
    return {high(u64{quotient} * q_ + factor), quotient};
  }

  template <int kLogRadix, bool kPlain, class Row>
  MGPU_HD void forward(u32* x, int stages, Row row) const {
    each<kLogRadix>([&](int stage) {
      if (stage > 0 && stage >= stages) return;
      for_pairs<kLogRadix>(x, stage, [&](u32& a, u32& b, int group) {
        if (!kPlain || group > 0) b = times(b, row((1 << stage) + group));
        sum_and_difference(a, b);
      });
    });
  }

  template <int kLogRadix, bool kPlain, class Row>
  MGPU_HD void inverse(u32* x, int stages, Row row) const {
    each<kLogRadix>([&](int done) {
      const int stage = kLogRadix - 1 - done;
      if (stage > 0 && stage >= stages) return;
      for_pairs<kLogRadix>(x, stage, [&](u32& a, u32& b, int group) {
        sum_and_difference(a, b);
        if (!kPlain || group > 0) b = times(b, row((1 << stage) + group));
      });
    });
  }

 private:
  template <int kLogRadix, class Butterfly>
  static MGPU_HD void for_pairs(u32* x, int stage, Butterfly butterfly) {
    const int half = 1 << (kLogRadix - 1 - stage);
    each<(1 << kLogRadix) / 2>([&](int pair) {
      const int group = pair / half;
      butterfly(x[pair + group * half], x[pair + group * half + half], group);
    });
  }

  [[nodiscard]] MGPU_HD u32 canonical(u32 x) const { return smaller(x, x + minus_q_); }
  [[nodiscard]] MGPU_HD u32 times(u32 x, Twiddle w) const {
    return x * w.value + multiply_high(x, w.quotient) * minus_q_;
  }

  MGPU_HD void sum_and_difference(u32& a, u32& b) const {
    const u32 x = canonical(a);
    const u32 y = canonical(b);
    a = x + y;
    b = x - y + q_;
  }

  u32 q_;
  u32 minus_q_;
  u32 minus_inverse_;
};

// Words are any, and Factors are as above. On a step's coefficient side, register i holds the
// element `exponent(i)`: see math/butterfly/goldilocks.hpp.
class Field64 {
 public:
  using Word = u64;
  using Twiddle = u64;
  static constexpr bool kReorders = true;
  static constexpr u32 kRowLength = LazyGoldilocks::kStep;
  static constexpr u32 kRowNodes = 256;

  static bool suits(u32 element_bytes, const Uint256& q) {
    return element_bytes == sizeof(Word) && LazyGoldilocks::suits(q);
  }

  Field64(u64 /*q*/, u64 omega, u32 log_n) : math_(omega, log_n) {}

  [[nodiscard]] static MGPU_HD u64 modulus() { return Goldilocks::kModulus; }
  [[nodiscard]] u32 exponent(u32 i, u32 /*log_radix*/) const { return math_.element(i); }
  [[nodiscard]] u32 root_exponent(u32 node, u32 i, u32 log_n) const {
    return reverse_bits(node, log_n - LazyGoldilocks::kLogStep) * math_.element(i);
  }

  [[nodiscard]] static MGPU_HD u64 accept(u64 x) { return x; }
  template <int kCount>
  static MGPU_HD void make_canonical(u64* x) {
    bool all = true;
    each<kCount>([&](int i) { all &= high(x[i]) != high(modulus()); });
    if (all) [[likely]] {
      return;
    }
    each<kCount>([&](int i) { x[i] = Goldilocks::reduce_lazy(x[i]); });
  }

  [[nodiscard]] static MGPU_HD u64 twist(u64 x, u64 f) { return Goldilocks::multiply(x, f); }
  [[nodiscard]] static MGPU_HD u64 compose(u64 f, u64 g) { return twist(f, g); }
  [[nodiscard]] static MGPU_HD u64 advance(u64 f, u64 w) { return twist(f, w); }
  [[nodiscard]] static MGPU_HD u64 twiddle(u64 factor) { return factor; }

  template <int kLogRadix, bool kPlain, class Row>
  static MGPU_HD void forward(u64* x, int stages, Row row) {
    as_parts(x, stages, [&]<int kStages>(Lazy<u64>* part) {
      LazyGoldilocks::forward_step<kStages>(part, kPlain, row);
    });
  }

  template <int kLogRadix, bool kPlain, class Row>
  static MGPU_HD void inverse(u64* x, int stages, Row row) {
    as_parts(x, stages, [&]<int kStages>(Lazy<u64>* part) {
      LazyGoldilocks::inverse_step<kStages>(part, kPlain, row);
    });
  }

 private:
  // A short step is several transforms, whose elements alternate.
  template <int kStages = LazyGoldilocks::kLogStep, class Transform>
  static MGPU_HD void as_parts(u64* x, int stages, Transform transform) {
    if constexpr (kStages > 1) {
      if (stages < kStages) return as_parts<kStages - 1>(x, stages, transform);
    }
    Lazy<u64> values[kRowLength];
    each<kRowLength>([&](int i) { values[i] = {x[i], 2}; });
    each<(kRowLength >> kStages)>(
        [&](int first) { transform.template operator()<kStages>(values + first); });
    each<kRowLength>([&](int i) { x[i] = values[i].word; });
  }

  LazyGoldilocks math_;
};

// Calls visit.operator()<Field>(), if the prime has one.
template <class Visit>
void visit_field(u32 element_bytes, const Uint256& q, const Visit& visit) {
  if (Field31::suits(element_bytes, q)) visit.template operator()<Field31>();
  if (Field64::suits(element_bytes, q)) visit.template operator()<Field64>();
}

}  // namespace mgpu::lde
