// The arithmetic of src/math, against the reference's.
#include <catch2/catch_test_macros.hpp>
#include <random>

#include "base/bits.hpp"
#include "math/butterfly/quarters.hpp"
#include "math/butterfly/split60.hpp"
#include "math/goldilocks.hpp"
#include "math/primes.hpp"
#include "math/residues.hpp"
#include "math/split_product.hpp"
#include "tests/ntt/scenario.hpp"

namespace mgpu::test {
namespace {

using oracle::Modulus;
using oracle::Number;
using oracle::Polynomial;

template <class Word>
Number number(const Word& x) {
  return std::bit_cast<Number>(widen(x));
}

template <class Field>
void check_field(const Number& q) {
  using Word = typename Field::Word;
  const auto word = [](const Number& x) { return narrow<Word>(std::bit_cast<Uint256>(x)); };
  const Field field(word(q));
  const Modulus m(q);
  const Number radix = m.power({2}, {8 * sizeof(Word)});
  std::mt19937_64 random(q[0]);
  Polynomial values = {
      {}, {1}, m.negate({1}), m.negate({2}), m.inverse({2}), radix, m.negate(radix)};
  while (values.size() < 12) values.push_back(m.reduce({random(), random(), random(), random()}));
  const Word all_ones = word({~u64{0}, ~u64{0}, ~u64{0}, ~u64{0}});

  u32 wrong = 0;
  for (const Number& b : values) {
    const Word factor = field.to_form(word(b));
    wrong += number(factor) != m.multiply(b, radix);
    wrong += number(field.multiply(all_ones, factor)) != m.multiply(m.reduce(number(all_ones)), b);
    for (const Number& a : values) {
      wrong += number(field.add(word(a), word(b))) != m.add(a, b);
      wrong += number(field.subtract(word(a), word(b))) != m.add(a, m.negate(b));
      wrong += number(field.multiply(word(a), factor)) != m.multiply(a, b);
      if constexpr (requires { field.multiply_by_halves(factor, factor); }) {
        wrong += number(field.multiply_by_halves(word(a), factor)) != m.multiply(a, b);
        if (PlainProduct::suits(word(q)))
          wrong +=
              number(PlainProduct(field).multiply(field, word(a), word(b))) != m.multiply(a, b);
        wrong += field.multiply_by_halves(all_ones, factor) != field.multiply(all_ones, factor);
      }
    }
    Number lazy = b;
    for (int i = 0; i < 3 && !oracle::add_to(lazy, q) && number(word(lazy)) == lazy; ++i) {
      wrong += number(field.reduce_lazy(word(lazy))) != b;
    }
  }
  CAPTURE(q);
  CHECK(wrong == 0);
}

u64 order_of(u64 x, u64 q) {
  u64 order = 1;
  for (u64 power = x; power != 1; power = power * x % q) ++order;
  return order;
}

}  // namespace

TEST_CASE("Field arithmetic is exact at the edges of every width", "[math]") {
  for (const auto& prime : scenario::edge_primes(4, 1)) check_field<Montgomery<u32>>(prime.q);
  for (const auto& prime : scenario::edge_primes(8, 1)) check_field<Montgomery<u64>>(prime.q);
  for (const auto& prime : scenario::edge_primes(32, 1)) check_field<Montgomery<Uint256>>(prime.q);
  check_field<Goldilocks>({Goldilocks::kModulus});
}

TEST_CASE("Quarters are joined at both ends of their range", "[math]") {
  for (const auto& prime : scenario::edge_primes(32, 1)) {
    const auto q = std::bit_cast<Uint256>(prime.q);
    if (!Quarter::suits(q)) continue;
    const Montgomery<Uint256> field(q);
    const Modulus m(prime.q);
    const i32 most = static_cast<i32>(digit(q, 7) >> 15) - 2;  // times 2^256, within 2^17 * q
    for (const Uint256& bottoms : {widen(0), q, q - 1, widen(0) - 1}) {
      for (const i32 top : {-most, 0, 3 * most}) {
        for (const i32 inner : {-(1 << 19), 0, 1 << 19}) {
          Number expected = m.reduce(number(bottoms));
          Vector<u32> tops{};
          for (u64 t = 0; t < 4; ++t) {
            const i32 overflow = t < 3 ? inner : top;
            const Number size =
                m.multiply({static_cast<u64>(std::abs(overflow))}, m.power({2}, {64 * t + 64}));
            expected = m.add(expected, overflow < 0 ? m.negate(size) : size);
            tops.words[t] = Quarter::kBias + overflow;
          }
          CAPTURE(q, bottoms, top, inner);
          REQUIRE(number(field.reduce_rarely(QuarterJoiner(q).join(bottoms, tops))) == expected);
        }
      }
    }
  }
}

TEST_CASE("Products by halves carry correctly", "[math]") {
  constexpr u64 kEdges[] = {0,
                            1,
                            0xffffffff,
                            0x100000000,
                            0xffffffff00000000,
                            0xfffffffe00000001,
                            0x9e3779b97f4a7c15,
                            ~u64{0}};
  for (const u64 a : kEdges) {
    for (const u64 b : kEdges) {
      const Product128 product = multiply_by_halves(a, b);
      CHECK(product.lo == a * b);
      CHECK(product.hi == static_cast<u64>(u128{a} * b >> 64));
      CHECK(multiply_add_wide(low(a), high(b), b) == u64{low(a)} * high(b) + b);
    }
  }
}

TEST_CASE("Split products and reductions keep their bounds where halves are extreme", "[math]") {
  std::mt19937_64 random(1);
  std::vector<u64> moduli = {(Split60::kMaxModulus - 1) | 1};
  for (u32 bits = 2; bits <= 60; ++bits) {
    for (const u64 low_half : {u64{1}, pow2(31) - 1, pow2(31) + 1, pow2(32) - 1})
      moduli.push_back((pow2(bits - 1) | random() << 32 | low_half) % pow2(bits));
  }
  for (const u64 q : moduli) {
    const Split60 math(q);
    const auto residue = [&](u64 x) { return (x + 7 * q) % q; };
    const u64 most = 7 * q - 1;
    std::vector<u64> values = {0, 1, q, most, random() % most};
    for (const u64 low_half : {pow2(31) - 1, pow2(31)})
      values.push_back(((most - pow2(32)) >> 32 << 32 | low_half) % most);
    std::vector<u64> twiddles = {0, 1, q / 2, q / 2 + 1, q - 1};
    for (int i = 0; i < 40; ++i) twiddles.push_back(random() % q);
    u32 wrong = 0;
    for (u64 i = 0; i < 2 * values.size(); ++i) {
      const Split60::Value x = {i % 2 == 0 ? values[i / 2] : 0 - values[i / 2],
                                Split60::kForwardBound};
      wrong += !math.holds(math.settle(x)) || math.canonical(x) != residue(x.word);
      for (const u64 w : twiddles) {
        const Split60::Value product = math.times(x, math.twiddle(w));
        wrong += !math.holds(product) || math.canonical(product) != u128{residue(x.word)} * w % q;
      }
    }
    CAPTURE(q);
    CHECK(wrong == 0);
  }
}

TEST_CASE("A Divisor divides every number below 2^31", "[math]") {
  constexpr u32 kMost = (1U << 31) - 1;
  for (const u32 d : {1U, 2U, 3U, 7U, 24U, 641U, 65535U, 65537U, (1U << 30) + 1, kMost}) {
    for (const u32 x : {0U, d - 1, d, kMost / d * d - 1, kMost / d * d, kMost}) {
      CHECK(Divisor(d).divide(x) == x / d);
    }
  }
}

TEST_CASE("Bits reverse at every width", "[math]") {
  for (u32 bits = 0; bits <= 32; ++bits) {
    CHECK(reverse_bits(0, bits) == 0);
    for (u32 i = 0; i < bits; ++i) REQUIRE(reverse_bits(1U << i, bits) == 1U << (bits - 1 - i));
  }
}

TEST_CASE("Primes and roots are those that a plain search finds", "[math]") {
  for (u64 n = 0; n < 600; ++n) {
    CAPTURE(n);
    bool prime = n >= 2;
    for (u64 d = 2; d * d <= n; ++d) prime = prime && n % d != 0;
    REQUIRE(mgpu::is_prime(n) == prime);
    REQUIRE(oracle::is_prime(n) == prime);
    if (!prime || n == 2) continue;
    const auto least_of_order = [&](u64 order) {
      u64 x = 1;
      while (order_of(x, n) != order) ++x;
      return x;
    };
    REQUIRE(smallest_primitive_root(n) == least_of_order(n - 1));
    for (u32 log = 0; (n - 1) % pow2(log) == 0; ++log) {
      REQUIRE(smallest_root(widen(n), log) == widen(least_of_order(pow2(log))));
    }
  }
}

TEST_CASE("Strong pseudoprimes and squares are not taken for primes", "[math]") {
  for (const u64 n : std::initializer_list<u64>{
           2047, 3215031751, 341550071728321, 3825123056546413051, u64{4294967291} * 4294967291}) {
    CHECK_FALSE(mgpu::is_prime(n));
  }
  // It passes the strong test to every prime base up to 41.
  CHECK_FALSE(mgpu::is_prime(Uint256{{0x51adc5b22410a5fd, 0x2be69}}));
  for (const auto& prime : scenario::edge_primes(32, 1)) {
    CHECK(mgpu::is_prime(std::bit_cast<Uint256>(prime.q)));
  }
}

}  // namespace mgpu::test
