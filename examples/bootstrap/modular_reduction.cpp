// Stage 4. For x near an integer, sin(2 pi x) is nearly 2 pi times the distance to it. That sine is
// cos(2 pi (x - 1/4)). A polynomial gives the cosine of an eighth of the angle, and three squarings
// double the angle back. It takes 8 levels and 10 key switches.
#include <numbers>
#include <numeric>

#include "bootstrap.hpp"
#include "cosine.hpp"

namespace bootstrap {
namespace {

constexpr uint32_t kDoublings = 3;
constexpr double kTurn = 2 * std::numbers::pi;

// (x - 1/4) / unit is in [-2, 2].
double unit(const Parameters& parameters) { return (parameters.most_wraps + 0.25) / 2; }

std::vector<double> fit(const Parameters& parameters) {
  std::vector<double> points;
  for (uint32_t i = 0; i <= 2 * parameters.most_wraps; ++i) {
    const double x = static_cast<double>(i) - parameters.most_wraps;
    points.push_back((x - 0.25) / unit(parameters));
  }
  return fit_cosine(kTurn * unit(parameters) / (1 << kDoublings), points);
}

// The scale that the cosine needs, for the doublings to end in z at the scheme's.
double cosine_scale(const Scheme& scheme) {
  // Up to this angle, no line is nearer to the sine than the one with this slope.
  const double angle = kTurn / std::exp2(scheme.parameters.log_ratio);
  const double slope = 1 - angle * angle / 8;
  double scale = scheme.scale() / (2 * slope * angle);
  for (uint32_t i = 1; i <= kDoublings; ++i) {
    scale = std::sqrt(scale * scheme.last_prime(scheme.fresh_limbs + i));
  }
  return scale;
}

std::vector<uint32_t> levels(const Scheme& scheme) {
  std::vector<uint32_t> limbs(scheme.reduction_limbs - scheme.fresh_limbs);
  std::iota(limbs.begin(), limbs.end(), scheme.fresh_limbs + 1);
  return limbs;
}

}  // namespace

ModularReduction::ModularReduction(Setup& setup)
    : coefficients_(fit(setup.scheme().parameters)),
      multiply_(setup, levels(setup.scheme())),
      one_(setup.scheme(), 1, setup.scheme().fresh_limbs),
      i_(setup.scheme(), {0, 1}, setup.scheme().fresh_limbs) {}

// From 2 cos(a) to 2 cos(2a), which is also the step from one Chebyshev polynomial to the next.
Ciphertexts ModularReduction::double_angle(const Ciphertexts& cosine) const {
  Ciphertexts doubled = multiply_(cosine, cosine);
  add_constant(doubled, -2);
  return doubled;
}

// With `leaf` for a sum of up to four terms, the polynomial is
//   (leaf(12) t4 + leaf(8)) t8 + leaf(4) t4 + leaf(0).
// Each leaf is made at the scale that its place asks for, working back from the result's.
Ciphertexts ModularReduction::evaluate_polynomial(const Ciphertexts& t1, double scale) const {
  const Ciphertexts t2 = double_angle(t1);
  const Ciphertexts t3 = multiply_(t1, t2);
  const Ciphertexts t4 = double_angle(t2);
  const Ciphertexts t8 = double_angle(t4);

  const auto leaf = [&](uint32_t first, uint32_t limbs, double at_scale) {
    const auto weights = std::span(coefficients_).subspan(first + 1);
    Ciphertexts sum = weighted_sum({t1, t2, t3}, weights.first(std::min<size_t>(weights.size(), 3)),
                                   limbs, at_scale);
    add_constant(sum, coefficients_[first]);
    return sum;
  };
  const Scheme& scheme = t1.scheme();
  // A leaf whose product with t4 has those limbs and that scale.
  const auto factor = [&](uint32_t first, uint32_t limbs, double product_scale) {
    return rescale(leaf(first, limbs + 1, product_scale / t4.scale * scheme.last_prime(limbs + 1)));
  };

  const uint32_t limbs = t8.limbs();
  const double sum_scale = scale * scheme.last_prime(limbs);
  const double upper_scale = sum_scale / t8.scale * scheme.last_prime(limbs + 1);
  const Ciphertexts upper =
      multiply_(factor(12, limbs + 1, upper_scale), t4, leaf(8, limbs + 1, upper_scale));
  // This product shares the last one's key switch.
  const Ciphertexts lower = tensor(factor(4, limbs, sum_scale), t4, leaf(0, limbs, sum_scale));
  return multiply_(upper, t8, lower);
}

Ciphertexts ModularReduction::operator()(const Ciphertexts& x) const {
  const Scheme& scheme = x.scheme();
  add_constant(x, -0.25);
  Ciphertexts u = x;
  u.scale *= unit(scheme.parameters);  // which divides the values, for nothing

  Ciphertexts cosine = evaluate_polynomial(double_angle(u), cosine_scale(scheme));
  for (uint32_t i = 0; i < kDoublings; ++i) cosine = double_angle(cosine);

  const Ciphertexts real = cosine.half(0);
  Ciphertexts z(scheme, real.shares(), real.limbs(), scheme.scale());
  sum_with_units(z, real, one_, cosine.half(1), i_);
  return z;
}

}  // namespace bootstrap
