// The long work: making the keys and matrices. Each stage first orders what it needs, so that the
// whole is known to fit before any of it is made.
#pragma once

#include <functional>
#include <optional>

#include "client.hpp"

namespace bootstrap {

// A key or matrix that is there once Setup::run has returned.
template <class T>
class Ordered {
 public:
  explicit Ordered(std::shared_ptr<std::optional<T>> place) : place_(std::move(place)) {}
  [[nodiscard]] auto* get() const { return place_->value().get(); }

 private:
  std::shared_ptr<std::optional<T>> place_;
};

class Setup {
 public:
  // Which secret a key's ciphertexts come under, and which they leave under.
  enum class Secrets { kDense, kDenseToSparse, kSparseToDense };

  Setup(const Scheme& scheme, const Client& client) : scheme_(scheme), client_(client) {}

  [[nodiscard]] const Scheme& scheme() const { return scheme_; }

  Ordered<mgpu::FheKey> order_key(uint32_t kind, mgpu_key_config config,
                                  Secrets secrets = Secrets::kDense);

  // `encode` writes the diagonals' words.
  Ordered<mgpu::FheMatrix> order_matrix(mgpu_fhe_matrix_config config,
                                        std::vector<uint32_t> diagonals,
                                        std::function<void(uint64_t*)> encode);

  // Of the orders so far, on each device.
  [[nodiscard]] uint32_t key_count() const { return key_count_; }
  [[nodiscard]] uint64_t key_bytes() const { return key_bytes_; }
  [[nodiscard]] uint64_t matrix_bytes() const { return matrix_bytes_; }

  // Makes what was ordered, and tells `progress` the fraction that is done. It throws at once if a
  // device lacks the memory for that and for its share of a batch of `count`.
  void run(uint64_t count, const std::function<void(double)>& progress);

 private:
  struct Job {
    uint64_t words;
    std::function<void(uint64_t*)> make;  // given that many words of host memory
  };

  void check_memory(uint64_t count) const;

  const Scheme& scheme_;
  const Client& client_;
  std::vector<Job> jobs_;
  uint32_t key_count_ = 0;
  uint64_t key_bytes_ = 0;
  uint64_t matrix_bytes_ = 0;
};

}  // namespace bootstrap
