// With arguments on the host, each lane has a thread that uploads, computes and downloads one chunk
// after another. So the copies of one lane overlap the arithmetic of another.
#include "collective/pipeline.hpp"

#include <algorithm>
#include <atomic>
#include <cstring>
#include <deque>
#include <future>
#include <thread>

#include "base/best_effort.hpp"
#include "base/bits.hpp"
#include "collective/staging.hpp"

namespace mgpu {
namespace {

constexpr u64 kHostLanes = 4;      // of each device
constexpr u64 kPackingLanes = 12;  // given the cores; one copies a fraction of the bus
constexpr u64 kMinChunkBytes = u64{256} << 10;
constexpr u64 kMaxChunkBytes = u64{16} << 20;
constexpr u64 kMaxPackedChunkBytes = u64{4} << 20;
constexpr u64 kChunksPerLane = 8;  // so that devices that share a batch end together

class PipelineRun {
 public:
  PipelineRun(const Pipeline& pipeline, u64 workspace_words, Wipe wipe,
              const std::function<void(Work)>& body)
      : pipeline_(pipeline), wipe_(wipe), body_(body) {
    for (size_t i = 0; i < pipeline.arguments.size(); ++i) {
      const Items& items = pipeline.arguments[i];
      packed_.push_back(items.host && items.host->need_packing(pipeline.streams.front()->device()));
      if (items.host && !(pipeline.in_place && i > 0)) staged_words_ += items.words;
    }
    hire(staged_words_ + workspace_words);
  }

  void run() {
    if (staged_words_ != 0) {
      run_lanes_in_threads();
    } else {
      for (const Crew& crew : crews_) {
        crew.chunks.run([&](const Chunk& chunk) { run_chunk(chunk, crew.first, nullptr); });
      }
    }
    for (Crew& crew : crews_) crew.chunks.join();
  }

 private:
  // One device's lanes.
  struct Crew {
    Chunks chunks;
    u64 first;  // of its items in the batch
    u64 count;
    std::deque<BounceBuffer> bounces;
  };

  [[nodiscard]] bool packs() const { return std::ranges::count(packed_, true) != 0; }
  [[nodiscard]] bool divided() const { return !pipeline_.offsets.empty(); }

  [[nodiscard]] Chunks chunks_for(Stream& stream, u64 count, u64 words) const {
    const bool has_bus = stream.device().properties().kind != DeviceKind::kCpu;
    if (staged_words_ == 0 || (divided() && !has_bus)) return {stream, count, words, wipe_};
    const u64 cores = std::thread::hardware_concurrency() / pipeline_.streams.size();
    const u64 lanes = packs() ? std::clamp(cores, kHostLanes, kPackingLanes) : kHostLanes;
    const u64 item_bytes = staged_words_ * sizeof(u64);
    u64 bytes = packs() ? kMaxPackedChunkBytes : kMaxChunkBytes;
    if (!divided())
      bytes = std::clamp(count * item_bytes / (lanes * kChunksPerLane), kMinChunkBytes, bytes);
    return {stream, count, words, wipe_, lanes, std::max<u64>(bytes / item_bytes, 1)};
  }

  void hire(u64 words) {
    const u64 devices = pipeline_.streams.size();
    for (u64 g = 0, first = 0; g < devices; ++g) {
      Stream& stream = *pipeline_.streams[g];
      const u64 count = divided() ? pipeline_.offsets[g + 1] - first
                                  : divide_up(pipeline_.count - first, devices - g);
      if (count == 0) continue;
      try {
        Crew crew = {chunks_for(stream, count, words), divided() ? first : 0,
                     divided() ? count : pipeline_.count};
        while (packs() && crew.bounces.size() < crew.chunks.lanes()) {
          crew.bounces.emplace_back(stream.device(), bounce_bytes(crew));
        }
        crews_.push_back(std::move(crew));
        first += count;
      } catch (const Error& error) {
        const bool last_hope = divided() || (crews_.empty() && g + 1 == devices);
        if (error.status() != MGPU_ERROR_OUT_OF_MEMORY || last_hope) throw;
      }
    }
  }

  [[nodiscard]] u64 bounce_bytes(const Crew& crew) const {
    return crew.chunks.items() * staged_words_ * sizeof(u64);
  }

  void run_lanes_in_threads() {
    std::vector<std::atomic<u64>> taken(crews_.size());
    std::vector<std::future<void>> lanes;
    for (size_t i = 0; i < crews_.size(); ++i) {
      for (u64 lane = 0; lane < crews_[i].chunks.lanes(); ++lane) {
        // The caller's thread takes the first lane, and any whose stream is that thread's own.
        const bool here = lanes.empty() || crews_[i].chunks.chunk(lane, 0, 0).stream.per_thread();
        const auto policy =
            here ? std::launch::deferred : std::launch::async | std::launch::deferred;
        lanes.push_back(std::async(policy, &PipelineRun::run_lane, this, std::cref(crews_[i]), lane,
                                   std::ref(taken[divided() ? i : 0])));
      }
    }
    for (std::future<void>& lane : lanes) lane.get();
  }

  void run_lane(const Crew& crew, u64 lane, std::atomic<u64>& taken) const {
    std::byte* bounce = packs() ? crew.bounces[lane].data() : nullptr;
    const auto finish = [&] {
      // The caller may free its memory as soon as the call returns.
      best_effort([&] { crew.chunks.chunk(lane, 0, 0).stream.drain(); });
      if (bounce != nullptr && wipe_ == Wipe::kYes) explicit_bzero(bounce, bounce_bytes(crew));
    };
    try {
      const u64 step = crew.chunks.items();
      for (u64 first = taken.fetch_add(step); first < crew.count; first = taken.fetch_add(step)) {
        run_chunk(crew.chunks.chunk(lane, first, std::min(step, crew.count - first)), crew.first,
                  bounce);
      }
    } catch (...) {
      taken = crew.count;
      finish();
      throw;
    }
    finish();
  }

  // The bounce buffer mirrors the start of the workspace.
  void run_chunk(Chunk chunk, u64 crew_first, std::byte* bounce) const {
    const std::vector<Items>& arguments = pipeline_.arguments;
    const u64 first = crew_first + chunk.first;
    const u64* start = chunk.workspace.take(0).data;
    const u64 outputs = pipeline_.outputs;
    std::vector<Polys> here(outputs + 3);
    const auto bytes = [&](size_t i) { return reinterpret_cast<std::byte*>(here[i].data); };
    const auto mirror = [&](size_t i) {
      return packed_[i] ? bounce + (here[i].data - start) * sizeof(u64) : nullptr;
    };
    for (size_t i = 0; i < arguments.size(); ++i) {
      const auto& [words, host, parts] = arguments[i];
      if (!host) {
        here[i] = Polys{parts[chunk.stream.device().index()], words}.from(chunk.first);
        continue;
      }
      here[i] = pipeline_.in_place && i > 0 ? here[0] : chunk.workspace.take(words);
      if (i >= outputs) host->upload(chunk.stream, bytes(i), mirror(i), first, chunk.count);
    }
    body_({{chunk.stream, first, chunk.count, chunk.workspace},
           here[0],
           {here[outputs], here[outputs + 1], here[outputs + 2]},
           std::span(here).first(outputs)});
    for (size_t i = 0; i < outputs; ++i) {
      if (const auto& host = arguments[i].host)
        host->download(chunk.stream, bytes(i), mirror(i), first, chunk.count);
    }
    if (staged_words_ != 0 && !arguments[0].host) chunk.stream.synchronize();
  }

  const Pipeline& pipeline_;
  Wipe wipe_;
  const std::function<void(Work)>& body_;
  std::vector<bool> packed_;  // for each argument
  u64 staged_words_ = 0;      // for each item
  std::deque<Crew> crews_;
};

}  // namespace

void Pipeline::run(u64 workspace_words, Wipe wipe, const std::function<void(Work)>& body) const {
  if (count == 0) return;
  Bracket bracket(streams);
  PipelineRun(*this, workspace_words, wipe, body).run();
  bracket.close();
  if (std::ranges::none_of(arguments, [](const Items& items) { return items.host.has_value(); }))
    return;
  for (Stream* stream : streams) stream->synchronize();
}

}  // namespace mgpu
