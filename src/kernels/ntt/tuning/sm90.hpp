// Hopper, as measured on an H200.
#pragma once

#include "kernels/ntt/tuning.hpp"

namespace mgpu::tiles::sm90 {

// clang-format off
//                                                 usual rows, rows after columns, small columns,
//                                                 small bytes per SM, max untwisted
template <class A> inline constexpr Preferences kFor           = {12,  8, 6, 128 << 10, 17};
template <>        inline constexpr Preferences kFor<Shoup30>  = {12, 10, 7, 128 << 10, 18};
template <>        inline constexpr Preferences kFor<Shoup31>  = {12, 10, 6,  48 << 10, 17};
template <>        inline constexpr Preferences kFor<Fp64>     = {12,  8, 6, 128 << 10, 18};
template <>        inline constexpr Preferences kFor<Split60>  = {12,  8, 6, 128 << 10, 18};
template <>        inline constexpr Preferences kFor<Split255> = {12,  8, 6, 128 << 10, 14};
// clang-format on

inline Preferences preferences(const Arithmetic& arithmetic) {
  return std::visit([]<class A>(const A&) { return kFor<A>; }, arithmetic);
}

inline constexpr Tuning kTuning = {
    .architecture = 90,
    .preferences = preferences,
    .usual_columns = 8,
    .max_outer_stages = 16,
    .min_tensor_bytes_per_sm = 48 << 10,
    .long_row_bytes_per_sm = 128 << 10,
    .cluster_bytes_per_sm = 224 << 10,
    .max_lone_batch = 4,
    .lone_allowance = 3,
    .sms_per_lookahead = 4,
    .min_two_pass_bytes = 48 << 20,
    .two_pass_lag_bytes = 10 << 20,
};

}  // namespace mgpu::tiles::sm90
