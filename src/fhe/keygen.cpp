// Key generation. Each pair of a key takes a serial number of the generator, as does a secret.
#include <algorithm>

#include "fhe/scheme.hpp"

namespace mgpu::fhe {
namespace {

class KeyMaker {
 public:
  KeyMaker(const rns::Basis& basis, const rns::KeyFormat& format, Random& random, Stream& stream)
      : basis_(basis),
        format_(format),
        random_(random),
        stream_(stream),
        size_(basis.extended_words(format.level)),
        key_(stream, format.polynomials * size_ * sizeof(u64), Wipe::kYes),
        spares_(stream, kSpares * size_ * sizeof(u64), Wipe::kYes) {}

  void make_secret() { sample_small(rns::Purpose::kTernary, random_.take_serials(1), 1); }

  void make_public(const Key& secret) { encrypt_zeros(gather(secret, kNew)); }

  void make_switching(u32 kind, const Key& secret, const Key* old_secret) {
    const u64 element = format_.galois_element;
    Polys from = gather(old_secret != nullptr ? *old_secret : secret, kOld);
    Polys to = gather(secret, kNew);
    if (kind == MGPU_KEY_RELINEARIZATION) {
      rns::pointwise<u64>(
          all_limbs(1),
          {.out = from, .a = to, .multiplier = rns::Multiplier::kPlain, .factor = to});
    } else if (kind == MGPU_KEY_GALOIS) {
      const bool permutes_first = format_.gadget.convention == MGPU_CONVENTION_DEFAULT;
      Polys& moved = permutes_first ? from : to;
      rns::automorphism<u64>(all_limbs(1), spare(kMoved), moved,
                             permutes_first ? element : invert_odd(element) % basis_.words(2),
                             true);
      moved = spare(kMoved);
    }
    encrypt_zeros(to);
    add_old_secret(from);
  }

  void download(u64* words) const {
    if (format_.montgomery) rns::scale_key(basis_, stream_, format_, key_.as<u64>(), true, false);
    stream_.copy(words, key_.data(), format_.polynomials * size_ * sizeof(u64));
    stream_.drain();
  }

 private:
  enum Spare { kNew, kOld, kMoved, kSmall, kSpares };

  [[nodiscard]] Polys spare(Spare which) const { return {spares_.as<u64>() + which * size_, 0}; }
  [[nodiscard]] Polys pairs() const { return {key_.as<u64>(), 2 * size_}; }
  [[nodiscard]] ntt::Batch all_limbs(u64 count) const {
    return {basis_.plan(), stream_, basis_.extended(format_.level), count};
  }

  // The limbs of a secret that the key has.
  Polys gather(const Key& secret, Spare which) const {
    const u64* all = secret.secret_on(stream_).data;
    const u64 ordinary = basis_.words(format_.level);
    stream_.copy(spare(which).data, all, ordinary * sizeof(u64));
    if (ordinary != size_) {
      stream_.copy(spare(which).data + ordinary, all + basis_.words(basis_.top_level()),
                   (size_ - ordinary) * sizeof(u64));
    }
    return spare(which);
  }

  // Pairs (-(a * s + e), a).
  void encrypt_zeros(ConstPolys s) {
    const u32 count = format_.polynomials / 2;
    const u64 first_serial = random_.take_serials(count);
    const Polys a = pairs().skip(size_);
    sample_small(rns::Purpose::kError, first_serial, count);
    random_.sample_uniform(stream_, basis_.layout(stream_, format_.level), first_serial, count, a);
    rns::pointwise<u64>(all_limbs(count), {.out = pairs(),
                                           .a = a,
                                           .multiplier = rns::Multiplier::kPlain,
                                           .factor = s,
                                           .combination = rns::Combination::kAdd,
                                           .term = pairs()});
    rns::pointwise<u64>(all_limbs(count),
                        {.out = pairs(), .a = pairs(), .combination = rns::Combination::kNegate});
  }

  // Times P, under the primes of each pair's digit.
  void add_old_secret(ConstPolys old) const {
    const u32 level = format_.level;
    std::vector<u64> special_product;
    for (const u64 q : basis_.moduli())
      special_product.push_back(rns::product_mod(basis_.special(), q));
    for (u32 digit = 0; digit < basis_.digits(level); ++digit) {
      const u32 begin = digit * basis_.digit_size();
      const u32 limbs = std::min(basis_.digit_size(), level - begin);
      const Polys out = pairs().from(digit).skip(basis_.words(begin));
      rns::pointwise<u64>({basis_.plan(), stream_, basis_.ordinary(level).subspan(begin, limbs), 1},
                          {.out = out,
                           .a = old.skip(basis_.words(begin)),
                           .multiplier = rns::Multiplier::kScalar,
                           .scalars = rns::Words(special_product).subspan(begin),
                           .combination = rns::Combination::kAdd,
                           .term = out});
    }
  }

  // Into the first polynomial of each pair. There are no more pairs than limbs, so a spare has
  // room.
  void sample_small(rns::Purpose purpose, u64 first_serial, u32 count) {
    const PolysOf<rns::Small> small = {reinterpret_cast<rns::Small*>(spare(kSmall).data),
                                       basis_.words(1)};
    random_.sample(stream_, purpose, basis_.log_n(), first_serial, count, small);
    small_to_ntt_form(basis_, stream_, count, format_.level, pairs(), small);
  }

  const rns::Basis& basis_;
  const rns::KeyFormat& format_;
  Random& random_;
  Stream& stream_;
  u64 size_;  // of a polynomial, in words
  Scratch key_;
  Scratch spares_;
};

}  // namespace

void generate_key(const Scheme& scheme, Random& random, Stream& stream, u64* words,
                  const KeyRequest& request) {
  const auto& [kind, format, secret, old_secret] = request;
  {
    KeyMaker maker(*scheme.switcher(format.gadget), format, random, stream);
    if (kind == MGPU_KEY_SECRET) {
      maker.make_secret();
    } else if (kind == MGPU_KEY_PUBLIC) {
      maker.make_public(*secret);
    } else {
      maker.make_switching(kind, *secret, old_secret);
    }
    maker.download(words);
  }
  stream.synchronize();
}

}  // namespace mgpu::fhe
