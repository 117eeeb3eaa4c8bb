// Sums and products of ciphertexts, with the bookkeeping of levels and scales that libmgpu leaves
// to its caller. Everything here only enqueues work.
#pragma once

#include <map>

#include "setup.hpp"

namespace bootstrap {

// Writes a + b. Both have the same scale.
void add(const Ciphertexts& out, const Ciphertexts& a, const Ciphertexts& b);

// Adds a real number to every slot, in place.
void add_constant(const Ciphertexts& x, double constant);

// The sum of each weights[i] times terms[i], with so many limbs and at that scale. A weight becomes
// an integer, so it keeps as many bits as `scale` has beyond its term's.
Ciphertexts weighted_sum(const std::vector<Ciphertexts>& terms, std::span<const double> weights,
                         uint32_t limbs, double scale);

// Divides by the last prime.
Ciphertexts rescale(const Ciphertexts& x);

// a * b + addend as three polynomials, which a later product can take as its addend. The addend has
// the product's scale, and sets the level.
Ciphertexts tensor(const Ciphertexts& a, const Ciphertexts& b, const Ciphertexts& addend);

// Products, relinearized and rescaled, at the lower level of their factors.
class Multiplier {
 public:
  // With a key for each of these numbers of limbs. A key also serves the levels under its own, but
  // one that was made for the level has fewer digits or special primes.
  Multiplier(Setup& setup, const std::vector<uint32_t>& key_limbs);

  [[nodiscard]] Ciphertexts operator()(const Ciphertexts& a, const Ciphertexts& b) const;
  // a * b + addend, which has the product's scale before the rescale, and sets the level.
  [[nodiscard]] Ciphertexts operator()(const Ciphertexts& a, const Ciphertexts& b,
                                       const Ciphertexts& addend) const;

 private:
  [[nodiscard]] const mgpu_fhe_key* key(uint32_t limbs) const;

  std::map<uint32_t, Ordered<mgpu::FheKey>> keys_;
};

// Multiplying by 1, i or -i takes no level: these are the polynomials 1 and +-X^(N/2).
class Unit {
 public:
  Unit(const Scheme& scheme, Complex value, uint32_t limbs);
  [[nodiscard]] const uint64_t* on(uint32_t device) const { return copies_[device].data(); }

 private:
  std::vector<mgpu::Buffer<uint64_t>> copies_;
};

// Writes a * u + b * v. Both have the same scale.
void sum_with_units(const Ciphertexts& out, const Ciphertexts& a, const Unit& u,
                    const Ciphertexts& b, const Unit& v);

}  // namespace bootstrap
