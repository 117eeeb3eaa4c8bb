#include "backend/cuda/vendor_handles.hpp"

#include <map>

#include "backend/cuda/shared_library.hpp"
#include "base/best_effort.hpp"
#include "base/error.hpp"

namespace mgpu::cuda {
namespace {

struct Description {
  const char* title;
  std::array<const char*, 3> files;
  const char* create;
  const char* bind;  // null if the library takes a stream in each call
};

// In the order of VendorLibrary.
constexpr std::array<Description, 3> kLibraries{{
    {"cuBLAS",
     {"libcublas.so.13", "libcublas.so.12", "libcublas.so"},
     "cublasCreate_v2",
     "cublasSetStream_v2"},
    {"cuBLASLt",
     {"libcublasLt.so.13", "libcublasLt.so.12", "libcublasLt.so"},
     "cublasLtCreate",
     nullptr},
    {"cuDNN", {"libcudnn.so.9", "libcudnn.so.8", "libcudnn.so"}, "cudnnCreate", "cudnnSetStream"},
}};

void check_status(int status, const char* function) {
  if (status != 0) fail(MGPU_ERROR_DEVICE, function, " failed with status ", status, ".");
}

// Handles that no stream has.
class Spares {
 public:
  // The id of a CUDA context, which a reset of the GPU changes, and a library.
  using Kind = std::pair<unsigned long long, VendorLibrary>;

  // Never destroyed, since a stream may outlive any static object.
  static Spares& all() {
    static auto* const spares = new Spares;
    return *spares;
  }

  // Null if there is none.
  void* take(Kind kind) {
    const std::scoped_lock lock(mutex_);
    const auto spare = handles_.extract(kind);
    return spare ? spare.mapped() : nullptr;
  }

  void put(Kind kind, void* handle) {
    const std::scoped_lock lock(mutex_);
    best_effort([&] { handles_.emplace(kind, handle); });
  }

 private:
  std::mutex mutex_;
  std::multimap<Kind, void*> handles_;
};

}  // namespace

void* VendorHandles::get(VendorLibrary library, cudaStream_t stream, bool capturing) {
  const Description& description = kLibraries.at(static_cast<std::size_t>(library));
  const std::scoped_lock lock(mutex_);
  std::shared_ptr<void>& own = handles_.at(static_cast<std::size_t>(library));
  if (own) return own.get();
  if (capturing) {
    fail(MGPU_ERROR_INVALID_STATE, "A stream's ", description.title,
         " handle cannot be made under graph capture; ask for it once before the capture.");
  }
  const SharedLibrary file(description.files);
  auto* create = file.find<int(void**)>(description.create);
  if (create == nullptr) {
    fail(MGPU_ERROR_UNSUPPORTED, description.title, " could not be loaded; install it, and put ",
         description.files.front(), " on the library path.");
  }
  Spares::Kind kind = {0, library};
  driver_function<decltype(cuCtxGetId)>("cuCtxGetId")(nullptr, &kind.first);
  void* handle = Spares::all().take(kind);
  if (handle == nullptr) check_status(create(&handle), description.create);
  std::shared_ptr<void> lent(handle, [kind](void* spare) { Spares::all().put(kind, spare); });
  if (description.bind != nullptr) {
    check_status(file.find<int(void*, cudaStream_t)>(description.bind)(handle, stream),
                 description.bind);
  }
  own = std::move(lent);
  return handle;
}

}  // namespace mgpu::cuda
