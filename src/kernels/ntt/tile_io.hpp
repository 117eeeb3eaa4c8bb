// How one thread moves its registers to and from memory. shape.hpp says which elements they are.
#pragma once

#include "kernels/ntt/cluster.hpp"
#include "kernels/ntt/line.hpp"

namespace mgpu::tiles {

// A forward step starts on its coefficient side, and an inverse step ends there.
enum class Side { kCoefficients, kEvaluations };

template <class A, class S>
class TileIo {
 public:
  using Word = typename A::Word;
  using Registers = typename A::Value[S::kRadix];

  MGPU_HD TileIo(const Pass& pass, const A& math, const Line& line, u32 thread, char* shared)
      : pass_(pass),
        math_(math),
        line_(line),
        tile_line_(S::line_of(thread)),
        slot_(S::slot_of(thread)),
        shared_(shared) {}

  // Global memory.

  template <class T>
  [[nodiscard]] MGPU_HD T* address(T* base, const Strides& strides, u32 node, u32 index) const {
    const u32 element = (((node << S::kStages) + index) << column_bits()) + line_.column;
    return base + line_.polynomial * strides.batch + element * (kGeneral ? strides.element : 1);
  }

  template <int kStep, Side kSide>
  MGPU_HD void load_from(Registers& x, const Word* base, const Strides& strides, int bound) const {
    const Word* from = address(base, strides, line_.node & pass_.in_node_mask, first(kStep));
    with_alignment([&]<size_t kAlignment>() {
      each_address<kStep, kSide>(from, strides, [&](int i, const Word* own) {
        x[i] = {load_once<Word, kAlignment>(own), bound};
      });
    });
  }

  template <int kStep, Side kSide>
  MGPU_HD void store_to(Word* base, const Registers& x) const {
    if (!line_.real) return;
    Word* to = address(base, pass_.out, line_.node, first(kStep));
    with_alignment([&]<size_t kAlignment>() {
      each_address<kStep, kSide>(to, pass_.out,
                                 [&](int i, Word* own) { store<kAlignment>(own, x[i].word); });
    });
  }

  // In the last step of a row each thread holds a run of elements, which would make poor accesses
  // to global memory. So a warp moves its runs as whole vectors, by way of shared memory.

  static constexpr int kWords = Vector<Word>::kWords;
  static constexpr int kVectors = (S::kRadix + kWords - 1) / kWords;
  using Runs = Vector<Word>[kVectors];

  MGPU_HD void load_runs(Runs& runs, const Word* base, const Strides& strides) const {
    const Word* from = address(base, strides, line_.node, first_of_runs());
    each<kVectors>([&](int i) { runs[i] = load_once<Vector<Word>>(from + i * kRunStride); });
  }

  MGPU_HD void put_runs(const Runs& runs) const {
    each<kVectors>([&](int i) { store(shared(first_of_runs(), i * kRunStride), runs[i]); });
  }

  MGPU_HD void store_runs(Word* base) const {
    if (!line_.real) return;
    Word* to = address(base, pass_.out, line_.node, first_of_runs());
    each<kVectors>([&](int i) {
      store(to + i * kRunStride, load<Vector<Word>>(shared(first_of_runs(), i * kRunStride)));
    });
  }

  // Shared memory. A thread puts its elements where it took them, so no barrier is needed between.

  template <int kStep, Side kSide>
  MGPU_HD void put(const Registers& x) const {
    if constexpr (spans_cluster(kStep)) {
      Cluster<S>(shared_, slot_).send(x);
    } else if constexpr (holds_run(kStep, kSide)) {
      each<kVectors>([&](int i) {
        Vector<Word> run;
        each<kWords>([&](int j) { run.words[j] = x[i * kWords + j].word; });
        store(shared(first(kStep), i * kWords), run);
      });
    } else {
      each<S::kRadix>([&](int i) { store(shared_element(kStep, kSide, i), x[i].word); });
    }
  }

  template <int kStep, Side kSide>
  MGPU_HD void take(Registers& x, int bound) const {
    if constexpr (spans_cluster(kStep)) {
      Cluster<S>(shared_, slot_).fetch(x, bound);
    } else if constexpr (holds_run(kStep, kSide)) {
      each<kVectors>([&](int i) {
        const auto run = load<Vector<Word>>(shared(first(kStep), i * kWords));
        each<kWords>([&](int j) { x[i * kWords + j] = {run.words[j], bound}; });
      });
    } else {
      each<S::kRadix>([&](int i) { x[i] = {load<Word>(shared_element(kStep, kSide, i)), bound}; });
    }
  }

 private:
  static constexpr bool kRows = S::kKind == Kind::kRows;
  static constexpr bool kGeneral = S::kKind == Kind::kGeneral;
  static constexpr int kRunThreads = S::kSlots < kWarp ? S::kSlots : kWarp;
  static constexpr int kRunStride = kRunThreads * kWords;

  template <class Body>
  MGPU_HD void with_alignment(Body body) const {
    if (!S::kWide || pass_.aligned) {
      body.template operator()<kVectorBytes>();
    } else {
      body.template operator()<sizeof(u64)>();
    }
  }

  static MGPU_HD constexpr bool reordered(Side side) {
    return kWholeSteps<A, S> && side == Side::kCoefficients;
  }
  static MGPU_HD constexpr bool spans_cluster(int step) { return S::kBlocks > 1 && step == 0; }
  static MGPU_HD constexpr bool holds_run(int step, Side side) {
    return kRows && S::window(step) == 0 && !reordered(side);
  }

  // What register i has in the window's bits.
  [[nodiscard]] MGPU_HD u32 element(int step, Side side, int i) const {
    if constexpr (kWholeSteps<A, S>) {
      const int idle = i % (S::kRadix >> S::stages(step));
      if (reordered(side) && i != idle) return math_.element(i - idle) + idle;
    }
    return i;
  }

  [[nodiscard]] MGPU_HD u32 first(int step) const { return S::first_index(slot_, step); }
  [[nodiscard]] MGPU_HD u32 first_of_runs() const {
    return slot_ / kRunThreads * kRunThreads * S::kRadix + slot_ % kRunThreads * kWords;
  }

  [[nodiscard]] MGPU_HD char* shared(u32 first_index, u32 more) const {
    return shared_ + S::shared_offset(tile_line_, first_index) + S::shared_offset(0, more);
  }
  [[nodiscard]] MGPU_HD char* shared_element(int step, Side side, int i) const {
    if (!reordered(side)) return shared(first(step), i << S::window(step));
    // The reordered bits count whole padded runs, or stay within one: offsets are in proportion.
    const int idle = S::kRadix >> S::stages(step);
    const u32 unit = S::shared_offset(0, idle << S::window(step)) / idle;
    return shared(first(step), i % idle << S::window(step)) +
           element(step, side, i - i % idle) * unit;
  }

  [[nodiscard]] MGPU_HD u32 column_bits() const { return S::column_bits(pass_); }

  // Of register i from register 0. Where it is not a constant multiple, 32 bits are cheaper.
  [[nodiscard]] MGPU_HD u64 offset(const Strides& strides, int step, Side side, int i) const {
    if (S::kKind == Kind::kColumns && reordered(side)) {
      return element(step, side, i) << (S::window(step) + column_bits());
    }
    return element(step, side, i) *
           ((kGeneral ? strides.element : 1) << S::window(step) << column_bits());
  }

  // Calls visit(i, the address of register i). A sum from the one before is cheaper than a product.
  template <int kStep, Side kSide, class T, class Visit>
  MGPU_HD void each_address(T* first, const Strides& strides, Visit visit) const {
    T* next = first;
    each<S::kRadix>([&](int i) {
      visit(i, reordered(kSide) ? first + offset(strides, kStep, kSide, i) : next);
      next += offset(strides, kStep, Side::kEvaluations, 1);
    });
  }

  const Pass& pass_;
  const A& math_;
  Line line_;
  u32 tile_line_;
  u32 slot_;
  char* shared_;
};

}  // namespace mgpu::tiles
