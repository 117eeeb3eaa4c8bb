// Batches that are split over devices, or streamed through them from host memory.
#include <catch2/generators/catch_generators.hpp>

#include "tests/distributed/trial.hpp"

namespace mgpu::test {
namespace {

// Polynomials of three limbs, [batch][limb][length], and what the reference makes of them.
struct RnsBatch {
  RnsBatch(mgpu_context* context, u32 log_n, u64 batch, u32 log_blowup = 0,
           const std::vector<u32>& limb_primes = {0, 1, 2})
      : plan(scenario::make_plan(
            context, {.primes = {{{primes[0]}}, {{primes[1]}}, {{primes[2]}}}, .log_n = log_n})) {
    std::mt19937_64 random(batch);
    for (u64 limb = 0; limb < batch * limb_primes.size(); ++limb) {
      const u32 prime = limb_primes[limb % limb_primes.size()];
      oracle::Polynomial input(u64{1} << (log_n - log_blowup));
      for (auto& value : input) value = {coefficients.emplace_back(random() % primes.at(prime))};
      const oracle::Points points(scenario::info_of(plan), prime);
      for (const auto& value : oracle::bit_reversed(points.evaluate(input))) {
        evaluations.push_back(value[0]);
      }
    }
  }

  std::array<u64, 3> primes = {oracle::greatest_prime(60, 16), oracle::least_prime(40, 16),
                               kTrialPrime};
  scenario::Plan plan;
  std::vector<u64> coefficients;
  std::vector<u64> evaluations;
};

TEST_CASE("A batch that is split over devices exchanges nothing", "[distributed][batches]") {
  const TestContext context(each_backend(), 4, {.simulation = delays(3)});
  constexpr u64 kPolynomial = 3 << 7;
  const RnsBatch data(context, 7, 9);
  const std::array<u64, 4> batches = {4, 0, 2, 3};
  std::vector<u64> sizes(batches.begin(), batches.end());
  for (u64& size : sizes) size *= kPolynomial;
  DealtArray parts(context, sizes, data.coefficients.data());
  const std::vector<void*> pointers(parts.pointers(), parts.pointers() + sizes.size());
  const auto run = [&](auto function, const std::array<u64, 4>& counts) {
    return function(data.plan, nullptr, pointers.data(), pointers.data(), counts.data(), nullptr);
  };
  const u64 sent = context.counters().bytes_sent;

  CHECK_REFUSED("allocation ends", run(mgpu_ntt_forward_split, {4, 0, 2, 4}));
  CHECK_REFUSED("is NULL", run(mgpu_ntt_forward_split, {4, 1, 2, 3}));
  std::vector<u64> shared(2 * kPolynomial);
  const std::array<void*, 2> twice = {shared.data(), shared.data() + 1};
  const TestContext cpus(Backend::kCpu, 2);
  CHECK_REFUSED("overlaps an earlier device's",
                mgpu_ntt_forward_split(RnsBatch(cpus, 7, 1).plan, nullptr, twice.data(),
                                       twice.data(), std::array<u64, 2>{1, 1}.data(), nullptr));
  CHECK(parts.download() == data.coefficients);
  REQUIRE_OK(run(mgpu_ntt_forward_split, batches));
  CHECK(parts.download() == data.evaluations);
  REQUIRE_OK(run(mgpu_ntt_inverse_split, batches));
  CHECK(parts.download() == data.coefficients);
  CHECK(context.counters().bytes_sent == sent);
}

TEST_CASE("A host batch goes through every device, however small", "[distributed][host]") {
  constexpr u64 kLimbBytes = 8 << 10;
  const Backend backend = each_backend();
  const u64 limbs_of_room = GENERATE(1, 9, 30);
  const u64 tables = scenario::info_of(RnsBatch(TestContext(backend), 10, 0).plan).table_bytes;
  const TestContext context(backend, 3, {.memory_cap = tables + limbs_of_room * kLimbBytes});
  const RnsBatch data(context, 10, 35);

  std::vector<u64> host = data.coefficients;
  REQUIRE_OK(mgpu_ntt_forward_host(data.plan, host.data(), host.data(), 35, nullptr));
  CHECK(host == data.evaluations);
  std::vector<u64> back(host.size());
  REQUIRE_OK(mgpu_ntt_inverse_host(data.plan, back.data(), host.data(), 35, nullptr));
  CHECK(back == data.coefficients);
  for (u32 g = 0; g < 3; ++g) {
    CHECK(context.counters(g).bytes_held_peak > tables);
    CHECK(context.counters(g).bytes_held == tables);
  }

  const DeviceArray<char> first(context.stream(0), limbs_of_room * kLimbBytes);
  const DeviceArray<char> second(context.stream(1), limbs_of_room * kLimbBytes);
  REQUIRE_OK(mgpu_ntt_forward_host(data.plan, back.data(), back.data(), 35, nullptr));
  CHECK(back == data.evaluations);
  const DeviceArray<char> third(context.stream(2), limbs_of_room * kLimbBytes);
  CHECK_FAILS(MGPU_ERROR_OUT_OF_MEMORY, "memory_cap",
              mgpu_ntt_inverse_host(data.plan, back.data(), back.data(), 35, nullptr));
  CHECK(back == data.evaluations);
}

TEST_CASE("A host batch has any layout, subset of primes and blowup", "[distributed][host]") {
  const TestContext context(each_backend(), 2);
  const u32 log_n = GENERATE(5, 13);
  const u32 log_blowup = GENERATE(0, 2);
  constexpr u64 kBatch = 3;
  constexpr u64 kLimbs = 2 * kBatch;
  const u64 n = u64{1} << log_n;
  const std::vector<u32> subset = {2, 0};
  RnsBatch data(context, log_n, kBatch, log_blowup, subset);
  mgpu_ntt_options options = {.struct_size = sizeof options,
                              .log_blowup = log_blowup,
                              .limb_count = 2,
                              .limb_primes = subset.data()};

  // Padded limbs, then the columns of a matrix that has one to spare.
  for (const auto& [element, limb] : {std::pair{u64{1}, n + 3}, std::pair{kLimbs + 1, u64{1}}}) {
    std::vector<u64> out((kLimbs + 1) * (n + 3), 77);
    std::vector<u64> expected = out;
    for (u64 i = 0; i < kLimbs * n; ++i)
      expected[i / n * limb + i % n * element] = data.evaluations[i];
    mgpu_ntt_options strided = options;
    strided.out_element_stride = strided.in_element_stride = element;
    strided.out_limb_stride = strided.in_limb_stride = limb;
    std::vector<u64> in(out.size());
    const u64 length = n >> log_blowup;
    for (u64 i = 0; i < kLimbs * length; ++i) {
      in[i / length * limb + i % length * element] = data.coefficients[i];
    }
    REQUIRE_OK(mgpu_ntt_forward_host(data.plan, out.data(), in.data(), kBatch, &strided));
    CHECK(out == expected);
  }

  std::vector<u64> out(kLimbs * n);
  std::vector<u64*> outs;
  std::vector<u64*> ins;
  for (u64 limb = 0; limb < kLimbs; ++limb) {
    outs.push_back(&out[limb * n]);
    ins.push_back(&data.coefficients[limb * n >> log_blowup]);
  }
  options.flags = MGPU_NTT_LIMB_POINTERS;
  REQUIRE_OK(mgpu_ntt_forward_host(data.plan, static_cast<void*>(outs.data()),
                                   static_cast<void*>(ins.data()), kBatch, &options));
  CHECK(out == data.evaluations);
}

TEST_CASE("A bad host batch is refused", "[distributed][host]") {
  const Backend backend = each_backend();
  const TestContext context(backend, 2);
  const RnsBatch data(context, 4, 2);
  std::vector<u64> host = data.coefficients;
  const auto into = [&](void* out, u64 batch, mgpu_ntt_options options) {
    options.struct_size = sizeof options;
    return mgpu_ntt_forward_host(data.plan, out, host.data(), batch, &options);
  };
  REQUIRE_OK(into(nullptr, 0, {}));
  CHECK_REFUSED("out is NULL", into(nullptr, 1, {}));
  CHECK_REFUSED("overlaps", into(&host[1], 1, {}));
  CHECK_REFUSED("overlaps", into(host.data(), 1, {.log_blowup = 1}));
  CHECK_REFUSED("overflows", into(host.data(), u64{1} << 62, {}));
  CHECK_REFUSED("limb_count is 4", into(host.data(), 1, {.limb_count = 4}));
  CHECK_REFUSED("workspace", into(host.data(), 1, {.workspace = host.data()}));
  void* pinned = nullptr;
  REQUIRE_OK(mgpu_host_alloc(context, &pinned, 100));
  CHECK_REFUSED("ends after 100", into(pinned, 1, {}));
  if (backend == Backend::kGpu) {
    CHECK_REFUSED("of the host", into(DeviceArray<u64>(context.stream(), 48).get(), 1, {}));
  }
  CHECK(host == data.coefficients);
}

}  // namespace
}  // namespace mgpu::test
