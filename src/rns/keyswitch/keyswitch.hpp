// Hybrid key switching, as <mgpu/rns.h> describes it: ModUp, an inner product with the key,
// ModDown.
#pragma once

#include "rns/keyswitch/mod_down.hpp"

namespace mgpu::rns {

// The tables for all keys of one gadget. Immutable.
class KeySwitcher : public Basis, Immovable {
 public:
  // Blocking.
  KeySwitcher(const NttPlan& plan, const Gadget& gadget)
      : Basis(plan, gadget), mod_up_(*this), mod_down_(*this) {}

  [[nodiscard]] const ModUp& mod_up() const { return mod_up_; }
  [[nodiscard]] const ModDown& mod_down() const { return mod_down_; }

 private:
  ModUp mod_up_;
  ModDown mod_down_;
};

// The workspace that each item needs, for any of the functions below.
u64 switch_words(const SwitchingKey& key, u32 level);

// The rest of a switch after ModUp, with the key's automorphism.
void switch_raised(Chunk chunk, const SwitchingKey& key, const Lowering& job, const Raised& raised);

void switch_key(Chunk chunk, const SwitchingKey& key, const Lowering& job, ConstPolys in);

// In NTT form: the product of two pairs, relinearized without being stored.
void multiply_and_switch(Chunk chunk, const SwitchingKey& key, const Lowering& job,
                         const ConstPairs& a, const ConstPairs& b);

}  // namespace mgpu::rns
