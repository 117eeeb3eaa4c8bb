#pragma once

#include "call.hpp"

namespace mgpu::python {

using FieldName = Choice<
    "'babybear', 'koalabear', 'goldilocks', 'bn254', 'bls12_381', 'bls12_377', 'pasta_fp', "
    "'pasta_fq', 'stark252'",
    MGPU_FIELD_BABYBEAR>;

// Copies share the tables.
struct Plan : Owner<mgpu_ntt_plan> {
  Plan(const Context& context, const mgpu_ntt_config& config);

  [[nodiscard]] u64 n() const { return u64{1} << info.log_n; }

  Context context;
  mgpu_ntt_plan_info info;
  std::vector<nb::int_> moduli;
  Element element;
};

// The element_bytes of a config: what was given, or 32 if the primes need that, or else 0.
u32 choose_element_bytes(std::optional<u32> given, u32 field, const std::vector<nb::int_>& moduli);

using LimbPrimes = std::optional<std::vector<u32>>;

// Which of a plan's primes the limbs of a polynomial have. It may have fewer than are listed.
class Limbs {
 public:
  Limbs(const Plan& plan, const LimbPrimes& chosen);

  // A plan of one prime has no axis for limbs, unless they are chosen.
  [[nodiscard]] bool have_axis() const { return most_ > 1 || !chosen_.empty(); }
  [[nodiscard]] u32 most() const { return most_; }
  [[nodiscard]] u32 prime(u32 limb) const { return chosen_.empty() ? limb : chosen_[limb]; }
  [[nodiscard]] const u32* primes() const { return data_or_null(chosen_); }

 private:
  std::vector<u32> chosen_;
  u32 most_;
};

}  // namespace mgpu::python
