// One distributed transform, with its answer from the reference.
#pragma once

#include <string>

#include "tests/check/sharded.hpp"
#include "tests/ntt/scenario.hpp"

namespace mgpu::test {

inline constexpr u64 kTrialPrime = 0xffffffff00000001;

struct TrialSettings {
  u32 log_n = 10;
  u32 element_bytes = 8;
  scenario::Prime prime = {{kTrialPrime}};
  u32 ring = MGPU_CYCLIC;
  bool coset = false;
  bool inverse = false;
  bool lazy = false;  // inputs up to 4q, as far as they fit
  mgpu_distribution distribution = {};
  std::vector<u64> counts;  // empty: the plan's choice
  check::Sharded::Placing placing = {};
  u64 seed = 1;
  u64 input = 0;  // trials that differ only in this can share a plan
};

// Draws every setting, and a split among `members` that may be uneven and leave some with nothing.
TrialSettings draw_trial(u64 seed, u32 members, u32 log_n);
std::vector<u64> draw_counts(std::mt19937_64& random, u32 members, u64 n);

// No function uses Catch2's macros: they throw, so any thread may call them.
class Trial {
 public:
  explicit Trial(TrialSettings settings);

  // A plan, with the input in place.
  [[nodiscard]] check::Sharded prepare(mgpu_context* context, std::optional<u32> rank = {}) const;
  // Throws, with the settings, if the shards do not hold the answer.
  void verify(const check::Sharded& sharded) const;
  void run(mgpu_context* context, std::optional<u32> rank = {}) const;

  [[nodiscard]] bool inverse() const { return settings_.inverse; }
  [[nodiscard]] const std::vector<std::byte>& input() const { return input_; }
  [[nodiscard]] const std::vector<std::byte>& answer() const { return answer_; }
  [[nodiscard]] const scenario::Number& root() const { return root_; }

 private:
  TrialSettings settings_;
  scenario::Number root_{};
  scenario::Number shift_{};
  std::vector<std::byte> input_;
  std::vector<std::byte> answer_;
};

// Trials of one plan with different inputs, which run in one call.
class TrialBatch {
 public:
  TrialBatch(TrialSettings settings, u64 count);

  void run(mgpu_context* context, bool captured, std::optional<u32> rank = {}) const;

 private:
  std::vector<Trial> trials_;
};

}  // namespace mgpu::test
