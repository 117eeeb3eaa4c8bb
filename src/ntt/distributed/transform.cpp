#include "ntt/distributed/transform.hpp"

#include "base/error.hpp"
#include "ntt/distributed/crossing.hpp"
#include "runtime/scratch.hpp"

namespace mgpu::dist {
namespace {

// The scratch of the local members, with a pointer into it for each member and purpose.
struct Memory {
  Memory(const Plan& plan, Streams streams)
      : rows(streams.size()), classes(rows), workspaces(rows), buffers(rows) {
    for (u32 m = 0; m < streams.size(); ++m) {
      if (streams[m] == nullptr) continue;
      const ScratchSizes& sizes = plan.scratch(m);
      rows[m] = scratch.emplace_back(*streams[m], sizes.total()).data();
      classes[m] = advance(rows[m], sizes.short_rows != 0 ? sizes.rows : 0);
      workspaces[m] = advance(rows[m], sizes.rows + sizes.short_rows);
      buffers[m] = advance(workspaces[m], sizes.workspace);
    }
  }

  std::vector<Scratch> scratch;
  std::vector<void*> rows, classes, workspaces, buffers;
};

void transform_rows(const Plan& plan, Direction direction, Streams streams, Pointers outs,
                    Pointers ins, Pointers workspaces) {
  ntt::Options options = plan.row_options();
  for (u32 m = 0; m < streams.size(); ++m) {
    const u64 slots = plan.layout().slots.count(m);
    if (streams[m] == nullptr || slots == 0) continue;
    options.workspace = workspaces[m];
    const ntt::Batch rows = {plan.row_plan(), *streams[m], kOnlyPrime, slots};
    ntt::transform(rows, direction, ntt::Operand::packed(outs[m], rows.shape()),
                   ntt::Operand::packed(ins[m], rows.shape(plan.layout().log_blowup)), options);
  }
}

// The streams must have waited for each other, and must do so again after.
void transform_one(const Plan& plan, Direction direction, Streams streams, const Memory& memory,
                   Pointers outs, Pointers ins) {
  const std::vector<Stream*> all = plan.members().spread(streams.data());
  const std::vector<void*> to = plan.members().spread(outs.data());
  const std::vector<void*> from = plan.members().spread(ins.data());
  const bool at_home = plan.layout().classes_at_home;
  if (plan.plain()) {
    transform_rows(plan, direction, all, to, from, memory.workspaces);
  } else if (direction == Direction::kForward) {
    if (!at_home) {
      cross_coefficients(plan, all, {Flow::kToRows, memory.classes, from, memory.buffers});
      all_wait_for_all(streams);
    }
    transform_rows(plan, direction, all, memory.rows, at_home ? from : memory.classes,
                   memory.workspaces);
    all_wait_for_all(streams);
    cross_evaluations(plan, all, {Flow::kToColumns, memory.rows, to, memory.buffers});
  } else {
    cross_evaluations(plan, all, {Flow::kToRows, memory.rows, from, memory.buffers});
    all_wait_for_all(streams);
    transform_rows(plan, direction, all, at_home ? to : memory.rows, memory.rows,
                   memory.workspaces);
    if (!at_home) {
      all_wait_for_all(streams);
      cross_coefficients(plan, all, {Flow::kToColumns, memory.rows, to, memory.buffers});
    }
  }
}

// A second lane only makes a batch faster, so it runs without when memory is short.
std::vector<Memory> memory_of_lanes(const Plan& plan, Streams all, u64 batch) {
  std::vector<Memory> lanes;
  try {
    while (lanes.size() < (plan.plain() ? 1 : std::min<u64>(batch, kLanes))) {
      lanes.emplace_back(plan, all);
    }
  } catch (const Error& error) {
    if (error.status() != MGPU_ERROR_OUT_OF_MEMORY || lanes.empty()) throw;
  }
  return lanes;
}

}  // namespace

void transform(const Plan& plan, Direction direction, Streams streams, Pointers outs,
               Pointers ins) {
  const std::vector<Stream*> all = plan.members().spread(streams.data());
  plan.transport().check_streams(all);
  const u64 devices = streams.size();
  const u64 batch = outs.size() / devices;

  share_capture(streams);
  const std::vector<Memory> memory = memory_of_lanes(plan, all, batch);
  Bracket bracket(streams);
  std::vector<SideStream> side_streams;
  side_streams.reserve(memory.size() * devices);
  std::vector<Stream*> lanes(streams.begin(), streams.end());  // [lane][device]
  while (lanes.size() < memory.size() * devices) {
    lanes.push_back(&*side_streams.emplace_back(*streams[lanes.size() % devices]));
  }
  for (u64 i = 0; i < batch; ++i) {
    const u64 lane = i % memory.size();
    const Streams own = Streams(lanes).subspan(lane * devices, devices);
    if (i >= memory.size()) all_wait_for_all(own);
    transform_one(plan, direction, own, memory[lane], outs.subspan(i * devices, devices),
                  ins.subspan(i * devices, devices));
  }
  for (SideStream& stream : side_streams) stream.join();
  bracket.close();
}

}  // namespace mgpu::dist
