// The steps that hand jobs to the kernels of kernels/lde.
#pragma once

#include "ntt/transforms.hpp"

namespace mgpu::ntt {

// Each enqueues matrix passes and returns true, or returns false if the usual kernels are the
// better or the only way. Coefficients are natural, and evaluations that are written bit-reversed.
// Only an input of the output's length and in the kernels' order may be the output.

bool forward_as_matrix(const Batch& batch, const Operand& out, const Operand& in,
                       const Options& options);
bool inverse_as_matrix(const Batch& batch, const Operand& out, const Operand& in, bool natural,
                       const Options& options);
bool extend_as_matrix(const Batch& batch, const NttPlan& source, const Operand& out,
                      const Operand& in, const Options& options);

// Scales coefficients so that the plan's own transform is one on the coset of the call's shifts;
// an inverse scales them back. Pads them to 2^log_period with zeros, and repeats that all over
// `out`, which may start with the input.
void spread(const Batch& batch, Direction direction, const Operand& out, const Operand& in,
            u32 log_period, const Options& options);

}  // namespace mgpu::ntt
