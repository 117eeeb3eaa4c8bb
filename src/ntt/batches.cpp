#include "ntt/batches.hpp"

#include "collective/pipeline.hpp"
#include "runtime/memory.hpp"

namespace mgpu::ntt {
namespace {

// A larger polynomial goes to the devices limb by limb.
constexpr u64 kMaxWholeBytes = u64{4} << 20;
constexpr u64 kRoomForWholes = 16;  // that each device must have

// Whether a copy engine can take its rows, or pieces of them, as they are.
bool is_matrix(const Operand& x) {
  constexpr u64 kMinRowBytes = 32;
  const Shape& shape = x.shape;
  return shape.limbs == 1 && shape.batch > 1 && x.strides.batch == 1 &&
         x.strides.element >= shape.batch &&
         (x.dense() || shape.batch * shape.element_bytes >= kMinRowBytes);
}

Items host_items(const Operand& x, u64 limbs_per_item) {
  const Shape& shape = x.shape;
  const HostArrays arrays = {.starts = x.limbs,
                             .stride = x.scattered() ? 0 : x.strides.batch * shape.element_bytes,
                             .per_item = limbs_per_item,
                             .length = pow2(shape.log_length),
                             .element_stride = x.strides.element,
                             .element_bytes = shape.element_bytes,
                             .dense = x.dense(),
                             .columns = is_matrix(x)};
  return {divide_up(limbs_per_item * arrays.array_bytes(), sizeof(u64)), arrays};
}

void run_task(const Task& task, const Share& share, void* workspace) {
  Options options = task.options;
  options.workspace = workspace;
  if (task.source != nullptr)
    return extend(share.batch, *task.source, share.out, share.in, options);
  transform(share.batch, task.direction, share.out, share.in, options);
}

}  // namespace

void transform_split(Streams streams, const Task& task, std::span<const Share> shares) {
  share_capture(streams);
  // Memory that the last device lacks must be missed before the first has started.
  std::vector<Scratch> workspaces;
  for (const auto& [batch, out, in] : shares) {
    const bool needed = task.source != nullptr ? may_overlap(out, in)
                                               : needs_workspace(batch.plan, out, in, task.options);
    workspaces.emplace_back(batch.stream,
                            needed ? workspace_shape(batch.plan, in.shape).bytes() : 0);
  }
  Bracket bracket(streams);
  for (size_t i = 0; i < shares.size(); ++i) run_task(task, shares[i], workspaces[i].data());
  bracket.close();
}

void transform_host(const NttPlan& plan, std::span<const u32> primes, const Task& task,
                    const Operand& out, const Operand& in) {
  const u32 log_blowup = out.shape.log_length - in.shape.log_length;
  const u64 polynomial_bytes = primes.size() * out.shape.element_bytes << out.shape.log_length;
  bool wholes = polynomial_bytes <= kMaxWholeBytes;
  std::vector<StreamLease> leases;
  std::vector<Stream*> streams;
  for (u32 g = 0; g < plan.context()->device_count(); ++g) {
    Device& device = plan.context()->device(g);
    streams.push_back(leases.emplace_back(device.resources().lease_stream()).get());
    wholes = wholes && available_memory(device).free >= kRoomForWholes * polynomial_bytes;
  }
  wholes = wholes || primes.size() == 1;

  const u64 per_item = wholes ? primes.size() : 1;
  const Shape spare =
      workspace_shape(plan, {in.shape.element_bytes, in.shape.log_length, per_item, 1});
  const bool spares = log_blowup > 0 && task.source == nullptr;
  const u64 spare_words = spares ? divide_up(spare.bytes(), sizeof(u64)) : 0;
  const Pipeline pipeline = {
      .streams = streams,
      .count = out.shape.batch * out.shape.limbs / per_item,
      .arguments = {host_items(out, per_item), host_items(in, per_item)},
      .in_place = log_blowup == 0 && task.source == nullptr && is_matrix(out) == is_matrix(in)};
  pipeline.run(spare_words, Wipe::kNo, [&](Work work) {
    Chunk& chunk = work.chunk;
    std::vector<u32> some;
    for (u64 i = 0; !wholes && i < chunk.count; ++i)
      some.push_back(primes[(chunk.first + i) % primes.size()]);
    const Batch batch = {plan, chunk.stream, wholes ? primes : some, wholes ? chunk.count : 1};
    run_task(task,
             {batch, Operand::packed(work.out.data, batch.shape(), is_matrix(out)),
              Operand::packed(work.in[0].data, batch.shape(log_blowup), is_matrix(in))},
             spares ? chunk.workspace.take(spare_words).data : nullptr);
  });
}

}  // namespace mgpu::ntt
