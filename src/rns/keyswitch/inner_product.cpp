#include "rns/keyswitch/inner_product.hpp"

#include "rns/keyswitch/keyswitch.hpp"
#include "rns/split_forward.hpp"

namespace mgpu::rns {

InnerProduct::InnerProduct(const Chunk& chunk, const SwitchingKey& key, u32 level,
                           const Raised& raised)
    : kernel{.layout = key.switcher().layout(chunk.stream, level),
             .term_limbs = level,
             .inverse_element = 1,
             .short_digits = raised.is_short,
             .key = key.on(chunk.stream),
             .own = raised.own,
             .raised = raised.digits},
      split(raised.is_short),
      key_(key),
      stream_(chunk.stream),
      count_(chunk.count) {
  if (!raised.own) kernel.layout.own_limbs = 0;
}

void InnerProduct::run(u32 first_limb, u32 limbs, const Pairs& out) const {
  const Basis& basis = key_.switcher();
  KeyProduct some = kernel;
  some.first_limb = first_limb;
  some.out = out;
  const std::span<const u32> primes = basis.extended(kernel.layout.map.ordinary);
  finish_forward({basis.plan(), stream_, primes.subspan(first_limb, limbs), count_}, some, split);
  key_.keep_for(stream_);
  basis.table().keep_for(stream_);
}

void InnerProduct::store(const Pairs& out, ConstPolys term, bool accumulates) {
  kernel.scales = key_.switcher().special_products_on(stream_, kernel.layout.map.ordinary);
  kernel.corrections[0] = term;
  kernel.inverse_element = key_.inverse_element();
  kernel.accumulates = accumulates;
  run(0, kernel.layout.limb_count, out);
}

}  // namespace mgpu::rns
