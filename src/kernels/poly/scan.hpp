// Running sums and products, and division by X - z, in one pass over memory.
//
// A block holds a tile in shared memory, and each thread a run of it. The runs' totals go up a tree
// to the tile's total, which the block posts. What precedes the tile is the totals of the kThreads
// tiles before it, and whatever preceded those, which that earlier block has posted too: so only
// one tile in kThreads is on any chain of waits. That carry goes back down the tree, and through
// the runs. A block waits only for earlier ones, and assumes that blocks start in order.
#pragma once

#include "kernels/poly/block.hpp"

namespace mgpu::poly {

// An element on its way between blocks, in memory that starts as zeros. Each digit travels in one
// word with a mark, so no fence is needed.
template <class Element>
struct Post {
  static constexpr u32 kDigits = sizeof(Element) / sizeof(u32);
  using Digits = std::array<u32, kDigits>;

  MGPU_HD void send(const Element& x) {
    const auto sent = std::bit_cast<Digits>(x);
    each<kDigits>([&](int i) { words[i] = join(sent[i], 1); });
  }

  [[nodiscard]] MGPU_HD Element await() const {
    return std::bit_cast<Element>(await_digits([&](u32 i) { return words[i]; }));
  }

  // Those of as many words, which read(i) gives.
  template <class Read>
  static MGPU_HD Digits await_digits(const Read& read) {
    Digits received;
    for (u32 marks = 0; marks != kDigits;) {
      marks = 0;
      each<kDigits>([&](int i) {
        const u64 word = read(i);
        received[i] = low(word);
        marks += high(word);
      });
    }
    return received;
  }

  volatile u64 words[kDigits];
};

// Horner's rule is out[i] = in[i] + z * out[i + 1], and so runs from the end.
enum class Recurrence { kSum, kProduct, kHorner };

template <class F, Recurrence kRule>
struct Scan {
  using Element = typename F::Element;
  using Piece = Vector<Element>;
  static constexpr bool kInOrder = true;
  static constexpr u32 kLogThreads = 7;
  static constexpr u32 kThreads = 1U << kLogThreads;
  // An odd number, so that the runs of neighbouring threads start in different banks.
  static constexpr u32 kPieces = 256 / sizeof(Piece) - 1;
  static constexpr u32 kRun = kPieces * Piece::kWords;
  static constexpr u32 kTile = kThreads * kRun;
  static constexpr u32 kLevels = 2 * kLogThreads + 1;

  struct Shared {
    alignas(kVectorBytes) Element tile[kTile];
    Element runs[kThreads];
    Element tiles[kThreads];
  };
  struct Posts {
    Post<Element> total;
    Post<Element> carry;
  };

  F field;
  Element* out;
  const Element* in;
  u64 n;
  bool aligned;  // both can be moved as vectors
  bool plain;    // the data is not in Montgomery form
  Posts* posts;  // for each block; null if there is only one
  typename F::Factor z;
  Element spans[kRule == Recurrence::kHorner ? kLevels : 1];  // z^(kRun * 2^level)

  [[nodiscard]] MGPU_HD u64 blocks() const { return divide_up(n, kTile); }

  template <class Block>
  MGPU_HD void run(const Block& block, Shared& shared) const {
    const u64 first = (kBackwards ? blocks() - 1 - block.index : block.index) * kTile;
    block.phase([&](u32 thread) {
      const u64 later = first / kTile + (kBackwards ? 0 - kLookahead : kLookahead);
      prefetch_tile<kThreads, kTile>(in, n, later, thread);
      fetch(shared.tile, first, thread);
    });
    block.phase([&](u32 thread) { shared.runs[thread] = total_of_run(shared.tile, thread); });
    ascend(block, shared.runs, 0);
    look_back(block, shared.runs[kThreads - 1], shared.tiles);
    descend(block, shared.runs);
    block.phase([&](u32 thread) { finish_run(shared.tile, thread, shared.runs[thread]); });
    block.phase([&](u32 thread) { deliver(shared.tile, first, thread); });
  }

 private:
  static constexpr bool kBackwards = kRule == Recurrence::kHorner;
  static constexpr u32 kThreadVectors = kRun * sizeof(Element) / kVectorBytes;

  [[nodiscard]] MGPU_HD Element neutral() const {
    return kRule == Recurrence::kProduct ? field.one() : Element{};
  }

  // `later` is the total of 2^level runs.
  [[nodiscard]] MGPU_HD Element joined(const Element& earlier, const Element& later,
                                       u32 level) const {
    if constexpr (kRule == Recurrence::kSum) {
      return field.add(earlier, later);
    } else if constexpr (kRule == Recurrence::kProduct) {
      return field.multiply(earlier, later);
    } else {
      return field.add(field.multiply(earlier, spans[level]), later);
    }
  }

  // Takes one more element of the input.
  [[nodiscard]] MGPU_HD Element advanced(const Element& total, const Element& given) const {
    const Element x = field.canonical(given);
    if constexpr (kRule == Recurrence::kSum) {
      return field.add(total, x);
    } else if constexpr (kRule == Recurrence::kProduct) {
      return field.multiply(total, plain ? field.to_form(x) : x);
    } else {
      return field.add(field.multiply(total, z), x);
    }
  }

  [[nodiscard]] MGPU_HD bool in_vectors(u64 first) const { return aligned && n - first >= kTile; }

  // Zeros fill the last tile. They come after the data, or else change nothing.
  MGPU_HD void fetch(Element* tile, u64 first, u32 thread) const {
    if (in_vectors(first)) {
      each<kThreadVectors>([&](int k) {
        const u32 offset = (k * kThreads + thread) * kVectorBytes;
        start_copy(reinterpret_cast<char*>(tile) + offset,
                   reinterpret_cast<const char*>(in + first) + offset);
      });
      return finish_copies();
    }
    for (u32 i = thread; i < kTile; i += kThreads) {
      tile[i] = first + i < n ? load_once<Element>(in + first + i) : Element{};
    }
  }

  MGPU_HD void deliver(const Element* tile, u64 first, u32 thread) const {
    if (in_vectors(first)) {
      return each<kThreadVectors>([&](int k) {
        const u32 offset = (k * kThreads + thread) * kVectorBytes;
        store(reinterpret_cast<char*>(out + first) + offset,
              load<Vector<u32>>(reinterpret_cast<const char*>(tile) + offset));
      });
    }
    for (u32 i = thread; i < kTile && first + i < n; i += kThreads) store(out + first + i, tile[i]);
  }

  // Calls step(element) along the thread's run. With kWrites, each result replaces its element.
  template <bool kWrites, class Step>
  static MGPU_HD void sweep(Element* tile, u32 thread, const Step& step) {
    MGPU_NO_UNROLL
    for (u32 i = thread * kPieces; i < (thread + 1) * kPieces; ++i) {
      Element* place = tile + (kBackwards ? kThreads * kPieces - 1 - i : i) * Piece::kWords;
      auto piece = load<Piece>(place);
      each<Piece::kWords>([&](int k) {
        Element& x = piece.words[kBackwards ? Piece::kWords - 1 - k : k];
        x = step(x);
      });
      if (kWrites) store(place, piece);
    }
  }

  // A product keeps the run's own results, since multiplying them all by one carry costs less.
  MGPU_HD Element total_of_run(Element* tile, u32 thread) const {
    Element total = neutral();
    sweep<kRule == Recurrence::kProduct>(
        tile, thread, [&](const Element& x) { return total = advanced(total, x); });
    return total;
  }

  MGPU_HD void finish_run(Element* tile, u32 thread, Element carry) const {
    if constexpr (kRule == Recurrence::kProduct) {
      const auto factor = field.prepare(plain ? field.scale(carry, {1}) : carry);
      sweep<true>(tile, thread, [&](const Element& x) { return field.multiply(x, factor); });
    } else {
      sweep<true>(tile, thread, [&](const Element& x) { return carry = advanced(carry, x); });
    }
  }

  // Leaves the total of each aligned group of 2^k leaves in its last. Leaves are of `leaf_level`.
  template <class Block>
  MGPU_HD void ascend(const Block& block, Element* leaves, u32 leaf_level) const {
    MGPU_NO_UNROLL
    for (u32 k = 0; k < kLogThreads; ++k) {
      block.phase([&](u32 thread) {
        const u32 last = ((thread + 1) << (k + 1)) - 1;
        if (last >= kThreads) return;
        leaves[last] = joined(leaves[last - (1U << k)], leaves[last], leaf_level + k);
      });
    }
  }

  // From that, with the tile's carry in the last leaf, to each run's carry in its own.
  template <class Block>
  MGPU_HD void descend(const Block& block, Element* leaves) const {
    MGPU_NO_UNROLL
    for (u32 k = kLogThreads; k-- > 0;) {
      block.phase([&](u32 thread) {
        const u32 last = ((thread + 1) << (k + 1)) - 1;
        if (last >= kThreads) return;
        const Element carry = leaves[last];
        leaves[last] = joined(carry, leaves[last - (1U << k)], k);
        leaves[last - (1U << k)] = carry;
      });
    }
  }

  // Those of the kThreads tiles before `own`. Neighbouring threads wait for neighbouring digits, so
  // that each sector is asked for once.
  MGPU_HD void await_totals(Element* totals, u64 own, u32 thread) const {
    constexpr u32 kDigits = Post<Element>::kDigits;
    const auto back = [&](u32 k) { return kThreads - (k * kThreads + thread) / kDigits; };
    const auto digits = Post<Element>::await_digits([&](u32 k) {
      return back(k) <= own ? posts[own - back(k)].total.words[thread % kDigits] : join(0, 1);
    });
    each<kDigits>([&](u32 k) {
      char* place = reinterpret_cast<char*>(totals) + (k * kThreads + thread) * sizeof(u32);
      if (back(k) <= own) store(place, digits[k]);
    });
    if (kThreads - thread > own) totals[thread] = neutral();
  }

  // Replaces the tile's total by its carry.
  template <class Block>
  MGPU_HD void look_back(const Block& block, Element& root, Element* totals) const {
    block.phase([&](u32 thread) {
      if (thread == 0 && posts != nullptr) posts[block.index].total.send(root);
      await_totals(totals, block.index, thread);
    });
    ascend(block, totals, kLogThreads);
    block.phase([&](u32 thread) {
      if (thread != 0) return;
      root = totals[kThreads - 1];
      if (block.index >= kThreads) {
        root = joined(posts[block.index - kThreads].carry.await(), root, kLevels - 1);
      }
      if (posts != nullptr) posts[block.index].carry.send(root);
    });
  }
};

}  // namespace mgpu::poly
