// The field F_q[Y] / (Y^d - W), for d = 1, 2 or 4, over any Montgomery arithmetic. Elements are
// canonical, and a product is over R as the base's is: of two elements in Montgomery form it is in
// that form, and of one such and a plain one it is plain.
#pragma once

#include "base/load_store.hpp"
#include "math/goldilocks.hpp"
#include "math/montgomery256.hpp"

// A function that is never inlined, and one that is only on a GPU. Copies of a product in every
// kernel of every field would take the host's compiler minutes.
#ifdef __CUDACC__
#define MGPU_CALLED __host__ __device__ __noinline__
#define MGPU_CALLED_ON_HOST MGPU_HD
#else
#define MGPU_CALLED __attribute__((noinline))
#define MGPU_CALLED_ON_HOST MGPU_CALLED
#endif

namespace mgpu {

template <class BaseField, int kD>
class Extension {
 public:
  using Base = BaseField;
  using Word = typename Base::Word;
  static constexpr int kDegree = kD;

  // The constant term comes first.
  struct alignas(kD * sizeof(Word) < kVectorBytes ? kD * sizeof(Word) : kVectorBytes) Element {
    Word c[kD];
  };

  // An element that is ready to multiply many.
  struct Factor {
    Element value;
    Element wrapped;  // W times each coefficient but the first
  };

  // 1/x is adjugate / norm. Only 0 has the norm 0.
  struct Reciprocal {
    Element adjugate;
    Word norm;
  };

  Extension() = default;
  // `nonresidue` is plain.
  Extension(const Base& base, const Word& nonresidue)
      : base_(base),
        one_(base.to_form(Word{1})),
        r_squared_(base.to_form(one_)),
        w_(base.to_form(nonresidue)) {}

  [[nodiscard]] MGPU_HD const Base& base() const { return base_; }
  [[nodiscard]] MGPU_HD Element one() const { return {{one_}}; }
  [[nodiscard]] Extension<Base, 1> prime_field() const { return {base_, Word{}}; }

  // Provers keep Goldilocks in any word of the right residue.
  [[nodiscard]] MGPU_HD Element canonical(Element x) const {
    if constexpr (std::is_same_v<Base, Goldilocks>) {
      each<kD>([&](int i) { x.c[i] = Goldilocks::reduce_lazy(x.c[i]); });
    }
    return x;
  }

  [[nodiscard]] MGPU_HD Element to_form(const Element& x) const { return scale(x, r_squared_); }

  [[nodiscard]] MGPU_HD Element add(Element a, const Element& b) const {
    each<kD>([&](int i) { a.c[i] = base_.add(a.c[i], b.c[i]); });
    return a;
  }
  [[nodiscard]] MGPU_HD Element subtract(Element a, const Element& b) const {
    each<kD>([&](int i) { a.c[i] = base_.subtract(a.c[i], b.c[i]); });
    return a;
  }
  [[nodiscard]] MGPU_CALLED_ON_HOST Element scale(Element a, const Word& b) const {
    each<kD>([&](int i) { a.c[i] = times(a.c[i], b); });
    return a;
  }

  [[nodiscard]] MGPU_HD Factor prepare(const Element& b) const {
    Factor factor = {b, b};
    each<kD - 1>([&](int i) { factor.wrapped.c[i + 1] = times(b.c[i + 1], w_); });
    return factor;
  }
  [[nodiscard]] MGPU_CALLED_ON_HOST Element multiply(const Element& a, const Factor& b) const {
    Element product;
    each<kD>([&](int k) {
      Word row[kD];
      each<kD>([&](int i) { row[i] = i <= k ? b.value.c[k - i] : b.wrapped.c[kD + k - i]; });
      product.c[k] = dot(a.c, row);
    });
    return product;
  }
  [[nodiscard]] MGPU_CALLED_ON_HOST Element multiply(const Element& a, const Element& b) const {
    return multiply(a, prepare(b));
  }

  // first * x^exponent.
  [[nodiscard]] MGPU_CALLED_ON_HOST Element power(Element x, u64 exponent, Element first) const {
    MGPU_NO_UNROLL
    for (; exponent != 0; exponent >>= 1) {
      const Factor factor = prepare(x);
      if (exponent % 2 != 0) first = multiply(first, factor);
      x = multiply(x, factor);
    }
    return first;
  }

  // The product of x and its image under Y -> -Y lies in the field of half the degree.
  [[nodiscard]] MGPU_HD Reciprocal reciprocal(const Element& x) const {
    const Word* a = x.c;
    if constexpr (kD == 1) {
      return {one(), a[0]};
    } else if constexpr (kD == 2) {
      const Word minus_a1 = negate(a[1]);
      return {{{a[0], minus_a1}}, dot<2>({a[0], minus_a1}, {a[0], times(a[1], w_)})};
    } else {
      const Word minus_a1 = negate(a[1]);
      const Word minus_a3 = negate(a[3]);
      const Word w_a3 = times(a[3], w_);
      // That product is b0 + b2 Y^2, and the adjugate is the image times b0 - b2 Y^2.
      const Word b0 =
          dot<3>({a[0], a[2], base_.add(minus_a1, minus_a1)}, {a[0], times(a[2], w_), w_a3});
      const Word b2 = dot<3>({base_.add(a[0], a[0]), minus_a1, minus_a3}, {a[2], a[1], w_a3});
      const Word m = negate(b2);
      const Word w_m = times(m, w_);
      return {{{dot<2>({a[0], a[2]}, {b0, w_m}), dot<2>({minus_a1, minus_a3}, {b0, w_m}),
                dot<2>({a[0], a[2]}, {m, b0}), dot<2>({minus_a1, minus_a3}, {m, b0})}},
              dot<2>({b0, b2}, {b0, w_m})};
    }
  }

  // The base's product. Extensions of wide fields call it, or their kernels would be megabytes.
  [[nodiscard]] MGPU_HD Word times(const Word& a, const Word& b) const {
    if constexpr (sizeof(Element) > sizeof(Uint256)) {
      return called_times(base_, a, b);
    } else {
      return base_.multiply(a, b);
    }
  }

 private:
  MGPU_CALLED static Word called_times(const Base& base, Word a, Word b) {
    return base.multiply(a, b);
  }

  [[nodiscard]] MGPU_HD Word negate(const Word& a) const { return base_.subtract(Word{}, a); }

  template <int kTerms>
  [[nodiscard]] MGPU_HD Word dot(const Word (&a)[kTerms], const Word (&b)[kTerms]) const {
    if constexpr (requires { base_.dot(a, b); }) {
      return base_.dot(a, b);
    } else {
      Word sum = times(a[0], b[0]);
      each<kTerms - 1>([&](int i) { sum = base_.add(sum, times(a[i + 1], b[i + 1])); });
      return sum;
    }
  }

  Base base_;
  Word one_;
  Word r_squared_;
  Word w_;
};

}  // namespace mgpu
