// A GPU picks its kernels by how much work a call brings. Each load must give the CPU's result.
#include <catch2/generators/catch_generators.hpp>
#include <catch2/generators/catch_generators_range.hpp>

#include "tests/ntt/scenario.hpp"

namespace mgpu::test::scenario {
namespace {

constexpr u32 kLoadLimbs = 3;

// The forward transform of `input`, its product with `input`, and the inverse transform of that.
Bytes after_all_operations(const TestContext& context, const Scenario& s, const Bytes& input) {
  const Plan plan = make_plan(context, s);
  const DeviceArray<unsigned char> in(context.stream(), input);
  const DeviceArray<unsigned char> out(context.stream(), input.size());
  must(mgpu_ntt_forward(plan, context.stream(), out.get(), in.get(), s.batch, nullptr));
  must(mgpu_ntt_multiply(plan, context.stream(), out.get(), out.get(), in.get(), s.batch, nullptr));
  must(mgpu_ntt_inverse(plan, context.stream(), out.get(), out.get(), s.batch, nullptr));
  return out.download();
}

// Lazy inputs, below 2^(bits + 1).
template <class Word>
Bytes lazy_words(u64 count, u32 bits) {
  Bytes bytes = random_bytes(count * sizeof(Word), count);
  for (Word& word : std::span(reinterpret_cast<Word*>(bytes.data()), count)) {
    word &= (Word{2} << bits) - 1;
  }
  return bytes;
}

void check_load(u32 bits, u32 log_n, u64 mebibytes) {
  const TestContext gpu(Backend::kGpu);
  const TestContext cpu(Backend::kCpu);
  Scenario s = {.element_bytes = bits == 30 ? 4U : 8U, .log_n = log_n};
  std::array<u64, kLoadLimbs> primes{};
  must(mgpu_find_primes(primes.data(), kLoadLimbs, bits, log_n));
  for (const u64 q : primes) s.primes.push_back({{q}});
  const u64 polynomial = u64{kLoadLimbs} << log_n;
  s.batch = (mebibytes << 20) / (polynomial * s.element_bytes) | 1;
  const Bytes input = bits == 30 ? lazy_words<u32>(s.batch * polynomial, bits)
                                 : lazy_words<u64>(s.batch * polynomial, bits);
  CAPTURE(s.batch);
  CHECK((after_all_operations(gpu, s, input) == after_all_operations(cpu, s, input)));
}

}  // namespace

TEST_CASE("Batches of every weight give the CPU's results", "[ntt][loads]") {
  if (!have_gpu()) SKIP("no GPU");
  const u32 bits = GENERATE(30, 50, 60);
  const u32 log_n = GENERATE(range(12, 19));
  DYNAMIC_SECTION("q" << bits << "/" << log_n) {
    for (const u64 mebibytes : {6, 24, 54}) check_load(bits, log_n, mebibytes);
  }
}

}  // namespace mgpu::test::scenario
