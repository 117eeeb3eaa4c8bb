// Butterflies in double precision for primes up to a little over 2^50, seven operations each.
//
// A word below 2^53, read as a double, is that integer times 2^-1074, the spacing of the smallest
// doubles. Values stay in that scale, with a sign. So inputs need no conversion, and a product
// with 1/q is rounded to an integer by the multiplication itself. A GPU runs subnormal doubles at
// full speed; most CPUs do not, and use this arithmetic only in tests.
//
// Bounds are on magnitudes, in 64ths of q. Up to kForwardBound, which is below 2^53, every sum is
// exact.
#pragma once

#include <bit>
#include <cmath>

#include "math/butterfly/concept.hpp"
#include "math/wide.hpp"

namespace mgpu {

class Fp64 {
 public:
  using Word = u64;
  using Value = Lazy<u64>;
  using Twiddle = double;  // an ordinary double, at most q/2 in magnitude
  using Factor = double;   // at most 2q/3

  static constexpr int kUnit = 64;
  static constexpr int kForwardBound = 8 * kUnit - 1;
  static constexpr int kInverseBound = 4 * kUnit;
  static constexpr int kSettledBound = 2 * kUnit - 1;  // leaves room for two stages
  static constexpr Processor kRunsOn = Processor::kAny;

  // Libraries pick primes on both sides of a power of two.
  static constexpr u64 kMaxModulus = (u64{1} << 50) + (u64{1} << 40);
  static_assert(kMaxModulus * kForwardBound / kUnit < u64{1} << 53);
  static bool suits(const Uint256& q) { return q <= widen(kMaxModulus); }

  Fp64() = default;
  explicit Fp64(u64 q) : q_(static_cast<double>(q)), inverse_(1 / q_), minus_q_(kSign + q) {}

  [[nodiscard]] Twiddle twiddle(u64 w) const {
    const auto x = static_cast<double>(w);
    return 2 * x > q_ ? x - q_ : x;
  }
  [[nodiscard]] Factor factor(u64 w) const { return twiddle(w); }
  [[nodiscard]] static u64 factor_unit() { return 1; }
  [[nodiscard]] double modulus() const { return q_; }

  // No operation here yields -0, so the sign bit tells a negative value.
  [[nodiscard]] MGPU_HD u64 canonical(Value x) const {
    if (x.bound >= kUnit) x = reduce(x);
    return choose(static_cast<i32>(high(x.word)) < 0, minus_q_ - x.word, x.word);
  }
  [[nodiscard]] MGPU_HD Factor as_factor(Value x) const {
    return number(reduce(x)) * 0x1p537 * 0x1p537;
  }
  [[nodiscard]] MGPU_HD Value settle(Value x) const {
    return x.bound > kSettledBound ? reduce(x) : x;
  }

  // Rounding x * w and 1/q puts the quotient off by at most |x * w / q| * 2^-52, beside the half
  // that rounding it costs. So the result is within q/2 + |x| * |w/q| / 4, and less than q/512 more
  // for a q over 2^50.
  [[nodiscard]] MGPU_HD Value times(Value x, Twiddle w) const {
    return {bits(product(number(x), w)), kReduced + (x.bound + 7) / 8};
  }
  [[nodiscard]] MGPU_HD Value twist(Value x, Factor f) const {
    return {bits(product(number(x), f)), kReduced + (x.bound + 5) / 6};
  }

  // Within q/2 + (2q/3) * (2/3) / 4, which is below 2q/3.
  [[nodiscard]] MGPU_HD Factor compose(Factor f, Factor g) const {
    constexpr double kRound = 0x1.8p52;
    const double rounded = multiply(f, g);
    const double quotient = std::fma(rounded, inverse_, kRound) - kRound;
    return std::fma(-quotient, q_, rounded) + std::fma(f, g, -rounded);
  }

  MGPU_HD void cooley_tukey(Value& a, Value& b, Twiddle w) const {
    b = times(b, w);
    if (a.bound + b.bound > kForwardBound) a = reduce(a);
    sum_and_difference(a, b);
  }

  MGPU_HD void gentleman_sande(Value& a, Value& b, Twiddle w) const {
    if (a.bound > kInverseBound) a = reduce(a);
    if (b.bound > kInverseBound) b = reduce(b);
    if (a.bound + b.bound > kForwardBound) a = trim(a);
    sum_and_difference(a, b);
    b = times(b, w);
  }

  [[nodiscard]] bool holds(Value x) const {
    const u64 magnitude = x.word << 1 >> 1;
    return x.bound <= 2 * kInverseBound && magnitude < u64{1} << 53 &&
           magnitude * kUnit <= static_cast<u64>(q_) * static_cast<u64>(x.bound);
  }

 private:
  static constexpr u64 kSign = u64{1} << 63;
  static constexpr int kReduced = kUnit / 2 + 1;  // the 1 covers that, and errors of second order

  static MGPU_HD double number(Value x) { return std::bit_cast<double>(x.word); }
  static MGPU_HD u64 bits(double x) { return std::bit_cast<u64>(x); }

  // A product that the compiler may not fuse with a sum.
  static MGPU_HD double multiply(double a, double b) {
#ifdef __CUDA_ARCH__
    return __dmul_rn(a, b);
#else
    return a * b;
#endif
  }

  [[nodiscard]] MGPU_HD double remainder(double x) const {
    return std::fma(-multiply(x, inverse_), q_, x);
  }
  [[nodiscard]] MGPU_HD Value reduce(Value x) const {
    return {bits(remainder(number(x))), kReduced};
  }
  // 8q may pass 2^53. This takes a value within 4q to one within 3q or 2^51, in integers, which
  // cost less than a reduction here.
  [[nodiscard]] MGPU_HD Value trim(Value x) const {
    if ((high(x.word) & 3U << 19) != 0) x.word -= minus_q_ - kSign;
    return x;
  }
  [[nodiscard]] MGPU_HD double product(double x, double w) const {
    const double rounded = multiply(x, w);
    return remainder(rounded) + std::fma(x, w, -rounded);
  }

  static MGPU_HD void sum_and_difference(Value& a, Value& b) {
    const Value sum = {bits(number(a) + number(b)), a.bound + b.bound};
    b = {bits(number(a) - number(b)), sum.bound};
    a = sum;
  }

  double q_;
  double inverse_;
  u64 minus_q_;  // as a value
};

}  // namespace mgpu
