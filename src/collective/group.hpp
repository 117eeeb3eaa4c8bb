// Who takes part in a call: devices of this context, or the ranks of a group of processes.
#pragma once

#include <algorithm>
#include <functional>
#include <memory>
#include <vector>

#include "backend/buffer.hpp"
#include "collective/transport.hpp"

namespace mgpu {

// Members `first_local` and on are this context's first `local_count` devices.
struct Members {
  u32 count;
  u32 first_local;
  u32 local_count;

  [[nodiscard]] bool local(u32 member) const { return member - first_local < local_count; }
  [[nodiscard]] u32 device(u32 member) const { return member - first_local; }

  // An entry for each member, from one for each local device. The others are null.
  template <class T>
  [[nodiscard]] std::vector<T*> spread(T* const* entries) const {
    std::vector<T*> all(count);
    std::copy_n(entries, local_count, all.begin() + first_local);
    return all;
  }
};

// For a call on the context's first `device_count` devices.
Members members_of(const Context& context, u32 device_count);

// Something that all ranks must have in common.
struct Term {
  const char* name;
  u64 value;
};

u64 digest(std::span<const u64> words);

// The transport between processes that have one device each. It does not own its context.
class Group : public Transport {
 public:
  [[nodiscard]] u32 rank() const { return rank_; }
  [[nodiscard]] u32 size() const { return size_; }

  void check_streams(Streams streams) const override;
  void exchange(Streams streams, std::span<const Transfer> transfers) final;
  void barrier(Streams streams) final;

  // Blocking. Runs `prepare` on every rank, and throws on all of them if it throws on any, or if
  // the terms that it returns differ.
  void agree(const std::function<std::vector<Term>()>& prepare);

 protected:
  // What this rank sends to another and receives from it, in order.
  struct Traffic {
    std::vector<std::span<const std::byte>> sent;
    std::vector<std::span<std::byte>> received;
  };

  Group(Device& device, u32 rank, u32 size);

  // `traffic` has an entry for each rank. This rank's own is empty, unless it is the only one.
  virtual void carry(Stream& stream, std::span<const Traffic> traffic) = 0;

 private:
  void gather_records(Streams streams, u64 record_bytes);

  Device& device_;
  u32 rank_;
  u32 size_;
  Buffer records_;  // held from the start, so that a rank that is out of memory can still say so
  bool broken_ = false;
};

}  // namespace mgpu
