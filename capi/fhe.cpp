// Schemes and generators.
#include "capi/fhe.hpp"

#include <cmath>

#include "capi/keyswitch.hpp"
#include "capi/ntt.hpp"
#include "capi/structs.hpp"

using namespace mgpu;
using namespace mgpu::capi;

struct mgpu_random {
  std::shared_ptr<Context> context;
  fhe::Random random;
};

namespace {

void check_scheme(const mgpu_fhe_config& config) {
  require(config.scheme == MGPU_SCHEME_BFV || config.scheme == MGPU_SCHEME_CKKS, "scheme is ",
          config.scheme, ", but must be MGPU_SCHEME_BFV or MGPU_SCHEME_CKKS.");
  require(config.scheme == MGPU_SCHEME_BFV || config.plain_modulus == 0, "plain_modulus is ",
          config.plain_modulus, ", but CKKS has none; leave it 0.");
}

void require_secure(const Domain& domain) {
  const auto bits = static_cast<u32>(std::lround(rns::log2_of_product(domain.moduli)));
  const u32 limit = fhe::secure_modulus_bits(domain.log_n);
  require(bits <= limit, "The primes, special ones included, have ", bits,
          " bits, but 128-bit security allows ", limit, " at log_n ", domain.log_n,
          "; raise log_n, drop primes, or set MGPU_FHE_INSECURE.");
}

void check_plain_modulus(rns::Words ordinary, u64 t) {
  require(t >= 2 && t < pow2(60), "plain_modulus is ", t, ", but BFV takes 2 to 2^60 - 1.");
  for (const u64 q : ordinary) {
    require(t % q != 0, "plain_modulus is ", t, ", but must not be a multiple of the prime ", q,
            ".");
  }
  require_room(ordinary, t);
}

}  // namespace

fhe::Random& capi::generator_for(const mgpu_fhe& owner, mgpu_random* given) {
  return given != nullptr ? checked(*owner.context, given, "random").random : owner.random;
}

void capi::require_room(rns::Words moduli, u64 t) {
  u128 modulus = 1;
  for (size_t i = 0; i < moduli.size() && modulus <= t; ++i) modulus *= moduli[i];
  require(modulus > t, "plain_modulus is ", t, ", but must be below the product of the ",
          moduli.size(), " prime(s) of a ciphertext, ", static_cast<u64>(modulus), ".");
}

void capi::refuse_capture(Streams streams, const char* what) {
  if (std::ranges::any_of(streams, &Stream::capturing)) {
    fail(MGPU_ERROR_INVALID_STATE, "A stream is being captured, but ", what,
         "; call it outside the graph.");
  }
}

mgpu_status mgpu_fhe_create(const mgpu_ntt_plan* plan, const mgpu_fhe_config* config,
                            mgpu_fhe** fhe) {
  return traced(__func__, [&] {
    mgpu_fhe*& result = deref(fhe, "fhe");
    const mgpu_fhe_config given = read_struct(config, "config");
    require_flags(given.flags, MGPU_FHE_INSECURE, "config->flags");
    require_flags(given.reserved, 0, "config->reserved");
    const Domain& domain = plan_of(plan).domain();
    const u32 fewest = domain.moduli.size() > 1 ? 1 : 0;
    const rns::Gadget gadget =
        checked_gadget(domain, std::max(given.special_count, fewest), given.digit_size);
    check_scheme(given);
    if ((given.flags & MGPU_FHE_INSECURE) == 0) require_secure(domain);
    if (given.scheme == MGPU_SCHEME_BFV) {
      check_plain_modulus(std::span(domain.moduli).first(gadget.top_level), given.plain_modulus);
    }
    auto scheme = std::make_shared<const fhe::Scheme>(plan->plan, gadget, given.plain_modulus);
    result = new mgpu_fhe{plan->context, std::move(scheme), {plan->context, nullptr}};
  });
}

void mgpu_fhe_destroy(mgpu_fhe* fhe) { destroy(fhe); }

mgpu_status mgpu_random_create(mgpu_context* context, const uint8_t* seed, mgpu_random** random) {
  return guarded([&] {
    const std::shared_ptr<Context>& owner = checked(context, "context").context;
    mgpu_random*& result = deref(random, "random");
    result = new mgpu_random{owner, {owner, seed}};
  });
}

void mgpu_random_destroy(mgpu_random* random) { destroy(random); }
