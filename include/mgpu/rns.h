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

/* Flags of mgpu_rns_options. A function ignores those of the first three that make no difference to
 * it. */
enum {
  MGPU_RNS_MONTGOMERY = 4, /* polynomials, but not scalars, are times 2^(8 * element_bytes) */
  MGPU_RNS_BROADCAST = 8,  /* `b` is one polynomial, which serves the whole batch */
  MGPU_RNS_NTT_FORM = 16,  /* polynomials are in NTT form, and not coefficients */
  MGPU_RNS_ACCUMULATE = 32 /* for the two functions that name it: the result is added to `out` */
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

/* Enqueuing. Adds a constant, given as for mgpu_rns_multiply_scalar, in either form: to each
 * evaluation, or to the first coefficient. */
MGPU_API mgpu_status mgpu_rns_add_scalar(const mgpu_ntt_plan* plan, mgpu_stream* stream, void* out,
                                         const void* a, const uint64_t* scalars, uint64_t batch,
                                         const mgpu_rns_options* options);

/* The terms of a sum. Set either `b` or `scalars`. The arrays themselves are in host memory. */
typedef struct mgpu_rns_terms {
  uint32_t struct_size;
  uint32_t count;            /* 1 to 65536 */
  const uint64_t* const* a;  /* a batch for each term */
  const uint64_t* a_strides; /* one for each term; NULL means the options' a_stride for all */
  const uint64_t* const* b;  /* a batch for each term, or with MGPU_RNS_BROADCAST a polynomial */
  const uint64_t* scalars;   /* [count][limb], each below its limb's prime */
} mgpu_rns_terms;

/* Enqueuing. The sum of a[i] * b[i], or of a[i] * scalars[i], in one pass over each of them. It
 * takes MGPU_RNS_ACCUMULATE. Elements have 8 bytes, and polynomials are aligned to 16, strides
 * included. `out` may be a[0] or b[0], and overlaps no other term. */
MGPU_API mgpu_status mgpu_rns_sum_of_products(const mgpu_ntt_plan* plan, mgpu_stream* stream,
                                              uint64_t* out, const mgpu_rns_terms* terms,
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

/* Whose bits to give, where libraries take residues to different integers, or order their steps
 * differently. docs/conventions.md has the definitions. */
enum {
  MGPU_CONVENTION_DEFAULT = 0, /* SEAL's, and centred digits where they have several primes */
  MGPU_CONVENTION_LATTIGO = 1,
  MGPU_CONVENTION_OPENFHE = 2
};

/* Enqueuing. The raise of a modulus, with which a bootstrap starts. `a` has one limb, and `out` the
 * options' limbs, of which the first has the same prime. Each coefficient becomes the integer
 * nearest to 0 with that residue. Both are in one form, either, and do not overlap. Elements have 8
 * bytes, and are not Montgomery. */
MGPU_API mgpu_status mgpu_rns_mod_raise(const mgpu_ntt_plan* plan, mgpu_stream* stream,
                                        uint64_t* out, const uint64_t* a, uint32_t convention,
                                        uint64_t batch, const mgpu_rns_options* options);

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
 * of up to 62 bits in 8-byte elements. Its last `special_count` primes are special, with product P.
 * The others form digits of `digit_size` primes; the last digit may be short. The key is
 * [digit][2][all primes][N] in NTT form, where key[j][0] + key[j][1] * s is a small error, plus
 * P * s' under the primes of digit j. With one special prime and digits of one, that is SEAL's.
 *
 * A switch adds noise in proportion to a digit's product over P. A digit much wider than P is
 * accepted, and drowns the message. */
typedef struct mgpu_rns_key mgpu_rns_key;

/* How a key's words are to be read. */
typedef struct mgpu_key_config {
  uint32_t struct_size;
  uint32_t flags; /* MGPU_RNS_MONTGOMERY if the words are times 2^64, as Lattigo's are */
  uint32_t convention;
  /* A key that is cut down has only so many ordinary primes, and their digits, and serves levels up
   * to that. 0 means all. */
  uint32_t limb_count;
  uint32_t special_count; /* 0 means 1 */
  uint32_t digit_size;    /* 0 means special_count */
  /* Of a rotation key: k, odd and below 2N; else 0. By default such a key goes from s(X^k) to s.
   * Lattigo's and OpenFHE's go from s to s(X^(1/k)), since those libraries permute last. */
  uint64_t galois_element;
} mgpu_key_config;

/* Blocking. Checks the `word_count` words of host memory, and broadcasts them. */
MGPU_API mgpu_status mgpu_rns_key_import(const mgpu_ntt_plan* plan, const uint64_t* words,
                                         uint64_t word_count, const mgpu_key_config* config,
                                         mgpu_rns_key** key);
/* The same, with only these two fields of the config set. */
MGPU_API mgpu_status mgpu_rns_key_create(const mgpu_ntt_plan* plan, const uint64_t* words,
                                         uint64_t word_count, uint32_t special_count,
                                         uint32_t digit_size, mgpu_rns_key** key);
MGPU_API void mgpu_rns_key_destroy(mgpu_rns_key* key);

/* The four functions below are enqueuing. They work at level L: with the first `limb_count` primes,
 * where 0 means all that the key has. `limb_primes` is NULL. An "extended" polynomial has those L
 * limbs and then the special ones. A pair is two polynomials, packed. A stride is the distance
 * between whole items. Data is aligned to 16 bytes, strides included, and is not Montgomery. */

/* For each polynomial of `a`, writes a pair with out0 + out1 * s close to a * s', and adds the pair
 * in `b` to it unless that is NULL. With a rotation key the result has X^k for X, so that a = c1
 * and b = (c0, 0) rotate a ciphertext. All are in one form, either. `out` may be `b`, and does not
 * overlap `a`. This is faster than its three steps, which follow. They give the same bits, but for
 * a rotation key under OpenFHE's convention, or the default with digits of one prime: the steps
 * permute in the middle, and only the noise differs. */
MGPU_API mgpu_status mgpu_rns_switch_key(const mgpu_rns_key* key, mgpu_stream* stream,
                                         uint64_t* out, const uint64_t* a, const uint64_t* b,
                                         uint64_t batch, const mgpu_rns_options* options);

/* ModUp: from a polynomial in either form to its ceil(L / digit_size) digits, each an extended
 * polynomial in NTT form. They serve every key with the same primes, digits and convention. `out`
 * does not overlap `a`. */
MGPU_API mgpu_status mgpu_rns_mod_up(const mgpu_rns_key* key, mgpu_stream* stream, uint64_t* out,
                                     const uint64_t* a, uint64_t batch,
                                     const mgpu_rns_options* options);

/* From the digits in `a` to an extended pair: the sums of digit j times key[j], with the extended
 * polynomial in `b` added to the first unless that is NULL. With a rotation key the result has X^k
 * for X. It takes MGPU_RNS_ACCUMULATE. All are in NTT form, and `out` overlaps neither input. */
MGPU_API mgpu_status mgpu_rns_inner_product(const mgpu_rns_key* key, mgpu_stream* stream,
                                            uint64_t* out, const uint64_t* a, const uint64_t* b,
                                            uint64_t batch, const mgpu_rns_options* options);

/* ModDown: divides extended polynomials by P, as the key's convention rounds, which leaves L limbs.
 * Both are in one form, either, and do not overlap. */
MGPU_API mgpu_status mgpu_rns_mod_down(const mgpu_rns_key* key, mgpu_stream* stream, uint64_t* out,
                                       const uint64_t* a, uint64_t batch,
                                       const mgpu_rns_options* options);

#ifdef __cplusplus
}
#endif

#endif
