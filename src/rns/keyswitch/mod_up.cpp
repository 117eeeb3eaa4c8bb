#include "rns/keyswitch/mod_up.hpp"

#include <algorithm>

#include "rns/split_forward.hpp"

namespace mgpu::rns {
namespace {

Recipe raising(const Basis& basis, u32 level, u32 digit) {
  const u32 begin = digit * basis.digit_size();
  const u32 size = std::min(level - begin, basis.digit_size());
  const std::span<const u32> primes = basis.extended(level);
  std::vector<u64> moduli;
  for (const u32 prime : primes) moduli.push_back(basis.moduli()[prime]);
  Recipe recipe(basis.moduli().subspan(begin, size), moduli);
  recipe.first_source = begin;
  recipe.targets.erase(recipe.targets.begin() + begin, recipe.targets.begin() + begin + size);
  for (Recipe::To& target : recipe.targets) target.limb += digit * primes.size();

  const u32 convention = basis.gadget().convention;
  if (convention == MGPU_CONVENTION_DEFAULT) {
    recipe.centre();
  } else if (convention == MGPU_CONVENTION_LATTIGO) {
    size == 1 ? recipe.centre(1) : recipe.correct_around_zero();
  }
  return recipe;
}

}  // namespace

ModUp::ModUp(const Basis& basis) : basis_(basis) {
  if (basis.digit_size() == 1) return;
  TableBuilder table;
  for (u32 level = 1; level <= basis.top_level(); ++level) {
    std::vector<Recipe> recipes;
    for (u32 digit = 0; digit < basis.digits(level); ++digit)
      recipes.push_back(raising(basis, level, digit));
    levels_.emplace_back(table, recipes, basis.overflow());
  }
  table_ = Resident(*basis.plan().context(), table.words());
}

Raised ModUp::run(Chunk& chunk, const Raising& job) const {
  const Polys digits = chunk.workspace.take(raised_words(job.level));
  return {digits, job.ntt_form ? job.in : ConstPolys(), raise(chunk, job, digits, job.ntt_form)};
}

void ModUp::store(const Chunk& chunk, u32 level, bool ntt_form, Polys out, ConstPolys in) const {
  raise(chunk, {.level = level, .ntt_form = ntt_form, .in = in, .whole = true}, out, false);
}

ConstPolys ModUp::coefficients(Chunk chunk, const Raising& job) const {
  if (!job.ntt_form) return job.in;
  const Polys out = chunk.workspace.take(basis_.words(job.level));
  inverse({basis_.plan(), chunk.stream, basis_.ordinary(job.level), chunk.count}, out, job.in,
          job.factor);
  return out;
}

bool ModUp::raise(const Chunk& chunk, const Raising& job, Polys out, bool skips_own) const {
  Digits digits = {.data = out,
                   .layout = basis_.layout(chunk.stream, job.level),
                   .source = coefficients(chunk, job),
                   .skips_own = skips_own,
                   .lifts = levels_.empty()};
  const u32 convention = basis_.gadget().convention;
  digits.lift = {convention == MGPU_CONVENTION_LATTIGO ? Lift::kLattigo : Lift::kPositive,
                 convention == MGPU_CONVENTION_DEFAULT ? job.galois_element : 1};
  if (!digits.lifts) {
    levels_[job.level - 1].run(chunk.stream, table_, {.out = out, .in = digits.source},
                               basis_.words(1), chunk.count);
  }
  const bool split =
      !job.whole && should_split(basis_.plan(), chunk.stream, digits.layout, chunk.count);
  start_forward({basis_.plan(), chunk.stream, basis_.extended(job.level), chunk.count}, digits,
                split);
  basis_.table().keep_for(chunk.stream);
  return split;
}

}  // namespace mgpu::rns
