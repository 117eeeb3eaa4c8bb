// The steps of key switching, and the small operations around them.
#include <catch2/generators/catch_generators.hpp>

#include "tests/rns/model.hpp"

namespace mgpu::test {
namespace {

using model::Residues;
using oracle::Integer;
using oracle::Poly;

}  // namespace

TEST_CASE("The steps of a rotation equal their definitions, and compose to the one call", "[rns]") {
  const TestContext context(each_backend());
  mgpu_stream* stream = context.stream();
  const bool ntt_form = GENERATE(false, true);
  constexpr u64 kElement = 11;
  const model::Ring ring(context, 3, {50, 40, 60, 62, 61});
  const Residues words = model::draw(ring.primes(), 8, 4, 1);
  const mgpu_key_config config = {sizeof config, 0, MGPU_CONVENTION_OPENFHE, 0, 2, 2, kElement};
  Owned<mgpu_rns_key, mgpu_rns_key_destroy> key;
  REQUIRE_OK(mgpu_rns_key_import(ring.plan(), words.data(), words.size(), &config, key.out()));
  const std::vector<Poly> key_polys = ring.read(words, 5, true);
  const Residues input = model::draw(ring.primes().first(3), 8, 2, 2);
  const Residues terms = model::draw(ring.primes(), 8, 2, 3);
  const Residues before = model::draw(ring.primes(), 8, 4, 4);

  std::vector<Poly> digits;
  std::vector<Poly> sums = ring.read(before, 5, true);
  std::vector<Poly> switched;
  const auto down = [&](Poly u) {
    for (Integer& x : u)
      x = (x - oracle::fast_sum(x, ring.primes().last(2))).over(ring.primes().last(2));
    return u;
  };
  for (u64 item = 0; item < 2; ++item) {
    for (const oracle::Primes own : {ring.primes().first(2), ring.primes().subspan(2, 1)}) {
      for (Integer& x : digits.emplace_back(ring.read(input, 3, ntt_form)[item]))
        x = oracle::fast_sum(x, own);
    }
    for (u64 c = 0; c < 2; ++c) {
      const Poly u = digits[2 * item] * key_polys[c] + digits[2 * item + 1] * key_polys[2 + c];
      const Poly term = c == 0 ? ring.read(terms, 5, true)[item] : Poly(8);
      sums[2 * item + c] = sums[2 * item + c] + substitute(u + term, kElement);
      switched.push_back(substitute(down(u), kElement));
    }
  }

  mgpu_rns_options options = {sizeof options, ntt_form ? u32{MGPU_RNS_NTT_FORM} : 0};
  const DeviceArray<u64> a(stream, input);
  const DeviceArray<u64> raised(stream, before.size());
  const DeviceArray<u64> out(stream, 2 * input.size());
  REQUIRE_OK(mgpu_rns_mod_up(key, stream, raised.get(), a.get(), 2, &options));
  CHECK(raised.download() == ring.write(digits, 5, true));
  REQUIRE_OK(mgpu_rns_switch_key(key, stream, out.get(), a.get(), nullptr, 2, &options));
  CHECK(out.download() == ring.write(switched, 3, ntt_form));

  const DeviceArray<u64> b(stream, terms);
  const DeviceArray<u64> extended(stream, before);
  const mgpu_rns_options adding = {sizeof adding, MGPU_RNS_ACCUMULATE};
  REQUIRE_OK(
      mgpu_rns_inner_product(key, stream, extended.get(), raised.get(), b.get(), 2, &adding));
  CHECK(extended.download() == ring.write(sums, 5, true));
  extended.upload(ring.write(sums, 5, ntt_form));
  REQUIRE_OK(mgpu_rns_mod_down(key, stream, out.get(), extended.get(), 4, &options));
  for (Poly& sum : sums) sum = down(sum);
  CHECK(out.download() == ring.write(sums, 3, ntt_form));

  CHECK_REFUSED("in place", mgpu_rns_mod_down(key, stream, raised.get(), raised.get(), 1, nullptr));
  CHECK_REFUSED("overlaps b",
                mgpu_rns_inner_product(key, stream, b.get(), raised.get(), b.get(), 1, nullptr));
  CHECK_REFUSED("unknown bits", mgpu_rns_mod_up(key, stream, raised.get(), a.get(), 1, &adding));
  CHECK_REFUSED("allocation ends", mgpu_rns_mod_up(key, stream, out.get(), a.get(), 2, nullptr));
}

TEST_CASE("A raise takes each coefficient to the integer nearest to 0", "[rns]") {
  const TestContext context(each_backend());
  const bool ntt_form = GENERATE(false, true);
  const u32 convention = GENERATE(0, 1, 2);
  const model::Ring ring(context, 2, {GENERATE(30U, 64U), 20, 63});
  const Integer half = Integer::from_word(ring.primes()[0] / 2);
  std::vector<Poly> polys = {{half, 0, -1, 1}, {Integer() - half, half - 1, 5, half}};
  const DeviceArray<u64> a(context.stream(), ring.write(polys, 1, ntt_form));
  if (convention == MGPU_CONVENTION_LATTIGO) polys[0][0] = polys[1][3] = Integer(-1) - half;
  const DeviceArray<u64> out(context.stream(), 3 * a.size());
  const mgpu_rns_options options = {sizeof options, ntt_form ? u32{MGPU_RNS_NTT_FORM} : 0};
  const auto raise = [&](u64* to, u32 how) {
    return mgpu_rns_mod_raise(ring.plan(), context.stream(), to, a.get(), how, 2, &options);
  };
  REQUIRE_OK(raise(out.get(), convention));
  CHECK(out.download() == ring.write(polys, 3, ntt_form));
  CHECK_REFUSED("convention is 3", raise(out.get(), 3));
}

TEST_CASE("A scalar is added to each evaluation, or to the first coefficient", "[rns]") {
  const TestContext context(each_backend());
  const u32 flags = GENERATE(0, MGPU_RNS_NTT_FORM, MGPU_RNS_MONTGOMERY);
  const model::Ring ring(context, GENERATE(0, 1, 4), {64, 30});
  Residues words = model::draw(ring.primes(), ring.n(), 2, 1);
  const DeviceArray<u64> a(context.stream(), words);
  const u64 scalars[] = {ring.primes()[0] - 1, 12345};
  const mgpu_rns_options options = {sizeof options, flags};
  REQUIRE_OK(
      mgpu_rns_add_scalar(ring.plan(), context.stream(), a.get(), a.get(), scalars, 2, &options));
  for (u64 i = 0; i < words.size(); i += flags == MGPU_RNS_NTT_FORM ? 1 : ring.n()) {
    const u64 q = ring.primes()[i / ring.n() % 2];
    const u128 scalar = u128{scalars[i / ring.n() % 2]} << (flags == MGPU_RNS_MONTGOMERY ? 64 : 0);
    words[i] = (scalar % q + words[i]) % q;
  }
  CHECK(a.download() == words);
}

TEST_CASE("A sum of products equals its definition", "[rns]") {
  const TestContext context(each_backend());
  mgpu_stream* stream = context.stream();
  const u32 count = GENERATE(1, 19);
  const bool by_scalars = GENERATE(false, true);
  const u32 flags = GENERATE(0, MGPU_RNS_ACCUMULATE | MGPU_RNS_BROADCAST, MGPU_RNS_MONTGOMERY);
  const auto widths =
      GENERATE(std::vector<u32>(41, 62), std::vector<u32>{64, 20}, std::vector<u32>{63});
  const model::Ring ring(context, 1, widths);
  const u64 size = 2 * widths.size();
  const bool maximal = flags == 0;

  // Term i has i words to spare after each of its 2 polynomials.
  const Residues scalars = model::draw(ring.primes(), 1, count, 1, maximal);
  std::vector<DeviceArray<u64>> arrays;
  std::vector<const u64*> a;
  std::vector<const u64*> b;
  std::vector<u64> strides;
  Residues expected = model::draw(ring.primes(), 2, 2, 2);
  const DeviceArray<u64> out(stream, expected);
  if ((flags & MGPU_RNS_ACCUMULATE) == 0) std::ranges::fill(expected, 0);
  for (u64 i = 0; i < count; ++i) {
    const Residues x = model::draw(ring.primes(), 2, 2 * (i + 1), 3 + i, maximal);
    Residues y = model::draw(ring.primes(), 2, 2, 30 + i, maximal);
    strides.push_back((i + 1) * size);
    for (u64 at = 0; at < 2 * size; ++at) {
      const u64 q = ring.primes()[at % size / 2];
      const u64 factor = by_scalars ? scalars[(i * size + at % size) / 2]
                                    : y[(flags & MGPU_RNS_BROADCAST) != 0 ? at % size : at];
      expected[at] = (u128{x[at / size * strides[i] + at % size]} * factor + expected[at]) % q;
      if (flags == MGPU_RNS_MONTGOMERY) y[at] = (u128{y[at]} << 64) % q;
    }
    a.push_back(arrays.emplace_back(stream, x).get());
    b.push_back(arrays.emplace_back(stream, y).get());
  }
  mgpu_rns_terms terms = {sizeof terms,
                          count,
                          a.data(),
                          strides.data(),
                          by_scalars ? nullptr : b.data(),
                          by_scalars ? scalars.data() : nullptr};
  const mgpu_rns_options options = {sizeof options, flags};
  const auto sum = [&] {
    return mgpu_rns_sum_of_products(ring.plan(), stream, out.get(), &terms, 2, &options);
  };
  REQUIRE_OK(sum());
  if (count > 1) {
    a[1] = out.get();
    strides[1] = 0;
    CHECK_REFUSED("out overlaps a[1]", sum());
  }
  terms.b = nullptr;
  terms.scalars = nullptr;
  CHECK_REFUSED("either b or scalars", sum());
  terms.count = 0;
  CHECK_REFUSED("count is 0", sum());
  CHECK(out.download() == expected);
}

}  // namespace mgpu::test
