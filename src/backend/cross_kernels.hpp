// The kernels of a distributed transform that work across its rows, which may be on other devices.
//
// The data is a matrix of P rows. A column, stored on its own, is a line. A kernel turns rows into
// lines or back, and on the way may multiply element p of column k by c_k^p, and transform it.
#pragma once

#include <variant>

#include "backend/ntt_kernels.hpp"
#include "math/goldilocks.hpp"
#include "math/montgomery256.hpp"

namespace mgpu {

using CrossField = std::variant<Montgomery<u32>, Montgomery<u64>, Goldilocks, Montgomery<Uint256>>;

enum class Flow : u32 { kToLines, kToRows };

enum class CrossStep : u32 {
  kMove,
  kTwist,
  // All P rows. Towards lines: the twist, then a cyclic transform with bit-reversed output. Towards
  // rows: the mirror image, on lazy input.
  kTransform
};

// The most rows that a thread holds in registers, and so the largest P of CrossStep::kTransform.
MGPU_HD constexpr u32 max_cross_radix(u32 element_bytes) { return element_bytes <= 8 ? 8 : 4; }

// Where a table keeps what, counted in elements. All are in Montgomery form.
struct CrossTable {
  static constexpr u32 kScale = 0;   // a factor of every twist; 1 towards lines
  static constexpr u32 kRoots = 1;   // the first P/2 powers of the root of order P, if they fit
  static constexpr u32 kPowers = 8;  // c_k = low[k mod 2^low_bits] * high[k >> low_bits]

  const void* data;
  u32 low_bits;
};

struct CrossJob {
  static constexpr u32 kMaxRows = 32;

  // Each at `first_column`, and aligned to its element or to 16 bytes.
  void* rows[kMaxRows];  // NOLINT(*-avoid-c-arrays)
  u32 first_row;
  u32 row_count;  // a power of two
  u64 first_column;
  u64 columns;

  void* lines;  // element `first_row` of line `first_column`
  Strides line_strides;

  Flow flow;
  CrossStep step;
  CrossTable table;
};

class CrossKernels {
 public:
  virtual ~CrossKernels() = default;

  virtual void cross(Stream& stream, const CrossField& field, const CrossJob& job) const = 0;
};

}  // namespace mgpu
