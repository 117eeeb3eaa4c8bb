// Base conversion: for each coefficient, a matrix times the vector of its scaled residues.
//
//   y_i   = x_i * scale_i + offset_i                                          modulo source i
//   out_j = constant_j + sum of y_i * matrix_ji + v * per_overflow_j
//           + own_j * per_own_j + term_j                                      modulo target j
//
// v is a small number that depends on the y_i (see Overflow). A thread takes two coefficients, half
// a limb apart. It holds a group of `width` sources in registers and goes through all targets,
// reducing each sum once; later groups add to what the first wrote. A row is one Conversion.
#pragma once

#include "backend/rns/common.hpp"

namespace mgpu::rns {

// Factors, and the constant, are in Montgomery form.
struct alignas(kVectorBytes) Source {
  Field field;
  u64 scale;
  u64 offset;
  u64 weight;  // 32 bits
};
struct alignas(kVectorBytes) Target {
  Field field;
  u64 constant;
  u64 per_own;
  u64 per_overflow;
};

// v = (bias + sum of low(y_i >> in_shift) * weight_i) >> out_shift, modulo 2^32.
struct Overflow {
  bool used;
  u32 in_shift;
  u32 out_shift;
  u64 bias;
};

// The arrays are in a table, at these offsets in words. The last group is padded with zeros. The
// primes of a group, with 2^32 for v, add up to at most R, so that a sum is below its target * R.
struct alignas(kVectorBytes) Conversion {
  u32 first_source;  // limbs of the input and the output
  u32 first_target;
  u32 source_count;
  u32 target_count;
  u32 groups;
  u32 sources;
  u32 targets;
  u32 matrix;  // [group][target][width, made even]
};

struct Convert {
  static constexpr u32 kMaxWidth = 16;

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

  // kWidth is `width`, or 0 to leave the loops rolled.
  template <u32 kWidth = 0>
  MGPU_HD void run(u32 row, u64 thread) const {
    const Position at(thread, log_threads);
    if (2 * at.index >= length) return;
    const u64 step = length / 2;  // an odd length's middle is left to one thread
    const u64 second = 2 * at.index + 1 == length ? 0 : length - step;
    const u32 count = kWidth != 0 ? kWidth : width;
    const Conversion part = load_constant(conversions + row);
    const u64* from = in.at(at.polynomial) + part.first_source * length + at.index;
    const auto* sources = reinterpret_cast<const Source*>(table + part.sources);
    const auto* matrix = reinterpret_cast<const Pair*>(table + part.matrix);
    u64 estimate[2] = {overflow.bias, overflow.bias};

    for (u32 group = 0; group < part.groups; ++group, sources += count) {
      u64 y[kWidth != 0 ? kWidth : kMaxWidth][2];
      MGPU_UNROLL
      for (u32 i = 0; i < count; ++i) {
        const u64* x = from + smaller(group * count + i, part.source_count - 1) * length;
        y[i][0] = x[0];
        y[i][1] = x[second];
      }
      MGPU_UNROLL
      for (u32 i = 0; i < count; ++i) prepare(y[i], estimate, load_constant(sources + i));

      const bool corrects = overflow.used && group + 1 == part.groups;
      const ConstPolys addend = group == 0 ? term : ConstPolys{out.data, out.stride};
      const auto* targets = reinterpret_cast<const Target*>(table + part.targets);
      u64 offset = part.first_target * length + at.index;
      for (u32 j = 0; j < part.target_count; ++j, offset += length, matrix += (count + 1) / 2) {
        const Target target = load_constant(targets + j);
        const Field& field = target.field;
        const Pair scaled = fetch(group == 0 ? own : ConstPolys{}, at.polynomial, offset, second);
        const Pair added = fetch(addend, at.polynomial, offset, second);
        const u64 start = group == 0 ? target.constant : 0;
        ProductSum sums[2] = {ProductSum(start), ProductSum(start)};
        Pair entries{};
        MGPU_UNROLL
        for (u32 i = 0; i < count; ++i) {
          if (i % 2 == 0) entries = load_constant(matrix + i / 2);
          sums[0].add(y[i][0], entries.words[i % 2]);
          sums[1].add(y[i][1], entries.words[i % 2]);
        }
        if (corrects) {
          sums[0].add(low(estimate[0] >> overflow.out_shift), target.per_overflow);
          sums[1].add(low(estimate[1] >> overflow.out_shift), target.per_overflow);
        }
        Pair result = {{reduce(field, sums[0]), reduce(field, sums[1])}};
        if (own && group == 0) {
          add(result, field,
              {{field.multiply(scaled.words[0], target.per_own),
                field.multiply(scaled.words[1], target.per_own)}});
        }
        if (addend) add(result, field, added);
        u64* to = out.at(at.polynomial) + offset;
        to[0] = result.words[0];
        to[second] = result.words[1];
      }
    }
  }

  MGPU_HD void prepare(u64 (&y)[2], u64 (&estimate)[2], const Source& source) const {
    MGPU_UNROLL
    for (int k = 0; k < 2; ++k) {
      y[k] = source.field.add(source.field.multiply(y[k], source.scale), source.offset);
      estimate[k] += multiply_wide(low(y[k] >> overflow.in_shift), low(source.weight));
    }
  }

  static MGPU_HD Pair fetch(const ConstPolys& from, u64 polynomial, u64 offset, u64 second) {
    if (!from) return {};
    const u64* x = from.at(polynomial) + offset;
    return {{x[0], x[second]}};
  }

  static MGPU_HD void add(Pair& x, const Field& field, const Pair& y) {
    x = {{field.add(x.words[0], y.words[0]), field.add(x.words[1], y.words[1])}};
  }
};

}  // namespace mgpu::rns
