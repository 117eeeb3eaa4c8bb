#include "collective/host_arrays.hpp"

#include <algorithm>
#include <atomic>
#include <cstdint>
#include <cstring>
#include <future>

#include "base/bits.hpp"
#include "collective/staging.hpp"
#include "math/uint256.hpp"

#ifdef __SSE2__
#include <emmintrin.h>
#endif

namespace mgpu {
namespace {

// The shortest pieces of rows that move at the full rate of the bus, as measured on an H100: by a
// copy engine if they are whole cache lines, and otherwise.
constexpr u64 kLineBytes = 64;
constexpr u64 kAlignedRowBytes = 256;
constexpr u64 kAnyRowBytes = 2048;

// For results, which would only be read into the cache to be overwritten.
void copy_past_cache(std::byte* to, const std::byte* from, u64 bytes) {
#ifdef __SSE2__
  if (bytes >= kAnyRowBytes) {
    u64 done = -reinterpret_cast<std::uintptr_t>(to) % kLineBytes;
    std::memcpy(to, from, done);
    for (const u64 end = bytes - (bytes - done) % kLineBytes; done < end; done += sizeof(__m128i)) {
      _mm_stream_si128(reinterpret_cast<__m128i*>(to + done),
                       _mm_loadu_si128(reinterpret_cast<const __m128i*>(from + done)));
    }
    std::memcpy(to + done, from + done, bytes - done);
    return _mm_sfence();
  }
#endif
  std::memcpy(to, from, bytes);
}

// Some items, and where each of their bytes lies when they are packed.
class Packing {
 public:
  Packing(const HostArrays& x, u64 first, u64 items)
      : x_(x), first_(first * x.per_item), arrays_(items * x.per_item) {}

  [[nodiscard]] u64 bytes() const { return arrays_ * x_.array_bytes(); }
  [[nodiscard]] std::byte* array(u64 i) const {
    return x_.starts[(first_ + i) % x_.starts.size()] + (first_ + i) / x_.starts.size() * x_.stride;
  }

  // Whether they are columns, and not all of their matrix.
  [[nodiscard]] bool block() const { return x_.columns && arrays_ != x_.element_stride; }
  [[nodiscard]] u64 row_bytes() const { return arrays_ * x_.element_bytes; }
  [[nodiscard]] u64 pitch() const { return x_.element_stride * x_.element_bytes; }

  // Calls move(host, offset, bytes) for each contiguous piece of the packed bytes from `begin` to
  // `end`.
  template <class Move>
  void for_pieces(u64 begin, u64 end, const Move& move) const {
    if (x_.columns && !block()) return move(array(0) + begin, begin, end - begin);
    if (!x_.columns && x_.element_stride != 1) return for_elements(begin, end, move);
    const u64 run = block() ? row_bytes() : x_.array_bytes();
    const auto start = [&, top = array(0)](u64 i) {
      return block() ? top + i * pitch() : array(i);
    };
    for (u64 i = begin / run; begin < end;) {
      std::byte* host = start(i) + (begin - i * run);
      // Arrays with starts of their own stay apart: CUDA refuses a copy across two allocations.
      for (++i; i * run < end && x_.stride != 0 && start(i) == start(i - 1) + run;) ++i;
      const u64 stop = std::min(i * run, end);
      move(host, begin, stop - begin);
      begin = stop;
    }
  }

 private:
  // A few rows at a time, which stay in the cache from one array to the next.
  template <class Move>
  void for_elements(u64 begin, u64 end, const Move& move) const {
    constexpr u64 kBand = 64;
    visit_word(x_.element_bytes, [&]<class Word>() {
      const u64 first = begin / sizeof(Word);
      const u64 last = end / sizeof(Word);
      for (u64 top = 0; top < x_.length; top += kBand) {
        for (u64 a = first / x_.length; a * x_.length < last; ++a) {
          const u64 start = a * x_.length;
          std::byte* host = array(a);
          const u64 stop = std::min(start + std::min(top + kBand, x_.length), last);
          for (u64 i = std::max(start + top, first); i < stop; ++i) {
            move(host + (i - start) * pitch(), i * sizeof(Word), sizeof(Word));
          }
        }
      }
    });
  }

  const HostArrays& x_;
  u64 first_;
  u64 arrays_;
};

// Blocking. Calls pass(slot, begin, end, wait) for each slot's worth of the bytes, from the
// bounce's threads. `wait` waits for what the stream has been given.
template <class Pass>
void through_slots(Stream& stream, const Bounce& bounce, u64 bytes, const Pass& pass) {
  std::atomic<u64> taken = 0;
  const auto help = [&](u64 thread) {
    const EventLease copied = stream.device().resources().lease_event();
    const auto wait = [&] {
      stream.record(*copied);
      copied->synchronize();
    };
    for (u64 begin = 0; (begin = taken.fetch_add(bounce.slot_bytes)) < bytes;) {
      pass(bounce.slots + thread * bounce.slot_bytes, begin,
           std::min(begin + bounce.slot_bytes, bytes), wait);
    }
  };
  const u64 threads = stream.per_thread() ? 1 : bounce.threads;
  std::vector<std::future<void>> helpers;
  for (u64 i = 1; i < std::min(threads, divide_up(bytes, bounce.slot_bytes)); ++i) {
    helpers.push_back(std::async(std::launch::async | std::launch::deferred, help, i));
  }
  help(0);
  for (std::future<void>& helper : helpers) helper.get();
}

}  // namespace

bool HostArrays::need_packing(const Device& device) const {
  if (device.copies_slowly(starts.front())) return true;
  if (columns) return element_stride * element_bytes > BlockCopy::kMaxPitch;
  return element_stride != 1 || (!dense && array_bytes() < kSmallCopyBytes);
}

u64 HostArrays::least_items(const Device& device) const {
  if (!columns) return 1;
  const bool lines =
      (reinterpret_cast<std::uintptr_t>(starts.front()) | element_stride * element_bytes) %
          kLineBytes ==
      0;
  return (lines && !need_packing(device) ? kAlignedRowBytes : kAnyRowBytes) / element_bytes;
}

void HostArrays::upload(Stream& stream, std::byte* to, const Bounce* bounce, u64 first,
                        u64 items) const {
  const Packing packing(*this, first, items);
  if (bounce != nullptr) {
    through_slots(stream, *bounce, packing.bytes(),
                  [&](std::byte* slot, u64 begin, u64 end, auto wait) {
                    packing.for_pieces(begin, end, [&](std::byte* host, u64 at, u64 bytes) {
                      std::memcpy(slot + (at - begin), host, bytes);
                    });
                    stream.copy(to + begin, slot, end - begin);
                    wait();
                  });
  } else if (packing.block()) {
    stream.copy_block(
        {to, packing.row_bytes(), packing.array(0), packing.pitch(), packing.row_bytes(), length});
  } else {
    packing.for_pieces(0, packing.bytes(), [&](std::byte* host, u64 at, u64 bytes) {
      stream.copy(to + at, host, bytes);
    });
  }
}

void HostArrays::download(Stream& stream, std::byte* from, const Bounce* bounce, u64 first,
                          u64 items) const {
  const Packing packing(*this, first, items);
  if (bounce != nullptr) {
    through_slots(stream, *bounce, packing.bytes(),
                  [&](std::byte* slot, u64 begin, u64 end, auto wait) {
                    stream.copy(slot, from + begin, end - begin);
                    wait();
                    packing.for_pieces(begin, end, [&](std::byte* host, u64 at, u64 bytes) {
                      copy_past_cache(host, slot + (at - begin), bytes);
                    });
                  });
  } else if (packing.block()) {
    stream.copy_block({packing.array(0), packing.pitch(), from, packing.row_bytes(),
                       packing.row_bytes(), length});
  } else {
    packing.for_pieces(0, packing.bytes(), [&](std::byte* host, u64 at, u64 bytes) {
      stream.copy(host, from + at, bytes);
    });
  }
}

}  // namespace mgpu
