// Encrypts random values, uses up their levels, bootstraps, multiplies on, decrypts, and checks
// each step against the same work in the clear. docs/bootstrap.md walks through it.
#include <algorithm>
#include <charconv>
#include <cstdlib>
#include <iomanip>
#include <iostream>
#include <string_view>

#include "bootstrap.hpp"

namespace bootstrap {
namespace {

constexpr const char* kUsage =
    R"(usage: mgpu-bootstrap [--small | --secure] [--batch COUNT] [--memory MIB]

Runs on the devices of MGPU_DEVICES, else of auto.

  --small         N = 2^10, which is not secure; the default on CPU devices
  --secure        N = 2^16; the default on GPUs
  --batch COUNT   ciphertexts to bootstrap, up to 4096; by default one for each device
  --memory MIB    use at most this much of each device)";

constexpr double kEndToEndBits = 17;  // with all the products and their encryptions

struct Options {
  std::optional<bool> small;
  uint64_t batch = 0;
  uint64_t memory_cap = 0;
};

uint64_t parse_number(std::string_view text, uint64_t most) {
  uint64_t number = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), number);
  if (error != std::errc() || end != text.data() + text.size() || number == 0 || number > most) {
    throw std::invalid_argument("'" + std::string(text) + "' is not a number from 1 to " +
                                std::to_string(most) + ".");
  }
  return number;
}

Options parse_options(const std::vector<std::string_view>& arguments) {
  Options options;
  for (size_t i = 0; i < arguments.size(); ++i) {
    const bool has_value = i + 1 < arguments.size();
    if (arguments[i] == "--small" || arguments[i] == "--secure") {
      options.small = arguments[i] == "--small";
    } else if (arguments[i] == "--batch" && has_value) {
      options.batch = parse_number(arguments[++i], 4096);
    } else if (arguments[i] == "--memory" && has_value) {
      options.memory_cap = parse_number(arguments[++i], 1 << 30) << 20;
    } else {
      throw std::invalid_argument(kUsage);
    }
  }
  return options;
}

void describe(const Scheme& scheme, const Setup& setup, const Shares& shares) {
  const Parameters& parameters = scheme.parameters;
  std::cout << "N = 2^" << parameters.log_n << ", " << scheme.encoder.slot_count() << " slots, "
            << std::lround(scheme.bits(0, scheme.primes.size())) << " bits in "
            << scheme.primes.size()
            << " primes: " << (parameters.secure ? "128-bit security" : "NOT SECURE") << '\n'
            << "The sparse secret has weight " << parameters.sparse_weight << ", under "
            << std::lround(scheme.bits(0, 1) + scheme.bits(scheme.top_limbs, scheme.top_limbs + 1))
            << " bits\n"
            << "Each device holds " << (setup.key_bytes() >> 20) << " MiB in " << setup.key_count()
            << " keys, and up to " << (setup.matrix_bytes() >> 20) << " MiB of matrices\n";
  for (uint32_t device = 0; device < shares.size(); ++device) {
    std::cout << "Device " << device << ", " << scheme.context.device_info(device).name
              << ", has a batch of " << shares[device] << '\n';
  }
}

void make_keys(Setup& setup, uint64_t batch) {
  int shown = 0;
  setup.run(batch, [&](double done) {
    if (done == 0) std::cout << "Making keys and matrices:" << std::flush;
    while (shown + 10 <= 100 * done) std::cout << ' ' << (shown += 10) << '%' << std::flush;
  });
  std::cout << "\n\n";
}

void check(const char* step, const Ciphertexts& x, double error, double bits) {
  std::cout << std::left << std::setw(26) << step << std::right << std::setw(2)
            << x.limbs() - x.scheme().spent_limbs << " levels left, largest error 2^"
            << std::log2(error) << '\n';
  if (!(error < std::exp2(-bits))) throw std::runtime_error("That error is too large.");
}

// Multiplies by encryptions of 1, i, -1 or -i, at random in each slot, until no level is left. So
// the values keep their size, and no error can hide.
void use_up_levels(const Client& client, const Multiplier& multiply, Ciphertexts& x,
                   Messages& expected) {
  while (x.limbs() > x.scheme().spent_limbs) {
    Messages factors = random_messages(x.scheme(), expected.size());
    for (size_t i = 0; i < factors.size(); ++i) {
      for (size_t j = 0; j < factors[i].size(); ++j) {
        Complex& factor = factors[i][j];
        factor = std::copysign(1, factor.real()) * (factor.imag() < 0 ? Complex(0, 1) : 1);
        expected[i][j] *= factor;
      }
    }
    x = multiply(x, client.encrypt(factors, x.limbs()));
  }
}

// Captures a stage as a graph, runs it, and prints the median time of further runs.
Ciphertexts run_timed(const char* name, const auto& stage, const Ciphertexts& in) {
  const mgpu::Context& context = in.scheme().context;
  std::optional<Ciphertexts> out;
  const mgpu::Graph graph(context, {}, [&] { out = stage(in); });
  const mgpu::Event start(context, 0, MGPU_EVENT_TIMING);
  const mgpu::Event end(context, 0, MGPU_EVENT_TIMING);
  std::vector<double> times(context.device_info(0).kind == MGPU_DEVICE_CPU ? 1 : 11);
  for (double& time : times) {
    start.record(context.stream(0));
    graph.launch({});
    end.record(context.stream(0));
    time = end.milliseconds_since(start);
  }
  std::ranges::sort(times);
  std::cout << std::left << std::setw(26) << name << std::right << std::setw(9)
            << times[times.size() / 2] << " ms\n";
  return *out;
}

void check_on_one_device(const Bootstrap& bootstrap, const Ciphertexts& in,
                         const Ciphertexts& out) {
  // The batch's last ciphertext was furthest from device 0.
  const Ciphertexts alone(in.scheme(), even_shares(in.scheme(), 1), in.limbs(), in.scale);
  const std::vector<uint64_t> words = in.download();
  alone.upload(std::span(words).last(words.size() / in.batch().count));
  const std::vector<uint64_t> again = bootstrap(alone).download();
  const std::vector<uint64_t> first = out.download();
  if (!std::ranges::equal(again, std::span(first).last(again.size()))) {
    throw std::runtime_error("The last ciphertext bootstraps to other bits when it is alone.");
  }
  std::cout << "Alone on device 0, the last ciphertext bootstraps to the same bits.\n";
}

void run(const Options& options) {
  const char* devices = std::getenv("MGPU_DEVICES") != nullptr ? nullptr : "auto";
  const mgpu::Context context({.devices = devices, .memory_cap = options.memory_cap});
  const bool small = options.small.value_or(context.device_info(0).kind == MGPU_DEVICE_CPU);
  const uint64_t batch = options.batch != 0 ? options.batch : context.device_count();

  const Scheme scheme(context, small ? small_parameters() : Parameters());
  const Client client(scheme);
  Setup setup(scheme, client);
  const Bootstrap bootstrap(setup);
  const Multiplier multiply(setup, {scheme.fresh_limbs});
  describe(scheme, setup, even_shares(scheme, batch));
  make_keys(setup, batch);

  std::cout << std::fixed << std::setprecision(2);
  Messages expected = random_messages(scheme, batch);
  Ciphertexts x = client.encrypt(expected, scheme.fresh_limbs);
  check("Encrypted", x, largest_error(client.decrypt(x), expected), kEndToEndBits);
  use_up_levels(client, multiply, x, expected);
  const Messages spent = client.decrypt(x);
  check("Multiplied", x, largest_error(spent, expected), kEndToEndBits);

  const Ciphertexts fresh = bootstrap(x);
  check("Bootstrapped, by itself", fresh, largest_error(client.decrypt(fresh), spent),
        kPrecisionBits);
  Ciphertexts y = fresh;
  use_up_levels(client, multiply, y, expected);
  check("Multiplied again, in all", y, largest_error(client.decrypt(y), expected), kEndToEndBits);

  std::cout << '\n';
  Ciphertexts staged = run_timed("Slots to coefficients", bootstrap.to_coefficients, x);
  staged = run_timed("Modulus raise", bootstrap.raise, staged);
  staged = run_timed("Coefficients to slots", bootstrap.to_slots, staged);
  run_timed("Modular reduction", bootstrap.reduce, staged);
  if (run_timed("The batch, as one graph", bootstrap, x).download() != fresh.download()) {
    throw std::runtime_error("The graph gives other bits than the calls.");
  }
  if (batch > 1) check_on_one_device(bootstrap, x, fresh);
}

}  // namespace
}  // namespace bootstrap

int main(int argc, char** argv) try {
  const std::vector<std::string_view> arguments(argv + 1, argv + argc);
  if (std::ranges::count(arguments, "--help") != 0) {
    std::cout << bootstrap::kUsage << '\n';
  } else {
    bootstrap::run(bootstrap::parse_options(arguments));
  }
  return 0;
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
