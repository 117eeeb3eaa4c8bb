#include "scheme.hpp"

#include <algorithm>
#include <map>
#include <numeric>

namespace bootstrap {
namespace {

std::vector<uint32_t> prime_bits(const std::vector<Factor>& factors) {
  std::vector<uint32_t> bits;
  for (const Factor& factor : factors) {
    if (factor.prime_bits != 0) bits.push_back(factor.prime_bits);
  }
  return bits;
}

std::vector<uint64_t> find_primes(const Parameters& parameters) {
  std::vector<uint64_t> primes;
  std::map<uint32_t, uint32_t> taken;  // of each width
  const auto add = [&](uint32_t bits) {
    std::vector<uint64_t> largest(++taken[bits]);
    mgpu::ensure(mgpu_find_primes(largest.data(), largest.size(), bits, parameters.log_n));
    primes.push_back(largest.back());
  };
  // A rescale takes the last prime first.
  for (const std::vector<uint32_t>& stage : {{parameters.bottom_bits},
                                             prime_bits(parameters.to_coefficients),
                                             std::vector(parameters.levels, parameters.level_bits),
                                             parameters.reduction_bits,
                                             prime_bits(parameters.to_slots)}) {
    std::for_each(stage.rbegin(), stage.rend(), add);
  }
  std::ranges::for_each(parameters.special_bits, add);
  return primes;
}

}  // namespace

Scheme::Scheme(mgpu::Context context, Parameters chosen)
    : context(std::move(context)),
      parameters(std::move(chosen)),
      encoder(parameters.log_n),
      spent_limbs(1 + prime_bits(parameters.to_coefficients).size()),
      fresh_limbs(spent_limbs + parameters.levels),
      reduction_limbs(fresh_limbs + parameters.reduction_bits.size()),
      top_limbs(reduction_limbs + prime_bits(parameters.to_slots).size()),
      primes(find_primes(parameters)),
      plan(this->context, {.log_n = parameters.log_n,
                           .ring = MGPU_NEGACYCLIC,
                           .moduli = primes.data(),
                           .modulus_count = static_cast<uint32_t>(primes.size())}),
      fhe(plan, {.scheme = MGPU_SCHEME_CKKS,
                 .flags = parameters.secure ? 0 : uint32_t{MGPU_FHE_INSECURE},
                 .special_count = static_cast<uint32_t>(parameters.special_bits.size())}) {}

double Scheme::bits(uint32_t first, uint32_t end) const {
  double sum = 0;
  for (uint32_t i = first; i < end; ++i) sum += std::log2(primes[i]);
  return sum;
}

mgpu_key_config Scheme::cheapest_key(uint32_t limbs, double spare_bits) const {
  mgpu_key_config cheapest = {.limb_count = limbs};
  uint32_t least_cost = UINT32_MAX;
  for (uint32_t digit_size = 1; digit_size <= limbs; ++digit_size) {
    uint32_t digits = 0;
    double widest = 0;
    for (uint32_t first = 0; first < limbs; first += digit_size, ++digits) {
      widest = std::max(widest, bits(first, std::min(first + digit_size, limbs)));
    }
    for (uint32_t special = 1; top_limbs + special <= primes.size(); ++special) {
      const uint32_t cost = (digits + 2) * (limbs + special);  // a switch's transforms
      if (cost >= least_cost || widest > bits(top_limbs, top_limbs + special) + spare_bits)
        continue;
      least_cost = cost;
      cheapest.special_count = special;
      cheapest.digit_size = digit_size;
    }
  }
  return cheapest;
}

void Scheme::to_ntt_form(uint64_t* words, const Coefficients& coefficients, uint32_t limbs,
                         uint32_t special_count) const {
  std::vector<uint32_t> limb_primes(limbs + special_count);
  std::iota(limb_primes.begin(), limb_primes.begin() + limbs, 0);
  std::iota(limb_primes.begin() + limbs, limb_primes.end(), top_limbs);
  uint64_t* word = words;
  for (const uint32_t prime : limb_primes) {
    const auto q = static_cast<int64_t>(primes[prime]);
    for (const int64_t coefficient : coefficients) {
      const int64_t residue = std::abs(coefficient) < q ? coefficient : coefficient % q;
      *word++ = residue + (residue < 0 ? q : 0);
    }
  }
  const mgpu::Stream stream = context.stream(0);
  const mgpu::Buffer<uint64_t> data(stream, std::span(words, word));
  plan.forward(stream, data, data, 1,
               {.limb_count = limbs + special_count, .limb_primes = limb_primes.data()});
  data.download({words, word});
}

}  // namespace bootstrap
