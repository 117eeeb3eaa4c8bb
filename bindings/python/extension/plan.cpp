#include "plan.hpp"

#include <array>

namespace mgpu::python {
namespace {

using Ring = Choice<"'cyclic', 'negacyclic'">;
using Preset = Choice<"'seal', 'lattigo', 'plonky2', 'plonky3', 'gnark', 'arkworks', 'sppark'",
                      MGPU_PRESET_SEAL>;
using OptionalIntegers = std::optional<Integers>;

Words one_for_each(const char* name, const OptionalIntegers& given, size_t primes,
                   u32 element_bytes) {
  if (!given) return {};
  const std::vector<nb::int_> values = integers_of(*given);
  require(values.size() == primes, name, " has ", values.size(), " value(s), but the plan has ",
          primes, " prime(s); give one for each.");
  return to_words(name, values, element_bytes);
}

void create_plan(Plan* plan, u32 log_n, const OptionalIntegers& moduli,
                 const std::optional<FieldName>& field, const Ring& ring,
                 std::optional<u32> element_bytes, const std::optional<Preset>& preset, bool coset,
                 const OptionalIntegers& roots, const OptionalIntegers& generators,
                 const OptionalIntegers& shifts, const Context* context) {
  require(moduli.has_value() != field.has_value(), "A plan takes either moduli or a field.");
  const std::vector<nb::int_> primes = moduli ? integers_of(*moduli) : std::vector<nb::int_>();
  const u32 named = field ? field->value("field") : 0;
  const u32 bytes = choose_element_bytes(element_bytes, named, primes);
  const size_t count = field ? 1 : primes.size();
  require(count != 0, "moduli is empty; give at least one prime.");
  const std::array words = {to_words("moduli", primes, bytes),
                            one_for_each("roots", roots, count, bytes),
                            one_for_each("generators", generators, count, bytes),
                            one_for_each("shifts", shifts, count, bytes)};
  const auto& [all_moduli, all_roots, all_generators, all_shifts] = words;
  new (plan) Plan(Context::given_or_default(context),
                  sized<mgpu_ntt_config>({.log_n = log_n,
                                          .ring = ring.value("ring"),
                                          .field = named,
                                          .moduli = data_or_null(all_moduli),
                                          .modulus_count = static_cast<u32>(count),
                                          .element_bytes = bytes,
                                          .preset = preset ? preset->value("preset") : 0,
                                          .coset = coset,
                                          .roots = data_or_null(all_roots),
                                          .generators = data_or_null(all_generators),
                                          .shifts = data_or_null(all_shifts)}));
}

// An array's axes as the three that a transform takes.
struct Layout {
  Axis element;
  Axis limb;
  Axis batch;
  bool operator==(const Layout&) const = default;
};

// A call of <mgpu/ntt.h>: the arrays, and the options that describe them.
struct Transform {
  // `b` is the second factor of a product. The inputs have `length` elements along `given_axis`.
  Transform(const Plan& plan, nb::handle a, nb::handle b, const Out& given_out, u64 length,
            int given_axis, const LimbPrimes& limb_primes)
      : call(plan.context, plan.element, b ? Spreads::kNo : Spreads::kYes),
        limbs(plan, limb_primes),
        in({&call.input("a", a)}),
        axis(checked_axis(*in.front(), given_axis, length)) {
    Shape shape = in.front()->shape();
    if (b) in.emplace_back(&call.input("b", b))->require_shape(shape);
    const Layout from = common_layout(in, [&](Operand& operand) { return arrange(operand); });
    shape[axis] = plan.n();
    out = &call.output(given_out, shape);
    const Layout to = arrange(*out);
    batch = from.batch.size;
    options = sized<mgpu_ntt_options>({.limb_count = static_cast<u32>(from.limb.size),
                                       .limb_primes = limbs.primes(),
                                       .out_element_stride = static_cast<u64>(to.element.stride),
                                       .out_limb_stride = static_cast<u64>(to.limb.stride),
                                       .out_batch_stride = static_cast<u64>(to.batch.stride),
                                       .in_element_stride = static_cast<u64>(from.element.stride),
                                       .in_limb_stride = static_cast<u64>(from.limb.stride),
                                       .in_batch_stride = static_cast<u64>(from.batch.stride)});
  }

  [[nodiscard]] size_t checked_axis(const Operand& a, int given, u64 length) const {
    const int rank = a.rank();
    const int place = given < 0 ? given + rank : given;
    if (place < 0 || place >= rank || a.axes()[place].size != length)
      a.refuse_shape(text("must have ", length, " elements along axis ", given));
    // No one stride would step through a batch that lies on both sides of the axis.
    const int last_of_batch = rank - (limbs.have_axis() ? 2 : 1);
    if (place > 0 && place < last_of_batch)
      a.refuse_shape(text("axis ", given, " must come before all axes of the batch, or after"));
    if (!limbs.have_axis()) return place;
    const u64 count = rank < 2 ? 0 : a.from_end(place == rank - 1 ? 2 : 1);
    if (count == 0 || count > limbs.most())
      a.refuse_shape(text("the last of its other axes must have 1 to ", limbs.most(), " limbs"));
    return place;
  }

  Layout arrange(Operand& operand) const {
    Axes rest = operand.axes();
    const auto take = [&](size_t place) {
      const Axis taken = rest[place];
      rest.erase(rest.begin() + place);
      return flatten({&taken, 1});
    };
    const std::optional<Axis> element = take(axis);
    const std::optional<Axis> limb = limbs.have_axis() ? take(rest.size() - 1) : Axis{1, 0};
    const std::optional<Axis> items = flatten(rest);
    if (element && limb && items) return {*element, *limb, *items};
    operand.pack();
    return arrange(operand);
  }

  void set(u32 coefficient_order, u32 evaluation_order, const Plan& plan,
           const OptionalIntegers& given_shifts) {
    options.coefficient_order = coefficient_order;
    options.evaluation_order = evaluation_order;
    shifts = one_for_each("shifts", given_shifts, plan.moduli.size(), plan.element.bytes);
    options.shifts = data_or_null(shifts);
  }

  // `plans` are the arguments that come first.
  Array run(auto on_stream, auto on_host, const auto&... plans) {
    return call.run([&](mgpu_stream* stream) {
      return call.spread()
                 ? on_host(plans..., out->data(), in.front()->data(), batch, &options)
                 : on_stream(plans..., stream, out->data(), in.front()->data(), batch, &options);
    });
  }

  Call call;
  Limbs limbs;
  std::vector<Operand*> in;
  size_t axis;
  Operand* out;
  u64 batch;
  Words shifts;
  mgpu_ntt_options options;
};

Array forward(const Plan& plan, const Array& a, u32 log_blowup, const Out& out, int axis,
              const Order& coefficient_order, const Order& evaluation_order,
              const OptionalIntegers& shifts, const LimbPrimes& limb_primes) {
  require(log_blowup <= plan.info.log_n, "log_blowup is ", log_blowup,
          ", but can be at most the plan's log_n, ", plan.info.log_n, ".");
  Transform transform(plan, a, {}, out, plan.n() >> log_blowup, axis, limb_primes);
  transform.set(coefficient_order.value("coefficient_order"),
                evaluation_order.value("evaluation_order"), plan, shifts);
  transform.options.log_blowup = log_blowup;
  return transform.run(mgpu_ntt_forward, mgpu_ntt_forward_host, plan);
}

Array inverse(const Plan& plan, const Array& a, bool unscaled, const Out& out, int axis,
              const Order& coefficient_order, const Order& evaluation_order,
              const OptionalIntegers& shifts, const LimbPrimes& limb_primes) {
  Transform transform(plan, a, {}, out, plan.n(), axis, limb_primes);
  transform.set(coefficient_order.value("coefficient_order"),
                evaluation_order.value("evaluation_order"), plan, shifts);
  transform.options.flags = flag_if(unscaled, MGPU_NTT_UNSCALED);
  return transform.run(mgpu_ntt_inverse, mgpu_ntt_inverse_host, plan);
}

Array extend(const Plan& plan, const Array& a, const Plan& source, const Out& out, int axis,
             const Order& in_order, const Order& out_order, const OptionalIntegers& shifts,
             const LimbPrimes& limb_primes) {
  Transform transform(plan, a, {}, out, source.n(), axis, limb_primes);
  transform.set(in_order.value("in_order"), out_order.value("out_order"), plan, shifts);
  return transform.run(mgpu_ntt_extend, mgpu_ntt_extend_host, plan, source);
}

Array ring_product(const Plan& plan, const Array& a, const AnyArray& b, const Out& out, int axis,
                   bool montgomery, const LimbPrimes& limb_primes) {
  Transform product(plan, a, b, out, plan.n(), axis, limb_primes);
  product.options.flags = flag_if(montgomery, MGPU_NTT_MONTGOMERY);
  return product.call.run([&](mgpu_stream* stream) {
    return mgpu_ntt_multiply(plan, stream, product.out->data(), product.in[0]->data(),
                             product.in[1]->data(), product.batch, &product.options);
  });
}

Words find_primes(u32 count, u32 bits, u32 log_n) {
  // The library refuses a count that is too large before it writes, so only the system holds this.
  const auto primes = std::make_unique_for_overwrite<u64[]>(count);
  ensure(unlocked([&] { return mgpu_find_primes(primes.get(), count, bits, log_n); }));
  return {primes.get(), primes.get() + count};
}

mgpu_ntt_plan_info info_of(const mgpu_ntt_plan* plan) {
  auto info = sized<mgpu_ntt_plan_info>();
  ensure(mgpu_ntt_plan_get_info(plan, &info));
  return info;
}

}  // namespace

Plan::Plan(const Context& context, const mgpu_ntt_config& config)
    : Owner(own([&](auto out) { return mgpu_ntt_plan_create(context, &config, out); },
                mgpu_ntt_plan_destroy)),
      context(context),
      info(info_of(get())),
      moduli(from_words(info.moduli, info.modulus_count, info.element_bytes)),
      element(Element::of(info.element_bytes, moduli)) {}

u32 choose_element_bytes(std::optional<u32> given, u32 field, const std::vector<nb::int_>& moduli) {
  if (given.value_or(0) != 0) return *given;
  const auto is_wide = [](const nb::int_& q) { return bit_length(q) > 64; };
  return field >= MGPU_FIELD_BN254 || std::ranges::any_of(moduli, is_wide) ? kWideBytes : 0;
}

Limbs::Limbs(const Plan& plan, const LimbPrimes& chosen)
    : chosen_(chosen.value_or(std::vector<u32>())),
      most_(chosen ? chosen->size() : plan.moduli.size()) {
  require(most_ != 0, "limb_primes is empty; list the index of each limb's prime.");
  for (const u32 index : chosen_) {
    require(index < plan.moduli.size(), "limb_primes has ", index, ", but the plan has ",
            plan.moduli.size(), " prime(s).");
  }
}

void bind_plan(nb::module_& module) {
  const auto out = "out"_a = nb::none();
  const auto axis = "axis"_a = -1;
  const auto coefficient_order = "coefficient_order"_a = "natural";
  const auto evaluation_order = "evaluation_order"_a = "bit_reversed";
  const auto shifts = "shifts"_a = nb::none();
  const auto limb_primes = "limb_primes"_a = nb::none();
  const auto listing = [](const u64* mgpu_ntt_plan_info::* words) {
    return [words](const Plan& plan) {
      return from_words(plan.info.*words, plan.moduli.size(), plan.element.bytes);
    };
  };

  module.def("find_primes", find_primes, "count"_a, "bits"_a, "log_n"_a,
             "The `count` largest primes of `bits` bits with a negacyclic transform of 2^log_n.");

  nb::class_<Plan>(module, "Plan", R"(Transforms of N = 2^log_n points, modulo one prime or several.

The forward transform evaluates a polynomial at `shift * root^i` if the ring is cyclic, or at
`shift * root^(2i + 1)` if it is negacyclic. Inputs may be up to 4q; outputs are below q.

An array is (..., N) for one prime, and (..., L, N) for several, where its limbs have the first L
primes. All other axes are a batch. Every method takes:

- `out`, an array for the result, which may be the input if it has the same shape;
- `axis`, which has the N elements; the limbs are then on the last of the others;
- `limb_primes`, the index of each limb's prime.)")
      .def("__init__", create_plan, "log_n"_a, "moduli"_a = nb::none(), nb::kw_only(),
           "field"_a = nb::none(), "ring"_a = "cyclic", "element_bytes"_a = nb::none(),
           "preset"_a = nb::none(), "coset"_a = false, "roots"_a = nb::none(),
           "generators"_a = nb::none(), shifts, "context"_a = nb::none(),
           R"(Checks the primes, and puts the tables on every device.

Give `moduli`, which is a prime or a list of them, or name a `field`. `element_bytes` is 4, 8 or 32;
the default is the named field's, else 8, or 32 for a prime above 2^64. `preset` names the library
whose roots and shifts to use, and `coset` asks for that shift. `roots`, `generators` and `shifts`
override it, with a value for each prime. A prime above 2^64 needs its generator or its root.)")
      .def_ro("context", &Plan::context, "The one that it runs on.")
      .def_prop_ro(
          "log_n", [](const Plan& plan) { return plan.info.log_n; }, "The logarithm of N.")
      .def_prop_ro(
          "element_bytes", [](const Plan& plan) { return plan.element.bytes; }, "4, 8 or 32.")
      .def_prop_ro("moduli", listing(&mgpu_ntt_plan_info::moduli), "The primes.")
      .def_prop_ro("roots", listing(&mgpu_ntt_plan_info::roots), "The root of each prime.")
      .def_prop_ro("shifts", listing(&mgpu_ntt_plan_info::shifts), "The shift of each prime.")
      .def("forward", forward, "a"_a, nb::kw_only(), "log_blowup"_a = 0, out, axis,
           coefficient_order, evaluation_order, shifts, limb_primes,
           R"(From coefficients to evaluations.

`a` has N >> log_blowup coefficients, and the rest are zero. `shifts` replace the plan's.)")
      .def("inverse", inverse, "a"_a, nb::kw_only(), "unscaled"_a = false, out, axis,
           coefficient_order, evaluation_order, shifts, limb_primes,
           "From evaluations to coefficients. `unscaled` leaves out the factor 1/N.")
      .def("extend", extend, "a"_a, "source"_a, nb::kw_only(), out, axis, "in_order"_a = "natural",
           "out_order"_a = "bit_reversed", shifts, limb_primes,
           R"(Low-degree extension: from the values at `source`'s points to those at this plan's.

`source` has the same primes and context, and at most as many points.)")
      .def("multiply", ring_product, "a"_a, "b"_a, nb::kw_only(), out, axis, "montgomery"_a = false,
           limb_primes,
           R"(The products in the plan's ring of polynomials, given by their coefficients.

With `montgomery`, factors and products are times 2^(8 * element_bytes).)");
}

}  // namespace mgpu::python
