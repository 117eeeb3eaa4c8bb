// The kernels of kernels/lde: stepped on the host, and on a GPU.
#include "tests/lde/matrix.hpp"

#include <atomic>
#include <bitset>

#include "kernels/lde/catalogue.hpp"
#include "tests/lde/stepped_kernels.hpp"

namespace mgpu::test::scenario {
namespace {

using KernelSet = std::bitset<lde::kKernelCount>;
constexpr u32 kLargeShared = 227 << 10;

TestContext stepping(const lde::Card& card, std::function<void(u32)> launched) {
  TestContext context(Backend::kCpu);
  context.internal().device(0).kernels.lde = stepped_matrix_kernels(card, std::move(launched));
  return context;
}

// Any options, but primes and sizes that the kernels take.
std::vector<Scenario> draw_matrices(u64 count, u32 most_log_n) {
  std::vector<Scenario> scenarios;
  for (u64 seed = 0; scenarios.size() < count; ++seed) {
    Scenario s = draw(seed, 10 + seed % (most_log_n - 9), 4096);
    if (s.operation == MGPU_OP_MULTIPLY || s.element_bytes == 32) continue;
    const u64 primes31[] = {0x78000001, 0x7f000001, oracle::least_prime(31, 20),
                            oracle::greatest_prime(31, 20)};
    for (u64 i = 0; i < s.primes.size(); ++i) {
      s.primes[i] = {{s.element_bytes == 8 ? Goldilocks::kModulus : primes31[(seed + i) % 4]}};
    }
    s.log_blowup = std::min(s.log_blowup, s.log_n - lde::kMinLogLength);
    if (seed % 3 == 0) s.in = s.out = Layout::kColumns;
    if (seed % 2 == 0) s.out_is = 0;
    s.batch += seed % 3;
    scenarios.push_back(s);
  }
  return scenarios;
}

enum class Call { kExtend, kForward, kInverse };

void check_matrix(const TestContext& context, const MatrixShape& shape, Call call) {
  CAPTURE(shape.field, shape.log_n, shape.width, shape.log_blowup, shape.rows, call);
  const Matrix matrix(context, shape);
  mgpu_stream* stream = context.stream();
  const DeviceArray<unsigned char> in(stream, matrix.input());
  const DeviceArray<unsigned char> out(
      stream, call == Call::kExtend ? matrix.out_bytes() : matrix.in_bytes());
  mgpu_ntt_options options = matrix.options();
  if (call == Call::kExtend) {
    REQUIRE_OK(mgpu_ntt_extend(matrix.plan(), matrix.source(), stream, out.get(), in.get(),
                               shape.width, &options));
    CHECK_NOTHROW(matrix.verify_extension(out.download().data()));
    return;
  }
  const bool inverse = call == Call::kInverse;
  if (inverse) options.evaluation_order = MGPU_ORDER_NATURAL;
  REQUIRE_OK((inverse ? mgpu_ntt_inverse : mgpu_ntt_forward)(matrix.source(), stream, out.get(),
                                                             in.get(), shape.width, &options));
  CHECK_NOTHROW(matrix.verify_transform(out.download().data(), inverse));
}

// Runs nothing, and counts the stages that it was asked for.
class CountingKernels final : public lde::MatrixKernels {
 public:
  using MatrixKernels::MatrixKernels;

  void spread(Stream& /*stream*/, const SpreadJob& /*job*/) const override {}

  mutable KernelSet used;
  mutable u32 stages = 0;

 private:
  template <class F>
  void count(u32 place, const void* pass) const {
    const lde::Tile& tile = lde::Catalogue<F>::kTiles.at(place);
    const u32 own =
        tile.bits - tile.log_radix + static_cast<const lde::Pass<F>*>(pass)->last_step_stages;
    stages += tile.work == lde::Work::kJoined ? 2 * own : own;
  }

  void launch(Stream& /*stream*/, u32 kernel, u32 /*blocks*/, const void* pass) const override {
    used.set(kernel);
    kernel < lde::kKernels31 ? count<lde::Field31>(kernel, pass)
                             : count<lde::Field64>(kernel - lde::kKernels31, pass);
  }
};

}  // namespace

TEST_CASE("The matrix kernels give what the definition does, with any options", "[lde][stepped]") {
  std::atomic<u64> launches = 0;
  check_all(stepping({kLargeShared, 0}, [&](u32) { ++launches; }), draw_matrices(90, 11));
  CHECK(launches > 200);
}

TEST_CASE("Each matrix kernel passes the oracle", "[lde][stepped]") {
  KernelSet used;
  const auto check = [&](lde::Cut cut, const MatrixShape& shape,
                         std::initializer_list<Call> calls) {
    const TestContext context =
        stepping({kLargeShared, 1, cut}, [&](u32 kernel) { used.set(kernel); });
    CAPTURE(cut.inner, cut.top);
    for (const Call call : calls) check_matrix(context, shape, call);
  };
  const auto all = {Call::kExtend, Call::kForward, Call::kInverse};
  for (const u32 field : {MGPU_FIELD_KOALABEAR, MGPU_FIELD_GOLDILOCKS}) {
    // Every length of a short step, at the root and below it.
    for (u32 top = 1; top <= 4; ++top) check({8, top}, {field, 8 + top, 3, 1, top % 2 == 0}, all);
    for (u32 top = 5; top <= 7; ++top)
      check({8, top}, {field, 8 + top, 1, top == 5 ? 1U : 0U, false}, {Call::kExtend});
    check({8, 1}, {field, 14, 1, 1, false}, {Call::kExtend});
    check({8, 1}, {field, 11, 1, 2, true, 2}, all);
    // Tiles whose lines share a node, and some that do not.
    for (const u64 width : {32, 9}) check({8, 1}, {field, 9, width}, all);
    check({8, 1}, {field, 9, 16, 0, false}, {Call::kExtend});
  }
  check({12, 1}, {MGPU_FIELD_KOALABEAR, 13, 1, 1, false}, {Call::kExtend});
  for (const u64 width : {16, 9, 3})
    check({10, 1}, {MGPU_FIELD_BABYBEAR, 11, width, 0}, {Call::kExtend});
  check({10, 2}, {MGPU_FIELD_BABYBEAR, 12, 1, 1, false}, {Call::kExtend});
  for (const u32 top : {9, 10}) check({8, top}, {MGPU_FIELD_BABYBEAR, 8 + top, 1, 0, false}, all);
  CHECK(used == KernelSet().set());
}

TEST_CASE("Every matrix has its kernels, and every kernel its matrices", "[lde][stepped]") {
  const TestContext context(Backend::kCpu);
  KernelSet used;
  for (const u32 shared_bytes : {kLargeShared, 99U << 10}) {
    const CountingKernels kernels({shared_bytes, 132});
    for (const u32 element_bytes : {4, 8}) {
      for (u32 log_n = lde::kMinLogLength; log_n <= (element_bytes == 4 ? 27 : 32); ++log_n) {
        const u64 q = element_bytes == 4 ? 0x78000001 : Goldilocks::kModulus;
        const mgpu::Residues<u64> ring(q);
        const MatrixDomain domain = {
            log_n, ring.power(element_bytes == 4 ? 31 : 7, (q - 1) >> log_n), 1, &q};
        for (u32 variant = 0; variant < 3 * 2 * 3; ++variant) {
          const u64 width = std::array{2, 9, 32}[variant % 3];
          const Strides strides =
              variant / 3 % 2 == 0 ? Strides{width, 1} : Strides{1, pow2(log_n)};
          MatrixJob job = {element_bytes, q,     nullptr, nullptr, strides,
                           strides,       width, log_n,   domain,  domain};
          if (variant / 6 != 0) (variant / 6 == 1 ? job.inverse : job.forward).reset();
          if (width << log_n > pow2(32)) continue;
          CAPTURE(element_bytes, log_n, variant);
          kernels.stages = 0;
          kernels.transform(context.internal().stream(0), job);
          if (kernels.stages != (variant / 6 == 0 ? 2 : 1) * log_n)
            FAIL("the passes take " << kernels.stages);
        }
      }
    }
    used |= kernels.used;
  }
  CHECK(used == KernelSet().set());
}

TEST_CASE("A GPU transforms matrices of every size and width", "[lde][gpu]") {
  const TestContext context(Backend::kGpu);
  check_all(context, draw_matrices(200, 14));
  for (const u32 field : {MGPU_FIELD_BABYBEAR, MGPU_FIELD_GOLDILOCKS}) {
    for (u32 log_n = lde::kMinLogLength; log_n <= 23; ++log_n) {
      for (const u64 width : {3, 9, 32}) {
        if (width << log_n > (width == 3 ? pow2(25) : pow2(23))) continue;
        for (const bool rows : {false, true}) {
          const auto call = static_cast<Call>((log_n + width) % 2 + 1);
          check_matrix(context, {field, log_n, width, log_n < 17 ? log_n % 4 : 1, rows},
                       Call::kExtend);
          if (log_n <= 20) check_matrix(context, {field, log_n, width, 0, rows}, call);
        }
      }
    }
  }
}

}  // namespace mgpu::test::scenario
