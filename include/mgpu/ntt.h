/* Number-theoretic transforms of batches of polynomials.
 *
 * A plan fixes a size N = 2^log_n and a list of primes. For each prime q, the forward transform
 * evaluates a polynomial of N coefficients at N points:
 *
 *   cyclic       A[i] = a(shift * root^i)         root has order N
 *   negacyclic   A[i] = a(shift * root^(2i + 1))  root has order 2N
 *
 * The inverse undoes it, 1/N included. Outputs are canonical, in [0, q). Inputs may be lazy, in
 * [0, 4q), as far as that fits the element. The transforms are linear, so data in Montgomery form
 * passes through them unchanged. Results are the same on every device.
 *
 * Moduli, roots, generators and shifts are little-endian uint64_t words: one for each prime, or
 * four with 32-byte elements.
 *
 * Warning: a four-word modulus needs element_bytes = 32. Without it only the low word is read, and
 * no error need follow: the low word of BLS12-381's modulus is itself an NTT prime.
 */
#ifndef MGPU_NTT_H
#define MGPU_NTT_H

#include <mgpu/core.h>

#ifdef __cplusplus
extern "C" {
#endif

/* Rings. */
enum {
  MGPU_CYCLIC = 0,    /* modulo X^N - 1, or X^N - shift^N on a coset */
  MGPU_NEGACYCLIC = 1 /* modulo X^N + 1, or X^N + shift^N on a coset */
};

/* Fields by name. Giving the same prime as a modulus is as fast. */
enum {
  MGPU_FIELD_CUSTOM = 0,
  MGPU_FIELD_BABYBEAR = 1,   /* 2^31 - 2^27 + 1, 4 bytes */
  MGPU_FIELD_KOALABEAR = 2,  /* 2^31 - 2^24 + 1, 4 bytes */
  MGPU_FIELD_GOLDILOCKS = 3, /* 2^64 - 2^32 + 1, 8 bytes */
  MGPU_FIELD_BN254 = 4,      /* the curves' scalar fields, 32 bytes */
  MGPU_FIELD_BLS12_381 = 5,
  MGPU_FIELD_BLS12_377 = 6,
  MGPU_FIELD_PASTA_FP = 7, /* Pallas's base field and Vesta's scalars, 32 bytes */
  MGPU_FIELD_PASTA_FQ = 8, /* Vesta's base field and Pallas's scalars */
  MGPU_FIELD_STARK252 = 9  /* 2^251 + 17 * 2^192 + 1, 32 bytes */
};

/* Whose roots and coset shifts to use. Unless noted, a root of order n is g^((q-1)/n) and the
 * shift is g, for the smallest primitive root g of q. */
enum {
  MGPU_PRESET_DEFAULT = 0, /* SEAL's for a negacyclic plan, else the rule above */
  MGPU_PRESET_SEAL = 1,    /* the smallest root of the order; also OpenFHE, HEXL and Phantom */
  MGPU_PRESET_LATTIGO = 2,
  MGPU_PRESET_PLONKY2 = 3, /* Goldilocks has g = 14293326489335486720 */
  MGPU_PRESET_PLONKY3 = 4,
  MGPU_PRESET_GNARK = 5,
  MGPU_PRESET_ARKWORKS = 6,
  MGPU_PRESET_SPPARK = 7 /* BabyBear's roots are powers of 137, and its shift is 3 */
};

typedef struct mgpu_ntt_config {
  uint32_t struct_size;
  uint32_t log_n;         /* 0 to 32 */
  uint32_t ring;          /* MGPU_CYCLIC or MGPU_NEGACYCLIC */
  uint32_t field;         /* an MGPU_FIELD_*, in place of `moduli` */
  const uint64_t* moduli; /* odd primes below 2^32, 2^64 or 2^255, by element; widths may mix */
  uint32_t modulus_count;
  uint32_t element_bytes;     /* 4, 8 or 32; 0 means the named field's, else 8 */
  uint32_t preset;            /* an MGPU_PRESET_*, for whatever is not given below */
  uint32_t coset;             /* nonzero: evaluate on the coset of the generator or preset */
  const uint64_t* roots;      /* a root for each prime, or NULL */
  const uint64_t* generators; /* a g for each prime, or NULL */
  const uint64_t* shifts;     /* a nonzero shift for each prime, or NULL; implies `coset` */
} mgpu_ntt_config;

/* Immutable, and usable from any thread on every device of its context. */
typedef struct mgpu_ntt_plan mgpu_ntt_plan;

/* Blocking. Checks the primes and roots, and puts the tables on every device. */
MGPU_API mgpu_status mgpu_ntt_plan_create(mgpu_context* context, const mgpu_ntt_config* config,
                                          mgpu_ntt_plan** plan);

/* Work that is queued or captured keeps the tables it needs. */
MGPU_API void mgpu_ntt_plan_destroy(mgpu_ntt_plan* plan);

typedef struct mgpu_ntt_plan_info {
  uint32_t struct_size;
  uint32_t log_n;
  uint32_t ring;
  uint32_t element_bytes;
  uint32_t modulus_count;
  uint32_t reserved;
  uint64_t table_bytes;   /* the most that the plan holds on one device */
  const uint64_t* moduli; /* these three are valid as long as the plan is */
  const uint64_t* roots;
  const uint64_t* shifts;
} mgpu_ntt_plan_info;

MGPU_API mgpu_status mgpu_ntt_plan_get_info(const mgpu_ntt_plan* plan, mgpu_ntt_plan_info* info);

/* Orders. */
enum {
  MGPU_ORDER_DEFAULT = 0, /* the fastest: natural coefficients, bit-reversed evaluations */
  MGPU_ORDER_NATURAL = 1,
  MGPU_ORDER_BIT_REVERSED = 2
};

/* Flags of mgpu_ntt_options. */
enum {
  MGPU_NTT_UNSCALED = 1,      /* the inverse leaves out 1/N */
  MGPU_NTT_LIMB_POINTERS = 2, /* each data argument is a host array, [batch][limb], of pointers */
  MGPU_NTT_MONTGOMERY = 4     /* factors and products are times 2^(8 * element_bytes) */
};

/* What may change from call to call. NULL means all defaults.
 *
 * Element i of limb l of polynomial p is at
 *   p * batch_stride + l * limb_stride + i * element_stride
 * counted in elements. A stride of 0 takes its default: 1 for elements; for limbs, a limb's length
 * times element_stride; for the batch, limb_count times limb_stride. So the default is
 * [batch][limb][N], and the columns of a row-major matrix of width W are batch = W,
 * element_stride = W, batch_stride = 1. Data is aligned to its element, or to 8 bytes if that is
 * less. An output is either exactly its input, strides included, or does not overlap it. */
typedef struct mgpu_ntt_options {
  uint32_t struct_size;
  uint32_t flags;
  uint32_t coefficient_order; /* of the forward input and the inverse output */
  uint32_t evaluation_order;  /* of the forward output and the inverse input */
  uint32_t log_blowup; /* forward: the input has N >> log_blowup coefficients, the rest are zero */
  uint32_t limb_count; /* limbs of each polynomial; 0 means one for each prime of the plan */
  const uint32_t* limb_primes; /* the index of each limb's prime; NULL means 0, 1, 2, ... */
  uint64_t out_element_stride;
  uint64_t out_limb_stride;
  uint64_t out_batch_stride;
  uint64_t in_element_stride;
  uint64_t in_limb_stride;
  uint64_t in_batch_stride;
  void* workspace; /* apart from the data; see mgpu_ntt_workspace_size. NULL: from the pool */
  uint64_t workspace_bytes;
  /* A nonzero shift for each prime of the plan, in place of the plan's own, or NULL. An extension's
   * `source` keeps its own. Not for mgpu_ntt_multiply. */
  const uint64_t* shifts;
} mgpu_ntt_options;

/* Enqueuing. Transform `batch` polynomials on the stream's device. `out` may be `in`. */
MGPU_API mgpu_status mgpu_ntt_forward(const mgpu_ntt_plan* plan, mgpu_stream* stream, void* out,
                                      const void* in, uint64_t batch,
                                      const mgpu_ntt_options* options);
MGPU_API mgpu_status mgpu_ntt_inverse(const mgpu_ntt_plan* plan, mgpu_stream* stream, void* out,
                                      const void* in, uint64_t batch,
                                      const mgpu_ntt_options* options);

/* Enqueuing. Low-degree extension: takes evaluations at the points of `source` to evaluations at
 * the points of `plan`, which has the same primes and at least as many points. The input is in
 * `coefficient_order` and the output in `evaluation_order`. `out` is apart from `in`, and then the
 * call needs no workspace, or starts where `in` does. To extend coefficients, call mgpu_ntt_forward
 * with `log_blowup`. */
MGPU_API mgpu_status mgpu_ntt_extend(const mgpu_ntt_plan* plan, const mgpu_ntt_plan* source,
                                     mgpu_stream* stream, void* out, const void* in, uint64_t batch,
                                     const mgpu_ntt_options* options);

/* Enqueuing. Multiplies polynomials, given by their coefficients, in the plan's ring. Both factors
 * have the input strides, and `out` may be either. */
MGPU_API mgpu_status mgpu_ntt_multiply(const mgpu_ntt_plan* plan, mgpu_stream* stream, void* out,
                                       const void* a, const void* b, uint64_t batch,
                                       const mgpu_ntt_options* options);

/* Operations. */
enum { MGPU_OP_FORWARD = 0, MGPU_OP_INVERSE = 1, MGPU_OP_EXTEND = 2, MGPU_OP_MULTIPLY = 3 };

/* The most workspace that an operation needs with these arguments. It is 0 for an inverse, and for
 * a forward transform without `log_blowup`. For MGPU_OP_EXTEND, set `log_blowup` to the difference
 * of the two plans' log_n; the result is for an extension in place, since any other needs none. */
MGPU_API mgpu_status mgpu_ntt_workspace_size(const mgpu_ntt_plan* plan, uint64_t* bytes,
                                             uint32_t operation, uint64_t batch,
                                             const mgpu_ntt_options* options);

/* Writes the `count` largest primes of exactly `bits` bits (2 to 64) that have a negacyclic
 * transform of 2^log_n points, largest first. */
MGPU_API mgpu_status mgpu_find_primes(uint64_t* primes, uint32_t count, uint32_t bits,
                                      uint32_t log_n);

/* Enqueuing. Moves element i to the index with i's log_n bits reversed, in each of `batch`
 * contiguous arrays. Elements have 4, 8 or 32 bytes. `out` may be `in`. */
MGPU_API mgpu_status mgpu_bit_reverse(mgpu_stream* stream, void* out, const void* in,
                                      uint32_t element_bytes, uint32_t log_n, uint64_t batch);

/* Enqueuing. Transposes a row-major matrix of `rows` by `columns` elements of 4, 8 or 32 bytes.
 * `out` and `in` do not overlap. */
MGPU_API mgpu_status mgpu_transpose(mgpu_stream* stream, void* out, const void* in,
                                    uint32_t element_bytes, uint64_t rows, uint64_t columns);

#ifdef __cplusplus
}
#endif

#endif
