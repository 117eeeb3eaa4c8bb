// The stand-in's kernels: which code a GPU loads, and the limits of a launch.
#include <cxxabi.h>

#include <algorithm>
#include <span>

#include "tests/cuda_model/state.hpp"

namespace mgpu::model {
namespace {

constexpr int kSharedWithoutAsking = 48 << 10;
constexpr int kDependentLaunchArch = 90;

struct Registered {
  const char* mangled;
  std::string name;  // filled at the first launch
};

// Filled before main, by the code that nvcc adds to each object.
std::map<const void*, Registered>& registered_kernels() {
  static std::map<const void*, Registered> kernels;
  return kernels;
}

const std::string& name_of(const void* function) {
  demand(registered_kernels().contains(function), cudaErrorInvalidDeviceFunction,
         "the function is not a kernel");
  Registered& kernel = registered_kernels().at(function);
  if (kernel.name.empty()) kernel.name = demangled(kernel.mangled);
  return kernel.name;
}

// The architecture whose source the current GPU runs: that of the newest binary of its own major
// version, else that of the PTX. The build makes sm_89 from sm_80's source.
int loaded_source() {
  const int card = gpu_at(current_gpu()).card.arch;
  const Build& build = world().build;
  int chosen = build.ptx && build.archs.back() <= card ? build.archs.back() : 0;
  for (const int arch : build.archs) {
    if (arch / 10 == card / 10 && arch <= card) chosen = arch;
  }
  demand(chosen != 0, cudaErrorNoKernelImageForDevice);
  return chosen == 89 ? 80 : chosen;
}

void check_shape(const cudaLaunchConfig_t& config, const void* function) {
  const auto [x, y, z] = config.gridDim;
  demand(x != 0 && y != 0 && z != 0 && x < 1U << 31 && y < 1U << 16 && z < 1U << 16,
         cudaErrorInvalidConfiguration, "a grid cannot be ", x, " by ", y, " by ", z);
  const u64 threads = u64{config.blockDim.x} * config.blockDim.y * config.blockDim.z;
  demand(threads != 0 && threads <= 1024, cudaErrorInvalidConfiguration, "a block cannot have ",
         threads, " threads");
  const auto& limits = gpu_at(current_gpu()).shared_limits;
  const size_t limit = limits.contains(function) ? limits.at(function) : kSharedWithoutAsking;
  demand(config.dynamicSmemBytes <= limit, cudaErrorInvalidValue, config.dynamicSmemBytes,
         " bytes of shared memory, but on GPU ", current_gpu(), " it has opted in to ", limit);
}

// In a capture, it makes the edges from earlier kernels programmatic. Such an edge is described
// only as the equal of two kernels in one stream, and so on one GPU.
void check_dependent_launch(const Lane& lane) {
  demand(loaded_source() >= kDependentLaunchArch, cudaErrorNotSupported,
         "a dependent launch of code for sm_", loaded_source(), ", which does not wait");
  for (const auto& earlier : lane.captured_frontier) {
    demand(!earlier->kernel || earlier->gpu == lane.gpu, cudaErrorNotSupported,
           "a dependent launch follows a kernel of another GPU in a graph");
  }
  ++gpu_at(lane.gpu).tally.dependent_launches;
}

void check_cluster(u32 blocks, u32 grid) {
  demand(loaded_source() >= 90, cudaErrorNotSupported, "clusters in code for sm_", loaded_source());
  demand(blocks <= 8 && grid % blocks == 0, cudaErrorInvalidClusterSize, "a grid of ", grid,
         " cannot have clusters of ", blocks);
}

thread_local cudaLaunchConfig_t pushed_config;

}  // namespace

std::string demangled(const char* name) {
  const std::unique_ptr<char, void (*)(void*)> text(
      abi::__cxa_demangle(name, nullptr, nullptr, nullptr), std::free);
  return text ? text.get() : name;
}

}  // namespace mgpu::model

using namespace mgpu::model;

cudaError_t cudaFuncGetAttributes(cudaFuncAttributes* attributes, const void* function) {
  return entry([&] {
    name_of(function);
    *attributes = {};
    attributes->maxThreadsPerBlock = 1024;
    attributes->ptxVersion = loaded_source();
    attributes->binaryVersion = gpu_at(current_gpu()).card.arch;
  });
}

cudaError_t cudaFuncSetAttribute(const void* function, cudaFuncAttribute attribute, int value) {
  return entry([&] {
    GpuState& gpu = gpu_at(current_gpu());
    loaded_source();
    if (attribute != cudaFuncAttributeMaxDynamicSharedMemorySize) return;
    demand(value <= gpu.card.shared_kib << 10, cudaErrorInvalidValue, "sm_", gpu.card.arch,
           " has no ", value, " bytes of shared memory for ", name_of(function));
    gpu.shared_limits[function] = value;
  });
}

cudaError_t cudaLaunchKernelExC(const cudaLaunchConfig_t* config, const void* function,
                                void** arguments) {
  return entry([&] {
    Lane& lane = lane_of(config->stream);
    demand_current(lane.gpu);
    loaded_source();
    check_shape(*config, function);
    for (const cudaLaunchAttribute& attribute : std::span(config->attrs, config->numAttrs)) {
      if (attribute.id == cudaLaunchAttributeClusterDimension) {
        check_cluster(attribute.val.clusterDim.x, config->gridDim.x);
        continue;
      }
      demand(attribute.id == cudaLaunchAttributeProgrammaticStreamSerialization,
             cudaErrorNotSupported, "the model lacks attribute ", attribute.id);
      if (attribute.val.programmaticStreamSerializationAllowed != 0) check_dependent_launch(lane);
    }
    enqueue(lane, effect_of(name_of(function), lane.gpu, config->gridDim, arguments), true);
    ++gpu_at(lane.gpu).tally.launches;
  });
}

cudaError_t cudaLaunchKernel(const void* function, dim3 grid, dim3 block, void** arguments,
                             size_t shared_bytes, cudaStream_t stream) {
  const cudaLaunchConfig_t config = {grid, block, shared_bytes, stream};
  return cudaLaunchKernelExC(&config, function, arguments);
}

// What nvcc's generated host code calls.
// NOLINTBEGIN(*-reserved-identifier,*-identifier-naming)
extern "C" {

void** __cudaRegisterFatBinary(void* binary) { return static_cast<void**>(binary); }
void __cudaRegisterFatBinaryEnd(void** /*binary*/) {}
void __cudaUnregisterFatBinary(void** /*binary*/) {}

void __cudaRegisterFunction(void** /*binary*/, const char* function, char* /*symbol*/,
                            const char* name, int /*thread_limit*/, uint3* /*thread*/,
                            uint3* /*block*/, dim3* /*block_size*/, dim3* /*grid_size*/,
                            int* /*warp_size*/) {
  registered_kernels()[function] = {name};
}

unsigned __cudaPushCallConfiguration(dim3 grid, dim3 block, size_t shared_bytes,
                                     cudaStream_t stream) {
  pushed_config = {grid, block, shared_bytes, stream};
  return 0;
}

cudaError_t __cudaPopCallConfiguration(dim3* grid, dim3* block, size_t* shared_bytes,
                                       void* stream) {
  *grid = pushed_config.gridDim;
  *block = pushed_config.blockDim;
  *shared_bytes = pushed_config.dynamicSmemBytes;
  *static_cast<cudaStream_t*>(stream) = pushed_config.stream;
  return cudaSuccess;
}

cudaError_t __cudaGetKernel(const void** kernel, const void* function) {
  *kernel = function;
  return cudaSuccess;
}

cudaError_t __cudaLaunchKernel(const void* kernel, dim3 grid, dim3 block, void** arguments,
                               size_t shared_bytes, cudaStream_t stream) {
  return cudaLaunchKernel(kernel, grid, block, arguments, shared_bytes, stream);
}

}  // extern "C"
// NOLINTEND(*-reserved-identifier,*-identifier-naming)
