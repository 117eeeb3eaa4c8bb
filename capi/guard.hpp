// The boundary that no exception crosses.
#pragma once

#include <mgpu/core.h>

#include "base/error.hpp"
#include "base/float_mode.hpp"
#include "base/trace.hpp"

namespace mgpu::capi {

// Inside a catch block: makes the exception the thread's last error, and returns its status.
mgpu_status report_exception() noexcept;

// In place of `guarded`, for a function that computes nothing and takes nanoseconds.
template <class Body>
mgpu_status caught(const Body& body) noexcept {
  try {
    body();
    return MGPU_SUCCESS;
  } catch (...) {
    return report_exception();
  }
}

// The body of every exported function: `return guarded([&] { ... });`
template <class Body>
mgpu_status guarded(const Body& body) noexcept {
  const DefaultFloatMode mode;
  return caught(body);
}

// The same, as a range of that name on a profiler's timeline.
template <class Body>
mgpu_status traced(const char* name, const Body& body) noexcept {
  const TraceRange range(name);
  return guarded(body);
}

// What a pointer argument points to. Refuses NULL.
template <class T>
T& deref(T* pointer, const char* name) {
  if (pointer == nullptr) [[unlikely]] {
    fail(MGPU_ERROR_INVALID_ARGUMENT, name, " is NULL; pass a valid pointer.");
  }
  return *pointer;
}

// Refuses bits that this release does not know.
inline void require_flags(std::uint32_t flags, std::uint32_t known, const char* name) {
  require((flags & ~known) == 0, name, " has the unknown bits ", flags & ~known,
          ", which this call does not take; leave them zero.");
}

}  // namespace mgpu::capi
