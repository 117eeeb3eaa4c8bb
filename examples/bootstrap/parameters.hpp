// The numbers that define a bootstrap. docs/bootstrap.md explains the choices.
#pragma once

#include <cstdint>
#include <vector>

namespace bootstrap {

// One of the sparse matrices whose product is the DFT.
struct Factor {
  uint32_t log_radix;   // it takes so many of the FFT's stages
  uint32_t baby_steps;  // counting step 0; 0 means that all steps are baby steps
  uint32_t prime_bits;  // of the prime that it is rescaled by; 0 if it leaves that to the next
  double log_scale;     // at which it is encoded. The last takes what the stage's output asks for
};

// The primes, from the first: the bottom one, those of to_coefficients, the levels, those of the
// reduction, those of to_slots, and the special ones. Each list is in the order of its use.
struct Parameters {
  uint32_t log_n = 16;
  bool secure = true;

  uint32_t levels = 13;      // products between two bootstraps
  uint32_t level_bits = 40;  // of their primes, and of the scale

  std::vector<Factor> to_coefficients = {{5, 32, 0, 32}, {5, 32, 50, 34.5}, {5, 32, 50}};

  uint32_t bottom_bits = 46;
  double log_ratio = 12;  // of the bottom prime to a message of 1
  uint32_t sparse_weight = 32;

  std::vector<Factor> to_slots = {{5, 0, 49, 49}, {4, 16, 46, 46}, {3, 8, 44, 44}, {3, 8, 45}};

  double log_reduction_scale = 52.5;  // of what goes into the reduction
  uint32_t most_wraps = 13;           // it removes up to so many times the bottom prime
  std::vector<uint32_t> reduction_bits = {52, 60, 60, 57, 57, 58, 55, 52};

  std::vector<uint32_t> special_bits = {50, 50, 50, 50, 50, 50, 50, 50, 46};
};

// The same primes on a ring that is far too small for them: quick, and not secure at all.
inline Parameters small_parameters() {
  Parameters small = {.log_n = 10, .secure = false};
  for (Factor& factor : small.to_coefficients) {
    factor.log_radix -= 2;
    factor.baby_steps /= 4;
  }
  for (Factor& factor : small.to_slots) {
    factor.log_radix = 2;
    factor.baby_steps /= 4;
  }
  small.to_slots[0].log_radix = 3;
  return small;
}

}  // namespace bootstrap
