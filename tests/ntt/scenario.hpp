// One call of <mgpu/ntt.h> with all its options, and the check of its result by the reference.
#pragma once

#include <random>

#include "tests/oracle/reference.hpp"
#include "tests/support/devices.hpp"

namespace mgpu::test::scenario {

using oracle::Number;
using Plan = Owned<mgpu_ntt_plan, mgpu_ntt_plan_destroy>;

struct Prime {
  Number q;
  u64 non_square = 0;  // needed above 64 bits
};

enum class Layout { kPacked, kPadded, kLimbsOutermost, kColumns, kPointers };
enum class Values { kRandom, kMaximal, kLazyRandom, kLazyMaximal, kExtremes };

struct Scenario {
  u32 element_bytes = 8;
  std::vector<Prime> primes;
  u32 log_n = 0;
  u32 ring = MGPU_NEGACYCLIC;
  bool coset = false;
  u32 operation = MGPU_OP_FORWARD;
  u64 batch = 1;
  Values values = Values::kRandom;
  u32 flags = 0;
  u32 coefficient_order = MGPU_ORDER_DEFAULT;
  u32 evaluation_order = MGPU_ORDER_DEFAULT;
  u32 log_blowup = 0;
  std::vector<u32> limb_primes;  // empty: all
  Layout in = Layout::kPacked;   // either both are kPointers, or neither
  Layout out = Layout::kPacked;
  u32 offset = 0;       // of the data from an aligned address, in the least steps allowed
  u32 out_is = 0;       // 1 for the input or first factor, 2 for the second; then `in` is `out`
  bool square = false;  // both factors are the same memory
  bool own_workspace = false;
  u64 seed = 0;
  bool own_shifts = false;  // the call gives them, and the plan has others
};

// The least and greatest primes of each width that has one, and the named fields that fit.
std::vector<Prime> edge_primes(u32 element_bytes, u32 log_order);

// A prime for each arithmetic of each element size, at the top of its range.
std::vector<std::pair<u32, Prime>> a_prime_of_each_kind(u32 log_order);

// Draws every field. It keeps to about `most_elements` in all, or to one limb.
Scenario draw(u64 seed, u32 log_n, u64 most_elements);

// Of the scenario's primes, ring and coset.
Plan make_plan(mgpu_context* context, const Scenario& scenario);
mgpu_ntt_plan_info info_of(const mgpu_ntt_plan* plan);

// Runs the scenarios, several at once, and fails the test for each that is wrong. Memory between
// the output's elements, and any input that is not the output, must stay as it was.
void check_all(mgpu_context* context, const std::vector<Scenario>& scenarios);

// Runs the rest of a test case on the CPU, and on a GPU with and without MGPU_PORTABLE.
struct Path {
  Backend backend;
  bool portable;

  [[nodiscard]] bool on_gpu() const { return backend == Backend::kGpu; }
  [[nodiscard]] TestContext open() const { return TestContext(backend, 1, {.portable = portable}); }
};
Path each_path();

}  // namespace mgpu::test::scenario
