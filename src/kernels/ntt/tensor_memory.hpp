// What a block of a pass on tensor cores (tensor.hpp) keeps in shared memory. All padding here
// spreads a warp's accesses over the banks.
#pragma once

#include "kernels/ntt/shape.hpp"
#include "math/butterfly/split255.hpp"

namespace mgpu::tiles {

// A block has at least two teams, so that one works while the other waits for its tile.
constexpr u32 log_tensor_threads(u32 stages) { return stages > 5 ? stages + 3 : 8; }

template <u32 kStages>
struct TensorMemory {
  static constexpr u32 kLogRadix = 3;
  static constexpr u32 kPoints = 1U << kStages;
  static constexpr u32 kTeamWarps = kPoints >> kLogRadix;
  static constexpr u32 kTeams = (1U << log_tensor_threads(kStages)) / kWarp / kTeamWarps;
  using Half = Vector<u64>;

  template <class T, int kVectors>
  struct Padded {
    T value;
    Half padding[kVectors];
  };

  // A team's tile.
  struct Team {
    Half halves[kPoints][2 * kTensorLines + 1];
    Vector<u32> tops[kPoints][kTensorLines + 1];  // the third words of an element's quarters

    MGPU_HD Half& half(u32 which, u32 point, u32 line) { return halves[point][2 * line + which]; }
  };

  Team teams[kTeams];
  Padded<ByteMatrix, 4> matrices[kPoints - 1];        // a heap
  Padded<Split255::Twiddle, 1> ratios[kPoints];       // of the twists
  Half twists[2][1U << log_tensor_threads(kStages)];  // the last of each thread
};

MGPU_HD Uint256 load_halves(const Vector<u64>& front, const Vector<u64>& back) {
  const auto a = load<Vector<u64>>(&front);
  const auto b = load<Vector<u64>>(&back);
  return {{a.words[0], a.words[1], b.words[0], b.words[1]}};
}

MGPU_HD void store_halves(Vector<u64>& front, Vector<u64>& back, const Uint256& x) {
  store(&front, Vector<u64>{{x.words[0], x.words[1]}});
  store(&back, Vector<u64>{{x.words[2], x.words[3]}});
}

// Each takes twice as much for its matrices as the one before.
inline constexpr u32 kMinTensorStages = 3;
inline constexpr u32 kTensorSharedBytes[] = {sizeof(TensorMemory<3>), sizeof(TensorMemory<4>),
                                             sizeof(TensorMemory<5>), sizeof(TensorMemory<6>)};

}  // namespace mgpu::tiles
