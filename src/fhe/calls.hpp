// The calls of <mgpu/fhe.h> on batches, which that header documents. Each checks all of its
// arguments before it queues anything.
#pragma once

#include "fhe/scheme.hpp"

namespace mgpu::fhe {

struct Call {
  const Scheme& scheme;
  Streams streams;  // one for each device
  mgpu_fhe_batch out;
  mgpu_fhe_batch in;
};

void encrypt(const Call& call, const Key& key, Random& random);
void decrypt(const Call& call, const Key& key);
// `in` is the first factor. The key may be null.
void multiply(const Call& call, const Key* key, const mgpu_fhe_batch& b, bool rescale);
void relinearize(const Call& call, const Key& key);
void rotate(const Call& call, const Key& key);

}  // namespace mgpu::fhe
