// The arithmetic that one thread does on its registers in a step. shape.hpp says which elements
// they are. Stage s of a step pairs registers that differ in the s-th bit from the top, and the s
// bits above that choose the twiddle.
#pragma once

#include "kernels/ntt/line.hpp"

namespace mgpu::tiles {

template <class A>
concept MakesTwiddles = requires(const A& math, typename A::Factor f) { math.twiddle_of(f); };

template <class A, class S>
class Butterflies {
 public:
  using Value = typename A::Value;
  using Twiddle = typename A::Twiddle;
  using Registers = Value[S::kRadix];

  MGPU_HD Butterflies(const Pass& pass, const A& math, const void* table, const Line& line,
                      u32 thread)
      : pass_(pass),
        math_(math),
        table_(table, pass.layout),
        line_(line),
        slot_(S::slot_of(thread)) {}

  template <int kStep>
  MGPU_HD void forward(Registers& x) const {
    if constexpr (kWholeSteps<A, S>) {
      each<(S::kRadix >> S::stages(kStep))>([&](int first) {
        A::template forward_step<S::stages(kStep)>(x + first, plain_step(kStep), powers(kStep));
      });
    } else {
      each<S::stages(kStep)>([&](int stage) { run_stage<Direction::kForward>(x, kStep, stage); });
    }
  }

  // The same for two polynomials, a stage at a time, so that they can share its twiddles.
  template <int kStep>
  MGPU_HD void forward(Registers& x, Registers& y) const {
    static_assert(!kWholeSteps<A, S>);
    each<S::stages(kStep)>([&](int stage) {
      run_stage<Direction::kForward>(x, kStep, stage);
      run_stage<Direction::kForward>(y, kStep, stage);
    });
  }

  // Leaves the registers settled. At the transform's root, they are canonical.
  template <int kStep>
  MGPU_HD void inverse(Registers& x) const {
    // A twisted transform has its scale in the twist.
    const bool root = kStep == 0 && S::first_stage(pass_) == 0;
    const bool scales = root && (kRows || S::kPinned || pass_.layout.outer_stages == 0);
    constexpr int kScaled = kWholeSteps<A, S> ? S::kRadix : (S::kRadix + 1) / 2;
    if constexpr (kWholeSteps<A, S>) {
      each<(S::kRadix >> S::stages(kStep))>([&](int first) {
        A::template inverse_step<S::stages(kStep)>(x + first, plain_step(kStep), powers(kStep));
      });
    } else {
      each<S::stages(kStep)>([&](int done) {
        const int stage = S::stages(kStep) - 1 - done;
        run_stage<Direction::kInverse>(x, kStep, stage, scales && stage == 0);
      });
    }
    if (scales) {
      const auto& scale = fetch(table_.scale(pass_.scaling));
      each<kScaled>([&](int i) { x[i] = math_.times(x[i], scale); });
      make_canonical(x);
    } else if (root) {
      make_canonical(x);
    } else {
      each<S::kRadix>([&](int i) { x[i] = math_.settle(x[i]); });
    }
  }

  // Registers of the last step belong to neighbouring blocks, whose twists form a geometric series
  // when taken in bit-reversed order. Bounds are left as they were, since products are within them.
  template <Direction kDirection>
  MGPU_HD void twist(Registers& x) const {
    const u32 block = (line_.node << S::kStages) + S::first_index(slot_, S::kSteps - 1);
    const auto next = twist_step();
    auto factor = table_.twist(math_, block, line_.column,
                               kDirection == Direction::kInverse ? pass_.scaling : Scaling::kNone);
    each<S::kRadix>([&](int i) {
      if (i > 0) factor = next(factor);
      Value& value = x[reverse_small(i, S::kLogRadix)];
      value.word = math_.twist(value, factor).word;
    });
  }

  MGPU_HD void make_canonical(Registers& x) const {
    if constexpr (kWholeSteps<A, S>) {
      if (A::all_canonical(x)) [[likely]] {
        return;
      }
    }
    each<S::kRadix>([&](int i) { x[i].word = math_.canonical(x[i]); });
  }

 private:
  static constexpr bool kRows = S::kKind == Kind::kRows;

  // A wide product is worth a branch to skip, and its twiddle is too large to load ahead.
  static constexpr bool kWide = S::kWide;

  static MGPU_HD decltype(auto) fetch(const Twiddle* w) {
    if constexpr (kWide) {
      return *w;
    } else {
      return load_constant(w);
    }
  }

  static MGPU_HD constexpr int stage_in_line(int step, int stage) {
    return S::kStages - S::kLogRadix - S::window(step) + stage;
  }

  // The heap node of this thread's first butterfly in a stage. Every block of the outer tree has
  // the same inner tree.
  [[nodiscard]] MGPU_HD u32 node(int step, int stage) const {
    const u32 nodes = 1U << S::tree_stage(pass_);
    return ((nodes | (line_.node & (nodes - 1))) << stage_in_line(step, stage)) +
           (step == 0 ? 0 : slot_ >> S::window(step) << stage);
  }

  // Whether a node's twiddle is 1: it is the first of its stage, in a tree without a shift.
  [[nodiscard]] MGPU_HD bool plain(u32 node) const {
    return pass_.tree.shifted == 0 && (node & (node - 1)) == 0;
  }
  [[nodiscard]] MGPU_HD bool plain_step(int step) const { return step == 0 && plain(node(0, 0)); }

  [[nodiscard]] MGPU_HD auto powers(int step) const {
    const Twiddle* first = table_.at(pass_.tree.steps) + Steps::position(node(step, 0));
    return [first](int i) { return load_of_vector(first, Steps::offset(i)); };
  }

  // What takes the twist of a block to that of the next in its series.
  [[nodiscard]] MGPU_HD auto twist_step() const {
    using Factor = typename A::Factor;
    if constexpr (kWide && S::kLogRadix == kLogTwistRun) {
      const Twiddle* ratio = table_.at(pass_.layout.run_ratios) + line_.column;
      return [this, ratio](const Factor& f) { return math_.times({f, 1}, *ratio).word; };
    } else {
      const Factor ratio =
          table_.power(math_, line_.column << (pass_.layout.outer_stages - S::kLogRadix));
      if constexpr (MakesTwiddles<A>) {
        return [this, w = math_.twiddle_of(ratio)](const Factor& f) {
          return math_.canonical(math_.times({f, A::kUnit}, w));
        };
      } else {
        return [this, ratio](const Factor& f) { return math_.compose(f, ratio); };
      }
    }
  }

  // How far below the floor of the leaves a stage of the line is.
  [[nodiscard]] MGPU_HD u32 leaf_depth(int stage) const {
    int depth = 0;
    if (kRows) depth = stage + 1 + static_cast<int>(Leaves::kStages) - S::kStages;
    if (S::kKind == Kind::kGeneral && !kWide) {
      depth = stage + static_cast<int>(pass_.tree_stage - pass_.tree.leaf_floor);
    }
    return depth > 0 ? depth : 0;
  }

  [[nodiscard]] MGPU_HD const Twiddle* first_twiddle(int step, int stage) const {
    const u32 depth = leaf_depth(stage_in_line(step, stage));
    return table_.at(pass_.tree.heap) +
           Leaves::position(node(step, stage), pass_.tree.leaf_floor, depth);
  }

  // A butterfly whose twiddle is w times the ratio of its group.
  template <Direction kDirection>
  MGPU_HD void derived_butterfly(Value& a, Value& b, const Twiddle& w, int group) const {
    if (kDirection == Direction::kInverse) math_.gentleman_sande(a, b, w);
    if (group != 0) b = math_.times(b, load_of_vector(table_.ratios(), group));
    if (kDirection == Direction::kForward) math_.cooley_tukey(a, b, w);
  }

  // If `scaled`, this is the root, and its twiddle includes the scale.
  template <Direction kDirection>
  MGPU_HD void run_stage(Registers& x, int step, int stage, bool scaled = false) const {
    const u32 depth = leaf_depth(stage_in_line(step, stage));
    const Twiddle* first = scaled ? table_.scale(pass_.scaling) + 1 : first_twiddle(step, stage);
    const int half = S::kRadix / 2 >> stage;
    std::conditional_t<kWide, int, Twiddle> w{};
    each<S::kRadix / 2>([&](int pair) {
      const int group = pair / half;
      const Twiddle* own = first + Leaves::offset(group, depth);
      Value& a = x[pair + group * half];
      Value& b = x[pair + group * half + half];
      if constexpr (kWide) {
        const bool skip = group == 0 && !scaled && plain(node(step, stage));
        if (kDirection == Direction::kInverse) math_.sum_and_difference(a, b);
        b = skip ? Value{math_.canonical(b), 1} : math_.times(b, *own);
        if (kDirection == Direction::kForward) math_.sum_and_difference(a, b);
      } else if (S::kDerivedStages > 0 && depth + S::kDerivedStages > Leaves::kStages) {
        static_assert(S::kDerivedStages == 0 || S::kRadix <= 2 * kRatios);
        if (pair == 0) w = load_constant(first);
        derived_butterfly<kDirection>(a, b, w, group);
      } else {
        const bool paired =
            S::kKind != Kind::kGeneral && depth == 0 && (1 << stage) >= Vector<Twiddle>::kWords;
        if (pair % half == 0) w = paired ? load_of_vector(first, group) : load_constant(own);
        kDirection == Direction::kForward ? math_.cooley_tukey(a, b, w)
                                          : math_.gentleman_sande(a, b, w);
      }
    });
  }

  const Pass& pass_;
  const A& math_;
  Twiddles<A> table_;
  Line line_;
  u32 slot_;
};

}  // namespace mgpu::tiles
