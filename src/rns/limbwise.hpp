// Steps that treat each limb of a batch by itself. They enqueue, and trust their arguments.
#pragma once

#include "ntt/plan.hpp"
#include "rns/chunks.hpp"
#include "rns/tables.hpp"

namespace mgpu::rns {

// Polynomials whose limbs have these primes of a plan.
struct Batch {
  const NttPlan& plan;
  Stream& stream;
  std::span<const u32> primes;
  u64 count;

  [[nodiscard]] u32 log_n() const { return plan.domain().log_n; }
};

// 0, 1, 2, ...
std::vector<u32> first_primes(u32 count);

void forward(const Batch& batch, Polys out, ConstPolys in);
// A factor multiplies the input, and has its stride.
void inverse(const Batch& batch, Polys out, ConstPolys in, ConstPolys factor = {});

// As in the kernel. Scalars are plain residues, in the words of a modulus.
template <class Word>
struct Formula {
  PolysOf<Word> out;
  PolysOf<const Word> a;
  Multiplier multiplier = Multiplier::kNone;
  PolysOf<const Word> factor;
  Words scalars;
  Combination combination = Combination::kNone;
  PolysOf<const Word> term;
};

// Word is the plan's element: u32, u64 or Uint256.
template <class Word>
void pointwise(const Batch& batch, const Formula<Word>& formula);
template <class Word>
void automorphism(const Batch& batch, PolysOf<Word> out, PolysOf<const Word> a, u64 element,
                  bool ntt_form);

// Drops the batch's last limb.
void rescale(const Batch& batch, Polys out, ConstPolys a, bool ntt_form);

}  // namespace mgpu::rns
