// A scheme's parameters, and keys that were checked against them.
#pragma once

#include <mgpu/fhe.h>

#include <optional>

#include "fhe/bfv.hpp"
#include "fhe/secret.hpp"

namespace mgpu::fhe {

// The most bits that all primes together may have at 128-bit security; 0 if none are safe.
u32 secure_modulus_bits(u32 log_n);

// Immutable.
class Scheme {
 public:
  // Blocking.
  Scheme(const NttPlan& plan, const mgpu_fhe_config& config);
  Scheme(const Scheme&) = delete;
  Scheme& operator=(const Scheme&) = delete;
  ~Scheme() = default;

  [[nodiscard]] const rns::Switcher& switcher() const { return switcher_; }
  // Null for CKKS.
  [[nodiscard]] const Bfv* bfv() const { return bfv_ ? &*bfv_ : nullptr; }
  [[nodiscard]] bool ntt_form() const { return !bfv_; }

  // Both refuse a kind that is no MGPU_KEY_*.
  [[nodiscard]] u32 key_polynomials(u32 kind) const;
  void check_galois_element(u32 kind, u64 element) const;

 private:
  rns::Switcher switcher_;
  std::optional<Bfv> bfv_;
};

// Immutable.
class Key {
 public:
  // Blocking.
  Key(std::shared_ptr<const Scheme> scheme, const u64* words, u64 word_count, u32 kind,
      u64 galois_element);

  // Refuses a key of another kind or scheme.
  void require_kind(const Scheme& scheme, u32 kind, const char* name) const;

  [[nodiscard]] u64 galois_element() const { return galois_element_; }
  // Of a key that is not secret.
  [[nodiscard]] const rns::Resident& pairs() const { return pairs_; }
  // Of one that is, as a polynomial that serves a whole batch.
  [[nodiscard]] rns::ConstPolys secret_on(const Stream& stream) const;

 private:
  std::shared_ptr<const Scheme> scheme_;
  u32 kind_;
  u64 galois_element_;
  rns::Resident pairs_;
  std::unique_ptr<const Secret> secret_;
};

// Blocking. The arguments are those of mgpu_fhe_generate_key.
void generate_key(const Scheme& scheme, Random& random, Stream& stream, u64* words, u64 word_count,
                  u32 kind, u64 galois_element, const Key* secret);

}  // namespace mgpu::fhe
