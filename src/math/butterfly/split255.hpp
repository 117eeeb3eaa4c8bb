// Butterflies for primes below 2^255, shaped for a GPU's 32-bit multiplier. A twiddle is stored in
// four parts, as split_product.hpp describes. That makes 88 narrow products in place of 128.
#pragma once

#include "base/load_store.hpp"
#include "math/butterfly/exact.hpp"
#include "math/butterfly/quarters.hpp"
#include "math/split_product.hpp"

namespace mgpu {

class Split255 : public Exact<Montgomery<Uint256>> {
 public:
  struct Twiddle {
    Uint256 parts[4];
  };

  static constexpr Processor kRunsOn = Processor::kGpu;

  Split255() = default;
  explicit Split255(const Word& q) : Exact(q), joiner_(q) {}

  // For the primes that tensor cores take.
  [[nodiscard]] MGPU_HD const QuarterJoiner& joiner() const { return joiner_; }

  [[nodiscard]] Twiddle twiddle(const Word& w) const {
    const Word third = field().halved(factor(w), 32);
    const Word second = field().halved(third, 64);
    const Word first = field().halved(second, 64);
    return {{first, second, third, field().halved(factor(first), 64)}};
  }

  // `w` is in a table.
  [[nodiscard]] MGPU_HD Value times(const Value& x, const Twiddle& w) const {
    return {times_parts(x.word, [&](int p) { return load_constant(&w.parts[p]); }), 1};
  }
  // The same for a Twiddle anywhere, whose parts `part(p)` gives.
  template <class Part>
  [[nodiscard]] MGPU_HD Word times_parts(const Word& x, Part part) const {
    return field().reduce_rarely(SplitProduct::of<4>(field(), x.words, part));
  }

  MGPU_HD void cooley_tukey(Value& a, Value& b, const Twiddle& w) const {
    b = times(b, w);
    sum_and_difference(a, b);
  }
  MGPU_HD void gentleman_sande(Value& a, Value& b, const Twiddle& w) const {
    sum_and_difference(a, b);
    b = times(b, w);
  }

 private:
  QuarterJoiner joiner_;
};

}  // namespace mgpu
