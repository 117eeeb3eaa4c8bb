#include "tests/ntt/scenario.hpp"

#include <catch2/generators/catch_generators.hpp>
#include <cstring>
#include <map>
#include <mutex>
#include <optional>
#include <sstream>

#include "math/butterfly/arithmetic.hpp"
#include "tests/oracle/verify.hpp"

namespace mgpu::test::scenario {
namespace {

using oracle::Modulus;
using oracle::Points;
using oracle::Polynomial;

constexpr u64 kGoldilocksPrime = 0xffffffff00000001;
constexpr u64 kAllOnes = ~u64{0};
constexpr u64 kMarginBytes = 256;

// Each is 1 modulo 2^24.
const Prime kWidePrimes[] = {
    {{0x43e1f593f0000001, 0x2833e84879b97091, 0xb85045b68181585d, 0x30644e72e131a029}, 5},
    {{0xffffffff00000001, 0x53bda402fffe5bfe, 0x3339d80809a1d805, 0x73eda753299d7d48}, 7},
    {{0x0a11800000000001, 0x59aa76fed0000001, 0x60b44d1e5c37b001, 0x12ab655e9a2ca556}, 22},
    {{0xfffffffec0000001, kAllOnes, kAllOnes, kAllOnes >> 1}, 11},
    {{0x17d000001, 0, 0, u64{1} << 62}, 3},
    {{0xffffffffe4000001, kAllOnes, kAllOnes, kAllOnes >> 2}, 5},
    {{0x274000001, 0, 0, u64{1} << 53}, 7},  // the least that tensor cores take
    {{0x18000001, 0, 1}, 3},
    {{0xe000001, 1}, 7},
    {{kGoldilocksPrime}, 7}};

// The polynomials of one argument: a copy on the host, and memory on the device around them.
class Argument {
 public:
  Argument(mgpu_stream* stream, const Scenario& s, Layout layout, u64 limbs, u64 length)
      : element_bytes_(s.element_bytes),
        limbs_(limbs),
        batch_(s.batch),
        layout_(layout),
        start_(kMarginBytes + u64{s.offset} * std::min(s.element_bytes, 8U)),
        strides_(strides_for(layout, s.batch, limbs, length)),
        image_(random_bytes(start_ + span(length) * element_bytes_ + kMarginBytes, s.seed)),
        memory_(stream, image_.size()) {
    for (u64 i = 0; i < batch_ * limbs; ++i) {
      pointers_.push_back(memory_.get() + position(i / limbs, i % limbs, 0));
    }
  }

  [[nodiscard]] void* data() {
    return layout_ == Layout::kPointers ? static_cast<void*>(pointers_.data())
                                        : memory_.get() + start_;
  }

  void describe(u64& element, u64& limb, u64& batch, bool by_default) const {
    if (layout_ == Layout::kPointers || (layout_ == Layout::kPacked && by_default)) return;
    element = strides_[2];
    limb = strides_[1];
    batch = strides_[0];
  }

  // Changes the host's copy alone.
  void write(u64 polynomial, u64 limb, const Polynomial& values) {
    for (u64 i = 0; i < values.size(); ++i) {
      std::memcpy(&image_[position(polynomial, limb, i)], values[i].data(), element_bytes_);
    }
  }

  void upload() const { memory_.upload(image_); }

  void expect_copy(const char* name) const {
    const Bytes seen = memory_.download();
    if (seen == image_) return;
    const auto byte = std::ranges::mismatch(seen, image_).in1 - seen.begin();
    fail(MGPU_ERROR_INTERNAL, name, " is first wrong at its byte ",
         byte - static_cast<i64>(start_));
  }

 private:
  using Strides = std::array<u64, 3>;  // of the batch, of limbs and of elements

  static Strides strides_for(Layout layout, u64 batch, u64 limbs, u64 length) {
    switch (layout) {
      case Layout::kPadded:
        return {(2 * length + 3) * limbs + 1, 2 * length + 3, 2};
      case Layout::kLimbsOutermost:
        return {length, length * batch, 1};
      case Layout::kColumns:
        return {1, length * batch, batch};
      case Layout::kPointers:
        return {length + 1, (length + 1) * batch, 1};
      case Layout::kPacked:
        break;
    }
    return {length * limbs, length, 1};
  }

  [[nodiscard]] u64 span(u64 length) const {
    return (batch_ - 1) * strides_[0] + (limbs_ - 1) * strides_[1] + (length - 1) * strides_[2] + 1;
  }

  [[nodiscard]] u64 position(u64 polynomial, u64 limb, u64 i) const {
    if (layout_ == Layout::kPointers) limb = limbs_ - 1 - limb;
    return start_ +
           (polynomial * strides_[0] + limb * strides_[1] + i * strides_[2]) * element_bytes_;
  }

  u32 element_bytes_;
  u64 limbs_;
  u64 batch_;
  Layout layout_;
  u64 start_;
  Strides strides_;
  Bytes image_;
  DeviceArray<unsigned char> memory_;
  std::vector<void*> pointers_;
};

// 4q - 1, or the largest element if that is less.
Number largest_input(const Number& q, u32 element_bytes) {
  Number limit{};
  std::memset(limit.data(), 0xff, element_bytes);
  Number x = q;
  if (oracle::add_to(x, Number(x)) || oracle::add_to(x, Number(x))) return limit;
  oracle::subtract_from(x, {1});
  return oracle::less(x, limit) ? x : limit;
}

Polynomial draw_values(const Scenario& s, const Modulus& m, u64 length, std::mt19937_64& random) {
  const Number largest = largest_input(m.q(), s.element_bytes);
  const Number extremes[] = {{}, m.negate({1}), largest, m.q()};
  Polynomial values(length);
  for (Number& value : values) {
    if (s.values == Values::kMaximal || s.values == Values::kLazyMaximal) {
      value = extremes[s.values == Values::kMaximal ? 1 : 2];
    } else if (s.values == Values::kExtremes) {
      value = extremes[random() % 4];
    } else {
      value = m.reduce(s.element_bytes == 32 ? Number{random(), random(), random(), random()}
                                             : Number{random()});
      for (u64 times = s.values == Values::kLazyRandom ? random() % 4 : 0; times > 0; --times) {
        Number more = value;
        if (!oracle::add_to(more, m.q()) && !oracle::less(largest, more)) value = more;
      }
    }
  }
  return values;
}

Polynomial times(const Modulus& m, Polynomial values, const Number& factor) {
  for (Number& value : values) value = m.multiply(m.reduce(value), factor);
  return values;
}

Polynomial expected_limb(const Scenario& s, const Points& points, const Points& source,
                         const Polynomial& a, const Polynomial& b) {
  const Modulus& m = points.modulus();
  const auto coefficients = [&](const Polynomial& x) {
    return s.coefficient_order == MGPU_ORDER_BIT_REVERSED ? oracle::bit_reversed(x) : x;
  };
  const auto evaluations = [&](const Polynomial& x) {
    return s.evaluation_order == MGPU_ORDER_NATURAL ? x : oracle::bit_reversed(x);
  };
  const Polynomial in = times(m, a, {1});
  switch (s.operation) {
    case MGPU_OP_FORWARD:
      return evaluations(points.evaluate(coefficients(in)));
    case MGPU_OP_INVERSE:
      return times(m, coefficients(points.interpolate(evaluations(in))),
                   {(s.flags & MGPU_NTT_UNSCALED) != 0 ? in.size() : 1});
    case MGPU_OP_EXTEND:
      return evaluations(points.evaluate(source.interpolate(coefficients(in))));
    default:
      const u64 radix_bits = (s.flags & MGPU_NTT_MONTGOMERY) != 0 ? 8 * s.element_bytes : 0;
      const Polynomial factor = times(m, b, m.inverse(m.power({2}, {radix_bits})));
      return coefficients(points.multiply(coefficients(in), coefficients(factor)));
  }
}

mgpu_ntt_options options_of(const Scenario& s, const Argument& out, const Argument& in) {
  mgpu_ntt_options options = {.struct_size = sizeof options,
                              .flags = s.flags,
                              .coefficient_order = s.coefficient_order,
                              .evaluation_order = s.evaluation_order,
                              .log_blowup = s.log_blowup,
                              .limb_count = static_cast<u32>(s.limb_primes.size())};
  if (s.out == Layout::kPointers) options.flags |= MGPU_NTT_LIMB_POINTERS;
  const bool prefix = std::ranges::is_sorted(s.limb_primes, std::less_equal()) &&
                      (s.limb_primes.empty() || s.limb_primes.back() + 1 == s.limb_primes.size());
  if (!prefix) options.limb_primes = s.limb_primes.data();
  out.describe(options.out_element_stride, options.out_limb_stride, options.out_batch_stride,
               s.out_is == 0 || s.log_blowup == 0);
  in.describe(options.in_element_stride, options.in_limb_stride, options.in_batch_stride,
              s.out_is == 0 || s.log_blowup == 0);
  return options;
}

mgpu_status call(const Scenario& s, const Plan& plan, const Plan& source, mgpu_stream* stream,
                 void* out, const void* a, const void* b, const mgpu_ntt_options& options) {
  switch (s.operation) {
    case MGPU_OP_FORWARD:
      return mgpu_ntt_forward(plan, stream, out, a, s.batch, &options);
    case MGPU_OP_INVERSE:
      return mgpu_ntt_inverse(plan, stream, out, a, s.batch, &options);
    case MGPU_OP_EXTEND:
      return mgpu_ntt_extend(plan, source, stream, out, a, s.batch, &options);
    default:
      return mgpu_ntt_multiply(plan, stream, out, a, b, s.batch, &options);
  }
}

void run(mgpu_context* context, const Scenario& s) {
  OwnedStream stream;
  must(mgpu_stream_create(context, 0, stream.out()));
  const Plan plan = make_plan(context, s);
  Scenario smaller = s;
  smaller.log_n -= s.log_blowup;
  smaller.coset = s.seed % 3 == 0;
  const Plan source = s.operation == MGPU_OP_EXTEND ? make_plan(context, smaller) : Plan();

  const u64 limbs = s.limb_primes.empty() ? s.primes.size() : s.limb_primes.size();
  const u64 in_length = u64{1} << smaller.log_n;
  const bool two_factors = s.operation == MGPU_OP_MULTIPLY && !s.square;
  Argument out(stream, s, s.out, limbs, u64{1} << s.log_n);
  std::optional<Argument> apart[2];
  Argument& a = s.out_is == 1 ? out : apart[0].emplace(stream, s, s.in, limbs, in_length);
  Argument& b = !two_factors    ? a
                : s.out_is == 2 ? out
                                : apart[1].emplace(stream, s, s.in, limbs, in_length);

  std::mt19937_64 random(s.seed);
  std::vector<Polynomial> expected;
  for (u64 limb = 0; limb < limbs; ++limb) {
    const u32 prime = s.limb_primes.empty() ? limb : s.limb_primes[limb];
    const Points points(info_of(plan), prime);
    const Points source_points = source == nullptr ? points : Points(info_of(source), prime);
    for (u64 polynomial = 0; polynomial < s.batch; ++polynomial) {
      const Polynomial x = draw_values(s, points.modulus(), in_length, random);
      const Polynomial y = two_factors ? draw_values(s, points.modulus(), in_length, random) : x;
      a.write(polynomial, limb, x);
      b.write(polynomial, limb, y);
      expected.push_back(expected_limb(s, points, source_points, x, y));
    }
  }
  out.upload();
  for (const auto& input : apart) {
    if (input) input->upload();
  }

  mgpu_ntt_options options = options_of(s, out, a);
  if (s.own_workspace) {
    must(mgpu_ntt_workspace_size(plan, &options.workspace_bytes, s.operation, s.batch, &options));
  }
  const DeviceArray<unsigned char> workspace(stream, options.workspace_bytes);
  options.workspace = workspace.get();
  Scenario unshifted = s;
  unshifted.coset = s.seed % 2 == 0;
  ++unshifted.seed;
  const Plan other = s.own_shifts ? make_plan(context, unshifted) : Plan();
  if (s.own_shifts) options.shifts = info_of(plan).shifts;
  must(call(s, s.own_shifts ? other : plan, source, stream, out.data(), a.data(), b.data(),
            options));

  for (u64 i = 0; i < expected.size(); ++i) out.write(i % s.batch, i / s.batch, expected[i]);
  out.expect_copy("the output");
  for (const auto& input : apart) {
    if (input) input->expect_copy("an input");
  }
}

std::string describe(const Scenario& s) {
  std::ostringstream text;
  text << "seed " << s.seed << ", operation " << s.operation << ", log_n " << s.log_n << ", ring "
       << s.ring << ", coset " << s.coset << ", batch " << s.batch << ", values "
       << static_cast<int>(s.values) << ", flags " << s.flags << ", orders " << s.coefficient_order
       << '/' << s.evaluation_order << ", log_blowup " << s.log_blowup << ", layouts "
       << static_cast<int>(s.in) << '/' << static_cast<int>(s.out) << ", offset " << s.offset
       << ", out_is " << s.out_is << ", square " << s.square << ", workspace " << s.own_workspace
       << ", own shifts " << s.own_shifts << ", " << s.limb_primes.size() << " listed limbs, "
       << s.element_bytes << "-byte elements, primes (low words)" << std::hex;
  for (const Prime& prime : s.primes) text << " 0x" << prime.q[0];
  return text.str();
}

}  // namespace

std::vector<Prime> edge_primes(u32 element_bytes, u32 log_order) {
  if (element_bytes == 32) return {std::begin(kWidePrimes), std::end(kWidePrimes)};
  static std::map<u32, std::vector<Prime>> known;
  std::vector<Prime>& all = known[log_order];
  if (all.empty()) {
    all = {{{0x78000001}}, {{0x7f000001}}, {{0x7fe01001}}, {{kGoldilocksPrime}}};
    for (const u64 limit : {Fp64::kMaxModulus, Split60::kMaxModulus}) {
      for (const int side : {-1, 1})
        all.push_back({{oracle::prime_from(limit, side, std::max(log_order, 1U))}});
    }
    for (u32 bits = 2; bits <= 64; ++bits) {
      all.push_back({{oracle::least_prime(bits, std::max(log_order, 1U))}});
      all.push_back({{oracle::greatest_prime(bits, std::max(log_order, 1U))}});
    }
  }
  std::vector<Prime> primes;
  for (const Prime& prime : all) {
    const u64 q = prime.q[0];
    if (q % (u64{1} << std::max(log_order, 1U)) == 1 && std::bit_width(q) <= 8 * element_bytes) {
      primes.push_back(prime);
    }
  }
  return primes;
}

std::vector<std::pair<u32, Prime>> a_prime_of_each_kind(u32 log_order) {
  std::vector<std::pair<u32, Prime>> kinds;
  for (const u32 bits : {30, 31, 32, 50, 60, 61, 62, 64}) {
    kinds.push_back(
        {bits <= 32 ? 4U : 8U, {{oracle::greatest_prime(bits, std::max(log_order, 1U))}}});
  }
  for (const u64 limit : {Fp64::kMaxModulus, Split60::kMaxModulus}) {
    kinds.push_back({8, {{oracle::prime_from(limit, -1, std::max(log_order, 1U))}}});
  }
  kinds.push_back({8, {{kGoldilocksPrime}}});
  kinds.emplace_back(32, kWidePrimes[0]);
  kinds.emplace_back(32, kWidePrimes[3]);
  return kinds;
}

Scenario draw(u64 seed, u32 log_n, u64 most_elements) {
  std::mt19937_64 random(seed);
  const auto below = [&](u64 count) { return static_cast<u32>(random() % count); };
  Scenario s = {.element_bytes = std::array{4U, 4U, 8U, 8U, 8U, 8U, 32U}[below(7)],
                .log_n = log_n,
                .ring = below(2),
                .coset = below(2) == 0,
                .operation = below(4),
                .values = static_cast<Values>(below(5)),
                .coefficient_order = below(3),
                .evaluation_order = below(3),
                .out = static_cast<Layout>(below(5)),
                .offset = below(2) * below(4),
                .out_is = below(2),
                .own_workspace = below(2) == 0,
                .seed = seed};

  const u64 room = std::max<u64>(most_elements / (s.element_bytes == 32 ? 4 : 1) >> log_n, 1);
  const std::vector<Prime> edges = edge_primes(s.element_bytes, log_n + 1);
  const auto kinds = a_prime_of_each_kind(log_n + 1);
  for (u32 count = 1 + below(std::min<u64>(room, 4)); s.primes.size() < count;) {
    const auto& [bytes, prime] = kinds[below(kinds.size())];
    s.primes.push_back(bytes == s.element_bytes ? prime : edges[below(edges.size())]);
  }
  if (below(3) == 0) {
    s.limb_primes.resize(1 + below(s.primes.size() + 1));
    for (u32& index : s.limb_primes) index = below(s.primes.size());
  }
  s.batch = 1 + below(std::clamp<u64>(room / s.primes.size(), 1, below(2) == 0 ? 4 : 70));

  if (s.operation == MGPU_OP_INVERSE && below(2) == 0) s.flags = MGPU_NTT_UNSCALED;
  if (s.operation == MGPU_OP_EXTEND || (s.operation == MGPU_OP_FORWARD && below(2) == 0)) {
    s.log_blowup = below(1 + (below(2) == 0 ? log_n : std::min(log_n, 3U)));
  }
  if (s.operation == MGPU_OP_MULTIPLY) {
    if (below(2) == 0) s.flags = MGPU_NTT_MONTGOMERY;
    s.square = below(4) == 0;
    if (!s.square) s.out_is = below(3);
  }
  s.in = s.out_is != 0 || s.out == Layout::kPointers ? s.out : static_cast<Layout>(below(4));
  s.own_shifts = s.operation != MGPU_OP_MULTIPLY && below(3) == 0;
  return s;
}

Plan make_plan(mgpu_context* context, const Scenario& s) {
  const bool wide = s.element_bytes == 32;
  std::vector<u64> moduli;
  std::vector<u64> generators;
  std::vector<u64> shifts;
  for (const Prime& prime : s.primes) {
    const Number shift = Modulus(prime.q).reduce({oracle::splitmix64(s.seed, s.log_n), 1, 2, 3});
    for (size_t word = 0; word < (wide ? 4 : 1); ++word) {
      moduli.push_back(prime.q[word]);
      generators.push_back(word == 0 ? prime.non_square : 0);
      shifts.push_back(shift == Number{} && word == 0 ? 2 : shift[word]);
    }
  }
  const mgpu_ntt_config config = {.struct_size = sizeof config,
                                  .log_n = s.log_n,
                                  .ring = s.ring,
                                  .moduli = moduli.data(),
                                  .modulus_count = static_cast<u32>(s.primes.size()),
                                  .element_bytes = s.element_bytes,
                                  .generators = wide ? generators.data() : nullptr,
                                  .shifts = s.coset ? shifts.data() : nullptr};
  Plan plan;
  must(mgpu_ntt_plan_create(context, &config, plan.out()));
  return plan;
}

mgpu_ntt_plan_info info_of(const mgpu_ntt_plan* plan) {
  mgpu_ntt_plan_info info = {.struct_size = sizeof info};
  must(mgpu_ntt_plan_get_info(plan, &info));
  return info;
}

void check_all(mgpu_context* context, const std::vector<Scenario>& scenarios) {
  constexpr size_t kMostShown = 8;
  std::vector<std::string> failures(scenarios.size());
  // The largest are usually last, and should not start last.
  oracle::parallel_for(scenarios.size(), [&](u64 i) {
    const Scenario& s = scenarios[scenarios.size() - 1 - i];
    try {
      run(context, s);
    } catch (const std::exception& error) {
      failures[scenarios.size() - 1 - i] = describe(s) + ": " + error.what();
    }
  });
  std::erase(failures, "");
  for (size_t i = 0; i < std::min(failures.size(), kMostShown); ++i) UNSCOPED_INFO(failures[i]);
  CAPTURE(scenarios.size());
  CHECK(failures.size() == 0);  // NOLINT(*-size-empty): this way the count is shown
}

Path each_path() {
  if (!run_gpu_half()) return {Backend::kCpu, false};
  const int path = GENERATE(0, 1, 2);
  return {path == 0 ? Backend::kCpu : Backend::kGpu, path == 2};
}

}  // namespace mgpu::test::scenario
