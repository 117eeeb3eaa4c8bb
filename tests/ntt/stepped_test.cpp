// The source of the GPU's kernels, stepped on the host and held to the reference.
#include <numeric>

#include "tests/ntt/scenario.hpp"
#include "tests/ntt/stepped_kernels.hpp"

namespace mgpu::test::scenario {
namespace {

// These cards take any job for a large one, or for a small one.
const tiles::Card kFilledCard = [] {
  tiles::Card card = {tiles::tuning_for(90), true, true, 227 << 10, 0};
  card.tuning.min_two_pass_bytes = 0;
  return card;
}();
const tiles::Card kIdleCard = {tiles::tuning_for(90), true, false, 99 << 10, 1000};

TestContext stepped_context(const tiles::Card& card) {
  TestContext context(Backend::kCpu);
  context.internal().device(0).kernels.ntt = stepped_kernels(card);
  return context;
}

Bytes transform_in_place(const TestContext& context, const Scenario& s, const Bytes& input) {
  const DeviceArray<unsigned char> data(context.stream(), input);
  const auto call = s.operation == MGPU_OP_FORWARD ? mgpu_ntt_forward : mgpu_ntt_inverse;
  must(call(make_plan(context, s), context.stream(), data.get(), data.get(), s.batch, nullptr));
  return data.download();
}

// Random elements with a bit less than the prime has.
Bytes random_elements(const Scenario& s) {
  Bytes bytes = random_bytes(s.batch * s.element_bytes << s.log_n, s.log_n);
  const auto& q = s.primes[0].q;
  const u32 bits = bit_width({{q[0], q[1], q[2], q[3]}}) - 1;
  for (size_t i = 0; i < bytes.size(); ++i) {
    const u32 first = i % s.element_bytes * 8;
    if (first + 8 > bits) bytes[i] &= first < bits ? (1U << (bits - first)) - 1 : 0;
  }
  return bytes;
}

}  // namespace

TEST_CASE("The GPU's kernels give what the definition does, with any options", "[ntt][stepped]") {
  for (const tiles::Card& card : {kFilledCard, kIdleCard}) {
    std::vector<Scenario> scenarios;
    for (u64 i = 0; i < 150; ++i) {
      scenarios.push_back(draw(card.shared_bytes + i, i % 11, 1024));
    }
    check_all(stepped_context(card), scenarios);
  }
}

TEST_CASE("The GPU's kernels keep their bounds on the largest inputs", "[ntt][stepped]") {
  std::vector<Scenario> scenarios;
  for (const auto& [element_bytes, prime] : a_prime_of_each_kind(11)) {
    for (const Values values : {Values::kMaximal, Values::kLazyMaximal, Values::kExtremes}) {
      for (const u32 operation : {MGPU_OP_FORWARD, MGPU_OP_INVERSE, MGPU_OP_MULTIPLY}) {
        scenarios.push_back({.element_bytes = element_bytes,
                             .primes = {prime},
                             .log_n = element_bytes == 32 ? 6U : 10U,
                             .ring = static_cast<u32>(scenarios.size() % 2),
                             .operation = operation,
                             .values = values});
      }
    }
  }
  check_all(stepped_context(kFilledCard), scenarios);
}

TEST_CASE("The GPU's kernels equal the CPU's at larger sizes", "[ntt][stepped]") {
  const TestContext cpu(Backend::kCpu);
  const auto check = [&](const tiles::Card& card, Scenario s) {
    const TestContext stepped = stepped_context(card);
    const Bytes input = random_elements(s);
    for (const u32 operation : {MGPU_OP_FORWARD, MGPU_OP_INVERSE}) {
      s.operation = operation;
      s.ring = (s.log_n + operation) % 2;
      CAPTURE(s.log_n, s.element_bytes, s.primes[0].q, operation, card.shared_bytes);
      CHECK((transform_in_place(stepped, s, input) == transform_in_place(cpu, s, input)));
    }
  };
  for (const auto& [element_bytes, prime] : a_prime_of_each_kind(16)) {
    for (u32 log_n = 11; log_n <= (element_bytes == 32 ? 11 : 13); ++log_n) {
      check(kFilledCard, {.element_bytes = element_bytes, .primes = {prime}, .log_n = log_n});
    }
    if (element_bytes < 32) {
      check(kIdleCard, {.element_bytes = element_bytes, .primes = {prime}, .log_n = 13});
    }
  }
  const Prime q50 = {{oracle::greatest_prime(50, 19)}};
  const Prime q30 = {{oracle::greatest_prime(30, 16)}};
  const Prime baby_bear = {{0x78000001}};
  const Prime bn254 = {
      {0x43e1f593f0000001, 0x2833e84879b97091, 0xb85045b68181585d, 0x30644e72e131a029}, 5};
  check(kFilledCard, {.primes = {q50}, .log_n = 14});
  check(kFilledCard, {.primes = {q50}, .log_n = 15, .batch = 3});  // two passes in a launch
  check(kFilledCard, {.element_bytes = 4, .primes = {q30}, .log_n = 15});
  tiles::Card with_clusters = kFilledCard;
  with_clusters.clusters = true;
  for (const u32 log_n : {14, 15})
    check(with_clusters, {.primes = {q50}, .log_n = log_n, .batch = 2});
  for (const Prime& prime : {q30, baby_bear})
    check(with_clusters, {.element_bytes = 4, .primes = {prime}, .log_n = 15});
  const Prime q60 = {{oracle::greatest_prime(60, 19)}};
  check(kFilledCard, {.primes = {q60}, .log_n = 18});
  for (const u32 log_n : {15, 16}) check(kIdleCard, {.primes = {q60}, .log_n = log_n});
  // These are twisted.
  check(kIdleCard, {.element_bytes = 4, .primes = {baby_bear}, .log_n = 18});
  check(kIdleCard, {.primes = {{{0xffffffff00000001}}}, .log_n = 18});
  check(kIdleCard, {.element_bytes = 32, .primes = {bn254}, .log_n = 15});
  check(kFilledCard, {.element_bytes = 32, .primes = {bn254}, .log_n = 16});  // on tensor cores
}

TEST_CASE("The GPU's kernels multiply in one pass, or meet in the middle one", "[ntt][stepped]") {
  std::vector<Scenario> scenarios;
  for (u32 log_n = 7; log_n <= 13; ++log_n) {
    scenarios.push_back({.primes = {{{oracle::greatest_prime(60, log_n + 1)}}},
                         .log_n = log_n,
                         .operation = MGPU_OP_MULTIPLY,
                         .batch = log_n < 10 ? 3U : 1U,
                         .values = Values::kLazyRandom,
                         .out_is = log_n % 3,
                         .square = log_n == 8});
  }
  check_all(stepped_context(kFilledCard), scenarios);
}

TEST_CASE("The GPU's tensor cores take every wide prime, option and batch", "[ntt][stepped]") {
  std::vector<Scenario> scenarios;
  for (const Prime& prime : edge_primes(32, 1)) {
    for (const u32 operation : {MGPU_OP_FORWARD, MGPU_OP_INVERSE, MGPU_OP_MULTIPLY}) {
      const u64 turn = scenarios.size();
      // With 33, the third warp of a node's last tile has only one line.
      scenarios.push_back({.element_bytes = 32,
                           .primes = {prime},
                           .log_n = turn % 5 == 0 ? 8U : 4U,
                           .ring = static_cast<u32>(turn % 2),
                           .operation = operation,
                           .batch = 33,
                           .values = static_cast<Values>(turn / 2 % 5),
                           .out = static_cast<Layout>(turn % 4),
                           .seed = turn});
    }
  }
  check_all(stepped_context(kFilledCard), scenarios);
}

TEST_CASE("The GPU's kernel transposes", "[ntt][stepped]") {
  constexpr u64 kRows = 37;
  constexpr u64 kColumns = 70;
  const TestContext context = stepped_context(kIdleCard);
  std::vector<u64> in(kRows * kColumns);
  std::vector<u64> expected(in.size());
  std::iota(in.begin(), in.end(), 0);
  for (u64 i = 0; i < in.size(); ++i) expected[i % kColumns * kRows + i / kColumns] = i;
  std::vector<u64> out(in.size());
  REQUIRE_OK(mgpu_transpose(context.stream(), out.data(), in.data(), sizeof(u64), kRows, kColumns));
  CHECK(out == expected);
}

}  // namespace mgpu::test::scenario
