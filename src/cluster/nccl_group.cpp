#include "cluster/nccl_group.hpp"

#include <dlfcn.h>

#include <thread>

namespace mgpu {
namespace {

constexpr int kNcclSuccess = 0;
constexpr int kNcclInProgress = 7;
constexpr int kNcclUint8 = 1;

// Since 2.9, a version is major * 10000 + minor * 100 + patch.
constexpr int kOldestNccl = 21000;
constexpr int kNextNcclMajor = 30000;

template <class Function>
void find_nccl_function(Function*& function, void* library, const char* name) {
  function = reinterpret_cast<Function*>(dlsym(library, name));
  if (function == nullptr) {
    fail(MGPU_ERROR_UNSUPPORTED, "The process has loaded no NCCL with ", name,
         "; link libnccl.so.2, version 2.10 or later, and make the communicator with it.");
  }
}

void check_nccl(const NcclApi& api, int result, const char* what) {
  if (result == kNcclSuccess || result == kNcclInProgress) return;
  fail(MGPU_ERROR_TRANSPORT, "NCCL failed to ", what, ": ", api.get_error_string(result),
       "; NCCL_DEBUG=WARN may say more.");
}

class NcclGroup final : public Group {
 public:
  NcclGroup(Device& device, const NcclApi& api, void* comm, u32 rank, u32 size)
      : Group(device, rank, size), api_(api), comm_(comm) {}

 private:
  // A communicator that does not block may still be busy with a call that has returned.
  void await_communicator() const {
    for (int state = kNcclInProgress;; std::this_thread::yield()) {
      check_nccl(api_, api_.comm_get_async_error(comm_, &state), "report its state");
      check_nccl(api_, state, "carry out an exchange");
      if (state == kNcclSuccess) return;
    }
  }

  // The first failure, if any. The group call must be closed whatever happens in it.
  [[nodiscard]] int post(Stream& stream, std::span<const Traffic> traffic) const {
    int failure = kNcclSuccess;
    const auto note = [&](int result) {
      if (failure == kNcclSuccess && result != kNcclInProgress) failure = result;
    };
    for (int peer = 0; peer < std::ssize(traffic); ++peer) {
      for (const auto& range : traffic[peer].sent) {
        note(api_.send(range.data(), range.size(), kNcclUint8, peer, comm_, stream.native()));
      }
      for (const auto& range : traffic[peer].received) {
        note(api_.recv(range.data(), range.size(), kNcclUint8, peer, comm_, stream.native()));
      }
    }
    note(api_.group_end());
    return failure;
  }

  void carry(Stream& stream, std::span<const Traffic> traffic) override {
    stream.device().while_current([&] {
      await_communicator();
      check_nccl(api_, api_.group_start(), "start an exchange");
      check_nccl(api_, post(stream, traffic), "queue an exchange");
      await_communicator();
    });
  }

  NcclApi api_;
  void* comm_;
};

}  // namespace

NcclApi NcclApi::find() {
  // The handle is kept for good. Without one, the program itself may export NCCL.
  void* loaded = dlopen("libnccl.so.2", RTLD_LAZY | RTLD_NOLOAD);
  void* library = loaded != nullptr ? loaded : RTLD_DEFAULT;
  NcclApi api{};
  find_nccl_function(api.get_version, library, "ncclGetVersion");
  find_nccl_function(api.get_error_string, library, "ncclGetErrorString");
  find_nccl_function(api.comm_count, library, "ncclCommCount");
  find_nccl_function(api.comm_user_rank, library, "ncclCommUserRank");
  find_nccl_function(api.comm_cu_device, library, "ncclCommCuDevice");
  find_nccl_function(api.comm_get_async_error, library, "ncclCommGetAsyncError");
  find_nccl_function(api.group_start, library, "ncclGroupStart");
  find_nccl_function(api.group_end, library, "ncclGroupEnd");
  find_nccl_function(api.send, library, "ncclSend");
  find_nccl_function(api.recv, library, "ncclRecv");
  return api;
}

std::shared_ptr<Group> make_nccl_group(Device& device, const NcclApi& api, void* comm) {
  int version = 0;
  check_nccl(api, api.get_version(&version), "report its version");
  if (version < kOldestNccl || version >= kNextNcclMajor) {
    fail(MGPU_ERROR_UNSUPPORTED, "The process has NCCL with the version code ", version,
         "; libmgpu needs NCCL 2, from 2.10 on.");
  }
  int rank = 0;
  int size = 0;
  int ordinal = 0;
  check_nccl(api, api.comm_user_rank(comm, &rank), "report the communicator's rank");
  check_nccl(api, api.comm_count(comm, &size), "report the communicator's size");
  check_nccl(api, api.comm_cu_device(comm, &ordinal), "report the communicator's GPU");
  require(ordinal == device.properties().ordinal, "nccl_comm is on CUDA device ", ordinal,
          ", and the context is not; open it with the devices \"", ordinal, "\".");
  return std::make_shared<NcclGroup>(device, api, comm, rank, size);
}

}  // namespace mgpu
