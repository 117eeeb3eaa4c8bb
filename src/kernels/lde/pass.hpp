// A pass over a matrix, whose columns are polynomials. Lines, tiles, steps and the tree are those
// of kernels/ntt, but here any polynomials can share a tile, and blocks compute their own twiddles.
#pragma once

#include "kernels/lde/table.hpp"
#include "kernels/ntt/shape.hpp"

namespace mgpu::lde {

enum class Work : u32 {
  // The lines of a block have the same node, and so the same twiddles.
  kForward,
  kInverse,
  // The last stages, for lines of any nodes. A twist on the coefficient side makes them all plain.
  kTwistedForward,
  kTwistedInverse,
  // The inverse's pass at the root of its tree, and then the forward's for each coset.
  kJoined,
};

// What neighbouring threads have, so that they touch neighbours in memory.
enum class Lanes : u32 {
  kAcross,  // neighbouring lines
  // Neighbouring slots of a contiguous line: in all steps of a forward pass, or in step 0 of an
  // inverse one.
  kAlong,
  // As kAcross, but rows are so short that a forward pass stores in the order in which it loaded.
  kNarrow,
};

struct Tile {
  Work work;
  Lanes lanes;
  u32 bits;  // of the index in a line
  u32 log_radix;
  u32 log_lines;
  u32 blocks_per_sm;          // what the registers must leave room for
  bool may_be_short = false;  // a pass can leave out stages of the last step, from its last on
  bool prefetches = false;    // for a later block, since few others hide its own loads

  [[nodiscard]] constexpr bool takes(u32 stages) const {
    return stages == bits || (may_be_short && stages < bits && stages + log_radix > bits);
  }
  [[nodiscard]] constexpr bool twisted() const {
    return work == Work::kTwistedForward || work == Work::kTwistedInverse;
  }
  [[nodiscard]] constexpr bool inverse() const {
    return work == Work::kInverse || work == Work::kTwistedInverse;
  }
  [[nodiscard]] constexpr u32 steps() const { return (bits + log_radix - 1) / log_radix; }
  // As in tiles::Shape, where step 0 is the short one.
  [[nodiscard]] constexpr u32 window(u32 step) const {
    return step == 0 ? bits - log_radix : (steps() - 1 - step) * log_radix;
  }
};

// Where the elements of a line are. Strides count elements.
template <class Word>
struct View {
  Word* data;
  u64 polynomial;
  u64 node;
  u64 column;
  u64 index;
  u32 first_step;  // from one register to the next, in step 0
  u32 last_step;
};

// In a tree pass, the twiddles of a node differ from the plain ones by a factor for each entry of a
// step's row. In a twisted one, a thread's first register has a factor for its slot, and the others
// follow from it by ratios. Each is `shift` times the node's root to the power of `exponent`.
template <class Word>
struct Powers {
  static constexpr u32 kMostSlots = 256;
  static constexpr u32 kRatios = kMostSlots;  // the second is for where the order wraps around
  static constexpr u32 kMostEntries = 128;

  Word shifts[kMostSlots + 2];
  u32 exponents[kMostEntries];
};

template <class F>
struct Pass {
  using Word = typename F::Word;

  F field;
  Table<F> table;
  Table<F> inverse_table;  // of a joined pass
  View<Word> out;
  View<const Word> in;

  u32 first_stage;
  u32 last_step_stages;
  // Lines are numbered by polynomial and column, or in a twisted pass by polynomial and node.
  u32 lines;  // of each node, unless twisted
  bool polynomials_first;
  Divisor fastest;  // how many there are of whichever comes first
  Divisor blocks_per_node;
  u32 blocks;
  u32 lookahead;       // a block prefetches for the one so many after it
  u32 cosets;          // 1, unless joined
  bool natural_input;  // its evaluations: nodes count as columns, and indexes are reversed
  bool aligned;        // the output, to vectors

  // The element that each register holds on a step's coefficient side, if the field reorders them.
  u32 order[16];
  u32 last_order[16];
  Powers<Word> powers;
};

// Shape's index maps, and where a tile lies in shared memory: line after line, with padding.
template <class F, Tile kTile>
struct Shape : tiles::Shape<typename F::Word, tiles::Tile{.kind = tiles::Kind::kColumns,
                                                          .stages = kTile.bits,
                                                          .log_radix = kTile.log_radix,
                                                          .log_lines = kTile.log_lines,
                                                          .blocks_per_sm = kTile.blocks_per_sm}> {
  using Word = typename F::Word;
  static constexpr u32 kLength = 1U << kTile.bits;
  static constexpr u32 kBankWords = 128 / sizeof(Word);

  static MGPU_HD constexpr bool along(int step) {
    return kTile.lanes == Lanes::kAlong && (!kTile.inverse() || step == 0);
  }

  // In the last step a thread's elements are a run, which it moves so many words at a time.
  static constexpr u32 kLinePadding =
      along(Shape::kSteps - 1) || Shape::kLines > kBankWords ? 1 : kBankWords / Shape::kLines;
  static constexpr u32 kRunWords = F::kReorders                                   ? 1
                                   : along(Shape::kSteps - 1) || kLinePadding > 4 ? 4
                                                                                  : kLinePadding;

  // In words. Offsets of disjoint bits add up.
  static MGPU_HD constexpr u32 padded(u32 index) {
    return index + index / Shape::kRadix * kRunWords;
  }
  static constexpr u32 kPitch = divide_up(padded(kLength), kBankWords) * kBankWords +
                                (along(Shape::kSteps - 1) ? 0 : kLinePadding);
  static constexpr u32 kDataBytes =
      Shape::kSteps == 1
          ? 0
          : divide_up(kPitch * Shape::kLines * sizeof(Word), kVectorBytes) * kVectorBytes;

  // The twiddles that a block computes follow: for each step, a row for each of its nodes.
  static MGPU_HD constexpr u32 nodes(int step) { return Shape::kSlots >> Shape::window(step); }
  static MGPU_HD constexpr u32 rows_before(int step) {
    return step == 0 ? 0 : rows_before(step - 1) + nodes(step - 1);
  }
  static constexpr u32 kTwiddles = rows_before(Shape::kSteps) * Shape::kRadix;
  static constexpr u32 kTwiddleSets = kTile.twisted() ? 0 : kTile.work == Work::kJoined ? 2 : 1;
  static constexpr u32 kSharedBytes =
      kDataBytes + kTwiddleSets * kTwiddles * sizeof(typename F::Twiddle);

  static_assert(nodes(Shape::kSteps - 1) <= F::kRowNodes && Shape::kRadix <= F::kRowLength);
};

}  // namespace mgpu::lde
