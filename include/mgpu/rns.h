/* Arithmetic on batches of polynomials in a residue number system.
 *
 * A polynomial has a limb of N residues for each of its primes, and a batch is [batch][limb][N] in
 * the memory of the stream's device. Inputs and outputs are canonical, in [0, q). "NTT form" is
 * what mgpu_ntt_forward gives by default: evaluations in bit-reversed order. Data is aligned to its
 * element, or to 8 bytes if that is less. Unless a function says otherwise, an output is exactly an
 * input, stride included, or does not overlap it. Results are the same on every device.
 */
#ifndef MGPU_RNS_H
#define MGPU_RNS_H

#include <mgpu/ntt.h>

#ifdef __cplusplus
extern "C" {
#endif

/* Flags of mgpu_rns_options. A function ignores those that make no difference to it. */
enum {
  MGPU_RNS_MONTGOMERY = 4, /* polynomials, but not scalars, are times 2^(8 * element_bytes) */
  MGPU_RNS_BROADCAST = 8,  /* `b` is one polynomial, which serves the whole batch */
  MGPU_RNS_NTT_FORM = 16   /* polynomials are in NTT form, and not coefficients */
};

/* NULL means all defaults. A stride is the distance between polynomials, in elements; 0 means that
 * they are packed. A longer stride skips limbs, or picks one polynomial from each ciphertext. */
typedef struct mgpu_rns_options {
  uint32_t struct_size;
  uint32_t flags;
  uint32_t limb_count; /* of each input polynomial; 0 means one for each prime of the plan */
  uint32_t reserved;
  const uint32_t* limb_primes; /* the index of each limb's prime; NULL means 0, 1, 2, ... */
  uint64_t out_stride;
  uint64_t a_stride;
  uint64_t b_stride;
} mgpu_rns_options;

/* Enqueuing. Element by element, for any plan: a + b, a - b, -a, a * b, and out + a * b. */
MGPU_API mgpu_status mgpu_rns_add(const mgpu_ntt_plan* plan, mgpu_stream* stream, void* out,
                                  const void* a, const void* b, uint64_t batch,
                                  const mgpu_rns_options* options);
MGPU_API mgpu_status mgpu_rns_subtract(const mgpu_ntt_plan* plan, mgpu_stream* stream, void* out,
                                       const void* a, const void* b, uint64_t batch,
                                       const mgpu_rns_options* options);
MGPU_API mgpu_status mgpu_rns_negate(const mgpu_ntt_plan* plan, mgpu_stream* stream, void* out,
                                     const void* a, uint64_t batch,
                                     const mgpu_rns_options* options);
MGPU_API mgpu_status mgpu_rns_multiply(const mgpu_ntt_plan* plan, mgpu_stream* stream, void* out,
                                       const void* a, const void* b, uint64_t batch,
                                       const mgpu_rns_options* options);
MGPU_API mgpu_status mgpu_rns_multiply_accumulate(const mgpu_ntt_plan* plan, mgpu_stream* stream,
                                                  void* out, const void* a, const void* b,
                                                  uint64_t batch, const mgpu_rns_options* options);

/* Enqueuing. Multiplies each limb by its own scalar. `scalars` is a host array, in the words of a
 * modulus, and each is below its limb's prime. */
MGPU_API mgpu_status mgpu_rns_multiply_scalar(const mgpu_ntt_plan* plan, mgpu_stream* stream,
                                              void* out, const void* a, const uint64_t* scalars,
                                              uint64_t batch, const mgpu_rns_options* options);

/* Enqueuing. a(X) -> a(X^galois_element) modulo X^N + 1, in either form. The element is odd and
 * below 2N, the plan is negacyclic and has no coset, and `out` does not overlap `a`. */
MGPU_API mgpu_status mgpu_rns_automorphism(const mgpu_ntt_plan* plan, mgpu_stream* stream,
                                           void* out, const void* a, uint64_t galois_element,
                                           uint64_t batch, const mgpu_rns_options* options);

/* Enqueuing. Divides each coefficient by the last limb's prime and rounds to the nearest integer,
 * in either form. The output has one limb less. Elements have 8 bytes, and are not Montgomery. */
MGPU_API mgpu_status mgpu_rns_rescale(const mgpu_ntt_plan* plan, mgpu_stream* stream, void* out,
                                      const void* a, uint64_t batch,
                                      const mgpu_rns_options* options);

/* The constants that take residues from one list of primes to another, on every device. Immutable,
 * and usable from any thread. */
typedef struct mgpu_rns_converter mgpu_rns_converter;

/* Blocking. Each list has 1 to 1024 odd primes below 2^64; those of `from` are distinct. */
MGPU_API mgpu_status mgpu_rns_converter_create(mgpu_context* context, const uint64_t* to,
                                               uint32_t to_count, const uint64_t* from,
                                               uint32_t from_count, mgpu_rns_converter** converter);
MGPU_API void mgpu_rns_converter_destroy(mgpu_rns_converter* converter);

/* Enqueuing. Fast base conversion of coefficients, with limbs of any `length`. With Q the product
 * of the primes q_i of `from`, it writes the residues of
 *   sum over i of (x_i * (Q / q_i)^-1 mod q_i) * (Q / q_i)
 * which is x + u * Q for some u below from_count. `out` does not overlap `a`. Of the options, only
 * the strides may be set. */
MGPU_API mgpu_status mgpu_rns_convert(const mgpu_rns_converter* converter, mgpu_stream* stream,
                                      uint64_t* out, const uint64_t* a, uint64_t length,
                                      uint64_t batch, const mgpu_rns_options* options);

/* A key for hybrid key switching from a secret s' to a secret s, resident on every device.
 * Immutable, and usable from any thread.
 *
 * The plan is negacyclic without a coset, has log_n from 1 to 20, and has up to 128 distinct primes
 * of up to 61 bits in 8-byte elements. Its last `special_count` primes are special, with product P.
 * The others form up to 62 digits of `digit_size` primes; the last digit may be short. The key is
 * [digit][2][all primes][N] in NTT form, where key[j][0] + key[j][1] * s is a small error, plus
 * P * s' under the primes of digit j. With one special prime and digits of one, that is SEAL's. */
typedef struct mgpu_rns_key mgpu_rns_key;

/* Blocking. Checks the `word_count` words of host memory, and broadcasts them. A `special_count` of
 * 0 means 1, and a `digit_size` of 0 means `special_count`. */
MGPU_API mgpu_status mgpu_rns_key_create(const mgpu_ntt_plan* plan, const uint64_t* words,
                                         uint64_t word_count, uint32_t special_count,
                                         uint32_t digit_size, mgpu_rns_key** key);
MGPU_API void mgpu_rns_key_destroy(mgpu_rns_key* key);

/* Enqueuing. For each polynomial of `a`, writes a pair with out0 + out1 * s close to a * s', and
 * adds the pair in `b` to it unless that is NULL. All are in one form, either, and are aligned to
 * 16 bytes, strides included. A pair is [2][limb][N], and its stride is the distance between pairs.
 * Limbs have the first `limb_count` primes; 0 means all that are not special. `limb_primes` is
 * NULL. `out` may be `b`, and does not overlap `a`. */
MGPU_API mgpu_status mgpu_rns_switch_key(const mgpu_rns_key* key, mgpu_stream* stream,
                                         uint64_t* out, const uint64_t* a, const uint64_t* b,
                                         uint64_t batch, const mgpu_rns_options* options);

#ifdef __cplusplus
}
#endif

#endif
