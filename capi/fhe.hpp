// The handles of <mgpu/fhe.h>.
#pragma once

#include "capi/handles.hpp"
#include "fhe/matrix.hpp"
#include "fhe/scheme.hpp"

struct mgpu_fhe {
  std::shared_ptr<mgpu::Context> context;
  std::shared_ptr<const mgpu::fhe::Scheme> scheme;
  mutable mgpu::fhe::Random random;  // for calls that are given none
};

struct mgpu_fhe_matrix {
  std::shared_ptr<mgpu::Context> context;
  std::shared_ptr<const mgpu::fhe::Scheme> scheme;
  std::shared_ptr<const mgpu::rns::KeySwitcher> switcher;  // has its special primes
  mgpu::fhe::Matrix matrix;
};

namespace mgpu::capi {

// The caller's generator, or else the scheme's own.
fhe::Random& generator_for(const mgpu_fhe& owner, mgpu_random* given);

// Refuses a key of another kind or scheme.
const fhe::Key& key_of(const mgpu_fhe& owner, const mgpu_fhe_key* key, u32 kind,
                       std::string_view name = "key");

// Refuses a level whose modulus is not above BFV's t.
void require_room(rns::Words moduli, u64 t);

// `what` says why the call cannot be part of a graph.
void refuse_capture(Streams streams, const char* what);

}  // namespace mgpu::capi
