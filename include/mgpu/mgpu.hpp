// Owners for libmgpu's handles. Header-only; C++20. The C headers document what each call does.
//
// A failure throws mgpu::Exception. Copies of an owner share its handle, and every owner converts
// to that handle, so the rest of the C interface reads as in
//
//   mgpu::ensure(mgpu_barrier(context, nullptr, MGPU_ALL_WAIT_FOR_ALL, 0, 0));
#ifndef MGPU_MGPU_HPP
#define MGPU_MGPU_HPP

#include <mgpu/mgpu.h>

#include <concepts>
#include <memory>
#include <span>
#include <stdexcept>
#include <type_traits>
#include <vector>

namespace mgpu {
inline namespace owners {

class Exception : public std::runtime_error {
 public:
  Exception(mgpu_status status, const char* message) : runtime_error(message), status_(status) {}
  [[nodiscard]] mgpu_status status() const { return status_; }

 private:
  mgpu_status status_;
};

inline void ensure(mgpu_status status) {
  if (status != MGPU_SUCCESS) throw Exception(status, mgpu_last_error());
}

// A struct of the C interface with its struct_size filled in. The owners below do this themselves.
template <class Struct>
Struct sized(Struct value = {}) {
  value.struct_size = sizeof value;
  return value;
}

// Shares ownership of a handle.
template <class Handle>
class Owner {
 public:
  explicit Owner(std::shared_ptr<Handle> handle) : handle_(std::move(handle)) {}

  // Owns the handle that create(Handle**) makes.
  template <std::invocable<Handle**> Create, class Destroy>
  Owner(Create create, Destroy destroy) {
    Handle* handle = nullptr;
    ensure(create(&handle));
    handle_.reset(handle, std::move(destroy));
  }

  [[nodiscard]] Handle* get() const { return handle_.get(); }
  operator Handle*() const { return get(); }

 protected:
  // Saturates, so that the library refuses what does not fit.
  static uint32_t count(const auto& range) {
    return range.size() < UINT32_MAX ? static_cast<uint32_t>(range.size()) : UINT32_MAX;
  }

  std::shared_ptr<Handle> handle_;
};

class Stream : public Owner<mgpu_stream> {
 public:
  using Owner::Owner;
  Stream(mgpu_context* context, uint32_t device)
      : Owner([&](auto out) { return mgpu_stream_create(context, device, out); },
              mgpu_stream_destroy) {}

  static Stream adopt(mgpu_context* context, uint32_t device, void* cuda_stream) {
    return {[&](auto out) { return mgpu_stream_adopt(context, device, cuda_stream, out); },
            mgpu_stream_destroy};
  }

  [[nodiscard]] uint32_t device() const { return mgpu_stream_device(get()); }
  [[nodiscard]] void* native() const { return mgpu_stream_native(get()); }
  void wait(mgpu_event* event) const { ensure(mgpu_stream_wait(get(), event)); }
  void sync() const { ensure(mgpu_stream_sync(get())); }
};

class Context : public Owner<mgpu_context> {
 public:
  explicit Context(const char* devices = nullptr) : Context(options_for(devices)) {}
  explicit Context(mgpu_options options)
      : Owner(
            [&](auto out) {
              options = sized(options);
              return mgpu_init(&options, out);
            },
            mgpu_cleanup) {}

  [[nodiscard]] uint32_t device_count() const { return mgpu_device_count(get()); }

  [[nodiscard]] mgpu_device_info device_info(uint32_t device) const {
    auto info = sized<mgpu_device_info>();
    ensure(mgpu_device_get_info(get(), &info, device));
    return info;
  }

  // The context's own stream, which puts off mgpu_cleanup for as long as it is held.
  [[nodiscard]] Stream stream(uint32_t device) const {
    mgpu_stream* own = mgpu_context_stream(get(), device);
    if (own == nullptr) throw Exception(MGPU_ERROR_INVALID_ARGUMENT, mgpu_last_error());
    return Stream(std::shared_ptr<mgpu_stream>(handle_, own));
  }

  void sync(uint32_t device = MGPU_ALL_DEVICES) const { ensure(mgpu_sync(get(), device)); }

 private:
  static mgpu_options options_for(const char* devices) {
    mgpu_options options = {};
    options.devices = devices;
    return options;
  }
};

class Event : public Owner<mgpu_event> {
 public:
  Event(mgpu_context* context, uint32_t device, uint32_t flags = 0)
      : Owner([&](auto out) { return mgpu_event_create(context, device, flags, out); },
              mgpu_event_destroy) {}

  void record(mgpu_stream* stream) const { ensure(mgpu_event_record(get(), stream)); }
  void sync() const { ensure(mgpu_event_sync(get())); }

  [[nodiscard]] double milliseconds_since(mgpu_event* start) const {
    double milliseconds = 0;
    ensure(mgpu_event_elapsed(start, get(), &milliseconds));
    return milliseconds;
  }
};

class Graph : public Owner<mgpu_graph> {
 public:
  // Captures what enqueue() puts on the streams.
  template <class Enqueue>
  Graph(mgpu_context* context, const std::vector<mgpu_stream*>& streams, Enqueue&& enqueue)
      : Owner(
            [&](auto out) {
              return mgpu_graph_begin(context, streams.data(), count(streams), out);
            },
            mgpu_graph_destroy) {
    enqueue();
    ensure(mgpu_graph_end(get()));
  }

  void launch(const std::vector<mgpu_stream*>& streams) const {
    ensure(mgpu_graph_launch(get(), streams.data(), count(streams)));
  }
};

// What the two kinds of buffer share.
template <class T>
class Array : public Owner<void> {
  static_assert(std::is_trivially_copyable_v<T>);

 public:
  [[nodiscard]] T* data() const { return static_cast<T*>(get()); }
  [[nodiscard]] size_t size() const { return size_; }

 protected:
  template <class Allocate, class Free>
  Array(size_t size, Allocate allocate, Free free)
      : Owner(
            [&](void** out) {
              if (size > SIZE_MAX / sizeof(T)) {
                throw Exception(MGPU_ERROR_INVALID_ARGUMENT, "the buffer's size overflows");
              }
              return allocate(out, size * sizeof(T));
            },
            std::move(free)),
        size_(size) {}

 private:
  size_t size_;
};

// Memory of a stream's device. It is allocated, copied and freed in that stream's order.
template <class T>
class Buffer : public Array<T> {
 public:
  Buffer(const Stream& stream, size_t size)
      : Array<T>(
            size, [&](void** out, size_t bytes) { return mgpu_alloc(stream, out, bytes); },
            [stream](void* memory) { mgpu_free(stream, memory); }),
        stream_(stream) {}

  Buffer(const Stream& stream, std::span<const T> host) : Buffer(stream, host.size()) {
    upload(host);
  }

  // These block, and copy from the buffer's start.
  void upload(std::span<const T> host) const {
    ensure(mgpu_upload(stream_, this->get(), host.data(), host.size_bytes()));
  }
  void download(std::span<T> host) const {
    ensure(mgpu_download(stream_, host.data(), this->get(), host.size_bytes()));
  }
  [[nodiscard]] std::vector<T> download() const {
    std::vector<T> host(this->size());
    download(host);
    return host;
  }

 private:
  Stream stream_;
};

// Pinned host memory.
template <class T>
class HostBuffer : public Array<T> {
 public:
  HostBuffer(const Context& context, size_t size)
      : Array<T>(
            size, [&](void** out, size_t bytes) { return mgpu_host_alloc(context, out, bytes); },
            [context](void* memory) { mgpu_host_free(context, memory); }) {}
};

class NttPlan : public Owner<mgpu_ntt_plan> {
 public:
  NttPlan(mgpu_context* context, mgpu_ntt_config config)
      : Owner(
            [&](auto out) {
              config = sized(config);
              return mgpu_ntt_plan_create(context, &config, out);
            },
            mgpu_ntt_plan_destroy) {}

  [[nodiscard]] mgpu_ntt_plan_info info() const {
    auto info = sized<mgpu_ntt_plan_info>();
    ensure(mgpu_ntt_plan_get_info(get(), &info));
    return info;
  }

  void forward(mgpu_stream* stream, void* out, const void* in, uint64_t batch = 1,
               mgpu_ntt_options options = {}) const {
    options = sized(options);
    ensure(mgpu_ntt_forward(get(), stream, out, in, batch, &options));
  }

  void inverse(mgpu_stream* stream, void* out, const void* in, uint64_t batch = 1,
               mgpu_ntt_options options = {}) const {
    options = sized(options);
    ensure(mgpu_ntt_inverse(get(), stream, out, in, batch, &options));
  }

  void extend(const mgpu_ntt_plan* source, mgpu_stream* stream, void* out, const void* in,
              uint64_t batch = 1, mgpu_ntt_options options = {}) const {
    options = sized(options);
    ensure(mgpu_ntt_extend(get(), source, stream, out, in, batch, &options));
  }

  void multiply(mgpu_stream* stream, void* out, const void* a, const void* b, uint64_t batch = 1,
                mgpu_ntt_options options = {}) const {
    options = sized(options);
    ensure(mgpu_ntt_multiply(get(), stream, out, a, b, batch, &options));
  }
};

class DistPlan : public Owner<mgpu_dist_plan> {
 public:
  DistPlan(mgpu_context* context, mgpu_ntt_config config, mgpu_distribution distribution = {})
      : Owner(
            [&](auto out) {
              config = sized(config);
              distribution = sized(distribution);
              return mgpu_dist_plan_create(context, &config, &distribution, out);
            },
            mgpu_dist_plan_destroy) {}

  [[nodiscard]] mgpu_shard shard(uint32_t member) const {
    auto shard = sized<mgpu_shard>();
    ensure(mgpu_dist_plan_get_shard(get(), &shard, member));
    return shard;
  }
};

class PolyField : public Owner<mgpu_poly_field> {
 public:
  PolyField(mgpu_context* context, mgpu_poly_field_config config)
      : Owner(
            [&](auto out) {
              config = sized(config);
              return mgpu_poly_field_create(context, &config, out);
            },
            mgpu_poly_field_destroy) {}
};

class RnsConverter : public Owner<mgpu_rns_converter> {
 public:
  RnsConverter(mgpu_context* context, std::span<const uint64_t> to, std::span<const uint64_t> from)
      : Owner(
            [&](auto out) {
              return mgpu_rns_converter_create(context, to.data(), count(to), from.data(),
                                               count(from), out);
            },
            mgpu_rns_converter_destroy) {}
};

class RnsKey : public Owner<mgpu_rns_key> {
 public:
  RnsKey(const mgpu_ntt_plan* plan, std::span<const uint64_t> words, uint32_t special_count = 1,
         uint32_t digit_size = 0)
      : Owner(
            [&](auto out) {
              return mgpu_rns_key_create(plan, words.data(), words.size(), special_count,
                                         digit_size, out);
            },
            mgpu_rns_key_destroy) {}

  RnsKey(const mgpu_ntt_plan* plan, const mgpu_key_config& config, std::span<const uint64_t> words)
      : Owner(
            [&](auto out) {
              const mgpu_key_config own = sized(config);
              return mgpu_rns_key_import(plan, words.data(), words.size(), &own, out);
            },
            mgpu_rns_key_destroy) {}
};

class Random : public Owner<mgpu_random> {
 public:
  explicit Random(mgpu_context* context, const uint8_t* seed = nullptr)
      : Owner([&](auto out) { return mgpu_random_create(context, seed, out); },
              mgpu_random_destroy) {}
};

class Fhe : public Owner<mgpu_fhe> {
 public:
  Fhe(const mgpu_ntt_plan* plan, mgpu_fhe_config config)
      : Owner(
            [&](auto out) {
              config = sized(config);
              return mgpu_fhe_create(plan, &config, out);
            },
            mgpu_fhe_destroy) {}

  [[nodiscard]] std::vector<uint64_t> generate_key(mgpu_stream* stream, uint32_t kind,
                                                   const mgpu_fhe_key* secret = nullptr,
                                                   uint64_t galois_element = 0,
                                                   mgpu_random* random = nullptr) const {
    uint64_t size = 0;
    ensure(mgpu_fhe_key_size(get(), &size, kind));
    std::vector<uint64_t> words(size);
    ensure(mgpu_fhe_generate_key(get(), secret, random, stream, words.data(), size, kind,
                                 galois_element));
    return words;
  }

  [[nodiscard]] std::vector<uint64_t> generate_switching_key(
      mgpu_stream* stream, uint32_t kind, mgpu_key_config config, const mgpu_fhe_key* secret,
      const mgpu_fhe_key* old_secret = nullptr, mgpu_random* random = nullptr) const {
    config = sized(config);
    uint64_t size = 0;
    const auto generate = [&](uint64_t* words) {
      ensure(mgpu_fhe_generate_switching_key(get(), secret, old_secret, random, stream, words,
                                             &size, kind, &config));
    };
    generate(nullptr);
    std::vector<uint64_t> words(size);
    generate(words.data());
    return words;
  }
};

class FheKey : public Owner<mgpu_fhe_key> {
 public:
  FheKey(const mgpu_fhe* fhe, std::span<const uint64_t> words, uint32_t kind,
         uint64_t galois_element = 0)
      : Owner(
            [&](auto out) {
              return mgpu_fhe_key_create(fhe, words.data(), words.size(), kind, galois_element,
                                         out);
            },
            mgpu_fhe_key_destroy) {}

  FheKey(const mgpu_fhe* fhe, uint32_t kind, mgpu_key_config config,
         std::span<const uint64_t> words)
      : Owner(
            [&](auto out) {
              config = sized(config);
              return mgpu_fhe_key_import(fhe, words.data(), words.size(), kind, &config, out);
            },
            mgpu_fhe_key_destroy) {}
};

class FheMatrix : public Owner<mgpu_fhe_matrix> {
 public:
  FheMatrix(const mgpu_fhe* fhe, mgpu_fhe_matrix_config config, std::span<const uint64_t> words)
      : Owner(
            [&](auto out) {
              config = sized(config);
              return mgpu_fhe_matrix_create(fhe, words.data(), words.size(), &config, out);
            },
            mgpu_fhe_matrix_destroy) {}
};

}  // namespace owners
}  // namespace mgpu

#endif
