#include "dft.hpp"

#include <numbers>
#include <stdexcept>

namespace bootstrap {
namespace {

Matrix butterflies(const Encoder& encoder, uint32_t span, Direction direction) {
  const uint32_t count = encoder.slot_count();
  Matrix matrix;
  const auto set = [&](uint32_t row, uint32_t column, Complex entry) {
    if (direction == Direction::kEncode) {  // the inverse is the conjugate transpose
      std::swap(row, column);
      entry = conj(entry);
    }
    Slots& diagonal = matrix.try_emplace((count + column - row) % count, count).first->second;
    diagonal[row] = entry / std::numbers::sqrt2;
  };
  for (uint32_t p = 0; p < count; ++p) {
    if ((p & span) != 0) continue;
    set(p, p, 1);
    set(p, p + span, encoder.twiddle(span, p));
    set(p + span, p, 1);
    set(p + span, p + span, -encoder.twiddle(span, p));
  }
  return matrix;
}

}  // namespace

Matrix product(const Matrix& a, const Matrix& b) {
  Matrix matrix;
  for (const auto& [d, left] : a) {
    const uint32_t mask = left.size() - 1;
    for (const auto& [e, right] : b) {
      Slots& sum = matrix.try_emplace((d + e) & mask, left.size()).first->second;
      for (uint32_t p = 0; p <= mask; ++p) sum[p] += left[p] * right[(p + d) & mask];
    }
  }
  return matrix;
}

Matrix rotation(const Encoder& encoder, uint32_t steps) {
  return {{steps % encoder.slot_count(), Slots(encoder.slot_count(), 1)}};
}

std::vector<Matrix> factor_dft(const Encoder& encoder, const std::vector<Factor>& factors,
                               Direction direction) {
  uint32_t stages = 0;
  for (const Factor& factor : factors) stages += factor.log_radix;
  if (stages >= 32 || 1U << stages != encoder.slot_count()) {
    throw std::invalid_argument("The radices of a DFT must multiply to the number of slots.");
  }
  std::vector<Matrix> matrices;
  uint32_t stage = 0;
  for (const Factor& factor : factors) {
    Matrix matrix = rotation(encoder, 0);
    for (uint32_t i = 0; i < factor.log_radix; ++i, ++stage) {
      const uint32_t log_span = direction == Direction::kDecode ? stage : stages - 1 - stage;
      matrix = product(butterflies(encoder, 1U << log_span, direction), matrix);
    }
    matrices.push_back(std::move(matrix));
  }
  return matrices;
}

}  // namespace bootstrap
