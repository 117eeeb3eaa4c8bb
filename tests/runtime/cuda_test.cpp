// The runtime among a caller's own CUDA code: streams, memory, kernels, captures and libraries.
#include <cuda.h>
#include <mgpu/multi_gpu.h>

#include <catch2/generators/catch_generators.hpp>
#include <set>

#include "backend/cuda/api.hpp"
#include "backend/cuda/shared_library.hpp"
#include "tests/runtime/kernels.hpp"
#include "tests/runtime/rehearsal.hpp"

namespace mgpu::test {
namespace {

using Words = std::vector<u64>;

cudaStream_t native(mgpu_stream* stream) {
  return static_cast<cudaStream_t>(mgpu_stream_native(stream));
}

// The caller's own streams and launches belong to the thread's current GPU.
void make_current(const TestContext& context, u32 device) {
  cuda::check(cudaSetDevice(context.internal().device(device).properties().ordinal),
              "set a device");
}

auto callers_stream() {
  cudaStream_t stream = nullptr;
  REQUIRE(cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking) == cudaSuccess);
  return std::unique_ptr<CUstream_st, decltype(&cudaStreamDestroy)>(stream, cudaStreamDestroy);
}

}  // namespace

TEST_CASE("The caller's kernels run on our streams, and our work on theirs", "[runtime][cuda]") {
  const TestContext context(Backend::kGpu, 2);
  make_current(context, 0);
  const auto theirs = callers_stream();
  OwnedStream adopted;
  REQUIRE_OK(
      mgpu_stream_adopt(context, 0, GENERATE(false, true) ? theirs.get() : nullptr, adopted.out()));
  const DeviceArray<u64> from(adopted, Words{1, 2, 3});
  const DeviceArray<u64> to(context.stream(1), 3);
  launch_slow_increment(native(adopted), from.get(), 3);
  REQUIRE_OK(mgpu_p2p_copy(context, nullptr, adopted, to.get(), 1, from.get(), 0, 24));
  make_current(context, 1);
  launch_carved_reverse(native(context.stream(1)), to.get(), 3);
  CHECK(to.download() == Words{4, 3, 2});

  make_current(context, 0);
  launch_slow_increment(native(adopted), from.get(), 3);
  REQUIRE_OK(mgpu_sync(context, 0));
  CHECK(cudaStreamQuery(native(adopted)) == cudaSuccess);
}

// process_test.cpp runs it, in a process that has opened no GPU.
TEST_CASE("child: list GPUs", "[.]") {
  u32 count = 0;
  mgpu_gpu_info gpu{sizeof gpu};
  REQUIRE_OK(mgpu_list_gpus(&count, &gpu, "all", 0));
  REQUIRE_OK(mgpu_list_gpus(&count, &gpu, std::string(gpu.uuid).c_str(), 0));
  const auto state_of =
      cuda::driver_function<decltype(cuDevicePrimaryCtxGetState)>("cuDevicePrimaryCtxGetState");
  unsigned flags = 0;
  int active = 1;
  REQUIRE(state_of(gpu.cuda_ordinal, &flags, &active) == CUDA_SUCCESS);
  CHECK(active == 0);
}

TEST_CASE("Host memory is refused where a GPU needs its own", "[runtime][cuda]") {
  const TestContext context(Backend::kGpu);
  Bytes host(64);
  CHECK_REFUSED("not memory that a GPU can reach",
                mgpu_memset(context.stream(), host.data(), 1, 64));
  REQUIRE_OK(mgpu_stream_sync(context.stream()));
}

TEST_CASE("No call changes the thread's current device", "[runtime][cuda]") {
  if (!have_gpu()) SKIP("no GPU");
  const cuda::Gpu gpu = cuda::Gpu::open(gpus()[0]);
  CUcontext current = gpu.context;
  bool correct = false;
  std::thread([&] {
    {
      const TestContext context(Backend::kGpu, 2, {.force_staging = true});
      Rehearsal rehearsal(context, {.collective = Collective::kIndexedScatter});
      OwnedGraph graph;
      must(mgpu_graph_begin(context, nullptr, 0, graph.out()));
      rehearsal.enqueue();
      must(mgpu_graph_end(graph));
      must(mgpu_graph_launch(graph, nullptr, 0));
      must(mgpu_trim(context, MGPU_ALL_DEVICES));
      correct = rehearsal.correct();
    }
    gpu.get_current(&current);
  }).join();
  CHECK(correct);
  CHECK(current == nullptr);
}

TEST_CASE("The caller's capture takes our calls, and keeps their scratch", "[runtime][cuda]") {
  const TestContext context(Backend::kGpu, 3, {.force_staging = GENERATE(false, true)});
  make_current(context, 0);
  const auto theirs = callers_stream();
  OwnedStream adopted;
  REQUIRE_OK(mgpu_stream_adopt(context, 0, theirs.get(), adopted.out()));
  const std::vector<mgpu_stream*> streams{adopted, nullptr, nullptr};
  for (const Collective collective : kCollectives) {
    CAPTURE(collective);
    Rehearsal rehearsal(context, {.collective = collective}, {adopted});
    REQUIRE(cudaStreamBeginCapture(theirs.get(), cudaStreamCaptureModeGlobal) == cudaSuccess);
    REQUIRE_OK(mgpu_barrier(context, streams.data(), MGPU_ALL_WAIT_FOR_ROOT, 0, 0));
    rehearsal.enqueue();
    CHECK_FAILS(MGPU_ERROR_INVALID_STATE, "captured", mgpu_stream_sync(adopted));
    REQUIRE_OK(mgpu_barrier(context, streams.data(), MGPU_ROOT_WAITS_FOR_ALL, 0, 0));
    cudaGraph_t graph = nullptr;
    cudaGraphExec_t executable = nullptr;
    REQUIRE(cudaStreamEndCapture(theirs.get(), &graph) == cudaSuccess);
    REQUIRE(cudaGraphInstantiate(&executable, graph) == cudaSuccess);
    CHECK(cudaGraphDestroy(graph) == cudaSuccess);
    REQUIRE_OK(mgpu_trim(context, MGPU_ALL_DEVICES));
    for (int launch = 0; launch < 2; ++launch) {
      rehearsal.deal();
      REQUIRE(cudaGraphLaunch(executable, theirs.get()) == cudaSuccess);
      REQUIRE_OK(mgpu_stream_sync(adopted));
      CHECK(rehearsal.correct());
    }
    CHECK(cudaGraphExecDestroy(executable) == cudaSuccess);
  }
  // CUDA lets go of a graph's objects in its own time.
  for (int i = 0; i < 2000 && context.counters().bytes_held != 0; ++i) {
    std::this_thread::sleep_for(std::chrono::milliseconds(1));
  }
  CHECK(context.counters().bytes_held == 0);
}

TEST_CASE("The caller captures while other threads sync, trim and lease", "[runtime][cuda][soak]") {
  const TestContext context(Backend::kGpu);
  make_current(context, 0);
  const auto theirs = callers_stream();
  OwnedStream stream;
  REQUIRE_OK(GENERATE(false, true) ? mgpu_stream_adopt(context, 0, theirs.get(), stream.out())
                                   : mgpu_stream_create(context, 0, stream.out()));
  cudaStream_t captured = native(stream);
  const DeviceBytes data(stream, Bytes(8));
  const auto capture = [&] {
    make_current(context, 0);
    for (int round = 1; round <= 5000; ++round) {
      cudaGraph_t graph = nullptr;
      cuda::check(cudaStreamBeginCapture(captured, cudaStreamCaptureModeGlobal), "begin");
      must(mgpu_memset(stream, data.get(), round % 256, 8));
      cuda::check(cudaStreamEndCapture(captured, &graph), "end");
      if (round % 1000 == 0) {
        cudaGraphExec_t executable = nullptr;
        cuda::check(cudaGraphInstantiate(&executable, graph), "instantiate");
        cuda::check(cudaGraphLaunch(executable, captured), "launch");
        cuda::check(cudaGraphExecDestroy(executable), "destroy");
      }
      cuda::check(cudaGraphDestroy(graph), "destroy");
    }
  };
  CHECK_NOTHROW(soak({capture}, runtime_chores(context)));
  CHECK(data.download() == Bytes(8, 5000 % 256));
}

TEST_CASE("mgpu_sync waits for the caller's kernel on our stream", "[runtime][cuda]") {
  const TestContext context(Backend::kGpu);
  make_current(context, 0);
  const DeviceArray<u64> data(context.stream(), Words{1});
  launch_slow_increment(native(context.stream()), data.get(), 1);
  REQUIRE_OK(mgpu_sync(context, 0));
  CHECK(cudaStreamQuery(native(context.stream())) == cudaSuccess);
}

TEST_CASE("A handle of cudaStreamPerThread is the calling thread's stream", "[runtime][cuda]") {
  const TestContext context(Backend::kGpu);
  OwnedStream stream;
  REQUIRE_OK(mgpu_stream_adopt(context, 0, cudaStreamPerThread, stream.out()));
  const auto increment_and_read = [&](u64 word) {
    make_current(context, 0);
    const DeviceArray<u64> data(stream, Words{word});
    launch_slow_increment(cudaStreamPerThread, data.get(), 1);
    return data.download();
  };
  auto first = std::async(std::launch::async, increment_and_read, 10);
  auto second = std::async(std::launch::async, increment_and_read, 20);
  CHECK(first.get() == Words{11});
  CHECK(second.get() == Words{21});
}

TEST_CASE("Our graph takes the caller's kernels", "[runtime][cuda]") {
  const TestContext context(Backend::kGpu);
  make_current(context, 0);
  const DeviceArray<u64> data(context.stream(), Words{10, 20});
  OwnedGraph graph;
  REQUIRE_OK(mgpu_graph_begin(context, nullptr, 0, graph.out()));
  launch_slow_increment(native(context.stream()), data.get(), 2);
  REQUIRE_OK(mgpu_graph_end(graph));
  for (int i = 0; i < 3; ++i) REQUIRE_OK(mgpu_graph_launch(graph, nullptr, 0));
  CHECK(data.download() == Words{13, 23});
}

TEST_CASE("multi_gpu_p2p_copy runs after the legacy default stream", "[runtime][cuda]") {
  const TestContext context(Backend::kGpu, 2);
  make_current(context, 0);
  const DeviceArray<u64> from(context.stream(0), Words{1, 2});
  const DeviceArray<u64> to(context.stream(1), 2);
  launch_slow_increment(nullptr, from.get(), 2);
  auto* ctx = reinterpret_cast<MultiGPUContext*>(static_cast<mgpu_context*>(context));
  REQUIRE_OK(multi_gpu_p2p_copy(ctx, 0, from.get(), 1, to.get(), 16));
  CHECK(to.download() == Words{2, 3});
}

TEST_CASE("A library's handle is made once, and bound to its stream", "[runtime][cuda][vendor]") {
  struct Library {
    u32 id;
    std::array<const char*, 2> files;
    const char* get_stream;
  };
  const Library library =
      GENERATE(Library{MGPU_CUBLAS, {"libcublas.so.13", "libcublas.so.12"}, "cublasGetStream_v2"},
               Library{MGPU_CUBLASLT, {}, nullptr},
               Library{MGPU_CUDNN, {"libcudnn.so.9", "libcudnn.so.8"}, "cudnnGetStream"});
  const TestContext context(Backend::kGpu, 2);
  void* handle = nullptr;
  OwnedGraph graph;
  REQUIRE_OK(mgpu_graph_begin(context, nullptr, 0, graph.out()));
  CHECK_FAILS(MGPU_ERROR_INVALID_STATE, "before the capture",
              mgpu_stream_get_library_handle(context.stream(1), &handle, library.id));
  REQUIRE_OK(mgpu_graph_end(graph));

  const mgpu_status status = mgpu_stream_get_library_handle(context.stream(1), &handle, library.id);
  if (status == MGPU_ERROR_UNSUPPORTED) SKIP(mgpu_last_error());
  REQUIRE_OK(status);
  void* again = nullptr;
  REQUIRE_OK(mgpu_stream_get_library_handle(context.stream(1), &again, library.id));
  CHECK((handle != nullptr && again == handle));
  if (library.get_stream == nullptr) return;
  cudaStream_t bound = nullptr;
  const cuda::SharedLibrary file(library.files);
  CHECK(file.find<int(void*, cudaStream_t*)>(library.get_stream)(handle, &bound) == 0);
  CHECK(bound == native(context.stream(1)));
}

TEST_CASE("A library's handle outlives its stream, and spoils no capture",
          "[runtime][cuda][vendor]") {
  const u32 library = GENERATE(as<u32>(), MGPU_CUBLAS, MGPU_CUBLASLT, MGPU_CUDNN);
  const TestContext context(Backend::kGpu);
  std::set<void*> handles;
  for (int round = 0; round < 4; ++round) {
    OwnedGraph graph;
    {
      const TestContext other(Backend::kGpu);
      void* handle = nullptr;
      const mgpu_status status = mgpu_stream_get_library_handle(other.stream(), &handle, library);
      if (status == MGPU_ERROR_UNSUPPORTED) SKIP(mgpu_last_error());
      REQUIRE_OK(status);
      handles.insert(handle);
      REQUIRE_OK(mgpu_graph_begin(context, nullptr, 0, graph.out()));
    }
    REQUIRE_OK(mgpu_graph_end(graph));
  }
  CHECK(handles.size() < 4);
}

}  // namespace mgpu::test
