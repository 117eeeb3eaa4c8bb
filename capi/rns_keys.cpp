// Switching keys, and the calls of <mgpu/rns.h> that use them.
#include "capi/keyswitch.hpp"
#include "capi/ntt.hpp"
#include "capi/rns_call.hpp"
#include "rns/keyswitch/keyswitch.hpp"

using namespace mgpu;
using namespace mgpu::capi;

struct mgpu_rns_key {
  std::shared_ptr<Context> context;
  rns::SwitchingKey key;
};

namespace {

struct KeyCall : RnsCall {
  KeyCall(const mgpu_rns_key* handle, mgpu_stream* stream, u64 batch, const mgpu_rns_options* given,
          u32 more_flags = 0)
      : RnsCall(handle, "key", stream, batch, given, more_flags),
        key(handle->key),
        switcher(key.switcher()),
        level(options.limb_count != 0 ? options.limb_count : key.level()),
        ntt_form(has(MGPU_RNS_NTT_FORM)) {
    require(options.limb_primes == nullptr,
            "limb_primes is given, but key switching uses the plan's first primes; leave it NULL.");
    refuse_montgomery("key switching");
    checked_level(switcher.top_level(), level, "options");
    require_serves(key.level(), level, "key");
  }

  // Sizes are in words, and `b` may be null.
  [[nodiscard]] RnsOperands vectors(u64* out, u64 out_size, const u64* a, u64 a_size,
                                    const u64* b = nullptr, u64 b_size = 0) const {
    RnsOperands data = operands(sizeof(u64), out, out_size, a, a_size);
    data.out.require_apart(data.a);
    if (b != nullptr) data.b = second("b", sizeof(u64), b, b_size);
    for (const Runs* runs : {&data.out, &data.a, &data.b}) runs->require_vectors();
    return data;
  }

  const rns::SwitchingKey& key;
  const rns::KeySwitcher& switcher;
  u32 level;
  bool ntt_form;
};

}  // namespace

mgpu_status mgpu_rns_key_import(const mgpu_ntt_plan* plan, const uint64_t* words,
                                uint64_t word_count, const mgpu_key_config* config,
                                mgpu_rns_key** key) {
  return guarded([&] {
    mgpu_rns_key*& result = deref(key, "key");
    const Domain& domain = plan_of(plan).domain();
    const mgpu_key_config given = read_optional_struct(config, "config");
    const rns::KeyFormat format = checked_format(
        domain, checked_gadget(domain, std::max(given.special_count, 1U), given.digit_size), given);
    check_key(domain, format, words, word_count);
    result = new mgpu_rns_key{
        plan->context,
        {std::make_shared<const rns::KeySwitcher>(plan->plan, format.gadget), format, words}};
  });
}

mgpu_status mgpu_rns_key_create(const mgpu_ntt_plan* plan, const uint64_t* words,
                                uint64_t word_count, uint32_t special_count, uint32_t digit_size,
                                mgpu_rns_key** key) {
  const mgpu_key_config config = {
      .struct_size = sizeof config, .special_count = special_count, .digit_size = digit_size};
  return mgpu_rns_key_import(plan, words, word_count, &config, key);
}

void mgpu_rns_key_destroy(mgpu_rns_key* key) { destroy(key); }

mgpu_status mgpu_rns_switch_key(const mgpu_rns_key* key, mgpu_stream* stream, uint64_t* out,
                                const uint64_t* a, const uint64_t* b, uint64_t batch,
                                const mgpu_rns_options* options) {
  return traced(__func__, [&] {
    const KeyCall call(key, stream, batch, options);
    if (batch == 0) return;
    const u64 size = call.switcher.words(call.level);
    const RnsOperands data = call.vectors(out, 2 * size, a, size, b, 2 * size);
    if (b != nullptr) data.out.require_same_or_apart(data.b);
    in_chunks(call.stream, batch, rns::switch_words(call.key, call.level), [&](const Chunk& chunk) {
      rns::switch_key(chunk, call.key,
                      {.level = call.level,
                       .ntt_form = call.ntt_form,
                       .out = pairs_of(data.out.as<u64>().from(chunk.first), size),
                       .terms = pairs_of(data.b.as<const u64>().from(chunk.first), size)},
                      data.a.as<const u64>().from(chunk.first));
    });
  });
}

mgpu_status mgpu_rns_mod_up(const mgpu_rns_key* key, mgpu_stream* stream, uint64_t* out,
                            const uint64_t* a, uint64_t batch, const mgpu_rns_options* options) {
  return traced(__func__, [&] {
    const KeyCall call(key, stream, batch, options);
    if (batch == 0) return;
    const rns::ModUp& mod_up = call.switcher.mod_up();
    const u64 size = call.switcher.words(call.level);
    const RnsOperands data = call.vectors(out, mod_up.raised_words(call.level), a, size);
    in_chunks(call.stream, batch, call.ntt_form ? size : 0, [&](const Chunk& chunk) {
      mod_up.store(chunk, call.level, call.ntt_form, data.out.as<u64>().from(chunk.first),
                   data.a.as<const u64>().from(chunk.first));
    });
  });
}

mgpu_status mgpu_rns_inner_product(const mgpu_rns_key* key, mgpu_stream* stream, uint64_t* out,
                                   const uint64_t* a, const uint64_t* b, uint64_t batch,
                                   const mgpu_rns_options* options) {
  return traced(__func__, [&] {
    const KeyCall call(key, stream, batch, options, MGPU_RNS_ACCUMULATE);
    if (batch == 0) return;
    const u64 size = call.switcher.extended_words(call.level);
    const RnsOperands data =
        call.vectors(out, 2 * size, a, call.switcher.mod_up().raised_words(call.level), b, size);
    if (b != nullptr) data.out.require_apart(data.b);
    rns::InnerProduct({call.stream, 0, batch, {nullptr, 0, 0}}, call.key, call.level,
                      {data.a.as<const u64>()})
        .store(pairs_of(data.out.as<u64>(), size), data.b.as<const u64>(),
               call.has(MGPU_RNS_ACCUMULATE));
  });
}

mgpu_status mgpu_rns_mod_down(const mgpu_rns_key* key, mgpu_stream* stream, uint64_t* out,
                              const uint64_t* a, uint64_t batch, const mgpu_rns_options* options) {
  return traced(__func__, [&] {
    const KeyCall call(key, stream, batch, options);
    if (batch == 0) return;
    const rns::ModDown& mod_down = call.switcher.mod_down();
    const u64 size = call.switcher.extended_words(call.level);
    const RnsOperands data = call.vectors(out, call.switcher.words(call.level), a, size);
    const ConstPolys sums = data.a.as<const u64>();
    if (!call.ntt_form)
      return mod_down.on_coefficients(call.stream, {call.level, batch, sums}, data.out.as<u64>());
    in_chunks(call.stream, batch, size, [&](const Chunk& chunk) {
      mod_down.on_evaluations(chunk, {call.level, chunk.count, sums.from(chunk.first)},
                              data.out.as<u64>().from(chunk.first));
    });
  });
}
