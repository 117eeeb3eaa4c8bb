#include "rns/keyswitch/basis.hpp"

namespace mgpu::rns {

Basis::Basis(const NttPlan& plan, const Gadget& gadget)
    : plan_(plan), gadget_(gadget), over_special_(moduli().size(), 1) {
  std::vector<u64> products;
  for (const u64 q : special()) products.push_back(Field(q).to_form(1));
  for (u32 i = 0; i < top_level(); ++i)
    over_special_[i] = invert_mod(product_mod(special(), moduli()[i]), moduli()[i]);
  TableBuilder table;
  table.append(describe_primes(moduli(), over_special_));
  for (u32 level = 1; level <= top_level(); ++level) {
    for (u32& prime : extended_.emplace_back(first_primes(level + special_count()))) {
      prime = map(level).prime(prime);
    }
    const u64 q = moduli()[level - 1];
    products.insert(products.end() - special_count(), Field(q).to_form(product_mod(special(), q)));
    special_products_.push_back(table.append(products));
  }
  table_ = Resident(*plan.context(), table.words());
}

DigitLayout Basis::layout(const Stream& stream, u32 level) const {
  return {.log_n = log_n(),
          .map = map(level),
          .limb_count = level + special_count(),
          .digits = digits(level),
          .digit_size = Divisor(digit_size()),
          .own_limbs = level,
          .primes = primes_on(stream)};
}

}  // namespace mgpu::rns
