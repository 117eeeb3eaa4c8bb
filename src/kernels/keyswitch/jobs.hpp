// The family of kernels that make key switching fast on a GPU. A device without it gets the same
// results from the transforms and the RNS kernels.
#pragma once

#include "kernels/keyswitch/head.hpp"
#include "kernels/keyswitch/tail.hpp"
#include "kernels/keyswitch/tensor_convert.hpp"

namespace mgpu {

class Stream;

class KeySwitchKernels {
 public:
  virtual ~KeySwitchKernels() = default;

  // Each copies its arguments.
  virtual void launch(Stream& stream, const rns::Head& head) const = 0;
  virtual void launch(Stream& stream, const rns::Tail<rns::KeyProduct>& tail) const = 0;
  virtual void launch(Stream& stream, const rns::Tail<rns::AddScaled>& tail) const = 0;
  // The conversions have `bytes`, and data in vectors. The length is a power of two, from 64 on.
  virtual void convert(Stream& stream, const rns::Convert& kernel, u32 most_sources) const = 0;
};

// Calls visit.template operator()<value>(), for a value from kFirst to kLast.
template <u32 kFirst, u32 kLast, class Visit>
void with_constant(u32 value, const Visit& visit) {
  if constexpr (kFirst < kLast) {
    if (value != kFirst) return with_constant<kFirst + 1, kLast>(value, visit);
  }
  visit.template operator()<kFirst>();
}

template <class Visit>
void with_log_n(const rns::Head& head, const Visit& visit) {
  with_constant<rns::kSplitLogN.first, rns::kSplitLogN.last>(head.pass.layout.log_n, visit);
}

template <class Ending, class Visit>
void with_stages(const rns::Tail<Ending>& tail, const Visit& visit) {
  static_assert(sizeof tail <= 4096 && sizeof(rns::Head) <= 4096);
  with_constant<rns::tail_stages(rns::kSplitLogN.first), rns::tail_stages(rns::kSplitLogN.last)>(
      tail.pass.stages, visit);
}

// Calls visit(kernel) with the TensorConvert that does a Convert's work.
template <class Visit>
void with_tensor_convert(const rns::Convert& kernel, u32 most_sources, const Visit& visit) {
  const auto launch = [&](auto own) {
    own.log_threads += 1 - own.kLogEach;
    own.grid.threads <<= 1 - own.kLogEach;
    visit(own);
  };
  const bool bare = !kernel.overflow.used() && !kernel.own && !kernel.term;
  with_constant<1, rns::Convert::kMaxWidth / rns::ByteBlock::kSide>(
      divide_up(most_sources, rns::ByteBlock::kSide), [&]<u32 kBlocks>() {
        bare ? launch(rns::TensorConvert<kBlocks, true>{kernel})
             : launch(rns::TensorConvert<kBlocks, false>{kernel});
      });
}

}  // namespace mgpu
