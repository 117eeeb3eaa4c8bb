// The arithmetics that transforms run on. A backend picks one for each prime.
#pragma once

#include <variant>

#include "math/butterfly/exact.hpp"
#include "math/butterfly/fp64.hpp"
#include "math/butterfly/goldilocks.hpp"
#include "math/butterfly/shoup60.hpp"
#include "math/butterfly/split255.hpp"

namespace mgpu {

// A number is the most bits that a prime may have.
using Shoup30 = Shoup<u32, 4>;
using Shoup31 = Shoup<u32, 2>;
using Exact32 = Exact<Montgomery<u32>>;
using Shoup62 = Shoup<u64, 4>;
using Exact64 = Exact<Montgomery<u64>>;
using Exact255 = Exact<Montgomery<Uint256>>;

using Arithmetic = std::variant<Shoup30, Shoup31, Exact32, Fp64, Shoup60, Shoup62, Exact64,
                                LazyGoldilocks, Exact255, Split255>;

// What an arithmetic is chosen for: a transform of 2^log_n points, where omega has that order.
struct TransformField {
  u32 element_bytes;
  u32 log_n;
  Uint256 q;
  Uint256 omega;
};

// The fastest arithmetic that has no narrow products or doubles in it.
inline Arithmetic word_arithmetic(const TransformField& field) {
  const auto& [element_bytes, log_n, q, omega] = field;
  const u32 bits = bit_width(q);
  if (element_bytes == sizeof(Uint256)) return Exact255(q);
  if (element_bytes == sizeof(u32)) {
    if (bits <= 30) return Shoup30(narrow<u32>(q));
    if (bits == 31) return Shoup31(narrow<u32>(q));
    return Exact32(narrow<u32>(q));
  }
  if (bits <= 62) return Shoup62(narrow<u64>(q));
  if (q == widen(Goldilocks::kModulus)) return LazyGoldilocks(narrow<u64>(omega), log_n);
  return Exact64(narrow<u64>(q));
}

}  // namespace mgpu
