// Checks a transform's options, pointers and strides, and turns them into operands.
#pragma once

#include "capi/arguments.hpp"
#include "ntt/transforms.hpp"

namespace mgpu::capi {

class NttCall {
 public:
  // `operation` is an MGPU_OP_*. Without a stream, the data is in host memory.
  NttCall(const NttPlan& plan, Stream* stream, u32 operation, u64 batch,
          const mgpu_ntt_options* options);

  [[nodiscard]] const mgpu_ntt_options& given() const { return given_; }
  [[nodiscard]] ntt::Options options() const;
  // With a pointer for each limb, the batch is one polynomial that has the limbs of all.
  [[nodiscard]] ntt::Batch batch() const { return {plan_, *stream_, primes_, batch_}; }
  [[nodiscard]] std::span<const u32> polynomial_primes() const {
    return std::span(primes_).first(limb_count_);
  }

  // The batch is not empty.
  [[nodiscard]] ntt::Operand output(void* out) const;
  // An input that is no shorter than `out` must be that, or apart from it.
  [[nodiscard]] ntt::Operand input(const char* name, const void* in, u32 log_blowup,
                                   const ntt::Operand* out) const;

  // The same for an extension, and its log_blowup.
  [[nodiscard]] ntt::Operand input_to_extend(const void* in, u32 log_blowup,
                                             const ntt::Operand& out) const;
  [[nodiscard]] u32 blowup_from(const NttPlan& source) const;

  [[nodiscard]] u64 workspace_bytes(u32 log_blowup) const;
  // For a call that is about to use it.
  void check_workspace(u32 log_blowup) const;

 private:
  [[nodiscard]] bool scattered() const { return (given_.flags & MGPU_NTT_LIMB_POINTERS) != 0; }
  [[nodiscard]] ntt::Shape checked_shape(u32 log_length) const;
  [[nodiscard]] ntt::Operand locate(const char* name, const void* data, u32 log_length, u64 element,
                                    u64 limb, u64 batch) const;
  void check_memory(const char* name, const void* start, u64 bytes) const;

  const NttPlan& plan_;
  Stream* stream_;
  u32 operation_;
  mgpu_ntt_options given_;
  u64 limb_count_;
  u64 batch_;
  std::vector<u32> primes_;
};

inline u32 operation_of(Direction direction) {
  return direction == Direction::kForward ? MGPU_OP_FORWARD : MGPU_OP_INVERSE;
}

}  // namespace mgpu::capi
