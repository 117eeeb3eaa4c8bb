#include "runtime/memory.hpp"

#include <mgpu/memory.h>

#include <array>

#include "base/best_effort.hpp"
#include "capi/handles.hpp"
#include "collective/collectives.hpp"

using namespace mgpu;
using namespace mgpu::capi;

namespace {

void require_host_span(const Stream& stream, const void* host, u64 bytes) {
  if (bytes == 0) return;
  deref(static_cast<const char*>(host), "host");
  require_pinned_room(stream.device().resources().context(), host, bytes, "host");
}

// A blocking call says so before it queues anything.
Stream& blocking_stream(const mgpu_stream* handle) {
  Stream& stream = stream_of(handle);
  if (stream.capturing()) {
    fail(MGPU_ERROR_INVALID_STATE, "The stream of device ", stream.device().index(),
         " is being captured in a graph, so nothing can block on it; use mgpu_upload_async or "
         "mgpu_download_async.");
  }
  return stream;
}

// False if there is nothing to do.
bool check_copy(const void* out, const void* in, u64 bytes) {
  require(out == in || !overlap(out, bytes, in, bytes),
          "The source and the destination overlap; copy through another buffer.");
  return bytes != 0 && out != in;
}

void upload(Stream& stream, void* out, const void* host, u64 bytes) {
  require_device_span(stream.device(), out, bytes, "out");
  require_host_span(stream, host, bytes);
  if (check_copy(out, host, bytes)) stream.copy(out, host, bytes);
}

void download(Stream& stream, void* host, const void* in, u64 bytes) {
  require_device_span(stream.device(), in, bytes, "in");
  require_host_span(stream, host, bytes);
  if (check_copy(host, in, bytes)) stream.copy(host, in, bytes);
}

}  // namespace

mgpu_status mgpu_alloc(mgpu_stream* stream, void** memory, uint64_t bytes) {
  return guarded([&] {
    void*& result = deref(memory, "memory");
    result = allocate(stream_of(stream), bytes);
  });
}

mgpu_status mgpu_alloc_upload(mgpu_stream* stream, void** memory, uint64_t bytes, const void* host,
                              uint64_t host_bytes) {
  return guarded([&] {
    Stream& queue = blocking_stream(stream);
    void*& result = deref(memory, "memory");
    require(host_bytes <= bytes, "host_bytes is ", host_bytes, ", more than the ", bytes,
            " bytes to allocate.");
    require_host_span(queue, host, host_bytes);
    void* allocation = allocate(queue, bytes);
    try {
      if (bytes > host_bytes) queue.fill(advance(allocation, host_bytes), 0, bytes - host_bytes);
      if (host_bytes != 0) queue.copy(allocation, host, host_bytes);
      queue.drain();
    } catch (...) {
      best_effort([&] { release(queue, allocation); });
      throw;
    }
    result = allocation;
  });
}

mgpu_status mgpu_free(mgpu_stream* stream, void* memory) {
  return guarded([&] { release(stream_of(stream), memory); });
}

mgpu_status mgpu_free_all(mgpu_context* context, uint32_t device) {
  return guarded([&] {
    const auto devices = devices_of(context_of(context), device);
    for (const Device* each : devices) {
      if (each->resources().capturing()) {
        fail(MGPU_ERROR_INVALID_STATE, "A stream of device ", each->index(),
             " is being captured, and the graph may use its memory; end the capture first.");
      }
    }
    for (Device* each : devices) release_all(*each);
  });
}

mgpu_status mgpu_trim(mgpu_context* context, uint32_t device) {
  return guarded([&] {
    for (const Device* each : devices_of(context_of(context), device)) each->resources().trim();
  });
}

mgpu_status mgpu_device_get_memory(const mgpu_context* context, uint64_t* free_bytes,
                                   uint64_t* total_bytes, uint32_t device) {
  return guarded([&] {
    uint64_t& total = deref(total_bytes, "total_bytes");
    const MemoryInfo info = available_memory(context_of(context).device(device));
    deref(free_bytes, "free_bytes") = info.free;
    total = info.total;
  });
}

mgpu_status mgpu_host_alloc(mgpu_context* context, void** memory, uint64_t bytes) {
  return guarded([&] {
    Context& owner = context_of(context);
    void*& result = deref(memory, "memory");
    const auto buffer = std::make_shared<Buffer>(owner.device(0), bytes, Placement::kPinnedHost);
    if (bytes != 0) owner.pinned_allocations().add({buffer->data(), bytes, true, buffer});
    result = buffer->data();
  });
}

mgpu_status mgpu_host_free(mgpu_context* context, void* memory) {
  return guarded([&] {
    Context& owner = context_of(context);
    if (memory == nullptr) return;
    owner.drain();
    require(
        owner.pinned_allocations().remove(memory, true).has_value(), "The pointer ", memory,
        " is not live pinned memory of this context; free what mgpu_host_alloc returned, once.");
    owner.device(0).free_retired();
  });
}

mgpu_status mgpu_host_register(mgpu_context* context, void* memory, uint64_t bytes) {
  return guarded([&] {
    Context& owner = context_of(context);
    deref(static_cast<const char*>(memory), "memory");
    require(bytes != 0 && bytes <= std::min(Usage::kMaxBytes, ~reinterpret_cast<uintptr_t>(memory)),
            "bytes is ", bytes, "; give the size of the memory.");
    require(!owner.pinned_allocations().touches(memory, bytes), "Some of the ", bytes, " bytes at ",
            memory, " are pinned already; register each byte once.");
    for (u32 g = 0; g < owner.device_count(); ++g) {
      require(!owner.device(g).resources().allocations().touches(memory, bytes),
              "memory is in that of device ", g, ", but must be in that of the host.");
    }
    // It is not the caller's to pass to mgpu_host_free.
    owner.pinned_allocations().add(
        {memory, bytes, false, std::make_shared<Buffer>(owner.device(0), memory, bytes)});
  });
}

mgpu_status mgpu_host_unregister(mgpu_context* context, void* memory) {
  return guarded([&] {
    Context& owner = context_of(context);
    if (memory == nullptr) return;
    owner.drain();
    require(owner.pinned_allocations().remove(memory, false).has_value(), "The pointer ", memory,
            " is not registered with this context; pass what mgpu_host_register took, once.");
  });
}

mgpu_status mgpu_upload(mgpu_stream* stream, void* out, const void* host, uint64_t bytes) {
  return guarded([&] {
    upload(blocking_stream(stream), out, host, bytes);
    stream->stream->synchronize();
  });
}

mgpu_status mgpu_download(mgpu_stream* stream, void* host, const void* in, uint64_t bytes) {
  return guarded([&] {
    download(blocking_stream(stream), host, in, bytes);
    stream->stream->synchronize();
  });
}

mgpu_status mgpu_upload_async(mgpu_stream* stream, void* out, const void* host, uint64_t bytes) {
  return guarded([&] { upload(stream_of(stream), out, host, bytes); });
}

mgpu_status mgpu_download_async(mgpu_stream* stream, void* host, const void* in, uint64_t bytes) {
  return guarded([&] { download(stream_of(stream), host, in, bytes); });
}

mgpu_status mgpu_memset(mgpu_stream* stream, void* out, uint8_t value, uint64_t bytes) {
  return guarded([&] {
    Stream& queue = stream_of(stream);
    require_device_span(queue.device(), out, bytes, "out");
    if (bytes != 0) queue.fill(out, value, bytes);
  });
}

mgpu_status mgpu_p2p_copy(mgpu_context* context, mgpu_stream* out_stream, mgpu_stream* in_stream,
                          void* out, uint32_t out_device, const void* in, uint32_t in_device,
                          uint64_t bytes) {
  return traced(__func__, [&] {
    const Context& owner = context_of(context);
    const std::array streams{&stream_on(owner, out_device, out_stream, "out_stream"),
                             &stream_on(owner, in_device, in_stream, "in_stream")};
    require_own_span(streams[0]->device(), out, bytes, "The destination");
    require_own_span(streams[1]->device(), in, bytes, "The source");
    check_copy(out, in, bytes);
    const Transfer transfer{0, out, 1, in, bytes};
    LocalTransport().exchange(streams, {&transfer, 1});
  });
}
