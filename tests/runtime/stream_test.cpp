#include "runtime/ordering.hpp"
#include "tests/runtime/helpers.hpp"

namespace mgpu::test {

TEST_CASE("Pools start at their initial sizes, grow on demand and reuse", "[runtime][stream]") {
  const TestContext context(each_backend(), 2, {.initial_streams = 3, .initial_events = 5});
  CHECK(context.counters(1).streams_created == 1 + 3);
  CHECK(context.counters(1).events_created == 5);
  for (int round = 0; round < 3; ++round) {
    std::vector<OwnedStream> streams(6);
    std::vector<OwnedEvent> events(9);
    for (auto& stream : streams) must(mgpu_stream_create(context, 1, stream.out()));
    for (auto& event : events) must(mgpu_event_create(context, 1, 0, event.out()));
    CHECK(mgpu_stream_device(streams[5]) == 1);
    CHECK(mgpu_stream_native(streams[0]) != mgpu_stream_native(streams[1]));
    CHECK(context.counters(1).streams_live == 1 + 6);
    CHECK(context.counters(1).events_live == 9);
  }
  mgpu_stream_destroy(context.stream(1));  // which does nothing to the context's own
  const mgpu_counters after = context.counters(1);
  CHECK((after.streams_created == 1 + 6 && after.streams_live == 1));
  CHECK((after.events_created == 9 && after.events_live == 0));
  CHECK(context.counters(0).events_created == 5);
}

TEST_CASE("An event marks a point of its stream", "[runtime][stream]") {
  const TestContext context(each_backend(), 2);
  OwnedEvent event;
  u32 reached = 0;
  REQUIRE_OK(mgpu_event_create(context, 0, 0, event.out()));
  REQUIRE_OK(mgpu_stream_wait(context.stream(1), event));
  REQUIRE_OK(mgpu_event_query(event, &reached));
  CHECK(reached == 1);

  Gate gate(context.stream(0));
  REQUIRE_OK(mgpu_event_record(event, context.stream(0)));
  REQUIRE_OK(mgpu_event_query(event, &reached));
  CHECK(reached == 0);
  REQUIRE_OK(mgpu_stream_wait(context.stream(1), event));

  // The next owner gets it as new, and the wait that was queued still holds.
  REQUIRE_OK(mgpu_event_create(context, 0, 0, event.out()));
  REQUIRE_OK(mgpu_event_query(event, &reached));
  CHECK(reached == 1);
  CHECK_FALSE(is_idle(context, context.stream(1)));

  REQUIRE_OK(mgpu_event_record(event, context.stream(0)));
  gate.open();
  REQUIRE_OK(mgpu_event_sync(event));
  REQUIRE_OK(mgpu_event_query(event, &reached));
  CHECK(reached == 1);
}

TEST_CASE("Timing events measure the work between them", "[runtime][stream]") {
  const TestContext context(each_backend(), 2);
  OwnedEvent start;
  OwnedEvent end;
  double milliseconds = 0;
  REQUIRE_OK(mgpu_event_create(context, 0, MGPU_EVENT_TIMING, start.out()));
  REQUIRE_OK(mgpu_event_create(context, 0, MGPU_EVENT_TIMING, end.out()));
  CHECK_FAILS(MGPU_ERROR_INVALID_STATE, "recorded", mgpu_event_elapsed(start, end, &milliseconds));
  Gate gate(context.stream());
  REQUIRE_OK(mgpu_event_record(start, context.stream()));
  dawdle(context.stream());
  REQUIRE_OK(mgpu_event_record(end, context.stream()));
  gate.open();
  REQUIRE_OK(mgpu_event_elapsed(start, end, &milliseconds));
  CHECK(milliseconds > 1.5);

  REQUIRE_OK(mgpu_event_create(context, 0, 0, end.out()));
  CHECK_REFUSED("MGPU_EVENT_TIMING", mgpu_event_elapsed(start, end, &milliseconds));
  REQUIRE_OK(mgpu_event_create(context, 1, MGPU_EVENT_TIMING, end.out()));
  CHECK_REFUSED("one device", mgpu_event_elapsed(start, end, &milliseconds));
}

TEST_CASE("Handles of another device or context are refused", "[runtime][stream]") {
  const Backend backend = each_backend();
  const TestContext context(backend, 2);
  const TestContext other(backend, 2);
  OwnedEvent event;
  REQUIRE_OK(mgpu_event_create(context, 0, 0, event.out()));
  CHECK_REFUSED("its own device", mgpu_event_record(event, context.stream(1)));
  CHECK_REFUSED("another context", mgpu_event_record(event, other.stream(0)));
  CHECK_REFUSED("another context", mgpu_stream_wait(other.stream(0), event));
  const std::array swapped{context.stream(1), context.stream(0)};
  CHECK_REFUSED("device 1 where", mgpu_barrier(context, swapped.data(), 0, 0, 0));
  CHECK_REFUSED("another context", mgpu_barrier(other, swapped.data(), 0, 0, 0));
  CHECK_REFUSED("kind is 3", mgpu_barrier(context, nullptr, 3, 0, 0));
  CHECK_REFUSED("root is 1", mgpu_barrier(context, nullptr, 0, 1, 1));
  CHECK_REFUSED("device_count is 3", mgpu_barrier(context, nullptr, 0, 0, 3));
}

TEST_CASE("A barrier holds exactly the streams that it should", "[runtime][stream]") {
  const Backend backend = each_backend();
  constexpr u32 kRoot = 1;
  constexpr u32 kMembers = 4;
  const TestContext context(backend, kMembers + 1);
  for (const u32 kind : {MGPU_ALL_WAIT_FOR_ALL, MGPU_ALL_WAIT_FOR_ROOT, MGPU_ROOT_WAITS_FOR_ALL}) {
    for (u32 late = 0; late < kMembers; ++late) {
      CAPTURE(kind, late);
      const auto is_held = [&](u32 device) {
        if (device == kMembers) return false;
        if (device == late || kind == MGPU_ALL_WAIT_FOR_ALL) return true;
        return (kind == MGPU_ALL_WAIT_FOR_ROOT ? late : device) == kRoot;
      };
      Gate gate(context.stream(late));
      REQUIRE_OK(mgpu_barrier(context, nullptr, kind, kRoot, kMembers));
      // A GPU has few hardware queues, so its streams may hold each other up by accident.
      for (u32 device = 0; device <= kMembers && backend == Backend::kCpu; ++device) {
        if (!is_held(device)) REQUIRE_OK(mgpu_stream_sync(context.stream(device)));
      }
      std::this_thread::sleep_for(std::chrono::milliseconds(1));
      for (u32 device = 0; device < kMembers; ++device) {
        if (is_held(device)) CHECK_FALSE(is_idle(context, context.stream(device)));
      }
      gate.open();
      REQUIRE_OK(mgpu_sync(context, MGPU_ALL_DEVICES));
    }
  }
  CHECK(context.counters().events_live == 0);
}

TEST_CASE("A side stream starts after its parent, and is joined to it", "[runtime][stream]") {
  const TestContext context(each_backend());
  const DeviceBytes data(context.stream(), Bytes{0, 0});
  dawdle(context.stream());
  REQUIRE_OK(mgpu_memset(context.stream(), data.get(), 7, 1));
  SideStream side(context.internal().stream(0));
  side->copy(data.get() + 1, data.get(), 1);
  side->call_host([](void*) { std::this_thread::sleep_for(std::chrono::milliseconds(5)); },
                  nullptr);
  side->fill(data.get(), 8, 1);
  side.join();
  CHECK(data.download() == Bytes{8, 7});
}

TEST_CASE("Devices work at the same time", "[runtime][stream]") {
  constexpr u32 kDevices = 8;
  const TestContext context(Backend::kCpu, kDevices);
  struct Meeting {
    std::atomic<u32> arrived{0};
    std::atomic<u32> saw_everyone{0};
  } meeting;
  const auto attend = [](void* argument) {
    auto& place = *static_cast<Meeting*>(argument);
    ++place.arrived;
    for (int i = 0; i < 2000 && place.arrived < kDevices; ++i) {
      std::this_thread::sleep_for(std::chrono::milliseconds(1));
    }
    if (place.arrived == kDevices) ++place.saw_everyone;
  };
  REQUIRE_OK(mgpu_barrier(context, nullptr, MGPU_ALL_WAIT_FOR_ALL, 0, 0));
  for (u32 i = 0; i < kDevices; ++i) must(mgpu_stream_call(context.stream(i), attend, &meeting));
  REQUIRE_OK(mgpu_sync(context, MGPU_ALL_DEVICES));
  CHECK(meeting.saw_everyone == kDevices);
}

TEST_CASE("mgpu_sync waits for a stream that was destroyed with work on it", "[runtime][stream]") {
  const TestContext context(each_backend(), 2);
  std::atomic<bool> ran{false};
  OwnedStream stream;
  REQUIRE_OK(mgpu_stream_create(context, 1, stream.out()));
  dawdle(stream);
  REQUIRE_OK(mgpu_stream_call(
      stream, [](void* flag) { *static_cast<std::atomic<bool>*>(flag) = true; }, &ran));
  stream.reset();
  REQUIRE_OK(mgpu_sync(context, 1));
  CHECK(ran);
}

TEST_CASE("A CPU device has no CUDA streams or libraries", "[runtime][stream]") {
  const TestContext context(Backend::kCpu);
  OwnedStream stream;
  void* handle = nullptr;
  CHECK_FAILS(MGPU_ERROR_UNSUPPORTED, "CPU", mgpu_stream_adopt(context, 0, nullptr, stream.out()));
  CHECK_FAILS(MGPU_ERROR_UNSUPPORTED, "CPU",
              mgpu_stream_get_library_handle(context.stream(), &handle, MGPU_CUDNN));
  CHECK_REFUSED("library is 3", mgpu_stream_get_library_handle(context.stream(), &handle, 3));
}

}  // namespace mgpu::test
