// The party who has the secrets.
#pragma once

#include "ciphertexts.hpp"

namespace bootstrap {

// The slots of each ciphertext of a batch.
using Messages = std::vector<Slots>;

class Client {
 public:
  explicit Client(const Scheme& scheme);

  [[nodiscard]] Ciphertexts encrypt(const Messages& messages, uint32_t limbs) const;
  [[nodiscard]] Messages decrypt(const Ciphertexts& ciphertexts) const;

  [[nodiscard]] const mgpu_fhe_key* dense_secret() const { return dense_secret_; }
  [[nodiscard]] const mgpu_fhe_key* sparse_secret() const { return sparse_secret_; }

 private:
  const Scheme& scheme_;
  mgpu::FheKey dense_secret_;
  mgpu::FheKey sparse_secret_;  // a ciphertext is under it only for the raise
  mgpu::FheKey public_key_;
};

// Real and imaginary parts are uniform in [-1, 1].
Messages random_messages(const Scheme& scheme, uint64_t count);

// The largest distance between two corresponding slots.
double largest_error(const Messages& a, const Messages& b);

}  // namespace bootstrap
