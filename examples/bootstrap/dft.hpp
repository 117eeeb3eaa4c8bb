// The encoder's FFT as a product of a few sparse matrices, in the clear.
#pragma once

#include <map>

#include "encoder.hpp"
#include "parameters.hpp"

namespace bootstrap {

// By its diagonals: slot p of the product with v is the sum of matrix[d][p] * v[p + d], where
// indices wrap around.
using Matrix = std::map<uint32_t, Slots>;

// The matrix that applies b, and then a.
Matrix product(const Matrix& a, const Matrix& b);

// The matrix that rotates left.
Matrix rotation(const Encoder& encoder, uint32_t steps);

enum class Direction { kDecode, kEncode };

// A matrix for each factor, in the order of their use. They leave out the bit reversal, which
// cancels between the two directions. Each is unitary, so their product is the FFT over sqrt(N/2),
// or its inverse. One of radix r has 2r - 1 diagonals, or r if it has the widest stage.
std::vector<Matrix> factor_dft(const Encoder& encoder, const std::vector<Factor>& factors,
                               Direction direction);

}  // namespace bootstrap
