// Sums of a matrix's rows, each times a weight from the extension field.
//
// The rows are cut into chunks, and a chunk's rows are dealt to its lanes in turn. A thread takes
// one column of one lane, and leaves a partial sum; AddRows then adds those up. Neighbouring
// threads have neighbouring columns or lanes, whichever are neighbours in memory.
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
  static constexpr u32 kThreads = 256;
  static constexpr int kBatch = fitting<Element>(256, 64 / sizeof(Word));  // rows in flight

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
  [[nodiscard]] u64 blocks() const { return divide_up(partial_rows() * width, kThreads); }

  template <class Block>
  MGPU_HD void run(const Block& block, Shared& /*shared*/) const {
    block.phase([&](u32 thread) {
      const u64 index = block.index * kThreads + thread;
      if (index >= partial_rows() * width) return;
      const u32 lanes = 1U << log_lanes;
      const bool by_rows = strides.interleaved();
      const u64 outer = by_rows ? index : index >> log_lanes;
      const u64 column = outer % width;
      const u64 lane = (by_rows ? outer / width : index) & (lanes - 1);
      const u64 chunk = outer / width >> (by_rows ? log_lanes : 0);
      out[(chunk * lanes + lane) * width + column] = partial_sum(chunk, lane, column);
    });
  }

 private:
  [[nodiscard]] MGPU_HD Element partial_sum(u64 chunk, u32 lane, u64 column) const {
    const u64 row = (chunk << (log_lanes + log_steps)) + lane;
    if (row >= rows) return {};
    const bool factored = lane_weights != nullptr;
    const Word* entry = matrix + row * strides.element + column * strides.batch;
    const u64 entry_step = strides.element << log_lanes;
    const Element* weight = factored ? weights : weights + row;
    const u32 weight_step = factored ? 1 : 1U << log_lanes;

    WordSum<F> sums[F::kDegree];
    const auto take = [&]<int kCount>() {
      Word x[kCount];
      each<kCount>([&](int k) { x[k] = load<Word>(entry + k * entry_step); });
      each<kCount>([&](int k) {
        const auto w = load<Element>(weight + k * weight_step);
        each<F::kDegree>([&](int i) { sums[i].add(field, x[k], w.c[i]); });
      });
      entry += kCount * entry_step;
      weight += kCount * weight_step;
    };
    u32 left = smaller(((rows - 1 - row) >> log_lanes) + 1, pow2(log_steps));
    MGPU_NO_UNROLL
    for (; left >= kBatch; left -= kBatch) take.template operator()<kBatch>();
    MGPU_NO_UNROLL
    for (; left > 0; --left) take.template operator()<1>();

    Element sum;
    each<F::kDegree>([&](int i) { sum.c[i] = sums[i].total(field); });
    if (!factored) return sum;
    return field.multiply(field.multiply(sum, lane_weights[lane]), chunk_weights[chunk]);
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
