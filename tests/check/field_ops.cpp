// field_ops.tsv.
#include "base/error.hpp"
#include "tests/check/checker.hpp"
#include "tests/check/elements.hpp"

namespace mgpu::check {
namespace {

enum FieldOp : u32 { kMul, kInverse, kSum, kProduct, kScale, kDivide, kEvalCoeffs, kEvalCoset };

constexpr u64 kMaxResidues = u64{1} << 32;

void check_step(Checker& checker, const Row& row, u32 element_bytes) {
  const u32 op = row.choice("op", {"mul", "inverse", "running_sum", "running_product",
                                   "scale_powers", "divide_linear", "eval_coeffs", "eval_coset"});
  const bool evaluates = op >= kEvalCoeffs;
  const Words<4> q = row.wide_number("q");
  const Words<4> nonresidue = row.residue("nonresidue", q);
  const u64 degree = row.number("degree");
  const u64 n = row.number("n");
  const u64 width = evaluates ? row.number("width") : 1;
  require(degree >= 1 && degree <= 64, "degree is ", degree);
  require(u128{n} * width * degree <= kMaxResidues, "n is ", n, " and width is ", width,
          ", which is over 2^32 residues");
  const PolyField field(checker.context(), {.modulus = q.data(),
                                            .element_bytes = element_bytes,
                                            .degree = static_cast<u32>(degree),
                                            .nonresidue = nonresidue.data()});

  const u32 words = words_per_element(element_bytes);
  std::vector<u64> z;
  for (const Words<4>& residue :
       op >= kScale ? row.residues("point", q) : std::vector<Words<4>>{}) {
    z.insert(z.end(), residue.begin(), residue.begin() + words);
  }
  require(op < kScale || z.size() == degree * words, "point has ", z.size() / words,
          " residues, and degree is ", degree);

  const Stream stream = checker.next_stream();
  Input input(row, evaluates ? n * width : n * degree);
  const auto draw = [&] {
    return DeviceElements(stream, words == 1 ? input.draw(q[0]) : input.draw(q), element_bytes);
  };
  const DeviceElements a = draw();
  const DeviceElements result(stream, std::vector<u64>((evaluates ? width : n) * degree * words),
                              element_bytes);
  void* out = result.data();
  if (op == kMul) {
    const DeviceElements b = draw();
    ensure(
        mgpu_poly_combine(field, stream, out, a.data(), b.data(), n, MGPU_POLY_MULTIPLY, nullptr));
  } else if (op == kInverse) {
    ensure(mgpu_poly_invert(field, stream, out, a.data(), n, nullptr));
  } else if (op == kSum || op == kProduct) {
    const u32 operation = op == kSum ? MGPU_POLY_ADD : MGPU_POLY_MULTIPLY;
    ensure(mgpu_poly_scan(field, stream, out, a.data(), n, operation, nullptr));
  } else if (op == kScale) {
    ensure(mgpu_poly_scale(field, stream, out, a.data(), n, z.data(), nullptr, nullptr));
  } else if (op == kDivide) {
    ensure(mgpu_poly_divide(field, stream, out, a.data(), n, z.data(), nullptr));
  } else {
    const Words<4> root = row.residue("root", q);
    const Words<4> shift = row.residue("shift", q);
    const auto coset = sized<mgpu_poly_options>({.root = root.data(), .shift = shift.data()});
    ensure(mgpu_poly_evaluate(field, stream, out, a.data(), n, width, z.data(),
                              op == kEvalCoset ? &coset : nullptr));
  }
  row.expect(result.download(), std::to_string(element_bytes) + "-byte residues", words);
}

void check_field_op(Checker& checker, const Row& row) {
  for (const u32 bytes : element_sizes(row.wide_number("q"))) check_step(checker, row, bytes);
}

const Register kFieldOps({.name = "field_ops.tsv",
                          .columns = "field q degree nonresidue op n width root shift point",
                          .check_row = check_field_op});

}  // namespace
}  // namespace mgpu::check
