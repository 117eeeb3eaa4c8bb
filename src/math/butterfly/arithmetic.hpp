// The arithmetics that transforms run on. A backend picks one for each prime.
#pragma once

#include <variant>

#include "math/butterfly/exact.hpp"
#include "math/butterfly/fp64.hpp"
#include "math/butterfly/shoup60.hpp"

namespace mgpu {

// A number is the most bits that a prime may have.
using Shoup30 = Shoup<u32, 4>;
using Shoup31 = Shoup<u32, 2>;
using Exact32 = Exact<Montgomery<u32>>;
using Shoup62 = Shoup<u64, 4>;
using Exact64 = Exact<Montgomery<u64>>;
using Exact255 = Exact<Montgomery<Uint256>>;

using Arithmetic = std::variant<Shoup30, Shoup31, Exact32, Fp64, Shoup60, Shoup62, Exact64,
                                LazyGoldilocks, Exact255>;

// The fastest arithmetic for q that has no narrow products or doubles in it.
inline Arithmetic word_arithmetic(u32 element_bytes, const Uint256& q) {
  const u32 bits = bit_width(q);
  if (element_bytes == sizeof(Uint256)) return Exact255(q);
  if (element_bytes == sizeof(u32)) {
    if (bits <= 30) return Shoup30(narrow<u32>(q));
    if (bits == 31) return Shoup31(narrow<u32>(q));
    return Exact32(narrow<u32>(q));
  }
  if (bits <= 62) return Shoup62(narrow<u64>(q));
  if (q == widen(Goldilocks::kModulus)) return LazyGoldilocks(narrow<u64>(q));
  return Exact64(narrow<u64>(q));
}

}  // namespace mgpu
