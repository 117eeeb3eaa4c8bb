// A stream on a GPU. launch.hpp puts kernels on it.
#pragma once

#include <memory>

#include "backend/cuda/api.hpp"
#include "backend/cuda/cuda_device.hpp"
#include "backend/cuda/vendor_handles.hpp"
#include "backend/stream.hpp"

namespace mgpu::cuda {

class CudaStream final : public Stream {
 public:
  explicit CudaStream(CudaDevice& device);
  // Wraps the caller's stream, and never touches it unasked.
  CudaStream(CudaDevice& device, cudaStream_t adopted);
  ~CudaStream() override;

  static CudaStream& from(Stream& stream) { return static_cast<CudaStream&>(stream); }

  [[nodiscard]] cudaStream_t handle() const { return handle_; }
  [[nodiscard]] const Gpu& gpu() const { return cuda_device_.gpu(); }
  [[nodiscard]] const DeviceProperties& properties() const { return cuda_device_.properties(); }

  [[nodiscard]] void* native() const override { return handle_; }
  [[nodiscard]] bool per_thread() const override { return handle_ == cudaStreamPerThread; }
  void copy(void* to, const void* from, u64 bytes) override;
  void copy_block(const BlockCopy& copy) override;
  void fill(void* to, unsigned char value, u64 bytes) override;
  void copy_segments(std::span<const Segment> segments) override;
  void copy_rows(const RowCopy& copy) override;
  void call_host(void (*function)(void*), void* argument) override;
  void* pool_allocate(u64 bytes) override;
  void pool_release(void* memory) noexcept override;
  [[nodiscard]] bool capturing() const override;
  [[nodiscard]] CaptureId capture_id() const override;
  [[nodiscard]] std::shared_ptr<Capture> capture() override;
  bool join_dependencies() override;
  std::unique_ptr<Graph> end_capture() override;
  void* vendor_handle(VendorLibrary library) override;

 private:
  void do_record(Event& event) override;
  void do_wait(Event& event) override;
  void do_synchronize() override;
  void do_begin_capture() override;
  void hold_for_queued_work(const std::shared_ptr<const void>& /*owner*/) override {}

  CudaDevice& cuda_device_;
  cudaStream_t handle_ = nullptr;
  bool owned_;
  std::shared_ptr<Capture> begun_;  // the capture that began on this stream
  VendorHandles vendor_handles_;
};

class CudaEvent final : public Event {
 public:
  CudaEvent(CudaDevice& device, Timing timing);
  ~CudaEvent() override;

  static cudaEvent_t handle_of(Event& event) { return static_cast<CudaEvent&>(event).handle_; }

 private:
  bool do_query() override;
  void do_synchronize() override;
  double do_milliseconds_since(Event& start) override;

  const Gpu& gpu_;
  cudaEvent_t handle_ = nullptr;
};

}  // namespace mgpu::cuda
