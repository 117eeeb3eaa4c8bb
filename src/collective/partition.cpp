#include "collective/partition.hpp"

#include <algorithm>
#include <functional>
#include <numeric>

#include "runtime/memory.hpp"

namespace mgpu {

// Whole granules by the method of largest remainders.
std::vector<u64> split_by_weight(u64 total, std::span<const u64> weights, u64 granularity) {
  const u128 weight_sum = std::accumulate(weights.begin(), weights.end(), u128{0});
  require(weight_sum != 0, "All weights are zero; at least one device must take work.");
  const u64 shortfall = (granularity - total % granularity) % granularity;
  const u64 granules = total / granularity + (shortfall != 0 ? 1 : 0);

  std::vector<u64> shares(weights.size());
  std::vector<u128> remainders(weights.size());
  u64 left_over = granules;
  for (u64 i = 0; i < weights.size(); ++i) {
    shares[i] = static_cast<u64>(u128{granules} * weights[i] / weight_sum);
    remainders[i] = u128{granules} * weights[i] % weight_sum;
    left_over -= shares[i];
  }
  for (; left_over != 0; --left_over) {
    const auto largest = std::ranges::max_element(remainders);
    ++shares[largest - remainders.begin()];
    *largest = 0;
  }

  const auto last = std::find_if(shares.rbegin(), shares.rend(), std::identity{});
  for (u64& share : shares) share *= granularity;
  if (last != shares.rend()) *last -= shortfall;
  return shares;
}

std::vector<u64> split_evenly(u64 total, u32 shares) {
  return split_by_weight(total, std::vector<u64>(shares, 1));
}

std::vector<u64> free_memory_weights(const Context& context, u32 device_count) {
  std::vector<u64> weights(device_count);
  for (u32 first = 0; first < device_count; ++first) {
    std::vector<const Device*> sharing = context.siblings(context.device(first));
    std::erase_if(sharing, [&](const Device* device) { return device->index() >= device_count; });
    if (sharing.front()->index() != first) continue;
    // One reading for all of them, so that equal devices get equal shares.
    const u64 free = uncapped_memory(*sharing.front()).free / sharing.size();
    for (const Device* one : sharing) weights[one->index()] = std::min(free, one->usage()->room());
  }
  if (std::ranges::max(weights) == 0) std::ranges::fill(weights, 1);
  return weights;
}

std::vector<u64> offsets_of(std::span<const u64> counts) {
  std::vector<u64> offsets(counts.size() + 1);
  std::partial_sum(counts.begin(), counts.end(), offsets.begin() + 1);
  return offsets;
}

}  // namespace mgpu
