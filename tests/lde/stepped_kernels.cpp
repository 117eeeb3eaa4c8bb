#include "tests/lde/stepped_kernels.hpp"

#include "backend/cpu/cpu_device.hpp"
#include "kernels/lde/catalogue.hpp"
#include "tests/lde/stepper.hpp"

namespace mgpu::test {
namespace {

constexpr auto kMatrixSteppers = []<u32... kIndex>(std::integer_sequence<u32, kIndex...>) {
  return std::array{&step_matrix_pass<lde::FieldOf<kIndex>, lde::kTileOf<kIndex>>...};
}(std::make_integer_sequence<u32, lde::kKernelCount>());

class SteppedMatrixKernels final : public lde::MatrixKernels {
 public:
  SteppedMatrixKernels(const lde::Card& card, std::function<void(u32)> launched)
      : MatrixKernels(card), launched_(std::move(launched)) {}

  void spread(Stream& stream, const SpreadJob& job) const override { cpu_->spread(stream, job); }

 private:
  void launch(Stream& stream, u32 kernel, u32 /*blocks*/, const void* pass) const override {
    stream.drain();
    launched_(kernel);
    kMatrixSteppers.at(kernel)(pass);
  }

  std::function<void(u32)> launched_;
  std::shared_ptr<const LdeKernels> cpu_ = cpu::make_lde_kernels();
};

}  // namespace

std::shared_ptr<const LdeKernels> stepped_matrix_kernels(const lde::Card& card,
                                                         std::function<void(u32)> launched) {
  return std::make_shared<SteppedMatrixKernels>(card, std::move(launched));
}

}  // namespace mgpu::test
