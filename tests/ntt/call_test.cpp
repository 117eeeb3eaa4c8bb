// Calls on a plan as a program makes them: in graphs, from threads, short of memory, and wrongly.
#include <catch2/generators/catch_generators.hpp>
#include <cstring>
#include <future>
#include <latch>
#include <set>

#include "tests/ntt/scenario.hpp"
#include "tests/oracle/verify.hpp"

namespace mgpu::test::scenario {
namespace {

using Limbs = std::vector<u64>;

// Polynomials of two limbs, and what the reference makes of them.
struct TwoLimbs {
  TwoLimbs(mgpu_context* context, u32 log_n)
      : n(u64{1} << log_n),
        plan(make_plan(context, {.primes = {{{oracle::greatest_prime(50, log_n + 1)}},
                                            {{oracle::greatest_prime(60, log_n + 1)}}},
                                 .log_n = log_n})),
        points{{info_of(plan), 0}, {info_of(plan), 1}} {}

  [[nodiscard]] Limbs random(u64 seed) const {
    Limbs limbs(2 * n);
    for (u64 i = 0; i < 2 * n; ++i)
      limbs[i] = oracle::splitmix64(seed, i) % points[i / n].modulus().q()[0];
    return limbs;
  }

  [[nodiscard]] Limbs forward(const Limbs& a) const {
    return by_limb([&](u32 l) { return oracle::bit_reversed(points[l].evaluate(limb(a, l))); });
  }

  [[nodiscard]] Limbs product(const Limbs& a, const Limbs& b) const {
    return by_limb([&](u32 l) { return points[l].multiply(limb(a, l), limb(b, l)); });
  }

  u64 n;
  Plan plan;
  oracle::Points points[2];

 private:
  [[nodiscard]] oracle::Polynomial limb(const Limbs& limbs, u32 l) const {
    oracle::Polynomial values;
    for (u64 i = 0; i < n; ++i) values.push_back({limbs[l * n + i]});
    return values;
  }

  static Limbs by_limb(const std::function<oracle::Polynomial(u32)>& compute) {
    Limbs limbs;
    for (const u32 l : {0, 1}) {
      for (const Number& value : compute(l)) limbs.push_back(value[0]);
    }
    return limbs;
  }
};

// Element i of the result is element source(i) of `bytes`.
Bytes gathered(const Bytes& bytes, u32 element_bytes, const std::function<u64(u64)>& source) {
  Bytes result(bytes.size());
  for (u64 i = 0; i < bytes.size() / element_bytes; ++i) {
    std::memcpy(&result[i * element_bytes], &bytes[source(i) * element_bytes], element_bytes);
  }
  return result;
}

}  // namespace

TEST_CASE("A graph repeats transforms on new data, after their plan has gone", "[ntt][graph]") {
  const Backend backend = each_backend();
  const TestContext context(backend, 1, {.simulation = delays(1)});
  TwoLimbs ring(context, backend == Backend::kGpu ? 16 : 6);
  const DeviceArray<u64> a(context.stream(), 2 * ring.n);
  const DeviceArray<u64> b(context.stream(), 2 * ring.n);
  OwnedGraph graph;
  REQUIRE_OK(mgpu_graph_begin(context, nullptr, 1, graph.out()));
  REQUIRE_OK(mgpu_ntt_multiply(ring.plan, context.stream(), a.get(), a.get(), b.get(), 1, nullptr));
  CHECK_REFUSED("NULL",
                mgpu_ntt_forward(ring.plan, context.stream(), nullptr, b.get(), 1, nullptr));
  REQUIRE_OK(mgpu_ntt_forward(ring.plan, context.stream(), b.get(), b.get(), 1, nullptr));
  REQUIRE_OK(mgpu_graph_end(graph));
  ring.plan.reset();
  for (const u64 seed : {1, 3}) {
    a.upload(ring.random(seed));
    b.upload(ring.random(seed + 1));
    REQUIRE_OK(mgpu_graph_launch(graph, nullptr, 1));
    CHECK((a.download() == ring.product(ring.random(seed), ring.random(seed + 1))));
    CHECK((b.download() == ring.forward(ring.random(seed + 1))));
  }
}

TEST_CASE("Queued work outlives its plan", "[ntt][lifetime]") {
  const TestContext context(each_backend(), 1, {.simulation = delays(2, 3000)});
  TwoLimbs ring(context, 8);
  const DeviceArray<u64> data(context.stream(), ring.random(1));
  REQUIRE_OK(mgpu_ntt_forward(ring.plan, context.stream(), data.get(), data.get(), 1, nullptr));
  ring.plan.reset();
  CHECK((data.download() == ring.forward(ring.random(1))));
}

TEST_CASE("Many threads can be the first to use one plan", "[ntt][threads]") {
  constexpr u32 kThreads = 24;
  const Backend backend = each_backend();
  const TestContext context(backend, 3);
  const TwoLimbs ring(context, backend == Backend::kGpu ? 15 : 7);
  std::latch ready(kThreads);
  std::vector<std::future<bool>> agreed;
  for (u32 thread = 0; thread < kThreads; ++thread) {
    agreed.push_back(std::async(std::launch::async, [&, thread] {
      ready.arrive_and_wait();
      OwnedStream stream;
      must(mgpu_stream_create(context, thread % 3, stream.out()));
      const Limbs x = ring.random(thread);
      const Limbs y = ring.random(kThreads + thread);
      const DeviceArray<u64> a(stream, x);
      const DeviceArray<u64> b(stream, y);
      must(mgpu_ntt_multiply(ring.plan, stream, a.get(), a.get(), b.get(), 1, nullptr));
      must(mgpu_ntt_forward(ring.plan, stream, b.get(), b.get(), 1, nullptr));
      return a.download() == ring.product(x, y) && b.download() == ring.forward(y);
    }));
  }
  for (auto& result : agreed) CHECK(result.get());
}

TEST_CASE("Warm calls take no memory from the driver", "[ntt][workspace]") {
  const TestContext context(each_backend());
  const TwoLimbs ring(context, 10);
  const DeviceArray<u64> a(context.stream(), ring.random(1));
  const DeviceArray<u64> b(context.stream(), ring.random(2));
  u64 allocations = 0;
  for (int round = 0; round < 4; ++round) {
    REQUIRE_OK(
        mgpu_ntt_multiply(ring.plan, context.stream(), a.get(), a.get(), b.get(), 1, nullptr));
    REQUIRE_OK(mgpu_stream_sync(context.stream()));
    if (round == 0) allocations = context.counters().driver_allocations;
  }
  CHECK(context.counters().driver_allocations == allocations);
}

TEST_CASE("A call with no room for its workspace fails whole, and works with the caller's",
          "[ntt][workspace]") {
  constexpr u64 kCap = 4 << 20;
  const TestContext context(each_backend(), 1, {.memory_cap = kCap});
  mgpu_stream* stream = context.stream();
  const TwoLimbs ring(context, 8);
  mgpu_ntt_options options = {.struct_size = sizeof options};
  for (const u32 operation : {MGPU_OP_FORWARD, MGPU_OP_INVERSE}) {
    u64 bytes = 1;
    REQUIRE_OK(mgpu_ntt_workspace_size(ring.plan, &bytes, operation, 5, nullptr));
    CHECK(bytes == 0);
  }
  const Limbs x = ring.random(1);
  const DeviceArray<u64> a(stream, x);
  const DeviceArray<u64> b(stream, ring.random(2));
  const DeviceArray<unsigned char> rest(stream, kCap - context.counters().bytes_held - 1024);
  CHECK_FAILS(MGPU_ERROR_OUT_OF_MEMORY, "cap",
              mgpu_ntt_extend(ring.plan, ring.plan, stream, a.get(), a.get(), 1, &options));
  options.workspace = rest.get();
  options.workspace_bytes = 8;
  CHECK_REFUSED("workspace_bytes is 8",
                mgpu_ntt_extend(ring.plan, ring.plan, stream, a.get(), a.get(), 1, &options));
  CHECK((a.download() == x));

  REQUIRE_OK(
      mgpu_ntt_workspace_size(ring.plan, &options.workspace_bytes, MGPU_OP_MULTIPLY, 1, nullptr));
  REQUIRE_OK(mgpu_ntt_multiply(ring.plan, stream, a.get(), a.get(), b.get(), 1, &options));
  CHECK((a.download() == ring.product(x, ring.random(2))));
}

TEST_CASE("A wrong call is refused, and writes nothing", "[ntt][errors]") {
  const Backend backend = each_backend();
  const TestContext context(backend);
  mgpu_stream* stream = context.stream();
  const TwoLimbs ring(context, 4);
  const Limbs original = ring.random(1);
  const DeviceArray<u64> first(stream, original);
  const DeviceArray<u64> second(stream, original);
  u64* const out = first.get();
  u64* const in = second.get();

  for (const auto transform : {mgpu_ntt_forward, mgpu_ntt_inverse}) {
    const auto with = [&](mgpu_ntt_options options, u64 batch = 1) {
      options.struct_size = sizeof options;
      return transform(ring.plan, stream, out, in, batch, &options);
    };
    CHECK_REFUSED("plan", transform(nullptr, stream, out, in, 1, nullptr));
    CHECK_REFUSED("stream", transform(ring.plan, nullptr, out, in, 1, nullptr));
    CHECK_REFUSED("out is NULL", transform(ring.plan, stream, nullptr, in, 1, nullptr));
    CHECK_REFUSED("in is NULL", transform(ring.plan, stream, out, nullptr, 1, nullptr));
    CHECK_REFUSED("aligned",
                  transform(ring.plan, stream, out, reinterpret_cast<char*>(in) + 4, 1, nullptr));
    CHECK_REFUSED("another context",
                  transform(ring.plan, TestContext(backend).stream(), out, in, 1, nullptr));
    CHECK_REFUSED("out", with({}, 2));
    CHECK_REFUSED("overflows", with({}, u64{1} << 59));
    CHECK_REFUSED("overflows", with({}, ~u64{0}));
    CHECK_REFUSED("overflows", with({.in_element_stride = u64{1} << 61}));
    CHECK_REFUSED("unknown bits", with({.flags = 1U << 20}));
    CHECK_REFUSED("coefficient_order is 3", with({.coefficient_order = 3}));
    CHECK_REFUSED("evaluation_order is 3", with({.evaluation_order = 3}));
    CHECK_REFUSED("log_blowup is 5", with({.log_blowup = 5}));
    CHECK_REFUSED("limb_count is 3", with({.limb_count = 3}));
    CHECK_REFUSED("overlap", with({.out_limb_stride = 15}));
    const u32 primes[] = {0, 2};
    CHECK_REFUSED("limb_primes[1] is 2", with({.limb_count = 2, .limb_primes = primes}));
    CHECK_REFUSED("limb_count is 0", with({.limb_primes = primes}));

    mgpu_ntt_options options = {.struct_size = sizeof options, .limb_count = 1};
    CHECK_REFUSED("overlaps", transform(ring.plan, stream, out + 1, out, 1, &options));
    options = {.struct_size = sizeof options, .flags = MGPU_NTT_LIMB_POINTERS};
    void* pointers[] = {out, nullptr};
    CHECK_REFUSED("NULL", transform(ring.plan, stream, pointers, pointers, 1, &options));
    void* limbs[] = {out, out + 16};
    void* swapped[] = {out + 16, out};
    void* twice[] = {out, out + 15};
    CHECK_REFUSED("out overlaps in", transform(ring.plan, stream, swapped, limbs, 1, &options));
    CHECK_REFUSED("0 and 1 of out", transform(ring.plan, stream, twice, twice, 1, &options));
    REQUIRE_OK(transform(ring.plan, stream, nullptr, nullptr, 0, nullptr));
  }

  const mgpu_ntt_options blowup = {.struct_size = sizeof blowup, .log_blowup = 1};
  CHECK_REFUSED("log_blowup", mgpu_ntt_inverse(ring.plan, stream, out, in, 1, &blowup));
  CHECK_REFUSED("log_blowup", mgpu_ntt_multiply(ring.plan, stream, out, in, in, 1, &blowup));
  const mgpu_ntt_options shared = {
      .struct_size = sizeof shared, .workspace = in, .workspace_bytes = 256};
  CHECK_REFUSED("workspace overlaps b",
                mgpu_ntt_multiply(ring.plan, stream, out, out, in, 1, &shared));
  CHECK_REFUSED("b is NULL", mgpu_ntt_multiply(ring.plan, stream, out, out, nullptr, 1, nullptr));
  CHECK_REFUSED("source", mgpu_ntt_extend(ring.plan, nullptr, stream, out, in, 1, nullptr));
  Scenario other = {.primes = {{ring.points[0].modulus().q()}, {ring.points[1].modulus().q()}},
                    .log_n = 3};
  CHECK_REFUSED("shrink",
                mgpu_ntt_extend(make_plan(context, other), ring.plan, stream, out, in, 1, nullptr));
  other.primes.pop_back();
  CHECK_REFUSED("primes",
                mgpu_ntt_extend(ring.plan, make_plan(context, other), stream, out, in, 1, nullptr));
  u64 bytes = 0;
  CHECK_REFUSED("operation is 4", mgpu_ntt_workspace_size(ring.plan, &bytes, 4, 1, nullptr));

  CHECK_REFUSED("element_bytes is 3", mgpu_bit_reverse(stream, out, in, 3, 2, 1));
  CHECK_REFUSED("log_n is 64", mgpu_bit_reverse(stream, out, in, 8, 64, 1));
  CHECK_REFUSED("overlaps", mgpu_bit_reverse(stream, out, out + 1, 8, 2, 1));
  CHECK_REFUSED("overlaps", mgpu_transpose(stream, out, out, 8, 2, 2));
  CHECK_REFUSED("overflows", mgpu_transpose(stream, out, in, 8, u64{1} << 32, u64{1} << 32));
  CHECK(first.download() == original);
  CHECK(second.download() == original);
}

TEST_CASE("An output may lie between the input's polynomials, but not on them", "[ntt][errors]") {
  constexpr u64 kPolynomial = 32;
  const TestContext context(each_backend());
  const TwoLimbs ring(context, 4);
  const DeviceArray<u64> data(context.stream(), std::vector<u64>(5 * kPolynomial));
  const mgpu_ntt_options options = {.struct_size = sizeof options,
                                    .out_batch_stride = 2 * kPolynomial,
                                    .in_batch_stride = 2 * kPolynomial};
  const auto into = [&](u64 offset) {
    return mgpu_ntt_forward(ring.plan, context.stream(), data.get() + offset, data.get(), 2,
                            &options);
  };
  for (const u64 offset : {kPolynomial - 1, kPolynomial + 1, 2 * kPolynomial}) {
    CHECK_REFUSED("out overlaps in", into(offset));
  }
  REQUIRE_OK(into(kPolynomial));
}

TEST_CASE("Strided arrays are refused exactly when they share an element", "[ntt][errors]") {
  constexpr u64 kLength = 16;
  constexpr u64 kBatch = 2;
  const TestContext context(Backend::kCpu);
  const TwoLimbs ring(context, 4);
  std::vector<u64> data(256);
  const auto elements = [](u64 first, u64 stride) {
    std::set<u64> all;
    for (u64 i = 0; i < kBatch * kLength; ++i) all.insert(first + i / kBatch * stride + i % kBatch);
    return all;
  };
  for (const u64 out_stride : {2, 4, 6}) {
    for (const u64 in_stride : {1, 4, 5}) {
      const mgpu_ntt_options options = {.struct_size = sizeof options,
                                        .limb_count = 1,
                                        .out_element_stride = out_stride,
                                        .out_batch_stride = 1,
                                        .in_element_stride = in_stride,
                                        .in_batch_stride = 1};
      const std::set<u64> read = elements(0, in_stride);
      for (u64 offset = 1; offset < 90; ++offset) {
        CAPTURE(out_stride, in_stride, offset);
        const bool shared = std::ranges::any_of(elements(offset, out_stride),
                                                [&](u64 i) { return read.contains(i); });
        CHECK(mgpu_ntt_forward(ring.plan, context.stream(), &data[offset], data.data(), kBatch,
                               &options) == (shared ? MGPU_ERROR_INVALID_ARGUMENT : MGPU_SUCCESS));
      }
    }
  }
  REQUIRE_OK(mgpu_stream_sync(context.stream()));
}

TEST_CASE("A caller built against an older header, with shorter structs, still works",
          "[ntt][abi]") {
  struct OldConfig {
    u32 struct_size;
    u32 log_n;
    u32 ring;
    u32 field;
  };
  struct OldInfo {
    u32 struct_size;
    u32 log_n;
    u32 ring;
  };
  const TestContext context(Backend::kCpu);
  // Each has its own allocation, so that a sanitizer sees any access past its end.
  const auto config =
      std::make_unique<OldConfig>(OldConfig{sizeof(OldConfig), 1, 0, MGPU_FIELD_BABYBEAR});
  const auto options =
      std::make_unique<std::array<u32, 4>>(std::array<u32, 4>{16, MGPU_NTT_UNSCALED});
  Plan plan;
  REQUIRE_OK(
      mgpu_ntt_plan_create(context, reinterpret_cast<mgpu_ntt_config*>(config.get()), plan.out()));
  const DeviceArray<u32> data(context.stream(), {5, 3});
  REQUIRE_OK(mgpu_ntt_inverse(plan, context.stream(), data.get(), data.get(), 1,
                              reinterpret_cast<mgpu_ntt_options*>(options.get())));
  CHECK(data.download() == std::vector<u32>{8, 2});

  mgpu_ntt_plan_info info = {.struct_size = sizeof(OldInfo), .element_bytes = 77};
  REQUIRE_OK(mgpu_ntt_plan_get_info(plan, &info));
  CHECK(info.log_n == 1);
  CHECK(info.element_bytes == 77);

  for (const u32 size : {sizeof(void*), offsetof(mgpu_ntt_config, moduli) + 4}) {
    const mgpu_ntt_config wrong = {.struct_size = size, .field = MGPU_FIELD_BABYBEAR};
    CHECK_REFUSED("set it to the sizeof", mgpu_ntt_plan_create(context, &wrong, plan.out()));
  }
}

TEST_CASE("A caller built against a newer header works until it sets a new field", "[ntt][abi]") {
  struct {
    mgpu_ntt_config known;
    u64 added;
  } config = {{.struct_size = sizeof config, .field = MGPU_FIELD_BABYBEAR}, 0};
  const TestContext context(Backend::kCpu);
  Plan plan;
  REQUIRE_OK(mgpu_ntt_plan_create(context, &config.known, plan.out()));
  config.added = 1;
  CHECK_REFUSED("does not know", mgpu_ntt_plan_create(context, &config.known, plan.out()));
}

TEST_CASE("A square that Barrett's reduction once got wrong comes out right", "[ntt][edges]") {
  const TestContext context(each_backend());
  const u32 element_bytes = GENERATE(4, 8);
  const Plan plan =
      make_plan(context, {.element_bytes = element_bytes, .primes = {{{0x7fe01001}}}});
  const DeviceArray<u64> x(context.stream(), std::vector<u64>{0x6e63593a});
  REQUIRE_OK(mgpu_ntt_multiply(plan, context.stream(), x.get(), x.get(), x.get(), 1, nullptr));
  CHECK(x.download()[0] == 364272609);
}

TEST_CASE("Bit reversal moves each element to its mirrored index", "[ntt][moves]") {
  const Backend backend = each_backend();
  const TestContext context(backend);
  for (const u32 element_bytes : {4, 8, 32}) {
    for (u32 log_n = 0; log_n <= (backend == Backend::kGpu ? 17 : 12); ++log_n) {
      CAPTURE(element_bytes, log_n);
      const u64 batch = log_n < 5 ? 259 : 3;
      const Bytes original = random_bytes(batch * element_bytes << log_n, log_n);
      const Bytes expected = gathered(original, element_bytes, [&](u64 i) {
        return (i >> log_n << log_n) + oracle::reverse_bits(i, log_n);
      });
      const DeviceArray<unsigned char> in(context.stream(), original);
      const DeviceArray<unsigned char> apart(context.stream(), original.size());
      for (const auto* out : {&apart, &in}) {
        REQUIRE_OK(
            mgpu_bit_reverse(context.stream(), out->get(), in.get(), element_bytes, log_n, batch));
        CHECK((out->download() == expected));
      }
    }
  }
}

TEST_CASE("A transpose takes a matrix of any shape", "[ntt][moves]") {
  const Backend backend = each_backend();
  const TestContext context(backend);
  const u64 most = backend == Backend::kGpu ? 2200003 : 4099;  // more than 65,535 tiles of 32
  const std::array<u64, 2> shapes[] = {{0, 5},    {1, 1},    {1, 70},  {64, 32},
                                       {33, 131}, {most, 2}, {2, most}};
  for (const u32 element_bytes : {4, 8, 32}) {
    for (const auto& shape : shapes) {
      const u64 rows = shape[0];
      const u64 columns = shape[1];
      CAPTURE(element_bytes, rows, columns);
      const Bytes original = random_bytes(rows * columns * element_bytes, rows);
      const DeviceArray<unsigned char> in(context.stream(), original);
      const DeviceArray<unsigned char> out(context.stream(), original.size());
      REQUIRE_OK(
          mgpu_transpose(context.stream(), out.get(), in.get(), element_bytes, rows, columns));
      CHECK((out.download() == gathered(original, element_bytes,
                                        [&](u64 i) { return i % rows * columns + i / rows; })));
    }
  }
}

}  // namespace mgpu::test::scenario
