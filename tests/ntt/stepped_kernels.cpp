#include "tests/ntt/stepped_kernels.hpp"

#include "backend/cpu/cpu_stream.hpp"
#include "tests/ntt/stepper.hpp"

namespace mgpu::test {
namespace {

class SteppedKernels final : public NttKernels {
 public:
  explicit SteppedKernels(const tiles::Abilities& card) : card_(card) {}

  [[nodiscard]] TableFormat format(const TransformField& field) const override {
    return tiles::table_format(card_, field);
  }
  [[nodiscard]] u32 fusable_levels(const NttJob& job) const override {
    return tiles::fusable_levels(card_, job);
  }
  [[nodiscard]] u64 wanted_counters(const NttJob& job) const override {
    return tiles::wanted_counters(card_, job);
  }

  void transform(Stream& stream, const NttJob& job) const override {
    stream.drain();
    Stepper stepper;
    tiles::visit_arithmetic(job, [&]<class A>() { tiles::run_job<A>(stepper, card_, job); });
  }
  void permute(Stream& stream, const PermuteJob& job) const override { move(stream, job); }
  void transpose(Stream& stream, const TransposeJob& job) const override { move(stream, job); }

 private:
  template <class Job>
  static void move(Stream& stream, const Job& job) {
    stream.drain();
    Stepper stepper;
    tiles::run_move(stepper, job);
  }

  tiles::Abilities card_;
};

}  // namespace

std::shared_ptr<const NttKernels> stepped_kernels(const tiles::Abilities& card) {
  return std::make_shared<SteppedKernels>(card);
}

}  // namespace mgpu::test
