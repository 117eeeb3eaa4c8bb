// Runs the blocks of the kernels in kernels/poly, a thread at a time.
#include <array>

#include "backend/cpu/cpu_stream.hpp"
#include "kernels/poly/jobs.hpp"

namespace mgpu::cpu {
namespace {

constexpr u64 kPolyBlocksPerRange = 8;

template <u32 kThreads>
struct PolyBlock {
  template <class T>
  using Registers = std::array<T, kThreads>;

  // Every other block takes its threads backwards, so that a missing barrier shows.
  template <class Body>
  void phase(const Body& body) const {
    const u32 flip = index % 2 * (kThreads - 1);
    for (u32 i = 0; i < kThreads; ++i) body(i ^ flip);
  }

  u64 index;
};

// A kernel without its type, of which there are too many to compile a task for each.
struct PolyLaunch {
  template <class Kernel>
  explicit PolyLaunch(const Kernel* kernel)
      : arguments(std::as_bytes(std::span(kernel, 1))),
        blocks(kernel->blocks()),
        in_order(requires { Kernel::kInOrder; }),
        shared_bytes(sizeof(typename Kernel::Shared)),
        run([](const void* copy, u64 block, void* shared) {
          static_cast<const Kernel*>(copy)->run(PolyBlock<Kernel::kThreads>{block},
                                                *static_cast<typename Kernel::Shared*>(shared));
        }) {}

  std::span<const std::byte> arguments;
  u64 blocks;
  bool in_order;
  u64 shared_bytes;
  void (*run)(const void* copy, u64 block, void* shared);
};

class CpuPolyKernels final : public PolyKernels {
 public:
  void launch(Stream& stream, poly::AllFields::Kernel any) const override {
    const auto erased = [](auto* kernel) { return PolyLaunch(kernel); };
    const PolyLaunch call =
        std::visit([&](auto over_base) { return std::visit(erased, over_base.pointer); }, any);
    const std::vector<std::byte> copy(call.arguments.begin(), call.arguments.end());
    CpuStream::from(stream).enqueue_loop(
        call.blocks, call.in_order ? call.blocks : kPolyBlocksPerRange,
        [copy, run = call.run, bytes = call.shared_bytes](u64 begin, u64 end) {
          std::vector<std::byte> shared(bytes);
          for (u64 block = begin; block < end; ++block) run(copy.data(), block, shared.data());
        });
  }
};

}  // namespace

std::shared_ptr<const PolyKernels> make_poly_kernels() {
  return std::make_shared<CpuPolyKernels>();
}

}  // namespace mgpu::cpu
