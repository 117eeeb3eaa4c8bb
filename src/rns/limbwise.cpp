#include "rns/limbwise.hpp"

#include <algorithm>
#include <bit>
#include <numeric>

#include "ntt/steps.hpp"

namespace mgpu::rns {
namespace {

ntt::Operand operand_of(const Batch& batch, ConstPolys x) {
  return ntt::Operand::strided(x.data, batch.shape(), {1, x.stride}, pow2(batch.log_n()));
}

template <class Word>
Word scalar_at(Words scalars, u64 limb) {
  if constexpr (sizeof(Word) > sizeof(u64)) {
    return load<Word>(&scalars[limb * (sizeof(Word) / sizeof(u64))]);
  } else {
    return static_cast<Word>(scalars[limb]);
  }
}

template <class Word, bool kVectors, bool kSplit = false>
void launch_pointwise(const Batch& batch, const Formula<Word>& formula) {
  using Kernel = Pointwise<Word, kVectors, kSplit>;
  const Kernel common = {.log_n = batch.log_n(),
                         .multiplier = formula.multiplier,
                         .combination = formula.combination,
                         .constant = formula.constant};
  launch_by_limbs<Word>(batch, common, [&](Kernel& kernel, u64 first, u32 count) {
    const u64 skipped = first << batch.log_n();
    kernel.out = formula.out.skip(skipped);
    kernel.a = formula.a.skip(skipped);
    kernel.factor = formula.factor.skip(skipped);
    kernel.term = formula.term.skip(skipped);
    for (u32 i = 0; i < count && !formula.scalars.empty(); ++i) {
      auto& limb = kernel.limbs[i];
      limb.scalar = scalar_at<Word>(formula.scalars, first + i);
      if (!formula.plain_constant) limb.scalar = limb.field.to_form(limb.scalar);
    }
    if constexpr (kSplit) {
      for (u32 i = 0; i < count; ++i) kernel.plain[i] = PlainProduct(kernel.limbs[i].field);
    }
  });
}

// Only a narrow multiplier gains, and a test of the GPU's formulas has one too.
bool gains_by_splitting(const Batch& batch) {
  const auto suits = [&](u32 i) { return PlainProduct::suits(batch.plan.domain().primes[i].q); };
  return (kProductsByHalves || batch.stream.device().properties().kind != DeviceKind::kCpu) &&
         std::ranges::all_of(batch.primes, suits);
}

}  // namespace

std::vector<u32> first_primes(u32 count) {
  std::vector<u32> primes(count);
  std::iota(primes.begin(), primes.end(), 0);
  return primes;
}

void forward(const Batch& batch, Polys out, ConstPolys in) {
  ntt::run_forward(batch, operand_of(batch, out), operand_of(batch, in));
}

void inverse(const Batch& batch, Polys out, ConstPolys in, ConstPolys factor) {
  const ntt::Operand second = operand_of(batch, factor ? factor : in);
  ntt::run_inverse(batch, operand_of(batch, out), operand_of(batch, in),
                   factor ? Scaling::kProduct : Scaling::kPlain, factor ? &second : nullptr);
}

template <class Word>
void pointwise(const Batch& batch, const Formula<Word>& formula) {
  if (sizeof(Word) << batch.log_n() >= kVectorBytes &&
      in_vectors(formula.out, formula.a, formula.factor, formula.term)) {
    if constexpr (std::is_same_v<Word, Uint256>) {
      if (formula.multiplier == Multiplier::kPlain && gains_by_splitting(batch))
        return launch_pointwise<Word, true, true>(batch, formula);
    }
    launch_pointwise<Word, true>(batch, formula);
  } else {
    launch_pointwise<Word, false>(batch, formula);
  }
}

template <class Word>
void automorphism(const Batch& batch, PolysOf<Word> out, PolysOf<const Word> a, u64 element,
                  bool ntt_form) {
  using Kernel = Automorphism<Word>;
  const Kernel common = Kernel::of(batch.log_n(), ntt_form, element, in_vectors(out));
  launch_by_limbs<Word>(batch, common, [&](Kernel& kernel, u64 first, u32 /*count*/) {
    kernel.out = out.skip(first << batch.log_n());
    kernel.a = a.skip(first << batch.log_n());
  });
}

void sum_products(const Batch& batch, const Terms& terms) {
  const Words moduli = batch.plan.domain().moduli;
  u32 bits = 0;
  for (const u32 prime : batch.primes) bits = std::max<u32>(bits, std::bit_width(moduli[prime]));
  const u64 room = std::min<u64>(SumOfProducts::kTerms, pow2(std::min(128 - 2 * bits, 8U)));
  const u64 limbs = batch.primes.size();
  for (u64 first_limb = 0; first_limb < limbs; first_limb += SumOfProducts::kLimbs) {
    const u32 rows = std::min<u64>(SumOfProducts::kLimbs, limbs - first_limb);
    const u64 skipped = first_limb << batch.log_n();
    SumOfProducts kernel = {.grid = {rows, batch.count << (batch.log_n() - 1)},
                            .log_n = batch.log_n(),
                            .out = terms.out.skip(skipped)};
    for (u32 row = 0; row < rows; ++row) {
      const Field field(moduli[batch.primes[first_limb + row]]);
      const u64 one = field.to_form(1);
      kernel.limbs[row] = {field, terms.montgomery && !terms.b.empty() ? one : field.to_form(one)};
    }
    for (u64 first = 0; first < terms.a.size(); first += room) {
      kernel.terms = std::min(room, terms.a.size() - first);
      kernel.accumulates = terms.accumulates || first != 0;
      std::ranges::fill(kernel.b, ConstPolys());
      for (u32 i = 0; i < kernel.terms; ++i) {
        kernel.a[i] = terms.a[first + i].skip(skipped);
        if (!terms.b.empty()) kernel.b[i] = terms.b[first + i].skip(skipped);
        for (u32 row = 0; row < rows && terms.b.empty(); ++row)
          kernel.limbs[row].scalars[i] = terms.scalars[(first + i) * limbs + first_limb + row];
      }
      launch(batch.stream, kernel);
    }
  }
}

template void pointwise(const Batch&, const Formula<u32>&);
template void pointwise(const Batch&, const Formula<u64>&);
template void pointwise(const Batch&, const Formula<Uint256>&);
template void automorphism(const Batch&, PolysOf<u32>, PolysOf<const u32>, u64, bool);
template void automorphism(const Batch&, Polys, ConstPolys, u64, bool);
template void automorphism(const Batch&, PolysOf<Uint256>, PolysOf<const Uint256>, u64, bool);

}  // namespace mgpu::rns
