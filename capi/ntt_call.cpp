#include "capi/ntt_call.hpp"

#include <array>

#include "capi/structs.hpp"
#include "runtime/memory.hpp"

namespace mgpu::capi {
namespace {

constexpr u64 kMaxListedLimbs = u64{1} << 24;

void check_options(const Domain& domain, u32 operation, const mgpu_ntt_options& options) {
  require_flags(options.flags, MGPU_NTT_LIMB_POINTERS | MGPU_NTT_MONTGOMERY | MGPU_NTT_UNSCALED,
                "options->flags");
  require(operation <= MGPU_OP_INVERSE || (options.flags & MGPU_NTT_UNSCALED) == 0,
          "MGPU_NTT_UNSCALED is set, but only mgpu_ntt_inverse can leave out 1/N.");
  require(std::max(options.coefficient_order, options.evaluation_order) <= MGPU_ORDER_BIT_REVERSED,
          "coefficient_order is ", options.coefficient_order, " and evaluation_order is ",
          options.evaluation_order,
          ", but each must be natural or bit-reversed; only a distributed plan goes by class.");
  require(options.log_blowup <= domain.log_n, "log_blowup is ", options.log_blowup,
          ", but can be at most the plan's log_n, ", domain.log_n, ".");
  require(options.log_blowup == 0 || operation == MGPU_OP_FORWARD || operation == MGPU_OP_EXTEND,
          "log_blowup is ", options.log_blowup,
          ", but only a forward transform can extend; leave it 0.");
  if (options.shifts == nullptr) return;
  require(operation != MGPU_OP_MULTIPLY,
          "options->shifts is given, but a product is in the plan's own ring; leave it NULL.");
  for (u32 i = 0; i < domain.primes.size(); ++i) {
    const Uint256 shift = domain.entry(options.shifts, i);
    require(shift != widen(0) && shift < domain.primes[i].q, "options->shifts[", i, "] is ", shift,
            ", but must be nonzero and below its prime, ", domain.primes[i].q, ".");
  }
}

struct Axis {
  u64 stride;
  u64 count;
};

std::array<Axis, 3> axes_of(const ntt::Operand& x) {
  return {{{x.strides.element, pow2(x.shape.log_length)},
           {x.limb_stride, x.scattered() ? 1 : x.shape.limbs},
           {x.strides.batch, x.shape.batch}}};
}

}  // namespace

std::vector<u32> chosen_primes(const Domain& domain, u32 limb_count, const u32* limb_primes,
                               u64 polynomials) {
  const u64 known = domain.primes.size();
  require(limb_primes != nullptr || limb_count <= known, "limb_count is ", limb_count,
          ", but the plan has ", known, " primes.");
  require(limb_primes == nullptr || limb_count != 0,
          "limb_count is 0, but limb_primes is given; set it to that array's length.");
  const u64 limbs = limb_count != 0 ? limb_count : known;
  const u64 listed = checked_product("the batch", polynomials, limbs);
  require(listed <= kMaxListedLimbs, "The call lists ", listed, " limbs, but the limit is ",
          kMaxListedLimbs, "; split the batch.");
  std::vector<u32> primes(listed);
  for (u64 i = 0; i < listed; ++i) {
    primes[i] = limb_primes != nullptr ? limb_primes[i % limbs] : i % limbs;
    require(primes[i] < known, "limb_primes[", i, "] is ", primes[i], ", but the plan has ", known,
            " primes.");
  }
  return primes;
}

NttCall::NttCall(const NttPlan& plan, Stream* stream, u32 operation, u64 batch,
                 const mgpu_ntt_options* options)
    : plan_(plan),
      stream_(stream),
      operation_(operation),
      given_(read_optional_struct(options, "options")),
      limb_count_(given_.limb_count != 0 ? given_.limb_count : plan.domain().primes.size()),
      batch_(scattered() ? std::min<u64>(batch, 1) : batch) {
  check_options(plan.domain(), operation, given_);
  primes_ =
      chosen_primes(plan.domain(), given_.limb_count, given_.limb_primes, scattered() ? batch : 1);
}

ntt::Options NttCall::options() const {
  Scaling scaling = (given_.flags & MGPU_NTT_UNSCALED) != 0 ? Scaling::kNone : Scaling::kPlain;
  if (operation_ == MGPU_OP_MULTIPLY) {
    scaling =
        (given_.flags & MGPU_NTT_MONTGOMERY) != 0 ? Scaling::kMontgomeryProduct : Scaling::kProduct;
  }
  return {given_.coefficient_order == MGPU_ORDER_BIT_REVERSED,
          given_.evaluation_order == MGPU_ORDER_NATURAL, scaling, given_.workspace, given_.shifts};
}

ntt::Shape NttCall::checked_shape(u32 log_length) const {
  const u32 element_bytes = plan_.domain().element_bytes;
  checked_product("the batch", checked_product("the batch", batch_, primes_.size()),
                  pow2(log_length) * element_bytes);
  return {element_bytes, log_length, primes_.size(), batch_};
}

ntt::Operand NttCall::locate(const char* name, const void* data, u32 log_length, u64 element,
                             u64 limb, u64 batch) const {
  if (element == 0) element = 1;
  if (limb == 0) limb = checked_product("a limb", element, pow2(log_length));
  if (batch == 0) batch = checked_product("a polynomial", limb, limb_count_);
  const ntt::Shape shape = checked_shape(log_length);
  const u64 span = checked_product(name, element, pow2(log_length) - 1) +
                   checked_product(name, limb, scattered() ? 0 : limb_count_ - 1) +
                   checked_product(name, batch, batch_ - 1) + 1;
  const u64 extent = checked_product(name, span, shape.element_bytes);
  require(data != nullptr || stream_ != nullptr, name, " is NULL; give memory of the host.");
  check_data_pointer(name, data, shape.element_bytes);
  if (!scattered()) {
    check_memory(name, data, extent);
    return ntt::Operand::strided(data, shape, {element, batch}, limb);
  }
  const auto* pointers = static_cast<std::byte* const*>(data);
  for (const std::byte* pointer : std::span(pointers, shape.limbs)) {
    check_data_pointer("A limb's pointer", pointer, shape.element_bytes);
    check_memory(name, pointer, extent);
  }
  return {shape, {element, batch}, 0, {pointers, pointers + shape.limbs}};
}

void NttCall::check_memory(const char* name, const void* start, u64 bytes) const {
  if (stream_ != nullptr) {
    require_device_span(stream_->device(), start, bytes, name);
    require(given_.workspace == nullptr ||
                !overlap(start, bytes, given_.workspace, given_.workspace_bytes),
            "workspace overlaps ", name, "; it must be apart from all data.");
    return;
  }
  Context& context = *plan_.context();
  for (u32 g = 0; g < context.device_count(); ++g) {
    const Device& device = context.device(g);
    require(device.properties().kind == DeviceKind::kCpu ||
                device.resources().allocations().bytes_from(start) == 0,
            name, " is in the memory of device ", g, ", but must be in that of the host.");
  }
  require_pinned_room(context, start, bytes, name);
}

ntt::Operand NttCall::output(void* out) const {
  ntt::Operand operand = locate("out", out, plan_.domain().log_n, given_.out_element_stride,
                                given_.out_limb_stride, given_.out_batch_stride);
  std::array<Axis, 3> nested = axes_of(operand);
  std::ranges::sort(nested, {}, &Axis::stride);
  u64 span = 1;
  for (const Axis& axis : nested) {
    require(axis.count == 1 || axis.stride >= span, "The output's strides are ",
            operand.strides.element, " for elements, ", operand.limb_stride, " for limbs and ",
            operand.strides.batch,
            " for the batch, which overlap; each must step past all that the smaller ones span.");
    span += axis.stride * (axis.count - 1);
  }
  if (!scattered()) return operand;
  if (const auto clash = find_overlap(operand, operand, true)) {
    fail(MGPU_ERROR_INVALID_ARGUMENT, "Pointers ", clash->first, " and ", clash->second,
         " of out lead to limbs that overlap; give each its own memory.");
  }
  return operand;
}

ntt::Operand NttCall::input(const char* name, const void* in, u32 log_blowup,
                            const ntt::Operand* out) const {
  ntt::Operand operand =
      locate(name, in, plan_.domain().log_n - log_blowup, given_.in_element_stride,
             given_.in_limb_stride, given_.in_batch_stride);
  if (out == nullptr || log_blowup > 0) return operand;
  const bool same_steps = out->strides.element == operand.strides.element &&
                          (batch_ == 1 || out->strides.batch == operand.strides.batch);
  require((same_steps && out->limbs == operand.limbs) ||
              !find_overlap(*out, operand, same_steps && scattered()),
          "out overlaps ", name,
          "; it must be the same memory with the same strides, or apart from it.");
  return operand;
}

u32 NttCall::blowup_from(const NttPlan& source) const {
  const Domain& to = plan_.domain();
  const Domain& from = source.domain();
  require(source.context() == plan_.context(), "source and plan belong to different contexts.");
  require(from.element_bytes == to.element_bytes && from.moduli == to.moduli,
          "source and plan differ in their primes or element size; an extension keeps both.");
  require(from.log_n <= to.log_n, "source has log_n ", from.log_n, " and plan has ", to.log_n,
          ", but an extension cannot shrink; swap them.");
  const u32 log_blowup = to.log_n - from.log_n;
  require(given_.log_blowup == 0 || given_.log_blowup == log_blowup, "log_blowup is ",
          given_.log_blowup, ", but the plans' log_n differ by ", log_blowup, "; leave it 0.");
  return log_blowup;
}

ntt::Operand NttCall::input_to_extend(const void* in, u32 log_blowup,
                                      const ntt::Operand& out) const {
  ntt::Operand operand = input("in", in, log_blowup, nullptr);
  const bool in_place = !std::ranges::equal(out.limbs, operand.limbs, std::not_equal_to());
  require(in_place || !find_overlap(out, operand),
          "out overlaps in; it must start where in does, or be apart from it.");
  return operand;
}

u64 NttCall::workspace_bytes(u32 log_blowup) const {
  const ntt::Shape input = checked_shape(plan_.domain().log_n - log_blowup);
  return checked_shape(ntt::workspace_shape(plan_, input).log_length).bytes();
}

void NttCall::check_workspace(u32 log_blowup) const {
  if (given_.workspace == nullptr) return;
  const u64 bytes = workspace_bytes(log_blowup);
  require(given_.workspace_bytes >= bytes, "workspace_bytes is ", given_.workspace_bytes,
          ", but the call needs ", bytes, "; see mgpu_ntt_workspace_size.");
  check_data_pointer("workspace", given_.workspace, plan_.domain().element_bytes);
  require_device_span(stream_->device(), given_.workspace, bytes, "workspace");
}

}  // namespace mgpu::capi
