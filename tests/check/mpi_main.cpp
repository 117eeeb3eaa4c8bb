// The checker as one rank of a group. `mgpu-check --ranks R` starts it.
#include <mgpu/cluster_mpi.h>

#include <iostream>

#include "tests/check/checker.hpp"

int main(int argc, char** argv) {
  int provided = 0;
  int rank = 0;
  MPI_Init_thread(&argc, &argv, MPI_THREAD_FUNNELED, &provided);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  const mgpu::check::Ranks ranks = {
      .rank = static_cast<uint32_t>(rank),
      .join = [](mgpu_context* context) { return mgpu_join_mpi(context, MPI_COMM_WORLD); },
      .any =
          [](bool mine) {
            int some = mine ? 1 : 0;
            MPI_Allreduce(MPI_IN_PLACE, &some, 1, MPI_INT, MPI_MAX, MPI_COMM_WORLD);
            return some != 0;
          }};
  std::ostream silence(nullptr);
  const int status =
      mgpu::check::run_checker({argv + 1, argv + argc}, rank == 0 ? std::cout : silence, ranks);
  std::cout.flush();
  MPI_Finalize();
  return status;
}
