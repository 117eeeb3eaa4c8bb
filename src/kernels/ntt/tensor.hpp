// A pass of a wide field on tensor cores, as a program (see programs.hpp) that is run many times.
//
// A block stays with one node, and first makes the matrices of its twiddles. Then each of its teams
// goes through a run of that node's tiles, of 16 lines each. A team has a warp for every 8 points,
// and keeps its tile in shared memory between three ways of holding it:
//
//   to and from global memory   a lane has half an element, and a warp 8 neighbouring points
//   for twists and reductions   a lane has a whole element of the same points
//   in the butterflies          lane 4g + t has quarter t of lines g and g + 8, at 8 points:
//                               far apart in the first three stages, and the warp's own in the rest
#pragma once

#include "kernels/ntt/line.hpp"
#include "kernels/ntt/tensor_memory.hpp"

namespace mgpu::tiles {

template <class A, Tile kTile, Direction kDirection>
class TensorPass {
  using Memory = TensorMemory<kTile.stages>;
  using Half = typename Memory::Half;
  static constexpr bool kForward = kDirection == Direction::kForward;

 public:
  using Math = A;
  static constexpr u32 kTeamThreads = Memory::kTeamWarps * kWarp;
  static constexpr u32 kThreads = Memory::kTeams * kTeamThreads;
  static constexpr u32 kBlocksPerSm = kTile.blocks_per_sm;
  static constexpr u32 kSharedBytes = sizeof(Memory);
  static constexpr int kPhases = 8;
  // The phases of the butterflies. The halves of a block take turns at them, so that one half
  // multiplies whole elements or waits for memory while the other uses the tensor cores.
  static constexpr int kFirstOfTurn = 2;
  static constexpr int kLastOfTurn = 5;
  // The other barriers span a team.
  static MGPU_HD constexpr bool warp_barrier(int phase) {
    return phase != 3 && phase != (kForward ? 1 : 5);
  }

  MGPU_HD TensorPass(const Pass& pass, const Limb<A>& limb, u32 block, u32 thread, char* shared)
      : pass_(pass),
        limb_(limb),
        table_(limb.table, pass.layout),
        memory_(*reinterpret_cast<Memory*>(shared)),
        node_(pass.blocks_per_node.divide(block)),
        thread_(thread) {
    const u32 run = (block - node_ * pass.blocks_per_node.value()) * Memory::kTeams + team();
    first_line_ = run * pass.lines_between_teams;
  }

  // The whole block runs this first. It reads only the table.
  MGPU_HD void make_constants() const {
    const A& math = limb_.arithmetic;
    const u32 part = thread_ % 4;
    if (const u32 index = thread_ / 4 + 1; index < kPoints) {
      const u32 above = (1U << pass_.tree_stage | node_) - 1;
      const u32 node = index + above * std::bit_floor(index);
      const Uint256 row = load_constant(&table_.at(pass_.tree.heap)[node].parts[part]);
      memory_.matrices[index - 1].value.set_quarter(math.field(), part, row);
    } else if (const u32 point = (kThreads - 1 - thread_) / 4; point < kPoints && pass_.twists) {
      const Uint256 ratio = table_.twist(math, block_of(point), column_step(), Scaling::kNone);
      const Uint256 unit = load_constant(&table_.scale(Scaling::kNone)->parts[part]);
      store(&memory_.ratios[point].value.parts[part], math.compose(unit, ratio));
    }
  }

  // Then this. Every thread runs the phases as often: past the end it stores nothing.
  MGPU_HD void fetch() {
    const Half* from = first_half(pass_.first ? limb_.in : limb_.out, pass_.in, pass_.in_node_mask);
    // Past the end it reads the last line, from which a step in rows would leave the data.
    const u64 step = line_of_halves().real ? half_step(pass_.in) : 0;
    each_half([&](int i, Half& to) { start_copy(&to, from + i * step); });
  }

  [[nodiscard]] MGPU_HD bool has_tile() const { return round_ < pass_.rounds; }

  template <int kPhase>
  MGPU_HD void run() {
    if constexpr (kPhase == 0) finish_copies();
    if constexpr (kPhase == 1 && !kForward) prepare();
    if constexpr (kPhase == 2) take_elements();
    if constexpr (kPhase == 3) run_step<true>();
    if constexpr (kPhase == 4) take_quarters();
    if constexpr (kPhase == 5) run_step<false>();
    if constexpr (kPhase == 6) finish();
    if constexpr (kPhase == 7) deliver();
  }

 private:
  static constexpr u32 kPoints = Memory::kPoints;
  static constexpr int kLogRadix = Memory::kLogRadix;
  static constexpr int kRadix = 1 << kLogRadix;
  static constexpr u32 kLineStep = kWarp / kRadix;  // between a lane's whole elements
  static_assert(kTile.stages <= Quarter::kMaxStages && kThreads >= 8 * kPoints);

  [[nodiscard]] MGPU_HD u32 team() const { return thread_ / kTeamThreads; }
  [[nodiscard]] MGPU_HD u32 warp() const { return thread_ % kTeamThreads / kWarp; }
  [[nodiscard]] MGPU_HD u32 lane() const { return thread_ % kWarp; }
  [[nodiscard]] MGPU_HD typename Memory::Team& tile() const { return memory_.teams[team()]; }

  // Lines. They are counted among those that have the block's node in the pass's own tree.

  [[nodiscard]] MGPU_HD u32 outer_bits() const { return pass_.first_stage - pass_.tree_stage; }
  [[nodiscard]] MGPU_HD u32 lines() const {
    return pass_.batch.value() << (outer_bits() + pass_.column_bits);
  }

  [[nodiscard]] MGPU_HD Line line(u32 wanted) const {
    const u32 bits = pass_.column_bits;
    const u32 within_bits = bits + outer_bits();
    const u32 id = smaller(wanted, lines() - 1);
    const bool across = pass_.out.interleaved();
    const u32 within = across ? pass_.batch.divide(id) : id & ((1U << within_bits) - 1);
    return {across ? id - within * pass_.batch.value() : id >> within_bits,
            within >> bits << pass_.tree_stage | node_, within & ((1U << bits) - 1), id == wanted};
  }

  [[nodiscard]] MGPU_HD u64 offset(const Strides& strides, const Line& own, u32 node_mask,
                                   u32 point) const {
    const u32 index = ((own.node & node_mask) * kPoints + point) << pass_.column_bits | own.column;
    return own.polynomial * strides.batch + index * strides.element;
  }

  // Global memory.

  // A lane moves eight halves, and neighbouring lanes have neighbours in memory. Mostly those are
  // lines, and its own halves are at the warp's points. In a last pass it is the other way round.
  [[nodiscard]] MGPU_HD bool in_rows() const {
    return pass_.column_bits == 0 && pow2(outer_bits()) >= kTensorLines && !pass_.out.interleaved();
  }
  [[nodiscard]] MGPU_HD u32 index_of_halves() const {
    return lane() / (in_rows() ? 2 * kRadix : 2);
  }
  [[nodiscard]] MGPU_HD u32 point_of_halves() const {
    return warp() * kRadix + (in_rows() ? lane() / 2 % kRadix : 0);
  }
  [[nodiscard]] MGPU_HD Line line_of_halves() const {
    return line(first_line_ + index_of_halves());
  }

  template <class Word>
  [[nodiscard]] MGPU_HD auto* first_half(Word* data, const Strides& strides, u32 node_mask) const {
    using Result = std::conditional_t<std::is_const_v<Word>, const Half, Half>;
    return reinterpret_cast<Result*>(
               data + offset(strides, line_of_halves(), node_mask, point_of_halves())) +
           lane() % 2;
  }
  [[nodiscard]] MGPU_HD u64 half_step(const Strides& strides) const {
    return 2 * strides.element << (in_rows() ? pass_.tree_stage + kTile.stages + 1
                                             : pass_.column_bits);
  }

  template <class Visit>
  MGPU_HD void each_half(Visit visit) const {
    Half* half = &tile().half(lane() % 2, point_of_halves(), index_of_halves());
    const u32 step = in_rows() ? 4 : sizeof(tile().halves[0]) / sizeof(Half);
    each<kRadix>([&](int i) { visit(i, half[i * step]); });
  }

  // The next tile's loads go ahead of this one's stores.
  MGPU_HD void deliver() {
    Half halves[kRadix];
    each_half([&](int i, const Half& from) { halves[i] = load<Half>(&from); });
    Half* to = first_half(limb_.out, pass_.out, ~0U);
    const bool real = line_of_halves().real;
    first_line_ += pass_.lines_between_rounds;
    if (++round_ < pass_.rounds) fetch();
    if (real) each<kRadix>([&](int i) { store(to + i * half_step(pass_.out), halves[i]); });
  }

  // Butterflies.

  // Of register i, in the step that a pass runs first or second.
  [[nodiscard]] MGPU_HD int point_of(bool first, int i) const {
    const int own = warp();
    return first == kForward ? own + i * int{Memory::kTeamWarps} : own * kRadix + i;
  }

  MGPU_HD void take_elements() {
    each<2 * kRadix>([&](int i) {
      const Half& half = tile().half(lane() % 4 / 2, point_of(true, i / 2), lane() / 4 + i % 2 * 8);
      x_[i / 2][i % 2] = Quarter::of(half.words[lane() % 2]);
    });
  }

  template <bool kFirst>
  MGPU_HD void run_step() const {
    constexpr bool kTop = kFirst == kForward;
    constexpr int kStages = kTop ? kLogRadix : kTile.stages - kLogRadix;
    Quarters x[kRadix];
    each<2 * kRadix>([&](int i) { x[i / 2][i % 2] = x_[i / 2][i % 2]; });
    each<kStages>([&](int done) {
      const int stage = kLogRadix - 1 - (kForward ? kStages - 1 - done : done);
      const int apart = kRadix / 2 >> stage;
      const u32 first = (kTop ? 1 : Memory::kTeamWarps + warp()) << stage;
      each<kRadix / 2>([&](int pair) {
        const int group = pair / apart;
        const QuarterTwiddle w((memory_.matrices + first)[group - 1].value, lane());
        Quarters& a = x[pair + group * apart];
        Quarters& b = x[pair + group * apart + apart];
        kForward ? w.cooley_tukey(a, b, kFirst && done == 0) : w.gentleman_sande(a, b);
      });
    });
    each<kRadix>([&](int i) {
      kFirst ? put_quarters(point_of(true, i), x[i]) : put_elements(point_of(false, i), x[i]);
    });
  }

  // Between the steps, a lane's words stay together, in the order that a product wants.
  [[nodiscard]] MGPU_HD Half* own_bottoms(u32 point) const { return &tile().halves[point][lane()]; }
  [[nodiscard]] MGPU_HD u32* own_tops(u32 point) const {
    return tile().tops[point][lane() / 2].words + lane() % 2 * 2;
  }

  MGPU_HD void put_quarters(u32 point, const Quarters& x) const {
    store(own_bottoms(point),
          Vector<u32>{{x[0].words[0], x[1].words[0], x[0].words[1], x[1].words[1]}});
    store(own_tops(point), join(x[0].words[2], x[1].words[2]));
  }

  MGPU_HD void take_quarters() {
    each<kRadix>([&](int i) {
      const auto bottoms = load<Vector<u32>>(own_bottoms(point_of(false, i)));
      const auto tops = load<u64>(own_tops(point_of(false, i)));
      x_[i][0] = {{bottoms.words[0], bottoms.words[2], low(tops)}};
      x_[i][1] = {{bottoms.words[1], bottoms.words[3], high(tops)}};
    });
  }

  MGPU_HD void put_elements(u32 point, const Quarters& x) const {
    each<2>([&](int h) {
      const u32 index = lane() / 4 + 8 * h;
      store(&tile().half(lane() % 4 / 2, point, index).words[lane() % 2],
            join(x[h].words[0], x[h].words[1]));
      tile().tops[point][index].words[lane() % 4] = x[h].words[2];
    });
  }

  // Whole elements.

  [[nodiscard]] MGPU_HD u32 own_point() const { return warp() * kRadix + lane() % kRadix; }

  // Replaces each of the lane's elements by change(element, its line in the tile).
  template <bool kUnrolled, class Change>
  MGPU_HD void change_elements(Change change) const {
    const auto once = [&](int i) {
      const u32 index = lane() / kRadix + i * kLineStep;
      Half& front = tile().half(0, own_point(), index);
      Half& back = tile().half(1, own_point(), index);
      store_halves(front, back, change(load_halves(front, back), index));
    };
    if constexpr (kUnrolled) {
      each<kTensorLines / kLineStep>(once);
    } else {
      MGPU_NO_UNROLL
      for (u32 i = 0; i < kTensorLines / kLineStep; ++i) once(i);
    }
  }

  // An inverse's twist or factor.
  MGPU_HD void prepare() {
    if (pass_.twists) {
      change_elements<false>([&](const Uint256& x, u32 index) { return twisted(x, index); });
    } else if (pass_.first && limb_.factor != nullptr) {
      change_elements<false>([&](const Uint256& x, u32 index) {
        const A& math = limb_.arithmetic;
        const u64 at = offset(pass_.factor, line(first_line_ + index), ~0U, own_point());
        return math.twist({x, A::kInverseBound}, load_once<Uint256>(limb_.factor + at)).word;
      });
    }
  }

  // Joins the quarters, and applies a forward twist or an inverse's scale.
  MGPU_HD void finish() {
    const A& math = limb_.arithmetic;
    const auto joined = [&](const Uint256& x, u32 index) {
      return math.joiner().join(x, load<Vector<u32>>(&tile().tops[own_point()][index]));
    };
    if (kForward ? !pass_.twists : pass_.first_stage != 0 || pass_.layout.outer_stages != 0) {
      return change_elements<true>([&](const Uint256& x, u32 index) {
        return math.field().reduce_rarely(joined(x, index));
      });
    }
    change_elements<false>([&](const Uint256& x, u32 index) {
      if constexpr (kForward) return twisted(joined(x, index), index);
      return math.times({joined(x, index), 2}, *table_.scale(pass_.scaling)).word;
    });
  }

  // A lane stays with one block of the outer tree, so its twists form a geometric series until it
  // comes to the next polynomial.
  [[nodiscard]] MGPU_HD u32 block_of(u32 point) const { return node_ * kPoints + point; }
  [[nodiscard]] MGPU_HD u32 column_step() const {
    const u32 lines_per_column = pass_.out.interleaved() ? pass_.batch.value() : 1;
    return lines_per_column > 2 ? 1 : kLineStep >> (lines_per_column - 1);
  }

  // Below 2q, which any pass takes.
  [[nodiscard]] MGPU_HD Uint256 twisted(const Uint256& x, u32 index) {
    const A& math = limb_.arithmetic;
    const auto [polynomial, node, column, real] = line(first_line_ + index);
    if (!real) return x;
    Half& front = memory_.twists[0][thread_];
    Half& back = memory_.twists[1][thread_];
    Uint256 twist = load_halves(front, back);
    if (column < twist_column_) [[unlikely]] {
      twist_column_ = column;
      twist = table_.twist(math, block_of(own_point()), column,
                           kForward ? Scaling::kNone : pass_.scaling);
    }
    const Uint256* ratio = memory_.ratios[own_point()].value.parts;
    MGPU_NO_UNROLL
    for (; twist_column_ < column; twist_column_ += column_step()) {
      twist = math.times_parts(twist, [&](int p) { return load<Uint256>(ratio + p); });
    }
    store_halves(front, back, twist);
    Uint256 zero;
    return math.field().template product_by_halves<true>(x, twist, zero);
  }

  const Pass& pass_;
  const Limb<A>& limb_;
  Twiddles<A> table_;
  Memory& memory_;
  u32 node_;
  u32 thread_;
  u32 first_line_;  // of the team's present tile
  u32 round_ = 0;
  u32 twist_column_ = ~0U;
  Quarters x_[kRadix];
};

}  // namespace mgpu::tiles
