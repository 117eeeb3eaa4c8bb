#pragma once

#include "binding.hpp"

namespace mgpu::python {

struct Device {
  std::string name;
  std::optional<int> cuda_ordinal;
  u64 memory_bytes;
};

// Copies share the devices. Its functions need the GIL.
class Context : public Owner<mgpu_context> {
 public:
  Context(const std::optional<std::string>& devices, u64 memory_cap);

  static const Context& given_or_default(const Context* given);

  [[nodiscard]] const std::vector<Device>& devices() const { return devices_; }
  [[nodiscard]] bool has_gpus() const { return devices_.front().cuda_ordinal.has_value(); }

  // The first device on the GPU that holds the array `name`.
  [[nodiscard]] u32 device_on(int cuda_ordinal, const std::string& name) const;

  // A framework's cudaStream_t as one of ours.
  [[nodiscard]] Stream adopt(u32 device, uintptr_t cuda_stream) const;

 private:
  struct Adopted {
    uintptr_t cuda_stream;
    std::optional<Stream> stream;
  };

  std::vector<Device> devices_;
  mutable std::vector<Adopted> adopted_;  // the last of each device
};

}  // namespace mgpu::python
