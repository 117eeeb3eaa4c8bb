// The recipes of docs/conventions.md, each against a plain computation.
#include <catch2/generators/catch_generators.hpp>
#include <cmath>
#include <random>

#include "tests/oracle/reference.hpp"
#include "tests/oracle/verify.hpp"
#include "tests/support/devices.hpp"

namespace mgpu::test::recipes {
namespace {

using Plan = Owned<mgpu_ntt_plan, mgpu_ntt_plan_destroy>;
using Words = std::vector<u64>;

Plan make_plan(mgpu_context* context, mgpu_ntt_config config) {
  config.struct_size = sizeof config;
  Plan plan;
  must(mgpu_ntt_plan_create(context, &config, plan.out()));
  return plan;
}

u64 times(u64 a, u64 b, u64 q) { return u128{a} * b % q; }
u64 raised(u64 x, u64 exponent, u64 q) { return oracle::Modulus({q}).power({x}, {exponent})[0]; }

Words draw(u64 n, u64 below, u64 seed) {
  Words words(n);
  for (u64 i = 0; i < n; ++i) words[i] = oracle::splitmix64(seed, i + 1) % below;
  return words;
}

}  // namespace

TEST_CASE("Two strided halves of 128 are ML-KEM's transform", "[poly][recipes]") {
  constexpr u64 kQ = 3329;
  constexpr u64 kZeta = 17;
  constexpr u64 kPolynomials = 3;
  const TestContext context(each_backend());
  const Plan plan = make_plan(context, {.log_n = 7,
                                        .ring = MGPU_NEGACYCLIC,
                                        .moduli = &kQ,
                                        .modulus_count = 1,
                                        .element_bytes = 4,
                                        .roots = &kZeta});
  const u32 halves[] = {0, 0};
  const mgpu_ntt_options options = {.struct_size = sizeof options,
                                    .limb_count = 2,
                                    .limb_primes = halves,
                                    .out_element_stride = 2,
                                    .out_limb_stride = 1,
                                    .out_batch_stride = 256,
                                    .in_element_stride = 2,
                                    .in_limb_stride = 1,
                                    .in_batch_stride = 256};
  const Words drawn = draw(kPolynomials * 256, kQ, 1);
  const std::vector<u32> f(drawn.begin(), drawn.end());
  const DeviceArray<u32> data(context.stream(), f);
  REQUIRE_OK(
      mgpu_ntt_forward(plan, context.stream(), data.get(), data.get(), kPolynomials, &options));

  // Pair i is the remainder modulo X^2 - zeta^(2 * rev(i) + 1).
  std::vector<u32> expected(f.size());
  for (u64 k = 0; k < f.size(); ++k) {
    const u64 gamma = raised(kZeta, 2 * oracle::reverse_bits(k % 256 / 2, 7) + 1, kQ);
    for (u64 j = 128; j-- > 0;) {
      expected[k] = (expected[k] * gamma + f[k / 256 * 256 + 2 * j + k % 2]) % kQ;
    }
  }
  CHECK(data.download() == expected);
  REQUIRE_OK(
      mgpu_ntt_inverse(plan, context.stream(), data.get(), data.get(), kPolynomials, &options));
  CHECK(data.download() == f);
}

TEST_CASE("A folded coset plan multiplies in the conjugate-invariant ring", "[poly][recipes]") {
  constexpr u32 kLogN = 6;
  constexpr u64 kN = 1 << kLogN;
  const TestContext context(each_backend());
  u64 q = 0;
  REQUIRE_OK(mgpu_find_primes(&q, 1, 55, kLogN + 1));
  u64 psi = 1;
  for (u64 g = 2; raised(psi, 2 * kN, q) != q - 1; ++g) psi = raised(g, (q - 1) / (4 * kN), q);
  const u64 root = raised(psi, 4, q);
  const u64 i = raised(psi, kN, q);
  const Plan plan = make_plan(
      context, {.log_n = kLogN, .moduli = &q, .modulus_count = 1, .roots = &root, .shifts = &psi});

  // (x[j] + twist * x[N - j]) * scale, for j above 0.
  const auto fold = [&](const Words& x, u64 twist, u64 scale) {
    Words y = x;
    for (u64 j = 1; j < kN; ++j) y[j] = times(x[j] + times(twist, x[kN - j], q), scale, q);
    return y;
  };
  const Words a = draw(kN, q, 1);
  const Words b = draw(kN, q, 2);
  const DeviceArray<u64> left(context.stream(), fold(a, q - i, 1));
  const DeviceArray<u64> right(context.stream(), fold(b, q - i, 1));
  REQUIRE_OK(
      mgpu_ntt_multiply(plan, context.stream(), left.get(), left.get(), right.get(), 1, nullptr));

  // With exponents from 1 - N to N - 1, and X^(2N) = -1.
  Words expected(kN);
  constexpr i64 kSignedN = kN;
  for (i64 j = 1 - kSignedN; j < kSignedN; ++j) {
    for (i64 k = 1 - kSignedN; k < kSignedN; ++k) {
      const u64 product = times(a[std::abs(j)], b[std::abs(k)], q);
      const i64 place = j + k < 0 ? j + k + 2 * kSignedN : j + k;
      if (place >= kSignedN) continue;
      expected[place] = (expected[place] + (j + k < 0 ? q - product : product)) % q;
    }
  }
  CHECK(fold(left.download(), i, (q + 1) / 2) == expected);
}

TEST_CASE("Three primes give products modulo 2^64", "[poly][recipes][math]") {
  const TestContext context(each_backend());
  // The largest N that the recipe allows, with the largest coefficients of either sign.
  const bool extreme = GENERATE(false, true);
  const u32 log_n = extreme ? 20 : 8;
  const u64 n = u64{1} << log_n;
  u64 q[3];
  REQUIRE_OK(mgpu_find_primes(q, 3, 50, log_n));
  const Plan plan = make_plan(
      context, {.log_n = log_n, .ring = MGPU_NEGACYCLIC, .moduli = q, .modulus_count = 3});
  const Words a = extreme ? Words(n, ~u64{0}) : draw(n, ~u64{0}, 1);
  const Words b = extreme ? a : draw(n, ~u64{0}, 2);
  const auto limbs_of = [&](const Words& x) {
    Words limbs(3 * n);
    for (u64 j = 0; j < 3 * n; ++j) limbs[j] = x[j % n] % q[j / n];
    return DeviceArray<u64>(context.stream(), limbs);
  };
  const DeviceArray<u64> y = limbs_of(a);
  REQUIRE_OK(
      mgpu_ntt_multiply(plan, context.stream(), y.get(), y.get(), limbs_of(b).get(), 1, nullptr));
  u64 inverses[3];
  for (int i = 0; i < 3; ++i) {
    inverses[i] = raised(times(q[(i + 1) % 3], q[(i + 2) % 3], q[i]), q[i] - 2, q[i]);
  }
  REQUIRE_OK(
      mgpu_rns_multiply_scalar(plan, context.stream(), y.get(), y.get(), inverses, 1, nullptr));

  const Words limbs = y.download();
  Words product(n);
  for (u64 j = 0; j < n; ++j) {
    double wraps = 0;
    for (int i = 0; i < 3; ++i) {
      product[j] += limbs[i * n + j] * q[(i + 1) % 3] * q[(i + 2) % 3];
      wraps += static_cast<double>(limbs[i * n + j]) / static_cast<double>(q[i]);
    }
    product[j] -= std::llround(wraps) * q[0] * q[1] * q[2];
  }

  Words expected(n);
  for (u64 j = 0; j < n; ++j) {
    if (extreme) expected[j] = (j + 1) - (n - 1 - j);
    for (u64 k = 0; !extreme && k < n; ++k)
      expected[j] += k <= j ? a[k] * b[j - k] : -a[k] * b[n + j - k];
  }
  CHECK((product == expected));
}

}  // namespace mgpu::test::recipes
