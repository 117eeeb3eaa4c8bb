// What <mgpu/fhe.h> keeps on the devices: keys and matrices.
#include <set>

#include "capi/fhe.hpp"
#include "capi/keyswitch.hpp"
#include "capi/structs.hpp"

using namespace mgpu;
using namespace mgpu::capi;

struct mgpu_fhe_key {
  std::shared_ptr<Context> context;
  std::shared_ptr<const fhe::Scheme> scheme;
  u32 kind;
  fhe::Key key;
};

namespace {

const char* key_name(u32 kind) {
  constexpr std::array kNames = {"secret", "public", "relinearization", "Galois", "new-secret"};
  require(kind >= MGPU_KEY_SECRET && kind <= MGPU_KEY_NEW_SECRET, "kind is ", kind,
          ", but must be an MGPU_KEY_*.");
  return kNames[kind - MGPU_KEY_SECRET];
}

// The scheme's, with these counts where they are not 0.
rns::Gadget gadget_of(const fhe::Scheme& scheme, u32 special_count, u32 digit_size) {
  rns::Gadget gadget = scheme.basis().gadget();
  require(special_count <= gadget.special_count, "special_count is ", special_count,
          ", but the scheme has only ", gadget.special_count, " special prime(s).");
  if (special_count != 0 && special_count != gadget.special_count)
    gadget.special_count = gadget.digit_size = special_count;
  gadget.digit_size = std::min(digit_size != 0 ? digit_size : gadget.digit_size, gadget.top_level);
  return gadget;
}

void require_special(const fhe::Scheme& scheme, const char* what) {
  require(scheme.basis().special_count() != 0, "The scheme has a single prime, but ", what,
          " needs a special one too; add a prime to the plan.");
}

rns::KeyFormat format_of(const fhe::Scheme& scheme, u32 kind, const mgpu_key_config& config) {
  const char* name = key_name(kind);
  if (kind == MGPU_KEY_GALOIS) {
    require_galois_element(config.galois_element, scheme.basis().log_n());
  } else {
    require(config.galois_element == 0, "galois_element is ", config.galois_element, ", but a ",
            name, " key has none; pass 0.");
  }
  if (kind > MGPU_KEY_PUBLIC) require_special(scheme, "key switching");
  rns::KeyFormat format =
      checked_format(scheme.basis().plan().domain(),
                     gadget_of(scheme, config.special_count, config.digit_size), config);
  require(kind != MGPU_KEY_SECRET || format.limbs() == scheme.basis().moduli().size(),
          "config leaves a secret key ", format.limbs(), " limb(s), but it has all ",
          scheme.basis().moduli().size(), "; leave limb_count and special_count 0.");
  if (kind <= MGPU_KEY_PUBLIC) format.polynomials = kind == MGPU_KEY_SECRET ? 1 : 2;
  return format;
}

const fhe::Key* secret_if(bool wanted, const mgpu_fhe& owner, const mgpu_fhe_key* key,
                          const char* name, u32 kind) {
  require((key != nullptr) == wanted, name, " is ", wanted ? "NULL" : "given", ", but must be ",
          wanted ? "given" : "NULL", " for a ", key_name(kind), " key.");
  return wanted ? &key_of(owner, key, MGPU_KEY_SECRET, name) : nullptr;
}

void generate(const mgpu_fhe& owner, const mgpu_fhe_key* secret, const mgpu_fhe_key* old_secret,
              mgpu_random* random, mgpu_stream* stream, u64* words, u64 word_count, u32 kind,
              const rns::KeyFormat& format) {
  fhe::Random& generator = generator_for(owner, random);
  Stream* queue = &stream_of(*owner.context, stream);
  check_key_size(owner.scheme->basis().plan().domain(), format, words, word_count);
  const fhe::KeyRequest request = {
      kind, format, secret_if(kind != MGPU_KEY_SECRET, owner, secret, "secret", kind),
      secret_if(kind == MGPU_KEY_NEW_SECRET || (kind == MGPU_KEY_GALOIS && old_secret != nullptr),
                owner, old_secret, "old_secret", kind)};
  refuse_capture({&queue, 1}, "every launch would generate a key from the same randomness");
  fhe::generate_key(*owner.scheme, generator, *queue, words, request);
}

std::span<const u32> checked_diagonals(const mgpu_fhe_matrix_config& config, u32 log_n) {
  const u64 slots = pow2(log_n) / 2;
  require(config.diagonal_count >= 1 && config.diagonal_count <= slots, "diagonal_count is ",
          config.diagonal_count, ", but must be 1 to N/2, ", slots, ".");
  const std::span indexes(&deref(config.diagonals, "config->diagonals"), config.diagonal_count);
  std::set<u32> seen;
  for (const u32 index : indexes) {
    require(index < slots, "diagonals has ", index, ", but each must be below N/2, ", slots,
            "; diagonal -d is N/2 - d.");
    require(seen.insert(index).second, "diagonals has ", index, " twice; add the two up.");
  }
  return indexes;
}

}  // namespace

const fhe::Key& capi::key_of(const mgpu_fhe& owner, const mgpu_fhe_key* key, u32 kind,
                             std::string_view name) {
  const std::string text(name);
  require(checked(key, text.c_str()).scheme == owner.scheme, name,
          " was made for another mgpu_fhe; create it from the one that this call is given.");
  require(key->kind == kind, name, " is a ", key_name(key->kind), " key, but this call needs a ",
          key_name(kind), " key.");
  return key->key;
}

mgpu_status mgpu_fhe_key_size(const mgpu_fhe* fhe, uint64_t* word_count, uint32_t kind) {
  return guarded([&] {
    const fhe::Scheme& scheme = *checked(fhe, "fhe").scheme;
    const rns::KeyFormat format =
        format_of(scheme, kind, {.galois_element = kind == MGPU_KEY_GALOIS ? 1U : 0U});
    deref(word_count, "word_count") = format.words(scheme.basis().log_n());
  });
}

mgpu_status mgpu_fhe_generate_key(const mgpu_fhe* fhe, const mgpu_fhe_key* secret,
                                  mgpu_random* random, mgpu_stream* stream, uint64_t* words,
                                  uint64_t word_count, uint32_t kind, uint64_t galois_element) {
  return traced(__func__, [&] {
    const mgpu_fhe& own = checked(fhe, "fhe");
    require(kind != MGPU_KEY_NEW_SECRET,
            "kind is MGPU_KEY_NEW_SECRET, which needs two secrets; call "
            "mgpu_fhe_generate_switching_key.");
    generate(own, secret, nullptr, random, stream, words, word_count, kind,
             format_of(*own.scheme, kind, {.galois_element = galois_element}));
  });
}

mgpu_status mgpu_fhe_generate_switching_key(const mgpu_fhe* fhe, const mgpu_fhe_key* secret,
                                            const mgpu_fhe_key* old_secret, mgpu_random* random,
                                            mgpu_stream* stream, uint64_t* words,
                                            uint64_t* word_count, uint32_t kind,
                                            const mgpu_key_config* config) {
  return traced(__func__, [&] {
    const mgpu_fhe& own = checked(fhe, "fhe");
    u64& size = deref(word_count, "word_count");
    require(kind > MGPU_KEY_PUBLIC, "kind is ", kind, ", but a ", key_name(kind),
            " key is no switching key; call mgpu_fhe_generate_key.");
    const rns::KeyFormat format =
        format_of(*own.scheme, kind, read_optional_struct(config, "config"));
    if (words == nullptr) {
      size = format.words(own.scheme->basis().log_n());
    } else {
      generate(own, secret, old_secret, random, stream, words, size, kind, format);
    }
  });
}

mgpu_status mgpu_fhe_key_import(const mgpu_fhe* fhe, const uint64_t* words, uint64_t word_count,
                                uint32_t kind, const mgpu_key_config* config, mgpu_fhe_key** key) {
  return traced(__func__, [&] {
    const mgpu_fhe& own = checked(fhe, "fhe");
    mgpu_fhe_key*& result = deref(key, "key");
    const rns::KeyFormat format =
        format_of(*own.scheme, kind, read_optional_struct(config, "config"));
    check_key(own.scheme->basis().plan().domain(), format, words, word_count);
    result = new mgpu_fhe_key{own.context, own.scheme, kind, {*own.scheme, words, kind, format}};
  });
}

mgpu_status mgpu_fhe_key_create(const mgpu_fhe* fhe, const uint64_t* words, uint64_t word_count,
                                uint32_t kind, uint64_t galois_element, mgpu_fhe_key** key) {
  const mgpu_key_config config = {.struct_size = sizeof config, .galois_element = galois_element};
  return mgpu_fhe_key_import(fhe, words, word_count, kind, &config, key);
}

void mgpu_fhe_key_destroy(mgpu_fhe_key* key) { destroy(key); }

mgpu_status mgpu_fhe_matrix_create(const mgpu_fhe* fhe, const uint64_t* words, uint64_t word_count,
                                   const mgpu_fhe_matrix_config* config, mgpu_fhe_matrix** matrix) {
  return traced(__func__, [&] {
    const mgpu_fhe& own = checked(fhe, "fhe");
    mgpu_fhe_matrix*& result = deref(matrix, "matrix");
    const mgpu_fhe_matrix_config given = read_struct(config, "config");
    const fhe::Scheme& scheme = *own.scheme;
    require(scheme.ntt_form(), "The scheme is BFV, but a matrix is for CKKS.");
    require_special(scheme, "a matrix");
    const Domain& domain = scheme.basis().plan().domain();
    rns::KeyFormat format = checked_format(domain, gadget_of(scheme, given.special_count, 0),
                                           {.flags = given.flags, .limb_count = given.limb_count});
    const std::span<const u32> indexes = checked_diagonals(given, domain.log_n);
    format.polynomials = indexes.size();
    check_key(domain, format, words, word_count, "matrix");
    const auto switcher = scheme.switcher(format.gadget);
    result = new mgpu_fhe_matrix{
        own.context,
        own.scheme,
        switcher,
        {*switcher, format.level, indexes, given.baby_modulus, words, format.montgomery}};
  });
}

void mgpu_fhe_matrix_destroy(mgpu_fhe_matrix* matrix) { destroy(matrix); }
