// Which matrix kernels exist, and how a transform is cut into their passes. Both are as measured on
// an H200; no tile needs more than 99 KiB of shared memory unless a cut can do without it.
#pragma once

#include <array>

#include "kernels/lde/fields.hpp"
#include "kernels/lde/matrix_kernels.hpp"
#include "kernels/lde/pass.hpp"

namespace mgpu::lde {

inline constexpr u32 kMinLogLength = 9;

template <class F>
struct Catalogue;

namespace catalogue {
using enum Work;
using enum Lanes;

// clang-format off
inline constexpr auto kTiles31 = std::to_array<Tile>({
    // work           lanes    bits, log_radix, log_lines, blocks_per_sm, may_be_short, prefetches
    {kJoined,         kAcross, 4,  4, 8, 4, true},
    {kJoined,         kAcross, 8,  4, 5, 2, true},
    {kJoined,         kAcross, 9,  5, 4, 2},
    {kJoined,         kAcross, 10, 5, 3, 2},
    {kForward,        kAcross, 4,  4, 8, 6, true},
    {kForward,        kAcross, 8,  4, 5, 3, true},
    {kForward,        kAcross, 9,  5, 4, 4},
    {kForward,        kAcross, 10, 5, 4, 2, false, true},
    {kInverse,        kAcross, 4,  4, 8, 6, true},
    {kInverse,        kAcross, 8,  4, 5, 3, true},
    {kInverse,        kAcross, 9,  5, 4, 4},
    {kInverse,        kAcross, 10, 5, 4, 2, false, true},
    {kTwistedForward, kAcross, 8,  4, 5, 3},
    {kTwistedForward, kAlong,  8,  4, 3, 12},
    {kTwistedForward, kNarrow, 8,  4, 2, 24},
    {kTwistedForward, kAcross, 10, 5, 4, 2, false, true},
    {kTwistedForward, kAlong,  10, 5, 2, 6},
    {kTwistedForward, kNarrow, 10, 5, 2, 6},
    {kTwistedForward, kAlong,  12, 6, 1, 4},
    {kTwistedInverse, kAcross, 8,  4, 5, 3},
    {kTwistedInverse, kAlong,  8,  4, 5, 3},
    {kTwistedInverse, kAcross, 10, 5, 4, 2, false, true},
    {kTwistedInverse, kAlong,  10, 5, 4, 2, false, true},
    {kTwistedInverse, kAlong,  12, 6, 3, 1, false, true},
});

inline constexpr auto kTiles64 = std::to_array<Tile>({
    {kJoined,         kAcross, 4,  4, 7, 5, true},
    {kJoined,         kAcross, 8,  4, 3, 5, true},
    {kForward,        kAcross, 4,  4, 7, 8, true},
    {kForward,        kAcross, 8,  4, 4, 4, true},
    {kForward,        kAlong,  8,  4, 4, 4},
    {kInverse,        kAcross, 4,  4, 7, 8, true},
    {kInverse,        kAcross, 8,  4, 4, 4, true},
    {kTwistedForward, kAcross, 8,  4, 4, 4},
    {kTwistedForward, kAlong,  8,  4, 3, 8},
    {kTwistedForward, kNarrow, 8,  4, 1, 24},
    {kTwistedInverse, kAcross, 8,  4, 4, 4},
    {kTwistedInverse, kAlong,  8,  4, 4, 4},
});
// clang-format on

}  // namespace catalogue

// `long_lines` is whether the tiles of 12 bits can be used: the output's polynomials are
// contiguous, and a block can have enough shared memory.
template <>
struct Catalogue<Field31> {
  static constexpr auto kTiles = catalogue::kTiles31;

  static constexpr Cut cut(u32 log_length, bool long_lines) {
    if (log_length <= 16) return {8, log_length - 8};
    if (log_length <= 20) return {10, log_length - 10};
    if (log_length <= 22) return long_lines ? Cut{12, log_length - 12} : Cut{8, 6};
    return {10, log_length <= 24 ? 6U : 8U};
  }
};

template <>
struct Catalogue<Field64> {
  static constexpr auto kTiles = catalogue::kTiles64;

  static constexpr Cut cut(u32 log_length, bool /*long_lines*/) {
    if (log_length <= 16) return {8, log_length - 8};
    if (log_length <= 20) return {8, 4};
    return {8, log_length <= 24 ? log_length - 16 : 8};
  }
};

// Kernels are numbered through both fields.
inline constexpr u32 kKernels31 = catalogue::kTiles31.size();
inline constexpr u32 kKernelCount = kKernels31 + catalogue::kTiles64.size();

template <class F>
inline constexpr u32 kFirstKernel = std::is_same_v<F, Field31> ? 0 : kKernels31;

template <u32 kIndex>
using FieldOf = std::conditional_t<(kIndex < kKernels31), Field31, Field64>;

template <u32 kIndex>
inline constexpr Tile kTileOf =
    Catalogue<FieldOf<kIndex>>::kTiles[kIndex - kFirstKernel<FieldOf<kIndex>>];

}  // namespace mgpu::lde
