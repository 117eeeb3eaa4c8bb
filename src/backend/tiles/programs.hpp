// The kernels of a pass, as programs: a list of phases with a barrier after each. A GPU runs one
// object in each thread, and a test runs a phase of all the threads in turn.
#pragma once

#include "backend/tiles/worker.hpp"

namespace mgpu::tiles {

template <class A, class S>
class Forward {
 public:
  using Math = A;
  using Shape = S;
  static constexpr int kPhases = S::kSteps + (S::kKind == Kind::kRows ? 1 : 0);

  MGPU_HD Forward(const Pass& pass, const Limb<A>& limb, Line line, u32 thread, char* shared)
      : worker_(pass, limb, line, thread, shared) {}

  // Whether the barrier after a phase need only span a warp.
  static MGPU_HD constexpr bool warp_barrier(int phase) {
    return phase == S::kSteps - 1 || S::exchange_in_warp(phase);
  }

  template <int kPhase>
  MGPU_HD void run() {
    if constexpr (kPhase == S::kSteps) {
      worker_.store_runs();
    } else {
      if constexpr (kPhase == 0) {
        worker_.template load_input<0>(A::kForwardBound);
      } else {
        worker_.template take<kPhase>(worker_.bound());
      }
      worker_.template forward<kPhase>();
      if constexpr (kPhase == S::kSteps - 1) {
        finish();
      } else {
        worker_.template put<kPhase>();
      }
    }
  }

 private:
  MGPU_HD void finish() {
    if constexpr (S::kKind == Kind::kRows) {
      worker_.make_canonical();
      worker_.template put<S::kSteps - 1>();
    } else {
      if (worker_.pass().twists()) {
        worker_.twist();
      } else if (S::kKind == Kind::kGeneral && worker_.pass().column_bits() == 0) {
        worker_.make_canonical();
      }
      worker_.template store_output<S::kSteps - 1>();
    }
  }

  Worker<A, S> worker_;
};

// The mirror image of Forward.
template <class A, class S>
class Inverse {
 public:
  using Math = A;
  using Shape = S;
  static constexpr int kPhases = Forward<A, S>::kPhases;

  MGPU_HD Inverse(const Pass& pass, const Limb<A>& limb, Line line, u32 thread, char* shared)
      : worker_(pass, limb, line, thread, shared) {}

  static MGPU_HD constexpr bool warp_barrier(int phase) {
    return Forward<A, S>::warp_barrier(kPhases - 2 - phase);
  }

  template <int kPhase>
  MGPU_HD void run() {
    constexpr int kStep = kPhases - 1 - kPhase;
    if constexpr (kStep == S::kSteps) {
      worker_.load_runs();
    } else {
      if constexpr (kStep == S::kSteps - 1) {
        start();
      } else {
        worker_.template take<kStep>(worker_.bound());
      }
      if constexpr (kStep == 0) {
        worker_.template inverse<0, 1>();
        worker_.finish_inverse();
        worker_.template store_output<0>();
      } else {
        worker_.template inverse<kStep>();
        worker_.settle();
        worker_.template put<kStep>();
      }
    }
  }

 private:
  MGPU_HD void start() {
    if constexpr (S::kKind == Kind::kRows) {
      worker_.template take<S::kSteps - 1>(A::kInverseBound);
    } else {
      worker_.template load_input<S::kSteps - 1>(A::kInverseBound);
      if (worker_.pass().twists()) {
        worker_.twist();
      } else if (S::kKind == Kind::kGeneral && worker_.has_factor()) {
        worker_.multiply_by_factor();
      }
    }
  }

  Worker<A, S> worker_;
};

}  // namespace mgpu::tiles
