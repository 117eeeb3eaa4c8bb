#include "rns/tables.hpp"

#include <cmath>

#include "base/best_effort.hpp"
#include "collective/collectives.hpp"
#include "math/residues.hpp"
#include "runtime/memory.hpp"

namespace mgpu::rns {

u64 product_mod(Words factors, u64 q) {
  u64 product = 1;
  for (const u64 factor : factors) product = multiply_mod(product, factor, q);
  return product;
}

u64 invert_mod(u64 a, u64 q) { return Residues<u64>(q).inverse(a % q); }

double log2_of_product(Words factors) {
  double sum = 0;
  for (const u64 factor : factors) sum += std::log2(static_cast<double>(factor));
  return sum;
}

std::vector<Prime> describe_primes(Words moduli, Words over_special) {
  std::vector<Prime> primes;
  for (size_t i = 0; i < moduli.size(); ++i) {
    const Field field(moduli[i]);
    primes.push_back(
        {field, field.to_form(1), field.to_form(over_special.empty() ? 1 : over_special[i]), 0});
  }
  return primes;
}

Resident::Resident(const Context& context, Words words) {
  for (u32 i = 0; i < context.device_count(); ++i) {
    copies_.push_back(upload_buffer(context.device(i), words));
  }
}

Resident::Resident(const Context& context, u64 words,
                   const std::function<void(Stream&, u64*)>& fill) {
  const u64 bytes = words * sizeof(u64);
  std::vector<StreamLease> leases;
  std::vector<Stream*> streams;
  std::vector<void*> outs;
  for (u32 i = 0; i < context.device_count(); ++i) {
    Device& device = context.device(i);
    copies_.push_back(std::make_shared<const Buffer>(device, bytes));
    streams.push_back(leases.emplace_back(device.resources().lease_stream()).get());
    outs.push_back(i == 0 ? nullptr : copies_[i]->data());
  }
  // Whatever happens, the caller's memory is no longer read when this returns.
  try {
    fill(*streams[0], copies_[0]->as<u64>());
  } catch (...) {
    best_effort([&] { streams[0]->drain(); });
    throw;
  }
  streams[0]->drain();
  LocalTransport transport;
  broadcast(transport, streams, outs, copies_[0]->data(), 0, bytes);
  for (Stream* stream : streams) stream->drain();
}

}  // namespace mgpu::rns
