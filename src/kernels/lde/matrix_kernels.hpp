// Turns a MatrixJob into launches of the catalogue's kernels. A GPU runs them, and a test steps
// them.
#pragma once

#include "kernels/lde/jobs.hpp"

namespace mgpu::lde {

// Stages: the last ones, and those at the root. Any between them have passes of their own.
struct Cut {
  u32 inner;
  u32 top;
};

struct Card {
  u32 shared_bytes;  // the most that a block can have
  u32 multiprocessors;
  std::optional<Cut> cut;  // in place of the catalogue's: a test reaches long tiles with less data
};

class MatrixKernels : public LdeKernels {
 public:
  explicit MatrixKernels(const Card& card) : card_(card) {}

  [[nodiscard]] bool has_passes(u32 log_n) const override;
  [[nodiscard]] bool suits(const MatrixJob& job, u64 limbs) const override;
  void transform(Stream& stream, const MatrixJob& whole) const override;

 private:
  // `pass` is a Pass of the kernel's field.
  virtual void launch(Stream& stream, u32 kernel, u32 blocks, const void* pass) const = 0;

  Card card_;
};

}  // namespace mgpu::lde
