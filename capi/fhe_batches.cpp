// The calls of <mgpu/fhe.h> on batches.
#include <algorithm>
#include <map>

#include "capi/fhe_call.hpp"
#include "capi/keyswitch.hpp"

using namespace mgpu;
using namespace mgpu::capi;

namespace {

constexpr u32 kMaxRotations = 1024;

// Keys that share a ModUp must agree on it.
void require_alike(const rns::SwitchingKey& key, const rns::SwitchingKey& first) {
  const rns::Gadget& own = key.switcher().gadget();
  const rns::Gadget& other = first.switcher().gadget();
  require(own == other, "The key for Galois element ", key.galois_element(), " has ",
          convention_name(own.convention), " convention, ", own.special_count,
          " special prime(s) and digits of ", own.digit_size, ", but that for ",
          first.galois_element(), " has ", convention_name(other.convention), ", ",
          other.special_count, " and ", other.digit_size, "; the keys of one call agree in these.");
}

fhe::MatrixKeys keys_for(const mgpu_fhe& owner, const FheCall& call, const mgpu_fhe_matrix& matrix,
                         std::span<const mgpu_fhe_key* const> given) {
  std::map<u64, u64> places;
  for (u64 i = 0; i < given.size(); ++i) {
    const fhe::Key& key = key_of(owner, given[i], MGPU_KEY_GALOIS, indexed("keys", i));
    places.emplace(key.pairs().galois_element(), i);
  }
  const rns::SwitchingKey* first = nullptr;
  const auto keys_of = [&](std::span<const u32> steps, const char* kind) {
    std::vector<const rns::SwitchingKey*> keys(steps.size());
    for (u64 i = steps.front() == 0 ? 1 : 0; i < steps.size(); ++i) {
      const u64 element = fhe::rotation_element(steps[i], matrix.switcher->log_n());
      const auto place = places.find(element);
      require(place != places.end(), "The matrix has the ", kind, " step ", steps[i],
              ", but keys has none for that rotation; add the key for Galois element ", element,
              ".");
      keys[i] = &call.key(given[place->second], MGPU_KEY_GALOIS, indexed("keys", place->second));
      if (first == nullptr) first = keys[i];
      require_alike(*keys[i], *first);
    }
    return keys;
  };
  auto baby = keys_of(matrix.matrix.baby_steps(), "baby");
  auto giant = keys_of(matrix.matrix.giant_steps(), "giant");
  const rns::KeySwitcher& switcher = first != nullptr ? first->switcher() : *matrix.switcher;
  require(switcher.special_count() == matrix.switcher->special_count(), "The matrix has ",
          matrix.switcher->special_count(), " special prime(s), but its keys have ",
          switcher.special_count(), "; make both with the same special_count.");
  return {switcher, std::move(baby), std::move(giant)};
}

void multiply(const mgpu_fhe* fhe, const mgpu_fhe_key* key, mgpu_stream* const* streams,
              const mgpu_fhe_batch* out, const mgpu_fhe_batch* a, const mgpu_fhe_batch* b,
              const mgpu_fhe_batch* addend, u32 flags) {
  FheCall call(fhe, streams);
  call.take_level({a, "a"});
  const auto* own = key != nullptr ? &call.key(key, MGPU_KEY_RELINEARIZATION) : nullptr;
  require(flags != MGPU_FHE_RESCALE || (fhe->scheme->ntt_form() && key != nullptr),
          "MGPU_FHE_RESCALE is set, but it needs CKKS and a key; see mgpu_rns_rescale.");
  const bool rescale = call.rescales(flags, "a");
  std::vector<FheBatch> batches = {call.ciphertexts({a, "a"}, 2), call.ciphertexts({b, "b"}, 2)};
  batches.insert(batches.begin(),
                 call.ciphertexts({out, "out"}, key != nullptr ? 2 : 3, rescale ? 1 : 0));
  if (addend != nullptr) batches.push_back(call.pairs_or_triples({addend, "addend"}));
  fhe::multiply(call.on(batches), own, rescale, addend != nullptr ? batches.back().polynomials : 0);
}

mgpu_status switch_ciphertexts(const char* name, u32 kind, const mgpu_fhe* fhe,
                               const mgpu_fhe_key* key, mgpu_stream* const* streams,
                               const mgpu_fhe_batch* out, const mgpu_fhe_batch* in) {
  return traced(name, [&] {
    FheCall call(fhe, streams);
    call.take_level({in, "in"});
    const rns::SwitchingKey& own = call.key(key, kind);
    fhe::switch_ciphertexts(
        call.on({call.ciphertexts({out, "out"}, 2), call.ciphertexts({in, "in"}, 2)}), own);
  });
}

}  // namespace

mgpu_status mgpu_fhe_encrypt(const mgpu_fhe* fhe, const mgpu_fhe_key* key, mgpu_random* random,
                             mgpu_stream* const* streams, const mgpu_fhe_batch* out,
                             const mgpu_fhe_batch* plaintexts) {
  return traced(__func__, [&] {
    FheCall call(fhe, streams);
    const FheBatch to(out, "out");
    call.take_level(to);
    const rns::SwitchingKey& own = call.key(key, MGPU_KEY_PUBLIC);
    refuse_capture(call.streams(), "every launch would encrypt with the same randomness");
    fhe::encrypt(call.on({call.ciphertexts(to, 2), call.plaintexts({plaintexts, "plaintexts"})}),
                 own, generator_for(*fhe, random));
  });
}

mgpu_status mgpu_fhe_decrypt(const mgpu_fhe* fhe, const mgpu_fhe_key* key,
                             mgpu_stream* const* streams, const mgpu_fhe_batch* out,
                             const mgpu_fhe_batch* in) {
  return traced(__func__, [&] {
    FheCall call(fhe, streams);
    const FheBatch from(in, "in");
    const fhe::Key& own = key_of(*fhe, key, MGPU_KEY_SECRET);
    refuse_capture(call.streams(), "a graph that decrypts would outlive the wiping of its key");
    call.take_level(from);
    const FheBatch ciphertexts = call.pairs_or_triples(from);
    fhe::decrypt(call.on({call.plaintexts({out, "out"}), ciphertexts}), own,
                 ciphertexts.polynomials);
  });
}

mgpu_status mgpu_fhe_multiply(const mgpu_fhe* fhe, const mgpu_fhe_key* key,
                              mgpu_stream* const* streams, const mgpu_fhe_batch* out,
                              const mgpu_fhe_batch* a, const mgpu_fhe_batch* b, uint32_t flags) {
  return traced(__func__, [&] { multiply(fhe, key, streams, out, a, b, nullptr, flags); });
}

mgpu_status mgpu_fhe_multiply_add(const mgpu_fhe* fhe, const mgpu_fhe_key* key,
                                  mgpu_stream* const* streams, const mgpu_fhe_batch* out,
                                  const mgpu_fhe_batch* a, const mgpu_fhe_batch* b,
                                  const mgpu_fhe_batch* addend, uint32_t flags) {
  return traced(__func__, [&] {
    require(checked(fhe, "fhe").scheme->ntt_form(),
            "The scheme is BFV, but mgpu_fhe_multiply_add is for CKKS; see mgpu_rns_add.");
    multiply(fhe, key, streams, out, a, b, &deref(addend, "addend"), flags);
  });
}

mgpu_status mgpu_fhe_relinearize(const mgpu_fhe* fhe, const mgpu_fhe_key* key,
                                 mgpu_stream* const* streams, const mgpu_fhe_batch* out,
                                 const mgpu_fhe_batch* in) {
  return traced(__func__, [&] {
    FheCall call(fhe, streams);
    call.take_level({in, "in"});
    const rns::SwitchingKey& own = call.key(key, MGPU_KEY_RELINEARIZATION);
    fhe::relinearize(call.on({call.ciphertexts({out, "out"}, 2), call.ciphertexts({in, "in"}, 3)}),
                     own);
  });
}

mgpu_status mgpu_fhe_rotate(const mgpu_fhe* fhe, const mgpu_fhe_key* key,
                            mgpu_stream* const* streams, const mgpu_fhe_batch* out,
                            const mgpu_fhe_batch* in) {
  return switch_ciphertexts(__func__, MGPU_KEY_GALOIS, fhe, key, streams, out, in);
}

mgpu_status mgpu_fhe_switch_secret(const mgpu_fhe* fhe, const mgpu_fhe_key* key,
                                   mgpu_stream* const* streams, const mgpu_fhe_batch* out,
                                   const mgpu_fhe_batch* in) {
  return switch_ciphertexts(__func__, MGPU_KEY_NEW_SECRET, fhe, key, streams, out, in);
}

mgpu_status mgpu_fhe_rotate_many(const mgpu_fhe* fhe, const mgpu_fhe_key* const* keys,
                                 uint32_t count, mgpu_stream* const* streams,
                                 const mgpu_fhe_batch* const* outs, const mgpu_fhe_batch* in) {
  return traced(__func__, [&] {
    FheCall call(fhe, streams);
    require(count >= 1 && count <= kMaxRotations, "count is ", count, ", but must be 1 to ",
            kMaxRotations, ".");
    deref(keys, "keys");
    deref(outs, "outs");
    call.take_level({in, "in"});
    std::vector<const rns::SwitchingKey*> own;
    std::vector<FheBatch> batches;
    for (u32 k = 0; k < count; ++k) {
      own.push_back(&call.key(keys[k], MGPU_KEY_GALOIS, indexed("keys", k)));
      require_alike(*own.back(), *own.front());
      batches.push_back(call.ciphertexts({outs[k], indexed("outs", k)}, 2));
    }
    batches.push_back(call.ciphertexts({in, "in"}, 2));
    fhe::rotate_many(call.on(batches, count, true), own);
  });
}

mgpu_status mgpu_fhe_linear_transform(const mgpu_fhe* fhe, const mgpu_fhe_matrix* matrix,
                                      const mgpu_fhe_key* const* keys, uint32_t key_count,
                                      mgpu_stream* const* streams, const mgpu_fhe_batch* out,
                                      const mgpu_fhe_batch* in, uint32_t flags) {
  return traced(__func__, [&] {
    FheCall call(fhe, streams);
    require(
        checked(matrix, "matrix").scheme == fhe->scheme,
        "matrix was made for another mgpu_fhe; create it from the one that this call is given.");
    require_serves(matrix->matrix.level(), call.take_level({in, "in"}), "matrix");
    const bool rescale = call.rescales(flags, "in");
    if (key_count != 0) deref(keys, "keys");
    const fhe::MatrixKeys own = keys_for(*fhe, call, *matrix, {keys, key_count});
    fhe::linear_transform(call.on({call.ciphertexts({out, "out"}, 2, rescale ? 1 : 0),
                                   call.ciphertexts({in, "in"}, 2)}),
                          matrix->matrix, own, rescale);
  });
}
