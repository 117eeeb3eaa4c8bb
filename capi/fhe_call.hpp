// Checks the batches of a call of <mgpu/fhe.h>: their shapes, their division among devices, their
// memory.
#pragma once

#include <algorithm>
#include <string>

#include "capi/fhe.hpp"
#include "fhe/operations.hpp"

namespace mgpu::capi {

struct FheBatch : mgpu_fhe_batch {
  FheBatch(const mgpu_fhe_batch* given, std::string own_name);

  [[nodiscard]] u32 ciphertext_size() const { return polynomials != 0 ? polynomials : 2; }

  std::string name;
  u64 words = 0;  // of each item, once its shape has been checked
};

class FheCall {
 public:
  FheCall(const mgpu_fhe* handle, mgpu_stream* const* streams);

  [[nodiscard]] Streams streams() const { return streams_; }

  // The level of the call is that of this batch.
  u32 take_level(const FheBatch& batch);

  // The functions below come after that.

  // A key of that kind, which serves the level.
  [[nodiscard]] const rns::SwitchingKey& key(const mgpu_fhe_key* given, u32 kind,
                                             const std::string& name = "key") const;
  // Whether the flags ask for a rescale, which drops a limb of `in`.
  [[nodiscard]] bool rescales(u32 flags, const char* in) const;

  [[nodiscard]] FheBatch ciphertexts(const FheBatch& batch, u32 polynomials,
                                     u32 dropped_limbs = 0) const;
  [[nodiscard]] FheBatch pairs_or_triples(const FheBatch& batch) const {
    return ciphertexts(batch, std::clamp(batch.ciphertext_size(), 2U, 3U));
  }
  [[nodiscard]] FheBatch plaintexts(FheBatch batch) const;

  // The outputs come first. If they are `apart`, none may be an input.
  [[nodiscard]] fhe::Call on(const std::vector<FheBatch>& batches, u64 outputs = 1,
                             bool apart = false) const;

 private:
  [[nodiscard]] FheBatch with_shape(FheBatch batch, u32 polynomials, u32 level) const;

  const mgpu_fhe& owner_;
  const fhe::Scheme& scheme_;
  std::vector<Stream*> streams_;
  u32 level_ = 0;
};

}  // namespace mgpu::capi
