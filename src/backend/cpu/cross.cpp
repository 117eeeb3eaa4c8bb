#include "backend/cpu/cross.hpp"

#include "backend/cpu/cpu_stream.hpp"
#include "backend/cross_body.hpp"

namespace mgpu::cpu {
namespace {

constexpr u64 kElementsPerRange = u64{1} << 15;

template <class Field>
void launch(CpuStream& stream, const Field& field, const CrossJob& job) {
  void (*run)(const Field&, const CrossJob&, u64) = nullptr;
  visit_cross_column<Field>(job, [&]<class Column>() { run = Column::run; });
  stream.enqueue([run, field, job, &threads = stream.threads()] {
    threads.parallel_for(job.columns, kElementsPerRange / job.row_count, [&](u64 begin, u64 end) {
      for (u64 column = begin; column < end; ++column) run(field, job, column);
    });
  });
}

class CpuCrossKernels final : public CrossKernels {
 public:
  void cross(Stream& stream, const CrossField& field, const CrossJob& job) const override {
    stream.device().require_reachable(job.lines, "A line");
    for (u32 row = 0; row < job.row_count; ++row) {
      stream.device().require_reachable(job.rows[row], "A row");
    }
    std::visit([&](const auto& own) { launch(CpuStream::from(stream), own, job); }, field);
  }
};

}  // namespace

std::shared_ptr<const CrossKernels> make_cross_kernels() {
  return std::make_shared<CpuCrossKernels>();
}

}  // namespace mgpu::cpu
