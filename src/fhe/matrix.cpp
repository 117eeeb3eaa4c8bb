#include "fhe/matrix.hpp"

#include <algorithm>
#include <bit>
#include <set>

namespace mgpu::fhe {
namespace {

// A diagonal that repeats is a polynomial in X^g, whose evaluations come in runs of g. This gives
// the largest log2 g that all words allow.
u32 log_run(rns::Words words, u32 log_n) {
  u64 changes = pow2(log_n);
  for (u64 i = 1; i < words.size() && changes % 2 == 0; ++i)
    changes |= words[i] != words[i - 1] ? i : 0;
  return std::countr_zero(changes);
}

}  // namespace

Matrix::Matrix(const rns::Basis& basis, u32 level, std::span<const u32> indexes, u32 baby_modulus,
               const u64* words, bool montgomery)
    : level_(level),
      montgomery_(montgomery),
      log_length_(basis.log_n() -
                  log_run({words, indexes.size() * basis.extended_words(level)}, basis.log_n())) {
  const auto baby_of = [&](u32 index) { return baby_modulus != 0 ? index % baby_modulus : index; };
  std::set<u32> babies;
  for (const u32 index : indexes) babies.insert(baby_of(index));
  baby_steps_.assign(babies.begin(), babies.end());

  // Ascending indexes go by giant step, and within one by baby step.
  std::vector<u32> order = rns::first_primes(indexes.size());
  std::ranges::sort(order, {}, [&](u32 given) { return indexes[given]; });
  for (const u32 given : order) {
    const u32 giant = indexes[given] - baby_of(indexes[given]);
    if (giant != giant_steps_.back()) giant_steps_.push_back(giant);
  }
  const auto rank = [](const std::vector<u32>& steps, u32 step) -> u64 {
    return std::ranges::lower_bound(steps, step) - steps.begin();
  };
  constexpr u32 kSteps = rns::BabySteps::kSteps;
  std::vector<rns::DiagonalRun> runs(divide_up(babies.size(), kSteps) * giant_steps_.size());
  for (u32 place = 0; place < order.size(); ++place) {
    const u32 index = indexes[order[place]];
    const u64 baby = rank(baby_steps_, baby_of(index));
    rns::DiagonalRun& present =
        runs[baby / kSteps * giant_steps_.size() + rank(giant_steps_, index - baby_of(index))];
    if (present.mask == 0) present.first = place;
    present.mask |= 1U << baby % kSteps;
  }

  const Context& context = *basis.plan().context();
  rns::TableBuilder table;
  table.append(runs);
  runs_ = rns::Resident(context, table.words());
  const u64 size = basis.extended_words(level);
  const u64 run = pow2(basis.log_n() - log_length_);
  std::vector<u64> period(run > 1 ? size / run : 0);
  diagonals_ = rns::Resident(context, order.size() * size / run, [&](Stream& stream, u64* to) {
    for (const u32 given : order) {
      const u64* from = words + given * size;
      for (u64 i = 0; i < period.size(); ++i) period[i] = from[i * run];
      stream.copy(to, run > 1 ? period.data() : from, size / run * sizeof(u64));
      stream.drain();
      to += size / run;
    }
  });
}

void Matrix::describe(rns::BabySteps& kernel, const Stream& stream, u64 first) const {
  kernel.step_count = std::min<u64>(rns::BabySteps::kSteps, baby_steps_.size() - first);
  kernel.giant_count = giant_steps_.size();
  kernel.accumulates = first != 0;
  kernel.runs =
      runs_.on<rns::DiagonalRun>(stream) + first / rns::BabySteps::kSteps * giant_steps_.size();
  kernel.diagonals = {diagonals_.on(stream), level_, log_length_};
  kernel.plain_diagonals = !montgomery_;
}

void Matrix::keep_for(Stream& stream) const {
  diagonals_.keep_for(stream);
  runs_.keep_for(stream);
}

u64 rotation_element(u32 step, u32 log_n) {
  u64 element = 1;
  for (u64 square = 5; step != 0; step /= 2, square *= square) {
    if (step % 2 == 1) element *= square;
  }
  return element % pow2(log_n + 1);
}

}  // namespace mgpu::fhe
