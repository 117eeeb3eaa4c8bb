// Runs the programs of kernels/lde on the host, a thread at a time.
#pragma once

#include <array>
#include <utility>
#include <vector>

#include "kernels/lde/programs.hpp"

namespace mgpu::test {

// Each warp runs as far as it can before the next starts, so a barrier that is too narrow shows.
template <class F, lde::Tile kTile>
void step_matrix_pass(const void* arguments) {
  using Program = lde::Program<F, kTile>;
  constexpr u32 kThreads = Program::S::kThreads;
  const auto& pass = *static_cast<const lde::Pass<F>*>(arguments);
  const auto phases = []<int... kPhase>(std::integer_sequence<int, kPhase...>) {
    return std::array<void (Program::*)(u32), Program::kPhases>{&Program::template run<kPhase>...};
  }(std::make_integer_sequence<int, Program::kPhases>());

  std::vector<std::pair<int, u32>> turns;  // phases and cosets
  for (u32 coset = 0; coset < pass.cosets; ++coset) {
    for (int phase = coset == 0 ? 0 : Program::kFirstRepeated; phase < Program::kPhases; ++phase) {
      turns.emplace_back(phase, coset);
    }
  }

  std::vector<std::byte> registers(kThreads * sizeof(Program));
  auto* threads = reinterpret_cast<Program*>(registers.data());
  for (u32 block = 0; block < pass.blocks; ++block) {
    std::vector<char> shared(Program::S::kSharedBytes);
    for (u32 i = 0; i < kThreads; ++i) new (threads + i) Program(pass, block, i, shared.data());
    for (size_t first = 0, last = 0; first < turns.size(); first = ++last) {
      while (last + 1 < turns.size() && Program::barrier(turns[last].first) != lde::Barrier::kBlock)
        ++last;
      for (u32 warp = 0; warp < kThreads; warp += tiles::kWarp) {
        for (size_t turn = first; turn <= last; ++turn) {
          for (u32 lane = 0; lane < tiles::kWarp; ++lane) {
            (threads[warp + lane].*phases[turns[turn].first])(turns[turn].second);
          }
        }
      }
    }
  }
}

}  // namespace mgpu::test
