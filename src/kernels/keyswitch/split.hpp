// A forward transform in two kernels, each joined to its neighbour in a key switch, so that the
// digits cross memory less often: head.hpp has the first stages, and tail.hpp the last. Limbs of
// all arithmetics share a launch.
#pragma once

#include <variant>

#include "kernels/ntt/catalogue.hpp"
#include "kernels/ntt/programs.hpp"
#include "kernels/rns/elementwise.hpp"

namespace mgpu::rns {

inline constexpr tiles::Range kSplitLogN = {13, 17};
MGPU_HD constexpr u32 tail_stages(u32 log_n) { return log_n <= 16 ? 8 : log_n - 8; }

// These take every prime of up to 62 bits.
using SplitArithmetic = std::variant<Fp64, Split60, Shoup62>;

// std::visit would call through a table.
template <size_t kIndex = 0, class Visit>
MGPU_HD void with_arithmetic(const SplitArithmetic& arithmetic, Visit visit) {
  if (const auto* math = std::get_if<kIndex>(&arithmetic)) {
    visit(*math);
  } else if constexpr (kIndex + 1 < std::variant_size_v<SplitArithmetic>) {
    with_arithmetic<kIndex + 1>(arithmetic, visit);
  }
}

struct SplitLimb {
  SplitArithmetic arithmetic;
  const void* twiddles;  // the heap of its table, so that one Pass serves all arithmetics
  LimbConstants<u64> constants;
};

// A row of blocks has one of these limbs. With its Work, a launch has 4 KiB of arguments at most.
template <class Work>
struct SplitLaunch {
  tiles::Pass pass;
  u32 rows;
  u64 count;  // of items
  SplitLimb limbs[(4056 - sizeof(tiles::Pass) - sizeof(Work)) / sizeof(SplitLimb)];
};

}  // namespace mgpu::rns
