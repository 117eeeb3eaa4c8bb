#include "fhe/secret.hpp"

#include <unistd.h>

#include <cerrno>
#include <cstring>
#include <system_error>

#include "base/best_effort.hpp"
#include "base/error.hpp"

namespace mgpu::fhe {
namespace {

// A key on the host, for as long as it takes to upload it.
struct HostKey : Immovable {
  explicit HostKey(const std::uint8_t* seed) {
    if (seed != nullptr) {
      std::memcpy(&key, seed, sizeof key);
    } else if (getentropy(&key, sizeof key) != 0) {
      fail(MGPU_ERROR_UNSUPPORTED, "The operating system gave no random bytes (",
           std::generic_category().message(errno), "); pass a secret seed.");
    }
  }
  ~HostKey() { explicit_bzero(&key, sizeof key); }

  ChaChaKey key{};
};

}  // namespace

// Each device gets its copy from the host: a broadcast could leave one in a staging buffer.
Secret::Secret(std::shared_ptr<Context> context, const void* host, u64 bytes)
    : context_(std::move(context)) {
  try {
    for (u32 i = 0; i < context_->device_count(); ++i) {
      Device& device = context_->device(i);
      const StreamLease stream = device.resources().lease_stream();
      stream->copy(copies_.emplace_back(std::make_unique<Buffer>(device, bytes))->data(), host,
                   bytes);
      stream->drain();
    }
  } catch (...) {
    wipe();
    throw;
  }
}

void Secret::wipe() noexcept {
  best_effort([&] { context_->drain(); });
  for (u32 i = 0; i < copies_.size(); ++i) {
    best_effort([&] {
      const StreamLease stream = context_->device(i).resources().lease_stream();
      stream->fill(copies_[i]->data(), 0, copies_[i]->bytes());
      stream->drain();
    });
  }
}

Random::Random(std::shared_ptr<Context> context, const std::uint8_t* seed)
    : key_(std::move(context), HostKey(seed).key.words, sizeof(ChaChaKey)) {}

void Random::sample(Stream& stream, rns::Purpose purpose, u32 log_n, u64 first_serial, u64 count,
                    PolysOf<rns::Small> out) const {
  rns::SampleSmall kernel = {{}, log_n, purpose, key_.on<ChaChaKey>(stream), first_serial, out};
  kernel.grid = {1, count << kernel.log_threads()};
  rns::launch(stream, kernel);
}

void Random::sample_uniform(Stream& stream, const rns::DigitLayout& limbs, u64 first_serial,
                            u64 count, Polys out) const {
  rns::SampleUniform kernel = {
      {}, limbs.log_n, limbs.map, limbs.primes, key_.on<ChaChaKey>(stream), first_serial, out};
  kernel.grid = {limbs.limb_count, count << kernel.log_threads()};
  rns::launch(stream, kernel);
}

void small_to_ntt_form(const rns::Basis& basis, Stream& stream, u64 count, u32 level, Polys out,
                       PolysOf<const rns::Small> in) {
  rns::launch(stream, rns::Spread{.grid = {level + basis.special_count(), basis.words(count) / 2},
                                  .log_n = basis.log_n(),
                                  .map = basis.map(level),
                                  .primes = basis.primes_on(stream),
                                  .out = out,
                                  .in = in});
  basis.table().keep_for(stream);
  rns::forward({basis.plan(), stream, basis.extended(level), count}, out, out);
}

}  // namespace mgpu::fhe
