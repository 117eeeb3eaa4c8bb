// The steps that take vectors to a vector.
#include "poly/powers.hpp"
#include "poly/steps.hpp"

namespace mgpu::poly {
namespace {

// An inversion in a wide field costs several times the rest of a block's work. So with more blocks
// than this, their roots are gathered and inverted as a batch.
constexpr u64 kMaxWideInversions = 64;

template <class F>
Operand<F> operand(const F& field, const Input& input, bool montgomery) {
  return {input.data, input.base && input.data != nullptr, input.single,
          montgomery ? in_form(field, input.constant) : plain<F>(input.constant)};
}

template <class F>
void invert_scaled(const F& field, Stream& stream, void* out, const void* a, u64 n,
                   const typename F::Word& scale) {
  using Element = typename F::Element;
  using Word = typename F::Word;
  const Uint256 exponent = widen(field.base().modulus()) - 2;
  Invert<F> kernel = {
      field, nullptr, static_cast<const Element*>(a), n, exponent, bit_width(exponent), scale};
  Scratch roots;
  if (sizeof(Word) > sizeof(u64) && kernel.blocks() > kMaxWideInversions) {
    const u64 count = kernel.blocks() * Invert<F>::kRoots;
    roots = Scratch(stream, count * sizeof(Word));
    kernel.roots = roots.as<Word>();
    launch(stream, kernel);
    invert_scaled(field.prime_field(), stream, kernel.roots, kernel.roots, count, scale);
  }
  kernel.out = static_cast<Element*>(out);
  launch(stream, kernel);
}

template <Recurrence kRule, class F>
void scan_by(const F& field, Stream& stream, void* out, const void* a, u64 n, bool montgomery,
             const Constant& z) {
  using Element = typename F::Element;
  using Kernel = Scan<F, kRule>;
  const auto addresses = reinterpret_cast<uintptr_t>(out) | reinterpret_cast<uintptr_t>(a);
  Kernel kernel = {field, static_cast<Element*>(out),    static_cast<const Element*>(a),
                   n,     addresses % kVectorBytes == 0, !montgomery};
  if constexpr (kRule == Recurrence::kHorner) {
    kernel.z = field.prepare(in_form(field, z));
    Element span = field.power(kernel.z.value, Kernel::kRun, field.one());
    for (Element& entry : kernel.spans) entry = std::exchange(span, field.multiply(span, span));
  }
  const u64 blocks = kernel.blocks();
  const Scratch posts(stream, blocks > 1 ? blocks * sizeof(typename Kernel::Posts) : 0);
  kernel.posts = posts.as<typename Kernel::Posts>();
  if (blocks > 1) stream.fill(posts.data(), 0, posts.bytes());
  launch(stream, kernel);
}

}  // namespace

void combine(const Field& field, Stream& stream, void* out, const Input& a, const Input& b, u64 n,
             Operation operation) {
  // A factor in Montgomery form leaves the other in the form that it has.
  const bool b_in_form =
      field.montgomery || (operation == Operation::kMultiply && b.data == nullptr);
  if (operation == Operation::kMultiply && !b_in_form) operation = Operation::kMultiplyPlain;
  const auto run = [&]<class F>(const F& math) {
    launch(stream, Combine<F>{math, static_cast<typename F::Element*>(out),
                              operand(math, a, field.montgomery), operand(math, b, b_in_form), n,
                              operation});
  };
  std::visit(run, field.arithmetic);
}

// Taken to be in Montgomery form, a plain x would give R^2 / x.
void invert(const Field& field, Stream& stream, void* out, const void* a, u64 n) {
  const auto run = [&](const auto& math) {
    const auto scale = field.montgomery ? math.one().c[0] : math.times({1}, {1});
    invert_scaled(math, stream, out, a, n, scale);
  };
  std::visit(run, field.arithmetic);
}

void scan(const Field& field, Stream& stream, void* out, const void* a, u64 n, Recurrence rule,
          const Constant& z) {
  const auto run = [&]<class F>(const F& math) {
    const auto by_rule = rule == Recurrence::kSum       ? scan_by<Recurrence::kSum, F>
                         : rule == Recurrence::kProduct ? scan_by<Recurrence::kProduct, F>
                                                        : scan_by<Recurrence::kHorner, F>;
    by_rule(math, stream, out, a, n, field.montgomery, z);
  };
  std::visit(run, field.arithmetic);
}

void scale(const Field& field, Stream& stream, void* out, const Input& a, u64 n, const Constant& z,
           const Constant& factor, bool reversed) {
  const auto run = [&]<class F>(const F& math) {
    const u32 tile_bits = std::countr_zero(Scale<F>::Part::kTile);
    const Powers<F> powers(math, stream, n, reversed, in_form(math, z), in_form(math, factor),
                           {tile_bits});
    launch(stream,
           Scale<F>{math, static_cast<typename F::Element*>(out),
                    operand(math, a, field.montgomery), n, powers.table(0), powers.table(1)});
  };
  std::visit(run, field.arithmetic);
}

}  // namespace mgpu::poly
