// A logical device: what every layer above the backends knows about a GPU or the CPU.
#pragma once

#include <functional>
#include <memory>
#include <string>

#include "backend/fault.hpp"
#include "backend/stream.hpp"
#include "backend/usage.hpp"
#include "backend/watch.hpp"
#include "base/types.hpp"

namespace mgpu {

class FourStepKernels;
class KeySwitchKernels;
class LdeKernels;
class NttKernels;
class PolyKernels;
class RnsKernels;
class Resources;

inline constexpr u32 kMaxDevices = 64;

enum class DeviceKind { kCpu, kCuda };

struct DeviceProperties {
  DeviceKind kind = DeviceKind::kCpu;
  int ordinal = -1;  // CUDA's number for the GPU
  std::string name;
  std::string pci_bus_id;
  u32 compute_capability = 0;      // 90 for sm_90
  u32 code_architecture = 0;       // of the kernels that it runs; at most 80 with `portable`
  u32 multiprocessors = 0;         // threads, on the CPU
  u32 shared_bytes_per_block = 0;  // with opt-in
  u64 l2_bytes = 0;
  u64 memory_bytes = 0;
  bool fast_fp64 = false;  // never with `portable`
  bool portable = false;   // kernels keep to sm_80's features, and to integers
};

// What a backend needs to know to open a device.
struct DeviceOptions {
  u64 memory_cap = 0;  // 0 for none
  bool portable = false;
};

struct MemoryInfo {
  u64 free = 0;
  u64 total = 0;
};

// Memory outside the stream-ordered pool.
enum class Placement { kDevice, kPinnedHost };

// Every function may be called from any thread, and while any stream is being captured.
class Device : Immovable {
 public:
  virtual ~Device() = default;

  // The position in the context's list.
  [[nodiscard]] u32 index() const { return index_; }
  [[nodiscard]] const DeviceProperties& properties() const { return properties_; }
  [[nodiscard]] const std::shared_ptr<Usage>& usage() const { return usage_; }
  [[nodiscard]] FaultBoard& fault_board() const { return *fault_board_; }
  [[nodiscard]] Watch& watch() { return watch_; }

  // The pools that the runtime keeps for this device.
  [[nodiscard]] Resources& resources() const { return *resources_; }
  // `reclaim` gives back the idle memory of every logical device that shares this one's.
  void set_resources(Resources* resources, std::function<void()> reclaim) {
    resources_ = resources;
    reclaim_ = std::move(reclaim);
  }

  // A backend sets them when it opens the device; a test may put in its own.
  struct Kernels {
    std::shared_ptr<const NttKernels> ntt;
    std::shared_ptr<const LdeKernels> lde;
    std::shared_ptr<const FourStepKernels> four_step;
    std::shared_ptr<const RnsKernels> rns;
    std::shared_ptr<const PolyKernels> poly;
    std::shared_ptr<const KeySwitchKernels> key_switch;  // may be null
  } kernels;

  // Whether kernels here may touch the memory that this library allocated on `owner`.
  [[nodiscard]] bool reaches(const Device& owner) const {
    return (reached_ >> owner.index_ & 1) != 0;
  }
  // Tries to make that so. Only while the context is being set up.
  void grant_access_to(Device& owner);
  void revoke_access_to(const Device& owner) { reached_ &= ~(u64{1} << owner.index_); }
  // Opens the pool to every GPU that this process uses, also outside the context. Only while no
  // other thread uses the context.
  virtual void share_pool_with_process() {}

  virtual std::unique_ptr<Stream> create_stream() = 0;
  virtual std::unique_ptr<Stream> adopt_stream(void* native) = 0;
  virtual std::unique_ptr<Event> create_event(Timing timing) = 0;

  // Blocking, and never captured. The memory outlives the work that is queued when its last owner
  // lets go, and may outlive the device.
  virtual std::shared_ptr<void> allocate(Placement placement, u64 bytes) = 0;
  // Blocking. Page-locks the caller's host memory until the result's last owner lets go, by when no
  // queued work uses it.
  virtual std::shared_ptr<void> pin(void* memory, u64 bytes) = 0;
  // Blocking. Gives back to the system what `allocate` gave out, and its owners have let go of.
  virtual void free_retired() {}
  // Blocking. Gives back that, and the pool's idle memory.
  virtual void trim() = 0;
  [[nodiscard]] virtual u64 pool_reserved_bytes() const = 0;
  // What `trim` would give back once the queued work is done.
  [[nodiscard]] virtual u64 idle_bytes() const = 0;
  // As the system sees it, to which idle memory is not free.
  [[nodiscard]] virtual MemoryInfo memory_info() const = 0;

  // Refuses a pointer that kernels on this device cannot follow, as far as the backend can tell.
  virtual void require_reachable(const void* pointer, const char* name) const = 0;
  // Whether memory that the caller allocated on another GPU has been made accessible here.
  [[nodiscard]] virtual bool maps(const void* /*pointer*/, u64 /*bytes*/) const { return false; }
  // Whether host memory would have to be pinned for the copy engines to reach it.
  [[nodiscard]] virtual bool copies_slowly(const void* host) const = 0;

  // Blocking: wait for CUDA's legacy default stream; wait for every stream, whoever made it.
  virtual void wait_for_default_stream() = 0;
  virtual void wait_for_all_streams() = 0;

  // For calls into another library: runs them with this as the thread's current device.
  virtual void while_current(const std::function<void()>& calls) const { calls(); }

  [[nodiscard]] virtual i32 attribute(u32 cuda_attribute) const = 0;
  [[nodiscard]] virtual bool has_nvlink_to(const Device& other) const = 0;

 protected:
  Device(u32 index, DeviceProperties properties, const DeviceOptions& options);

  virtual bool enable_access_to(Device& owner) = 0;

  // The device memory that `attempt` returns. If that is null, it reclaims and tries once more.
  template <class Attempt>
  auto insist(u64 bytes, const Attempt& attempt) {
    if (auto memory = attempt()) return memory;
    if (bytes <= properties_.memory_bytes) reclaim_();
    if (auto memory = attempt()) return memory;
    fail(MGPU_ERROR_OUT_OF_MEMORY, "Device ", index_, " has no room for ", bytes,
         " bytes; free something or ask for less.");
  }

 private:
  u32 index_;
  DeviceProperties properties_;
  u64 reached_;
  std::shared_ptr<Usage> usage_;
  std::shared_ptr<FaultBoard> fault_board_;
  Watch watch_;
  Resources* resources_ = nullptr;
  std::function<void()> reclaim_;
};

}  // namespace mgpu
