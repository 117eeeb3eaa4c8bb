/* The multi_gpu_* interface, for programs that were written against libfhe_multi_gpu.
 *
 * It is a thin layer over the rest of libmgpu: a MultiGPUContext* is an mgpu_context*, an int
 * result is an mgpu_status, and mgpu_last_error explains a failure. The barrier, the copy and the
 * transforms run after the work on the context's streams and on CUDA's legacy default stream, and
 * return when they are done. */
#ifndef MGPU_MULTI_GPU_H
#define MGPU_MULTI_GPU_H

#include <mgpu/core.h>
#include <stdbool.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef struct MultiGPUContext MultiGPUContext;

/* mgpu_init with no options: the devices are those of MGPU_DEVICES, else every GPU. */
MGPU_API int multi_gpu_init(MultiGPUContext** ctx);
MGPU_API void multi_gpu_cleanup(MultiGPUContext* ctx);

/* 0 for NULL. */
MGPU_API int multi_gpu_count(MultiGPUContext* ctx);

/* Whether NVLink joins any two of the devices. */
MGPU_API bool multi_gpu_has_nvlink(MultiGPUContext* ctx);

MGPU_API int multi_gpu_p2p_copy(MultiGPUContext* ctx, int src_dev, void* src, int dst_dev,
                                void* dst, size_t size);

/* A failure comes out of the next call on `ctx` that returns a status. */
MGPU_API void multi_gpu_barrier(MultiGPUContext* ctx);

/* Consecutive shares in proportion to free memory, which add up to `total`. */
MGPU_API int multi_gpu_distribute_work(MultiGPUContext* ctx, uint32_t total, uint32_t* work_per_gpu,
                                       uint32_t* offsets);

/* One transform of N = sum(n_per_gpu) points, a power of two, in place and in natural order. Device
 * g holds the next n_per_gpu[g] elements, and twiddles[g][j] = w^(offset_g + j), the same table in
 * both directions. The transform is cyclic if w has order N, and negacyclic if it has order 2N.
 * With `twiddles` NULL, or all its entries NULL, it is cyclic with w = g^((q-1)/N) for the smallest
 * primitive root g. The inverse includes 1/N. */
MGPU_API int multi_gpu_ntt_forward(MultiGPUContext* ctx, uint64_t** data, uint64_t** twiddles,
                                   uint32_t* n_per_gpu, uint64_t q);
MGPU_API int multi_gpu_ntt_inverse(MultiGPUContext* ctx, uint64_t** data, uint64_t** twiddles,
                                   uint32_t* n_per_gpu, uint64_t q);

MGPU_API int multi_gpu_memory_info(MultiGPUContext* ctx, int device, size_t* free_mem,
                                   size_t* total_mem);

/* Makes that device of the default list the thread's current CUDA device, and leaves it so. */
MGPU_API int multi_gpu_set_device(int device);

/* Wait for the context's streams and the legacy default stream. */
MGPU_API int multi_gpu_sync_device(MultiGPUContext* ctx, int device);
MGPU_API int multi_gpu_sync_all(MultiGPUContext* ctx);

/* The cudaStream_t of the context's own stream; something opaque on a CPU device; NULL for a bad
 * index. */
MGPU_API void* multi_gpu_get_stream(MultiGPUContext* ctx, int device);

#ifdef __cplusplus
}
#endif

#endif
