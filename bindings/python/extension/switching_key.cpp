// Key switching of <mgpu/rns.h>, whole and in its steps.
#include "plan.hpp"

namespace mgpu::python {
namespace {

class SwitchingKey {
 public:
  SwitchingKey(const Plan& plan, const AnyArray& given, u32 special_count,
               std::optional<u32> digit_size, std::optional<u32> limb_count, u64 galois_element,
               const Convention& convention, bool montgomery)
      : plan_(plan),
        config_(sized<mgpu_key_config>({.flags = flag_if(montgomery, MGPU_RNS_MONTGOMERY),
                                        .convention = convention.value("convention"),
                                        .limb_count = limb_count.value_or(0),
                                        .special_count = std::max(special_count, 1U),
                                        .digit_size = digit_size.value_or(0),
                                        .galois_element = galois_element})),
        handle_(nullptr) {
    const Operand words = host_words(given);
    handle_ = import_key(words);
    if (config_.limb_count == 0) config_.limb_count = plan.moduli.size() - special();
    if (config_.digit_size == 0) config_.digit_size = special();
    words.require_flat_or({digits(config_.limb_count), 2, config_.limb_count + special(), n()});
  }

  [[nodiscard]] Array switch_key(const Array& given, const std::optional<AnyArray>& b,
                                 bool ntt_form, const Out& out) const {
    Step step(*this, given, {levels(), n()}, flag_if(ntt_form, MGPU_RNS_NTT_FORM));
    const Shape pair = {2, step.level, n()};
    return step.apply(mgpu_rns_switch_key, out, pair, step.second(b, pair));
  }

  [[nodiscard]] Array mod_up(const Array& given, bool ntt_form, const Out& out) const {
    Step step(*this, given, {levels(), n()}, flag_if(ntt_form, MGPU_RNS_NTT_FORM));
    return step.apply(mgpu_rns_mod_up, out, {digits(step.level), step.level + special(), n()});
  }

  [[nodiscard]] Array inner_product(const Array& given, const std::optional<AnyArray>& b,
                                    const Out& out, bool accumulate) const {
    Step step(*this, given, {kAnySize, levels(special()), n()},
              flag_if(accumulate, MGPU_RNS_ACCUMULATE), special());
    const u64 limbs = step.level + special();
    step.a.require_items({digits(step.level), limbs, n()});
    return step.apply(mgpu_rns_inner_product, out, {2, limbs, n()}, step.second(b, {limbs, n()}));
  }

  [[nodiscard]] Array mod_down(const Array& given, bool ntt_form, const Out& out) const {
    Step step(*this, given, {levels(special()), n()}, flag_if(ntt_form, MGPU_RNS_NTT_FORM),
              special());
    return step.apply(mgpu_rns_mod_down, out, {step.level, n()});
  }

 private:
  // A call on items of `a`, whose polynomials have `extra_limbs` beyond their level.
  struct Step : Call {
    Step(const SwitchingKey& key, nb::handle given, const std::vector<Extent>& item, u32 flags,
         u64 extra_limbs = 0)
        : Call(key.plan_.context, key.plan_.element),
          key(key),
          rank(item.size()),
          a(input("a", given)) {
      a.require_items(item);
      level = a.from_end(2) - extra_limbs;
      options = sized<mgpu_rns_options>({.flags = flags,
                                         .limb_count = static_cast<u32>(level),
                                         .a_stride = a.item_stride(rank, kVectorBytes)});
    }

    const Operand* second(const std::optional<AnyArray>& given, const Shape& item) {
      if (!given) return nullptr;
      Operand& b = input("b", *given);
      b.require_shape(a.shape(rank, item));
      options.b_stride = b.item_stride(item.size(), kVectorBytes);
      return &b;
    }

    // `b` is what second() gave, if the function takes that.
    Array apply(auto function, const Out& given, const Shape& item, auto... b) {
      Operand& out = output(given, a.shape(rank, item), (options.flags & MGPU_RNS_ACCUMULATE) != 0);
      options.out_stride = out.item_stride(item.size(), kVectorBytes);
      return run([&](mgpu_stream* stream) {
        return function(key.handle_, stream, out.words(), a.words(),
                        (b != nullptr ? b->words() : nullptr)..., a.count(rank), &options);
      });
    }

    const SwitchingKey& key;
    size_t rank;
    Operand& a;
    u64 level;
    mgpu_rns_options options;
  };

  [[nodiscard]] Owner<mgpu_rns_key> import_key(const Operand& words) const {
    return own(
        [&](auto out) {
          return mgpu_rns_key_import(plan_, words.words(), words.count(), &config_, out);
        },
        mgpu_rns_key_destroy);
  }

  [[nodiscard]] u64 n() const { return plan_.n(); }
  [[nodiscard]] u64 special() const { return config_.special_count; }
  [[nodiscard]] u64 digits(u64 level) const { return (level - 1) / config_.digit_size + 1; }
  [[nodiscard]] Extent levels(u64 extra = 0) const {
    return {1 + extra, config_.limb_count + extra};
  }

  Plan plan_;
  mgpu_key_config config_;
  Owner<mgpu_rns_key> handle_;
};

}  // namespace

void bind_switching_key(nb::module_& module) {
  const auto out = "out"_a = nb::none();
  const auto ntt_form = "ntt_form"_a = false;

  nb::class_<SwitchingKey>(module, "SwitchingKey",
                           R"(A key for hybrid switching from a secret s' to s, on every device.

A polynomial at level L is (L, N). An extended one has the K special limbs after those. Leading axes
are a batch. No `out` overlaps `a`.)")
      .def(nb::init<const Plan&, const AnyArray&, u32, std::optional<u32>, std::optional<u32>, u64,
                    const Convention&, bool>(),
           "plan"_a, "words"_a, nb::kw_only(), "special_count"_a = 1, "digit_size"_a = nb::none(),
           "limb_count"_a = nb::none(), "galois_element"_a = 0, "convention"_a = "seal",
           "montgomery"_a = false,
           R"(Checks `words`, a host array of (digits, 2, limbs, N) in NTT form.

The plan is negacyclic, and its last `special_count` primes are special. The others form digits of
`digit_size`, by default as many. A key that is cut down has only `limb_count` of them. A rotation
key has a `galois_element`. `convention` names the library that made it, whose bits it then gives.)")
      .def("switch", &SwitchingKey::switch_key, "a"_a, "b"_a = nb::none(), nb::kw_only(), ntt_form,
           out, "Pairs (..., 2, L, N) with out0 + out1 * s close to a * s', plus the pairs in `b`.")
      .def("mod_up", &SwitchingKey::mod_up, "a"_a, nb::kw_only(), ntt_form, out,
           "The digits of `a`, (..., digits, L + K, N), in NTT form.")
      .def("inner_product", &SwitchingKey::inner_product, "a"_a, "b"_a = nb::none(), nb::kw_only(),
           out, "accumulate"_a = false,
           R"(From digits to extended pairs, (..., 2, L + K, N). All are in NTT form.

The extended polynomial in `b` is added to the first of each pair.)")
      .def("mod_down", &SwitchingKey::mod_down, "a"_a, nb::kw_only(), ntt_form, out,
           "Divides extended polynomials by the product of the special primes.");
}

}  // namespace mgpu::python
