// Products of polynomials in NTT form. A row is a limb, and a thread takes a vector of two
// evaluations.
#pragma once

#include "kernels/rns/common.hpp"

namespace mgpu::rns {

// Two ciphertexts of two polynomials, at one vector.
class Factors {
 public:
  template <class Take>
  MGPU_HD Factors(const ConstPairs& a, const ConstPairs& b, u64 item, u64 offset, Take take)
      : a_{take(a[0].at(item) + offset), take(a[1].at(item) + offset)},
        b_{take(b[0].at(item) + offset), take(b[1].at(item) + offset)} {}

  // Adds R times the product's first two polynomials to the sums, and returns its third.
  template <class Sum>
  MGPU_HD Pair multiply(const Field& field, Sum (&sums)[2][2]) const {
    Pair third;
    MGPU_UNROLL
    for (int k = 0; k < 2; ++k) {
      const u64 b0 = field.to_form(b_[0].words[k]);
      const u64 b1 = field.to_form(b_[1].words[k]);
      sums[0][k].add(a_[0].words[k], b0);
      sums[1][k].add(a_[0].words[k], b1);
      sums[1][k].add(a_[1].words[k], b0);
      third.words[k] = field.multiply(a_[1].words[k], b1);
    }
    return third;
  }

 private:
  Pair a_[2];
  Pair b_[2];
};

// (a0, a1) times (b0, b1), as three polynomials, plus those terms that are there. The output may
// lie on the inputs.
struct Tensor {
  Grid grid;
  u32 log_n;
  const Prime* primes;
  Polys out;      // the first of each three
  u64 out_words;  // from one to the next
  ConstPairs a;
  ConstPairs b;
  ConstPolys terms[3];

  MGPU_HD void run(u32 row, u64 thread) const {
    const Position at(thread, log_n - 1);
    const u64 offset = (u64{row} << log_n) + 2 * at.index;
    const Factors factors(a, b, at.polynomial, offset, [](const u64* x) { return load<Pair>(x); });
    const Field field = load_constant(primes + row).field;
    ProductSum sums[2][2];
    Pair others[3];
    each<3>([&](int c) {
      others[c] = terms[c] ? load<Pair>(terms[c].at(at.polynomial) + offset) : Pair{};
    });
    u64* to = out.at(at.polynomial) + offset;
    store_whole(to + 2 * out_words, add(field, factors.multiply(field, sums), others[2]));
    each<2>([&](int c) {
      const Pair x = {{reduce(field, sums[c][0]), reduce(field, sums[c][1])}};
      store_whole(to + c * out_words, add(field, x, others[c]));
    });
  }
};

// out (+)= the sum of a_i * b_i, or of a_i * scalar_i where b_i is absent. The sum fits 128 bits.
struct SumOfProducts {
  static constexpr u32 kTerms = 8;
  static constexpr u32 kLimbs = 38;  // as many as 4 KiB of arguments have room for

  struct Limb {
    Field field;
    u64 unit;  // R^2, or R if the products have one R too many
    u64 scalars[kTerms];
  };

  Grid grid;
  u32 log_n;
  u32 terms;
  bool accumulates;
  Polys out;
  ConstPolys a[kTerms];
  ConstPolys b[kTerms];
  Limb limbs[kLimbs];

  MGPU_HD void run(u32 row, u64 thread) const {
    const Position at(thread, log_n - 1);
    const u64 offset = (u64{row} << log_n) + 2 * at.index;
    const Limb& limb = limbs[row];
    u64* to = out.at(at.polynomial) + offset;
    const Pair before = accumulates ? load<Pair>(to) : Pair{};
    Pair x[kTerms];
    each<kTerms>(
        [&](u32 i) { x[i] = i < terms ? load<Pair>(a[i].at(at.polynomial) + offset) : Pair{}; });
    Pair y[kTerms];
    each<kTerms>([&](u32 i) {
      y[i] = b[i] ? load<Pair>(b[i].at(at.polynomial) + offset)
                  : Pair{{limb.scalars[i], limb.scalars[i]}};
    });
    ProductSum sums[2];
    each<kTerms>([&](u32 i) {
      if (i < terms) each<2>([&](int k) { sums[k].add(x[i].words[k], y[i].words[k]); });
    });
    const Pair total = {{reduce(limb.field, sums[0]), reduce(limb.field, sums[1])}};
    store_whole(to, add(limb.field, before, multiply(limb.field, total, limb.unit)));
  }
};

}  // namespace mgpu::rns
