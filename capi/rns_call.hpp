// Checks the options and the data of a call of <mgpu/rns.h>.
#pragma once

#include <mgpu/rns.h>

#include "capi/arguments.hpp"
#include "capi/handles.hpp"
#include "capi/structs.hpp"
#include "kernels/polys.hpp"
#include "runtime/memory.hpp"

namespace mgpu::capi {

// An argument: `count` runs of `size` elements, `stride` apart. May be absent.
class Runs {
 public:
  Runs() = default;
  Runs(const Stream& stream, const char* name, const void* data, u32 element_bytes, u64 size,
       u64 stride, u64 count)
      : name_(name), data_(data) {
    require(stride == 0 || stride >= size, name, "_stride is ", stride,
            ", but must be 0 or at least ", size, ", the elements that it steps over.");
    check_data_pointer(name, data, element_bytes);
    if (count > 1) stride_ = stride != 0 ? stride : size;
    const u64 gaps = checked_product(name, stride_, count - 1);
    const u64 extent = checked_product(name, gaps + checked_product(name, size, 1), element_bytes);
    require_device_span(stream.device(), data, extent, name);
    footprint_ = {{{data, size * element_bytes}}, count, stride_ * element_bytes};
  }

  template <class Word>
  [[nodiscard]] PolysOf<Word> as() const {
    return {static_cast<Word*>(const_cast<void*>(data_)), stride_};
  }

  void require_vectors() const {
    require((reinterpret_cast<uintptr_t>(data_) | footprint_.stride) % 16 == 0, name_, " is ",
            data_, " with the stride ", stride_,
            ", but its polynomials must be aligned to 16 bytes.");
  }

  void require_apart(const Runs& in) const {
    require(!find_overlap(footprint_, in.footprint_), "out overlaps ", in.name_,
            "; this call cannot work in place.");
  }

  void require_same_or_apart(const Runs& in) const {
    require(
        (data_ == in.data_ && stride_ == in.stride_) || !find_overlap(footprint_, in.footprint_),
        "out overlaps ", in.name_,
        "; it must be the same memory with the same stride, or apart from it.");
  }

 private:
  const char* name_ = "";
  const void* data_ = nullptr;
  u64 stride_ = 0;
  Footprint footprint_;
};

struct RnsOperands {
  Runs out;
  Runs a;
  Runs b;
};

// What the caller passes to every call.
struct RnsCall {
  template <class Handle>
  RnsCall(const Handle* handle, const char* handle_name, mgpu_stream* stream, u64 batch,
          const mgpu_rns_options* given, u32 more_flags = 0)
      : stream(stream_of(*checked(handle, handle_name).context, stream)),
        batch(batch),
        options(read_optional_struct(given, "options")) {
    require_flags(options.flags,
                  MGPU_RNS_MONTGOMERY | MGPU_RNS_BROADCAST | MGPU_RNS_NTT_FORM | more_flags,
                  "options->flags");
    require_flags(options.reserved, 0, "options->reserved");
  }

  [[nodiscard]] bool has(u32 flag) const { return (options.flags & flag) != 0; }

  void refuse_montgomery(const char* what) const {
    require(!has(MGPU_RNS_MONTGOMERY), "MGPU_RNS_MONTGOMERY is set, but ", what,
            " rounds, and so needs plain residues; convert them with mgpu_rns_multiply_scalar.");
  }

  [[nodiscard]] std::vector<u32> primes(const Domain& domain) const {
    return chosen_primes(domain, options.limb_count, options.limb_primes);
  }

  // Of a batch that is not empty. `b` has the output's size.
  [[nodiscard]] RnsOperands operands(u32 element_bytes, void* out, u64 out_size, const void* a,
                                     u64 a_size, std::optional<const void*> b = {}) const {
    RnsOperands data = {{stream, "out", out, element_bytes, out_size, options.out_stride, batch},
                        {stream, "a", a, element_bytes, a_size, options.a_stride, batch}};
    if (!b) return data;
    data.b = second("b", element_bytes, *b, out_size);
    data.out.require_same_or_apart(data.b);
    return data;
  }

  [[nodiscard]] Runs second(const char* name, u32 element_bytes, const void* b, u64 size) const {
    return {stream,
            name,
            b,
            element_bytes,
            size,
            options.b_stride,
            has(MGPU_RNS_BROADCAST) ? 1 : batch};
  }

  Stream& stream;
  u64 batch;
  mgpu_rns_options options;
};

}  // namespace mgpu::capi
