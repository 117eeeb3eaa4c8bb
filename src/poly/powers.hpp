// The series first * z^i, or first * z^rev(i), as products of an entry from each of a few tables.
#pragma once

#include <utility>

#include "poly/field.hpp"
#include "runtime/scratch.hpp"

namespace mgpu::poly {

template <class F>
class Powers {
 public:
  using Element = typename F::Element;

  // The index of table k is the next `bits[k]` bits of i, and that of the last is all the rest.
  Powers(const F& field, Stream& stream, u64 n, bool reversed, const Element& z, Element first,
         std::initializer_list<u32> bits)
      : kernel_{field} {
    const u32 log_n = std::bit_width(n - 1);
    u64 entries = 0;
    for (u32 k = 0, below = 0; k <= bits.size(); ++k) {
      const u32 own = std::min(k < bits.size() ? bits.begin()[k] : log_n, log_n - below);
      const u64 step = pow2(reversed ? log_n - below - own : below);
      const u64 count = std::min(pow2(own), divide_up(n, pow2(below)));
      kernel_.tables[k] = {nullptr, count, reversed ? own : 0, std::exchange(first, field.one()),
                           field.power(z, step, field.one())};
      entries += count;
      below += own;
    }
    memory_ = Scratch(stream, entries * sizeof(Element));
    Element* next = memory_.as<Element>();
    for (auto& table : kernel_.tables) table.out = std::exchange(next, next + table.count);
    launch(stream, kernel_);
  }

  [[nodiscard]] const Element* table(u32 k) const { return kernel_.tables[k].out; }

 private:
  PowerTables<F> kernel_;
  Scratch memory_;
};

}  // namespace mgpu::poly
