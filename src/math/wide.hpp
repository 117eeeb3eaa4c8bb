// Double-width products and carry chains: thin wrappers of PTX, each with its meaning in C++.
#pragma once

#include "base/types.hpp"

namespace mgpu {

MGPU_HD constexpr u32 low(u64 x) { return static_cast<u32>(x); }
MGPU_HD constexpr u32 high(u64 x) { return static_cast<u32>(x >> 32); }

MGPU_HD u64 join(u32 lo, u32 hi) {
#ifdef __CUDA_ARCH__
  u64 x;
  asm("mov.b64 %0, {%1, %2};" : "=l"(x) : "r"(lo), "r"(hi));
  return x;
#else
  return u64{hi} << 32 | lo;
#endif
}

MGPU_HD u64 multiply_wide(u32 a, u32 b) {
#ifdef __CUDA_ARCH__
  u64 x;
  asm("mul.wide.u32 %0, %1, %2;" : "=l"(x) : "r"(a), "r"(b));
  return x;
#else
  return u64{a} * b;
#endif
}

MGPU_HD u32 multiply_high(u32 a, u32 b) {
#ifdef __CUDA_ARCH__
  return __umulhi(a, b);
#else
  return high(u64{a} * b);
#endif
}

MGPU_HD u64 multiply_high(u64 a, u64 b) {
#ifdef __CUDA_ARCH__
  return __umul64hi(a, b);
#else
  return static_cast<u64>(u128{a} * b >> 64);
#endif
}

// a * b + c. Written in C++, a compiler regroups a chain of these at the cost of an addition.
MGPU_HD u32 multiply_add(u32 a, u32 b, u32 c) {
#ifdef __CUDA_ARCH__
  asm("mad.lo.u32 %0, %1, %2, %0;" : "+r"(c) : "r"(a), "r"(b));
  return c;
#else
  return a * b + c;
#endif
}

// Hopper fuses this with an addition before it, unless the compiler has made it a comparison.
MGPU_HD u32 smaller(u32 a, u32 b) {
#ifdef __CUDA_ARCH__
  asm("min.u32 %0, %0, %1;" : "+r"(a) : "r"(b));
  return a;
#else
  return b < a ? b : a;
#endif
}

MGPU_HD u64 smaller(u64 a, u64 b) { return b < a ? b : a; }

// Each hexadecimal digit of kChoice, lowest first, names a byte of `a` (0 to 3) or `b` (4 to 7).
template <u32 kChoice>
MGPU_HD u32 pick_bytes(u32 a, u32 b) {
#ifdef __CUDA_ARCH__
  return __byte_perm(a, b, kChoice);
#else
  u32 picked = 0;
  for (u32 i = 0; i < 4; ++i)
    picked |= low(join(a, b) >> 8 * (kChoice >> 4 * i & 7) & 0xff) << 8 * i;
  return picked;
#endif
}

// x - m if x >= m, else x.
template <class Word>
MGPU_HD Word fold(Word x, Word m) {
  return smaller(x, x - m);
}

// For the next few, a compiler would spend more instructions than a GPU needs.

// x - m if x >= m, else x, where m is not 0.
MGPU_HD u64 fold_by_carry(u64 x, u64 minus_m) {
#ifdef __CUDA_ARCH__
  asm volatile(
      "{.reg .pred p; .reg .b64 t; .reg .b32 c; add.cc.u64 t, %0, %1; addc.u32 c, 0, 0;"
      "setp.ne.u32 p, c, 0; selp.b64 %0, t, %0, p;}"
      : "+l"(x)
      : "l"(minus_m));
  return x;
#else
  return smaller(x, x + minus_m);
#endif
}

MGPU_HD u32 fold_by_carry(u32 x, u32 minus_m) { return smaller(x, x + minus_m); }

// first ? a : b, without a branch that loads a constant again.
MGPU_HD u64 choose(bool first, u64 a, u64 b) {
#ifdef __CUDA_ARCH__
  asm("{.reg .pred p; setp.ne.u32 p, %1, 0; selp.b64 %0, %0, %2, p;}"
      : "+l"(a)
      : "r"(u32{first}), "l"(b));
  return a;
#else
  return first ? a : b;
#endif
}

// 2a - b.
MGPU_HD u64 twice_less(u64 a, u64 b) {
#ifdef __CUDA_ARCH__
  asm("{.reg .b64 t; sub.u64 t, %0, %1; add.u64 %0, t, %0;}" : "+l"(a) : "l"(b));
  return a;
#else
  return 2 * a - b;
#endif
}

// A sum of several words, lowest first. On a GPU the carry is the hardware's flag, so one chain
// must end before the next begins, and its calls must unroll into straight code.
class AddChain {
 public:
  MGPU_HD u32 add(u32 a, u32 b) {
#ifdef __CUDA_ARCH__
    if (started_) {
      asm volatile("addc.cc.u32 %0, %1, %2;" : "=r"(a) : "r"(a), "r"(b));
    } else {
      asm volatile("add.cc.u32 %0, %1, %2;" : "=r"(a) : "r"(a), "r"(b));
    }
    started_ = true;
    return a;
#else
    const u64 sum = u64{a} + b + carry_;
    carry_ = high(sum);
    return low(sum);
#endif
  }

  // (lo, hi) += a * b. A GPU does this in one instruction.
  MGPU_HD void multiply_add(u32& lo, u32& hi, u32 a, u32 b) {
#ifdef __CUDA_ARCH__
    if (started_) {
      asm volatile("madc.lo.cc.u32 %0, %1, %2, %0;" : "+r"(lo) : "r"(a), "r"(b));
    } else {
      asm volatile("mad.lo.cc.u32 %0, %1, %2, %0;" : "+r"(lo) : "r"(a), "r"(b));
    }
    asm volatile("madc.hi.cc.u32 %0, %1, %2, %0;" : "+r"(hi) : "r"(a), "r"(b));
    started_ = true;
#else
    lo = add(lo, a * b);
    hi = add(hi, multiply_high(a, b));
#endif
  }

  // Ends the chain, and gives its carry: 0 or 1.
  MGPU_HD u32 carry() { return add(0, 0); }

 private:
#ifdef __CUDA_ARCH__
  bool started_ = false;
#else
  u32 carry_ = 0;
#endif
};

// A difference of several words, under the same rules.
class SubtractChain {
 public:
  MGPU_HD u32 subtract(u32 a, u32 b) {
#ifdef __CUDA_ARCH__
    if (started_) {
      asm volatile("subc.cc.u32 %0, %1, %2;" : "=r"(a) : "r"(a), "r"(b));
    } else {
      asm volatile("sub.cc.u32 %0, %1, %2;" : "=r"(a) : "r"(a), "r"(b));
    }
    started_ = true;
    return a;
#else
    const u64 difference = u64{a} - b - borrow_;
    borrow_ = high(difference) & 1;
    return low(difference);
#endif
  }

  MGPU_HD u64 subtract(u64 a, u64 b) {
    const u32 lo = subtract(low(a), low(b));
    return join(lo, subtract(high(a), high(b)));
  }

  // Ends the chain, and gives all ones if it borrowed, else 0.
  MGPU_HD u32 borrow_mask() { return subtract(0U, 0U); }

 private:
#ifdef __CUDA_ARCH__
  bool started_ = false;
#else
  u32 borrow_ = 0;
#endif
};

// a * b + c modulo 2^64.
MGPU_HD u64 multiply_add_wide(u32 a, u32 b, u64 c) {
  u32 lo = low(c);
  u32 hi = high(c);
  AddChain().multiply_add(lo, hi, a, b);
  return join(lo, hi);
}

// Of signed factors, in two's complement.
MGPU_HD u64 multiply_signed(i32 a, i32 b) {
#ifdef __CUDA_ARCH__
  u64 x;
  asm("mul.wide.s32 %0, %1, %2;" : "=l"(x) : "r"(a), "r"(b));
  return x;
#else
  return i64{a} * b;
#endif
}

// a * b + c. Written as mad.wide, a chain of these is regrouped at the cost of additions.
MGPU_HD u64 multiply_add_signed(i32 a, i32 b, u64 c) {
#ifdef __CUDA_ARCH__
  u32 lo = low(c);
  u32 hi = high(c);
  asm volatile("mad.lo.cc.s32 %0, %2, %3, %0; madc.hi.s32 %1, %2, %3, %1;"
               : "+r"(lo), "+r"(hi)
               : "r"(a), "r"(b));
  return join(lo, hi);
#else
  return multiply_signed(a, b) + c;
#endif
}

struct Product128 {
  u64 lo;
  u64 hi;
};

// a * b from four narrow products, as a GPU computes it.
MGPU_HD Product128 multiply_by_halves(u64 a, u64 b) {
  const u64 bottom = multiply_wide(low(a), low(b));
  const u64 cross = multiply_wide(high(a), low(b));
  u32 x1 = low(cross);
  u32 x2 = high(cross);
  AddChain middle;
  middle.multiply_add(x1, x2, low(a), high(b));
  u32 x3 = middle.carry();
  AddChain top;
  x1 = top.add(x1, high(bottom));
  top.multiply_add(x2, x3, high(a), high(b));
  return {join(low(bottom), x1), join(x2, x3)};
}

MGPU_HD Product128 multiply_wide(u64 a, u64 b) {
  if (kProductsByHalves) return multiply_by_halves(a, b);
  return {a * b, multiply_high(a, b)};
}

}  // namespace mgpu
