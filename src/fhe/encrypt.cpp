#include <utility>

#include "fhe/operations.hpp"

namespace mgpu::fhe {
namespace {

// (key * u + errors) / P, an encryption of zero, with the job's terms added.
void encrypt_zero(Chunk chunk, const rns::SwitchingKey& key, PolysOf<const rns::Small> small_u,
                  const rns::Lowering& job) {
  const rns::KeySwitcher& switcher = key.switcher();
  const u64 size = switcher.extended_words(job.level);
  const Polys u = chunk.workspace.take(size);
  small_to_ntt_form(switcher, chunk.stream, chunk.count, job.level, u, small_u);
  // A public key is a switching key of one digit.
  rns::InnerProduct sums(chunk, key, job.level, {u});
  sums.kernel.layout.digits = 1;
  if (switcher.special_count() != 0) return switcher.mod_down().run(chunk, sums, job);

  // P is 1, and there is nothing to divide.
  const Pairs errors = pairs_of(chunk.workspace.take(2 * size));
  for (u64 c = 0; c < 2; ++c) {
    small_to_ntt_form(switcher, chunk.stream, chunk.count, job.level, errors[c],
                      job.errors.skip(switcher.words(c)));
    sums.kernel.corrections[c] = errors[c];
  }
  sums.kernel.terms = job.terms;
  sums.run(0, job.level, job.out);
  if (job.ntt_form) return;
  for (const Polys& out : job.out)
    rns::inverse({switcher.plan(), chunk.stream, switcher.ordinary(job.level), chunk.count}, out,
                 out);
}

// out = x * s + term
void times_secret(const ntt::Batch& batch, Polys out, ConstPolys x, ConstPolys s, ConstPolys term) {
  rns::pointwise<u64>(batch,
                      {.out = out,
                       .a = x,
                       .multiplier = rns::Multiplier::kPlain,
                       .factor = s,
                       .combination = term ? rns::Combination::kAdd : rns::Combination::kNone,
                       .term = term});
}

}  // namespace

void encrypt(const Call& call, const rns::SwitchingKey& key, Random& random) {
  const auto& [scheme, level, batches] = call;
  const rns::KeySwitcher& switcher = key.switcher();
  const u64 first_serial = random.take_serials(batches.count);
  const u64 n = switcher.words(1);
  // u and the two errors.
  const u64 small_words = divide_up(3 * n, kVectorBytes) * rns::Pair::kWords;
  const u64 words =
      small_words + switcher.extended_words(level) + switcher.mod_down().workspace_words(level);

  batches.run(words, Wipe::kYes, [&](Work work) {
    Chunk& chunk = work.chunk;
    const PolysOf<rns::Small> small = {
        reinterpret_cast<rns::Small*>(chunk.workspace.take(small_words).data), 3 * n};
    u64 offset = 0;
    for (const auto purpose :
         {rns::Purpose::kTernary, rns::Purpose::kError, rns::Purpose::kSecondError}) {
      random.sample(chunk.stream, purpose, switcher.log_n(), first_serial + chunk.first,
                    chunk.count, small.skip(std::exchange(offset, offset + n)));
    }
    rns::Lowering job = {.level = level,
                         .ntt_form = scheme.ntt_form(),
                         .out = pairs_of(work.out),
                         .errors = small.skip(n)};
    if (scheme.ntt_form()) job.terms[0] = work.in[0];
    encrypt_zero(chunk, key, small, job);
    if (const Bfv* bfv = scheme.bfv()) bfv->add_plaintexts(chunk, level, work.out, work.in[0]);
  });
}

void decrypt(const Call& call, const Key& key, u32 polynomials) {
  const auto& [scheme, level, batches] = call;
  const u64 size = scheme.basis().words(level);
  const Bfv* bfv = scheme.bfv();

  batches.run(bfv != nullptr ? (polynomials - 1) * size : 0, Wipe::kYes, [&](Work work) {
    const ntt::Batch batch = {scheme.basis().plan(), work.chunk.stream,
                              scheme.basis().ordinary(level), work.chunk.count};
    const ConstPolys s = key.secret_on(batch.stream);
    const auto evaluations = [&](u32 polynomial) -> ConstPolys {
      const ConstPolys given = work.in[0].skip(work.in[0].stride / polynomials * polynomial);
      if (bfv == nullptr) return given;
      const Polys transformed = work.chunk.workspace.take(size);
      rns::forward(batch, transformed, given);
      return transformed;
    };
    // For BFV, this is where the first transform will be.
    const Polys sum = bfv != nullptr ? Workspace(work.chunk.workspace).take(size) : work.out;
    ConstPolys high = evaluations(polynomials - 1);
    if (polynomials == 3) {
      times_secret(batch, sum, high, s, evaluations(1));
      high = sum;
    }
    times_secret(batch, sum, high, s, bfv == nullptr ? work.in[0] : ConstPolys());
    if (bfv == nullptr) return;
    rns::inverse(batch, sum, sum);
    rns::pointwise<u64>(
        batch, {.out = sum, .a = sum, .combination = rns::Combination::kAdd, .term = work.in[0]});
    bfv->round(work.chunk, level, work.out, sum);
  });
}

}  // namespace mgpu::fhe
