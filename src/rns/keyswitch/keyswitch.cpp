#include "rns/keyswitch/keyswitch.hpp"

namespace mgpu::rns {

u64 switch_words(const SwitchingKey& key, u32 level) {
  const KeySwitcher& switcher = key.switcher();
  return switcher.mod_up().raised_words(level) + switcher.mod_down().workspace_words(level) +
         switcher.words(key.galois_element() != 1 ? 2 * level : 0);
}

void switch_raised(Chunk chunk, const SwitchingKey& key, const Lowering& job,
                   const Raised& raised) {
  const KeySwitcher& switcher = key.switcher();
  const InnerProduct sums(chunk, key, job.level, raised);
  // The last kernel can permute evaluations as it stores them, unless it reads the same memory.
  if (key.galois_element() == 1 || (job.ntt_form && job.out[0].data != job.terms[0].data))
    return switcher.mod_down().run(chunk, sums, job, key.inverse_element());

  Lowering first = job;
  first.out = pairs_of(chunk.workspace.take(switcher.words(2 * job.level)));
  switcher.mod_down().run(chunk, sums, first);
  for (int c = 0; c < 2; ++c) {
    automorphism<u64>({switcher.plan(), chunk.stream, switcher.ordinary(job.level), chunk.count},
                      job.out[c], first.out[c], key.galois_element(), job.ntt_form);
  }
}

void switch_key(Chunk chunk, const SwitchingKey& key, const Lowering& job, ConstPolys in) {
  const Raised raised =
      key.switcher().mod_up().run(chunk, {.level = job.level,
                                          .ntt_form = job.ntt_form,
                                          .in = in,
                                          .galois_element = key.galois_element()});
  switch_raised(chunk, key, job, raised);
}

void multiply_and_switch(Chunk chunk, const SwitchingKey& key, const Lowering& job,
                         const ConstPairs& a, const ConstPairs& b) {
  const Raised raised = key.switcher().mod_up().run(chunk, {job.level, true, a[1], b[1]});
  InnerProduct sums(chunk, key, job.level, raised);
  sums.kernel.own = {};
  sums.kernel.a = a;
  sums.kernel.b = b;
  key.switcher().mod_down().run(chunk, sums, job);
}

}  // namespace mgpu::rns
