#include <mgpu/cluster.h>

#include "capi/handles.hpp"
#include "capi/structs.hpp"
#include "cluster/host_group.hpp"
#include "cluster/nccl_group.hpp"

using namespace mgpu;
using namespace mgpu::capi;

namespace {

constexpr u32 kMaxRanks = 4096;

Context& joining(const mgpu_context* handle) {
  Context& context = context_of(handle);
  require(context.device_count() == 1, "The context has ", context.device_count(),
          " devices, but a rank has one; name it in options->devices or MGPU_DEVICES.");
  if (context.group()) {
    fail(MGPU_ERROR_INVALID_STATE,
         "The context has joined a group already; make another context for another group.");
  }
  return context;
}

}  // namespace

mgpu_status mgpu_join_nccl(mgpu_context* context, void* nccl_comm) {
  return guarded([&] {
    Context& own = joining(context);
    require(nccl_comm != nullptr, "nccl_comm is NULL; pass an ncclComm_t.");
    if (own.device(0).properties().kind != DeviceKind::kCuda) {
      fail(MGPU_ERROR_UNSUPPORTED,
           "The context's device is the CPU, which NCCL cannot serve; use MPI.");
    }
    own.join_group(make_nccl_group(own.device(0), NcclApi::find(), nccl_comm));
  });
}

mgpu_status mgpu_join(mgpu_context* context, const mgpu_transport* transport) {
  return guarded([&] {
    Context& own = joining(context);
    const mgpu_transport given = read_struct(transport, "transport");
    require_flags(given.reserved, 0, "transport->reserved");
    require(given.rank < given.rank_count && given.rank_count <= kMaxRanks, "transport->rank is ",
            given.rank, " and rank_count is ", given.rank_count,
            ", but ranks count from 0, and a group has 1 to ", kMaxRanks, ".");
    require(given.send_receive != nullptr, "transport->send_receive is NULL; pass a function.");
    own.join_group(make_host_group(own.device(0), given));
  });
}
