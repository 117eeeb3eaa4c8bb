// The CPU's own transform takes any layout alike, so it has no matrix passes.
#include "backend/cpu/cpu_stream.hpp"
#include "kernels/lde/spread.hpp"

namespace mgpu::cpu {
namespace {

constexpr u64 kSpreadThreadsPerRange = 256;

class CpuLde final : public LdeKernels {
 public:
  void spread(Stream& stream, const SpreadJob& job) const override {
    visit_word(job.element_bytes, [&]<class Word>() {
      const lde::Spread<Word> body(job);
      CpuStream::from(stream).enqueue_loop(body.threads(), kSpreadThreadsPerRange,
                                           [body](u64 begin, u64 end) {
                                             for (u64 i = begin; i < end; ++i) body.run(i);
                                           });
    });
  }
};

}  // namespace

std::shared_ptr<const LdeKernels> make_lde_kernels() { return std::make_shared<CpuLde>(); }

}  // namespace mgpu::cpu
