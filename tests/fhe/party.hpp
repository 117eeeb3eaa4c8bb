// Someone who holds a scheme and its keys, and calls the library on batches in host memory.
#pragma once

#include "tests/rns/model.hpp"

namespace mgpu::test {

using OwnedFheKey = Owned<mgpu_fhe_key, mgpu_fhe_key_destroy>;
using OwnedMatrix = Owned<mgpu_fhe_matrix, mgpu_fhe_matrix_destroy>;

OwnedGraph capture_own_streams(mgpu_context* context, const std::function<void()>& enqueue);

struct FheShape {
  u32 log_n;
  std::vector<u32> widths;
  u32 special_count = 1;
  u64 plain_modulus = 0;  // 0 for CKKS
  u32 digit_size = 0;
};

// Converts to its description.
class HostBatch {
 public:
  HostBatch(model::Residues given, u32 polynomials, u32 limbs, u64 n);

  mgpu_fhe_batch* operator->() const;
  operator const mgpu_fhe_batch*() const { return operator->(); }  // NOLINT(*-explicit-*)

  mutable model::Residues words;

 private:
  mutable mgpu_fhe_batch batch_;
};

// A copy of a batch, divided among the devices.
class DeviceBatch {
 public:
  DeviceBatch(const TestContext& context, const HostBatch& host, std::vector<u64> counts);

  operator const mgpu_fhe_batch*() const { return &batch_; }  // NOLINT(*-explicit-*)
  void upload(const model::Residues& words) const { parts_.upload(words.data()); }
  [[nodiscard]] model::Residues download() const { return parts_.download(); }

 private:
  static std::vector<u64> words_of(const HostBatch& host, std::vector<u64> counts);

  std::vector<u64> counts_;
  DealtArray parts_;
  mgpu_fhe_batch batch_;
};

struct Party {
  static constexpr u64 kGaloisElement = 3;

  struct Key {
    model::Residues words;
    OwnedFheKey handle;
    operator const mgpu_fhe_key*() const { return handle; }  // NOLINT(*-explicit-*)
  };

  // Galois keys that rotate the slots by these steps.
  struct Rotations {
    Rotations(const Party& party, const std::vector<u32>& steps, mgpu_key_config config);

    std::vector<Key> keys;
    std::vector<const mgpu_fhe_key*> handles;
  };

  // Everything follows from the seed.
  Party(const TestContext& context, const FheShape& shape, std::uint8_t seed = 1,
        bool switching_keys = true);

  [[nodiscard]] Key make_key(u32 kind, mgpu_key_config config,
                             const mgpu_fhe_key* old_secret = nullptr) const;
  [[nodiscard]] u64 element_of(u32 step) const;
  // Uniform residues.
  [[nodiscard]] model::Residues diagonals(u64 count, u32 level, u64 seed) const;
  [[nodiscard]] OwnedMatrix matrix(const model::Residues& words, const std::vector<u32>& indexes,
                                   u32 baby_modulus, u32 level) const;

  [[nodiscard]] model::Residues generate(u32 kind, mgpu_random* generator) const;
  [[nodiscard]] HostBatch blank(u64 count, u32 polynomials, u32 limbs) const;
  // Uniform residues.
  [[nodiscard]] HostBatch drawn(u64 count, u32 polynomials, u32 limbs, u64 seed) const;
  [[nodiscard]] HostBatch plaintexts(u64 count, u32 level, u64 seed) const;

  [[nodiscard]] HostBatch encrypt(const HostBatch& plaintexts, u32 level) const;
  [[nodiscard]] HostBatch decrypt(const HostBatch& in) const;
  [[nodiscard]] HostBatch multiply(const HostBatch& a, const HostBatch& b, const mgpu_fhe_key* key,
                                   u32 flags = 0) const;
  [[nodiscard]] HostBatch relinearize(const HostBatch& in) const;
  [[nodiscard]] HostBatch rotate(const HostBatch& in, const mgpu_fhe_key* key = nullptr) const;
  [[nodiscard]] std::vector<HostBatch> rotate_many(
      const HostBatch& in, const std::vector<const mgpu_fhe_key*>& keys) const;
  [[nodiscard]] HostBatch transform(const HostBatch& in, const mgpu_fhe_matrix* matrix,
                                    const std::vector<const mgpu_fhe_key*>& keys,
                                    u32 flags = 0) const;

  // Over the integers: the polynomials of a batch, and c0 + c1 * s + ... of each ciphertext.
  [[nodiscard]] std::vector<oracle::Poly> read(const HostBatch& batch) const;
  [[nodiscard]] std::vector<oracle::Poly> phases(const HostBatch& ciphertexts) const;
  [[nodiscard]] oracle::Poly secret() const;

  mgpu_stream* stream;
  u64 t;
  u32 top_level;
  model::Ring ring;
  Owned<mgpu_fhe, mgpu_fhe_destroy> fhe;
  Owned<mgpu_random, mgpu_random_destroy> random;
  Key secret_key;
  Key public_key;
  Key relinearization_key;
  Key galois_key;
};

}  // namespace mgpu::test
