/* BFV and CKKS on batches of raw ciphertexts, spread over the devices of a context.
 *
 * This code is unaudited, and does not run in constant time.
 *
 * Data is canonical 64-bit residues in SEAL's layout. With L primes in use, the plan's first L:
 *
 *   ciphertext      [2 or 3][L][N]   BFV: coefficients; CKKS: NTT form
 *   BFV plaintext   [N]              coefficients modulo plain_modulus
 *   CKKS plaintext  [L][N]           NTT form
 *
 * There are no encoders, and a CKKS scale is the caller's to track.
 */
#ifndef MGPU_FHE_H
#define MGPU_FHE_H

#include <mgpu/rns.h>

#ifdef __cplusplus
extern "C" {
#endif

/* Schemes. */
enum { MGPU_SCHEME_BFV = 1, MGPU_SCHEME_CKKS = 2 };

/* Flags of mgpu_fhe_config. */
enum { MGPU_FHE_INSECURE = 1 /* accept parameters that give less than 128 bits of security */ };

typedef struct mgpu_fhe_config {
  uint32_t struct_size;
  uint32_t scheme;
  uint32_t flags;
  /* How many of the plan's last primes are special. 0 means 1, or none if the plan has only one:
   * such a scheme has no switching keys. */
  uint32_t special_count;
  uint32_t digit_size; /* primes in a digit of key switching; 0 means special_count */
  uint32_t reserved;
  /* BFV: from 2 to below 2^60, below the ciphertext's modulus, and no multiple of one of its
   * primes. CKKS: 0. */
  uint64_t plain_modulus;
} mgpu_fhe_config;

/* A scheme's parameters, with their tables on every device. Usable from any thread. */
typedef struct mgpu_fhe mgpu_fhe;

/* Blocking. The plan gives N, the primes and their roots, and is one that mgpu_rns_key accepts; it
 * may be destroyed afterwards. The security check takes log2 of the product of all its primes,
 * rounded to the nearest bit. */
MGPU_API mgpu_status mgpu_fhe_create(const mgpu_ntt_plan* plan, const mgpu_fhe_config* config,
                                     mgpu_fhe** fhe);

/* Blocking. Waits for the context, and wipes the generator that the system keyed. */
MGPU_API void mgpu_fhe_destroy(mgpu_fhe* fhe);

/* A ChaCha20 generator. Every ciphertext and key takes a stream of its own from it, in order, so
 * one seed and one sequence of calls give the same results on any devices. Usable from any thread.
 * Where a function takes one, NULL means a generator keyed by the operating system. */
typedef struct mgpu_random mgpu_random;

/* Blocking. `seed` is 32 secret bytes that seed no other generator; NULL asks the system. */
MGPU_API mgpu_status mgpu_random_create(mgpu_context* context, const uint8_t* seed,
                                        mgpu_random** random);

/* Blocking. Waits for the context, and wipes the generator's key. */
MGPU_API void mgpu_random_destroy(mgpu_random* random);

/* Kinds of key. All are in NTT form under all primes, the special ones included. The last three
 * are switching keys. */
enum {
  MGPU_KEY_SECRET = 1,          /* [primes][N] */
  MGPU_KEY_PUBLIC = 2,          /* [2][primes][N] */
  MGPU_KEY_RELINEARIZATION = 3, /* [digits][2][primes][N], as mgpu_rns_key describes */
  MGPU_KEY_GALOIS = 4,          /* likewise, for one Galois element */
  MGPU_KEY_NEW_SECRET = 5       /* likewise, from any secret to another */
};

/* A key that is resident on every device. Immutable, and usable from any thread. */
typedef struct mgpu_fhe_key mgpu_fhe_key;

/* The number of 64-bit words in a key of that kind. */
MGPU_API mgpu_status mgpu_fhe_key_size(const mgpu_fhe* fhe, uint64_t* word_count, uint32_t kind);

/* Blocking, and refused under capture. Generates a key on the stream's device, and writes it to
 * `word_count` words of host memory. `secret` is NULL for a secret key. `galois_element` is odd and
 * below 2N for a Galois key, else 0. */
MGPU_API mgpu_status mgpu_fhe_generate_key(const mgpu_fhe* fhe, const mgpu_fhe_key* secret,
                                           mgpu_random* random, mgpu_stream* stream,
                                           uint64_t* words, uint64_t word_count, uint32_t kind,
                                           uint64_t galois_element);

/* Blocking. Checks a key in host memory, ours or another library's, and broadcasts it. */
MGPU_API mgpu_status mgpu_fhe_key_create(const mgpu_fhe* fhe, const uint64_t* words,
                                         uint64_t word_count, uint32_t kind,
                                         uint64_t galois_element, mgpu_fhe_key** key);

/* The two functions below take a key's convention, form, level and Galois element from a config,
 * where NULL means all defaults. Its special_count and digit_size default to the scheme's. A key
 * with fewer special primes has the first of the scheme's, and its digit_size then defaults to
 * their number. A secret key has only a form. */

/* As mgpu_fhe_key_create. */
MGPU_API mgpu_status mgpu_fhe_key_import(const mgpu_fhe* fhe, const uint64_t* words,
                                         uint64_t word_count, uint32_t kind,
                                         const mgpu_key_config* config, mgpu_fhe_key** key);

/* As mgpu_fhe_generate_key, for a switching key under `secret`. `old_secret` is the one that an
 * MGPU_KEY_NEW_SECRET switches from. A Galois key may have one, and then changes the secret as it
 * rotates; else it is NULL. If `words` is NULL, this only sets `word_count` to the key's size. */
MGPU_API mgpu_status mgpu_fhe_generate_switching_key(const mgpu_fhe* fhe,
                                                     const mgpu_fhe_key* secret,
                                                     const mgpu_fhe_key* old_secret,
                                                     mgpu_random* random, mgpu_stream* stream,
                                                     uint64_t* words, uint64_t* word_count,
                                                     uint32_t kind, const mgpu_key_config* config);

/* For a secret key, this waits for the context and wipes the devices' copies. */
MGPU_API void mgpu_fhe_key_destroy(mgpu_fhe_key* key);

/* A CKKS plaintext matrix, by its diagonals, resident on every device. Immutable, and usable from
 * any thread.
 *
 * With rot_r for a rotation of the slots left by r, which is X -> X^(5^r mod 2N), the matrix takes
 * c to the sum of rot_j(m_d * rot_i(c)) over its diagonals m_d. Index d has the baby step i = d mod
 * baby_modulus and the giant step j = d - i. So m_d is the matrix's diagonal d, rotated right by j,
 * which is how Lattigo stores it. */
typedef struct mgpu_fhe_matrix mgpu_fhe_matrix;

typedef struct mgpu_fhe_matrix_config {
  uint32_t struct_size;
  uint32_t flags;         /* MGPU_RNS_MONTGOMERY if the words are times 2^64, as Lattigo's are */
  uint32_t limb_count;    /* the highest level that it serves; 0 means the top */
  uint32_t special_count; /* that of the keys it will be used with; 0 means the scheme's */
  uint32_t baby_modulus;  /* Lattigo's N1; 0 means that all steps are baby steps */
  uint32_t diagonal_count;
  const uint32_t* diagonals; /* their indices: distinct, below N/2, in any order */
} mgpu_fhe_matrix_config;

/* Blocking. Checks the words, [diagonal][limb_count + special_count][N] in NTT form in host memory,
 * and broadcasts them. If all diagonals repeat after fewer than N/2 slots, one period is kept. */
MGPU_API mgpu_status mgpu_fhe_matrix_create(const mgpu_fhe* fhe, const uint64_t* words,
                                            uint64_t word_count,
                                            const mgpu_fhe_matrix_config* config,
                                            mgpu_fhe_matrix** matrix);
MGPU_API void mgpu_fhe_matrix_destroy(mgpu_fhe_matrix* matrix);

/* Packed ciphertexts or plaintexts, in host memory or on the devices: set `host` or `parts`.
 *
 * Device g works on the next counts[g] items. The batches of a call that give `counts` agree; if
 * none does, the division is mgpu_distribute_work's default. */
typedef struct mgpu_fhe_batch {
  uint32_t struct_size;
  uint32_t polynomials; /* in each item; 0 means 2 for a ciphertext, and 1 for a plaintext */
  uint32_t limb_count;  /* L; 0 means all primes that are not special, or 1 for a BFV plaintext */
  uint32_t reserved;
  uint64_t count; /* of items */
  uint64_t* host;
  uint64_t* const* parts; /* each device's items, aligned to 16 bytes; ignored where it has none */
  const uint64_t* counts; /* one for each device of the context, or NULL */
  /* CKKS: the limbs that each polynomial has in memory, if more than L. The call leaves the others
   * alone, so operands of different levels need no copy. 0 means L, as an output on the host must.
   */
  uint64_t stored_limb_count;
} mgpu_fhe_batch;

/* The functions below take a stream for each device of the context; NULL, for the array or an
 * entry, means the context's own. They are blocking if any batch is on the host, else enqueuing.
 * They work through a batch a few items at a time, so their memory does not grow with it. An output
 * is exactly an input with the same stored shape, or does not overlap it. */

/* Encrypts under a public key, at the level of `out`. Refused under capture. */
MGPU_API mgpu_status mgpu_fhe_encrypt(const mgpu_fhe* fhe, const mgpu_fhe_key* key,
                                      mgpu_random* random, mgpu_stream* const* streams,
                                      const mgpu_fhe_batch* out, const mgpu_fhe_batch* plaintexts);

/* Decrypts ciphertexts of 2 or 3 polynomials with a secret key. Refused under capture. */
MGPU_API mgpu_status mgpu_fhe_decrypt(const mgpu_fhe* fhe, const mgpu_fhe_key* key,
                                      mgpu_stream* const* streams, const mgpu_fhe_batch* out,
                                      const mgpu_fhe_batch* in);

/* Flags of the products and of mgpu_fhe_linear_transform. */
enum { MGPU_FHE_RESCALE = 1 /* CKKS, with a key: also rescale, so that `out` has one limb less */ };

/* Multiplies ciphertexts of one level, item by item, and relinearizes the products. With a NULL
 * key they stay as 3 polynomials. */
MGPU_API mgpu_status mgpu_fhe_multiply(const mgpu_fhe* fhe, const mgpu_fhe_key* key,
                                       mgpu_stream* const* streams, const mgpu_fhe_batch* out,
                                       const mgpu_fhe_batch* a, const mgpu_fhe_batch* b,
                                       uint32_t flags);

/* CKKS: the same, with `addend` added to each product before it is relinearized and rescaled. That
 * has 2 or 3 polynomials, so a sum of many products needs the key only once. */
MGPU_API mgpu_status mgpu_fhe_multiply_add(const mgpu_fhe* fhe, const mgpu_fhe_key* key,
                                           mgpu_stream* const* streams, const mgpu_fhe_batch* out,
                                           const mgpu_fhe_batch* a, const mgpu_fhe_batch* b,
                                           const mgpu_fhe_batch* addend, uint32_t flags);

/* Takes ciphertexts of 3 polynomials to 2. */
MGPU_API mgpu_status mgpu_fhe_relinearize(const mgpu_fhe* fhe, const mgpu_fhe_key* key,
                                          mgpu_stream* const* streams, const mgpu_fhe_batch* out,
                                          const mgpu_fhe_batch* in);

/* Takes encryptions of m(X) to encryptions of m(X^k), where k is the Galois key's element. */
MGPU_API mgpu_status mgpu_fhe_rotate(const mgpu_fhe* fhe, const mgpu_fhe_key* key,
                                     mgpu_stream* const* streams, const mgpu_fhe_batch* out,
                                     const mgpu_fhe_batch* in);

/* Rotates each ciphertext with each of `count` Galois keys, 1 to 1024, into outs[k]. The keys have
 * the same convention, special primes and digits, and share one ModUp ("hoisting"). The bits are
 * those of mgpu_fhe_rotate, but for the default convention with digits of one prime, where only the
 * noise differs. The outputs overlap neither `in` nor each other. */
MGPU_API mgpu_status mgpu_fhe_rotate_many(const mgpu_fhe* fhe, const mgpu_fhe_key* const* keys,
                                          uint32_t count, mgpu_stream* const* streams,
                                          const mgpu_fhe_batch* const* outs,
                                          const mgpu_fhe_batch* in);

/* Takes ciphertexts from one secret to another, with an MGPU_KEY_NEW_SECRET. */
MGPU_API mgpu_status mgpu_fhe_switch_secret(const mgpu_fhe* fhe, const mgpu_fhe_key* key,
                                            mgpu_stream* const* streams, const mgpu_fhe_batch* out,
                                            const mgpu_fhe_batch* in);

/* Multiplies a matrix by each ciphertext, doubly hoisted. Among the `key_count` Galois keys there
 * is one for each of its steps but 0; those have the same convention, special primes and digits,
 * and other Galois keys are ignored. A baby step costs about a quarter of a giant one. */
MGPU_API mgpu_status mgpu_fhe_linear_transform(const mgpu_fhe* fhe, const mgpu_fhe_matrix* matrix,
                                               const mgpu_fhe_key* const* keys, uint32_t key_count,
                                               mgpu_stream* const* streams,
                                               const mgpu_fhe_batch* out, const mgpu_fhe_batch* in,
                                               uint32_t flags);

#ifdef __cplusplus
}
#endif

#endif
