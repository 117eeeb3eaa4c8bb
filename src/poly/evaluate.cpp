// The values of a matrix's columns at one point: a weight for each row, and the weighted sums.
#include "math/residues.hpp"
#include "poly/powers.hpp"
#include "poly/steps.hpp"

namespace mgpu::poly {
namespace {

// A thread takes enough rows to pay for its partial sum, but leaves enough threads to fill a GPU.
constexpr int kLogThreadsWanted = 18;
constexpr int kMinLogSteps = 5;
constexpr int kMaxLogSteps = 8;
constexpr int kMaxLogLanes = 5;
// Up to this many weights, working out a parent for each group costs less than another launch.
constexpr u32 kMaxLogWeightsAlone = 18;

// The parents go after the weights, and theirs after them.
template <class F>
void weigh_points(Stream& stream, Lagrange<F> kernel) {
  const auto& base = kernel.prime_field;
  const auto root_to = [&](u64 exponent) {
    return base.power({{kernel.inverse_root}}, exponent, base.one());
  };
  kernel.log_group = std::min(kernel.log_n, Lagrange<F>::kMaxLogGroup);
  for (u32 s = 0; s < kernel.log_group; ++s) {
    const auto turn = root_to(pow2(kernel.log_n - s - 1));
    auto power = base.one();
    for (u32 m = 0; m < pow2(s); ++m, power = base.multiply(power, turn)) {
      kernel.turns[pow2(s) + m] = power.c[0];
    }
  }
  if (kernel.log_n > kMaxLogWeightsAlone) {
    Lagrange<F> parents = kernel;
    parents.out += pow2(kernel.log_n);
    parents.log_n -= kernel.log_group;
    parents.y = kernel.field.power(kernel.y, pow2(kernel.log_group), kernel.field.one());
    parents.inverse_root = root_to(pow2(kernel.log_group)).c[0];
    weigh_points(stream, parents);
    kernel.parents = parents.out;
  }
  launch(stream, kernel);
}

template <class F>
Scratch coset_weights(const F& field, Stream& stream, const Matrix& matrix, const Coset& coset,
                      const Constant& z) {
  using Word = typename F::Word;
  const Residues<Word> ring(field.base().modulus());
  const auto inverse = [&](const Uint256& x) {
    return field.base().to_form(ring.inverse(narrow<Word>(x)));
  };
  const u64 with_parents = matrix.rows + matrix.rows / (Lagrange<F>::kMaxGroup - 1);
  Scratch weights(stream, with_parents * sizeof(typename F::Element));
  weigh_points<F>(stream, {.field = field,
                           .prime_field = field.prime_field(),
                           .out = weights.as<typename F::Element>(),
                           .log_n = static_cast<u32>(std::countr_zero(matrix.rows)),
                           .reversed = matrix.reversed,
                           .y = field.scale(in_form(field, z), inverse(coset.shift)),
                           .scale = inverse(widen(matrix.rows)),
                           .inverse_root = inverse(coset.root)});
  return weights;
}

template <class F>
void evaluate_in(const F& field, Stream& stream, void* out, const Matrix& matrix,
                 const std::optional<Coset>& coset, const Constant& z) {
  using Element = typename F::Element;
  const int log_rows = std::bit_width(matrix.rows - 1);
  const int log_entries =
      std::bit_width(matrix.rows * divide_up(matrix.width, WeightedSums<F>::kColumns) - 1);
  const int log_steps = std::clamp(log_entries - kLogThreadsWanted, kMinLogSteps, kMaxLogSteps);
  WeightedSums<F> sums = {
      .field = field,
      .matrix = static_cast<const typename F::Word*>(matrix.data),
      .strides = matrix.strides,
      .rows = matrix.rows,
      .width = matrix.width,
      .log_lanes = static_cast<u32>(std::clamp(log_rows - log_steps, 0, kMaxLogLanes)),
      .log_steps = static_cast<u32>(log_steps)};

  // Partial sums are added up in place, until the last launch leaves one row in `out`.
  u64 rows = sums.partial_rows();
  const Scratch partial(stream, rows > 1 ? rows * matrix.width * sizeof(Element) : 0);
  const auto target = [&] { return static_cast<Element*>(rows > 1 ? partial.data() : out); };
  sums.out = target();
  if (coset) {
    const Scratch weights = coset_weights(field, stream, matrix, *coset, z);
    sums.weights = weights.as<Element>();
    launch(stream, sums);
  } else {
    const Powers<F> powers(field, stream, matrix.rows, matrix.reversed, in_form(field, z),
                           field.one(), {sums.log_lanes, sums.log_steps});
    sums.lane_weights = powers.table(0);
    sums.weights = powers.table(1);
    sums.chunk_weights = powers.table(2);
    launch(stream, sums);
  }
  while (rows > 1) {
    const u64 count = std::exchange(rows, divide_up(rows, AddRows<F>::kGroup)) * matrix.width;
    launch(stream, AddRows<F>{field, target(), partial.as<Element>(), rows * matrix.width, count});
  }
}

}  // namespace

void evaluate(const Field& field, Stream& stream, void* out, const Matrix& matrix,
              const std::optional<Coset>& coset, const Constant& z) {
  std::visit([&](const auto& math) { evaluate_in(math, stream, out, matrix, coset, z); },
             field.arithmetic);
}

}  // namespace mgpu::poly
