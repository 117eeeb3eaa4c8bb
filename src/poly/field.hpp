// A prover's field, and the arithmetic that its kernels use.
#pragma once

#include <array>

#include "backend/device.hpp"
#include "kernels/poly/jobs.hpp"

namespace mgpu::poly {

// An element as plain, canonical residues. Those past the degree are 0.
using Constant = std::array<Uint256, 4>;

struct Field {
  // Y^degree - nonresidue is irreducible.
  Field(const Uint256& modulus, u32 residue_bytes, u32 degree, const Uint256& nonresidue,
        bool montgomery);

  [[nodiscard]] u64 element_bytes() const { return u64{residue_bytes} * degree; }

  Uint256 q;
  u32 residue_bytes;
  u32 degree;
  bool montgomery;  // the form of the data
  AllFields::Any arithmetic;
};

template <class F>
typename F::Element plain(const Constant& x) {
  typename F::Element element;
  for (int i = 0; i < F::kDegree; ++i) element.c[i] = narrow<typename F::Word>(x[i]);
  return element;
}

template <class F>
typename F::Element in_form(const F& field, const Constant& x) {
  return field.to_form(plain<F>(x));
}

template <class Kernel>
void launch(Stream& stream, const Kernel& kernel) {
  using Base = typename decltype(kernel.field)::Base;
  stream.device().kernels.poly->launch(stream, KernelOver<Base>{&kernel});
}

}  // namespace mgpu::poly
