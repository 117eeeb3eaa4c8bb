// The benchmark's own kernels: its input, and the work that shows a GPU's ceilings.
#pragma once

#include "tests/oracle/random_data.hpp"

namespace mgpu::bench {

using oracle::RandomData;

// Without the toolkit, the functions below are not defined.
constexpr bool kHaveKernels = MGPU_HAVE_CUDA;

struct CudaStream {
  int ordinal;
  void* handle;
};

enum class Arithmetic {
  kShoup30,
  kShoup31,
  kMontgomery32,
  kDouble50,
  kSplit60,
  kShoup62,
  kShoup63,
  kMontgomery64,
  kGoldilocks,
  kMontgomery256,
  kTensor256,
};

void launch_fill(CudaStream stream, void* array, u64 count, const RandomData& data);

// Reads and writes `bytes`, a multiple of 4096.
void launch_pass(CudaStream stream, void* memory, u64 bytes);

// Runs butterflies on registers alone, and returns how many. It spoils up to 256 MiB of `memory`.
double launch_butterflies(CudaStream stream, void* memory, Arithmetic arithmetic);

void launch_nothing(CudaStream stream);

}  // namespace mgpu::bench
