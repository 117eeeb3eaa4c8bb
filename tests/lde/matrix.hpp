// A random matrix of one named field, its plans, and the check of its extension by the oracle.
#pragma once

#include <vector>

#include "tests/ntt/scenario.hpp"
#include "tests/oracle/random_data.hpp"
#include "tests/oracle/verify.hpp"

namespace mgpu::test {

struct MatrixShape {
  u32 field;
  u32 log_n;
  u64 width;
  u32 log_blowup = 1;
  bool rows = true;  // row-major, or else contiguous columns
  u64 spare = 0;     // unused columns at the end of each row
};

class Matrix {
 public:
  Matrix(mgpu_context* context, const MatrixShape& shape)
      : shape_(shape),
        plan_(make_plan(context, shape.log_n + shape.log_blowup)),
        source_(make_plan(context, shape.log_n)),
        info_(scenario::info_of(source_)) {}

  [[nodiscard]] const mgpu_ntt_plan* plan() const { return plan_; }
  [[nodiscard]] const mgpu_ntt_plan* source() const { return source_; }
  [[nodiscard]] u64 pitch() const { return shape_.width + shape_.spare; }
  [[nodiscard]] u64 in_bytes() const { return pitch() * info_.element_bytes << shape_.log_n; }
  [[nodiscard]] u64 out_bytes() const { return in_bytes() << shape_.log_blowup; }

  [[nodiscard]] Bytes input() const {
    Bytes bytes(in_bytes());
    const oracle::RandomData data = {.element_bytes = info_.element_bytes,
                                     .tops = {info_.moduli[info_.element_bytes / 32 * 3]}};
    for (u64 i = 0; i < pitch() << shape_.log_n; ++i) data.write(bytes.data(), i);
    return bytes;
  }

  // With a shift that is not the plans'.
  [[nodiscard]] mgpu_ntt_options options() const {
    const u64 element = shape_.rows ? pitch() : 0;
    const u64 batch = shape_.rows ? 1 : 0;
    return {.struct_size = sizeof(mgpu_ntt_options),
            .out_element_stride = element,
            .out_batch_stride = batch,
            .in_element_stride = element,
            .in_batch_stride = batch,
            .shifts = kShift};
  }

  // Each throws if a column is wrong.
  void verify_extension(const void* out) const {
    oracle::parallel_for(shape_.width, [&](u64 c) {
      oracle::verify_extension(domain(plan_, kShift), column(out, c, shape_.log_blowup),
                               domain(source_, nullptr), column(nullptr, c, 0));
    });
  }
  // By `source`, with the options. An inverse had evaluations in natural order.
  void verify_transform(const void* out, bool inverse) const {
    oracle::parallel_for(shape_.width, [&](u64 c) {
      oracle::verify_transform(domain(source_, kShift), column(inverse ? out : nullptr, c, 0),
                               column(inverse ? nullptr : out, c, 0), !inverse);
    });
  }

 private:
  static constexpr u64 kShift[4] = {123456789};

  [[nodiscard]] scenario::Plan make_plan(mgpu_context* context, u32 log_n) const {
    const mgpu_ntt_config config = {
        .struct_size = sizeof config, .log_n = log_n, .field = shape_.field};
    scenario::Plan made;
    must(mgpu_ntt_plan_create(context, &config, made.out()));
    return made;
  }

  static oracle::Domain domain(const mgpu_ntt_plan* of, const u64* shift) {
    const mgpu_ntt_plan_info info = scenario::info_of(of);
    return {info.element_bytes, info.log_n, false, info.moduli, info.roots, shift};
  }

  [[nodiscard]] oracle::Elements column(const void* data, u64 c, u32 log_blowup) const {
    if (shape_.rows) return {data, c, pitch()};
    return {data, c << (shape_.log_n + log_blowup)};
  }

  MatrixShape shape_;
  scenario::Plan plan_;
  scenario::Plan source_;
  mgpu_ntt_plan_info info_;
};

}  // namespace mgpu::test
