// A prime's constants for matrix passes, in one direction. None depends on a shift.
//
// First come the rows (see fields.hpp) of the first nodes of a stage, which are the same in every
// stage. Then come Factors: the powers of the root, in two levels.
#pragma once

#include "base/bits.hpp"
#include "base/load_store.hpp"
#include "math/residues.hpp"

namespace mgpu::lde {

// Rows are stored as [pair of Twiddles][node], so that a warp loads neighbouring pairs.
template <class Twiddle>
MGPU_HD constexpr u32 row_position(u32 nodes, u32 node, u32 i) {
  static_assert(Vector<Twiddle>::kWords == 2);
  return (i / 2 * nodes + node) * 2 + i % 2;
}

template <class F>
class Table {
 public:
  using Word = typename F::Word;
  using Twiddle = typename F::Twiddle;

  Table(const void* memory, u32 log_n)
      : rows_(static_cast<const Twiddle*>(memory)),
        low_powers_(reinterpret_cast<const Word*>(rows_ + kRowEntries)),
        high_powers_(low_powers_ + pow2(log_n / 2)),
        low_bits_(log_n / 2),
        mask_(static_cast<u32>(pow2(log_n) - 1)) {}

  static u64 bytes(u32 log_n) {
    constexpr u64 kAlignment = 256;
    const u64 powers = (pow2(log_n / 2) + pow2(log_n - log_n / 2)) * sizeof(Word);
    return kRowEntries * sizeof(Twiddle) + divide_up(powers, kAlignment) * kAlignment;
  }

  // `root` has order 2^log_n: it is the plan's, or its inverse.
  static void fill(void* memory, const F& field, Word root, u32 log_n) {
    const Table table(memory, log_n);
    const Residues<Word> ring(field.modulus());
    const auto put = []<class T>(const T* place, const T& x) { store(const_cast<T*>(place), x); };
    const auto put_powers = [&](const Word* first, u32 bits, Word base) {
      ring.for_series(pow2(bits), ring.field().to_form(1), base,
                      [&](u32 i, Word factor) { put(first + i, factor); });
    };
    put_powers(table.low_powers_, table.low_bits_, root);
    put_powers(table.high_powers_, log_n - table.low_bits_,
               ring.power(root, pow2(table.low_bits_)));
    for (u32 node = 0; node < F::kRowNodes; ++node) {
      for (u32 i = 0; i < F::kRowLength; ++i) {
        put(table.rows_ + row_position<Twiddle>(F::kRowNodes, node, i),
            field.twiddle(table.power(field, field.root_exponent(node, i, log_n))));
      }
    }
  }

  [[nodiscard]] MGPU_HD Twiddle row(u32 node, u32 i) const {
    return load_of_vector(rows_ + 2 * node, row_position<Twiddle>(F::kRowNodes, 0, i));
  }

  [[nodiscard]] MGPU_HD Vector<Twiddle> pair(u32 node, u32 index) const {
    return load_constant(reinterpret_cast<const Vector<Twiddle>*>(rows_) +
                         (index * F::kRowNodes + node));
  }

  [[nodiscard]] MGPU_HD Word power(const F& field, u32 exponent) const {
    const u32 coarse = (exponent & mask_) >> low_bits_;
    return field.compose(load_constant(high_powers_ + coarse),
                         load_constant(low_powers_ + (exponent & ((1U << low_bits_) - 1))));
  }

 private:
  static constexpr u32 kRowEntries = F::kRowNodes * F::kRowLength;

  const Twiddle* rows_;
  const Word* low_powers_;
  const Word* high_powers_;
  u32 low_bits_;
  u32 mask_;
};

}  // namespace mgpu::lde
