// All of libmgpu_mpi: an mgpu_transport over MPI. It uses only the public interface of libmgpu.
#include <mgpu/cluster_mpi.h>

#include <array>
#include <new>

namespace {

struct MpiLink {
  MPI_Comm comm = MPI_COMM_NULL;  // a duplicate, so that our messages and the caller's never meet
  std::array<char, MPI_MAX_ERROR_STRING> error{};

  const char* describe(int code) {
    int length = 0;
    return MPI_Error_string(code, error.data(), &length) == MPI_SUCCESS ? error.data()
                                                                        : "unknown MPI error";
  }
};

bool mpi_is_running() {
  int initialized = 0;
  int finalized = 0;
  MPI_Initialized(&initialized);
  MPI_Finalized(&finalized);
  return initialized != 0 && finalized == 0;
}

constexpr const char* kNotRunning = "MPI is not running; stay between MPI_Init and MPI_Finalize.";

const char* mpi_send_receive(void* state, void* received, uint64_t received_bytes, uint32_t from,
                             const void* sent, uint64_t sent_bytes, uint32_t to) {
  if (!mpi_is_running()) return kNotRunning;
  MpiLink& link = *static_cast<MpiLink*>(state);
  const auto peer = [](uint32_t rank, uint64_t bytes) {
    return bytes != 0 ? static_cast<int>(rank) : MPI_PROC_NULL;
  };
  const auto expected = static_cast<int>(received_bytes);
  MPI_Status status;
  const int code =
      MPI_Sendrecv(sent, static_cast<int>(sent_bytes), MPI_BYTE, peer(to, sent_bytes), 0, received,
                   expected, MPI_BYTE, peer(from, received_bytes), 0, link.comm, &status);
  if (code != MPI_SUCCESS) return link.describe(code);
  int count = 0;
  MPI_Get_count(&status, MPI_BYTE, &count);
  return count == expected ? nullptr
                           : "a message was too short; every rank must make the same calls.";
}

void mpi_release(void* state) {
  auto* link = static_cast<MpiLink*>(state);
  if (mpi_is_running()) MPI_Comm_free(&link->comm);
  delete link;
}

// Only libmgpu can set mgpu_last_error, so the reason goes through a transport that fails at once.
mgpu_status fail_to_join(mgpu_context* context, const char* reason) {
  const mgpu_transport failing = {
      .struct_size = sizeof failing,
      .rank_count = 1,
      .state = static_cast<void*>(&reason),
      .send_receive = [](void* state, void*, uint64_t, uint32_t, const void*, uint64_t, uint32_t) {
        return *static_cast<const char**>(state);
      }};
  return mgpu_join(context, &failing);
}

}  // namespace

mgpu_status mgpu_join_mpi(mgpu_context* context, MPI_Comm comm) {
  if (!mpi_is_running()) return fail_to_join(context, kNotRunning);
  int joins_two_groups = 0;
  if (comm != MPI_COMM_NULL) MPI_Comm_test_inter(comm, &joins_two_groups);
  if (comm == MPI_COMM_NULL || joins_two_groups != 0) {
    return fail_to_join(context, "comm is no intracommunicator; pass one such as MPI_COMM_WORLD.");
  }
  MpiLink opened;
  if (const int code = MPI_Comm_dup(comm, &opened.comm); code != MPI_SUCCESS) {
    return fail_to_join(context, opened.describe(code));
  }
  auto* link = new (std::nothrow) MpiLink(opened);
  if (link == nullptr) {
    MPI_Comm_free(&opened.comm);
    return fail_to_join(context, "the host is out of memory.");
  }
  int rank = 0;
  int size = 0;
  MPI_Comm_set_errhandler(link->comm, MPI_ERRORS_RETURN);
  MPI_Comm_rank(link->comm, &rank);
  MPI_Comm_size(link->comm, &size);
  const mgpu_transport transport = {.struct_size = sizeof transport,
                                    .rank = static_cast<uint32_t>(rank),
                                    .rank_count = static_cast<uint32_t>(size),
                                    .state = link,
                                    .send_receive = mpi_send_receive,
                                    .release = mpi_release};
  const mgpu_status status = mgpu_join(context, &transport);
  if (status != MGPU_SUCCESS) mpi_release(link);
  return status;
}
