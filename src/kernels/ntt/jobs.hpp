// The family of kernels behind transforms. Arguments are checked before they get here.
#pragma once

#include <span>
#include <vector>

#include "kernels/ntt/twiddles.hpp"
#include "kernels/polys.hpp"
#include "math/butterfly/arithmetic.hpp"

namespace mgpu {

class Stream;

// One limb of every polynomial of a batch.
struct NttLimb {
  void* out;
  const void* in;
  const void* factor;  // null, or the canonical values that an inverse multiplies its input by
  const void* table;   // a prime's inverse table directly follows its forward one
  const Arithmetic* arithmetic;
};

// Transforms between natural coefficients and bit-reversed evaluations. All limbs have the same
// kind of arithmetic and layout, and all or none have a factor. Each output is its input or apart
// from it.
struct NttJob {
  Direction direction;
  TwiddleLayout layout;
  std::vector<NttLimb> limbs;
  u64 batch;
  Strides out;
  Strides in;
  Strides factor;
  Scaling scaling;  // of an inverse

  // A forward input has N >> log_blowup elements and is apart from the output. If not 0, this is
  // less than the number of stages in the first tree.
  u32 log_blowup;

  // The three transforms of a product may meet in one kernel. The forward ones then leave out so
  // many last stages, and the inverse runs those on its input and its factor, which need not be
  // canonical, before it multiplies them.
  u32 fused_stages;

  std::span<u32> counters;  // device memory for the job's own use; it can do without

  [[nodiscard]] const Arithmetic& arithmetic() const { return *limbs.front().arithmetic; }
  [[nodiscard]] u32 element_bytes() const {
    return std::visit([]<class A>(const A&) -> u32 { return sizeof(typename A::Word); },
                      arithmetic());
  }
};

// Copies `batch` arrays of 2^log_n elements, perhaps reversing the bits of each index. A reversal
// may be in place.
struct PermuteJob {
  void* out;
  const void* in;
  u32 element_bytes;
  u32 log_n;
  u64 batch;
  Strides out_strides;
  Strides in_strides;
  bool reverse;
};

struct TransposeJob {
  void* out;
  const void* in;
  u32 element_bytes;
  u64 rows;
  u64 columns;
};

// How a backend wants a prime's table.
struct TableFormat {
  Arithmetic arithmetic;
  u32 outer_stages;
  bool grouped_leaves;
  bool steps;  // if the arithmetic can take whole ones
  bool run_ratios;
};

class NttKernels {
 public:
  virtual ~NttKernels() = default;

  [[nodiscard]] virtual TableFormat format(const TransformField& field) const = 0;

  // The one value other than 0 that the job's `fused_stages` may have, if any.
  [[nodiscard]] virtual u32 fusable_stages(const NttJob& /*job*/) const { return 0; }

  // How many counters would make the job faster.
  [[nodiscard]] virtual u64 wanted_counters(const NttJob& /*job*/) const { return 0; }

  virtual void transform(Stream& stream, const NttJob& job) const = 0;
  virtual void permute(Stream& stream, const PermuteJob& job) const = 0;
  virtual void transpose(Stream& stream, const TransposeJob& job) const = 0;
};

}  // namespace mgpu
