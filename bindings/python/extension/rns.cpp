// <mgpu/rns.h>, but for key switching.
#include "plan.hpp"

namespace mgpu::python {
namespace {

struct Rns {
  Rns(const Plan& plan, bool ntt_form, bool montgomery, const LimbPrimes& limb_primes)
      : plan(plan),
        limbs(plan, limb_primes),
        flags(flag_if(ntt_form, MGPU_RNS_NTT_FORM) | flag_if(montgomery, MGPU_RNS_MONTGOMERY)) {}

  Plan plan;
  Limbs limbs;
  u32 flags;
};

// The first operand of a call, and the options that describe it and those that follow.
struct RnsCall : Call {
  RnsCall(const Rns& rns, const char* name, nb::handle given, u32 alignment = 1)
      : Call(rns.plan.context, rns.plan.element),
        rns(rns),
        alignment(alignment),
        rank(rns.limbs.have_axis() ? 2 : 1),
        a(input(name, given)) {
    const u64 n = rns.plan.n();
    rank == 2 ? a.require_items({{1, rns.limbs.most()}, n}) : a.require_items({n});
    batch = a.count(rank);
    options =
        sized<mgpu_rns_options>({.flags = rns.flags,
                                 .limb_count = rank == 2 ? static_cast<u32>(a.from_end(2)) : 1,
                                 .limb_primes = rns.limbs.primes(),
                                 .a_stride = stride_of(a)});
  }

  u64 stride_of(Operand& operand) const { return operand.item_stride(rank, alignment); }

  // The other factors or terms: all like `a`, or all one polynomial.
  void take_seconds(const std::vector<Operand*>& seconds) {
    const Operand& first = *seconds.front();
    const bool broadcast = first.rank() >= rank && first.count(rank) == 1;
    const Shape shape = a.shape();
    const Shape wanted = broadcast ? first.shape(rank, {shape.end() - rank, shape.end()}) : shape;
    for (const Operand* b : seconds) b->require_shape(wanted);
    options.flags |= flag_if(broadcast, MGPU_RNS_BROADCAST);
    options.b_stride = common_layout(seconds, [&](Operand& b) { return stride_of(b); });
  }

  // With as many limbs as `a`, or with `limbs`.
  Operand& result(const Out& given, bool accumulates = false, std::optional<u64> limbs = {}) {
    const bool resized = limbs && rank == 2;
    Operand& out =
        output(given, resized ? a.shape(2, {*limbs, rns.plan.n()}) : a.shape(), accumulates);
    options.out_stride = stride_of(out);
    return out;
  }

  // The residues under each limb's prime of an integer, or of one for each limb.
  [[nodiscard]] Words residues(nb::handle scalar) const {
    const std::vector<nb::int_> given = integers_of(scalar);
    const bool each = is_list(scalar);
    require(!each || given.size() == options.limb_count, "A scalar has ", given.size(),
            " values, but the polynomials have ", options.limb_count,
            " limb(s); give one integer, or one for each.");
    std::vector<nb::int_> values;
    for (u32 limb = 0; limb < options.limb_count; ++limb)
      values.push_back(residue_of(given[each ? limb : 0], rns.plan.moduli[rns.limbs.prime(limb)]));
    return to_words("scalar", values, rns.plan.element.bytes);
  }

  // Calls function(plan, stream, out, a, more..., batch, options).
  Array apply(auto function, const Operand& out, auto... more) {
    return run([&](mgpu_stream* stream) {
      return function(rns.plan, stream, out.words(), a.words(), more..., batch, &options);
    });
  }

  const Rns& rns;
  u32 alignment;
  size_t rank;  // of a polynomial
  Operand& a;
  u64 batch;
  mgpu_rns_options options;
};

Array combine_polynomials(decltype(mgpu_rns_add) function, const Rns& rns, const Array& a,
                          const AnyArray& b, const Out& given_out, bool accumulates) {
  RnsCall call(rns, "a", a);
  Operand& second = call.input("b", b);
  call.take_seconds({&second});
  const Operand& out = call.result(given_out, accumulates);
  return call.run([&](mgpu_stream* stream) {
    return function(rns.plan, stream, out.data(), call.a.data(), second.data(), call.batch,
                    &call.options);
  });
}

template <auto kFunction>
Array with_polynomial(const Rns& rns, const Array& a, const AnyArray& b, const Out& out) {
  return combine_polynomials(kFunction, rns, a, b, out, false);
}

Array pointwise_product(const Rns& rns, const Array& a, const AnyArray& b, const Out& out,
                        bool accumulate) {
  return combine_polynomials(accumulate ? mgpu_rns_multiply_accumulate : mgpu_rns_multiply, rns, a,
                             b, out, accumulate);
}

template <auto kFunction>
Array with_scalar(const Rns& rns, const Array& a, const Integers& scalar, const Out& out) {
  RnsCall call(rns, "a", a);
  const Words scalars = call.residues(scalar);
  return call.apply(kFunction, call.result(out), scalars.data());
}

Array negate(const Rns& rns, const Array& a, const Out& out) {
  RnsCall call(rns, "a", a);
  return call.apply(mgpu_rns_negate, call.result(out));
}

Array automorphism(const Rns& rns, const Array& a, int64_t power, const Out& out) {
  const u64 galois_element = power < 0 ? static_cast<u64>(power) % (2 * rns.plan.n()) : power;
  RnsCall call(rns, "a", a);
  return call.apply(mgpu_rns_automorphism, call.result(out), galois_element);
}

Array rescale(const Rns& rns, const Array& a, const Out& out) {
  RnsCall call(rns, "a", a);
  return call.apply(mgpu_rns_rescale, call.result(out, false, call.options.limb_count - 1));
}

Array mod_raise(const Rns& rns, const Array& a, std::optional<u32> limb_count,
                const Convention& convention, const Out& out) {
  RnsCall call(rns, "a", a);
  if (call.options.limb_count != 1) call.a.require_items({1, rns.plan.n()});
  const u32 limbs = limb_count.value_or(rns.limbs.most());
  require(limbs >= 1 && limbs <= rns.limbs.most(), "limb_count is ", limbs, ", but must be 1 to ",
          rns.limbs.most(), ".");
  call.options.limb_count = limbs;
  return call.apply(mgpu_rns_mod_raise, call.result(out, false, limbs),
                    convention.value("convention"));
}

std::vector<const u64*> pointers_to(const std::vector<Operand*>& operands) {
  std::vector<const u64*> pointers(operands.size());
  std::ranges::transform(operands, pointers.begin(), &Operand::words);
  return pointers;
}

Array sum_of_products(const Rns& rns, const std::vector<Array>& a,
                      const std::optional<std::vector<AnyArray>>& b,
                      const std::optional<std::vector<Integers>>& scalars, const Out& given_out,
                      bool accumulate) {
  require(b.has_value() != scalars.has_value(), "A sum of products takes either b or scalars.");
  const size_t count = b ? b->size() : scalars->size();
  require(count == a.size() && count != 0, "a has ", a.size(), " term(s) and ", b ? "b" : "scalars",
          " has ", count, ", but they must have as many, and at least one.");
  RnsCall call(rns, "a[0]", a.front(), kVectorBytes);
  std::vector<Operand*> firsts;
  std::vector<Operand*> seconds;
  Words strides;
  Words residues;
  for (size_t i = 0; i < count; ++i) {
    const std::string index = '[' + std::to_string(i) + ']';
    Operand& term = *firsts.emplace_back(i == 0 ? &call.a : &call.input('a' + index, a[i]));
    term.require_shape(call.a.shape());
    strides.push_back(call.stride_of(term));
    if (b) {
      seconds.push_back(&call.input('b' + index, (*b)[i]));
    } else {
      std::ranges::copy(call.residues((*scalars)[i]), std::back_inserter(residues));
    }
  }
  if (b) call.take_seconds(seconds);
  call.options.flags |= flag_if(accumulate, MGPU_RNS_ACCUMULATE);
  const Operand& out = call.result(given_out, accumulate);
  return call.run([&](mgpu_stream* stream) {
    const std::vector<const u64*> left = pointers_to(firsts);
    const std::vector<const u64*> right = pointers_to(seconds);
    const auto terms = sized<mgpu_rns_terms>({.count = static_cast<u32>(count),
                                              .a = left.data(),
                                              .a_strides = strides.data(),
                                              .b = data_or_null(right),
                                              .scalars = data_or_null(residues)});
    return mgpu_rns_sum_of_products(rns.plan, stream, out.words(), &terms, call.batch,
                                    &call.options);
  });
}

class BaseConverter {
 public:
  BaseConverter(const Integers& source, const Integers& target, const Context* context)
      : context_(Context::given_or_default(context)),
        source_(to_words("source", integers_of(source), sizeof(u64))),
        target_(to_words("target", integers_of(target), sizeof(u64))),
        element_(Element::of(sizeof(u64), from_words(target_.data(), target_.size(), sizeof(u64)))),
        handle_(own(
            [&](auto out) {
              require(!source_.empty() && !target_.empty(), "source and target each need a prime.");
              return mgpu_rns_converter_create(context_, target_.data(), target_.size(),
                                               source_.data(), source_.size(), out);
            },
            mgpu_rns_converter_destroy)) {}

  [[nodiscard]] Array convert(const Array& given, const Out& given_out) const {
    Call call(context_, element_);
    Operand& a = call.input("a", given);
    a.require_items({source_.size(), kAnySize});
    const u64 length = a.from_end(1);
    Operand& out = call.output(given_out, a.shape(2, {target_.size(), length}));
    const auto options =
        sized<mgpu_rns_options>({.out_stride = out.item_stride(2), .a_stride = a.item_stride(2)});
    return call.run([&](mgpu_stream* stream) {
      return mgpu_rns_convert(handle_, stream, out.words(), a.words(), length, a.count(2),
                              &options);
    });
  }

 private:
  Context context_;
  Words source_;
  Words target_;
  Element element_;
  Owner<mgpu_rns_converter> handle_;
};

}  // namespace

void bind_rns(nb::module_& module) {
  const auto out = "out"_a = nb::none();
  const auto accumulate = "accumulate"_a = false;

  nb::class_<Rns>(module, "Rns", R"(Arithmetic on polynomials in a residue number system.

Arrays have a plan's shapes, (..., L, N), and residues below their primes. `b` has the shape of `a`,
or is one polynomial for the whole batch. A scalar is any integer, or a list with one for each limb.
`out` may be an input unless a method says not; with `accumulate`, the result is added to it.)")
      .def(nb::init<const Plan&, bool, bool, const LimbPrimes&>(), "plan"_a, nb::kw_only(),
           "ntt_form"_a = false, "montgomery"_a = false, "limb_primes"_a = nb::none(),
           R"(Says how polynomials are to be read; it makes no tables.

With `ntt_form` they are what `Plan.forward` gives by default, and else coefficients. With
`montgomery` they are times 2^(8 * element_bytes). `limb_primes` is as for a Plan's methods.)")
      .def("add", with_polynomial<mgpu_rns_add>, "a"_a, "b"_a, nb::kw_only(), out, "a + b.")
      .def("subtract", with_polynomial<mgpu_rns_subtract>, "a"_a, "b"_a, nb::kw_only(), out,
           "a - b.")
      .def("negate", negate, "a"_a, nb::kw_only(), out, "-a.")
      .def("multiply", pointwise_product, "a"_a, "b"_a, nb::kw_only(), out, accumulate,
           "a * b, element by element, which in NTT form is the product in the ring.")
      .def("add_scalar", with_scalar<mgpu_rns_add_scalar>, "a"_a, "scalar"_a, nb::kw_only(), out,
           "Adds a constant polynomial.")
      .def("multiply_scalar", with_scalar<mgpu_rns_multiply_scalar>, "a"_a, "scalar"_a,
           nb::kw_only(), out, "a * scalar.")
      .def("sum_of_products", sum_of_products, "a"_a, "b"_a = nb::none(), nb::kw_only(),
           "scalars"_a = nb::none(), out, accumulate,
           R"(The sum of a[i] * b[i], or of a[i] * scalars[i], in one pass.

Elements have 8 bytes. Of the terms, `out` may be only a[0] or b[0].)")
      .def("automorphism", automorphism, "a"_a, "galois_element"_a, nb::kw_only(), out,
           "a(X^galois_element) modulo X^N + 1, for an odd element below 2N. Not in place.")
      .def("rescale", rescale, "a"_a, nb::kw_only(), out,
           "Divides by the last limb's prime and rounds, which leaves one limb less.")
      .def("mod_raise", mod_raise, "a"_a, "limb_count"_a = nb::none(), nb::kw_only(),
           "convention"_a = "seal", out,
           "From one limb, centred, to `limb_count` limbs; by default all. Not in place.");

  nb::class_<BaseConverter>(module, "BaseConverter",
                            "Fast base conversion from one list of primes to another.")
      .def(nb::init<const Integers&, const Integers&, const Context*>(), "source"_a, "target"_a,
           nb::kw_only(), "context"_a = nb::none(), "Both lists have odd primes below 2^64.")
      .def("convert", &BaseConverter::convert, "a"_a, nb::kw_only(), out,
           R"(From (..., len(source), n) to (..., len(target), n). Not in place.

For x modulo the product Q of `source`, it gives x + u * Q, with some u below len(source).)");
}

}  // namespace mgpu::python
