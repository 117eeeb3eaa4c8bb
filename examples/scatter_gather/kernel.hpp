// The example's own kernel: it negates LWE ciphertexts, word by word modulo 2^64.
#pragma once

#include <cstdint>

struct Words {
  uint64_t* data;
  uint64_t count;
};

// Defined only in a build with the CUDA toolkit.
void negate_on_gpu(int cuda_ordinal, void* cuda_stream, Words words);
