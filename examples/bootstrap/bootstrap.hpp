// A CKKS bootstrap in four stages, each with a source file of its name. With q for the bottom prime
// and r for the ratio of the parameters, a slot's value z goes through them like this:
//
//   slots to coefficients   two coefficients, its real and imaginary part, hold z q / r
//   modulus raise           they hold z q / r + I q, for small unknown integers I
//   coefficients to slots   two ciphertexts hold the parts of x = z / r + I in their slots
//   modular reduction       r sin(2 pi x) / (2 pi) is z again
//
// A constructor orders its stage's keys. A call only enqueues work, so it can be captured.
#pragma once

#include "arithmetic.hpp"
#include "linear_transform.hpp"

namespace bootstrap {

// A slot whose parts are in [-1, 1] moves by less than 2 to the minus this.
constexpr double kPrecisionBits = 20;

class SlotsToCoefficients {
 public:
  explicit SlotsToCoefficients(Setup& setup);
  [[nodiscard]] Ciphertexts operator()(const Ciphertexts& z) const;

 private:
  LinearTransform decode_;
};

// The result is under the sparse secret.
class ModulusRaise {
 public:
  explicit ModulusRaise(Setup& setup);
  [[nodiscard]] Ciphertexts operator()(const Ciphertexts& low) const;

 private:
  Ordered<mgpu::FheKey> to_sparse_;
};

// Each device's share of the result is twice as long: the real parts, and then the imaginary ones.
class CoefficientsToSlots {
 public:
  explicit CoefficientsToSlots(Setup& setup);
  [[nodiscard]] Ciphertexts operator()(const Ciphertexts& raised) const;

 private:
  LinearTransform encode_;
  Ordered<mgpu::FheKey> conjugation_;
  Unit i_;
  Unit minus_i_;
};

// Overwrites its input. The result has the two parts joined again.
class ModularReduction {
 public:
  explicit ModularReduction(Setup& setup);
  [[nodiscard]] Ciphertexts operator()(const Ciphertexts& x) const;

 private:
  [[nodiscard]] Ciphertexts double_angle(const Ciphertexts& cosine) const;
  [[nodiscard]] Ciphertexts evaluate_polynomial(const Ciphertexts& t1, double scale) const;

  std::vector<double> coefficients_;
  Multiplier multiply_;
  Unit one_;
  Unit i_;
};

struct Bootstrap {
  explicit Bootstrap(Setup& setup)
      : to_coefficients(setup), raise(setup), to_slots(setup), reduce(setup) {}

  // From at least the scheme's spent_limbs to its fresh_limbs. The scale stays as it is, and should
  // be near the scheme's: the error grows with the cube of a slot's value times its scale.
  [[nodiscard]] Ciphertexts operator()(const Ciphertexts& z) const {
    Ciphertexts out = reduce(to_slots(raise(to_coefficients(z))));
    out.scale = z.scale;
    return out;
  }

  SlotsToCoefficients to_coefficients;
  ModulusRaise raise;
  CoefficientsToSlots to_slots;
  ModularReduction reduce;
};

}  // namespace bootstrap
