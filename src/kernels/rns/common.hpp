// What the RNS kernels share.
//
// A kernel is a struct of arguments with a `grid` and a function run(row, thread). No thread reads
// what another writes, so a GPU runs them at once and the CPU in a loop.
#pragma once

#include <array>

#include "base/bits.hpp"
#include "base/load_store.hpp"
#include "kernels/polys.hpp"
#include "math/montgomery.hpp"

namespace mgpu {

// The two polynomials of each ciphertext.
using Pairs = std::array<Polys, 2>;
using ConstPairs = std::array<ConstPolys, 2>;

// The second is so many words after the first, or else half an item.
template <class Word>
std::array<PolysOf<Word>, 2> pairs_of(PolysOf<Word> items, u64 words = 0) {
  return {items, items.skip(words != 0 ? words : items.stride / 2)};
}

}  // namespace mgpu

namespace mgpu::rns {

struct Grid {
  u32 rows;
  u64 threads;  // in each row
};

// Which polynomial a thread works on, when each has 2^log_threads of them.
struct Position {
  MGPU_HD Position(u64 thread, u32 log_threads)
      : polynomial(thread >> log_threads), index(thread & (pow2(log_threads) - 1)) {}

  u64 polynomial;
  u64 index;
};

// log2 of the threads for 2^log_n items, if each takes up to 2^log_each.
MGPU_HD constexpr u32 log_shares(u32 log_n, u32 log_each) {
  return log_n > log_each ? log_n - log_each : 0;
}

using Field = Montgomery<u64>;
using Pair = Vector<u64>;

// To global memory. A compiler cuts a plain store up if one word is ready before another.
template <class Word>
MGPU_HD void store_whole(Word* to, const Vector<Word>& x) {
#ifdef __CUDA_ARCH__
  using Whole = std::conditional_t<sizeof(Word) == sizeof(u32), uint4, ulonglong2>;
  __stwb(reinterpret_cast<Whole*>(to), std::bit_cast<Whole>(x));
#else
  store(to, x);
#endif
}

// Makes a compiler keep an address, where it would work it out again for each use.
MGPU_HD u64* kept(u64* address) {
#ifdef __CUDA_ARCH__
  asm("" : "+l"(address));
#endif
  return address;
}

MGPU_HD Pair add(const Field& field, const Pair& x, const Pair& y) {
  return {{field.add(x.words[0], y.words[0]), field.add(x.words[1], y.words[1])}};
}

// The scalar is in Montgomery form.
MGPU_HD Pair multiply(const Field& field, const Pair& x, u64 scalar) {
  return {{field.multiply(x.words[0], scalar), field.multiply(x.words[1], scalar)}};
}

// In NTT form, the index from which a(X^g) takes its evaluation `index`. An aligned run of indexes
// comes from an aligned run.
MGPU_HD u32 galois_source(u32 index, u64 g, u32 log_n) {
  // ((2r + 1) * g - 1) / 2, for the reversed index r.
  return reverse_bits((reverse_bits(index, log_n) * low(g) + low(g / 2)) & low(pow2(log_n) - 1),
                      log_n);
}

// An entry of a table of primes. Factors are in Montgomery form.
struct alignas(kVectorBytes) Prime {
  Field field;
  u64 one;
  u64 over_special;  // 1/P, for the product P of the special primes; 1 under those
  u64 unused;
};

// A ciphertext at some level has the first `ordinary` primes of a table. While its key is switched
// it also has the special ones, which come after `skipped` more.
struct LimbMap {
  u32 ordinary;
  u32 skipped;

  [[nodiscard]] MGPU_HD u32 prime(u32 limb) const {
    return limb < ordinary ? limb : limb + skipped;
  }
};

// A sum of products modulo 2^128, from 32-bit digits as a GPU computes it: four wide
// multiplications for each term. Those that start at an odd digit are summed apart.
class SumByHalves {
 public:
  MGPU_HD explicit SumByHalves(u128 start = 0)
      : even_{static_cast<u32>(start), static_cast<u32>(start >> 32), static_cast<u32>(start >> 64),
              static_cast<u32>(start >> 96)} {}

  MGPU_HD void add(u64 a, u64 b) {
    AddChain chain;
    chain.multiply_add(even_[0], even_[1], low(a), low(b));
    chain.multiply_add(even_[2], even_[3], high(a), high(b));
    add_odd(low(a), high(b));
    add_odd(high(a), low(b));
  }

  [[nodiscard]] MGPU_HD u128 total() const {
    AddChain chain;
    const u32 second = chain.add(even_[1], odd_[0]);
    const u32 third = chain.add(even_[2], odd_[1]);
    return u128{join(third, chain.add(even_[3], odd_[2]))} << 64 | join(even_[0], second);
  }

 private:
  MGPU_HD void add_odd(u32 a, u32 b) {
    AddChain chain;
    chain.multiply_add(odd_[0], odd_[1], a, b);
    odd_[2] = chain.add(odd_[2], 0);
  }

  u32 even_[4];
  u32 odd_[3] = {};
};

class SumOfWords {
 public:
  MGPU_HD explicit SumOfWords(u128 start = 0) : sum_(start) {}
  MGPU_HD void add(u64 a, u64 b) { sum_ += u128{a} * b; }
  [[nodiscard]] MGPU_HD u128 total() const { return sum_; }

 private:
  u128 sum_;
};

using ProductSum = std::conditional_t<kProductsByHalves, SumByHalves, SumOfWords>;

// The sum over R. It is canonical if the sum is below q * R, and else some word of that residue.
MGPU_HD u64 reduce(const Field& field, const ProductSum& sum) {
  const u128 total = sum.total();
  return field.reduce(static_cast<u64>(total), static_cast<u64>(total >> 64));
}

}  // namespace mgpu::rns
