#include "rns/keyswitch/key.hpp"

#include "rns/keyswitch/keyswitch.hpp"

namespace mgpu::rns {

SwitchingKey::SwitchingKey(std::shared_ptr<const KeySwitcher> switcher, const KeyFormat& format,
                           const u64* words)
    : switcher_(std::move(switcher)),
      level_(format.level),
      galois_element_(std::max<u32>(format.galois_element, 1)) {
  const Basis& basis = *switcher_;
  const u64 size = basis.extended_words(level_);
  const auto fill = [&](Stream& stream, u64* key) {
    if (galois_element_ == 1 || format.gadget.convention != MGPU_CONVENTION_DEFAULT) {
      stream.copy(key, words, format.polynomials * size * sizeof(u64));
    } else {
      const Scratch given(stream, size * sizeof(u64));
      for (u64 i = 0; i < format.polynomials; ++i) {
        stream.copy(given.data(), words + i * size, given.bytes());
        automorphism<u64>({basis.plan(), stream, basis.extended(level_), 1}, {key + i * size},
                          {given.as<u64>()}, inverse_element() % basis.words(2), true);
      }
    }
    scale_key(basis, stream, format, key, !format.montgomery, true);
  };
  words_ = Resident(*basis.plan().context(), format.polynomials * size, fill);
}

StoredPolys SwitchingKey::on(const Stream& stream) const {
  return {words_.on(stream), level_, switcher_->log_n()};
}

void scale_key(const Basis& basis, Stream& stream, const KeyFormat& format, u64* key, bool to_form,
               bool divides) {
  const u32 level = format.level;
  std::vector<u64> scalars;
  for (const u32 prime : basis.extended(level)) {
    const u64 factor = divides ? basis.over_special()[prime] : 1;
    scalars.push_back(to_form ? Field(basis.moduli()[prime]).to_form(factor) : factor);
  }
  const Polys polys = {key, basis.extended_words(level)};
  pointwise<u64>({basis.plan(), stream, basis.extended(level), format.polynomials},
                 {.out = polys, .a = polys, .multiplier = Multiplier::kScalar, .scalars = scalars});
}

}  // namespace mgpu::rns
