// The kernels that a GPU keeps for large jobs, on jobs that the reference can check whole.
#include "backend/cuda/cuda_device.hpp"
#include "tests/ntt/scenario.hpp"

namespace mgpu::test::scenario {

TEST_CASE("Rows that fill a block or a cluster take any options", "[ntt][cuda][property]") {
  const TestContext context(Backend::kGpu);
  Device& device = context.internal().device(0);
  DeviceProperties always_filled = device.properties();
  always_filled.multiprocessors = 0;
  device.kernels.ntt = cuda::make_ntt_kernels(always_filled);

  std::vector<Scenario> scenarios;
  for (const u32 bits : {30, 31, 50, 60}) {
    for (u32 log_n = 13; log_n <= 16; ++log_n) {
      for (const u32 operation :
           {MGPU_OP_FORWARD, MGPU_OP_INVERSE, MGPU_OP_MULTIPLY, MGPU_OP_EXTEND}) {
        const u32 turn = scenarios.size() + log_n;
        scenarios.push_back(
            {.element_bytes = bits <= 32 ? 4U : 8U,
             .primes = {{{oracle::greatest_prime(bits, 17)}}, {{oracle::least_prime(bits, 17)}}},
             .log_n = log_n,
             .ring = turn % 2,
             .coset = turn % 3 == 0,
             .operation = operation,
             .batch = 3,
             .values = static_cast<Values>(turn % 5),
             .log_blowup = operation == MGPU_OP_EXTEND ? 1U : 0U,
             .out_is = turn / 2 % 2,
             .seed = turn});
      }
    }
  }
  check_all(context, scenarios);
}

}  // namespace mgpu::test::scenario
