/* Dividing work among devices, and moving rows of bytes between them.
 *
 * A collective involves the first `device_count` devices, or all of them if that is 0. `streams`
 * has a stream for each; NULL, for the array or an entry, means the context's own. The call runs
 * after the work queued on all of them, and before their later work. An array of pointers is a host
 * array whose entry g points to memory of device g; entries for no rows are ignored.
 *
 * No output overlaps an input, except that a block which would be copied onto itself may stay. */
#ifndef MGPU_COLLECTIVE_H
#define MGPU_COLLECTIVE_H

#include <mgpu/core.h>

#ifdef __cplusplus
extern "C" {
#endif

/* Ways to divide work. */
enum { MGPU_SPLIT_EVEN = 0, MGPU_SPLIT_FREE_MEMORY = 1, MGPU_SPLIT_WEIGHTS = 2 };

typedef struct mgpu_split {
  uint32_t struct_size;
  uint32_t policy;
  uint32_t device_count; /* 0 means all */
  uint32_t reserved;
  uint64_t granularity;    /* shares are multiples of it, but the last may fall short; 0 means 1 */
  const uint64_t* weights; /* for MGPU_SPLIT_WEIGHTS: one for each device, not all zero */
} mgpu_split;

/* Divides `total` items into consecutive shares that add up to it: device g gets counts[g] items,
 * from offsets[g]. Each share is within one granule of its proportion, and earlier devices win
 * ties. `offsets` may be NULL; so may `split`, for an even division among all devices. */
MGPU_API mgpu_status mgpu_distribute_work(const mgpu_context* context, uint64_t* counts,
                                          uint64_t* offsets, uint64_t total,
                                          const mgpu_split* split);

/* Kinds of barrier. */
enum { MGPU_ALL_WAIT_FOR_ALL = 0, MGPU_ALL_WAIT_FOR_ROOT = 1, MGPU_ROOT_WAITS_FOR_ALL = 2 };

/* Enqueuing. Makes streams wait for the work queued on others. The host does not wait. */
MGPU_API mgpu_status mgpu_barrier(mgpu_context* context, mgpu_stream* const* streams, uint32_t kind,
                                  uint32_t root, uint32_t device_count);

/* What a collective moves. Rows have any size and alignment. */
typedef struct mgpu_rows {
  uint32_t struct_size;
  uint32_t device_count; /* 0 means all */
  uint32_t root;         /* the device that has `whole`, or the input of a broadcast */
  uint32_t reserved;
  uint64_t row_bytes;
  uint64_t rows;          /* in all; with `counts`, their sum or 0 */
  const uint64_t* counts; /* host array of each device's rows; NULL means an even division */
  /* Scatter and gather only. If not NULL: an array on the root, with an entry for each row of the
   * parts, in order, that says which of the `indexed_rows` rows of `whole` it is. A row whose index
   * is out of range is skipped, and the next synchronisation of the root's stream reports it. */
  const uint64_t* indexes;
  uint64_t indexed_rows; /* 0 means as many as there are indexes */
} mgpu_rows;

/* Enqueuing. Deals the rows of `whole` out to the parts, first rows first. Indexes may repeat. */
MGPU_API mgpu_status mgpu_scatter(mgpu_context* context, mgpu_stream* const* streams,
                                  void* const* parts, const void* whole, const mgpu_rows* rows);

/* Enqueuing. The opposite. A row of `whole` that two indexes name gets a mixture of both rows. */
MGPU_API mgpu_status mgpu_gather(mgpu_context* context, mgpu_stream* const* streams, void* whole,
                                 void* const* parts, const mgpu_rows* rows);

/* Enqueuing. Copies all rows from the root to every device. The root's output may be NULL. */
MGPU_API mgpu_status mgpu_broadcast(mgpu_context* context, mgpu_stream* const* streams,
                                    void* const* outs, const void* in, const mgpu_rows* rows);

/* Enqueuing. Gathers the parts on every device. */
MGPU_API mgpu_status mgpu_all_gather(mgpu_context* context, mgpu_stream* const* streams,
                                     void* const* outs, void* const* parts, const mgpu_rows* rows);

/* Enqueuing. Each input is a block for each device, in order, and each output becomes the blocks
 * from each device, in order. With k devices, `counts` has k * k entries, and counts[s * k + d]
 * rows go from s to d. Without it, `rows` is a multiple of k * k, and all blocks are equal. */
MGPU_API mgpu_status mgpu_all_to_all(mgpu_context* context, mgpu_stream* const* streams,
                                     void* const* outs, void* const* ins, const mgpu_rows* rows);

#ifdef __cplusplus
}
#endif

#endif
