// Launches of the cross kernels. backend/cross_body.hpp says which thread holds which element.
#include "backend/cross_body.hpp"
#include "backend/cuda/cross.hpp"
#include "backend/cuda/cuda_stream.hpp"

namespace mgpu::cuda {
namespace {

constexpr u32 kBlockThreads = 256;

template <class Column, class Field>
__global__ void __launch_bounds__(kBlockThreads)
    cross_kernel(const __grid_constant__ Field field, const __grid_constant__ CrossJob job) {
  const u64 column = u64{blockIdx.x} * kBlockThreads + threadIdx.x;
  if (column < job.columns) Column::run(field, job, column);
}

template <class Field>
void launch(const CudaStream& stream, const Field& field, const CrossJob& job) {
  void (*kernel)(Field, CrossJob) = nullptr;
  visit_cross_column<Field>(job, [&]<class Column>() { kernel = cross_kernel<Column, Field>; });
  const DeviceGuard guard(stream.gpu());
  const auto blocks = static_cast<u32>(divide_up(job.columns, kBlockThreads));
  kernel<<<blocks, kBlockThreads, 0, stream.handle()>>>(field, job);
  check(cudaGetLastError(), "launch a step of a distributed transform");
}

class CudaCrossKernels final : public CrossKernels {
 public:
  void cross(Stream& stream, const CrossField& field, const CrossJob& job) const override {
    std::visit([&](const auto& own) { launch(CudaStream::from(stream), own, job); }, field);
  }
};

}  // namespace

std::shared_ptr<const CrossKernels> make_cross_kernels() {
  return std::make_shared<CudaCrossKernels>();
}

}  // namespace mgpu::cuda
