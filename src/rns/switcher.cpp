#include "rns/switcher.hpp"

#include <algorithm>

namespace mgpu::rns {
namespace {

// Packed pairs, as twice as many polynomials.
Polys halves(Polys pairs) { return {pairs.data, pairs.stride / 2}; }

}  // namespace

u64 Switcher::finish_words(u32 level) const { return 2 * words(level + special_count()); }

u64 Switcher::switch_words(u32 level, bool ntt_form) const {
  return words(at(level).raised_primes.size() + (ntt_form ? 0 : level)) + finish_words(level);
}

u64 Switcher::mask_words(u32 level) const {
  return words(level + special_count()) + finish_words(level);
}

KeyProduct Switcher::product_of(const Stream& stream, const Resident& key, u32 level) const {
  return {.log_n = log_n(),
          .limb_count = level + special_count(),
          .map = map(level),
          .digits = digits(level),
          .digit_size = digit_size_,
          .digit_limbs = level,
          .deep = digits(level) + 2 > ~u64{0} / std::ranges::max(moduli()),
          .primes = primes_on(stream),
          .key = key.on(stream),
          .key_polynomial_words = key_words(1)};
}

void Switcher::switch_key(Chunk chunk, const Resident& key, const Switch& job) const {
  const Level& level = at(job.level);
  const Batch input = {plan_, chunk.stream, ordinary(job.level), chunk.count};
  const u64 input_words = words(job.level);
  const Polys raised = chunk.workspace.take(words(level.raised_primes.size()));
  KeyProduct product = product_of(chunk.stream, key, job.level);
  product.raised = raised;

  ConstPolys coefficients = job.in;
  if (job.ntt_form) {
    const Polys spare = Workspace(chunk.workspace).take(input_words);
    inverse(input, spare, job.a ? job.a.skip(input_words) : job.in, job.b.skip(input_words));
    coefficients = spare;
    product.own = job.in;
    product.a = job.a;
    product.b = job.b;
  } else {
    const Polys own = chunk.workspace.take(input_words);
    forward(input, own, job.in);
    product.own = own;
  }
  level.raise.run(chunk.stream, table_, {.out = raised, .in = coefficients}, words(1), chunk.count);
  forward({plan_, chunk.stream, level.raised_primes, chunk.count}, raised, raised);
  finish(chunk, key, product, job, {});
}

void Switcher::mask(Chunk chunk, const Resident& key, const Switch& job,
                    PolysOf<const Small> small) const {
  KeyProduct product = product_of(chunk.stream, key, job.level);
  const Polys u = chunk.workspace.take(words(product.limb_count));
  spread(chunk.stream, chunk.count, job.level, u, small);
  product.digits = 1;
  product.digit_size = product.digit_limbs = product.limb_count;
  product.own = u;
  finish(chunk, key, product, job, small.skip(words(1)));
}

void Switcher::spread(Stream& stream, u64 count, u32 level, Polys out,
                      PolysOf<const Small> in) const {
  launch(stream, Spread{.grid = {level + special_count(), count * words(1) / 2},
                        .log_n = log_n(),
                        .map = map(level),
                        .primes = primes_on(stream),
                        .out = out,
                        .in = in});
  table_.keep_for(stream);
  forward({plan_, stream, extended(level), count}, out, out);
}

void Switcher::finish(const Chunk& chunk, const Resident& key, const KeyProduct& product,
                      const Switch& job, PolysOf<const Small> errors) const {
  if (job.ntt_form) {
    finish_evaluations(chunk, product, job, errors);
  } else {
    finish_coefficients(chunk, product, job, errors);
  }
  key.keep_for(chunk.stream);
  table_.keep_for(chunk.stream);
}

void Switcher::sum(const Chunk& chunk, KeyProduct product, u32 first_limb, u32 limbs,
                   Polys out) const {
  product.grid = {limbs, chunk.count * words(1) / 2};
  product.first_limb = first_limb;
  product.out[0] = out;
  product.out[1] = out.skip(words(limbs));
  launch(chunk.stream, product);
}

void Switcher::add_errors(const Chunk& chunk, u32 level, u32 first_limb, u32 limbs, Polys out,
                          PolysOf<const Small> errors) const {
  for (u32 c = 0; c < 2 && errors; ++c) {
    launch(chunk.stream, Spread{.grid = {limbs, chunk.count * words(1) / 2},
                                .log_n = log_n(),
                                .first_limb = first_limb,
                                .map = map(level),
                                .add_divided = true,
                                .primes = primes_on(chunk.stream),
                                .out = out.skip(c * words(limbs)),
                                .in = errors.skip(words(c))});
  }
}

void Switcher::finish_coefficients(Chunk chunk, const KeyProduct& product, const Switch& job,
                                   PolysOf<const Small> errors) const {
  const u32 limbs = product.limb_count;
  const Polys sums = chunk.workspace.take(2 * words(limbs));
  sum(chunk, product, 0, limbs, sums);
  inverse({plan_, chunk.stream, extended(job.level), 2 * chunk.count}, halves(sums), halves(sums));
  add_errors(chunk, job.level, 0, limbs, sums, errors);
  for (u32 c = 0; c < 2; ++c) {
    const Polys own = sums.skip(c * words(limbs));
    at(job.level).lower.run(chunk.stream, table_,
                            {.out = job.out.skip(c * words(job.level)),
                             .in = own.skip(words(job.level)),
                             .own = own,
                             .term = job.terms[c]},
                            words(1), chunk.count);
  }
}

void Switcher::finish_evaluations(Chunk chunk, KeyProduct product, const Switch& job,
                                  PolysOf<const Small> errors) const {
  const Level& level = at(job.level);
  const u32 kept = job.level - (job.rescale ? 1 : 0);
  const u32 dropped = product.limb_count - kept;
  const u64 polynomials = 2 * chunk.count;
  const Polys tail = chunk.workspace.take(2 * words(dropped));
  const Polys correction = chunk.workspace.take(2 * words(kept));
  std::ranges::copy(job.terms, product.terms);

  sum(chunk, product, kept, dropped, tail);
  inverse({plan_, chunk.stream, extended(job.level).subspan(kept), polynomials}, halves(tail),
          halves(tail));
  add_errors(chunk, job.level, kept, dropped, tail, errors);
  if (job.rescale) {
    level.lower_last.run(chunk.stream, table_,
                         {.out = halves(tail), .in = halves(tail), .term = halves(tail)}, words(1),
                         polynomials);
    product.scales = table_.on(chunk.stream, level.last_inverses);
  }
  (job.rescale ? level.lower_rescaled : level.lower)
      .run(chunk.stream, table_, {.out = halves(correction), .in = halves(tail)}, words(1),
           polynomials);
  add_errors(chunk, job.level, 0, kept, correction, errors);
  forward({plan_, chunk.stream, ordinary(kept), polynomials}, halves(correction),
          halves(correction));

  product.corrections[0] = correction;
  product.corrections[1] = correction.skip(words(kept));
  sum(chunk, product, 0, kept, job.out);
}

}  // namespace mgpu::rns
