// Batches that are divided among the devices of a context, and exchange nothing.
#pragma once

#include "ntt/transforms.hpp"
#include "runtime/ordering.hpp"

namespace mgpu::ntt {

struct Share {
  Batch batch;
  Operand out;
  Operand in;
};

// A transform, or if there is a `source`, an extension.
struct Task {
  Direction direction;
  const NttPlan* source;
  Options options;
};

// Enqueuing. Each share has one of the streams.
void transform_split(Streams streams, const Task& task, std::span<const Share> shares);

// Blocking. Takes a batch in host memory through all devices. `primes` are those of a polynomial.
void transform_host(const NttPlan& plan, std::span<const u32> primes, const Task& task,
                    const Operand& out, const Operand& in);

}  // namespace mgpu::ntt
