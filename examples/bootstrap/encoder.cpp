#include "encoder.hpp"

#include <cmath>
#include <numbers>

namespace bootstrap {

Encoder::Encoder(uint32_t log_n) : twiddles_(1U << (log_n - 1)), reversed_(twiddles_.size()) {
  for (uint32_t span = 1; span < slot_count(); span *= 2) {
    uint32_t power = 1;  // 5^p
    for (uint32_t p = 0; p < span; ++p, power = power * 5 % (8 * span)) {
      twiddles_[span + p] = std::polar(1.0, std::numbers::pi * power / (4 * span));
      reversed_[span + p] = reversed_[p] + slot_count() / (2 * span);
    }
  }
}

Coefficients Encoder::encode(Slots slots, double scale) const {
  const uint32_t count = slot_count();
  for (uint32_t span = count / 2; span > 0; span /= 2) {
    for (uint32_t p = 0; p < count; ++p) {
      if ((p & span) != 0) continue;
      const Complex difference = slots[p] - slots[p + span];
      slots[p] += slots[p + span];
      slots[p + span] = difference * conj(twiddle(span, p));
    }
  }
  Coefficients coefficients(2 * count);
  for (uint32_t k = 0; k < count; ++k) {
    const Complex pair = slots[reversed_[k]] * (scale / count);
    coefficients[k] = std::llround(pair.real());
    coefficients[k + count] = std::llround(pair.imag());
  }
  return coefficients;
}

Slots Encoder::decode(const Coefficients& coefficients, double scale) const {
  const uint32_t count = slot_count();
  Slots slots(count);
  for (uint32_t k = 0; k < count; ++k) {
    slots[reversed_[k]] = Complex(coefficients[k], coefficients[k + count]) / scale;
  }
  for (uint32_t span = 1; span < count; span *= 2) {
    for (uint32_t p = 0; p < count; ++p) {
      if ((p & span) != 0) continue;
      const Complex product = slots[p + span] * twiddle(span, p);
      slots[p + span] = slots[p] - product;
      slots[p] += product;
    }
  }
  return slots;
}

}  // namespace bootstrap
