#include <mgpu/poly.h>

#include "capi/arguments.hpp"
#include "capi/handles.hpp"
#include "capi/structs.hpp"
#include "poly/steps.hpp"
#include "runtime/memory.hpp"

using namespace mgpu;
using namespace mgpu::capi;

struct mgpu_poly_field {
  std::shared_ptr<Context> context;
  poly::Field field;
};

namespace {

Uint256 read_residue(const char* name, const u64* words, const Uint256& q, u32 residue_bytes) {
  Uint256 x{};
  std::copy_n(&deref(words, name), divide_up(residue_bytes, sizeof(u64)), x.words);
  require(x < q, name, " has the residue ", x, ", but each must be below the modulus ", q,
          ", and not in Montgomery form.");
  return x;
}

// Y^2 - W is irreducible if W is no square. So is Y^4 - W, unless -1 is no square either.
Uint256 checked_nonresidue(const mgpu_poly_field_config& config, const PrimeField& prime) {
  const Uint256& q = prime.q;
  require(config.degree == 2 || q.words[0] % 4 == 1, "The modulus is ", q,
          ", which is 3 modulo 4, so every Y^4 - W is reducible; use degree 2, or another prime.");
  require(config.nonresidue != nullptr || prime.nonresidue != 0, "nonresidue is NULL, but ", q,
          " has no usual one; give the W of Y^", config.degree, " - W.");
  if (config.nonresidue == nullptr) return widen(prime.nonresidue);
  const Uint256 w = read_residue("nonresidue", config.nonresidue, q, prime.element_bytes);
  const Residues<Uint256> ring(q);
  require(ring.power(w, q >> 1) == ring.minus_one(), "nonresidue is ", w,
          ", which is a square modulo ", q, ", so Y^", config.degree, " - ", w,
          " is reducible; give one that is no square.");
  return w;
}

poly::Field resolve_field(const mgpu_poly_field_config& config) {
  require_flags(config.flags, MGPU_POLY_MONTGOMERY, "config->flags");
  require_flags(config.reserved, 0, "config->reserved");
  const u32 degree = std::max(config.degree, 1U);
  require(degree == 1 || degree == 2 || degree == 4, "degree is ", degree,
          ", but must be 1, 2 or 4.");
  const PrimeField prime = resolve_prime_field(config.field, config.modulus, config.element_bytes);
  return {prime.q, prime.element_bytes, degree,
          degree > 1 ? checked_nonresidue(config, prime) : Uint256{}, config.flags != 0};
}

// Which fields of mgpu_poly_options a function takes, besides some flags.
enum class Fields { kNone, kOrder, kAll };

// The arguments that all steps share, checked.
class PolyCall {
 public:
  PolyCall(const mgpu_poly_field* handle, const mgpu_stream* queue, void* out, u64 count,
           const mgpu_poly_options* given, u32 flags = 0, Fields fields = Fields::kNone)
      : field(checked(handle, "field").field),
        stream(stream_of(*handle->context, queue)),
        options(read_optional_struct(given, "options")),
        out_(out),
        count_(count),
        out_bytes_(checked_product("out", count, field.element_bytes())) {
    require_flags(options.reserved, 0, "options->reserved");
    require((options.flags & ~flags) == 0, "options->flags has the bits ", options.flags & ~flags,
            ", which this function does not take; leave them zero.");
    require(options.order <= MGPU_ORDER_BIT_REVERSED, "options->order is ", options.order,
            ", but must be natural or bit-reversed.");
    require(fields != Fields::kNone || !reversed(),
            "options->order is bit-reversed, which this function does not take; leave it 0.");
    require(fields == Fields::kAll || (options.row_stride == 0 && options.column_stride == 0 &&
                                       options.root == nullptr && options.shift == nullptr),
            "options has a stride, a root or a shift, which only mgpu_poly_evaluate takes.");
    check_memory("out", out, out_bytes_, field.element_bytes());
  }

  [[nodiscard]] bool has(u32 flag) const { return (options.flags & flag) != 0; }
  [[nodiscard]] bool reversed() const { return options.order == MGPU_ORDER_BIT_REVERSED; }

  [[nodiscard]] Uint256 residue(const char* name, const u64* words) const {
    return read_residue(name, words, field.q, field.residue_bytes);
  }

  [[nodiscard]] poly::Constant constant(const char* name, const void* given,
                                        bool base = false) const {
    const auto* words = static_cast<const u64*>(given);
    poly::Constant x{};
    for (u32 i = 0; i < (base ? 1 : field.degree); ++i) {
      x.at(i) = residue(name, words + i * divide_up(field.residue_bytes, sizeof(u64)));
    }
    return x;
  }

  // An input with an entry for each of the output, or a single one.
  poly::Input vector(const char* name, const void* data, bool base = false,
                     bool single = false) const {
    const u64 entry_bytes = base ? field.residue_bytes : field.element_bytes();
    const u64 bytes = (single ? std::min<u64>(count_, 1) : count_) * entry_bytes;
    check_memory(name, data, bytes, entry_bytes);
    require((data == out_ && bytes == out_bytes_) || !overlap(out_, out_bytes_, data, bytes),
            "out overlaps ", name, "; it must be the same memory, of the same size, or apart.");
    return {data, base, single};
  }

  [[nodiscard]] poly::Matrix matrix(const void* data, u64 rows) const {
    const u64 column = std::max<u64>(options.column_stride, 1);
    const u64 row =
        options.row_stride != 0 ? options.row_stride : checked_product("a row", count_, column);
    if (checked_product("the matrix", rows, count_) != 0) {
      const u64 span = checked_product("the matrix", rows - 1, row) +
                       checked_product("the matrix", count_ - 1, column) + 1;
      const u64 bytes = checked_product("the matrix", span, field.residue_bytes);
      check_memory("matrix", data, bytes, field.residue_bytes);
      require(!overlap(out_, out_bytes_, data, bytes), "out overlaps matrix; it must be apart.");
    }
    return {data, rows, count_, {row, column}, reversed()};
  }

  void check_order(const char* name, u64 count) const {
    require(!reversed() || (std::has_single_bit(count) && count <= pow2(kMaxLogN)), name, " is ",
            count, ", but a bit-reversed order needs a power of two, up to 2^", kMaxLogN, ".");
  }

  [[nodiscard]] std::optional<poly::Coset> coset(u64 rows) const {
    require(options.root != nullptr || options.shift == nullptr,
            "options->shift is given, but options->root is NULL; values on a coset need both.");
    if (options.root == nullptr) return std::nullopt;
    require(std::has_single_bit(rows), "rows is ", rows,
            ", but values on a coset come in a power of two.");
    const Uint256 root = residue("options->root", options.root);
    require(has_order(Residues<Uint256>(field.q), root, std::countr_zero(rows)),
            "options->root is ", root, ", whose order modulo ", field.q, " is not the ", rows,
            " of rows; take it from a cyclic plan of that size.");
    const Uint256 shift =
        options.shift != nullptr ? residue("options->shift", options.shift) : widen(1);
    require(shift != widen(0), "options->shift is 0, which gives no coset; NULL means 1.");
    return poly::Coset{root, shift};
  }

  const poly::Field& field;
  Stream& stream;
  const mgpu_poly_options options;

 private:
  void check_memory(const char* name, const void* data, u64 bytes, u64 entry_bytes) const {
    const u64 alignment = std::min<u64>(entry_bytes, kVectorBytes);
    require_device_span(stream.device(), data, bytes, name);
    require(bytes == 0 || reinterpret_cast<uintptr_t>(data) % alignment == 0, name, " is ", data,
            ", but must be aligned to ", alignment, " bytes.");
  }

  void* out_;
  u64 count_;
  u64 out_bytes_;
};

}  // namespace

mgpu_status mgpu_poly_field_create(mgpu_context* context, const mgpu_poly_field_config* config,
                                   mgpu_poly_field** field) {
  return guarded([&] {
    const std::shared_ptr<Context>& owner = checked(context, "context").context;
    mgpu_poly_field*& result = deref(field, "field");
    result = new mgpu_poly_field{owner, resolve_field(read_struct(config, "config"))};
  });
}

void mgpu_poly_field_destroy(mgpu_poly_field* field) { destroy(field); }

mgpu_status mgpu_poly_combine(const mgpu_poly_field* field, mgpu_stream* stream, void* out,
                              const void* a, const void* b, uint64_t n, uint32_t operation,
                              const mgpu_poly_options* options) {
  static_assert(static_cast<u32>(poly::Operation::kSubtract) == MGPU_POLY_SUBTRACT &&
                static_cast<u32>(poly::Operation::kMultiply) == MGPU_POLY_MULTIPLY);
  return traced(__func__, [&] {
    const PolyCall call(
        field, stream, out, n, options,
        MGPU_POLY_A_BASE | MGPU_POLY_B_BASE | MGPU_POLY_B_SINGLE | MGPU_POLY_B_CONSTANT);
    require(operation <= MGPU_POLY_MULTIPLY, "operation is ", operation,
            ", but must be MGPU_POLY_ADD, MGPU_POLY_SUBTRACT or MGPU_POLY_MULTIPLY.");
    const poly::Input first = call.vector("a", a, call.has(MGPU_POLY_A_BASE));
    const bool base = call.has(MGPU_POLY_B_BASE);
    const poly::Input second = call.has(MGPU_POLY_B_CONSTANT)
                                   ? poly::Input{.constant = call.constant("b", b, base)}
                                   : call.vector("b", b, base, call.has(MGPU_POLY_B_SINGLE));
    if (n == 0) return;
    poly::combine(call.field, call.stream, out, first, second, n, poly::Operation(operation));
  });
}

mgpu_status mgpu_poly_invert(const mgpu_poly_field* field, mgpu_stream* stream, void* out,
                             const void* a, uint64_t n, const mgpu_poly_options* options) {
  return traced(__func__, [&] {
    const PolyCall call(field, stream, out, n, options);
    call.vector("a", a);
    if (n != 0) poly::invert(call.field, call.stream, out, a, n);
  });
}

mgpu_status mgpu_poly_scan(const mgpu_poly_field* field, mgpu_stream* stream, void* out,
                           const void* a, uint64_t n, uint32_t operation,
                           const mgpu_poly_options* options) {
  return traced(__func__, [&] {
    const PolyCall call(field, stream, out, n, options);
    require(operation == MGPU_POLY_ADD || operation == MGPU_POLY_MULTIPLY, "operation is ",
            operation, ", but must be MGPU_POLY_ADD or MGPU_POLY_MULTIPLY.");
    call.vector("a", a);
    if (n == 0) return;
    poly::scan(call.field, call.stream, out, a, n,
               operation == MGPU_POLY_ADD ? poly::Recurrence::kSum : poly::Recurrence::kProduct);
  });
}

mgpu_status mgpu_poly_scale(const mgpu_poly_field* field, mgpu_stream* stream, void* out,
                            const void* a, uint64_t n, const uint64_t* z, const uint64_t* factor,
                            const mgpu_poly_options* options) {
  return traced(__func__, [&] {
    constexpr poly::Constant kOne = {widen(1)};
    const PolyCall call(field, stream, out, n, options, MGPU_POLY_A_BASE, Fields::kOrder);
    const poly::Input input = a != nullptr ? call.vector("a", a, call.has(MGPU_POLY_A_BASE))
                                           : poly::Input{.constant = kOne};
    const poly::Constant ratio = call.constant("z", z);
    const poly::Constant first = factor != nullptr ? call.constant("factor", factor) : kOne;
    if (n == 0) return;
    call.check_order("n", n);
    poly::scale(call.field, call.stream, out, input, n, ratio, first, call.reversed());
  });
}

mgpu_status mgpu_poly_divide(const mgpu_poly_field* field, mgpu_stream* stream, void* out,
                             const void* a, uint64_t n, const uint64_t* z,
                             const mgpu_poly_options* options) {
  return traced(__func__, [&] {
    const PolyCall call(field, stream, out, n, options);
    call.vector("a", a);
    const poly::Constant point = call.constant("z", z);
    if (n != 0) poly::scan(call.field, call.stream, out, a, n, poly::Recurrence::kHorner, point);
  });
}

mgpu_status mgpu_poly_evaluate(const mgpu_poly_field* field, mgpu_stream* stream, void* out,
                               const void* matrix, uint64_t rows, uint64_t width, const uint64_t* z,
                               const mgpu_poly_options* options) {
  return traced(__func__, [&] {
    const PolyCall call(field, stream, out, width, options, 0, Fields::kAll);
    const poly::Matrix columns = call.matrix(matrix, rows);
    const std::optional<poly::Coset> coset = call.coset(rows);
    const poly::Constant point = call.constant("z", z);
    if (width == 0) return;
    if (rows == 0) return call.stream.fill(out, 0, width * call.field.element_bytes());
    call.check_order("rows", rows);
    poly::evaluate(call.field, call.stream, out, columns, coset, point);
  });
}
