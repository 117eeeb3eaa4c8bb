// Deals chosen LWE ciphertexts out to the devices, runs a kernel of its own on each device, and
// gathers the results into their places. The host waits only once, for the download at the end.
#include <cstdlib>
#include <iostream>
#include <mgpu/mgpu.hpp>
#include <numeric>

#include "kernel.hpp"

namespace {

constexpr uint64_t kCiphertexts = 1000;
constexpr uint64_t kRowWords = 743;  // a mask of 742 words, and the body

// `words` outlives the work.
void enqueue_kernel(const mgpu::Context& context, uint32_t device, Words& words) {
  const mgpu::Stream stream = context.stream(device);
  const mgpu_device_info info = context.device_info(device);
  if (info.kind == MGPU_DEVICE_CPU) {
    const auto negate = [](void* argument) {
      const Words& part = *static_cast<const Words*>(argument);
      for (uint64_t i = 0; i < part.count; ++i) part.data[i] = -part.data[i];
    };
    mgpu::ensure(mgpu_stream_call(stream, negate, &words));
  } else if constexpr (MGPU_HAVE_CUDA) {
    negate_on_gpu(info.cuda_ordinal, stream.native(), words);
  }
}

}  // namespace

int main() try {
  std::vector<Words> shares;
  const mgpu::Context context(std::getenv("MGPU_DEVICES") != nullptr ? nullptr : "auto");
  const uint32_t devices = context.device_count();

  std::vector<uint64_t> ciphertexts(kCiphertexts * kRowWords);
  std::iota(ciphertexts.begin(), ciphertexts.end(), 1);
  std::vector<uint64_t> chosen;
  for (uint64_t row = 0; row < kCiphertexts; row += 3) chosen.push_back(row);
  const mgpu::Buffer<uint64_t> whole(context.stream(0), ciphertexts);
  const mgpu::Buffer<uint64_t> indexes(context.stream(0), chosen);

  std::vector<uint64_t> counts(devices);
  mgpu::ensure(mgpu_distribute_work(context, counts.data(), nullptr, chosen.size(), nullptr));
  std::vector<mgpu::Buffer<uint64_t>> buffers;
  std::vector<void*> parts;
  for (uint32_t device = 0; device < devices; ++device) {
    const auto& buffer = buffers.emplace_back(context.stream(device), counts[device] * kRowWords);
    parts.push_back(buffer.data());
    shares.push_back({buffer.data(), buffer.size()});
  }

  const mgpu_rows rows = {.struct_size = sizeof rows,
                          .row_bytes = kRowWords * sizeof(uint64_t),
                          .counts = counts.data(),
                          .indexes = indexes.data(),
                          .indexed_rows = kCiphertexts};
  mgpu::ensure(mgpu_scatter(context, nullptr, parts.data(), whole.data(), &rows));
  for (uint32_t device = 0; device < devices; ++device)
    enqueue_kernel(context, device, shares[device]);
  mgpu::ensure(mgpu_gather(context, nullptr, whole.data(), parts.data(), &rows));

  const std::vector<uint64_t> result = whole.download();
  for (uint64_t i = 0; i < result.size(); ++i) {
    if (result[i] != (i / kRowWords % 3 == 0 ? -ciphertexts[i] : ciphertexts[i])) {
      throw std::runtime_error("word " + std::to_string(i) + " is wrong");
    }
  }
  std::cout << "Negated " << chosen.size() << " of " << kCiphertexts << " ciphertexts on "
            << devices << " x " << context.device_info(0).name << ", and verified them.\n";
  return EXIT_SUCCESS;
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return EXIT_FAILURE;
}
