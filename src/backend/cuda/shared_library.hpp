// A library that is loaded at run time, so that libmgpu does not depend on it.
#pragma once

#include <dlfcn.h>

#include <span>

namespace mgpu::cuda {

// It is never unloaded: NVIDIA's libraries do not expect that.
class SharedLibrary {
 public:
  // Takes the first of `names` that the process has already, else the first that loads.
  explicit SharedLibrary(std::span<const char* const> names) {
    for (const int mode : {RTLD_NOLOAD, 0}) {
      for (const char* name : names) {
        if (handle_ == nullptr) handle_ = dlopen(name, RTLD_LAZY | RTLD_LOCAL | mode);
      }
    }
  }

  // Null if the library or the function is missing.
  template <class Function>
  [[nodiscard]] Function* find(const char* name) const {
    return handle_ != nullptr ? reinterpret_cast<Function*>(dlsym(handle_, name)) : nullptr;
  }

 private:
  void* handle_ = nullptr;
};

}  // namespace mgpu::cuda
