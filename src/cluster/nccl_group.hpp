// A group over the caller's NCCL communicator. libmgpu neither links NCCL nor includes its header.
#pragma once

#include "collective/group.hpp"

namespace mgpu {

// The functions that we call, as NCCL 2 has them. Each returns an ncclResult_t.
struct NcclApi {
  // From the copy of NCCL that the process has: only that one knows the communicator.
  static NcclApi find();

  int (*get_version)(int* version);
  const char* (*get_error_string)(int result);
  int (*comm_count)(void* comm, int* count);
  int (*comm_user_rank)(void* comm, int* rank);
  int (*comm_cu_device)(void* comm, int* ordinal);
  int (*comm_get_async_error)(void* comm, int* result);
  int (*group_start)();
  int (*group_end)();
  int (*send)(const void* data, size_t count, int type, int peer, void* comm, void* stream);
  int (*recv)(void* data, size_t count, int type, int peer, void* comm, void* stream);
};

std::shared_ptr<Group> make_nccl_group(Device& device, const NcclApi& api, void* comm);

}  // namespace mgpu
