#include "fhe/scheme.hpp"

#include <algorithm>
#include <array>

namespace mgpu::fhe {

// Ternary secrets, classical attacks. To 2^15 these are the Homomorphic Encryption Standard's
// figures, and then those of OpenFHE's stdlatticeparms.cpp. Larger rings get no more.
u32 secure_modulus_bits(u32 log_n) {
  constexpr u32 kFirstLogN = 10;
  constexpr std::array<u32, 8> kBits = {27, 54, 109, 218, 438, 881, 1747, 3523};
  return log_n < kFirstLogN ? 0 : kBits[std::min<size_t>(log_n - kFirstLogN, kBits.size() - 1)];
}

Scheme::Scheme(const NttPlan& plan, const rns::Gadget& gadget, u64 plain_modulus)
    : own_(std::make_shared<const rns::KeySwitcher>(plan, gadget)), switchers_{{gadget, own_}} {
  if (plain_modulus != 0) bfv_.emplace(*own_, plain_modulus);
}

std::shared_ptr<const rns::KeySwitcher> Scheme::switcher(const rns::Gadget& gadget) const {
  const std::scoped_lock lock(mutex_);
  auto& found = switchers_[gadget];
  if (!found) found = std::make_shared<const rns::KeySwitcher>(own_->plan(), gadget);
  return found;
}

Key::Key(const Scheme& scheme, const u64* words, u32 kind, const rns::KeyFormat& format) {
  if (kind != MGPU_KEY_SECRET) {
    pairs_ = std::make_unique<rns::SwitchingKey>(scheme.switcher(format.gadget), format, words);
    return;
  }
  const rns::Basis& basis = scheme.basis();
  const u64 size = format.words(basis.log_n());
  const auto wipe = [size](u64* plain) {
    explicit_bzero(plain, size * sizeof(u64));
    delete[] plain;
  };
  const std::unique_ptr<u64[], decltype(wipe)> plain(new u64[size], wipe);
  for (u64 limb = 0; limb < format.limbs(); ++limb) {
    const rns::Field field(basis.moduli()[limb]);
    for (u64 i = basis.words(limb); i < basis.words(limb + 1); ++i)
      plain[i] = format.montgomery ? field.reduce(words[i], 0) : words[i];
  }
  secret_ = std::make_unique<Secret>(basis.plan().context(), plain.get(), size * sizeof(u64));
}

}  // namespace mgpu::fhe
