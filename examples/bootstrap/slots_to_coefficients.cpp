// Stage 1. Applying the decoder to the slots puts their values into the coefficients. This comes
// first because here a ciphertext has the fewest limbs.
#include "bootstrap.hpp"

namespace bootstrap {
namespace {

LinearTransform decoder(Setup& setup) {
  const Scheme& scheme = setup.scheme();
  const std::vector<Factor>& factors = scheme.parameters.to_coefficients;
  const double coefficient_of_one = scheme.last_prime(1) / std::exp2(scheme.parameters.log_ratio);
  const double gain = std::sqrt(scheme.encoder.slot_count()) * coefficient_of_one / scheme.scale();
  return {setup, factor_dft(scheme.encoder, factors, Direction::kDecode), factors,
          scheme.spent_limbs, gain};
}

}  // namespace

SlotsToCoefficients::SlotsToCoefficients(Setup& setup) : decode_(decoder(setup)) {}

Ciphertexts SlotsToCoefficients::operator()(const Ciphertexts& z) const {
  return decode_(z.with_limbs(z.scheme().spent_limbs));
}

}  // namespace bootstrap
