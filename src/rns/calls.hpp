// The calls of <mgpu/rns.h>, which documents them. Each checks all of its arguments before it
// queues anything.
#pragma once

#include <mgpu/rns.h>

#include "rns/switcher.hpp"

namespace mgpu::rns {

// The arguments that the calls have in common. `b` is null if there is none.
struct Arguments {
  Stream& stream;
  void* out;
  const void* a;
  const void* b;
  u64 batch;
  mgpu_rns_options options;
};

enum class Operation { kAdd, kSubtract, kNegate, kMultiply, kMultiplyAccumulate, kMultiplyScalar };

void call_pointwise(const NttPlan& plan, const Arguments& arguments, Operation operation,
                    const u64* scalars = nullptr);
void call_automorphism(const NttPlan& plan, const Arguments& arguments, u64 galois_element);
void call_rescale(const NttPlan& plan, const Arguments& arguments);
void call_switch_key(const Switcher& switcher, const Resident& key, const Arguments& arguments);

// Immutable.
class Converter {
 public:
  static constexpr u32 kMaxPrimes = 1024;

  // Blocking.
  Converter(const Context& context, Words to, Words from);

  void convert(const Arguments& arguments, u64 length) const;

 private:
  u64 to_count_;
  u64 from_count_;
  Conversions conversion_;
  Resident table_;
};

}  // namespace mgpu::rns
