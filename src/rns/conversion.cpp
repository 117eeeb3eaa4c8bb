#include "rns/conversion.hpp"

#include <algorithm>
#include <bit>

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
      {start, field, field.to_form(to.per_own), field.to_form(to.per_overflow), 0}});
  table.append(row);
}

Conversion append_recipe(TableBuilder& table, const Recipe& recipe, u32 width) {
  const auto groups = static_cast<u32>(divide_up(recipe.sources.size(), width));
  std::vector<Source> sources;
  for (const Recipe::From& from : recipe.sources) {
    const Field field(from.q);
    sources.push_back({field, field.to_form(from.scale), field.to_form(from.offset), from.weight});
  }
  sources.resize(u64{groups} * width, {sources.back().field, 0, 0, 0});
  const Conversion conversion = {.first_source = recipe.first_source,
                                 .first_target = recipe.first_target,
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
    targets.push_back(
        {.q = q, .row = cofactors_mod(from, q), .per_overflow = product_mod(from, q)});
  }
}

void Recipe::centre() {
  for (From& source : sources) source.offset = source.q / 2;
  for (To& target : targets) {
    u64 excess = negate_mod(target.constant, target.q);
    for (size_t i = 0; i < sources.size(); ++i) {
      excess = static_cast<u64>((u128{sources[i].offset} * target.row[i] + excess) % target.q);
    }
    target.constant = negate_mod(excess, target.q);
  }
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
    : count_(recipes.size()), width_(group_width(recipes, overflow.used)), overflow_(overflow) {
  std::vector<Conversion> conversions;
  for (const Recipe& recipe : recipes) conversions.push_back(append_recipe(table, recipe, width_));
  offset_ = table.append(conversions);
}

void Conversions::run(Stream& stream, const Resident& table, const ConversionData& data, u64 length,
                      u64 batch) const {
  const auto log_threads = static_cast<u32>(std::bit_width(divide_up(length, 2) - 1));
  launch(stream, Convert{.grid = {count_, batch << log_threads},
                         .width = width_,
                         .overflow = overflow_,
                         .table = table.on(stream),
                         .conversions = table.on<Conversion>(stream, offset_),
                         .length = length,
                         .log_threads = log_threads,
                         .out = data.out,
                         .in = data.in,
                         .own = data.own,
                         .term = data.term});
  table.keep_for(stream);
}

}  // namespace mgpu::rns
