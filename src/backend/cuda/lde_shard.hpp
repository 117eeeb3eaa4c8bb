// The matrix kernels are dealt to several files, which compile side by side.
#pragma once

#include "backend/cuda/launch.hpp"

namespace mgpu::cuda {

inline constexpr u32 kLdeShards = 8;

// Kernel place * kLdeShards + kShard of the catalogue.
template <u32 kShard>
KernelEntry lde_entry_in_shard(u32 place);

}  // namespace mgpu::cuda
