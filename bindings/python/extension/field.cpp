// <mgpu/poly.h>: a prover's steps between transforms.
#include "plan.hpp"

namespace mgpu::python {
namespace {

struct Field {
  // The residues of an integer, or of an element's coefficients.
  [[nodiscard]] Words constant(const char* name, nb::handle given) const {
    std::vector<nb::int_> values = integers_of(given);
    require(!is_list(given) || values.size() == degree, name, " has ", values.size(),
            " values, but must be an integer, or the ", degree, " coefficient(s) of an element.");
    values.resize(degree, nb::int_(0));
    for (nb::int_& value : values) value = residue_of(value, modulus);
    return to_words(name, values, residue.bytes);
  }

  Context context;
  nb::int_ modulus;
  Element residue;
  u32 degree;
  Owner<mgpu_poly_field> handle;
};

void create_field(Field* field, const std::optional<Integer>& modulus,
                  const std::optional<FieldName>& name, u32 degree,
                  const std::optional<Integer>& nonresidue, std::optional<u32> element_bytes,
                  bool montgomery, const Context* given_context) {
  require(modulus.has_value() != name.has_value(), "A field takes either a modulus or a name.");
  const Context& context = Context::given_or_default(given_context);
  std::vector<nb::int_> prime;
  u32 bytes = 0;
  if (name) {
    // Only a plan tells a named field's prime and size.
    const Plan plan(context, sized<mgpu_ntt_config>({.field = name->value("field"),
                                                     .element_bytes = element_bytes.value_or(0)}));
    prime = plan.moduli;
    bytes = plan.element.bytes;
  } else {
    prime = {integer_of(*modulus)};
    bytes = choose_element_bytes(element_bytes, MGPU_FIELD_CUSTOM, prime);
    if (bytes == 0) bytes = sizeof(u64);
  }
  const Words q = to_words("modulus", prime, bytes);
  const Words w = nonresidue ? to_words("nonresidue", {integer_of(*nonresidue)}, bytes) : Words();
  const auto config =
      sized<mgpu_poly_field_config>({.modulus = q.data(),
                                     .element_bytes = bytes,
                                     .degree = degree,
                                     .nonresidue = data_or_null(w),
                                     .flags = flag_if(montgomery, MGPU_POLY_MONTGOMERY)});
  new (field) Field{context, prime.front(), Element::of(bytes, prime), std::max(degree, 1U),
                    own([&](auto out) { return mgpu_poly_field_create(context, &config, out); },
                        mgpu_poly_field_destroy)};
}

// What a step takes beyond a vector of elements.
enum Takes : u32 { kVector = 0, kAnyShape = 1, kPrimeField = 2 };

// An input of a step.
struct Entries {
  Operand& operand;
  bool base;    // they lie in the prime field of an extension
  Shape shape;  // without the axis of an element
  u64 count;
};

struct FieldCall : Call {
  explicit FieldCall(const Field& field) : Call(field.context, field.residue), field(field) {}

  Entries entries(const char* name, nb::handle given, u32 takes) {
    Operand& operand = input(name, given);
    const bool base = (takes & kPrimeField) != 0 && field.degree > 1 && operand.rank() == 1;
    const size_t rank = field.degree > 1 && !base ? 1 : 0;
    if (rank == 1) operand.require_items({kAnySize, field.degree});
    if ((takes & kAnyShape) == 0 && operand.rank() != rank + 1)
      operand.refuse_shape("must be one vector");
    operand.pack(alignment(base ? 1 : field.degree));
    return {operand, base, operand.shape(rank), operand.count(rank)};
  }

  Operand& result(const Out& given, Shape shape) {
    if (field.degree > 1) shape.push_back(field.degree);
    Operand& out = output(given, shape);
    out.pack(alignment(field.degree));
    return out;
  }

  [[nodiscard]] u32 alignment(u32 residues) const {
    return std::min(residues * field.residue.bytes, kVectorBytes);
  }

  // Calls function(field, stream, out, a, n, more..., options).
  Array apply(auto function, const Entries& a, const Out& given, auto... more) {
    const Operand& out = result(given, a.shape);
    options.flags = flag_if(a.base, MGPU_POLY_A_BASE);
    return run([&](mgpu_stream* stream) {
      return function(field.handle, stream, out.data(), a.operand.data(), a.count, more...,
                      &options);
    });
  }

  const Field& field;
  mgpu_poly_options options = sized<mgpu_poly_options>();
};

// NumPy's scalars are numbers, and an array of no axes is not.
bool is_number(nb::handle value) {
  return PyLong_Check(value.ptr()) ||
         (PyIndex_Check(value.ptr()) && !nb::hasattr(value, "__len__"));
}

template <u32 kOperation>
Array combine(const Field& field, const Array& given_a, const AnyArray& given_b,
              const Out& given_out) {
  FieldCall call(field);
  const Entries a = call.entries("a", given_a, kAnyShape | kPrimeField);
  u32& flags = call.options.flags;
  flags = flag_if(a.base, MGPU_POLY_A_BASE);
  Words constant;
  const Operand* vector = nullptr;
  const bool is_tuple = nb::isinstance<nb::tuple>(given_b);
  if (is_tuple || is_number(given_b)) {
    constant = field.constant("b", given_b);
    flags |= MGPU_POLY_B_CONSTANT | flag_if(!is_tuple, MGPU_POLY_B_BASE);
  } else {
    const Entries b = call.entries("b", given_b, kAnyShape | kPrimeField);
    if (b.shape != a.shape && b.count != 1)
      b.operand.refuse_shape(
          text("must have the ", a.count, " entries of a, in its shape, or one"));
    vector = &b.operand;
    flags |= flag_if(b.base, MGPU_POLY_B_BASE) | flag_if(b.count != a.count, MGPU_POLY_B_SINGLE);
  }
  const Operand& out = call.result(given_out, a.shape);
  return call.run([&](mgpu_stream* stream) {
    return mgpu_poly_combine(field.handle, stream, out.data(), a.operand.data(),
                             vector != nullptr ? vector->data() : constant.data(), a.count,
                             kOperation, &call.options);
  });
}

Array invert(const Field& field, const Array& a, const Out& out) {
  FieldCall call(field);
  return call.apply(mgpu_poly_invert, call.entries("a", a, kAnyShape), out);
}

template <u32 kOperation>
Array scan(const Field& field, const Array& a, const Out& out) {
  FieldCall call(field);
  return call.apply(mgpu_poly_scan, call.entries("a", a, kVector), out, kOperation);
}

Array scale(const Field& field, const Array& a, const Integers& z, const Integers& factor,
            const Order& order, const Out& out) {
  FieldCall call(field);
  call.options.order = order.value("order");
  return call.apply(mgpu_poly_scale, call.entries("a", a, kPrimeField), out,
                    field.constant("z", z).data(), field.constant("factor", factor).data());
}

Array divide(const Field& field, const Array& a, const Integers& z, const Out& out) {
  FieldCall call(field);
  return call.apply(mgpu_poly_divide, call.entries("a", a, kVector), out,
                    field.constant("z", z).data());
}

Array evaluate(const Field& field, const Array& given, const Integers& z,
               const std::optional<Integer>& root, const std::optional<Integer>& shift,
               const Order& order, const Out& given_out) {
  FieldCall call(field);
  Operand& matrix = call.input("matrix", given);
  if (matrix.rank() != 1 && matrix.rank() != 2)
    matrix.refuse_shape("must have rows and columns, or be one column");
  const auto rows = [&] { return flatten(std::span(matrix.axes()).first(1)); };
  const auto columns = [&] { return flatten(std::span(matrix.axes()).subspan(1)); };
  if (!rows() || !columns() || !matrix.aligned(call.alignment(1))) matrix.pack(call.alignment(1));
  const Axis row = rows().value();
  const Axis column = columns().value();

  const auto residue = [&](const char* name, const std::optional<Integer>& value) {
    return value ? field.constant(name, integer_of(*value)) : Words();
  };
  const Words point = field.constant("z", z);
  const Words root_words = residue("root", root);
  const Words shift_words = residue("shift", shift);
  const auto options = sized<mgpu_poly_options>({.order = order.value("order"),
                                                 .row_stride = static_cast<u64>(row.stride),
                                                 .column_stride = static_cast<u64>(column.stride),
                                                 .root = data_or_null(root_words),
                                                 .shift = data_or_null(shift_words)});
  const Operand& out = call.result(given_out, matrix.rank() == 2 ? Shape{column.size} : Shape{});
  return call.run([&](mgpu_stream* stream) {
    return mgpu_poly_evaluate(field.handle, stream, out.data(), matrix.data(), row.size,
                              column.size, point.data(), &options);
  });
}

}  // namespace

void bind_field(nb::module_& module) {
  const auto out = "out"_a = nb::none();
  const auto order = "order"_a = "natural";

  nb::class_<Field>(module, "Field", R"(A prover's steps between transforms, in F_q[Y] / (Y^d - W).

A vector is (n,) for degree 1, and else (n, d), constant term first. Its residues are below q. Where
a method says so, an (n,) vector of the prime field stands for one of an extension.

A constant is any integer, or a tuple of d; it is never in Montgomery form. `out` may be an input of
the same shape.)")
      .def("__init__", create_field, "modulus"_a = nb::none(), nb::kw_only(),
           "field"_a = nb::none(), "degree"_a = 1, "nonresidue"_a = nb::none(),
           "element_bytes"_a = nb::none(), "montgomery"_a = false, "context"_a = nb::none(),
           R"(Give a prime `modulus`, or name a `field`. `element_bytes` is as for a Plan.

`degree` is 1, 2 or 4. `nonresidue` is W; BabyBear, KoalaBear and Goldilocks default to Plonky3's.
With `montgomery`, the residues of all arrays are times 2^(8 * element_bytes).)")
      .def_prop_ro(
          "modulus", [](const Field& field) { return field.modulus; }, "The prime q.")
      .def_ro("degree", &Field::degree, "The degree d.")
      .def("add", combine<MGPU_POLY_ADD>, "a"_a, "b"_a, nb::kw_only(), out,
           R"(a + b, for arrays of any shape.

`b` may also be a constant, or one entry: (1,) or (1, d). `a` and `b` may be of the prime field.)")
      .def("subtract", combine<MGPU_POLY_SUBTRACT>, "a"_a, "b"_a, nb::kw_only(), out,
           "a - b, with the arguments of `add`.")
      .def("multiply", combine<MGPU_POLY_MULTIPLY>, "a"_a, "b"_a, nb::kw_only(), out,
           "a * b, with the arguments of `add`.")
      .def("invert", invert, "a"_a, nb::kw_only(), out, "1 / a[i], and 0 for 0, in any shape.")
      .def("cumulative_sum", scan<MGPU_POLY_ADD>, "a"_a, nb::kw_only(), out, "a[0] + ... + a[i].")
      .def("cumulative_product", scan<MGPU_POLY_MULTIPLY>, "a"_a, nb::kw_only(), out,
           "a[0] * ... * a[i].")
      .def("scale", scale, "a"_a, "z"_a, "factor"_a = 1, nb::kw_only(), order, out,
           "a[i] * factor * z^i, where `a` is in `order`, and may be of the prime field.")
      .def("divide", divide, "a"_a, "z"_a, nb::kw_only(), out,
           "Divides a polynomial by X - z: the remainder a(z), then the quotient's coefficients.")
      .def("evaluate", evaluate, "matrix"_a, "z"_a, nb::kw_only(), "root"_a = nb::none(),
           "shift"_a = nb::none(), order, out,
           R"(The value at z of each column of a matrix over the prime field, or of one column.

Row i has the coefficients of X^i or, if `root` is given, the values at shift * root^i. The rows are
in `order`.)");
}

}  // namespace mgpu::python
