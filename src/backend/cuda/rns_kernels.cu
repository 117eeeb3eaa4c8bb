// Launches of the RNS kernels, whose bodies are in kernels/rns.
#include "backend/cuda/cuda_device.hpp"
#include "backend/cuda/launch.hpp"
#include "kernels/rns/jobs.hpp"

namespace mgpu::cuda {
namespace {

template <class Kernel>
constexpr u32 kRnsThreads = 256;
// These hold many registers, which small blocks share out better.
template <>
constexpr u32 kRnsThreads<rns::Convert> = 128;
template <>
constexpr u32 kRnsThreads<rns::KeyProduct> = 128;
template <>
constexpr u32 kRnsThreads<rns::BabySteps> = 128;

template <class Kernel, u32... kWidth>
__global__ void __launch_bounds__(kRnsThreads<Kernel>)
    rns_kernel(const __grid_constant__ Kernel kernel) {
  follow_previous_kernel();
  const u64 thread = u64{blockIdx.x} * kRnsThreads<Kernel> + threadIdx.x;
  if (thread >= kernel.grid.threads) return;
  if constexpr (sizeof...(kWidth) == 0) {
    kernel.run(blockIdx.y, thread);
  } else {
    kernel.template run<kWidth...>(blockIdx.y, thread);
  }
}

template <class Kernel>
const void* entry_of(const Kernel& /*kernel*/) {
  return address_of(rns_kernel<Kernel>);
}

template <u32 kWidth = 1>
const void* entry_of(const rns::Convert& kernel) {
  if constexpr (kWidth < rns::Convert::kMaxWidth) {
    if (kernel.width != kWidth) return entry_of<kWidth + 1>(kernel);
  }
  return address_of(rns_kernel<rns::Convert, kWidth>);
}

const void* entry_of(const rns::BabySteps& kernel) {
  using rns::BabySteps;
  constexpr u32 kFew = BabySteps::kSteps / 2;
  return kernel.step_count <= kFew ? address_of(rns_kernel<BabySteps, kFew>)
                                   : address_of(rns_kernel<BabySteps>);
}

// One digit, as in an encryption, leaves registers for more threads.
const void* entry_of(const rns::KeyProduct& kernel) {
  return kernel.layout.digits == 1 ? address_of(rns_kernel<rns::KeyProduct, 1>)
                                   : address_of(rns_kernel<rns::KeyProduct>);
}

class CudaRnsKernels final : public RnsKernels {
 public:
  void launch(Stream& stream, rns::AnyKernel any_kernel) const override {
    std::visit(
        [&]<class Kernel>(const Kernel* kernel) {
          launch_kernel(stream, {entry_of(*kernel), kRnsThreads<Kernel>, 0, true},
                        divide_up(kernel->grid.threads, kRnsThreads<Kernel>), kernel->grid.rows,
                        kernel);
        },
        any_kernel);
  }
};

}  // namespace

std::shared_ptr<const RnsKernels> make_rns_kernels() { return std::make_shared<CudaRnsKernels>(); }

}  // namespace mgpu::cuda
