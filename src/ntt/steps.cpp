#include "ntt/steps.hpp"

#include <algorithm>

#include "base/error.hpp"
#include "runtime/scratch.hpp"

namespace mgpu::ntt {
namespace {

// Counters only make a job faster, so it runs without them when memory is short.
Scratch counters_for(Stream& stream, const NttJob& job) {
  const u64 count = stream.device().kernels.ntt->wanted_counters(job);
  try {
    return count == 0 ? Scratch() : Scratch(stream, count * sizeof(u32));
  } catch (const Error& error) {
    if (error.status() != MGPU_ERROR_OUT_OF_MEMORY) throw;
    return {};
  }
}

// A job for each kind of arithmetic and table.
std::vector<NttJob> jobs_of(const Batch& batch, Direction direction, const Operand& out,
                            const Operand& in, const Operand* factor = nullptr) {
  const DeviceTables& tables = batch.plan.tables(batch.stream);
  std::vector<NttJob> jobs;
  for (size_t i = 0; i < out.limbs.size(); ++i) {
    const PrimeTables& prime = tables.primes[batch.primes[i]];
    auto job = std::ranges::find_if(jobs, [&](const NttJob& other) {
      return other.arithmetic().index() == prime.arithmetic.index() && other.layout == prime.layout;
    });
    if (job == jobs.end()) {
      job = jobs.insert(job, {.direction = direction,
                              .layout = prime.layout,
                              .batch = batch.count,
                              .out = out.strides,
                              .in = in.strides,
                              .factor = (factor != nullptr ? *factor : out).strides,
                              .log_blowup = out.shape.log_length - in.shape.log_length});
      job->limbs.reserve(out.limbs.size() - i);
    }
    job->limbs.push_back({out.limbs[i], in.limbs[i], factor != nullptr ? factor->limbs[i] : nullptr,
                          tables.buffer->as<std::byte>() + prime.start(direction),
                          &prime.arithmetic});
  }
  return jobs;
}

void run_job(const Batch& batch, NttJob& job) {
  const Scratch counters = counters_for(batch.stream, job);
  job.counters = {counters.as<u32>(), counters.bytes() / sizeof(u32)};
  batch.stream.device().kernels.ntt->transform(batch.stream, job);
  batch.stream.keep_alive(batch.plan.tables(batch.stream).buffer);
}

}  // namespace

void permute(Stream& stream, const Operand& out, const Operand& in, bool reverse) {
  const Shape& shape = in.shape;
  const auto move = [&](size_t limb, u64 batch, const Strides& to, const Strides& from) {
    stream.device().kernels.ntt->permute(
        stream, {out.limbs[limb], in.limbs[limb], shape.element_bytes, shape.log_length, batch, to,
                 from, reverse});
  };
  const auto to = out.flattened();
  const auto from = in.flattened();
  if (to && from) return move(0, shape.batch * shape.limbs, *to, *from);
  for (size_t i = 0; i < shape.limbs; ++i) move(i, shape.batch, out.strides, in.strides);
}

void run_forward(const Batch& batch, const Operand& out, const Operand& in) {
  for (NttJob& job : jobs_of(batch, Direction::kForward, out, in)) run_job(batch, job);
}

void run_inverse(const Batch& batch, const Operand& out, const Operand& in, Scaling scaling,
                 const Operand* factor) {
  for (NttJob& job : jobs_of(batch, Direction::kInverse, out, in, factor)) {
    job.scaling = scaling;
    run_job(batch, job);
  }
}

void run_product(const Batch& batch, const Operand& out, const Operand& a, const Operand& spare,
                 const Operand& b, Scaling scaling) {
  const NttKernels& kernels = *batch.stream.device().kernels.ntt;
  std::vector<NttJob> firsts = jobs_of(batch, Direction::kForward, out, a);
  std::vector<NttJob> seconds = jobs_of(batch, Direction::kForward, spare, b);
  std::vector<NttJob> inverses = jobs_of(batch, Direction::kInverse, out, out, &spare);
  std::vector<NttJob> wholes = jobs_of(batch, Direction::kInverse, out, a, &b);
  for (size_t i = 0; i < firsts.size(); ++i) {
    const u32 stages =
        std::min(kernels.fusable_stages(firsts[i]), kernels.fusable_stages(seconds[i]));
    const bool whole = stages > 0 && stages == batch.log_n();
    NttJob& last = whole ? wholes[i] : inverses[i];
    firsts[i].fused_stages = seconds[i].fused_stages = last.fused_stages = stages;
    last.scaling = scaling;
    if (!whole) run_job(batch, seconds[i]);
    if (!whole && spare.limbs != out.limbs) run_job(batch, firsts[i]);
    run_job(batch, last);
  }
}

}  // namespace mgpu::ntt
