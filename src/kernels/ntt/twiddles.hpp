// Where each constant of a transform lies in its table. There is a table per prime and direction.
//
// The transform is a binary tree. Stage l has 2^l nodes, and node i splits its block of N / 2^l
// elements in two with the twiddle (shift * root^rev(i))^(N / 2^(l+1)), where rev reverses l bits.
// Nodes are numbered as in a heap, 2^l + i. The inverse table holds the inverses.
//
// A large transform is cut in two trees, so that its table stays small. After the outer tree,
// element j of block i is "twisted" by (shift * root^rev(i))^j. That leaves every block the same
// plain cyclic transform, which is the inner tree. A small transform has only an inner tree, and
// the shift is in that.
#pragma once

#include "base/bits.hpp"
#include "base/load_store.hpp"

namespace mgpu {

enum class Direction : u32 { kForward, kInverse };

// What an inverse transform multiplies its output by.
enum class Scaling : u32 {
  kNone,
  kPlain,              // 1/N
  kProduct,            // and undoes the division in `as_factor`
  kMontgomeryProduct,  // and divides by 2^(bits of an element)
};
inline constexpr u32 kScalings = 4;

// The twiddle of node i + g is that of node i times root^(rev(g) * N / 16), where rev reverses
// three bits, if i is a multiple of a power of two in (g, kRatios].
inline constexpr u32 kRatios = 8;

// The last stages of a tree can be stored so that neighbouring GPU threads read neighbouring
// twiddles. A thread that owns a node at the floor needs its 14 descendants in the next three
// stages. These are stored for 16 such nodes at a time, as [descendant][node].
struct Leaves {
  static constexpr u32 kStages = 3;
  static constexpr u32 kLogGroup = 4;
  static constexpr u32 kGroup = 1U << kLogGroup;
  static constexpr u32 kGroupSize = kGroup * ((2U << kStages) - 2);

  // The position of heap node `node`, which is `depth` stages below stage `floor`. Depth 0 also
  // stands for any stage above.
  static MGPU_HD u32 position(u32 node, u32 floor, u32 depth) {
    if (depth == 0) return node;
    const u32 owner = (node >> depth) - (1U << floor);
    const u32 descendant = (1U << depth) - 2 + (node & ((1U << depth) - 1));
    return (2U << floor) + (owner >> kLogGroup) * kGroupSize + descendant * kGroup + owner % kGroup;
  }

  // position(node + j) - position(node), if node is a multiple of a power of two in (j, kGroup].
  static MGPU_HD constexpr u32 offset(u32 j, u32 depth) {
    return (j & ((1U << depth) - 1)) * kGroup + (j >> depth);
  }
};

// An arithmetic that takes whole steps has a row of 16 Twiddles for each node at which one can
// start. Rows are stored for 16 nodes at a time, as [pair of Twiddles][node].
struct Steps {
  static constexpr u32 kSide = 16;

  static MGPU_HD u32 position(u32 node) { return node / kSide * kSide * kSide + node % kSide * 2; }
  static MGPU_HD constexpr u32 offset(u32 i) { return i / 2 * 2 * kSide + i % 2; }
};

// The twists of 2^kLogTwistRun neighbouring blocks form a geometric series. An arithmetic whose
// Twiddles are much cheaper than its Factors has the ratios in its table.
inline constexpr u32 kLogTwistRun = 2;

// Sections of a table are given by their offsets in bytes.
struct TreeLayout {
  u32 heap;
  u32 leaf_floor;  // the tree's depth if it is a plain heap
  u32 steps;       // 0 if there are none
  u32 shifted;     // 0 if the first twiddle of every stage is 1

  friend bool operator==(const TreeLayout&, const TreeLayout&) = default;
};

// The table starts with a pair of Twiddles for each Scaling: the scale, and the scale times the
// twiddle of the transform's first stage. The ratios follow.
struct TwiddleLayout {
  u32 log_n;
  u32 outer_stages;  // 0 if there is no twist
  TreeLayout outer;
  TreeLayout inner;
  u32 log_low_powers;
  u32 low_powers;    // Factors root^e, for e < 2^log_low_powers
  u32 high_powers;   // Factors root^(e * 2^log_low_powers), up to root^N
  u32 shift_powers;  // Factors shift^j, for j in a block; 0 if every shift is 1
  u32 run_ratios;    // Twiddles root^(j * blocks / 2^kLogTwistRun), for j in a block; or 0
  u32 scales;        // a Factor for each Scaling
  u32 bytes;

  friend bool operator==(const TwiddleLayout&, const TwiddleLayout&) = default;

  [[nodiscard]] MGPU_HD u32 inner_stages() const { return log_n - outer_stages; }
};

// Reads a table.
template <class A>
class Twiddles {
 public:
  using Twiddle = typename A::Twiddle;
  using Factor = typename A::Factor;

  MGPU_HD Twiddles(const void* table, const TwiddleLayout& layout)
      : table_(static_cast<const char*>(table)), layout_(layout) {}

  template <class T>
  [[nodiscard]] MGPU_HD const T* section(u32 offset) const {
    return reinterpret_cast<const T*>(table_ + offset);
  }
  [[nodiscard]] MGPU_HD const Twiddle* at(u32 offset) const { return section<Twiddle>(offset); }
  [[nodiscard]] MGPU_HD const Twiddle* scale(Scaling scaling) const {
    return at(0) + 2 * static_cast<size_t>(scaling);
  }
  [[nodiscard]] MGPU_HD const Twiddle* ratios() const { return at(0) + 2 * size_t{kScalings}; }

  // root^exponent, for exponent < N.
  [[nodiscard]] MGPU_HD Factor power(const A& arithmetic, u32 exponent) const {
    const u32 bits = layout_.log_low_powers;
    const u32 rest = exponent & ((1U << bits) - 1);
    const Factor coarse = factor(layout_.high_powers, exponent >> bits);
    return rest == 0 ? coarse : arithmetic.compose(coarse, factor(layout_.low_powers, rest));
  }

  // The twist of element j of a block of the outer tree's last stage, times a scale.
  [[nodiscard]] MGPU_HD Factor twist(const A& arithmetic, u32 block, u32 j, Scaling scaling) const {
    Factor f = power(arithmetic, reverse_bits(block, layout_.outer_stages) * j);
    if (layout_.shift_powers != 0) f = arithmetic.compose(f, factor(layout_.shift_powers, j));
    if (scaling == Scaling::kNone) return f;
    return arithmetic.compose(f, factor(layout_.scales, static_cast<u32>(scaling)));
  }

 private:
  [[nodiscard]] MGPU_HD Factor factor(u32 offset, u32 index) const {
    return load_constant(section<Factor>(offset) + index);
  }

  const char* table_;
  const TwiddleLayout& layout_;
};

}  // namespace mgpu
