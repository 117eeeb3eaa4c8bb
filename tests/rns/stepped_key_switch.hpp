// The GPU's kernels for key switching, for a CPU device that also steps the GPU's transforms.
#pragma once

#include "tests/support/devices.hpp"

namespace mgpu::test {

// With `fast_fp64`, small primes take the arithmetic in doubles.
TestContext stepped_key_switch_context(bool fast_fp64);

}  // namespace mgpu::test
