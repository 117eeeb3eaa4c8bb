// A plan: a domain, with its tables on each device.
#pragma once

#include <memory>
#include <vector>

#include "backend/ntt_kernels.hpp"
#include "ntt/domain.hpp"
#include "runtime/context.hpp"

namespace mgpu {

// One prime's tables on one device.
struct PrimeTables {
  Arithmetic arithmetic;
  TwiddleLayout layout;
  u64 offset;  // in the device's buffer, of the forward table; the inverse one follows it
};

struct DeviceTables {
  std::shared_ptr<const DeviceBuffer> buffer;
  std::vector<PrimeTables> primes;

  [[nodiscard]] const void* table(u32 prime, Direction direction) const;
};

// Immutable. transforms.hpp has what it is for.
class NttPlan {
 public:
  NttPlan(std::shared_ptr<Context> context, Domain domain);

  [[nodiscard]] const std::shared_ptr<Context>& context() const { return context_; }
  [[nodiscard]] const Domain& domain() const { return domain_; }
  [[nodiscard]] u64 table_bytes() const { return table_bytes_; }

  // Refuses a stream of another context.
  [[nodiscard]] const DeviceTables& tables(const Stream& stream) const;

  // The most levels that an extension can skip, on every device and for every prime.
  [[nodiscard]] u32 max_skipped_levels() const { return max_skipped_levels_; }

 private:
  std::shared_ptr<Context> context_;
  Domain domain_;
  std::vector<DeviceTables> devices_;
  u64 table_bytes_ = 0;
  u32 max_skipped_levels_;
};

}  // namespace mgpu
