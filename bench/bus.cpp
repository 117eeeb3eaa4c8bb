#include "bench/bus.hpp"

#include <chrono>

namespace mgpu::bench {

double blocking_us(const std::function<void()>& call) {
  constexpr int kRepeats = 7;
  std::vector<double> times;
  for (int i = 0; i < kRepeats; ++i) {
    const auto start = std::chrono::steady_clock::now();
    call();
    const auto taken = std::chrono::steady_clock::now() - start;
    times.push_back(std::chrono::duration<double, std::micro>(taken).count());
  }
  return median(times);
}

Result against_copies(Bench& bench, double us, double butterflies, u64 up_bytes, u64 down_bytes) {
  std::byte* device = bench.device_memory(up_bytes + down_bytes);
  std::byte* pinned = bench.host_memory(up_bytes + down_bytes);
  const Stream other(bench.context().get(), 0);
  const auto copies_us = [&](const Stream& uploads) {
    return blocking_us([&] {
      ensure(mgpu_upload_async(uploads, device, pinned, up_bytes));
      ensure(mgpu_download(bench.stream(), pinned + up_bytes, device + up_bytes, down_bytes));
      uploads.sync();
    });
  };
  const double at_once = copies_us(other);
  return {us, at_once, butterflies,
          figure(static_cast<double>(up_bytes + down_bytes) / us / 1e3, 0) + " GB/s in all; " +
              figure(100 * at_once / us, 0) + "% of pinned copies at once, " +
              figure(100 * copies_us(bench.stream()) / us, 0) + "% in turn"};
}

}  // namespace mgpu::bench
