// Montgomery arithmetic modulo an odd number below 2^31, as BabyBear's and KoalaBear's primes are.
// The spare bit makes a correction one minimum, and lets four products share a reduction.
#pragma once

#include "math/montgomery.hpp"

namespace mgpu {

class Montgomery31 {
 public:
  using Word = u32;

  Montgomery31() = default;
  explicit Montgomery31(u32 q)
      : q_(q), q_inverse_(low(invert_odd(q))), r_squared_(Montgomery<u32>(q).to_form(-q)) {}

  [[nodiscard]] MGPU_HD u32 modulus() const { return q_; }
  [[nodiscard]] MGPU_HD u32 add(u32 a, u32 b) const { return fold(a + b, q_); }
  [[nodiscard]] MGPU_HD u32 subtract(u32 a, u32 b) const { return smaller(a - b, a - b + q_); }

  // a * b / R. `a` may be any word.
  [[nodiscard]] MGPU_HD u32 multiply(u32 a, u32 b) const {
    const u64 product = multiply_wide(a, b);
    return reduce(low(product), high(product));
  }
  [[nodiscard]] MGPU_HD u32 to_form(u32 a) const { return multiply(a, r_squared_); }

  // The sum of a[i] * b[i], over R. Two products are below q * R, and so four below 2q * R.
  template <int kTerms>
  [[nodiscard]] MGPU_HD u32 dot(const u32 (&a)[kTerms], const u32 (&b)[kTerms]) const {
    static_assert(kTerms <= 4);
    u64 sum = multiply_wide(a[0], b[0]);
    each<kTerms - 1>([&](int i) { sum = multiply_add_wide(a[i + 1], b[i + 1], sum); });
    return reduce(low(sum), kTerms > 2 ? fold(high(sum), q_) : high(sum));
  }

 private:
  [[nodiscard]] MGPU_HD u32 reduce(u32 lo, u32 hi) const {
    return subtract(hi, multiply_high(lo * q_inverse_, q_));
  }

  u32 q_;
  u32 q_inverse_;
  u32 r_squared_;
};

}  // namespace mgpu
