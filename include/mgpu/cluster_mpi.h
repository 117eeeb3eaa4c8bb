/* Groups over MPI. This is the interface of libmgpu_mpi, and is not part of <mgpu/mgpu.h>. */
#ifndef MGPU_CLUSTER_MPI_H
#define MGPU_CLUSTER_MPI_H

#include <mgpu/cluster.h>
#include <mpi.h>

#ifdef __cplusplus
extern "C" {
#endif

/* Blocking, and collective over `comm`. As mgpu_join, through a duplicate of the communicator. MPI
 * is called only on threads that call libmgpu, and need not know about CUDA. */
MGPU_API mgpu_status mgpu_join_mpi(mgpu_context* context, MPI_Comm comm);

#ifdef __cplusplus
}
#endif

#endif
