#include "backend/fault.hpp"

#include <algorithm>
#include <atomic>

#include "backend/device.hpp"

namespace mgpu {
namespace {

constexpr u32 kWordsPerPage = 1024;
constexpr u32 kTicketStep = 1U << FaultSink::kFaultBits;

}  // namespace

std::shared_ptr<const FaultSink> FaultBoard::lease(Device& device) {
  auto sink = std::make_unique<FaultSink>();
  {
    const std::scoped_lock lock(mutex_);
    if (idle_.empty()) {
      idle_.reserve((pages_.size() + 1) * kWordsPerPage);
      pages_.push_back(device.allocate(Placement::kPinnedHost, kWordsPerPage * sizeof(u32)));
      auto* words = static_cast<u32*>(pages_.back().get());
      std::fill_n(words, kWordsPerPage, 0);
      for (u32 i = 0; i < kWordsPerPage; ++i) idle_.push_back({words + i, 0});
    }
    *sink = idle_.back();
    idle_.pop_back();
  }
  return {sink.release(), [board = shared_from_this()](FaultSink* returned) {
            const std::unique_ptr<FaultSink> owner(returned);
            const std::scoped_lock lock(board->mutex_);
            board->idle_.push_back({returned->word, returned->ticket + kTicketStep});
          }};
}

Fault take_fault(const FaultSink& sink) {
  const std::atomic_ref<u32> word(*sink.word);
  if (word.load() == 0) return Fault::kNone;
  const u32 fault = word.exchange(0) ^ sink.ticket;
  return fault < kTicketStep ? static_cast<Fault>(fault) : Fault::kNone;
}

void throw_fault(Fault fault, u32 device) {
  switch (fault) {
    case Fault::kRowIndexOutOfRange:
      fail(MGPU_ERROR_INVALID_ARGUMENT, "A scatter or gather on device ", device,
           " skipped a row whose index was out of range; every index must be below indexed_rows.");
    case Fault::kNone:
      break;
  }
  fail(MGPU_ERROR_INTERNAL, "A kernel on device ", device, " reported the unknown fault ",
       static_cast<u32>(fault), ".");
}

}  // namespace mgpu
