// A switching key, as the kernels want it.
//
// It is in Montgomery form, and under the ordinary primes already divided by P. A rotation always
// permutes last. The default convention permutes first, but all its lifts commute with negation,
// or are made to (see Lift). So its keys are permuted the other way, once, and give the same bits.
#pragma once

#include "rns/keyswitch/basis.hpp"

namespace mgpu::rns {

class KeySwitcher;

// How a key's words are laid out in host memory.
struct KeyFormat {
  Gadget gadget;
  u32 level;
  u32 polynomials;
  bool montgomery;
  u64 galois_element;  // 0 for none

  [[nodiscard]] u32 limbs() const { return level + gadget.special_count; }
  [[nodiscard]] u64 words(u32 log_n) const { return u64{polynomials} * limbs() << log_n; }
};

// Immutable.
class SwitchingKey {
 public:
  // Blocking. The switcher has the format's gadget.
  SwitchingKey(std::shared_ptr<const KeySwitcher> switcher, const KeyFormat& format,
               const u64* words);

  [[nodiscard]] const KeySwitcher& switcher() const { return *switcher_; }
  [[nodiscard]] u32 level() const { return level_; }
  // 1 if it is no rotation key.
  [[nodiscard]] u32 galois_element() const { return galois_element_; }
  [[nodiscard]] u32 inverse_element() const { return low(invert_odd(galois_element_)); }

  [[nodiscard]] StoredPolys on(const Stream& stream) const;
  void keep_for(Stream& stream) const { words_.keep_for(stream); }

 private:
  std::shared_ptr<const KeySwitcher> switcher_;
  u32 level_;
  u32 galois_element_;
  Resident words_;
};

// Enqueuing. Multiplies a key in place by 2^64 if `to_form`, and by 1/P under the ordinary primes
// if `divides`.
void scale_key(const Basis& basis, Stream& stream, const KeyFormat& format, u64* key, bool to_form,
               bool divides);

}  // namespace mgpu::rns
