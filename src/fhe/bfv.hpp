// What BFV needs beyond key switching: scaling of plaintexts, and the product of Bajard, Eynard,
// Hasan and Zucca.
//
// For a product, ciphertexts are lifted to an auxiliary base B, multiplied in both bases, scaled by
// t/Q in B, and brought back. B is so large that the last step is exact, so the result does not
// depend on its primes, and equals SEAL's.
#pragma once

#include "rns/switcher.hpp"

namespace mgpu::fhe {

// Immutable. It enqueues on chunks, and trusts its arguments.
class Bfv {
 public:
  // Blocking. The switcher outlives it.
  Bfv(const rns::Switcher& switcher, u64 plain_modulus);

  // Refuses a level whose modulus is not above t.
  void require_room(u32 level) const;

  // out += round(Q * m / t)
  void add_plaintexts(const rns::Chunk& chunk, u32 level, rns::Polys out, rns::ConstPolys m) const;
  // out = round(t * x / Q) mod t
  void round(const rns::Chunk& chunk, u32 level, rns::Polys out, rns::ConstPolys x) const;

  // Packed pairs to packed triples.
  [[nodiscard]] u64 multiply_words(u32 level) const;
  void multiply(rns::Chunk chunk, u32 level, rns::Polys out, rns::ConstPolys a,
                rns::ConstPolys b) const;

 private:
  struct Level {
    std::vector<u32> auxiliary;  // primes of that plan
    rns::Conversions lift;
    rns::Conversions scale;
    rns::Conversions bring_back;
    u32 plain_limbs;  // offset in the table
    u64 remainder;    // Q mod t
  };

  [[nodiscard]] Level make_level(rns::TableBuilder& table, u32 level) const;

  const rns::Switcher& switcher_;
  u64 t_;
  NttPlan auxiliary_;
  std::vector<Level> levels_;
  rns::Resident table_;  // begins with a Prime for each auxiliary one
};

}  // namespace mgpu::fhe
