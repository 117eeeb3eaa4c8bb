#include "capi/keyswitch.hpp"

#include <algorithm>

#include "base/error.hpp"
#include "capi/guard.hpp"

namespace mgpu::capi {

constexpr u32 kMaxSwitchingPrimes = 128;
constexpr u32 kMaxSwitchingLogN = 20;

void require_negacyclic(const Domain& domain, const char* what) {
  const size_t words = domain.shifts.size() / domain.primes.size();
  bool plain = domain.ring == MGPU_NEGACYCLIC;
  for (size_t i = 0; i < domain.shifts.size(); ++i) {
    plain = plain && domain.shifts[i] == (i % words == 0 ? 1 : 0);
  }
  require(plain, "The plan is cyclic or has a coset, but ", what,
          " works modulo X^N + 1; make it MGPU_NEGACYCLIC, without shifts.");
}

void require_galois_element(u64 element, u32 log_n) {
  require(element % 2 == 1 && element < pow2(log_n + 1), "galois_element is ", element,
          ", but must be odd and below 2N, ", pow2(log_n + 1), ".");
}

void require_distinct(rns::Words primes, const char* name) {
  for (auto prime = primes.begin(); prime != primes.end(); ++prime) {
    require(std::find(primes.begin(), prime, *prime) == prime, "The prime ", *prime,
            " occurs twice in ", name, "; the primes of a residue number system are distinct.");
  }
}

void require_convention(u32 convention) {
  require(convention <= MGPU_CONVENTION_OPENFHE, "convention is ", convention,
          ", but must be an MGPU_CONVENTION_*.");
}

const char* convention_name(u32 convention) {
  return std::array{"the default", "Lattigo's", "OpenFHE's"}[convention];
}

rns::Gadget checked_gadget(const Domain& domain, u32 special_count, u32 digit_size) {
  require(domain.element_bytes == sizeof(u64), "The plan's elements have ", domain.element_bytes,
          " bytes, but key switching needs 8.");
  require_negacyclic(domain, "key switching");
  require(domain.log_n >= 1 && domain.log_n <= kMaxSwitchingLogN, "The plan's log_n is ",
          domain.log_n, ", but key switching takes 1 to ", kMaxSwitchingLogN, ".");
  require(domain.moduli.size() <= kMaxSwitchingPrimes, "The plan has ", domain.moduli.size(),
          " primes, but key switching takes at most ", kMaxSwitchingPrimes, ".");
  require(special_count < domain.moduli.size(), "special_count is ", special_count,
          ", but the plan has ", domain.moduli.size(), " prime(s), of which one must be ordinary.");
  for (const u64 q : domain.moduli) {
    require(q < pow2(rns::kMaxSwitchingBits), "The plan has the prime ", q,
            ", but key switching takes at most ", rns::kMaxSwitchingBits, " bits.");
  }
  require_distinct(domain.moduli, "the plan");
  const u32 ordinary = domain.moduli.size() - special_count;
  return {ordinary, special_count,
          std::clamp(digit_size != 0 ? digit_size : special_count, 1U, ordinary)};
}

rns::KeyFormat checked_format(const Domain& domain, rns::Gadget gadget,
                              const mgpu_key_config& config) {
  require_flags(config.flags, MGPU_RNS_MONTGOMERY, "config->flags");
  require_convention(config.convention);
  if (config.galois_element != 0) require_galois_element(config.galois_element, domain.log_n);
  gadget.convention = config.convention;
  const u32 level = checked_level(gadget.top_level, config.limb_count, "config");
  return {gadget, level, 2 * gadget.digits(level), config.flags != 0, config.galois_element};
}

u32 checked_level(u32 top_level, u32 limb_count, std::string_view name) {
  require(limb_count <= top_level, name, " has limb_count ", limb_count, ", but only ", top_level,
          " prime(s) are not special.");
  return limb_count != 0 ? limb_count : top_level;
}

void require_serves(u32 own_level, u32 level, std::string_view name) {
  require(level <= own_level, name, " was made for up to ", own_level,
          " limb(s), but this call has ", level,
          "; drop limbs, or make it with a larger limb_count.");
}

void check_key_size(const Domain& domain, const rns::KeyFormat& format, const u64* words,
                    u64 word_count, const char* what) {
  require(words != nullptr, "words is NULL; pass host memory for the ", what, ".");
  require(word_count == format.words(domain.log_n), "word_count is ", word_count, ", but this ",
          what, " has ", format.words(domain.log_n), ": ", format.polynomials, " polynomial(s) of ",
          format.limbs(), " limbs of ", pow2(domain.log_n), ".");
}

void check_key(const Domain& domain, const rns::KeyFormat& format, const u64* words, u64 word_count,
               const char* what) {
  check_key_size(domain, format, words, word_count, what);
  const rns::LimbMap map = {format.level, format.gadget.top_level - format.level};
  const u64 n = pow2(domain.log_n);
  for (u64 limb = 0; limb * n < word_count; ++limb) {
    const u64 q = domain.moduli[map.prime(limb % format.limbs())];
    require(std::ranges::max(rns::Words(words + limb * n, n)) < q, "Limb ", limb, " of the ", what,
            " has a word that is not below its prime, ", q, "; the ", what,
            " was made for other parameters, or is laid out differently.");
  }
}

}  // namespace mgpu::capi
