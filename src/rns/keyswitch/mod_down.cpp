#include "rns/keyswitch/mod_down.hpp"

#include "rns/split_forward.hpp"

namespace mgpu::rns {
namespace {

// Room for `count` polynomials, of which each item of the chunk has as many.
Polys take_polynomials(Chunk& chunk, u64 count, u64 words) {
  return {chunk.workspace.take(count / chunk.count * words).data, words};
}

Pairs paired(Polys halves) { return pairs_of(Polys{halves.data, 2 * halves.stride}); }

}  // namespace

ModDown::ModDown(const Basis& basis) : basis_(basis) {
  if (basis.special_count() == 0) return;
  TableBuilder table;
  for (u32 level = 1; level <= basis.top_level(); ++level)
    levels_.push_back(make_level(table, level));
  table_ = Resident(*basis.plan().context(), table.words());
}

ModDown::Level ModDown::make_level(TableBuilder& table, u32 level) const {
  // From the special limbs x to -x / P.
  Recipe lower(basis_.special(), basis_.moduli().first(level));
  if (basis_.gadget().convention == MGPU_CONVENTION_DEFAULT) lower.centre();
  if (basis_.gadget().convention == MGPU_CONVENTION_LATTIGO) lower.correct_around_zero();
  lower.scale_output([&](u64 q) { return q - invert_mod(product_mod(basis_.special(), q), q); });
  Level made = {.lower = Conversions(table, lower, basis_.overflow())};
  if (level == 1) return made;

  // A rescale also takes off the last limb, centred, and divides by its prime.
  Recipe rescaled = lower;
  const u64 last = basis_.moduli()[level - 1];
  rescaled.targets.pop_back();
  rescaled.sources.insert(rescaled.sources.begin(), {.q = last, .scale = 1, .offset = last / 2});
  std::vector<u64> in_form;
  for (Recipe::To& target : rescaled.targets) {
    target.row.insert(target.row.begin(), target.q - 1);
    target.constant = (target.constant + last / 2) % target.q;
    made.last_inverses.push_back(invert_mod(last, target.q));
    in_form.push_back(Field(target.q).to_form(made.last_inverses.back()));
  }
  rescaled.scale_output([&](u64 q) { return invert_mod(last, q); });
  made.lower_rescaled = Conversions(table, rescaled, basis_.overflow());
  made.last_inverses_at = table.append(in_form);

  lower.targets = {lower.targets.back()};
  lower.targets.front().limb = 0;
  lower.first_source = 1;
  made.lower_last = Conversions(table, lower, basis_.overflow());
  return made;
}

void ModDown::add_errors(const Chunk& chunk, const Lowering& job, u32 first_limb,
                         Polys halves) const {
  for (u32 c = 0; c < 2 && job.errors; ++c) {
    launch(chunk.stream,
           Spread{.grid = {low(halves.stride >> basis_.log_n()), basis_.words(chunk.count) / 2},
                  .log_n = basis_.log_n(),
                  .first_limb = first_limb,
                  .map = basis_.map(job.level),
                  .add_divided = true,
                  .primes = basis_.primes_on(chunk.stream),
                  .out = paired(halves)[c],
                  .in = job.errors.skip(basis_.words(c))});
    basis_.table().keep_for(chunk.stream);
  }
}

void ModDown::on_coefficients(Stream& stream, const StoredSums& in, Polys out,
                              ConstPolys term) const {
  if (!in.divided) {
    pointwise<u64>({basis_.plan(), stream, basis_.ordinary(in.level), in.count},
                   {.out = out,
                    .a = in.sums,
                    .multiplier = Multiplier::kScalar,
                    .scalars = basis_.over_special()});
  }
  levels_[in.level - 1].lower.run(stream, table_,
                                  {.out = out,
                                   .in = in.sums.skip(basis_.words(in.level)),
                                   .own = in.divided ? in.sums : out,
                                   .term = term},
                                  basis_.words(1), in.count);
}

void ModDown::on_coefficients(Chunk chunk, const InnerProduct& sums, const Lowering& job) const {
  const std::span<const u32> primes = basis_.extended(job.level);
  const Polys halves = take_polynomials(chunk, 2 * chunk.count, basis_.words(primes.size()));
  sums.run(0, primes.size(), paired(halves));
  inverse({basis_.plan(), chunk.stream, primes, 2 * chunk.count}, halves, halves);
  add_errors(chunk, job, 0, halves);
  for (u32 c = 0; c < 2; ++c) {
    on_coefficients(chunk.stream, {job.level, chunk.count, paired(halves)[c], true}, job.out[c],
                    job.terms[c]);
  }
}

Polys ModDown::correction(Chunk& chunk, const Lowering& job, u64 count, Polys tail,
                          ConstPolys dropped, bool split) const {
  const Level& level = levels_[job.level - 1];
  const u32 kept = job.level - (job.rescale ? 1 : 0);
  const u64 n = basis_.words(1);
  const Polys out = take_polynomials(chunk, count, kept * n);
  inverse({basis_.plan(), chunk.stream, basis_.extended(job.level).subspan(kept), count}, tail,
          dropped);
  add_errors(chunk, job, kept, tail);
  if (job.rescale)
    level.lower_last.run(chunk.stream, table_, {.out = tail, .in = tail, .term = tail}, n, count);
  (job.rescale ? level.lower_rescaled : level.lower)
      .run(chunk.stream, table_, {.out = out, .in = tail}, n, count);
  add_errors(chunk, job, 0, out);
  const Batch batch = {basis_.plan(), chunk.stream, basis_.ordinary(kept), count};
  start_forward(batch, as_digits(batch, out), split);
  return out;
}

void ModDown::on_evaluations(Chunk chunk, InnerProduct sums, const Lowering& job,
                             u32 inverse_element) const {
  const u32 kept = job.level - (job.rescale ? 1 : 0);
  const u32 dropped = job.level + basis_.special_count() - kept;
  const Polys tail = take_polynomials(chunk, 2 * chunk.count, basis_.words(dropped));
  sums.kernel.terms = job.terms;
  sums.run(kept, dropped, paired(tail));

  sums.split |= should_split(basis_.plan(), chunk.stream, sums.kernel.layout, chunk.count);
  const Pairs both = paired(correction(chunk, job, 2 * chunk.count, tail, tail, sums.split));
  sums.kernel.corrections = {both[0], both[1]};
  sums.kernel.inverse_element = inverse_element;
  if (job.rescale)
    sums.kernel.scales = table_.on(chunk.stream, levels_[job.level - 1].last_inverses_at);
  sums.run(0, kept, job.out);
  table_.keep_for(chunk.stream);
}

void ModDown::on_evaluations(Chunk chunk, const StoredSums& in, Polys out, bool rescale) const {
  const u32 kept = in.level - (rescale ? 1 : 0);
  const Polys tail =
      take_polynomials(chunk, in.count, basis_.extended_words(in.level) - basis_.words(kept));
  const bool split = can_split(basis_.plan(), chunk.stream);
  const Polys corrections = correction(chunk, {.level = in.level, .rescale = rescale}, in.count,
                                       tail, in.sums.skip(basis_.words(kept)), split);
  Words scalars = in.divided ? Words() : basis_.over_special();
  if (rescale) scalars = levels_[in.level - 1].last_inverses;
  finish_forward({basis_.plan(), chunk.stream, basis_.ordinary(kept), in.count},
                 {basis_.log_n(), out, in.sums, corrections}, split, scalars);
}

}  // namespace mgpu::rns
