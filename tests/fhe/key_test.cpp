// Keys of every convention, form and level, and the parameters that users bring.
#include <catch2/generators/catch_generators.hpp>

#include "tests/fhe/party.hpp"

namespace mgpu::test {
namespace {

using oracle::Integer;
using oracle::Poly;

// Far below the moduli of these tests, and above their noise.
constexpr double kNoise = 1 << 16;

double distance(const Party& party, u32 level, const Poly& a, const Poly& b) {
  return centred(a - b, party.ring.primes().first(level)).norm();
}

model::Residues in_montgomery_form(model::Residues words, const model::Ring& ring) {
  for (u64 i = 0; i < words.size(); ++i)
    words[i] = (u128{words[i]} << 64) % ring.primes()[i / ring.n() % ring.primes().size()];
  return words;
}

}  // namespace

TEST_CASE("A key of any convention, form and level does what its kind says", "[fhe]") {
  const TestContext context(each_backend(), 2);
  const FheShape shape = {4, {50, 40, 40, 40, 40, 62, 62}, 2, GENERATE(u64{0}, u64{257})};
  mgpu_key_config config = GENERATE(mgpu_key_config{}, mgpu_key_config{.limb_count = 3},
                                    mgpu_key_config{.limb_count = 1, .special_count = 1},
                                    mgpu_key_config{.flags = MGPU_RNS_MONTGOMERY, .digit_size = 1});
  config.convention = GENERATE(0, 1, 2);
  const u32 level = config.limb_count != 0 ? config.limb_count : 4;
  CAPTURE(shape.plain_modulus, config.convention, config.special_count, level);
  const Party party(context, shape);
  const HostBatch a = party.drawn(3, 2, level, 1);
  const HostBatch triples = party.drawn(1, 3, level, 2);
  const HostBatch pair = party.blank(1, 2, level);
  REQUIRE_OK(mgpu_fhe_relinearize(party.fhe, party.make_key(MGPU_KEY_RELINEARIZATION, config),
                                  nullptr, pair, triples));
  CHECK(distance(party, level, party.phases(pair)[0], party.phases(triples)[0]) < kNoise);

  // The other's ciphertexts come to be under this party's secret.
  const Party other(context, shape, 2);
  OwnedFheKey old_secret;
  REQUIRE_OK(mgpu_fhe_key_create(party.fhe, other.secret_key.words.data(),
                                 other.secret_key.words.size(), MGPU_KEY_SECRET, 0,
                                 old_secret.out()));
  const HostBatch taken = party.blank(3, 2, level);
  REQUIRE_OK(mgpu_fhe_switch_secret(
      party.fhe, party.make_key(MGPU_KEY_NEW_SECRET, config, old_secret), nullptr, taken, a));
  CHECK(distance(party, level, party.phases(taken)[2], other.phases(a)[2]) < kNoise);

  config.galois_element = 11;
  const Party::Key key = party.make_key(MGPU_KEY_GALOIS, config);
  const Party::Key both = party.make_key(MGPU_KEY_GALOIS, config, old_secret);
  const std::vector<HostBatch> hoisted = party.rotate_many(a, {key, both});
  const HostBatch rotated = party.rotate(a, key);
  for (const HostBatch* result : {&rotated, hoisted.data()})
    CHECK(distance(party, level, party.phases(*result)[2], substitute(party.phases(a)[2], 11)) <
          kNoise);
  CHECK(distance(party, level, party.phases(hoisted[1])[0], substitute(other.phases(a)[0], 11)) <
        kNoise);
  if (config.convention != 0 || config.digit_size + config.special_count == 0)
    CHECK(hoisted[0].words == rotated.words);

  const DeviceBatch in_place(context, a, {1, 2});
  REQUIRE_OK(mgpu_fhe_rotate(party.fhe, key, nullptr, in_place, in_place));
  CHECK(in_place.download() == rotated.words);
}

TEST_CASE("A default rotation permutes first, bit for bit", "[fhe]") {
  const TestContext context(each_backend());
  const u32 special = GENERATE(1, 2);
  const Party party(context, {4, {30, 50, 40, 60, 60}, special, GENERATE(u64{0}, u64{257})});
  const u32 level = 3;
  HostBatch a = party.drawn(1, 2, level, 1);
  std::vector<Poly> polys = party.read(a);
  polys[1][7] = 0;  // which is its own negative
  a.words = party.ring.write(polys, level, party.t == 0);
  const Poly zero(party.ring.n());
  const HostBatch triple(party.ring.write({substitute(polys[0], Party::kGaloisElement), zero,
                                           substitute(polys[1], Party::kGaloisElement)},
                                          level, party.t == 0),
                         3, level, party.ring.n());
  OwnedFheKey plain;
  REQUIRE_OK(mgpu_fhe_key_create(party.fhe, party.galois_key.words.data(),
                                 party.galois_key.words.size(), MGPU_KEY_RELINEARIZATION, 0,
                                 plain.out()));
  const HostBatch expected = party.blank(1, 2, level);
  REQUIRE_OK(mgpu_fhe_relinearize(party.fhe, plain, nullptr, expected, triple));
  CHECK(party.rotate(a).words == expected.words);
}

TEST_CASE("Secret and public keys may come in Montgomery form", "[fhe]") {
  const TestContext context(each_backend());
  const Party party(context, {4, {50, 40, 60}});
  const mgpu_key_config config = {sizeof config, MGPU_RNS_MONTGOMERY, MGPU_CONVENTION_LATTIGO};
  const auto import = [&](const Party::Key& key, u32 kind) {
    const model::Residues words = in_montgomery_form(key.words, party.ring);
    OwnedFheKey made;
    must(mgpu_fhe_key_import(party.fhe, words.data(), words.size(), kind, &config, made.out()));
    return made;
  };
  const HostBatch plaintexts = party.plaintexts(1, 2, 1);
  const HostBatch encrypted = party.blank(1, 2, 2);
  const HostBatch decrypted = party.blank(1, 1, 2);
  REQUIRE_OK(mgpu_fhe_encrypt(party.fhe, import(party.public_key, MGPU_KEY_PUBLIC), nullptr,
                              nullptr, encrypted, plaintexts));
  REQUIRE_OK(mgpu_fhe_decrypt(party.fhe, import(party.secret_key, MGPU_KEY_SECRET), nullptr,
                              decrypted, encrypted));
  CHECK(party.read(decrypted) == party.phases(encrypted));
  CHECK(distance(party, 2, party.read(decrypted)[0], party.read(plaintexts)[0]) < 100);
}

TEST_CASE("As many digits as there may be primes, of 62 bits, lose no carry", "[fhe]") {
  const TestContext context(each_backend());
  const u32 digits = GENERATE(15, 64, 127);
  const model::Ring ring(context, 1, std::vector<u32>(digits + 1, 62));
  // With -1 for every word, each sum is the number of digits.
  const model::Residues words = model::draw(ring.primes(), 2, 2 * digits, 0, true);
  Owned<mgpu_rns_key, mgpu_rns_key_destroy> key;
  REQUIRE_OK(mgpu_rns_key_create(ring.plan(), words.data(), words.size(), 1, 1, key.out()));
  const DeviceArray<u64> raised(context.stream(), model::draw(ring.primes(), 2, digits, 0, true));
  const DeviceArray<u64> sums(context.stream(), 4 * ring.primes().size());
  REQUIRE_OK(
      mgpu_rns_inner_product(key, context.stream(), sums.get(), raised.get(), nullptr, 1, nullptr));
  CHECK(sums.download() == model::Residues(sums.size(), digits));

  // The oracle's integers are too short for these, but the noise is the same under every prime.
  const Party party(context, {2, std::vector<u32>(digits + 1, 62)});
  const HostBatch a = party.drawn(1, 2, digits, 1);
  const Party::Rotations rotations(party, {1}, {});
  const model::Residues ones(4 * (digits + 1), 1);
  const HostBatch rotated =
      party.transform(a, party.matrix(ones, {1}, 0, digits), rotations.handles);
  CHECK(rotated.words == party.rotate_many(a, rotations.handles)[0].words);
  const model::Residues before = party.decrypt(a).words;
  const model::Residues after = party.decrypt(rotated).words;
  model::Residues errors;
  for (u64 i = 0; i < after.size(); ++i) {
    const u64 q = party.ring.primes()[i / 4];
    errors.push_back((after[i] + q - before[i ^ 1]) % q);  // X -> X^5 swaps neighbours here
  }
  const DeviceArray<u64> noise(party.stream, errors);
  const mgpu_ntt_options options = {.struct_size = sizeof options, .limb_count = digits};
  REQUIRE_OK(
      mgpu_ntt_inverse(party.ring.plan(), party.stream, noise.get(), noise.get(), 1, &options));
  errors = noise.download();
  for (u64 i = 0; i < errors.size(); ++i)
    errors[i] = (errors[i] + 4096) % party.ring.primes()[i / 4];
  CHECK(std::ranges::max(errors) < 8192);
  CHECK(std::equal(errors.begin() + 4, errors.end(), errors.begin()));
}

TEST_CASE("A single prime encrypts and decrypts, and has no switching keys", "[fhe]") {
  const TestContext context(each_backend(), 2);
  const u64 t = GENERATE(1024, 0);
  const Party party(context, {11, {54}, 0, t}, 1, false);
  const HostBatch plaintexts = party.plaintexts(3, 1, 1);
  const HostBatch encrypted = party.encrypt(plaintexts, 1);
  HostBatch decrypted = party.decrypt(encrypted);
  if (t != 0) {
    CHECK(decrypted.words == plaintexts.words);
  } else {
    const double noise = distance(party, 1, party.read(decrypted)[2], party.read(plaintexts)[2]);
    CHECK((noise > 21 && noise < 2048));
  }
  u64 size = 0;
  CHECK_REFUSED("needs a special one",
                mgpu_fhe_key_size(party.fhe, &size, MGPU_KEY_RELINEARIZATION));
  CHECK_REFUSED("needs a special one",
                mgpu_fhe_generate_key(party.fhe, party.secret_key, nullptr, party.stream,
                                      decrypted.words.data(), 1, MGPU_KEY_GALOIS, 3));
}

TEST_CASE("Security goes by the logarithm of the modulus, to the nearest bit", "[fhe]") {
  const TestContext context(Backend::kCpu);
  const auto create = [&](u32 log_n, const std::vector<u64>& primes, u32 flags = 0) {
    const model::Plan plan(context, {.log_n = log_n,
                                     .ring = MGPU_NEGACYCLIC,
                                     .moduli = primes.data(),
                                     .modulus_count = static_cast<u32>(primes.size())});
    const mgpu_fhe_config config = {.struct_size = sizeof config,
                                    .scheme = MGPU_SCHEME_BFV,
                                    .flags = flags,
                                    .plain_modulus = 1024};
    Owned<mgpu_fhe, mgpu_fhe_destroy> fhe;
    return mgpu_fhe_create(plan, &config, fhe.out());
  };
  REQUIRE_OK(create(11, {0x3fffffff000001}));
  REQUIRE_OK(create(12, {549755731969, 2147565569, 549755904001}));
  CHECK_REFUSED("have 110 bits", create(12, {549755731969, 3221225473, 549755904001}));
  REQUIRE_OK(create(13, {549755731969, 2305843009218281473}));
}

TEST_CASE("Keys that do not fit are refused by name, and nothing is written", "[fhe]") {
  const TestContext context(each_backend());
  const Party party(context, {3, {40, 40, 40, 41, 41}, 2});
  const HostBatch a = party.drawn(1, 2, 3, 1);
  const HostBatch out = party.blank(1, 2, 3);
  const HostBatch second = party.blank(1, 2, 3);
  u64 size = 0;
  const auto generate = [&](u32 kind, mgpu_key_config config, u64* words = nullptr) {
    config.struct_size = sizeof config;
    return mgpu_fhe_generate_switching_key(party.fhe, party.secret_key, nullptr, nullptr,
                                           party.stream, words, &size, kind, &config);
  };
  CHECK_REFUSED("convention is 3", generate(MGPU_KEY_NEW_SECRET, {.convention = 3}));
  CHECK_REFUSED("limb_count 4", generate(MGPU_KEY_NEW_SECRET, {.limb_count = 4}));
  CHECK_REFUSED("only 2 special", generate(MGPU_KEY_NEW_SECRET, {.special_count = 3}));
  CHECK_REFUSED("unknown bits", generate(MGPU_KEY_NEW_SECRET, {.flags = 1}));
  CHECK_REFUSED("no switching key", generate(MGPU_KEY_PUBLIC, {}));
  REQUIRE_OK(generate(MGPU_KEY_NEW_SECRET, {.limb_count = 1, .special_count = 1}));
  CHECK(size == 2 * 2 * 8);
  CHECK_REFUSED("word_count is 32", generate(MGPU_KEY_NEW_SECRET, {}, out.words.data()));
  CHECK_REFUSED(
      "old_secret is NULL",
      generate(MGPU_KEY_NEW_SECRET, {.limb_count = 1, .special_count = 1}, out.words.data()));

  const Party::Key low = party.make_key(MGPU_KEY_GALOIS, {.limb_count = 2, .galois_element = 5});
  const Party::Key foreign =
      party.make_key(MGPU_KEY_GALOIS, {.convention = 2, .galois_element = 5});
  CHECK_REFUSED("up to 2 limb(s), but this call has 3",
                mgpu_fhe_rotate(party.fhe, low, nullptr, out, a));
  CHECK_REFUSED("needs a new-secret key", mgpu_fhe_switch_secret(party.fhe, low, nullptr, out, a));
  const auto rotate = [&](const mgpu_fhe_key* key, const mgpu_fhe_batch* to, u32 count = 2) {
    const mgpu_fhe_key* keys[] = {party.galois_key, key};
    const mgpu_fhe_batch* outs[] = {out, to};
    return mgpu_fhe_rotate_many(party.fhe, keys, count, nullptr, outs, a);
  };
  CHECK_REFUSED("OpenFHE's convention", rotate(foreign, second));
  CHECK_REFUSED("keys[1] is NULL", rotate(nullptr, second));
  CHECK_REFUSED("count is 0", rotate(low, second, 0));
  CHECK_REFUSED("outs[0] overlaps outs[1]", rotate(party.galois_key, out));
  CHECK_REFUSED("outs[1] overlaps in", rotate(party.galois_key, a));
  CHECK_REFUSED("outs[1] has 2 limb(s)", rotate(party.galois_key, party.blank(1, 2, 2)));
  CHECK(std::ranges::max(out.words) + std::ranges::max(second.words) == 0);
}

}  // namespace mgpu::test
