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

  // Sums by halves are cheaper to add to, but cost many moves to carry round a loop.
  MGPU_HD void add(const ProductSum& part) { sum_ += part.total(); }
  MGPU_HD void add(u64 a, u64 b) {
    const Product128 product = multiply_wide(a, b);
    sum_ += u128{product.hi} << 64 | product.lo;
  }

  // Whether so many products may add up to more than q * R.
  static MGPU_HD bool deep(const Prime& prime, u32 products) {
    return multiply_high(prime.field.modulus(), u64{products}) != 0;
  }
  MGPU_HD void shrink(const Prime& prime) { sum_ = u128{total(prime, true)} << 64; }

  [[nodiscard]] MGPU_HD u64 total(const Prime& prime, bool deep) const {
    const u64 x = prime.field.reduce(static_cast<u64>(sum_), static_cast<u64>(sum_ >> 64));
    return deep ? prime.field.multiply(x, prime.one) : x;
  }

 private:
  u128 sum_ = 0;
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

  // Its other "inputs" are read as they are. Calls visit(limb, the index there) for each, in the
  // order of `finish`. An aligned run of indexes stays one.
  template <class Visit>
  MGPU_HD void for_each_input(u32 row, u32 item, u32 index, Visit visit) const {
    const u32 limb = first_limb + row;
    const u32 own_digit = layout.own_digit(limb);
    const u32 offset = limb << layout.log_n;
    const auto visit_key = [&](u32 j) {
      each<2>([&](int c) { visit(key_of(limb, j, c), index); });
    };
    if (own_digit != layout.digits) {
      if (own) {
        visit(own.at(item) + offset, index);
      } else {
        each<4>([&](int i) { visit((i < 2 ? a : b)[i % 2].at(item) + offset, index); });
      }
      visit_key(own_digit);
    }
    MGPU_NO_UNROLL
    for (u32 j = 0; j < layout.digits; ++j) {
      if (j == own_digit) continue;
      if (!short_digits) visit(raised.at(item) + layout.start(j, limb), index);
      visit_key(j);
    }
    each<2>([&](int c) {
      if (terms[c] && limb < term_limbs) visit(terms[c].at(item) + offset, index);
      if (accumulates) visit(result(c, row, item), place_of(index));
    });
  }

  // The most in a row.
  [[nodiscard]] u32 inputs() const {
    const u32 factors = own || first_limb >= layout.own_limbs ? 1 : 4;
    return (short_digits ? 2 : 3) * layout.digits + factors - (short_digits ? 0 : 1) +
           (terms[0] ? 1 : 0) + (terms[1] ? 1 : 0) + (accumulates ? 2 : 0);
  }

  template <u32 kAtOnce = 4>
  MGPU_HD void run(u32 row, u64 thread) const {
    const Position at(thread, layout.log_n - 1);
    const u32 index = 2 * low(at.index);
    const auto read = [&](u32 i) { return load<Pair>(operand(row, at.polynomial, i) + index); };
    finish<kAtOnce>(row, low(at.polynomial), index, read,
                    [](const u64* limb, u32 i) { return load_once<Pair>(limb + i); });
  }

  // At the even `index`, read(i) gives operand i with its transform complete, and take(limb, index)
  // the next input. The inputs of kAtOnce digits are taken together.
  template <u32 kAtOnce, class Read, class Take>
  MGPU_HD void finish(u32 row, u32 item, u32 index, Read read, Take take) const {
    const u32 limb = first_limb + row;
    const u32 offset = limb << layout.log_n;
    const auto next = [&](const u64* input) { return take(input, index); };
    const Prime prime = load_constant(layout.primes + layout.map.prime(limb));
    const Field& field = prime.field;
    const bool deep = LongSum::deep(prime, layout.digits + 2);
    LongSum sums[2][2];
    const auto take_key = [&](u32 j) {
      return std::array{next(key_of(limb, j, 0)), next(key_of(limb, j, 1))};
    };
    const auto add_product = [&](const Pair& digit, const std::array<Pair, 2>& pair) {
      each<4>([&](int i) { sums[i / 2][i % 2].add(digit.words[i % 2], pair[i / 2].words[i % 2]); });
    };

    const u32 own_digit = layout.own_digit(limb);
    if (own_digit != layout.digits) {
      const Pair digit = own ? next(own.at(item) + offset)
                             : Factors(a, b, item, offset, next).multiply(field, sums);
      add_product(digit, take_key(own_digit));
    }
    const u32 others = layout.digits - (own_digit != layout.digits ? 1 : 0);
    MGPU_NO_UNROLL
    for (u32 first = 0; first < others; first += kAtOnce) {
      Pair digits[kAtOnce] = {};
      std::array<Pair, 2> pairs[kAtOnce] = {};
      each<kAtOnce>([&](u32 k) {
        const u32 i = first + k;
        if (i >= others) return;
        const u32 j = i < own_digit ? i : i + 1;
        digits[k] = short_digits ? read(i) : next(raised.at(item) + layout.start(j, limb));
        pairs[k] = take_key(j);
      });
      static_assert(LongSum::kRun % kAtOnce == 0);
      if (deep && first % LongSum::kRun == 0 && first != 0) [[unlikely]] {
        each<4>([&](int i) { sums[i / 2][i % 2].shrink(prime); });
      }
      each<kAtOnce>([&](u32 k) { add_product(digits[k], pairs[k]); });
    }

    Pair x[2];
    each<4>([&](int i) { x[i / 2].words[i % 2] = sums[i / 2][i % 2].total(prime, false); });
    if (deep) each<2>([&](int c) { x[c] = multiply(field, x[c], prime.one); });
    const u32 place = place_of(index);
    each<2>([&](int c) {
      if (terms[c] && limb < term_limbs) x[c] = add(field, x[c], next(terms[c].at(item) + offset));
      if (scales != nullptr) x[c] = multiply(field, x[c], load_constant(scales + limb));
      if (corrections[c]) x[c] = add(field, x[c], read(digit_operands(row) + c));
      if (place % 2 == 1) x[c] = {{x[c].words[1], x[c].words[0]}};
      if (accumulates) x[c] = add(field, x[c], take(result(c, row, item), place / 2 * 2));
    });
    each<2>([&](int c) { store_whole(result(c, row, item) + place / 2 * 2, x[c]); });
  }

  [[nodiscard]] MGPU_HD const u64* key_of(u32 limb, u32 digit, u32 c) const {
    return key.limb(layout, limb) + u64{2 * digit + c} * low(key.stride(layout));
  }

  // A vector's two evaluations stay neighbours, perhaps swapped.
  [[nodiscard]] MGPU_HD u32 place_of(u32 index) const {
    return galois_source(index, inverse_element, layout.log_n);
  }
  [[nodiscard]] MGPU_HD u64* result(u32 c, u32 row, u32 item) const {
    return out[c].at(item) + (row << layout.log_n);
  }
};

}  // namespace mgpu::rns
