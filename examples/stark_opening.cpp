// A STARK's extension and opening, in Plonky3's layout: row-major matrices of BabyBear in
// Montgomery form, and challenges from its quartic extension. Each device takes a table of its own,
// which stays there from the upload of the trace to the input of FRI.
#include <algorithm>
#include <array>
#include <cstdlib>
#include <iostream>
#include <mgpu/mgpu.hpp>
#include <random>

namespace {

constexpr uint64_t kPrime = 0x78000001;
constexpr uint32_t kLogRows = 14;
constexpr uint64_t kRows = uint64_t{1} << kLogRows;
constexpr uint64_t kPoints = 2 * kRows;
constexpr uint64_t kWidth = 24;

using Element = std::array<uint32_t, 4>;  // as it lies on a device
// A transcript would give these.
constexpr std::array<uint64_t, 4> kZeta = {314159265, 358979323, 846264338, 327950288};
constexpr std::array<uint64_t, 4> kAlpha = {271828182, 845904523, 536028747, 135266249};

uint32_t montgomery(uint64_t x) { return static_cast<uint32_t>((x << 32) % kPrime); }

void expect(bool condition, const char* failure) {
  if (!condition) throw std::runtime_error(failure);
}

mgpu_ntt_options columns_of(uint64_t width) {
  return {.out_element_stride = width,
          .out_batch_stride = 1,
          .in_element_stride = width,
          .in_batch_stride = 1};
}

// Noise, except that the first column is the polynomial X.
std::vector<uint32_t> make_trace(uint64_t root, uint32_t seed) {
  std::mt19937 random(seed);
  std::vector<uint32_t> trace(kRows * kWidth);
  for (uint32_t& entry : trace) entry = random() % kPrime;
  for (uint64_t row = 0, x = 1; row < kRows; ++row, x = x * root % kPrime) {
    trace[row * kWidth] = montgomery(x);
  }
  return trace;
}

struct Prover {
  explicit Prover(const mgpu::Context& context)
      : subgroup(context, {.log_n = kLogRows, .field = MGPU_FIELD_BABYBEAR}),
        coset(context, {.log_n = kLogRows + 1, .field = MGPU_FIELD_BABYBEAR, .coset = 1}),
        field(context, {.field = MGPU_FIELD_BABYBEAR, .degree = 4, .flags = MGPU_POLY_MONTGOMERY}) {
  }

  void combine(mgpu_stream* stream, void* x, uint32_t operation, const void* y,
               uint32_t flags = 0) const {
    const auto options = mgpu::sized<mgpu_poly_options>({.flags = flags});
    mgpu::ensure(mgpu_poly_combine(field, stream, x, x, y, kPoints, operation, &options));
  }

  // The first half of a bit-reversed extension is a coset of the trace's own size.
  void open(mgpu_stream* stream, void* values, const void* extension) const {
    const auto half = mgpu::sized<mgpu_poly_options>({.order = MGPU_ORDER_BIT_REVERSED,
                                                      .root = subgroup.info().roots,
                                                      .shift = coset.info().shifts});
    mgpu::ensure(
        mgpu_poly_evaluate(field, stream, values, extension, kRows, kWidth, kZeta.data(), &half));
  }

  // The sum over the columns f of alpha^c * (f(x) - f(zeta)) / (x - zeta), at each point x.
  void reduce(const mgpu::Stream& stream, void* out, const void* extension,
              const void* values) const {
    const auto transposed =
        mgpu::sized<mgpu_poly_options>({.row_stride = 1, .column_stride = kWidth});
    mgpu::ensure(mgpu_poly_evaluate(field, stream, out, extension, kWidth, kPoints, kAlpha.data(),
                                    &transposed));
    const mgpu::Buffer<Element> spare(stream, kPoints);
    mgpu::ensure(mgpu_poly_divide(field, stream, spare, values, kWidth, kAlpha.data(), nullptr));
    combine(stream, out, MGPU_POLY_SUBTRACT, spare, MGPU_POLY_B_SINGLE);  // the remainder

    const std::array<uint64_t, 4> root = {*coset.info().roots};
    const std::array<uint64_t, 4> shift = {*coset.info().shifts};
    const auto reversed = mgpu::sized<mgpu_poly_options>({.order = MGPU_ORDER_BIT_REVERSED});
    mgpu::ensure(mgpu_poly_scale(field, stream, spare, nullptr, kPoints, root.data(), shift.data(),
                                 &reversed));
    combine(stream, spare, MGPU_POLY_SUBTRACT, kZeta.data(), MGPU_POLY_B_CONSTANT);
    mgpu::ensure(mgpu_poly_invert(field, stream, spare, spare, kPoints, nullptr));
    combine(stream, out, MGPU_POLY_MULTIPLY, spare);
  }

  mgpu::NttPlan subgroup;
  mgpu::NttPlan coset;
  mgpu::PolyField field;
};

struct Table {
  mgpu::Buffer<Element> values;
  mgpu::Buffer<Element> quotient;
};

}  // namespace

int main() try {
  const mgpu::Context context(std::getenv("MGPU_DEVICES") != nullptr ? nullptr : "auto");
  const Prover prover(context);
  std::vector<Table> tables;
  for (uint32_t device = 0; device < context.device_count(); ++device) {
    const mgpu::Stream stream = context.stream(device);
    const mgpu::Buffer<uint32_t> trace(stream, make_trace(*prover.subgroup.info().roots, device));
    const mgpu::Buffer<uint32_t> extension(stream, kPoints * kWidth);
    const auto options = mgpu::sized(columns_of(kWidth));
    mgpu::ensure(
        mgpu_ntt_extend(prover.coset, prover.subgroup, stream, extension, trace, kWidth, &options));
    const Table& table = tables.emplace_back(Table{{stream, kWidth}, {stream, kPoints}});
    prover.open(stream, table.values, extension);
    prover.reduce(stream, table.quotient, extension, table.values);
    prover.coset.inverse(stream, table.quotient, table.quotient, 4, columns_of(4));
  }

  // What FRI would prove: the quotient has a low degree, as it has only if every value is right.
  for (const Table& table : tables) {
    const std::vector<Element> coefficients = table.quotient.download();
    const auto zero = [](const Element& x) { return x == Element{}; };
    expect(std::all_of(coefficients.begin() + kRows - 1, coefficients.end(), zero) &&
               !zero(coefficients[kRows - 2]),
           "the quotient has the wrong degree");
    expect(std::ranges::equal(table.values.download()[0], kZeta, {}, {}, montgomery),
           "the polynomial X does not open to the point");
  }
  std::cout << "Extended and opened " << tables.size() << " table(s) of 2^" << kLogRows << " by "
            << kWidth << ": verified\n";
  return EXIT_SUCCESS;
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return EXIT_FAILURE;
}
