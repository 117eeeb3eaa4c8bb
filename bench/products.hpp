// The ceiling of a prover's steps. Without the toolkit, this function is not defined.
#pragma once

#include "bench/kernels.hpp"

namespace mgpu::bench {

// Multiplies elements of a named field's extension in registers, and returns how many. It spoils up
// to 128 MiB of `memory`.
double launch_products(CudaStream stream, void* memory, u32 residue_bytes, u32 degree);

}  // namespace mgpu::bench
