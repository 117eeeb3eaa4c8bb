// A field of <mgpu/poly.h> beside the oracle's, and vectors that move between the two.
#pragma once

#include <random>

#include "tests/oracle/extension.hpp"
#include "tests/support/devices.hpp"

namespace mgpu::test::steps {

using oracle::ExtensionField;
using oracle::Number;
using Element = ExtensionField::Element;
using Elements = std::vector<Element>;
using OwnedField = Owned<mgpu_poly_field, mgpu_poly_field_destroy>;

struct FieldCase {
  u32 residue_bytes;
  Number q;
  u32 degree;
  bool montgomery;
};

// Each degree over a prime at the top of each arithmetic's range, in alternating forms. All have
// roots of order 2^12.
std::vector<FieldCase> every_kind_of_field();

class Trial {
 public:
  Trial(const TestContext& context, const FieldCase& kind);

  // With some elements 0 and some all q - 1, if `extremes`. With `base`, of the prime field.
  Elements draw(u64 n, bool extremes = true, bool base = false);
  Element draw() { return draw(1, false)[0]; }
  // As a constant of the C interface.
  [[nodiscard]] std::vector<u64> words(const Element& x) const;

  // In the field's form, between margins that must stay as they are.
  class Array {
   public:
    // It starts `skip` entries after an aligned address.
    Array(const Trial& trial, const Elements& values, bool base, u64 skip);
    operator void*() const { return memory_.get() + start_; }  // NOLINT(*-explicit-*)
    [[nodiscard]] Elements download() const;

   private:
    const Trial& trial_;
    u32 residues_;  // of an entry
    u64 start_;
    u64 count_;
    DeviceArray<unsigned char> memory_;
  };
  [[nodiscard]] Array upload(const Elements& values, bool base = false, u64 skip = 0) const {
    return {*this, values, base, skip};
  }

  const FieldCase kind;
  const Number nonresidue;
  const ExtensionField math;
  mgpu_stream* const stream;
  OwnedField field;

 private:
  Number radix_;  // what a residue is stored times
  Number inverse_radix_;
  std::mt19937_64 random_;
};

// The first index at which they differ, or -1.
i64 first_difference(const Elements& a, const Elements& b);

inline mgpu_poly_options sized_options(mgpu_poly_options options) {
  options.struct_size = sizeof options;
  return options;
}

}  // namespace mgpu::test::steps
