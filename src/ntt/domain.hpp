// What a plan computes: its size, and for each prime the points at which it evaluates.
#pragma once

#include <mgpu/ntt.h>

#include <algorithm>
#include <vector>

#include "math/residues.hpp"

namespace mgpu {

inline constexpr u32 kMaxLogN = 32;
inline constexpr u32 kMaxModuli = 1U << 16;

// The points are offset * omega^i, where omega has order N.
struct Points {
  Uint256 q;
  Uint256 omega;
  Uint256 offset;
};

struct Domain {
  u32 log_n;
  u32 ring;
  u32 element_bytes;
  std::vector<Points> primes;

  // In the words of mgpu_ntt_config.
  std::vector<u64> moduli;
  std::vector<u64> roots;
  std::vector<u64> shifts;

  [[nodiscard]] u32 words() const { return element_bytes == sizeof(Uint256) ? 4 : 1; }
  // A prime's number in a list like those.
  [[nodiscard]] Uint256 entry(const u64* list, u32 prime) const {
    Uint256 number{};
    std::copy_n(list + u64{prime} * words(), words(), number.words);
    return number;
  }

  void add_prime(const Uint256& q, const Uint256& root, const Uint256& shift) {
    const Residues<Uint256> field(q);
    primes.push_back(ring == MGPU_NEGACYCLIC
                         ? Points{q, field.multiply(root, root), field.multiply(shift, root)}
                         : Points{q, root, shift});
    moduli.insert(moduli.end(), q.words, q.words + words());
    roots.insert(roots.end(), root.words, root.words + words());
    shifts.insert(shifts.end(), shift.words, shift.words + words());
  }
};

}  // namespace mgpu
