// Sums of a matrix's rows, each times a weight from the extension field.
//
// The rows are cut into chunks, and a chunk's rows are dealt to its lanes in turn. A thread takes
// a few columns of one lane, which share their weights, and leaves a partial sum of each; AddRows
// then adds those up. Neighbouring threads have neighbouring columns or lanes, whichever are
// neighbours in memory.
#pragma once

#include "kernels/poly/block.hpp"
#include "kernels/polys.hpp"
#include "math/word_sum.hpp"

namespace mgpu::poly {

template <class F>
struct WeightedSums {
  using Element = typename F::Element;
  using Word = typename F::Word;
  using Shared = NothingShared;
  static constexpr u32 kThreads = 128;
  static constexpr int kColumns = fitting<Element>(128 / sizeof(Word), 4);  // of a thread
  static constexpr int kBatch =
      fitting<Word>(64 / kColumns, fitting<Element>(128));  // rows in flight

  F field;
  Element* out;  // [chunk][lane][column]
  const Word* matrix;
  Strides strides;  // a column is a polynomial
  u64 rows;
  u64 width;
  u32 log_lanes;
  u32 log_steps;  // a lane's rows
  // A weight for each row; or, with the other two, for each step. A row's is then the product.
  const Element* weights;
  const Element* lane_weights;
  const Element* chunk_weights;

  [[nodiscard]] MGPU_HD u64 partial_rows() const {
    return (((rows - 1) >> (log_lanes + log_steps)) + 1) << log_lanes;
  }
  // The threads of a lane, and so the distance between a thread's columns.
  [[nodiscard]] MGPU_HD u64 spacing() const { return divide_up(width, kColumns); }
  [[nodiscard]] u64 blocks() const { return divide_up(partial_rows() * spacing(), kThreads); }

  template <class Block>
  MGPU_HD void run(const Block& block, Shared& /*shared*/) const {
    block.phase([&](u32 thread) {
      const u64 index = block.index * kThreads + thread;
      if (index >= partial_rows() * spacing()) return;
      const bool by_rows = strides.interleaved();
      const u64 outer = by_rows ? index : index >> log_lanes;
      const u64 lane = (by_rows ? outer / spacing() : index) & (pow2(log_lanes) - 1);
      sum_columns(outer / spacing() >> (by_rows ? log_lanes : 0), lane, outer % spacing());
    });
  }

 private:
  MGPU_HD void sum_columns(u64 chunk, u32 lane, u64 first_column) const {
    const auto each_column = [&](const auto& body) {
      each<kColumns>([&](int c) {
        if (c == 0 || first_column + c * spacing() < width) body(c);
      });
    };
    const u64 row = (chunk << (log_lanes + log_steps)) + lane;
    const bool factored = lane_weights != nullptr;
    const Word* entry = matrix + row * strides.element + first_column * strides.batch;
    const Element* weight = factored ? weights : weights + row;

    WordSum<F> sums[kColumns][F::kDegree];
    Word x[kBatch][kColumns] = {};
    Element w[kBatch] = {};
    const auto fetch = [&](int k) {
      each_column([&](int c) { x[k][c] = load<Word>(entry + c * spacing() * strides.batch); });
      w[k] = load<Element>(weight);
      entry += strides.element << log_lanes;
      weight += factored ? 1 : 1U << log_lanes;
    };
    const auto add = [&](int k) {
      each_column([&](int c) {
        each<F::kDegree>([&](int i) { sums[c][i].add(field, x[k][c], w[k].c[i]); });
      });
    };
    const u32 steps =
        row < rows ? smaller(((rows - 1 - row) >> log_lanes) + 1, pow2(log_steps)) : 0;
    // A batch is fetched in the round before its own, or a compiler puts each load just before its
    // use.
    if (steps >= kBatch) each<kBatch>(fetch);
    MGPU_NO_UNROLL
    for (u32 left = steps / kBatch; left > 0;) {
      each<kBatch>(add);
      if (--left > 0) each<kBatch>(fetch);
    }
    MGPU_NO_UNROLL
    for (u32 left = steps % kBatch; left > 0; --left) {
      fetch(0);
      add(0);
    }

    const Element factor = factored && steps > 0
                               ? field.multiply(lane_weights[lane], chunk_weights[chunk])
                               : Element{};
    Element* to = out + ((chunk << log_lanes) + lane) * width + first_column;
    each_column([&](int c) {
      Element sum;
      each<F::kDegree>([&](int i) { sum.c[i] = sums[c][i].total(field); });
      to[c * spacing()] = factored ? field.multiply(sum, factor) : sum;
    });
  }
};

// Row r of `out` is the sum of kGroup rows of `in`, or of fewer: those that are r modulo out_rows.
template <class F>
struct AddRows {
  using Element = typename F::Element;
  using Shared = NothingShared;
  static constexpr u32 kThreads = 128;
  static constexpr int kGroup = 32;
  static constexpr int kBatch = fitting<Element>(256);

  F field;
  Element* out;
  const Element* in;
  u64 out_count;  // of elements
  u64 in_count;

  [[nodiscard]] u64 blocks() const { return divide_up(out_count, kThreads); }

  template <class Block>
  MGPU_HD void run(const Block& block, Shared& /*shared*/) const {
    block.phase([&](u32 thread) {
      const u64 index = block.index * kThreads + thread;
      if (index >= out_count) return;
      Element sum = {};
      MGPU_NO_UNROLL
      for (u64 i = index; i < in_count;) {
        Element x[kBatch] = {};
        each<kBatch>([&](int k) {
          if (i < in_count) x[k] = load_once<Element>(in + i);
          i += out_count;
        });
        each<kBatch>([&](int k) { sum = field.add(sum, x[k]); });
      }
      store(out + index, sum);
    });
  }
};

}  // namespace mgpu::poly
