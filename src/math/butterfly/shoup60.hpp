// Butterflies for primes from 2^32 to a little over 2^60, shaped for a GPU's 32-bit multiplier:
// nine narrow products and three other instructions, and a correction in every second stage.
//
// A word has room for 14q. Bounds are in halves of q. Forward values are kept around the middle,
// 7q, so that a bound B also says that the value is at least 28 - B halves. With the product
// centred on 0, neither a + t nor a - t then needs an offset.
#pragma once

#include "math/butterfly/shoup.hpp"

namespace mgpu {

class Shoup60 : public MontgomeryFactors<Montgomery<u64>, 2> {
 public:
  using Twiddle = ShoupTwiddle<u64>;

  static constexpr int kForwardBound = 14 * kUnit;
  static constexpr int kInverseBound = 7 * kUnit;
  static constexpr int kSettledBound = kInverseBound;
  static constexpr Processor kRunsOn = Processor::kGpu;

  static constexpr u64 kMaxModulus = ~u64{0} / (kForwardBound / kUnit);
  static bool suits(const Uint256& q) { return bit_width(q) > 32 && q <= widen(kMaxModulus); }

  Shoup60() = default;
  explicit Shoup60(u64 q)
      : MontgomeryFactors(q), minus_q_(0 - q), three_q_(3 * q), seven_q_(7 * q) {}

  [[nodiscard]] Twiddle twiddle(u64 w) const { return shoup_twiddle(w, field().modulus()); }

  [[nodiscard]] MGPU_HD u64 canonical(Value x) const {
    return fold_by_carry(below_two_q(x), minus_q_);
  }
  [[nodiscard]] MGPU_HD u64 as_factor(Value x) const { return canonical(x); }

  [[nodiscard]] MGPU_HD Value settle(Value x) const {
    return x.bound > kInverseBound ? Value{fold_by_carry(x.word, 0 - seven_q_), kInverseBound} : x;
  }

  [[nodiscard]] MGPU_HD Value times(Value x, Twiddle w) const {
    return {add_product(0, x.word, w, 0), kProductWidth};
  }

  // x * y / factor_unit(), for the kernels in which the transforms of a product meet.
  [[nodiscard]] MGPU_HD Value product(Value x, Value y) const {
    return {field().multiply_lazy(x.word, below_two_q(y)), 3 * kUnit};
  }

  MGPU_HD void cooley_tukey(Value& a, Value& b, Twiddle w) const {
    constexpr int kGrowth = kProductWidth / 2;
    if (a.bound + kGrowth > kForwardBound) {
      // Comparing high words errs by less than 2^32, which is at most q. So this moves a value of
      // [0, 8q) up, or one of [7q, 14q) down.
      a.word += three_q_ - choose(high(a.word) > high(seven_q_), seven_q_, 0);
      a.bound = 11 * kUnit;
    }
    const u64 sum = add_product(a.word, b.word, w, kOneAndAHalf);
    b = {twice_less(a.word, sum), a.bound + kGrowth};
    a = {sum, b.bound};
  }

  MGPU_HD void gentleman_sande(Value& a, Value& b, Twiddle w) const {
    a = settle(a);
    b = settle(b);
    const u64 difference = a.word - b.word + (b.bound <= 3 * kUnit ? three_q_ : seven_q_);
    a = {a.word + b.word, a.bound + b.bound};
    b = times({difference, kForwardBound}, w);
  }

 private:
  static constexpr int kProductWidth = 3 * kUnit;
  static constexpr u64 kOneAndAHalf = u64{3} << 31;  // with 32 bits after the point

  [[nodiscard]] MGPU_HD u64 minus_four_q() const { return three_q_ - seven_q_; }

  [[nodiscard]] MGPU_HD u64 below_two_q(Value x) const {
    u64 word = settle(x).word;
    if (x.bound > 4 * kUnit) word = fold_by_carry(word, minus_four_q());
    return x.bound > 2 * kUnit ? fold_by_carry(word, 2 * minus_q_) : word;
  }

  // base + x * w - k * q, where k is x * w / q + bias, rounded down after three losses of less than
  // 1 each: in the stored quotient, in leaving out the product of the low halves, and in rounding.
  // So x * w - k * q is in [-bias * q, (3 - bias) * q).
  [[nodiscard]] MGPU_HD u64 add_product(u64 base, u64 x, Twiddle w, u64 bias) const {
    const u64 cross = bias == 0 ? multiply_wide(high(x), low(w.quotient))
                                : multiply_add_wide(high(x), low(w.quotient), bias);
    u32 dropped = low(cross);
    u32 middle = high(cross);
    AddChain chain;
    chain.multiply_add(dropped, middle, low(x), high(w.quotient));
    const u64 carried = join(middle, chain.carry());
    const u64 k = multiply_add_wide(high(x), high(w.quotient), carried);

    const u64 bottom = multiply_add_wide(low(x), low(w.value), base);
    u32 top = multiply_add(low(x), high(w.value), high(bottom));
    top = multiply_add(high(x), low(w.value), top);
    top = multiply_add(low(k), high(minus_q_), top);
    top = multiply_add(high(k), low(minus_q_), top);
    return multiply_add_wide(low(k), low(minus_q_), join(low(bottom), top));
  }

  u64 minus_q_;
  u64 three_q_;
  u64 seven_q_;
};

}  // namespace mgpu
