// ModDown: divides an inner product by P, rounding, and so brings it back to the ordinary primes.
//
// In NTT form the special limbs are summed first and turned into a correction, so that one kernel
// makes each ordinary limb of the result, from the digits, the key, the terms and that correction.
#pragma once

#include "rns/keyswitch/inner_product.hpp"

namespace mgpu::rns {

// out = (sums + errors) / P + terms.
struct Lowering {
  u32 level;
  bool ntt_form;
  bool rescale = false;  // in NTT form: also divide by the last prime, exactly as `rescale` would
  Pairs out;
  ConstPairs terms;
  PolysOf<const Small> errors;  // [2][N] for each item, or absent
};

// Extended polynomials that lie in memory.
struct StoredSums {
  u32 level;
  u64 count;
  ConstPolys sums;
  bool divided;  // by P, under the ordinary primes
};

// Immutable.
class ModDown {
 public:
  // Blocking. The basis outlives it.
  explicit ModDown(const Basis& basis);

  // For an item of two polynomials.
  [[nodiscard]] u64 workspace_words(u32 level) const { return 2 * basis_.extended_words(level); }

  // In NTT form it applies the automorphism with this inverse.
  void run(const Chunk& chunk, const InnerProduct& sums, const Lowering& job,
           u32 inverse_element = 1) const {
    job.ntt_form ? on_evaluations(chunk, sums, job, inverse_element)
                 : on_coefficients(chunk, sums, job);
  }

  // A rescale needs divided sums. The chunk has room for as many extended polynomials.
  void on_evaluations(Chunk chunk, const StoredSums& in, Polys out, bool rescale = false) const;
  // `out` may be the sums, if they are divided.
  void on_coefficients(Stream& stream, const StoredSums& in, Polys out, ConstPolys term = {}) const;

 private:
  struct Level {
    Conversions lower;           // special limbs to the correction of the ordinary ones
    Conversions lower_last;      // the same for the last limb, which precedes them, in place
    Conversions lower_rescaled;  // from the last limb and the special ones
    std::vector<u64> last_inverses;
    u32 last_inverses_at;  // offset in the table, where they are in Montgomery form
  };

  [[nodiscard]] Level make_level(TableBuilder& table, u32 level) const;
  void on_coefficients(Chunk chunk, const InnerProduct& sums, const Lowering& job) const;
  void on_evaluations(Chunk chunk, InnerProduct sums, const Lowering& job,
                      u32 inverse_element) const;
  // From `count` polynomials of the limbs that are dropped, in NTT form, to their corrections,
  // whose transforms are short if `split`. Both `tail` and the result lie in the workspace.
  Polys correction(Chunk& chunk, const Lowering& job, u64 count, Polys tail, ConstPolys dropped,
                   bool split) const;
  void add_errors(const Chunk& chunk, const Lowering& job, u32 first_limb, Polys halves) const;

  const Basis& basis_;
  std::vector<Level> levels_;
  Resident table_;
};

}  // namespace mgpu::rns
