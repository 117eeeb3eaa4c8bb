// What a plan computes: its size, and for each prime the points at which it evaluates.
#pragma once

#include <mgpu/ntt.h>

#include <vector>

#include "math/uint256.hpp"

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
};

// Checks a configuration and fills in what it leaves to its field and preset.
Domain resolve_domain(const mgpu_ntt_config& config);

void check_element_bytes(u32 element_bytes);

}  // namespace mgpu
