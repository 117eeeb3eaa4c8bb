// Evaluates 1 + 2X + 3X^2 + 4X^3 at the fourth roots of unity modulo 17.
#include <cstdlib>
#include <iostream>
#include <mgpu/mgpu.hpp>
#include <vector>

int main() try {
  const mgpu::Context context("auto");
  const mgpu::Stream stream(context, 0);
  const uint64_t prime = 17;
  const mgpu::NttPlan plan(context, {.log_n = 2, .moduli = &prime, .modulus_count = 1});

  const mgpu::Buffer<uint64_t> data(stream, std::vector<uint64_t>{1, 2, 3, 4});
  plan.forward(stream, data, data, 1, {.evaluation_order = MGPU_ORDER_NATURAL});
  const std::vector<uint64_t> values = data.download();

  std::cout << "C++:";
  for (const uint64_t value : values) std::cout << ' ' << value;
  std::cout << '\n';
  return values == std::vector<uint64_t>{10, 6, 15, 7} ? EXIT_SUCCESS : EXIT_FAILURE;
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return EXIT_FAILURE;
}
