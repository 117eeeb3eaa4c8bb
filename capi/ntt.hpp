// What the calls on plans share.
#pragma once

#include "capi/handles.hpp"
#include "ntt/distributed/transform.hpp"

struct mgpu_ntt_plan {
  std::shared_ptr<mgpu::Context> context;
  mgpu::NttPlan plan;
};

namespace mgpu::capi {

inline const NttPlan& plan_of(const mgpu_ntt_plan* handle, const char* name = "plan") {
  return checked(handle, name).plan;
}

// Checks the shards, and enqueues the transforms. The pointers are [transform][device].
void run_on_shards(const dist::Plan& plan, Direction direction, Streams streams, Pointers outs,
                   Pointers ins);

}  // namespace mgpu::capi
