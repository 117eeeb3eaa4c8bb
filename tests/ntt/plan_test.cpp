// What a plan chooses, what it holds, and the configs that it refuses.
#include "tests/ntt/scenario.hpp"

namespace mgpu::test::scenario {
namespace {

constexpr u64 kSealPrime = 0xffffee001;

struct Choice {
  Number root;
  Number shift;
  u64 table_bytes;
};

Choice chosen(mgpu_context* context, mgpu_ntt_config config) {
  config.struct_size = sizeof config;
  Plan plan;
  must(mgpu_ntt_plan_create(context, &config, plan.out()));
  const mgpu_ntt_plan_info info = info_of(plan);
  return {oracle::entry(info, info.roots, 0), oracle::entry(info, info.shifts, 0),
          info.table_bytes};
}

}  // namespace

TEST_CASE("The presets of provers give the roots and shifts of their vectors", "[ntt][plan]") {
  const struct {
    u32 preset;
    u32 field;
    u32 log_n;
    Number root;
    u64 shift;
  } cases[] = {
      {MGPU_PRESET_PLONKY2, MGPU_FIELD_GOLDILOCKS, 10, {0x3b0d463d6552a871}, 14293326489335486720U},
      {MGPU_PRESET_PLONKY3, MGPU_FIELD_GOLDILOCKS, 10, {0x9d8f2ad78bfed972}, 7U},
      {MGPU_PRESET_PLONKY3, MGPU_FIELD_BABYBEAR, 10, {0x145e952d}, 31U},
      {MGPU_PRESET_PLONKY3, MGPU_FIELD_KOALABEAR, 10, {0x334d48c7}, 3U},
      {MGPU_PRESET_SPPARK, MGPU_FIELD_BABYBEAR, 4, {0x21ceed5a}, 3U},
      {MGPU_PRESET_GNARK,
       MGPU_FIELD_BN254,
       10,
       {0x11f995e1bc2e5912, 0x39ba79c0a8d2d7ab, 0xebbebc2bb08771e3, 0x6fd19c17017a420},
       5U},
      {MGPU_PRESET_GNARK,
       MGPU_FIELD_BLS12_381,
       10,
       {0x3c28d666a5c2d854, 0xea437f9626fc085e, 0x8f4de02c0f776af3, 0x325db5c3debf77a1},
       7U},
      {MGPU_PRESET_GNARK,
       MGPU_FIELD_BLS12_377,
       10,
       {0x8159806dec5cbab2, 0x14ea1333498264a3, 0x56bbe1d8e3abfaa6, 0x9d2b5c402aa031f},
       22U},
  };
  const TestContext context(Backend::kCpu);
  for (const auto& expected : cases) {
    CAPTURE(expected.preset, expected.field);
    mgpu_ntt_config config = {
        .log_n = expected.log_n, .field = expected.field, .preset = expected.preset};
    CHECK(chosen(context, config).root == expected.root);
    CHECK(chosen(context, config).shift == Number{1});
    config.coset = 1;
    CHECK(chosen(context, config).shift == Number{expected.shift});
    if (config.preset != MGPU_PRESET_GNARK && config.preset != MGPU_PRESET_PLONKY3) continue;
    for (const u32 same : {MGPU_PRESET_ARKWORKS, MGPU_PRESET_DEFAULT}) {
      config.preset = same;
      CHECK(chosen(context, config).root == expected.root);
    }
  }
}

TEST_CASE("A root comes from the caller, a generator, or SEAL's or Lattigo's rule", "[ntt][plan]") {
  const TestContext context(Backend::kCpu);
  mgpu_ntt_config config = {
      .log_n = 12, .ring = MGPU_NEGACYCLIC, .moduli = &kSealPrime, .modulus_count = 1};
  CHECK(chosen(context, config).root == Number{24250113});
  config.preset = MGPU_PRESET_SEAL;
  CHECK(chosen(context, config).root == Number{24250113});
  config.preset = MGPU_PRESET_LATTIGO;
  CHECK(chosen(context, config).root == Number{5546991020});

  const oracle::Modulus m({kSealPrime});
  const Number generator =
      m.power(chosen(context, {.moduli = &kSealPrime, .modulus_count = 1, .coset = 1}).shift, {3});
  config.generators = generator.data();
  config.coset = 1;
  CHECK(chosen(context, config).root == m.power({5546991020}, {3}));
  CHECK(chosen(context, config).shift == generator);

  const Number root = m.power({24250113}, {5});
  const u64 shift = 12345;
  config.roots = root.data();
  config.shifts = &shift;
  CHECK(chosen(context, config).root == root);
  CHECK(chosen(context, config).shift == Number{shift});
}

TEST_CASE("Past 2^20 points, tables grow as the square root of N", "[ntt][plan]") {
  const TestContext context(each_backend());
  const auto bytes = [&](u32 log_n) {
    return chosen(context, {.log_n = log_n, .field = MGPU_FIELD_GOLDILOCKS, .coset = 1})
        .table_bytes;
  };
  for (const u32 log_n : {24, 28, 32}) CHECK(bytes(log_n) <= u64{1024} << (log_n / 2));
}

TEST_CASE("A plan's memory goes with it", "[ntt][plan]") {
  const TestContext context(each_backend(), 2);
  const u64 before = context.counters().bytes_held;
  Plan plan = make_plan(context, {.primes = {{{kSealPrime}}}, .log_n = 10});
  CHECK(context.counters().bytes_held >= before + 2 * info_of(plan).table_bytes);
  plan.reset();
  REQUIRE_OK(mgpu_sync(context, MGPU_ALL_DEVICES));
  CHECK(context.counters().bytes_held == before);
}

TEST_CASE("A wrong config is refused with its cause", "[ntt][plan]") {
  const TestContext context(Backend::kCpu);
  Plan plan;
  const auto create = [&](mgpu_ntt_config config, const Number& q = {kSealPrime}) {
    config.struct_size = sizeof config;
    config.moduli = q.data();
    config.modulus_count = 1;
    return mgpu_ntt_plan_create(context, &config, plan.out());
  };
  // Among them are a Carmichael number, and one that passes the strong test to the bases up to 23.
  for (const u64 composite :
       std::initializer_list<u64>{0, 1, 2, 9, 561, 4294967297, 3825123056546413051}) {
    CHECK_REFUSED("not an odd prime", create({}, {composite}));
  }
  CHECK_REFUSED("not an odd prime", create({.element_bytes = 32}, {1, 0, 1, 0}));
  CHECK_REFUSED("below 2^32", create({.element_bytes = 4}));
  CHECK_REFUSED("below 2^255", create({.element_bytes = 32}, {1, 0, 0, u64{1} << 63}));
  CHECK_REFUSED("generator", create({.log_n = 2, .element_bytes = 32}, {0xe000001, 1}));
  CHECK_REFUSED("no root of unity of order 2^14", create({.log_n = 14}));
  CHECK_REFUSED("no root of unity of order 2^14", create({.log_n = 13, .ring = MGPU_NEGACYCLIC}));
  CHECK_REFUSED("log_n is 4096", create({.log_n = 4096}));
  CHECK_REFUSED("log_n is 33", create({.log_n = 33}));
  CHECK_REFUSED("ring is 2", create({.ring = 2}));
  CHECK_REFUSED("field is 10", create({.field = 10}));
  CHECK_REFUSED("one or the other", create({.field = MGPU_FIELD_GOLDILOCKS}));
  CHECK_REFUSED("element_bytes is 16", create({.element_bytes = 16}));
  CHECK_REFUSED("preset is 99", create({.preset = 99}));

  const u64 zero = 0;
  const u64 square = 4;
  const u64 root = 24250113;  // of order 2^13
  CHECK_REFUSED("roots[0] is 24250113", create({.log_n = 12, .roots = &root}));
  CHECK_REFUSED("roots[0] is 24250113",
                create({.log_n = 11, .ring = MGPU_NEGACYCLIC, .roots = &root}));
  CHECK_REFUSED("roots[0] is 24250113", create({.roots = &root}));
  CHECK_REFUSED("generators[0] is 4", create({.log_n = 3, .generators = &square}));
  CHECK_REFUSED("shifts[0] is 0", create({.shifts = &zero}));
  CHECK_REFUSED("below its modulus", create({.shifts = &kSealPrime}));

  const u64 second_is_bad[] = {kSealPrime, kSealPrime + 2};
  mgpu_ntt_config config = {.struct_size = sizeof config, .modulus_count = 2};
  CHECK_REFUSED("moduli is NULL", mgpu_ntt_plan_create(context, &config, plan.out()));
  config.moduli = second_is_bad;
  CHECK_REFUSED("moduli[1]", mgpu_ntt_plan_create(context, &config, plan.out()));
  config.modulus_count = 0;
  CHECK_REFUSED("modulus_count is 0", mgpu_ntt_plan_create(context, &config, plan.out()));
  config.modulus_count = 1;
  CHECK_REFUSED("context", mgpu_ntt_plan_create(nullptr, &config, plan.out()));
  CHECK_REFUSED("config", mgpu_ntt_plan_create(context, nullptr, plan.out()));
  CHECK_REFUSED("plan", mgpu_ntt_plan_create(context, &config, nullptr));
  config.struct_size = 0;
  CHECK_REFUSED("struct_size is 0", mgpu_ntt_plan_create(context, &config, plan.out()));
  CHECK(plan == nullptr);
  CHECK(context.counters().bytes_held == 0);
}

TEST_CASE("The primes that are found are the largest of their kind", "[ntt][plan]") {
  for (u32 bits = 12; bits <= 64; ++bits) {
    const u32 log_n = bits / 4;
    std::vector<u64> expected;
    for (u64 q = oracle::greatest_prime(bits, log_n + 1); expected.size() < 3; q -= 2U << log_n) {
      if (oracle::is_prime(q)) expected.push_back(q);
    }
    std::vector<u64> primes(3);
    REQUIRE_OK(mgpu_find_primes(primes.data(), 3, bits, log_n));
    CHECK(primes == expected);
  }
  std::vector<u64> primes(2);
  CHECK_REFUSED("only 1 primes", mgpu_find_primes(primes.data(), 2, 14, 11));
  CHECK_REFUSED("only 0 primes", mgpu_find_primes(primes.data(), 1, 16, 32));
  CHECK_REFUSED("bits is 65", mgpu_find_primes(primes.data(), 1, 65, 4));
  CHECK_REFUSED("primes", mgpu_find_primes(nullptr, 1, 30, 4));
  CHECK(primes == std::vector<u64>{0, 0});
  REQUIRE_OK(mgpu_find_primes(primes.data(), 1, 2, 0));
  CHECK(primes[0] == 3);
}

}  // namespace mgpu::test::scenario
