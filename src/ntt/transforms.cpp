#include "ntt/transforms.hpp"

#include <algorithm>

#include "ntt/matrix.hpp"
#include "ntt/steps.hpp"
#include "runtime/scratch.hpp"

namespace mgpu::ntt {
namespace {

// Room for a copy of `like`, packed in its manner. Any padding is zero.
struct Spare {
  Spare(const Batch& batch, const Operand& like, const Options& options) {
    const Shape shape = workspace_shape(batch.plan, like.shape);
    if (options.workspace == nullptr) scratch = Scratch(batch.stream, shape.bytes());
    void* memory = options.workspace != nullptr ? options.workspace : scratch.data();
    operand = Operand::packed(memory, shape, like.strides.interleaved());
    if (shape.log_length > like.shape.log_length) batch.stream.fill(memory, 0, shape.bytes());
  }

  Scratch scratch;
  Operand operand;
};

// `in`, or if `reverse` is set its reversal, which is written to `spare`.
const Operand& reordered(const Batch& batch, const Operand& spare, const Operand& in,
                         bool reverse) {
  if (!reverse) return in;
  permute(batch.stream, spare, in, true);
  return spare;
}

// The input is apart from the output, or is its head.
void evaluate(const Batch& batch, const Operand& out, const Operand& in, const Options& options) {
  const bool inside = in.shape.log_length < out.shape.log_length && in.limbs == out.limbs;
  if (inside || !forward_as_matrix(batch, out, in, options)) {
    if (inside || options.shifts != nullptr) {
      const u32 log_period = out.shape.log_length;  // PERIOD
      spread(batch, Direction::kForward, out, in, log_period, options);
      run_forward(batch, out, out.head(log_period));
    } else {
      run_forward(batch, out, in);
    }
  }
  reordered(batch, out, out, options.natural_evaluations);
}

// The output's coefficients are in natural order.
void interpolate(const Batch& batch, const Operand& out, const Operand& in, bool natural,
                 const Options& options) {
  if (natural && in.limbs != out.limbs && inverse_as_matrix(batch, out, in, true, options)) return;
  const Operand& reversed = reordered(batch, out, in, natural);
  if (inverse_as_matrix(batch, out, reversed, false, options)) return;
  run_inverse(batch, out, reversed, options.scaling);
  if (options.shifts != nullptr) {
    spread(batch, Direction::kInverse, out, out, out.shape.log_length, options);
  }
}

}  // namespace

Shape workspace_shape(const NttPlan& plan, Shape input) {
  input.log_length = std::max(input.log_length, plan.domain().log_n - plan.max_skipped_stages());
  return input;
}

bool needs_workspace(const NttPlan& plan, const Operand& out, const Operand& in,
                     const Options& options) {
  const u32 log_blowup = out.shape.log_length - in.shape.log_length;
  return log_blowup > 0 && (options.reversed_coefficients ||
                            log_blowup > plan.max_skipped_stages() || may_overlap(out, in));
}

void transform(const Batch& batch, Direction direction, const Operand& out, const Operand& in,
               const Options& options) {
  if (direction == Direction::kInverse) {
    interpolate(batch, out, in, options.natural_evaluations, options);
    reordered(batch, out, out, options.reversed_coefficients);
  } else if (needs_workspace(batch.plan, out, in, options)) {
    const Spare coefficients(batch, in, options);
    permute(batch.stream, coefficients.operand, in, options.reversed_coefficients);
    evaluate(batch, out, coefficients.operand, options);
  } else {
    evaluate(batch, out, reordered(batch, out, in, options.reversed_coefficients), options);
  }
}

void extend(const Batch& batch, const NttPlan& source, const Operand& out, const Operand& in,
            const Options& options) {
  const bool apart = !may_overlap(out, in);
  if (apart && extend_as_matrix(batch, source, out, in, options)) {
    reordered(batch, out, out, options.natural_evaluations);
    return;
  }
  // A workspace saves a pass, since the coefficients need not be spread over the output.
  std::optional<Spare> room;
  const Operand coefficients = apart && options.workspace == nullptr
                                   ? out.head(in.shape.log_length)
                                   : room.emplace(batch, in, options).operand;
  interpolate({source, batch.stream, batch.primes, batch.count},
              coefficients.head(in.shape.log_length), in, !options.reversed_coefficients, {});
  evaluate(batch, out, coefficients, options);
}

void multiply(const Batch& batch, const Operand& out, const Operand& a, const Operand& b,
              const Options& options) {
  const bool reverse = options.reversed_coefficients;
  const bool square = a.limbs == b.limbs;
  std::optional<Spare> room;
  const Operand& spare = square ? out : room.emplace(batch, out, options).operand;
  const Operand& right = reordered(batch, spare, b, reverse);
  const Operand& left = square ? right : reordered(batch, out, a, reverse);
  run_product(batch, out, left, spare, right, options.scaling);
  reordered(batch, out, out, reverse);
}

}  // namespace mgpu::ntt
