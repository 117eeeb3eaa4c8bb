// The GPU's fused kernels, stepped on the host and on a GPU, give what the CPU's plain steps do.
#include <catch2/generators/catch_generators.hpp>

#include "tests/fhe/party.hpp"
#include "tests/rns/stepped_key_switch.hpp"

namespace mgpu::test {
namespace {

using model::Residues;
using Work = std::function<std::vector<Residues>(const TestContext&)>;

void check_like_cpu(const Work& work, bool fast_fp64 = true) {
  const std::vector<Residues> expected = work(TestContext(Backend::kCpu));
  std::vector<std::vector<Residues>> results = {work(stepped_key_switch_context(fast_fp64))};
  if (run_gpu_half()) results.push_back(work(TestContext(Backend::kGpu)));
  for (size_t device = 0; device < results.size(); ++device) {
    for (size_t i = 0; i < expected.size(); ++i) {
      CAPTURE(device, i);
      CHECK((results[device][i] == expected[i]));
    }
  }
}

// Coefficients on both sides of half of any product of primes, where lifts differ.
void put_edges(const Party& party, HostBatch& batch) {
  const u64 n = party.ring.n();
  for (u64 i = 0; i < batch.words.size(); ++i) {
    if (i % n < 64)
      batch.words[i] = party.ring.primes()[i / n % batch->limb_count] / 2 + i % n - 32;
  }
  const DeviceArray<u64> data(party.stream, batch.words);
  const mgpu_ntt_options options = {.struct_size = sizeof options, .limb_count = batch->limb_count};
  must(mgpu_ntt_forward(party.ring.plan(), party.stream, data.get(), data.get(), 2 * batch->count,
                        &options));
  batch.words = data.download();
}

}  // namespace

TEST_CASE("Fused kernels multiply, rotate and apply a matrix", "[fhe][stepped]") {
  const auto [shape, convention] =
      GENERATE(std::pair(FheShape{13, {60, 30, 50, 40, 62, 51, 50}, 3}, MGPU_CONVENTION_LATTIGO),
               std::pair(FheShape{13, {50, 60, 30, 45}, 1}, MGPU_CONVENTION_DEFAULT),
               std::pair(FheShape{13, {50, 40, 62}, 1}, MGPU_CONVENTION_LATTIGO));
  CAPTURE(shape.widths, convention);
  const auto work = [&](const TestContext& context, u64 count) {
    const Party party(context, shape);
    const u32 level = party.top_level;
    HostBatch a = party.drawn(count, 2, level, 1);
    put_edges(party, a);
    const mgpu_key_config config = {.convention = u32{convention}};
    const Party::Rotations rotations(party, {1, 2}, config);
    const Party::Key square = party.make_key(MGPU_KEY_RELINEARIZATION, config);
    const OwnedMatrix matrix = party.matrix(party.diagonals(3, level, 2), {0, 1, 3}, 2, level);
    return std::vector{
        party.multiply(a, party.drawn(count, 2, level, 3), square, MGPU_FHE_RESCALE).words,
        party.rotate(a, rotations.handles[0]).words,
        party.rotate_many(a, {rotations.handles[1]})[0].words,
        party.transform(a, matrix, rotations.handles, MGPU_FHE_RESCALE).words};
  };
  check_like_cpu([&](const TestContext& context) { return work(context, 1); });
  // A GPU fuses the inner product only when the digits outgrow its cache.
  constexpr u64 kMany = 96;
  if (run_gpu_half())
    CHECK((work(TestContext(Backend::kGpu), kMany) == work(TestContext(Backend::kCpu), kMany)));
}

TEST_CASE("Fused kernels rescale and raise at every size that they take", "[rns][stepped]") {
  const u32 log_n = GENERATE(13, 14, 15, 16, 17);
  CAPTURE(log_n);
  const auto work = [&](const TestContext& context) {
    const model::Ring ring(context, log_n, {40, log_n % 2 == 0 ? 62U : 60U, 50});
    const DeviceArray<u64> a(context.stream(), model::draw(ring.primes(), ring.n(), 1, 1));
    const DeviceArray<u64> raised(context.stream(), a.size());
    const DeviceArray<u64> rescaled(context.stream(), 2 * ring.n());
    const mgpu_rns_options options = {sizeof options, MGPU_RNS_NTT_FORM};
    must(mgpu_rns_rescale(ring.plan(), context.stream(), rescaled.get(), a.get(), 1, &options));
    if (log_n > 14) return std::vector<Residues>{rescaled.download()};
    must(mgpu_rns_mod_raise(ring.plan(), context.stream(), raised.get(), a.get(), 0, 1, &options));
    return std::vector{rescaled.download(), raised.download()};
  };
  check_like_cpu(work, log_n != 14);
}

TEST_CASE("Fused kernels take batches, and more limbs than a launch has", "[rns][stepped]") {
  check_like_cpu([&](const TestContext& context) {
    const Party party(context, {13, std::vector<u32>(40, 45), 1, 0, 39}, 1, false);
    const Party::Key key = party.make_key(MGPU_KEY_GALOIS, {.galois_element = 3});
    const Party bfv(context, {13, {50, 50, 50}, 1, 257});
    return std::vector{party.rotate(party.drawn(1, 2, 39, 1), key).words,
                       bfv.rotate(bfv.drawn(2, 2, 2, 1)).words};
  });
}

TEST_CASE("Tensor cores convert from any number of primes of any width", "[rns][stepped]") {
  const u32 sources = GENERATE(3, 4, 7, 12, 16);
  CAPTURE(sources);
  check_like_cpu([&](const TestContext& context) {
    std::vector<u32> widths = {64, 14, 32, 33, 63};
    widths.resize(5 + sources, sources == 7 ? 20 : 64);
    const std::vector<u64> primes = model::primes_of(widths, 1);
    Owned<mgpu_rns_converter, mgpu_rns_converter_destroy> converter;
    must(
        mgpu_rns_converter_create(context, primes.data(), 5, &primes[5], sources, converter.out()));
    const DeviceArray<u64> a(context.stream(),
                             model::draw(std::span(primes).last(sources), 128, 2, 1));
    const DeviceArray<u64> out(context.stream(), u64{2} * 5 * 128);
    must(mgpu_rns_convert(converter, context.stream(), out.get(), a.get(), 128, 2, nullptr));

    const Party bfv(context, {6, std::vector<u32>(std::min(sources, 14U) + 3, 55), 3, 257});
    const HostBatch x = bfv.drawn(1, 2, bfv.top_level, 1);
    return std::vector{out.download(), bfv.multiply(x, x, bfv.relinearization_key).words};
  });
}

}  // namespace mgpu::test
