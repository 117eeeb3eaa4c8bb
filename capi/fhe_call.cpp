#include "capi/fhe_call.hpp"

#include <algorithm>
#include <numeric>

#include "capi/arguments.hpp"
#include "capi/keyswitch.hpp"
#include "capi/structs.hpp"
#include "collective/partition.hpp"
#include "runtime/memory.hpp"

namespace mgpu::capi {
namespace {

// Where each device's items start.
std::vector<u64> divide_batches(std::span<const FheBatch> batches, u64 devices) {
  const u64 total = batches.front().count;
  std::vector<u64> counts = split_evenly(total, devices);
  const FheBatch* chosen = nullptr;
  for (const FheBatch& batch : batches) {
    require(batch.count == total, batch.name, " has ", batch.count, " item(s), but ",
            batches.front().name, " has ", total, "; they must have as many.");
    checked_product(batch.name.c_str(), total, batch.words * sizeof(u64));
    require(total == 0 || (batch.host == nullptr) != (batch.parts == nullptr), batch.name,
            " must have either host or parts, and NULL for the other.");
    if (batch.counts == nullptr) continue;
    const rns::Words given(batch.counts, devices);
    require(chosen == nullptr || std::ranges::equal(given, counts), batch.name,
            " has other counts than ", chosen != nullptr ? chosen->name : "",
            "; the batches of a call are divided alike.");
    require(std::accumulate(given.begin(), given.end(), u128{0}) == total, "The counts of ",
            batch.name, " do not add up to its count, ", total,
            "; give one for each of the context's ", devices, " device(s).");
    counts.assign(given.begin(), given.end());
    chosen = &batch;
  }
  return offsets_of(counts);
}

// Checks the memory, and gives a run for each device.
Footprint checked_shares(Context& context, const FheBatch& batch, std::span<const u64> offsets) {
  Footprint shares = {std::vector<Footprint::Run>(context.device_count())};
  for (u32 g = 0; g < context.device_count(); ++g) {
    auto& [start, bytes] = shares.runs[g];
    bytes = (offsets[g + 1] - offsets[g]) * batch.words * sizeof(u64);
    if (bytes == 0) continue;
    if (batch.host != nullptr) {
      start = batch.host + offsets[g] * batch.words;
      require_pinned_room(context, start, bytes, batch.name.c_str());
    } else {
      start = batch.parts[g];
      require_own_span(context.device(g), start, bytes, batch.name.c_str());
      require(reinterpret_cast<uintptr_t>(start) % kVectorBytes == 0, "Part ", g, " of ",
              batch.name, " is ", start, ", but must be aligned to 16 bytes.");
    }
  }
  return shares;
}

Items items_of(const FheBatch& batch) {
  if (batch.host == nullptr) return {batch.words, std::nullopt, batch.parts};
  return {batch.words, HostArrays{.starts = {reinterpret_cast<std::byte*>(batch.host)},
                                  .stride = batch.words * sizeof(u64),
                                  .per_item = 1,
                                  .length = batch.words,
                                  .element_stride = 1,
                                  .element_bytes = sizeof(u64),
                                  .dense = true}};
}

}  // namespace

FheBatch::FheBatch(const mgpu_fhe_batch* given, std::string own_name)
    : mgpu_fhe_batch(read_struct(given, own_name.c_str())), name(std::move(own_name)) {
  require(reserved == 0, name, "->reserved is ", reserved, "; leave it zero.");
}

FheCall::FheCall(const mgpu_fhe* handle, mgpu_stream* const* streams)
    : owner_(checked(handle, "fhe")),
      scheme_(*owner_.scheme),
      streams_(streams_of(*owner_.context, streams, 0)) {}

u32 FheCall::take_level(const FheBatch& batch) {
  level_ = checked_level(scheme_.basis().top_level(), batch.limb_count, batch.name);
  if (const fhe::Bfv* bfv = scheme_.bfv())
    require_room(scheme_.basis().moduli().first(level_), bfv->plain_modulus());
  return level_;
}

const rns::SwitchingKey& FheCall::key(const mgpu_fhe_key* given, u32 kind,
                                      const std::string& name) const {
  const rns::SwitchingKey& key = key_of(owner_, given, kind, name).pairs();
  require_serves(key.level(), level_, name);
  return key;
}

bool FheCall::rescales(u32 flags, const char* in) const {
  require_flags(flags, MGPU_FHE_RESCALE, "flags");
  require(flags == 0 || level_ > 1, "MGPU_FHE_RESCALE is set, but ", in,
          " has 1 limb, which cannot be dropped.");
  return flags != 0;
}

FheBatch FheCall::ciphertexts(const FheBatch& batch, u32 polynomials, u32 dropped_limbs) const {
  require(batch.ciphertext_size() == polynomials, batch.name, " has ", batch.ciphertext_size(),
          " polynomial(s) in a ciphertext, but this call needs ", polynomials, ".");
  return with_shape(batch, polynomials, level_ - dropped_limbs);
}

FheBatch FheCall::plaintexts(FheBatch batch) const {
  require(batch.polynomials <= 1, batch.name, " has ", batch.polynomials,
          " polynomials in an item, but a plaintext has 1.");
  if (scheme_.bfv() == nullptr) return with_shape(batch, 1, level_);
  require(batch.limb_count <= 1, batch.name, " has ", batch.limb_count,
          " limbs, but a BFV plaintext has 1.");
  batch.limb_count = 1;
  return with_shape(batch, 1, 1);
}

FheBatch FheCall::with_shape(FheBatch batch, u32 polynomials, u32 level) const {
  const rns::Basis& basis = scheme_.basis();
  batch.limb_count = checked_level(basis.top_level(), batch.limb_count, batch.name);
  require(batch.limb_count == level, batch.name, " has ", batch.limb_count,
          " limb(s), but this call needs ", level, " to match the level of its other batches",
          scheme_.ntt_form() ? "; to use fewer limbs than a batch has, set its stored_limb_count."
                             : ".");
  if (batch.stored_limb_count == 0) batch.stored_limb_count = level;
  require(batch.stored_limb_count == level || scheme_.ntt_form(), batch.name,
          " has stored_limb_count ", batch.stored_limb_count,
          ", but BFV changes its level only by mgpu_rns_rescale; leave it 0.");
  require(batch.stored_limb_count >= level && batch.stored_limb_count <= basis.moduli().size(),
          batch.name, " has stored_limb_count ", batch.stored_limb_count,
          ", but it must be 0, or from ", level, " to the plan's ", basis.moduli().size(),
          " primes.");
  batch.polynomials = polynomials;
  batch.words = basis.words(polynomials * batch.stored_limb_count);
  return batch;
}

fhe::Call FheCall::on(const std::vector<FheBatch>& batches, u64 outputs, bool apart) const {
  Pipeline pipeline = {.streams = streams_,
                       .count = batches.front().count,
                       .offsets = divide_batches(batches, streams_.size()),
                       .outputs = outputs};
  std::vector<Footprint> outs;
  for (const FheBatch& batch : batches) {
    const Footprint shares = checked_shares(*owner_.context, batch, pipeline.offsets);
    const bool is_out = outs.size() < outputs;
    if (is_out) outs.push_back(shares);
    for (size_t i = 0; i < outs.size(); ++i) {
      const bool may_be_same =
          &batch == &batches[i] || (!apart && batch.polynomials == batches[i].polynomials);
      require(!find_overlap(outs[i], shares, may_be_same), batches[i].name, " overlaps ",
              batch.name,
              apart ? "; this call cannot work in place."
                    : "; it must be the same memory with the same shape, or apart from it.");
    }
    if (batch.host != nullptr) {
      refuse_capture(streams_, "a call with a batch on the host blocks");
      require(!is_out || batch.stored_limb_count == batch.limb_count, batch.name,
              " is on the host, where an output is written whole; leave its stored_limb_count 0.");
    }
    pipeline.arguments.push_back(items_of(batch));
  }
  return {scheme_, level_, std::move(pipeline)};
}

}  // namespace mgpu::capi
