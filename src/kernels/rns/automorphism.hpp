// a(X) to a(X^g), by gathering. A row is a limb, and a thread loads all its elements before it
// stores any.
//
// In NTT form an aligned run of outputs comes from an aligned run of inputs. Among coefficients,
// neighbours in the input are g apart in the output. But output k * g + i comes from input k + i /
// g, so a rectangle of such k and i is a transposition, with runs on both sides. Two rectangles
// cover the ring exactly: the points k * g cut it into gaps of only two lengths. Memory is written
// best in whole sectors, so a row k takes those that start in its gap.
#pragma once

#include "kernels/rns/elementwise.hpp"

namespace mgpu::rns {

struct Rectangle {
  u32 first_k;
  u32 height;
  u32 width;
};

// Those with the fewest runs, by Euclid's algorithm. g is odd, and N is 2 to 2^28.
struct Rectangles {
  Rectangles() = default;
  Rectangles(u64 g, u32 log_n) {
    // ahead * g is `after`, and behind * g is -before.
    u64 ahead = 1;
    u64 after = g % pow2(log_n);
    u64 behind = 0;
    u64 before = pow2(log_n);
    while (after < before ? ahead < after : after > before && behind < before) {
      if (after < before) {
        behind += (before - 1) / after * ahead;
        before = (before - 1) % after + 1;
      } else {
        ahead += (after - 1) / before * behind;
        after = (after - 1) % before + 1;
      }
    }
    both[0] = {0, low(behind), low(after)};
    both[1] = {low(behind), low(ahead), low(before)};
  }

  Rectangle both[2];
};

template <class Word>
struct Automorphism {
  static constexpr u32 kLogEach = sizeof(Word) == 4 ? 3 : sizeof(Word) == 8 ? 2 : 0;
  static constexpr u32 kEach = 1U << kLogEach;
  // In a rectangle, a thread has half a sector of two rows, and eight threads share a strip's
  // column.
  static constexpr u32 kSector = kEach;
  static constexpr u32 kHalf = Vector<Word>::kWords;
  static constexpr u32 kColumnThreads = 8;
  static constexpr u32 kStripHeight = 2 * kColumnThreads;

  Grid grid;
  u32 log_n;
  bool ntt_form;
  u64 element;  // g
  u64 inverse;  // modulo 2N
  Rectangles rectangles;
  Divisor columns[2];  // of half sectors, in each rectangle
  u32 first_threads;   // those of the first rectangle
  u64 threads_each;    // of a polynomial
  bool in_rectangles;
  PolysOf<Word> out;
  PolysOf<const Word> a;
  LimbConstants<Word> limbs[LimbConstants<Word>::kPerLaunch];

  // `aligned` says that every limb of the output is aligned to a vector.
  static Automorphism of(u32 log_n, bool ntt_form, u64 g, bool aligned) {
    Automorphism kernel = {
        .log_n = log_n, .ntt_form = ntt_form, .element = g, .inverse = invert_odd(g)};
    kernel.threads_each = pow2(log_shares(log_n, kLogEach));
    if (ntt_form || !aligned || kEach == 1 || log_n < kLogEach || log_n > 28) return kernel;
    const auto& both = (kernel.rectangles = Rectangles(g, log_n)).both;
    // With few rows, the input is nearly in order.
    if (both[0].height + both[1].height < kStripHeight) return kernel;
    const auto threads = [&](int i) {
      kernel.columns[i] = Divisor(2 * divide_up(both[i].width, kSector));
      return kColumnThreads * kernel.columns[i].value() *
             low(divide_up(both[i].height, kStripHeight));
    };
    kernel.in_rectangles = true;
    kernel.first_threads = threads(0);
    kernel.threads_each = kernel.first_threads + threads(1);
    return kernel;
  }

  [[nodiscard]] u64 threads() const { return threads_each; }

  // Where the thread's half sector in one of its two rows starts, or kIdle.
  static constexpr u32 kIdle = ~0U;
  [[nodiscard]] MGPU_HD u32 half_sector(u32 thread, u32 which) const {
    const int side = thread < first_threads ? 0 : 1;
    const u32 own = thread - side * first_threads;
    const Rectangle& rectangle = rectangles.both[side];
    const u32 strip = columns[side].divide(own / kColumnThreads);
    const u32 column = own / kColumnThreads - strip * columns[side].value();
    const u32 k = strip * kStripHeight + which * kColumnThreads + own % kColumnThreads;
    const u32 gap = (rectangle.first_k + k) * low(element);
    const u32 skipped = (0 - gap) % kSector;
    if (k >= rectangle.height || skipped + column / 2 * kSector >= rectangle.width) return kIdle;
    return (gap + skipped + column * kHalf) & mask();
  }

  MGPU_HD void run(u32 row, u64 thread) const {
    if constexpr (kEach > 1) {
      if (in_rectangles) return run_in_rectangle(row, thread);
    }
    const Position at(thread, log_shares(log_n, kLogEach));
    const u64 limb = u64{row} << log_n;
    const auto index = [&](u32 k) { return low(at.index + k * threads_each) & mask(); };
    Word x[kEach];
    each<kEach>([&](u32 k) { x[k] = a.at(at.polynomial)[limb + source(index(k))]; });
    each<kEach>([&](u32 k) {
      out.at(at.polynomial)[limb + index(k)] = ntt_form ? x[k] : with_sign(row, index(k), x[k]);
    });
  }

  [[nodiscard]] MGPU_HD u32 mask() const { return low(pow2(log_n) - 1); }

  [[nodiscard]] MGPU_HD u32 source(u32 index) const {
    return ntt_form ? galois_source(index, element, log_n) : index * low(inverse) & mask();
  }

  [[nodiscard]] MGPU_HD Word with_sign(u32 row, u32 index, const Word& x) const {
    return (index * inverse >> log_n & 1) != 0 ? limbs[row].field.subtract(Word{}, x) : x;
  }

  MGPU_HD void run_in_rectangle(u32 row, u64 thread) const {
    const u64 polynomial = thread / threads_each;
    const Word* from = a.at(polynomial) + (u64{row} << log_n);
    Word* to = out.at(polynomial) + (u64{row} << log_n);
    u32 first[2];
    Vector<Word> x[2];
    each<2>([&](int k) {
      first[k] = half_sector(low(thread - polynomial * threads_each), k);
      if (first[k] == kIdle) return;
      each<kHalf>([&](int i) { x[k].words[i] = from[(first[k] + i) * low(inverse) & mask()]; });
    });
    each<2>([&](int k) {
      if (first[k] == kIdle) return;
      each<kHalf>([&](int i) { x[k].words[i] = with_sign(row, first[k] + i, x[k].words[i]); });
      store(to + first[k], x[k]);
    });
  }
};

}  // namespace mgpu::rns
