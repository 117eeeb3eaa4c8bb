// The weights that take a polynomial's values on a coset of 2^log_n points to its value at z.
//
// With u = z / x for the point x, its weight is (1 + u)(1 + u^2)(1 + u^4)... / 2^log_n, with log_n
// factors. That needs no inversion, and holds also if z is on the coset. The 2^g points that have
// the same u^(2^g) share all but g factors: those are a weight on a smaller coset, their "parent".
// A thread starts from one, and doubles its weights g times, since u and -u give w + wu and w - wu.
#pragma once

#include "kernels/poly/block.hpp"

namespace mgpu::poly {

template <class F>
struct Lagrange {
  using Element = typename F::Element;
  using Word = typename F::Word;
  static constexpr u32 kThreads = 128;
  static constexpr u32 kMaxGroup = fitting<Element>(256, 16);
  static constexpr u32 kMaxLogGroup = std::countr_zero(kMaxGroup);

  struct Shared {
    Element weights[kMaxGroup][kThreads + 1];
  };

  F field;
  Extension<typename F::Base, 1> prime_field;
  Element* out;
  const Element* parents;  // in the same order; if null, each thread works out its own
  u32 log_n;
  u32 log_group;
  bool reversed;  // the points are in bit-reversed order
  Element y;      // z / shift
  Word scale;     // of a parent that is worked out here
  Word inverse_root;
  Word turns[kMaxGroup];  // entry 2^s + m is that root's power of order 2^(s+1), to the m

  [[nodiscard]] u64 blocks() const { return divide_up(pow2(log_n - log_group), kThreads); }

  template <class Block>
  MGPU_HD void run(const Block& block, Shared& shared) const {
    const u64 groups = pow2(log_n - log_group);
    const u64 first = block.index * kThreads;
    block.phase([&](u32 thread) {
      if (first + thread < groups) expand(shared, first + thread, thread);
    });
    block.phase([&](u32 thread) {
      for (u32 i = thread; i < kThreads << log_group; i += kThreads) {
        const u32 owner = reversed ? i >> log_group : thread;
        const u32 m = reversed ? reverse_bits(i, log_group) : i / kThreads;
        const u64 place = reversed ? (first << log_group) + i : m * groups + first + thread;
        if (first + owner < groups) out[place] = shared.weights[m][owner];
      }
    });
  }

 private:
  // Weight m of the group is that of point `point + m * 2^(log_n - log_group)`.
  MGPU_HD void expand(Shared& shared, u64 group, u32 thread) const {
    const auto weight = [&](u32 m) -> Element& { return shared.weights[m][thread]; };
    const u64 point = reversed ? reverse_bits(group, log_n - log_group) : group;
    Element u = field.scale(y, prime_field.power({{inverse_root}}, point, prime_field.one()).c[0]);
    // The power of u for doubling s waits in the place of the last weight that it makes.
    MGPU_NO_UNROLL
    for (u32 s = log_group; s-- > 0; u = field.multiply(u, u)) weight((2U << s) - 1) = u;
    Element parent = parents != nullptr ? parents[group] : Element{{scale}};
    MGPU_NO_UNROLL
    for (u32 j = log_group; parents == nullptr && j < log_n; ++j) {
      const auto factor = field.prepare(u);
      parent = field.add(parent, field.multiply(parent, factor));
      u = field.multiply(u, factor);
    }
    weight(0) = parent;
    MGPU_NO_UNROLL
    for (u32 count = 1; count < 1U << log_group; count *= 2) {
      const auto factor = field.prepare(weight(2 * count - 1));
      MGPU_NO_UNROLL
      for (u32 m = 0; m < count; ++m) {
        const Element w = weight(m);
        const Element term = field.scale(field.multiply(w, factor), turns[count + m]);
        weight(m) = field.add(w, term);
        weight(count + m) = field.subtract(w, term);
      }
    }
  }
};

}  // namespace mgpu::poly
