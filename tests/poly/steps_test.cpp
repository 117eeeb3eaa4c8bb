// Every step of <mgpu/poly.h> against its definition. The CPU runs the GPU's own kernels.
#include <catch2/generators/catch_generators.hpp>
#include <catch2/generators/catch_generators_range.hpp>

#include "tests/oracle/verify.hpp"
#include "tests/poly/trial.hpp"

namespace mgpu::test::steps {
namespace {

constexpr u64 kBabyBearPrime = 0x78000001;

// Runs the rest of the test case for each. The smallest fields have all their edges close by.
FieldCase each_field() {
  std::vector<FieldCase> kinds = every_kind_of_field();
  for (const FieldCase& kind : every_kind_of_field()) {
    if (kind.degree == 2) kinds.push_back({kind.residue_bytes, kind.q, 2, !kind.montgomery});
  }
  kinds.insert(kinds.end(), {{4, {3}, 2, true}, {8, {5}, 4, false}, {32, {17}, 1, false}});
  return GENERATE_COPY(from_range(kinds));
}

// Around a thread's share and a block's, and a few blocks.
std::vector<u64> lengths(const FieldCase& kind) {
  const u64 kibibyte = 1024 / (kind.residue_bytes * kind.degree);
  return {1, 2, 33, 8 * kibibyte, 30 * kibibyte, 30 * kibibyte + 1, 97 * kibibyte - 1};
}

template <class Formula>
Elements tabulate(u64 n, const Formula& formula) {
  Elements values(n);
  for (u64 i = 0; i < n; ++i) values[i] = formula(i);
  return values;
}

Elements reversed_if(bool reverse, const Elements& values) {
  const u32 bits = std::countr_zero(values.size());
  return tabulate(values.size(),
                  [&](u64 i) { return values[reverse ? oracle::reverse_bits(i, bits) : i]; });
}

// Odd lengths run in place, and from an address that only the element's size divides.
template <class Call>
Elements run(const Trial& trial, const Elements& a, const Call& call) {
  const bool in_place = a.size() % 2 != 0;
  const Trial::Array in = trial.upload(a, false, a.size() % 4 == 3 ? 1 : 0);
  const Trial::Array out = trial.upload(Elements(in_place ? 0 : a.size()));
  REQUIRE_OK(call(in_place ? in : out, in));
  if (!in_place) CHECK(first_difference(in.download(), a) == -1);
  return (in_place ? in : out).download();
}

void check_inverses(Trial& trial, u64 n) {
  const Elements a = trial.draw(n);
  const Elements out = run(trial, a, [&](void* to, void* from) {
    return mgpu_poly_invert(trial.field, trial.stream, to, from, n, nullptr);
  });
  const auto product = [&](u64 i) {
    return a[i] == Element{} ? out[i] : trial.math.multiply(a[i], out[i]);
  };
  const auto unit = [&](u64 i) { return ExtensionField::of({a[i] != Element{} ? 1U : 0U}); };
  CHECK(first_difference(tabulate(n, product), tabulate(n, unit)) == -1);
}

void check_scan(Trial& trial, u64 n, u32 operation) {
  const bool sum = operation == MGPU_POLY_ADD;
  Elements a = trial.draw(n, sum);
  if (!sum && n > 33) a[n - 3] = {};
  const Elements out = run(trial, a, [&](void* to, void* from) {
    return mgpu_poly_scan(trial.field, trial.stream, to, from, n, operation, nullptr);
  });
  for (u64 i = 1; i < n; ++i) {
    a[i] = sum ? trial.math.add(a[i - 1], a[i]) : trial.math.multiply(a[i - 1], a[i]);
  }
  CHECK(first_difference(out, a) == -1);
}

void check_division(Trial& trial, u64 n, const Element& z) {
  Elements a = trial.draw(n);
  const Elements out = run(trial, a, [&](void* to, void* from) {
    return mgpu_poly_divide(trial.field, trial.stream, to, from, n, trial.words(z).data(), nullptr);
  });
  for (u64 i = n - 1; i-- > 0;) a[i] = trial.math.add(a[i], trial.math.multiply(z, a[i + 1]));
  CHECK(first_difference(out, a) == -1);
}

// Of `columns`, laid out with the strides of `options`, and noise between them.
Elements evaluate(Trial& trial, const std::vector<Elements>& columns, const Element& z,
                  const mgpu_poly_options& options) {
  const u64 rows = columns[0].size();
  const u64 width = columns.size();
  const u64 column_stride = std::max<u64>(options.column_stride, 1);
  const u64 row_stride = options.row_stride != 0 ? options.row_stride : width * column_stride;
  Elements entries = trial.draw((rows - 1) * row_stride + (width - 1) * column_stride + 1);
  for (u64 c = 0; c < width; ++c) {
    const Elements column = reversed_if(options.order == MGPU_ORDER_BIT_REVERSED, columns[c]);
    for (u64 i = 0; i < rows; ++i) entries[i * row_stride + c * column_stride] = column[i];
  }
  const Trial::Array matrix = trial.upload(entries, true, rows % 3);
  const Trial::Array out = trial.upload(trial.draw(width));
  const mgpu_poly_options sized = sized_options(options);
  REQUIRE_OK(mgpu_poly_evaluate(trial.field, trial.stream, out, matrix, rows, width,
                                trial.words(z).data(), &sized));
  return out.download();
}

Elements by_horner(const Trial& trial, const std::vector<Elements>& columns, const Element& z) {
  return tabulate(columns.size(), [&](u64 c) {
    Element sum{};
    for (u64 i = columns[c].size(); i-- > 0;) {
      sum = trial.math.add(trial.math.multiply(sum, z), columns[c][i]);
    }
    return sum;
  });
}

std::vector<Elements> draw_columns(Trial& trial, u64 rows, u64 width) {
  std::vector<Elements> columns(width);
  for (Elements& column : columns) column = trial.draw(rows, true, true);
  return columns;
}

void check_coset(const TestContext& context, Trial& trial, u32 log_n, u64 width,
                 mgpu_poly_options options) {
  const Number shift = trial.draw()[0];
  const mgpu_ntt_config config = {.struct_size = sizeof config,
                                  .log_n = log_n,
                                  .moduli = trial.kind.q.data(),
                                  .modulus_count = 1,
                                  .element_bytes = trial.kind.residue_bytes,
                                  .generators = trial.nonresidue.data(),
                                  .shifts = log_n % 3 != 0 ? shift.data() : nullptr};
  Owned<mgpu_ntt_plan, mgpu_ntt_plan_destroy> plan;
  must(mgpu_ntt_plan_create(context, &config, plan.out()));
  mgpu_ntt_plan_info info = {.struct_size = sizeof info};
  must(mgpu_ntt_plan_get_info(plan, &info));
  options.root = info.roots;
  options.shift = config.shifts;

  const oracle::Points points(info, 0);
  const u64 n = u64{1} << log_n;
  const std::vector<Elements> coefficients = draw_columns(trial, n, width);
  std::vector<Elements> values;
  for (const Elements& column : coefficients) {
    oracle::Polynomial polynomial(n);
    std::ranges::transform(column, polynomial.begin(), [](const Element& x) { return x[0]; });
    polynomial = points.evaluate(polynomial);
    values.push_back(tabulate(n, [&](u64 i) { return ExtensionField::of(polynomial[i]); }));
  }
  const Element z = trial.draw();
  CHECK(evaluate(trial, values, z, options) == by_horner(trial, coefficients, z));
  if (log_n > 12) return;
  CHECK(evaluate(trial, values, {}, options) == by_horner(trial, coefficients, {}));
  CHECK(evaluate(trial, values, ExtensionField::of(points.at(n / 3)), options) ==
        tabulate(width, [&](u64 c) { return values[c][n / 3]; }));
}

}  // namespace

#define CAPTURE_FIELD(kind) \
  CAPTURE((kind).residue_bytes, (kind).q[0], (kind).degree, (kind).montgomery)

TEST_CASE("Sums, differences and products take every kind of operand", "[poly][math]") {
  const TestContext context(each_backend());
  Trial trial(context, each_field());
  CAPTURE_FIELD(trial.kind);
  for (u32 variant = 0; variant < 36; ++variant) {
    const u32 operation = variant % 3;
    const u32 second =
        std::array<u32, 3>{0, MGPU_POLY_B_SINGLE, MGPU_POLY_B_CONSTANT}[variant / 12];
    const mgpu_poly_options options = sized_options({.flags = variant / 3 % 4 | second});
    const bool a_base = (options.flags & MGPU_POLY_A_BASE) != 0;
    const bool b_base = (options.flags & MGPU_POLY_B_BASE) != 0;
    const u64 n = variant < 3 ? lengths(trial.kind)[5] : 1 + 11 * variant;
    CAPTURE(operation, options.flags, n);
    const Elements a = trial.draw(n, true, a_base);
    const Elements b = trial.draw(second != 0 ? 1 : n, second == 0, b_base);
    const Trial::Array left = trial.upload(a, a_base, variant % 2);
    const Trial::Array right = trial.upload(b, b_base, variant % 5);
    const Trial::Array apart = trial.upload(Elements(n));
    const Trial::Array& out = options.flags == 0 ? right : a_base ? apart : left;
    const std::vector<u64> constant = trial.words(b[0]);
    const void* given =
        second == MGPU_POLY_B_CONSTANT ? constant.data() : static_cast<const void*>(right);
    REQUIRE_OK(
        mgpu_poly_combine(trial.field, trial.stream, out, left, given, n, operation, &options));
    const Elements expected = tabulate(n, [&](u64 i) {
      const Element& y = b[i % b.size()];
      if (operation == MGPU_POLY_MULTIPLY) return trial.math.multiply(a[i], y);
      return operation == MGPU_POLY_ADD ? trial.math.add(a[i], y) : trial.math.subtract(a[i], y);
    });
    CHECK(first_difference(out.download(), expected) == -1);
  }
}

TEST_CASE("Inversion gives each element's inverse, and 0 for 0", "[poly][math]") {
  const TestContext context(each_backend());
  Trial trial(context, each_field());
  CAPTURE_FIELD(trial.kind);
  for (const u64 n : lengths(trial.kind)) check_inverses(trial, n);
  // Wide fields then invert the blocks' roots in a batch.
  if (trial.kind.residue_bytes == 32) check_inverses(trial, (1 << 16) / trial.kind.degree + 5);
}

TEST_CASE("Running sums and products, and division, follow their recurrences", "[poly][math]") {
  const TestContext context(each_backend());
  Trial trial(context, each_field());
  CAPTURE_FIELD(trial.kind);
  for (const u64 n : lengths(trial.kind)) {
    CAPTURE(n);
    check_scan(trial, n, MGPU_POLY_ADD);
    check_scan(trial, n, MGPU_POLY_MULTIPLY);
    check_division(trial, n, trial.draw());
  }
  check_division(trial, lengths(trial.kind).back(), {});
}

TEST_CASE("A carry passes from block to block over hundreds of them", "[poly][math]") {
  const TestContext context(each_backend());
  Trial trial(context, GENERATE(FieldCase{4, {kBabyBearPrime}, 4, true},
                                FieldCase{8, {0xffffffff00000001}, 4, false}));
  const u64 n = (u64{2} << 20) / trial.kind.residue_bytes + 3;
  check_scan(trial, n, MGPU_POLY_ADD);
  check_scan(trial, n - 1, MGPU_POLY_MULTIPLY);
  check_division(trial, n + 1, trial.draw());
}

TEST_CASE("Scaling takes powers in either order, of any vector or of ones", "[poly][math]") {
  const TestContext context(each_backend());
  Trial trial(context, each_field());
  CAPTURE_FIELD(trial.kind);
  std::vector<u64> sizes = lengths(trial.kind);
  sizes.insert(sizes.end(), {4, std::bit_floor(sizes.back())});
  for (size_t turn = 0; turn < sizes.size(); ++turn) {
    const u64 n = sizes[turn];
    const bool reverse = std::has_single_bit(n);
    const bool ones = turn % 3 == 2;
    const bool base = turn % 3 == 1;
    CAPTURE(n, ones, base);
    const Element z = turn == 2 ? Element{} : trial.draw();
    Element power = turn % 2 == 0 ? trial.draw() : ExtensionField::of({1});
    const std::vector<u64> factor = trial.words(power);
    const Elements powers = reversed_if(
        reverse,
        tabulate(n, [&](u64) { return std::exchange(power, trial.math.multiply(power, z)); }));
    const Elements a = ones ? Elements(n, ExtensionField::of({1})) : trial.draw(n, true, base);
    const Trial::Array in = trial.upload(a, base, turn % 2);
    const Trial::Array apart = trial.upload(Elements(n));
    const Trial::Array& out = ones || base ? apart : in;
    const mgpu_poly_options options =
        sized_options({.flags = base ? u32{MGPU_POLY_A_BASE} : 0,
                       .order = reverse ? u32{MGPU_ORDER_BIT_REVERSED} : 0});
    REQUIRE_OK(mgpu_poly_scale(trial.field, trial.stream, out,
                               ones ? nullptr : static_cast<void*>(in), n, trial.words(z).data(),
                               turn % 2 == 0 ? factor.data() : nullptr, &options));
    const auto product = [&](u64 i) { return trial.math.multiply(a[i], powers[i]); };
    CHECK(first_difference(out.download(), tabulate(n, product)) == -1);
  }
}

TEST_CASE("Columns of coefficients are evaluated in any layout", "[poly][math]") {
  const TestContext context(each_backend());
  Trial trial(context, each_field());
  CAPTURE_FIELD(trial.kind);
  const struct {
    u64 rows, width;
    mgpu_poly_options options;
  } shapes[] = {{1, 3, {}},
                {7, 300, {.row_stride = 1, .column_stride = 7}},
                {33, 5, {.column_stride = 2}},
                {100, 17, {.row_stride = 19}},
                {1025, 1, {}},
                {2100, 2, {.row_stride = 1, .column_stride = 2103}},
                {8, 2, {.order = MGPU_ORDER_BIT_REVERSED}},
                {2048, 2, {.order = MGPU_ORDER_BIT_REVERSED}}};
  for (const auto& [rows, width, options] : shapes) {
    CAPTURE(rows, width);
    const std::vector<Elements> columns = draw_columns(trial, rows, width);
    const Element z = rows == 33 ? Element{} : trial.draw();
    CHECK(evaluate(trial, columns, z, options) == by_horner(trial, columns, z));
  }
}

TEST_CASE("Values on a coset are evaluated anywhere, the coset included", "[poly][math]") {
  const TestContext context(each_backend());
  Trial trial(context, each_field());
  CAPTURE_FIELD(trial.kind);
  const u32 most = std::min(std::countr_zero(trial.kind.q[0] - 1), trial.kind.q[3] != 0 ? 10 : 12);
  for (const u32 log_n : {0U, 1U, 2U, 5U, most}) {
    if (log_n > most) continue;
    CAPTURE(log_n);
    check_coset(context, trial, log_n, log_n < 10 ? 3 : 1, {});
    check_coset(context, trial, log_n, log_n < 10 ? 2 : 1,
                {.order = MGPU_ORDER_BIT_REVERSED, .row_stride = 1, .column_stride = 1U << log_n});
  }
}

TEST_CASE("The weights on a large coset come from those on a smaller one", "[poly][math]") {
  const TestContext context(each_backend());
  Trial trial(context, {4, {kBabyBearPrime}, 2, true});
  check_coset(context, trial, 19, 1,
              {.order = GENERATE(as<u32>(), MGPU_ORDER_NATURAL, MGPU_ORDER_BIT_REVERSED)});
}

}  // namespace mgpu::test::steps
