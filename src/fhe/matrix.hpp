// A plaintext matrix, by its diagonals, in the order in which the baby steps read them.
#pragma once

#include "rns/keyswitch/basis.hpp"

namespace mgpu::fhe {

// Immutable.
class Matrix {
 public:
  // Blocking. The arguments are those of mgpu_fhe_matrix_create.
  Matrix(const rns::Basis& basis, u32 level, std::span<const u32> indexes, u32 baby_modulus,
         const u64* words, bool montgomery);

  [[nodiscard]] u32 level() const { return level_; }
  // In ascending order. The first giant step is 0, even if no diagonal has it.
  [[nodiscard]] std::span<const u32> baby_steps() const { return baby_steps_; }
  [[nodiscard]] std::span<const u32> giant_steps() const { return giant_steps_; }

  // Sets what the kernel needs of the matrix, for the baby steps from `first` on.
  void describe(rns::BabySteps& kernel, const Stream& stream, u64 first) const;
  void keep_for(Stream& stream) const;

 private:
  u32 level_;
  bool montgomery_;
  u32 log_length_;  // of a limb, as it is kept
  std::vector<u32> baby_steps_;
  std::vector<u32> giant_steps_ = {0};
  rns::Resident diagonals_;
  rns::Resident runs_;  // [launch][giant step]
};

// 5^step modulo 2N, which rotates the slots left by so many.
u64 rotation_element(u32 step, u32 log_n);

}  // namespace mgpu::fhe
