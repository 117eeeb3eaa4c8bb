#include <cuda_runtime.h>

#include "base/error.hpp"
#include "bench/kernels.hpp"
#include "math/butterfly/arithmetic.hpp"

namespace mgpu::bench {
namespace {

constexpr u32 kThreads = 256;
constexpr u32 kBlocksPerMultiprocessor = 24;
constexpr int kRounds = 128;

void check_cuda(cudaError_t error) {
  if (error != cudaSuccess) fail(MGPU_ERROR_DEVICE, cudaGetErrorString(error));
}

template <class... Parameters, class... Arguments>
void launch(CudaStream stream, void (*kernel)(Parameters...), u64 blocks,
            const Arguments&... arguments) {
  check_cuda(cudaSetDevice(stream.ordinal));
  kernel<<<blocks, kThreads, 0, static_cast<cudaStream_t>(stream.handle)>>>(arguments...);
  check_cuda(cudaGetLastError());
}

__device__ u64 thread_index() { return u64{blockIdx.x} * kThreads + threadIdx.x; }

__global__ void fill(void* array, u64 count, const __grid_constant__ RandomData data) {
  if (thread_index() < count) data.write(array, thread_index());
}

__global__ void pass(ulonglong2* memory) {
  const u64 i = thread_index();
  const ulonglong2 old = memory[i];
  memory[i] = {(old.x + i) * 0x9e3779b97f4a7c15, (old.y ^ i) * 0xbf58476d1ce4e5b9};
}

__global__ void nothing() {}

template <class A>
constexpr int kStages = sizeof(typename A::Word) > sizeof(u64) ? 2 : 4;

// For timing only: each round claims that its values are within kBound, whatever they are.
template <class A, int kBound>
__global__ void __launch_bounds__(kThreads) butterflies(const A arithmetic, void* memory) {
  constexpr int kValues = 1 << kStages<A>;
  auto* words = static_cast<typename A::Word*>(memory) + thread_index();
  const u64 stride = u64{gridDim.x} * kThreads;
  typename A::Value values[kValues];
  const auto* table = static_cast<const typename A::Twiddle*>(memory);
  constexpr bool kWide = sizeof(typename A::Word) > sizeof(u64);
  typename A::Twiddle twiddles[kStages<A>];  // wide ones stay in the table
  for (int i = 0; i < kValues; ++i) values[i].word = words[i * stride];
  for (int i = 0; !kWide && i < kStages<A>; ++i) twiddles[i] = table[i * kThreads + threadIdx.x];
#pragma unroll 1
  for (int round = 0; round < kRounds; ++round) {
    for (auto& value : values) value.bound = kBound;
    if constexpr (WholeSteps<A>) {
      A::template forward_step<kStages<A>>(values, false, [&](int i) { return twiddles[i % 4]; });
    } else {
      each<kStages<A> * kValues>([&](int k) {
        const int stage = k / kValues;
        const int i = k % kValues;
        const int distance = kValues >> (stage + 1);
        if ((i & distance) != 0) return;
        arithmetic.cooley_tukey(values[i], values[i + distance],
                                kWide ? table[2 * round + stage] : twiddles[stage]);
      });
    }
  }
  for (int i = 0; i < kValues; ++i) words[i * stride] = values[i].word;
}

// Two lanes do one butterfly's work. Nothing is ever joined or reduced.
constexpr int kTensorPairs = 4;
__global__ void __launch_bounds__(kThreads) tensor_butterflies(void* memory) {
  using Held = std::array<Quarters, 2 * kTensorPairs>;
  Held* own = static_cast<Held*>(memory) + thread_index();
  const QuarterTwiddle w(*static_cast<const ByteMatrix*>(memory), threadIdx.x % 32);
  Held x = *own;
#pragma unroll 2
  for (int round = 0; round < kRounds; ++round) {
    each<kTensorPairs>([&](int i) { w.cooley_tukey(x[2 * i], x[2 * i + 1], false); });
  }
  *own = x;
}

u64 enough_blocks(CudaStream stream) {
  int multiprocessors = 0;
  check_cuda(
      cudaDeviceGetAttribute(&multiprocessors, cudaDevAttrMultiProcessorCount, stream.ordinal));
  return u64{kBlocksPerMultiprocessor} * multiprocessors;
}

template <class A, int kBound>
double run_butterflies(CudaStream stream, void* memory, const typename A::Word& modulus) {
  const u64 blocks = enough_blocks(stream);
  A arithmetic{};
  if constexpr (!WholeSteps<A>) arithmetic = A(modulus);
  launch(stream, butterflies<A, kBound>, blocks, arithmetic, memory);
  return static_cast<double>(blocks * kThreads * kRounds * kStages<A> << (kStages<A> - 1));
}

constexpr u64 odd_of(int bits) { return ~u64{0} >> (64 - bits); }

}  // namespace

void launch_fill(CudaStream stream, void* array, u64 count, const RandomData& data) {
  launch(stream, fill, (count + kThreads - 1) / kThreads, array, count, data);
}

void launch_pass(CudaStream stream, void* memory, u64 bytes) {
  launch(stream, pass, bytes / sizeof(ulonglong2) / kThreads, static_cast<ulonglong2*>(memory));
}

// Up to 60 bits a round needs no correction, so those rates are above any real transform's. The
// others correct as often as their primes force them to.
double launch_butterflies(CudaStream stream, void* memory, Arithmetic arithmetic) {
  switch (arithmetic) {
    case Arithmetic::kShoup30:
      return run_butterflies<Shoup30, 4>(stream, memory, odd_of(30));
    case Arithmetic::kShoup31:
      return run_butterflies<Shoup31, 2>(stream, memory, odd_of(31));
    case Arithmetic::kMontgomery32:
      return run_butterflies<Exact32, 1>(stream, memory, odd_of(32));
    case Arithmetic::kDouble50:
      return run_butterflies<Fp64, 1>(stream, memory, odd_of(50));
    case Arithmetic::kSplit60:
      return run_butterflies<Split60, 1>(stream, memory, odd_of(60));
    case Arithmetic::kShoup62:
      return run_butterflies<Shoup62, 4>(stream, memory, odd_of(62));
    case Arithmetic::kShoup63:
      return run_butterflies<Shoup<u64, 2>, 2>(stream, memory, odd_of(63));
    case Arithmetic::kMontgomery64:
      return run_butterflies<Exact64, 1>(stream, memory, odd_of(64));
    case Arithmetic::kGoldilocks:
      return run_butterflies<LazyGoldilocks, 2>(stream, memory, Goldilocks::kModulus);
    case Arithmetic::kMontgomery256:
      return run_butterflies<Split255, 1>(stream, memory, {{1, 0, 0, odd_of(62)}});
    case Arithmetic::kTensor256:
      break;
  }
  const u64 blocks = enough_blocks(stream);
  launch(stream, tensor_butterflies, blocks, memory);
  return static_cast<double>(blocks * kThreads * kRounds * kTensorPairs) / 2;
}

void launch_nothing(CudaStream stream) { launch(stream, nothing, 1); }

}  // namespace mgpu::bench
