// A plan: a domain, with its tables on each device.
#pragma once

#include <memory>
#include <span>
#include <vector>

#include "backend/buffer.hpp"
#include "kernels/ntt/jobs.hpp"
#include "ntt/domain.hpp"
#include "runtime/context.hpp"

namespace mgpu {

// One prime's tables on one device.
struct PrimeTables {
  Arithmetic arithmetic;
  TwiddleLayout layout;
  u64 offset;        // in the device's buffer, of the forward table; the inverse one follows it
  u64 matrix_bytes;  // of each of two more, for matrix passes; 0 if there are none

  [[nodiscard]] u64 start(Direction direction) const {
    return offset + (direction == Direction::kForward ? 0 : layout.bytes);
  }
  [[nodiscard]] u64 matrix_start(Direction direction) const {
    return offset + u64{2} * layout.bytes + (direction == Direction::kForward ? 0 : matrix_bytes);
  }
  [[nodiscard]] u64 end() const { return matrix_start(Direction::kInverse) + matrix_bytes; }
};

struct DeviceTables {
  std::shared_ptr<const Buffer> buffer;
  std::vector<PrimeTables> primes;
};

// Immutable. transforms.hpp has what it is for.
class NttPlan {
 public:
  // Blocking. The plan works on the devices listed, or on all if none is.
  NttPlan(std::shared_ptr<Context> context, Domain domain, std::span<const u32> devices = {});

  [[nodiscard]] const std::shared_ptr<Context>& context() const { return context_; }
  [[nodiscard]] const Domain& domain() const { return domain_; }
  [[nodiscard]] u64 table_bytes() const { return table_bytes_; }

  [[nodiscard]] const DeviceTables& tables(const Stream& stream) const {
    return devices_[stream.device().index()];
  }

  // The most stages that an extension can skip, on every device and for every prime.
  [[nodiscard]] u32 max_skipped_stages() const { return max_skipped_stages_; }

 private:
  std::shared_ptr<Context> context_;
  Domain domain_;
  std::vector<DeviceTables> devices_;
  u64 table_bytes_ = 0;
  u32 max_skipped_stages_;
};

}  // namespace mgpu
