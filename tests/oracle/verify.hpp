// Checks whole transforms and products in linear time, with arithmetic of its own.
// A wrong or unreduced result throws an Error.
#pragma once

#include <functional>
#include <vector>

#include "base/types.hpp"

namespace mgpu::oracle {

// The points of one limb.
struct Domain {
  u32 element_bytes;
  u32 log_n;
  bool negacyclic;
  const u64* modulus;  // one word, or four
  const u64* root;
  const u64* shift = nullptr;  // of a coset
};

// N elements: number i is element first + i * step of a host array, or without one, of the
// data of random_data.hpp.
struct Elements {
  const void* array = nullptr;
  u64 first = 0;
  u64 step = 1;
};

// Both sides define a polynomial; they must agree at a random point outside the domain. Every
// element counts, and one wrong element always shows.
void verify_transform(const Domain& domain, const Elements& coefficients,
                      const Elements& evaluations, bool bit_reversed);

// The same for evaluations on two domains: in natural order on `source`, and bit-reversed on
// `domain`.
void verify_extension(const Domain& domain, const Elements& extended, const Domain& source,
                      const Elements& evaluations);

// The product must equal a times b at two points of the domain.
void verify_product(const Domain& domain, const Elements& product, const Elements& a,
                    const Elements& b);

inline u64 reverse_bits(u64 index, u32 bits) {
  u64 reversed = 0;
  for (u32 bit = 0; bit < bits; ++bit) reversed |= (index >> bit & 1) << (bits - 1 - bit);
  return reversed;
}

// Calls body(0) to body(count - 1) on all cores, or in turn if this thread is already doing so.
void parallel_for(u64 count, const std::function<void(u64)>& body);

}  // namespace mgpu::oracle
