// The family of kernels behind a prover's steps. Arguments are checked before they get here.
#pragma once

#include <variant>

#include "kernels/poly/elementwise.hpp"
#include "kernels/poly/invert.hpp"
#include "kernels/poly/lagrange.hpp"
#include "kernels/poly/scan.hpp"
#include "kernels/poly/weighted_sums.hpp"
#include "math/montgomery31.hpp"

namespace mgpu {

class Stream;

namespace poly {

// A kernel over a prime field or over one of its extensions.
template <class Base>
struct KernelOver {
  template <class... Fs>
  using Pointer =
      std::variant<const Combine<Fs>*..., const PowerTables<Fs>*..., const Scale<Fs>*...,
                   const Invert<Fs>*..., const Scan<Fs, Recurrence::kSum>*...,
                   const Scan<Fs, Recurrence::kProduct>*...,
                   const Scan<Fs, Recurrence::kHorner>*..., const Lagrange<Fs>*...,
                   const WeightedSums<Fs>*..., const AddRows<Fs>*...>;

  Pointer<Extension<Base, 1>, Extension<Base, 2>, Extension<Base, 4>> pointer;
};

template <class... Bases>
struct Fields {
  using Any = std::variant<Extension<Bases, 1>..., Extension<Bases, 2>..., Extension<Bases, 4>...>;
  using Kernel = std::variant<KernelOver<Bases>...>;
};

// src/backend/meson.build lists them too, to give each a file.
using AllFields =
    Fields<Montgomery31, Montgomery<u32>, Goldilocks, Montgomery<u64>, Montgomery<Uint256>>;

}  // namespace poly

class PolyKernels {
 public:
  virtual ~PolyKernels() = default;

  // Copies the kernel's arguments. It has at least one block.
  virtual void launch(Stream& stream, poly::AllFields::Kernel kernel) const = 0;
};

}  // namespace mgpu
