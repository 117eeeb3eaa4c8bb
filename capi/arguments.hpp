// Checks that the calls on polynomials share.
#pragma once

#include <algorithm>
#include <cstdint>
#include <vector>

#include "base/error.hpp"
#include "ntt/domain.hpp"

namespace mgpu::capi {

// a * b, or a refusal of `what` as more than any device can address.
inline u64 checked_product(const char* what, u64 a, u64 b) {
  require(u128{a} * b < u64{1} << 48, "The size of ", what, " overflows: it takes ", a, " times ",
          b, "; check the batch, the sizes and the strides.");
  return a * b;
}

inline void check_element_bytes(u32 element_bytes) {
  require(element_bytes == 4 || element_bytes == 8 || element_bytes == 32, "element_bytes is ",
          element_bytes, ", but must be 4, 8 or 32.");
}

// Refuses a pointer that is NULL or not aligned for its elements.
inline void check_data_pointer(const char* name, const void* data, u32 element_bytes) {
  const u32 alignment = std::min<u32>(element_bytes, sizeof(u64));
  require(data != nullptr, name, " is NULL; give memory of the stream's device.");
  require(reinterpret_cast<uintptr_t>(data) % alignment == 0, name, " is ", data,
          ", but must be aligned to ", alignment, " bytes.");
}

struct PrimeField {
  Uint256 q;
  u32 element_bytes;
  u64 nonresidue;  // of its usual extensions, or 0
};

// Checks the fields of a configuration that have these names.
PrimeField resolve_prime_field(u32 field, const u64* modulus, u32 element_bytes);

// Whether the order of `root` is exactly 2^log_order.
bool has_order(const Residues<Uint256>& ring, const Uint256& root, u32 log_order);

// Checks a configuration and fills in what it leaves to its field and preset.
Domain resolve_domain(const mgpu_ntt_config& config);

// The prime of each limb of `polynomials` polynomials, from the options of these names.
std::vector<u32> chosen_primes(const Domain& domain, u32 limb_count, const u32* limb_primes,
                               u64 polynomials = 1);

}  // namespace mgpu::capi
