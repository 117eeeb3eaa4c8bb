#include "tests/check/sharded.hpp"

#include <algorithm>
#include <bit>
#include <cstring>

#include "base/error.hpp"

namespace mgpu::check {
namespace {

constexpr unsigned char kMarginByte = 0xa5;

// The tests include this beside the library's own headers, whose names <mgpu/mgpu.hpp> has too.
void succeed(mgpu_status status) {
  if (status != MGPU_SUCCESS) throw Error(status, mgpu_last_error());
}

}  // namespace

Sharded::Memory::Memory(mgpu_stream* stream, u64 bytes) : bytes(bytes) {
  void* memory = nullptr;
  succeed(mgpu_alloc(stream, &memory, bytes));
  start.reset(static_cast<std::byte*>(memory), [stream](void* gone) { mgpu_free(stream, gone); });
}

Sharded::Sharded(mgpu_context* context, mgpu_ntt_config config, mgpu_distribution distribution,
                 const Placing& placing)
    : context_(context),
      element_bytes_(config.element_bytes),
      by_class_(distribution.coefficient_order == MGPU_ORDER_BY_CLASS),
      placing_(placing) {
  config.struct_size = sizeof config;
  distribution.struct_size = sizeof distribution;
  mgpu_dist_plan* plan = nullptr;
  succeed(mgpu_dist_plan_create(context, &config, &distribution, &plan));
  plan_.reset(plan, mgpu_dist_plan_destroy);
  for (u32 member = 0; member == 0 || member < shards_.front().members; ++member) {
    mgpu_shard& shard = shards_.emplace_back(mgpu_shard{.struct_size = sizeof(mgpu_shard)});
    succeed(mgpu_dist_plan_get_shard(plan, &shard, member));
  }
  for (u32 device = 0; device < (placing.rank ? 1 : shards_.size()); ++device) {
    const u32 member = placing.rank.value_or(device);
    const u64 room = std::max(run_of(member, true).bytes, run_of(member, false).bytes);
    const u64 step = room + placing.margin;
    streams_.push_back(mgpu_context_stream(context, device));
    const u64 bytes = placing.margin + (placing.in_place ? 1 : 2) * step;
    std::byte* memory = memory_.emplace_back(streams_.back(), bytes).start.get();
    ins_.push_back(room != 0 ? memory + placing.margin : nullptr);
    outs_.push_back(room != 0 && !placing.in_place ? memory + placing.margin + step : ins_.back());
  }
}

Sharded::Run Sharded::run_of(u32 member, bool coefficients) const {
  const mgpu_shard& shard = shards_[member];
  return {element_bytes_ * (coefficients ? shard.coefficient_offset : shard.evaluation_offset),
          element_bytes_ * (coefficients ? shard.coefficient_count : shard.evaluation_count)};
}

std::vector<std::byte> Sharded::regrouped(std::vector<std::byte> array, bool to_classes) const {
  if (!by_class_) return array;
  const u64 n = array.size() / element_bytes_;
  const u64 classes = shards_.front().classes;
  const u64 length = n / classes;
  std::vector<std::byte> other(array.size());
  for (u64 i = 0; i < n; ++i) {
    const u64 by_class = (i & (classes - 1)) * length + (i >> std::countr_zero(classes));
    std::memcpy(&other[(to_classes ? by_class : i) * element_bytes_],
                &array[(to_classes ? i : by_class) * element_bytes_], element_bytes_);
  }
  return other;
}

void Sharded::load(bool inverse, std::span<const std::byte> input) {
  inverse_ = inverse;
  input_.assign(input.begin(), input.end());
  if (!inverse) input_ = regrouped(std::move(input_), true);
  for (u32 device = 0; device < streams_.size(); ++device) {
    const Run run = run_of(placing_.rank.value_or(device), !inverse);
    require(run.start + run.bytes <= input_.size(), "a shard runs past the end of the input");
    succeed(mgpu_memset(streams_[device], memory_[device].start.get(), kMarginByte,
                        memory_[device].bytes));
    succeed(mgpu_upload(streams_[device], ins_[device], input_.data() + run.start, run.bytes));
  }
}

mgpu_status Sharded::enqueue() const {
  return (inverse_ ? mgpu_dist_inverse : mgpu_dist_forward)(plan_.get(), nullptr, outs_.data(),
                                                            ins_.data());
}

mgpu_status Sharded::enqueue_all(std::span<const Sharded* const> batch) {
  std::vector<void*> outs;
  std::vector<void*> ins;
  for (const Sharded* each : batch) {
    outs.insert(outs.end(), each->outs_.begin(), each->outs_.end());
    ins.insert(ins.end(), each->ins_.begin(), each->ins_.end());
  }
  const auto call = batch[0]->inverse_ ? mgpu_dist_inverse_batch : mgpu_dist_forward_batch;
  return call(batch[0]->plan_.get(), nullptr, outs.data(), ins.data(), batch.size());
}

void Sharded::check_surroundings(u32 device) const {
  const std::byte* memory = memory_[device].start.get();
  const auto holds = [&](const void* at, std::span<const std::byte> expected) {
    std::vector<std::byte> found(expected.size());
    succeed(mgpu_download(streams_[device], found.data(), at, found.size()));
    return found.empty() || std::memcmp(found.data(), expected.data(), found.size()) == 0;
  };
  const std::vector<std::byte> margin(placing_.margin, std::byte{kMarginByte});
  const u64 last = memory_[device].bytes - margin.size();
  require(holds(memory, margin) && holds(memory + last, margin) &&
              (placing_.in_place || holds(memory + last / 2, margin)),
          "device ", device, " wrote outside its shard");
  const Run run = run_of(placing_.rank.value_or(device), !inverse_);
  require(placing_.in_place || holds(ins_[device], std::span(input_).subspan(run.start, run.bytes)),
          "device ", device, " changed its input");
}

// Every rank gets every shard.
void Sharded::gather(std::vector<std::byte>& whole) const {
  std::vector<u64> counts;
  for (u32 member = 0; member < shards_.size(); ++member) {
    counts.push_back(run_of(member, inverse_).bytes);
  }
  const Memory gathered(streams_.front(), whole.size());
  void* out = gathered.start.get();
  const mgpu_rows rows = {.struct_size = sizeof rows, .row_bytes = 1, .counts = counts.data()};
  succeed(mgpu_all_gather(context_, nullptr, &out, outs_.data(), &rows));
  succeed(mgpu_download(streams_.front(), whole.data(), out, whole.size()));
}

std::vector<std::byte> Sharded::result() const {
  const Run last = run_of(shards_.size() - 1, inverse_);
  std::vector<std::byte> whole(last.start + last.bytes);
  if (placing_.rank) gather(whole);
  for (u32 device = 0; device < streams_.size(); ++device) {
    const Run run = run_of(placing_.rank.value_or(device), inverse_);
    succeed(mgpu_download(streams_[device], whole.data() + run.start, outs_[device], run.bytes));
    check_surroundings(device);
  }
  return inverse_ ? regrouped(std::move(whole), false) : whole;
}

std::vector<u64> Sharded::transform(bool inverse, std::span<const u64> words) {
  const bool narrow = element_bytes_ == sizeof(u32);
  std::vector<u32> halves(words.begin(), narrow ? words.end() : words.begin());
  load(inverse, narrow ? std::as_bytes(std::span(halves)) : std::as_bytes(words));
  succeed(enqueue());
  const std::vector<std::byte> bytes = result();
  std::vector<u64> output(words.size());
  std::memcpy(narrow ? static_cast<void*>(halves.data()) : output.data(), bytes.data(),
              bytes.size());
  std::ranges::copy(halves, output.begin());
  return output;
}

}  // namespace mgpu::check
