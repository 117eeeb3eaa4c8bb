/* Device memory, pinned host memory, and copies.
 *
 * Any function that takes device memory also takes the caller's own: from cudaMalloc, say, or any
 * host memory on a CPU device. Where the memory is from mgpu_alloc, its size is checked too. A
 * pointer to 0 bytes is ignored. */
#ifndef MGPU_MEMORY_H
#define MGPU_MEMORY_H

#include <mgpu/core.h>

#ifdef __cplusplus
extern "C" {
#endif

/* Enqueuing. Memory on the stream's device, aligned to 256 bytes, for work that runs after this
 * point of the stream. 0 bytes give NULL. Under capture, the memory is allocated once, and lasts
 * until it has been freed and the graph destroyed. */
MGPU_API mgpu_status mgpu_alloc(mgpu_stream* stream, void** memory, uint64_t bytes);

/* Blocking. Allocates `bytes`, copies `host_bytes` to their start, and zeroes the rest. */
MGPU_API mgpu_status mgpu_alloc_upload(mgpu_stream* stream, void** memory, uint64_t bytes,
                                       const void* host, uint64_t host_bytes);

/* Enqueuing. Frees the memory after the work queued on the stream, which is of its device. Anything
 * but NULL or a live allocation is refused; so is, under capture, one made before the capture. */
MGPU_API mgpu_status mgpu_free(mgpu_stream* stream, void* memory);

/* Blocking. Waits for the context, and frees every allocation of a device or of MGPU_ALL_DEVICES.
 * Plans keep their tables. Refused while one of our streams of such a device is being captured. */
MGPU_API mgpu_status mgpu_free_all(mgpu_context* context, uint32_t device);

/* Blocking. Waits for a device, or MGPU_ALL_DEVICES, and gives its idle memory back to the system:
 * what was freed, and what destroyed plans, keys and graphs held. */
MGPU_API mgpu_status mgpu_trim(mgpu_context* context, uint32_t device);

/* How much could be allocated now, and how much there is. Neither is more than the cap. Memory that
 * the context holds idle on the same GPU counts as free, because an allocation reclaims it. */
MGPU_API mgpu_status mgpu_device_get_memory(const mgpu_context* context, uint64_t* free_bytes,
                                            uint64_t* total_bytes, uint32_t device);

/* Blocking. Page-locked host memory, which every device copies at full speed without holding up the
 * host. Queued work can still use it when it is freed; a graph cannot. */
MGPU_API mgpu_status mgpu_host_alloc(mgpu_context* context, void** memory, uint64_t bytes);
MGPU_API mgpu_status mgpu_host_free(mgpu_context* context, void* memory);

/* Blocking. Page-locks writable host memory that the caller owns, none of which is pinned yet. It
 * is then as fast as that of mgpu_host_alloc, and must stay allocated until it is unregistered or
 * the context is gone. No argument of a call may lie partly in it. Unregistering takes the same
 * pointer, and waits for the context; a graph cannot use the memory after that. */
MGPU_API mgpu_status mgpu_host_register(mgpu_context* context, void* memory, uint64_t bytes);
MGPU_API mgpu_status mgpu_host_unregister(mgpu_context* context, void* memory);

/* Blocking. Copy after the work queued on the stream, and return as mgpu_stream_sync does. */
MGPU_API mgpu_status mgpu_upload(mgpu_stream* stream, void* out, const void* host, uint64_t bytes);
MGPU_API mgpu_status mgpu_download(mgpu_stream* stream, void* host, const void* in, uint64_t bytes);

/* Enqueuing. The host memory must outlive the copy; if it is not pinned, CUDA may block. */
MGPU_API mgpu_status mgpu_upload_async(mgpu_stream* stream, void* out, const void* host,
                                       uint64_t bytes);
MGPU_API mgpu_status mgpu_download_async(mgpu_stream* stream, void* host, const void* in,
                                         uint64_t bytes);

/* Enqueuing. Sets every byte to `value`. */
MGPU_API mgpu_status mgpu_memset(mgpu_stream* stream, void* out, uint8_t value, uint64_t bytes);

/* Enqueuing. Copies between two devices, or within one, by peer access or through pinned memory. It
 * runs after the work queued on both streams, and before their later work. Each stream is of its
 * side's device, or NULL for the context's own. `out` is `in`, or does not overlap it. */
MGPU_API mgpu_status mgpu_p2p_copy(mgpu_context* context, mgpu_stream* out_stream,
                                   mgpu_stream* in_stream, void* out, uint32_t out_device,
                                   const void* in, uint32_t in_device, uint64_t bytes);

#ifdef __cplusplus
}
#endif

#endif
