#include "runtime/footprint.hpp"

#include <algorithm>
#include <array>
#include <queue>

namespace mgpu {
namespace {

// One repeat of a run. In this order, an output comes before an input that starts where it does.
struct Visit {
  u64 start;
  bool input;
  u64 end;
  u64 run;
  u64 repeat;

  friend auto operator<=>(const Visit&, const Visit&) = default;
};

u64 address_of(const Footprint::Run& run) { return reinterpret_cast<std::uintptr_t>(run.start); }

// Whether all of `low` lies below all of `high`.
bool below(const Footprint& low, const Footprint& high) {
  u64 end = 0;
  for (const auto& run : low.runs) end = std::max(end, address_of(run) + run.bytes);
  end += (low.repeats - 1) * low.stride;
  return std::ranges::all_of(high.runs, [&](const auto& run) { return address_of(run) >= end; });
}

}  // namespace

// Goes up through memory, and remembers the run of each side that reaches furthest.
std::optional<Overlap> find_overlap(const Footprint& out, const Footprint& in, bool in_place) {
  if (below(out, in) || below(in, out)) return std::nullopt;
  std::priority_queue<Visit, std::vector<Visit>, std::greater<>> ahead;
  for (const bool input : {false, true}) {
    const auto& runs = (input ? in : out).runs;
    for (u64 i = 0; i < runs.size(); ++i) {
      const u64 start = address_of(runs[i]);
      if (runs[i].bytes != 0) ahead.push({start, input, start + runs[i].bytes, i, 0});
    }
  }

  for (std::array<Visit, 2> furthest = {}; !ahead.empty();) {
    const Visit now = ahead.top();
    ahead.pop();
    const Visit& other = furthest[!now.input];
    const bool same = other.start == now.start && other.end == now.end && other.run == now.run &&
                      other.repeat == now.repeat;
    if (other.end > now.start && !(in_place && same)) return Overlap{other.run, now.run};
    if (now.end > furthest[now.input].end) furthest[now.input] = now;
    if (const Footprint& side = now.input ? in : out; now.repeat + 1 < side.repeats) {
      ahead.push(
          {now.start + side.stride, now.input, now.end + side.stride, now.run, now.repeat + 1});
    }
  }
  return std::nullopt;
}

}  // namespace mgpu
