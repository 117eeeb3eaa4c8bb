#include <mgpu/rns.h>

#include "capi/keyswitch.hpp"
#include "capi/ntt.hpp"
#include "capi/rns_call.hpp"
#include "math/primes.hpp"
#include "rns/conversion.hpp"
#include "rns/lift.hpp"

using namespace mgpu;
using namespace mgpu::capi;

struct mgpu_rns_converter {
  std::shared_ptr<Context> context;
  u64 to_count;
  u64 from_count;
  rns::Conversions conversion;
  rns::Resident table;
};

namespace {

using rns::Combination;
using rns::Multiplier;

constexpr u32 kMaxConverterPrimes = 1024;
constexpr u32 kMaxTerms = 65536;

void require_words(const Domain& domain, const char* what) {
  require(domain.element_bytes == sizeof(u64), "The plan's elements have ", domain.element_bytes,
          " bytes, but ", what, " needs 8.");
}

rns::Words checked_scalars(const Domain& domain, std::span<const u32> primes, const u64* scalars,
                           u64 sets = 1) {
  require(scalars != nullptr, "scalars is NULL; pass a host array with a scalar for each limb.");
  const size_t words = domain.moduli.size() / domain.primes.size();
  for (size_t i = 0; i < sets * primes.size(); ++i) {
    const Uint256& q = domain.primes[primes[i % primes.size()]].q;
    Uint256 scalar{};
    std::copy_n(scalars + i * words, words, scalar.words);
    require(scalar < q, "scalars[", i, "] is ", scalar, ", but must be below its limb's prime, ", q,
            ".");
  }
  return {scalars, sets * primes.size() * words};
}

void check_prime_list(rns::Words primes, const char* name) {
  require(!primes.empty() && primes.size() <= kMaxConverterPrimes, name, "_count is ",
          primes.size(), ", but must be 1 to ", kMaxConverterPrimes, ".");
  for (const u64 q : primes) {
    require(q != 2 && is_prime(q), name, " has ", q, ", which is not an odd prime.");
  }
}

// `b` is the factor or the scalars if there is a multiplier, and the term then is `out`. But
// scalars that are to be added multiply nothing.
mgpu_status run_pointwise(const char* name, Multiplier multiplier, Combination combination,
                          const mgpu_ntt_plan* plan, mgpu_stream* stream, void* out, const void* a,
                          const void* b, u64 batch, const mgpu_rns_options* options) {
  return traced(name, [&] {
    const RnsCall call(plan, "plan", stream, batch, options);
    const Domain& domain = plan->plan.domain();
    const std::vector<u32> primes = call.primes(domain);
    const bool scales = multiplier == Multiplier::kScalar;
    const rns::Words scalars =
        scales ? checked_scalars(domain, primes, static_cast<const u64*>(b)) : rns::Words();
    if (batch == 0) return;
    const u64 size = primes.size() << domain.log_n;
    const bool has_b = !scales && combination != Combination::kNegate;
    const RnsOperands data = call.operands(domain.element_bytes, out, size, a, size,
                                           has_b ? std::optional(b) : std::nullopt);
    data.out.require_same_or_apart(data.a);
    visit_word(domain.element_bytes, [&]<class Word>() {
      rns::Formula<Word> formula = {.out = data.out.as<Word>(),
                                    .a = data.a.as<const Word>(),
                                    .multiplier = multiplier,
                                    .scalars = scalars,
                                    .combination = combination};
      (multiplier == Multiplier::kPlain ? formula.factor : formula.term) = data.b.as<const Word>();
      if (formula.factor && combination == Combination::kAdd) formula.term = formula.out;
      if (formula.factor && call.has(MGPU_RNS_MONTGOMERY))
        formula.multiplier = Multiplier::kMontgomery;
      if (scales && combination == Combination::kAdd) {
        formula.multiplier = Multiplier::kNone;
        formula.constant =
            call.has(MGPU_RNS_NTT_FORM) ? rns::Constant::kEverywhere : rns::Constant::kFirst;
        formula.plain_constant = !call.has(MGPU_RNS_MONTGOMERY);
      }
      rns::pointwise({plan->plan, call.stream, primes, batch}, formula);
    });
  });
}

}  // namespace

mgpu_status mgpu_rns_add(const mgpu_ntt_plan* plan, mgpu_stream* stream, void* out, const void* a,
                         const void* b, uint64_t batch, const mgpu_rns_options* options) {
  return run_pointwise(__func__, Multiplier::kNone, Combination::kAdd, plan, stream, out, a, b,
                       batch, options);
}

mgpu_status mgpu_rns_subtract(const mgpu_ntt_plan* plan, mgpu_stream* stream, void* out,
                              const void* a, const void* b, uint64_t batch,
                              const mgpu_rns_options* options) {
  return run_pointwise(__func__, Multiplier::kNone, Combination::kSubtract, plan, stream, out, a, b,
                       batch, options);
}

mgpu_status mgpu_rns_negate(const mgpu_ntt_plan* plan, mgpu_stream* stream, void* out,
                            const void* a, uint64_t batch, const mgpu_rns_options* options) {
  return run_pointwise(__func__, Multiplier::kNone, Combination::kNegate, plan, stream, out, a,
                       nullptr, batch, options);
}

mgpu_status mgpu_rns_multiply(const mgpu_ntt_plan* plan, mgpu_stream* stream, void* out,
                              const void* a, const void* b, uint64_t batch,
                              const mgpu_rns_options* options) {
  return run_pointwise(__func__, Multiplier::kPlain, Combination::kNone, plan, stream, out, a, b,
                       batch, options);
}

mgpu_status mgpu_rns_multiply_accumulate(const mgpu_ntt_plan* plan, mgpu_stream* stream, void* out,
                                         const void* a, const void* b, uint64_t batch,
                                         const mgpu_rns_options* options) {
  return run_pointwise(__func__, Multiplier::kPlain, Combination::kAdd, plan, stream, out, a, b,
                       batch, options);
}

mgpu_status mgpu_rns_multiply_scalar(const mgpu_ntt_plan* plan, mgpu_stream* stream, void* out,
                                     const void* a, const uint64_t* scalars, uint64_t batch,
                                     const mgpu_rns_options* options) {
  return run_pointwise(__func__, Multiplier::kScalar, Combination::kNone, plan, stream, out, a,
                       scalars, batch, options);
}

mgpu_status mgpu_rns_add_scalar(const mgpu_ntt_plan* plan, mgpu_stream* stream, void* out,
                                const void* a, const uint64_t* scalars, uint64_t batch,
                                const mgpu_rns_options* options) {
  return run_pointwise(__func__, Multiplier::kScalar, Combination::kAdd, plan, stream, out, a,
                       scalars, batch, options);
}

mgpu_status mgpu_rns_sum_of_products(const mgpu_ntt_plan* plan, mgpu_stream* stream, uint64_t* out,
                                     const mgpu_rns_terms* terms, uint64_t batch,
                                     const mgpu_rns_options* options) {
  return traced(__func__, [&] {
    const RnsCall call(plan, "plan", stream, batch, options, MGPU_RNS_ACCUMULATE);
    const Domain& domain = plan->plan.domain();
    const std::vector<u32> primes = call.primes(domain);
    const mgpu_rns_terms given = read_struct(terms, "terms");
    require_words(domain, "a sum of products");
    require(domain.log_n >= 1, "The plan's log_n is 0, but a sum of products takes 1 or more.");
    require(given.count >= 1 && given.count <= kMaxTerms, "terms->count is ", given.count,
            ", but must be 1 to ", kMaxTerms, ".");
    require(given.a != nullptr && (given.b == nullptr) != (given.scalars == nullptr),
            "terms must have a, and either b or scalars, with NULL for the other.");
    rns::Terms sum = {.montgomery = call.has(MGPU_RNS_MONTGOMERY),
                      .accumulates = call.has(MGPU_RNS_ACCUMULATE)};
    if (given.b == nullptr)
      sum.scalars = checked_scalars(domain, primes, given.scalars, given.count);
    if (batch == 0) return;
    const u64 size = primes.size() << domain.log_n;
    const Runs to(call.stream, "out", out, sizeof(u64), size, call.options.out_stride, batch);
    to.require_vectors();
    sum.out = to.as<u64>();
    for (u32 i = 0; i < given.count; ++i) {
      const auto take = [&](const Runs& term) {
        term.require_vectors();
        i == 0 ? to.require_same_or_apart(term) : to.require_apart(term);
        return term.as<const u64>();
      };
      const u64 stride = given.a_strides != nullptr ? given.a_strides[i] : call.options.a_stride;
      sum.a.push_back(take(
          {call.stream, indexed("a", i).c_str(), given.a[i], sizeof(u64), size, stride, batch}));
      if (given.b != nullptr)
        sum.b.push_back(take(call.second(indexed("b", i).c_str(), sizeof(u64), given.b[i], size)));
    }
    rns::sum_products({plan->plan, call.stream, primes, batch}, sum);
  });
}

mgpu_status mgpu_rns_automorphism(const mgpu_ntt_plan* plan, mgpu_stream* stream, void* out,
                                  const void* a, uint64_t galois_element, uint64_t batch,
                                  const mgpu_rns_options* options) {
  return traced(__func__, [&] {
    const RnsCall call(plan, "plan", stream, batch, options);
    const Domain& domain = plan->plan.domain();
    const std::vector<u32> primes = call.primes(domain);
    require_negacyclic(domain, "an automorphism");
    require_galois_element(galois_element, domain.log_n);
    if (batch == 0) return;
    const u64 size = primes.size() << domain.log_n;
    const RnsOperands data = call.operands(domain.element_bytes, out, size, a, size);
    data.out.require_apart(data.a);
    visit_word(domain.element_bytes, [&]<class Word>() {
      rns::automorphism({plan->plan, call.stream, primes, batch}, data.out.as<Word>(),
                        data.a.as<const Word>(), galois_element, call.has(MGPU_RNS_NTT_FORM));
    });
  });
}

mgpu_status mgpu_rns_rescale(const mgpu_ntt_plan* plan, mgpu_stream* stream, void* out,
                             const void* a, uint64_t batch, const mgpu_rns_options* options) {
  return traced(__func__, [&] {
    const RnsCall call(plan, "plan", stream, batch, options);
    const Domain& domain = plan->plan.domain();
    const std::vector<u32> primes = call.primes(domain);
    require_words(domain, "a rescale");
    call.refuse_montgomery("a rescale");
    require(primes.size() >= 2, "The polynomials have 1 limb, but a rescale needs at least 2.");
    for (size_t limb = 0; limb + 1 < primes.size(); ++limb) {
      require(domain.moduli[primes[limb]] != domain.moduli[primes.back()], "Limb ", limb,
              " has the last limb's prime, ", domain.moduli[primes.back()],
              ", so it cannot be divided by it.");
    }
    if (batch == 0) return;
    const RnsOperands data = call.operands(sizeof(u64), out, (primes.size() - 1) << domain.log_n, a,
                                           primes.size() << domain.log_n);
    data.out.require_same_or_apart(data.a);
    rns::rescale({plan->plan, call.stream, primes, batch}, data.out.as<u64>(),
                 data.a.as<const u64>(), call.has(MGPU_RNS_NTT_FORM));
  });
}

mgpu_status mgpu_rns_mod_raise(const mgpu_ntt_plan* plan, mgpu_stream* stream, uint64_t* out,
                               const uint64_t* a, uint32_t convention, uint64_t batch,
                               const mgpu_rns_options* options) {
  return traced(__func__, [&] {
    const RnsCall call(plan, "plan", stream, batch, options);
    const Domain& domain = plan->plan.domain();
    const std::vector<u32> primes = call.primes(domain);
    require_words(domain, "raising a modulus");
    call.refuse_montgomery("raising a modulus");
    require_convention(convention);
    if (batch == 0) return;
    const RnsOperands data =
        call.operands(sizeof(u64), out, primes.size() << domain.log_n, a, pow2(domain.log_n));
    data.out.require_apart(data.a);
    rns::mod_raise(
        {plan->plan, call.stream, primes, batch}, data.out.as<u64>(), data.a.as<const u64>(),
        convention == MGPU_CONVENTION_LATTIGO ? rns::Lift::kLattigo : rns::Lift::kCentred,
        call.has(MGPU_RNS_NTT_FORM));
  });
}

mgpu_status mgpu_rns_converter_create(mgpu_context* context, const uint64_t* to, uint32_t to_count,
                                      const uint64_t* from, uint32_t from_count,
                                      mgpu_rns_converter** converter) {
  return guarded([&] {
    const std::shared_ptr<Context>& owner = checked(context, "context").context;
    mgpu_rns_converter*& result = deref(converter, "converter");
    const rns::Words targets(&deref(to, "to"), to_count);
    const rns::Words sources(&deref(from, "from"), from_count);
    check_prime_list(targets, "to");
    check_prime_list(sources, "from");
    require_distinct(sources, "from");
    rns::TableBuilder table;
    const rns::Conversions conversion(table, rns::Recipe(sources, targets));
    result =
        new mgpu_rns_converter{owner, to_count, from_count, conversion, {*owner, table.words()}};
  });
}

void mgpu_rns_converter_destroy(mgpu_rns_converter* converter) { destroy(converter); }

mgpu_status mgpu_rns_convert(const mgpu_rns_converter* converter, mgpu_stream* stream,
                             uint64_t* out, const uint64_t* a, uint64_t length, uint64_t batch,
                             const mgpu_rns_options* options) {
  return traced(__func__, [&] {
    const RnsCall call(converter, "converter", stream, batch, options);
    require(
        call.options.flags == 0 && call.options.limb_count == 0 &&
            call.options.limb_primes == nullptr,
        "options has flags or a choice of limbs, but a conversion takes only strides: it works on "
        "plain coefficients under the converter's primes.");
    if (batch == 0 || length == 0) return;
    const RnsOperands data =
        call.operands(sizeof(u64), out, checked_product("out", converter->to_count, length), a,
                      checked_product("a", converter->from_count, length));
    data.out.require_apart(data.a);
    converter->conversion.run(call.stream, converter->table,
                              {.out = data.out.as<u64>(), .in = data.a.as<const u64>()}, length,
                              batch);
  });
}
