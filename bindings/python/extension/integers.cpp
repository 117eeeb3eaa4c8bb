#include "integers.hpp"

namespace mgpu::python {
namespace {

constexpr int kWordBits = 64;

// Takes over what a function of Python's C API returned.
nb::int_ checked_int(PyObject* result) {
  if (result == nullptr) throw nb::python_error();
  return nb::steal<nb::int_>(result);
}

}  // namespace

nb::int_ integer_of(nb::handle value) { return checked_int(PyNumber_Index(value.ptr())); }

bool is_list(nb::handle values) {
  return !PyLong_Check(values.ptr()) && nb::isinstance<nb::iterable>(values);
}

std::vector<nb::int_> integers_of(nb::handle values) {
  if (!is_list(values)) return {integer_of(values)};
  std::vector<nb::int_> integers;
  for (const nb::handle value : values) integers.push_back(integer_of(value));
  return integers;
}

nb::int_ residue_of(nb::handle value, nb::handle modulus) {
  return checked_int(PyNumber_Remainder(integer_of(value).ptr(), modulus.ptr()));
}

size_t bit_length(nb::handle value) { return nb::cast<size_t>(value.attr("bit_length")()); }

Words to_words(const char* name, const std::vector<nb::int_>& values, u32 element_bytes) {
  const u32 count = words_of(element_bytes);
  Words words;
  for (const nb::int_& value : values) {
    nb::object rest = value;
    for (u32 i = 0; i < count; ++i) {
      words.push_back(PyLong_AsUnsignedLongLongMask(rest.ptr()));
      rest = rest >> nb::int_(kWordBits);
    }
    if (rest.equal(nb::int_(0))) continue;
    throw std::invalid_argument(text(name, " has ", nb::repr(value).c_str(),
                                     ", but must be from 0 to below 2^", kWordBits * count, "."));
  }
  return words;
}

std::vector<nb::int_> from_words(const u64* words, size_t count, u32 element_bytes) {
  const u32 each = words_of(element_bytes);
  std::vector<nb::int_> values;
  for (size_t i = 0; i < count; ++i) {
    nb::object value = nb::int_(0);
    for (u32 j = each; j-- > 0;)
      value = (value << nb::int_(kWordBits)) | nb::int_(words[i * each + j]);
    values.emplace_back(value);
  }
  return values;
}

}  // namespace mgpu::python
