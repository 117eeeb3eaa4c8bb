#include "poly/field.hpp"

namespace mgpu::poly {
namespace {

template <class Base>
AllFields::Any extended(const Uint256& q, u32 degree, const Uint256& nonresidue) {
  using Word = typename Base::Word;
  const Base base(narrow<Word>(q));
  if (degree == 1) return Extension<Base, 1>(base, {});
  if (degree == 2) return Extension<Base, 2>(base, narrow<Word>(nonresidue));
  return Extension<Base, 4>(base, narrow<Word>(nonresidue));
}

AllFields::Any choose(const Uint256& q, u32 residue_bytes, u32 degree, const Uint256& nonresidue) {
  if (residue_bytes == sizeof(u32) && bit_width(q) <= 31) {
    return extended<Montgomery31>(q, degree, nonresidue);
  }
  if (residue_bytes == sizeof(u64) && q == widen(Goldilocks::kModulus)) {
    return extended<Goldilocks>(q, degree, nonresidue);
  }
  return visit_word(residue_bytes, [&]<class Word>() {
    return extended<Montgomery<Word>>(q, degree, nonresidue);
  });
}

}  // namespace

Field::Field(const Uint256& modulus, u32 residue_bytes, u32 degree, const Uint256& nonresidue,
             bool montgomery)
    : q(modulus),
      residue_bytes(residue_bytes),
      degree(degree),
      montgomery(montgomery),
      arithmetic(choose(modulus, residue_bytes, degree, nonresidue)) {}

}  // namespace mgpu::poly
