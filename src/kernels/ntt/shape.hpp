// Who holds which element of a tile, at each step.
//
// A line of 2^kStages elements is shared by 2^(kStages - kLogRadix) threads, each with a "slot".
// In a step, a thread holds in registers the elements whose indexes differ only in a "window" of
// kLogRadix bits, and runs the stages of those bits. Its slot supplies the other bits:
//
//   index = [ slot's high bits | register | slot's low bits ]
//
// Step 0 has its window at the top, and the last step at bit 0. Between steps, elements change
// hands through shared memory.
#pragma once

#include "kernels/ntt/pass.hpp"
#include "math/butterfly/concept.hpp"

namespace mgpu::tiles {

inline constexpr int kWarp = 32;
inline constexpr u32 kTensorLines = 16;  // of a warp, in a pass of Kind::kTensor

enum class Kind : u32 {
  kRows,     // the last stages of contiguous polynomials: a line is contiguous
  kColumns,  // earlier stages of the same: a tile is neighbouring columns
  kGeneral,  // any stages, strides and alignment
  kTensor,   // the same for a wide field, where many lines have the same twiddles: see tensor.hpp
};

enum class Role : u32 {
  kUsual,
  // Part of a job that fills the card once or twice, at most. A thread has fewer elements, so that
  // more blocks overlap each other's loads.
  kSmall,
  kTwoPass,  // one of two that share a launch
  kFused,    // the middle of a product
  kCluster,  // a row that several blocks hold together: see cluster.hpp
};

// That hold a tile.
constexpr u32 blocks_of(Role role) { return role == Role::kCluster ? 8 : 1; }

struct Tile {
  Kind kind;
  Role role;
  u32 stages;
  u32 log_radix;
  u32 log_lines;
  u32 blocks_per_sm;  // what the registers must leave room for
  // The last ones, in which a thread loads one twiddle and derives the others. Where few
  // polynomials share them, twiddles would outweigh the data.
  u32 derived_stages;
  u32 short_step;    // the one that runs fewer stages, if they do not divide evenly
  u32 pinned_log_n;  // if not 0, the pass is the first of an untwisted transform of this size

  [[nodiscard]] constexpr u32 log_threads() const { return stages - log_radix + log_lines; }
};

template <class Word, Tile kTile>
struct Shape {
  static constexpr Kind kKind = kTile.kind;
  static constexpr Role kRole = kTile.role;
  static constexpr bool kWide = sizeof(Word) > sizeof(u64);
  static constexpr int kStages = kTile.stages;
  static constexpr int kLogRadix = kTile.log_radix;
  static constexpr int kRadix = 1 << kLogRadix;
  static constexpr int kSteps = kStages == 0 ? 1 : (kStages + kLogRadix - 1) / kLogRadix;
  static constexpr int kShortStep = kTile.short_step;
  static constexpr int kSlots = 1 << (kStages - kLogRadix);
  static constexpr int kLines = 1 << kTile.log_lines;
  static constexpr int kThreads = kSlots * kLines;
  static constexpr int kBlocks = blocks_of(kRole);  // among which those are divided
  static constexpr int kBlocksPerSm = kTile.blocks_per_sm;
  static constexpr u32 kDerivedStages = kTile.derived_stages;

  // What is known of a pass when its kernel is compiled saves the arithmetic of addresses.
  static constexpr bool kPinned = kTile.pinned_log_n != 0;
  static MGPU_HD u32 first_stage(const Pass& pass) { return kPinned ? 0 : pass.first_stage; }
  static MGPU_HD u32 tree_stage(const Pass& pass) { return kPinned ? 0 : pass.tree_stage; }
  static MGPU_HD bool twists(const Pass& pass) { return !kPinned && pass.twists; }
  static MGPU_HD u32 column_bits(const Pass& pass) {
    if (kKind == Kind::kRows) return 0;
    return kPinned ? kTile.pinned_log_n - kStages : pass.column_bits;
  }

  // The lowest bit of a step's window.
  static MGPU_HD constexpr int window(int step) {
    return step <= kShortStep ? kStages - (step + 1) * kLogRadix : (kSteps - 1 - step) * kLogRadix;
  }
  static MGPU_HD constexpr int stages(int step) {
    return step == kShortStep ? kStages - (kSteps - 1) * kLogRadix : kLogRadix;
  }

  // The index in its line of a slot's register 0.
  static MGPU_HD constexpr u32 first_index(u32 slot, int step) {
    const int bit = window(step);
    return slot >> bit << (bit + kLogRadix) | (slot & ((1U << bit) - 1));
  }

  // Threads that are neighbours touch neighbours in memory: slots of a row, or else lines.
  static MGPU_HD u32 slot_of(u32 thread) {
    return kKind == Kind::kRows ? thread % kSlots : thread / kLines;
  }
  static MGPU_HD u32 line_of(u32 thread) {
    return kKind == Kind::kRows ? thread / kSlots : thread % kLines;
  }

  // Whether the exchange between a step and the next stays within each warp.
  static MGPU_HD constexpr bool exchange_in_warp(int step) {
    return (1 << window(step)) * (kKind == Kind::kRows ? 1 : kLines) <= kWarp;
  }

  // Where an element lies in shared memory, in bytes. Padding keeps a warp off a single bank when
  // each of its threads holds a run of elements. Offsets of disjoint bits add up.
  static MGPU_HD constexpr u32 shared_offset(u32 line, u32 index) {
    constexpr u32 kBankBytes = 128;
    if constexpr (kKind == Kind::kRows) {
      constexpr u32 kRun = kRadix * sizeof(Word) > kBankBytes ? kRadix * sizeof(Word) : kBankBytes;
      const u32 bytes = ((line << kStages) + index) * sizeof(Word);
      return bytes + bytes / kRun * kVectorBytes;
    } else {
      const u32 padding = kLines * sizeof(Word) < kBankBytes ? index / kRadix : 0;
      return ((index + padding) * kLines + line) * sizeof(Word);
    }
  }

  static constexpr u32 shared_bytes() {
    if (kSteps == 1) return 0;
    return kKind == Kind::kRows ? shared_offset(kLines, 0) : shared_offset(0, 1U << kStages);
  }

  static_assert(kKind != Kind::kRows || kSteps > 1);
};

// Whether the arithmetic takes each step of this shape whole, and not a butterfly at a time.
template <class A, class S>
inline constexpr bool kWholeSteps = WholeSteps<A> && S::kRadix == Steps::kSide;

}  // namespace mgpu::tiles
