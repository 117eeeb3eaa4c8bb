// Between N/2 complex slots and the N coefficients of a polynomial m. Slot j is m(z^(5^j)), where z
// is the first complex root of X^N + 1. So X -> X^5 rotates the slots, and X -> 1/X conjugates
// them.
#pragma once

#include <complex>
#include <cstdint>
#include <vector>

namespace bootstrap {

using Complex = std::complex<double>;
using Slots = std::vector<Complex>;
using Coefficients = std::vector<int64_t>;

class Encoder {
 public:
  explicit Encoder(uint32_t log_n);

  [[nodiscard]] uint32_t slot_count() const { return twiddles_.size(); }

  [[nodiscard]] Coefficients encode(Slots slots, double scale) const;
  [[nodiscard]] Slots decode(const Coefficients& coefficients, double scale) const;

  // Decoding is an FFT of the numbers m[k] + i m[k + N/2], taken in bit-reversed order. For span =
  // 1, 2, 4, ..., its stage takes the pair (a, b) at p and p + span to (a + t b, a - t b), with
  // this t.
  [[nodiscard]] Complex twiddle(uint32_t span, uint32_t p) const {
    return twiddles_[span + (p & (span - 1))];
  }

 private:
  Slots twiddles_;
  std::vector<uint32_t> reversed_;
};

}  // namespace bootstrap
