#include "bench/fhe_scheme.hpp"

#include "base/error.hpp"
#include "bench/primes.hpp"

namespace mgpu::bench {

FheArray::FheArray(const Context& context, const FheParameters& shape, u32 polynomials, u32 limbs)
    : item_words_(u64{polynomials} * limbs << shape.log_n),
      stream_(context.stream(0)),
      buffer_(stream_, shape.batch * item_words_),
      part_(buffer_.data()),
      batch_{sizeof batch_, polynomials, limbs, 0, shape.batch, nullptr, &part_} {}

std::vector<u64> FheArray::item(u64 index) const {
  if (host_) return {batch_.host + index * item_words_, batch_.host + (index + 1) * item_words_};
  std::vector<u64> words(item_words_);
  ensure(
      mgpu_download(stream_, words.data(), part_ + index * item_words_, item_words_ * sizeof(u64)));
  return words;
}

void FheArray::move_to_host(const Context& context) {
  batch_.host = host_.emplace(context, buffer_.size()).data();
  batch_.parts = nullptr;
  buffer_.download({batch_.host, buffer_.size()});
}

FheScheme::FheScheme(Bench& bench, const FheParameters& shape)
    : bench(bench),
      shape(shape),
      context(bench.device_entry().c_str()),
      stream(context.stream(0)),
      plan(context,
           Primes("q" + std::to_string(shape.bits), shape.log_n, shape.limbs + shape.digit_size)
               .config()),
      fhe(plan, {.scheme = shape.bfv ? u32{MGPU_SCHEME_BFV} : u32{MGPU_SCHEME_CKKS},
                 .flags = shape.flags,
                 .special_count = shape.digit_size,
                 .plain_modulus = shape.bfv ? kPlainModulus : 0}),
      secret(fhe, fhe.generate_key(stream, MGPU_KEY_SECRET), MGPU_KEY_SECRET),
      public_key(fhe, fhe.generate_key(stream, MGPU_KEY_PUBLIC, secret), MGPU_KEY_PUBLIC),
      plain(context, shape, 1, shape.bfv ? 1 : shape.limbs) {}

const mgpu_fhe_key* FheScheme::make_key(u32 kind, u64 galois_element) {
  const mgpu_key_config config = {.convention = shape.convention, .galois_element = galois_element};
  return keys_.emplace_back(fhe, kind, config,
                            fhe.generate_switching_key(stream, kind, config, secret));
}

FheArray& FheScheme::ciphertexts(u32 dropped_limbs) {
  FheArray& array = arrays_.emplace_back(context, shape, 2, shape.limbs - dropped_limbs);
  if (shape.on_host) array.move_to_host(context);
  return array;
}

FheArray& FheScheme::encrypt_random(u64 first) {
  RandomData data = random_data(plan.info());
  data.first = first;
  data.limbs = shape.bfv ? 1 : shape.limbs;
  if (shape.bfv) data.tops[0] = kPlainModulus;
  Bench::fill(context, stream, plain.buffer(), plain.buffer().size(), data);
  FheArray& out = ciphertexts();
  ensure(mgpu_fhe_encrypt(fhe, public_key, nullptr, nullptr, out, plain));
  return out;
}

Items FheScheme::sampled(const FheArray& array) const {
  Items items;
  for (const u64 index : bench.sample(shape.batch)) items.push_back(array.item(index));
  return items;
}

Items FheScheme::decrypted(const FheArray& ciphertexts) const {
  const FheArray out(context, shape, 1, shape.bfv ? 1 : shape.limbs);
  ensure(mgpu_fhe_decrypt(fhe, secret, nullptr, out, ciphertexts));
  return sampled(out);
}

void FheScheme::verify_noise(const FheArray& result, const std::function<u128(u64, u64)>& expected,
                             u64 growth) const {
  const u64 n = u64{1} << shape.log_n;
  const u64* primes = plan.info().moduli;
  Items errors = decrypted(result);
  for (size_t item = 0; item < errors.size(); ++item) {
    std::vector<u64>& error = errors[item];
    oracle::parallel_for(shape.limbs, [&](u64 limb) {
      const u64 q = primes[limb];
      for (u64 at = limb * n; at < (limb + 1) * n; ++at)
        error[at] = static_cast<u64>((expected(item, at) + q - error[at]) % q);
    });
    const Buffer<u64> data(stream, error);
    plan.inverse(stream, data, data, 1, {.limb_count = shape.limbs});
    data.download(error);
    const u64 bound = 32 * n * shape.limbs * growth;
    for (u64 at = 0; at < error.size(); ++at) {
      const u64 shifted = (error[at] + bound) % primes[at / n];
      require(shifted <= 2 * bound && shifted == (error[at % n] + bound) % primes[0],
              "the noise at word ", at, " is beyond its bound");
    }
  }
}

// p * rescaled - whole is one polynomial of at most p / 2, which the last limb gives.
void FheScheme::verify_rescale(const FheArray& rescaled, const FheArray& whole) {
  const u64 n = u64{1} << shape.log_n;
  const u32 kept = shape.limbs - 1;
  const u64* primes = plan.info().moduli;
  const u64 p = primes[kept];
  const auto coefficients = [&](const std::vector<u64>& item, u32 limbs) {
    const Buffer<u64> data(stream, item);
    plan.inverse(stream, data, data, 2, {.limb_count = limbs});
    return data.download();
  };
  for (const u64 index : bench.sample(shape.batch)) {
    const std::vector<u64> before = coefficients(whole.item(index), shape.limbs);
    const std::vector<u64> after = coefficients(rescaled.item(index), kept);
    for (u64 at = 0; at < after.size(); ++at) {
      const u64 q = primes[at / n % kept];
      const u64 second = at / n / kept;
      const u64 rest = before[(second * shape.limbs + kept) * n + at % n];
      const u128 product = u128{after[at] + (rest > p / 2 ? q - 1 : 0)} * p + rest;
      require(product % q == before[at + second * n], "word ", at, " of the rescale is wrong");
    }
  }
}

u64 FheScheme::galois_source(u64 at, u64 g) const {
  const u64 n = u64{1} << shape.log_n;
  const u64 power = (2 * oracle::reverse_bits(at % n, shape.log_n) + 1) * g % (2 * n);
  return at / n * n + oracle::reverse_bits(power / 2, shape.log_n);
}

double FheScheme::time_us(const std::function<void()>& enqueue) const {
  return bench.time_us(context, stream, enqueue) / static_cast<double>(shape.batch);
}

double FheScheme::transforms_us() const {
  const u32 limbs = shape.limbs;
  std::vector<u32> raised;
  std::vector<u32> special;
  for (u32 i = 0; i < limbs + shape.digit_size; ++i) {
    for (u32 first = 0; first < limbs; first += shape.digit_size) {
      if (i >= limbs || i / shape.digit_size != first / shape.digit_size) raised.push_back(i);
    }
    if (i >= limbs) special.push_back(i);
  }
  const u64 batch = shape.batch;
  const Buffer<u64> data(stream, std::max<u64>(raised.size(), 2 * limbs) * batch << shape.log_n);
  RandomData noise;
  noise.tops[0] = plan.info().moduli[special.back()];
  Bench::fill(context, stream, data, data.size(), noise);
  const auto choose = [](const std::vector<u32>& primes) {
    return mgpu_ntt_options{.limb_count = static_cast<u32>(primes.size()),
                            .limb_primes = primes.data()};
  };
  return time_us([&] {
    plan.inverse(stream, data, data, batch, {.limb_count = limbs});
    plan.forward(stream, data, data, batch, choose(raised));
    plan.inverse(stream, data, data, 2 * batch, choose(special));
    plan.forward(stream, data, data, 2 * batch, {.limb_count = limbs});
  });
}

}  // namespace mgpu::bench
