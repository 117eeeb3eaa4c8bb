// One transform on several devices or ranks. twists.hpp says how it is factored.
#pragma once

#include "collective/collectives.hpp"
#include "ntt/distributed/plan.hpp"

namespace mgpu::dist {

// Enqueuing. There is a stream for each local device, and the pointers are [transform][device]. The
// scratch is taken before anything is queued.
void transform(const Plan& plan, Direction direction, Streams streams, Pointers outs, Pointers ins);

}  // namespace mgpu::dist
