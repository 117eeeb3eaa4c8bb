#include <algorithm>
#include <cstdint>

#include "kernels/ntt/catalogue.hpp"
#include "kernels/ntt/tile_kernels.hpp"
#include "kernels/ntt/tuning/sm90.hpp"

namespace mgpu::tiles {
namespace {

constexpr std::array kTunings = {sm90::kTuning};

// One arithmetic's part of the catalogue.
class Shelf {
 public:
  static const Shelf& of(const Arithmetic& arithmetic) {
    static const auto shelves = [] {
      std::array<Shelf, kArithmetics> all;
      for (const Kernel& kernel : kCatalogue) {
        const Tile& tile = kernel.tile;
        all[kernel.arithmetic].groups_.at(group(tile.kind, tile.role)).push_back(&kernel);
      }
      return all;
    }();
    return shelves[arithmetic.index()];
  }

  // Null if there is none.
  [[nodiscard]] const Kernel* find(Kind kind, Role role, u32 stages, u32 pinned_log_n = 0) const {
    for (const Kernel* kernel : groups_[group(kind, role)]) {
      if (kernel->tile.stages == stages && kernel->tile.pinned_log_n == pinned_log_n) return kernel;
    }
    return nullptr;
  }

  [[nodiscard]] Range stages(Kind kind, Role role = Role::kUsual) const {
    const auto& kernels = groups_[group(kind, role)];
    if (kernels.empty()) return {};
    return {kernels.front()->tile.stages, kernels.back()->tile.stages};
  }

  [[nodiscard]] bool has_two_pass(u32 log_n) const {
    return std::ranges::any_of(
        groups_[group(Kind::kColumns, Role::kTwoPass)],
        [&](const Kernel* kernel) { return kernel->tile.pinned_log_n == log_n; });
  }

 private:
  static constexpr size_t kKinds = 4;
  static constexpr size_t kRoles = 5;
  static size_t group(Kind kind, Role role) {
    return static_cast<size_t>(kind) * kRoles + static_cast<size_t>(role);
  }

  std::array<std::vector<const Kernel*>, kKinds * kRoles> groups_;
};

// Whether the job's data can be moved as vectors: a word of that size, or else neighbouring words.
bool in_vectors(const NttJob& job) {
  const u32 bytes = job.element_bytes();
  const auto fits = [&](const void* data, const Strides& strides) {
    const u64 step = job.batch > 1 ? strides.batch * bytes : 0;
    return data == nullptr || ((strides.element == 1 || bytes >= kVectorBytes) &&
                               (reinterpret_cast<uintptr_t>(data) | step) % kVectorBytes == 0);
  };
  return std::ranges::all_of(job.limbs, [&](const NttLimb& limb) {
    return fits(limb.out, job.out) && fits(limb.in, job.in) && fits(limb.factor, job.factor);
  });
}

u64 bytes_of(const NttJob& job, u64 polynomials) {
  return polynomials * job.element_bytes() << job.layout.log_n;
}

class Scheduler {
 public:
  // With `fuses`, the rows are the middle of a product if they can be.
  Scheduler(const Card& card, const NttJob& job, u32 batch, bool fuses)
      : card_(card),
        job_(job),
        shelf_(Shelf::of(job.arithmetic())),
        liked_(card.tuning.preferences(job.arithmetic())),
        batch_(batch),
        fuses_(fuses),
        fast_(in_vectors(job)),
        rows_(fast_ ? shelf_.stages(Kind::kRows) : Range()),
        columns_(fast_ ? shelf_.stages(Kind::kColumns) : Range()),
        done_(job.log_blowup) {}

  // In the forward order.
  std::vector<Pass> passes() && {
    const u32 log_n = job_.layout.log_n;
    add_passes_until(job_.layout.outer_stages);
    const u32 rows = row_stages(log_n - done_);
    add_passes_until(log_n - rows);
    if (rows > 0) add_pass(Kind::kRows, rows);
    if (log_n == 0) add_pass(Kind::kGeneral, 0);
    return std::move(passes_);
  }

 private:
  [[nodiscard]] bool under(u64 bytes_per_sm) const {
    return bytes_of(job_, job_.limbs.size() * batch_) / bytes_per_sm < card_.multiprocessors;
  }
  [[nodiscard]] bool small() const {
    const bool lone = batch_ <= card_.tuning.max_lone_batch && job_.layout.outer_stages == 0;
    return under(u64{liked_.small_bytes_per_sm} * (lone ? card_.tuning.lone_allowance : 1));
  }
  // Whether shared memory has room for so many rows, with their padding.
  [[nodiscard]] bool room_for(u32 rows, u32 stages) const {
    return rows * pow2(stages) * job_.element_bytes() / 8 * 9 <= card_.shared_bytes;
  }

  [[nodiscard]] bool in_clusters(u32 stages) const {
    return card_.clusters && !under(card_.tuning.cluster_bytes_per_sm) &&
           shelf_.stages(Kind::kRows, Role::kCluster).contains(stages);
  }

  // How many of the last `left` stages go to a pass of rows. May be 0.
  [[nodiscard]] u32 row_stages(u32 left) const {
    if (rows_.empty() || left < rows_.first) return 0;
    if (in_clusters(left)) return left;
    const u32 longest = (fuses_ ? shelf_.stages(Kind::kRows, Role::kFused) : rows_).last;
    if (left <= (under(card_.tuning.long_row_bytes_per_sm) ? liked_.usual_rows : longest) &&
        room_for(fuses_ ? 2 : 1, left)) {
      return left;
    }
    const u32 columns = card_.tuning.usual_columns;
    if (columns_.empty() || left > liked_.usual_rows + columns) return liked_.usual_rows;
    const Range small_rows = small() ? shelf_.stages(Kind::kRows, Role::kSmall) : Range();
    const u32 best = small_rows.empty() ? liked_.rows_after_columns
                                        : std::clamp(left - liked_.small_columns, small_rows.first,
                                                     small_rows.last);
    return std::max(std::min(best, left - columns_.first), left - std::min(left, columns));
  }

  // The first of the fewest passes that take `left` stages: an even share, or whole steps.
  [[nodiscard]] u32 share(u32 left, Kind kind) const {
    const Range stages = shelf_.stages(kind);
    const bool at_once = stages.contains(left) && left == job_.layout.outer_stages &&
                         room_for(1, shelf_.stages(Kind::kRows).last);
    const u32 most = at_once ? left : std::min(stages.last, card_.tuning.usual_columns);
    const u32 log_radix = shelf_.find(kind, Role::kUsual, stages.last)->tile.log_radix;
    const u64 even = divide_up(left, divide_up(left, most));
    const u64 whole = divide_up(even, log_radix) * log_radix;
    return whole <= most && whole + stages.first <= left ? whole : even;
  }

  [[nodiscard]] u32 tree_start() const {
    return done_ < job_.layout.outer_stages ? 0 : job_.layout.outer_stages;
  }

  // Of each limb, that share a node of its tree in a pass of so many stages.
  [[nodiscard]] u64 lines_per_node(u32 stages) const {
    return u64{batch_} << (job_.layout.log_n - stages - (done_ - tree_start()));
  }

  // How many of the next `left` stages go to a pass on tensor cores. May be 0.
  [[nodiscard]] u32 tensor_stages(u32 left) const {
    Range range = shelf_.stages(Kind::kTensor);
    if (range.empty() || left == 0 || !fast_ || under(card_.tuning.min_tensor_bytes_per_sm) ||
        !std::ranges::all_of(job_.limbs, [](const NttLimb& limb) {
          return Quarter::suits(std::get<Split255>(*limb.arithmetic).field().modulus());
        })) {
      return 0;
    }
    while (range.last > range.first &&
           kTensorSharedBytes[range.last - range.first] > card_.shared_bytes) {
      --range.last;
    }
    const u32 even = divide_up(left, divide_up(left, range.last));
    return range.contains(even) && lines_per_node(even) >= kTensorLines ? even : 0;
  }

  // A block stays with one node. All have the same work, in the fewest waves that are nearly full.
  void share_out_tiles(Pass& pass) const {
    const Tile& tile = pass.kernel->tile;
    const u64 teams = pow2(tile.log_lines) / kWarp;
    const u64 tiles = divide_up(lines_per_node(pass.stages), kTensorLines);
    const u64 nodes = job_.limbs.size() << pass.tree_stage;
    const u64 wave = std::max(card_.multiprocessors, 1U) * u64{tile.blocks_per_sm};
    u64 room = wave;
    while (room % nodes > room / 8) room += wave;
    pass.rounds = divide_up(tiles, room / nodes * teams);
    const u64 blocks = divide_up(tiles, pass.rounds * teams);
    pass.blocks_per_node = Divisor(blocks);
    // Memory likes teams side by side, but a series of twists needs each column after the last.
    pass.lines_between_rounds = kTensorLines * (pass.twists ? 1 : blocks * teams);
    pass.lines_between_teams = kTensorLines * (pass.twists ? pass.rounds : 1);
    pass.lines = blocks << pass.tree_stage << tile.log_lines;
  }

  void add_passes_until(u32 end) {
    while (const u32 stages = tensor_stages(end - std::min(done_, end)))
      add_pass(Kind::kTensor, stages);
    while (done_ < end) {
      const u32 stages = columns_.empty() ? 0 : share(end - done_, Kind::kColumns);
      const Kernel* columns = shelf_.find(Kind::kColumns, Role::kUsual, stages);
      const u32 column_bits = job_.layout.log_n - done_ - stages;
      if (columns != nullptr && column_bits >= std::max(rows_.first, columns->tile.log_lines)) {
        add_pass(Kind::kColumns, stages);
      } else {
        add_pass(Kind::kGeneral, share(end - done_, Kind::kGeneral));
      }
    }
  }

  // The most special one that there is.
  [[nodiscard]] const Kernel* kernel_for(Kind kind, u32 stages) const {
    const Kernel* kernel =
        in_clusters(stages) ? shelf_.find(kind, Role::kCluster, stages) : nullptr;
    if (fuses_ && room_for(2, stages)) kernel = shelf_.find(kind, Role::kFused, stages);
    if (kernel == nullptr && small()) {
      const bool pins = done_ == 0 && job_.layout.outer_stages == 0;
      if (pins) kernel = shelf_.find(kind, Role::kSmall, stages, job_.layout.log_n);
      if (kernel == nullptr) kernel = shelf_.find(kind, Role::kSmall, stages);
    }
    return kernel != nullptr ? kernel : shelf_.find(kind, Role::kUsual, stages);
  }

  void add_pass(Kind kind, u32 stages) {
    const TwiddleLayout& layout = job_.layout;
    const bool outer = done_ < layout.outer_stages;
    const u32 tree_stage = done_ - tree_start();
    passes_.push_back({
        .kernel = kernel_for(kind, stages),
        .first_stage = done_,
        .stages = stages,
        .column_bits = layout.log_n - done_ - stages,
        .lines = u64{batch_} << (layout.log_n - stages),
        .batch = Divisor(batch_),
        .out = job_.out,
        .in = job_.out,
        .factor = job_.factor,
        .in_node_mask = ~0U,
        .scaling = job_.scaling,
        .aligned = fast_,
        .twists = outer && done_ + stages == layout.outer_stages,
        .lookahead = card_.multiprocessors / card_.tuning.sms_per_lookahead,
        .tree_stage = tree_stage,
        .tree = outer ? layout.outer : layout.inner,
        .layout = layout,
    });
    if (kind == Kind::kTensor) share_out_tiles(passes_.back());
    done_ += stages;
  }

  const Card& card_;
  const NttJob& job_;
  const Shelf& shelf_;
  Preferences liked_;
  u32 batch_;
  bool fuses_;
  bool fast_;
  Range rows_;  // both are empty unless the data suits them
  Range columns_;
  u32 done_;
  std::vector<Pass> passes_;
};

bool outgrows_cache(const Card& card, const NttJob& job, u64 polynomials) {
  return card.two_pass && bytes_of(job, polynomials) >= card.tuning.min_two_pass_bytes;
}

}  // namespace

const Tuning& tuning_for(u32 architecture) {
  return *std::ranges::min_element(kTunings, {}, [&](const Tuning& tuning) {
    return std::max(tuning.architecture, architecture) -
           std::min(tuning.architecture, architecture);
  });
}

TableFormat TileKernels::format(const TransformField& field) const {
  TableFormat format = {choose_arithmetic(field, Processor::kGpu, card_.fast_fp64)};
  // The inner tree is a usual pass of rows, unless the outer one would get too deep.
  const Preferences liked = card_.tuning.preferences(format.arithmetic);
  if (field.log_n > liked.max_untwisted) {
    format.outer_stages = std::min(field.log_n - liked.usual_rows, card_.tuning.max_outer_stages);
    // A cluster's longer rows may save the outer tree its second pass.
    const Shelf& shelf = Shelf::of(format.arithmetic);
    const u32 columns = shelf.stages(Kind::kColumns).last;
    const u32 outer = field.log_n - shelf.stages(Kind::kRows, Role::kCluster).last;
    if (card_.clusters && format.outer_stages > columns && outer <= columns)
      format.outer_stages = outer;
  }
  format.steps = std::visit([]<class A>(const A&) { return WholeSteps<A>; }, format.arithmetic);
  format.run_ratios = field.element_bytes > sizeof(u64);
  format.grouped_leaves = !format.steps && !format.run_ratios;
  return format;
}

std::vector<Pass> TileKernels::schedule(const NttJob& job, u32 batch) const {
  std::vector<Pass> passes = Scheduler(card_, job, batch, job.fused_stages > 0).passes();
  if (job.direction == Direction::kInverse) {
    std::ranges::reverse(passes);
  } else if (job.fused_stages > 0) {
    passes.pop_back();
  }
  for (size_t i = 1; i < passes.size(); i += 2) passes[i].backwards = true;
  passes.front().in = job.in;
  passes.front().first = true;
  // An extension skips the stages that would only copy its input to every node. In place, it has
  // been copied already.
  if (job.log_blowup > 0 && job.limbs.front().in != job.limbs.front().out) {
    passes.front().in_node_mask = 0;
  }
  return passes;
}

std::optional<TwoPass> TileKernels::join_passes(const NttJob& job, const std::vector<Pass>& passes,
                                                u32 limbs) const {
  const u64 polynomials = u64{passes.front().batch.value()} * limbs;
  if (passes.size() != 2 || polynomials > job.counters.size() ||
      !outgrows_cache(card_, job, polynomials)) {
    return std::nullopt;
  }
  const bool forward = job.direction == Direction::kForward;
  const Tile& columns = passes[forward ? 0 : 1].kernel->tile;
  const Tile& rows = passes[forward ? 1 : 0].kernel->tile;
  const u32 log_n = job.layout.log_n;
  const Kernel* kernel =
      Shelf::of(job.arithmetic()).find(columns.kind, Role::kTwoPass, columns.stages, log_n);
  if (kernel == nullptr || rows.kind != Kind::kRows || rows.role != Role::kUsual ||
      rows.stages != kernel->rows.stages) {
    return std::nullopt;
  }

  TwoPass both = {
      .passes = {passes[0], passes[1]},
      .log_tiles = log_n - kernel->tile.stages - kernel->tile.log_lines,
      .batch = passes.front().batch,
      .polynomials = static_cast<u32>(polynomials),
      .lag = static_cast<u32>(
          std::min(card_.tuning.two_pass_lag_bytes / bytes_of(job, 1), polynomials)),
      .counters = job.counters.data(),
  };
  for (Pass& pass : both.passes) {
    pass.kernel = kernel;
    pass.batch = Divisor(1);
    pass.lines = pow2(log_n - pass.stages);
  }
  return both;
}

u32 TileKernels::fusable_stages(const NttJob& job) const {
  if (job.batch > max_batch(job.layout.log_n) ||
      Shelf::of(job.arithmetic()).stages(Kind::kRows, Role::kFused).empty()) {
    return 0;
  }
  const Kernel* last = Scheduler(card_, job, job.batch, true).passes().back().kernel;
  return last != nullptr && last->tile.role == Role::kFused ? last->tile.stages : 0;
}

u64 TileKernels::wanted_counters(const NttJob& job) const {
  const u64 polynomials = job.batch * job.limbs.size();
  const bool joins = outgrows_cache(card_, job, polynomials) &&
                     Shelf::of(job.arithmetic()).has_two_pass(job.layout.log_n);
  return joins ? polynomials : 0;
}

}  // namespace mgpu::tiles
