// The kernels of a matrix pass, as lists of phases. A block runs those before kFirstRepeated once,
// and the others once for each coset. `barrier` says what follows a phase.
#pragma once

#include "kernels/lde/thread.hpp"

namespace mgpu::lde {

enum class Barrier { kNone, kWarp, kBlock };

// Phase 0 loads, each step has a phase, and a last one may store in a better order.
template <class F, Tile kTile>
class Forward : public Thread<F, kTile> {
  using Base = Thread<F, kTile>;
  using Base::kLast, Base::kTree, Base::pass_;

 public:
  using Base::Base;
  using typename Base::S;
  static constexpr int kPhases = 1 + S::kSteps + (kTile.lanes != Lanes::kAcross ? 1 : 0);
  static constexpr int kFirstRepeated = kPhases;

  static MGPU_HD constexpr Barrier barrier(int phase) {
    if (phase == 0) return kTree ? Barrier::kBlock : Barrier::kNone;
    if (phase == kPhases - 1) return Barrier::kNone;
    const bool in_warp = S::along(0) && 1 << S::window(phase - 1) <= tiles::kWarp;
    return in_warp ? Barrier::kWarp : Barrier::kBlock;
  }

  template <int kPhase>
  MGPU_HD void run(u32 /*coset*/) {
    if constexpr (kPhase == 0) {
      this->template load_from<0, Side::kCoefficients>(this->line(0));
      if constexpr (kTile.prefetches) this->prefetch_later_tile();
      if (kTree) this->compute_twiddles(this->block_node(), 0);
    } else if constexpr (kPhase <= S::kSteps) {
      run_step<kPhase - 1>();
    } else if constexpr (kTile.lanes == Lanes::kAlong) {
      this->store_runs(this->line(kLast));
    } else {
      this->template take<0, Side::kEvaluations>();
      this->template store_to<0, Side::kEvaluations>(this->line(0));
    }
  }

 private:
  template <int kStep>
  MGPU_HD void run_step() {
    if constexpr (kStep > 0) this->template take<kStep, Side::kCoefficients>();
    if constexpr (kTree) {
      // The first stage multiplies the other half.
      if (kStep == 0) this->template accept<S::kRadix / 2>();
      this->template step<kStep, false>(0);
    } else {
      if (kStep == 0) this->twist(this->line(0));
      this->template plain_step<kStep, false>(pass_.table);
    }
    if (kStep == kLast) this->make_canonical();
    if constexpr (kStep < kLast || kTile.lanes != Lanes::kAcross) {
      this->template put<kStep, Side::kEvaluations>();
    } else {
      this->template store_to<kLast, Side::kEvaluations>(this->line(kLast));
    }
  }
};

// The mirror image. Only a twisted pass can come first.
template <class F, Tile kTile>
class Inverse : public Thread<F, kTile> {
  using Base = Thread<F, kTile>;
  using Base::kLast, Base::kTree, Base::pass_;

 public:
  using Base::Base;
  using typename Base::S;
  static constexpr int kPhases = 1 + S::kSteps;
  static constexpr int kFirstRepeated = kPhases;

  static MGPU_HD constexpr Barrier barrier(int phase) {
    return phase == kPhases - 1 || (phase == 0 && !kTree) ? Barrier::kNone : Barrier::kBlock;
  }

  template <int kPhase>
  MGPU_HD void run(u32 /*coset*/) {
    if constexpr (kPhase > 0) {
      run_step<S::kSteps - kPhase>();
    } else {
      if (!kTree && pass_.natural_input) {
        this->load_reversed(this->line(kLast));
      } else {
        this->template load_from<kLast, Side::kEvaluations>(this->line(kLast));
      }
      if constexpr (kTile.prefetches) this->prefetch_later_tile();
      if (kTree) this->compute_twiddles(this->block_node(), 0);
    }
  }

 private:
  template <int kStep>
  MGPU_HD void run_step() {
    if constexpr (kStep < kLast) this->template take<kStep, Side::kEvaluations>();
    if constexpr (kTree) {
      this->template step<kStep, true>(0);
    } else {
      if (kStep == kLast) this->template accept<S::kRadix>();
      this->template plain_step<kStep, true>(pass_.table);
    }
    if constexpr (kStep > 0) {
      this->template put<kStep, Side::kCoefficients>();
    } else {
      const Line line = this->line(0);
      kTree ? this->make_canonical() : this->twist(line);
      this->template store_to<0, Side::kCoefficients>(line);
    }
  }
};

// A phase for each inverse step, which leave a thread with coefficients that it keeps. Then for
// each coset, a phase for each forward step. Meanwhile the block computes the twiddles of
// the next coset, in the other of two sets.
template <class F, Tile kTile>
class Joined : public Thread<F, kTile> {
  using Base = Thread<F, kTile>;
  using Base::kLast, Base::pass_, Base::x_;

 public:
  using Base::Base;
  using typename Base::S;
  static constexpr int kPhases = 2 * S::kSteps;
  static constexpr int kFirstRepeated = S::kSteps;

  static MGPU_HD constexpr Barrier barrier(int /*phase*/) { return Barrier::kBlock; }

  template <int kPhase>
  MGPU_HD void run(u32 coset) {
    if constexpr (kPhase < kFirstRepeated) {
      inverse_step<kLast - kPhase>();
    } else {
      forward_step<kPhase - kFirstRepeated>(coset);
    }
  }

 private:
  template <int kStep>
  MGPU_HD void inverse_step() {
    if constexpr (kStep == kLast) {
      this->template load_from<kLast, Side::kEvaluations>(this->line(kLast));
      this->compute_twiddles(0, 0);
    } else {
      this->template take<kStep, Side::kEvaluations>();
    }
    this->template plain_step<kStep, true>(pass_.inverse_table);
    if constexpr (kStep > 0) {
      this->template put<kStep, Side::kCoefficients>();
    } else {
      each<S::kRadix>([&](int i) { coefficients_[i] = x_[i]; });
    }
  }

  template <int kStep>
  MGPU_HD void forward_step(u32 coset) {
    if constexpr (kStep == 0) {
      if (coset + 1 < pass_.cosets) this->compute_twiddles(coset + 1, (coset + 1) % 2);
      each<S::kRadix>([&](int i) { x_[i] = coefficients_[i]; });
    } else {
      this->template take<kStep, Side::kCoefficients>();
    }
    this->template step<kStep, false>(coset % 2);
    if constexpr (kStep < kLast) {
      this->template put<kStep, Side::kEvaluations>();
    } else {
      Line line = this->line(kLast);
      line.node = coset;
      this->template store_to<kLast, Side::kEvaluations>(line);
    }
  }

  typename F::Word coefficients_[S::kRadix];
};

template <class F, Tile kTile>
using Program =
    std::conditional_t<kTile.work == Work::kJoined, Joined<F, kTile>,
                       std::conditional_t<kTile.inverse(), Inverse<F, kTile>, Forward<F, kTile>>>;

}  // namespace mgpu::lde
