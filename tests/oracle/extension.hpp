// The field F_q[Y] / (Y^d - W), by schoolbook products of plain residues.
#pragma once

#include "tests/oracle/reference.hpp"

namespace mgpu::oracle {

class ExtensionField {
 public:
  using Element = std::array<Number, 4>;  // constant term first, and zeros past the degree

  ExtensionField(const Number& q, u32 degree, const Number& nonresidue)
      : base_(q), degree_(degree), nonresidue_(nonresidue) {}

  [[nodiscard]] const Modulus& base() const { return base_; }
  [[nodiscard]] static Element of(const Number& residue) { return {residue}; }

  [[nodiscard]] Element add(Element a, const Element& b) const {
    for (u32 i = 0; i < degree_; ++i) a[i] = base_.add(a[i], b[i]);
    return a;
  }

  [[nodiscard]] Element subtract(Element a, const Element& b) const {
    for (u32 i = 0; i < degree_; ++i) a[i] = base_.add(a[i], base_.negate(b[i]));
    return a;
  }

  [[nodiscard]] Element scale(Element a, const Number& b) const {
    for (u32 i = 0; i < degree_; ++i) a[i] = base_.multiply(a[i], b);
    return a;
  }

  [[nodiscard]] Element multiply(const Element& a, const Element& b) const {
    std::array<Element, 2> halves{};  // below Y^d, and from it on
    for (u32 i = 0; i < degree_; ++i) {
      for (u32 j = 0; j < degree_; ++j) {
        Number& sum = i + j < degree_ ? halves[0][i + j] : halves[1][i + j - degree_];
        sum = base_.add(sum, base_.multiply(a[i], b[j]));
      }
    }
    return degree_ == 1 ? halves[0] : add(halves[0], scale(halves[1], nonresidue_));
  }

  [[nodiscard]] Element power(Element x, u64 exponent) const {
    Element result = of({1});
    for (; exponent != 0; exponent /= 2, x = multiply(x, x)) {
      if (exponent % 2 != 0) result = multiply(result, x);
    }
    return result;
  }

 private:
  Modulus base_;
  u32 degree_;
  Number nonresidue_;
};

}  // namespace mgpu::oracle
