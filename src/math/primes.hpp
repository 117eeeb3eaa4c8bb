// Primality, primitive roots and roots of unity.
#pragma once

#include <vector>

#include "math/uint256.hpp"

namespace mgpu {

// Exact below 2^64. Above, up to 2^255, a composite passes with a chance below 2^-64.
bool is_prime(const Uint256& n);
inline bool is_prime(u64 n) { return is_prime(widen(n)); }

// The `count` largest primes of exactly `bits` bits (2 to 64) that are 1 modulo 2^log_order
// (log_order is 1 to 63), largest first; fewer if there are no more.
std::vector<u64> largest_primes(u32 count, u32 bits, u32 log_order);

// q is an odd prime.
u64 smallest_primitive_root(u64 q);

// The smallest root of unity whose order is exactly 2^log_order, which divides q - 1.
Uint256 smallest_root(const Uint256& q, u32 log_order);

}  // namespace mgpu
