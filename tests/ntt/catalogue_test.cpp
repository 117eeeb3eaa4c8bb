// The catalogue and the scheduler agree: no job lacks a kernel, and no kernel lacks a job.
#include "kernels/ntt/catalogue.hpp"

#include <set>

#include "kernels/ntt/tile_kernels.hpp"
#include "ntt/tables.hpp"
#include "tests/ntt/scenario.hpp"

namespace mgpu::test::scenario {
namespace {

// Runs nothing, and notes which kernels it was asked for.
class NotingKernels final : public tiles::TileKernels {
 public:
  NotingKernels(const tiles::Card& card, std::set<u32>& used) : TileKernels(card), used_(used) {}

  // A job and its fused form must take each stage once.
  void note(Stream& stream, NttJob job) const {
    std::vector<u32> counters(wanted_counters(job));
    job.counters = counters;
    for (const u32 fused : {0U, job.log_blowup == 0 ? fusable_stages(job) : 0}) {
      job.fused_stages = fused;
      job.direction = fused != 0 ? Direction::kInverse : Direction::kForward;
      stages_ = job.log_blowup;
      transform(stream, job);
      if (stages_ != job.layout.log_n) FAIL("the passes take " << stages_ << " stages");
    }
  }

  void permute(Stream& /*stream*/, const PermuteJob& /*job*/) const override {}
  void transpose(Stream& /*stream*/, const TransposeJob& /*job*/) const override {}

 private:
  void launch(Stream& /*stream*/, const tiles::TileLaunch& call) const override {
    const tiles::Kernel& kernel = tiles::kCatalogue.at(call.kernel);
    stages_ += kernel.tile.stages + kernel.rows.stages;
    used_.insert(call.kernel);
  }

  std::set<u32>& used_;
  mutable u32 stages_ = 0;
};

}  // namespace

TEST_CASE("Every job has its kernels, and every kernel its jobs", "[ntt][stepped]") {
  const TestContext context(Backend::kCpu);
  std::set<u32> used;
  alignas(kVectorBytes) char data = 0;  // only its address counts
  std::vector<std::pair<u32, Prime>> kinds = a_prime_of_each_kind(4);
  kinds.emplace_back(32, edge_primes(32, 1).back());
  for (const u32 architecture : {80, 89, 90, 120}) {
    const bool large = architecture % 10 == 0 && architecture <= 90;
    const tiles::Card card = {tiles::tuning_for(architecture), large, large,
                              (large ? 227U : 99U) << 10,      132,   architecture == 90};
    const NotingKernels kernels(card, used);
    for (const auto& [element_bytes, prime] : kinds) {
      for (u32 log_n = 0; log_n <= 32; ++log_n) {
        // Only Goldilocks looks at the root.
        const Uint256 q = std::bit_cast<Uint256>(prime.q);
        const u64 omega =
            mgpu::Residues<u64>(Goldilocks::kModulus).power(7, (Goldilocks::kModulus - 1) >> log_n);
        const TableFormat format = kernels.format({element_bytes, log_n, q, widen(omega)});
        NttJob job = {.layout = lay_out_table(format, log_n, false),
                      .limbs = {{&data, &data, nullptr, nullptr, &format.arithmetic}}};
        CAPTURE(architecture, q, log_n);
        for (job.batch = 1; job.batch <= std::min<u64>(pow2(30 - std::min(log_n, 30U)), 1 << 16);
             job.batch *= 6) {
          for (const u64 stride : {1, 3}) {
            job.out = job.in = job.factor = {stride, stride << log_n};
            for (job.log_blowup = 0; job.log_blowup < (log_n > 1 ? 2U : 1U); ++job.log_blowup)
              kernels.note(context.internal().stream(0), job);
          }
        }
      }
    }
  }
  for (const tiles::Kernel& kernel : tiles::kCatalogue) {
    CAPTURE(kernel.arithmetic, kernel.tile.kind, kernel.tile.role, kernel.tile.stages,
            kernel.tile.pinned_log_n);
    CHECK(used.contains(&kernel - tiles::kCatalogue.data()));
  }
}

}  // namespace mgpu::test::scenario
