// Works out a pass's arguments, on the host.
#pragma once

#include <algorithm>
#include <cstdint>

#include "kernels/lde/jobs.hpp"
#include "kernels/lde/pass.hpp"

namespace mgpu::lde {

// Some stages of a job, counted from the root of a tree that is as long as the input.
struct Stretch {
  const Tile* tile;
  u32 first_stage;
  u32 stages;
};

template <class F>
class PassMaker {
 public:
  using Word = typename F::Word;

  // Only the `first` pass reads the job's input.
  PassMaker(const MatrixJob& job, const Stretch& stretch, bool first)
      : job_(job),
        stretch_(stretch),
        tile_(*stretch.tile),
        domain_(tile_.inverse() ? *job.inverse : *job.forward),
        field_(job.q, domain_.omega, domain_.log_n),
        ring_(static_cast<Word>(job.q)),
        first_(first),
        column_bits_(job.log_length - stretch.first_stage - tile_.bits) {}

  [[nodiscard]] Pass<F> pass() const {
    const MatrixDomain& inverse = job_.inverse.value_or(domain_);
    Pass<F> pass = {.field = field_,
                    .table = {domain_.table, domain_.log_n},
                    .inverse_table = {inverse.table, inverse.log_n},
                    .out = view(static_cast<Word*>(job_.out), job_.out_strides),
                    .in = input(),
                    .first_stage = stretch_.first_stage + domain_.log_n - job_.log_length,
                    .last_step_stages = tile_.log_radix - (tile_.bits - stretch_.stages),
                    .natural_input = natural_input(),
                    .aligned = (reinterpret_cast<std::uintptr_t>(job_.out) |
                                job_.out_strides.batch * sizeof(Word)) %
                                   kVectorBytes ==
                               0};
    deal_lines(pass);
    if constexpr (F::kReorders) set_orders(pass);
    tile_.twisted() ? set_twist(pass.powers) : set_tree(pass.powers);
    return pass;
  }

 private:
  [[nodiscard]] bool natural_input() const { return first_ && job_.inverse && job_.natural_input; }

  template <class T>
  [[nodiscard]] View<T> view(T* data, const Strides& strides, u64 node, u64 column,
                             u64 index) const {
    const u64 step = index * strides.element;
    return {data,
            strides.batch,
            node * strides.element,
            column * strides.element,
            step,
            static_cast<u32>(step << tile_.window(0)),
            static_cast<u32>(step)};
  }
  template <class T>
  [[nodiscard]] View<T> view(T* data, const Strides& strides) const {
    return view(data, strides, pow2(tile_.bits + column_bits_), tile_.twisted() ? 0 : 1,
                pow2(column_bits_));
  }

  [[nodiscard]] View<const Word> input() const {
    if (!first_) return view(static_cast<const Word*>(job_.out), job_.out_strides);
    const auto* data = static_cast<const Word*>(job_.in);
    if (natural_input()) return view(data, job_.in_strides, 0, 1, pow2(stretch_.first_stage));
    // All cosets start from the same coefficients.
    if (!job_.inverse) return view(data, job_.in_strides, 0, 1, pow2(column_bits_));
    return view(data, job_.in_strides);
  }

  void deal_lines(Pass<F>& pass) const {
    const u32 other_bits = tile_.twisted() ? pass.first_stage : column_bits_;
    pass.lines = static_cast<u32>(job_.batch << other_bits);
    pass.polynomials_first = (first_ ? job_.in_strides : job_.out_strides).interleaved();
    pass.fastest =
        Divisor(static_cast<u32>(pass.polynomials_first ? job_.batch : pow2(other_bits)));
    const auto tiles = static_cast<u32>(divide_up(pass.lines, pow2(tile_.log_lines)));
    const bool joined = tile_.work == Work::kJoined;
    pass.blocks_per_node = Divisor(tiles);
    pass.blocks = joined || tile_.twisted() ? tiles : tiles << pass.first_stage;
    pass.cosets = joined ? 1U << pass.first_stage : 1;
  }

  void set_orders(Pass<F>& pass) const {
    const u32 parts = F::kRowLength >> pass.last_step_stages;
    for (u32 i = 0; i < F::kRowLength; ++i) {
      pass.order[i] = field_.exponent(i, tile_.log_radix);
      pass.last_order[i] = field_.exponent(i - i % parts, tile_.log_radix) + i % parts;
    }
  }

  // In an extension, the forward transform takes the shifts of both domains.
  [[nodiscard]] Word shift() const {
    const auto undone = [&] {
      const auto own = static_cast<Word>(job_.inverse ? job_.inverse->shift : 1);
      return own == 1 ? own : ring_.inverse(own);
    };
    if (tile_.inverse()) return job_.forward ? 1 : undone();
    return ring_.multiply(static_cast<Word>(job_.forward->shift), undone());
  }

  void set_tree(Powers<Word>& powers) const {
    const u32 radix = 1U << tile_.log_radix;
    const Word base = shift();
    for (u32 step = 0; step < tile_.steps(); ++step) {
      const u32 log_unit = tile_.window(step) + column_bits_;
      Word series[F::kRowLength];
      ring_.for_series(radix, ring_.field().to_form(1), ring_.power(base, pow2(log_unit)),
                       [&](u32 i, Word factor) { series[i] = factor; });
      for (u32 i = 0; i < radix; ++i) {
        const u32 exponent = field_.exponent(i, tile_.log_radix);
        powers.exponents[step * radix + i] = exponent << log_unit;
        powers.shifts[step * radix + i] = series[exponent];
      }
    }
  }

  void set_twist(Powers<Word>& powers) const {
    const Word base = shift();
    const Word n_inverse = field_.modulus() - ((field_.modulus() - 1) >> job_.log_length);
    const Word scale = tile_.inverse() && job_.scaled ? n_inverse : 1;
    const u32 slots = 1U << tile_.window(0);
    ring_.for_series(slots, ring_.field().to_form(scale), base,
                     [&](u32 slot, Word factor) { powers.shifts[slot] = factor; });
    const u32 ahead = (F::kReorders ? field_.exponent(1, tile_.log_radix) : 1) * slots;
    const u32 back = (1U << tile_.bits) - ahead;
    powers.exponents[0] = ahead;
    powers.shifts[Powers<Word>::kRatios] = ring_.field().to_form(ring_.power(base, ahead));
    if constexpr (F::kReorders) {
      powers.exponents[1] = 0 - back;
      powers.shifts[Powers<Word>::kRatios + 1] =
          ring_.field().to_form(ring_.power(base, field_.modulus() - 1 - back));
    }
  }

  const MatrixJob& job_;
  const Stretch& stretch_;
  const Tile& tile_;
  const MatrixDomain& domain_;
  F field_;
  Residues<Word> ring_;
  bool first_;
  u32 column_bits_;
};

}  // namespace mgpu::lde
