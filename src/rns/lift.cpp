#include "rns/lift.hpp"

#include "rns/split_forward.hpp"

namespace mgpu::rns {
namespace {

// The formula, with everything in NTT form. The source has the prime with this index.
void on_evaluations(const Batch& batch, u32 prime, const LiftFormula& formula) {
  const u64 n = pow2(batch.log_n());
  const u64 spare = formula.a ? batch.primes.size() * n : 0;
  const bool split = can_split(batch.plan, batch.stream) && in_vectors(formula.out, formula.a);
  in_chunks(batch.stream, batch.count, n + spare, [&](Chunk chunk) {
    const Batch some = {batch.plan, chunk.stream, batch.primes, chunk.count};
    const Polys out = formula.out.from(chunk.first);
    const Polys coefficients = chunk.workspace.take(n);
    inverse({batch.plan, chunk.stream, {&prime, 1}, chunk.count}, coefficients,
            formula.source.from(chunk.first));
    Digits lifted = as_digits(some, formula.a ? chunk.workspace.take(spare) : out);
    lifted.source = coefficients;
    lifted.lifts = true;
    lifted.lift = formula.lift;
    lifted.p = formula.p;
    // A tail multiplies by the scalars anyway, and can do that for the lift too.
    start_forward(some, lifted, split, split ? Words() : formula.scalars);
    finish_forward(some, {batch.log_n(), out, formula.a.from(chunk.first), lifted.data, split},
                   split, formula.scalars);
  });
}

}  // namespace

void subtract_lift(const Batch& batch, const LiftFormula& formula) {
  const SubtractLift common = {
      .log_n = batch.log_n(), .lift = formula.lift, .p = formula.p, .source = formula.source};
  launch_by_limbs<u64>(batch, common, [&](SubtractLift& kernel, u64 first, u32 count) {
    kernel.grid.rows = divide_up(count, SubtractLift::kLimbs);
    kernel.limb_count = count;
    kernel.out = formula.out.skip(first << batch.log_n());
    kernel.a = formula.a.skip(first << batch.log_n());
    for (u32 i = 0; i < count; ++i) {
      auto& [field, scalar] = kernel.limbs[i];
      scalar =
          field.to_form(formula.scalars.empty() ? field.modulus() - 1 : formula.scalars[first + i]);
      kernel.per_wrap[i] = field.multiply(formula.p, scalar);
    }
  });
}

void rescale(const Batch& batch, Polys out, ConstPolys a, bool ntt_form) {
  const Words moduli = batch.plan.domain().moduli;
  const Batch kept = {batch.plan, batch.stream, batch.primes.first(batch.primes.size() - 1),
                      batch.count};
  const u64 p = moduli[batch.primes.back()];
  std::vector<u64> inverses;
  for (const u32 prime : kept.primes) inverses.push_back(invert_mod(p, moduli[prime]));
  const LiftFormula formula = {
      {Lift::kCentred}, p, out, a, a.skip(kept.primes.size() << batch.log_n()), inverses};
  ntt_form ? on_evaluations(kept, batch.primes.back(), formula) : subtract_lift(kept, formula);
}

void mod_raise(const Batch& batch, Polys out, ConstPolys a, Lift::Rule rule, bool ntt_form) {
  const u32 prime = batch.primes.front();
  const LiftFormula formula = {{rule}, batch.plan.domain().moduli[prime], out, {}, a};
  ntt_form ? on_evaluations(batch, prime, formula) : subtract_lift(batch, formula);
}

}  // namespace mgpu::rns
