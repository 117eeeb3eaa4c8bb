// <mgpu/fhe.h>: BFV and CKKS on batches.
#include "plan.hpp"

namespace mgpu::python {
namespace {

using Scheme = Choice<"'bfv', 'ckks'", MGPU_SCHEME_BFV>;
using KeyKind =
    Choice<"'secret', 'public', 'relinearization', 'galois', 'new_secret'", MGPU_KEY_SECRET>;
using KeyWords = nb::ndarray<nb::numpy, u64>;
using Count = std::optional<u32>;

constexpr size_t kSeedBytes = 32;
constexpr size_t kCiphertextRank = 3;

struct FheKey : Owner<mgpu_fhe_key> {};
struct FheMatrix : Owner<mgpu_fhe_matrix> {};

const mgpu_fhe_key* handle_or_null(const FheKey* key) { return key ? key->get() : nullptr; }

std::vector<const mgpu_fhe_key*> handles_of(const std::vector<FheKey>& keys) {
  return {keys.begin(), keys.end()};
}

struct Fhe : Owner<mgpu_fhe> {
  Fhe(const Plan& plan, const mgpu_fhe_config& config, const std::optional<nb::bytes>& seed)
      : Owner(own([&](auto out) { return mgpu_fhe_create(plan, &config, out); }, mgpu_fhe_destroy)),
        plan(plan),
        is_bfv(config.scheme == MGPU_SCHEME_BFV),
        special_count(std::max(config.special_count, plan.moduli.size() > 1 ? 1U : 0U)) {
    if (!seed) return;
    require(seed->size() == kSeedBytes, "seed has ", seed->size(), " bytes, but must have ",
            kSeedBytes, ".");
    const auto* bytes = static_cast<const uint8_t*>(seed->data());
    seeded = own([&](auto out) { return mgpu_random_create(plan.context, bytes, out); },
                 mgpu_random_destroy);
  }

  [[nodiscard]] u64 top_level() const { return plan.moduli.size() - special_count; }
  [[nodiscard]] mgpu_random* random() const { return seeded ? seeded->get() : nullptr; }

  Plan plan;
  bool is_bfv;
  u32 special_count;
  std::optional<Owner<mgpu_random>> seeded;
};

void create_fhe(Fhe* fhe, const Plan& plan, const Scheme& scheme, u64 plain_modulus,
                Count special_count, Count digit_size, bool insecure,
                const std::optional<nb::bytes>& seed) {
  new (fhe) Fhe(plan,
                sized<mgpu_fhe_config>({.scheme = scheme.value("scheme"),
                                        .flags = flag_if(insecure, MGPU_FHE_INSECURE),
                                        .special_count = special_count.value_or(0),
                                        .digit_size = digit_size.value_or(0),
                                        .plain_modulus = plain_modulus}),
                seed);
}

mgpu_key_config key_config(u64 galois_element, Count limb_count, Count special_count,
                           Count digit_size, const Convention& convention, bool montgomery) {
  return sized<mgpu_key_config>({.flags = flag_if(montgomery, MGPU_RNS_MONTGOMERY),
                                 .convention = convention.value("convention"),
                                 .limb_count = limb_count.value_or(0),
                                 .special_count = special_count.value_or(0),
                                 .digit_size = digit_size.value_or(0),
                                 .galois_element = galois_element});
}

// Of an extended polynomial. Counts of 0 stand for the scheme's.
u64 limbs_of(const Fhe& fhe, u32 limb_count, u32 special_count) {
  return (limb_count != 0 ? limb_count : fhe.top_level()) +
         (special_count != 0 ? special_count : fhe.special_count);
}

Shape key_shape(const Fhe& fhe, u32 kind, const mgpu_key_config& config, u64 words) {
  const u64 limbs = limbs_of(fhe, config.limb_count, config.special_count);
  Shape shape = {limbs, fhe.plan.n()};
  if (kind != MGPU_KEY_SECRET) shape.insert(shape.begin(), 2);
  if (kind > MGPU_KEY_PUBLIC) shape.insert(shape.begin(), words / (2 * limbs * fhe.plan.n()));
  return shape;
}

KeyWords generate_key(const Fhe& fhe, const KeyKind& given_kind, const FheKey* given_secret,
                      const FheKey* old_secret, u64 galois_element, Count limb_count,
                      Count special_count, Count digit_size, const Convention& convention,
                      bool montgomery) {
  const u32 kind = given_kind.value("kind");
  const mgpu_key_config config =
      key_config(galois_element, limb_count, special_count, digit_size, convention, montgomery);
  const bool switching = kind > MGPU_KEY_PUBLIC;
  require(switching || !(old_secret || limb_count || special_count || digit_size || montgomery),
          "A ", given_kind.c_str(), " key is generated with none of a switching key's options.");
  const mgpu_fhe_key* secret = handle_or_null(given_secret);
  const Stream stream(fhe.plan.context, 0);
  u64 count = 0;
  // Without words, it only counts them.
  const auto generate = [&](u64* words) {
    if (switching) {
      return mgpu_fhe_generate_switching_key(fhe, secret, handle_or_null(old_secret), fhe.random(),
                                             stream, words, &count, kind, &config);
    }
    if (words == nullptr) return mgpu_fhe_key_size(fhe, &count, kind);
    return mgpu_fhe_generate_key(fhe, secret, fhe.random(), stream, words, count, kind,
                                 galois_element);
  };
  ensure(generate(nullptr));

  const Shape shape = key_shape(fhe, kind, config, count);
  const auto words = nb::cast<KeyWords>(nb::module_::import_("numpy").attr("empty")(shape, "u8"));
  require(words.size() == count, "The key has ", count, " words, which is not its shape's size.");
  ensure(unlocked([&] { return generate(words.data()); }));
  return words;
}

FheKey load_key(const Fhe& fhe, const KeyKind& given_kind, const AnyArray& given,
                u64 galois_element, Count limb_count, Count special_count, Count digit_size,
                const Convention& convention, bool montgomery) {
  const u32 kind = given_kind.value("kind");
  const mgpu_key_config config =
      key_config(galois_element, limb_count, special_count, digit_size, convention, montgomery);
  const Operand words = host_words(given);
  FheKey key = {own(
      [&](auto out) {
        return mgpu_fhe_key_import(fhe, words.words(), words.count(), kind, &config, out);
      },
      mgpu_fhe_key_destroy)};
  // The library has checked the options, on which the shape depends.
  words.require_flat_or(key_shape(fhe, kind, config, words.count()));
  return key;
}

FheMatrix load_matrix(const Fhe& fhe, const std::vector<int64_t>& indexes, const AnyArray& given,
                      u32 baby_modulus, Count limb_count, Count special_count, bool montgomery) {
  const Operand words = host_words(given);
  words.require_flat_or({indexes.size(),
                         limbs_of(fhe, limb_count.value_or(0), special_count.value_or(0)),
                         fhe.plan.n()});
  // Negative indexes count from the end.
  const auto slots = static_cast<int64_t>(fhe.plan.n() / 2);
  std::vector<u32> diagonals;
  for (const int64_t index : indexes) {
    require(-slots < index && index < slots, "diagonals has ", index, ", but there are ", slots,
            " slots.");
    diagonals.push_back(index < 0 ? index + slots : index);
  }
  const auto config =
      sized<mgpu_fhe_matrix_config>({.flags = flag_if(montgomery, MGPU_RNS_MONTGOMERY),
                                     .limb_count = limb_count.value_or(0),
                                     .special_count = special_count.value_or(0),
                                     .baby_modulus = baby_modulus,
                                     .diagonal_count = static_cast<u32>(diagonals.size()),
                                     .diagonals = diagonals.data()});
  return {own(
      [&](auto out) {
        return mgpu_fhe_matrix_create(fhe, words.words(), words.count(), &config, out);
      },
      mgpu_fhe_matrix_destroy)};
}

// Arrays as the C interface's batches: spread from the host, or all on the device of `stream`.
class Batches {
 public:
  Batches(mgpu_stream* stream, size_t devices, bool spread)
      : device_(mgpu_stream_device(stream)), spread_(spread), streams_(devices) {
    streams_[device_] = stream;
  }

  [[nodiscard]] mgpu_stream* const* streams() const { return streams_.data(); }

  const mgpu_fhe_batch* operator()(const Operand& items, size_t rank = kCiphertextRank) {
    const auto size = [&](size_t place) -> u32 {
      return place <= rank ? items.from_end(place) : 1;
    };
    auto& [batch, parts, counts] = held_.emplace_back();
    batch = sized<mgpu_fhe_batch>(
        {.polynomials = size(3), .limb_count = size(2), .count = items.count(rank)});
    if (spread_) {
      batch.host = items.words();
      return &batch;
    }
    parts.resize(streams_.size());
    counts.resize(streams_.size());
    parts[device_] = items.words();
    counts[device_] = batch.count;
    batch.parts = parts.data();
    batch.counts = counts.data();
    return &batch;
  }

 private:
  struct Held {
    mgpu_fhe_batch batch;
    std::vector<u64*> parts;
    Words counts;
  };

  u32 device_;
  bool spread_;
  std::vector<mgpu_stream*> streams_;
  std::list<Held> held_;
};

// The library compares the batches' levels and sizes, and this their other axes.
struct FheCall : Call {
  explicit FheCall(const Fhe& fhe)
      : Call(fhe.plan.context, fhe.plan.element, Spreads::kYes), fhe(fhe), n(fhe.plan.n()) {}

  const Operand& items(const char* name, nb::handle given, const std::vector<Extent>& item) {
    Operand& operand = input(name, given);
    operand.require_items(item);
    operand.pack(kVectorBytes);
    return operand;
  }

  const Operand& ciphertexts(const char* name, nb::handle given, Extent polynomials = 2) {
    return items(name, given, {polynomials, {1, fhe.top_level()}, n});
  }

  const Operand& result(const Out& given, const Shape& shape) {
    Operand& out = output(given, shape);
    out.pack(kVectorBytes);
    return out;
  }

  // A ciphertext for each of `a`.
  const Operand& result_for(const Operand& a, const Out& given, u64 polynomials = 2,
                            bool rescale = false) {
    const u64 level = a.from_end(2);
    if (rescale && level == 1) a.refuse_shape("needs a second limb to be rescaled");
    return result(given, a.shape(kCiphertextRank, {polynomials, level - (rescale ? 1 : 0), n}));
  }

  Work with_batches(const auto& work) const {
    return [&](mgpu_stream* stream) {
      Batches batches(stream, fhe.plan.context.devices().size(), spread());
      return work(batches);
    };
  }

  const Fhe& fhe;
  u64 n;
};

Array encrypt(const Fhe& fhe, const Array& given, const FheKey& key, Count limb_count,
              const Out& given_out) {
  FheCall call(fhe);
  const Extent levels = limb_count ? Extent(*limb_count) : Extent(1, fhe.top_level());
  require(levels.least >= 1 && levels.most <= fhe.top_level(), "limb_count is ", levels.most,
          ", but must be 1 to ", fhe.top_level(), ".");
  const auto item = fhe.is_bfv ? std::vector<Extent>{call.n} : std::vector<Extent>{levels, call.n};
  const Operand& plaintexts = call.items("plaintexts", given, item);
  const u64 level = fhe.is_bfv ? levels.most : plaintexts.from_end(2);
  const Operand& out = call.result(given_out, plaintexts.shape(item.size(), {2, level, call.n}));
  return call.run(call.with_batches([&](Batches& batch) {
    return mgpu_fhe_encrypt(fhe, key, fhe.random(), batch.streams(), batch(out),
                            batch(plaintexts, item.size()));
  }));
}

Array decrypt(const Fhe& fhe, const Array& given, const FheKey& key, const Out& given_out) {
  FheCall call(fhe);
  const Operand& a = call.ciphertexts("a", given, {2, 3});
  const Shape item = fhe.is_bfv ? Shape{call.n} : Shape{a.from_end(2), call.n};
  const Operand& out = call.result(given_out, a.shape(kCiphertextRank, item));
  return call.run(call.with_batches([&](Batches& batch) {
    return mgpu_fhe_decrypt(fhe, key, batch.streams(), batch(out, item.size()), batch(a));
  }));
}

Array encrypted_product(const Fhe& fhe, const Array& given_a, const AnyArray& given_b,
                        const FheKey* given_key, const std::optional<AnyArray>& given_addend,
                        bool rescale, const Out& given_out) {
  FheCall call(fhe);
  const Operand& a = call.ciphertexts("a", given_a);
  const Operand& b = call.ciphertexts("b", given_b);
  b.require_shape(a.shape());
  const Operand* addend = nullptr;
  if (given_addend) {
    addend = &call.ciphertexts("addend", *given_addend, {2, 3});
    addend->require_shape(a.shape(kCiphertextRank, {addend->from_end(3), a.from_end(2), call.n}));
  }
  const mgpu_fhe_key* key = handle_or_null(given_key);
  const Operand& out = call.result_for(a, given_out, key != nullptr ? 2 : 3, rescale);
  const u32 flags = flag_if(rescale, MGPU_FHE_RESCALE);
  return call.run(call.with_batches([&](Batches& batch) {
    if (addend == nullptr)
      return mgpu_fhe_multiply(fhe, key, batch.streams(), batch(out), batch(a), batch(b), flags);
    return mgpu_fhe_multiply_add(fhe, key, batch.streams(), batch(out), batch(a), batch(b),
                                 batch(*addend), flags);
  }));
}

template <auto kFunction, u64 kPolynomials>
Array switch_with(const Fhe& fhe, const Array& given, const FheKey& key, const Out& given_out) {
  FheCall call(fhe);
  const Operand& a = call.ciphertexts("a", given, kPolynomials);
  const Operand& out = call.result_for(a, given_out);
  return call.run(call.with_batches(
      [&](Batches& batch) { return kFunction(fhe, key, batch.streams(), batch(out), batch(a)); }));
}

std::vector<Array> rotate_many(const Fhe& fhe, const Array& given, const std::vector<FheKey>& keys,
                               const std::optional<std::vector<Array>>& given_outs) {
  require(!keys.empty(), "keys is empty; give a Galois key for each rotation.");
  require(!given_outs || given_outs->size() == keys.size(), "out must have an array for each key.");
  FheCall call(fhe);
  const Operand& a = call.ciphertexts("a", given);
  std::vector<const Operand*> outs(keys.size());
  for (size_t k = 0; k < keys.size(); ++k)
    outs[k] = &call.result_for(a, given_outs ? Out((*given_outs)[k]) : Out());
  return call.run_for_all(call.with_batches([&](Batches& batch) {
    std::vector<const mgpu_fhe_batch*> batches(outs.size());
    std::ranges::transform(outs, batches.begin(), [&](const Operand* out) { return batch(*out); });
    return mgpu_fhe_rotate_many(fhe, handles_of(keys).data(), keys.size(), batch.streams(),
                                batches.data(), batch(a));
  }));
}

Array linear_transform(const Fhe& fhe, const Array& given, const FheMatrix& matrix,
                       const std::vector<FheKey>& keys, bool rescale, const Out& given_out) {
  FheCall call(fhe);
  const Operand& a = call.ciphertexts("a", given);
  const Operand& out = call.result_for(a, given_out, 2, rescale);
  return call.run(call.with_batches([&](Batches& batch) {
    return mgpu_fhe_linear_transform(fhe, matrix, handles_of(keys).data(), keys.size(),
                                     batch.streams(), batch(out), batch(a),
                                     flag_if(rescale, MGPU_FHE_RESCALE));
  }));
}

}  // namespace

void bind_fhe(nb::module_& module) {
  const auto out = "out"_a = nb::none();
  const auto rescale = "rescale"_a = false;
  const auto galois_element = "galois_element"_a = 0;
  const auto limb_count = "limb_count"_a = nb::none();
  const auto special_count = "special_count"_a = nb::none();
  const auto digit_size = "digit_size"_a = nb::none();
  const auto convention = "convention"_a = "seal";
  const auto montgomery = "montgomery"_a = false;

  const nb::class_<FheKey> key(module, "FheKey", "A key on every device, from `Fhe.load_key`.");
  const nb::class_<FheMatrix> matrix(module, "FheMatrix",
                                     "A plaintext matrix on every device, from `Fhe.load_matrix`.");

  nb::class_<Fhe>(module, "Fhe", R"(BFV or CKKS on batches of raw ciphertexts, in SEAL's layout.

This code is unaudited, and does not run in constant time. It has no encoders, and tracks no scale.

At level L, ciphertexts are (..., 2 or 3, L, N): coefficients for BFV, and in NTT form for CKKS.
Plaintexts are (..., N) for BFV, and (..., L, N) in NTT form for CKKS. `out` may be an input of the
same shape. To add ciphertexts, use `Rns`.)")
      .def("__init__", create_fhe, "plan"_a, "scheme"_a, nb::kw_only(), "plain_modulus"_a = 0,
           special_count, digit_size, "insecure"_a = false, "seed"_a = nb::none(),
           R"(The plan is negacyclic. Its last `special_count` primes are special; by default one.

The others form digits of `digit_size`, by default as many. BFV needs a `plain_modulus`. Less than
128 bits of security is refused unless `insecure` is set. Randomness is the operating system's, or
comes from `seed`: 32 secret bytes that seed nothing else.)")
      .def("generate_key", generate_key, "kind"_a, "secret"_a = nb::none(), nb::kw_only(),
           "old_secret"_a = nb::none(), galois_element, limb_count, special_count, digit_size,
           convention, montgomery,
           R"(The words of a new key, to be stored, sent or given to `load_key`.

Every kind but a secret key is made under `secret`. A new_secret key switches from `old_secret`, and
a Galois key may. The other options are those of `load_key`, for switching keys.)")
      .def("load_key", load_key, "kind"_a, "words"_a, nb::kw_only(), galois_element, limb_count,
           special_count, digit_size, convention, montgomery,
           R"(Checks a key in a host array, ours or another library's, and puts it on every device.

A Galois key needs its `galois_element`. A key may serve only levels up to `limb_count`, and have
fewer special primes or other digits than the scheme. `convention` names the library that made it,
and `montgomery` says that its words are times 2^64.)")
      .def("load_matrix", load_matrix, "diagonals"_a, "words"_a, nb::kw_only(),
           "baby_modulus"_a = 0, limb_count, special_count, montgomery,
           R"(CKKS: a matrix, by the indices of its diagonals and a host array of their plaintexts.

`words` is (diagonals, limb_count + special_count, N). Diagonal d has the baby step i = d mod
`baby_modulus`, or d if that is 0, and the giant step d - i, by which it is rotated right.)")
      .def("encrypt", encrypt, "plaintexts"_a, "key"_a, nb::kw_only(), limb_count, out,
           "Under a public key. The level is a CKKS plaintext's, or `limb_count`, or the top.")
      .def("decrypt", decrypt, "a"_a, "key"_a, nb::kw_only(), out, "With a secret key.")
      .def("multiply", encrypted_product, "a"_a, "b"_a, "key"_a = nb::none(), nb::kw_only(),
           "addend"_a = nb::none(), rescale, out,
           R"(Products, item by item, which keep 3 polynomials if there is no relinearization key.

CKKS can add `addend` to them before they are relinearized, and `rescale` them after.)")
      .def("relinearize", switch_with<mgpu_fhe_relinearize, 3>, "a"_a, "key"_a, nb::kw_only(), out,
           "From 3 polynomials to 2.")
      .def("rotate", switch_with<mgpu_fhe_rotate, 2>, "a"_a, "key"_a, nb::kw_only(), out,
           "From encryptions of m(X) to those of m(X^k), for the Galois key's element k.")
      .def("rotate_many", rotate_many, "a"_a, "keys"_a, nb::kw_only(), out,
           "The rotations of `a` by several Galois keys, which share one ModUp. Not in place.")
      .def("switch_secret", switch_with<mgpu_fhe_switch_secret, 2>, "a"_a, "key"_a, nb::kw_only(),
           out, "The same messages under another secret, with a new_secret key.")
      .def("linear_transform", linear_transform, "a"_a, "matrix"_a, "keys"_a, nb::kw_only(),
           rescale, out, R"(CKKS: the matrix times the slots of each ciphertext.

Among `keys` is the one for the Galois element 5^r mod 2N, for each step r of the matrix but 0.)");
}

}  // namespace mgpu::python
