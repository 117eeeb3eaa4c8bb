// One transform on several devices.
#include <catch2/generators/catch_generators.hpp>
#include <condition_variable>
#include <future>

#include "backend/cpu/cpu_device.hpp"
#include "kernels/four_step/jobs.hpp"
#include "tests/distributed/trial.hpp"
#include "tests/oracle/verify.hpp"

namespace mgpu::test {
namespace {

struct Orders {
  u32 coefficients, evaluations, exchanges;
};
constexpr std::array<Orders, 6> kAllOrders = {
    {{MGPU_ORDER_BY_CLASS, MGPU_ORDER_BIT_REVERSED, 1},
     {MGPU_ORDER_NATURAL, MGPU_ORDER_BIT_REVERSED, 2},
     {MGPU_ORDER_NATURAL, MGPU_ORDER_NATURAL, 3},
     {MGPU_ORDER_BY_CLASS, MGPU_ORDER_NATURAL, 2},
     {MGPU_ORDER_BIT_REVERSED, MGPU_ORDER_BIT_REVERSED, 1},
     {MGPU_ORDER_BIT_REVERSED, MGPU_ORDER_NATURAL, 2}}};

TrialSettings in_orders(const Orders& orders, u32 log_n, bool inverse) {
  return {.log_n = log_n,
          .inverse = inverse,
          .distribution = {.coefficient_order = orders.coefficients,
                           .evaluation_order = orders.evaluations}};
}

u64 bytes_sent_by(const TestContext& context, const Trial& trial) {
  const u64 before = context.counters().bytes_sent;
  trial.run(context);
  return context.counters().bytes_sent - before;
}

TEST_CASE("A distributed transform equals the reference, whatever the options", "[distributed]") {
  const Backend backend = each_backend();
  const bool staged = GENERATE(false, true);
  for (const u32 devices : {1, 2, 3, 4, 5, 8, 16}) {
    const TestContext context(backend, devices, {.force_staging = staged});
    for (u32 i = 0; i < (devices <= 4 ? 36 : 12); ++i) {
      const u64 seed = devices * 1000 + i * 2 + (staged ? 1 : 0);
      CHECK_NOTHROW(Trial(draw_trial(seed, devices, i % 12)).run(context));
    }
  }
}

TEST_CASE("A distributed transform waits where it must, on any topology", "[distributed]") {
  for (u64 seed = 0; seed < 36; ++seed) {
    const auto simulation = delays(seed, 200);
    simulation->peer_access = seed % 3 != 0;
    if (seed % 3 == 1) simulation->lying_links = {{0, 2}, {1, 0}};
    const u32 devices = 3 + seed % 2;
    const TestContext context(Backend::kCpu, devices, {.simulation = simulation});
    CHECK_NOTHROW(Trial(draw_trial(seed, devices, 9)).run(context));
  }
}

TEST_CASE("Several transforms share a distributed plan in one call", "[distributed]") {
  const Backend backend = each_backend();
  for (u64 seed = 0; seed < 24; ++seed) {
    const u32 devices = 1 + seed % 4;
    const TestContext context(backend, devices,
                              {.force_staging = seed % 3 == 0, .simulation = delays(seed, 100)});
    CHECK_NOTHROW(TrialBatch(draw_trial(seed, devices, 3 + seed % 7), 1 + seed % 5)
                      .run(context, seed % 7 < 2));
  }
}

TEST_CASE("A distributed batch needs the scratch of one, and shards that lie apart",
          "[distributed]") {
  constexpr u64 kCap = 1 << 20;
  const TestContext context(each_backend(), 2, {.memory_cap = kCap});
  const Trial trials[] = {Trial({}), Trial({.input = 1})};
  const check::Sharded first = trials[0].prepare(context);
  const check::Sharded second = trials[1].prepare(context);
  const DeviceArray<char> rest(
      context.stream(1), kCap - context.counters(1).bytes_held - first.shards()[1].scratch_bytes);
  CHECK_REFUSED("Two outputs overlap",
                check::Sharded::enqueue_all(std::array{&first, &second, &first}));
  CHECK_REFUSED("limit is 65536", check::Sharded::enqueue_all(std::vector(65537, &first)));
  REQUIRE_OK(check::Sharded::enqueue_all(std::array{&first, &second}));
  CHECK_NOTHROW(trials[0].verify(first));
  CHECK_NOTHROW(trials[1].verify(second));
}

TEST_CASE("Even shards make exactly the exchanges that their orders promise", "[distributed]") {
  const Backend backend = each_backend();
  const bool staged = GENERATE(false, true);
  for (const u32 devices : {1, 2, 4, 8, 16}) {
    const TestContext context(backend, devices, {.force_staging = staged});
    for (const Orders& orders : kAllOrders) {
      for (const bool inverse : {false, true}) {
        const u32 log_n = inverse ? 2 * std::countr_zero(devices) : 10;
        CAPTURE(devices, orders.coefficients, orders.evaluations, inverse);
        CHECK(bytes_sent_by(context, Trial(in_orders(orders, log_n, inverse))) ==
              orders.exchanges * (u64{8} << log_n) / devices * (devices - 1));
      }
    }
  }
}

TEST_CASE("Any split keeps to its exchanges, and to its shard plus the staging bytes",
          "[distributed]") {
  constexpr u32 kLogN = 14;
  constexpr u64 kN = u64{1} << kLogN;
  constexpr u64 kStagingBytes = 16 << 10;
  const Backend backend = each_backend();
  const std::vector<u64> counts =
      GENERATE(std::vector<u64>{4096, 4096, 4096, 4096}, std::vector<u64>{5462, 5461, 5461},
               std::vector<u64>{1, 9000, 0, 7380, 3});
  for (const Orders& orders : std::span(kAllOrders).first(3)) {
    const TestContext context(backend, counts.size(), {.force_staging = orders.exchanges != 2});
    TrialSettings settings = in_orders(orders, kLogN, orders.exchanges == 2);
    settings.distribution.staging_bytes = kStagingBytes;
    settings.counts = counts;
    const Trial trial(settings);
    const check::Sharded sharded = trial.prepare(context);
    std::vector<mgpu_counters> before;
    u64 largest = 0;
    for (const mgpu_shard& shard : sharded.shards()) {
      before.push_back(context.counters(before.size()));
      largest = std::max({largest, shard.coefficient_count, shard.evaluation_count});
    }
    const u64 sent = context.counters().bytes_sent;
    REQUIRE_OK(sharded.enqueue());
    CHECK_NOTHROW(trial.verify(sharded));

    CHECK(context.counters().bytes_sent - sent <= orders.exchanges * kN * 8);
    for (u32 g = 0; g < counts.size(); ++g) {
      const u64 scratch = context.counters(g).bytes_held_peak - before[g].bytes_held;
      CAPTURE(orders.exchanges, g);
      CHECK(sharded.shards()[g].evaluation_count == counts[g]);
      CHECK(scratch == sharded.shards()[g].scratch_bytes);
      CHECK(scratch <= (counts[g] != 0 ? largest * 8 + kStagingBytes : 0));
      CHECK(context.counters(g).bytes_held == before[g].bytes_held);
    }
  }
}

TEST_CASE("A plan reports its classes, and shards that cover the array", "[distributed]") {
  const TestContext context(Backend::kCpu, 16);
  for (u32 devices = 1; devices <= 16; ++devices) {
    const check::Sharded sharded(
        context, {.log_n = 14, .field = MGPU_FIELD_BABYBEAR, .element_bytes = 4},
        {.device_count = devices, .coefficient_order = MGPU_ORDER_BY_CLASS}, {});
    const u64 classes = sharded.shards().front().classes;
    CHECK(classes == (std::has_single_bit(devices) ? devices : std::bit_ceil(8 * devices)));
    u64 next = 0;
    for (const mgpu_shard& shard : sharded.shards()) {
      CHECK(shard.first_class == next);
      CHECK(shard.class_count - classes / devices <= 1);
      CHECK(shard.evaluation_offset * classes == next << 14);
      CHECK(shard.coefficient_count == shard.evaluation_count);
      next += shard.class_count;
    }
    CHECK(next == classes);
  }
}

TEST_CASE("A large distributed transform is the polynomial's evaluations", "[distributed][large]") {
  const Backend backend = each_backend();
  const u32 log_n = backend == Backend::kGpu ? 26 : 16;
  const u64 n = u64{1} << log_n;
  const TestContext context(backend, 8);
  const mgpu_ntt_config config = {.struct_size = sizeof config,
                                  .log_n = log_n,
                                  .field = MGPU_FIELD_GOLDILOCKS,
                                  .element_bytes = 8};
  scenario::Plan plain;
  REQUIRE_OK(mgpu_ntt_plan_create(context, &config, plain.out()));
  const mgpu_ntt_plan_info info = scenario::info_of(plain);
  std::vector<u64> coefficients(n);
  for (u64 i = 0; i < n; ++i) coefficients[i] = oracle::splitmix64(7, i) % kTrialPrime;

  // The answer in each order is one device's, once an independent check has passed it.
  std::array<std::vector<u64>, 2> answers;
  for (const u32 order : {MGPU_ORDER_NATURAL, MGPU_ORDER_BIT_REVERSED}) {
    const DeviceArray<u64> data(context.stream(), coefficients);
    const mgpu_ntt_options options = {.struct_size = sizeof options, .evaluation_order = order};
    REQUIRE_OK(mgpu_ntt_forward(plain, context.stream(), data.get(), data.get(), 1, &options));
    answers.at(order - 1) = data.download();
    oracle::verify_transform({8, log_n, false, info.moduli, info.roots}, {coefficients.data()},
                             {answers.at(order - 1).data()}, order == MGPU_ORDER_BIT_REVERSED);
  }

  const auto matches = [&](u32 devices, bool even, const Orders& orders, bool inverse) {
    std::mt19937_64 random(devices);
    const std::vector<u64> counts = draw_counts(random, devices, n);
    check::Sharded sharded(context, config,
                           {.device_count = devices,
                            .coefficient_order = orders.coefficients,
                            .evaluation_order = orders.evaluations,
                            .counts = even ? nullptr : counts.data()},
                           {});
    const std::vector<u64>& evaluations = answers.at(orders.evaluations - 1);
    return sharded.transform(inverse, inverse ? evaluations : coefficients) ==
           (inverse ? coefficients : evaluations);
  };
  std::vector<std::future<bool>> results;
  for (const u32 devices : {1, 2, 3, 4, 8}) {
    for (const bool even : {true, false}) {
      results.push_back(std::async(std::launch::async, matches, devices, even,
                                   kAllOrders.at(results.size() % 3), results.size() % 4 == 1));
    }
  }
  for (std::future<bool>& result : results) CHECK(result.get());
}

// Holds each device's kernel until all devices have reached theirs.
class MeetingKernels final : public FourStepKernels {
 public:
  explicit MeetingKernels(u32 devices) : absent_(devices) {}

  void launch(Stream& stream, const FourStepField& field, const FourStepJob& job) const override {
    stream.call_host([](void* self) { static_cast<MeetingKernels*>(self)->meet(); },
                     const_cast<MeetingKernels*>(this));
    real_->launch(stream, field, job);
  }

  u32 met = 0;

 private:
  void meet() {
    std::unique_lock lock(mutex_);
    --absent_;
    arrived_.notify_all();
    if (arrived_.wait_for(lock, std::chrono::seconds(20), [&] { return absent_ == 0; })) ++met;
  }

  std::shared_ptr<const FourStepKernels> real_ = cpu::make_four_step_kernels();
  std::mutex mutex_;
  std::condition_variable arrived_;
  u32 absent_;
};

TEST_CASE("The devices of a distributed transform work at the same time", "[distributed]") {
  const TestContext context(Backend::kCpu, 4, {.force_staging = GENERATE(false, true)});
  const auto kernels = std::make_shared<MeetingKernels>(4);
  for (u32 g = 0; g < 4; ++g) context.internal().device(g).kernels.four_step = kernels;
  CHECK_NOTHROW(Trial(in_orders(kAllOrders[0], 8, false)).run(context));
  CHECK(kernels->met == 4);
}

TEST_CASE("A warm distributed transform allocates nothing from the system", "[distributed]") {
  const TestContext context(each_backend(), 3, {.force_staging = GENERATE(false, true)});
  const check::Sharded sharded = Trial(in_orders(kAllOrders[2], 10, false)).prepare(context);
  std::vector<u64> allocations;
  for (int call = 0; call < 4; ++call) {
    REQUIRE_OK(sharded.enqueue());
    REQUIRE_OK(mgpu_sync(context, MGPU_ALL_DEVICES));
    allocations.push_back(context.counters().driver_allocations);
  }
  CHECK(allocations[3] == allocations[1]);
}

TEST_CASE("A captured distributed transform runs on new data", "[distributed]") {
  const Backend backend = each_backend();
  const bool staged = GENERATE(false, true);
  const TestContext context(backend, 3, {.force_staging = staged, .simulation = delays(5, 50)});
  const std::array streams = {context.stream(0), context.stream(1), context.stream(2)};
  TrialSettings settings = in_orders(kAllOrders[2], 10, false);
  settings.distribution.staging_bytes = 8 << 10;
  check::Sharded sharded = Trial(settings).prepare(context);
  OwnedGraph graph;
  REQUIRE_OK(mgpu_graph_begin(context, streams.data(), streams.size(), graph.out()));
  REQUIRE_OK(sharded.enqueue());
  REQUIRE_OK(mgpu_graph_end(graph));
  for (settings.seed = 2; settings.seed < 4; ++settings.seed) {
    const Trial trial(settings);
    sharded.load(false, trial.input());
    const u64 before = context.counters().bytes_sent;
    REQUIRE_OK(mgpu_graph_launch(graph, streams.data(), streams.size()));
    CHECK_NOTHROW(trial.verify(sharded));
    CHECK(context.counters().bytes_sent > before);
  }
}

TEST_CASE("A distributed transform that fails at any call leaks nothing", "[distributed]") {
  const auto simulation = std::make_shared<cpu::Simulation>();
  TrialSettings settings = in_orders(kAllOrders[2], 6, false);
  settings.counts = {41, 23};
  const Trial trial(settings);
  {
    const TestContext context(Backend::kCpu, 2, {.force_staging = true, .simulation = simulation});
    check::Sharded sharded = trial.prepare(context);
    const mgpu_counters before = context.counters();
    u64 failures = 0;
    for (mgpu_status status = MGPU_ERROR_DEVICE; status != MGPU_SUCCESS; ++failures) {
      sharded.load(false, trial.input());
      simulation->failing_call = simulation->calls + failures + 1;
      status = sharded.enqueue();
      simulation->failing_call = 0;
      REQUIRE_OK(mgpu_sync(context, MGPU_ALL_DEVICES));
      REQUIRE(context.counters().bytes_held == before.bytes_held);
      REQUIRE(context.counters().streams_live == before.streams_live);
    }
    CHECK(failures > 20);
    CHECK_NOTHROW(trial.verify(sharded));
  }
  CHECK(simulation->live_objects == 0);
}

TEST_CASE("A bad distribution or shard is refused, and the data stays", "[distributed]") {
  const TestContext context(each_backend(), 2, {.memory_cap = 3 << 20});
  mgpu_ntt_config config = {
      .struct_size = sizeof config, .log_n = 9, .field = MGPU_FIELD_GOLDILOCKS};
  Owned<mgpu_dist_plan, mgpu_dist_plan_destroy> plan;
  const auto create = [&](mgpu_distribution distribution) {
    distribution.struct_size = sizeof distribution;
    return mgpu_dist_plan_create(context, &config, &distribution, plan.out());
  };
  const std::array<u64, 2> too_few = {5, 6};
  const std::array<u64, 2> wrapping = {~u64{0}, 513};
  CHECK_REFUSED("adds up to less", create({.counts = too_few.data()}));
  CHECK_REFUSED("adds up to more", create({.counts = wrapping.data()}));
  CHECK_REFUSED("device_count is 3", create({.device_count = 3}));
  CHECK_REFUSED("coefficient_order is 4", create({.coefficient_order = 4}));
  CHECK_REFUSED("evaluation_order is 3", create({.evaluation_order = MGPU_ORDER_BY_CLASS}));
  CHECK_REFUSED("flags is 2", create({.flags = MGPU_NTT_LIMB_POINTERS}));
  CHECK_REFUSED("log_blowup is 20", create({.log_blowup = 20}));
  CHECK_REFUSED("config is NULL", mgpu_dist_plan_create(context, nullptr, nullptr, plan.out()));
  CHECK_REFUSED("plan is NULL", mgpu_dist_plan_create(context, &config, nullptr, nullptr));

  const std::vector<u64> values(256, 5);
  const DeviceArray<u64> first(context.stream(0), values);
  const DeviceArray<u64> second(context.stream(1), values);
  const std::array<void*, 2> shards = {first.get(), second.get()};
  const auto into = [&](void* a, void* b) {
    return mgpu_dist_forward(plan, nullptr, std::array{a, b}.data(), shards.data());
  };
  REQUIRE_OK(create({.log_blowup = 1}));
  CHECK_REFUSED("only a forward", mgpu_dist_inverse(plan, nullptr, shards.data(), shards.data()));
  REQUIRE_OK(create({}));
  mgpu_shard shard = {.struct_size = sizeof shard};
  CHECK_REFUSED("member is 2", mgpu_dist_plan_get_shard(plan, &shard, 2));
  CHECK_REFUSED("outs is NULL", mgpu_dist_forward(plan, nullptr, nullptr, shards.data()));
  CHECK_REFUSED("is NULL", into(first.get(), nullptr));
  CHECK_REFUSED("memory of device 0", into(first.get(), first.get()));
  CHECK_REFUSED("allocation ends", into(first.get(), second.get() + 1));
  const DeviceArray<char> ballast(context.stream(1), (3 << 20) - context.counters(1).bytes_held);
  CHECK_FAILS(MGPU_ERROR_OUT_OF_MEMORY, "memory_cap", into(first.get(), second.get()));
  CHECK((first.download() == values && second.download() == values));

  const std::array<u64, 2> primes = {97, 193};
  config = {.struct_size = sizeof config, .log_n = 4, .moduli = primes.data(), .modulus_count = 2};
  CHECK_REFUSED("has one prime", create({}));
}

}  // namespace
}  // namespace mgpu::test
