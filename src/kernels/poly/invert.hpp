// Batch inversion. Each element is taken down to its norm, and the norms are inverted in the prime
// field by Montgomery's trick: a thread multiplies up its own, a tree joins the threads' products
// into one for each lane of a warp, those are inverted, and the same way leads back.
#pragma once

#include "kernels/poly/block.hpp"

namespace mgpu::poly {

template <class F>
struct Invert {
  using Element = typename F::Element;
  using Word = typename F::Word;
  static constexpr u32 kThreads = 256;
  static constexpr u32 kRoots = 32;
  static constexpr int kEach = fitting<Element>(128);
  using Part = Share<kThreads, kEach>;

  // The level of `width` nodes starts at node `width`. A node's children are `width` apart.
  struct Shared {
    Word nodes[2 * kThreads];
  };

  F field;
  Element* out;
  const Element* in;
  u64 n;
  Uint256 exponent;  // q - 2
  u32 exponent_bits;
  Word scale;  // of every result
  // If set, another launch inverts the roots of all blocks here. Without an `out`, this one only
  // writes them; with one, it reads their inverses.
  Word* roots;

  [[nodiscard]] u64 blocks() const { return divide_up(n, Part::kTile); }

  template <class Block>
  MGPU_HD void run(const Block& block, Shared& shared) const {
    Word* nodes = shared.nodes;
    typename Block::template Registers<Held> held;
    block.phase([&](u32 thread) {
      prefetch_tile<kThreads, Part::kTile>(in, n, block.index + kLookahead, thread);
      nodes[kThreads + thread] = ascend(Part(block.index, thread, n), held[thread]);
    });
    MGPU_NO_UNROLL
    for (u32 width = kThreads / 2; width >= kRoots; width /= 2) {
      block.phase([&](u32 i) {
        if (i < width) nodes[width + i] = field.times(nodes[2 * width + i], nodes[3 * width + i]);
      });
    }
    block.phase([&](u32 i) {
      if (i >= kRoots) return;
      Word& root = nodes[kRoots + i];
      if (out == nullptr) roots[block.index * kRoots + i] = root;
      root = roots != nullptr ? roots[block.index * kRoots + i] : by_fermat(root);
    });
    if (out == nullptr) return;
    MGPU_NO_UNROLL
    for (u32 width = kRoots; width < kThreads; width *= 2) {
      block.phase([&](u32 i) {
        if (i >= width) return;
        const Word left = nodes[2 * width + i];
        nodes[2 * width + i] = field.times(nodes[width + i], nodes[3 * width + i]);
        nodes[3 * width + i] = field.times(nodes[width + i], left);
      });
    }
    block.phase([&](u32 thread) {
      descend(Part(block.index, thread, n), held[thread], nodes[kThreads + thread]);
    });
  }

 private:
  struct Held {
    typename F::Reciprocal parts[kEach];
    Word before[kEach];  // the product of the norms before each
  };

  [[nodiscard]] static MGPU_HD bool is_zero(const Word& x) {
    if constexpr (std::is_integral_v<Word>) {
      return x == 0;
    } else {
      return (x.words[0] | x.words[1] | x.words[2] | x.words[3]) == 0;
    }
  }
  [[nodiscard]] MGPU_HD Word nonzero(const Word& x) const {
    return is_zero(x) ? field.one().c[0] : x;
  }

  // Returns the product of the thread's norms, in which 0 counts as 1.
  MGPU_HD Word ascend(const Part& share, Held& held) const {
    Element x[kEach] = {};
    share.visit([&](int k, u64 i) { x[k] = load_once<Element>(in + i); });
    Word product{};
    each<kEach>([&](int k) {
      held.parts[k] = field.reciprocal(field.canonical(x[k]));
      held.before[k] = product;
      const Word norm = nonzero(held.parts[k].norm);
      product = k == 0 ? norm : field.times(product, norm);
    });
    return product;
  }

  MGPU_HD void descend(const Part& share, const Held& held, Word inverse) const {
    Element x[kEach];
    each<kEach>([&](int turn) {
      const int k = kEach - 1 - turn;
      const auto& [adjugate, norm] = held.parts[k];
      const Word own = k == 0 ? inverse : field.times(inverse, held.before[k]);
      if (k > 0) inverse = field.times(inverse, nonzero(norm));
      if constexpr (F::kDegree == 1) {
        x[k] = {{is_zero(norm) ? norm : own}};
      } else {
        x[k] = field.scale(adjugate, own);
      }
    });
    share.visit([&](int k, u64 i) { store(out + i, x[k]); });
  }

  [[nodiscard]] MGPU_HD Word by_fermat(Word x) const {
    Word result = scale;
    if constexpr (requires { F::Base::invert(x); }) {
      result = field.times(result, F::Base::invert(x));
    } else {
      MGPU_NO_UNROLL
      for (u32 i = 0; i < exponent_bits; ++i) {
        const Word product = field.times(result, x);
        if ((exponent.words[i / 64] >> i % 64 & 1) != 0) result = product;
        x = field.times(x, x);
      }
    }
    return result;
  }
};

}  // namespace mgpu::poly
