// The polynomials of a call, and where each of its arguments keeps them.
#pragma once

#include <cstddef>
#include <optional>
#include <span>
#include <vector>

#include "ntt/plan.hpp"
#include "runtime/footprint.hpp"

namespace mgpu::ntt {

// `batch` polynomials of `limbs` limbs of 2^log_length elements.
struct Shape {
  u32 element_bytes;
  u32 log_length;
  u64 limbs;
  u64 batch;

  [[nodiscard]] u64 bytes() const { return batch * limbs * element_bytes << log_length; }
};

struct Operand {
  // Strides count elements.
  static Operand strided(const void* data, const Shape& shape, Strides strides, u64 limb_stride);
  // [batch][limb][element], or if `interleaved`, [limb][element][batch].
  static Operand packed(const void* data, const Shape& shape, bool interleaved = false);

  [[nodiscard]] bool scattered() const { return limb_stride == 0; }
  // The bytes from the first element to the end of the last: of one limb, if they are scattered.
  [[nodiscard]] u64 extent() const;
  [[nodiscard]] bool dense() const { return !scattered() && extent() == shape.bytes(); }
  // The strides that make one batch of all limbs of all polynomials, if there are any.
  [[nodiscard]] std::optional<Strides> flattened() const;
  // The first 2^log_length elements of each limb.
  [[nodiscard]] Operand head(u32 log_length) const;

  Shape shape;
  Strides strides;
  u64 limb_stride;                // 0 if each limb has a pointer of its own; the batch is 1 then
  std::vector<std::byte*> limbs;  // of the first polynomial
};

// Two limbs that share memory, which is exact but for over 2^20 runs of interleaved limbs. With
// `in_place`, a limb of `in` may be exactly the same limb of `out`.
std::optional<Overlap> find_overlap(const Operand& out, const Operand& in, bool in_place = false);
// Operands that only interleave may count too.
bool may_overlap(const Operand& a, const Operand& b);

// Polynomials whose limbs have these primes of a plan, and the stream that works on them.
struct Batch {
  const NttPlan& plan;
  Stream& stream;
  std::span<const u32> primes;
  u64 count;

  [[nodiscard]] u32 log_n() const { return plan.domain().log_n; }
  [[nodiscard]] Shape shape(u32 log_blowup = 0) const {
    return {plan.domain().element_bytes, log_n() - log_blowup, primes.size(), count};
  }
};

}  // namespace mgpu::ntt
