// A random call of a collective, with its answer from a plain loop.
#pragma once

#include <random>

#include "tests/runtime/helpers.hpp"

namespace mgpu::test {

enum class Collective {
  kScatter,
  kGather,
  kIndexedScatter,
  kIndexedGather,
  kBroadcast,
  kAllGather,
  kAllToAll,
  kCopy
};
inline constexpr std::array kCollectives{Collective::kScatter,        Collective::kGather,
                                         Collective::kIndexedScatter, Collective::kIndexedGather,
                                         Collective::kBroadcast,      Collective::kAllGather,
                                         Collective::kAllToAll,       Collective::kCopy};

struct Script {
  Collective collective;
  u64 seed = 1;
  u32 members = 0;  // 0 for all devices
  u64 row_bytes = 24;
  u64 most_rows = 5;  // in one share
  bool even = true;   // every share has most_rows, and the call gives no counts
  bool callers_memory = false;
  bool bad_indexes = false;
};

// No function uses Catch2's macros: they throw, so any thread may call them.
class Rehearsal {
 public:
  // `streams` is empty for the context's own.
  Rehearsal(const TestContext& context, const Script& script,
            std::vector<mgpu_stream*> streams = {});
  Rehearsal(const Rehearsal&) = delete;
  Rehearsal& operator=(const Rehearsal&) = delete;
  ~Rehearsal();

  // Draws new data, and works out the answer.
  void deal();

  // On each stream, before() writes the input and dirties the output, and after() reads the output
  // and wipes the input. Any wait that the collective lacks between them lets a wrong byte through.
  void before();
  mgpu_status call();
  void after();
  void enqueue();

  // Once the streams are synchronised. The bytes around each output count too.
  [[nodiscard]] bool correct() const;
  [[nodiscard]] u64 bytes_between_devices() const;
  [[nodiscard]] u32 root() const { return root_; }

 private:
  struct Array {
    u64 bytes = 0;
    u64 margin = 0;  // on both sides
    unsigned char* device = nullptr;
    unsigned char* host = nullptr;  // pinned
    [[nodiscard]] u64 whole() const { return bytes + 2 * margin; }
  };
  struct Member {
    Array in, out;
    unsigned char* seen = nullptr;
    Bytes expected;
  };
  struct Move {
    u32 to;
    u64 to_row;
    u32 from;
    u64 from_row;
  };

  void plan_moves();
  void draw_indexes(u64 total);
  unsigned char* allocate(u32 device, u64 bytes);

  const TestContext& context_;
  Script script_;
  std::vector<mgpu_stream*> streams_;
  std::mt19937_64 random_;
  u32 size_;
  u32 root_;
  std::vector<u64> counts_;
  std::vector<u64> indexes_;
  u64 indexed_rows_ = 0;
  void* device_indexes_ = nullptr;
  std::vector<Move> moves_;
  std::vector<Member> members_;
  std::vector<std::shared_ptr<void>> memory_;
};

}  // namespace mgpu::test
