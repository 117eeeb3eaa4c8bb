#include "tests/fhe/party.hpp"

namespace mgpu::test {

OwnedGraph capture_own_streams(mgpu_context* context, const std::function<void()>& enqueue) {
  OwnedGraph graph;
  must(mgpu_graph_begin(context, nullptr, 0, graph.out()));
  enqueue();
  must(mgpu_graph_end(graph));
  return graph;
}

HostBatch::HostBatch(model::Residues given, u32 polynomials, u32 limbs, u64 n)
    : words(std::move(given)),
      batch_{sizeof batch_, polynomials, limbs, 0, words.size() / (n * polynomials * limbs)} {}

mgpu_fhe_batch* HostBatch::operator->() const {
  batch_.host = words.data();
  return &batch_;
}

std::vector<u64> DeviceBatch::words_of(const HostBatch& host, std::vector<u64> counts) {
  for (u64& count : counts) count *= host.words.size() / host->count;
  return counts;
}

DeviceBatch::DeviceBatch(const TestContext& context, const HostBatch& host, std::vector<u64> counts)
    : counts_(std::move(counts)),
      parts_(context, words_of(host, counts_), host.words.data()),
      batch_(*host.operator->()) {
  batch_.host = nullptr;
  batch_.parts = parts_.pointers();
  batch_.counts = counts_.data();
}

Party::Party(const TestContext& context, const FheShape& shape, std::uint8_t seed,
             bool switching_keys)
    : stream(context.stream(context.device_count() - 1)),
      t(shape.plain_modulus),
      top_level(shape.widths.size() - shape.special_count),
      ring(context, shape.log_n, shape.widths) {
  const mgpu_fhe_config config = {.struct_size = sizeof config,
                                  .scheme = t != 0 ? u32{MGPU_SCHEME_BFV} : u32{MGPU_SCHEME_CKKS},
                                  .flags = MGPU_FHE_INSECURE,
                                  .special_count = shape.special_count,
                                  .digit_size = shape.digit_size,
                                  .plain_modulus = t};
  must(mgpu_fhe_create(ring.plan(), &config, fhe.out()));
  const std::uint8_t bytes[32] = {seed};
  must(mgpu_random_create(context, bytes, random.out()));
  u32 kind = MGPU_KEY_SECRET;
  for (Key* key : {&secret_key, &public_key, &relinearization_key, &galois_key}) {
    if (kind > MGPU_KEY_PUBLIC && !switching_keys) break;
    key->words = generate(kind, random);
    must(mgpu_fhe_key_create(fhe, key->words.data(), key->words.size(), kind,
                             kind == MGPU_KEY_GALOIS ? kGaloisElement : 0, key->handle.out()));
    ++kind;
  }
}

Party::Rotations::Rotations(const Party& party, const std::vector<u32>& steps,
                            mgpu_key_config config) {
  for (const u32 step : steps) {
    config.galois_element = party.element_of(step);
    handles.push_back(keys.emplace_back(party.make_key(MGPU_KEY_GALOIS, config)));
  }
}

Party::Key Party::make_key(u32 kind, mgpu_key_config config, const mgpu_fhe_key* old_secret) const {
  config.struct_size = sizeof config;
  Key key;
  for (u64 turn = 0, size = 0; turn < 2; ++turn, key.words.resize(size)) {
    must(mgpu_fhe_generate_switching_key(fhe, secret_key, old_secret, random, stream,
                                         key.words.data(), &size, kind, &config));
  }
  must(mgpu_fhe_key_import(fhe, key.words.data(), key.words.size(), kind, &config,
                           key.handle.out()));
  return key;
}

u64 Party::element_of(u32 step) const {
  return step == 0 ? 1 : 5 * element_of(step - 1) % (2 * ring.n());
}

model::Residues Party::diagonals(u64 count, u32 level, u64 seed) const {
  std::vector<u64> primes(ring.primes().begin(), ring.primes().end());
  primes.erase(primes.begin() + level, primes.begin() + top_level);
  return model::draw(primes, ring.n(), count, seed);
}

OwnedMatrix Party::matrix(const model::Residues& words, const std::vector<u32>& indexes,
                          u32 baby_modulus, u32 level) const {
  const mgpu_fhe_matrix_config config = {.struct_size = sizeof config,
                                         .limb_count = level,
                                         .baby_modulus = baby_modulus,
                                         .diagonal_count = static_cast<u32>(indexes.size()),
                                         .diagonals = indexes.data()};
  OwnedMatrix made;
  must(mgpu_fhe_matrix_create(fhe, words.data(), words.size(), &config, made.out()));
  return made;
}

model::Residues Party::generate(u32 kind, mgpu_random* generator) const {
  u64 size = 0;
  must(mgpu_fhe_key_size(fhe, &size, kind));
  model::Residues words(size);
  const mgpu_fhe_key* under = nullptr;
  if (kind != MGPU_KEY_SECRET) under = secret_key;
  must(mgpu_fhe_generate_key(fhe, under, generator, stream, words.data(), size, kind,
                             kind == MGPU_KEY_GALOIS ? kGaloisElement : 0));
  return words;
}

HostBatch Party::blank(u64 count, u32 polynomials, u32 limbs) const {
  return {model::Residues(count * polynomials * limbs * ring.n()), polynomials, limbs, ring.n()};
}

HostBatch Party::drawn(u64 count, u32 polynomials, u32 limbs, u64 seed) const {
  return {model::draw(ring.primes().first(limbs), ring.n(), count * polynomials, seed), polynomials,
          limbs, ring.n()};
}

HostBatch Party::plaintexts(u64 count, u32 level, u64 seed) const {
  if (t == 0) return drawn(count, 1, level, seed);
  return {model::draw({&t, 1}, ring.n(), count, seed), 1, 1, ring.n()};
}

HostBatch Party::encrypt(const HostBatch& plaintexts, u32 level) const {
  HostBatch out = blank(plaintexts->count, 2, level);
  must(mgpu_fhe_encrypt(fhe, public_key, random, nullptr, out, plaintexts));
  return out;
}

HostBatch Party::decrypt(const HostBatch& in) const {
  HostBatch out = blank(in->count, 1, t != 0 ? 1 : in->limb_count);
  must(mgpu_fhe_decrypt(fhe, secret_key, nullptr, out, in));
  return out;
}

HostBatch Party::multiply(const HostBatch& a, const HostBatch& b, const mgpu_fhe_key* key,
                          u32 flags) const {
  HostBatch out = blank(a->count, key != nullptr ? 2 : 3, a->limb_count - (flags != 0 ? 1 : 0));
  must(mgpu_fhe_multiply(fhe, key, nullptr, out, a, b, flags));
  return out;
}

HostBatch Party::relinearize(const HostBatch& in) const {
  HostBatch out = blank(in->count, 2, in->limb_count);
  must(mgpu_fhe_relinearize(fhe, relinearization_key, nullptr, out, in));
  return out;
}

HostBatch Party::rotate(const HostBatch& in, const mgpu_fhe_key* key) const {
  HostBatch out = blank(in->count, 2, in->limb_count);
  must(mgpu_fhe_rotate(fhe, key != nullptr ? key : galois_key, nullptr, out, in));
  return out;
}

std::vector<HostBatch> Party::rotate_many(const HostBatch& in,
                                          const std::vector<const mgpu_fhe_key*>& keys) const {
  std::vector<HostBatch> results(keys.size(), blank(in->count, 2, in->limb_count));
  const std::vector<const mgpu_fhe_batch*> outs(results.begin(), results.end());
  must(mgpu_fhe_rotate_many(fhe, keys.data(), keys.size(), nullptr, outs.data(), in));
  return results;
}

HostBatch Party::transform(const HostBatch& in, const mgpu_fhe_matrix* matrix,
                           const std::vector<const mgpu_fhe_key*>& keys, u32 flags) const {
  HostBatch out = blank(in->count, 2, in->limb_count - (flags != 0 ? 1 : 0));
  must(mgpu_fhe_linear_transform(fhe, matrix, keys.data(), keys.size(), nullptr, out, in, flags));
  return out;
}

std::vector<oracle::Poly> Party::read(const HostBatch& batch) const {
  return ring.read(batch.words, batch->limb_count, t == 0);
}

oracle::Poly Party::secret() const {
  return ring.read(secret_key.words, ring.primes().size(), true)[0];
}

std::vector<oracle::Poly> Party::phases(const HostBatch& ciphertexts) const {
  const oracle::Poly s = secret();
  const std::vector<oracle::Poly> polys = read(ciphertexts);
  std::vector<oracle::Poly> all;
  for (size_t first = 0; first < polys.size(); first += ciphertexts->polynomials) {
    oracle::Poly sum(ring.n());
    for (size_t i = ciphertexts->polynomials; i-- > 0;) sum = s * sum + polys[first + i];
    all.push_back(oracle::centred(sum, ring.primes().first(ciphertexts->limb_count)));
  }
  return all;
}

}  // namespace mgpu::test
