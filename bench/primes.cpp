#include "bench/primes.hpp"

#include "base/error.hpp"
#include "base/text.hpp"
#include "bench/suite.hpp"
#include "tests/oracle/reference.hpp"

namespace mgpu::bench {
namespace {

const std::map<std::string, u32> kFields = {
    {"babybear", MGPU_FIELD_BABYBEAR},     {"koalabear", MGPU_FIELD_KOALABEAR},
    {"goldilocks", MGPU_FIELD_GOLDILOCKS}, {"bn254", MGPU_FIELD_BN254},
    {"bls12_381", MGPU_FIELD_BLS12_381},   {"bls12_377", MGPU_FIELD_BLS12_377},
    {"pasta_fp", MGPU_FIELD_PASTA_FP},     {"pasta_fq", MGPU_FIELD_PASTA_FQ},
    {"stark252", MGPU_FIELD_STARK252}};

u32 words_of(const mgpu_ntt_plan_info& plan) { return (plan.element_bytes + 7) / 8; }

}  // namespace

Primes::Primes(const std::string& name, u32 log_n, u32 count) : log_n_(log_n) {
  if (kFields.contains(name)) {
    field_ = kFields.at(name);
    return;
  }
  if (name.starts_with("near")) {
    std::array<u64, 2> last;  // below the power of two, and above it
    last.fill(u64{1} << parse_number(name.substr(4), log_n + 12, 63));
    for (u32 limb = 0; limb < count; ++limb) {
      const int side = limb % 2 == 0 ? -1 : 1;
      moduli_.push_back(last[limb % 2] =
                            oracle::prime_from(last[limb % 2] + side, side, log_n + 1));
    }
    return;
  }
  require(name.starts_with('q') || name.starts_with('w'), "'", name,
          "' is neither a width, as q60, nor a field, as goldilocks");
  const std::vector<std::string> parts = split(name.substr(1), '+');
  std::vector<u32> widths;
  for (u32 limb = 0; limb < count; ++limb) {
    widths.push_back(parse_number(parts[limb % parts.size()], 2, 64));
  }
  std::map<u32, std::vector<u64>> unused;  // by width, smallest first
  for (const u32 bits : widths) {
    std::vector<u64>& primes = unused[bits];
    if (primes.empty()) {
      primes.resize(std::ranges::count(widths, bits));
      ensure(mgpu_find_primes(primes.data(), primes.size(), bits, log_n));
      std::ranges::reverse(primes);
    }
    moduli_.push_back(primes.back());
    primes.pop_back();
  }
  element_bytes_ = name.starts_with('q') && std::ranges::max(widths) <= 32 ? 4 : 8;
}

mgpu_ntt_config Primes::config() const {
  return {.struct_size = sizeof(mgpu_ntt_config),
          .log_n = log_n_,
          .ring = moduli_.empty() ? u32{MGPU_CYCLIC} : u32{MGPU_NEGACYCLIC},
          .field = field_,
          .moduli = moduli_.empty() ? nullptr : moduli_.data(),
          .modulus_count = static_cast<u32>(moduli_.size()),
          .element_bytes = element_bytes_};
}

Domain domain_of(const mgpu_ntt_plan_info& plan, u64 limb) {
  return {plan.element_bytes,
          plan.log_n,
          plan.ring == MGPU_NEGACYCLIC,
          plan.moduli + limb * words_of(plan),
          plan.roots + limb * words_of(plan),
          plan.shifts + limb * words_of(plan)};
}

RandomData random_data(const mgpu_ntt_plan_info& plan) {
  RandomData data = {plan.element_bytes, plan.log_n, plan.modulus_count};
  for (u32 limb = 0; limb < data.limbs; ++limb) {
    data.tops.at(limb) = domain_of(plan, limb).modulus[words_of(plan) - 1];
  }
  return data;
}

}  // namespace mgpu::bench
