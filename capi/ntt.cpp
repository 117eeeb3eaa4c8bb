#include "capi/ntt.hpp"

#include <mgpu/ntt.h>

#include <algorithm>

#include "capi/ntt_call.hpp"
#include "capi/structs.hpp"
#include "math/primes.hpp"
#include "runtime/memory.hpp"

using namespace mgpu;
using namespace mgpu::capi;

namespace {

template <class Body>
mgpu_status run_on_plan(const char* name, u32 operation, const mgpu_ntt_plan* plan,
                        mgpu_stream* stream, u64 batch, const mgpu_ntt_options* options,
                        const Body& body) {
  return traced(name, [&] {
    const NttPlan& own = plan_of(plan);
    body(NttCall(own, &stream_of(*own.context(), stream), operation, batch, options));
  });
}

mgpu_status run_transform(const char* name, Direction direction, const mgpu_ntt_plan* plan,
                          mgpu_stream* stream, void* out, const void* in, u64 batch,
                          const mgpu_ntt_options* options) {
  return run_on_plan(name, operation_of(direction), plan, stream, batch, options,
                     [&](const NttCall& call) {
                       if (batch == 0) return;
                       const ntt::Operand to = call.output(out);
                       const ntt::Operand from = call.input("in", in, call.given().log_blowup, &to);
                       if (ntt::needs_workspace(plan->plan, to, from, call.options()))
                         call.check_workspace(call.given().log_blowup);
                       ntt::transform(call.batch(), direction, to, from, call.options());
                     });
}

// Checks the arguments of a move of `count` elements. False if there are none.
bool check_move(Stream& stream, void* out, const void* in, u32 element_bytes, u64 count,
                bool may_be_in_place) {
  check_element_bytes(element_bytes);
  const u64 bytes = checked_product("the data", count, element_bytes);
  if (bytes == 0) return false;
  check_data_pointer("out", out, element_bytes);
  check_data_pointer("in", in, element_bytes);
  require_device_span(stream.device(), out, bytes, "out");
  require_device_span(stream.device(), in, bytes, "in");
  require((may_be_in_place && out == in) || !overlap(out, bytes, in, bytes),
          "out overlaps in; it must be ", may_be_in_place ? "the same memory, or " : "",
          "apart from it.");
  return true;
}

}  // namespace

mgpu_status mgpu_ntt_plan_create(mgpu_context* context, const mgpu_ntt_config* config,
                                 mgpu_ntt_plan** plan) {
  return traced(__func__, [&] {
    const std::shared_ptr<Context>& owner = checked(context, "context").context;
    mgpu_ntt_plan*& result = deref(plan, "plan");
    result = new mgpu_ntt_plan{owner, {owner, resolve_domain(read_struct(config, "config"))}};
  });
}

void mgpu_ntt_plan_destroy(mgpu_ntt_plan* plan) { destroy(plan); }

mgpu_status mgpu_ntt_plan_get_info(const mgpu_ntt_plan* plan, mgpu_ntt_plan_info* info) {
  return guarded([&] {
    const Domain& domain = plan_of(plan).domain();
    write_struct(info,
                 {.log_n = domain.log_n,
                  .ring = domain.ring,
                  .element_bytes = domain.element_bytes,
                  .modulus_count = static_cast<u32>(domain.primes.size()),
                  .table_bytes = plan->plan.table_bytes(),
                  .moduli = domain.moduli.data(),
                  .roots = domain.roots.data(),
                  .shifts = domain.shifts.data()},
                 "info");
  });
}

mgpu_status mgpu_ntt_forward(const mgpu_ntt_plan* plan, mgpu_stream* stream, void* out,
                             const void* in, uint64_t batch, const mgpu_ntt_options* options) {
  return run_transform(__func__, Direction::kForward, plan, stream, out, in, batch, options);
}

mgpu_status mgpu_ntt_inverse(const mgpu_ntt_plan* plan, mgpu_stream* stream, void* out,
                             const void* in, uint64_t batch, const mgpu_ntt_options* options) {
  return run_transform(__func__, Direction::kInverse, plan, stream, out, in, batch, options);
}

mgpu_status mgpu_ntt_extend(const mgpu_ntt_plan* plan, const mgpu_ntt_plan* source,
                            mgpu_stream* stream, void* out, const void* in, uint64_t batch,
                            const mgpu_ntt_options* options) {
  const auto extend = [&](const NttCall& call) {
    const u32 log_blowup = call.blowup_from(plan_of(source, "source"));
    if (batch == 0) return;
    const ntt::Operand to = call.output(out);
    const ntt::Operand from = call.input_to_extend(in, log_blowup, to);
    call.check_workspace(log_blowup);
    ntt::extend(call.batch(), source->plan, to, from, call.options());
  };
  return run_on_plan(__func__, MGPU_OP_EXTEND, plan, stream, batch, options, extend);
}

mgpu_status mgpu_ntt_multiply(const mgpu_ntt_plan* plan, mgpu_stream* stream, void* out,
                              const void* a, const void* b, uint64_t batch,
                              const mgpu_ntt_options* options) {
  const auto multiply = [&](const NttCall& call) {
    if (batch == 0) return;
    const ntt::Operand product = call.output(out);
    const ntt::Operand first = call.input("a", a, 0, &product);
    const ntt::Operand second = call.input("b", b, 0, &product);
    if (first.limbs != second.limbs) call.check_workspace(0);
    ntt::multiply(call.batch(), product, first, second, call.options());
  };
  return run_on_plan(__func__, MGPU_OP_MULTIPLY, plan, stream, batch, options, multiply);
}

mgpu_status mgpu_ntt_workspace_size(const mgpu_ntt_plan* plan, uint64_t* bytes, uint32_t operation,
                                    uint64_t batch, const mgpu_ntt_options* options) {
  return guarded([&] {
    require(operation <= MGPU_OP_MULTIPLY, "operation is ", operation,
            ", but must be MGPU_OP_FORWARD, _INVERSE, _EXTEND or _MULTIPLY.");
    const NttCall call(plan_of(plan), nullptr, operation, batch, options);
    const u32 log_blowup = call.given().log_blowup;
    const bool needed = operation >= MGPU_OP_EXTEND || log_blowup > 0;
    deref(bytes, "bytes") = needed ? call.workspace_bytes(log_blowup) : 0;
  });
}

mgpu_status mgpu_find_primes(uint64_t* primes, uint32_t count, uint32_t bits, uint32_t log_n) {
  return guarded([&] {
    require(bits >= 2 && bits <= 64, "bits is ", bits, ", but must be 2 to 64.");
    require(log_n <= kMaxLogN, "log_n is ", log_n, ", but the limit is ", kMaxLogN, ".");
    require(count <= kMaxModuli, "count is ", count, ", but the limit is ", kMaxModuli, ".");
    if (count == 0) return;
    uint64_t* first = &deref(primes, "primes");
    const std::vector<u64> found = largest_primes(count, bits, log_n + 1);
    require(found.size() == count, "count is ", count, ", but only ", found.size(), " primes of ",
            bits, " bits are 1 modulo 2^", log_n + 1, "; ask for more bits or fewer primes.");
    std::ranges::copy(found, first);
  });
}

mgpu_status mgpu_bit_reverse(mgpu_stream* stream, void* out, const void* in, uint32_t element_bytes,
                             uint32_t log_n, uint64_t batch) {
  return guarded([&] {
    Stream& own = stream_of(stream);
    require(log_n <= kMaxLogN, "log_n is ", log_n, ", but the limit is ", kMaxLogN, ".");
    const u64 count = checked_product("the batch", batch, pow2(log_n));
    if (!check_move(own, out, in, element_bytes, count, true)) return;
    const Strides packed = {1, pow2(log_n)};
    own.device().kernels.ntt->permute(own,
                                      {out, in, element_bytes, log_n, batch, packed, packed, true});
  });
}

mgpu_status mgpu_transpose(mgpu_stream* stream, void* out, const void* in, uint32_t element_bytes,
                           uint64_t rows, uint64_t columns) {
  return guarded([&] {
    Stream& own = stream_of(stream);
    const u64 count = checked_product("the matrix", rows, columns);
    if (!check_move(own, out, in, element_bytes, count, false)) return;
    own.device().kernels.ntt->transpose(own, {out, in, element_bytes, rows, columns});
  });
}
