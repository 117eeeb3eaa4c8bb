// One transform over logical devices, and batches in host memory.
#include "base/error.hpp"
#include "bench/bus.hpp"
#include "bench/split_transform.hpp"
#include "bench/suite.hpp"

namespace mgpu::bench {
namespace {

constexpr u32 kCpuSplitLogN = 16;
constexpr u64 kCpuHostBytes = u64{8} << 20;
constexpr u32 kHostLimbs = 32;

bool names_inverse(const std::string& operation) {
  require(operation == "fwd" || operation == "inv", "'", operation, "' is neither fwd nor inv");
  return operation == "inv";
}

// The fifth part of a split case's name.
mgpu_distribution distribution_named(const std::string& layout) {
  require(layout == "classes" || layout == "blocks" || layout == "natural", "'", layout,
          "' is none of classes, blocks and natural");
  return {.coefficient_order = layout == "classes" ? u32{MGPU_ORDER_BY_CLASS} : 0,
          .evaluation_order = layout == "natural" ? u32{MGPU_ORDER_NATURAL} : 0};
}

Result run_split_case(Bench& bench, const Name& name) {
  require(name.size() == 4 || name.size() == 5, "the name has the form ", name[0],
          "/PRIMES/L/OP[/LAYOUT]; see --help");
  const u32 asked_log_n = parse_number(name[2], 0, 32);
  const u32 log_n = bench.on_gpu() ? asked_log_n : std::min(asked_log_n, kCpuSplitLogN);
  const bool inverse = names_inverse(name[3]);
  const mgpu_distribution distribution = distribution_named(name.size() == 5 ? name[4] : "classes");
  std::string devices = bench.device_entry();
  for (u64 more = parse_number(name[0].substr(5), 1, 16) - 1; more != 0; --more) {
    devices += "," + bench.device_entry();
  }

  const Context context(devices.c_str());
  const SplitTransform transform(bench, context, Primes(name[1], log_n, 1), inverse, distribution);
  const double us = bench.time_us(context, context.stream(0), [&] { transform.enqueue(); });
  const mgpu_ntt_plan_info& info = transform.info();
  const auto bytes = static_cast<double>(u64{info.element_bytes} << log_n);
  return {us, bench.floor_us(bytes, butterflies_of(log_n), info), butterflies_of(log_n),
          log_n != asked_log_n ? "reduced to 2^" + std::to_string(log_n) : ""};
}

Result run_host_case(Bench& bench, const Name& name) {
  require(name.size() == 4 || (name.size() == 5 && name[4] == "pageable"),
          "the name has the form host/PRIMES/L/OP[/pageable]; see --help");
  const bool inverse = names_inverse(name[3]);
  const u32 log_n = parse_number(name[2], 0, bench.on_gpu() ? 30 : kCpuSplitLogN);
  const Context context(bench.device_entry().c_str());
  const NttPlan plan(context, Primes(name[1], log_n, kHostLimbs).config());
  const mgpu_ntt_plan_info info = plan.info();
  const u64 polynomial = u64{info.modulus_count} << log_n;
  const u64 batch =
      std::max<u64>((bench.on_gpu() ? kGiB : kCpuHostBytes) / info.element_bytes / polynomial, 1);
  const u64 bytes = batch * polynomial * info.element_bytes;

  std::byte* device = bench.device_memory(bytes);
  std::byte* pinned = bench.host_memory(2 * bytes);
  std::vector<std::byte> pageable(name.size() == 5 ? bytes : 0);
  std::byte* host = pageable.empty() ? pinned : pageable.data();
  Bench::fill(bench.context(), bench.stream(), device, batch * polynomial, random_data(info));
  ensure(mgpu_download(bench.stream(), host, device, bytes));
  const auto transform = [&] {
    ensure((inverse ? mgpu_ntt_inverse_host : mgpu_ntt_forward_host)(plan, host, host, batch,
                                                                     nullptr));
  };
  transform();
  for (const u64 index : bench.sample(batch)) {
    oracle::parallel_for(info.modulus_count, [&](u64 limb) {
      const Elements input = {nullptr, index * polynomial + (limb << log_n)};
      const Elements output = {host, input.first};
      oracle::verify_transform(domain_of(info, limb), inverse ? output : input,
                               inverse ? input : output, true);
    });
  }

  const double us = blocking_us(transform);
  const double butterflies =
      butterflies_of(log_n) * static_cast<double>(batch * info.modulus_count);
  if (!bench.on_gpu()) return {us, 0, butterflies, "reduced batch"};
  return against_copies(bench, us, butterflies, bytes, bytes);
}

const Register kSplit4({"split4",
                        "split4/PRIMES/L/OP[/LAYOUT] one transform on 4 logical devices; LAYOUT is "
                        "classes, blocks or natural",
                        run_split_case,
                        {"split4/goldilocks/27/fwd/blocks", "split4/goldilocks/27/fwd/natural",
                         "split4/babybear/27/fwd", "split4/bn254/24/fwd"}});
const Register kSplit3({"split3",
                        "split3/...                  the same on 3",
                        run_split_case,
                        {"split3/goldilocks/27/fwd"}});
const Register kSplit8({"split8",
                        "split8/...                  the same on 8",
                        run_split_case,
                        {"split8/goldilocks/27/fwd"}});

const Register kHost(
    {"host",
     "host/PRIMES/L/OP[/pageable] 1 GiB in pinned host memory, against copies both ways",
     run_host_case,
     {"host/q50/16/fwd", "host/q60/16/fwd", "host/q60/16/inv", "host/q60/16/fwd/pageable"}});

}  // namespace
}  // namespace mgpu::bench
