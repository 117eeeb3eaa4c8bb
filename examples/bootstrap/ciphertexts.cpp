#include "ciphertexts.hpp"

#include <numeric>
#include <utility>

namespace bootstrap {

Shares even_shares(const Scheme& scheme, uint64_t count) {
  Shares shares(scheme.context.device_count());
  mgpu::ensure(mgpu_distribute_work(scheme.context, shares.data(), nullptr, count, nullptr));
  return shares;
}

Ciphertexts::Ciphertexts(const Scheme& scheme, Shares shares, uint32_t limbs, double scale,
                         uint32_t polynomials)
    : scale(scale),
      scheme_(&scheme),
      shares_(std::move(shares)),
      polynomials_(polynomials),
      limbs_(limbs),
      stored_limbs_(limbs) {
  for (uint32_t device = 0; device < shares_.size(); ++device) {
    buffers_.emplace_back(scheme.context.stream(device), shares_[device] * item_words());
    parts_.push_back(buffers_.back().data());
  }
}

Ciphertexts Ciphertexts::with_limbs(uint32_t limbs) const {
  Ciphertexts view = *this;
  view.limbs_ = limbs;
  return view;
}

Ciphertexts Ciphertexts::half(uint32_t which) const {
  Ciphertexts view = *this;
  for (uint32_t device = 0; device < shares_.size(); ++device) {
    view.shares_[device] /= 2;
    view.parts_[device] += which * view.shares_[device] * item_words();
  }
  return view;
}

Ciphertexts::Batch Ciphertexts::batch() const {
  return {mgpu::sized<mgpu_fhe_batch>({.polynomials = polynomials_,
                                       .limb_count = limbs_,
                                       .count = std::reduce(shares_.begin(), shares_.end()),
                                       .parts = parts_.data(),
                                       .counts = shares_.data(),
                                       .stored_limb_count = stored_limbs_})};
}

std::vector<uint64_t> Ciphertexts::download() const {
  std::vector<uint64_t> words(batch().count * item_words());
  uint64_t* next = words.data();
  for_each_share([&](mgpu_stream* stream, uint32_t device, uint64_t count) {
    uint64_t* host = std::exchange(next, next + count * item_words());
    return mgpu_download(stream, host, on(device), (next - host) * sizeof *host);
  });
  return words;
}

void Ciphertexts::upload(std::span<const uint64_t> words) const {
  const uint64_t* next = words.data();
  for_each_share([&](mgpu_stream* stream, uint32_t device, uint64_t count) {
    const uint64_t* host = std::exchange(next, next + count * item_words());
    return mgpu_upload(stream, on(device), host, (next - host) * sizeof *host);
  });
}

}  // namespace bootstrap
