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

  // a * b / R. `a` may be any word. With m = lo / q = lo * (1 + 2^32) modulo R, the high word of
  // m * q is m - (m >> 32), less the carry that forming m dropped.
  [[nodiscard]] static MGPU_HD u64 multiply(u64 a, u64 b) {
    const Product128 product = multiply_wide(a, b);
    const u32 m_low = low(product.lo);
    const u32 m_high = high(product.lo) + m_low;
    SubtractChain chain;
    chain.subtract(m_high, m_low);  // borrows if the sum above carried
    return subtract(product.hi, chain.subtract(join(m_low, m_high), u64{m_high}));
  }

  [[nodiscard]] static MGPU_HD u64 to_form(u64 a) { return multiply(a, kRSquared); }
  [[nodiscard]] static MGPU_HD u64 reduce_lazy(u64 a) { return fold(a, kModulus); }

 private:
  static constexpr u64 kRSquared = kModulus - (u64{1} << 32);  // 2^96 = -1
};

}  // namespace mgpu
