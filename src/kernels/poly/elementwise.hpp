// Kernels in which no thread needs another. Each loads all its elements before it stores any.
#pragma once

#include "kernels/poly/block.hpp"

namespace mgpu::poly {

// A vector of elements, or what stands for one.
template <class F>
struct Operand {
  using Element = typename F::Element;
  using Word = typename F::Word;

  const void* data;  // null: every element is `constant`
  bool base;         // it has residues of the prime field
  bool single;       // its first entry serves all
  Element constant;

  template <class Part, int kEach>
  MGPU_HD void fetch(const F& field, const Part& share, Element (&x)[kEach]) const {
    each<kEach>([&](int k) { x[k] = constant; });
    const u64 mask = single ? 0 : ~u64{0};
    if (F::kDegree > 1 && base) {
      const auto* words = static_cast<const Word*>(data);
      share.visit([&](int k, u64 i) { x[k] = {{load<Word>(words + (i & mask))}}; });
    } else if (data != nullptr) {
      const auto* elements = static_cast<const Element*>(data);
      share.visit([&](int k, u64 i) { x[k] = load<Element>(elements + (i & mask)); });
    }
    each<kEach>([&](int k) { x[k] = field.canonical(x[k]); });
  }
};

enum class Operation : u32 { kAdd, kSubtract, kMultiply, kMultiplyPlain };

template <class F>
struct Combine {
  using Element = typename F::Element;
  using Shared = NothingShared;
  static constexpr u32 kThreads = 256;
  static constexpr int kEach = fitting<Element>(32);
  using Part = Share<kThreads, kEach>;

  F field;
  Element* out;
  Operand<F> a;
  Operand<F> b;
  u64 n;
  Operation operation;

  [[nodiscard]] u64 blocks() const { return divide_up(n, Part::kTile); }

  template <class Block>
  MGPU_HD void run(const Block& block, Shared& /*shared*/) const {
    block.phase([&](u32 thread) {
      const Part share(block.index, thread, n);
      Element x[kEach];
      Element y[kEach];
      a.fetch(field, share, x);
      b.fetch(field, share, y);
      if (operation == Operation::kAdd) {
        each<kEach>([&](int k) { x[k] = field.add(x[k], y[k]); });
      } else if (operation == Operation::kSubtract) {
        each<kEach>([&](int k) { x[k] = field.subtract(x[k], y[k]); });
      } else {
        if (operation == Operation::kMultiplyPlain) {
          each<kEach>([&](int k) { y[k] = field.to_form(y[k]); });
        }
        each<kEach>([&](int k) { x[k] = field.multiply(x[k], y[k]); });
      }
      share.visit([&](int k, u64 i) { store(out + i, x[k]); });
    });
  }
};

// Fills a few short tables. The powers in a long series are products of an entry from each.
template <class F>
struct PowerTables {
  using Element = typename F::Element;
  using Shared = NothingShared;
  static constexpr u32 kThreads = 128;
  static constexpr u32 kMaxTables = 3;

  // out[i] = first * ratio^i. With `reversed_bits`, so many bits of the exponent are reversed.
  struct Table {
    Element* out;
    u64 count;
    u32 reversed_bits;
    Element first;
    Element ratio;
  };

  F field;
  Table tables[kMaxTables];

  [[nodiscard]] u64 blocks() const {
    return divide_up(tables[0].count + tables[1].count + tables[2].count, kThreads);
  }

  template <class Block>
  MGPU_HD void run(const Block& block, Shared& /*shared*/) const {
    block.phase([&](u32 thread) {
      u64 i = block.index * kThreads + thread;
      const Table* table = tables;
      while (table + 1 < tables + kMaxTables && i >= table->count) i -= table++->count;
      if (i >= table->count) return;
      const u64 exponent = table->reversed_bits != 0 ? reverse_bits(i, table->reversed_bits) : i;
      table->out[i] = field.power(table->ratio, exponent, table->first);
    });
  }
};

// out[i] = a[i] * low[i % kTile] * high[i / kTile].
template <class F>
struct Scale {
  using Element = typename F::Element;
  using Shared = NothingShared;
  static constexpr u32 kThreads = 256;
  static constexpr int kEach = fitting<Element>(64, 8);
  using Part = Share<kThreads, kEach>;

  F field;
  Element* out;
  Operand<F> a;
  u64 n;
  const Element* low;
  const Element* high;

  [[nodiscard]] u64 blocks() const { return divide_up(n, Part::kTile); }

  template <class Block>
  MGPU_HD void run(const Block& block, Shared& /*shared*/) const {
    block.phase([&](u32 thread) {
      const Part share(block.index, thread, n);
      Element x[kEach];
      a.fetch(field, share, x);
      const auto factor = field.prepare(load<Element>(high + block.index));
      share.visit([&](int k, u64 i) {
        const Element power = field.multiply(load<Element>(low + k * kThreads + thread), factor);
        store(out + i, field.multiply(x[k], power));
      });
    });
  }
};

}  // namespace mgpu::poly
