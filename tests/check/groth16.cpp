// groth16_quotient.tsv.
#include "tests/check/checker.hpp"
#include "tests/check/elements.hpp"
#include "tests/oracle/residues.hpp"

namespace mgpu::check {
namespace {

// The pointwise steps of a quotient of n points, on one device.
class Quotient {
 public:
  Quotient(Checker& checker, const Words<4>& q, u32 element_bytes, u64 n)
      : stream(checker.next_stream()),
        field_(checker.context(), {.modulus = q.data(), .element_bytes = element_bytes}),
        element_bytes_(element_bytes),
        n_(n) {}

  [[nodiscard]] DeviceElements upload(std::span<const u64> words) const {
    return {stream, words, element_bytes_};
  }

  void combine(const DeviceElements& x, const DeviceElements& y, u32 operation,
               u32 flags = 0) const {
    const auto options = sized<mgpu_poly_options>({.flags = flags});
    ensure(
        mgpu_poly_combine(field_, stream, x.data(), x.data(), y.data(), n_, operation, &options));
  }

  // a = (a * b - c) / vanishing.
  void divide(const std::vector<DeviceElements>& abc, const Words<4>& vanishing) const {
    const DeviceElements inverse = upload({vanishing.data(), words_per_element(element_bytes_)});
    ensure(mgpu_poly_invert(field_, stream, inverse.data(), inverse.data(), 1, nullptr));
    combine(abc[0], abc[1], MGPU_POLY_MULTIPLY);
    combine(abc[0], abc[2], MGPU_POLY_SUBTRACT);
    combine(abc[0], inverse, MGPU_POLY_MULTIPLY, MGPU_POLY_B_SINGLE);
  }

  const Stream stream;

 private:
  PolyField field_;
  u32 element_bytes_;
  u64 n_;
};

void check_quotient_in(Checker& checker, const Row& row, u32 element_bytes) {
  const Words<4> q = row.wide_number("q");
  const Words<4> root = row.residue("root", q);
  const Words<4> shift = row.residue("shift", q);
  const bool reversed = row.choice("order", {"natural", "bitrev"}) == 1;
  const u32 log_n = row.log_n();
  const u32 words = words_per_element(element_bytes);
  const mgpu_ntt_config subgroup = {.log_n = log_n,
                                    .moduli = q.data(),
                                    .modulus_count = 1,
                                    .element_bytes = element_bytes,
                                    .roots = root.data()};
  mgpu_ntt_config coset = subgroup;
  coset.shifts = shift.data();

  const Quotient steps(checker, q, element_bytes, u64{1} << log_n);
  const oracle::Residues<4> ring(q.data());
  const Words<4> vanishing =
      ring.multiply(ring.subtract(ring.power(ring.from(shift), u64{1} << log_n), ring.one()), {1});
  Input input(row);
  std::vector<DeviceElements> abc;
  for (int i = 0; i < 2; ++i) {
    abc.push_back(steps.upload(words == 1 ? input.draw(q[0]) : input.draw(q)));
  }
  abc.push_back(steps.upload(abc[0].download()));
  steps.combine(abc[2], abc[1], MGPU_POLY_MULTIPLY);
  const std::string size = std::to_string(element_bytes) + "-byte elements";

  std::vector<Sharded> on_subgroup = checker.spread(subgroup, MGPU_ORDER_NATURAL);
  std::vector<Sharded> on_coset = checker.spread(coset, MGPU_ORDER_BIT_REVERSED);
  for (size_t i = 0; i < on_coset.size(); ++i) {
    std::vector<DeviceElements> values;
    for (const DeviceElements& x : abc) {
      const std::vector<u64> coefficients = on_subgroup[i].transform(true, x.download());
      values.push_back(steps.upload(on_coset[i].transform(false, coefficients)));
    }
    steps.divide(values, vanishing);
    const DeviceElements h = steps.upload(on_coset[i].transform(true, values[0].download()));
    if (reversed)
      ensure(mgpu_bit_reverse(steps.stream, h.data(), h.data(), element_bytes, log_n, 1));
    row.expect(h.download(), size + ", distributed", words);
  }
  if (checker.has_ranks()) return;

  const NttPlan interpolation(checker.context(), subgroup);
  const NttPlan evaluation(checker.context(), coset);
  for (const DeviceElements& x : abc) {
    interpolation.inverse(steps.stream, x.data(), x.data(), 1,
                          {.evaluation_order = MGPU_ORDER_NATURAL});
    evaluation.forward(steps.stream, x.data(), x.data());
  }
  steps.divide(abc, vanishing);
  evaluation.inverse(steps.stream, abc[0].data(), abc[0].data(), 1,
                     {.coefficient_order = reversed ? u32{MGPU_ORDER_BIT_REVERSED} : 0});
  row.expect(abc[0].download(), size, words);
}

void check_quotient(Checker& checker, const Row& row) {
  for (const u32 bytes : element_sizes(row.wide_number("q")))
    check_quotient_in(checker, row, bytes);
}

const Register kGroth16({.name = "groth16_quotient.tsv",
                         .columns = "field q log_n root shift order",
                         .check_row = check_quotient});

}  // namespace
}  // namespace mgpu::check
