#include "backend/cpu/cpu_device.hpp"

#include <unistd.h>

#include <algorithm>
#include <fstream>
#include <string_view>
#include <utility>

#include "backend/cpu/cpu_stream.hpp"

namespace mgpu::cpu {
namespace {

// The value in a file of "key : value" lines, or "".
std::string look_up(const char* path, std::string_view key) {
  std::ifstream file(path);
  for (std::string line; std::getline(file, line);) {
    if (!line.starts_with(key)) continue;
    const auto value = line.find_first_not_of(" \t:", key.size());
    return value == std::string::npos ? "" : line.substr(value);
  }
  return "";
}

u64 bytes_of_pages(int sysconf_name) {
  return static_cast<u64>(sysconf(sysconf_name)) * static_cast<u64>(sysconf(_SC_PAGESIZE));
}

DeviceProperties describe_host(const ThreadPool& threads) {
  DeviceProperties properties;
  properties.name = look_up("/proc/cpuinfo", "model name");
  if (properties.name.empty()) properties.name = "CPU";
  properties.multiprocessors = threads.width();
  properties.memory_bytes = bytes_of_pages(_SC_PHYS_PAGES);
  return properties;
}

}  // namespace

CpuDevice::CpuDevice(u32 index, const DeviceOptions& options, std::shared_ptr<Machine> machine,
                     std::shared_ptr<ThreadPool> threads)
    : Device(index, describe_host(*threads), options),
      machine_(std::move(machine)),
      threads_(std::move(threads)),
      pool_(*machine_, *usage(), index) {
  machine_->backend_call("open");
  kernels = {make_ntt_kernels(), make_lde_kernels(), make_four_step_kernels(), make_rns_kernels(),
             make_poly_kernels()};
}

bool CpuDevice::loses_writes_to(const void* pointer) const {
  const Simulation* simulation = machine_->simulation();
  if (simulation == nullptr || simulation->lying_links.empty()) return false;
  const auto owner = machine_->owner_of(pointer);
  return owner &&
         std::ranges::count(simulation->lying_links, std::pair{index(), owner->device}) > 0;
}

std::unique_ptr<Stream> CpuDevice::create_stream() {
  machine_->backend_call("create a stream");
  return std::make_unique<CpuStream>(*this, streams_created_++);
}

std::unique_ptr<Stream> CpuDevice::adopt_stream(void* /*native*/) {
  fail(MGPU_ERROR_UNSUPPORTED, "Device ", index(),
       " is the CPU and cannot adopt a cudaStream_t; use mgpu_stream_create.");
}

std::unique_ptr<Event> CpuDevice::create_event(Timing timing) {
  machine_->backend_call("create an event");
  return std::make_unique<CpuEvent>(*this, timing);
}

std::shared_ptr<void> CpuDevice::allocate(Placement placement, u64 bytes) {
  machine_->backend_call("allocate");
  std::shared_ptr<void> memory =
      placement == Placement::kDevice
          ? insist(bytes, [&] { return machine_->allocate(bytes, MemoryOwner{index(), true}); })
          : machine_->allocate(bytes, std::nullopt);
  if (!memory) {
    fail(MGPU_ERROR_OUT_OF_MEMORY, "The host has no room for ", bytes,
         " bytes; free something or ask for less.");
  }
  ++usage()->driver_allocations;
  return {memory.get(), [machine = machine_, memory](void*) {
            for (const auto& queue : machine->queues()) queue->hold(memory);
          }};
}

std::shared_ptr<void> CpuDevice::pin(void* memory, u64 /*bytes*/) {
  machine_->backend_call("pin memory");
  return {machine_->count_live(), memory};
}

void* CpuDevice::allocate_from_pool(Queue& queue, u64 bytes) {
  machine_->backend_call("allocate");
  return insist(bytes, [&] { return pool_.allocate(queue, bytes); });
}

void CpuDevice::trim() {
  machine_->backend_call("trim its pool");
  pool_.trim();
}

MemoryInfo CpuDevice::memory_info() const {
  machine_->backend_call("measure its memory");
  const std::string kibibytes = look_up("/proc/meminfo", "MemAvailable");
  const u64 free =
      kibibytes.empty() ? bytes_of_pages(_SC_AVPHYS_PAGES) : std::stoull(kibibytes) * 1024;
  return {std::min(free, properties().memory_bytes), properties().memory_bytes};
}

void CpuDevice::require_access(const void* pointer, const char* name, bool by_kernel) const {
  const auto owner = machine_->owner_of(pointer);
  if (!owner || owner->device == index()) return;
  const bool granted = std::ranges::any_of(
      peers_, [&](const Device* peer) { return peer->index() == owner->device && reaches(*peer); });
  require(granted && (owner->shared || !by_kernel), name, " is in the memory of device ",
          owner->device, ", which device ", index(),
          " cannot reach; copy it over with mgpu_p2p_copy.");
}

void CpuDevice::wait_for_all_streams() {
  for (const auto& queue : machine_->queues()) await(queue->fences());
}

i32 CpuDevice::attribute(u32 /*cuda_attribute*/) const {
  fail(MGPU_ERROR_UNSUPPORTED, "Device ", index(),
       " is the CPU and has no CUDA attributes; use mgpu_device_get_info.");
}

bool CpuDevice::enable_access_to(Device& owner) {
  machine_->backend_call("enable peer access");
  if (machine_->simulation() != nullptr && !machine_->simulation()->peer_access) return false;
  peers_.push_back(&owner);
  return true;
}

std::vector<std::unique_ptr<Device>> open_devices(u32 count, const DeviceOptions& options,
                                                  const std::shared_ptr<Simulation>& simulation) {
  const auto machine = std::make_shared<Machine>(simulation);
  const auto threads = std::make_shared<ThreadPool>();
  std::vector<std::unique_ptr<Device>> devices;
  devices.reserve(count);
  for (u32 i = 0; i < count; ++i) {
    devices.push_back(std::make_unique<CpuDevice>(i, options, machine, threads));
  }
  return devices;
}

}  // namespace mgpu::cpu
