// Base conversion, rescaling and key switching, against big integers.
#include <catch2/generators/catch_generators.hpp>

#include "kernels/rns/common.hpp"
#include "tests/rns/model.hpp"

namespace mgpu::test {
namespace {

using OwnedConverter = Owned<mgpu_rns_converter, mgpu_rns_converter_destroy>;
using OwnedSwitchingKey = Owned<mgpu_rns_key, mgpu_rns_key_destroy>;
using Widths = std::vector<u32>;

struct SwitchingShape {
  Widths widths;
  u32 special_count;
  u32 digit_size;
  u32 level;
};

oracle::Poly switched(const SwitchingShape& shape, oracle::Primes primes,
                      const std::vector<oracle::Poly>& key, const oracle::Poly& a, u32 component) {
  oracle::Poly sum(a.size());
  for (u32 begin = 0; begin < shape.level; begin += shape.digit_size) {
    const auto own = primes.subspan(begin, std::min(shape.digit_size, shape.level - begin));
    oracle::Poly digit = a;
    for (oracle::Integer& x : digit) x = oracle::fast_sum(x, own, shape.digit_size > 1);
    sum = sum + digit * key[2 * (begin / shape.digit_size) + component];
  }
  const auto special = primes.last(shape.special_count);
  for (oracle::Integer& x : sum) x = (x - oracle::fast_sum(x, special, true)).over(special);
  return sum;
}

}  // namespace

TEST_CASE("A GPU's sum of products carries as 128-bit integers do", "[rns]") {
  for (u64 seed = 0; seed < 200; ++seed) {
    rns::SumByHalves sum(~u128{seed});
    u128 expected = ~u128{seed};
    for (u64 i = 0; i < 64; ++i) {
      const u64 a = seed % 2 == 0 ? ~u64{0} - seed * i : oracle::splitmix64(seed, i);
      const u64 b = seed % 4 == 0 ? ~u64{0} : oracle::splitmix64(~seed, i);
      sum.add(a, b);
      expected += u128{a} * b;
    }
    REQUIRE((sum.total() == expected));
  }
}

TEST_CASE("Base conversion gives the fast sum", "[rns]") {
  const TestContext context(each_backend(), 2);
  std::vector<Widths> bases = {{64, 63, 64}, {20, 61, 33, 50}, Widths(9, 61), Widths(33, 60)};
  for (u32 count = 1; count <= 17; ++count) bases.emplace_back(count, 60);
  // A target of 64 bits leaves no room to add a source to it.
  const std::vector<u64> to = model::primes_of({GENERATE(63U, 64U), 61, 60, 13}, 0);
  for (const Widths& widths : bases) {
    CAPTURE(widths);
    const std::vector<u64> from = model::primes_of(widths, 0);
    const u64 length = std::array<u64, 4>{1, 2, 7, 12}[widths.size() % 4];
    model::Residues input = model::draw(from, length, 3, 1);
    // These make every y_i, and so the sums, as large as can be.
    for (size_t i = 0; i < from.size(); ++i) {
      const oracle::Integer cofactor = oracle::Integer::product_of(from).over({&from[i], 1});
      input[i * length] = (0 - cofactor).mod(from[i]);
    }
    model::Residues expected(3 * to.size() * length);
    for (u64 i = 0; i < 3 * length; ++i) {
      const u64* x = &input[i / length * from.size() * length + i % length];
      const oracle::Integer sum = oracle::fast_sum(oracle::combine(x, length, from), from);
      for (size_t j = 0; j < to.size(); ++j) {
        expected[(i / length * to.size() + j) * length + i % length] = sum.mod(to[j]);
      }
    }
    OwnedConverter converter;
    REQUIRE_OK(mgpu_rns_converter_create(context, to.data(), to.size(), from.data(), from.size(),
                                         converter.out()));
    mgpu_stream* stream = context.stream(1);
    const DeviceArray<u64> a(stream, input);
    const DeviceArray<u64> out(stream, expected.size());
    REQUIRE_OK(mgpu_rns_convert(converter, stream, out.get(), a.get(), length, 3, nullptr));
    converter.reset();
    CHECK(out.download() == expected);
  }
}

TEST_CASE("A rescale rounds to the nearest integer", "[rns]") {
  const TestContext context(each_backend());
  Widths many(66, 20);
  many.push_back(21);
  const Widths widths = GENERATE_COPY(Widths{60, 40}, Widths{30, 64, 61}, Widths{64, 63, 64}, many);
  const bool ntt_form = GENERATE(false, true);
  CAPTURE(widths, ntt_form);
  const model::Ring ring(context, 2, widths);
  const auto limbs = static_cast<u32>(widths.size());
  const u64 p = ring.primes().back();
  std::vector<oracle::Poly> polys = ring.read(model::draw(ring.primes(), 4, 3, 2), limbs, false);
  polys[0] = {-1, 0, oracle::Integer::from_word(p / 2), oracle::Integer::from_word(p / 2 + 1)};
  const model::Residues input = ring.write(polys, limbs, ntt_form);
  for (oracle::Poly& poly : polys) {
    for (oracle::Integer& x : poly) x = oracle::rounded(x, {&p, 1});
  }
  const model::Residues expected = ring.write(polys, limbs - 1, ntt_form);

  mgpu_stream* stream = context.stream();
  const DeviceArray<u64> a(stream, input);
  const DeviceArray<u64> out(stream, expected.size());
  mgpu_rns_options options = {sizeof options, ntt_form ? u32{MGPU_RNS_NTT_FORM} : 0};
  REQUIRE_OK(mgpu_rns_rescale(ring.plan(), stream, out.get(), a.get(), 3, &options));
  CHECK(out.download() == expected);

  options.out_stride = limbs * ring.n();
  REQUIRE_OK(mgpu_rns_rescale(ring.plan(), stream, a.get(), a.get(), 3, &options));
  model::Residues in_place = a.download();
  for (u64 i = 3; i > 0; --i) {
    const auto end = in_place.begin() + static_cast<i64>(i * options.out_stride);
    in_place.erase(end - 4, end);
  }
  CHECK(in_place == expected);
}

TEST_CASE("Key switching equals its definition over the integers", "[rns]") {
  const TestContext context(each_backend(), 2);
  const SwitchingShape shape =
      GENERATE(SwitchingShape{{40, 41}, 1, 1, 1}, SwitchingShape{{60, 40, 60, 60}, 1, 1, 3},
               SwitchingShape{{60, 40, 30, 50, 50, 61, 61}, 2, 2, 5},
               SwitchingShape{{60, 40, 30, 50, 50, 61, 61}, 2, 2, 3},
               SwitchingShape{{50, 50, 50, 50, 45, 45, 45}, 3, 4, 4},
               SwitchingShape{Widths(19, 62), 1, 1, 18}, SwitchingShape{Widths(19, 62), 9, 9, 10});
  const bool ntt_form = GENERATE(false, true);
  const bool maximal = GENERATE(false, true);
  CAPTURE(shape.widths, shape.level, ntt_form, maximal);
  const model::Ring ring(context, shape.widths.size() > 8 ? 1 : 3, shape.widths);
  const auto count = static_cast<u32>(shape.widths.size());
  const u32 digits = (count - shape.special_count - 1) / shape.digit_size + 1;
  const auto ordinary = ring.primes().first(shape.level);
  const model::Residues words = model::draw(ring.primes(), ring.n(), 2 * digits, 3, maximal);
  const model::Residues input = model::draw(ordinary, ring.n(), 2, 4, maximal);
  const model::Residues terms = model::draw(ordinary, ring.n(), 4, 5, maximal);

  const std::vector<oracle::Poly> key_polys = ring.read(words, count, true);
  const std::vector<oracle::Poly> a_polys = ring.read(input, shape.level, ntt_form);
  std::vector<oracle::Poly> sums = ring.read(terms, shape.level, ntt_form);
  std::vector<oracle::Poly> expected;
  for (u32 i = 0; i < 4; ++i) {
    expected.push_back(switched(shape, ring.primes(), key_polys, a_polys[i / 2], i % 2));
    sums[i] = sums[i] + expected.back();
  }

  OwnedSwitchingKey key;
  REQUIRE_OK(mgpu_rns_key_create(ring.plan(), words.data(), words.size(), shape.special_count,
                                 shape.digit_size, key.out()));
  mgpu_stream* stream = context.stream(1);
  const DeviceArray<u64> a(stream, input);
  const DeviceArray<u64> b(stream, terms);
  const DeviceArray<u64> out(stream, terms.size());
  const mgpu_rns_options options = {sizeof options, ntt_form ? u32{MGPU_RNS_NTT_FORM} : 0,
                                    shape.level};
  REQUIRE_OK(mgpu_rns_switch_key(key, stream, out.get(), a.get(), nullptr, 2, &options));
  REQUIRE_OK(mgpu_rns_switch_key(key, stream, b.get(), a.get(), b.get(), 2, &options));
  key.reset();
  CHECK(out.download() == ring.write(expected, shape.level, ntt_form));
  CHECK(b.download() == ring.write(sums, shape.level, ntt_form));
}

TEST_CASE("A batch of many chunks gives what its polynomials give alone", "[rns]") {
  const TestContext context(each_backend(), 1,
                            {.memory_cap = 1 << 20, .simulation = delays(3, 50)});
  const model::Ring ring(context, 8, {50, 40, 60});
  const model::Residues words = model::draw(ring.primes(), ring.n(), 4, 1);
  OwnedSwitchingKey key;
  REQUIRE_OK(mgpu_rns_key_create(ring.plan(), words.data(), words.size(), 1, 1, key.out()));
  const bool switches = GENERATE(false, true);
  constexpr u64 kBatch = 37;
  const u64 size = 2 * ring.n();
  mgpu_stream* stream = context.stream();
  const DeviceArray<u64> a(stream, model::draw(ring.primes().first(2), ring.n(), kBatch, 2));
  const model::Residues terms = model::draw(ring.primes().first(2), ring.n(), 2 * kBatch, 3);
  const DeviceArray<u64> out(stream, terms);
  // This leaves a workspace room for only a few polynomials.
  const DeviceArray<unsigned char> ballast(stream,
                                           (1 << 20) - context.counters().bytes_held - (64 << 10));
  const mgpu_rns_options options = {.struct_size = sizeof options,
                                    .flags = MGPU_RNS_NTT_FORM,
                                    .limb_count = 2,
                                    .out_stride = 2 * size};
  const auto call = [&](u64 first, u64 count) {
    u64* to = out.get() + 2 * first * size;
    const u64* from = a.get() + first * size;
    must(switches ? mgpu_rns_switch_key(key, stream, to, from, to, count, &options)
                  : mgpu_rns_rescale(ring.plan(), stream, to, from, count, &options));
  };
  for (u64 i = 0; i < kBatch; ++i) call(i, 1);
  const model::Residues expected = out.download();
  out.upload(terms);
  call(0, kBatch);
  CHECK((out.download() == expected));
}

TEST_CASE("Converters and switching keys refuse bad arguments", "[rns]") {
  const TestContext context(each_backend());
  mgpu_stream* stream = context.stream();
  const DeviceArray<u64> memory(stream, 256);
  u64* x = memory.get();
  const u64 odd[] = {7, 7, 9};
  OwnedConverter converter;
  CHECK_REFUSED("twice", mgpu_rns_converter_create(context, odd, 1, odd, 2, converter.out()));
  CHECK_REFUSED("has 9", mgpu_rns_converter_create(context, odd, 3, odd, 1, converter.out()));
  CHECK_REFUSED("from_count is 0",
                mgpu_rns_converter_create(context, odd, 1, odd, 0, converter.out()));
  REQUIRE_OK(mgpu_rns_converter_create(context, odd, 2, odd, 1, converter.out()));
  mgpu_rns_options options = {sizeof options, MGPU_RNS_NTT_FORM};
  CHECK_REFUSED("only strides", mgpu_rns_convert(converter, stream, x, x + 64, 8, 1, &options));
  CHECK_REFUSED("in place", mgpu_rns_convert(converter, stream, x, x + 15, 8, 1, nullptr));

  const model::Ring ring(context, 3, {40, 40, 41});
  model::Residues words = model::draw(ring.primes(), 8, 4, 1);
  OwnedSwitchingKey key;
  const auto create = [&](const model::Ring& in, u64 size, u32 special_count) {
    return mgpu_rns_key_create(in.plan(), words.data(), size, special_count, 0, key.out());
  };
  CHECK_REFUSED("word_count is 95", create(ring, 95, 1));
  CHECK_REFUSED("special_count is 3", create(ring, 96, 3));
  CHECK_REFUSED("at most 62 bits", create({context, 3, {40, 40, 63}}, 96, 1));
  CHECK_REFUSED("at most 128", create({context, 1, Widths(129, 30)}, 96, 1));
  CHECK_REFUSED("other parameters", create({context, 3, {39, 39, 41}}, 96, 1));
  REQUIRE_OK(create(ring, 96, 1));
  options.limb_count = 3;
  CHECK_REFUSED("limb_count 3", mgpu_rns_switch_key(key, stream, x, x + 64, nullptr, 1, &options));
  CHECK_REFUSED("16 bytes", mgpu_rns_switch_key(key, stream, x, x + 65, nullptr, 1, nullptr));
  CHECK_REFUSED("in place", mgpu_rns_switch_key(key, stream, x, x + 16, nullptr, 1, nullptr));
}

}  // namespace mgpu::test
