// Hybrid key switching, as <mgpu/rns.h> describes it.
//
// The input is cut into digits, each is raised to all primes, and their products with the key are
// summed and divided by P. Keys are stored already divided by P under the ordinary primes. In NTT
// form the special limbs are summed first and turned into a correction, so that one kernel makes
// each ordinary limb of the result, from the digits, the key, the ciphertexts and that correction.
#pragma once

#include "rns/conversion.hpp"
#include "rns/limbwise.hpp"

namespace mgpu::rns {

// One chunk's switch. Pairs are [2][limb][N].
struct Switch {
  u32 level;  // the input's limbs
  bool ntt_form;
  bool rescale = false;  // in NTT form: also divide by the last prime, exactly as `rescale` would
  Polys out;             // pairs
  ConstPolys in;
  ConstPolys terms[2];  // added to the output's two polynomials
  // In NTT form, in place of `in` and `terms`: pairs, whose product is relinearized.
  ConstPolys a;
  ConstPolys b;
};

// Immutable.
class Switcher {
 public:
  static constexpr u32 kMaxPrimes = 128;
  static constexpr u32 kMaxLogN = 20;

  // Blocking. Refuses a plan or counts that do not do. A count of 0 takes its default.
  Switcher(const NttPlan& plan, u32 special_count, u32 digit_size);

  [[nodiscard]] const NttPlan& plan() const { return plan_; }
  [[nodiscard]] u32 log_n() const { return plan_.domain().log_n; }
  [[nodiscard]] Words moduli() const { return plan_.domain().moduli; }
  [[nodiscard]] u32 top_level() const { return top_level_; }
  [[nodiscard]] u32 digit_size() const { return digit_size_; }
  [[nodiscard]] u32 digits(u32 level) const { return divide_up(level, digit_size_); }
  [[nodiscard]] u64 words(u64 limbs) const { return limbs << log_n(); }
  [[nodiscard]] u64 key_words(u64 polynomials) const {
    return words(polynomials * moduli().size());
  }

  // A level's primes, without and with the special ones.
  [[nodiscard]] std::span<const u32> ordinary(u32 level) const {
    return extended(level).first(level);
  }
  [[nodiscard]] std::span<const u32> extended(u32 level) const { return at(level).primes; }
  [[nodiscard]] const Resident& table() const { return table_; }
  [[nodiscard]] const Prime* primes_on(const Stream& stream) const {
    return table_.on<Prime>(stream);
  }

  // `limb_count`, or the top level for 0. Refuses one that is too high.
  [[nodiscard]] u32 checked_level(u32 limb_count, const char* name) const;
  // Refuse a key of the wrong size; that, or a word that is not canonical.
  void check_key_size(const u64* key, u64 word_count, u64 polynomials) const;
  void check_key(const u64* key, u64 word_count, u64 polynomials) const;
  // Blocking. Checks a key of that many pairs, and puts it on every device in the kernel's form.
  [[nodiscard]] Resident load_key(const u64* key, u64 word_count, u32 pairs) const;

  [[nodiscard]] u64 switch_words(u32 level, bool ntt_form) const;
  void switch_key(Chunk chunk, const Resident& key, const Switch& job) const;

  // out = (key * u + errors) / P + terms, for a key of one pair. `small` is [3][N] for each item:
  // u and the two errors.
  [[nodiscard]] u64 mask_words(u32 level) const;
  void mask(Chunk chunk, const Resident& key, const Switch& job, PolysOf<const Small> small) const;

  // Writes the residues of small coefficients under all of a level's primes, in NTT form.
  void spread(Stream& stream, u64 count, u32 level, Polys out, PolysOf<const Small> in) const;

 private:
  struct Level {
    std::vector<u32> primes;
    std::vector<u32> raised_primes;
    Conversions raise;
    Conversions lower;           // special limbs to the correction of the ordinary ones
    Conversions lower_last;      // the same for the last limb, which precedes them, in place
    Conversions lower_rescaled;  // from the last limb and the special ones
    u32 last_inverses;           // offset in the table
  };

  [[nodiscard]] const Level& at(u32 level) const { return levels_[level - 1]; }
  [[nodiscard]] u32 special_count() const { return moduli().size() - top_level_; }
  [[nodiscard]] LimbMap map(u32 level) const { return {level, top_level_ - level}; }
  [[nodiscard]] Level make_level(TableBuilder& table, u32 level) const;
  [[nodiscard]] KeyProduct product_of(const Stream& stream, const Resident& key, u32 level) const;

  void sum(const Chunk& chunk, KeyProduct product, u32 first_limb, u32 limbs, Polys out) const;
  void add_errors(const Chunk& chunk, u32 level, u32 first_limb, u32 limbs, Polys out,
                  PolysOf<const Small> errors) const;
  void finish_coefficients(Chunk chunk, const KeyProduct& product, const Switch& job,
                           PolysOf<const Small> errors) const;
  void finish_evaluations(Chunk chunk, KeyProduct product, const Switch& job,
                          PolysOf<const Small> errors) const;
  void finish(const Chunk& chunk, const Resident& key, const KeyProduct& product, const Switch& job,
              PolysOf<const Small> errors) const;
  [[nodiscard]] u64 finish_words(u32 level) const;

  NttPlan plan_;
  u32 top_level_;
  u32 digit_size_;
  std::vector<u64> over_special_;  // 1/P under the ordinary primes, else 1
  std::vector<Level> levels_;
  Resident table_;  // begins with a Prime for each of the plan's
};

// Refuses a plan whose ring is not X^N + 1. `what` needs that ring.
void require_negacyclic(const Domain& domain, const char* what);
void require_galois_element(u64 element, u32 log_n);

// `over_special` may be empty.
std::vector<Prime> describe_primes(Words moduli, Words over_special);

}  // namespace mgpu::rns
