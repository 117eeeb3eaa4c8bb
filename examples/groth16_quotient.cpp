// The quotient h = (A * B - C) / (X^N - 1) of a Groth16 proof, in gnark's layout: BN254's scalars
// in Montgomery form, evaluations in natural order, and h bit-reversed. All devices share each
// transform, and no vector returns to the host.
#include <array>
#include <cstdlib>
#include <iostream>
#include <mgpu/mgpu.hpp>
#include <random>

namespace {

constexpr uint32_t kLogN = 14;
constexpr uint64_t kN = uint64_t{1} << kLogN;

using Scalar = std::array<uint64_t, 4>;
using Vector = mgpu::Buffer<Scalar>;
constexpr Scalar kOne = {1};
constexpr Scalar kShift = {5};
constexpr Scalar kTau = {0x243f6a8885a308d3, 0x13198a2e03707344, 0xa4093822299f31d0, 0x082efa98};

class Steps {
 public:
  Steps(const mgpu::PolyField& field, const mgpu::Stream& stream)
      : field_(field), stream_(stream) {}

  void combine(void* out, const void* x, uint32_t operation, const void* y, uint64_t n = 1,
               uint32_t flags = 0) const {
    const auto options = mgpu::sized<mgpu_poly_options>({.flags = flags});
    mgpu::ensure(mgpu_poly_combine(field_, stream_, out, x, y, n, operation, &options));
  }

  // x^N - 1.
  [[nodiscard]] Vector vanishing(const Scalar& x) const {
    Vector y(stream_, 1);
    mgpu::ensure(mgpu_poly_scale(field_, stream_, y, nullptr, 1, kOne.data(), x.data(), nullptr));
    for (uint32_t i = 0; i < kLogN; ++i) combine(y, y, MGPU_POLY_MULTIPLY, y);
    combine(y, y, MGPU_POLY_SUBTRACT, kOne.data(), 1, MGPU_POLY_B_CONSTANT);
    return y;
  }

  // a = (a * b - c) / (x^N - 1), for n values at which x^N is the same.
  void divide(void* a, const void* b, const void* c, uint64_t n, const Scalar& x) const {
    const Vector inverse = vanishing(x);
    mgpu::ensure(mgpu_poly_invert(field_, stream_, inverse, inverse, 1, nullptr));
    combine(a, a, MGPU_POLY_MULTIPLY, b, n);
    combine(a, a, MGPU_POLY_SUBTRACT, c, n);
    combine(a, a, MGPU_POLY_MULTIPLY, inverse, n, MGPU_POLY_B_SINGLE);
  }

  [[nodiscard]] Vector at_tau(const void* polynomial, mgpu_poly_options options) const {
    Vector value(stream_, 1);
    options = mgpu::sized(options);
    mgpu::ensure(
        mgpu_poly_evaluate(field_, stream_, value, polynomial, kN, 1, kTau.data(), &options));
    return value;
  }

 private:
  mgpu::PolyField field_;
  mgpu::Stream stream_;
};

std::vector<Scalar> random_scalars(uint64_t seed) {
  std::mt19937_64 random(seed);
  std::vector<Scalar> scalars(kN);
  for (Scalar& x : scalars) x = {random(), random(), random(), random() >> 3};
  return scalars;
}

}  // namespace

int main() try {
  const mgpu::Context context(std::getenv("MGPU_DEVICES") != nullptr ? nullptr : "auto");
  const uint32_t devices = context.device_count();
  const mgpu::PolyField field(context, {.field = MGPU_FIELD_BN254, .flags = MGPU_POLY_MONTGOMERY});
  const mgpu::Stream first = context.stream(0);
  const Steps steps(field, first);

  // A witness that satisfies its constraints.
  const std::array whole = {Vector(first, random_scalars(1)), Vector(first, random_scalars(2)),
                            Vector(first, kN)};
  steps.combine(whole[2], whole[0], MGPU_POLY_MULTIPLY, whole[1], kN);

  std::vector<uint64_t> counts(devices);
  mgpu::ensure(mgpu_distribute_work(context, counts.data(), nullptr, kN, nullptr));
  const mgpu_distribution blocks = {.coefficient_order = MGPU_ORDER_BIT_REVERSED,
                                    .evaluation_order = MGPU_ORDER_NATURAL,
                                    .counts = counts.data()};
  const mgpu_ntt_config config = {.log_n = kLogN, .field = MGPU_FIELD_BN254};
  const mgpu::DistPlan subgroup(context, config, blocks);
  const mgpu::DistPlan coset(
      context, {.log_n = kLogN, .field = MGPU_FIELD_BN254, .shifts = kShift.data()}, blocks);
  const auto rows = mgpu::sized<mgpu_rows>({.row_bytes = sizeof(Scalar), .counts = counts.data()});

  std::vector<Vector> owners;
  std::vector<void*> shards;  // [polynomial][device]
  for (const Vector& polynomial : whole) {
    for (uint32_t g = 0; g < devices; ++g) {
      shards.push_back(owners.emplace_back(context.stream(g), counts[g]));
    }
    mgpu::ensure(mgpu_scatter(context, nullptr, &shards.back() + 1 - devices, polynomial, &rows));
  }

  mgpu::ensure(mgpu_dist_inverse_batch(subgroup, nullptr, shards.data(), shards.data(), 3));
  mgpu::ensure(mgpu_dist_forward_batch(coset, nullptr, shards.data(), shards.data(), 3));
  for (uint32_t g = 0; g < devices; ++g) {
    Steps(field, context.stream(g))
        .divide(shards[g], shards[devices + g], shards[2 * devices + g], counts[g], kShift);
  }
  mgpu::ensure(mgpu_dist_inverse(coset, nullptr, shards.data(), shards.data()));
  const Vector h(first, kN);
  mgpu::ensure(mgpu_gather(context, nullptr, h, shards.data(), &rows));

  // The identity must hold at a point that has nothing to do with either coset.
  const mgpu::NttPlan domain(context, config);
  const mgpu_poly_options values = {.root = domain.info().roots};
  const Vector expected = steps.at_tau(whole[0], values);
  steps.divide(expected, steps.at_tau(whole[1], values), steps.at_tau(whole[2], values), 1, kTau);
  const std::vector<Scalar> got = steps.at_tau(h, {.order = MGPU_ORDER_BIT_REVERSED}).download();
  if (got != expected.download() || got[0] == Scalar{}) throw std::runtime_error("h is wrong");
  std::cout << "A quotient of 2^" << kLogN << " points on " << devices << " device(s): verified\n";
  return EXIT_SUCCESS;
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return EXIT_FAILURE;
}
