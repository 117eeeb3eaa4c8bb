/* Transforms on several devices: batches, batches in host memory, and one large transform.
 *
 * `streams`, `outs` and `ins` are host arrays with an entry for each device of this context that
 * takes part. NULL, for `streams` or one of its entries, means the context's own stream. Pointers
 * to no elements are ignored. An enqueuing call runs after the work queued on all of the streams,
 * and before their later work. */
#ifndef MGPU_DISTRIBUTED_H
#define MGPU_DISTRIBUTED_H

#include <mgpu/ntt.h>

#ifdef __cplusplus
extern "C" {
#endif

/* Enqueuing. As mgpu_ntt_forward and mgpu_ntt_inverse on every device g of the context, for
 * batches[g] polynomials; mgpu_distribute_work makes such a split. No data crosses devices. There
 * can be no `workspace` in `options`. */
MGPU_API mgpu_status mgpu_ntt_forward_split(const mgpu_ntt_plan* plan, mgpu_stream* const* streams,
                                            void* const* outs, void* const* ins,
                                            const uint64_t* batches,
                                            const mgpu_ntt_options* options);
MGPU_API mgpu_status mgpu_ntt_inverse_split(const mgpu_ntt_plan* plan, mgpu_stream* const* streams,
                                            void* const* outs, void* const* ins,
                                            const uint64_t* batches,
                                            const mgpu_ntt_options* options);

/* Enqueuing. The same for mgpu_ntt_extend. */
MGPU_API mgpu_status mgpu_ntt_extend_split(const mgpu_ntt_plan* plan, const mgpu_ntt_plan* source,
                                           mgpu_stream* const* streams, void* const* outs,
                                           void* const* ins, const uint64_t* batches,
                                           const mgpu_ntt_options* options);

/* Blocking. The same for a batch in host memory, which is streamed through all devices of the
 * context in pieces, with copies overlapping arithmetic. A device needs room for one limb only.
 * Memory from mgpu_host_alloc or mgpu_host_register is the fastest. The call waits for no stream.
 * There can be no `workspace` in `options`. With `log_blowup`, and in mgpu_ntt_extend_host, the
 * output is apart from the input, and a device needs room for a limb of each. */
MGPU_API mgpu_status mgpu_ntt_forward_host(const mgpu_ntt_plan* plan, void* out, const void* in,
                                           uint64_t batch, const mgpu_ntt_options* options);
MGPU_API mgpu_status mgpu_ntt_inverse_host(const mgpu_ntt_plan* plan, void* out, const void* in,
                                           uint64_t batch, const mgpu_ntt_options* options);
MGPU_API mgpu_status mgpu_ntt_extend_host(const mgpu_ntt_plan* plan, const mgpu_ntt_plan* source,
                                          void* out, const void* in, uint64_t batch,
                                          const mgpu_ntt_options* options);

/* One more order, for the coefficients of a distributed transform only. Coefficient i is in class
 * i mod P. A member holds whole classes, one after another, each in natural order. */
enum { MGPU_ORDER_BY_CLASS = 3 };

/* How one transform is spread over its G members: devices, or the ranks of a group (see
 * <mgpu/cluster.h>). In natural or bit-reversed order, each member holds the next block of the
 * array. The orders set how often about N(G-1)/G elements are exchanged:
 *
 *   coefficients \ evaluations   bit-reversed   natural
 *   by class, or bit-reversed    1              2
 *   natural                      2              3
 */
typedef struct mgpu_distribution {
  uint32_t struct_size;
  uint32_t device_count;      /* the first so many devices take part; 0 means all */
  uint32_t coefficient_order; /* the default is natural */
  uint32_t evaluation_order;  /* the default is bit-reversed */
  uint32_t flags;             /* 0 or MGPU_NTT_UNSCALED */
  uint32_t log_blowup;        /* there are N >> log_blowup coefficients; for forward only */
  const uint64_t* counts; /* each member's block, 0 allowed, N in all; NULL lets the plan pick */
  uint64_t staging_bytes; /* scratch beyond the largest shard; 0 means 128 MiB */
} mgpu_distribution;

/* Immutable, and usable from any thread. */
typedef struct mgpu_dist_plan mgpu_dist_plan;

/* Blocking. `config` has one prime. `distribution` may be NULL. In a group every rank calls it, and
 * all fail if any does, or if their arguments differ. */
MGPU_API mgpu_status mgpu_dist_plan_create(mgpu_context* context, const mgpu_ntt_config* config,
                                           const mgpu_distribution* distribution,
                                           mgpu_dist_plan** plan);
MGPU_API void mgpu_dist_plan_destroy(mgpu_dist_plan* plan);

/* What one member holds. Counts and offsets are in elements. */
typedef struct mgpu_shard {
  uint32_t struct_size;
  uint32_t members;
  uint64_t classes; /* P, a power of two; the member has `class_count`, from `first_class` */
  uint64_t first_class;
  uint64_t class_count;
  uint64_t coefficient_offset; /* by class: as if the classes were laid end to end */
  uint64_t coefficient_count;
  uint64_t evaluation_offset;
  uint64_t evaluation_count;
  uint64_t scratch_bytes; /* the most that a transform takes from the device's pool */
} mgpu_shard;

MGPU_API mgpu_status mgpu_dist_plan_get_shard(const mgpu_dist_plan* plan, mgpu_shard* shard,
                                              uint32_t member);

/* Enqueuing. The transform of mgpu_ntt_forward or mgpu_ntt_inverse, on shards. A device's output
 * starts where its input does, or does not overlap it. */
MGPU_API mgpu_status mgpu_dist_forward(const mgpu_dist_plan* plan, mgpu_stream* const* streams,
                                       void* const* outs, void* const* ins);
MGPU_API mgpu_status mgpu_dist_inverse(const mgpu_dist_plan* plan, mgpu_stream* const* streams,
                                       void* const* outs, void* const* ins);

/* Enqueuing. The same for `batch` transforms, up to 65,536, whose shards lie apart. `outs` and
 * `ins` are [batch][device]. Two run at a time if there is room for the scratch of both, so that
 * the exchanges of one overlap the arithmetic of the other. */
MGPU_API mgpu_status mgpu_dist_forward_batch(const mgpu_dist_plan* plan,
                                             mgpu_stream* const* streams, void* const* outs,
                                             void* const* ins, uint64_t batch);
MGPU_API mgpu_status mgpu_dist_inverse_batch(const mgpu_dist_plan* plan,
                                             mgpu_stream* const* streams, void* const* outs,
                                             void* const* ins, uint64_t batch);

#ifdef __cplusplus
}
#endif

#endif
