// The way into the CUDA backend, free of CUDA's headers. absent.cpp serves a build without it.
#pragma once

#include <memory>
#include <span>
#include <string>
#include <vector>

#include "backend/device.hpp"

namespace mgpu::cuda {

struct Census {
  int count = 0;
  std::string why_none;  // a clause, such as "no NVIDIA driver is installed"
};
Census count_gpus();

// A logical device for each ordinal, which is below the count.
std::vector<std::unique_ptr<Device>> open_devices(std::span<const int> ordinals,
                                                  const DeviceOptions& options);

// Makes the GPU current on this thread, and leaves it so.
void make_current(int ordinal);

}  // namespace mgpu::cuda
