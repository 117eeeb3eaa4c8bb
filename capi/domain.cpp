// From an mgpu_ntt_config to a Domain: the named fields, and each library's roots and shifts.
#include <algorithm>
#include <array>

#include "base/bits.hpp"
#include "capi/arguments.hpp"
#include "math/goldilocks.hpp"
#include "math/primes.hpp"
#include "math/residues.hpp"

namespace mgpu::capi {
namespace {

struct NamedField {
  u32 element_bytes;
  Uint256 q;
  u64 generator;       // the smallest
  u64 nonresidue = 0;  // of its usual extensions, if it has any
};

constexpr u64 kBabyBear = 0x78000001;

// In the order of MGPU_FIELD_*, from 1.
constexpr std::array<NamedField, 9> kFields = {{
    {4, widen(kBabyBear), 31, 11},
    {4, widen(0x7f000001), 3, 3},
    {8, widen(Goldilocks::kModulus), 7, 7},
    {32, {{0x43e1f593f0000001, 0x2833e84879b97091, 0xb85045b68181585d, 0x30644e72e131a029}}, 5},
    {32, {{0xffffffff00000001, 0x53bda402fffe5bfe, 0x3339d80809a1d805, 0x73eda753299d7d48}}, 7},
    {32, {{0x0a11800000000001, 0x59aa76fed0000001, 0x60b44d1e5c37b001, 0x12ab655e9a2ca556}}, 22},
    {32, {{0x992d30ed00000001, 0x224698fc094cf91b, 0, 0x4000000000000000}}, 5},
    {32, {{0x8c46eb2100000001, 0x224698fc0994a8dd, 0, 0x4000000000000000}}, 5},
    {32, {{1, 0, 0, 0x0800000000000011}}, 3},
}};

constexpr u64 kPlonky2Generator = 14293326489335486720U;
constexpr u64 kSpparkBabyBearRoot = 137;  // of order 2^27
constexpr u32 kBabyBearTwoAdicity = 27;
constexpr u64 kSpparkBabyBearShift = 3;

const NamedField* find_named(const Uint256& q) {
  const auto* found = std::ranges::find(kFields, q, &NamedField::q);
  return found == kFields.end() ? nullptr : found;
}

// The named field's prime, or else the one in `words`. `name` is printed in parts.
template <class... Name>
Uint256 checked_prime(u32 field, const u64* words, u32 element_bytes, const Name&... name) {
  if (field != MGPU_FIELD_CUSTOM) return kFields.at(field - 1).q;
  Uint256 q{};
  std::copy_n(words, divide_up(element_bytes, sizeof(u64)), q.words);
  const u32 most_bits = std::min(8 * element_bytes, 255U);
  require(bit_width(q) <= most_bits, name..., " is ", q, ", but elements of ", element_bytes,
          " bytes need a prime below 2^", most_bits, ".");
  require(q != widen(2) && (find_named(q) != nullptr || is_prime(q)), name..., " is ", q,
          ", which is not an odd prime; mgpu_find_primes finds some.");
  return q;
}

// Works out one prime's root and shift.
class Resolver {
 public:
  Resolver(const mgpu_ntt_config& config, u32 element_bytes, u32 index)
      : config_(config),
        words_(element_bytes == sizeof(Uint256) ? 4 : 1),
        index_(index),
        log_order_(config.log_n + (config.ring == MGPU_NEGACYCLIC ? 1 : 0)),
        q_(checked_modulus(element_bytes)),
        ring_(q_) {}

  void append_to(Domain& domain) const {
    const Uint256 w = root();
    domain.add_prime(q_, w, shift());
  }

 private:
  [[nodiscard]] Uint256 read(const u64* values) const {
    Uint256 x{};
    std::copy_n(values + size_t{index_} * words_, words_, x.words);
    return x;
  }

  [[nodiscard]] Uint256 read_unit(const char* name, const u64* values) const {
    const Uint256 x = read(values);
    require(x != widen(0) && x < q_, name, "[", index_, "] is ", x,
            ", but must be above 0 and below its modulus ", q_, ".");
    return x;
  }

  [[nodiscard]] Uint256 checked_modulus(u32 element_bytes) const {
    const u64* words = config_.moduli != nullptr ? config_.moduli + index_ * words_ : nullptr;
    const Uint256 q = checked_prime(config_.field, words, element_bytes, "moduli[", index_, "]");
    require(trailing_zeros(q - 1) >= log_order_, "moduli[", index_, "] is ", q,
            ", which has no root of unity of order 2^", log_order_,
            "; use a smaller log_n, or a prime that is 1 modulo 2^", log_order_, ".");
    return q;
  }

  [[nodiscard]] bool is_sppark_babybear() const {
    return config_.generators == nullptr && config_.preset == MGPU_PRESET_SPPARK &&
           q_ == widen(kBabyBear);
  }

  [[nodiscard]] Uint256 generator() const {
    if (config_.generators != nullptr) return read_unit("generators", config_.generators);
    if (config_.preset == MGPU_PRESET_PLONKY2 && q_ == widen(Goldilocks::kModulus)) {
      return widen(kPlonky2Generator);
    }
    if (const NamedField* named = find_named(q_)) return widen(named->generator);
    require(bit_width(q_) <= 64, "moduli[", index_, "] is ", q_,
            ", whose generator is not known; give its generator, or its root and any shift.");
    return widen(smallest_primitive_root(q_.words[0]));
  }

  [[nodiscard]] Uint256 root() const {
    if (config_.roots != nullptr) {
      const Uint256 given = read_unit("roots", config_.roots);
      require(has_order(ring_, given, log_order_), "roots[", index_, "] is ", given,
              ", whose order modulo ", q_, " is not 2^", log_order_,
              "; a cyclic plan needs order N, a negacyclic one 2N.");
      return given;
    }
    const bool smallest =
        config_.preset == MGPU_PRESET_SEAL ||
        (config_.preset == MGPU_PRESET_DEFAULT && config_.ring == MGPU_NEGACYCLIC);
    if (smallest && config_.generators == nullptr) return smallest_root(q_, log_order_);
    if (is_sppark_babybear()) {
      return ring_.power(widen(kSpparkBabyBearRoot), pow2(kBabyBearTwoAdicity - log_order_));
    }
    const Uint256 g = generator();
    const Uint256 derived = ring_.power(g, (q_ - 1) >> log_order_);
    require(has_order(ring_, derived, log_order_), "generators[", index_, "] is ", g,
            ", which is a square modulo ", q_, " and so gives no root of order 2^", log_order_,
            "; give a primitive root.");
    return derived;
  }

  [[nodiscard]] Uint256 shift() const {
    if (config_.shifts != nullptr) return read_unit("shifts", config_.shifts);
    if (config_.coset == 0) return widen(1);
    return is_sppark_babybear() ? widen(kSpparkBabyBearShift) : generator();
  }

  const mgpu_ntt_config& config_;
  u32 words_;
  u32 index_;
  u32 log_order_;
  Uint256 q_;
  Residues<Uint256> ring_;
};

u32 resolve_element_bytes(u32 field, u32 given) {
  require(field <= kFields.size(), "field is ", field, ", which is no MGPU_FIELD_*.");
  const bool named = field != MGPU_FIELD_CUSTOM;
  const u32 usual = named ? kFields.at(field - 1).element_bytes : sizeof(u64);
  if (given == 0) return usual;
  check_element_bytes(given);
  require(!named || given >= usual, "element_bytes is ", given, ", but field ", field, " needs ",
          usual, ".");
  return given;
}

}  // namespace

PrimeField resolve_prime_field(u32 field, const u64* modulus, u32 element_bytes) {
  element_bytes = resolve_element_bytes(field, element_bytes);
  require((field == MGPU_FIELD_CUSTOM) == (modulus != nullptr), "field is ", field,
          " and modulus is ", modulus != nullptr ? "given" : "NULL", "; give one or the other.");
  const Uint256 q = checked_prime(field, modulus, element_bytes, "modulus");
  const NamedField* named = find_named(q);
  return {q, element_bytes, named != nullptr ? named->nonresidue : 0};
}

bool has_order(const Residues<Uint256>& ring, const Uint256& root, u32 log_order) {
  if (log_order == 0) return root == widen(1);
  return ring.power(root, pow2(log_order - 1)) == ring.minus_one();
}

Domain resolve_domain(const mgpu_ntt_config& config) {
  require(config.log_n <= kMaxLogN, "log_n is ", config.log_n, ", but the limit is ", kMaxLogN,
          "; give the logarithm of N, not N.");
  require(config.ring <= MGPU_NEGACYCLIC, "ring is ", config.ring,
          ", but must be MGPU_CYCLIC or MGPU_NEGACYCLIC.");
  const u32 element_bytes = resolve_element_bytes(config.field, config.element_bytes);
  require(config.preset <= MGPU_PRESET_SPPARK, "preset is ", config.preset,
          ", which is no MGPU_PRESET_*.");
  if (config.field == MGPU_FIELD_CUSTOM) {
    require(config.moduli != nullptr, "moduli is NULL; give the primes, or name a field.");
    require(config.modulus_count >= 1 && config.modulus_count <= kMaxModuli, "modulus_count is ",
            config.modulus_count, ", but must be 1 to ", kMaxModuli, ".");
  } else {
    require(config.moduli == nullptr && config.modulus_count <= 1, "field is ", config.field,
            ", and moduli are given too; give one or the other.");
  }

  Domain domain = {config.log_n, config.ring, element_bytes};
  for (u32 i = 0; i < std::max(config.modulus_count, 1U); ++i) {
    Resolver(config, domain.element_bytes, i).append_to(domain);
  }
  return domain;
}

}  // namespace mgpu::capi
