#include "client.hpp"

#include <random>

namespace bootstrap {
namespace {

mgpu::FheKey generate(const Scheme& scheme, uint32_t kind, const mgpu_fhe_key* secret = nullptr) {
  return {scheme.fhe, scheme.fhe.generate_key(scheme.context.stream(0), kind, secret), kind};
}

// libmgpu draws only dense secrets, but it loads any.
mgpu::FheKey generate_sparse_secret(const Scheme& scheme) {
  std::random_device entropy("/dev/urandom");
  Coefficients secret(scheme.n());
  for (uint32_t weight = 0; weight < scheme.parameters.sparse_weight;) {
    int64_t& coefficient = secret[entropy() % scheme.n()];
    if (coefficient != 0) continue;
    coefficient = entropy() % 2 == 0 ? 1 : -1;
    ++weight;
  }
  std::vector<uint64_t> words(scheme.primes.size() * scheme.n());
  scheme.to_ntt_form(words.data(), secret, scheme.primes.size());
  return {scheme.fhe, words, MGPU_KEY_SECRET};
}

}  // namespace

Client::Client(const Scheme& scheme)
    : scheme_(scheme),
      dense_secret_(generate(scheme, MGPU_KEY_SECRET)),
      sparse_secret_(generate_sparse_secret(scheme)),
      public_key_(generate(scheme, MGPU_KEY_PUBLIC, dense_secret_)) {}

Ciphertexts Client::encrypt(const Messages& messages, uint32_t limbs) const {
  Ciphertexts out(scheme_, even_shares(scheme_, messages.size()), limbs, scheme_.scale());
  std::vector<uint64_t> words(messages.size() * limbs * scheme_.n());
  for (size_t i = 0; i < messages.size(); ++i) {
    scheme_.to_ntt_form(&words[i * limbs * scheme_.n()],
                        scheme_.encoder.encode(messages[i], out.scale), limbs);
  }
  const auto plaintexts = mgpu::sized<mgpu_fhe_batch>(
      {.limb_count = limbs, .count = messages.size(), .host = words.data()});
  mgpu::ensure(
      mgpu_fhe_encrypt(scheme_.fhe, public_key_, nullptr, nullptr, out.batch(), &plaintexts));
  return out;
}

// The bottom prime alone holds a message, which spares us the Chinese remainder theorem.
Messages Client::decrypt(const Ciphertexts& ciphertexts) const {
  const Ciphertexts plaintexts(scheme_, ciphertexts.shares(), 1, ciphertexts.scale, 1);
  mgpu::ensure(mgpu_fhe_decrypt(scheme_.fhe, dense_secret_, nullptr, plaintexts.batch(),
                                ciphertexts.with_limbs(1).batch()));
  plaintexts.for_each_share([&](mgpu_stream* stream, uint32_t device, uint64_t count) {
    const auto options = mgpu::sized<mgpu_ntt_options>({.limb_count = 1});
    uint64_t* data = plaintexts.on(device);
    return mgpu_ntt_inverse(scheme_.plan, stream, data, data, count, &options);
  });
  const uint64_t q = scheme_.primes[0];
  Messages messages;
  Coefficients coefficients;
  for (const uint64_t residue : plaintexts.download()) {
    coefficients.push_back(static_cast<int64_t>(residue > q / 2 ? residue - q : residue));
    if (coefficients.size() < scheme_.n()) continue;
    messages.push_back(scheme_.encoder.decode(coefficients, ciphertexts.scale));
    coefficients.clear();
  }
  return messages;
}

Messages random_messages(const Scheme& scheme, uint64_t count) {
  std::mt19937_64 generator(std::random_device{}());
  std::uniform_real_distribution<double> uniform(-1, 1);
  Messages messages(count, Slots(scheme.encoder.slot_count()));
  for (Slots& slots : messages) {
    for (Complex& slot : slots) slot = {uniform(generator), uniform(generator)};
  }
  return messages;
}

double largest_error(const Messages& a, const Messages& b) {
  double largest = 0;
  for (size_t i = 0; i < a.size(); ++i) {
    for (size_t j = 0; j < a[i].size(); ++j) largest = std::max(largest, abs(a[i][j] - b[i][j]));
  }
  return largest;
}

}  // namespace bootstrap
