#include "ntt/plan.hpp"

#include <algorithm>
#include <future>

#include "kernels/lde/fields.hpp"
#include "kernels/lde/jobs.hpp"
#include "kernels/lde/table.hpp"
#include "ntt/tables.hpp"
#include "runtime/memory.hpp"

namespace mgpu {
namespace {

std::vector<PrimeTables> lay_out_tables(const Device::Kernels& kernels, const Domain& domain) {
  const bool shifted =
      std::ranges::any_of(domain.primes, [](const Points& p) { return p.offset != widen(1); });
  std::vector<PrimeTables> primes;
  u64 offset = 0;
  for (const Points& points : domain.primes) {
    const TableFormat format =
        kernels.ntt->format({domain.element_bytes, domain.log_n, points.q, points.omega});
    primes.push_back({format.arithmetic, lay_out_table(format, domain.log_n, shifted), offset});
    if (kernels.lde->has_passes(domain.log_n)) {
      lde::visit_field(domain.element_bytes, points.q, [&]<class F>() {
        primes.back().matrix_bytes = lde::Table<F>::bytes(domain.log_n);
      });
    }
    offset = primes.back().end();
  }
  return primes;
}

void fill_matrix_table(std::byte* table, const Domain& domain, const Points& points,
                       Direction direction) {
  lde::visit_field(domain.element_bytes, points.q, [&]<class F, class Word = typename F::Word>() {
    const Word q = narrow<Word>(points.q);
    const Word omega = narrow<Word>(points.omega);
    lde::Table<F>::fill(table, F(q, omega, domain.log_n),
                        direction == Direction::kForward ? omega : Residues<Word>(q).inverse(omega),
                        domain.log_n);
  });
}

std::vector<std::byte> fill_tables(const std::vector<PrimeTables>& primes, const Domain& domain) {
  std::vector<std::byte> tables(primes.back().end());
  const auto fill = [&](Direction direction) {
    for (size_t i = 0; i < primes.size(); ++i) {
      const PrimeTables& prime = primes[i];
      fill_table(std::span(tables).subspan(prime.start(direction), prime.layout.bytes),
                 prime.layout, prime.arithmetic, domain.primes[i], direction);
      if (prime.matrix_bytes == 0) continue;
      fill_matrix_table(&tables[prime.matrix_start(direction)], domain, domain.primes[i],
                        direction);
    }
  };
  constexpr u64 kBytesWorthAThread = u64{1} << 20;
  const auto either = std::launch::async | std::launch::deferred;
  std::future<void> inverse =
      std::async(tables.size() < kBytesWorthAThread ? std::launch::deferred : either, fill,
                 Direction::kInverse);
  fill(Direction::kForward);
  inverse.get();
  return tables;
}

bool same_tables(const PrimeTables& a, const PrimeTables& b) {
  return a.arithmetic.index() == b.arithmetic.index() && a.layout == b.layout &&
         a.matrix_bytes == b.matrix_bytes;
}

}  // namespace

NttPlan::NttPlan(std::shared_ptr<Context> context, Domain domain, std::span<const u32> devices)
    : context_(std::move(context)),
      domain_(std::move(domain)),
      devices_(context_->device_count()),
      max_skipped_stages_(domain_.log_n) {
  // Devices of one model want the same tables, which are then computed once.
  std::vector<PrimeTables> filled;
  std::vector<std::byte> bytes;
  for (u32 index = 0; index < devices_.size(); ++index) {
    if (!devices.empty() && std::ranges::find(devices, index) == devices.end()) continue;
    Device& device = context_->device(index);
    std::vector<PrimeTables> primes = lay_out_tables(device.kernels, domain_);
    if (!std::ranges::equal(primes, filled, same_tables)) {
      bytes = fill_tables(primes, domain_);
      filled = primes;
    }
    for (const PrimeTables& prime : primes) {
      const u32 outer = prime.layout.outer_stages;
      const u32 first_tree = outer != 0 ? outer : std::max(domain_.log_n, 1U);
      max_skipped_stages_ = std::min(max_skipped_stages_, first_tree - 1);
    }
    table_bytes_ = std::max<u64>(table_bytes_, bytes.size());
    devices_[index] = {upload_buffer(device, bytes.data(), bytes.size()), std::move(primes)};
  }
}

}  // namespace mgpu
