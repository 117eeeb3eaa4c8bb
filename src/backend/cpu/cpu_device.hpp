// A logical device on the CPU. Its memory is host memory, but it refuses what a GPU could not do.
#pragma once

#include <memory>
#include <vector>

#include "backend/cpu/machine.hpp"
#include "backend/cpu/memory_pool.hpp"
#include "backend/cpu/thread_pool.hpp"
#include "backend/device.hpp"

namespace mgpu::cpu {

class CpuDevice final : public Device {
 public:
  // The devices of a context share `machine` and `threads`.
  CpuDevice(u32 index, const DeviceOptions& options, std::shared_ptr<Machine> machine,
            std::shared_ptr<ThreadPool> threads);

  static CpuDevice& from(Device& device) { return static_cast<CpuDevice&>(device); }

  [[nodiscard]] Machine& machine() const { return *machine_; }
  [[nodiscard]] ThreadPool& threads() const { return *threads_; }
  [[nodiscard]] MemoryPool& pool() { return pool_; }
  void* allocate_from_pool(Queue& queue, u64 bytes);
  // A copy engine also reaches the caller's memory on a peer, which a kernel does not.
  void require_access(const void* pointer, const char* name, bool by_kernel) const;
  // Whether a simulated link loses what this device copies to `pointer`.
  [[nodiscard]] bool loses_writes_to(const void* pointer) const;

  std::unique_ptr<Stream> create_stream() override;
  std::unique_ptr<Stream> adopt_stream(void* native) override;
  std::unique_ptr<Event> create_event(Timing timing) override;
  std::shared_ptr<void> allocate(Placement placement, u64 bytes) override;
  std::shared_ptr<void> pin(void* memory, u64 bytes) override;
  void trim() override;
  [[nodiscard]] u64 pool_reserved_bytes() const override { return pool_.reserved_bytes(); }
  [[nodiscard]] u64 idle_bytes() const override { return pool_.idle_bytes(); }
  [[nodiscard]] MemoryInfo memory_info() const override;
  void require_reachable(const void* pointer, const char* name) const override {
    require_access(pointer, name, true);
  }
  [[nodiscard]] bool copies_slowly(const void* /*host*/) const override { return false; }
  void wait_for_default_stream() override {}
  void wait_for_all_streams() override;
  [[nodiscard]] i32 attribute(u32 cuda_attribute) const override;
  [[nodiscard]] bool has_nvlink_to(const Device& /*other*/) const override { return false; }

 private:
  bool enable_access_to(Device& owner) override;

  std::shared_ptr<Machine> machine_;
  std::shared_ptr<ThreadPool> threads_;
  MemoryPool pool_;
  std::vector<const Device*> peers_;  // those that access was granted to
  std::atomic<u64> streams_created_{0};
};

// `simulation` is null outside tests.
std::vector<std::unique_ptr<Device>> open_devices(u32 count, const DeviceOptions& options,
                                                  const std::shared_ptr<Simulation>& simulation);

// This backend's families of kernels.
std::shared_ptr<const NttKernels> make_ntt_kernels();
std::shared_ptr<const LdeKernels> make_lde_kernels();
std::shared_ptr<const FourStepKernels> make_four_step_kernels();
std::shared_ptr<const RnsKernels> make_rns_kernels();
std::shared_ptr<const PolyKernels> make_poly_kernels();

}  // namespace mgpu::cpu
