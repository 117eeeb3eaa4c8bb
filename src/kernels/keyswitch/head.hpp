// The first stages of a split transform. A block takes a tile of columns of one limb, as in a usual
// pass, and may lift them from another limb as it loads them.
#pragma once

#include "kernels/keyswitch/split.hpp"
#include "kernels/rns/key_product.hpp"
#include "kernels/rns/lift.hpp"

namespace mgpu::rns {

// [digit][limb][N] for each item, to be transformed in place. But a digit's own limbs are read from
// `source`, unless they are skipped.
struct Digits {
  Polys data;
  DigitLayout layout;
  ConstPolys source;
  bool skips_own;
  // If set, every limb is instead -scalar times the lift of limb `digit` of `source`. That has the
  // prime p, or if p is 0, the layout's.
  bool lifts;
  Lift lift;
  u64 p;
};

struct Head : SplitLaunch<Digits> {
  Digits digits;
  u32 first_limb;
};

template <u32 kLogN>
using HeadShape =
    tiles::Shape<u64,
                 tiles::make_tile(
                     {tiles::Kind::kColumns, tiles::Role::kUsual, {}, 4, 64, tail_stages(kLogN)},
                     kLogN - tail_stages(kLogN), sizeof(u64))>;

// One block's part.
template <u32 kLogN>
struct HeadBlock {
  static constexpr u32 kTiles = pow2(tail_stages(kLogN)) / HeadShape<kLogN>::kLines;

  // In each row.
  static u64 count(const Head& head) { return head.count * head.digits.layout.digits * kTiles; }

  MGPU_HD HeadBlock(const Head& head, u32 row, u32 block)
      : head(head),
        row(row),
        tile(block % kTiles),
        digit(block / kTiles % head.digits.layout.digits),
        item(block / kTiles / head.digits.layout.digits) {}

  [[nodiscard]] MGPU_HD bool own() const {
    return digit == head.digits.layout.own_digit(head.first_limb + row);
  }
  [[nodiscard]] MGPU_HD bool idle() const { return own() && head.digits.skips_own; }

  template <class A>
  [[nodiscard]] MGPU_HD tiles::Limb<A> limb(const A& math) const {
    const Digits& digits = head.digits;
    const u32 index = head.first_limb + row;
    u64* out = digits.data.at(item) + digits.layout.start(digit, index);
    const u64* in = out;
    if (digits.lifts || own())
      in = digits.source.at(item) + digits.layout.start(0, digits.lifts ? digit : index);
    return {out, in, nullptr, head.limbs[row].twiddles, math};
  }

  const Head& head;
  u32 row;
  u32 tile;
  u32 digit;
  u32 item;
};

template <class A, u32 kLogN, class S = HeadShape<kLogN>>
class HeadProgram : public tiles::Thread<A, S> {
  using Base = tiles::Thread<A, S>;
  using Base::pass_, Base::limb_, Base::io_, Base::butterflies_, Base::x_;

 public:
  static_assert(S::kSteps == 2);
  static constexpr int kPhases = 2;
  static MGPU_HD constexpr bool warp_barrier(int /*phase*/) { return false; }

  MGPU_HD HeadProgram(const HeadBlock<kLogN>& block, const tiles::Limb<A>& limb, u32 thread,
                      char* shared)
      : Base(block.head.pass, limb, tiles::find_line<S>(block.head.pass, block.tile, thread),
             thread, shared),
        block_(block),
        first_((S::slot_of(thread) << tail_stages(kLogN)) + block.tile * S::kLines +
               S::line_of(thread)) {}

  template <int kPhase>
  MGPU_HD void run() {
    using enum tiles::Side;
    if constexpr (kPhase == 0) {
      io_.template load_from<0, kCoefficients>(x_, limb_.in, pass_.in, A::kForwardBound);
      if (block_.head.digits.lifts) lift(x_);
      butterflies_.template forward<0>(x_);
      io_.template put<0, kEvaluations>(x_);
    } else {
      io_.template take<1, kCoefficients>(x_, this->bound());
      butterflies_.template forward<1>(x_);
      io_.template store_to<1, kEvaluations>(limb_.out, x_);
    }
  }

 private:
  // Leaves words below 4q.
  MGPU_HD void lift(typename A::Value (&x)[S::kRadix]) const {
    const Digits& digits = block_.head.digits;
    const auto& [field, scalar] = block_.head.limbs[block_.row].constants;
    const u64 q = field.modulus();
    const u64 p = digits.p != 0
                      ? digits.p
                      : load_constant(digits.layout.primes + block_.digit).field.modulus();
    const u64 per_wrap = field.multiply(p, scalar);
    u32 wraps = 0;
    each<S::kRadix>([&](u32 i) {
      const u32 index = first_ + (i << kLogN >> S::kLogRadix);
      wraps |= digits.lift.wraps(x[i].word, p, index, kLogN) ? 1U << i : 0;
    });
    if (p >= 3 * q || field.reduce(q - scalar, 0) != 1) {
      each<S::kRadix>([&](int i) { x[i].word = field.multiply(x[i].word, q - scalar); });
    }
    each<S::kRadix>([&](int i) { x[i].word += (wraps >> i & 1) != 0 ? per_wrap : 0; });
  }

  const HeadBlock<kLogN>& block_;
  u32 first_;  // the index of register 0
};

}  // namespace mgpu::rns
