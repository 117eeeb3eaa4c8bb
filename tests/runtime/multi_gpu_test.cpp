// The multi_gpu_* functions, all but the transforms.
#include <mgpu/multi_gpu.h>

#include "tests/runtime/helpers.hpp"

namespace mgpu::test {

TEST_CASE("The multi_gpu functions work on the default device list", "[runtime][multi_gpu]") {
  const Variable devices("MGPU_DEVICES", device_list(each_backend(), 3).c_str());
  Owned<MultiGPUContext, multi_gpu_cleanup> ctx;
  REQUIRE_OK(multi_gpu_init(ctx.out()));
  auto* context = reinterpret_cast<mgpu_context*>(static_cast<MultiGPUContext*>(ctx));
  mgpu_stream* first = mgpu_context_stream(context, 0);
  mgpu_stream* last = mgpu_context_stream(context, 2);

  CHECK(multi_gpu_count(ctx) == 3);
  CHECK_FALSE(multi_gpu_has_nvlink(ctx));
  CHECK(multi_gpu_get_stream(ctx, 2) == mgpu_stream_native(last));
  REQUIRE_OK(multi_gpu_set_device(2));
  size_t free = 0;
  size_t total = 0;
  REQUIRE_OK(multi_gpu_memory_info(ctx, 2, &free, &total));
  CHECK((0 < free && free <= total));

  std::vector<u32> work(3);
  std::vector<u32> offsets(3);
  REQUIRE_OK(multi_gpu_distribute_work(ctx, 0xfffffffe, work.data(), offsets.data()));
  CHECK(work == std::vector<u32>{0x55555555, 0x55555555, 0x55555554});
  CHECK(offsets == std::vector<u32>{0, 0x55555555, 0xaaaaaaaa});

  const DeviceBytes from(first, Bytes(99, 1));
  const DeviceBytes to(last, Bytes(100, 2));
  dawdle(first);
  REQUIRE_OK(mgpu_memset(first, from.get(), 2, 99));
  REQUIRE_OK(mgpu_memset(last, to.get(), 3, 99));
  REQUIRE_OK(multi_gpu_p2p_copy(ctx, 0, from.get(), 2, to.get(), 99));
  CHECK(to.download() == Bytes(100, 2));

  const std::array<std::function<void()>, 3> blocking_calls{
      [&] { multi_gpu_barrier(ctx); }, [&] { must(multi_gpu_sync_all(ctx)); },
      [&] { must(multi_gpu_sync_device(ctx, 2)); }};
  for (const auto& call : blocking_calls) {
    std::atomic<bool> ran{false};
    dawdle(last);
    REQUIRE_OK(mgpu_stream_call(
        last, [](void* flag) { *static_cast<std::atomic<bool>*>(flag) = true; }, &ran));
    call();
    REQUIRE(ran);
  }

  for (const int bad : {-1, 3, int{MGPU_ALL_DEVICES}}) {
    CHECK_REFUSED("device index", multi_gpu_set_device(bad));
    CHECK_REFUSED("device index", multi_gpu_sync_device(ctx, bad));
    CHECK_REFUSED("device index", multi_gpu_memory_info(ctx, bad, &free, &total));
    CHECK_REFUSED("device index", multi_gpu_p2p_copy(ctx, bad, from.get(), 2, to.get(), 1));
    CHECK_REFUSED("device index", multi_gpu_p2p_copy(ctx, 0, from.get(), bad, to.get(), 1));
    CHECK(multi_gpu_get_stream(ctx, bad) == nullptr);
  }
  CHECK_REFUSED("offsets is NULL", multi_gpu_distribute_work(ctx, 1, work.data(), nullptr));
}

TEST_CASE("A failure in multi_gpu_barrier comes out of the next call", "[runtime][multi_gpu]") {
  const auto simulation = delays(1);
  const TestContext context(Backend::kCpu, 2, {.simulation = simulation});
  auto* ctx = reinterpret_cast<MultiGPUContext*>(static_cast<mgpu_context*>(context));
  simulation->failing_call = simulation->calls + 1;
  multi_gpu_barrier(ctx);
  CHECK_FAILS(MGPU_ERROR_DEVICE, "synchronise", multi_gpu_sync_all(ctx));
  REQUIRE_OK(multi_gpu_sync_all(ctx));
}

TEST_CASE("The multi_gpu functions survive NULL", "[runtime][multi_gpu]") {
  CHECK_REFUSED("ctx is NULL", multi_gpu_init(nullptr));
  CHECK_REFUSED("ctx is NULL", multi_gpu_sync_all(nullptr));
  CHECK(multi_gpu_count(nullptr) == 0);
  CHECK_FALSE(multi_gpu_has_nvlink(nullptr));
  CHECK(multi_gpu_get_stream(nullptr, 0) == nullptr);
  multi_gpu_barrier(nullptr);
  multi_gpu_cleanup(nullptr);
}

}  // namespace mgpu::test
