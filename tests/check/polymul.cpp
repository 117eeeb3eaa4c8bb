// polymul.tsv.
#include "tests/check/checker.hpp"
#include "tests/check/elements.hpp"

namespace mgpu::check {
namespace {

void check_product(Checker& checker, const Row& row) {
  const u64 q = row.number("q");
  static_assert(MGPU_CYCLIC == 0 && MGPU_NEGACYCLIC == 1);
  const u32 ring = row.choice("ring", {"cyclic", "negacyclic"});

  for (const u32 element_bytes : element_sizes({q})) {
    const NttPlan plan(checker.context(), {.log_n = row.log_n(),
                                           .ring = ring,
                                           .moduli = &q,
                                           .modulus_count = 1,
                                           .element_bytes = element_bytes});
    const Stream stream = checker.next_stream();
    Input input(row);
    const DeviceElements a(stream, input.draw(q), element_bytes);
    const DeviceElements b(stream, input.draw(q), element_bytes);
    const DeviceElements product(stream, std::vector<u64>(u64{1} << row.log_n()), element_bytes);
    const std::string size = std::to_string(element_bytes) + "-byte elements";

    plan.multiply(stream, product.data(), a.data(), b.data());
    row.expect(product.download(), size + ", in one call");
  }
}

const Register kPolymul(
    {.header = "origin\tring\tq\tlog_n\tinput\tseed\tout0\tout1\tout2\tout3\tdigest",
     .check_row = check_product});

}  // namespace
}  // namespace mgpu::check
