// Random polynomials. A thread makes one block of ChaCha20, and no draw is ever rejected, so a
// coefficient depends only on its key, nonce and position.
#pragma once

#include "kernels/rns/common.hpp"
#include "math/chacha20.hpp"

namespace mgpu::rns {

using Small = std::int8_t;

// The first word of a nonce: each polynomial of a serial number has its own.
enum class Purpose : u32 { kTernary, kUniform, kError, kSecondError };

inline constexpr int kErrorBits = 21;

// -1, 0 or 1, each within 2^-64 of a third of the time.
MGPU_HD Small ternary_from(u64 draw) { return static_cast<Small>(multiply_high(draw, u64{3}) - 1); }

// Centred binomial, with variance kErrorBits / 2.
MGPU_HD Small error_from(u64 draw) {
  constexpr u32 kMask = (1U << kErrorBits) - 1;
  return static_cast<Small>(count_ones(low(draw) & kMask) - count_ones(high(draw) & kMask));
}

// Polynomial p has the serial number first_serial + p.
struct SampleSmall {
  Grid grid;
  u32 log_n;
  Purpose purpose;
  const ChaChaKey* key;
  u64 first_serial;
  PolysOf<Small> out;

  [[nodiscard]] MGPU_HD u32 log_threads() const { return log_shares(log_n, 3); }

  MGPU_HD void run(u32 /*row*/, u64 thread) const {
    const Position at(thread, log_threads());
    const ChaChaBlock block(*key, low(at.index), static_cast<u32>(purpose),
                            first_serial + at.polynomial);
    Small* to = out.at(at.polynomial) + at.index * ChaChaBlock::kDraws;
    MGPU_UNROLL
    for (u32 i = 0; i < ChaChaBlock::kDraws; ++i) {
      if (i >= pow2(log_n)) break;
      to[i] =
          purpose == Purpose::kTernary ? ternary_from(block.draw(i)) : error_from(block.draw(i));
    }
  }
};

// 128 bits modulo each row's prime, which is within 2^-67 of uniform.
struct SampleUniform {
  static constexpr u32 kEach = ChaChaBlock::kDraws / 2;

  Grid grid;
  u32 log_n;
  LimbMap map;
  const Prime* primes;
  const ChaChaKey* key;
  u64 first_serial;
  Polys out;

  [[nodiscard]] MGPU_HD u32 log_threads() const { return log_shares(log_n, 2); }

  MGPU_HD void run(u32 row, u64 thread) const {
    const Position at(thread, log_threads());
    const ChaChaBlock block(*key, (row << log_threads()) + low(at.index),
                            static_cast<u32>(Purpose::kUniform), first_serial + at.polynomial);
    const Prime prime = load_constant(primes + map.prime(row));
    u64* to = out.at(at.polynomial) + (u64{row} << log_n) + at.index * kEach;
    MGPU_UNROLL
    for (u32 i = 0; i < kEach; ++i) {
      if (i >= pow2(log_n)) break;
      to[i] = prime.field.add(prime.field.multiply(block.draw(2 * i), prime.one),
                              prime.field.to_form(block.draw(2 * i + 1)));
    }
  }
};

// Writes the residues of small coefficients, or adds them, times Prime::over_special, to `out`. A
// row is a limb, and a thread takes a vector.
struct Spread {
  Grid grid;
  u32 log_n;
  u32 first_limb;
  LimbMap map;
  bool add_divided;
  const Prime* primes;
  Polys out;
  PolysOf<const Small> in;

  MGPU_HD void run(u32 row, u64 thread) const {
    const Position at(thread, log_n - 1);
    u64* to = out.at(at.polynomial) + (u64{row} << log_n) + 2 * at.index;
    Pair x = add_divided ? load<Pair>(to) : Pair{};
    const Prime prime = load_constant(primes + map.prime(first_limb + row));
    MGPU_UNROLL
    for (int k = 0; k < 2; ++k) {
      const Small value = in.at(at.polynomial)[2 * at.index + k];
      const u64 size = prime.field.multiply(static_cast<u32>(value < 0 ? -value : value),
                                            add_divided ? prime.over_special : prime.one);
      x.words[k] =
          value < 0 ? prime.field.subtract(x.words[k], size) : prime.field.add(x.words[k], size);
    }
    store_whole(to, x);
  }
};

}  // namespace mgpu::rns
