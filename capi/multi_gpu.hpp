// What the multi_gpu_* functions share.
#pragma once

#include <mgpu/multi_gpu.h>

#include "capi/handles.hpp"

namespace mgpu::capi {

inline mgpu_context* handle_of(MultiGPUContext* ctx) {
  return reinterpret_cast<mgpu_context*>(ctx);
}

// How every such function that returns a status begins: throws what a barrier could not return.
Context& enter(MultiGPUContext* ctx);

// Blocking. Waits for the legacy default stream and the context's streams on every device.
void settle(Context& context);

}  // namespace mgpu::capi
