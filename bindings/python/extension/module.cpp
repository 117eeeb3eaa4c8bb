#include <nanobind/typing.h>

#include "binding.hpp"

namespace mgpu::python {
namespace {

void translate(const std::exception_ptr& thrown, void* error_type) {
  try {
    std::rethrow_exception(thrown);
  } catch (const Exception& error) {
    PyObject* type = error.status() == MGPU_ERROR_INVALID_ARGUMENT ? PyExc_ValueError
                     : error.status() == MGPU_ERROR_OUT_OF_MEMORY
                         ? PyExc_MemoryError
                         : static_cast<PyObject*>(error_type);
    PyErr_SetString(type, error.what());
  }
}

void bind_errors(nb::module_& module) {
  PyObject* type = PyErr_NewExceptionWithDoc(
      text(nb::str(module.attr("__name__")).c_str(), ".Error").c_str(),
      "A failure of a device or of the library. A wrong argument is a TypeError or a ValueError.",
      PyExc_RuntimeError, nullptr);
  if (type == nullptr) throw nb::python_error();
  module.attr("Error") = nb::handle(type);
  nb::register_exception_translator(translate, type);
}

}  // namespace
}  // namespace mgpu::python

NB_MODULE(_core, module) {
  using namespace mgpu::python;
  // What a daemon thread still holds at exit is no leak of ours.
  nb::set_leak_warnings(false);
  module.attr("VERSION") =
      text(MGPU_VERSION_MAJOR, '.', MGPU_VERSION_MINOR, '.', MGPU_VERSION_PATCH);
  module.attr("ArrayT") = nb::type_var("ArrayT");
  bind_errors(module);
  bind_context(module);
  bind_plan(module);
  bind_rns(module);
  bind_switching_key(module);
  bind_field(module);
  bind_fhe(module);
}
