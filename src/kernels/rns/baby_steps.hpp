// The inner sums of a matrix times a ciphertext. A row is a limb, and a thread takes one
// evaluation: it rotates the ciphertext by each baby step, holds the results in registers, and
// multiplies them by the diagonals of every giant step.
#pragma once

#include "kernels/rns/key_product.hpp"

namespace mgpu::rns {

// Which baby steps of a launch have a diagonal in one giant step. Those diagonals are neighbours.
struct alignas(sizeof(u64)) DiagonalRun {
  u32 mask;
  u32 first;
};

// out_j (+)= the sum over i of diagonal_ji * rotation_i((c0, 0) + digits * key_i), where step 0 has
// (c0, c1) instead. The ciphertext has no special limbs, and its c1 is the digits' own.
struct BabySteps {
  static constexpr u32 kSteps = LongSum::kRoom;

  struct Step {
    StoredPolys key;  // its words are null for step 0
    u32 galois_element;
  };

  Grid grid;
  DigitLayout layout;
  u32 step_count;
  u32 giant_count;
  bool accumulates;
  Step steps[kSteps];
  const DiagonalRun* runs;
  StoredPolys diagonals;  // if their limbs are short, each word stands for a run of equal ones
  bool plain_diagonals;   // and not in Montgomery form
  ConstPairs in;
  ConstPolys raised;
  Polys out;        // extended pairs
  u64 giant_words;  // from those of one giant step to the next

  // There are at most kWidth steps.
  template <u32 kWidth = kSteps>
  MGPU_HD void run(u32 limb, u64 thread) const {
    const Position at(thread, layout.log_n);
    const Prime prime = load_constant(layout.primes + layout.map.prime(limb));
    Pair rotated[kWidth] = {};
    for (u32 i = step_count; i-- > 0;) {
      // An index that is not a constant would take the array out of the registers.
      each<kWidth - 1>([&](u32 k) { rotated[kWidth - 1 - k] = rotated[kWidth - 2 - k]; });
      rotated[0] = rotate(steps[i], prime, limb, at);
    }

    const u64 unit = plain_diagonals ? prime.field.to_form(prime.one) : prime.one;
    const u64 diagonal_words = diagonals.stride(layout);
    const u64* own =
        diagonals.limb(layout, limb) + (at.index >> (layout.log_n - diagonals.log_length));
    u64* to = out.at(at.polynomial) + layout.start(0, limb) + at.index;
    for (u32 j = 0; j < giant_count; ++j, to += giant_words) {
      const DiagonalRun present = load_constant(runs + j);
      if (accumulates && present.mask == 0) continue;
      const u64* from = own + present.first * diagonal_words;
      u64 entries[kWidth];
      each<kWidth>([&](u32 i) {
        const bool has = (present.mask >> i & 1) != 0;
        entries[i] = has ? load_once<u64>(from) : 0;
        if (has) from += diagonal_words;
      });
      ProductSum sums[2];
      each<2 * kWidth>(
          [&](u32 i) { sums[i % 2].add(entries[i / 2], rotated[i / 2].words[i % 2]); });
      each<2>([&](int c) {
        u64& result = to[layout.start(c, 0)];
        const u64 x = prime.field.multiply(reduce(prime.field, sums[c]), unit);
        result = accumulates ? prime.field.add(x, result) : x;
      });
    }
  }

  // Both polynomials, at one evaluation.
  [[nodiscard]] MGPU_HD Pair rotate(const Step& step, const Prime& prime, u32 limb,
                                    const Position& at) const {
    constexpr u32 kAtOnce = 4;  // digits whose loads overlap
    static_assert(LongSum::kRun % kAtOnce == 0);
    const u32 index = galois_source(low(at.index), step.galois_element, layout.log_n);
    const u32 own_digit = layout.own_digit(limb);
    Pair given{};
    if (own_digit != layout.digits) {
      each<2>(
          [&](int c) { given.words[c] = in[c].at(at.polynomial)[layout.start(0, limb) + index]; });
    }
    if (step.key.words == nullptr) return given;

    const bool deep = LongSum::deep(prime, layout.digits);
    const u64* key = step.key.limb(layout, limb) + index;
    const u64 key_step = step.key.stride(layout);
    const u64* digit = raised.at(at.polynomial) + layout.start(0, limb) + index;
    LongSum sums[2];
    for (u32 first = 0; first < layout.digits; first += kAtOnce) {
      u64 digits[kAtOnce] = {};
      Pair keys[kAtOnce] = {};
      each<kAtOnce>([&](u32 k) {
        if (first + k >= layout.digits) return;
        keys[k] = {{load_once<u64>(key), load_once<u64>(key + key_step)}};
        if (first + k != own_digit) digits[k] = load_once<u64>(digit);
        key += 2 * key_step;
        digit += layout.start(1, 0);
      });
      each<2>([&](int c) {
        if (deep && first % LongSum::kRun == 0 && first != 0) sums[c].shrink(prime);
        ProductSum part;
        each<kAtOnce>([&](u32 k) {
          part.add(first + k == own_digit ? given.words[1] : digits[k], keys[k].words[c]);
        });
        sums[c].add(part);
      });
    }
    return {
        {prime.field.add(given.words[0], sums[0].total(prime, deep)), sums[1].total(prime, deep)}};
  }
};

}  // namespace mgpu::rns
