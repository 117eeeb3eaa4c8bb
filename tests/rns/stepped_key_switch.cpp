#include "tests/rns/stepped_key_switch.hpp"

#include <deque>

#include "kernels/keyswitch/jobs.hpp"
#include "tests/ntt/stepped_kernels.hpp"
#include "tests/ntt/warp_model.hpp"

namespace mgpu::test {
namespace {

// make(thread) gives each thread's program. A warp runs as far as the barriers let it.
template <class Make, class Program = std::invoke_result_t<Make, u32>>
void step_programs(const Make& make) {
  std::deque<Program> threads;
  for (u32 i = 0; i < Program::kThreads; ++i) threads.push_back(make(i));
  [&]<int... kPhase>(std::integer_sequence<int, kPhase...>) {
    void (Program::* const phases[])() = {&Program::template run<kPhase>...};
    for (int first = 0, last = 0; first < Program::kPhases; first = ++last) {
      while (last + 1 < Program::kPhases && Program::warp_barrier(last)) ++last;
      for (u32 warp = 0; warp < Program::kThreads; warp += tiles::kWarp) {
        for (int phase = first; phase <= last; ++phase) {
          for (u32 lane = 0; lane < tiles::kWarp; ++lane) (threads[warp + lane].*phases[phase])();
        }
      }
    }
  }(std::make_integer_sequence<int, Program::kPhases>());
}

template <u32 kLogN>
void step_head(const rns::Head& head) {
  std::vector<char> shared(rns::HeadShape<kLogN>::shared_bytes());
  for (u32 i = 0; i < head.rows * rns::HeadBlock<kLogN>::count(head); ++i) {
    const rns::HeadBlock<kLogN> block(head, i % head.rows, i / head.rows);
    if (block.idle()) continue;
    rns::with_arithmetic(head.limbs[block.row].arithmetic, [&]<class A>(const A& math) {
      const tiles::Limb<A> limb = block.limb(math);
      step_programs([&](u32 thread) {
        return rns::HeadProgram<A, kLogN>(block, limb, thread, shared.data());
      });
    });
  }
}

template <u32 kStages, class Ending>
void step_tail(const rns::Tail<Ending>& tail) {
  std::vector<char> shared(tail.operands * rns::TailShape<kStages>::shared_bytes());
  for (u32 block = 0; block < tail.rows * tail.count << tail.log_tiles; ++block) {
    const u32 row = block % tail.rows;
    const rns::Position at(block / tail.rows, tail.log_tiles);
    // A prefetch does no harm, but should name memory that is there.
    tail.ending.for_each_input(row, at.polynomial, [&](const volatile u64* limb) {
      shared[0] = static_cast<char>(limb[(at.index + 1) * pow2(rns::kLogTailTile) - 1]);
    });
    for (u32 i = 0; i < tail.ending.operands(row); ++i) {
      rns::with_arithmetic(tail.limbs[row].arithmetic, [&]<class A>(const A& math) {
        const tiles::Limb<A> limb = tail.limb(row, at, i, math);
        step_programs([&](u32 lane) {
          return rns::TailProgram<A, kStages>(tail.pass, limb, at, i, lane, shared.data());
        });
      });
    }
    const u32 threads = tail.warps() * tiles::kWarp;
    for (u32 thread = 0; thread < threads; ++thread)
      tail.template finish<kStages>(row, at, thread, threads, shared.data());
  }
}

// A warp runs twice. The first run only shows the model every lane's operands, and writes
// elsewhere.
template <class Kernel>
void step_convert(const Kernel& kernel) {
  std::vector<u64> elsewhere(kernel.out.stride != 0 ? kernel.out.stride : pow2(20));
  Kernel rehearsal = kernel;
  rehearsal.out = {elsewhere.data(), 0};
  for (u32 row = 0; row < kernel.grid.rows; ++row) {
    for (u64 warp = 0; warp < kernel.grid.threads; warp += tiles::kWarp) {
      start_warp();
      for (const Kernel* turn : {&std::as_const(rehearsal), &kernel}) {
        for (u32 lane = 0; lane < tiles::kWarp; ++lane) {
          enter_lane(lane);
          turn->run(row, warp + lane);
        }
      }
    }
  }
}

class SteppedKeySwitch final : public KeySwitchKernels {
 public:
  void launch(Stream& stream, const rns::Head& head) const override {
    stream.drain();
    with_log_n(head, [&]<u32 kLogN>() { step_head<kLogN>(head); });
  }
  void launch(Stream& stream, const rns::Tail<rns::KeyProduct>& tail) const override {
    stream.drain();
    with_stages(tail, [&]<u32 kStages>() { step_tail<kStages>(tail); });
  }
  void launch(Stream& stream, const rns::Tail<rns::AddScaled>& tail) const override {
    stream.drain();
    with_stages(tail, [&]<u32 kStages>() { step_tail<kStages>(tail); });
  }
  void convert(Stream& stream, const rns::Convert& kernel, u32 most_sources) const override {
    stream.drain();
    with_tensor_convert(kernel, most_sources, [](const auto& own) { step_convert(own); });
  }
};

}  // namespace

TestContext stepped_key_switch_context(bool fast_fp64) {
  TestContext context(Backend::kCpu);
  Device::Kernels& kernels = context.internal().device(0).kernels;
  kernels.ntt = stepped_kernels({tiles::tuning_for(90), fast_fp64, false, 99 << 10, 1000});
  kernels.key_switch = std::make_shared<SteppedKeySwitch>();
  return context;
}

}  // namespace mgpu::test
