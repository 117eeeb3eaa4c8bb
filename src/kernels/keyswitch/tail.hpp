// The last stages of a split transform, and what is done with its result.
//
// A block has the same lines of several operands, which are transformed, and of several inputs,
// which are not. It starts to copy the inputs to shared memory. Meanwhile each of its eight teams
// transforms a line of an operand, and leaves it there too. Then each thread takes its own vector
// of all of them into an Ending, and so waits for memory only once.
#pragma once

#include "kernels/keyswitch/split.hpp"

namespace mgpu::rns {

// An Ending with one operand: out = a * scalar + operand, or with `subtracts` (a - operand) *
// scalar. Without `a`, the operand lies in `out`. KeyProduct is the other, and says what the
// functions do.
struct AddScaled {
  u32 log_n;
  Polys out;
  ConstPolys a;
  ConstPolys transformed;
  bool subtracts;

  static MGPU_HD u32 operands(u32 /*row*/) { return 1; }
  static u32 inputs() { return 1; }
  [[nodiscard]] MGPU_HD const u64* operand(u32 row, u64 item, u32 /*i*/) const {
    return transformed.at(item) + (row << log_n);
  }
  template <class Visit>
  MGPU_HD void for_each_input(u32 row, u32 item, u32 index, Visit visit) const {
    if (a) visit(a.at(item) + (row << log_n), index);
  }
  template <class Read, class Take>
  MGPU_HD void finish(u32 row, u32 item, u32 index, Read read, Take take,
                      const LimbConstants<u64>& limb) const {
    const Field& field = limb.field;
    Pair x = read(0);
    if (a) {
      Pair y = take(a.at(item) + (row << log_n), index);
      if (subtracts) each<2>([&](int k) { y.words[k] += field.modulus() - x.words[k]; });
      y = multiply(field, y, limb.scalar);
      x = subtracts ? y : add(field, x, y);
    }
    store_whole(out.at(item) + ((row << log_n) + index), x);
  }
};

inline constexpr u32 kTailTeams = 8;

// Of one team.
template <u32 kStages>
using TailShape =
    tiles::Shape<u64, tiles::make_tile({tiles::Kind::kRows, tiles::Role::kUsual, {}, 4, 64},
                                       kStages, sizeof(u64), 0)>;

// What one line takes in shared memory. Operands have padding.
MGPU_HD constexpr u32 tail_line_bytes(u32 stages, u32 operands, u32 inputs) {
  return (9 * operands + 8 * inputs) << stages;
}

// A usual pass of rows, but for the store.
template <class A, u32 kStages, class S = TailShape<kStages>>
struct TailProgram : tiles::Forward<A, S> {
  static_assert(S::shared_bytes() == tail_line_bytes(kStages, 1, 0));
  static constexpr int kPhases = S::kSteps;
  using tiles::Forward<A, S>::Forward;
};

template <class Ending>
struct Tail : SplitLaunch<Ending> {
  Ending ending;
  u32 operands;  // the most in a row
  u32 line_bytes;
  u32 log_lines;  // of a block
  u32 log_tiles;  // of a limb
};

// One block's part. Its threads run `fetch`, its teams all `jobs`, and after a barrier the threads
// run `finish`.
template <class Ending, u32 kStages>
class TailBlock {
 public:
  using S = TailShape<kStages>;
  static constexpr u32 kThreads = kTailTeams * S::kThreads;
  static_assert(2 * kThreads == pow2(kStages));

  MGPU_HD TailBlock(const Tail<Ending>& tail, u32 row, u32 block, char* shared)
      : tail_(tail),
        row_(row),
        item_(block >> tail.log_tiles),
        first_line_((block - (item_ << tail.log_tiles)) << tail.log_lines),
        shared_(shared) {}

  // A team would wait for memory at each stage's twiddles in turn, behind the inputs. So the
  // threads first ask for them all: this calls visit(address) for a thread's share of their
  // sectors.
  template <class Visit>
  MGPU_HD void for_each_twiddle_sector(u32 thread, Visit visit) const {
    const SplitLimb& own = tail_.limbs[row_];
    const u32 bytes = std::holds_alternative<Fp64>(own.arithmetic) ? sizeof(Fp64::Twiddle)
                                                                   : sizeof(Split60::Twiddle);
    static_assert(sizeof(Split60::Twiddle) == sizeof(Shoup62::Twiddle));
    const u32 lines = 1U << tail_.log_lines;
    const u32 node = 1U << tail_.pass.tree_stage | first_line_;
    // As in a heap, stage s has `lines << s` of them from that index on. The leaves are one run.
    const u32 upper = lines << (kStages - Leaves::kStages);
    const u32 leaves =
        Leaves::position(node << (kStages - Leaves::kStages), tail_.pass.tree.leaf_floor, 1);
    const u32 per_sector = kSectorBytes / bytes;
    for (u32 i = thread * per_sector; i < lines << kStages; i += kThreads * per_sector) {
      const u32 stage = std::bit_width(i >> (tail_.log_lines + 1));
      const u32 at = i < upper ? ((node - lines) << stage) + i : leaves + i - upper;
      visit(static_cast<const char*>(own.twiddles) + at * bytes);
    }
  }

  // A warp copies whole lines, so that few work out addresses. The last warps, which have the
  // fewest jobs, come first.
  MGPU_HD void fetch(u32 thread) const {
    constexpr u32 kWarps = kThreads / tiles::kWarp;
    const u32 lane = thread % tiles::kWarp;
    MGPU_NO_UNROLL
    for (u32 line = kWarps - 1 - thread / tiles::kWarp; line < 1U << tail_.log_lines;
         line += kWarps) {
      char* to = inputs_of(line) + lane * kVectorBytes;
      tail_.ending.for_each_input(
          row_, item_, (first_line_ + line) << kStages, [&](const u64* limb, u32 index) {
            const Pair* from =
                reinterpret_cast<const Pair*>(limb) + (index >> kStages << (kStages - 1)) + lane;
            each<kWarps>([&](u32 k) {
              start_copy(to + k * tiles::kWarp * kVectorBytes, from + k * tiles::kWarp);
            });
            to += kInputBytes;
          });
    }
  }

  [[nodiscard]] MGPU_HD u32 jobs() const { return tail_.ending.operands(row_) << tail_.log_lines; }

  // Calls run(make), where make(thread) gives the program of a thread of the job's team.
  template <class Run>
  MGPU_HD void transform(u32 job, Run run) const {
    const u32 operand = job >> tail_.log_lines;
    const u32 line = job - (operand << tail_.log_lines);
    char* const memory = shared_ + (line * tail_.line_bytes + operand * S::shared_bytes());
    const u64* const data = tail_.ending.operand(row_, item_, operand);
    const SplitLimb& own = tail_.limbs[row_];
    with_arithmetic(own.arithmetic, [&]<class A>(const A& math) {
      const tiles::Limb<A> limb = {nullptr, data, nullptr, own.twiddles, math};
      run([&](u32 thread) {
        return TailProgram<A, kStages>(tail_.pass, limb, {0, first_line_ + line, 0, true}, thread,
                                       memory);
      });
    });
  }

  MGPU_HD void finish(u32 thread) const {
    MGPU_NO_UNROLL
    for (u32 line = 0; line < 1U << tail_.log_lines; ++line) {
      const u32 index = ((first_line_ + line) << kStages) + 2 * thread;
      const char* operands = shared_ + line * tail_.line_bytes + S::shared_offset(0, 2 * thread);
      const char* input = inputs_of(line) - kInputBytes;
      const auto read = [&](u32 i) { return load<Pair>(operands + i * S::shared_bytes()); };
      const auto take = [&](const u64* /*limb*/, u32 at) {
        return load<Pair>((input += kInputBytes) + at % (1U << kStages) * u32{sizeof(u64)});
      };
      if constexpr (std::is_same_v<Ending, AddScaled>) {
        tail_.ending.finish(row_, item_, index, read, take, tail_.limbs[row_].constants);
      } else {
        tail_.ending.template finish<1>(row_, item_, index, read, take);
      }
    }
  }

 private:
  static constexpr u32 kInputBytes = tail_line_bytes(kStages, 0, 1);

  [[nodiscard]] MGPU_HD char* inputs_of(u32 line) const {
    return shared_ + (line * tail_.line_bytes + tail_.operands * S::shared_bytes());
  }

  const Tail<Ending>& tail_;
  u32 row_;
  u32 item_;
  u32 first_line_;
  char* shared_;
};

}  // namespace mgpu::rns
