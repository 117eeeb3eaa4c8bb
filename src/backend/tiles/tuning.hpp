// Every tuned constant of the transform's kernels. They were chosen on an H200.
#pragma once

#include <algorithm>

#include "backend/tiles/shape.hpp"

namespace mgpu::tiles {

struct Range {
  u32 first;
  u32 last;

  [[nodiscard]] constexpr bool empty() const { return last < first; }
  [[nodiscard]] constexpr bool contains(u32 x) const { return first <= x && x <= last; }
};

struct Tuning {
  u32 element_bytes;
  u32 log_radix;
  u32 log_min_lines;  // of a tile of columns: enough to fill a cache line
  u32 registers;      // for each thread
  Range rows;         // the stage counts for which kernels exist
  Range columns;
  Range general;
  Range chained;      // log_n of the transforms whose two passes share a launch
  Range fused;        // stage counts of the rows in which products meet
  u32 usual_rows;     // the largest row that leaves an SM room for several blocks
  u32 max_untwisted;  // log_n; larger tables would fall out of the cache
};

inline constexpr Range kNever = {1, 0};

// Integer products of 64 bits take longer than memory does, so they gain nothing from saving a
// pass. The others do.
template <class A>
constexpr Tuning tuning() {
  // clang-format off
  constexpr Tuning kNarrow  = { 4, 5, 5,  64, {6, 14}, {4, 8}, {0, 8}, {15, 17}, kNever, 12, 17};
  constexpr Tuning kDoubles = { 8, 4, 4,  64, {5, 14}, {4, 8}, {0, 8}, {15, 17}, kNever, 12, 17};
  constexpr Tuning kWords   = { 8, 4, 4,  64, {5, 12}, {4, 8}, {0, 8}, kNever, kNever,   12, 17};
  constexpr Tuning kWide    = {32, 2, 2,  80, kNever,  kNever, {0, 8}, kNever, kNever,    8, 14};
  constexpr Tuning kDigits  = { 8, 4, 4,  96, {5, 12}, {4, 8}, {0, 8}, kNever, kNever,   12, 17};
  // clang-format on
  if (WholeSteps<A>) return kDigits;
  // Few use the widest primes of a word, so these go without the kernels that gain least.
  if (std::is_same_v<A, Exact32>)
    return {4, 5, 5, 64, {6, 12}, kNever, {0, 8}, kNever, kNever, 12, 17};
  if (std::is_same_v<A, Exact64>)
    return {8, 4, 4, 80, {5, 12}, kNever, {0, 8}, kNever, kNever, 12, 17};
  if (std::is_same_v<A, Shoup60>)
    return {8, 4, 4, 64, {5, 12}, {4, 8}, {0, 8}, kNever, {7, 12}, 12, 17};
  if (std::is_same_v<A, Fp64>) return kDoubles;
  return sizeof(typename A::Word) == 4 ? kNarrow : sizeof(typename A::Word) == 8 ? kWords : kWide;
}

inline constexpr u32 kMaxOuterLevels = 16;
inline constexpr u32 kLogThreads = 7;         // of a block, unless its lines need more
inline constexpr u32 kLogChainedThreads = 8;  // both passes of a chain have this many

// A smaller job cannot fill the card, so it keeps to the usual rows.
inline constexpr u64 kFillingBytesPerSm = 128 << 10;

// A chain pays once the data outgrows the second-level cache. Its second pass trails the first by
// enough that it seldom waits, and little enough that it finds the data in that cache.
inline constexpr u64 kMinChainedBytes = u64{48} << 20;
inline constexpr u64 kChainLagBytes = u64{10} << 20;

// How many stages of a transform in two passes go to its rows.
constexpr u32 rows_of_two_passes(const Tuning& t, u32 levels) {
  return levels - std::min(t.columns.last, levels / 2);
}

enum class Role { kAlone, kChained, kFused };

struct TileChoice {
  u32 log_radix;
  u32 log_lines;
  u32 blocks_per_sm;
};

constexpr TileChoice choose_tile(const Tuning& t, Kind kind, u32 stages, Role role = Role::kAlone) {
  // Long rows of doubles save a step by holding twice as many in twice the registers.
  const u32 doubled = t.element_bytes == 8 && stages > t.usual_rows ? 1 : 0;
  const u32 log_radix = std::min(t.log_radix + doubled, stages);
  const u32 log_slots = stages - log_radix;
  const u32 log_threads = std::max(role == Role::kChained ? kLogChainedThreads : kLogThreads,
                                   log_slots + (kind == Kind::kRows ? 0 : t.log_min_lines));
  const u32 registers = kind == Kind::kGeneral && !t.rows.empty()
                            ? 128
                            : t.registers << (role == Role::kFused ? 1 : doubled);
  constexpr u32 kRegistersPerSm = 65536;
  return {log_radix, log_threads - log_slots,
          std::max(kRegistersPerSm / registers >> log_threads, 1U)};
}

template <class A, Kind kKind, u32 kStages, Role kRole = Role::kAlone>
struct Tuned {
  static constexpr TileChoice kChoice = choose_tile(tuning<A>(), kKind, kStages, kRole);
  using Type = Shape<typename A::Word, kKind, kStages, kChoice.log_radix, kChoice.log_lines,
                     kChoice.blocks_per_sm>;
};

}  // namespace mgpu::tiles
