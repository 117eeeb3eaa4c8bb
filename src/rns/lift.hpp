// Steps that take one limb's residues to the other primes. They enqueue, and trust their arguments.
#pragma once

#include "rns/limbwise.hpp"

namespace mgpu::rns {

// As in SubtractLift. The scalars are plain residues; without any they are -1.
struct LiftFormula {
  Lift lift;
  u64 p;
  Polys out;
  ConstPolys a;
  ConstPolys source;
  Words scalars;
};
void subtract_lift(const Batch& batch, const LiftFormula& formula);

// Drops the batch's last limb.
void rescale(const Batch& batch, Polys out, ConstPolys a, bool ntt_form);

// From the batch's first limb to all.
void mod_raise(const Batch& batch, Polys out, ConstPolys a, Lift::Rule rule, bool ntt_form);

}  // namespace mgpu::rns
