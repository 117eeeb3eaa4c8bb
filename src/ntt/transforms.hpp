// The transforms of <mgpu/ntt.h>, in any order. They enqueue, and trust their arguments.
#pragma once

#include "ntt/operand.hpp"

namespace mgpu::ntt {

struct Options {
  // Each is the order that the kernels do not use.
  bool reversed_coefficients = false;
  bool natural_evaluations = false;
  Scaling scaling = Scaling::kPlain;  // of an inverse or a product
  void* workspace = nullptr;          // null: from the pool
  const u64* shifts = nullptr;        // in place of the plan's, and listed like them
};

// A forward input that is shorter than the output is extended.
void transform(const Batch& batch, Direction direction, const Operand& out, const Operand& in,
               const Options& options = {});
void extend(const Batch& batch, const NttPlan& source, const Operand& out, const Operand& in,
            const Options& options);
void multiply(const Batch& batch, const Operand& out, const Operand& a, const Operand& b,
              const Options& options);

// The workspace of a call with that input. An extension's is padded, since a transform can skip
// only so many stages.
Shape workspace_shape(const NttPlan& plan, Shape input);
// Whether a forward transform needs one. `extend` does if its output may overlap its input, and
// `multiply` unless it squares.
bool needs_workspace(const NttPlan& plan, const Operand& out, const Operand& in,
                     const Options& options);

}  // namespace mgpu::ntt
