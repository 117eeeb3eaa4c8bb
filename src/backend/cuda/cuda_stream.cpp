#include "backend/cuda/cuda_stream.hpp"

#include <utility>

#include "backend/cuda/cuda_graph.hpp"

namespace mgpu::cuda {

CudaStream::CudaStream(CudaDevice& device) : Stream(device), cuda_device_(device), owned_(true) {
  const RelaxedGuard guard(gpu());
  check(cudaStreamCreateWithFlags(&handle_, cudaStreamNonBlocking), "create a stream");
}

CudaStream::CudaStream(CudaDevice& device, cudaStream_t adopted)
    : Stream(device), cuda_device_(device), handle_(adopted), owned_(false) {
  if (capturing()) return;  // where asking for the device would spoil the capture
  const RelaxedGuard guard(gpu());
  Gpu owner = gpu();
  const auto context_of = driver_function<CUresult(CUstream, CUcontext*)>("cuStreamGetCtx");
  require(context_of(handle_, &owner.context) == CUDA_SUCCESS, "cuda_stream is ", adopted,
          ", which CUDA does not know as a stream.");
  const DeviceGuard in_owner(owner);
  int ordinal = -1;
  check(cudaGetDevice(&ordinal), "find a stream's GPU");
  require(ordinal == gpu().ordinal, "cuda_stream belongs to GPU ", ordinal, ", but device ",
          device.index(), " is GPU ", gpu().ordinal, "; adopt it on a device of its own GPU.");
}

CudaStream::~CudaStream() {
  const RelaxedGuard guard(gpu());
  if (owned_) succeeded(cudaStreamDestroy(handle_));
}

// With pageable memory CUDA may wait for the stream, except in a small upload.
void CudaStream::copy(void* to, const void* from, u64 bytes) {
  constexpr u64 kSmallUploadBytes = u64{64} << 10;
  if (device().watch().at_risk() && !capturing() &&
      (device().copies_slowly(to) || (bytes > kSmallUploadBytes && device().copies_slowly(from)))) {
    do_synchronize();
  }
  const RelaxedGuard guard(gpu());
  check(cudaMemcpyAsync(to, from, bytes, cudaMemcpyDefault, handle_), "queue a copy");
}

void CudaStream::copy_block(const BlockCopy& copy) {
  const RelaxedGuard guard(gpu());
  check(cudaMemcpy2DAsync(copy.to, copy.to_pitch, copy.from, copy.from_pitch, copy.row_bytes,
                          copy.rows, cudaMemcpyDefault, handle_),
        "queue a copy");
}

void CudaStream::fill(void* to, unsigned char value, u64 bytes) {
  const DeviceGuard guard(gpu());
  check(cudaMemsetAsync(to, value, bytes, handle_), "queue a fill");
}

void CudaStream::call_host(void (*function)(void*), void* argument) {
  const DeviceGuard guard(gpu());
  check(cudaLaunchHostFunc(handle_, function, argument), "queue a host function");
}

void* CudaStream::pool_allocate(u64 bytes) {
  return cuda_device_.allocate_from_pool(handle_, bytes);
}

void CudaStream::pool_release(void* memory) noexcept {
  const RelaxedGuard guard(gpu());
  succeeded(cudaFreeAsync(memory, handle_));
}

bool CudaStream::capturing() const {
  const DeviceGuard guard(gpu());
  auto status = cudaStreamCaptureStatusNone;
  check(cudaStreamIsCapturing(handle_, &status), "ask whether a stream is captured");
  return status != cudaStreamCaptureStatusNone;
}

CaptureId CudaStream::capture_id() const {
  return capturing() ? cuda_device_.captures().state_of(*this).id : kNotCaptured;
}

std::shared_ptr<Capture> CudaStream::capture() {
  return capturing() ? cuda_device_.captures().find(*this) : nullptr;
}

// The node is a fill, because an empty one could be dissolved into the edges that it saves.
bool CudaStream::join_dependencies() {
  if (cuda_device_.captures().state_of(*this).dependencies <= kMaxDependencies) return false;
  keep_alive(cuda_device_.spare_byte());
  fill(cuda_device_.spare_byte().get(), 0, 1);
  return true;
}

void CudaStream::do_begin_capture() { begun_ = cuda_device_.captures().begin(*this); }

std::unique_ptr<Graph> CudaStream::end_capture() {
  const RelaxedGuard guard(gpu());
  auto capture = std::exchange(begun_, nullptr);
  return instantiate(cuda_device_, cuda_device_.captures().end(*this), std::move(capture));
}

void* CudaStream::vendor_handle(VendorLibrary library) {
  const RelaxedGuard guard(gpu());
  return vendor_handles_.get(library, handle_, capturing());
}

void CudaStream::do_record(Event& event) {
  const DeviceGuard guard(gpu());
  check(cudaEventRecord(CudaEvent::handle_of(event), handle_), "record an event");
}

void CudaStream::do_wait(Event& event) {
  const DeviceGuard guard(gpu());
  const cudaError_t error = cudaStreamWaitEvent(handle_, CudaEvent::handle_of(event));
  if (event.captured() && !succeeded(error)) {
    fail(MGPU_ERROR_INVALID_STATE,
         "The event was last recorded in a graph capture that has ended, or that this stream "
         "cannot join; record it again.");
  }
  check(error, "queue a wait for an event");
}

void CudaStream::do_synchronize() {
  const RelaxedGuard guard(gpu());
  device().watch().poll([&] { return cudaStreamQuery(handle_) != cudaErrorNotReady; });
  check(cudaStreamSynchronize(handle_), "finish a stream's work");
}

CudaEvent::CudaEvent(CudaDevice& device, Timing timing)
    : Event(device, timing), gpu_(device.gpu()) {
  const DeviceGuard guard(gpu_);
  const unsigned flags = timing == Timing::kOn ? cudaEventDefault : cudaEventDisableTiming;
  check(cudaEventCreateWithFlags(&handle_, flags), "create an event");
}

CudaEvent::~CudaEvent() {
  const DeviceGuard guard(gpu_);
  succeeded(cudaEventDestroy(handle_));
}

bool CudaEvent::do_query() {
  const RelaxedGuard guard(gpu_);
  const cudaError_t error = cudaEventQuery(handle_);
  if (error != cudaErrorNotReady) check(error, "query an event");
  return succeeded(error);
}

void CudaEvent::do_synchronize() {
  const RelaxedGuard guard(gpu_);
  device().watch().poll([&] { return do_query(); });
  check(cudaEventSynchronize(handle_), "reach an event");
}

double CudaEvent::do_milliseconds_since(Event& start) {
  const RelaxedGuard guard(gpu_);
  float milliseconds = 0;
  check(cudaEventElapsedTime(&milliseconds, handle_of(start), handle_), "time two events");
  return milliseconds;
}

}  // namespace mgpu::cuda
