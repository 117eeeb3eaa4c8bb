// The last stages of a split transform, and what is done with its result.
//
// A block has the same 512 places of several operands. Each warp transforms one of those, and
// leaves it in shared memory. Then all threads take them from there into an Ending, a vector at a
// time.
#pragma once

#include "kernels/keyswitch/split.hpp"

namespace mgpu::rns {

// An Ending with one operand: out = a * scalar + operand. Without `a`, the operand lies in `out`.
// KeyProduct is the other, and says what the functions do.
struct AddScaled {
  u32 log_n;
  Polys out;
  ConstPolys a;
  ConstPolys transformed;

  static MGPU_HD u32 operands(u32 /*row*/) { return 1; }
  [[nodiscard]] MGPU_HD const u64* operand(u32 row, u64 polynomial, u32 /*i*/) const {
    return transformed.at(polynomial) + (u64{row} << log_n);
  }
  template <class Visit>
  MGPU_HD void for_each_input(u32 row, u64 polynomial, Visit visit) const {
    if (a) visit(a.at(polynomial) + (u64{row} << log_n));
  }
  template <class Read>
  MGPU_HD void finish(u32 row, u64 polynomial, u32 index, Read read,
                      const LimbConstants<u64>& limb) const {
    const u64 offset = (u64{row} << log_n) + index;
    Pair x = read(0);
    if (a) {
      x = add(limb.field, x,
              multiply(limb.field, load<Pair>(a.at(polynomial) + offset), limb.scalar));
    }
    store(out.at(polynomial) + offset, x);
  }
};

inline constexpr u32 kLogTailTile = 9;
inline constexpr u32 kMaxTailWarps = 8;
inline constexpr u32 kMaxTailOperands = 20;  // they fit the shared memory of any card

template <u32 kStages>
using TailShape =
    tiles::Shape<u64, tiles::make_tile({tiles::Kind::kRows, tiles::Role::kUsual, {}, 4, 64},
                                       kStages, sizeof(u64), kLogTailTile - 4)>;

// A usual pass of rows, but for the store.
template <class A, u32 kStages, class S = TailShape<kStages>>
struct TailProgram : tiles::Forward<A, S> {
  static_assert(S::kThreads == tiles::kWarp);
  static constexpr int kPhases = S::kSteps;

  MGPU_HD TailProgram(const tiles::Pass& pass, const tiles::Limb<A>& limb, const Position& at,
                      u32 operand, u32 lane, char* shared)
      : tiles::Forward<A, S>(pass, limb, {0, low(at.index) * S::kLines + S::line_of(lane), 0, true},
                             lane, shared + operand * S::shared_bytes()) {}
};

// A block's Position is its item and its tile.
template <class Ending>
struct Tail : SplitLaunch<Ending> {
  Ending ending;
  u32 log_tiles;  // of a limb
  u32 operands;   // the most in a row

  [[nodiscard]] u32 warps() const {
    return divide_up(operands, divide_up(operands, kMaxTailWarps));
  }

  template <class A>
  [[nodiscard]] MGPU_HD tiles::Limb<A> limb(u32 row, const Position& at, u32 operand,
                                            const A& math) const {
    return {nullptr, ending.operand(row, at.polynomial, operand), nullptr,
            this->limbs[row].twiddles, math};
  }

  // What one of so many threads does once all operands are in shared memory.
  template <u32 kStages>
  MGPU_HD void finish(u32 row, const Position& at, u32 thread, u32 threads,
                      const char* shared) const {
    using S = TailShape<kStages>;
    for (u32 i = 2 * thread; i < pow2(kLogTailTile); i += 2 * threads) {
      const u32 index = (low(at.index) << kLogTailTile) + i;
      const char* own = shared + S::shared_offset(0, i);
      const auto read = [own](u32 operand) {
        return load<Pair>(own + operand * S::shared_bytes());
      };
      if constexpr (std::is_same_v<Ending, AddScaled>) {
        ending.finish(row, at.polynomial, index, read, this->limbs[row].constants);
      } else {
        ending.finish(row, at.polynomial, index, read);
      }
    }
  }
};

}  // namespace mgpu::rns
