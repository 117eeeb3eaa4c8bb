// Matrices, sums of products and operands of different levels.
#include <catch2/generators/catch_generators.hpp>
#include <numeric>

#include "tests/fhe/party.hpp"

namespace mgpu::test {
namespace {

using model::Residues;
using oracle::Integer;
using oracle::Poly;

struct Steps {
  std::vector<u32> diagonals;
  u32 baby_modulus;

  [[nodiscard]] u32 baby(u32 index) const {
    return baby_modulus != 0 ? index % baby_modulus : index;
  }
  [[nodiscard]] std::vector<u32> all() const {
    std::vector<u32> steps;
    for (const u32 index : diagonals) steps.insert(steps.end(), {baby(index), index - baby(index)});
    std::erase(steps, 0);
    return steps;
  }
};

std::vector<u32> first_indexes(u32 count) {
  std::vector<u32> indexes(count);
  std::iota(indexes.begin(), indexes.end(), 0);
  return indexes;
}

// The first limbs of each polynomial.
HostBatch cut(const HostBatch& batch, u32 limbs) {
  const u64 n = batch.words.size() / (batch->count * batch->polynomials * batch->limb_count);
  Residues words;
  for (u64 i = 0; i < batch.words.size(); ++i) {
    if (i / n % batch->limb_count < limbs) words.push_back(batch.words[i]);
  }
  return {words, batch->polynomials, limbs, n};
}

mgpu_fhe_batch at_level(const mgpu_fhe_batch* batch, u32 level) {
  mgpu_fhe_batch view = *batch;
  view.stored_limb_count = std::exchange(view.limb_count, level);
  return view;
}

}  // namespace

TEST_CASE("A matrix takes a phase to the sum of its rotations times the diagonals", "[fhe]") {
  const TestContext context(each_backend(), 2);
  const Steps steps = GENERATE(Steps{{0}, 0}, Steps{{30, 5, 9, 4}, 4}, Steps{{8, 16}, 8},
                               Steps{first_indexes(19), 0}, Steps{first_indexes(32), 18});
  const u32 convention = steps.diagonals.size() % 3;
  const u32 spacing = steps.baby_modulus == 4 ? 4 : 1;  // these diagonals repeat
  const u32 level = 3 - steps.diagonals.size() % 2;
  CAPTURE(steps.diagonals, steps.baby_modulus);
  const Party party(context, {6, {50, 40, 40, 62, 62}, 2});
  const Party::Rotations rotations(party, steps.all(), {.convention = convention});
  const HostBatch a = party.drawn(3, 2, level, 1);

  std::vector<Poly> diagonals;
  Poly expected(party.ring.n());
  const Poly phase = party.phases(a)[2];
  for (const u32 index : steps.diagonals) {
    Poly& diagonal = diagonals.emplace_back(party.ring.n());
    for (u64 i = 0; i < diagonal.size(); i += spacing)
      diagonal[i] = static_cast<i64>(oracle::splitmix64(index, i + 1) % 9) - 4;
    const Poly term = diagonal * substitute(phase, party.element_of(steps.baby(index)));
    expected = expected + substitute(term, party.element_of(index - steps.baby(index)));
  }
  const OwnedMatrix matrix =
      party.matrix(party.ring.write(diagonals, 5, true), steps.diagonals, steps.baby_modulus, 3);
  const HostBatch product = party.transform(a, matrix, rotations.handles);
  const oracle::Primes primes = party.ring.primes().first(level);
  CHECK(centred(party.phases(product)[2] - expected, primes).norm() < 1000);

  // Rescaled, in place, and as a graph.
  std::vector<Poly> rounded = party.read(product);
  for (Poly& poly : rounded) {
    for (Integer& x : poly) x = oracle::rounded(x, primes.last(1));
  }
  const DeviceBatch data(context, a, {2, 1});
  const mgpu_fhe_batch out = at_level(data, level - 1);
  const OwnedGraph graph = capture_own_streams(context, [&] {
    must(mgpu_fhe_linear_transform(party.fhe, matrix, rotations.handles.data(),
                                   rotations.handles.size(), nullptr, &out, data,
                                   MGPU_FHE_RESCALE));
  });
  REQUIRE_OK(mgpu_graph_launch(graph, nullptr, 0));
  CHECK(cut({data.download(), 2, level, party.ring.n()}, level - 1).words ==
        party.ring.write(rounded, level - 1, true));
}

TEST_CASE("Operands may have more limbs than a call uses", "[fhe]") {
  const TestContext context(each_backend(), 2);
  const Party party(context, {3, {50, 40, 40, 40, 60, 60}, 2});
  const HostBatch a = party.drawn(3, 2, 4, 1);
  const HostBatch b = party.drawn(3, 2, 2, 2);
  const HostBatch triples = party.drawn(3, 3, 3, 3);
  const DeviceBatch on_devices(context, a, {1, 2});
  const mgpu_fhe_batch low_a = at_level(a, 2);
  const mgpu_fhe_batch low_triples = at_level(triples, 2);
  const mgpu_fhe_batch low_out = at_level(on_devices, 2);
  const mgpu_fhe_key* key = party.relinearization_key;
  const HostBatch out = party.blank(3, 2, 2);

  REQUIRE_OK(mgpu_fhe_multiply(party.fhe, key, nullptr, &low_out, &low_out, b, 0));
  const HostBatch after(on_devices.download(), 2, 4, party.ring.n());
  CHECK(cut(after, 2).words == party.multiply(cut(a, 2), b, key).words);
  CHECK(std::equal(a.words.rbegin(), a.words.rbegin() + 16, after.words.rbegin()));
  REQUIRE_OK(mgpu_fhe_rotate(party.fhe, party.galois_key, nullptr, out, &low_a));
  CHECK(out.words == party.rotate(cut(a, 2)).words);
  REQUIRE_OK(mgpu_fhe_relinearize(party.fhe, key, nullptr, out, &low_triples));
  CHECK(out.words == party.relinearize(cut(triples, 2)).words);
  const HostBatch plaintexts = party.blank(3, 1, 2);
  REQUIRE_OK(mgpu_fhe_decrypt(party.fhe, party.secret_key, nullptr, plaintexts, &low_triples));
  CHECK(plaintexts.words == party.decrypt(cut(triples, 2)).words);

  CHECK_REFUSED("set its stored_limb_count",
                mgpu_fhe_multiply(party.fhe, key, nullptr, out, b, a, 0));
  CHECK_REFUSED("written whole", mgpu_fhe_rotate(party.fhe, party.galois_key, nullptr, &low_a, b));
  const mgpu_fhe_batch short_of_limbs = at_level(b, 4);
  CHECK_REFUSED("stored_limb_count 2",
                mgpu_fhe_rotate(party.fhe, party.galois_key, nullptr, a, &short_of_limbs));
}

TEST_CASE("An addend joins a product before the key and the rescale", "[fhe]") {
  const TestContext context(each_backend(), 2);
  const Party party(context, {3, {50, 40, 40, 60, 60}, 2});
  const u32 size = GENERATE(2, 3);
  const HostBatch a = party.drawn(3, 2, 2, 1);
  const HostBatch b = party.drawn(3, 2, 2, 2);
  const HostBatch stored = party.drawn(3, size, 3, 3);
  const mgpu_fhe_batch addend = at_level(stored, 2);
  std::vector<Poly> sums = party.read(party.multiply(a, b, nullptr));
  const std::vector<Poly> terms = party.read(cut(stored, 2));
  for (u64 i = 0; i < terms.size(); ++i)
    sums[i / size * 3 + i % size] = sums[i / size * 3 + i % size] + terms[i];

  const HostBatch triples = party.blank(3, 3, 2);
  REQUIRE_OK(mgpu_fhe_multiply_add(party.fhe, nullptr, nullptr, triples, a, b, &addend, 0));
  CHECK(triples.words == party.ring.write(sums, 2, true));
  std::vector<Poly> rounded = party.read(party.relinearize(triples));
  for (Poly& poly : rounded) {
    for (Integer& x : poly) x = oracle::rounded(x, party.ring.primes().subspan(1, 1));
  }
  const HostBatch out = party.blank(3, 2, 1);
  REQUIRE_OK(mgpu_fhe_multiply_add(party.fhe, party.relinearization_key, nullptr, out, a, b,
                                   &addend, MGPU_FHE_RESCALE));
  CHECK(out.words == party.ring.write(rounded, 1, true));
  CHECK_REFUSED("addend is NULL",
                mgpu_fhe_multiply_add(party.fhe, nullptr, nullptr, triples, a, b, nullptr, 0));
}

TEST_CASE("A BFV ciphertext times a plaintext, as the manual has it", "[fhe]") {
  const TestContext context(each_backend());
  const Party party(context, {4, {40, 40, 41}, 1, 257});
  const HostBatch m = party.plaintexts(2, 2, 1);
  HostBatch c = party.encrypt({{m.words.begin(), m.words.begin() + 16}, 1, 1, 16}, 2);
  std::array<Poly, 2> polys;
  Residues lifted;
  for (u64 i = 0; i < 32; ++i) {
    polys[i / 16].push_back(Integer::from_word(m.words[i]));
    const u64 x = m.words[16 + i % 16];
    lifted.push_back(x <= party.t / 2 ? x : party.ring.primes()[i / 16] - (party.t - x));
  }
  const DeviceArray<u64> factor(party.stream, lifted);
  const DeviceArray<u64> data(party.stream, c.words);
  const mgpu_ntt_options limbs = {.struct_size = sizeof limbs, .limb_count = 2};
  const mgpu_rns_options options = {sizeof options, MGPU_RNS_BROADCAST, 2};
  const mgpu_ntt_plan* plan = party.ring.plan();
  REQUIRE_OK(mgpu_ntt_forward(plan, party.stream, factor.get(), factor.get(), 1, &limbs));
  REQUIRE_OK(mgpu_ntt_forward(plan, party.stream, data.get(), data.get(), 2, &limbs));
  REQUIRE_OK(
      mgpu_rns_multiply(plan, party.stream, data.get(), data.get(), factor.get(), 2, &options));
  REQUIRE_OK(mgpu_ntt_inverse(plan, party.stream, data.get(), data.get(), 2, &limbs));
  c.words = data.download();
  Residues expected;
  for (const Integer& x : polys[0] * polys[1]) expected.push_back(x.mod(party.t));
  CHECK(party.decrypt(c).words == expected);
}

TEST_CASE("A bad matrix or a missing key is refused by name, and nothing is written", "[fhe]") {
  const TestContext context(each_backend());
  const Party party(context, {4, {40, 40, 40, 41, 41}, 2});
  Residues words = party.diagonals(2, 2, 1);
  OwnedMatrix matrix;
  const auto create = [&](std::vector<u32> indexes, u32 limbs = 2) {
    const mgpu_fhe_matrix_config config = {
        sizeof config, 0, limbs, 0, 2, static_cast<u32>(indexes.size()), indexes.data()};
    return mgpu_fhe_matrix_create(party.fhe, words.data(), words.size(), &config, matrix.out());
  };
  CHECK_REFUSED("diagonal_count is 0", create({}));
  CHECK_REFUSED("has 8, but each must be below N/2", create({1, 8}));
  CHECK_REFUSED("has 1 twice", create({1, 1}));
  CHECK_REFUSED("this matrix has 160", create({1, 2}, 3));
  const u64 last = std::exchange(words.back(), party.ring.primes().back());
  CHECK_REFUSED("Limb 7 of the matrix", create({1, 2}));
  words.back() = last;
  REQUIRE_OK(create({1, 2}));

  const HostBatch out = party.blank(1, 2, 2);
  const auto apply = [&](std::vector<const mgpu_fhe_key*> keys, u32 level = 2) {
    return mgpu_fhe_linear_transform(party.fhe, matrix, keys.data(), keys.size(), nullptr, out,
                                     party.drawn(1, 2, level, 1), 0);
  };
  const Party::Rotations own(party, {1, 2}, {});
  CHECK_REFUSED("baby step 1", apply({}));
  CHECK_REFUSED(
      "giant step 2, but keys has none for that rotation; add the key for Galois element 25",
      apply({own.handles[0]}));
  CHECK_REFUSED("matrix was made for up to 2", apply(own.handles, 3));
  CHECK_REFUSED("keys[1] is a public key", apply({own.handles[0], party.public_key}));
  CHECK_REFUSED(
      "Lattigo's convention",
      apply({own.handles[0], Party::Rotations(party, {2}, {.convention = 1}).handles[0]}));
  CHECK_REFUSED("its keys have 1",
                apply(Party::Rotations(party, {1, 2}, {.special_count = 1}).handles));
  CHECK_REFUSED("keys[0] was made for up to 1",
                apply(Party::Rotations(party, {1, 2}, {.limb_count = 1}).handles));
  CHECK(std::ranges::max(out.words) == 0);
}

}  // namespace mgpu::test
