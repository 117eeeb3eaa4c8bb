// Butterflies for primes up to a little over 2^60, shaped for a GPU's 32-bit multiplier: six
// products and three other instructions each, and a reduction in every fourth stage.
//
// A number is split into signed halves, as q = q1 * 2^32 + q0. A twiddle w is stored once for each
// half of the other factor, as w and as w * 2^32 modulo q, and each of those as h * q1 + l. Then
//
//   x * w = H * q1 + L = H0 * q1 - H1 * q0 + L   modulo q
//
// where H and L are the sums of x's halves times the h and the l.
//
// Values are signed, and a word has room for 7q. Bounds are on magnitudes, in halves of q.
#pragma once

#include <algorithm>
#include <bit>

#include "math/butterfly/montgomery_factors.hpp"
#include "math/montgomery.hpp"

namespace mgpu {

class Split60 : public MontgomeryFactors<Montgomery<u64>, 2> {
 public:
  struct alignas(16) Twiddle {
    i32 h[2];
    i32 l[2];
  };

  static constexpr int kForwardBound = 7 * kUnit;
  static constexpr int kInverseBound = 4 * kUnit;
  static constexpr int kSettledBound = 3 * kUnit / 2;  // that of a product
  static constexpr Processor kRunsOn = Processor::kGpu;

  // A value's upper half must stay below 2^31 when it is rounded.
  static constexpr u64 kMaxModulus = ((u64{1} << 63) - (u64{1} << 32)) / (kForwardBound / kUnit);
  static bool suits(const Uint256& q) { return q <= widen(kMaxModulus); }

  Split60() = default;
  explicit Split60(u64 q)
      : MontgomeryFactors(q),
        q1_(upper(q)),
        minus_q1_(-q1_),
        minus_q0_(-lower(q)),
        shift_(std::bit_width(kForwardBound / kUnit * q >> 31)),
        reciprocal_(static_cast<i32>(rounded_quotient(u128{1} << (32 + shift_)))) {}

  // Each h is its multiple of w times 2^32 / q, to within a half. That leaves an l below 2^31.
  [[nodiscard]] Twiddle twiddle(u64 w) const {
    const u64 quotient = rounded_quotient(u128{w} << 64);
    const bool negative = quotient >= (u64{1} << 63) - (u64{1} << 31);
    const u64 first = negative ? w - modulus() : w;
    const i64 h0 = upper(quotient);
    const i64 h1 = lower(quotient);
    const u64 second = (first << 32) - h0 * modulus();
    return {{lower(h0), lower(h1)}, {lower(first - h0 * q1_), lower(second - h1 * q1_)}};
  }

  [[nodiscard]] MGPU_HD u64 canonical(Value x) const {
    if (x.bound > 2 * kUnit) x = reduce(x);
    if (x.bound <= kUnit) return add_if_negative(x.word, modulus());
    return fold_by_carry(add_if_negative(x.word, 2 * modulus()), 0 - modulus());
  }
  [[nodiscard]] MGPU_HD u64 as_factor(Value x) const { return canonical(x); }

  [[nodiscard]] MGPU_HD Value settle(Value x) const {
    return x.bound > kSettledBound ? reduce(x) : x;
  }

  [[nodiscard]] MGPU_HD Value times(Value x, Twiddle w) const {
    return {add_product(x.word, w, multiply_signed(lower(x.word), w.l[0])), kSettledBound};
  }

  [[nodiscard]] MGPU_HD Value twist(Value x, Factor f) const {
    return {field().multiply(unsigned_word(x), f), kUnit};
  }

  // x * y / factor_unit(), for the kernels in which the transforms of a product meet.
  [[nodiscard]] MGPU_HD Value product(Value x, Value y) const {
    return {field().multiply_lazy(unsigned_word(x), unsigned_word(reduce(y))), 3 * kUnit};
  }

  MGPU_HD void cooley_tukey(Value& a, Value& b, Twiddle w) const {
    if (a.bound + kSettledBound > kForwardBound) a = reduce(a);
    const u64 sum = add_product(b.word, w, multiply_add_signed(lower(b.word), w.l[0], a.word));
    b = {twice_less(a.word, sum), a.bound + kSettledBound};
    a = {sum, b.bound};
  }

  MGPU_HD void gentleman_sande(Value& a, Value& b, Twiddle w) const {
    if (a.bound + b.bound > kForwardBound) a = reduce(a);
    if (a.bound + b.bound > kForwardBound) b = reduce(b);
    const Value difference = {a.word - b.word, a.bound + b.bound};
    a = {twice_less(a.word, difference.word), difference.bound};
    b = times(difference, w);
  }

  [[nodiscard]] bool holds(Value x) const {
    const u128 magnitude = std::min(x.word, 0 - x.word);
    return x.bound <= kForwardBound && magnitude * kUnit < u128{modulus()} * x.bound;
  }

 private:
  static MGPU_HD i32 lower(u64 x) { return static_cast<i32>(x); }
  static MGPU_HD i32 upper(u64 x) { return static_cast<i32>(high(x) + (low(x) >> 31)); }

  // For x of at most m in magnitude, so that the sum carries just if x is negative.
  static MGPU_HD u64 add_if_negative(u64 x, u64 m) { return fold_by_carry(x, m); }

  [[nodiscard]] MGPU_HD u64 modulus() const { return field().modulus(); }
  [[nodiscard]] u64 rounded_quotient(u128 x) const { return (x + modulus() / 2) / modulus(); }

  [[nodiscard]] MGPU_HD u64 unsigned_word(Value x) const {
    return x.word + (x.bound + 1) / kUnit * modulus();
  }

  // The top of x fits 32 bits, so rounding the reciprocal puts the quotient off by at most 1/4.
  [[nodiscard]] MGPU_HD Value reduce(Value x) const {
    const i32 k = upper(multiply_signed(lower(static_cast<i64>(x.word) >> shift_), reciprocal_));
    const u64 rest = join(low(x.word), multiply_add(k, minus_q1_, high(x.word)));
    return {multiply_add_signed(k, minus_q0_, rest), kUnit};
  }

  // `first` has the first term of L. H / 2^32 is within a half of the exact quotient, and is
  // rounded down, so the product is between -q/2 and 3q/2.
  [[nodiscard]] MGPU_HD u64 add_product(u64 x, Twiddle w, u64 first) const {
    const u64 h = multiply_add_signed(upper(x), w.h[1], multiply_signed(lower(x), w.h[0]));
    const u64 l = multiply_add_signed(upper(x), w.l[1], first);
    return multiply_add_signed(static_cast<i32>(high(h)), minus_q0_,
                               multiply_add_wide(low(h), q1_, l));
  }

  i32 q1_;
  i32 minus_q1_;
  i32 minus_q0_;
  u32 shift_;
  i32 reciprocal_;  // 2^(32 + shift_) / q
};

}  // namespace mgpu
