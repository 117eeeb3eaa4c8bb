// The inner product of digits with a key, in NTT form. A row is a limb, and a thread takes a vector
// of two evaluations. A row goes through the whole batch, so its part of the key stays in the
// cache.
#pragma once

#include "kernels/rns/products.hpp"

namespace mgpu::rns {

inline constexpr u32 kMaxSwitchingBits = 62;

// The limbs of extended polynomials at one level, and their digits.
struct DigitLayout {
  u32 log_n;
  LimbMap map;
  u32 limb_count;  // ordinary and special
  u32 digits;
  Divisor digit_size;
  u32 own_limbs;  // under so many first primes, the digit that has the prime is kept apart
  const Prime* primes;

  // That digit, or `digits` if there is none.
  [[nodiscard]] MGPU_HD u32 own_digit(u32 limb) const {
    return limb < own_limbs ? digit_size.divide(limb) : digits;
  }
  // In words, among [digit][limb][N].
  [[nodiscard]] MGPU_HD u64 start(u32 digit, u32 limb) const {
    return u64{digit * limb_count + limb} << log_n;
  }
};

// Extended polynomials, which serve any level up to their own.
struct StoredPolys {
  const u64* words;
  u32 level;
  u32 log_length;  // of a limb

  [[nodiscard]] MGPU_HD u64 stride(const DigitLayout& layout) const {
    return u64{layout.limb_count + level - layout.map.ordinary} << log_length;
  }
  // Of the first polynomial.
  [[nodiscard]] MGPU_HD const u64* limb(const DigitLayout& layout, u32 limb) const {
    const u32 place = limb < layout.map.ordinary ? limb : limb + level - layout.map.ordinary;
    return words + (u64{place} << log_length);
  }
};

// A sum of products modulo a prime of up to kMaxSwitchingBits, over R. 128 bits have room for 16
// products, and a sum that has been made small counts as 4.
class LongSum {
 public:
  static constexpr u32 kRoom = 16;
  static constexpr u32 kRun = 8;  // of products between two calls of `shrink`

  MGPU_HD void add(u64 a, u64 b) { sum_.add(a, b); }

  // Whether so many products may add up to more than q * R.
  static MGPU_HD bool deep(const Prime& prime, u32 products) {
    return multiply_high(prime.field.modulus(), u64{products}) != 0;
  }
  MGPU_HD void shrink(const Prime& prime) { sum_ = ProductSum(u128{total(prime, true)} << 64); }

  [[nodiscard]] MGPU_HD u64 total(const Prime& prime, bool deep) const {
    const u64 x = reduce(prime.field, sum_);
    return deep ? prime.field.multiply(x, prime.one) : x;
  }

 private:
  ProductSum sum_;
};

// out_c (+)= the automorphism of (sum of digit_j * key_jc + product_c + term_c) * scale +
// correction_c, for c = 0 and 1.
//
// Under its own primes a digit is `own`, or else the third polynomial of a * b, which has no
// special limbs. Under the others it is in `raised`.
struct KeyProduct {
  Grid grid;
  DigitLayout layout;
  u32 first_limb;  // that of row 0, and the first of `out` and `corrections`
  u32 term_limbs;
  u32 inverse_element;  // of the automorphism
  bool accumulates;
  bool short_digits;  // their transforms lack the last stages, as the corrections' may
  StoredPolys key;    // in Montgomery form
  const u64* scales;  // for each limb, in Montgomery form; null for 1
  ConstPolys own;
  ConstPolys raised;
  ConstPairs a;
  ConstPairs b;
  ConstPairs terms;
  ConstPairs corrections;
  Pairs out;

  // The "operands" of a row are the limbs that may be short: raised digits, then corrections.
  [[nodiscard]] MGPU_HD u32 digit_operands(u32 row) const {
    return short_digits ? layout.digits - (first_limb + row < layout.own_limbs ? 1 : 0) : 0;
  }
  [[nodiscard]] MGPU_HD u32 operands(u32 row) const {
    return digit_operands(row) + (corrections[0] ? 1 : 0) + (corrections[1] ? 1 : 0);
  }
  [[nodiscard]] MGPU_HD const u64* operand(u32 row, u64 polynomial, u32 i) const {
    const u32 limb = first_limb + row;
    if (i >= digit_operands(row)) {
      return corrections[i - digit_operands(row)].at(polynomial) + layout.start(0, row);
    }
    return raised.at(polynomial) + layout.start(i < layout.own_digit(limb) ? i : i + 1, limb);
  }

  // Visits the start of each other limb that a row reads.
  template <class Visit>
  MGPU_HD void for_each_input(u32 row, u64 polynomial, Visit visit) const {
    const u32 limb = first_limb + row;
    const auto visit_limb = [&](const ConstPolys& x, u32 limbs) {
      if (x && limb < limbs) visit(x.at(polynomial) + layout.start(0, limb));
    };
    visit_limb(own, layout.own_limbs);
    each<2>([&](int c) {
      visit_limb(a[c], layout.own_limbs);
      visit_limb(b[c], layout.own_limbs);
      visit_limb(terms[c], term_limbs);
    });
    for (u32 j = 0; j < layout.digits; ++j) {
      each<2>([&](int c) { visit(key.limb(layout, limb) + (2 * j + c) * key.stride(layout)); });
      if (!short_digits && j != layout.own_digit(limb))
        visit(raised.at(polynomial) + layout.start(j, limb));
    }
  }

  MGPU_HD void run(u32 row, u64 thread) const {
    const Position at(thread, layout.log_n - 1);
    const u32 index = 2 * low(at.index);
    finish(row, at.polynomial, index,
           [&](u32 i) { return load<Pair>(operand(row, at.polynomial, i) + index); });
  }

  // read(i) gives operand i at the even `index`, with its transform complete.
  template <class Read>
  MGPU_HD void finish(u32 row, u64 polynomial, u32 index, Read read) const {
    const u32 limb = first_limb + row;
    const u32 own_digit = layout.own_digit(limb);
    const u64 offset = layout.start(0, limb) + index;
    const u64* key_words = key.limb(layout, limb) + index;
    const u64 key_step = key.stride(layout);
    struct Step {
      Pair digit;
      Pair key[2];
    };
    const auto fetch = [&](u32 j) {
      Step step = {{}, {load_once<Pair>(key_words), load_once<Pair>(key_words + key_step)}};
      key_words += 2 * key_step;
      if (j == own_digit) return step;
      step.digit = short_digits ? read(j < own_digit ? j : j - 1)
                                : load<Pair>(raised.at(polynomial) + layout.start(j, limb) + index);
      return step;
    };

    Step next = fetch(0);
    const Prime prime = load_constant(layout.primes + layout.map.prime(limb));
    LongSum sums[2][2];
    Pair own_value{};
    if (own_digit != layout.digits) {
      own_value = own ? load<Pair>(own.at(polynomial) + offset)
                      : Factors(a, b, polynomial, offset).multiply(prime.field, sums);
    }
    const bool deep = LongSum::deep(prime, layout.digits + 2);
    for (u32 j = 0; j < layout.digits; ++j) {
      const Step now = next;
      if (j + 1 < layout.digits) next = fetch(j + 1);
      const Pair digit = j == own_digit ? own_value : now.digit;
      if (deep && j % LongSum::kRun == 0 && j != 0) {
        each<4>([&](int i) { sums[i / 2][i % 2].shrink(prime); });
      }
      each<4>(
          [&](int i) { sums[i / 2][i % 2].add(digit.words[i % 2], now.key[i / 2].words[i % 2]); });
    }

    // A vector's two evaluations stay neighbours, perhaps swapped.
    const u32 place = galois_source(index, inverse_element, layout.log_n);
    const Field& field = prime.field;
    each<2>([&](int c) {
      Pair x = {{sums[c][0].total(prime, deep), sums[c][1].total(prime, deep)}};
      if (terms[c] && limb < term_limbs)
        x = add(field, x, load<Pair>(terms[c].at(polynomial) + offset));
      if (scales != nullptr) x = multiply(field, x, load_constant(scales + limb));
      if (corrections[c]) x = add(field, x, read(digit_operands(row) + c));
      if (place % 2 == 1) x = {{x.words[1], x.words[0]}};
      u64* to = out[c].at(polynomial) + layout.start(0, row) + place / 2 * 2;
      store(to, accumulates ? add(field, x, load<Pair>(to)) : x);
    });
  }
};

}  // namespace mgpu::rns
