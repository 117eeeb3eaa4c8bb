// Turns a job into launches. schedule.cpp cuts it into passes and picks a kernel of the catalogue
// for each; tile_kernels.cpp hands them their limbs.
#pragma once

#include <optional>
#include <vector>

#include "kernels/ntt/jobs.hpp"
#include "kernels/ntt/tuning.hpp"
#include "kernels/ntt/two_pass.hpp"

namespace mgpu::tiles {

struct Card {
  Tuning tuning;
  bool fast_fp64;
  bool two_pass;     // its cache has room for them to share a launch
  u32 shared_bytes;  // the most that a block can have
  u32 multiprocessors;
  bool clusters = false;
};

// That of the nearest architecture that has one.
const Tuning& tuning_for(u32 architecture);

struct TileLaunch {
  u32 kernel;  // its index in the catalogue
  Direction direction;
  u32 tiles;
  u32 limb_count;     // a block for each tile of each
  const void* work;   // a Pass, or a TwoPass
  const void* limbs;  // the Limbs of the kernel's arithmetic
};

// A GPU runs the launches, and a test steps them.
class TileKernels : public NttKernels {
 public:
  explicit TileKernels(const Card& card) : card_(card) {}

  [[nodiscard]] TableFormat format(const TransformField& field) const override;
  [[nodiscard]] u32 fusable_stages(const NttJob& job) const override;
  // One for each polynomial, if the job's passes may be joined.
  [[nodiscard]] u64 wanted_counters(const NttJob& job) const override;
  void transform(Stream& stream, const NttJob& job) const override;

 private:
  virtual void launch(Stream& stream, const TileLaunch& launch) const = 0;

  // The passes for `batch` of the job's polynomials, in the order in which they run.
  [[nodiscard]] std::vector<Pass> schedule(const NttJob& job, u32 batch) const;
  // The same passes in one launch, if that is faster for so many limbs.
  [[nodiscard]] std::optional<TwoPass> join_passes(const NttJob& job,
                                                   const std::vector<Pass>& passes,
                                                   u32 limbs) const;
  // The most polynomials that one schedule may have: its lines are counted in 31 bits.
  static u64 max_batch(u32 log_n) { return pow2(log_n < 30 ? 30 - log_n : 0); }

  void run_passes(Stream& stream, const NttJob& job, const std::vector<Pass>& passes,
                  const void* limbs, u32 limb_count) const;

  Card card_;
};

}  // namespace mgpu::tiles
