// Runs the GPU's programs on the host, a thread at a time.
#pragma once

#include <memory>
#include <stdexcept>
#include <vector>

#include "kernels/ntt/instance.hpp"
#include "kernels/ntt/permute.hpp"
#include "kernels/ntt/tile_kernels.hpp"
#include "tests/ntt/checked.hpp"
#include "tests/ntt/warp_model.hpp"

namespace mgpu::test {

class Stepper {
 public:
  template <class Instance>
  static void run(const tiles::TileLaunch& call) {
    using First = typename Instance::First;
    const auto& limbs = *static_cast<const tiles::Limbs<typename Instance::Math>*>(call.limbs);
    if constexpr (Instance::kTwoPasses) {
      run_two_pass<First, typename Instance::Second>(*static_cast<const tiles::TwoPass*>(call.work),
                                                     limbs);
    } else {
      const auto& pass = *static_cast<const tiles::Pass*>(call.work);
      for (u32 block = 0; block < call.tiles * call.limb_count; ++block) {
        const u32 tile = block % call.tiles;
        run_tile<First>(pass, dressed(limbs.at[block / call.tiles]), [&](u32 thread) {
          if constexpr (Instance::kTensor) {
            return tile;
          } else {
            return tiles::find_line<typename First::Shape>(pass, tile, thread);
          }
        });
      }
    }
  }

  template <class Program>
  static void move(const typename Program::Job& job) {
    const auto shared = std::make_unique<typename Program::Shared>();
    for (u32 tile = 0; tile < Program::tiles(job); ++tile) {
      [&]<int... kPhase>(std::integer_sequence<int, kPhase...>) {
        for (const auto phase : {&Program::template run<kPhase>...}) {
          for (u32 thread = 0; thread < tiles::kMoveThreads; ++thread) {
            phase(job, tile, thread, *shared);
          }
        }
      }(std::make_integer_sequence<int, Program::kPhases>());
    }
  }

 private:
  template <class First, class Second, class A>
  static void run_two_pass(const tiles::TwoPass& both, const tiles::Limbs<A>& limbs) {
    std::vector<u32> counters(both.polynomials);
    for (u32 block = 0; block < both.blocks(); ++block) {
      const tiles::Turn turn(both, block);
      const auto run_turn = [&]<class Program>(const tiles::Pass& pass) {
        run_tile<Program>(pass, dressed(limbs.at[turn.limb()]), [&](u32 thread) {
          return turn.line<typename Program::Shape>(pass, thread);
        });
      };
      if (turn.idle()) continue;
      if (turn.second()) {
        if (counters.at(turn.counter()) != pow2(both.log_tiles)) {
          throw std::logic_error("a block waits for a later one");
        }
        run_turn.template operator()<Second>(both.passes[1]);
      } else {
        run_turn.template operator()<First>(both.passes[0]);
        ++counters.at(turn.counter());
      }
    }
  }

  // Each warp runs as far as it can before the next starts, so a barrier that is too narrow shows.
  template <class Program, int... kPhase>
  static void run_block(Program* threads, u32 count, std::integer_sequence<int, kPhase...>) {
    void (Program::* const phases[])() = {&Program::template run<kPhase>...};
    for (int first = 0, last = 0; first < Program::kPhases; first = ++last) {
      while (last + 1 < Program::kPhases && Program::warp_barrier(last)) ++last;
      for (u32 warp = 0; warp < count; warp += tiles::kWarp) {
        for (int phase = first; phase <= last; ++phase) {
          start_warp();
          do {
            for (u32 lane = 0; lane < tiles::kWarp; ++lane) {
              enter_lane(lane);
              (threads[warp + lane].*phases[phase])();
            }
          } while (!warp_settled());
        }
      }
    }
  }

  template <class A>
  static tiles::Limb<Checked<A>> dressed(const tiles::Limb<A>& limb) {
    return {limb.out, limb.in, limb.factor, limb.table, {limb.arithmetic}};
  }

  template <class Program, class A, class Place>
  static void run_tile(const tiles::Pass& pass, const tiles::Limb<A>& limb, Place place) {
    static_assert(std::is_trivially_destructible_v<Program>);
    // A std::vector for each of some hundred programs would double the time to compile them.
    std::vector<std::byte> registers(Program::kThreads * sizeof(Program));
    std::vector<char> shared(Program::kSharedBytes);
    auto* threads = reinterpret_cast<Program*>(registers.data());
    for (u32 i = 0; i < Program::kThreads; ++i) {
      new (threads + i) Program(pass, limb, place(i), i, shared.data());
    }
    constexpr auto kPhases = std::make_integer_sequence<int, Program::kPhases>();
    if constexpr (requires { Program::kTeamThreads; }) {
      for (u32 i = 0; i < Program::kThreads; ++i) {
        threads[i].make_constants();
        threads[i].fetch();
      }
      for (u32 i = 0; i < Program::kThreads; i += Program::kTeamThreads) {
        while (threads[i].has_tile()) run_block(threads + i, Program::kTeamThreads, kPhases);
      }
    } else {
      run_block(threads, Program::kThreads, kPhases);
    }
  }
};

}  // namespace mgpu::test
