// Structs that begin with `struct_size`, from callers built against older or newer headers.
#pragma once

#include <algorithm>
#include <cstring>
#include <type_traits>

#include "capi/guard.hpp"
#include "math/portable.hpp"

namespace mgpu::capi {

// The size that the caller declares, if it is plausible.
inline u32 declared_size(const void* given, const char* name, u64 our_size) {
  constexpr u32 kMaxStructSize = 4096;
  u32 size = 0;
  std::memcpy(&size, &deref(static_cast<const char*>(given), name), sizeof size);
  require(size >= 2 * sizeof(u32) && size <= kMaxStructSize && size % sizeof(u32) == 0, name,
          "->struct_size is ", size, "; set it to the sizeof of the struct, ", our_size, ".");
  return size;
}

// A copy in which the fields that the caller's struct lacks are zero. Refuses NULL, and a longer
// struct that sets fields which this release does not know.
template <class T>
T read_struct(const T* given, const char* name) {
  static_assert(std::has_unique_object_representations_v<T>, "no implicit padding");
  const u32 size = declared_size(given, name, sizeof(T));
  const auto* bytes = reinterpret_cast<const unsigned char*>(given);
  for (u64 i = sizeof(T); i < size; ++i) {
    require(bytes[i] == 0, name, " sets a field at byte ", i,
            ", which this release of libmgpu does not know; leave it zero, or upgrade.");
  }
  T copy{};
  std::memcpy(&copy, bytes, std::min<u64>(size, sizeof(T)));
  return copy;
}

// As above, but NULL means all defaults.
template <class T>
T read_optional_struct(const T* given, const char* name) {
  return given != nullptr ? read_struct(given, name) : T{};
}

// Writes as much of `value` as the caller has room for, and zeros for fields that we do not know.
template <class T>
void write_struct(T* out, T value, const char* name) {
  value.struct_size = declared_size(out, name, sizeof(T));
  std::memset(static_cast<void*>(out), 0, value.struct_size);
  std::memcpy(static_cast<void*>(out), &value, std::min<u64>(value.struct_size, sizeof(T)));
}

}  // namespace mgpu::capi
