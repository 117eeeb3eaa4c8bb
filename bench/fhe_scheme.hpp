// A scheme with its keys on one device, and the checks of what it computes.
#pragma once

#include <deque>

#include "bench/bench.hpp"

namespace mgpu::bench {

constexpr u64 kPlainModulus = 65537;  // 3 generates its group

struct FheParameters {
  bool bfv;
  u32 log_n;
  u32 limbs;
  u32 digit_size;  // and the number of special primes
  u32 bits;
  u32 flags;
  u64 batch;
  u32 convention = MGPU_CONVENTION_DEFAULT;
  bool on_host = false;
};

using Items = std::vector<std::vector<u64>>;

// A batch on the device, or in pinned memory. Converts to its description.
class FheArray {
 public:
  FheArray(const Context& context, const FheParameters& shape, u32 polynomials, u32 limbs);
  FheArray(const FheArray&) = delete;
  FheArray& operator=(const FheArray&) = delete;
  ~FheArray() = default;

  operator const mgpu_fhe_batch*() const { return &batch_; }  // NOLINT(*-explicit-*)
  // Its memory on the device.
  [[nodiscard]] const Buffer<u64>& buffer() const { return buffer_; }
  [[nodiscard]] std::vector<u64> item(u64 index) const;
  void move_to_host(const Context& context);

 private:
  u64 item_words_;
  Stream stream_;
  Buffer<u64> buffer_;
  std::optional<HostBuffer<u64>> host_;
  u64* part_;
  mgpu_fhe_batch batch_;
};

// It has a context of its own, so that the peak of memory is one case's.
class FheScheme {
 public:
  FheScheme(Bench& bench, const FheParameters& shape);

  // These live as long as the scheme.
  const mgpu_fhe_key* make_key(u32 kind, u64 galois_element = 0);
  FheArray& ciphertexts(u32 dropped_limbs = 0);
  // Encryptions of the random plaintexts from the index `first` on, which stay in `plain`.
  FheArray& encrypt_random(u64 first);

  // The items of the sample.
  [[nodiscard]] Items sampled(const FheArray& array) const;
  [[nodiscard]] Items decrypted(const FheArray& ciphertexts) const;

  // CKKS: what `result` decrypts to differs from expected(item of the sample, word) by one small
  // polynomial, the same under every prime. `growth` is by how much its noise may exceed a
  // switch's.
  void verify_noise(const FheArray& result, const std::function<u128(u64, u64)>& expected,
                    u64 growth = 1) const;
  void verify_rescale(const FheArray& rescaled, const FheArray& whole);

  // Where a(X^g) takes its word `at` from, in NTT form.
  [[nodiscard]] u64 galois_source(u64 at, u64 g) const;

  // For one item.
  [[nodiscard]] double time_us(const std::function<void()>& enqueue) const;
  // The transforms of a key switch, each kind in one call on the whole batch.
  [[nodiscard]] double transforms_us() const;

  Bench& bench;
  FheParameters shape;
  Context context;
  Stream stream;
  NttPlan plan;
  Fhe fhe;
  FheKey secret;
  FheKey public_key;
  FheArray plain;

 private:
  std::deque<FheKey> keys_;
  std::deque<FheArray> arrays_;
};

}  // namespace mgpu::bench
