#include "rns/conversion.hpp"

#include <algorithm>
#include <bit>

#include "kernels/keyswitch/jobs.hpp"

namespace mgpu::rns {
namespace {

// For each factor, the product of the others.
std::vector<u64> cofactors_mod(Words factors, u64 q) {
  std::vector<u64> cofactors(factors.size());
  u64 product = 1;
  for (size_t i = 0; i < factors.size(); ++i) {
    cofactors[i] = product;
    product = multiply_mod(product, factors[i], q);
  }
  product = 1;
  for (size_t i = factors.size(); i-- > 0;) {
    cofactors[i] = multiply_mod(cofactors[i], product, q);
    product = multiply_mod(product, factors[i], q);
  }
  return cofactors;
}

// The fewest groups that keep the kernel's bounds, made as even as possible.
u32 group_width(std::span<const Recipe> recipes, bool overflows) {
  u64 count = 1;
  u64 limit = Convert::kMaxWidth;
  const u64 room = ~u64{0} - (overflows ? pow2(32) : 0);
  for (const Recipe& recipe : recipes) {
    count = std::max<u64>(count, recipe.sources.size());
    const u64 largest = std::ranges::max(recipe.sources, {}, &Recipe::From::q).q;
    limit = std::min(limit, room / largest);
    for (const Recipe::To& target : recipe.targets) {
      if (target.q > ~largest) limit = 1;
    }
  }
  return static_cast<u32>(divide_up(count, divide_up(count, limit)));
}

void append_target(TableBuilder& table, const Recipe::To& to, u64 first_source, u32 width) {
  const Field field(to.q);
  std::vector<u64> row(width);
  u128 start = first_source == 0 ? field.to_form(to.constant) : 0;
  for (u64 i = 0; i < width && first_source + i < to.row.size(); ++i) {
    row[i] = field.to_form(to.row[first_source + i]);
    if (i % 2 == 1) start -= u128{row[i - 1]} * row[i];
  }
  table.append(std::vector<Target>{
      {start, field, field.to_form(to.per_own), field.to_form(to.per_overflow), to.limb}});
  table.append(row);
}

// Tensor cores save nothing on a few products, and have no room for a v of 32 bits.
u32 tensor_sources(std::span<const Recipe> recipes, const Overflow& overflow) {
  constexpr u64 kFewest = 3;
  const Recipe& widest = *std::ranges::max_element(
      recipes, {}, [](const Recipe& recipe) { return recipe.sources.size(); });
  const u64 sources = widest.sources.size();
  const bool suits = std::min(sources, widest.targets.size()) >= kFewest &&
                     sources <= Convert::kMaxWidth && overflow.kind != Overflow::kModular;
  return suits ? sources : 0;
}

// `entry` is for byte k of y_i.
void put_entry(ByteBlock* blocks, u64 target, u64 i, u32 k, u64 entry) {
  for (u32 byte = 0; byte < sizeof entry; ++byte) {
    const u64 lane = 4 * (2 * (target % 4) + byte % 2) + i % 4;
    blocks[i / 4].lanes[byte / 4][lane].words[byte / 2 % 2] |= (entry >> 8 * byte & 0xff) << 8 * k;
  }
}

u32 append_bytes(TableBuilder& table, const Recipe& recipe, u32 sources, bool overflows) {
  const u64 across = divide_up(sources, ByteBlock::kSide);
  const u64 down = divide_up(recipe.targets.size(), ByteBlock::kSide);
  std::vector<ByteBlock> blocks(across * (down + (overflows ? 1 : 0)));
  for (size_t i = 0; i < recipe.sources.size(); ++i) {
    const Recipe::From& from = recipe.sources[i];
    for (u32 k = 0; from.weight != 0 && k < sizeof(u64) && pow2(8 * k) < from.q; ++k) {
      const auto fraction = static_cast<u64>((u128{1} << (8 * k + Overflow::kPoint)) / from.q);
      for (u32 t = 0; t < ByteBlock::kSide; ++t) put_entry(blocks.data(), t, i, k, fraction);
    }
  }
  std::vector<ByteTarget> targets;
  for (const Recipe::To& to : recipe.targets) {
    const Field field(to.q);
    const u64 j = targets.size();
    const u64 byte = field.to_form(256);
    for (size_t i = 0; i < to.row.size(); ++i) {
      u64 entry = multiply_mod(to.row[i], pow2(32), to.q);
      for (u32 k = 0; k < sizeof(u64); ++k, entry = field.multiply(entry, byte))
        put_entry(&blocks[blocks.size() - across * (down - j / 4)], j, i, k, entry);
    }
    targets.push_back({field, field.to_form(to.per_own), multiply_mod(to.constant, pow2(32), to.q),
                       multiply_mod(to.per_overflow, pow2(32), to.q), low(invert_odd(to.q)),
                       to.limb});
  }
  targets.resize(down * ByteBlock::kSide, targets.back());
  const u32 offset = table.append(targets);
  table.append(blocks);
  return offset;
}

Conversion append_recipe(TableBuilder& table, const Recipe& recipe, u32 width) {
  const auto groups = static_cast<u32>(divide_up(recipe.sources.size(), width));
  std::vector<Source> sources;
  for (const Recipe::From& from : recipe.sources) {
    const Field field(from.q);
    sources.push_back(
        {field, field.to_form(from.scale), field.to_form(from.offset), from.weight, from.shift});
  }
  sources.resize(u64{groups} * width, {sources.back().field});
  const Conversion conversion = {.first_source = recipe.first_source,
                                 .source_count = static_cast<u32>(recipe.sources.size()),
                                 .target_count = static_cast<u32>(recipe.targets.size()),
                                 .groups = groups,
                                 .sources = table.append(sources),
                                 .targets = static_cast<u32>(table.words().size())};
  for (u64 group = 0; group < groups; ++group) {
    for (const Recipe::To& to : recipe.targets) append_target(table, to, group * width, width);
  }
  return conversion;
}

}  // namespace

Recipe::Recipe(Words from, Words to) {
  for (size_t i = 0; i < from.size(); ++i) {
    const u64 q = from[i];
    const u64 others =
        multiply_mod(product_mod(from.first(i), q), product_mod(from.subspan(i + 1), q), q);
    sources.push_back({q, invert_mod(others, q)});
  }
  for (const u64 q : to) {
    targets.push_back({.q = q,
                       .limb = static_cast<u32>(targets.size()),
                       .row = cofactors_mod(from, q),
                       .per_overflow = product_mod(from, q)});
  }
}

void Recipe::centre(u64 lower) {
  for (From& source : sources) source.offset = source.q / 2 + lower;
  for (To& target : targets) {
    u64 excess = negate_mod(target.constant, target.q);
    for (size_t i = 0; i < sources.size(); ++i) {
      excess = static_cast<u64>((u128{sources[i].offset} * target.row[i] + excess) % target.q);
    }
    target.constant = negate_mod(excess, target.q);
  }
}

void Recipe::correct() {
  for (From& source : sources) {
    source.shift = std::countl_zero(source.q);
    source.weight =
        static_cast<u32>((u128{1} << (32 + Overflow::kPoint)) / (source.q << source.shift));
  }
  for (To& target : targets) target.per_overflow = negate_mod(target.per_overflow, target.q);
}

void Recipe::correct_around_zero() {
  // With M that product, (M - 1) / 2 is (M - 1) * (q + 1) / 2 modulo any odd q.
  for (From& source : sources) source.offset = multiply_mod(source.q / 2, source.scale, source.q);
  for (To& target : targets) {
    const u64 less_one = (target.per_overflow + target.q - 1) % target.q;
    target.constant = negate_mod(multiply_mod(less_one, target.q / 2 + 1, target.q), target.q);
  }
  correct();
}

void Recipe::scale_input(const std::function<u64(u64)>& factor) {
  for (From& source : sources)
    source.scale = multiply_mod(source.scale, factor(source.q), source.q);
}

void Recipe::scale_output(const std::function<u64(u64)>& factor) {
  for (To& target : targets) {
    const u64 by = factor(target.q);
    for (u64& entry : target.row) entry = multiply_mod(entry, by, target.q);
    target.constant = multiply_mod(target.constant, by, target.q);
    target.per_overflow = multiply_mod(target.per_overflow, by, target.q);
  }
}

Conversions::Conversions(TableBuilder& table, std::span<const Recipe> recipes,
                         const Overflow& overflow)
    : count_(recipes.size()),
      width_(group_width(recipes, overflow.used())),
      tensor_sources_(tensor_sources(recipes, overflow)),
      overflow_(overflow) {
  std::vector<Conversion> conversions;
  for (const Recipe& recipe : recipes) {
    Conversion& conversion = conversions.emplace_back(append_recipe(table, recipe, width_));
    if (tensor_sources_ != 0)
      conversion.bytes = append_bytes(table, recipe, tensor_sources_, overflow.used());
  }
  offset_ = table.append(conversions);
}

void Conversions::run(Stream& stream, const Resident& table, const ConversionData& data, u64 length,
                      u64 batch) const {
  const auto log_threads = static_cast<u32>(std::bit_width(divide_up(length, 2) - 1));
  const Convert kernel = {.grid = {count_, batch << log_threads},
                          .width = width_,
                          .overflow = overflow_,
                          .table = table.on(stream),
                          .conversions = table.on<Conversion>(stream, offset_),
                          .length = length,
                          .log_threads = log_threads,
                          .out = data.out,
                          .in = data.in,
                          .own = data.own,
                          .term = data.term};
  const auto& fast = stream.device().kernels.key_switch;
  if (fast && tensor_sources_ != 0 && length >= 64 && length < pow2(32) &&
      std::has_single_bit(length) && in_vectors(data.out, data.in, data.own, data.term)) {
    fast->convert(stream, kernel, tensor_sources_);
  } else {
    launch(stream, kernel);
  }
  table.keep_for(stream);
}

}  // namespace mgpu::rns
