#include "runtime/memory.hpp"

#include <catch2/generators/catch_generators.hpp>

#include "runtime/scratch.hpp"
#include "tests/support/devices.hpp"

namespace mgpu::test {

TEST_CASE("A copy between devices arrives, directly or staged", "[runtime][memory]") {
  const Backend backend = each_backend();
  const bool staged = GENERATE(false, true);
  // The last size takes more slots than a staging ring has.
  const u64 bytes = GENERATE(1, 4099, (u64{18} << 20) + 5);
  CAPTURE(staged, bytes);
  const TestContext context(backend, 3, {.force_staging = staged, .simulation = delays(bytes)});
  const Bytes data = random_bytes(bytes, 1);
  const DeviceArray<unsigned char> from(context.stream(2), data);
  const DeviceArray<unsigned char> to(context.stream(1), bytes);
  REQUIRE_OK(mgpu_p2p_copy(context, nullptr, nullptr, to.get(), 1, from.get(), 2, bytes));
  REQUIRE_OK(mgpu_memset(context.stream(2), from.get(), 0, bytes));
  CHECK((to.download() == data));
  CHECK(context.counters(2).bytes_sent == bytes);
  CHECK(context.counters().bytes_sent == bytes);
  CHECK((context.counters().bytes_pinned != 0) == staged);
}

}  // namespace mgpu::test
