#include <mgpu/distributed.h>

#include <deque>
#include <numeric>
#include <tuple>

#include "capi/ntt.hpp"
#include "capi/ntt_call.hpp"
#include "capi/structs.hpp"
#include "ntt/batches.hpp"
#include "runtime/memory.hpp"

struct mgpu_dist_plan {
  std::shared_ptr<mgpu::Context> context;
  mgpu::dist::Plan plan;
};

using namespace mgpu;
using namespace mgpu::capi;

namespace {

constexpr u64 kMaxDistributedBatch = u64{1} << 16;

void check_distribution(const Domain& domain, const mgpu_distribution& given, u32 members) {
  require(domain.primes.size() == 1, "modulus_count is ", domain.primes.size(),
          ", but a distributed plan has one prime; give each device whole limbs instead.");
  require(given.coefficient_order <= MGPU_ORDER_BY_CLASS, "coefficient_order is ",
          given.coefficient_order, ", which is no MGPU_ORDER_*.");
  require(given.evaluation_order <= MGPU_ORDER_BIT_REVERSED, "evaluation_order is ",
          given.evaluation_order, ", but must be MGPU_ORDER_NATURAL or MGPU_ORDER_BIT_REVERSED.");
  require((given.flags & ~u32{MGPU_NTT_UNSCALED}) == 0, "distribution->flags is ", given.flags,
          ", but must be 0 or MGPU_NTT_UNSCALED.");
  require(given.log_blowup <= domain.log_n, "log_blowup is ", given.log_blowup,
          ", but can be at most log_n, ", domain.log_n, ".");
  if (given.counts == nullptr) return;
  const u64 n = pow2(domain.log_n);
  const u128 sum = std::accumulate(given.counts, given.counts + members, u128{0});
  require(sum == n, "distribution->counts adds up to ", sum < n ? "less" : "more",
          " than N, which is ", n, "; give every element to one of the ", members, " members.");
}

// A call on a batch: a transform, or an extension from `source`.
struct Request {
  u32 operation;
  const mgpu_ntt_plan* source = nullptr;

  [[nodiscard]] bool extends() const { return operation == MGPU_OP_EXTEND; }

  [[nodiscard]] u32 log_blowup(const NttCall& call) const {
    return extends() ? call.blowup_from(plan_of(source, "source")) : call.given().log_blowup;
  }
  [[nodiscard]] ntt::Operand input(const NttCall& call, const void* in,
                                   const ntt::Operand& out) const {
    return extends() ? call.input_to_extend(in, log_blowup(call), out)
                     : call.input("in", in, log_blowup(call), &out);
  }
  // Checks all but the data.
  [[nodiscard]] ntt::Task task(const NttCall& call) const {
    require(call.given().workspace == nullptr,
            "options->workspace is given, but the call runs on several devices; leave it NULL.");
    std::ignore = log_blowup(call);
    return {operation == MGPU_OP_INVERSE ? Direction::kInverse : Direction::kForward,
            extends() ? &source->plan : nullptr, call.options()};
  }
};

mgpu_status run_split(const char* name, Request request, const mgpu_ntt_plan* plan,
                      mgpu_stream* const* handles, void* const* outs, void* const* ins,
                      const u64* batches, const mgpu_ntt_options* options) {
  return traced(name, [&] {
    const NttPlan& own = plan_of(plan);
    const std::vector<Stream*> streams = streams_of(*own.context(), handles, 0);
    deref(outs, "outs");
    deref(ins, "ins");
    deref(batches, "batches");
    const ntt::Task task = request.task({own, nullptr, request.operation, 0, options});
    std::deque<NttCall> calls;
    std::vector<ntt::Share> shares;
    for (u32 g = 0; g < streams.size(); ++g) {
      if (batches[g] == 0) continue;
      const NttCall& call =
          calls.emplace_back(own, streams[g], request.operation, batches[g], options);
      const ntt::Operand out = call.output(outs[g]);
      shares.push_back({call.batch(), out, request.input(call, ins[g], out)});
      for (const ntt::Share& earlier : std::span(shares).first(shares.size() - 1)) {
        require(
            !find_overlap(out, earlier.out) && !find_overlap(out, earlier.in) &&
                !find_overlap(earlier.out, shares.back().in),
            "The data of device ", g,
            " overlaps an earlier device's, and one of them is written; give each its own memory.");
      }
    }
    ntt::transform_split(streams, task, shares);
  });
}

mgpu_status run_on_host(const char* name, Request request, const mgpu_ntt_plan* plan, void* out,
                        const void* in, u64 batch, const mgpu_ntt_options* options) {
  return traced(name, [&] {
    const NttCall call(plan_of(plan), nullptr, request.operation, batch, options);
    const ntt::Task task = request.task(call);
    if (batch == 0) return;
    const ntt::Operand to = call.output(out);
    const ntt::Operand from = request.input(call, in, to);
    require((!request.extends() && call.given().log_blowup == 0) || !may_overlap(to, from),
            "out overlaps in; an extension in host memory needs them apart.");
    ntt::transform_host(plan->plan, call.polynomial_primes(), task, to, from);
  });
}

mgpu_status run_distributed(const char* name, Direction direction, const mgpu_dist_plan* plan,
                            mgpu_stream* const* streams, void* const* outs, void* const* ins,
                            u64 batch) {
  return traced(name, [&] {
    const dist::Plan& own = checked(plan, "plan").plan;
    const u32 count = own.members().local_count;
    const std::vector<Stream*> queues = streams_of(*own.context(), streams, count);
    require(batch <= kMaxDistributedBatch, "batch is ", batch, ", but the limit is ",
            kMaxDistributedBatch, ".");
    if (batch == 0) return;
    run_on_shards(own, direction, queues, {&deref(outs, "outs"), batch * count},
                  {&deref(ins, "ins"), batch * count});
  });
}

}  // namespace

void capi::run_on_shards(const dist::Plan& plan, Direction direction, Streams streams,
                         Pointers outs, Pointers ins) {
  const dist::Layout& layout = plan.layout();
  const bool forward = direction == Direction::kForward;
  require(forward || layout.log_blowup == 0, "The plan has log_blowup ", layout.log_blowup,
          ", but only a forward transform can extend; make another plan for the inverse.");
  for (u32 device = 0; device < streams.size(); ++device) {
    const auto checked_size = [&](const dist::Blocks& blocks, const void* shard, const char* name) {
      const u64 bytes = blocks.count(plan.members().first_local + device) * layout.element_bytes;
      require_own_span(streams[device]->device(), shard, bytes, name);
      if (bytes != 0) check_data_pointer(name, shard, layout.element_bytes);
      return bytes;
    };
    Footprint written;
    Footprint read;
    for (u64 i = device; i < outs.size(); i += streams.size()) {
      const u64 in_bytes = checked_size(forward ? layout.coefficients : layout.evaluations, ins[i],
                                        "An input shard");
      const u64 out_bytes = checked_size(forward ? layout.evaluations : layout.coefficients,
                                         outs[i], "An output shard");
      const bool in_place = outs[i] == ins[i];
      written.runs.push_back({outs[i], in_place ? std::max(out_bytes, in_bytes) : out_bytes});
      read.runs.push_back({ins[i], in_place ? 0 : in_bytes});
    }
    require(!find_overlap(written, read), "The output overlaps the input on device ", device,
            "; it must start at the same address, or be apart from it.");
    require(!find_overlap(written, written, true), "Two outputs overlap on device ", device,
            "; give each transform its own shards.");
  }
  dist::transform(plan, direction, streams, outs, ins);
}

mgpu_status mgpu_ntt_forward_split(const mgpu_ntt_plan* plan, mgpu_stream* const* streams,
                                   void* const* outs, void* const* ins, const uint64_t* batches,
                                   const mgpu_ntt_options* options) {
  return run_split(__func__, {MGPU_OP_FORWARD}, plan, streams, outs, ins, batches, options);
}

mgpu_status mgpu_ntt_inverse_split(const mgpu_ntt_plan* plan, mgpu_stream* const* streams,
                                   void* const* outs, void* const* ins, const uint64_t* batches,
                                   const mgpu_ntt_options* options) {
  return run_split(__func__, {MGPU_OP_INVERSE}, plan, streams, outs, ins, batches, options);
}

mgpu_status mgpu_ntt_extend_split(const mgpu_ntt_plan* plan, const mgpu_ntt_plan* source,
                                  mgpu_stream* const* streams, void* const* outs, void* const* ins,
                                  const uint64_t* batches, const mgpu_ntt_options* options) {
  return run_split(__func__, {MGPU_OP_EXTEND, source}, plan, streams, outs, ins, batches, options);
}

mgpu_status mgpu_ntt_forward_host(const mgpu_ntt_plan* plan, void* out, const void* in,
                                  uint64_t batch, const mgpu_ntt_options* options) {
  return run_on_host(__func__, {MGPU_OP_FORWARD}, plan, out, in, batch, options);
}

mgpu_status mgpu_ntt_inverse_host(const mgpu_ntt_plan* plan, void* out, const void* in,
                                  uint64_t batch, const mgpu_ntt_options* options) {
  return run_on_host(__func__, {MGPU_OP_INVERSE}, plan, out, in, batch, options);
}

mgpu_status mgpu_ntt_extend_host(const mgpu_ntt_plan* plan, const mgpu_ntt_plan* source, void* out,
                                 const void* in, uint64_t batch, const mgpu_ntt_options* options) {
  return run_on_host(__func__, {MGPU_OP_EXTEND, source}, plan, out, in, batch, options);
}

mgpu_status mgpu_dist_plan_create(mgpu_context* context, const mgpu_ntt_config* config,
                                  const mgpu_distribution* distribution, mgpu_dist_plan** plan) {
  return traced(__func__, [&] {
    const std::shared_ptr<Context>& owner = checked(context, "context").context;
    std::unique_ptr<mgpu_dist_plan> made;
    const auto make = [&] {
      deref(plan, "plan");
      const mgpu_distribution how = read_optional_struct(distribution, "distribution");
      const Members members = members_of(*owner, participants(*owner, how.device_count));
      Domain domain = resolve_domain(read_struct(config, "config"));
      check_distribution(domain, how, members.count);
      made = std::make_unique<mgpu_dist_plan>(
          mgpu_dist_plan{owner, {owner, members, std::move(domain), how}});
      return made->plan.terms();
    };
    if (owner->group()) {
      owner->group()->agree(make);
    } else {
      make();
    }
    *plan = made.release();
  });
}

void mgpu_dist_plan_destroy(mgpu_dist_plan* plan) { destroy(plan); }

mgpu_status mgpu_dist_plan_get_shard(const mgpu_dist_plan* plan, mgpu_shard* shard,
                                     uint32_t member) {
  return guarded([&] {
    const dist::Plan& own = checked(plan, "plan").plan;
    const dist::Layout& layout = own.layout();
    require(member < own.members().count, "member is ", member, ", but the plan has ",
            own.members().count, " member(s), counted from 0.");
    write_struct(shard,
                 {.members = own.members().count,
                  .classes = layout.rows(),
                  .first_class = layout.slots.first(member),
                  .class_count = layout.slots.count(member),
                  .coefficient_offset = layout.coefficients.first(member),
                  .coefficient_count = layout.coefficients.count(member),
                  .evaluation_offset = layout.evaluations.first(member),
                  .evaluation_count = layout.evaluations.count(member),
                  .scratch_bytes = own.scratch(member).total()},
                 "shard");
  });
}

mgpu_status mgpu_dist_forward(const mgpu_dist_plan* plan, mgpu_stream* const* streams,
                              void* const* outs, void* const* ins) {
  return run_distributed(__func__, Direction::kForward, plan, streams, outs, ins, 1);
}

mgpu_status mgpu_dist_inverse(const mgpu_dist_plan* plan, mgpu_stream* const* streams,
                              void* const* outs, void* const* ins) {
  return run_distributed(__func__, Direction::kInverse, plan, streams, outs, ins, 1);
}

mgpu_status mgpu_dist_forward_batch(const mgpu_dist_plan* plan, mgpu_stream* const* streams,
                                    void* const* outs, void* const* ins, uint64_t batch) {
  return run_distributed(__func__, Direction::kForward, plan, streams, outs, ins, batch);
}

mgpu_status mgpu_dist_inverse_batch(const mgpu_dist_plan* plan, mgpu_stream* const* streams,
                                    void* const* outs, void* const* ins, uint64_t batch) {
  return run_distributed(__func__, Direction::kInverse, plan, streams, outs, ins, batch);
}
