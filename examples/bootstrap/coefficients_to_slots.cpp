// Stage 3. Applying the encoder to the slots puts the coefficients into them, two to a slot. A
// conjugation then takes the two apart.
#include "bootstrap.hpp"

namespace bootstrap {
namespace {

LinearTransform encoder(Setup& setup) {
  const Scheme& scheme = setup.scheme();
  const std::vector<Factor>& factors = scheme.parameters.to_slots;
  const uint32_t count = scheme.encoder.slot_count();
  std::vector<Matrix> matrices = factor_dft(scheme.encoder, factors, Direction::kEncode);

  // The first matrix's keys also switch back to the dense secret, so each of its diagonals must
  // take a rotation. We shift them all off 0, and the second matrix shifts back, to start at 0
  // itself.
  const uint32_t block = count >> factors[0].log_radix;
  const uint32_t shift = block - (block >> factors[1].log_radix);
  matrices[0] = product(rotation(scheme.encoder, count - shift), matrices[0]);
  matrices[1] = product(matrices[1], rotation(scheme.encoder, shift));

  // Half the scale, since adding the conjugate doubles it.
  const double scale = std::exp2(scheme.parameters.log_reduction_scale) / 2;
  const double gain = scale / (std::sqrt(count) * scheme.last_prime(1));
  return {setup, std::move(matrices), factors, scheme.top_limbs, gain, /*after_raise=*/true};
}

// No rescale follows to divide this switch's rounding, and Lattigo's is the smallest.
mgpu_key_config conjugation_key(const Scheme& scheme) {
  mgpu_key_config config = scheme.cheapest_key(scheme.reduction_limbs, kRotationSpareBits);
  config.convention = MGPU_CONVENTION_LATTIGO;
  config.galois_element = 2 * scheme.n() - 1;
  return config;
}

}  // namespace

CoefficientsToSlots::CoefficientsToSlots(Setup& setup)
    : encode_(encoder(setup)),
      conjugation_(setup.order_key(MGPU_KEY_GALOIS, conjugation_key(setup.scheme()))),
      i_(setup.scheme(), {0, 1}, setup.scheme().reduction_limbs),
      minus_i_(setup.scheme(), {0, -1}, setup.scheme().reduction_limbs) {}

Ciphertexts CoefficientsToSlots::operator()(const Ciphertexts& raised) const {
  const Scheme& scheme = raised.scheme();
  const Ciphertexts x = encode_(raised);
  const Ciphertexts conjugate(scheme, x.shares(), x.limbs(), x.scale);
  mgpu::ensure(
      mgpu_fhe_rotate(scheme.fhe, conjugation_.get(), nullptr, conjugate.batch(), x.batch()));

  Shares doubled = x.shares();
  for (uint64_t& share : doubled) share *= 2;
  Ciphertexts parts(scheme, doubled, x.limbs(), std::exp2(scheme.parameters.log_reduction_scale));
  add(parts.half(0), x, conjugate);
  sum_with_units(parts.half(1), x, minus_i_, conjugate, i_);
  return parts;
}

}  // namespace bootstrap
