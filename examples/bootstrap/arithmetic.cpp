#include "arithmetic.hpp"

#include <algorithm>
#include <limits>

namespace bootstrap {
namespace {

static_assert(std::numeric_limits<long double>::digits >= 64, "a long double must hold a prime");

// Appends the residues of the integer nearest to `value`, however large.
void append_residues(std::vector<uint64_t>& residues, double value, const Ciphertexts& under) {
  for (uint32_t limb = 0; limb < under.limbs(); ++limb) {
    const long double q = under.scheme().primes[limb];
    const long double residue = std::fmod(std::round(value), q);
    residues.push_back(static_cast<uint64_t>(residue < 0 ? residue + q : residue));
  }
}

// Room for what has `limbs` and `scale` before it is rescaled.
Ciphertexts rescaled(const Ciphertexts& like, uint32_t limbs, double scale) {
  return {like.scheme(), like.shares(), limbs - 1, scale / like.scheme().last_prime(limbs)};
}

}  // namespace

void add(const Ciphertexts& out, const Ciphertexts& a, const Ciphertexts& b) {
  const auto options = mgpu::sized<mgpu_rns_options>({.limb_count = out.limbs(),
                                                      .out_stride = out.stride(),
                                                      .a_stride = a.stride(),
                                                      .b_stride = b.stride()});
  out.for_each_share([&](mgpu_stream* stream, uint32_t device, uint64_t count) {
    return mgpu_rns_add(out.scheme().plan, stream, out.on(device), a.on(device), b.on(device),
                        2 * count, &options);
  });
}

void add_constant(const Ciphertexts& x, double constant) {
  std::vector<uint64_t> scalars;
  append_residues(scalars, constant * x.scale, x);
  // The strides pick the first polynomial of each ciphertext.
  const auto options = mgpu::sized<mgpu_rns_options>({.flags = MGPU_RNS_NTT_FORM,
                                                      .limb_count = x.limbs(),
                                                      .out_stride = 2 * x.stride(),
                                                      .a_stride = 2 * x.stride()});
  x.for_each_share([&](mgpu_stream* stream, uint32_t device, uint64_t count) {
    return mgpu_rns_add_scalar(x.scheme().plan, stream, x.on(device), x.on(device), scalars.data(),
                               count, &options);
  });
}

Ciphertexts weighted_sum(const std::vector<Ciphertexts>& terms, std::span<const double> weights,
                         uint32_t limbs, double scale) {
  Ciphertexts out(terms[0].scheme(), terms[0].shares(), limbs, scale);
  std::vector<uint64_t> scalars;
  std::vector<uint64_t> strides;
  for (size_t i = 0; i < weights.size(); ++i) {
    append_residues(scalars, weights[i] * scale / terms[i].scale, out);
    strides.push_back(terms[i].stride());
  }
  const auto options = mgpu::sized<mgpu_rns_options>({.limb_count = limbs});
  out.for_each_share([&](mgpu_stream* stream, uint32_t device, uint64_t count) {
    std::vector<const uint64_t*> parts;
    for (size_t i = 0; i < weights.size(); ++i) parts.push_back(terms[i].on(device));
    const auto sum = mgpu::sized<mgpu_rns_terms>({.count = static_cast<uint32_t>(weights.size()),
                                                  .a = parts.data(),
                                                  .a_strides = strides.data(),
                                                  .scalars = scalars.data()});
    return mgpu_rns_sum_of_products(out.scheme().plan, stream, out.on(device), &sum, 2 * count,
                                    &options);
  });
  return out;
}

Ciphertexts rescale(const Ciphertexts& x) {
  Ciphertexts out = rescaled(x, x.limbs(), x.scale);
  const auto options = mgpu::sized<mgpu_rns_options>(
      {.flags = MGPU_RNS_NTT_FORM, .limb_count = x.limbs(), .a_stride = x.stride()});
  out.for_each_share([&](mgpu_stream* stream, uint32_t device, uint64_t count) {
    return mgpu_rns_rescale(x.scheme().plan, stream, out.on(device), x.on(device), 2 * count,
                            &options);
  });
  return out;
}

Ciphertexts tensor(const Ciphertexts& a, const Ciphertexts& b, const Ciphertexts& addend) {
  const uint32_t limbs = addend.limbs();
  Ciphertexts out(a.scheme(), a.shares(), limbs, addend.scale, 3);
  mgpu::ensure(mgpu_fhe_multiply_add(a.scheme().fhe, nullptr, nullptr, out.batch(),
                                     a.with_limbs(limbs).batch(), b.with_limbs(limbs).batch(),
                                     addend.batch(), 0));
  return out;
}

Multiplier::Multiplier(Setup& setup, const std::vector<uint32_t>& key_limbs) {
  const Scheme& scheme = setup.scheme();
  for (const uint32_t limbs : key_limbs) {
    // The rescale divides the switch's noise too.
    const double spare_bits = kRotationSpareBits + scheme.bits(limbs - 1, limbs);
    keys_.emplace(
        limbs, setup.order_key(MGPU_KEY_RELINEARIZATION, scheme.cheapest_key(limbs, spare_bits)));
  }
}

const mgpu_fhe_key* Multiplier::key(uint32_t limbs) const {
  const auto lowest = keys_.lower_bound(limbs);
  if (lowest == keys_.end()) throw std::invalid_argument("No key reaches a product's level.");
  return lowest->second.get();
}

Ciphertexts Multiplier::operator()(const Ciphertexts& a, const Ciphertexts& b) const {
  const uint32_t limbs = std::min(a.limbs(), b.limbs());
  Ciphertexts out = rescaled(a, limbs, a.scale * b.scale);
  mgpu::ensure(mgpu_fhe_multiply(a.scheme().fhe, key(limbs), nullptr, out.batch(),
                                 a.with_limbs(limbs).batch(), b.with_limbs(limbs).batch(),
                                 MGPU_FHE_RESCALE));
  return out;
}

Ciphertexts Multiplier::operator()(const Ciphertexts& a, const Ciphertexts& b,
                                   const Ciphertexts& addend) const {
  const uint32_t limbs = addend.limbs();
  Ciphertexts out = rescaled(a, limbs, addend.scale);
  mgpu::ensure(mgpu_fhe_multiply_add(a.scheme().fhe, key(limbs), nullptr, out.batch(),
                                     a.with_limbs(limbs).batch(), b.with_limbs(limbs).batch(),
                                     addend.batch(), MGPU_FHE_RESCALE));
  return out;
}

Unit::Unit(const Scheme& scheme, Complex value, uint32_t limbs) {
  std::vector<uint64_t> words(limbs * scheme.n());
  const Slots slots(scheme.encoder.slot_count(), value);
  scheme.to_ntt_form(words.data(), scheme.encoder.encode(slots, 1), limbs);
  for (uint32_t device = 0; device < scheme.context.device_count(); ++device) {
    copies_.emplace_back(scheme.context.stream(device), words);
  }
}

void sum_with_units(const Ciphertexts& out, const Ciphertexts& a, const Unit& u,
                    const Ciphertexts& b, const Unit& v) {
  const auto options = mgpu::sized<mgpu_rns_options>(
      {.flags = MGPU_RNS_BROADCAST, .limb_count = out.limbs(), .out_stride = out.stride()});
  const uint64_t strides[] = {a.stride(), b.stride()};
  out.for_each_share([&](mgpu_stream* stream, uint32_t device, uint64_t count) {
    const uint64_t* parts[] = {a.on(device), b.on(device)};
    const uint64_t* units[] = {u.on(device), v.on(device)};
    const auto sum =
        mgpu::sized<mgpu_rns_terms>({.count = 2, .a = parts, .a_strides = strides, .b = units});
    return mgpu_rns_sum_of_products(out.scheme().plan, stream, out.on(device), &sum, 2 * count,
                                    &options);
  });
}

}  // namespace bootstrap
