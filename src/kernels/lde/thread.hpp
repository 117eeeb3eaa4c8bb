// What one thread of a matrix pass can do with its registers. tiles::Shape says which elements of a
// line they are in each step; which line and slot a thread has may change from step to step.
#pragma once

#include "kernels/lde/pass.hpp"

namespace mgpu::lde {

// A forward step starts on its coefficient side, and an inverse step ends there.
enum class Side { kCoefficients, kEvaluations };

struct Line {
  u32 polynomial;
  u32 node;
  u32 column;
  bool real;  // past the end, threads repeat the last line and store nothing
};

template <class F, Tile kTile>
class Thread {
 public:
  using Field = F;
  using S = Shape<F, kTile>;

  MGPU_HD Thread(const Pass<F>& pass, u32 block, u32 thread, char* shared)
      : pass_(pass), block_(block), thread_(thread), shared_(shared) {}

 protected:
  using Word = typename F::Word;
  using Twiddle = typename F::Twiddle;
  static constexpr int kLast = S::kSteps - 1;
  static constexpr int kRadix = S::kRadix;
  static constexpr bool kTree = kTile.work == Work::kForward || kTile.work == Work::kInverse;

  [[nodiscard]] MGPU_HD u32 block_node() const {
    return kTree ? pass_.blocks_per_node.divide(block_) : 0;
  }

  [[nodiscard]] MGPU_HD Line line(int step) const { return find_line(block_, tile_line(step)); }

  [[nodiscard]] MGPU_HD Line find_line(u32 block, u32 tile_line) const {
    const u32 node = kTree ? pass_.blocks_per_node.divide(block) : 0;
    const u32 tile = block - node * pass_.blocks_per_node.value();
    const u32 wanted = tile * S::kLines + tile_line;
    const u32 id = smaller(wanted, pass_.lines - 1);
    const u32 slow = pass_.fastest.divide(id);
    const u32 fast = id - slow * pass_.fastest.value();
    const u32 polynomial = pass_.polynomials_first ? fast : slow;
    const u32 other = pass_.polynomials_first ? slow : fast;
    if (!kTile.twisted()) return {polynomial, node, other, id == wanted};
    const bool reversed = kTile.inverse() && pass_.natural_input;
    return {polynomial, reversed ? reverse_bits(other, pass_.first_stage) : other, other,
            id == wanted};
  }

  // Global memory.

  template <int kStep, Side kSide>
  MGPU_HD void load_from(const Line& line) {
    const Word* from = address(pass_.in, line, first(kStep));
    each<kRadix>([&](int i) { x_[i] = load_once<Word>(from + offset(pass_.in, kStep, kSide, i)); });
  }

  MGPU_HD void load_reversed(const Line& line) {
    const Word* from =
        address(pass_.in, line, reverse_bits(slot(kLast), kTile.bits - S::kLogRadix));
    each<kRadix>([&](int i) {
      const int place = reverse_small(i % 32, 5) * kRadix / 32 + i / 32;
      x_[place] = load_once<Word>(from + u64{pass_.in.first_step} * i);
    });
  }

  // Together, the threads touch each sector of a later block's input.
  MGPU_HD void prefetch_later_tile() const {
    constexpr u32 kSectorWords = 32 / sizeof(Word);
    constexpr u32 kSectors = S::kLines / kSectorWords;
    const u32 block = block_ + pass_.lookahead;
    if (block >= pass_.blocks) return;
    const Line line = find_line(block, thread_ % kSectors * kSectorWords);
    const Word* from = address(pass_.in, line, thread_ / kSectors);
    each<kRadix / kSectorWords>(
        [&](int i) { prefetch(from + pass_.in.index * (i * S::kThreads / kSectors)); });
  }

  template <int kStep, Side kSide>
  MGPU_HD void store_to(const Line& line) const {
    if (!line.real) return;
    Word* to = address(pass_.out, line, first(kStep));
    each<kRadix>([&](int i) { store(to + offset(pass_.out, kStep, kSide, i), x_[i]); });
  }

  // A thread's run would make poor stores, so a warp takes its runs from shared memory in order.
  MGPU_HD void store_runs(const Line& line) const {
    if (!line.real) return;
    if constexpr (S::kRunWords > 1) {
      if (pass_.aligned) return store_runs_by<S::kRunWords>(line);
    }
    store_runs_by<1>(line);
  }

  // Shared memory. A thread puts its elements where it took them, so no barrier is needed between.

  template <int kStep, Side kSide>
  MGPU_HD void put() const {
    constexpr int kWords = kStep == kLast ? S::kRunWords : 1;
    each<kRadix / kWords>([&](int i) {
      Words<kWords> run;
      each<kWords>([&](int j) { run.words[j] = x_[i * kWords + j]; });
      store(shared_element<kStep>(kSide, i * kWords), run);
    });
  }

  template <int kStep, Side kSide>
  MGPU_HD void take() {
    constexpr int kWords = kStep == kLast ? S::kRunWords : 1;
    each<kRadix / kWords>([&](int i) {
      const auto run = load<Words<kWords>>(shared_element<kStep>(kSide, i * kWords));
      each<kWords>([&](int j) { x_[i * kWords + j] = run.words[j]; });
    });
  }

  // Arithmetic.

  // Its share of the twiddles of a node, for all steps.
  template <int kStep = kLast>
  MGPU_HD void compute_twiddles(u32 node, u32 set) const {
    constexpr u32 kNodes = S::nodes(kStep);
    constexpr u32 kPairs = kNodes * kRadix / 2;
    const F& field = pass_.field;
    const u32 turn = reverse_bits(node, pass_.first_stage);
    each<divide_up(kPairs, S::kThreads)>([&](int k) {
      // The last threads have the least to do in the last step.
      const u32 id = k * S::kThreads + (kStep == kLast ? thread_ : S::kThreads - 1 - thread_);
      if (kPairs % S::kThreads != 0 && id >= kPairs) return;
      Vector<Twiddle> pair = pass_.table.pair(id % kNodes, id / kNodes);
      Word factor = 0;
      each<2>([&](int j) {
        const u32 entry = kStep * kRadix + id / kNodes * 2 + j;
        if (j == 0 || F::kReorders) {
          factor = field.compose(pass_.table.power(field, turn * pass_.powers.exponents[entry]),
                                 pass_.powers.shifts[entry]);
        }
        pair.words[j] = field.twiddle(field.advance(factor, pair.words[j]));
      });
      store(twiddles<kStep>(set) + 2 * id, pair);
    });
    if constexpr (kStep > 0) compute_twiddles<kStep - 1>(node, set);
  }

  // With the block's twiddles.
  template <int kStep, bool kInverse>
  MGPU_HD void step(u32 set) {
    const Twiddle* first = twiddles<kStep>(set) + 2 * step_node(kStep);
    run_step<kStep, kInverse, false>([first](int i) {
      return load<Vector<Twiddle>>(first + row_position<Twiddle>(S::nodes(kStep), 0, i - i % 2))
          .words[i % 2];
    });
  }

  template <int kStep, bool kInverse>
  MGPU_HD void plain_step(const Table<F>& table) {
    const u32 node = step_node(kStep);
    run_step<kStep, kInverse, kStep == 0>([&table, node](int i) { return table.row(node, i); });
  }

  // On the coefficient side of step 0, where the factors of the registers are a geometric series.
  MGPU_HD void twist(const Line& line) {
    const F& field = pass_.field;
    const u32 turn = reverse_bits(line.node, pass_.first_stage);
    const auto power = [&](u32 exponent, u32 entry) {
      return field.compose(pass_.table.power(field, turn * exponent), pass_.powers.shifts[entry]);
    };
    Twiddle ratios[2];
    each<(F::kReorders ? 2 : 1)>([&](int i) {
      ratios[i] = field.twiddle(power(pass_.powers.exponents[i], Powers<Word>::kRatios + i));
    });
    Word factor = power(slot(0), slot(0));
    each<kRadix>([&](int i) {
      if (i > 0) {
        const bool wraps = F::kReorders && pass_.order[i] < pass_.order[i - 1];
        factor = field.advance(factor, wraps ? ratios[1] : ratios[0]);
      }
      x_[i] = field.twist(x_[i], factor);
    });
  }

  // Brings the first registers of a caller's input within the field's bound.
  template <int kCount>
  MGPU_HD void accept() {
    each<kCount>([&](int i) { x_[i] = pass_.field.accept(x_[i]); });
  }
  MGPU_HD void make_canonical() { pass_.field.template make_canonical<kRadix>(x_); }

  const Pass<F>& pass_;
  Word x_[kRadix];

 private:
  template <int kCount>
  struct Words {
    Word words[kCount];
  };

  [[nodiscard]] MGPU_HD u32 slot(int step) const {
    return S::along(step) ? thread_ % S::kSlots : thread_ / S::kLines;
  }
  [[nodiscard]] MGPU_HD u32 tile_line(int step) const {
    return S::along(step) ? thread_ / S::kSlots : thread_ % S::kLines;
  }
  [[nodiscard]] MGPU_HD u32 first(int step) const { return S::first_index(slot(step), step); }
  [[nodiscard]] MGPU_HD u32 step_node(int step) const {
    return step == 0 ? 0 : slot(step) >> S::window(step);
  }

  // What register i has in the window's bits.
  [[nodiscard]] MGPU_HD u32 element(int step, Side side, int i) const {
    if (!F::kReorders || side == Side::kEvaluations || i == 0) return i;
    return step == kLast ? pass_.last_order[i] : pass_.order[i];
  }

  template <class T>
  [[nodiscard]] static MGPU_HD T* address(const View<T>& view, const Line& line, u32 index) {
    return view.data + (line.polynomial * view.polynomial + line.node * view.node +
                        line.column * view.column + index * view.index);
  }
  template <class T>
  [[nodiscard]] MGPU_HD u64 offset(const View<T>& view, int step, Side side, int i) const {
    if (S::along(step)) return element(step, side, i) << S::window(step);
    return u64{step == 0 ? view.first_step : view.last_step} * element(step, side, i);
  }

  [[nodiscard]] MGPU_HD Word* shared_line(int step) const {
    return reinterpret_cast<Word*>(shared_) + tile_line(step) * S::kPitch;
  }
  template <int kStep>
  [[nodiscard]] MGPU_HD Word* shared_element(Side side, int i) const {
    static_assert(S::window(kStep) == 0 || S::window(kStep) >= S::kLogRadix || !F::kReorders);
    return shared_line(kStep) + S::padded(first(kStep)) +
           (F::kReorders ? element(kStep, side, i) * S::padded(1U << S::window(kStep))
                         : S::padded(i << S::window(kStep)));
  }
  template <int kStep>
  [[nodiscard]] MGPU_HD Twiddle* twiddles(u32 set) const {
    constexpr u32 kBefore = S::rows_before(kStep) * kRadix;
    return reinterpret_cast<Twiddle*>(shared_ + S::kDataBytes) + (set * S::kTwiddles + kBefore);
  }

  template <int kWords>
  MGPU_HD void store_runs_by(const Line& line) const {
    constexpr u32 kTeam = S::kSlots < tiles::kWarp ? S::kSlots : tiles::kWarp;
    const u32 index = slot(kLast) / kTeam * kTeam * kRadix + slot(kLast) % kTeam * kWords;
    Word* to = address(pass_.out, line, 0) + index;
    const Word* from = shared_line(kLast) + S::padded(index);
    each<kRadix / kWords>([&](int i) {
      store(to + i * kTeam * kWords, load<Words<kWords>>(from + S::padded(i * kTeam * kWords)));
    });
  }

  template <int kStep, bool kInverse, bool kPlain, class Row>
  MGPU_HD void run_step(Row row) {
    const int stages = kStep == kLast && kTile.may_be_short
                           ? static_cast<int>(pass_.last_step_stages)
                           : S::stages(kStep);
    if constexpr (kInverse) {
      pass_.field.template inverse<S::kLogRadix, kPlain>(x_, stages, row);
    } else {
      pass_.field.template forward<S::kLogRadix, kPlain>(x_, stages, row);
    }
  }

  u32 block_;
  u32 thread_;
  char* shared_;
};

}  // namespace mgpu::lde
