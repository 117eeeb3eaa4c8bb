#include "collective/collectives.hpp"

#include <algorithm>

namespace mgpu {

void scatter(Transport& transport, Streams streams, Pointers parts, const void* whole, u32 root,
             const RowSplit& split) {
  std::vector<Transfer> transfers;
  transfers.reserve(streams.size());
  for (u32 m = 0; m < streams.size(); ++m) {
    transfers.push_back({m, parts[m], root, advance(whole, split.start(m)), split.bytes(m)});
  }
  transport.exchange(streams, transfers);
}

void gather(Transport& transport, Streams streams, void* whole, Pointers parts, u32 root,
            const RowSplit& split) {
  std::vector<Transfer> transfers;
  transfers.reserve(streams.size());
  for (u32 m = 0; m < streams.size(); ++m) {
    transfers.push_back({root, advance(whole, split.start(m)), m, parts[m], split.bytes(m)});
  }
  transport.exchange(streams, transfers);
}

void broadcast(Transport& transport, Streams streams, Pointers outs, const void* in, u32 root,
               u64 bytes) {
  std::vector<Transfer> transfers;
  for (u32 m = 0; m < streams.size(); ++m) {
    if (m != root || outs[m] != nullptr) transfers.push_back({m, outs[m], root, in, bytes});
  }
  transport.exchange(streams, transfers);
}

// Each device starts with its next neighbour, so that no source serves everyone at once.
void all_gather(Transport& transport, Streams streams, Pointers outs, Pointers parts,
                const RowSplit& split) {
  const auto members = static_cast<u32>(streams.size());
  std::vector<Transfer> transfers;
  for (u32 to = 0; to < members; ++to) {
    for (u32 step = 1; step <= members; ++step) {
      const u32 from = (to + step) % members;
      transfers.push_back(
          {to, advance(outs[to], split.start(from)), from, parts[from], split.bytes(from)});
    }
  }
  transport.exchange(streams, transfers);
}

void all_to_all(Transport& transport, Streams streams, Pointers outs, Pointers ins,
                const RowSplit& blocks) {
  const auto members = static_cast<u32>(streams.size());
  std::vector<Transfer> transfers;
  for (u32 to = 0; to < members; ++to) {
    u64 received = 0;
    for (u32 from = 0; from < members; ++from) {
      const u64 first = u64{from} * members;
      const void* block = advance(ins[from], blocks.start(first + to) - blocks.start(first));
      transfers.push_back({to, advance(outs[to], received), from, block, blocks.bytes(first + to)});
      received += blocks.bytes(first + to);
    }
    std::rotate(transfers.end() - members, transfers.end() - members + to, transfers.end());
  }
  transport.exchange(streams, transfers);
}

}  // namespace mgpu
