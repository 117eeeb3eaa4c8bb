// What every part of the extension needs: refusals, the GIL, and the types of arguments.
#pragma once

#include <nanobind/nanobind.h>
#include <nanobind/stl/optional.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/vector.h>
#include <unistd.h>

#include <algorithm>
#include <mgpu/mgpu.hpp>
#include <sstream>
#include <string_view>

namespace mgpu::python {

namespace nb = nanobind;
using namespace nb::literals;
using u32 = uint32_t;
using u64 = uint64_t;

std::string text(const auto&... parts) {
  std::ostringstream out;
  (out << ... << parts);
  return out.str();
}

// Raises ValueError. It needs no GIL.
void require(bool condition, const auto&... parts) {
  if (!condition) throw std::invalid_argument(text(parts...));
}

// Calls `body` without the GIL.
auto unlocked(const auto& body) {
  struct Release {
    PyThreadState* state = PyEval_SaveThread();
    // At exit, Python before 3.14 unwinds a daemon thread that asks for the GIL, which would run
    // our destructors without it. The thread sleeps instead, as it does from 3.14 on.
    ~Release() {
      try {
        PyEval_RestoreThread(state);
      } catch (...) {
        while (true) pause();
      }
    }
  } const release;
  return body();
}

// Owns the handle that create(Handle**) makes. Both functions may block, so both run unlocked.
template <class Handle>
Owner<Handle> own(const auto& create, void (*destroy)(Handle*)) {
  return {[&](Handle** handle) { return unlocked([&] { return create(handle); }); },
          [destroy](Handle* handle) { unlocked([&] { destroy(handle); }); }};
}

constexpr u32 flag_if(bool wanted, u32 flag) { return wanted ? flag : 0; }

template <size_t kSize>
struct Literal {
  constexpr Literal(const char (&given)[kSize]) { std::copy_n(given, kSize, chars); }
  char chars[kSize]{};
};

// Any object, which has this type in the stubs. Whoever takes one checks it, to say what is wrong.
template <Literal kType>
struct Hinted : nb::object {
  static constexpr auto Name = nb::detail::const_name(kType.chars);
  static bool check_(nb::handle) { return true; }
  using object::object;
};

using Array = Hinted<"ArrayT">;  // whose type the result has too
using AnyArray = Hinted<"object">;
using Out = std::optional<Array>;

// One of the quoted names, which stand for the constants of a C enum from kFirst on.
template <Literal kNames, u32 kFirst = 0>
struct Choice : nb::str {
  static constexpr auto Name = nb::detail::const_name("typing.Literal[") +
                               nb::detail::const_name(kNames.chars) + nb::detail::const_name("]");
  using str::str;

  [[nodiscard]] u32 value(const char* argument) const {
    const std::string_view names = kNames.chars;
    const std::string given = c_str();
    const size_t place = names.find('\'' + given + '\'');
    require(place != names.npos && given.find('\'') == given.npos, argument, " is '", given,
            "', but must be one of ", names, ".");
    return kFirst + std::ranges::count(names.substr(0, place), ',');
  }
};

using Order = Choice<"'natural', 'bit_reversed'", MGPU_ORDER_NATURAL>;
using Convention = Choice<"'seal', 'lattigo', 'openfhe'">;

// Each adds the classes of its file to the module.
void bind_context(nb::module_& module);
void bind_plan(nb::module_& module);
void bind_rns(nb::module_& module);
void bind_switching_key(nb::module_& module);
void bind_field(nb::module_& module);
void bind_fhe(nb::module_& module);

}  // namespace mgpu::python
