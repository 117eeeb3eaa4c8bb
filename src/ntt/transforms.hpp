// The enqueuing calls of <mgpu/ntt.h>, which documents them. Each checks all of its arguments
// before it queues anything.
#pragma once

#include "ntt/plan.hpp"

namespace mgpu::ntt {

using Options = mgpu_ntt_options;

void forward(const NttPlan& plan, Stream& stream, void* out, const void* in, u64 batch,
             const Options& options = {});
void inverse(const NttPlan& plan, Stream& stream, void* out, const void* in, u64 batch,
             const Options& options = {});
void extend(const NttPlan& plan, const NttPlan& source, Stream& stream, void* out, const void* in,
            u64 batch, const Options& options = {});
void multiply(const NttPlan& plan, Stream& stream, void* out, const void* a, const void* b,
              u64 batch, const Options& options = {});

u64 workspace_size(const NttPlan& plan, u32 operation, u64 batch, const Options& options);

void bit_reverse(Stream& stream, void* out, const void* in, u32 element_bytes, u32 log_n,
                 u64 batch);
void transpose(Stream& stream, void* out, const void* in, u32 element_bytes, u64 rows, u64 columns);

}  // namespace mgpu::ntt
