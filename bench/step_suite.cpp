// A prover's steps between transforms, against a pass over as many bytes and the rate of products.
#include <cmath>
#include <cstring>

#include "base/error.hpp"
#include "bench/primes.hpp"
#include "bench/products.hpp"
#include "bench/suite.hpp"
#include "tests/oracle/extension.hpp"

namespace mgpu::bench {
namespace {

using oracle::ExtensionField;
using oracle::Number;
using FieldElement = ExtensionField::Element;

constexpr u64 kCheckedPlaces = 1 << 14;
constexpr u64 kMatrixTerms = 256;

// What a step must do for each element of its vectors.
struct StepCost {
  double passes;    // half for each vector that it reads or writes
  double products;  // in the field
};
const std::map<std::string, StepCost> kStepCosts = {
    {"add", {1.5, 0}}, {"mul", {1.5, 1}},   {"mulbase", {1, 0}}, {"invert", {1, 3}},
    {"sum", {1, 0}},   {"product", {1, 2}}, {"scale", {1, 2}},   {"divide", {1, 2}}};

// Data is in the form that provers keep it in: Montgomery's, except for Goldilocks.
class StepWorkload {
 public:
  StepWorkload(Bench& bench, const std::string& name, u32 degree)
      : bench_(bench),
        config_(Primes(name, 0, 1).config()),
        plan_(bench.context(), named(config_)),
        info_(plan_.info()),
        degree_(degree),
        words_((info_.element_bytes + 7) / 8),
        bytes_(bench.on_gpu() ? kGiB : kGiB / 128),
        math_(oracle::entry(info_, info_.moduli, 0), degree, nonresidue()),
        field_(bench.context(), {.field = config_.field,
                                 .degree = degree,
                                 .nonresidue = nonresidue().data(),
                                 .flags = montgomery() ? u32{MGPU_POLY_MONTGOMERY} : 0}),
        unit_(math_.base().inverse(
            math_.base().power({2}, {montgomery() ? 8 * info_.element_bytes : 0}))),
        memory_(bench.device_memory(3 * bytes_)) {
    for (u32 i = 0; i < degree; ++i) {
      z_[i] = random_residue(bytes_ + i);
      z_words_.insert(z_words_.end(), z_[i].begin(), z_[i].begin() + words_);
    }
  }

  Result run_vectors(const std::string& step) {
    require(kStepCosts.contains(step), "'", step, "' is no step; see --help");
    const u64 n = bytes_ / element_bytes();
    fill(2 * bytes_);
    enqueue(step, n);
    const std::byte* out = bench_.download(memory_ + 2 * bytes_, bytes_);
    for (u64 draw = 0; draw < kCheckedPlaces; ++draw) {
      const u64 i = draw < 2 ? draw * (n - 1) : oracle::splitmix64(n, draw) % n;
      require(is_right(step, out, i, n), "element ", i, " is wrong");
    }
    StepCost cost = kStepCosts.at(step);
    if (step == "mulbase") cost = {1 + 0.5 / degree_, 1.0 / degree_};
    if (step == "invert" && degree_ > 1) cost.products = 1.5;  // it works on norms
    return report(bench_.time_us([&] { enqueue(step, n); }), cost.passes, cost.products * n);
  }

  // It is verified on polynomials of a few terms, whose values on the coset are dense.
  Result run_matrix(bool coset, u64 width, bool by_rows) {
    const u64 rows = std::bit_floor(bytes_ / info_.element_bytes / width);
    const u64 element = by_rows ? width : 1;
    const u64 batch = by_rows ? 1 : rows;
    const u64 bytes = rows * width * info_.element_bytes;
    const Stream& stream = bench_.stream();
    std::vector<FieldElement> expected(width);
    ensure(mgpu_memset(stream, memory_, 0, bytes));
    for (u64 term = 0; term < kMatrixTerms; ++term) {
      const u64 band = rows / kMatrixTerms;
      const u64 row = term * band + oracle::splitmix64(rows, term) % band;
      const u64 column = term * std::max<u64>(width / kMatrixTerms, 1) % width;
      const Number c = random_residue(term);
      ensure(mgpu_upload(stream, memory_ + (row * element + column * batch) * info_.element_bytes,
                         c.data(), info_.element_bytes));
      expected[column] = math_.add(expected[column], math_.scale(math_.power(z_, row), c));
    }

    auto options = sized<mgpu_poly_options>({.row_stride = element, .column_stride = batch});
    std::optional<NttPlan> points;
    if (coset) {
      config_.log_n = std::countr_zero(rows);
      config_.coset = 1;
      points.emplace(bench_.context(), config_)
          .forward(stream, memory_, memory_, width,
                   {.out_element_stride = element,
                    .out_batch_stride = batch,
                    .in_element_stride = element,
                    .in_batch_stride = batch});
      options.order = MGPU_ORDER_BIT_REVERSED;
      options.root = points->info().roots;
      options.shift = points->info().shifts;
    }
    std::byte* out = memory_ + bytes_;
    const auto evaluate = [&] {
      ensure(
          mgpu_poly_evaluate(field_, stream, out, memory_, rows, width, z_words_.data(), &options));
    };
    evaluate();
    const std::byte* values = bench_.download(out, width * element_bytes());
    for (u64 column = 0; column < width; ++column) {
      require(stored(values, column) == expected[column], "column ", column, " is wrong");
    }
    fill(bytes);
    const double share = static_cast<double>(bytes) / static_cast<double>(bytes_);
    return report(bench_.time_us(evaluate), share / 2, static_cast<double>(rows * width) / degree_);
  }

 private:
  static const mgpu_ntt_config& named(const mgpu_ntt_config& config) {
    require(config.field != MGPU_FIELD_CUSTOM, "a step needs the name of a field, as babybear");
    return config;
  }
  [[nodiscard]] bool montgomery() const { return config_.field != MGPU_FIELD_GOLDILOCKS; }
  [[nodiscard]] u64 element_bytes() const { return u64{degree_} * info_.element_bytes; }

  // Any will do, since no step's time depends on it.
  [[nodiscard]] Number nonresidue() const {
    mgpu_ntt_config config = config_;
    config.coset = 1;
    const NttPlan generator(bench_.context(), config);
    return oracle::entry(info_, generator.info().shifts, 0);
  }

  void fill(u64 bytes) const {
    Bench::fill(bench_.context(), bench_.stream(), memory_, bytes / info_.element_bytes,
                random_data(info_));
  }

  [[nodiscard]] Number random_residue(u64 index) const {
    Number x{};
    for (u32 word = 0; word < words_; ++word) {
      x[word] = oracle::random_word(index, word, words_, info_.moduli[words_ - 1]);
    }
    return x;
  }

  // The plain value of `count` residues of the input.
  [[nodiscard]] FieldElement input(u64 first, u32 count) const {
    FieldElement x{};
    for (u32 k = 0; k < count; ++k) x[k] = random_residue(first + k);
    return math_.scale(x, unit_);
  }

  [[nodiscard]] FieldElement stored(const std::byte* array, u64 i) const {
    FieldElement x{};
    for (u32 k = 0; k < degree_; ++k) {
      std::memcpy(x[k].data(), array + (i * degree_ + k) * info_.element_bytes,
                  info_.element_bytes);
      require(oracle::less(x[k], math_.base().q()), "element ", i, " is not canonical");
    }
    return x;
  }

  // The memory is `a`, `b` and `out`.
  void enqueue(const std::string& step, u64 n) const {
    const Stream& stream = bench_.stream();
    const std::byte* a = memory_;
    std::byte* out = memory_ + 2 * bytes_;
    const u32 operation = step == "add" || step == "sum" ? MGPU_POLY_ADD : MGPU_POLY_MULTIPLY;
    if (step == "invert") {
      ensure(mgpu_poly_invert(field_, stream, out, a, n, nullptr));
    } else if (step == "sum" || step == "product") {
      ensure(mgpu_poly_scan(field_, stream, out, a, n, operation, nullptr));
    } else if (step == "scale") {
      ensure(mgpu_poly_scale(field_, stream, out, a, n, z_words_.data(), nullptr, nullptr));
    } else if (step == "divide") {
      ensure(mgpu_poly_divide(field_, stream, out, a, n, z_words_.data(), nullptr));
    } else {
      const auto options =
          sized<mgpu_poly_options>({.flags = step == "mulbase" ? u32{MGPU_POLY_B_BASE} : 0});
      ensure(mgpu_poly_combine(field_, stream, out, a, a + bytes_, n, operation, &options));
    }
  }

  // Running results are held to their recurrences.
  [[nodiscard]] bool is_right(const std::string& step, const std::byte* out, u64 i, u64 n) const {
    const auto result = [&](u64 k) { return math_.scale(stored(out, k), unit_); };
    const FieldElement zero{};
    const FieldElement one = ExtensionField::of({1});
    const FieldElement a = input(i * degree_, degree_);
    const FieldElement got = result(i);
    if (step == "add") return got == math_.add(a, input((n + i) * degree_, degree_));
    if (step == "mul") return got == math_.multiply(a, input((n + i) * degree_, degree_));
    if (step == "mulbase") return got == math_.multiply(a, input(n * degree_ + i, 1));
    if (step == "invert") return a == zero ? got == zero : math_.multiply(a, got) == one;
    if (step == "sum") return got == math_.add(a, i > 0 ? result(i - 1) : zero);
    if (step == "product") return got == math_.multiply(a, i > 0 ? result(i - 1) : one);
    if (step == "divide") {
      return got == math_.add(a, i + 1 < n ? math_.multiply(z_, result(i + 1)) : zero);
    }
    return got == math_.multiply(a, math_.power(z_, i));
  }

  Result report(double us, double passes, double products) const {
    Result result = {.us = us};
    if constexpr (kHaveKernels) {
      if (!bench_.on_gpu()) return result;
      const CudaStream cuda = {bench_.context().device_info(0).cuda_ordinal,
                               bench_.stream().native()};
      double count = 0;
      const double rate_us = bench_.time_us(
          [&] { count = launch_products(cuda, memory_, info_.element_bytes, degree_); });
      const double products_us = products / count * rate_us;
      const double pass_us = bench_.floor_us(passes * static_cast<double>(bytes_), 0, info_);
      const auto percent = [&](double floor) {
        return std::to_string(std::lround(100 * floor / us));
      };
      result.floor_us = std::max(pass_us, products_us);
      result.note = percent(pass_us) + "% of a pass";
      if (products != 0) result.note += ", " + percent(products_us) + "% of the products' rate";
    }
    return result;
  }

  Bench& bench_;
  mgpu_ntt_config config_;
  NttPlan plan_;
  mgpu_ntt_plan_info info_;
  u32 degree_;
  u32 words_;
  u64 bytes_;  // of a vector
  ExtensionField math_;
  PolyField field_;
  Number unit_;  // what a stored 1 stands for
  std::byte* memory_;
  FieldElement z_{};
  std::vector<u64> z_words_;
};

Result run_step(Bench& bench, const Name& name) {
  require(name.size() == 4 || name.size() == 5, "the name has the form step/FIELD/D/STEP");
  StepWorkload workload(bench, name[1], parse_number(name[2], 1, 4));
  if (name.size() == 4) return workload.run_vectors(name[3]);
  require(name[3] == "coeffs" || name[3] == "coset", "only coeffs and coset take a width");
  const bool by_rows = !name[4].ends_with('c');
  const u64 width = parse_number(name[4].substr(0, name[4].size() - (by_rows ? 0 : 1)), 1, 1024);
  return workload.run_matrix(name[3] == "coset", width, by_rows);
}

std::vector<std::string> step_cases() {
  std::vector<std::string> cases;
  for (const std::string field :
       {"babybear/4", "koalabear/4", "goldilocks/2", "babybear/1", "goldilocks/1", "bn254/1"}) {
    for (const std::string step : {"add", "mul", "mulbase", "invert", "sum", "product", "scale",
                                   "divide", "coeffs/64", "coset/64", "coeffs/64c", "coset/64c"}) {
      if (step != "mulbase" || !field.ends_with('1')) cases.push_back("step/" + field + "/" + step);
    }
  }
  return cases;
}

const Register kStep(
    {"step",
     "step/FIELD/D/STEP           vectors of 1 GiB in the extension of degree D; STEP is add, "
     "mul,\n"
     "                              mulbase, invert, sum, product, scale or divide\n"
     "  step/FIELD/D/coeffs|coset/W the value at a point of a row-major matrix of W columns, or "
     "with\n"
     "                              Wc, of as many contiguous ones",
     run_step, step_cases()});

}  // namespace
}  // namespace mgpu::bench
