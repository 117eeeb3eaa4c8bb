// The base conversion of rns/convert.hpp on tensor cores, for up to 16 sources.
//
// An output is linear in the bytes of the y_i. So those bytes are a row of one matrix, and the
// other holds the bytes of matrix_ji * 2^(8k) modulo target j. In a warp, lane 4g + t reads
// coefficients 2g and 2g + 1 of each tile of 16, from sources t, t + 4, ...; it gets all eight sums
// for those coefficients, of targets t, t + 4, ... They add up to less than 2^15 times the target,
// so a Montgomery reduction by 2^32 is enough.
#pragma once

#include "kernels/rns/convert.hpp"
#include "math/tensor_core.hpp"

namespace mgpu::rns {

struct alignas(kVectorBytes) ByteTarget {
  Field field;
  u64 per_own;   // in Montgomery form
  u64 constant;  // these two are times 2^32, as the matrix is
  u64 per_overflow;
  u32 inverse;  // of the prime, modulo 2^32
  u32 limb;
  u64 unused;
};

// The matrix for four targets and four sources. Target t has columns 2t and 2t + 1 of four
// products, and those of product u hold bytes 2u and 2u + 1 of its entries.
struct ByteBlock {
  static constexpr u32 kSide = 4;

  // [u / 2][lane].words[u % 2] is the lane's part of product u.
  Pair lanes[2][32];
};

// A Conversion's `bytes` are its ByteTargets, padded to a multiple of four, and then ByteBlocks as
// [targets][sources]. If v is wanted, blocks whose every target is the sum of y_i / q_i come first.
// If kBare, there is no v, `own` or `term`.
template <u32 kBlocks, bool kBare>
struct TensorConvert : Convert {
  static constexpr u32 kTiles = kBlocks <= 2 ? 4 : 2;    // of a warp
  static constexpr u32 kLogEach = kBlocks <= 2 ? 1 : 0;  // coefficients for each thread
  // Of 128 threads. Few enough to leave registers for several products in flight.
  static constexpr u32 kBlocksPerSm = kBlocks <= 3 ? 4 : 3;

  using Rows = u32[kTiles][kBlocks][4];
  using Columns = std::array<Pair, 2 * kBlocks>;

  // An integer as 16-bit places, each of which holds more than that.
  struct Places {
    u32 at[4];

    [[nodiscard]] MGPU_HD u128 value() const {
      return join(at[0], at[2]) + (u128{join(at[1], at[3])} << 16);
    }
  };

  MGPU_HD void run(u32 row, u64 thread) const {
    const Position at(thread, log_threads);
    const u32 lane = low(at.index) % 32;
    const u64 first = ((at.index - lane) << kLogEach) + lane / 4 * 2;
    const Conversion part = load_constant(conversions + row);
    const auto* targets = reinterpret_cast<const ByteTarget*>(table + part.bytes);
    const u32 padded = (part.target_count + 3) / 4 * 4;
    const auto* blocks = reinterpret_cast<const ByteBlock*>(targets + padded);
    Rows rows;
    read_rows(rows, part, in.at(at.polynomial) + first, lane % 4);

    u32 v[kTiles][2] = {};
    if (!kBare && overflow.used()) {
      multiply_tiles(rows, take_columns(blocks, lane), [&](u32 tile, const Places(&sums)[2]) {
        each<2>([&](int k) {
          const u64 estimate = overflow.bias + static_cast<u64>(sums[k].value());
          v[tile][k] = overflow_of(estimate, part, at.polynomial, first + 16 * tile + k);
        });
      });
    }

    u64* const to = kept(out.at(at.polynomial) + first);
    // Each round's constants are loaded in the round before.
    ByteTarget next_target = load_constant(targets + lane % 4);
    Columns next_columns = take_columns(blocks, lane);
    MGPU_NO_UNROLL
    for (u32 j = lane % 4; j < padded; j += 4) {
      const ByteTarget target = next_target;
      const Columns columns = next_columns;
      if (j + 4 < padded) {
        next_target = load_constant(targets + j + 4);
        next_columns = take_columns(blocks, lane);
      }
      const u64 start = u64{target.limb} * low(length);
      multiply_tiles(rows, columns, [&](u32 tile, const Places(&sums)[2]) {
        Pair x = {{reduce(target, sums[0], v[tile][0]), reduce(target, sums[1], v[tile][1])}};
        if (j >= part.target_count) return;
        const u64 offset = first + start + 16 * tile;
        const Field& field = target.field;
        if (!kBare && term) x = add(field, x, load<Pair>(term.at(at.polynomial) + offset));
        if (!kBare && own) {
          x = add(field, x,
                  multiply(field, load<Pair>(own.at(at.polynomial) + offset), target.per_own));
        }
        store_whole(to + start + 16 * tile, x);
      });
    }
  }

  // Sources past the last repeat it, and meet zeros.
  MGPU_HD void read_rows(Rows& rows, const Conversion& part, const u64* from, u32 t) const {
    Pair x[kTiles][kBlocks];
    const auto index = [&](u32 block) { return smaller(4 * block + t, part.source_count - 1); };
    each<kBlocks>([&](u32 block) {
      const u64* limb = from + (part.first_source + index(block)) * length;
      each<kTiles>([&](u32 tile) { x[tile][block] = load<Pair>(limb + 16 * tile); });
    });
    each<kBlocks>([&](u32 block) {
      const Source source = load_constant(sources_of(part) + index(block));
      each<2 * kTiles>([&](u32 i) {
        const u64 y = source.scaled(x[i / 2][block].words[i % 2]);
        rows[i / 2][block][i % 2] = low(y);
        rows[i / 2][block][2 + i % 2] = high(y);
      });
    });
  }

  // The lane's part of the matrix for four targets. Moves on to the next four.
  static MGPU_HD Columns take_columns(const ByteBlock*& blocks, u32 lane) {
    Columns columns;
    each<2 * kBlocks>(
        [&](u32 i) { columns[i] = load_constant(&blocks[i / 2].lanes[i % 2][lane]); });
    blocks += kBlocks;
    return columns;
  }

  // Calls take(tile, the sums of the lane's two coefficients).
  template <class Take>
  static MGPU_HD void multiply_tiles(const Rows& rows, const Columns& columns, Take take) {
    each<kTiles>([&](u32 tile) {
      u32 bytes[4][4] = {};
      each<4 * kBlocks>([&](u32 i) {
        const u64 column = columns[i / 2].words[i % 2];
        multiply_bytes<2>(bytes[i % 4], rows[tile][i / 4], {low(column), high(column)});
      });
      Places sums[2];
      each<8>([&](u32 i) {
        const u32* pair = bytes[i / 2] + i % 2 * 2;
        sums[i % 2].at[i / 2] = multiply_add(pair[1], 1U << 8, pair[0]);
      });
      take(tile, sums);
    });
  }

  static MGPU_HD u64 reduce(const ByteTarget& target, const Places& sum, u32 v) {
    u128 total = sum.value() + target.constant;
    if constexpr (!kBare) total += static_cast<u128>(target.per_overflow) * v;
    const u64 q = target.field.modulus();
    const u32 m = static_cast<u32>(total) * target.inverse;
    const u64 multiple = multiply_wide(m, high(q)) + multiply_high(m, low(q));
    return target.field.subtract(static_cast<u64>(total >> 32), multiple);
  }
};

}  // namespace mgpu::rns
