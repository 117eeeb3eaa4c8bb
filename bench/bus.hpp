// Timing calls on host memory, and what the bus allows them.
#pragma once

#include "bench/suite.hpp"

namespace mgpu::bench {

// The median time of a call that blocks.
double blocking_us(const std::function<void()>& call);

// The floor is an upload and a download of so many bytes at once, from and to pinned memory. It
// ends the use of the bench's buffers.
Result against_copies(Bench& bench, double us, double butterflies, u64 up_bytes, u64 down_bytes);

}  // namespace mgpu::bench
