// The checks that key switching shares between <mgpu/rns.h> and <mgpu/fhe.h>.
#pragma once

#include "rns/keyswitch/key.hpp"

namespace mgpu::capi {

// The name of an array's entry, for a message.
inline std::string indexed(const char* array, u64 i) {
  return std::string(array).append("[").append(std::to_string(i)).append("]");
}

// Refuses a plan whose ring is not X^N + 1. `what` needs that ring.
void require_negacyclic(const Domain& domain, const char* what);
void require_galois_element(u64 element, u32 log_n);
void require_distinct(rns::Words primes, const char* name);

void require_convention(u32 convention);
const char* convention_name(u32 convention);

// Refuses a plan or counts that do not do. A digit_size of 0 takes its default.
rns::Gadget checked_gadget(const Domain& domain, u32 special_count, u32 digit_size);

// Of a switching key. The gadget has taken the config's two counts into account.
rns::KeyFormat checked_format(const Domain& domain, rns::Gadget gadget,
                              const mgpu_key_config& config);

// `limb_count`, or the top level for 0. Refuses one that is too high.
u32 checked_level(u32 top_level, u32 limb_count, std::string_view name);
// Refuses a key or a matrix that is cut down too far.
void require_serves(u32 own_level, u32 level, std::string_view name);

// Refuse a key of the wrong size; that, or a word that is not canonical.
void check_key_size(const Domain& domain, const rns::KeyFormat& format, const u64* words,
                    u64 word_count, const char* what = "key");
void check_key(const Domain& domain, const rns::KeyFormat& format, const u64* words, u64 word_count,
               const char* what = "key");

}  // namespace mgpu::capi
