#include "collective/transport.hpp"

#include <map>

#include "collective/group.hpp"
#include "collective/staging.hpp"

namespace mgpu {
namespace {

// With more small copies than this between two devices, and no kernel that may touch both ends, a
// pair of kernels and a slot of pinned memory beat the copy engines.
constexpr u64 kMaxLoneCopies = 8;

// The work of one exchange, sorted by who does it.
class Routes {
 public:
  Routes(Streams streams, std::span<const Transfer> transfers)
      : streams_(streams),
        by_kernel_(streams.size()),
        by_engine_(streams.size()),
        sent_(streams.size()) {
    for (const Transfer& transfer : transfers) {
      if (transfer.bytes != 0 && transfer.to != transfer.from) add(transfer);
    }
    for (auto& [link, segments] : lone_) {
      auto& route = segments.size() > kMaxLoneCopies ? staged_[link] : by_engine_[link.to];
      route.insert(route.end(), segments.begin(), segments.end());
    }
  }

  void run() {
    // Pinned memory first: if there is none, nothing has been queued.
    share_capture(streams_);
    std::map<u32, u64> staged_bytes;
    for (const auto& [link, segments] : staged_) {
      for (const Segment& segment : segments) staged_bytes[link.from] += segment.bytes;
    }
    std::map<u32, StagedSender> senders;
    for (const auto& [from, bytes] : staged_bytes)
      senders.try_emplace(from, *streams_[from], bytes);

    Bracket bracket(streams_);
    for (auto& [from, sender] : senders) sender.start();
    for (const auto& [link, segments] : staged_) {
      senders.at(link.from).send(*streams_[link.to], segments);
    }
    for (u32 member = 0; member < streams_.size(); ++member) {
      copy_all(*streams_[member], by_kernel_[member], true);
      copy_all(*streams_[member], by_engine_[member], false);
      if (sent_[member] != 0) streams_[member]->count_sent(sent_[member]);
    }
    bracket.close();
    for (auto& [from, sender] : senders) sender.finish();
  }

 private:
  // Ordered by distance first, so that in each round every device sends to a different one.
  struct Link {
    u32 distance, from, to;
    auto operator<=>(const Link&) const = default;
  };

  void add(const Transfer& transfer) {
    const u32 from = transfer.from_member;
    const u32 to = transfer.to_member;
    const Device& source = streams_[from]->device();
    const Device& target = streams_[to]->device();
    const Segment segment{transfer.to, transfer.from, transfer.bytes};
    if (&source != &target) sent_[from] += transfer.bytes;

    const auto members = static_cast<u32>(streams_.size());
    const Link link{(to + members - from) % members, from, to};
    if (kernel_reaches(target, source, transfer.from)) {
      by_kernel_[to].push_back(segment);
    } else if (kernel_reaches(source, target, transfer.to)) {
      by_kernel_[from].push_back(segment);
    } else if (!source.reaches(target) || !target.reaches(source)) {
      staged_[link].push_back(segment);
    } else if (transfer.bytes <= kSmallCopyBytes) {
      lone_[link].push_back(segment);
    } else {
      by_engine_[to].push_back(segment);
    }
  }

  Streams streams_;
  // For each member: the copies that a kernel of its own may do, and those that need a copy engine.
  std::vector<std::vector<Segment>> by_kernel_;
  std::vector<std::vector<Segment>> by_engine_;
  std::map<Link, std::vector<Segment>> lone_;
  std::map<Link, std::vector<Segment>> staged_;
  std::vector<u64> sent_;
};

}  // namespace

void LocalTransport::exchange(Streams streams, std::span<const Transfer> transfers) {
  Routes(streams, transfers).run();
}

Transport& transport_of(const Context& context) {
  static LocalTransport local;  // it has no state
  if (context.group()) return *context.group();
  return local;
}

bool kernel_reaches(const Device& device, const Device& owner, const void* pointer) {
  return &device == &owner ||
         (device.reaches(owner) && owner.resources().allocations().bytes_from(pointer) != 0);
}

}  // namespace mgpu
