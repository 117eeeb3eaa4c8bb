// What one thread can do with its registers: move them, and run the stages of a step on them.
// shape.hpp says which elements they are.
#pragma once

#include "backend/tiles/line.hpp"
#include "backend/tiles/shape.hpp"

namespace mgpu::tiles {

template <class A, class S>
class Worker {
 public:
  using Word = typename A::Word;
  using Value = typename A::Value;
  using Twiddle = typename A::Twiddle;

  MGPU_HD Worker(const Pass& pass, const Limb<A>& limb, Line line, u32 thread, char* shared)
      : pass_(pass),
        limb_(limb),
        math_(limb.arithmetic),
        table_(limb.table, pass.layout),
        line_(line),
        tile_line_(S::line_of(thread)),
        slot_(S::slot_of(thread)),
        shared_(shared) {}

  // Global memory.

  template <int kStep>
  MGPU_HD void load_input(int bound) {
    const Word* from = address(input(), pass_.in, line_.node & pass_.in_node_mask, first(kStep));
    const u64 stride = register_stride(pass_.in, kStep);
    each([&](int i) { values_[i] = {load_once<Word, kAlignment>(from + i * stride), bound}; });
  }

  MGPU_HD void multiply_by_factor() {
    const Word* from = address(limb_.factor, pass_.factor, line_.node, first(S::kSteps - 1));
    const u64 stride = register_stride(pass_.factor, S::kSteps - 1);
    each([&](int i) {
      values_[i].word = product(values_[i].word, load_once<Word, kAlignment>(from + i * stride));
    });
  }

  template <int kStep>
  MGPU_HD void store_output() const {
    if (!line_.real) return;
    Word* to = address(limb_.out, pass_.out, line_.node, first(kStep));
    const u64 stride = register_stride(pass_.out, kStep);
    each([&](int i) { store<kAlignment>(to + i * stride, values_[i].word); });
  }

  // In the last step of a row each thread holds a run of elements, which would make poor accesses
  // to global memory. So a warp moves its runs as whole vectors, by way of shared memory.

  MGPU_HD void load_runs() const {
    const Word* from = address(input(), pass_.in, line_.node, first_of_runs());
    Vector<Word> runs[kVectors];
    each<kVectors>([&](int i) { runs[i] = load_once<Vector<Word>>(from + i * kRunStride); });
    if (has_factor()) {
      const Word* factors = address(limb_.factor, pass_.factor, line_.node, first_of_runs());
      each<kVectors>([&](int i) {
        const auto other = load_once<Vector<Word>>(factors + i * kRunStride);
        each<kWords>([&](int j) { runs[i].words[j] = product(runs[i].words[j], other.words[j]); });
      });
    }
    each<kVectors>([&](int i) { store(shared(first_of_runs(), i * kRunStride), runs[i]); });
  }

  MGPU_HD void store_runs() const {
    if (!line_.real) return;
    Word* to = address(limb_.out, pass_.out, line_.node, first_of_runs());
    each<kVectors>([&](int i) {
      store(to + i * kRunStride, load<Vector<Word>>(shared(first_of_runs(), i * kRunStride)));
    });
  }

  // Shared memory. A thread puts its elements where it took them, so no barrier is needed between.

  template <int kStep>
  MGPU_HD void put() const {
    if constexpr (holds_run(kStep)) {
      each<kVectors>([&](int i) {
        Vector<Word> run;
        each<kWords>([&](int j) { run.words[j] = values_[i * kWords + j].word; });
        store(shared(first(kStep), i * kWords), run);
      });
    } else {
      each([&](int i) { store(shared(first(kStep), i << S::window(kStep)), values_[i].word); });
    }
  }

  template <int kStep>
  MGPU_HD void take(int bound) {
    if constexpr (holds_run(kStep)) {
      each<kVectors>([&](int i) {
        const auto run = load<Vector<Word>>(shared(first(kStep), i * kWords));
        each<kWords>([&](int j) { values_[i * kWords + j] = {run.words[j], bound}; });
      });
    } else {
      each([&](int i) {
        values_[i] = {load<Word>(shared(first(kStep), i << S::window(kStep))), bound};
      });
    }
  }

  // Arithmetic. Stage s of a step pairs registers that differ in the s-th bit from the top, and
  // the s bits above that choose the twiddle.

  template <int kStep>
  MGPU_HD void forward() {
    each<S::stages(kStep)>([&](int stage) {
      butterflies(kStep, stage,
                  [&](Value& a, Value& b, const Twiddle& w) { math_.forward(a, b, w); });
    });
  }

  // Leaves out the first `kSkipped` stages, which run last.
  template <int kStep, int kSkipped = 0>
  MGPU_HD void inverse() {
    each<S::stages(kStep) - kSkipped>([&](int done) {
      butterflies(kStep, S::stages(kStep) - 1 - done,
                  [&](Value& a, Value& b, const Twiddle& w) { math_.inverse(a, b, w); });
    });
  }

  // The pass's first stage, inverted. At the root of the tree it also scales and is canonical.
  MGPU_HD void finish_inverse() {
    const Twiddle* scale = table_.scale(pass_.scaling);
    const bool root = pass_.level == 0;
    if constexpr (S::kStages > 0) {
      const Twiddle w = load_constant(root ? scale + 1 : twiddles(0, 0));
      each<S::kRadix / 2>([&](int i) { math_.inverse(values_[i], values_[i + S::kRadix / 2], w); });
    }
    if (root) {
      const Twiddle w = load_constant(scale);
      each<(S::kRadix + 1) / 2>([&](int i) { values_[i] = math_.times(values_[i], w); });
      make_canonical();
    } else {
      settle();
    }
  }

  // Registers of the last step belong to neighbouring blocks, whose twists form a geometric series
  // when taken in bit-reversed order. Bounds are left as they were, since products are within them.
  MGPU_HD void twist() {
    const u32 block = (line_.node << S::kStages) + first(S::kSteps - 1);
    const auto ratio =
        table_.power(math_, line_.column << (pass_.layout.outer_levels - S::kLogRadix));
    auto factor = table_.twist(math_, block, line_.column);
    each([&](int i) {
      if (i > 0) factor = math_.compose(factor, ratio);
      Value& x = values_[reverse_small(i, S::kLogRadix)];
      x.word = math_.twist(x, factor).word;
    });
  }

  MGPU_HD void settle() {
    each([&](int i) { values_[i] = math_.settle(values_[i]); });
  }
  MGPU_HD void make_canonical() {
    each([&](int i) { values_[i].word = math_.canonical(values_[i]); });
  }

  // The largest bound. Every thread has the same, so it also holds for what they exchange.
  [[nodiscard]] MGPU_HD int bound() const {
    int most = 0;
    each([&](int i) { most = values_[i].bound > most ? values_[i].bound : most; });
    return most;
  }

  [[nodiscard]] MGPU_HD const Pass& pass() const { return pass_; }
  [[nodiscard]] MGPU_HD bool has_factor() const { return pass_.first && limb_.factor != nullptr; }

 private:
  static constexpr bool kRows = S::kKind == Kind::kRows;
  static constexpr bool kGeneral = S::kKind == Kind::kGeneral;
  static constexpr size_t kAlignment = kGeneral ? sizeof(u64) : kVectorBytes;
  static constexpr int kWords = Vector<Word>::kWords;
  static constexpr int kVectors = S::kRadix / kWords;
  static constexpr int kRunThreads = S::kSlots < kWarp ? S::kSlots : kWarp;
  static constexpr int kRunStride = kRunThreads * kWords;

  template <int kCount = S::kRadix, class Body>
  static MGPU_HD void each(Body body) {
    MGPU_UNROLL
    for (int i = 0; i < kCount; ++i) body(i);
  }

  static MGPU_HD constexpr bool holds_run(int step) { return kRows && S::window(step) == 0; }

  [[nodiscard]] MGPU_HD u32 first(int step) const { return S::first_index(slot_, step); }
  [[nodiscard]] MGPU_HD u32 first_of_runs() const {
    return slot_ / kRunThreads * kRunThreads * S::kRadix + slot_ % kRunThreads * kWords;
  }

  [[nodiscard]] MGPU_HD char* shared(u32 first_index, u32 more) const {
    return shared_ + S::shared_offset(tile_line_, first_index) + S::shared_offset(0, more);
  }

  [[nodiscard]] MGPU_HD const Word* input() const { return pass_.first ? limb_.in : limb_.out; }
  [[nodiscard]] MGPU_HD u32 column_bits() const { return kRows ? 0 : pass_.column_bits(); }

  template <class T>
  [[nodiscard]] MGPU_HD T* address(T* base, const Strides& strides, u32 node, u32 index) const {
    const u32 element = (((node << S::kStages) + index) << column_bits()) + line_.column;
    return base + line_.polynomial * strides.batch + element * (kGeneral ? strides.element : 1);
  }
  [[nodiscard]] MGPU_HD u64 register_stride(const Strides& strides, int step) const {
    return (kGeneral ? strides.element : 1) << S::window(step) << column_bits();
  }

  [[nodiscard]] MGPU_HD Word product(const Word& a, const Word& b) const {
    return math_.twist({a, A::kInverseBound}, math_.as_factor({b, A::kInverseBound})).word;
  }

  [[nodiscard]] MGPU_HD const Twiddle* tree() const {
    return table_.tree(!kRows && pass_.in_outer_tree() ? pass_.layout.outer : pass_.layout.inner);
  }

  // The line's node in its tree. Every block of the outer tree has the same inner tree.
  [[nodiscard]] MGPU_HD u32 heap_node() const {
    const u32 nodes = 1U << pass_.tree_level();
    return nodes | (line_.node & (nodes - 1));
  }

  // How far below the floor of the leaves a level of the line is.
  [[nodiscard]] MGPU_HD u32 leaf_depth(int level) const {
    int depth = 0;
    if (kRows) depth = level + 1 + static_cast<int>(Leaves::kLevels) - S::kStages;
    if (kGeneral && !pass_.in_outer_tree()) {
      depth = level + static_cast<int>(pass_.tree_level() - pass_.layout.leaf_floor);
    }
    return depth > 0 ? depth : 0;
  }

  static MGPU_HD constexpr int level_of(int step, int stage) {
    return S::kStages - S::kLogRadix - S::window(step) + stage;
  }

  // The first of this thread's twiddles for a stage.
  [[nodiscard]] MGPU_HD const Twiddle* twiddles(int step, int stage) const {
    const int level = level_of(step, stage);
    const u32 node = (heap_node() << level) + (step == 0 ? 0 : slot_ >> S::window(step) << stage);
    return tree() + Leaves::position(node, pass_.layout.leaf_floor, leaf_depth(level));
  }

  template <class Butterfly>
  MGPU_HD void butterflies(int step, int stage, Butterfly butterfly) {
    const Twiddle* first_twiddle = twiddles(step, stage);
    const u32 depth = leaf_depth(level_of(step, stage));
    const int half = S::kRadix / 2 >> stage;
    Twiddle w{};
    each<S::kRadix / 2>([&](int pair) {
      const int group = pair / half;
      if (pair % half == 0) w = load_constant(first_twiddle + Leaves::offset(group, depth));
      butterfly(values_[pair + group * half], values_[pair + group * half + half], w);
    });
  }

  const Pass& pass_;
  const Limb<A>& limb_;
  const A& math_;
  Twiddles<A> table_;
  Line line_;
  u32 tile_line_;
  u32 slot_;
  char* shared_;
  Value values_[S::kRadix];
};

}  // namespace mgpu::tiles
