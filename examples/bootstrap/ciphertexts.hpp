// A batch of ciphertexts of one level and scale, spread over the devices.
#pragma once

#include "scheme.hpp"

namespace bootstrap {

// How many items each device has.
using Shares = std::vector<uint64_t>;

Shares even_shares(const Scheme& scheme, uint64_t count);

// Copies and views share the memory, which is allocated and freed in the order of the context's
// streams. So a function can return a batch with its work still queued, or under capture.
class Ciphertexts {
 public:
  Ciphertexts(const Scheme& scheme, Shares shares, uint32_t limbs, double scale,
              uint32_t polynomials = 2);

  [[nodiscard]] const Scheme& scheme() const { return *scheme_; }
  [[nodiscard]] const Shares& shares() const { return shares_; }
  [[nodiscard]] uint32_t limbs() const { return limbs_; }

  // Views: of fewer limbs, and of the first or second half of each device's share.
  [[nodiscard]] Ciphertexts with_limbs(uint32_t limbs) const;
  [[nodiscard]] Ciphertexts half(uint32_t which) const;

  // For the calls of fhe.h, which take all devices at once. It lasts as long as this object.
  struct Batch : mgpu_fhe_batch {
    operator const mgpu_fhe_batch*() const { return this; }
  };
  [[nodiscard]] Batch batch() const;

  // For those of rns.h, which take one device's polynomials.
  [[nodiscard]] uint64_t* on(uint32_t device) const { return parts_[device]; }
  [[nodiscard]] uint64_t stride() const { return stored_limbs_ * scheme_->n(); }
  void for_each_share(auto&& call) const {
    for (uint32_t device = 0; device < shares_.size(); ++device) {
      if (shares_[device] == 0) continue;
      mgpu::ensure(call(scheme_->context.stream(device), device, shares_[device]));
    }
  }

  // All the words that are stored, in the items' order. These block.
  [[nodiscard]] std::vector<uint64_t> download() const;
  void upload(std::span<const uint64_t> words) const;

  double scale;  // a slot holds its value times this

 private:
  [[nodiscard]] uint64_t item_words() const { return polynomials_ * stride(); }

  const Scheme* scheme_;
  Shares shares_;
  uint32_t polynomials_;
  uint32_t limbs_;
  uint32_t stored_limbs_;
  std::vector<mgpu::Buffer<uint64_t>> buffers_;
  std::vector<uint64_t*> parts_;
};

}  // namespace bootstrap
