// Python's integers, to and from the little-endian words of the C interface.
#pragma once

#include "binding.hpp"

namespace mgpu::python {

using Integer = Hinted<"typing.SupportsIndex">;
using Integers = Hinted<"typing.SupportsIndex | collections.abc.Iterable[typing.SupportsIndex]">;
using Words = std::vector<u64>;

constexpr u32 kWideBytes = 32;

// The words of a modulus or a constant.
constexpr u32 words_of(u32 element_bytes) { return element_bytes == kWideBytes ? 4 : 1; }

nb::int_ integer_of(nb::handle value);

// Whether `values` has several integers, and is not one itself.
bool is_list(nb::handle values);

// The integers in `values`, or the one that it is.
std::vector<nb::int_> integers_of(nb::handle values);

nb::int_ residue_of(nb::handle value, nb::handle modulus);

size_t bit_length(nb::handle value);

// Refuses a value that is negative or does not fit.
Words to_words(const char* name, const std::vector<nb::int_>& values, u32 element_bytes);

std::vector<nb::int_> from_words(const u64* words, size_t count, u32 element_bytes);

template <class T>
const T* data_or_null(const std::vector<T>& values) {
  return values.empty() ? nullptr : values.data();
}

}  // namespace mgpu::python
