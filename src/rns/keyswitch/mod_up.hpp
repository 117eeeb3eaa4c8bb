// ModUp: cuts a polynomial into digits, and raises each to all primes of its level.
#pragma once

#include "rns/conversion.hpp"
#include "rns/keyswitch/basis.hpp"

namespace mgpu::rns {

struct Raising {
  u32 level;
  bool ntt_form;
  ConstPolys in;
  ConstPolys factor;       // multiplies an input in NTT form; may be absent
  bool whole = false;      // the digits are for many uses, so their transforms are not left short
  u32 galois_element = 1;  // of the one key that they are for
};

// [digit][limb][N] in NTT form.
struct Raised {
  ConstPolys digits;
  ConstPolys own;  // the input, if its limbs stand for each digit's own, which are then left out
  bool is_short;
};

// Immutable.
class ModUp {
 public:
  // Blocking. The basis outlives it.
  explicit ModUp(const Basis& basis);

  [[nodiscard]] u64 raised_words(u32 level) const {
    return basis_.digits(level) * basis_.extended_words(level);
  }

  // Takes the digits from the workspace, and needs a polynomial more of it for a while.
  Raised run(Chunk& chunk, const Raising& job) const;

  // Writes the digits whole, own limbs included.
  void store(const Chunk& chunk, u32 level, bool ntt_form, Polys out, ConstPolys in) const;

 private:
  // Those of the job's input, in the workspace if need be.
  [[nodiscard]] ConstPolys coefficients(Chunk chunk, const Raising& job) const;
  // Returns whether the digits are short.
  bool raise(const Chunk& chunk, const Raising& job, Polys out, bool skips_own) const;

  const Basis& basis_;
  std::vector<Conversions> levels_;  // none for digits of one prime
  Resident table_;
};

}  // namespace mgpu::rns
