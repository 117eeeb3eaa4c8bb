#include "tests/rns/stepped_key_switch.hpp"

#include <deque>

#include "base/error.hpp"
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
          for (u32 i = warp; i < std::min(warp + tiles::kWarp, Program::kThreads); ++i)
            (threads[i].*phases[phase])();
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
  using Block = rns::TailBlock<Ending, kStages>;
  std::vector<char> shared(tail.line_bytes << tail.log_lines);
  for (u32 i = 0; i < tail.rows * tail.count << tail.log_tiles; ++i) {
    const Block block(tail, i % tail.rows, i / tail.rows, shared.data());
    const rns::SplitLimb& limb = tail.limbs[i % tail.rows];
    const auto* table = static_cast<const char*>(limb.twiddles);
    const u64 table_bytes =
        std::visit([]<class A>(const A&) { return sizeof(typename A::Twiddle); }, limb.arithmetic)
        << tail.pass.layout.log_n;
    for (u32 thread = 0; thread < Block::kThreads; ++thread) {
      block.for_each_twiddle_sector(thread, [&](const char* sector) {
        require(table <= sector && sector < table + table_bytes, "A prefetch leaves its table.");
      });
      block.fetch(thread);
    }
    for (u32 job = 0; job < block.jobs(); ++job)
      block.transform(job, [](const auto& make) { step_programs(make); });
    for (u32 thread = 0; thread < Block::kThreads; ++thread) block.finish(thread);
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
