// The handle of a plan.
#pragma once

#include "capi/handles.hpp"
#include "ntt/plan.hpp"

struct mgpu_ntt_plan {
  std::shared_ptr<mgpu::Context> context;
  mgpu::NttPlan plan;
};

namespace mgpu::capi {

inline const NttPlan& plan_of(const mgpu_ntt_plan* handle, const char* name = "plan") {
  return checked(handle, name).plan;
}

}  // namespace mgpu::capi
