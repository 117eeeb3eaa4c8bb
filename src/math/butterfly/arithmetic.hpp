// The arithmetics that transforms run on, and the choice of one for a prime.
#pragma once

#include <variant>

#include "math/butterfly/exact.hpp"
#include "math/butterfly/fp64.hpp"
#include "math/butterfly/goldilocks.hpp"
#include "math/butterfly/shoup.hpp"
#include "math/butterfly/split255.hpp"
#include "math/butterfly/split60.hpp"

namespace mgpu {

// A number is the most bits that a prime may have.
using Shoup30 = Shoup<u32, 4>;
using Shoup31 = Shoup<u32, 2>;
using Exact32 = Exact<Montgomery<u32>>;
using Shoup62 = Shoup<u64, 4>;
using Exact64 = Exact<Montgomery<u64>>;
using Exact255 = Exact<Montgomery<Uint256>>;

template <ButterflyArithmetic... All>
using OneArithmeticOf = std::variant<All...>;

// The fastest first.
using Arithmetic = OneArithmeticOf<Shoup30, Shoup31, Exact32, Fp64, Split60, Shoup62,
                                   LazyGoldilocks, Exact64, Split255, Exact255>;

inline constexpr size_t kArithmetics = std::variant_size_v<Arithmetic>;
template <size_t kIndex>
using ArithmeticAt = std::variant_alternative_t<kIndex, Arithmetic>;

// What an arithmetic is chosen for: a transform of 2^log_n points, where omega has that order.
struct TransformField {
  u32 element_bytes;
  u32 log_n;
  Uint256 q;
  Uint256 omega;
};

// The first that suits. The last of each element size suits every prime.
template <size_t kIndex = 0>
Arithmetic choose_arithmetic(const TransformField& field, Processor processor, bool doubles) {
  using A = ArithmeticAt<kIndex>;
  using Word = typename A::Word;
  if constexpr (kIndex + 1 < kArithmetics) {
    const bool runs = (A::kRunsOn == Processor::kAny || A::kRunsOn == processor) &&
                      (doubles || !std::floating_point<typename A::Twiddle>);
    if (!runs || sizeof(Word) != field.element_bytes || !A::suits(field.q)) {
      return choose_arithmetic<kIndex + 1>(field, processor, doubles);
    }
  }
  if constexpr (WholeSteps<A>) {
    return A(narrow<Word>(field.omega), field.log_n);
  } else {
    return A(narrow<Word>(field.q));
  }
}

}  // namespace mgpu
