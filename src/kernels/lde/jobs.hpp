// The family of kernels behind extensions, and transforms of row-major matrices.
#pragma once

#include <optional>

#include "kernels/polys.hpp"
#include "math/uint256.hpp"

namespace mgpu {

class Stream;

// The points shift * omega^i of one prime, where omega has order 2^log_n.
struct MatrixDomain {
  u32 log_n;
  u64 omega;
  u64 shift;
  const void* table;  // for the direction in which they are used: see table.hpp
};

// Takes `batch` polynomials from evaluations to coefficients, from coefficients to bit-reversed
// evaluations, or through both. The input of a plain transform may be its output, unless it is
// natural; any other is apart from it.
struct MatrixJob {
  u32 element_bytes;
  u64 q;
  void* out;
  const void* in;
  Strides out_strides;
  Strides in_strides;
  u64 batch;
  u32 log_length;  // of the input
  std::optional<MatrixDomain> inverse;
  std::optional<MatrixDomain> forward;
  bool natural_input;  // of the inverse
  bool scaled;         // the inverse includes 1/N
};

// Multiplies coefficient j of `batch` polynomials by ratio^j, pads each to 2^log_period with zeros,
// and writes it `copies` times, end to end. The first copy may start with the input.
struct SpreadJob {
  u32 element_bytes;
  Uint256 q;
  Uint256 ratio;
  void* out;
  const void* in;
  Strides out_strides;
  Strides in_strides;
  u64 batch;
  u32 log_length;
  u32 log_period;
  u64 copies;
};

class LdeKernels {
 public:
  virtual ~LdeKernels() = default;

  // Whether a plan of this size needs tables for matrix passes.
  [[nodiscard]] virtual bool has_passes(u32 /*log_n*/) const { return false; }
  // Whether they can do the job, as one of `limbs` alike, and do it better than NttKernels.
  [[nodiscard]] virtual bool suits(const MatrixJob& /*job*/, u64 /*limbs*/) const { return false; }
  virtual void transform(Stream& /*stream*/, const MatrixJob& /*job*/) const {}

  virtual void spread(Stream& stream, const SpreadJob& job) const = 0;
};

}  // namespace mgpu
