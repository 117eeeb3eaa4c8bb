#include "tests/distributed/trial.hpp"

#include <cstring>
#include <deque>
#include <numeric>
#include "tests/distributed/rank_trials.hpp"

namespace mgpu::test {
namespace {

using oracle::Polynomial;

std::vector<std::byte> packed_elements(const Polynomial& values, u32 element_bytes) {
  std::vector<std::byte> bytes(values.size() * element_bytes);
  for (u64 i = 0; i < values.size(); ++i) {
    std::memcpy(&bytes[i * element_bytes], values[i].data(), element_bytes);
  }
  return bytes;
}

// Adds q up to three times, as far as the element has room.
void make_lazy(scenario::Number& value, const scenario::Number& q, u32 element_bytes, u64 times) {
  for (; times != 0; --times) {
    scenario::Number sum = value;
    const bool carry = oracle::add_to(sum, q);
    if (carry || (element_bytes == 8 && sum[1] != 0) || (element_bytes == 4 && sum[0] >> 32 != 0)) {
      return;
    }
    value = sum;
  }
}

}  // namespace

std::vector<u64> draw_counts(std::mt19937_64& random, u32 members, u64 n) {
  std::vector<u64> ends = {n};
  while (ends.size() < members) {
    const u64 near_another = std::min(ends[random() % ends.size()] + random() % 3, n);
    ends.push_back(random() % 3 == 0 ? near_another : random() % (n + 1));
  }
  std::ranges::sort(ends);
  std::adjacent_difference(ends.begin(), ends.end(), ends.begin());
  return ends;
}

TrialSettings draw_trial(u64 seed, u32 members, u32 log_n) {
  static const auto primes = scenario::a_prime_of_each_kind(16);
  std::mt19937_64 random(seed);
  const auto one_in = [&](u64 n) { return random() % n == 0; };
  const auto& [element_bytes, prime] = primes[random() % primes.size()];
  TrialSettings settings = {.log_n = log_n,
                            .element_bytes = element_bytes,
                            .prime = prime,
                            .ring = one_in(2) ? MGPU_CYCLIC : MGPU_NEGACYCLIC,
                            .coset = one_in(2),
                            .inverse = one_in(2),
                            .lazy = one_in(2),
                            .seed = seed};
  mgpu_distribution& distribution = settings.distribution;
  distribution.coefficient_order = random() % (MGPU_ORDER_BY_CLASS + 1);
  distribution.evaluation_order = random() % (MGPU_ORDER_BIT_REVERSED + 1);
  if (one_in(4)) distribution.flags = MGPU_NTT_UNSCALED;
  if (!settings.inverse && one_in(4)) distribution.log_blowup = random() % (log_n + 1);
  if (one_in(2)) distribution.staging_bytes = (u64{element_bytes} << log_n) / (1 + random() % 3);
  if (one_in(2)) settings.counts = draw_counts(random, members, u64{1} << log_n);
  settings.placing = {.in_place = one_in(2),
                      .margin = one_in(2) ? 256 : std::min(element_bytes, 8U)};
  return settings;
}

Trial::Trial(TrialSettings settings) : settings_(std::move(settings)) {
  const mgpu_distribution& distribution = settings_.distribution;
  const TestContext host(Backend::kCpu);
  const scenario::Plan plain = scenario::make_plan(host, {.element_bytes = settings_.element_bytes,
                                                          .primes = {settings_.prime},
                                                          .log_n = settings_.log_n,
                                                          .ring = settings_.ring,
                                                          .coset = settings_.coset,
                                                          .seed = settings_.seed});
  const mgpu_ntt_plan_info info = scenario::info_of(plain);
  root_ = oracle::entry(info, info.roots, 0);
  shift_ = oracle::entry(info, info.shifts, 0);
  const oracle::Points points(info, 0);
  const oracle::Modulus& modulus = points.modulus();

  std::mt19937_64 random(settings_.seed + (settings_.input << 32));
  Polynomial input(u64{1} << (settings_.log_n - distribution.log_blowup));
  for (scenario::Number& value : input) {
    const u64 high = settings_.element_bytes == 32 ? random() : 0;
    value = random() % 8 == 0 ? modulus.negate({1}) : modulus.reduce({random(), high, high, high});
  }
  Polynomial output = settings_.inverse ? points.interpolate(input) : points.evaluate(input);
  if (settings_.inverse && distribution.flags == MGPU_NTT_UNSCALED) {
    for (scenario::Number& value : output) value = modulus.multiply(value, {output.size()});
  }
  for (scenario::Number& value : input) {
    if (settings_.lazy) make_lazy(value, modulus.q(), settings_.element_bytes, random() % 4);
  }

  Polynomial& coefficients = settings_.inverse ? output : input;
  Polynomial& evaluations = settings_.inverse ? input : output;
  if (distribution.coefficient_order == MGPU_ORDER_BIT_REVERSED) {
    coefficients = oracle::bit_reversed(coefficients);
  }
  if (distribution.evaluation_order != MGPU_ORDER_NATURAL) {
    evaluations = oracle::bit_reversed(evaluations);
  }
  input_ = packed_elements(input, settings_.element_bytes);
  answer_ = packed_elements(output, settings_.element_bytes);
}

check::Sharded Trial::prepare(mgpu_context* context, std::optional<u32> rank) const {
  mgpu_distribution distribution = settings_.distribution;
  if (!settings_.counts.empty()) distribution.counts = settings_.counts.data();
  check::Sharded::Placing placing = settings_.placing;
  placing.rank = rank;
  check::Sharded sharded(context,
                         {.log_n = settings_.log_n,
                          .ring = settings_.ring,
                          .moduli = settings_.prime.q.data(),
                          .modulus_count = 1,
                          .element_bytes = settings_.element_bytes,
                          .roots = root_.data(),
                          .shifts = shift_.data()},
                         distribution, placing);
  sharded.load(settings_.inverse, input_);
  return sharded;
}

void Trial::verify(const check::Sharded& sharded) const {
  require(sharded.result() == answer_, "wrong result: seed ", settings_.seed, ", log_n ",
          settings_.log_n, ", ", sharded.shards().size(), " members, ",
          sharded.shards().front().classes, " classes, ", settings_.element_bytes,
          "-byte elements, orders ", settings_.distribution.coefficient_order, " and ",
          settings_.distribution.evaluation_order, settings_.inverse ? ", inverse" : ", forward");
}

void Trial::run(mgpu_context* context, std::optional<u32> rank) const {
  const check::Sharded sharded = prepare(context, rank);
  must(sharded.enqueue());
  verify(sharded);
}

TrialBatch::TrialBatch(TrialSettings settings, u64 count) {
  for (; settings.input < count; ++settings.input) trials_.emplace_back(settings);
}

void TrialBatch::run(mgpu_context* context, bool captured, std::optional<u32> rank) const {
  std::deque<check::Sharded> shards;
  std::vector<const check::Sharded*> batch;
  for (const Trial& trial : trials_)
    batch.push_back(&shards.emplace_back(trial.prepare(context, rank)));
  enqueue_on_rank(context, captured, [&] { return check::Sharded::enqueue_all(batch); });
  for (size_t i = 0; i < trials_.size(); ++i) trials_[i].verify(shards[i]);
}

}  // namespace mgpu::test
