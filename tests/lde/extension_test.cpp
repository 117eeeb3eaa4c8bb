// Extensions as a prover calls them: with no memory to spare, on several devices, and on the host.
#include <catch2/generators/catch_generators.hpp>

#include "tests/lde/matrix.hpp"

namespace mgpu::test {
namespace {

using DeviceBytes = DeviceArray<unsigned char>;

TEST_CASE("An extension into a separate output takes no memory", "[lde][workspace]") {
  constexpr u64 kCap = 8 << 20;
  const TestContext context(each_backend(), 1, {.memory_cap = kCap});
  const u32 field =
      GENERATE(as<u32>(), MGPU_FIELD_BABYBEAR, MGPU_FIELD_GOLDILOCKS, MGPU_FIELD_BN254);
  const Matrix matrix(context, {field, GENERATE(4U, 10U), 5, 2, GENERATE(false, true)});
  mgpu_stream* stream = context.stream();
  const DeviceBytes in(stream, matrix.input());
  const DeviceBytes out(stream, matrix.out_bytes());
  const DeviceBytes rest(stream, kCap - context.counters().bytes_held);
  const mgpu_ntt_options options = matrix.options();
  REQUIRE_OK(
      mgpu_ntt_extend(matrix.plan(), matrix.source(), stream, out.get(), in.get(), 5, &options));
  CHECK_NOTHROW(matrix.verify_extension(out.download().data()));
  CHECK((in.download() == matrix.input()));
}

TEST_CASE("A captured extension keeps its shift and both plans", "[lde][graph]") {
  const TestContext context(each_backend());
  const MatrixShape shape = {MGPU_FIELD_BABYBEAR, GENERATE(4U, 11U), 7};
  const Matrix matrix(context, shape);
  mgpu_stream* stream = context.stream();
  const DeviceBytes in(stream, matrix.input());
  const DeviceBytes out(stream, matrix.out_bytes());
  OwnedGraph graph;
  {
    const Matrix brief(context, shape);
    mgpu_ntt_options options = brief.options();
    u64 shift = *options.shifts;
    options.shifts = &shift;
    REQUIRE_OK(mgpu_graph_begin(context, &stream, 1, graph.out()));
    REQUIRE_OK(
        mgpu_ntt_extend(brief.plan(), brief.source(), stream, out.get(), in.get(), 7, &options));
    shift = 1;
    REQUIRE_OK(mgpu_graph_end(graph));
  }
  REQUIRE_OK(mgpu_trim(context, 0));
  REQUIRE_OK(mgpu_graph_launch(graph, &stream, 1));
  CHECK_NOTHROW(matrix.verify_extension(out.download().data()));
}

TEST_CASE("A bad shift or an overlap is refused, and nothing is written", "[lde][errors]") {
  const TestContext context(each_backend());
  const Matrix matrix(context, {MGPU_FIELD_BABYBEAR, 4, 3, 1, GENERATE(false, true)});
  mgpu_stream* stream = context.stream();
  const Bytes original = random_bytes(3 * matrix.out_bytes(), 1);
  const DeviceBytes memory(stream, original);
  Bytes host = original;
  const u64 width = 3;
  // On one device, split, and on the host; `in` is so many bytes after `out`.
  const auto check_refused = [&](const char* text, const mgpu_ntt_plan* source, i64 distance,
                                 u64 shift) {
    mgpu_ntt_options options = matrix.options();
    options.shifts = &shift;
    void* out = memory.get() + matrix.out_bytes();
    void* in = static_cast<char*>(out) + distance;
    CHECK_REFUSED(text, mgpu_ntt_extend(matrix.plan(), source, stream, out, in, width, &options));
    CHECK_REFUSED(
        text, mgpu_ntt_extend_split(matrix.plan(), source, nullptr, &out, &in, &width, &options));
    unsigned char* middle = &host[matrix.out_bytes()];
    CHECK_REFUSED(text, mgpu_ntt_extend_host(matrix.plan(), source, middle, middle + distance,
                                             width, &options));
  };
  const auto apart = static_cast<i64>(matrix.out_bytes());
  check_refused("shifts[0] is 0", matrix.source(), apart, 0);
  check_refused("below its prime", matrix.source(), apart, 0x78000001);
  check_refused("source", nullptr, apart, 1);
  for (const i64 distance : {i64{4}, i64{-4}, apart - 4}) {
    check_refused("out overlaps in", matrix.source(), distance, 1);
  }
  const mgpu_ntt_options options = matrix.options();
  CHECK_REFUSED("apart", mgpu_ntt_extend_host(matrix.plan(), matrix.source(), host.data(),
                                              host.data(), width, &options));
  CHECK_REFUSED("own ring", mgpu_ntt_multiply(matrix.source(), stream, memory.get(), memory.get(),
                                              memory.get(), width, &options));
  CHECK((memory.download() == original));
  CHECK((host == original));
}

TEST_CASE("An extension is split over devices, in place or not", "[lde][batches]") {
  const TestContext context(each_backend(), 3, {.simulation = delays(5)});
  const Matrix matrix(context, {MGPU_FIELD_GOLDILOCKS, 9, 4, 2, GENERATE(false, true)});
  const DeviceBytes apart(context.stream(0), matrix.input());
  const DeviceBytes first(context.stream(0), matrix.out_bytes());
  const DeviceBytes last(context.stream(2), matrix.out_bytes());
  last.upload(matrix.input());
  void* const outs[] = {first.get(), nullptr, last.get()};
  void* const ins[] = {apart.get(), nullptr, last.get()};
  const u64 batches[] = {4, 0, 4};
  const mgpu_ntt_options options = matrix.options();
  REQUIRE_OK(
      mgpu_ntt_extend_split(matrix.plan(), matrix.source(), nullptr, outs, ins, batches, &options));
  CHECK_NOTHROW(matrix.verify_extension(first.download().data()));
  CHECK_NOTHROW(matrix.verify_extension(last.download().data()));
}

TEST_CASE("A matrix in host memory goes through the devices in blocks", "[lde][host]") {
  const Backend backend = each_backend();
  const auto [shape, cap] = GENERATE(table<MatrixShape, u64>({
      {{MGPU_FIELD_BABYBEAR, 9, 1100}, 0},
      {{MGPU_FIELD_BABYBEAR, 9, 100, 1, true, 28}, 0},
      {{MGPU_FIELD_GOLDILOCKS, 9, 37, 2}, 400 << 10},  // room for a few columns
      {{MGPU_FIELD_BN254, 5, 70, 1, true, 1}, 0},
      {{MGPU_FIELD_BABYBEAR, 9, 40, 0, false}, 0},
      // The host packs these in several slots, from several threads.
      {{MGPU_FIELD_GOLDILOCKS, 18, 2, 1, true, 1}, 0},
      {{MGPU_FIELD_BABYBEAR, 15, 21, 1, true, 2}, 0},
  }));
  const TestContext context(backend, 2, {.memory_cap = cap});
  const Matrix matrix(context, shape);
  const mgpu_ntt_options options = matrix.options();
  for (const bool registered : {false, true}) {
    if (registered && shape.log_n > 9 && backend == Backend::kCpu) continue;
    CAPTURE(shape.field, shape.width, registered);
    Bytes in = matrix.input();
    Bytes out(matrix.out_bytes(), 77);
    for (Bytes* memory : {&in, &out}) {
      if (registered) REQUIRE_OK(mgpu_host_register(context, memory->data(), memory->size()));
    }
    REQUIRE_OK(mgpu_ntt_extend_host(matrix.plan(), matrix.source(), out.data(), in.data(),
                                    shape.width, &options));
    CHECK_NOTHROW(matrix.verify_extension(out.data()));
    const u64 row_bytes = out.size() >> (shape.log_n + shape.log_blowup);
    u64 spoiled = 0;
    for (u64 i = 0; shape.spare != 0 && i < out.size(); ++i) {
      spoiled += i % row_bytes >= row_bytes / matrix.pitch() * shape.width && out[i] != 77 ? 1 : 0;
    }
    CHECK(spoiled == 0);
    REQUIRE_OK(mgpu_ntt_forward_host(matrix.source(), in.data(), in.data(), shape.width, &options));
    CHECK_NOTHROW(matrix.verify_transform(in.data(), false));
    for (Bytes* memory : {&in, &out}) {
      if (registered) REQUIRE_OK(mgpu_host_unregister(context, memory->data()));
    }
  }
}

TEST_CASE("Memory is registered once, and counted until it is unregistered", "[memory][host]") {
  Bytes own = random_bytes(1 << 16, 1);
  Bytes kept(4096);
  const TestContext context(each_backend(), 2);
  const DeviceBytes device(context.stream(1), own.size());
  const u64 pinned_before = context.counters().bytes_pinned;
  unsigned char* start = &own[5000];
  REQUIRE_OK(mgpu_host_register(context, start, 20000));
  CHECK(context.counters().bytes_pinned == pinned_before + 20000);
  for (const auto& [offset, bytes] : {std::pair{0, 20000}, {-10, 11}, {19999, 5}, {-1, 30000}}) {
    CHECK_REFUSED("pinned already", mgpu_host_register(context, start + offset, bytes));
  }
  CHECK_REFUSED("memory is NULL", mgpu_host_register(context, nullptr, 1));
  CHECK_REFUSED("bytes is 0", mgpu_host_register(context, own.data(), 0));
  CHECK_REFUSED("bytes is", mgpu_host_register(context, own.data(), ~u64{0}));
  CHECK_REFUSED("of device 1", mgpu_host_register(context, device.get(), 8));
  CHECK_REFUSED("not live pinned memory", mgpu_host_free(context, start));
  CHECK_REFUSED("not registered", mgpu_host_unregister(context, start + 1));
  CHECK_REFUSED("ends after 20000", mgpu_upload(context.stream(1), device.get(), start, 20001));

  REQUIRE_OK(mgpu_upload_async(context.stream(1), device.get(), start, 20000));
  REQUIRE_OK(mgpu_host_unregister(context, start));
  CHECK(std::equal(start, start + 20000, device.download().begin()));
  CHECK(context.counters().bytes_pinned == pinned_before);
  CHECK_REFUSED("not registered", mgpu_host_unregister(context, start));
  REQUIRE_OK(mgpu_host_unregister(context, nullptr));
  REQUIRE_OK(mgpu_host_register(context, kept.data(), kept.size()));  // left to the context
}

}  // namespace
}  // namespace mgpu::test
