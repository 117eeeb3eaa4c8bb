// A prover's steps between transforms, as <mgpu/poly.h> defines them. Each is enqueuing, takes the
// memory that it needs before it queues anything, and has at least one element to read and write.
#pragma once

#include <optional>

#include "poly/field.hpp"

namespace mgpu::poly {

// A vector, or what stands for one.
struct Input {
  const void* data = nullptr;  // null: every element is `constant`
  bool base = false;           // it has residues of the prime field
  bool single = false;         // its first entry serves all
  Constant constant = {};
};

struct Matrix {
  const void* data;
  u64 rows;
  u64 width;
  Strides strides;  // a column is a polynomial
  bool reversed;    // the order of the rows
};

// The points shift * root^i.
struct Coset {
  Uint256 root;
  Uint256 shift;
};

// `operation` is not kMultiplyPlain: the field knows its form.
void combine(const Field& field, Stream& stream, void* out, const Input& a, const Input& b, u64 n,
             Operation operation);
void invert(const Field& field, Stream& stream, void* out, const void* a, u64 n);
// Only Horner's rule uses z.
void scan(const Field& field, Stream& stream, void* out, const void* a, u64 n, Recurrence rule,
          const Constant& z = {});
void scale(const Field& field, Stream& stream, void* out, const Input& a, u64 n, const Constant& z,
           const Constant& factor, bool reversed);
// The rows are values on the coset, if there is one, else coefficients.
void evaluate(const Field& field, Stream& stream, void* out, const Matrix& matrix,
              const std::optional<Coset>& coset, const Constant& z);

}  // namespace mgpu::poly
