// A distributed plan with memory for its shards, which takes and gives whole arrays on the host.
#pragma once

#include <mgpu/mgpu.h>

#include <memory>
#include <optional>
#include <span>
#include <vector>

#include "base/types.hpp"

namespace mgpu::check {

// Whole arrays are in the plan's order, except that coefficients by class are in natural order.
class Sharded {
 public:
  struct Placing {
    bool in_place = true;
    u64 margin = 256;         // bytes on both sides of a shard, which must stay as they are
    std::optional<u32> rank;  // in a group
  };

  // Fills in the struct_size of both. The context outlives this.
  Sharded(mgpu_context* context, mgpu_ntt_config config, mgpu_distribution distribution,
          const Placing& placing);

  [[nodiscard]] const std::vector<mgpu_shard>& shards() const { return shards_; }

  // These three steps are on the context's own streams. The first and last block.
  void load(bool inverse, std::span<const std::byte> input);
  [[nodiscard]] mgpu_status enqueue() const;
  // In one call, on the plan of the first.
  [[nodiscard]] static mgpu_status enqueue_all(std::span<const Sharded* const> batch);
  // Throws if a margin has changed, or an input that is not the output.
  [[nodiscard]] std::vector<std::byte> result() const;

  // All three, on elements that the checker holds as 64-bit words.
  std::vector<u64> transform(bool inverse, std::span<const u64> words);

 private:
  struct Run {
    u64 start, bytes;
  };
  struct Memory {
    Memory(mgpu_stream* stream, u64 bytes);

    std::shared_ptr<std::byte> start;
    u64 bytes;
  };

  [[nodiscard]] Run run_of(u32 member, bool coefficients) const;
  [[nodiscard]] std::vector<std::byte> regrouped(std::vector<std::byte> array,
                                                 bool to_classes) const;
  void check_surroundings(u32 device) const;
  void gather(std::vector<std::byte>& whole) const;

  mgpu_context* context_;
  u32 element_bytes_;
  bool by_class_;
  Placing placing_;
  std::shared_ptr<mgpu_dist_plan> plan_;
  std::vector<mgpu_shard> shards_;
  std::vector<mgpu_stream*> streams_;
  std::vector<Memory> memory_;  // each device's: margin, input, margin[, output, margin]
  std::vector<void*> ins_, outs_;
  bool inverse_ = false;
  std::vector<std::byte> input_;
};

}  // namespace mgpu::check
