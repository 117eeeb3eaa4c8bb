// Matrices in the clear times ciphertexts, one after the other.
#pragma once

#include "dft.hpp"
#include "setup.hpp"

namespace bootstrap {

class LinearTransform {
 public:
  // Applies `gain` times the matrices, and leaves the scale as it is. The ciphertexts have so many
  // limbs. With `after_raise` they come straight from the modulus raise, under the sparse secret;
  // the first matrix then has only baby steps, and no diagonal 0.
  LinearTransform(Setup& setup, std::vector<Matrix> matrices, const std::vector<Factor>& factors,
                  uint32_t limbs, double gain, bool after_raise = false);

  [[nodiscard]] Ciphertexts operator()(Ciphertexts x) const;

 private:
  struct Step {
    Ordered<mgpu::FheMatrix> matrix;
    std::vector<Ordered<mgpu::FheKey>> keys;
    bool rescales;
  };

  std::vector<Step> steps_;
};

}  // namespace bootstrap
