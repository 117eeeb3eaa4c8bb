// BFV and CKKS against big integers.
#include <catch2/generators/catch_generators.hpp>

#include "tests/fhe/party.hpp"

namespace mgpu::test {
namespace {

using oracle::Integer;
using oracle::Poly;

// The worst cases that docs/fhe.md states, for a largest error of 21.
struct NoiseBounds {
  NoiseBounds(const Party& party, const FheShape& shape, u32 level) {
    const auto n = static_cast<double>(party.ring.n());
    const oracle::Primes primes = party.ring.primes();
    const double special = Integer::product_of(primes.last(shape.special_count)).magnitude();
    const double division = shape.special_count * (n + 1) / 2;
    const u32 size = shape.digit_size != 0 ? shape.digit_size : shape.special_count;
    fresh = 21 * (2 * n + 1) / special + division;
    rescale = (n + 1) / 2;
    switching = division;
    for (u32 begin = 0; begin < level; begin += size) {
      const auto digit = primes.subspan(begin, std::min(size, level - begin));
      switching += 21 * n * size * Integer::product_of(digit).magnitude() / special;
    }
  }

  double fresh;
  double rescale;
  double switching;
};

// A coefficient as the product of Bajard, Eynard, Hasan and Zucca lifts it.
Integer behz_lift(const Integer& x, oracle::Primes primes) {
  const u64 radix = u64{1} << 32;
  const Integer modulus = Integer::product_of(primes);
  const Integer y = oracle::fast_sum(Integer::from_word(radix) * x, primes);
  u32 inverse = 1;  // by Euler's theorem
  for (u32 i = 0, square = modulus.mod(radix); i < 31; ++i, square *= square) inverse *= square;
  const auto v = static_cast<i32>(0 - inverse * static_cast<u32>(y.mod(radix)));
  return (y + Integer(v) * modulus).over({&radix, 1});
}

std::vector<Poly> behz_products(std::vector<Poly> a, std::vector<Poly> b, oracle::Primes primes,
                                u64 t) {
  std::vector<Poly> products;
  for (size_t i = 0; i < a.size(); ++i) {
    for (Integer& x : a[i]) x = behz_lift(x, primes);
    for (Integer& x : b[i]) x = behz_lift(x, primes);
    if (i % 2 == 0) continue;
    products.insert(products.end(),
                    {a[i - 1] * b[i - 1], a[i - 1] * b[i] + a[i] * b[i - 1], a[i] * b[i]});
  }
  for (Poly& product : products) {
    product = product * Integer::from_word(t);
    for (Integer& x : product) x = (x - oracle::fast_sum(x, primes)).over(primes);
  }
  return products;
}

Poly poly_of(const model::Residues& words, u64 index, u64 n) {
  Poly poly;
  for (u64 i = 0; i < n; ++i) poly.push_back(Integer::from_word(words[index * n + i]));
  return poly;
}

model::Residues modulo(const std::vector<Poly>& polys, u64 t) {
  model::Residues words;
  for (const Poly& poly : polys) {
    for (const Integer& x : poly) words.push_back(x.mod(t));
  }
  return words;
}

}  // namespace

TEST_CASE("CKKS stays within its noise bounds", "[fhe]") {
  const TestContext context(each_backend(), 2);
  const FheShape shape = GENERATE(FheShape{4, {60, 40, 40, 60}}, FheShape{1, {50, 30, 62}},
                                  FheShape{4, {60, 45, 45, 45, 45, 60, 60}, 2},
                                  FheShape{3, std::vector<u32>(12, 60), 3},
                                  FheShape{3, {50, 30, 30, 30, 60, 60}, 2, 0, 3});
  const Party party(context, shape);
  const u32 level = party.top_level - GENERATE(0, 1);
  CAPTURE(shape.widths, level);
  const oracle::Primes primes = party.ring.primes().first(level);
  const NoiseBounds bounds(party, shape, level);
  const auto distance = [&](const Poly& a, const Poly& b) { return centred(a - b, primes).norm(); };

  const HostBatch plaintexts = party.plaintexts(2, level, 1);
  const HostBatch a = party.encrypt(plaintexts, level);
  const HostBatch b = party.encrypt(party.plaintexts(2, level, 2), level);
  const HostBatch triples = party.multiply(a, b, nullptr);
  const HostBatch products = party.multiply(a, b, party.relinearization_key);
  const std::vector<Poly> of_a = party.phases(a);
  const std::vector<Poly> of_b = party.phases(b);
  const std::vector<Poly> of_triples = party.phases(triples);
  const std::vector<Poly> of_products = party.phases(products);
  const std::vector<Poly> of_rotations = party.phases(party.rotate(a));
  for (u32 i = 0; i < 2; ++i) {
    CHECK(distance(of_a[i], party.read(plaintexts)[i]) <= bounds.fresh);
    CHECK(distance(of_triples[i], of_a[i] * of_b[i]) == 0);
    CHECK(distance(of_products[i], of_a[i] * of_b[i]) <= bounds.switching);
    CHECK(distance(of_rotations[i], substitute(of_a[i], Party::kGaloisElement)) <=
          bounds.switching);
  }
  CHECK(party.relinearize(triples).words == products.words);
  CHECK(party.decrypt(a).words == party.ring.write(of_a, level, true));
  CHECK(party.decrypt(triples).words == party.ring.write(of_triples, level, true));
  if (level == 1) return;

  const HostBatch rescaled = party.multiply(a, b, party.relinearization_key, MGPU_FHE_RESCALE);
  std::vector<Poly> rounded = party.read(products);
  for (Poly& poly : rounded) {
    for (Integer& x : poly) x = oracle::rounded(x, primes.last(1));
  }
  CHECK(rescaled.words == party.ring.write(rounded, level - 1, true));
  const Integer last = Integer::product_of(primes.last(1));
  CHECK(distance(party.phases(rescaled)[1] * last, of_a[1] * of_b[1]) <=
        bounds.switching + bounds.rescale * last.magnitude());
}

TEST_CASE("BFV's product equals its definition, bit for bit", "[fhe]") {
  const TestContext context(each_backend());
  const FheShape shape = GENERATE(FheShape{3, {30, 31}, 1, 2}, FheShape{4, {36, 36, 37}, 1, 65537},
                                  FheShape{2, {60, 20, 61, 60}, 1, (u64{1} << 60) - 1},
                                  FheShape{1, std::vector<u32>(19, 61), 1, 256});
  const Party party(context, shape);
  for (const u32 level : {party.top_level, (party.top_level + 1) / 2}) {
    CAPTURE(shape.widths, level);
    const oracle::Primes primes = party.ring.primes().first(level);
    HostBatch a = party.drawn(3, 2, level, 1);
    HostBatch b = party.drawn(3, 2, level, 2);
    // The largest product that there is.
    const u64 two = 2;
    const Poly half(party.ring.n(), Integer::product_of(primes).over({&two, 1}));
    std::ranges::copy(party.ring.write({half, half}, level, false), a.words.begin());
    std::ranges::copy(party.ring.write({half, half}, level, false), b.words.begin());
    const std::vector<Poly> expected = behz_products(party.read(a), party.read(b), primes, party.t);
    CHECK(party.multiply(a, b, nullptr).words == party.ring.write(expected, level, false));

    std::vector<Poly> plain = party.phases(party.drawn(3, 3, level, 3));
    for (Poly& poly : plain) {
      for (Integer& x : poly) x = oracle::rounded(Integer::from_word(party.t) * x, primes);
    }
    CHECK(party.decrypt(party.drawn(3, 3, level, 3)).words == modulo(plain, party.t));
  }
}

TEST_CASE("BFV encrypts, multiplies and rotates", "[fhe]") {
  const TestContext context(each_backend(), 2);
  const FheShape shape =
      GENERATE(FheShape{5, {40, 40, 40, 41}, 1, 65537}, FheShape{3, {50, 50, 50, 55, 55}, 2, 1024},
               FheShape{3, {20, 60, 60, 60, 61}, 1, (u64{1} << 59) + 2});
  const Party party(context, shape);
  const u32 level = party.top_level - GENERATE(0, 1);
  CAPTURE(shape.widths, level);
  const u64 n = party.ring.n();
  const u64 t = party.t;
  const HostBatch x = party.plaintexts(2, level, 1);
  const HostBatch y = party.plaintexts(2, level, 2);
  x.words[0] = t - 1;
  const HostBatch a = party.encrypt(x, level);
  const HostBatch b = party.encrypt(y, level);

  const oracle::Primes primes = party.ring.primes().first(level);
  Poly scaled = poly_of(x.words, 0, n) * Integer::product_of(primes);
  for (Integer& m : scaled) m = oracle::rounded(m, {&t, 1});
  CHECK(centred(party.phases(a)[0] - scaled, primes).norm() <=
        NoiseBounds(party, shape, level).fresh);
  CHECK(party.decrypt(a).words == x.words);

  std::vector<Poly> products;
  std::vector<Poly> rotations;
  for (u64 i = 0; i < 2; ++i) {
    products.push_back(poly_of(x.words, i, n) * poly_of(y.words, i, n));
    rotations.push_back(substitute(poly_of(x.words, i, n), Party::kGaloisElement));
  }
  const HostBatch product = party.multiply(a, b, party.relinearization_key);
  CHECK(party.decrypt(product).words == modulo(products, t));
  CHECK(party.relinearize(party.multiply(a, b, nullptr)).words == product.words);
  CHECK(party.decrypt(party.rotate(a)).words == modulo(rotations, t));
}

}  // namespace mgpu::test
