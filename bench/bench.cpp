#include "bench/bench.hpp"

#include <cmath>
#include <sstream>

#include "bench/primes.hpp"

namespace mgpu::bench {
namespace {

constexpr int kGpuRepeats = 21;
constexpr int kCpuRepeats = 3;
constexpr int kLaunchesInGraph = 200;
constexpr u64 kGoldilocks = 0xffffffff00000001;

struct Method {
  Arithmetic arithmetic;
  const char* name;
  u32 element_bytes;
  u32 least_bits;  // below which it is no contender
  u32 most_bits;
};

constexpr Method kMethods[] = {
    {Arithmetic::kShoup30, "30-bit Shoup", 4, 0, 30},
    {Arithmetic::kShoup31, "31-bit Shoup", 4, 31, 31},
    {Arithmetic::kMontgomery32, "32-bit Montgomery", 4, 31, 32},
    {Arithmetic::kDouble50, "50-bit FP64", 8, 0, 50},
    {Arithmetic::kSplit60, "60-bit split", 8, 0, 60},
    {Arithmetic::kShoup62, "62-bit Shoup", 8, 61, 62},
    {Arithmetic::kShoup63, "63-bit Shoup", 8, 63, 63},
    {Arithmetic::kMontgomery64, "64-bit Montgomery", 8, 63, 64},
    {Arithmetic::kGoldilocks, "Goldilocks", 8, 64, 64},
    {Arithmetic::kMontgomery256, "256-bit Montgomery", 32, 0, 64},
    {Arithmetic::kTensor256, "256-bit on tensor cores", 32, 0, 64},
};

bool suits(const Method& method, const Domain& domain) {
  // A prime a little above a power of two counts as one below it.
  const u32 bits = std::bit_width(domain.modulus[0] - domain.modulus[0] / 1024);
  return method.element_bytes == domain.element_bytes && method.least_bits <= bits &&
         bits <= method.most_bits &&
         (method.arithmetic != Arithmetic::kGoldilocks || domain.modulus[0] == kGoldilocks);
}

}  // namespace

double median(std::vector<double> values) {
  std::ranges::sort(values);
  return values[values.size() / 2];
}

Bench::Bench(const std::string& devices, bool verify_all)
    : context_(devices.c_str()),
      stream_(context_.stream(0)),
      device_name_(context_.device_info(0).name),
      cuda_ordinal_(context_.device_info(0).cuda_ordinal),
      verify_all_(verify_all) {}

std::string Bench::device_entry(u32 device) const {
  const int ordinal = context_.device_info(device).cuda_ordinal;
  return ordinal >= 0 ? std::to_string(ordinal) : "cpu";
}

std::byte* Bench::device_memory(u64 bytes) {
  if (!device_memory_ || device_memory_->size() < bytes) {
    device_memory_.reset();
    device_memory_.emplace(stream_, std::max(bytes, on_gpu() ? kGiB : 0));
  }
  return device_memory_->data();
}

std::byte* Bench::host_memory(u64 bytes) {
  if (!host_memory_ || host_memory_->size() < bytes) {
    host_memory_.reset();
    host_memory_.emplace(context_, bytes);
  }
  return host_memory_->data();
}

const std::byte* Bench::download(const void* memory, u64 bytes) {
  std::byte* copy = host_memory(bytes);
  ensure(mgpu_download(stream_, copy, memory, bytes));
  return copy;
}

void Bench::fill(const Context& context, const Stream& stream, void* array, u64 count,
                 const RandomData& data) {
  const int ordinal = context.device_info(stream.device()).cuda_ordinal;
  if (ordinal < 0) {
    stream.sync();
    for (u64 i = 0; i < count; ++i) data.write(array, i);
  } else if constexpr (kHaveKernels) {
    launch_fill({ordinal, stream.native()}, array, count, data);
  }
}

std::vector<u64> Bench::sample(u64 count) const {
  if (count > 3 && !verify_all_)
    return {0, 1 + oracle::splitmix64(count, 1) % (count - 2), count - 1};
  std::vector<u64> all(count);
  for (u64 i = 0; i < count; ++i) all[i] = i;
  return all;
}

// The repeats are queued together, so that the device does not wait for the host between them.
double Bench::time_us(const Context& context, const Stream& stream,
                      const std::function<void()>& enqueue) const {
  std::vector<Event> marks;
  for (int i = 0; i <= (on_gpu() ? kGpuRepeats : kCpuRepeats); ++i) {
    marks.emplace_back(context, stream.device(), MGPU_EVENT_TIMING);
  }
  for (const Event& mark : marks) {
    enqueue();
    mark.record(stream);
  }
  stream.sync();
  std::vector<double> times;
  for (size_t i = 1; i < marks.size(); ++i) {
    times.push_back(marks[i].milliseconds_since(marks[i - 1]) * 1e3);
  }
  return median(times);
}

double Bench::floor_us(double bytes, double butterflies, const mgpu_ntt_plan_info& plan) {
  if (!on_gpu()) return 0;
  double arithmetic_us = 0;
  if constexpr (kHaveKernels) {
    const CudaStream cuda = {cuda_ordinal_, stream_.native()};
    std::byte* memory = device_memory(kGiB);
    if (pass_us_ == 0) {
      pass_us_ = time_us([&] { launch_pass(cuda, memory, kGiB); });
      const Graph graph(context_, {stream_}, [&] {
        for (int i = 0; i < kLaunchesInGraph; ++i) launch_nothing(cuda);
      });
      launch_us_ = time_us([&] { graph.launch({stream_}); }) / kLaunchesInGraph;
    }
    for (u32 limb = 0; limb < plan.modulus_count; ++limb) {
      double best_rate = 0;
      for (const Method& method : kMethods) {
        if (!suits(method, domain_of(plan, limb))) continue;
        double& rate = butterflies_per_us_[method.arithmetic];
        if (rate == 0) {
          double count = 0;
          const double us =
              time_us([&] { count = launch_butterflies(cuda, memory, method.arithmetic); });
          rate = count / us;
        }
        best_rate = std::max(best_rate, rate);
      }
      arithmetic_us += butterflies / best_rate;
    }
  }
  return std::max({bytes / kGiB * pass_us_, arithmetic_us, launch_us_});
}

std::string Bench::ceilings() const {
  if (pass_us_ == 0) return "";
  std::ostringstream text;
  text.precision(3);
  text << "A pass over memory: " << std::lround(2 * kGiB / pass_us_ / 1e3) << " GB/s\n"
       << "An empty kernel in a graph: " << launch_us_ << " us\n";
  for (const auto& [arithmetic, rate] : butterflies_per_us_) {
    text << std::ranges::find(kMethods, arithmetic, &Method::arithmetic)->name << ": "
         << std::lround(rate / 1e3) << " G butterflies/s\n";
  }
  return text.str();
}

}  // namespace mgpu::bench
