// What a card prefers among the catalogue's kernels. Each architecture has a table in tuning/.
#pragma once

#include "math/butterfly/arithmetic.hpp"

namespace mgpu::tiles {

// For one arithmetic. Lengths are in stages.
struct Preferences {
  u32 usual_rows;          // the longest that leave an SM room for several blocks
  u32 rows_after_columns;  // the best length there
  u32 small_columns;       // the best length in a small job
  u32 small_bytes_per_sm;  // what such a job is under
  u32 max_untwisted;       // log_n; larger tables would fall out of the cache
};

struct Tuning {
  u32 architecture;  // 90 for sm_90
  Preferences (*preferences)(const Arithmetic&);
  u32 usual_columns;  // longer ones leave an SM room for few blocks
  u32 max_outer_stages;
  u32 min_tensor_bytes_per_sm;  // a smaller job gains less than its matrices cost

  // A job under this size keeps to the usual rows, since longer ones would leave SMs idle.
  u64 long_row_bytes_per_sm;
  u64 cluster_bytes_per_sm;  // and one under this, to rows that fit a block

  // So few polynomials make little use of their twiddles, and count as small up to a larger size.
  u32 max_lone_batch;
  u32 lone_allowance;

  // A block that has an SM to itself prefetches for one that starts 1 / this of a wave later.
  u32 sms_per_lookahead;

  // Two passes share a launch once the data outgrows the second-level cache. The second trails the
  // first by enough that it seldom waits, and little enough that it finds the data in that cache.
  u64 min_two_pass_bytes;
  u64 two_pass_lag_bytes;
};

}  // namespace mgpu::tiles
