// Runs one large transform and a batch of polynomial products on all devices, and verifies both.
// MGPU_DEVICES chooses the devices: "0,1", "0,0,0,0" or "cpu,cpu,cpu", say.
#include <cstdlib>
#include <iostream>
#include <mgpu/mgpu.hpp>
#include <random>

namespace {

__extension__ using Wide = unsigned __int128;
using Words = std::vector<uint64_t>;

uint64_t multiply_add(uint64_t a, uint64_t b, uint64_t c, uint64_t q) {
  return static_cast<uint64_t>((Wide{a} * b + c) % q);
}

uint64_t power(uint64_t base, uint64_t exponent, uint64_t q) {
  uint64_t result = 1;
  for (; exponent != 0; exponent /= 2, base = multiply_add(base, base, 0, q)) {
    if (exponent % 2 != 0) result = multiply_add(result, base, 0, q);
  }
  return result;
}

uint64_t evaluate(std::span<const uint64_t> coefficients, uint64_t x, uint64_t q) {
  uint64_t value = 0;
  for (size_t i = coefficients.size(); i-- > 0;) value = multiply_add(value, x, coefficients[i], q);
  return value;
}

Words random_residues(uint64_t count, uint64_t q, uint64_t seed) {
  std::mt19937_64 random(seed);
  Words words(count);
  for (uint64_t& word : words) word = random() % q;
  return words;
}

void expect(bool condition, const char* failure) {
  if (!condition) throw std::runtime_error(failure);
}

void transform_across_devices(const mgpu::Context& context) {
  constexpr uint32_t kLogN = 20;
  constexpr uint64_t kN = uint64_t{1} << kLogN;
  constexpr uint64_t kGoldilocks = 0xffffffff00000001;
  const uint64_t root = power(7, (kGoldilocks - 1) / kN, kGoldilocks);
  const Words coefficients = random_residues(kN, kGoldilocks, 1);

  const mgpu::DistPlan plan(context,
                            {.log_n = kLogN, .field = MGPU_FIELD_GOLDILOCKS, .roots = &root},
                            {.evaluation_order = MGPU_ORDER_NATURAL});

  // The plan says which block each device holds.
  std::vector<mgpu::Buffer<uint64_t>> shards;
  std::vector<void*> pointers;
  for (uint32_t device = 0; device < context.device_count(); ++device) {
    const mgpu_shard shard = plan.shard(device);
    shards.emplace_back(
        context.stream(device),
        std::span(coefficients).subspan(shard.coefficient_offset, shard.coefficient_count));
    pointers.push_back(shards.back().data());
  }
  const auto download = [&] {
    Words whole;
    for (const auto& shard : shards) {
      const Words block = shard.download();
      whole.insert(whole.end(), block.begin(), block.end());
    }
    return whole;
  };

  mgpu::ensure(mgpu_dist_forward(plan, nullptr, pointers.data(), pointers.data()));
  mgpu_counters counters = {.struct_size = sizeof counters};
  mgpu::ensure(mgpu_get_counters(context, &counters, MGPU_ALL_DEVICES));
  const Words evaluations = download();
  for (uint64_t i = 1; i < kN; i += kN / 8 + 1) {
    expect(evaluations[i] == evaluate(coefficients, power(root, i, kGoldilocks), kGoldilocks),
           "the transform differs from Horner's rule");
  }
  mgpu::ensure(mgpu_dist_inverse(plan, nullptr, pointers.data(), pointers.data()));
  expect(download() == coefficients, "the inverse does not give the coefficients back");
  std::cout << "Distributed NTT of 2^" << kLogN << " Goldilocks points, " << counters.bytes_sent
            << " bytes between devices: verified\n";
}

void multiply_on_every_device(const mgpu::Context& context) {
  constexpr uint32_t kLogN = 14;
  constexpr uint64_t kN = uint64_t{1} << kLogN;
  constexpr uint64_t kBatch = 16;
  uint64_t q = 0;
  mgpu::ensure(mgpu_find_primes(&q, 1, 60, kLogN));
  const mgpu::NttPlan plan(
      context, {.log_n = kLogN, .ring = MGPU_NEGACYCLIC, .moduli = &q, .modulus_count = 1});
  const Words a = random_residues(kBatch * kN, q, 2);
  const Words b = random_residues(kBatch * kN, q, 3);

  Words counts(context.device_count());
  Words offsets(context.device_count());
  mgpu::ensure(mgpu_distribute_work(context, counts.data(), offsets.data(), kBatch, nullptr));
  std::vector<mgpu::Buffer<uint64_t>> products;
  for (uint32_t device = 0; device < context.device_count(); ++device) {
    const mgpu::Stream stream = context.stream(device);
    const auto share = [&](std::span<const uint64_t> all) {
      return mgpu::Buffer<uint64_t>(stream, all.subspan(offsets[device] * kN, counts[device] * kN));
    };
    const auto& product = products.emplace_back(share(a));
    plan.multiply(stream, product.data(), product.data(), share(b).data(), counts[device]);
  }

  // At a root of X^N + 1, a product's value is that of a times that of b.
  const uint64_t x = power(plan.info().roots[0], 12345, q);
  for (uint32_t device = 0; device < context.device_count(); ++device) {
    const Words found = products[device].download();
    for (uint64_t i = 0; i < counts[device]; ++i) {
      const auto at_x = [&](std::span<const uint64_t> all, uint64_t index) {
        return evaluate(all.subspan(index * kN, kN), x, q);
      };
      const uint64_t index = offsets[device] + i;
      expect(at_x(found, i) == multiply_add(at_x(a, index), at_x(b, index), 0, q),
             "a product is wrong");
    }
  }
  std::cout << kBatch << " polynomial products modulo X^" << kN << " + 1 and " << q
            << ": verified\n";
}

}  // namespace

int main() try {
  const char* chosen = std::getenv("MGPU_DEVICES");
  const mgpu::Context context(chosen != nullptr && *chosen != '\0' ? chosen : "auto");
  for (uint32_t device = 0; device < context.device_count(); ++device) {
    std::cout << "Device " << device << ": " << context.device_info(device).name << '\n';
  }
  transform_across_devices(context);
  multiply_on_every_device(context);
  return 0;
} catch (const std::exception& error) {
  std::cerr << "mgpu-example: " << error.what() << '\n';
  return 1;
}
