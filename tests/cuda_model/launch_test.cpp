// Every kind of kernel, on every kind of card. The machine checks each launch.
#include <array>

#include "tests/cuda_model/driving.hpp"

namespace mgpu::model {
namespace {

const std::vector<Card> kMixedCards = {kA100, kRtx3090, kRtx4090, kH100, kRtx5090};

// The devices in another order than the GPUs, so that an index cannot pass for an ordinal.
constexpr const char* kShuffled = "3,4,0,2,1";

struct FieldCase {
  u32 element_bytes;
  u32 bits;  // of its primes, or 0 for a field with a name
  u32 field;
};

// Between them, they take every arithmetic.
constexpr std::array<FieldCase, 10> kFieldCases = {{{4, 30},
                                                    {4, 31},
                                                    {4, 32},
                                                    {8, 50},
                                                    {8, 60},
                                                    {8, 62},
                                                    {8, 64},
                                                    {8, 0, MGPU_FIELD_GOLDILOCKS},
                                                    {32, 0, MGPU_FIELD_BN254},
                                                    {32, 0, MGPU_FIELD_BLS12_381}}};

NttPlan plan_for(const Context& context, const FieldCase& field, u32 log_n) {
  const std::vector<u64> prime = primes_of(field.bits != 0 ? field.bits : 60, 1, log_n);
  return {context,
          {.log_n = log_n,
           .ring = log_n % 2,
           .field = field.field,
           .moduli = field.bits != 0 ? prime.data() : nullptr,
           .modulus_count = field.bits != 0 ? 1U : 0U,
           .element_bytes = field.element_bytes}};
}

void check_all_launched(u64 gpus) {
  for (u64 gpu = 0; gpu < gpus; ++gpu) CHECK(Machine::tally(static_cast<int>(gpu)).launches > 1);
}

void transform_every_way(const NttPlan& plan, const Stream& stream, void* out, const void* in,
                         u64 batch) {
  plan.forward(stream, out, in, batch);
  plan.inverse(stream, out, out, batch);
  plan.multiply(stream, out, in, in, batch);
  plan.forward(stream, out, out, batch, {.evaluation_order = MGPU_ORDER_NATURAL});
  plan.inverse(stream, out, in, batch, {.coefficient_order = MGPU_ORDER_BIT_REVERSED});
  plan.forward(stream, out, in, batch, {.log_blowup = std::min(plan.info().log_n, 2U)});
  const u64 shift[4] = {2};
  plan.extend(plan, stream, out, in, batch, {.shifts = shift});
  plan.forward(stream, out, in, batch,
               {.out_element_stride = batch,
                .out_batch_stride = 1,
                .in_element_stride = batch,
                .in_batch_stride = 1});
}

TEST_CASE("Transforms of every arithmetic and size keep within each card's limits", "[launch]") {
  constexpr u64 kBytes = u64{1} << 30;
  const Machine machine(kMixedCards);
  const Context context(kShuffled);
  const Everywhere ins(context, kBytes / 8);
  const Everywhere outs(context, kBytes / 8);
  for (const FieldCase& field : kFieldCases) {
    for (u32 log_n = 0; log_n <= 22; log_n += log_n < 18 ? 1 : 2) {
      CAPTURE(field.element_bytes, field.bits, field.field, log_n);
      const NttPlan plan = plan_for(context, field, log_n);
      const u64 most = kBytes / field.element_bytes >> log_n;
      for (u32 g = 0; g < context.device_count(); ++g) {
        for (const u64 batch : {u64{1}, std::min<u64>(most, 37), most}) {
          transform_every_way(plan, context.stream(g), outs[g], ins[g], batch);
        }
        ensure(mgpu_transpose(context.stream(g), outs[g], ins[g], field.element_bytes, most,
                              u64{1} << log_n));
      }
      context.sync();
      REQUIRE(Machine::take_violations() == "");  // NOLINT(*-size-empty)
    }
  }
  check_all_launched(kMixedCards.size());
}

TEST_CASE("RNS arithmetic runs on every card", "[launch]") {
  constexpr u64 kBatch = 3;
  const Machine machine(kMixedCards);
  const Context context(kShuffled);
  const u32 log_n = GENERATE(4, 14);
  const std::vector<u64> primes = primes_of(GENERATE(50, 60), 6, log_n);
  const NttPlan plan(
      context,
      {.log_n = log_n, .ring = MGPU_NEGACYCLIC, .moduli = primes.data(), .modulus_count = 6});
  const RnsConverter converter(context, std::span(primes).first(2), std::span(primes).last(4));
  const RnsKey key(plan, std::vector<u64>(u64{2} * 2 * 6 << log_n), 2);
  const Everywhere a(context, kBatch * 12 << log_n);
  const Everywhere out(context, kBatch * 12 << log_n);
  const std::vector<u64> scalars(6, 5);
  const auto options = sized<mgpu_rns_options>({.flags = MGPU_RNS_NTT_FORM});
  perform(context, GENERATE(false, true), [&] {
    for (u32 g = 0; g < context.device_count(); ++g) {
      const Stream stream = context.stream(g);
      ensure(mgpu_rns_add(plan, stream, out[g], a[g], a[g], kBatch, nullptr));
      ensure(mgpu_rns_multiply_accumulate(plan, stream, out[g], a[g], a[g], kBatch, nullptr));
      ensure(mgpu_rns_multiply_scalar(plan, stream, out[g], a[g], scalars.data(), kBatch, nullptr));
      ensure(mgpu_rns_automorphism(plan, stream, out[g], a[g], 3, kBatch, &options));
      ensure(mgpu_rns_rescale(plan, stream, out[g], a[g], kBatch, &options));
      ensure(mgpu_rns_convert(converter, stream, out[g], a[g], 1U << log_n, kBatch, nullptr));
      ensure(mgpu_rns_switch_key(key, stream, out[g], a[g], nullptr, kBatch, &options));
    }
  });
  check_all_launched(kMixedCards.size());
}

TEST_CASE("Both schemes run on every card", "[launch]") {
  constexpr u32 kLogN = 12;
  constexpr u64 kItems = 7;
  const Machine machine(kMixedCards);
  const Context context(
      mgpu_options{.flags = GENERATE(0U, u32{MGPU_FORCE_STAGING}), .devices = kShuffled});
  const bool bfv = GENERATE(false, true);
  const std::vector<u64> primes = primes_of(36, 3, kLogN);
  const NttPlan plan(
      context,
      {.log_n = kLogN, .ring = MGPU_NEGACYCLIC, .moduli = primes.data(), .modulus_count = 3});
  const Fhe fhe(plan, {.scheme = bfv ? MGPU_SCHEME_BFV : MGPU_SCHEME_CKKS,
                       .plain_modulus = bfv ? 65537U : 0U});
  const FheKey secret(fhe, fhe.generate_key(context.stream(1), MGPU_KEY_SECRET), MGPU_KEY_SECRET);
  const auto key_of = [&](u32 kind, u64 element = 0) {
    return FheKey(fhe, fhe.generate_key(context.stream(kind), kind, secret, element), kind,
                  element);
  };

  std::vector<u64> words(kItems * 2 << kLogN);
  const Everywhere in(context, kItems * 4 << kLogN);
  const Everywhere out(context, kItems * 4 << kLogN);
  const auto batch_in = [](const Everywhere& memory) {
    return sized<mgpu_fhe_batch>(
        {.count = kItems, .parts = reinterpret_cast<u64* const*>(memory.all())});
  };
  const auto plaintexts = sized<mgpu_fhe_batch>({.count = kItems, .host = words.data()});
  const mgpu_fhe_batch fresh = batch_in(in);
  const mgpu_fhe_batch result = batch_in(out);
  ensure(mgpu_fhe_encrypt(fhe, key_of(MGPU_KEY_PUBLIC), nullptr, nullptr, &fresh, &plaintexts));
  const FheKey relinearization = key_of(MGPU_KEY_RELINEARIZATION);
  const FheKey galois = key_of(MGPU_KEY_GALOIS, 3);
  for (const bool captured : {false, true}) {
    perform(context, captured, [&] {
      ensure(mgpu_fhe_multiply(fhe, relinearization, nullptr, &result, &fresh, &fresh, 0));
      ensure(mgpu_fhe_rotate(fhe, galois, nullptr, &result, &fresh));
    });
  }
  ensure(mgpu_fhe_decrypt(fhe, secret, nullptr, &plaintexts, &result));
  check_all_launched(kMixedCards.size());
}

TEST_CASE("Batches on the host and split batches use every card", "[launch]") {
  const Machine machine(kMixedCards);
  const Context context(kShuffled);
  const NttPlan plan = plan_for(context, kFieldCases[4], 14);
  std::vector<u64> host(u64{64} << 14);
  ensure(mgpu_ntt_forward_host(plan, host.data(), host.data(), 64, nullptr));
  const Everywhere data(context, host.size());
  const std::array<u64, 5> batches = {1, 64, 2, 7, 3};
  perform(context, GENERATE(false, true), [&] {
    ensure(mgpu_ntt_inverse_split(plan, nullptr, data.all(), data.all(), batches.data(), nullptr));
  });
  check_all_launched(kMixedCards.size());
}

TEST_CASE("A caller's capture in CUDA's strictest mode survives the library's calls", "[launch]") {
  const Machine machine({kA100, kH100});
  const Context context("1");
  const Everywhere data(context, 1 << 16);
  cudaStream_t own = nullptr;
  cudaSetDevice(1);
  cudaStreamCreateWithFlags(&own, cudaStreamNonBlocking);
  cudaSetDevice(0);
  const Stream stream = Stream::adopt(context, 0, own);
  REQUIRE(cudaStreamBeginCapture(own, cudaStreamCaptureModeGlobal) == cudaSuccess);
  plan_for(context, kFieldCases[3], 16).multiply(stream, data[0], data[0], data[0]);
  context.sync();
  cudaGraph_t graph = nullptr;
  cudaGraphExec_t executable = nullptr;
  REQUIRE(cudaStreamEndCapture(own, &graph) == cudaSuccess);
  cudaGraphInstantiate(&executable, graph);
  cudaGraphDestroy(graph);
  cudaGraphLaunch(executable, own);
  cudaGraphExecDestroy(executable);
  stream.sync();
  cudaStreamDestroy(own);
  CHECK(Machine::tally(1).launches != 0);
}

TEST_CASE("Dependent launch goes by the loaded code, and in a graph needs a lone GPU", "[launch]") {
  const Build build = GENERATE(Build{}, Build{.archs = {80}}, Build{.archs = {80, 89}});
  const Card card = GENERATE(kRtx4090, kH100, kRtx5090);
  const u32 gpus = GENERATE(1, 2);
  const bool captured = GENERATE(false, true);
  CAPTURE(build.archs, card.name, gpus, captured);
  const Machine machine(std::vector(gpus, card), build);
  const Context context("0");
  const NttPlan plan = plan_for(context, kFieldCases[4], 10);
  const Everywhere data(context, 1 << 10);
  perform(context, captured, [&] { plan.forward(context.stream(0), data[0], data[0]); });
  CHECK((Machine::tally(0).dependent_launches != 0) ==
        (build.archs.back() == 90 && card.arch >= 90 && (gpus == 1 || !captured)));
}

TEST_CASE("A card that the build has no code for gets a status", "[launch]") {
  const Machine machine({kRtx3090}, {.archs = {90}});
  const auto attempt = [] {
    const Context context("0");
    const Everywhere data(context, 16);
    plan_for(context, kFieldCases[4], 4).forward(context.stream(0), data[0], data[0]);
  };
  try {
    attempt();
    FAIL("It ran.");
  } catch (const Exception& error) {
    CHECK(error.status() == MGPU_ERROR_UNSUPPORTED);
  }
}

}  // namespace
}  // namespace mgpu::model
