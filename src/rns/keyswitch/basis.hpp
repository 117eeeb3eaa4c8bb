// The primes of hybrid key switching: the ordinary ones, whose product is Q, in digits of a few,
// and then the special ones, whose product is P. A ciphertext's level is its number of primes.
#pragma once

#include <mgpu/rns.h>

#include "rns/limbwise.hpp"

namespace mgpu::rns {

// How a plan's first primes are used.
struct Gadget {
  u32 top_level;
  u32 special_count;
  u32 digit_size;
  u32 convention;  // an MGPU_CONVENTION_*

  friend auto operator<=>(const Gadget&, const Gadget&) = default;

  [[nodiscard]] u32 digits(u32 level) const { return divide_up(level, digit_size); }
};

// Immutable.
class Basis {
 public:
  // Blocking.
  Basis(const NttPlan& plan, const Gadget& gadget);

  [[nodiscard]] const NttPlan& plan() const { return plan_; }
  [[nodiscard]] const Gadget& gadget() const { return gadget_; }
  [[nodiscard]] u32 log_n() const { return plan_.domain().log_n; }
  [[nodiscard]] Words moduli() const {
    return Words(plan_.domain().moduli).first(top_level() + special_count());
  }
  [[nodiscard]] Words special() const { return moduli().subspan(top_level()); }
  [[nodiscard]] u32 special_count() const { return gadget_.special_count; }
  [[nodiscard]] u32 top_level() const { return gadget_.top_level; }
  [[nodiscard]] u32 digit_size() const { return gadget_.digit_size; }
  [[nodiscard]] u32 digits(u32 level) const { return gadget_.digits(level); }
  [[nodiscard]] u64 words(u64 limbs) const { return limbs << log_n(); }
  [[nodiscard]] u64 extended_words(u32 level) const { return words(level + special_count()); }

  // A level's primes, without and with the special ones.
  [[nodiscard]] std::span<const u32> ordinary(u32 level) const {
    return extended(level).first(level);
  }
  [[nodiscard]] std::span<const u32> extended(u32 level) const { return extended_[level - 1]; }
  [[nodiscard]] LimbMap map(u32 level) const { return {level, top_level() - level}; }
  // With each digit's own limbs kept apart.
  [[nodiscard]] DigitLayout layout(const Stream& stream, u32 level) const;

  // How the convention's conversions from several primes are corrected.
  [[nodiscard]] Overflow overflow() const {
    return {gadget_.convention == MGPU_CONVENTION_LATTIGO ? Overflow::kBinary64 : Overflow::kNone};
  }

  // For each prime, 1/P, or 1 under a special one.
  [[nodiscard]] Words over_special() const { return over_special_; }
  // A Prime for each.
  [[nodiscard]] const Resident& table() const { return table_; }
  [[nodiscard]] const Prime* primes_on(const Stream& stream) const {
    return table_.on<Prime>(stream);
  }
  // For each of a level's limbs, the inverse of that, in Montgomery form.
  [[nodiscard]] const u64* special_products_on(const Stream& stream, u32 level) const {
    return table_.on(stream, special_products_[level - 1]);
  }

 private:
  NttPlan plan_;
  Gadget gadget_;
  std::vector<std::vector<u32>> extended_;
  std::vector<u64> over_special_;
  std::vector<u32> special_products_;  // offsets in the table
  Resident table_;
};

}  // namespace mgpu::rns
