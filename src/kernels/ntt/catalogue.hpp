// Which kernels exist. Each takes seconds to compile, so an arithmetic has those that its users
// gain from. schedule.cpp picks among them, by a card's tuning.
#pragma once

#include <array>
#include <bit>

#include "kernels/ntt/tensor_memory.hpp"
#include "math/butterfly/arithmetic.hpp"

namespace mgpu::tiles {

struct Range {
  u32 first = 1;
  u32 last = 0;

  [[nodiscard]] constexpr bool empty() const { return last < first; }
  [[nodiscard]] constexpr bool contains(u32 x) const { return first <= x && x <= last; }
};

// A kernel, in both directions, for each number of stages in a range.
struct Series {
  Kind kind;
  Role role;
  Range stages;
  u32 log_radix;
  u32 registers;           // for each thread, about
  u32 then_rows = 0;       // if not 0, the columns start a transform that ends with rows of so many
  u32 derived_stages = 0;  // as in Tile
};

namespace series {
using enum Kind;
using enum Role;

// Any arithmetic can do with these. Slow products hide the cost of a pass more.
template <class A>
inline constexpr auto kOf = [] {
  if constexpr (sizeof(typename A::Word) > sizeof(u64)) {
    return std::array{Series{kGeneral, kUsual, {0, 6}, 2, 96},
                      Series{kTensor, kUsual, {kMinTensorStages, Quarter::kMaxStages}, 3, 128}};
  } else {
    return std::array{Series{kRows, kUsual, {5, 12}, 4, sizeof(typename A::Word) == 4 ? 64 : 96},
                      Series{kGeneral, kUsual, {0, 4}, 4, 128}};
  }
}();

// clang-format off
template <>
inline constexpr auto kOf<Shoup30> = std::to_array<Series>({
    // kind    role      stages   log_radix, registers, then_rows, derived_stages
    {kRows,    kUsual,   {6, 14},  5, 64},
    {kRows,    kCluster, {15, 15}, 5, 64},
    {kColumns, kUsual,   {5, 8},   5, 64},
    {kGeneral, kUsual,   {0, 5},   5, 128},
    {kColumns, kTwoPass, {5, 8},   5, 64, 10},
    {kRows,    kSmall,   {8, 10},  4, 64, 0, 3},
    {kColumns, kSmall,   {5, 7},   4, 64, 8},
    {kColumns, kSmall,   {7, 7},   4, 64, 9},
    {kColumns, kSmall,   {7, 8},   4, 64, 10},
});

template <>
inline constexpr auto kOf<Shoup31> = std::to_array<Series>({
    {kRows,    kUsual,   {6, 14},  5, 64},
    {kRows,    kCluster, {15, 15}, 5, 64},
    {kColumns, kUsual,   {5, 10},  5, 64},
    {kGeneral, kUsual,   {0, 8},   5, 128},
    {kRows,    kSmall,   {12, 12}, 4, 64},
    {kColumns, kSmall,   {6, 8},   4, 64},
});

template <>
inline constexpr auto kOf<Fp64> = std::to_array<Series>({
    {kRows,    kUsual,   {5, 12},  4, 64},
    {kRows,    kUsual,   {13, 14}, 5, 128},
    {kRows,    kCluster, {14, 15}, 5, 128},
    {kColumns, kUsual,   {5, 8},   4, 64},
    {kGeneral, kUsual,   {0, 8},   4, 80},
    {kColumns, kTwoPass, {7, 8},   4, 64, 8},
    {kColumns, kTwoPass, {8, 8},   4, 64, 9},
    {kColumns, kTwoPass, {8, 8},   4, 64, 10},
    {kRows,    kSmall,   {8, 10},  3, 64, 0, 2},
    {kColumns, kSmall,   {5, 6},   3, 64, 8},
    {kColumns, kSmall,   {6, 6},   3, 64, 9},
    {kColumns, kSmall,   {6, 8},   3, 64, 10},
});

template <>
inline constexpr auto kOf<Split60> = std::to_array<Series>({
    {kRows,    kUsual,   {5, 12},  4, 64},
    {kColumns, kUsual,   {5, 8},   4, 64},
    {kGeneral, kUsual,   {0, 8},   4, 64},
    {kColumns, kTwoPass, {5, 8},   4, 64, 8},
    {kColumns, kTwoPass, {8, 8},   4, 64, 9},
    {kColumns, kTwoPass, {8, 8},   4, 64, 10},
    {kRows,    kFused,   {8, 13},  4, 128},
    {kRows,    kSmall,   {8, 10},  3, 64, 0, 2},
    {kColumns, kSmall,   {5, 6},   3, 64, 8},
    {kColumns, kSmall,   {6, 6},   3, 64, 9},
    {kColumns, kSmall,   {6, 8},   3, 64, 10},
});

template <>
inline constexpr auto kOf<LazyGoldilocks> = std::to_array<Series>({
    {kRows,    kUsual,   {5, 12},  4, 64},
    {kColumns, kUsual,   {4, 8},   4, 64},
    {kGeneral, kUsual,   {0, 8},   4, 128},
});
// clang-format on

}  // namespace series

struct Kernel {
  u32 arithmetic;  // its index in Arithmetic
  Tile tile;
  Tile rows;  // the other pass, if it has two
};

// A block has 2^log_threads threads, unless its lines need more.
constexpr Tile make_tile(const Series& s, u32 stages, u32 element_bytes, u32 log_threads = 7) {
  constexpr u32 kLogMaxThreads = 9;  // a tile of columns is narrowed to keep to this
  constexpr u32 kRegistersPerSm = 65536;
  const u32 log_radix = s.log_radix < stages ? s.log_radix : stages;
  const u32 log_slots = stages - log_radix;
  const u32 log_width =
      s.kind == Kind::kRows ? 0 : std::countr_zero(kCacheLineBytes / element_bytes);
  while (log_threads < log_slots + log_width && log_threads < kLogMaxThreads) ++log_threads;
  if (log_threads < log_slots) log_threads = log_slots;
  if (s.kind == Kind::kTensor) log_threads = log_tensor_threads(stages);
  const u32 block_registers = (s.registers << log_threads) / blocks_of(s.role);
  const u32 blocks = (kRegistersPerSm + block_registers / 2) / block_registers;
  // With no other blocks to hide its loads, a row starts with a whole step's arithmetic.
  const bool exposed = s.kind == Kind::kRows && (s.role == Role::kSmall || s.role == Role::kFused);
  return {.kind = s.kind,
          .role = s.role,
          .stages = stages,
          .log_radix = log_radix,
          .log_lines = log_threads - log_slots,
          .blocks_per_sm = blocks > 1 ? blocks : 1,
          .derived_stages = s.derived_stages,
          .short_step = exposed && stages > 2 * log_radix ? 1U : 0U,
          .pinned_log_n = s.then_rows != 0 ? stages + s.then_rows : 0};
}

// Calls visit(kernel) for each, in the order of their arithmetics.
template <u32 kIndex = 0, class Visit>
constexpr void for_each_kernel(const Visit& visit) {
  using A = ArithmeticAt<kIndex>;
  constexpr u32 kBytes = sizeof(typename A::Word);
  for (const Series& s : series::kOf<A>) {
    for (u32 n = s.stages.first; n <= s.stages.last && A::kRunsOn != Processor::kCpu; ++n) {
      Kernel kernel = {kIndex, make_tile(s, n, kBytes)};
      if (s.role == Role::kTwoPass) {
        kernel.rows = make_tile({Kind::kRows, s.role, {}, s.log_radix, s.registers}, s.then_rows,
                                kBytes, kernel.tile.log_threads());
      }
      visit(kernel);
    }
  }
  if constexpr (kIndex + 1 < kArithmetics) for_each_kernel<kIndex + 1>(visit);
}

inline constexpr u32 kKernelCount = [] {
  u32 count = 0;
  for_each_kernel([&](const Kernel&) { ++count; });
  return count;
}();

inline constexpr auto kCatalogue = [] {
  std::array<Kernel, kKernelCount> all{};
  u32 count = 0;
  for_each_kernel([&](const Kernel& kernel) { all[count++] = kernel; });
  return all;
}();

}  // namespace mgpu::tiles
