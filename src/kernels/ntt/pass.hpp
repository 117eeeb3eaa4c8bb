// A pass: one trip through memory, which takes every polynomial through some stages.
//
// In a pass of s stages, a "line" is a set of 2^s elements that meet only each other: they have
// the same polynomial, the same node at the pass's first stage, and the same low bits of their
// index, the "column". A block of GPU threads holds a "tile" of lines.
#pragma once

#include "kernels/ntt/twiddles.hpp"
#include "kernels/polys.hpp"

namespace mgpu::tiles {

struct Kernel;

struct Pass {
  const Kernel* kernel;  // in the host's catalogue
  u32 first_stage;       // counted over both trees
  u32 stages;
  u32 column_bits;
  u64 lines;  // of each limb
  Divisor batch;
  Strides out;
  Strides in;
  Strides factor;
  bool first;        // the others read the output
  u32 in_node_mask;  // 0 where all nodes of an extension read the same input
  Scaling scaling;
  bool aligned;    // elements can be moved as vectors
  bool twists;     // it ends the outer tree
  bool backwards;  // it starts where the pass before it ended, which is still in the cache
  u32 lookahead;   // a block prefetches the tile so many after its own
  u32 tree_stage;  // `first_stage`, counted in its own tree
  TreeLayout tree;
  TwiddleLayout layout;

  // On tensor cores.
  Divisor blocks_per_node;
  u32 rounds;
  u32 lines_between_rounds;
  u32 lines_between_teams;
};

template <class A>
struct Limb {
  using Word = typename A::Word;

  Word* out;
  const Word* in;
  const Word* factor;
  const void* table;
  A arithmetic;
};

// The limbs of a launch. With its passes, they fit the 4 KiB of arguments that any GPU takes.
template <class A>
struct Limbs {
  static constexpr u32 kCapacity = 3584 / sizeof(Limb<A>);

  u32 count;
  Limb<A> at[kCapacity];
};

}  // namespace mgpu::tiles
