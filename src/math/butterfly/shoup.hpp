// Butterflies with Shoup's product, in which a twiddle carries floor(w * 2^bits / q).
#pragma once

#include "math/butterfly/montgomery_factors.hpp"
#include "math/montgomery.hpp"

namespace mgpu {

template <class Word>
struct alignas(2 * sizeof(Word)) ShoupTwiddle {
  Word value;
  Word quotient;
};

// For primes with kRoom * q <= 2^bits, where kRoom is 2 or 4. With kRoom = 2, q is also above
// 2^(bits - 2), so that any word is below 4q.
template <class W, int kRoom>
class Shoup : public MontgomeryFactors<Montgomery<W>> {
 public:
  using Word = W;
  using Value = Lazy<Word>;
  using Twiddle = ShoupTwiddle<Word>;

  static constexpr int kForwardBound = 4;
  static constexpr int kInverseBound = 4;
  static constexpr int kSettledBound = kInverseBound;  // a closer one slows long columns
  static bool suits(const Uint256& q) { return bit_width(q) + kRoom / 2 <= 8 * sizeof(Word); }

  Shoup() = default;
  explicit Shoup(Word q)
      : MontgomeryFactors<Montgomery<W>>(q),
        minus_q_(0 - q),
        two_q_(2 * q),
        minus_two_q_(0 - 2 * q) {}

  [[nodiscard]] Twiddle twiddle(Word w) const {
    return {w, static_cast<Word>((u128{w} << 8 * sizeof(Word)) / multiple(1))};
  }

  [[nodiscard]] MGPU_HD Word canonical(Value x) const { return shrink(x, 1).word; }
  [[nodiscard]] MGPU_HD Word as_factor(Value x) const { return canonical(x); }
  [[nodiscard]] MGPU_HD Value settle(Value x) const { return shrink(x, kRoom / 2); }

  // x may be any word.
  [[nodiscard]] MGPU_HD Value times(Value x, Twiddle w) const {
    return {x.word * w.value + multiply_high(x.word, w.quotient) * minus_q_, 2};
  }

  [[nodiscard]] MGPU_HD Value twist(Value x, Word f) const {
    return {this->field().multiply_lazy(x.word, f), 2};
  }
  [[nodiscard]] MGPU_HD Twiddle twiddle_of(Word f) const {
    return {this->field().reduce(f, 0), this->field().quotient_of(f)};
  }

  MGPU_HD void cooley_tukey(Value& a, Value& b, Twiddle w) const {
    b = times(b, w);
    sum_and_difference(a, b);
  }

  MGPU_HD void gentleman_sande(Value& a, Value& b, Twiddle w) const {
    sum_and_difference(a, b);
    b = times(b, w);
  }

 private:
  [[nodiscard]] MGPU_HD Word multiple(int times) const {
    return times == 1 ? this->field().modulus() : two_q_;
  }

  // Halves x's bound until it is at most `limit`, which is 1 or 2.
  [[nodiscard]] MGPU_HD Value shrink(Value x, int limit) const {
    if (x.bound > 2) x = {fold_by_carry(x.word, minus_two_q_), 2};
    if (x.bound > limit) x = {fold_by_carry(x.word, minus_q_), 1};
    return x;
  }

  MGPU_HD void sum_and_difference(Value& a, Value& b) const {
    const Value x = settle(a);
    const Value y = settle(b);
    a = {x.word + y.word, x.bound + y.bound};
    b = {x.word - y.word + multiple(y.bound), a.bound};
  }

  Word minus_q_;
  Word two_q_;
  Word minus_two_q_;
};

}  // namespace mgpu
