// Pointwise operations and automorphisms, for every size of element.
#include <catch2/generators/catch_generators.hpp>
#include <cstring>

#include "kernels/rns/automorphism.hpp"
#include "tests/rns/model.hpp"

namespace mgpu::test {
namespace {

using oracle::Number;

// A plan with a choice of its limbs, and arrays that are laid out for it with gaps between.
class LimbwiseCase {
 public:
  static constexpr u64 kBatch = 3;

  LimbwiseCase(const TestContext& context, u32 element_bytes, u32 log_n, u32 limbs, u64 gap)
      : stream(context.stream()),
        plan(make_plan(context, element_bytes, log_n)),
        n(u64{1} << log_n),
        stride(limbs * n + gap),
        info_(plan.info()) {
    for (u32 limb = 0; limb < limbs; ++limb) {
      limb_primes_.push_back((limb + 1) % info_.modulus_count);
      moduli.emplace_back(oracle::entry(info_, info_.moduli, limb_primes_.back()));
    }
  }

  [[nodiscard]] mgpu_rns_options options(u32 flags) const {
    return {sizeof(mgpu_rns_options),
            flags,
            static_cast<u32>(moduli.size()),
            0,
            limb_primes_.data(),
            stride,
            stride,
            stride};
  }
  [[nodiscard]] oracle::Points points(u32 limb) const { return {info_, limb_primes_[limb]}; }

  // The first polynomial is all q - 1, some elements are 0, and gaps hold 1.
  [[nodiscard]] std::vector<Number> draw(u64 seed) const {
    std::vector<Number> array(kBatch * stride, Number{1});
    each([&](u64 at, u32 limb) {
      Number x{};
      for (u64 word = 0; word < 4; ++word) x[word] = oracle::splitmix64(seed << 32, 4 * at + word);
      array[at] = at < stride    ? moduli[limb].negate({1})
                  : x[0] % 8 > 0 ? moduli[limb].reduce(x)
                                 : Number{};
    });
    return array;
  }

  void each(const std::function<void(u64 at, u32 limb)>& body) const {
    for (u64 at = 0; at < kBatch * stride; ++at) {
      if (at % stride < moduli.size() * n) body(at, at % stride / n);
    }
  }

  [[nodiscard]] Bytes pack(const std::vector<Number>& array) const {
    Bytes bytes(array.size() * info_.element_bytes);
    for (size_t i = 0; i < array.size(); ++i) {
      std::memcpy(&bytes[i * info_.element_bytes], array[i].data(), info_.element_bytes);
    }
    return bytes;
  }

  mgpu_stream* stream;
  model::Plan plan;
  u64 n;
  u64 stride;
  std::vector<oracle::Modulus> moduli;

 private:
  static model::Plan make_plan(mgpu_context* context, u32 element_bytes, u32 log_n) {
    mgpu_ntt_config config = {
        .log_n = log_n, .ring = MGPU_NEGACYCLIC, .element_bytes = element_bytes};
    const std::vector<u64> primes = model::primes_of(
        element_bytes == 4 ? std::vector<u32>{20, 31, 32} : std::vector<u32>{60, 40, 64, 31, 63},
        log_n);
    if (element_bytes == 32) {
      config.field = MGPU_FIELD_BLS12_381;
    } else {
      config.moduli = primes.data();
      config.modulus_count = primes.size();
    }
    return {context, config};
  }

  mgpu_ntt_plan_info info_;
  std::vector<u32> limb_primes_;
};

using DeviceBytes = DeviceArray<unsigned char>;

}  // namespace

TEST_CASE("Pointwise operations equal their definitions", "[rns]") {
  const TestContext context(each_backend());
  const u32 element_bytes = GENERATE(4, 8, 32);
  // 70 limbs take more than one launch, and an odd gap rules out vectors.
  const auto [log_n, limbs, gap] =
      GENERATE(table<u32, u32, u64>({{0, 5, 0}, {1, 5, 2}, {2, 70, 0}, {3, 5, 1}, {9, 2, 4}}));
  CAPTURE(element_bytes, log_n, limbs, gap);
  const LimbwiseCase c(context, element_bytes, log_n, limbs, gap);
  const std::vector<Number> a = c.draw(1);
  const std::vector<Number> b = c.draw(2);
  const DeviceBytes first(c.stream, c.pack(a));
  const DeviceBytes second(c.stream, c.pack(b));
  const DeviceBytes out(c.stream, c.pack(a));
  const mgpu_rns_options plain = c.options(0);
  constexpr u64 kBatch = LimbwiseCase::kBatch;

  // `out` holds `a` before each call.
  const auto holds = [&](const std::function<Number(const oracle::Modulus&, u64)>& expected) {
    std::vector<Number> array = a;
    c.each([&](u64 at, u32 limb) { array[at] = expected(c.moduli[limb], at); });
    const bool equal = out.download() == c.pack(array);
    out.upload(c.pack(a));
    return equal;
  };
  REQUIRE_OK(mgpu_rns_add(c.plan, c.stream, out.get(), first.get(), second.get(), kBatch, &plain));
  CHECK(holds([&](const auto& q, u64 i) { return q.add(a[i], b[i]); }));
  REQUIRE_OK(
      mgpu_rns_subtract(c.plan, c.stream, out.get(), second.get(), out.get(), kBatch, &plain));
  CHECK(holds([&](const auto& q, u64 i) { return q.add(b[i], q.negate(a[i])); }));
  REQUIRE_OK(mgpu_rns_negate(c.plan, c.stream, out.get(), out.get(), kBatch, &plain));
  CHECK(holds([&](const auto& q, u64 i) { return q.negate(a[i]); }));
  REQUIRE_OK(
      mgpu_rns_multiply(c.plan, c.stream, out.get(), out.get(), second.get(), kBatch, &plain));
  CHECK(holds([&](const auto& q, u64 i) { return q.multiply(a[i], b[i]); }));
  REQUIRE_OK(mgpu_rns_multiply_accumulate(c.plan, c.stream, out.get(), second.get(), second.get(),
                                          kBatch, &plain));
  CHECK(holds([&](const auto& q, u64 i) { return q.add(a[i], q.multiply(b[i], b[i])); }));

  std::vector<Number> over_radix;
  std::vector<u64> scalars;
  for (u32 limb = 0; limb < limbs; ++limb) {
    const oracle::Modulus& q = c.moduli[limb];
    over_radix.push_back(q.inverse(q.power({2}, {8 * element_bytes})));
    scalars.insert(scalars.end(), over_radix.back().begin(),
                   over_radix.back().begin() + (element_bytes == 32 ? 4 : 1));
  }
  const auto reduced = [&](const oracle::Modulus& q, const Number& x, u64 i) {
    return q.multiply(x, over_radix[i % c.stride / c.n]);
  };
  REQUIRE_OK(mgpu_rns_multiply_scalar(c.plan, c.stream, out.get(), second.get(), scalars.data(),
                                      kBatch, &plain));
  CHECK(holds([&](const auto& q, u64 i) { return reduced(q, b[i], i); }));

  const mgpu_rns_options shared = c.options(MGPU_RNS_MONTGOMERY | MGPU_RNS_BROADCAST);
  REQUIRE_OK(mgpu_rns_multiply(c.plan, c.stream, out.get(), first.get(),
                               second.get() + c.stride * element_bytes, kBatch, &shared));
  CHECK(holds([&](const auto& q, u64 i) {
    return reduced(q, q.multiply(a[i], b[c.stride + i % c.stride]), i);
  }));
}

TEST_CASE("A product that needs a second Barrett correction is right", "[rns]") {
  const TestContext context(each_backend());
  const u64 q = 0x7fe01001;
  const model::Plan plan(context, {.moduli = &q, .modulus_count = 1, .element_bytes = 4});
  const DeviceArray<u32> x(context.stream(), std::vector<u32>{0x6e63593a});
  REQUIRE_OK(mgpu_rns_multiply(plan, context.stream(), x.get(), x.get(), x.get(), 1, nullptr));
  CHECK(x.download()[0] == 364272609);
}

TEST_CASE("An automorphism substitutes X^k, in both forms", "[rns]") {
  const TestContext context(each_backend());
  const u32 element_bytes = GENERATE(4, 8, 32);
  const auto [log_n, limbs, element] = GENERATE(table<u32, u32, u64>(
      {{0, 3, 1}, {1, 70, 3}, {4, 5, 5}, {4, 3, 31}, {7, 2, 125}, {9, 1, 205}, {9, 1, 777}}));
  const bool ntt_form = GENERATE(false, true);
  CAPTURE(element_bytes, log_n, element, ntt_form);
  const LimbwiseCase c(context, element_bytes, log_n, limbs, 1);
  std::vector<Number> a = c.draw(3);
  std::vector<Number> expected = a;
  c.each([&](u64 at, u32 limb) {
    const u64 j = at % c.stride % c.n;
    expected[at - j + j * element % c.n] =
        j * element / c.n % 2 == 0 ? a[at] : c.moduli[limb].negate(a[at]);
  });
  c.each([&](u64 at, u32 limb) {
    if (!ntt_form || at % c.stride % c.n != 0) return;
    for (Number* x : {&a[at], &expected[at]}) {
      std::ranges::copy(oracle::bit_reversed(c.points(limb).evaluate({x, x + c.n})), x);
    }
  });
  const DeviceBytes in(c.stream, c.pack(a));
  const DeviceBytes out(c.stream, c.pack(a));
  const mgpu_rns_options options = c.options(ntt_form ? MGPU_RNS_NTT_FORM : 0);
  REQUIRE_OK(mgpu_rns_automorphism(c.plan, c.stream, out.get(), in.get(), element,
                                   LimbwiseCase::kBatch, &options));
  CHECK((out.download() == c.pack(expected)));
}

TEST_CASE("An automorphism's threads take each coefficient once, for every element", "[rns]") {
  u32 in_rectangles = 0;
  const auto check = [&]<class Word>(Word /*size*/, u32 log_n, u64 element) {
    const auto kernel = rns::Automorphism<Word>::of(log_n, false, element, true);
    if (!kernel.in_rectangles) return true;
    ++in_rectangles;
    std::vector<u32> taken(pow2(log_n) / kernel.kHalf);
    for (u32 i = 0; i < 2 * kernel.threads(); ++i) {
      const u32 first = kernel.half_sector(i / 2, i % 2);
      if (first != kernel.kIdle) ++taken.at(first / kernel.kHalf);
    }
    return std::ranges::count(taken, 1U) == std::ssize(taken);
  };
  for (const u32 log_n : {3, 4, 9}) {
    for (u64 element = 1; element < pow2(log_n + 1); element += 2) {
      CAPTURE(log_n, element);
      REQUIRE((check(u32{}, log_n, element) && check(u64{}, log_n, element)));
    }
  }
  CHECK(in_rectangles > 500);
}

TEST_CASE("RNS calls refuse bad arguments, and write nothing", "[rns]") {
  const TestContext context(each_backend());
  mgpu_stream* stream = context.stream();
  const model::Ring ring(context, 4, {50, 50});
  const model::Plan& plan = ring.plan();
  const model::Residues data = model::draw(ring.primes(), 16, 4, 1);
  const DeviceArray<u64> memory(stream, data);
  u64* x = memory.get();
  u64* y = x + 64;
  const auto add = [&](mgpu_rns_options options) {
    options.struct_size = sizeof options;
    return mgpu_rns_add(plan, stream, x, y, y, 2, &options);
  };
  const u32 twice[] = {1, 1};
  const u32 beyond[] = {0, 2};

  CHECK_REFUSED("plan is NULL", mgpu_rns_negate(nullptr, stream, x, x, 1, nullptr));
  CHECK_REFUSED("b is NULL", mgpu_rns_add(plan, stream, x, y, nullptr, 1, nullptr));
  CHECK_REFUSED("out overlaps a", mgpu_rns_negate(plan, stream, x, x + 1, 1, nullptr));
  CHECK_REFUSED("allocation ends", mgpu_rns_negate(plan, stream, x, x, 5, nullptr));
  CHECK_REFUSED("overflows", mgpu_rns_negate(plan, stream, x, x, u64{1} << 60, nullptr));
  CHECK_REFUSED("unknown bits", add({.flags = MGPU_NTT_UNSCALED}));
  CHECK_REFUSED("limb_count is 3", add({.limb_count = 3}));
  CHECK_REFUSED("limb_primes[1] is 2", add({.limb_count = 2, .limb_primes = beyond}));
  CHECK_REFUSED("out_stride is 31", add({.out_stride = 31}));
  CHECK_REFUSED("out overlaps b", add({.out_stride = 48}));
  CHECK_REFUSED("scalars[0]",
                mgpu_rns_multiply_scalar(plan, stream, x, x, ring.primes().data(), 1, nullptr));
  CHECK_REFUSED("must be odd", mgpu_rns_automorphism(plan, stream, x, y, 2, 1, nullptr));
  CHECK_REFUSED("below 2N", mgpu_rns_automorphism(plan, stream, x, y, 33, 1, nullptr));
  CHECK_REFUSED("in place", mgpu_rns_automorphism(plan, stream, x, x, 3, 1, nullptr));
  const model::Plan cyclic(context, {.log_n = 4, .field = MGPU_FIELD_BABYBEAR});
  CHECK_REFUSED("cyclic", mgpu_rns_automorphism(cyclic, stream, x, y, 3, 1, nullptr));
  CHECK_REFUSED("needs 8", mgpu_rns_rescale(cyclic, stream, x, y, 1, nullptr));
  CHECK_REFUSED("out overlaps a", mgpu_rns_rescale(plan, stream, x, x, 2, nullptr));
  mgpu_rns_options options = {.struct_size = sizeof options, .limb_count = 1};
  CHECK_REFUSED("at least 2", mgpu_rns_rescale(plan, stream, x, y, 1, &options));
  options = {.struct_size = sizeof options, .limb_count = 2, .limb_primes = twice};
  CHECK_REFUSED("last limb's prime", mgpu_rns_rescale(plan, stream, x, y, 1, &options));
  const TestContext other(Backend::kCpu);
  CHECK_REFUSED("another context", mgpu_rns_negate(plan, other.stream(), x, x, 1, nullptr));
  REQUIRE_OK(mgpu_rns_negate(plan, stream, nullptr, nullptr, 0, nullptr));
  CHECK(memory.download() == data);

  // The two polynomials of each ciphertext interleave without overlapping.
  options = {.struct_size = sizeof options, .out_stride = 64, .a_stride = 64};
  REQUIRE_OK(mgpu_rns_negate(plan, stream, x, x + 32, 2, &options));
  CHECK(memory.download()[64] == ring.primes()[0] - data[96]);
}

}  // namespace mgpu::test
