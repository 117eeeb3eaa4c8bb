// The primes that the parameters ask for, and libmgpu's handles for them.
#pragma once

#include <cmath>
#include <mgpu/mgpu.hpp>

#include "encoder.hpp"
#include "parameters.hpp"

namespace bootstrap {

// It outlives everything that is made from it.
struct Scheme {
  Scheme(mgpu::Context context, Parameters chosen);

  [[nodiscard]] uint64_t n() const { return uint64_t{1} << parameters.log_n; }
  [[nodiscard]] double scale() const { return std::exp2(parameters.level_bits); }

  // What a rescale divides by, from that many limbs.
  [[nodiscard]] double last_prime(uint32_t limbs) const { return primes[limbs - 1]; }
  // The logarithm of the product of primes[first] to primes[end - 1].
  [[nodiscard]] double bits(uint32_t first, uint32_t end) const;

  // The cheapest digits and special primes for a key at that level, among those with no digit more
  // than `spare_bits` wider than the special modulus. A switch's noise grows with that excess.
  [[nodiscard]] mgpu_key_config cheapest_key(uint32_t limbs, double spare_bits) const;

  // Writes a polynomial's NTT form, under the first `limbs` primes and then the first
  // `special_count` special ones, to host memory.
  void to_ntt_form(uint64_t* words, const Coefficients& coefficients, uint32_t limbs,
                   uint32_t special_count = 0) const;

  mgpu::Context context;
  Parameters parameters;
  Encoder encoder;

  // How many limbs a ciphertext has...
  uint32_t spent_limbs;      // when a bootstrap starts
  uint32_t fresh_limbs;      // when it ends
  uint32_t reduction_limbs;  // when the reduction starts
  uint32_t top_limbs;        // after the raise

  std::vector<uint64_t> primes;
  mgpu::NttPlan plan;
  mgpu::Fhe fhe;
};

// Spare bits that keep a switch's noise below that of a rescale.
constexpr double kRotationSpareBits = -5;

}  // namespace bootstrap
