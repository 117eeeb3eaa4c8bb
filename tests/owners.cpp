// Tests <mgpu/mgpu.hpp>. It is a program of its own, as the library's classes share those names.
#include <cstdlib>
#include <iostream>
#include <mgpu/mgpu.hpp>
#include <optional>
#include <string>
#include <vector>

namespace {

using Words = std::vector<uint64_t>;

void expect(bool condition, const std::string& what) {
  if (!condition) throw std::logic_error("it is not so that " + what);
}

mgpu_status status_of(const auto& call) {
  try {
    call();
  } catch (const mgpu::Exception& error) {
    expect(*error.what() != 0, "the exception says why");
    return error.status();
  }
  return MGPU_SUCCESS;
}

mgpu_counters counters_of(const mgpu::Context& context) {
  auto counters = mgpu::sized<mgpu_counters>();
  mgpu::ensure(mgpu_get_counters(context, &counters, MGPU_ALL_DEVICES));
  return counters;
}

constexpr uint64_t kPrime = 17;
constexpr mgpu_ntt_config kFourPoints = {.log_n = 2, .moduli = &kPrime, .modulus_count = 1};

void failures_throw_and_leak_nothing(const mgpu::Context& context) {
  const mgpu_counters before = counters_of(context);
  const mgpu_status status = status_of([&] {
    const mgpu::Stream stream(context, 0);
    const mgpu::Event event(context, 0);
    const mgpu::Buffer<uint64_t> buffer(stream, 2);
    const mgpu::Graph graph(context, {stream}, [&] { buffer.upload(Words{1, 2}); });
  });
  expect(status == MGPU_ERROR_INVALID_STATE, "a blocking call under capture throws");
  expect(status_of([&] { mgpu::Buffer<uint64_t>(context.stream(0), SIZE_MAX / 4); }) ==
             MGPU_ERROR_INVALID_ARGUMENT,
         "a size that overflows is refused");
  const mgpu_counters after = counters_of(context);
  expect(after.allocations_live == before.allocations_live &&
             after.streams_live == before.streams_live && after.events_live == before.events_live,
         "everything was released");
}

void a_graph_replays(const mgpu::Context& context) {
  const mgpu::Stream stream(context, 0);
  const mgpu::NttPlan plan(context, kFourPoints);
  const mgpu::Buffer<uint64_t> data(stream, 4);
  const mgpu::Graph square(context, {stream}, [&] { plan.multiply(stream, data, data, data); });
  data.upload(Words{1, 1, 0, 0});
  square.launch({stream});
  square.launch({stream});
  expect(data.download() == Words{2, 4, 6, 4}, "(1 + X)^4 is right");
}

void a_buffer_outlives_its_context(const mgpu::Context& /*unused*/) {
  std::optional<mgpu::Context> context(std::in_place, "auto");
  const mgpu::Buffer<uint64_t> data(context->stream(0), Words{5, 6});
  const mgpu::HostBuffer<uint64_t> host(*context, 2);
  context.reset();
  data.download({host.data(), host.size()});
  expect(host.data()[0] == 5 && host.data()[1] == 6, "the data is still there");
}

void owners_pass_to_c_functions(const mgpu::Context& context) {
  const mgpu::Stream stream = context.stream(0);
  const mgpu::DistPlan plan(context, kFourPoints,
                            {.device_count = 1, .evaluation_order = MGPU_ORDER_NATURAL});
  const mgpu::Buffer<uint64_t> data(stream, Words{1, 2, 3, 4});
  void* const shard = data;
  mgpu::ensure(mgpu_dist_forward(plan, nullptr, &shard, &shard));
  expect(plan.shard(0).evaluation_count == 4 && data.download() == Words{10, 6, 15, 7},
         "the distributed transform is right");

  const mgpu::RnsConverter converter(context, Words{5}, Words{kPrime});
  const mgpu::Buffer<uint64_t> out(stream, 4);
  mgpu::ensure(mgpu_rns_convert(converter, stream, out.data(), data.data(), 4, 1, nullptr));
  expect(out.download() == Words{0, 1, 0, 2}, "the conversion is right");
}

void a_message_survives_encryption(const mgpu::Context& context) {
  Words primes(2);
  mgpu::ensure(mgpu_find_primes(primes.data(), 2, 50, 2));
  const mgpu::NttPlan plan(
      context, {.log_n = 2, .ring = MGPU_NEGACYCLIC, .moduli = primes.data(), .modulus_count = 2});
  const mgpu::Fhe fhe(plan,
                      {.scheme = MGPU_SCHEME_BFV, .flags = MGPU_FHE_INSECURE, .plain_modulus = 17});
  const mgpu::Stream stream = context.stream(0);
  const mgpu::FheKey secret(fhe, fhe.generate_key(stream, MGPU_KEY_SECRET), MGPU_KEY_SECRET);
  const mgpu::FheKey key(fhe, fhe.generate_key(stream, MGPU_KEY_PUBLIC, secret), MGPU_KEY_PUBLIC);
  const mgpu::RnsKey switching(plan, fhe.generate_key(stream, MGPU_KEY_RELINEARIZATION, secret));

  Words message = {1, 2, 3, 16};
  Words ciphertext(8);
  Words decrypted(4);
  const auto batch = [](Words& words) {
    return mgpu::sized<mgpu_fhe_batch>({.count = 1, .host = words.data()});
  };
  const mgpu_fhe_batch in = batch(message);
  const mgpu_fhe_batch encrypted = batch(ciphertext);
  const mgpu_fhe_batch out = batch(decrypted);
  mgpu::ensure(mgpu_fhe_encrypt(fhe, key, mgpu::Random(context), nullptr, &encrypted, &in));
  mgpu::ensure(mgpu_fhe_decrypt(fhe, secret, nullptr, &out, &encrypted));
  expect(decrypted == message, "the message decrypts");
}

}  // namespace

int main() try {
  const mgpu::Context context("auto");
  const auto tests = {failures_throw_and_leak_nothing, a_graph_replays,
                      a_buffer_outlives_its_context, owners_pass_to_c_functions,
                      a_message_survives_encryption};
  for (const auto test : tests) test(context);
  std::cout << "mgpu.hpp: " << tests.size() << " passed, 0 failed\n";
  return EXIT_SUCCESS;
} catch (const std::exception& error) {
  std::cerr << "mgpu.hpp: " << error.what() << '\n';
  return EXIT_FAILURE;
}
