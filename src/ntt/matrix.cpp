#include "ntt/matrix.hpp"

#include <algorithm>

#include "kernels/lde/jobs.hpp"

namespace mgpu::ntt {
namespace {

// The call's shift over the plan's.
Uint256 shift_ratio(const Domain& domain, u32 prime, const Options& options) {
  if (options.shifts == nullptr) return widen(1);
  return visit_word(domain.element_bytes, [&]<class Word>() {
    const Residues<Word> ring(narrow<Word>(domain.primes[prime].q));
    const Word own = narrow<Word>(domain.entry(domain.shifts.data(), prime));
    const Word given = narrow<Word>(domain.entry(options.shifts, prime));
    return widen(own == Word{1} ? given : ring.multiply(given, ring.inverse(own)));
  });
}

// A plan as one side of a job, with the call's shifts if it has `options`.
struct Side {
  const NttPlan* plan = nullptr;
  const Options* options = nullptr;

  [[nodiscard]] bool has_table(const Stream& stream, u32 prime) const {
    return plan == nullptr || plan->tables(stream).primes[prime].matrix_bytes != 0;
  }

  [[nodiscard]] std::optional<MatrixDomain> domain(const Stream& stream, u32 prime,
                                                   Direction direction) const {
    if (plan == nullptr) return std::nullopt;
    const DeviceTables& tables = plan->tables(stream);
    const auto& [q, omega, offset] = plan->domain().primes[prime];
    const Uint256 ratio =
        options != nullptr ? shift_ratio(plan->domain(), prime, *options) : widen(1);
    return {{plan->domain().log_n, narrow<u64>(omega),
             static_cast<u64>(u128{narrow<u64>(offset)} * narrow<u64>(ratio) % narrow<u64>(q)),
             tables.buffer->as<std::byte>() + tables.primes[prime].matrix_start(direction)}};
  }
};

// `job` has what the operands do not say.
bool run_as_matrix(const Batch& batch, const Operand& out, const Operand& in, Side inverse,
                   Side forward, MatrixJob job) {
  Stream& stream = batch.stream;
  const LdeKernels& kernels = *stream.device().kernels.lde;
  std::vector<MatrixJob> jobs;
  for (size_t i = 0; i < batch.primes.size(); ++i) {
    const u32 prime = batch.primes[i];
    if (!inverse.has_table(stream, prime) || !forward.has_table(stream, prime)) return false;
    job.element_bytes = in.shape.element_bytes;
    job.q = narrow<u64>(batch.plan.domain().primes[prime].q);
    job.out = out.limbs[i];
    job.in = in.limbs[i];
    job.out_strides = out.strides;
    job.in_strides = in.strides;
    job.batch = batch.count;
    job.log_length = in.shape.log_length;
    job.inverse = inverse.domain(stream, prime, Direction::kInverse);
    job.forward = forward.domain(stream, prime, Direction::kForward);
    if (!kernels.suits(job, batch.primes.size())) return false;
    jobs.push_back(job);
  }
  for (const MatrixJob& each : jobs) kernels.transform(stream, each);
  for (const Side& side : {inverse, forward}) {
    if (side.plan != nullptr) stream.keep_alive(side.plan->tables(stream).buffer);
  }
  return true;
}

bool row_major(const Operand& x) { return x.shape.batch > 1 && x.strides.interleaved(); }

}  // namespace

bool forward_as_matrix(const Batch& batch, const Operand& out, const Operand& in,
                       const Options& options) {
  return (row_major(out) || options.shifts != nullptr) &&
         run_as_matrix(batch, out, in, {}, {&batch.plan, &options}, {});
}

bool inverse_as_matrix(const Batch& batch, const Operand& out, const Operand& in, bool natural,
                       const Options& options) {
  return (row_major(in) || natural) &&
         run_as_matrix(batch, out, in, {&batch.plan, &options}, {},
                       {.natural_input = natural, .scaled = options.scaling != Scaling::kNone});
}

bool extend_as_matrix(const Batch& batch, const NttPlan& source, const Operand& out,
                      const Operand& in, const Options& options) {
  return run_as_matrix(batch, out, in, {&source}, {&batch.plan, &options},
                       {.natural_input = !options.reversed_coefficients, .scaled = true});
}

void spread(const Batch& batch, Direction direction, const Operand& out, const Operand& in,
            u32 log_period, const Options& options) {
  const Domain& domain = batch.plan.domain();
  const auto launch = [&](size_t limb, u64 count, const Strides& to, const Strides& from) {
    const Uint256& q = domain.primes[batch.primes[limb]].q;
    Uint256 ratio = shift_ratio(domain, batch.primes[limb], options);
    if (direction == Direction::kInverse) ratio = Residues<Uint256>(q).inverse(ratio);
    batch.stream.device().kernels.lde->spread(
        batch.stream,
        {domain.element_bytes, q, ratio, out.limbs[limb], in.limbs[limb], to, from, count,
         in.shape.log_length, log_period, pow2(out.shape.log_length - log_period)});
  };
  const auto to = out.flattened();
  const auto from = in.flattened();
  if (to && from && options.shifts == nullptr) {
    return launch(0, batch.count * out.shape.limbs, *to, *from);
  }
  for (size_t i = 0; i < out.shape.limbs; ++i) launch(i, batch.count, out.strides, in.strides);
}

}  // namespace mgpu::ntt
