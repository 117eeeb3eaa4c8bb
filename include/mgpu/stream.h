/* Streams and events. Both come from pools, so they are cheap to create and to destroy. They follow
 * CUDA's rules on every device; streams do not wait for CUDA's default stream. */
#ifndef MGPU_STREAM_H
#define MGPU_STREAM_H

#include <mgpu/core.h>

#ifdef __cplusplus
extern "C" {
#endif

/* The context's own stream of a device, which lives until mgpu_cleanup and need not be destroyed.
 * NULL if an argument is wrong. */
MGPU_API mgpu_stream* mgpu_context_stream(mgpu_context* context, uint32_t device);

MGPU_API mgpu_status mgpu_stream_create(mgpu_context* context, uint32_t device,
                                        mgpu_stream** stream);

/* Wraps a cudaStream_t of the device's GPU; NULL is the legacy default stream. It stays the
 * caller's, and must exist during every call that is given `stream`. As in CUDA, a handle of
 * cudaStreamPerThread is in each call the calling thread's own stream of that GPU: calls from two
 * threads are not ordered, and mgpu_stream_sync waits for its thread's. mgpu_sync waits for all. */
MGPU_API mgpu_status mgpu_stream_adopt(mgpu_context* context, uint32_t device, void* cuda_stream,
                                       mgpu_stream** stream);

/* Queued work still runs, but what its kernels report is dropped. */
MGPU_API void mgpu_stream_destroy(mgpu_stream* stream);

/* The cudaStream_t, to launch kernels on; something opaque on a CPU device; NULL for NULL. You may
 * capture it yourself, while other threads make any call that does not use this stream. So
 * from then on mgpu_sync waits for everything on the stream's GPU. */
MGPU_API void* mgpu_stream_native(const mgpu_stream* stream);

/* The index of the stream's device; MGPU_ALL_DEVICES for NULL. */
MGPU_API uint32_t mgpu_stream_device(const mgpu_stream* stream);

/* Blocking. Waits for the stream, and returns what its kernels have reported, once. */
MGPU_API mgpu_status mgpu_stream_sync(mgpu_stream* stream);

/* Enqueuing. Runs `function` on a host thread, in stream order: on a CPU device, this is how to
 * launch a kernel of your own. It must call neither libmgpu nor CUDA. */
typedef void (*mgpu_host_function)(void* argument);
MGPU_API mgpu_status mgpu_stream_call(mgpu_stream* stream, mgpu_host_function function,
                                      void* argument);

/* NVIDIA's libraries. */
enum { MGPU_CUBLAS = 0, MGPU_CUBLASLT = 1, MGPU_CUDNN = 2 };

/* A cublasHandle_t or cudnnHandle_t that is bound to the stream, or its cublasLtHandle_t. The first
 * call loads the library and makes the handle; it blocks, and cannot be captured. The handle is the
 * stream's: do not destroy it, and put back any setting that you change. Once the stream is
 * gone, the handle goes to a later one of the GPU, in any context; it is never freed. */
MGPU_API mgpu_status mgpu_stream_get_library_handle(mgpu_stream* stream, void** handle,
                                                    uint32_t library);

/* A point in a stream. Until it is recorded it counts as reached. */
typedef struct mgpu_event mgpu_event;

/* Flags of an event. */
enum { MGPU_EVENT_TIMING = 1 /* for mgpu_event_elapsed; slower to record and to wait for */ };

MGPU_API mgpu_status mgpu_event_create(mgpu_context* context, uint32_t device, uint32_t flags,
                                       mgpu_event** event);

/* Waits that are already queued still hold. */
MGPU_API void mgpu_event_destroy(mgpu_event* event);

/* Enqueuing. Moves the event to the end of a stream of its own device. */
MGPU_API mgpu_status mgpu_event_record(mgpu_event* event, mgpu_stream* stream);

/* Enqueuing. Later work on the stream, of any device, runs after the point where the event is now.
 */
MGPU_API mgpu_status mgpu_stream_wait(mgpu_stream* stream, mgpu_event* event);

/* Sets `reached` to 1 or 0, without waiting. */
MGPU_API mgpu_status mgpu_event_query(mgpu_event* event, uint32_t* reached);

/* Blocking. Waits until the event is reached. */
MGPU_API mgpu_status mgpu_event_sync(mgpu_event* event);

/* Blocking. Waits for two timing events of one device, and gives the time between them. */
MGPU_API mgpu_status mgpu_event_elapsed(mgpu_event* start, mgpu_event* end, double* milliseconds);

#ifdef __cplusplus
}
#endif

#endif
