// Encrypts two batches under BFV, multiplies them on all devices, decrypts and verifies.
// The ciphertexts never leave the devices.
#include <cstdlib>
#include <iostream>
#include <mgpu/mgpu.hpp>
#include <random>

namespace {

constexpr uint32_t kLogN = 12;
constexpr uint64_t kN = 1 << kLogN;
constexpr uint32_t kPrimes = 3;  // of 36 bits; the last is special
constexpr uint64_t kPlainModulus = 40961;
constexpr uint64_t kCount = 8;

// Room for each device's share of a batch.
class Ciphertexts {
 public:
  explicit Ciphertexts(const mgpu::Context& context) : counts_(context.device_count()) {
    mgpu::ensure(mgpu_distribute_work(context, counts_.data(), nullptr, kCount, nullptr));
    for (uint32_t device = 0; device < counts_.size(); ++device) {
      const uint64_t words = counts_[device] * 2 * (kPrimes - 1) * kN;
      parts_.push_back(buffers_.emplace_back(context.stream(device), words).data());
    }
  }

  [[nodiscard]] mgpu_fhe_batch batch() const {
    return {.struct_size = sizeof(mgpu_fhe_batch),
            .count = kCount,
            .parts = parts_.data(),
            .counts = counts_.data()};
  }

 private:
  std::vector<uint64_t> counts_;
  std::vector<mgpu::Buffer<uint64_t>> buffers_;
  std::vector<uint64_t*> parts_;
};

mgpu_fhe_batch on_host(std::vector<uint64_t>& plaintexts) {
  return {.struct_size = sizeof(mgpu_fhe_batch), .count = kCount, .host = plaintexts.data()};
}

// Modulo X^N + 1 and the plaintext modulus, by the schoolbook method.
bool is_product(const uint64_t* product, const uint64_t* a, const uint64_t* b) {
  for (uint64_t k = 0; k < kN; ++k) {
    uint64_t sum = 0;
    for (uint64_t i = 0; i <= k; ++i) sum += a[i] * b[k - i];
    for (uint64_t i = k + 1; i < kN; ++i) sum += a[i] * (kPlainModulus - b[kN + k - i]);
    if (product[k] != sum % kPlainModulus) return false;
  }
  return true;
}

}  // namespace

int main() try {
  const mgpu::Context context(std::getenv("MGPU_DEVICES") != nullptr ? nullptr : "auto");
  uint64_t primes[kPrimes];
  mgpu::ensure(mgpu_find_primes(primes, kPrimes, 36, kLogN));
  const mgpu::NttPlan plan(
      context,
      {.log_n = kLogN, .ring = MGPU_NEGACYCLIC, .moduli = primes, .modulus_count = kPrimes});
  const mgpu::Fhe fhe(plan, {.scheme = MGPU_SCHEME_BFV, .plain_modulus = kPlainModulus});

  const auto make_key = [&](uint32_t kind, const mgpu_fhe_key* secret) {
    return mgpu::FheKey(fhe, fhe.generate_key(context.stream(0), kind, secret), kind);
  };
  const mgpu::FheKey secret_key = make_key(MGPU_KEY_SECRET, nullptr);
  const mgpu::FheKey public_key = make_key(MGPU_KEY_PUBLIC, secret_key);
  const mgpu::FheKey relinearization_key = make_key(MGPU_KEY_RELINEARIZATION, secret_key);

  std::mt19937_64 messages(std::random_device{}());
  const auto encrypt_random = [&](const mgpu_fhe_batch& out) {
    std::vector<uint64_t> plaintexts(kCount * kN);
    for (uint64_t& coefficient : plaintexts) coefficient = messages() % kPlainModulus;
    const mgpu_fhe_batch in = on_host(plaintexts);
    mgpu::ensure(mgpu_fhe_encrypt(fhe, public_key, nullptr, nullptr, &out, &in));
    return plaintexts;
  };
  const Ciphertexts first(context);
  const Ciphertexts second(context);
  const mgpu_fhe_batch a = first.batch();
  const mgpu_fhe_batch b = second.batch();
  const std::vector<uint64_t> x = encrypt_random(a);
  const std::vector<uint64_t> y = encrypt_random(b);

  mgpu::ensure(mgpu_fhe_multiply(fhe, relinearization_key, nullptr, &a, &a, &b, 0));

  std::vector<uint64_t> products(kCount * kN);
  const mgpu_fhe_batch out = on_host(products);
  mgpu::ensure(mgpu_fhe_decrypt(fhe, secret_key, nullptr, &out, &a));

  for (uint32_t device = 0; device < context.device_count(); ++device) {
    std::cout << a.counts[device] << " products on " << context.device_info(device).name << '\n';
  }
  for (uint64_t i = 0; i < kCount; ++i) {
    if (!is_product(&products[i * kN], &x[i * kN], &y[i * kN])) {
      std::cerr << "Product " << i << " is wrong.\n";
      return 1;
    }
  }
  std::cout << "All " << kCount << " decrypt to the products of their plaintexts.\n";
  return 0;
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
