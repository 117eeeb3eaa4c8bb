// Arithmetic modulo 2^64 - 2^32 + 1 with R = 2^64, where Montgomery's reduction needs no product.
#pragma once

#include "math/wide.hpp"

namespace mgpu {

class Goldilocks {
 public:
  using Word = u64;
  static constexpr u64 kModulus = 0xffffffff00000001;

  Goldilocks() = default;
  explicit Goldilocks(u64 /*q*/) {}

  [[nodiscard]] static MGPU_HD u64 modulus() { return kModulus; }

  // In both, `a` may be any word, and the result is some word of the right residue. One correction
  // by 2^64 = 2^32 - 1 is enough because b is canonical.
  [[nodiscard]] static MGPU_HD u64 add_lazy(u64 a, u64 b) {
    AddChain sum;
    const u32 lo = sum.add(low(a), low(b));
    const u32 hi = sum.add(high(a), high(b));
    return multiply_add_wide(sum.carry(), 0xffffffff, join(lo, hi));
  }
  [[nodiscard]] static MGPU_HD u64 subtract_lazy(u64 a, u64 b) {
    SubtractChain chain;
    const u64 difference = chain.subtract(a, b);
    return difference - chain.borrow_mask();
  }

  [[nodiscard]] static MGPU_HD u64 add(u64 a, u64 b) { return subtract(a, kModulus - b); }
  [[nodiscard]] static MGPU_HD u64 subtract(u64 a, u64 b) { return subtract_lazy(a, b); }

  // a * b / R. `a` may be any word.
  [[nodiscard]] static MGPU_HD u64 multiply(u64 a, u64 b) {
    const Product128 product = multiply_wide(a, b);
    return reduce(product.lo, product.hi);
  }

  [[nodiscard]] static MGPU_HD u64 reduce_lazy(u64 a) { return fold(a, kModulus); }

  // a * R, for any word: R = 2^32 - 1, and 2^32 * R = -1.
  [[nodiscard]] static MGPU_HD u64 to_form(u64 a) {
    return subtract(multiply_wide(low(a), kR), high(a));
  }

  // (a[0] * b[0] + a[1] * b[1]) / R. One correction takes the sum from below 2q * R to below q * R.
  [[nodiscard]] static MGPU_HD u64 dot(const u64 (&a)[2], const u64 (&b)[2]) {
    u32 even[5] = {};  // the products that start at digits 0 and 2
    u32 odd[3] = {};   // and at digit 1
    each<2>([&](int i) {
      AddChain chain;
      chain.multiply_add(even[0], even[1], low(a[i]), low(b[i]));
      chain.multiply_add(even[2], even[3], high(a[i]), high(b[i]));
      if (i > 0) even[4] = chain.carry();
      each<2>([&](int k) {
        AddChain cross;
        cross.multiply_add(odd[0], odd[1], k == 0 ? low(a[i]) : high(a[i]),
                           k == 0 ? high(b[i]) : low(b[i]));
        if (i + k > 0) odd[2] = cross.add(odd[2], 0);
      });
    });
    AddChain sum;
    each<3>([&](int k) { even[k + 1] = sum.add(even[k + 1], odd[k]); });
    even[4] = sum.add(even[4], 0);
    AddChain trial;  // adding 2^64 - q carries if the top is q or more
    trial.add(even[2], kR);
    trial.add(even[3], 0);
    const u64 top = multiply_add_wide(trial.add(even[4], 0), kR, join(even[2], even[3]));
    return reduce(join(even[0], even[1]), top);
  }

  // x^(q - 2) in Montgomery form, by 73 products. The exponent is 31 ones, a zero and 32 ones.
  [[nodiscard]] static MGPU_HD u64 invert(u64 x) {
    const u64 ones3 = append(append(x, 1, x), 1, x);
    const u64 ones6 = append(ones3, 3, ones3);
    const u64 ones12 = append(ones6, 6, ones6);
    const u64 ones31 = append(append(append(ones12, 12, ones12), 6, ones6), 1, x);
    return append(ones31, 33, append(ones31, 1, x));
  }

 private:
  static constexpr u32 kR = 0xffffffff;

  // The power whose exponent is that of `head`, followed by that of `tail` in so many bits.
  static MGPU_HD u64 append(u64 head, int bits, u64 tail) {
    MGPU_NO_UNROLL
    for (int i = 0; i < bits; ++i) head = multiply(head, head);
    return multiply(head, tail);
  }

  // (lo + hi * R) / R. With m = lo / q = lo * (1 + 2^32) modulo R, the high word of m * q is
  // m - (m >> 32), less the carry that forming m dropped.
  static MGPU_HD u64 reduce(u64 lo, u64 hi) {
    const u32 m_low = low(lo);
    const u32 m_high = high(lo) + m_low;
    SubtractChain chain;
    chain.subtract(m_high, m_low);  // borrows if the sum above carried
    return subtract(hi, chain.subtract(join(m_low, m_high), u64{m_high}));
  }
};

}  // namespace mgpu
