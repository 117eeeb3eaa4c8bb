#include "tests/check/row.hpp"

#include <charconv>
#include <iomanip>

#include "base/error.hpp"
#include "base/text.hpp"

namespace mgpu::check {
namespace {

Words<4> parse(std::string_view column, std::string_view text) {
  const int base = text.starts_with("0x") || text.starts_with("0X") ? 16 : 10;
  const std::string_view digits = text.substr(base == 16 ? 2 : 0);
  require(!digits.empty(), column, " is '", text, "', which is not an integer in plain digits");
  Words<4> value{};
  for (const char& character : digits) {
    u64 carry = 0;
    require(std::from_chars(&character, &character + 1, carry, base).ec == std::errc(), column,
            " is '", text, "', which is not an integer in plain digits");
    for (u64& word : value) {
      const u128 sum = u128{word} * base + carry;
      word = static_cast<u64>(sum);
      carry = static_cast<u64>(sum >> 64);
    }
    require(carry == 0, column, " is ", text, ", which has more than 256 bits");
  }
  return value;
}

u64 parse_word(std::string_view column, std::string_view text) {
  const Words<4> value = parse(column, text);
  require(value == Words<4>{value[0]}, column, " is ", text, ", which has more than 64 bits");
  return value[0];
}

std::string print(const Words<4>& value) {
  if (value == Words<4>{value[0]}) return std::to_string(value[0]);
  std::ostringstream text;
  text << "0x" << std::hex << std::setfill('0');
  for (size_t i = value.size(); i-- > 0;) text << std::setw(16) << value[i];
  return text.str();
}

u64 fnv1a(std::span<const u64> words) {
  u64 hash = 0xcbf29ce484222325;
  for (const u64 word : words) {
    for (int shift = 0; shift < 64; shift += 8)
      hash = (hash ^ (word >> shift & 0xff)) * 0x100000001b3;
  }
  return hash;
}

// Some files have special inputs, which start out as `rand`.
u32 input_kind(const Row& row) {
  if (row.has("float_matters")) return row.choice("input", {"max", "rand", "edge", "edge_p"});
  if (row.has("convention") && !row.has("ps")) return row.choice("input", {"max", "rand", "edge"});
  if (row.has("qs") && row.has("form")) return row.choice("input", {"max", "rand", "half"});
  if (row.has("op")) return row.choice("input", {"max", "rand", "zeros"});
  return row.choice("input", {"max", "rand"});
}

}  // namespace

Row::Row(std::vector<std::string> columns, std::vector<std::string> cells)
    : columns_(std::move(columns)), cells_(std::move(cells)) {
  require(cells_.size() <= columns_.size(), "the row has ", cells_.size(),
          " columns, and the header ", columns_.size());
}

bool Row::has(std::string_view column) const { return std::ranges::count(columns_, column) != 0; }

const std::string& Row::text(std::string_view column) const {
  require(has(column), "there is no column '", column, "'");
  const size_t index = std::ranges::find(columns_, column) - columns_.begin();
  require(index < cells_.size(), "the row has ", cells_.size(), " columns, and so no ", column);
  return cells_[index];
}

u64 Row::number(std::string_view column) const { return parse_word(column, text(column)); }

Words<4> Row::wide_number(std::string_view column) const { return parse(column, text(column)); }

Words<4> Row::residue(std::string_view column, const Words<4>& q) const {
  const Words<4> value = wide_number(column);
  require(oracle::less(value, q), column, " is ", text(column), ", which is not below the modulus");
  return value;
}

std::vector<u64> Row::numbers(std::string_view column) const {
  std::vector<u64> values;
  for (const auto& part : split(text(column), ','))
    values.push_back(parse_word(column, trim(part)));
  return values;
}

std::vector<Words<4>> Row::residues(std::string_view column, const Words<4>& q) const {
  std::vector<Words<4>> values;
  for (const auto& part : split(text(column), ',')) {
    values.push_back(parse(column, trim(part)));
    require(oracle::less(values.back(), q), column, " has ", part,
            ", which is not below the modulus");
  }
  return values;
}

u32 Row::choice(std::string_view column, std::initializer_list<std::string_view> choices) const {
  const auto* found = std::ranges::find(choices, text(column));
  std::string known;
  for (const std::string_view name : choices) known.append(" ").append(name);
  require(found != choices.end(), column, " is '", text(column), "', which is none of:", known);
  return static_cast<u32>(found - choices.begin());
}

u32 Row::log_n() const {
  const u64 value = number("log_n");
  require(value <= 32, "log_n is ", value, ", which is above 32");
  return static_cast<u32>(value);
}

void Row::expect(std::span<const u64> output, std::string_view method, u32 element_words) const {
  for (size_t i = 0; i < 4; ++i) {
    const std::string column = std::string("out").append(std::to_string(i));
    Words<4> element{};
    if (i * element_words < output.size()) {
      std::ranges::copy(output.subspan(i * element_words, element_words), element.begin());
    }
    require(element == wide_number(column), method, ": ", column, " is ", print(element), ", not ",
            text(column));
  }
  const u64 digest = fnv1a(output);
  require(digest == number("digest"), method, ": the digest is 0x", std::hex, digest, ", not ",
          text("digest"));
}

Input::Input(const Row& row, u64 n)
    : n_(n),
      all_maximal_(input_kind(row) == 0),
      odd_only_(row.text("input") == "zeros"),
      seed_(all_maximal_ ? 0 : row.number("seed")) {}

std::vector<u64> Input::draw(u64 q) {
  require(q > 1, "the modulus is ", q);
  std::vector<u64> elements(n_);
  for (u64& element : elements) {
    element = all_maximal_ ? q - 1 : next() % q;
    if (odd_only_ && element % 2 == 0) element = 0;
  }
  return elements;
}

std::vector<u64> Input::draw(const Words<4>& q) {
  Words<4> maximal = q;
  require(!oracle::subtract_from(maximal, {1}), "the modulus is 0");
  std::vector<u64> words(4 * n_);
  for (u64 i = 0; i < n_; ++i) {
    std::ranges::copy(
        all_maximal_ ? maximal : oracle::remainder<4>({next(), next(), next(), next()}, q),
        &words[4 * i]);
    if (odd_only_ && words[4 * i] % 2 == 0) std::fill_n(&words[4 * i], 4, 0);
  }
  return words;
}

std::vector<u64> Input::draw_limbs(std::span<const u64> primes) {
  std::vector<u64> limbs;
  for (const u64 q : primes) {
    const std::vector<u64> limb = draw(q);
    limbs.insert(limbs.end(), limb.begin(), limb.end());
  }
  return limbs;
}

}  // namespace mgpu::check
