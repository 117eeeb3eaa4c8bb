// Steps that treat each limb of a batch by itself. They enqueue, and trust their arguments.
#pragma once

#include <algorithm>

#include "ntt/operand.hpp"
#include "rns/tables.hpp"
#include "runtime/chunks.hpp"

namespace mgpu::rns {

using ntt::Batch;

// 0, 1, 2, ...
std::vector<u32> first_primes(u32 count);

void forward(const Batch& batch, Polys out, ConstPolys in);
// A factor multiplies the input.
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
  Constant constant = Constant::kNowhere;
  bool plain_constant = false;  // and not in Montgomery form
};

// Word is the plan's element: u32, u64 or Uint256.
template <class Word>
void pointwise(const Batch& batch, const Formula<Word>& formula);
template <class Word>
void automorphism(const Batch& batch, PolysOf<Word> out, PolysOf<const Word> a, u64 element,
                  bool ntt_form);

// As in mgpu_rns_sum_of_products. There are either `b` or scalars.
struct Terms {
  Polys out;
  std::vector<ConstPolys> a;
  std::vector<ConstPolys> b;
  Words scalars;
  bool montgomery;
  bool accumulates;
};
void sum_products(const Batch& batch, const Terms& terms);

// Fills in the kernel's fields and grid for as many limbs as a launch takes. Then
// finish(first, count) adds the rest, for the limbs from `first`, and the kernel is launched.
template <class Word, class Kernel, class Finish>
void launch_by_limbs(const Batch& batch, Kernel kernel, const Finish& finish) {
  constexpr u64 kMost = LimbConstants<Word>::kPerLaunch;
  for (u64 first = 0; first < batch.primes.size(); first += kMost) {
    const auto count = static_cast<u32>(std::min(kMost, batch.primes.size() - first));
    for (u32 i = 0; i < count; ++i) {
      const Uint256& q = batch.plan.domain().primes[batch.primes[first + i]].q;
      kernel.limbs[i].field = Montgomery<Word>(narrow<Word>(q));
    }
    kernel.grid = {count, batch.count * kernel.threads()};
    finish(kernel, first, count);
    launch(batch.stream, kernel);
  }
}

}  // namespace mgpu::rns
