// Stage 2. Read as integers, the two polynomials give c0 + c1 s = m + I q, which then holds under
// every prime. I is about the sum of h uniform fractions, for a secret of weight h. A dense secret
// would make it hundreds, so we first switch to a sparse one.
#include "bootstrap.hpp"

namespace bootstrap {

// This is the only key that is encrypted under the sparse secret, and it has just two primes.
ModulusRaise::ModulusRaise(Setup& setup)
    : to_sparse_(setup.order_key(MGPU_KEY_NEW_SECRET, {.limb_count = 1, .special_count = 1},
                                 Setup::Secrets::kDenseToSparse)) {}

Ciphertexts ModulusRaise::operator()(const Ciphertexts& low) const {
  const Scheme& scheme = low.scheme();
  const Ciphertexts sparse(scheme, low.shares(), 1, low.scale);
  mgpu::ensure(
      mgpu_fhe_switch_secret(scheme.fhe, to_sparse_.get(), nullptr, sparse.batch(), low.batch()));

  Ciphertexts raised(scheme, low.shares(), scheme.top_limbs, low.scale);
  const auto options =
      mgpu::sized<mgpu_rns_options>({.flags = MGPU_RNS_NTT_FORM, .limb_count = raised.limbs()});
  raised.for_each_share([&](mgpu_stream* stream, uint32_t device, uint64_t count) {
    return mgpu_rns_mod_raise(scheme.plan, stream, raised.on(device), sparse.on(device),
                              MGPU_CONVENTION_DEFAULT, 2 * count, &options);
  });
  return raised;
}

}  // namespace bootstrap
