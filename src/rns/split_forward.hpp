// Forward transforms that may stop short, and leave their last stages to the kernel that uses the
// result. kernels/keyswitch has the descriptions of their work.
#pragma once

#include "kernels/keyswitch/jobs.hpp"
#include "rns/limbwise.hpp"

namespace mgpu::rns {

// Whether the plan's transforms can do so on the stream's device.
bool can_split(const NttPlan& plan, const Stream& stream, u32 digits = 0);
// For an inner product with a key, it pays only if the digits would not stay in the cache.
bool should_split(const NttPlan& plan, const Stream& stream, const DigitLayout& layout, u64 count);

// The scalars are plain residues, one for each limb; a lift without any has -1.
void start_forward(const Batch& batch, const Digits& digits, bool split, Words scalars = {});

// The batch has the primes of the kernel's rows. Its operands are short if `split`.
void finish_forward(const Batch& batch, KeyProduct kernel, bool split);
// Here the scalars default to 1, and only a split one subtracts.
void finish_forward(const Batch& batch, const AddScaled& ending, bool split, Words scalars = {});

// Polynomials with the batch's limbs, each as one digit.
inline Digits as_digits(const Batch& batch, Polys data) {
  return {
      data,
      {.log_n = batch.log_n(), .limb_count = static_cast<u32>(batch.primes.size()), .digits = 1}};
}

}  // namespace mgpu::rns
