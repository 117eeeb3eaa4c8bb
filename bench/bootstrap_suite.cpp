// The bootstrap of examples/bootstrap on one device, as one graph. A time is for one ciphertext.
#include <sstream>

#include "base/error.hpp"
#include "base/text.hpp"
#include "bench/suite.hpp"
#include "examples/bootstrap/bootstrap.hpp"

namespace mgpu::bench {
namespace {

Result run_bootstrap(Bench& bench, const Name& name) {
  const std::vector<std::string> size = split(name.back(), 'x');
  require(name.size() == 3 && size[0] == "16" && size.size() <= 2,
          "the name is fhe/bootstrap/16 or fhe/bootstrap/16xB");
  const u64 batch = size.size() == 2 ? parse_number(size[1], 1, 64) : 1;

  // A context of its own gives all the memory back afterwards.
  const Context context(bench.device_entry().c_str());
  const bootstrap::Scheme scheme(
      context, bench.on_gpu() ? bootstrap::Parameters() : bootstrap::small_parameters());
  const bootstrap::Client client(scheme);
  bootstrap::Setup setup(scheme, client);
  const bootstrap::Bootstrap refresh(setup);
  setup.run(batch, [](double) {});

  const bootstrap::Messages messages = bootstrap::random_messages(scheme, batch);
  const bootstrap::Ciphertexts spent = client.encrypt(messages, scheme.spent_limbs);
  std::optional<bootstrap::Ciphertexts> fresh;
  const Graph graph(context, {}, [&] { fresh = refresh(spent); });
  graph.launch({});
  const double log_error = std::log2(bootstrap::largest_error(client.decrypt(*fresh), messages));
  require(log_error < -bootstrap::kPrecisionBits, "a slot is off by 2^", log_error);

  const double us = bench.time_us(context, context.stream(0), [&] { graph.launch({}); });
  std::ostringstream note;
  note << fresh->limbs() - spent.limbs() << " levels, error 2^-" << figure(-log_error, 1)
       << ", keys " << (setup.key_bytes() >> 20) << " MiB";
  if (!bench.on_gpu()) note << "; reduced to 2^" << scheme.parameters.log_n;
  return {.us = us / static_cast<double>(batch), .note = note.str()};
}

const Register kBootstrap(
    {"fhe/bootstrap",
     "fhe/bootstrap/16[xB]        a CKKS bootstrap of 2^15 slots, or each of B",
     run_bootstrap,
     {}});

}  // namespace
}  // namespace mgpu::bench
