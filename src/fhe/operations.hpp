// The calls of <mgpu/fhe.h> on batches, which that header documents. They trust their arguments.
#pragma once

#include "collective/pipeline.hpp"
#include "fhe/matrix.hpp"
#include "fhe/scheme.hpp"

namespace mgpu::fhe {

struct Call {
  const Scheme& scheme;
  u32 level;  // of the ciphertexts; with a rescale, of the inputs
  Pipeline batches;
};

// encrypt.cpp
void encrypt(const Call& call, const rns::SwitchingKey& key, Random& random);
void decrypt(const Call& call, const Key& key, u32 polynomials);

// evaluate.cpp. A product's key may be null, and its addend may have 0 polynomials.
void multiply(const Call& call, const rns::SwitchingKey* key, bool rescale, u32 addend_size);
void relinearize(const Call& call, const rns::SwitchingKey& key);
// To the key's secret, or by its rotation.
void switch_ciphertexts(const Call& call, const rns::SwitchingKey& key);
void rotate_many(const Call& call, std::span<const rns::SwitchingKey* const> keys);

// The key of each of a matrix's steps, or null for 0. All have this switcher.
struct MatrixKeys {
  const rns::KeySwitcher& switcher;
  std::vector<const rns::SwitchingKey*> baby;
  std::vector<const rns::SwitchingKey*> giant;
};

// linear_transform.cpp
void linear_transform(const Call& call, const Matrix& matrix, const MatrixKeys& keys, bool rescale);

}  // namespace mgpu::fhe
