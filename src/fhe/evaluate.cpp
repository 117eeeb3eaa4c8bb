#include <algorithm>

#include "fhe/operations.hpp"

namespace mgpu::fhe {
namespace {

rns::Lowering lowering(const Call& call, Polys out, const ConstPairs& terms) {
  return {.level = call.level,
          .ntt_form = call.scheme.ntt_form(),
          .out = pairs_of(out),
          .terms = terms};
}

void relinearize_chunk(const Call& call, const rns::SwitchingKey& key, const Chunk& chunk,
                       Polys out, ConstPolys triples, bool rescale = false) {
  const u64 size = triples.stride / 3;
  rns::Lowering job = lowering(call, out, pairs_of(triples, size));
  job.rescale = rescale;
  rns::switch_key(chunk, key, job, triples.skip(2 * size));
}

void tensor(const Call& call, const Work& work, Polys triples, u32 addend_size) {
  const rns::Basis& basis = call.scheme.basis();
  Stream& stream = work.chunk.stream;
  rns::Tensor kernel = {{call.level, basis.words(work.chunk.count) / 2},
                        basis.log_n(),
                        basis.primes_on(stream),
                        triples,
                        triples.stride / 3,
                        pairs_of(work.in[0]),
                        pairs_of(work.in[1])};
  for (u32 c = 0; c < addend_size; ++c)
    kernel.terms[c] = work.in[2].skip(work.in[2].stride / addend_size * c);
  rns::launch(stream, kernel);
  basis.table().keep_for(stream);
}

void multiply_bfv(const Call& call, const Bfv& bfv, const rns::SwitchingKey* key) {
  const auto& [scheme, level, batches] = call;
  if (key == nullptr) {
    return batches.run(bfv.multiply_words(level), Wipe::kNo, [&](const Work& work) {
      bfv.multiply(work.chunk, level, work.out, work.in[0], work.in[1]);
    });
  }
  const u64 triple = 3 * scheme.basis().words(level);
  const u64 most = std::max(bfv.multiply_words(level), rns::switch_words(*key, level));
  batches.run(triple + most, Wipe::kNo, [&](Work work) {
    const Polys product = work.chunk.workspace.take(triple);
    bfv.multiply(work.chunk, level, product, work.in[0], work.in[1]);
    relinearize_chunk(call, *key, work.chunk, work.out, product);
  });
}

}  // namespace

void multiply(const Call& call, const rns::SwitchingKey* key, bool rescale, u32 addend_size) {
  const auto& [scheme, level, batches] = call;
  if (const Bfv* bfv = scheme.bfv()) return multiply_bfv(call, *bfv, key);
  if (key == nullptr) {
    return batches.run(0, Wipe::kNo,
                       [&](const Work& work) { tensor(call, work, work.out, addend_size); });
  }
  // The product is stored only if something is added to its last polynomial.
  const u64 triple = addend_size == 3 ? 3 * scheme.basis().words(level) : 0;
  batches.run(triple + rns::switch_words(*key, level), Wipe::kNo, [&](Work work) {
    if (triple != 0) {
      const Polys product = work.chunk.workspace.take(triple);
      tensor(call, work, product, addend_size);
      return relinearize_chunk(call, *key, work.chunk, work.out, product, rescale);
    }
    rns::Lowering job = lowering(call, work.out, pairs_of(work.in[2]));
    job.rescale = rescale;
    rns::multiply_and_switch(work.chunk, *key, job, pairs_of(work.in[0]), pairs_of(work.in[1]));
  });
}

void relinearize(const Call& call, const rns::SwitchingKey& key) {
  call.batches.run(rns::switch_words(key, call.level), Wipe::kNo, [&](const Work& work) {
    relinearize_chunk(call, key, work.chunk, work.out, work.in[0]);
  });
}

void switch_ciphertexts(const Call& call, const rns::SwitchingKey& key) {
  call.batches.run(rns::switch_words(key, call.level), Wipe::kNo, [&](const Work& work) {
    const ConstPairs in = pairs_of(work.in[0]);
    rns::switch_key(work.chunk, key, lowering(call, work.out, {in[0]}), in[1]);
  });
}

void rotate_many(const Call& call, std::span<const rns::SwitchingKey* const> keys) {
  u64 words = 0;
  for (const rns::SwitchingKey* key : keys)
    words = std::max(words, rns::switch_words(*key, call.level));
  call.batches.run(words, Wipe::kNo, [&](Work work) {
    const ConstPairs in = pairs_of(work.in[0]);
    const rns::Raised raised = keys.front()->switcher().mod_up().run(
        work.chunk,
        {.level = call.level, .ntt_form = call.scheme.ntt_form(), .in = in[1], .whole = true});
    for (size_t k = 0; k < keys.size(); ++k)
      rns::switch_raised(work.chunk, *keys[k], lowering(call, work.outs[k], {in[0]}), raised);
  });
}

}  // namespace mgpu::fhe
