// The inner product of a polynomial's digits with a key. It need not be stored whole: ModDown asks
// for some of its limbs at a time.
#pragma once

#include "rns/keyswitch/key.hpp"
#include "rns/keyswitch/mod_up.hpp"

namespace mgpu::rns {

class InnerProduct {
 public:
  // The caller may add to `kernel`. It starts without the key's automorphism.
  InnerProduct(const Chunk& chunk, const SwitchingKey& key, u32 level, const Raised& raised);

  // Writes these limbs of both sums. Under the ordinary primes they are divided by P.
  void run(u32 first_limb, u32 limbs, const Pairs& out) const;
  // All of both sums, undivided, as mgpu_rns_inner_product gives them.
  void store(const Pairs& out, ConstPolys term, bool accumulates);

  KeyProduct kernel;
  bool split;  // its corrections are short

 private:
  const SwitchingKey& key_;
  Stream& stream_;
  u64 count_;
};

}  // namespace mgpu::rns
