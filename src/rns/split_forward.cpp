#include "rns/split_forward.hpp"

#include <algorithm>
#include <optional>

#include "ntt/steps.hpp"
#include "rns/lift.hpp"

namespace mgpu::rns {
namespace {

// Of a block's shared memory.
constexpr u32 kUsualTailBytes = 36 << 10;
constexpr u32 kMostTailBytes = 98 << 10;  // any card has this, beside the static part

std::optional<SplitArithmetic> split_arithmetic(const Arithmetic& arithmetic) {
  const auto narrow = []<class A>(const A& math) -> std::optional<SplitArithmetic> {
    if constexpr (requires { SplitArithmetic(math); }) return math;
    return std::nullopt;
  };
  return std::visit(narrow, arithmetic);
}

tiles::Pass pass_of(const Batch& batch, u32 first_stage, u32 stages) {
  const TwiddleLayout& layout = batch.plan.tables(batch.stream).primes.front().layout;
  tiles::Pass pass = {.first_stage = first_stage,
                      .stages = stages,
                      .column_bits = layout.log_n - first_stage - stages,
                      .first = true,
                      .in_node_mask = ~0U,
                      .tree_stage = first_stage,
                      .tree = layout.inner,
                      .layout = layout};
  pass.tree.heap = 0;
  return pass;
}

// Fills in even shares of the limbs, and launches each after place(its first limb). Limbs
// get constants if scalar(limb, its prime) is given.
template <class Kernel, class Place>
void launch_in_shares(const Batch& batch, Kernel& kernel, const Place& place,
                      const std::function<u64(u64, u64)>& scalar) {
  const DeviceTables& tables = batch.plan.tables(batch.stream);
  const u64 limbs = batch.primes.size();
  const u64 share = divide_up(limbs, divide_up(limbs, std::size(kernel.limbs)));
  kernel.count = batch.count;
  for (u64 first = 0; first < limbs; first += share) {
    kernel.rows = std::min(share, limbs - first);
    for (u32 row = 0; row < kernel.rows; ++row) {
      const u32 index = batch.primes[first + row];
      const PrimeTables& prime = tables.primes[index];
      SplitLimb& limb = kernel.limbs[row];
      limb.arithmetic = *split_arithmetic(prime.arithmetic);
      limb.twiddles = tables.buffer->as<std::byte>() + prime.offset + prime.layout.inner.heap;
      if (!scalar) continue;
      const Field field(batch.plan.domain().moduli[index]);
      limb.constants = {field, field.to_form(scalar(first + row, field.modulus()))};
    }
    place(first);
    batch.stream.device().kernels.key_switch->launch(batch.stream, kernel);
  }
  batch.stream.keep_alive(tables.buffer);
}

template <class Ending>
Tail<Ending> tail_of(const Batch& batch, const Ending& ending, u32 operands) {
  const u32 stages = tail_stages(batch.log_n());
  Tail<Ending> tail = {{pass_of(batch, batch.log_n() - stages, stages)},
                       ending,
                       operands,
                       tail_line_bytes(stages, operands, ending.inputs())};
  // More lines keep more teams busy, but an SM needs room for several blocks.
  while (operands << (tail.log_lines + 1) <= kTailTeams &&
         tail.line_bytes << (tail.log_lines + 1) <= kUsualTailBytes) {
    ++tail.log_lines;
  }
  tail.log_tiles = batch.log_n() - stages - tail.log_lines;
  return tail;
}

// Head's work, and the last stages too, by other kernels.
void forward_whole(const Batch& batch, const Digits& job, Words scalars) {
  const DigitLayout& layout = job.layout;
  const bool in_place = job.lifts && !job.skips_own;
  std::vector<u32> primes;
  ntt::Operand limbs = {batch.shape(), {1, job.data.stride}};
  for (u32 digit = 0; digit < layout.digits; ++digit) {
    const Polys data = job.data.skip(layout.start(digit, 0));
    if (job.lifts) {
      const u64 p = job.p != 0 ? job.p : batch.plan.domain().moduli[digit];
      subtract_lift(batch,
                    {job.lift, p, data, {}, job.source.skip(layout.start(0, digit)), scalars});
    }
    u32 owned = 0;
    for (u32 limb = 0; limb < layout.limb_count; ++limb) {
      if (layout.own_digit(limb) == digit && !in_place) {
        ++owned;
        continue;
      }
      primes.push_back(batch.primes[limb]);
      limbs.limbs.push_back(reinterpret_cast<std::byte*>(data.data + layout.start(0, limb)));
    }
    if (owned == 0 || job.skips_own) continue;
    const u32 first = digit * layout.digit_size.value();
    forward({batch.plan, batch.stream, batch.primes.subspan(first, owned), batch.count},
            data.skip(layout.start(0, first)), job.source.skip(layout.start(0, first)));
  }
  ntt::run_forward({batch.plan, batch.stream, primes, batch.count}, limbs, limbs);
}

}  // namespace

bool can_split(const NttPlan& plan, const Stream& stream, u32 digits) {
  const u32 log_n = plan.domain().log_n;
  // At most: two corrections, and besides the key four factors, two terms and two earlier results.
  if (!kSplitLogN.contains(log_n) ||
      tail_line_bytes(tail_stages(log_n), digits + 2, 2 * digits + 8) > kMostTailBytes) {
    return false;
  }
  const auto suits = [](const PrimeTables& prime) {
    return prime.layout.outer_stages == 0 && split_arithmetic(prime.arithmetic);
  };
  return stream.device().kernels.key_switch &&
         std::ranges::all_of(plan.tables(stream).primes, suits);
}

// On an H200, 20 MiB of digits are 8% faster whole, and 40 MiB or more are 2% to 6% faster split.
bool should_split(const NttPlan& plan, const Stream& stream, const DigitLayout& layout, u64 count) {
  const u64 bytes = count * layout.start(layout.digits, 0) * sizeof(u64);
  return 2 * bytes >= stream.device().properties().l2_bytes &&
         can_split(plan, stream, layout.digits);
}

void start_forward(const Batch& batch, const Digits& digits, bool split, Words scalars) {
  if (!split) return forward_whole(batch, digits, scalars);
  Head head = {{pass_of(batch, 0, batch.log_n() - tail_stages(batch.log_n()))}, digits};
  std::function<u64(u64, u64)> scalar;
  if (digits.lifts)
    scalar = [&](u64 limb, u64 q) { return scalars.empty() ? q - 1 : scalars[limb]; };
  launch_in_shares(batch, head, [&](u64 first) { head.first_limb = first; }, scalar);
}

void finish_forward(const Batch& batch, KeyProduct kernel, bool split) {
  const auto rows = static_cast<u32>(batch.primes.size());
  const u32 operands = std::max(kernel.operands(0), kernel.operands(rows - 1));
  if (!split || operands == 0) {
    kernel.grid = {rows, batch.count << (batch.log_n() - 1)};
    return launch(batch.stream, kernel);
  }
  Tail<KeyProduct> tail = tail_of(batch, kernel, operands);
  const auto place = [&](u64 first) {
    tail.ending.first_limb = kernel.first_limb + first;
    for (int c = 0; c < 2; ++c) {
      tail.ending.out[c] = kernel.out[c].skip(first << batch.log_n());
      tail.ending.corrections[c] = kernel.corrections[c].skip(first << batch.log_n());
    }
  };
  launch_in_shares(batch, tail, place, nullptr);
}

void finish_forward(const Batch& batch, const AddScaled& ending, bool split, Words scalars) {
  if (!split) {
    if (!ending.a) return;
    return pointwise<u64>(batch,
                          {.out = ending.out,
                           .a = ending.a,
                           .multiplier = scalars.empty() ? Multiplier::kNone : Multiplier::kScalar,
                           .scalars = scalars,
                           .combination = Combination::kAdd,
                           .term = ending.transformed});
  }
  Tail<AddScaled> tail = tail_of(batch, ending, 1);
  const auto place = [&](u64 first) {
    const u64 skipped = first << batch.log_n();
    tail.ending = {batch.log_n(), ending.out.skip(skipped), ending.a.skip(skipped),
                   ending.transformed.skip(skipped), ending.subtracts};
  };
  launch_in_shares(batch, tail, place,
                   [&](u64 limb, u64) { return scalars.empty() ? 1 : scalars[limb]; });
}

}  // namespace mgpu::rns
