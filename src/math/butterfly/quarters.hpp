// Butterflies on tensor cores, for primes between 2^245 and 2^255.
//
// A product with a twiddle w is linear in the bytes of the other factor. So w becomes a matrix of
// bytes, whose row for byte k is w * 2^(8k), already reduced, and a warp multiplies 16 elements at
// once. Four neighbouring lanes share an element: each has a quarter, of weight 2^(64t), with a
// third word for whatever overflows it. The matrix has rows for that word too. So nothing is
// carried between lanes, and nothing is reduced, until `QuarterJoiner` makes an element whole
// again.
#pragma once

#include "base/load_store.hpp"
#include "math/montgomery256.hpp"
#include "math/tensor_core.hpp"

namespace mgpu {

// Its value is its 96 bits, less kBias * 2^64. Sums may be negative, but the top byte stays 1.
struct Quarter {
  static constexpr u32 kBias = 0x01800000;
  // A product is below 44 * 255 * q, and its quarters below 2^78. So many stages keep a quarter
  // within 2^83 of 0, and an element between -2^17 * q and 3 * 2^17 * q.
  static constexpr u32 kMaxStages = 6;

  static bool suits(const Uint256& q) { return bit_width(q) > 245; }
  static MGPU_HD Quarter of(u64 word) { return {{low(word), high(word), kBias}}; }

  u32 words[3];
};

// What a thread holds of one point: its quarter in two of the warp's 16 lines.
using Quarters = Quarter[2];

// Digits 0 to 8 of x + m * y.
MGPU_HD void add_multiple(u32 (&sum)[9], const Uint256& x, u32 m, const Uint256& y) {
  each<8>([&](int i) { sum[i] = digit(x, i); });
  AddChain even;
  each<4>([&](int i) { even.multiply_add(sum[2 * i], sum[2 * i + 1], m, digit(y, 2 * i)); });
  sum[8] = even.carry();
  u64 products[4];
  each<4>([&](int i) { products[i] = multiply_wide(m, digit(y, 2 * i + 1)); });
  AddChain odd;
  each<8>([&](int i) {
    sum[i + 1] = odd.add(sum[i + 1], i % 2 == 0 ? low(products[i / 2]) : high(products[i / 2]));
  });
}

// Product i of four gives each lane the sums for bytes 2i and 2i + 1 of its own quarter.
class ByteMatrix {
 public:
  // Fills the rows for the 12 bytes of quarter t, from the top down. `row` is w * 2^(64t + 96).
  MGPU_HD void set_quarter(const Montgomery<Uint256>& field, u32 t, Uint256 row) {
    u32 columns[3][32];
    each<3>([&](int done) {
      Uint256 rows[4];
      each<4>([&](int i) { rows[3 - i] = row = halved<8>(field, row); });
      // The top byte's row takes away what is left of the bias, 2^87.
      if (done == 0) rows[3] = field.subtract({}, halved<1>(field, rows[3]));
      transpose(columns[2 - done], rows);
      if (done == 0) each<8>([&](int g) { put(2, 4 * g + t, columns[2], g); });
    });
    each<16>([&](int i) {
      const int g = i / 2;
      const int first = column(g, i % 2 * 2);
      store(&vectors_[i % 2][4 * g + t],
            Vector<u32>{{columns[0][first], columns[1][first], columns[0][first + 2],
                         columns[1][first + 2]}});
    });
  }

  // A lane's rows: for words 0 and 1 in products 0 and 1, then in 2 and 3, then those for word 2 in
  // all four.
  [[nodiscard]] MGPU_HD Vector<u32> part(int which, u32 lane) const {
    return load<Vector<u32>>(&vectors_[which][lane]);
  }

 private:
  // Which one lane 4g + t has of product i.
  static MGPU_HD constexpr int column(int g, int i) { return g / 2 * 8 + 2 * i + g % 2; }

  MGPU_HD void put(int which, u32 lane, const u32 (&columns)[32], int g) {
    Vector<u32> all;
    each<4>([&](int i) { all.words[i] = columns[column(g, i)]; });
    store(&vectors_[which][lane], all);
  }

  template <int kTimes>
  static MGPU_HD Uint256 halved(const Montgomery<Uint256>& field, const Uint256& x) {
    u32 sum[9];
    add_multiple(sum, x, digit(x, 0) * field.minus_inverse() % (1U << kTimes), field.modulus());
    each<8>([&](int i) { sum[i] = low(join(sum[i], sum[i + 1]) >> kTimes); });
    return from_digits(sum);
  }

  // A word for each column of four rows.
  static MGPU_HD void transpose(u32 (&columns)[32], const Uint256 (&rows)[4]) {
    each<8>([&](int i) {
      u32 pairs[2][2];
      each<2>([&](int h) {
        pairs[0][h] = pick_bytes<0x5140>(digit(rows[2 * h], i), digit(rows[2 * h + 1], i));
        pairs[1][h] = pick_bytes<0x7362>(digit(rows[2 * h], i), digit(rows[2 * h + 1], i));
      });
      each<2>([&](int j) {
        columns[4 * i + 2 * j] = pick_bytes<0x5410>(pairs[j][0], pairs[j][1]);
        columns[4 * i + 2 * j + 1] = pick_bytes<0x7632>(pairs[j][0], pairs[j][1]);
      });
    });
  }

  Vector<u32> vectors_[3][32];
};

// A lane's part of a ByteMatrix.
class QuarterTwiddle {
 public:
  MGPU_HD QuarterTwiddle(const ByteMatrix& matrix, u32 lane) {
    each<3>([&](int i) { parts_[i] = matrix.part(i, lane); });
  }

  // If `fresh`, b is as Quarter::of left it.
  MGPU_HD void cooley_tukey(Quarters& a, Quarters& b, bool fresh) const {
    multiply(b, fresh, 0);
    each<2>([&](int h) { sum_and_difference(a[h], b[h], 0); });
  }

  MGPU_HD void gentleman_sande(Quarters& a, Quarters& b) const {
    each<2>([&](int h) { sum_and_difference(a[h], b[h], Quarter::kBias); });
    multiply(b, false, Quarter::kBias);
  }

 private:
  // `bias` is that of b.
  static MGPU_HD void sum_and_difference(Quarter& a, Quarter& b, u32 bias) {
    const Quarter x = a;
    const Quarter y = {{b.words[0], b.words[1], b.words[2] - bias}};
    AddChain sum;
    each<3>([&](int i) { a.words[i] = sum.add(x.words[i], y.words[i]); });
    SubtractChain difference;
    each<3>([&](int i) { b.words[i] = difference.subtract(x.words[i], y.words[i]); });
  }

  // `bias` is that of the product.
  MGPU_HD void multiply(Quarters& x, bool fresh, u32 bias) const {
    u32 pairs[2][4];  // each of weight 2^(16i), and below 2^30
    each<4>([&](int i) {
      const u32* rows = parts_[i / 2].words + i % 2 * 2;
      u32 sums[4] = {};
      multiply_bytes<2>(sums, {x[0].words[0], x[1].words[0], x[0].words[1], x[1].words[1]},
                        {rows[0], rows[1]});
      if (!fresh) multiply_bytes<1>(sums, {x[0].words[2], x[1].words[2]}, {parts_[2].words[i]});
      each<2>([&](int h) { pairs[h][i] = multiply_add(sums[2 * h + 1], 1U << 8, sums[2 * h]); });
    });
    each<2>([&](int h) {
      const u32* p = pairs[h];
      const u128 sum = (u128{bias} << 64 | join(p[0], p[2])) + (u128{join(p[1], p[3])} << 16);
      each<3>([&](int i) { x[h].words[i] = static_cast<u32>(sum >> 32 * i); });
    });
  }

  Vector<u32> parts_[3];
};

// Adds up an element's quarters, and reduces the sum.
class QuarterJoiner {
 public:
  QuarterJoiner() = default;
  explicit QuarterJoiner(const Uint256& q) {
    if (!Quarter::suits(q)) return;
    shift_ = bit_width(q) - 224 - 13;
    reciprocal_ = low(pow2(32 + kFractionBits + shift_) / (u64{digit(q, 7)} + 1));
    u32 digits[9];
    SubtractChain negated;
    for (int i = 0; i < 8; ++i) digits[i] = negated.subtract(0, digit(q, i));
    minus_q_ = from_digits(digits);
    // 2^17 * q makes the sum positive.
    add_multiple(digits, {}, 1U << 17, q);
    SubtractChain unbiased;
    for (int i = 0; i < 9; ++i)
      offset_[i] = unbiased.subtract(digits[i], i > 0 && i % 2 == 0 ? Quarter::kBias : 0);
  }

  // The sum is below 2^19 * q. Its top 32 bits give the quotient, less at most 1 + 2^-10, and the
  // digits of q that they ignore leave less than 2^243 more. So the rest is below 2q, and seldom
  // above q.
  [[nodiscard]] MGPU_HD Uint256 join(const Uint256& bottoms, const Vector<u32>& tops) const {
    const u64 top =
        mgpu::join(digit(bottoms, 7), tops.words[3]) + mgpu::join(offset_[7], offset_[8]);
    const u32 quotient = multiply_high(low(top >> (shift_ % 32)), reciprocal_) >> kFractionBits;
    u32 sum[9];
    add_multiple(sum, bottoms, quotient, minus_q_);
    AddChain offset;
    each<8>([&](int i) { sum[i] = offset.add(sum[i], offset_[i]); });
    AddChain overflow;
    each<6>(
        [&](int i) { sum[i + 2] = overflow.add(sum[i + 2], i % 2 == 0 ? tops.words[i / 2] : 0); });
    return from_digits(sum);
  }

 private:
  static constexpr u32 kFractionBits = 12;

  Uint256 minus_q_{};   // modulo 2^256
  u32 offset_[9] = {};  // modulo 2^288
  u32 shift_ = 0;
  u32 reciprocal_ = 0;
};

}  // namespace mgpu
