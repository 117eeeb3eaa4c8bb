// Batches on the host and on devices, graphs, memory, and refusals.
#include <catch2/generators/catch_generators.hpp>
#include <future>

#include "fhe/scheme.hpp"
#include "tests/fhe/party.hpp"

namespace mgpu::test {

TEST_CASE("A batch gives one result wherever it lies and however it is divided", "[fhe]") {
  const Backend backend = each_backend();
  const FheShape shape = {7, {60, 40, 50, 60, 60}, 2, GENERATE(u64{0}, u64{257})};
  const TestContext single(Backend::kCpu);
  const Party reference(single, shape);
  const HostBatch a = reference.drawn(7, 2, 3, 1);
  const HostBatch b = reference.drawn(7, 2, 3, 2);
  const HostBatch product = reference.multiply(a, b, reference.relinearization_key);
  const HostBatch rotated = reference.rotate(product);

  const bool staged = GENERATE(false, true);
  const TestContext context(backend, 4, {.force_staging = staged, .simulation = delays(2, 50)});
  const Party party(context, shape);
  const u64 sent = context.counters().bytes_sent;
  CHECK(party.multiply(a, b, party.relinearization_key).words == product.words);

  const std::vector<u64> counts = {2, 0, 4, 1};
  const DeviceBatch first(context, a, counts);
  const DeviceBatch second(context, b, counts);
  const HostBatch out = party.blank(7, 2, 3);
  REQUIRE_OK(mgpu_fhe_multiply(party.fhe, party.relinearization_key, nullptr, out, a, second, 0));
  CHECK(out.words == product.words);

  const auto in_place = [&] {
    must(mgpu_fhe_multiply(party.fhe, party.relinearization_key, nullptr, first, first, second, 0));
    must(mgpu_fhe_rotate(party.fhe, party.galois_key, nullptr, first, first));
  };
  in_place();
  CHECK(first.download() == rotated.words);
  const OwnedGraph graph = capture_own_streams(context, in_place);
  first.upload(a.words);
  REQUIRE_OK(mgpu_graph_launch(graph, nullptr, 0));
  CHECK(first.download() == rotated.words);
  // Keys were broadcast when they were made, and nothing else crosses devices.
  CHECK(sent ==
        3 * sizeof(u64) * (party.public_key.words.size() + 2 * party.galois_key.words.size()));
  CHECK(context.counters().bytes_sent == sent);
}

TEST_CASE("A graph keeps the key and the tables that it uses", "[fhe]") {
  const TestContext context(each_backend());
  auto party = std::make_unique<Party>(context, FheShape{5, {40, 40, 41}, 1, 257});
  const HostBatch a = party->drawn(2, 2, 2, 1);
  const HostBatch square = party->multiply(a, a, party->relinearization_key);
  const DeviceBatch data(context, a, {2});
  const OwnedGraph graph = capture_own_streams(context, [&] {
    must(mgpu_fhe_multiply(party->fhe, party->relinearization_key, nullptr, data, data, data, 0));
  });
  party.reset();
  REQUIRE_OK(mgpu_graph_launch(graph, nullptr, 0));
  CHECK(data.download() == square.words);
}

TEST_CASE("Memory does not grow with the batch, and yields to a cap", "[fhe]") {
  const Backend backend = each_backend();
  const FheShape shape = {backend == Backend::kCpu ? 10U : 14U, {50, 50, 50}};
  const u64 count = backend == Backend::kCpu ? 20 : 200;
  const auto run = [&](u64 items, u64 cap) {
    const TestContext context(backend, 1, {.memory_cap = cap, .simulation = delays(items, 50)});
    const Party party(context, shape);
    const HostBatch a = party.drawn(items, 2, 2, 1);
    HostBatch product = party.multiply(a, a, party.relinearization_key, MGPU_FHE_RESCALE);
    // Every chunk is what its items give alone.
    const u64 size = a.words.size() / items;
    const HostBatch last({a.words.data() + (items - 1) * size, a.words.data() + items * size}, 2, 2,
                         party.ring.n());
    const HostBatch alone = party.multiply(last, last, party.relinearization_key, MGPU_FHE_RESCALE);
    CHECK(std::equal(alone.words.rbegin(), alone.words.rend(), product.words.rbegin()));
    product.words.resize(count * size / 2);
    return std::pair(context.counters().bytes_held_peak, product.words);
  };
  const auto [peak, words] = run(count, 0);
  const auto [tenfold_peak, tenfold_words] = run(10 * count, 0);
  CHECK(tenfold_peak <= peak + peak / 100);
  CHECK((tenfold_words == words));
  CHECK((run(count, peak / 3).second == words));
}

TEST_CASE("Short memory changes no ciphertext, and none at all writes nothing", "[fhe]") {
  const FheShape shape = {7, {40, 40, 41}, 1, GENERATE(u64{0}, u64{257})};
  const TestContext roomy(Backend::kCpu);
  const Party expected(roomy, shape);
  const HostBatch x = expected.plaintexts(25, 2, 1);

  constexpr u64 kCap = 1 << 20;
  const TestContext context(each_backend(), 2, {.memory_cap = kCap, .simulation = delays(4, 50)});
  const Party party(context, shape);
  const DeviceArray<unsigned char> ballast(context.stream(1),
                                           kCap - context.counters(1).bytes_held - (64 << 10));
  const HostBatch ciphertexts = party.encrypt(x, 2);
  CHECK((ciphertexts.words == expected.encrypt(x, 2).words));

  const DeviceArray<unsigned char> rest(context.stream(1), 63 << 10);
  const HostBatch out = party.blank(25, 2, 2);
  CHECK_FAILS(MGPU_ERROR_OUT_OF_MEMORY, "memory_cap",
              mgpu_fhe_rotate(party.fhe, party.galois_key, nullptr, out, ciphertexts));
  CHECK(std::ranges::max(out.words) == 0);
}

TEST_CASE("A device that fails at any step gives an error, and leaks nothing", "[fhe]") {
  const auto simulation = delays(5, 0);
  const TestContext context(Backend::kCpu, 2, {.simulation = simulation});
  const Party party(context, {2, {40, 40, 41}, 1, 17});
  const HostBatch a = party.drawn(2, 2, 2, 1);
  const HostBatch square = party.multiply(a, a, party.relinearization_key);
  const u64 held = context.counters().bytes_held;
  u64 failures = 0;
  for (u64 step = 1; simulation->calls >= simulation->failing_call; ++step) {
    const HostBatch out = party.blank(2, 2, 2);
    simulation->failing_call = simulation->calls + step;
    const mgpu_status status =
        mgpu_fhe_multiply(party.fhe, party.relinearization_key, nullptr, out, a, a, 0);
    failures += status != MGPU_SUCCESS ? 1 : 0;
    REQUIRE((status == MGPU_ERROR_DEVICE || out.words == square.words));
    REQUIRE(context.counters().bytes_held == held);
  }
  simulation->failing_call = 0;
  CHECK(failures > 20);
}

TEST_CASE("Threads share a scheme, its keys and its generator", "[fhe]") {
  const TestContext context(each_backend(), 2);
  const Party party(context, {5, {40, 40, 41}, 1, 257});
  const HostBatch x = party.plaintexts(3, 2, 1);
  std::vector<std::future<HostBatch>> threads(4);
  for (auto& thread : threads) {
    thread = std::async(std::launch::async, [&party, x] { return party.encrypt(x, 2); });
  }
  model::Residues previous;
  for (auto& thread : threads) {
    const HostBatch ciphertexts = thread.get();
    CHECK(party.decrypt(ciphertexts).words == x.words);
    CHECK(std::exchange(previous, ciphertexts.words) != ciphertexts.words);
  }
}

TEST_CASE("Parameters below 128-bit security are refused unless the caller opts out", "[fhe]") {
  const TestContext context(Backend::kCpu);
  const auto create = [&](u32 log_n, const std::vector<u32>& widths, mgpu_fhe_config config) {
    config.struct_size = sizeof config;
    Owned<mgpu_fhe, mgpu_fhe_destroy> fhe;
    return mgpu_fhe_create(model::Ring(context, log_n, widths).plan(), &config, fhe.out());
  };
  const mgpu_fhe_config ckks = {.scheme = MGPU_SCHEME_CKKS};
  REQUIRE_OK(create(11, {27, 27}, ckks));
  CHECK_REFUSED("have 55 bits, but 128-bit security allows 54", create(11, {27, 28}, ckks));
  REQUIRE_OK(create(12, {36, 36, 37}, ckks));
  CHECK_REFUSED("allows 109", create(12, {36, 36, 38}, ckks));
  CHECK_REFUSED("allows 218", create(13, {55, 55, 55, 55}, ckks));
  CHECK_REFUSED("allows 0", create(9, {20, 20}, ckks));
  REQUIRE_OK(create(9, {20, 20}, {.scheme = MGPU_SCHEME_CKKS, .flags = MGPU_FHE_INSECURE}));
  CHECK(std::array{fhe::secure_modulus_bits(15), fhe::secure_modulus_bits(16),
                   fhe::secure_modulus_bits(20)} == std::array<u32, 3>{881, 1747, 3523});

  CHECK_REFUSED("scheme is 0", create(11, {27, 27}, {}));
  CHECK_REFUSED("CKKS has none",
                create(11, {27, 27}, {.scheme = MGPU_SCHEME_CKKS, .plain_modulus = 2}));
  CHECK_REFUSED("plain_modulus is 0", create(11, {27, 27}, {.scheme = MGPU_SCHEME_BFV}));
  CHECK_REFUSED("below the product",
                create(11, {27, 27}, {.scheme = MGPU_SCHEME_BFV, .plain_modulus = 1 << 27}));
}

TEST_CASE("Mismatched levels, sizes and keys are refused, and nothing is written", "[fhe]") {
  const TestContext context(each_backend(), 2);
  const FheShape shape = {3, {40, 40, 41}};
  const Party party(context, shape);
  const Party stranger(context, shape);
  const mgpu_fhe_key* key = party.relinearization_key;
  const HostBatch a = party.drawn(3, 2, 2, 1);
  const HostBatch out = party.blank(3, 2, 2);
  const auto times = [&](const mgpu_fhe_batch* b, const mgpu_fhe_key* with, u32 flags = 0) {
    return mgpu_fhe_multiply(party.fhe, with, nullptr, out, a, b, flags);
  };
  CHECK_REFUSED("b has 1 limb(s), but this call needs 2", times(party.blank(3, 2, 1), key));
  CHECK_REFUSED("limb_count 3", times(party.blank(3, 2, 3), key));
  CHECK_REFUSED("b has 3 polynomial(s)", times(party.blank(3, 3, 2), key));
  CHECK_REFUSED("b has 4 item(s)", times(party.blank(4, 2, 2), key));
  CHECK_REFUSED("out has 2 polynomial(s)", times(a, nullptr));
  CHECK_REFUSED("out has 2 limb(s)", times(a, key, MGPU_FHE_RESCALE));
  CHECK_REFUSED("unknown bits", times(a, key, 2));
  CHECK_REFUSED("is a Galois key", times(a, party.galois_key));
  CHECK_REFUSED("another mgpu_fhe", times(a, stranger.relinearization_key));
  CHECK_REFUSED("b is NULL", times(nullptr, key));
  CHECK_REFUSED("needs a secret key", mgpu_fhe_decrypt(party.fhe, key, nullptr, out, a));
  CHECK_REFUSED("a plaintext has 1",
                mgpu_fhe_encrypt(party.fhe, party.public_key, nullptr, nullptr, out, a));

  const DeviceBatch parts(context, a, {1, 2});
  mgpu_fhe_batch odd = *static_cast<const mgpu_fhe_batch*>(parts);
  odd.counts = nullptr;
  CHECK_REFUSED("allocation ends", times(&odd, key));
  const u64 counts[] = {2, 1, 1};
  odd.counts = counts + 1;
  CHECK_REFUSED("do not add up", times(&odd, key));
  odd.counts = counts;
  CHECK_REFUSED("divided alike", mgpu_fhe_multiply(party.fhe, key, nullptr, out, parts, &odd, 0));
  odd.host = out.words.data() + 2;
  CHECK_REFUSED("either host or parts", times(&odd, key));
  odd.parts = nullptr;
  CHECK_REFUSED("out overlaps b", times(&odd, key));

  model::Residues words = party.secret_key.words;
  OwnedFheKey made;
  const auto create = [&](u32 kind, u64 element) {
    return mgpu_fhe_key_create(party.fhe, words.data(), words.size(), kind, element, made.out());
  };
  const auto generate = [&](const mgpu_fhe_key* secret) {
    return mgpu_fhe_generate_key(party.fhe, secret, nullptr, party.stream, words.data(),
                                 words.size(), MGPU_KEY_SECRET, 0);
  };
  CHECK_REFUSED("word_count is 24", create(MGPU_KEY_PUBLIC, 0));
  CHECK_REFUSED("kind is 6", create(6, 0));
  CHECK_REFUSED("must be odd", create(MGPU_KEY_GALOIS, 0));
  CHECK_REFUSED("has none", create(MGPU_KEY_SECRET, 3));
  CHECK_REFUSED("must be NULL", generate(party.secret_key));

  const DeviceBatch plain(context, party.blank(3, 1, 2), {1, 2});
  capture_own_streams(context, [&] {
    CHECK_FAILS(MGPU_ERROR_INVALID_STATE, "same randomness", generate(nullptr));
    CHECK_FAILS(MGPU_ERROR_INVALID_STATE, "same randomness",
                mgpu_fhe_encrypt(party.fhe, party.public_key, nullptr, nullptr, parts, plain));
    CHECK_FAILS(MGPU_ERROR_INVALID_STATE, "wiping",
                mgpu_fhe_decrypt(party.fhe, party.secret_key, nullptr, plain, parts));
    CHECK_FAILS(MGPU_ERROR_INVALID_STATE, "blocks", times(a, key));
  });
  CHECK(words == party.secret_key.words);
  CHECK(parts.download() == a.words);
  CHECK(std::ranges::max(out.words) == 0);
}

}  // namespace mgpu::test
