#include "backend/cuda/cuda_device.hpp"

#include <sys/uio.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cerrno>

#include "backend/cuda/cuda_graph.hpp"
#include "backend/cuda/cuda_stream.hpp"
#include "backend/cuda/launch.hpp"
#include "backend/cuda/nvlink.hpp"
#include "backend/cuda/open.hpp"

namespace mgpu::cuda {
namespace {

// False if there was no room; any other failure throws.
bool had_room(cudaError_t error) {
  if (error != cudaErrorMemoryAllocation) check(error, "allocate memory");
  return succeeded(error);
}

bool can_access(int ordinal, int owner) {
  int possible = 0;
  return succeeded(cudaDeviceCanAccessPeer(&possible, ordinal, owner)) && possible != 0;
}

bool set_pool_access(cudaMemPool_t pool, int ordinal, cudaMemAccessFlags flags) {
  const cudaMemAccessDesc access{{cudaMemLocationTypeDevice, ordinal}, flags};
  return succeeded(cudaMemPoolSetAccess(pool, &access, 1));
}

// Whether the host can read the byte, found out without risking a signal.
bool is_host_address(const void* pointer) {
  char byte = 0;
  const iovec to{&byte, 1};
  const iovec from{const_cast<void*>(pointer), 1};
  return process_vm_readv(getpid(), &to, 1, &from, 1, 0) == 1 || errno != EFAULT;
}

DeviceProperties describe_opened(const Gpu& gpu) {
  const RelaxedGuard guard(gpu);
  DeviceProperties properties = describe(gpu.ordinal);
  properties.code_architecture = loaded_architecture();
  return properties;
}

}  // namespace

CudaDevice::CudaDevice(u32 index, const Gpu& gpu, const DeviceOptions& options,
                       std::shared_ptr<CaptureRegistry> captures,
                       std::shared_ptr<NvlinkMap> nvlinks)
    : Device(index, describe_opened(gpu), options),
      gpu_(gpu),
      captures_(std::move(captures)),
      nvlinks_(std::move(nvlinks)) {
  kernels = {make_ntt_kernels(properties()),
             make_lde_kernels(properties()),
             make_four_step_kernels(),
             make_rns_kernels(),
             make_poly_kernels(),
             make_key_switch_kernels()};
  const RelaxedGuard guard(gpu_);
  void* byte = nullptr;
  check(cudaMalloc(&byte, 1), "allocate on a GPU");
  spare_byte_ = retired_->own(gpu_, byte, Placement::kDevice, 1);

  cudaMemPoolProps pool{};
  pool.allocType = cudaMemAllocationTypePinned;
  pool.location = {cudaMemLocationTypeDevice, gpu_.ordinal};
  check(cudaMemPoolCreate(&pool_, &pool), "create a memory pool");
  // By default, a pool gives its idle memory back at every synchronisation.
  u64 keep = ~u64{0};
  succeeded(cudaMemPoolSetAttribute(pool_, cudaMemPoolAttrReleaseThreshold, &keep));
}

// Drivers hand a pool's access on to the next pool that gets its handle, so that is taken back.
CudaDevice::~CudaDevice() {
  const RelaxedGuard guard(gpu_);
  for (const int guest : pool_guests_) set_pool_access(pool_, guest, cudaMemAccessFlagsProtNone);
  succeeded(cudaMemPoolDestroy(pool_));
}

void* CudaDevice::allocate_from_pool(cudaStream_t stream, u64 bytes) {
  const RelaxedGuard guard(gpu_);
  void* memory = nullptr;
  insist(bytes, [&] {
    return bytes <= properties().memory_bytes &&
           had_room(cudaMallocFromPoolAsync(&memory, bytes, pool_, stream));
  });
  const u64 reserved = pool_attribute(cudaMemPoolAttrReservedMemCurrent);
  if (reserved > pool_reserved_.exchange(reserved)) ++usage()->driver_allocations;
  return memory;
}

std::unique_ptr<Stream> CudaDevice::create_stream() { return std::make_unique<CudaStream>(*this); }

std::unique_ptr<Stream> CudaDevice::adopt_stream(void* native) {
  return std::make_unique<CudaStream>(*this, static_cast<cudaStream_t>(native));
}

std::unique_ptr<Event> CudaDevice::create_event(Timing timing) {
  return std::make_unique<CudaEvent>(*this, timing);
}

std::shared_ptr<void> CudaDevice::allocate(Placement placement, u64 bytes) {
  watch().block([this] { retired_->free_excess(usage()->room()); });
  const RelaxedGuard guard(gpu_);
  void* memory = nullptr;
  if (placement == Placement::kPinnedHost) {
    if (bytes > Usage::kMaxBytes ||
        !succeeded(cudaHostAlloc(&memory, bytes, cudaHostAllocPortable | cudaHostAllocMapped))) {
      fail(MGPU_ERROR_OUT_OF_MEMORY, "The host cannot pin ", bytes,
           " bytes; free something or ask for less.");
    }
  } else {
    insist(bytes, [&] { return had_room(cudaMalloc(&memory, bytes)); });
  }
  ++usage()->driver_allocations;
  return retired_->own(gpu_, memory, placement, bytes);
}

std::shared_ptr<void> CudaDevice::pin(void* memory, u64 bytes) {
  const RelaxedGuard guard(gpu_);
  const cudaError_t error =
      cudaHostRegister(memory, bytes, cudaHostRegisterPortable | cudaHostRegisterMapped);
  if (error == cudaErrorMemoryAllocation && !succeeded(error)) {
    fail(MGPU_ERROR_OUT_OF_MEMORY, "The host cannot pin ", bytes, " bytes; ask for less.");
  }
  require(succeeded(error), "CUDA cannot pin ", bytes, " bytes at ", memory, " (",
          cudaGetErrorString(error), "); give writable host memory that is not pinned yet.");
  return {memory, [gpu = gpu_](void* pinned) {
            const RelaxedGuard relaxed(gpu);
            succeeded(cudaHostUnregister(pinned));
          }};
}

void CudaDevice::trim() {
  free_retired();
  const RelaxedGuard guard(gpu_);
  check(cudaMemPoolTrimTo(pool_, 0), "trim a memory pool");
  pool_reserved_ = pool_reserved_bytes();
}

u64 CudaDevice::pool_attribute(cudaMemPoolAttr attribute) const {
  const RelaxedGuard guard(gpu_);
  u64 value = 0;
  succeeded(cudaMemPoolGetAttribute(pool_, attribute, &value));
  return value;
}

u64 CudaDevice::pool_reserved_bytes() const {
  return pool_attribute(cudaMemPoolAttrReservedMemCurrent);
}

u64 CudaDevice::idle_bytes() const {
  const u64 reserved = pool_reserved_bytes();
  const u64 used = pool_attribute(cudaMemPoolAttrUsedMemCurrent);
  return reserved - std::min(reserved, used) + retired_->bytes(Placement::kDevice);
}

MemoryInfo CudaDevice::memory_info() const {
  const RelaxedGuard guard(gpu_);
  std::size_t free = 0;
  std::size_t total = 0;
  check(cudaMemGetInfo(&free, &total), "measure a GPU's memory");
  return {free, total};
}

void CudaDevice::require_reachable(const void* pointer, const char* name) const {
  const RelaxedGuard guard(gpu_);
  cudaPointerAttributes attributes{};
  if (!succeeded(cudaPointerGetAttributes(&attributes, pointer))) return;
  if (attributes.type == cudaMemoryTypeUnregistered) {
    // CUDA does not know the addresses of a graph's own allocations until the graph is launched,
    // but they are not the host's either.
    require(
        !is_host_address(pointer), name, " is ", pointer,
        ", which is not memory that a GPU can reach; allocate it with mgpu_alloc or cudaMalloc.");
  }
  require(attributes.type != cudaMemoryTypeDevice || attributes.device == gpu_.ordinal, name,
          " is in the memory of GPU ", attributes.device, ", but device ", index(), " is GPU ",
          gpu_.ordinal, "; copy it over with mgpu_p2p_copy.");
}

bool CudaDevice::maps(const void* pointer, u64 bytes) const {
  const RelaxedGuard guard(gpu_);
  const auto first = reinterpret_cast<CUdeviceptr>(pointer);
  return std::ranges::all_of(std::array{first, first + bytes - 1}, [&](CUdeviceptr byte) {
    u64 flags = CU_POINTER_ATTRIBUTE_ACCESS_FLAG_NONE;
    gpu_.get_pointer_attribute(&flags, CU_POINTER_ATTRIBUTE_ACCESS_FLAGS, byte);
    return flags == CU_POINTER_ATTRIBUTE_ACCESS_FLAG_READWRITE;
  });
}

bool CudaDevice::copies_slowly(const void* host) const {
  const RelaxedGuard guard(gpu_);
  cudaPointerAttributes attributes{};
  return succeeded(cudaPointerGetAttributes(&attributes, host)) &&
         attributes.type == cudaMemoryTypeUnregistered;
}

// While a stream that waits for the default one is being captured, CUDA refuses the question, and
// synchronising would spoil that capture.
void CudaDevice::wait_for_default_stream() {
  const RelaxedGuard guard(gpu_);
  auto status = cudaStreamCaptureStatusNone;
  if (!succeeded(cudaStreamIsCapturing(cudaStreamLegacy, &status))) return wait_for_all_streams();
  check(cudaStreamSynchronize(cudaStreamLegacy), "finish the default stream's work");
}

// cudaDeviceSynchronize would spoil every capture on the GPU. cudaFree waits for the same work and
// does not. The byte comes from the page that spare_byte_ holds, so it costs no trip to the system.
void CudaDevice::wait_for_all_streams() {
  const RelaxedGuard guard(gpu_);
  void* byte = nullptr;
  check(cudaMalloc(&byte, 1), "finish a GPU's work");
  check(cudaFree(byte), "finish a GPU's work");
  free_retired();
}

i32 CudaDevice::attribute(u32 cuda_attribute) const {
  int value = 0;
  require(cuda_attribute < cudaDevAttrMax &&
              succeeded(cudaDeviceGetAttribute(&value, static_cast<cudaDeviceAttr>(cuda_attribute),
                                               gpu_.ordinal)),
          "attribute is ", cuda_attribute, ", which is not a cudaDeviceAttr.");
  return value;
}

bool CudaDevice::has_nvlink_to(const Device& other) const {
  return nvlinks_->joined(properties().pci_bus_id, other.properties().pci_bus_id);
}

// Any failure, such as having too many peers already, just means staging.
bool CudaDevice::enable_access_to(Device& owner) {
  auto& peer = static_cast<CudaDevice&>(owner);
  if (peer.gpu_.ordinal == gpu_.ordinal) return true;
  const RelaxedGuard guard(gpu_);
  if (!can_access(gpu_.ordinal, peer.gpu_.ordinal)) return false;
  const cudaError_t enabled = cudaDeviceEnablePeerAccess(peer.gpu_.ordinal, 0);
  if (!succeeded(enabled) && enabled != cudaErrorPeerAccessAlreadyEnabled) return false;
  // That covers cudaMalloc's memory. A pool has to be opened separately.
  return peer.admit_to_pool(gpu_.ordinal);
}

void CudaDevice::share_pool_with_process() {
  const RelaxedGuard guard(gpu_);
  const auto state_of =
      driver_function<decltype(cuDevicePrimaryCtxGetState)>("cuDevicePrimaryCtxGetState");
  for (int other = 0, count = count_gpus().count; other < count; ++other) {
    unsigned flags = 0;
    int used = 0;
    state_of(other, &flags, &used);
    if (used != 0 && can_access(other, gpu_.ordinal)) admit_to_pool(other);
  }
}

bool CudaDevice::admit_to_pool(int ordinal) {
  if (!set_pool_access(pool_, ordinal, cudaMemAccessFlagsProtReadWrite)) return false;
  pool_guests_.insert(ordinal);
  return true;
}

}  // namespace mgpu::cuda
