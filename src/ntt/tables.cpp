#include "ntt/tables.hpp"

#include <algorithm>
#include <cstring>
#include <vector>

#include "math/residues.hpp"

namespace mgpu {
namespace {

constexpr u32 kSectionAlignment = 256;

template <class A>
class TableWriter {
 public:
  using Word = typename A::Word;

  TableWriter(std::span<std::byte> table, const TwiddleLayout& layout, const A& arithmetic,
              const Points& points, Direction direction)
      : table_(table),
        layout_(layout),
        arithmetic_(arithmetic),
        ring_(narrow<Word>(points.q)),
        omega_(oriented(points.omega, direction)),
        offset_(oriented(points.offset, direction)) {}

  void write() {
    write_scales();
    write_ratios();
    const u32 outer = layout_.outer_stages;
    if (outer == 0) {
      write_tree(layout_.inner, layout_.log_n, layout_.log_n, omega_, offset_);
      return;
    }
    const u32 inner = layout_.inner_stages();
    write_tree(layout_.outer, outer, layout_.log_n, omega_, offset_);
    write_tree(layout_.inner, inner, inner, ring_.power(omega_, pow2(outer)), ring_.from(1));
    const u32 low_bits = layout_.log_low_powers;
    write_powers(layout_.low_powers, low_bits, omega_);
    write_powers(layout_.high_powers, layout_.log_n - low_bits,
                 ring_.power(omega_, pow2(low_bits)));
    if (layout_.shift_powers != 0) write_powers(layout_.shift_powers, inner, offset_);
    if (layout_.run_ratios != 0) {
      ring_.for_series(
          pow2(inner), ring_.from(1), ring_.power(omega_, pow2(outer - kLogTwistRun)),
          [&](u32 j, const Word& w) { put(layout_.run_ratios, j, arithmetic_.twiddle(w)); });
    }
  }

 private:
  [[nodiscard]] Word oriented(const Uint256& x, Direction direction) const {
    return direction == Direction::kForward ? narrow<Word>(x) : ring_.inverse(narrow<Word>(x));
  }

  template <class T>
  void put(u32 section, size_t index, const T& entry) {
    std::memcpy(table_.subspan(section + index * sizeof entry, sizeof entry).data(), &entry,
                sizeof entry);
  }

  void write_scales() {
    const Word one = ring_.from(1);
    const Word plain = ring_.inverse(ring_.power(ring_.from(2), layout_.log_n));
    const Word product = ring_.multiply(plain, arithmetic_.factor_unit());
    const Word scales[kScalings] = {one, plain, product, ring_.field().multiply(product, one)};
    const Word first_twiddle = ring_.power(offset_, pow2(layout_.log_n) / 2);
    for (size_t i = 0; i < kScalings; ++i) {
      put(0, 2 * i, arithmetic_.twiddle(scales[i]));
      put(0, 2 * i + 1, arithmetic_.twiddle(ring_.multiply(scales[i], first_twiddle)));
      put(layout_.scales, i, arithmetic_.factor(scales[i]));
    }
  }

  void write_ratios() {
    const Word step = ring_.power(omega_, pow2(layout_.log_n) / kRatios / 2);
    const u32 bits = std::countr_zero(kRatios);
    ring_.for_series(pow2(bits), ring_.from(1), step, [&](u32 i, const Word& w) {
      put(0, 2 * kScalings + reverse_bits(i, bits), arithmetic_.twiddle(w));
    });
  }

  // The first `stages` stages of a transform of 2^log_size points.
  void write_tree(const TreeLayout& tree, u32 stages, u32 log_size, const Word& omega,
                  const Word& offset) {
    // Calls visit(node, w) for a stage's nodes, where w is the twiddle of the node's first
    // descendant `below` stages down.
    const auto for_nodes = [&](u32 stage, u32 below, auto visit) {
      const u64 half = pow2(log_size - stage - below - 1);
      ring_.for_series(
          pow2(stage), ring_.power(offset, half), ring_.power(omega, half),
          [&](u32 i, const Word& w) { visit((1U << stage) + reverse_bits(i, stage), w); });
    };
    for (u32 stage = 0; stage < stages; ++stage) {
      const u32 depth = stage > tree.leaf_floor ? stage - tree.leaf_floor : 0;
      for_nodes(stage, 0, [&](u32 node, const Word& w) {
        put(tree.heap, Leaves::position(node, tree.leaf_floor, depth), arithmetic_.twiddle(w));
      });
      if constexpr (WholeSteps<A>) {
        if (tree.steps == 0 || stage + A::kLogStep > stages) continue;
        for_nodes(stage, A::kLogStep - 1, [&](u32 node, Word t) { write_step(tree, node, t); });
      }
    }
  }

  void write_step(const TreeLayout& tree, u32 node, const Word& t) {
    Word powers[A::kStep];
    ring_.for_series(pow2(A::kLogStep), ring_.from(1), t,
                     [&](u32 j, const Word& w) { powers[j] = w; });
    for (int i = 0; i < A::kStep; ++i) {
      put(tree.steps, Steps::position(node) + Steps::offset(i),
          arithmetic_.twiddle(powers[arithmetic_.element(i)]));
    }
  }

  void write_powers(u32 section, u32 bits, const Word& base) {
    ring_.for_series(pow2(bits), ring_.from(1), base,
                     [&](u32 i, const Word& w) { put(section, i, arithmetic_.factor(w)); });
  }

  std::span<std::byte> table_;
  const TwiddleLayout& layout_;
  const A& arithmetic_;
  Residues<Word> ring_;
  Word omega_;
  Word offset_;
};

}  // namespace

TwiddleLayout lay_out_table(const TableFormat& format, u32 log_n, bool shifted) {
  const auto [twiddle_bytes, factor_bytes] = std::visit(
      []<class A>(const A&) {
        return std::pair{sizeof(typename A::Twiddle), sizeof(typename A::Factor)};
      },
      format.arithmetic);

  TwiddleLayout layout = {.log_n = log_n, .outer_stages = format.outer_stages};
  const auto add_section = [&](u64 bytes) {
    const u32 start = layout.bytes;
    layout.bytes += static_cast<u32>(divide_up(bytes, kSectionAlignment) * kSectionAlignment);
    return start;
  };
  add_section(twiddle_bytes * (2 * kScalings + kRatios));
  layout.scales = add_section(factor_bytes * kScalings);

  const auto add_tree = [&](u32 stages, bool grouped_leaves, bool tree_shifted) {
    TreeLayout tree = {.leaf_floor = stages, .shifted = tree_shifted ? 1U : 0U};
    u64 entries = pow2(stages);
    if (grouped_leaves && stages > Leaves::kStages) {
      tree.leaf_floor = stages - 1 - Leaves::kStages;
      const u64 owners = pow2(tree.leaf_floor);
      entries = 2 * owners + divide_up(owners, Leaves::kGroup) * Leaves::kGroupSize;
    }
    tree.heap = add_section(entries * twiddle_bytes);
    if (format.steps) {
      const u64 rows = std::max<u64>(2 * pow2(stages) / Steps::kSide, Steps::kSide);
      tree.steps = add_section(rows * Steps::kSide * twiddle_bytes);
    }
    return tree;
  };

  const u32 inner = layout.inner_stages();
  layout.inner = add_tree(inner, format.grouped_leaves, shifted && inner == log_n);
  if (layout.outer_stages > 0) {
    layout.log_low_powers = log_n / 2;
    layout.outer = add_tree(layout.outer_stages, false, shifted);
    layout.low_powers = add_section(pow2(layout.log_low_powers) * factor_bytes);
    layout.high_powers = add_section(pow2(log_n - layout.log_low_powers) * factor_bytes);
    if (shifted) layout.shift_powers = add_section(pow2(inner) * factor_bytes);
    if (format.run_ratios) layout.run_ratios = add_section(pow2(inner) * twiddle_bytes);
  }
  return layout;
}

void fill_table(std::span<std::byte> table, const TwiddleLayout& layout,
                const Arithmetic& arithmetic, const Points& points, Direction direction) {
  std::visit([&](const auto& a) { TableWriter(table, layout, a, points, direction).write(); },
             arithmetic);
}

}  // namespace mgpu
