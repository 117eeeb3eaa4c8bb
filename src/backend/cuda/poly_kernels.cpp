#include "backend/cuda/cuda_device.hpp"
#include "kernels/poly/jobs.hpp"

namespace mgpu::cuda {

// In poly_shard.cuh.
template <class Base>
void launch_poly(Stream& stream, poly::KernelOver<Base> any);

namespace {

class CudaPolyKernels final : public PolyKernels {
 public:
  void launch(Stream& stream, poly::AllFields::Kernel kernel) const override {
    std::visit([&](auto over_base) { launch_poly(stream, over_base); }, kernel);
  }
};

}  // namespace

std::shared_ptr<const PolyKernels> make_poly_kernels() {
  return std::make_shared<CudaPolyKernels>();
}

}  // namespace mgpu::cuda
