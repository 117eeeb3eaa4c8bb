// Base conversion: for each coefficient, a matrix times the vector of its scaled residues.
//
//   y_i   = x_i * scale_i + offset_i                                          modulo source i
//   out_j = constant_j + sum of y_i * matrix_ji + v * per_overflow_j
//           + own_j * per_own_j + term_j                                      modulo target j
//
// v is a small number that depends on the y_i (see Overflow). A thread takes two coefficients, half
// a limb apart. It holds a group of `width` sources in registers and goes through all targets,
// reducing each sum once; later groups add to what the first wrote. A row is one Conversion.
//
// Multiplications bound this kernel, and Winograd's identity halves them:
//
//   y0 * m0 + y1 * m1 = (y0 + m1) * (y1 + m0) - y0 * y1 - m0 * m1
//
// where y0 * y1 serves every target, and m0 * m1 is in the table.
#pragma once

#include "kernels/rns/common.hpp"

namespace mgpu::rns {

// Whatever is added or multiplied is in Montgomery form.
struct alignas(kVectorBytes) Source {
  Field field;
  u64 scale;
  u64 offset;
  u32 weight;
  u32 shift;

  [[nodiscard]] MGPU_HD u64 scaled(u64 x) const {
    ProductSum sum(offset);
    sum.add(x, scale);
    return reduce(field, sum);
  }
};

// One for each group and target. It is followed by the group's part of the target's row of the
// matrix, in Pairs.
struct alignas(kVectorBytes) Target {
  u128 start;  // the constant, in the first group, less every m0 * m1; modulo 2^128
  Field field;
  u64 per_own;
  u64 per_overflow;
  u64 limb;  // of the output
};

// v comes from the estimate bias + sum of high(y_i << shift_i) * weight_i.
struct Overflow {
  enum Kind : u32 {
    kNone,
    kModular,   // the estimate modulo 2^32
    kFraction,  // its whole part: it is bias + sum of y_i / q_i, with kPoint bits after the point
    kBinary64,  // the same, but as if that sum were taken in doubles, in order
  };
  static constexpr u32 kPoint = 56;
  // For each source: a bound on what the estimate and the doubles can differ by.
  static constexpr u64 kError = pow2(33);

  Kind kind;
  u64 bias;

  [[nodiscard]] MGPU_HD bool used() const { return kind != kNone; }
};

// The last group is padded with zeros. The primes of a group, with 2^32 for v, add up to at most R,
// so that a sum is below its target * R. If a group has a pair, any y + m fits a word.
struct alignas(kVectorBytes) Conversion {
  u32 first_source;  // a limb of the input
  u32 source_count;
  u32 target_count;
  u32 groups;
  u32 sources;  // offsets in the table, in words
  u32 targets;
  u32 bytes;  // for tensor cores
  u32 unused;
};

struct Convert {
  static constexpr u32 kMaxWidth = 16;
  static constexpr u32 kTargetPairs = sizeof(Target) / sizeof(Pair);

  Grid grid;
  u32 width;
  Overflow overflow;
  const u64* table;
  const Conversion* conversions;
  u64 length;  // of a limb
  u32 log_threads;
  Polys out;
  ConstPolys in;
  ConstPolys own;  // these two have the output's limbs, and may be it or be absent
  ConstPolys term;

  // A thread's two coefficients in a polynomial.
  struct Place {
    u64 polynomial;
    u64 first;
    u64 apart;

    [[nodiscard]] MGPU_HD Pair read(const ConstPolys& from, u64 limb_start) const {
      const u64* x = from.at(polynomial) + first + limb_start;
      return {{x[0], x[apart]}};
    }
  };

  // kWidth is `width`, or 0 to leave the loops rolled.
  template <u32 kWidth = 0>
  MGPU_HD void run(u32 row, u64 thread) const {
    const Position at(thread, log_threads);
    if (2 * at.index >= length) return;
    // The middle of an odd length is both coefficients of its thread.
    const Place place = {at.polynomial, at.index,
                         2 * at.index + 1 == length ? 0 : (length + 1) / 2};
    const u32 count = kWidth != 0 ? kWidth : width;
    const Conversion part = load_constant(conversions + row);
    const Source* sources = sources_of(part);
    const auto* entries = reinterpret_cast<const Pair*>(table + part.targets);
    u64 estimates[2] = {overflow.bias, overflow.bias};

    for (u32 group = 0; group < part.groups; ++group, sources += count) {
      Pair y[kWidth != 0 ? kWidth : kMaxWidth];
      MGPU_UNROLL
      for (u32 i = 0; i < count; ++i) {
        const u32 limb = part.first_source + smaller(group * count + i, part.source_count - 1);
        y[i] = place.read(in, limb * length);
      }
      u128 crossed[2];
      prepare(y, crossed, estimates, sources, count);

      const bool corrects = overflow.used() && group + 1 == part.groups;
      u32 v[2] = {};
      for (int k = 0; k < 2 && corrects; ++k)
        v[k] = overflow_of(estimates[k], part, place.polynomial, place.first + k * place.apart);
      const bool adds = group != 0 || own || term;
      for (u32 j = 0; j < part.target_count; ++j) {
        const Target target = load_constant(reinterpret_cast<const Target*>(entries));
        const u64 limb_start = low(target.limb) * length;
        u128 starts[2] = {target.start - crossed[0], target.start - crossed[1]};
        for (int k = 0; k < 2 && corrects; ++k) starts[k] += u128{v[k]} * target.per_overflow;
        Pair result = inner_products(target.field, starts, y, entries + kTargetPairs, count);
        if (adds) add_others(result, target, place, limb_start, group);
        u64* to = out.at(place.polynomial) + place.first + limb_start;
        to[0] = result.words[0];
        to[place.apart] = result.words[1];
        entries += kTargetPairs + (count + 1) / 2;
      }
    }
  }

  [[nodiscard]] MGPU_HD const Source* sources_of(const Conversion& part) const {
    return reinterpret_cast<const Source*>(table + part.sources);
  }

  // v of coefficient `index`. Doubles matter only where the estimate is nearly a whole number.
  [[nodiscard]] MGPU_HD u32 overflow_of(u64 estimate, const Conversion& part, u64 polynomial,
                                        u64 index) const {
    if (overflow.kind == Overflow::kModular) return low(estimate);
    const u64 margin = part.source_count * Overflow::kError;
    const bool clear = (estimate + margin) % pow2(Overflow::kPoint) >= 2 * margin;
    if (overflow.kind == Overflow::kFraction || clear) [[likely]] {
      return low(estimate >> Overflow::kPoint);
    }
    double sum = 0;
    MGPU_NO_UNROLL
    for (u32 i = 0; i < part.source_count; ++i) {
      const Source source = load_constant(sources_of(part) + i);
      const u64 y = source.scaled(in.at(polynomial)[(part.first_source + i) * length + index]);
      if (source.weight != 0)
        sum += static_cast<double>(y) / static_cast<double>(source.field.modulus());
    }
    return static_cast<u32>(sum);
  }

  // Turns x into y, sums y0 * y1 over its pairs, and adds to the estimates of v.
  MGPU_HD void prepare(Pair* y, u128* crossed, u64* estimates, const Source* sources,
                       u32 count) const {
    ProductSum pairs[2];
    MGPU_UNROLL
    for (u32 i = 0; i < count; ++i) {
      const Source source = load_constant(sources + i);
      MGPU_UNROLL
      for (int k = 0; k < 2; ++k) {
        y[i].words[k] = source.scaled(y[i].words[k]);
        if (i % 2 == 1) pairs[k].add(y[i - 1].words[k], y[i].words[k]);
      }
    }
    crossed[0] = pairs[0].total();
    crossed[1] = pairs[1].total();
    if (!overflow.used()) return;
    MGPU_UNROLL
    for (u32 i = 0; i < count; ++i) {
      const Source source = load_constant(sources + i);
      each<2>([&](int k) {
        estimates[k] += multiply_wide(high(y[i].words[k] << source.shift), source.weight);
      });
    }
  }

  static MGPU_HD Pair inner_products(const Field& field, const u128* starts, const Pair* y,
                                     const Pair* row, u32 count) {
    ProductSum sums[2] = {ProductSum(starts[0]), ProductSum(starts[1])};
    MGPU_UNROLL
    for (u32 i = 0; i < count; i += 2) {
      const Pair m = load_constant(row + i / 2);
      MGPU_UNROLL
      for (int k = 0; k < 2; ++k) {
        if (i + 1 < count) {
          sums[k].add(y[i].words[k] + m.words[1], y[i + 1].words[k] + m.words[0]);
        } else {
          sums[k].add(y[i].words[k], m.words[0]);
        }
      }
    }
    return {{reduce(field, sums[0]), reduce(field, sums[1])}};
  }

  MGPU_HD void add_others(Pair& result, const Target& target, const Place& place, u64 limb_start,
                          u32 group) const {
    const Field& field = target.field;
    const ConstPolys addend = group == 0 ? term : ConstPolys{out.data, out.stride};
    Pair others = addend ? place.read(addend, limb_start) : Pair{};
    if (own && group == 0)
      others = add(field, others, multiply(field, place.read(own, limb_start), target.per_own));
    result = add(field, result, others);
  }
};

}  // namespace mgpu::rns
