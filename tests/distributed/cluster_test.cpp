// Groups, with threads for ranks. `./dev check --ranks` covers real MPI.
#include <condition_variable>
#include <cstring>
#include <deque>
#include <future>
#include <map>

#include "cluster/nccl_group.hpp"
#include "tests/distributed/rank_trials.hpp"
#include "tests/distributed/trial.hpp"

namespace mgpu::test {
namespace {

// Contexts that have joined one group, whose messages pass through queues.
class ThreadRanks {
 public:
  ThreadRanks(Backend backend, u32 count) : ends_(count) {
    for (u32 rank = 0; rank < count; ++rank) {
      ends_[rank] = {this, rank};
      const mgpu_transport transport = {
          .struct_size = sizeof transport,
          .rank = rank,
          .rank_count = count,
          .state = &ends_[rank],
          .send_receive = send_receive,
          .release = [](void* end) { ++static_cast<End*>(end)->ranks->released; }};
      contexts.emplace_back(backend, 1, ContextOptions{.simulation = delays(rank, 30)});
      REQUIRE_OK(mgpu_join(contexts.back(), &transport));
    }
  }

  // Runs body(context, rank) on every rank at once, and returns what each throws, or "".
  template <class Body>
  std::vector<std::string> run(const Body& body) {
    std::vector<std::future<std::string>> threads;
    for (u32 rank = 0; rank < contexts.size(); ++rank) {
      threads.push_back(std::async(std::launch::async, [&, rank]() -> std::string {
        try {
          body(contexts[rank], rank);
          return "";
        } catch (const std::exception& error) {
          return error.what();
        }
      }));
    }
    std::vector<std::string> outcomes;
    for (auto& thread : threads) outcomes.push_back(thread.get());
    return outcomes;
  }

  [[nodiscard]] std::vector<std::string> all_well() const {
    return std::vector<std::string>(contexts.size());
  }

  std::atomic<bool> cut{false};
  std::atomic<u32> released{0};

 private:
  struct End {
    ThreadRanks* ranks;
    u32 rank;
  };

  static const char* send_receive(void* state, void* received, u64 received_bytes, u32 from,
                                  const void* sent, u64 sent_bytes, u32 to) {
    const auto [ranks, rank] = *static_cast<End*>(state);
    if (ranks->cut) return "the link is cut";
    std::unique_lock lock(ranks->mutex_);
    const auto* bytes = static_cast<const unsigned char*>(sent);
    if (sent_bytes != 0) ranks->queues_[{rank, to}].emplace_back(bytes, bytes + sent_bytes);
    ranks->posted_.notify_all();
    if (received_bytes == 0) return nullptr;
    std::deque<Bytes>& queue = ranks->queues_[{from, rank}];
    if (!ranks->posted_.wait_for(lock, std::chrono::minutes(1), [&] { return !queue.empty(); })) {
      return "nothing came";
    }
    if (queue.front().size() != received_bytes) return "a message has the wrong length";
    std::memcpy(received, queue.front().data(), received_bytes);
    queue.pop_front();
    return nullptr;
  }

  std::vector<End> ends_;
  std::mutex mutex_;
  std::condition_variable posted_;
  std::map<std::pair<u32, u32>, std::deque<Bytes>> queues_;

 public:
  std::vector<TestContext> contexts;  // last, so that they go first
};

TEST_CASE("A transform over ranks equals the reference, whatever the options", "[cluster]") {
  const Backend backend = each_backend();
  for (const u32 count : {1, 2, 3, 4}) {
    ThreadRanks ranks(backend, count);
    for (u32 i = 0; i < 22; ++i) {
      const Trial trial(draw_trial(count * 100 + i, count, i % 11));
      REQUIRE(ranks.run([&](const TestContext& context, u32 rank) { trial.run(context, rank); }) ==
              ranks.all_well());
    }
    const TrialBatch batch(draw_trial(count, count, 8), 3);
    REQUIRE(ranks.run([&](const TestContext& context, u32 rank) {
      batch.run(context, false, rank);
    }) == ranks.all_well());
    ranks.contexts.clear();
    CHECK(ranks.released == count);
  }
}

TEST_CASE("Ranks exchange as much as devices do", "[cluster]") {
  ThreadRanks ranks(each_backend(), 4);
  for (const u32 exchanges : {1, 2, 3}) {
    const Trial trial(
        {.distribution = {.coefficient_order = exchanges == 1 ? u32{MGPU_ORDER_BY_CLASS} : 0,
                          .evaluation_order = exchanges == 3 ? u32{MGPU_ORDER_NATURAL} : 0}});
    CHECK(ranks.run([&](const TestContext& context, u32 rank) {
      const check::Sharded sharded = trial.prepare(context, rank);
      const u64 before = context.counters().bytes_sent;
      must(sharded.enqueue());
      const u64 sent = context.counters().bytes_sent - before;
      trial.verify(sharded);
      require(sent == exchanges * trial.input().size() / 16 * 3, "sent ", sent);
    }) == ranks.all_well());
  }
}

TEST_CASE("Collectives span a group, in messages of bounded size", "[cluster]") {
  ThreadRanks ranks(each_backend(), 3);
  std::atomic<u32> arrived = 0;
  CHECK(ranks.run([&](const TestContext& context, u32 rank) {
    try_collectives(context, rank, 3, false);
    std::this_thread::sleep_for(std::chrono::milliseconds(10 * rank));
    ++arrived;
    must(mgpu_barrier(context, nullptr, MGPU_ALL_WAIT_FOR_ROOT, 2, 0));
    must(mgpu_sync(context, 0));
    require(arrived == 3, "barrier");
  }) == ranks.all_well());
}

TEST_CASE("Ranks that disagree on a plan all hear why, and can go on", "[cluster]") {
  ThreadRanks ranks(each_backend(), 3);
  const auto all_hear = [&](const char* text, mgpu_ntt_config odd_config, mgpu_distribution odd) {
    const auto outcomes = ranks.run([&](const TestContext& context, u32 rank) {
      mgpu_ntt_config config = rank == 2 ? odd_config : mgpu_ntt_config{.log_n = 4};
      config.field = MGPU_FIELD_GOLDILOCKS;
      const check::Sharded unused(context, config, rank == 2 ? odd : mgpu_distribution{},
                                  {.rank = rank});
    });
    CAPTURE(outcomes);
    for (const std::string& outcome : outcomes) CHECK(outcome.find(text) != std::string::npos);
  };
  const std::array<u64, 3> counts = {1, 2, 13};
  all_hear("differ in log_n", {.log_n = 5}, {});
  all_hear("differ in the shift", {.log_n = 4, .coset = 1}, {});
  all_hear("differ in the root", {.log_n = 4, .preset = MGPU_PRESET_PLONKY2}, {});
  all_hear("differ in counts", {.log_n = 4}, {.counts = counts.data()});
  all_hear("differ in evaluation_order", {.log_n = 4}, {.evaluation_order = MGPU_ORDER_NATURAL});
  all_hear("On rank 2: log_n is 40", {.log_n = 40}, {});

  const Trial trial({});
  CHECK(ranks.run([&](const TestContext& context, u32 rank) { trial.run(context, rank); }) ==
        ranks.all_well());
}

TEST_CASE("A transport's failure is a status, and so is a capture", "[cluster]") {
  ThreadRanks ranks(each_backend(), 1);
  const TestContext& context = ranks.contexts.front();
  const check::Sharded sharded = Trial({}).prepare(context, 0);
  const u64 held = context.counters().bytes_held;

  mgpu_stream* stream = context.stream();
  OwnedGraph graph;
  REQUIRE_OK(mgpu_graph_begin(context, &stream, 1, graph.out()));
  CHECK_FAILS(MGPU_ERROR_INVALID_STATE, "cannot capture", sharded.enqueue());
  REQUIRE_OK(mgpu_graph_end(graph));

  ranks.cut = true;
  CHECK_FAILS(MGPU_ERROR_TRANSPORT, "the link is cut", sharded.enqueue());
  ranks.cut = false;
  CHECK_FAILS(MGPU_ERROR_TRANSPORT, "out of step", sharded.enqueue());
  CHECK(context.counters().bytes_held == held);
}

TEST_CASE("A bad join is refused", "[cluster]") {
  const TestContext context(Backend::kCpu);
  const check::Sharded early = Trial({}).prepare(context);
  mgpu_transport transport = {.struct_size = sizeof transport, .rank = 1, .rank_count = 1};
  CHECK_REFUSED("rank is 1", mgpu_join(context, &transport));
  transport.rank = 0;
  CHECK_REFUSED("send_receive is NULL", mgpu_join(context, &transport));
  transport.send_receive = [](void* why, void*, u64, u32, const void*, u64, u32) {
    return static_cast<const char*>(why);
  };
  std::string why = "no route";
  transport.state = why.data();
  CHECK_FAILS(MGPU_ERROR_TRANSPORT, why, mgpu_join(context, &transport));
  transport.state = nullptr;
  CHECK_REFUSED("a rank has one", mgpu_join(TestContext(Backend::kCpu, 2), &transport));
  CHECK_REFUSED("nccl_comm is NULL", mgpu_join_nccl(context, nullptr));
  CHECK_FAILS(MGPU_ERROR_UNSUPPORTED, "use MPI", mgpu_join_nccl(context, &transport));
  if (!have_gpu()) CHECK_THROWS_AS(NcclApi::find(), Error);

  REQUIRE_OK(mgpu_join(context, &transport));
  CHECK_FAILS(MGPU_ERROR_INVALID_STATE, "already", mgpu_join(context, &transport));
  CHECK_FAILS(MGPU_ERROR_INVALID_STATE, "before its context joined", early.enqueue());
}

}  // namespace
}  // namespace mgpu::test
