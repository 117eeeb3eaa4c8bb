// The polynomial that approximates a cosine, in the clear.
#pragma once

#include <cstdint>
#include <vector>

namespace bootstrap {

// For u in [-2, 2] let t1 = u^2 - 2, t2 = t1^2 - 2, t4 = t2^2 - 2 and t8 = t4^2 - 2. These are
// Chebyshev's polynomials in t1, scaled to [-2, 2]. Term j is the product of the t's for j's bits.
constexpr uint32_t kCosineTerms = 15;

// The coefficients of the terms whose sum is nearest to 2 cos(frequency * u) at the points. The fit
// is closer where the cosine is flat, since that is where an error changes the angle most.
std::vector<double> fit_cosine(double frequency, const std::vector<double>& points);

}  // namespace bootstrap
