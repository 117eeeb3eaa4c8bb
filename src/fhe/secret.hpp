// Secret words on every device, and the generator that is keyed by some.
#pragma once

#include <atomic>

#include "rns/keyswitch/basis.hpp"

namespace mgpu::fhe {

// Both ends block. The destructor waits for the context's work, then wipes the copies, so no graph
// may use them.
class Secret : Immovable {
 public:
  Secret(std::shared_ptr<Context> context, const void* host, u64 bytes);
  ~Secret() { wipe(); }

  template <class T = u64>
  [[nodiscard]] const T* on(const Stream& stream) const {
    return copies_[stream.device().index()]->as<const T>();
  }

 private:
  void wipe() noexcept;

  std::shared_ptr<Context> context_;
  std::vector<std::unique_ptr<Buffer>> copies_;
};

// Thread-safe.
class Random {
 public:
  // `seed` is 32 bytes, or null for the operating system's.
  Random(std::shared_ptr<Context> context, const std::uint8_t* seed);

  // The first of `count` serial numbers that nothing else will be given.
  u64 take_serials(u64 count) { return next_serial_.fetch_add(count); }

  // Enqueuing. Polynomial p has the serial number first_serial + p.
  void sample(Stream& stream, rns::Purpose purpose, u32 log_n, u64 first_serial, u64 count,
              PolysOf<rns::Small> out) const;
  void sample_uniform(Stream& stream, const rns::DigitLayout& limbs, u64 first_serial, u64 count,
                      Polys out) const;

 private:
  Secret key_;
  std::atomic<u64> next_serial_{0};
};

// Writes the residues of small coefficients under all of a level's primes, in NTT form.
void small_to_ntt_form(const rns::Basis& basis, Stream& stream, u64 count, u32 level, Polys out,
                       PolysOf<const rns::Small> in);

}  // namespace mgpu::fhe
