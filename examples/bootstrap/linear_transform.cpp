#include "linear_transform.hpp"

#include <algorithm>
#include <numeric>
#include <set>

namespace bootstrap {
namespace {

// Diagonal d takes the baby step d mod this, and a giant step for the rest.
uint32_t baby_modulus(const Matrix& matrix, uint32_t baby_steps, uint32_t slot_count) {
  if (baby_steps == 0) return slot_count;
  uint32_t spacing = slot_count;
  for (const auto& [d, diagonal] : matrix) spacing = std::gcd(spacing, d);
  return std::min(baby_steps * spacing, slot_count);
}

std::vector<Ordered<mgpu::FheKey>> order_keys(Setup& setup, const Matrix& matrix, uint32_t modulus,
                                              mgpu_key_config config, Setup::Secrets secrets) {
  std::set<uint32_t> steps;
  for (const auto& [d, diagonal] : matrix) steps.insert({d % modulus, d - d % modulus});
  steps.erase(0);
  std::vector<Ordered<mgpu::FheKey>> keys;
  for (const uint32_t step : steps) {
    config.galois_element = 1;
    for (uint32_t i = 0; i < step; ++i) {
      config.galois_element = config.galois_element * 5 % (2 * setup.scheme().n());
    }
    keys.push_back(setup.order_key(MGPU_KEY_GALOIS, config, secrets));
  }
  return keys;
}

Ordered<mgpu::FheMatrix> order_matrix(Setup& setup, Matrix matrix, double scale,
                                      const mgpu_fhe_matrix_config& config) {
  std::vector<uint32_t> indices;
  for (auto& [d, diagonal] : matrix) {
    indices.push_back(d);
    // The giant step comes after the product, and rotates the diagonal back.
    std::ranges::rotate(diagonal, diagonal.end() - (d - d % config.baby_modulus));
  }
  const Scheme& scheme = setup.scheme();
  const auto encode = [&scheme, scale, config, matrix = std::move(matrix)](uint64_t* words) {
    for (const auto& [d, diagonal] : matrix) {
      scheme.to_ntt_form(words, scheme.encoder.encode(diagonal, scale), config.limb_count,
                         config.special_count);
      words += (config.limb_count + config.special_count) * scheme.n();
    }
  };
  return setup.order_matrix(config, std::move(indices), encode);
}

// A raised polynomial is as small as the bottom prime. So it is a single digit, for which one
// special prime is enough, if the lift to that prime is exact, as Lattigo's is.
mgpu_key_config key_after_raise(uint32_t limbs) {
  return {.convention = MGPU_CONVENTION_LATTIGO,
          .limb_count = limbs,
          .special_count = 1,
          .digit_size = limbs};
}

}  // namespace

LinearTransform::LinearTransform(Setup& setup, std::vector<Matrix> matrices,
                                 const std::vector<Factor>& factors, uint32_t limbs, double gain,
                                 bool after_raise) {
  const Scheme& scheme = setup.scheme();
  for (size_t i = 0; i < factors.size(); ++i) {
    const bool raised = after_raise && i == 0;
    const bool rescales = factors[i].prime_bits != 0;
    if (rescales) gain *= scheme.last_prime(limbs);
    const double scale = i + 1 < factors.size() ? std::exp2(factors[i].log_scale) : gain;
    gain /= scale;

    const mgpu_key_config key =
        raised ? key_after_raise(limbs) : scheme.cheapest_key(limbs, kRotationSpareBits);
    const uint32_t modulus =
        baby_modulus(matrices[i], factors[i].baby_steps, scheme.encoder.slot_count());
    auto keys = order_keys(setup, matrices[i], modulus, key,
                           raised ? Setup::Secrets::kSparseToDense : Setup::Secrets::kDense);
    auto matrix = order_matrix(
        setup, std::move(matrices[i]), scale,
        {.limb_count = limbs, .special_count = key.special_count, .baby_modulus = modulus});
    steps_.push_back({std::move(matrix), std::move(keys), rescales});
    if (rescales) --limbs;
  }
}

Ciphertexts LinearTransform::operator()(Ciphertexts x) const {
  for (const Step& step : steps_) {
    std::vector<const mgpu_fhe_key*> keys;
    for (const auto& key : step.keys) keys.push_back(key.get());
    Ciphertexts out(x.scheme(), x.shares(), x.limbs() - (step.rescales ? 1 : 0), x.scale);
    mgpu::ensure(mgpu_fhe_linear_transform(x.scheme().fhe, step.matrix.get(), keys.data(),
                                           keys.size(), nullptr, out.batch(), x.batch(),
                                           step.rescales ? MGPU_FHE_RESCALE : 0));
    x = std::move(out);
  }
  return x;
}

}  // namespace bootstrap
