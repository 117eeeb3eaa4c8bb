// One line of a vector file: its columns, the input that it describes and the output it expects.
// tests/vectors/README.md defines all three. Whatever is malformed or wrong throws an Error.
#pragma once

#include <initializer_list>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "tests/oracle/words.hpp"

namespace mgpu::check {

using oracle::Words;

class Row {
 public:
  // Cells may be missing at the end, as long as nothing asks for them.
  Row(std::vector<std::string> columns, std::vector<std::string> cells);

  [[nodiscard]] bool has(std::string_view column) const;
  [[nodiscard]] const std::string& text(std::string_view column) const;
  [[nodiscard]] u64 number(std::string_view column) const;
  [[nodiscard]] Words<4> wide_number(std::string_view column) const;
  [[nodiscard]] Words<4> residue(std::string_view column, const Words<4>& q) const;
  [[nodiscard]] std::vector<u64> numbers(std::string_view column) const;
  [[nodiscard]] std::vector<Words<4>> residues(std::string_view column, const Words<4>& q) const;
  // The index of the column's text among `choices`.
  [[nodiscard]] u32 choice(std::string_view column,
                           std::initializer_list<std::string_view> choices) const;
  [[nodiscard]] u32 log_n() const;

  // Compares an output with out0..out3 and the digest. `method` says how it was computed.
  void expect(std::span<const u64> output, std::string_view method, u32 element_words = 1) const;

 private:
  std::vector<std::string> columns_;
  std::vector<std::string> cells_;
};

// Draws a row's arrays of N elements, one after another.
class Input {
 public:
  explicit Input(const Row& row) : Input(row, u64{1} << row.log_n()) {}
  Input(const Row& row, u64 n);

  std::vector<u64> draw(u64 q);
  std::vector<u64> draw(const Words<4>& q);  // four words an element
  std::vector<u64> draw_limbs(std::span<const u64> primes);

 private:
  u64 next() { return oracle::splitmix64(seed_, ++drawn_); }

  u64 n_;
  bool all_maximal_;
  bool odd_only_;  // `zeros`
  u64 seed_;
  u64 drawn_ = 0;
};

}  // namespace mgpu::check
