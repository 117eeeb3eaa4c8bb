#include <mgpu/collective.h>

#include <algorithm>

#include "capi/arguments.hpp"
#include "capi/handles.hpp"
#include "capi/structs.hpp"
#include "collective/collectives.hpp"
#include "collective/group.hpp"
#include "collective/partition.hpp"
#include "runtime/memory.hpp"

using namespace mgpu;
using namespace mgpu::capi;

namespace {

void require_root(u32 root, u64 members) {
  require(root < members, "root is ", root, ", but only devices 0 to ", members - 1, " take part.");
}

// Which of the optional fields of mgpu_rows a collective takes.
enum class Shape { kParts, kIndexableParts, kWhole, kBlocks };

// The arguments that all collectives share, checked.
class Call {
 public:
  Call(const char* name, const mgpu_context* context, mgpu_stream* const* streams,
       const mgpu_rows* rows, Shape shape)
      : range_(name),
        context_(context_of(context)),
        rows_(read_struct(rows, "rows")),
        members_(members_of(context_, participants(context_, rows_.device_count))),
        streams_(members_.spread(streams_of(context_, streams, rows_.device_count).data())) {
    require(rows_.indexes == nullptr || !context_.group(),
            "rows->indexes is given, but indexes cannot span a group of processes.");
    require_flags(rows_.reserved, 0, "rows->reserved");
    require_root(rows_.root, members());
    require(rows_.row_bytes != 0, "rows->row_bytes is 0; a row has at least one byte.");
    require(rows_.indexes == nullptr || shape == Shape::kIndexableParts, name,
            " takes no indexes; leave rows->indexes NULL.");
    require(rows_.counts == nullptr || shape != Shape::kWhole, name,
            " takes no counts; give the size in rows->rows.");
    const u32 shares = shape == Shape::kBlocks ? members() * members() : members();
    require(shape != Shape::kBlocks || rows_.counts != nullptr || rows_.rows % shares == 0,
            "rows->rows is ", rows_.rows, ", which does not divide into ", shares,
            " equal blocks; give rows->counts.");
    split_ = {rows_.row_bytes, offsets_of(counts(shares))};
    checked_product("the rows", total_rows(), rows_.row_bytes);
  }

  [[nodiscard]] u32 members() const { return streams_.size(); }
  [[nodiscard]] u32 root() const { return rows_.root; }
  [[nodiscard]] Streams streams() const { return streams_; }
  [[nodiscard]] Transport& transport() const { return transport_of(context_); }
  [[nodiscard]] const RowSplit& split() const { return split_; }
  [[nodiscard]] u64 total_rows() const { return split_.offsets.back(); }
  [[nodiscard]] u64 total_bytes() const { return total_rows() * rows_.row_bytes; }
  [[nodiscard]] bool indexed() const { return rows_.indexes != nullptr && total_rows() != 0; }
  [[nodiscard]] RowIndexes indexes() const {
    return {rows_.indexes, rows_.indexed_rows != 0 ? rows_.indexed_rows : total_rows()};
  }

  // A pointer for each member, from a host array with one for each device.
  [[nodiscard]] std::vector<void*> pointers(void* const* array, const char* name) const {
    return members_.spread(&deref(array, name));
  }

  // Whether the member is in this process, so that its pointers mean something here.
  [[nodiscard]] bool local(u32 member) const { return members_.local(member); }

  void require_memory(u32 member, const void* pointer, u64 bytes, const char* name) const {
    if (local(member)) require_own_span(streams_[member]->device(), pointer, bytes, name);
  }

  // The memory of a scatter or a gather.
  void require_whole_and_parts(const void* whole, Pointers parts) const {
    const u64 whole_bytes =
        indexed() ? checked_product("the whole", indexes().limit, rows_.row_bytes) : total_bytes();
    require_memory(root(), whole, whole_bytes, "whole");
    if (indexed()) {
      require(reinterpret_cast<std::uintptr_t>(rows_.indexes) % alignof(u64) == 0,
              "rows->indexes is ", rows_.indexes, ", which is not aligned to 8 bytes.");
      require_memory(root(), rows_.indexes, total_rows() * sizeof(u64), "rows->indexes");
    }
    for (u32 m = 0; m < members(); ++m) {
      require_memory(m, parts[m], split_.bytes(m), "An entry of parts");
      if (!local(m) || !local(root())) continue;
      if (!indexed() && parts[m] == advance(whole, split_.start(m))) continue;
      require_apart(parts[m], split_.bytes(m), whole, whole_bytes, m);
    }
  }

  void require_indexes_outside(const void* out, u64 bytes) const {
    require(!indexed() || !overlap(out, bytes, rows_.indexes, total_rows() * sizeof(u64)),
            "rows->indexes and an output overlap; keep the indexes in memory of their own.");
  }

  static void require_apart(const void* a, u64 a_bytes, const void* b, u64 b_bytes, u32 member) {
    require(!overlap(a, a_bytes, b, b_bytes), "An input and an output overlap on device ", member,
            "; only a block that is already in its place may be both.");
  }

 private:
  [[nodiscard]] std::vector<u64> counts(u32 shares) const {
    if (rows_.counts == nullptr) return split_evenly(rows_.rows, shares);
    std::vector<u64> given(rows_.counts, rows_.counts + shares);
    u64 sum = 0;
    for (const u64 count : given) {
      require(!__builtin_add_overflow(sum, count, &sum), "The sum of rows->counts overflows.");
    }
    require(rows_.rows == 0 || rows_.rows == sum, "rows->rows is ", rows_.rows,
            ", but rows->counts adds up to ", sum, "; make it that, or 0.");
    return given;
  }

  TraceRange range_;
  const Context& context_;
  mgpu_rows rows_;
  Members members_;
  std::vector<Stream*> streams_;
  RowSplit split_{};
};

std::vector<u64> weights_of(const Context& context, const mgpu_split& split) {
  const u32 devices = participants(context, split.device_count);
  require(split.policy <= MGPU_SPLIT_WEIGHTS, "split->policy is ", split.policy,
          "; it must be MGPU_SPLIT_EVEN, MGPU_SPLIT_FREE_MEMORY or MGPU_SPLIT_WEIGHTS.");
  if (split.policy == MGPU_SPLIT_WEIGHTS) {
    return {&deref(split.weights, "split->weights"), split.weights + devices};
  }
  require(split.weights == nullptr,
          "split->weights is given, but split->policy is not MGPU_SPLIT_WEIGHTS.");
  return split.policy == MGPU_SPLIT_EVEN ? std::vector<u64>(devices, 1)
                                         : free_memory_weights(context, devices);
}

}  // namespace

mgpu_status mgpu_distribute_work(const mgpu_context* context, uint64_t* counts, uint64_t* offsets,
                                 uint64_t total, const mgpu_split* split) {
  return guarded([&] {
    const mgpu_split how = read_optional_struct(split, "split");
    require_flags(how.reserved, 0, "split->reserved");
    const std::vector<u64> shares = split_by_weight(total, weights_of(context_of(context), how),
                                                    std::max<u64>(how.granularity, 1));
    const std::vector<u64> starts = offsets_of(shares);
    std::ranges::copy(shares, &deref(counts, "counts"));
    if (offsets != nullptr) std::copy_n(starts.begin(), shares.size(), offsets);
  });
}

mgpu_status mgpu_barrier(mgpu_context* context, mgpu_stream* const* streams, uint32_t kind,
                         uint32_t root, uint32_t device_count) {
  return guarded([&] {
    const Context& own = context_of(context);
    const std::vector<Stream*> queues = streams_of(own, streams, device_count);
    const Members members = members_of(own, queues.size());
    require_root(root, members.count);
    require(kind <= MGPU_ROOT_WAITS_FOR_ALL, "kind is ", kind,
            "; it must be MGPU_ALL_WAIT_FOR_ALL, MGPU_ALL_WAIT_FOR_ROOT or "
            "MGPU_ROOT_WAITS_FOR_ALL.");
    if (kind == MGPU_ALL_WAIT_FOR_ALL || own.group()) {
      transport_of(own).barrier(members.spread(queues.data()));
    } else if (kind == MGPU_ALL_WAIT_FOR_ROOT) {
      all_wait_for(queues, *queues[root]);
    } else {
      wait_for_all(*queues[root], queues);
    }
  });
}

mgpu_status mgpu_scatter(mgpu_context* context, mgpu_stream* const* streams, void* const* parts,
                         const void* whole, const mgpu_rows* rows) {
  return guarded([&] {
    const Call call("mgpu_scatter", context, streams, rows, Shape::kIndexableParts);
    const std::vector<void*> outputs = call.pointers(parts, "parts");
    call.require_whole_and_parts(whole, outputs);
    if (call.indexed()) {
      call.require_indexes_outside(outputs[call.root()], call.split().bytes(call.root()));
      scatter_indexed(call.streams(), outputs, whole, call.root(), call.split(), call.indexes());
    } else {
      scatter(call.transport(), call.streams(), outputs, whole, call.root(), call.split());
    }
  });
}

mgpu_status mgpu_gather(mgpu_context* context, mgpu_stream* const* streams, void* whole,
                        void* const* parts, const mgpu_rows* rows) {
  return guarded([&] {
    const Call call("mgpu_gather", context, streams, rows, Shape::kIndexableParts);
    const std::vector<void*> inputs = call.pointers(parts, "parts");
    call.require_whole_and_parts(whole, inputs);
    if (call.indexed()) {
      call.require_indexes_outside(whole, call.indexes().limit * call.split().row_bytes);
      gather_indexed(call.streams(), whole, inputs, call.root(), call.split(), call.indexes());
    } else {
      gather(call.transport(), call.streams(), whole, inputs, call.root(), call.split());
    }
  });
}

mgpu_status mgpu_broadcast(mgpu_context* context, mgpu_stream* const* streams, void* const* outs,
                           const void* in, const mgpu_rows* rows) {
  return guarded([&] {
    const Call call("mgpu_broadcast", context, streams, rows, Shape::kWhole);
    const std::vector<void*> outputs = call.pointers(outs, "outs");
    const u64 bytes = call.total_bytes();
    call.require_memory(call.root(), in, bytes, "in");
    for (u32 m = 0; m < call.members(); ++m) {
      if (!call.local(m) || (m == call.root() && outputs[m] == nullptr)) continue;
      call.require_memory(m, outputs[m], bytes, "An entry of outs");
      if (call.local(call.root()) && outputs[m] != in)
        Call::require_apart(outputs[m], bytes, in, bytes, m);
    }
    broadcast(call.transport(), call.streams(), outputs, in, call.root(), bytes);
  });
}

mgpu_status mgpu_all_gather(mgpu_context* context, mgpu_stream* const* streams, void* const* outs,
                            void* const* parts, const mgpu_rows* rows) {
  return guarded([&] {
    const Call call("mgpu_all_gather", context, streams, rows, Shape::kParts);
    const std::vector<void*> outputs = call.pointers(outs, "outs");
    const std::vector<void*> inputs = call.pointers(parts, "parts");
    const RowSplit& split = call.split();
    for (u32 m = 0; m < call.members(); ++m) {
      if (!call.local(m)) continue;
      call.require_memory(m, outputs[m], call.total_bytes(), "An entry of outs");
      call.require_memory(m, inputs[m], split.bytes(m), "An entry of parts");
      if (inputs[m] == advance(outputs[m], split.start(m))) continue;
      Call::require_apart(outputs[m], call.total_bytes(), inputs[m], split.bytes(m), m);
    }
    all_gather(call.transport(), call.streams(), outputs, inputs, split);
  });
}

mgpu_status mgpu_all_to_all(mgpu_context* context, mgpu_stream* const* streams, void* const* outs,
                            void* const* ins, const mgpu_rows* rows) {
  return guarded([&] {
    const Call call("mgpu_all_to_all", context, streams, rows, Shape::kBlocks);
    const std::vector<void*> outputs = call.pointers(outs, "outs");
    const std::vector<void*> inputs = call.pointers(ins, "ins");
    const u64 members = call.members();
    for (u32 m = 0; m < members; ++m) {
      if (!call.local(m)) continue;
      u64 sent = 0;
      u64 received = 0;
      for (u32 other = 0; other < members; ++other) {
        sent += call.split().bytes(m * members + other);
        received += call.split().bytes(other * members + m);
      }
      call.require_memory(m, outputs[m], received, "An entry of outs");
      call.require_memory(m, inputs[m], sent, "An entry of ins");
      const u64 kept = call.split().bytes(m * members + m);
      if (inputs[m] == outputs[m] && sent == kept && received == kept) continue;
      Call::require_apart(outputs[m], received, inputs[m], sent, m);
    }
    all_to_all(call.transport(), call.streams(), outputs, inputs, call.split());
  });
}
