// What the functions of <mgpu/poly.h> accept and refuse, and their life in graphs and under a cap.
#include <catch2/generators/catch_generators.hpp>

#include "tests/poly/trial.hpp"

namespace mgpu::test::steps {
namespace {

constexpr u64 kKoalaBear = 0x7f000001;
const FieldCase kKoalaQuartic = {4, {kKoalaBear}, 4, true};

mgpu_status create(mgpu_context* context, mgpu_poly_field_config config, OwnedField& field) {
  config.struct_size = sizeof config;
  return mgpu_poly_field_create(context, &config, field.out());
}

}  // namespace

TEST_CASE("Named fields have Plonky3's extensions, also as plain moduli", "[poly]") {
  const TestContext context(Backend::kCpu);
  const auto [name, q, degree, w] = GENERATE(table<u32, u64, u32, u64>({
      {MGPU_FIELD_BABYBEAR, 0x78000001, 4, 11},
      {MGPU_FIELD_KOALABEAR, kKoalaBear, 4, 3},
      {MGPU_FIELD_GOLDILOCKS, 0xffffffff00000001, 2, 7},
  }));
  const bool named = GENERATE(false, true);
  const u64 modulus = q;
  OwnedField field;
  REQUIRE_OK(create(context,
                    {.field = named ? name : 0,
                     .modulus = named ? nullptr : &modulus,
                     .element_bytes = 8,
                     .degree = degree},
                    field));
  const std::array<u64, 4> y = {0, 1};
  const DeviceArray<u64> powers(context.stream(), (degree + 1) * degree);
  REQUIRE_OK(mgpu_poly_scale(field, context.stream(), powers.get(), nullptr, degree + 1, y.data(),
                             nullptr, nullptr));
  CHECK(powers.download()[degree * degree] == w);
}

TEST_CASE("Goldilocks words at or above the prime count as their residues", "[poly]") {
  constexpr u64 kQ = 0xffffffff00000001;
  const TestContext context(each_backend());
  mgpu_stream* stream = context.stream();
  OwnedField field;
  REQUIRE_OK(create(context, {.field = MGPU_FIELD_GOLDILOCKS, .degree = 2}, field));
  const DeviceArray<u64> lazy(stream, {kQ + 5, ~u64{0}, ~u64{0}, kQ + 1, kQ, kQ});
  const DeviceArray<u64> reduced(stream, {5, ~kQ, ~kQ, 1, 0, 0});
  const std::array<u64, 2> z = {3, 4};
  const std::function<mgpu_status(u64*, u64*)> steps[] = {
      [&](u64* out, u64* a) { return mgpu_poly_combine(field, stream, out, a, a, 3, 0, nullptr); },
      [&](u64* out, u64* a) { return mgpu_poly_combine(field, stream, out, a, a, 3, 2, nullptr); },
      [&](u64* out, u64* a) { return mgpu_poly_invert(field, stream, out, a, 3, nullptr); },
      [&](u64* out, u64* a) { return mgpu_poly_scan(field, stream, out, a, 3, 0, nullptr); },
      [&](u64* out, u64* a) { return mgpu_poly_scan(field, stream, out, a, 3, 2, nullptr); },
      [&](u64* out, u64* a) {
        return mgpu_poly_divide(field, stream, out, a, 3, z.data(), nullptr);
      },
      [&](u64* out, u64* a) {
        return mgpu_poly_evaluate(field, stream, out, a, 2, 3, z.data(), nullptr);
      }};
  for (const auto& step : steps) {
    const DeviceArray<u64> first(stream, 6);
    const DeviceArray<u64> second(stream, 6);
    REQUIRE_OK(step(first.get(), lazy.get()));
    REQUIRE_OK(step(second.get(), reduced.get()));
    CHECK(first.download() == second.download());
  }
}

TEST_CASE("What is no field is refused", "[poly][errors]") {
  const TestContext context(Backend::kCpu);
  OwnedField field;
  const auto with = [&](u64 q, u32 degree, u64 w, u32 bytes = 0) {
    return create(context,
                  {.modulus = &q, .element_bytes = bytes, .degree = degree, .nonresidue = &w},
                  field);
  };
  CHECK_REFUSED("Y^2 - 4 is reducible", with(kKoalaBear, 2, 4));
  CHECK_REFUSED("Y^4 - 0 is reducible", with(kKoalaBear, 4, 0));
  CHECK_REFUSED("Y^4 - 2130706432 is reducible", with(kKoalaBear, 4, kKoalaBear - 1));
  CHECK_REFUSED("every Y^4 - W is reducible", with(0x7fffffff, 4, 0x7ffffffe));
  CHECK_REFUSED("below the modulus", with(kKoalaBear, 2, kKoalaBear + 3));
  CHECK_REFUSED("degree is 3", with(kKoalaBear, 3, 3));
  CHECK_REFUSED("not an odd prime", with(15, 1, 0));
  CHECK_REFUSED("not an odd prime", with(2, 1, 0));
  CHECK_REFUSED("below 2^32", with(0xffffee001, 1, 0, 4));
  CHECK_REFUSED("element_bytes is 16", with(17, 1, 0, 16));
  CHECK_REFUSED("one or the other", create(context, {}, field));
  CHECK_REFUSED("one or the other", create(context, {.field = 1, .modulus = &kKoalaBear}, field));
  CHECK_REFUSED("field is 10", create(context, {.field = 10}, field));
  CHECK_REFUSED("no usual one", create(context, {.field = MGPU_FIELD_BN254, .degree = 2}, field));
  CHECK_REFUSED("unknown bits", create(context, {.field = 1, .flags = 1}, field));
  CHECK_REFUSED("config is NULL", mgpu_poly_field_create(context, nullptr, field.out()));
  CHECK(field == nullptr);
  REQUIRE_OK(with(0x7fffffff, 2, 0x7ffffffe));
}

TEST_CASE("A step with a wrong argument is refused, and writes nothing", "[poly][errors]") {
  const TestContext context(each_backend());
  Trial trial(context, kKoalaQuartic);
  mgpu_stream* stream = trial.stream;
  const OwnedField& field = trial.field;
  const Elements before = trial.draw(16);
  const Trial::Array array = trial.upload(before);
  void* const memory = array;
  auto* x = static_cast<u32*>(memory);
  u32* y = x + 32;
  const std::array<u64, 4> z = {1, 2, 3, 4};
  const std::array<u64, 4> large = {1, 2, 3, kKoalaBear};
  const u64 zero = 0;
  const u64 minus_one = kKoalaBear - 1;

  const auto add = [&](void* out, const void* a, const void* b, u64 n, mgpu_poly_options options) {
    options = sized_options(options);
    return mgpu_poly_combine(field, stream, out, a, b, n, MGPU_POLY_ADD, &options);
  };
  CHECK_REFUSED("out overlaps a", add(x + 4, x, y, 4, {}));
  CHECK_REFUSED("out overlaps b", add(x, x, x + 12, 4, {}));
  CHECK_REFUSED("out overlaps a", add(x, x, y, 4, {.flags = MGPU_POLY_A_BASE}));
  CHECK_REFUSED("out overlaps b", add(x, y, x, 4, {.flags = MGPU_POLY_B_SINGLE}));
  CHECK_REFUSED("b has the residue", add(x, y, large.data(), 4, {.flags = MGPU_POLY_B_CONSTANT}));
  CHECK_REFUSED("b is NULL", add(x, y, nullptr, 4, {.flags = MGPU_POLY_B_CONSTANT}));
  CHECK_REFUSED("a is NULL", add(x, nullptr, y, 4, {}));
  CHECK_REFUSED("aligned to 16", add(x + 2, y, y, 4, {}));
  CHECK_REFUSED("allocation ends", add(x, x, x, 1000, {}));
  CHECK_REFUSED("overflows", add(x, x, x, u64{1} << 60, {}));
  CHECK_REFUSED("does not take", add(x, x, x, 4, {.flags = MGPU_POLY_MONTGOMERY}));
  CHECK_REFUSED("does not take", add(x, x, x, 4, {.order = MGPU_ORDER_BIT_REVERSED}));
  CHECK_REFUSED("only mgpu_poly_evaluate", add(x, x, x, 4, {.row_stride = 2}));
  CHECK_REFUSED("operation is 3", mgpu_poly_combine(field, stream, x, x, x, 4, 3, nullptr));
  CHECK_REFUSED("operation is 1", mgpu_poly_scan(field, stream, x, x, 4, 1, nullptr));
  CHECK_REFUSED("out overlaps a", mgpu_poly_scan(field, stream, x, x + 4, 4, 0, nullptr));
  CHECK_REFUSED("out overlaps a", mgpu_poly_invert(field, stream, x + 4, x, 4, nullptr));
  CHECK_REFUSED("field is NULL", mgpu_poly_invert(nullptr, stream, x, x, 4, nullptr));
  CHECK_REFUSED("z is NULL", mgpu_poly_divide(field, stream, x, x, 4, nullptr, nullptr));
  CHECK_REFUSED("z has the", mgpu_poly_divide(field, stream, x, x, 4, large.data(), nullptr));
  const mgpu_poly_options reversed = sized_options({.order = MGPU_ORDER_BIT_REVERSED});
  CHECK_REFUSED("n is 3", mgpu_poly_scale(field, stream, x, x, 3, z.data(), nullptr, &reversed));
  CHECK_REFUSED("factor has",
                mgpu_poly_scale(field, stream, x, x, 3, z.data(), large.data(), nullptr));

  const auto evaluate = [&](void* out, u64 rows, mgpu_poly_options options) {
    options = sized_options(options);
    return mgpu_poly_evaluate(field, stream, out, y, rows, 2, z.data(), &options);
  };
  CHECK_REFUSED("out overlaps matrix", evaluate(y, 2, {}));
  CHECK_REFUSED("shift is 0", evaluate(x, 2, {.root = &minus_one, .shift = &zero}));
  CHECK_REFUSED("root is NULL", evaluate(x, 2, {.shift = &minus_one}));
  CHECK_REFUSED("whose order", evaluate(x, 4, {.root = &minus_one}));
  CHECK_REFUSED("rows is 3", evaluate(x, 3, {.root = &minus_one}));
  CHECK_REFUSED("rows is 3", evaluate(x, 3, reversed));
  CHECK_REFUSED("allocation ends", evaluate(x, 2, {.column_stride = 1000}));
  CHECK_REFUSED("overflows", evaluate(x, 3, {.row_stride = u64{1} << 63}));

  const TestContext other(Backend::kCpu);
  CHECK_REFUSED("another context", mgpu_poly_invert(field, other.stream(), x, x, 4, nullptr));
  REQUIRE_OK(add(nullptr, nullptr, nullptr, 0, {}));
  CHECK(array.download() == before);

  REQUIRE_OK(evaluate(x, 0, {}));
  CHECK(array.download()[1] == Element{});
}

TEST_CASE("A graph of every step replays on new data, after its field is gone", "[poly][graph]") {
  constexpr u64 kN = 4096;
  const TestContext context(each_backend(), 2);
  Trial trial(context, kKoalaQuartic);
  mgpu_stream* stream = trial.stream;
  const std::vector<u64> z = trial.words(trial.draw());
  const Number root = trial.math.base().power({3}, {(kKoalaBear - 1) / kN});
  const DeviceArray<u32> data(stream, 4 * kN);
  const DeviceArray<u32> values(stream, 32);
  const auto enqueue = [&] {
    u32* x = data.get();
    const mgpu_poly_options coset = sized_options({.root = root.data()});
    must(mgpu_poly_scale(trial.field, stream, x, x, kN, z.data(), nullptr, nullptr));
    must(mgpu_poly_scan(trial.field, stream, x, x, kN, MGPU_POLY_ADD, nullptr));
    must(mgpu_poly_invert(trial.field, stream, x, x, kN, nullptr));
    must(mgpu_poly_scan(trial.field, stream, x, x, kN, MGPU_POLY_MULTIPLY, nullptr));
    must(mgpu_poly_divide(trial.field, stream, x, x, kN, z.data(), nullptr));
    must(mgpu_poly_combine(trial.field, stream, x, x, x, kN, MGPU_POLY_MULTIPLY, nullptr));
    must(mgpu_poly_evaluate(trial.field, stream, values.get(), x, kN, 4, z.data(), nullptr));
    must(mgpu_poly_evaluate(trial.field, stream, values.get() + 16, x, kN, 4, z.data(), &coset));
  };
  std::vector<std::vector<u32>> inputs(2, std::vector<u32>(4 * kN));
  std::vector<std::vector<u32>> expected;
  std::mt19937 random(1);
  for (std::vector<u32>& input : inputs) {
    for (u32& word : input) word = random() % kKoalaBear;
    data.upload(input);
    enqueue();
    expected.push_back(values.download());
  }
  REQUIRE(expected[0] != expected[1]);

  OwnedGraph graph;
  REQUIRE_OK(mgpu_graph_begin(context, &stream, 1, graph.out()));
  enqueue();
  REQUIRE_OK(mgpu_graph_end(graph));
  trial.field.reset();
  for (size_t i = 0; i < inputs.size(); ++i) {
    data.upload(inputs[i]);
    REQUIRE_OK(mgpu_graph_launch(graph, &stream, 1));
    CHECK(values.download() == expected[i]);
  }
}

TEST_CASE("A step that has no room for its scratch writes nothing", "[poly][errors]") {
  constexpr u64 kN = 4096;
  const TestContext context(each_backend(), 1, {.memory_cap = 16 * kN + 512 + 16});
  Trial trial(context, kKoalaQuartic);
  const Elements before = trial.draw(kN);
  const Trial::Array x = trial.upload(before);
  const std::vector<u64> z = trial.words(trial.draw());
  constexpr mgpu_status kNoRoom = MGPU_ERROR_OUT_OF_MEMORY;
  CHECK_FAILS(kNoRoom, "memory_cap",
              mgpu_poly_divide(trial.field, trial.stream, x, x, kN, z.data(), nullptr));
  CHECK_FAILS(kNoRoom, "memory_cap",
              mgpu_poly_scale(trial.field, trial.stream, x, x, kN, z.data(), nullptr, nullptr));
  CHECK(first_difference(x.download(), before) == -1);
}

}  // namespace mgpu::test::steps
