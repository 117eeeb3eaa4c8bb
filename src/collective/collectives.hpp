// Scatter, gather and their relatives. Each is enqueuing, runs after the work queued on all of the
// streams and before their later work, and takes arguments that have been checked. Arrays have an
// entry for each stream.
#pragma once

#include <span>
#include <vector>

#include "collective/transport.hpp"

namespace mgpu {

using Pointers = std::span<void* const>;

// Rows divided among the members: member m has those from offsets[m] up to offsets[m + 1].
struct RowSplit {
  u64 row_bytes;
  std::vector<u64> offsets;

  [[nodiscard]] u64 rows(u64 member) const { return offsets[member + 1] - offsets[member]; }
  [[nodiscard]] u64 bytes(u64 member) const { return rows(member) * row_bytes; }
  [[nodiscard]] u64 start(u64 member) const { return offsets[member] * row_bytes; }
};

// Row i of the parts, taken in order, is row indexes[i] of the whole, which has `limit` rows.
struct RowIndexes {
  const u64* indexes;  // on the root
  u64 limit;
};

void scatter(Transport& transport, Streams streams, Pointers parts, const void* whole, u32 root,
             const RowSplit& split);
void gather(Transport& transport, Streams streams, void* whole, Pointers parts, u32 root,
            const RowSplit& split);
// The root's output may be null.
void broadcast(Transport& transport, Streams streams, Pointers outs, const void* in, u32 root,
               u64 bytes);
void all_gather(Transport& transport, Streams streams, Pointers outs, Pointers parts,
                const RowSplit& split);
// With k members, block s * k + d of `blocks` goes from s to d.
void all_to_all(Transport& transport, Streams streams, Pointers outs, Pointers ins,
                const RowSplit& blocks);

// Among the devices of one context.
void scatter_indexed(Streams streams, Pointers parts, const void* whole, u32 root,
                     const RowSplit& split, const RowIndexes& indexes);
void gather_indexed(Streams streams, void* whole, Pointers parts, u32 root, const RowSplit& split,
                    const RowIndexes& indexes);

// `pointer` plus `bytes`. A pointer that is ignored may be null, and stays so.
template <class Void>
Void* advance(Void* pointer, u64 bytes) {
  using Byte = std::conditional_t<std::is_const_v<Void>, const char, char>;
  return pointer != nullptr ? static_cast<Byte*>(pointer) + bytes : nullptr;
}

}  // namespace mgpu
