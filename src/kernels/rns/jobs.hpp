// The family of kernels behind RNS arithmetic. Arguments are checked before they get here.
#pragma once

#include <variant>

#include "kernels/rns/automorphism.hpp"
#include "kernels/rns/baby_steps.hpp"
#include "kernels/rns/convert.hpp"
#include "kernels/rns/elementwise.hpp"
#include "kernels/rns/lift.hpp"
#include "kernels/rns/plaintext.hpp"
#include "kernels/rns/sample.hpp"

namespace mgpu {

class Stream;

namespace rns {

template <class... Kernels>
using PointerToOneOf = std::variant<const Kernels*...>;

using AnyKernel =
    PointerToOneOf<Pointwise<u32, false>, Pointwise<u32, true>, Pointwise<u64, false>,
                   Pointwise<u64, true>, Pointwise<Uint256, false>, Pointwise<Uint256, true>,
                   Pointwise<Uint256, true, true>, Automorphism<u32>, Automorphism<u64>,
                   Automorphism<Uint256>, SubtractLift, Convert, Tensor, SumOfProducts, KeyProduct,
                   BabySteps, SampleSmall, SampleUniform, Spread, AddPlaintext, RoundToPlaintext>;

}  // namespace rns

class RnsKernels {
 public:
  virtual ~RnsKernels() = default;

  // Copies the kernel's arguments. Its grid is not empty, and has fewer than 2^16 rows.
  virtual void launch(Stream& stream, rns::AnyKernel kernel) const = 0;
};

}  // namespace mgpu
