#include "setup.hpp"

#include <algorithm>
#include <map>
#include <string>
#include <utility>

namespace bootstrap {
namespace {

// Room to work in, counted in ciphertexts of the top level.
constexpr uint64_t kWorkspace = 64;
constexpr uint64_t kWorkspacePerItem = 40;

std::string mebibytes(uint64_t bytes) {
  return std::to_string((bytes + (1 << 20) - 1) >> 20) + " MiB";
}

}  // namespace

Ordered<mgpu::FheKey> Setup::order_key(uint32_t kind, mgpu_key_config config, Secrets secrets) {
  config = mgpu::sized(config);
  const mgpu_fhe_key* to = client_.dense_secret();
  const mgpu_fhe_key* from = secrets == Secrets::kDense ? nullptr : client_.sparse_secret();
  if (secrets == Secrets::kDenseToSparse) std::swap(from, to);
  const auto generate = [=, this](uint64_t* words, uint64_t count) {
    mgpu::ensure(mgpu_fhe_generate_switching_key(
        scheme_.fhe, to, from, nullptr, scheme_.context.stream(0), words, &count, kind, &config));
    return count;
  };

  const uint64_t count = generate(nullptr, 0);
  ++key_count_;
  key_bytes_ += count * sizeof(uint64_t);
  const auto key = std::make_shared<std::optional<mgpu::FheKey>>();
  jobs_.push_back({count, [=, this](uint64_t* words) {
                     generate(words, count);
                     key->emplace(scheme_.fhe, kind, config, std::span(words, count));
                   }});
  return Ordered(key);
}

Ordered<mgpu::FheMatrix> Setup::order_matrix(mgpu_fhe_matrix_config config,
                                             std::vector<uint32_t> diagonals,
                                             std::function<void(uint64_t*)> encode) {
  config.diagonal_count = diagonals.size();
  const uint64_t count =
      diagonals.size() * (config.limb_count + config.special_count) * scheme_.n();
  matrix_bytes_ += count * sizeof(uint64_t);
  const auto matrix = std::make_shared<std::optional<mgpu::FheMatrix>>();
  jobs_.push_back({count, [=, this, diagonals = std::move(diagonals),
                           encode = std::move(encode)](uint64_t* words) mutable {
                     encode(words);
                     config.diagonals = diagonals.data();
                     matrix->emplace(scheme_.fhe, config, std::span(words, count));
                   }});
  return Ordered(matrix);
}

void Setup::check_memory(uint64_t count) const {
  const mgpu::Context& context = scheme_.context;
  const uint64_t ciphertext = 2 * scheme_.top_limbs * scheme_.n() * sizeof(uint64_t);
  const uint64_t work =
      (kWorkspace + kWorkspacePerItem * even_shares(scheme_, count)[0]) * ciphertext;
  const uint64_t needed = key_bytes_ + matrix_bytes_ + work;
  std::map<int32_t, uint64_t> promised;  // to the earlier devices of each GPU, or of the host
  for (uint32_t device = 0; device < context.device_count(); ++device) {
    const mgpu_device_info info = context.device_info(device);
    uint64_t free = 0;
    uint64_t total = 0;
    mgpu::ensure(mgpu_device_get_memory(context, &free, &total, device));
    const bool capped = total < info.memory_bytes;
    if (!capped) free -= std::min(free, promised[info.cuda_ordinal]);
    promised[info.cuda_ordinal] += needed;
    if (needed <= free) continue;
    mgpu_counters counters = {.struct_size = sizeof counters};
    mgpu::ensure(mgpu_get_counters(context, &counters, device));
    const uint64_t tables = counters.bytes_held;
    throw std::runtime_error("Each device needs " + mebibytes(tables + needed) + ": " +
                             mebibytes(tables) + " for tables, " + mebibytes(key_bytes_) +
                             " for keys, " + mebibytes(matrix_bytes_) + " for matrices and " +
                             mebibytes(work) + " to work in. Device " + std::to_string(device) +
                             " has room for " + std::to_string((tables + free) >> 20) + " MiB.");
  }
}

void Setup::run(uint64_t count, const std::function<void(double)>& progress) {
  check_memory(count);
  uint64_t total = 0;
  uint64_t largest = 0;
  for (const Job& job : jobs_) {
    total += job.words;
    largest = std::max(largest, job.words);
  }
  // Everything passes through the host, as it would from a client to a server.
  const mgpu::HostBuffer<uint64_t> staging(scheme_.context, largest);
  uint64_t done = 0;
  progress(0);
  for (const Job& job : std::exchange(jobs_, {})) {
    job.make(staging.data());
    done += job.words;
    progress(static_cast<double>(done) / static_cast<double>(total));
  }
}

}  // namespace bootstrap
