// A scheme's parameters, and its keys.
#pragma once

#include <mgpu/fhe.h>

#include <map>
#include <mutex>
#include <optional>

#include "fhe/bfv.hpp"
#include "fhe/secret.hpp"
#include "rns/keyswitch/keyswitch.hpp"

namespace mgpu::fhe {

// The most bits that all primes together may have at 128-bit security; 0 if none are safe.
u32 secure_modulus_bits(u32 log_n);

// Thread-safe.
class Scheme {
 public:
  // Blocking. The plaintext modulus is BFV's, or 0 for CKKS.
  Scheme(const NttPlan& plan, const rns::Gadget& gadget, u64 plain_modulus);

  // With all of the plan's primes.
  [[nodiscard]] const rns::Basis& basis() const { return *own_; }
  // Blocking the first time. Keys with one gadget share it.
  [[nodiscard]] std::shared_ptr<const rns::KeySwitcher> switcher(const rns::Gadget& gadget) const;
  // Null for CKKS.
  [[nodiscard]] const Bfv* bfv() const { return bfv_ ? &*bfv_ : nullptr; }
  [[nodiscard]] bool ntt_form() const { return !bfv_; }

 private:
  std::shared_ptr<const rns::KeySwitcher> own_;
  std::optional<Bfv> bfv_;
  mutable std::mutex mutex_;
  mutable std::map<rns::Gadget, std::shared_ptr<const rns::KeySwitcher>> switchers_;
};

// Immutable.
class Key {
 public:
  // Blocking. `kind` is an MGPU_KEY_*.
  Key(const Scheme& scheme, const u64* words, u32 kind, const rns::KeyFormat& format);

  // Of a key that is not secret.
  [[nodiscard]] const rns::SwitchingKey& pairs() const { return *pairs_; }
  // Of one that is, as a polynomial that serves a whole batch.
  [[nodiscard]] ConstPolys secret_on(const Stream& stream) const {
    return {secret_->on(stream), 0};
  }

 private:
  std::unique_ptr<const rns::SwitchingKey> pairs_;
  std::unique_ptr<const Secret> secret_;
};

// As in mgpu_fhe_generate_switching_key, for any kind.
struct KeyRequest {
  u32 kind;
  rns::KeyFormat format;
  const Key* secret;
  const Key* old_secret;
};
// Blocking.
void generate_key(const Scheme& scheme, Random& random, Stream& stream, u64* words,
                  const KeyRequest& request);

}  // namespace mgpu::fhe
