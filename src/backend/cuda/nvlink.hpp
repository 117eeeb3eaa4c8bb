// Which GPUs NVLink joins. CUDA does not say, so NVML is loaded and asked.
#pragma once

#include <map>
#include <mutex>
#include <string>
#include <utility>

namespace mgpu::cuda {

// Thread-safe. Starting NVML is slow, so it waits for the first question.
class NvlinkMap {
 public:
  // By PCI bus id. False if NVML is missing.
  bool joined(const std::string& first, const std::string& second);

 private:
  std::mutex mutex_;
  std::map<std::pair<std::string, std::string>, bool> answers_;
};

// Asks the NVML in that file.
bool ask_nvml(const char* file, const std::string& first, const std::string& second);

}  // namespace mgpu::cuda
