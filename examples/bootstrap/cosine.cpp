#include "cosine.hpp"

#include <array>
#include <cmath>

namespace bootstrap {
namespace {

// An equation: the terms, and then their sum.
using Row = std::array<long double, kCosineTerms + 1>;

Row equation_at(long double u, double frequency) {
  Row row = {1};
  long double t = u;
  for (uint32_t bit = 1; bit < kCosineTerms; bit *= 2) {
    t = t * t - 2;
    for (uint32_t j = 0; j < bit; ++j) row[bit + j] = row[j] * t;
  }
  row.back() = 2 * std::cos(frequency * u);
  return row;
}

void add_multiple(Row& row, long double factor, const Row& other) {
  for (size_t j = 0; j < row.size(); ++j) row[j] += factor * other[j];
}

}  // namespace

// Weighted least squares: the normal equations, and Gauss-Jordan elimination.
std::vector<double> fit_cosine(double frequency, const std::vector<double>& points) {
  std::array<Row, kCosineTerms> normal = {};
  for (const double u : points) {
    const Row equation = equation_at(u, frequency);
    const double weight = std::pow(std::sin(frequency * u), -2);
    for (uint32_t i = 0; i < kCosineTerms; ++i) {
      add_multiple(normal[i], weight * equation[i], equation);
    }
  }
  for (uint32_t pivot = 0; pivot < kCosineTerms; ++pivot) {
    for (uint32_t i = 0; i < kCosineTerms; ++i) {
      if (i == pivot) continue;
      add_multiple(normal[i], -normal[i][pivot] / normal[pivot][pivot], normal[pivot]);
    }
  }
  std::vector<double> coefficients;
  for (uint32_t i = 0; i < kCosineTerms; ++i) {
    coefficients.push_back(static_cast<double>(normal[i].back() / normal[i][i]));
  }
  return coefficients;
}

}  // namespace bootstrap
