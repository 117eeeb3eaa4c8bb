// With arguments on the host, each lane has a thread that uploads, computes and downloads one chunk
// after another. So the copies of one lane overlap the arithmetic of another. If the host has to
// pack the data, there are more lanes; or if chunks are large, more threads help each with that.
#include "collective/pipeline.hpp"

#include <algorithm>
#include <atomic>
#include <bit>
#include <cstring>
#include <deque>
#include <future>
#include <mutex>
#include <thread>

#include "base/best_effort.hpp"
#include "base/bits.hpp"
#include "collective/staging.hpp"

namespace mgpu {
namespace {

constexpr u64 kHostLanes = 4;        // of each device
constexpr u64 kPackingThreads = 16;  // given the cores; one copies a fraction of the bus
constexpr u64 kMinChunkBytes = u64{256} << 10;
constexpr u64 kMaxChunkBytes = u64{16} << 20;
constexpr u64 kMaxPackedChunkBytes = u64{4} << 20;
constexpr u64 kSlotBytes = u64{2} << 20;  // stays in a core's cache
constexpr u64 kChunksPerLane = 8;         // so that devices that share a batch end together

class PipelineRun {
 public:
  PipelineRun(const Pipeline& pipeline, u64 workspace_words, Wipe wipe,
              const std::function<void(Work)>& body)
      : pipeline_(pipeline), wipe_(wipe), body_(body) {
    for (size_t i = 0; i < pipeline.arguments.size(); ++i) {
      const Items& items = pipeline.arguments[i];
      packed_.push_back(items.host && items.host->need_packing(pipeline.streams.front()->device()));
      if (items.host && !(pipeline.in_place && i > 0)) staged_words_ += items.words;
      if (items.host) {
        least_items_ =
            std::max(least_items_, items.host->least_items(pipeline.streams.front()->device()));
      }
    }
    least_items_ = std::min(least_items_, pipeline.count);
    hire(staged_words_ + workspace_words);
  }

  void run() {
    if (staged_words_ != 0) {
      run_lanes_in_threads();
    } else {
      for (const Crew& crew : crews_) {
        crew.chunks.run([&](const Chunk& chunk) { run_chunk(chunk, crew, 0); });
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
    // Lanes with helpers take turns at uploading, and at downloading, so that they fall out of
    // step.
    std::unique_ptr<std::mutex[]> turns = std::make_unique<std::mutex[]>(2);
  };

  [[nodiscard]] bool packs() const { return std::ranges::count(packed_, true) != 0; }
  [[nodiscard]] bool divided() const { return !pipeline_.offsets.empty(); }

  [[nodiscard]] u64 cores() const {
    return std::thread::hardware_concurrency() / pipeline_.streams.size();
  }
  [[nodiscard]] bool helped() const {
    return packs() && least_items_ * staged_words_ * sizeof(u64) > kMaxPackedChunkBytes;
  }

  [[nodiscard]] Chunks chunks_for(Stream& stream, u64 count, u64 words) const {
    const bool has_bus = stream.device().properties().kind != DeviceKind::kCpu;
    if (staged_words_ == 0 || (divided() && !has_bus)) return {stream, count, words, wipe_};
    const u64 lanes =
        packs() && !helped() ? std::clamp(cores(), kHostLanes, kPackingThreads) : kHostLanes;
    const u64 item_bytes = staged_words_ * sizeof(u64);
    u64 bytes = packs() ? kMaxPackedChunkBytes : kMaxChunkBytes;
    if (!divided())
      bytes = std::clamp(count * item_bytes / (lanes * kChunksPerLane), kMinChunkBytes, bytes);
    const u64 items = std::max<u64>(bytes / item_bytes / least_items_, 1) * least_items_;
    return {stream, count, words, wipe_, lanes, items, least_items_};
  }

  void hire(u64 words) {
    const u64 devices = pipeline_.streams.size();
    for (u64 g = 0, first = 0; g < devices; ++g) {
      Stream& stream = *pipeline_.streams[g];
      const u64 left = pipeline_.count - first;
      const u64 count = divided()
                            ? pipeline_.offsets[g + 1] - first
                            : std::min(std::max(divide_up(left, devices - g), least_items_), left);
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

  [[nodiscard]] u64 slot_bytes(const Crew& crew) const {
    return std::min(std::bit_ceil(crew.chunks.items() * staged_words_ * sizeof(u64)), kSlotBytes);
  }
  [[nodiscard]] u64 slots() const {
    return helped() ? std::clamp<u64>(cores(), 2, kPackingThreads) : 1;
  }
  [[nodiscard]] u64 bounce_bytes(const Crew& crew) const { return slots() * slot_bytes(crew); }

  // Uploads and downloads that run at once share the cores by their sizes.
  [[nodiscard]] u64 threads(const Crew& crew, const Items& items) const {
    if (crew.chunks.lanes() == 1) return slots();
    const u64 both = staged_words_ * (pipeline_.in_place ? 2 : 1);
    return std::clamp<u64>(cores() * items.words / both, 1, slots());
  }

  void move(const Chunk& chunk, const Crew& crew, u64 lane, size_t argument, Polys here) const {
    const Items& items = pipeline_.arguments[argument];
    const bool down = argument < pipeline_.outputs;
    const auto transfer =
        std::bind_front(down ? &HostArrays::download : &HostArrays::upload, &*items.host,
                        std::ref(chunk.stream), reinterpret_cast<std::byte*>(here.data));
    const u64 first = crew.first + chunk.first;
    if (!packed_[argument]) return transfer(nullptr, first, chunk.count);
    // One thread is enough to wait for the arithmetic.
    if (down && helped()) chunk.stream.synchronize();
    const Bounce bounce = {crew.bounces[lane].data(), slot_bytes(crew), threads(crew, items)};
    std::unique_lock turn(crew.turns[down ? 1 : 0], std::defer_lock);
    if (helped()) turn.lock();
    transfer(&bounce, first, chunk.count);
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
        run_chunk(crew.chunks.chunk(lane, first, std::min(step, crew.count - first)), crew, lane);
      }
    } catch (...) {
      taken = crew.count;
      finish();
      throw;
    }
    finish();
  }

  void run_chunk(Chunk chunk, const Crew& crew, u64 lane) const {
    const std::vector<Items>& arguments = pipeline_.arguments;
    const u64 first = crew.first + chunk.first;
    const u64 outputs = pipeline_.outputs;
    std::vector<Polys> here(outputs + 3);
    for (size_t i = 0; i < arguments.size(); ++i) {
      const auto& [words, host, parts] = arguments[i];
      if (!host) {
        here[i] = Polys{parts[chunk.stream.device().index()], words}.from(chunk.first);
        continue;
      }
      here[i] = pipeline_.in_place && i > 0 ? here[0] : chunk.workspace.take(words);
      if (i >= outputs) move(chunk, crew, lane, i, here[i]);
    }
    body_({{chunk.stream, first, chunk.count, chunk.workspace},
           here[0],
           {here[outputs], here[outputs + 1], here[outputs + 2]},
           std::span(here).first(outputs)});
    for (size_t i = 0; i < outputs; ++i) {
      if (arguments[i].host) move(chunk, crew, lane, i, here[i]);
    }
    if (staged_words_ != 0) chunk.stream.synchronize();
  }

  const Pipeline& pipeline_;
  Wipe wipe_;
  const std::function<void(Work)>& body_;
  std::vector<bool> packed_;  // for each argument
  u64 staged_words_ = 0;      // for each item
  u64 least_items_ = 1;       // of a chunk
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
