// The last stages of a split transform, and what is done with its result.
//
// A block has the same lines of several operands, which are transformed, and of several inputs,
// which are not. It starts to copy the inputs to shared memory. Meanwhile each of its eight teams
// transforms a line of an operand, and leaves it there too. Then each thread takes its own vector of
// all of them into an Ending, and so waits for memory only once.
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
  static u32 inputs() { return 1; }
  [[nodiscard]] MGPU_HD const u64* operand(u32 row, u64 item, u32 /*i*/) const {
    return transformed.at(item) + (row << log_n);
  }
  template <class Visit>
  MGPU_HD void for_each_input(u32 row, u32 item, u32 index, Visit visit) const {
    if (a) visit(a.at(item) + ((row << log_n) + index));
  }
  template <class Read, class Take>
  MGPU_HD void finish(u32 row, u32 item, u32 index, Read read, Take take,
                      const LimbConstants<u64>& limb) const {
    const u32 offset = (row << log_n) + index;
    Pair x = read(0);
    if (a) x = add(limb.field, x, multiply(limb.field, take(a.at(item) + offset), limb.scalar));
    store_whole(out.at(item) + offset, x);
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

  MGPU_HD void fetch(u32 thread) const {
    for_each_line(thread, [&](u32 index, char* /*operands*/, char* input) {
      tail_.ending.for_each_input(row_, item_, index, [&](const u64* from) {
        start_copy(input, from);
        input += kInputBytes;
      });
    });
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
    for_each_line(thread, [&](u32 index, const char* operands, const char* input) {
      const auto read = [&](u32 i) { return load<Pair>(operands + i * S::shared_bytes()); };
      const auto take = [&](const u64* /*from*/) {
        input += kInputBytes;
        return load<Pair>(input - kInputBytes);
      };
      if constexpr (std::is_same_v<Ending, AddScaled>) {
        tail_.ending.finish(row_, item_, index, read, take, tail_.limbs[row_].constants);
      } else {
        tail_.ending.template finish<1>(row_, item_, index, read, take);
      }
    });
  }

 private:
  static constexpr u32 kInputBytes = tail_line_bytes(kStages, 0, 1);

  // Calls visit(the thread's index, its vector of the first operand, that of the first input).
  template <class Visit>
  MGPU_HD void for_each_line(u32 thread, Visit visit) const {
    MGPU_NO_UNROLL
    for (u32 line = 0; line < 1U << tail_.log_lines; ++line) {
      char* const memory = shared_ + line * tail_.line_bytes;
      visit(((first_line_ + line) << kStages) + 2 * thread,
            memory + S::shared_offset(0, 2 * thread),
            memory + (tail_.operands * S::shared_bytes() + thread * kVectorBytes));
    }
  }

  const Tail<Ending>& tail_;
  u32 row_;
  u32 item_;
  u32 first_line_;
  char* shared_;
};

}  // namespace mgpu::rns
