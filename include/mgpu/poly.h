/* The steps that a prover takes between transforms, on vectors of any length.
 *
 * The field is F_q[Y] / (Y^d - W), for an odd prime q and a degree d of 1, 2 or 4. An element is d
 * consecutive residues, constant term first. Data is in the memory of the stream's device, and is
 * aligned to its element, or to 16 bytes if that is less. Outputs are canonical, in [0, q). So are
 * inputs, except that Goldilocks may be any 8-byte word. An output is exactly an input, or does not
 * overlap it. Results are the same on every device.
 *
 * A constant (a point, a factor, a root or a shift) is in host memory, and is never in Montgomery
 * form. Each of its residues is canonical, in the words of a modulus: one uint64_t, or four with
 * 32-byte residues. Throughout, 0^0 = 1.
 */
#ifndef MGPU_POLY_H
#define MGPU_POLY_H

#include <mgpu/ntt.h>

#ifdef __cplusplus
extern "C" {
#endif

/* Flags of mgpu_poly_field_config. */
enum { MGPU_POLY_MONTGOMERY = 4 /* the residues of all data are times 2^(8 * element_bytes) */ };

typedef struct mgpu_poly_field_config {
  uint32_t struct_size;
  uint32_t field;          /* an MGPU_FIELD_*, in place of `modulus` */
  const uint64_t* modulus; /* an odd prime below 2^32, 2^64 or 2^255, by element_bytes */
  uint32_t element_bytes;  /* of a residue: 4, 8 or 32; 0 means the named field's, else 8 */
  uint32_t degree;         /* 1, 2 or 4; 0 means 1 */
  /* W, which is no square. NULL means 11 for BabyBear, 3 for KoalaBear and 7 for Goldilocks, as in
   * Plonky3. Degree 1 ignores it, and degree 4 needs q = 1 modulo 4. */
  const uint64_t* nonresidue;
  uint32_t flags;
  uint32_t reserved;
} mgpu_poly_field_config;

/* Immutable, and usable from any thread on all its context's devices. It holds no memory there. */
typedef struct mgpu_poly_field mgpu_poly_field;

/* Blocking. Checks that the modulus is prime, and that Y^d - W is irreducible. */
MGPU_API mgpu_status mgpu_poly_field_create(mgpu_context* context,
                                            const mgpu_poly_field_config* config,
                                            mgpu_poly_field** field);
MGPU_API void mgpu_poly_field_destroy(mgpu_poly_field* field);

/* Flags of mgpu_poly_options. */
enum {
  MGPU_POLY_A_BASE = 1,     /* `a` has one residue for each entry: it lies in the prime field */
  MGPU_POLY_B_BASE = 2,     /* so does `b` */
  MGPU_POLY_B_SINGLE = 8,   /* `b` has one entry, which serves the whole vector */
  MGPU_POLY_B_CONSTANT = 16 /* the same, but that entry is a constant, on the host */
};

/* NULL means all defaults. A function refuses the flags and fields that it does not name. */
typedef struct mgpu_poly_options {
  uint32_t struct_size;
  uint32_t flags;
  uint32_t order; /* MGPU_ORDER_BIT_REVERSED: entry or row i has the place of i, reversed; their
                     number is then a power of two, up to 2^32 */
  uint32_t reserved;
  uint64_t row_stride;    /* in residues; 0 means width times column_stride */
  uint64_t column_stride; /* 0 means 1. Contiguous columns have row_stride 1 and this `rows` */
  const uint64_t* root;   /* a residue whose order is the number of rows, a power of two */
  const uint64_t* shift;  /* a nonzero residue; NULL means 1 */
} mgpu_poly_options;

/* Operations. */
enum { MGPU_POLY_ADD = 0, MGPU_POLY_SUBTRACT = 1, MGPU_POLY_MULTIPLY = 2 };

/* Enqueuing. out[i] = a[i] + b[i], a[i] - b[i] or a[i] * b[i], for i < n. It takes all flags. */
MGPU_API mgpu_status mgpu_poly_combine(const mgpu_poly_field* field, mgpu_stream* stream, void* out,
                                       const void* a, const void* b, uint64_t n, uint32_t operation,
                                       const mgpu_poly_options* options);

/* Enqueuing. out[i] = 1 / a[i], or 0 where a[i] is 0. */
MGPU_API mgpu_status mgpu_poly_invert(const mgpu_poly_field* field, mgpu_stream* stream, void* out,
                                      const void* a, uint64_t n, const mgpu_poly_options* options);

/* Enqueuing. out[i] = a[0] + ... + a[i] for MGPU_POLY_ADD, or a[0] * ... * a[i] for
 * MGPU_POLY_MULTIPLY. */
MGPU_API mgpu_status mgpu_poly_scan(const mgpu_poly_field* field, mgpu_stream* stream, void* out,
                                    const void* a, uint64_t n, uint32_t operation,
                                    const mgpu_poly_options* options);

/* Enqueuing. out[i] = a[i] * factor * z^i. A NULL `a` or `factor` means 1, so this also lists the
 * points of a coset. It takes MGPU_POLY_A_BASE and `order`. */
MGPU_API mgpu_status mgpu_poly_scale(const mgpu_poly_field* field, mgpu_stream* stream, void* out,
                                     const void* a, uint64_t n, const uint64_t* z,
                                     const uint64_t* factor, const mgpu_poly_options* options);

/* Enqueuing. Divides the polynomial with the n coefficients `a`, lowest first, by X - z. out[0] is
 * the remainder a(z), and the n - 1 coefficients of the quotient follow it. */
MGPU_API mgpu_status mgpu_poly_divide(const mgpu_poly_field* field, mgpu_stream* stream, void* out,
                                      const void* a, uint64_t n, const uint64_t* z,
                                      const mgpu_poly_options* options);

/* Enqueuing. Each column of `matrix` is a polynomial over the prime field. Writes their `width`
 * values at z, which is any element, to `out`, which is apart from the matrix. Row i has the
 * coefficients of X^i or, if `root` is given, the values at shift * root^i. No rows give zeros. It
 * takes `order`, the strides, `root` and `shift`; by default the matrix is row-major. */
MGPU_API mgpu_status mgpu_poly_evaluate(const mgpu_poly_field* field, mgpu_stream* stream,
                                        void* out, const void* matrix, uint64_t rows,
                                        uint64_t width, const uint64_t* z,
                                        const mgpu_poly_options* options);

#ifdef __cplusplus
}
#endif

#endif
