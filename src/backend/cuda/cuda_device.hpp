// A logical device on a GPU. Several may share one GPU, each with a memory pool of its own.
#pragma once

#include <atomic>
#include <memory>
#include <set>

#include "backend/cuda/api.hpp"
#include "backend/cuda/retired_memory.hpp"
#include "backend/device.hpp"

namespace mgpu::cuda {

class CaptureRegistry;
class NvlinkMap;

class CudaDevice final : public Device {
 public:
  // The devices of a context share `captures` and `nvlinks`.
  CudaDevice(u32 index, const Gpu& gpu, const DeviceOptions& options,
             std::shared_ptr<CaptureRegistry> captures, std::shared_ptr<NvlinkMap> nvlinks);
  ~CudaDevice() override;

  [[nodiscard]] const Gpu& gpu() const { return gpu_; }
  [[nodiscard]] CaptureRegistry& captures() const { return *captures_; }
  // Device memory that nothing reads.
  [[nodiscard]] const std::shared_ptr<void>& spare_byte() const { return spare_byte_; }
  void* allocate_from_pool(cudaStream_t stream, u64 bytes);

  void share_pool_with_process() override;
  std::unique_ptr<Stream> create_stream() override;
  std::unique_ptr<Stream> adopt_stream(void* native) override;
  std::unique_ptr<Event> create_event(Timing timing) override;
  std::shared_ptr<void> allocate(Placement placement, u64 bytes) override;
  std::shared_ptr<void> pin(void* memory, u64 bytes) override;
  void free_retired() override { retired_->free_all(); }
  void trim() override;
  [[nodiscard]] u64 pool_reserved_bytes() const override;
  [[nodiscard]] u64 idle_bytes() const override;
  [[nodiscard]] MemoryInfo memory_info() const override;
  void require_reachable(const void* pointer, const char* name) const override;
  [[nodiscard]] bool maps(const void* pointer, u64 bytes) const override;
  [[nodiscard]] bool copies_slowly(const void* host) const override;
  void wait_for_default_stream() override;
  void wait_for_all_streams() override;
  void while_current(const std::function<void()>& calls) const override {
    const DeviceGuard guard(gpu_);
    calls();
  }
  [[nodiscard]] i32 attribute(u32 cuda_attribute) const override;
  [[nodiscard]] bool has_nvlink_to(const Device& other) const override;

 private:
  bool enable_access_to(Device& owner) override;
  bool admit_to_pool(int ordinal);
  [[nodiscard]] u64 pool_attribute(cudaMemPoolAttr attribute) const;

  Gpu gpu_;
  std::shared_ptr<CaptureRegistry> captures_;
  std::shared_ptr<NvlinkMap> nvlinks_;
  std::shared_ptr<RetiredMemory> retired_ = std::make_shared<RetiredMemory>();
  std::shared_ptr<void> spare_byte_;
  cudaMemPool_t pool_ = nullptr;
  std::set<int> pool_guests_;          // the other GPUs that have access to it
  std::atomic<u64> pool_reserved_{0};  // as last seen, to notice when the pool grows
};

// This backend's families of kernels.
std::shared_ptr<const NttKernels> make_ntt_kernels(const DeviceProperties& properties);
std::shared_ptr<const LdeKernels> make_lde_kernels(const DeviceProperties& properties);
std::shared_ptr<const FourStepKernels> make_four_step_kernels();
std::shared_ptr<const RnsKernels> make_rns_kernels();
std::shared_ptr<const KeySwitchKernels> make_key_switch_kernels();
std::shared_ptr<const PolyKernels> make_poly_kernels();

}  // namespace mgpu::cuda
