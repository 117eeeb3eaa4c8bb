// Finds the arguments of a call that share memory.
//
// The answers are exact for limbs of contiguous elements. Of limbs with an element stride, which
// may interleave as columns do, only the starts are compared.
#pragma once

#include "ntt/operand.hpp"

namespace mgpu {

// Whether the two might share memory.
bool may_overlap(const Operand& a, const Operand& b);

// Refuses an input that is seen to overlap the output without being it.
void check_same_or_apart(const Operand& out, const char* name, const Operand& in);

// Refuses an output whose pointers lead to the same memory.
void check_limbs_apart(const Operand& out);

}  // namespace mgpu
