// Base conversions: from their mathematics to the tables of kernels/rns/convert.hpp.
#pragma once

#include <functional>

#include "rns/tables.hpp"

namespace mgpu::rns {

// A conversion in plain residues. The fields mean what they do in the kernel.
struct Recipe {
  struct From {
    u64 q;
    u64 scale;
    u64 offset = 0;
    u32 weight = 0;
    u32 shift = 0;
  };
  struct To {
    u64 q;
    u32 limb;
    std::vector<u64> row;  // of the matrix
    u64 constant = 0;
    u64 per_own = 1;
    u64 per_overflow = 0;
  };

  // The fast conversion. Each overflow stands for the product of `from`.
  Recipe(Words from, Words to);

  // Reads each y as a number around 0, so that the result is around 0 too. With one source, the
  // result is the residue nearest to 0. With `lower`, so many more of the values are negative.
  void centre(u64 lower = 0);
  // Takes v times the product of `from` off the result, for v from the sum of y_i / q_i.
  void correct();
  // With that, adds half of that product to the input, and takes it off the result.
  void correct_around_zero();
  // Multiplies the input, or the output, by a number that is given modulo each prime.
  void scale_input(const std::function<u64(u64 q)>& factor);
  void scale_output(const std::function<u64(u64 q)>& factor);

  u32 first_source = 0;
  std::vector<From> sources;
  std::vector<To> targets;
};

struct ConversionData {
  Polys out;
  ConstPolys in;
  ConstPolys own;
  ConstPolys term;
};

// Conversions in a table, which one launch runs side by side.
class Conversions {
 public:
  Conversions() = default;
  Conversions(TableBuilder& table, std::span<const Recipe> recipes, const Overflow& overflow = {});
  Conversions(TableBuilder& table, const Recipe& recipe, const Overflow& overflow = {})
      : Conversions(table, {&recipe, 1}, overflow) {}

  void run(Stream& stream, const Resident& table, const ConversionData& data, u64 length,
           u64 batch) const;

 private:
  u32 offset_ = 0;
  u32 count_ = 0;
  u32 width_ = 0;
  u32 tensor_sources_ = 0;  // the most that one has, if they suit tensor cores
  Overflow overflow_{};
};

}  // namespace mgpu::rns
