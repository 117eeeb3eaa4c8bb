// The stand-in's memory: who may touch what, pools, and the copy engines.
#include <sys/mman.h>

#include <algorithm>
#include <cstring>

#include "base/bits.hpp"
#include "tests/cuda_model/state.hpp"

namespace mgpu::model {
namespace {

constexpr u64 kPoolGranule = u64{2} << 20;

void* map_pages(void* at, u64 bytes, int protection) {
  const int flags = MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE | (at != nullptr ? MAP_FIXED : 0);
  void* pages = mmap(at, bytes, protection, flags, -1, 0);
  demand(pages != MAP_FAILED, cudaErrorMemoryAllocation);
  return pages;
}

u64 total_bytes(int gpu) { return gpu_at(gpu).card.memory_gib * (u64{1} << 30); }

u64 free_bytes(int gpu) {
  u64 taken = gpu_at(gpu).plain_bytes + gpu_at(gpu).default_pool->reserved;
  for (const auto& [handle, pool] : world().pools.objects) {
    if (pool->gpu == gpu) taken += pool->reserved;
  }
  return total_bytes(gpu) - taken;
}

void* add_block(const Block& block) {
  void* memory = map_pages(nullptr, block.bytes, PROT_READ | PROT_WRITE);
  world().blocks.emplace(static_cast<const char*>(memory), block);
  return memory;
}

void* allocate_in(const std::shared_ptr<MemoryPool>& pool, u64 bytes, cudaStream_t stream) {
  demand(!lane_of(stream).captured, cudaErrorNotSupported, "the model lacks allocation nodes");
  demand(bytes <= total_bytes(pool->gpu), cudaErrorMemoryAllocation);
  const u64 reserved = divide_up(pool->used + bytes, kPoolGranule) * kPoolGranule;
  demand(reserved <= pool->reserved + free_bytes(pool->gpu), cudaErrorMemoryAllocation);
  pool->reserved = std::max(pool->reserved, reserved);
  pool->used += bytes;
  const bool lossy = gpu_at(pool->gpu).loss == Loss::kPoolMemoryMappedAfterGrant &&
                     pool->access.count() > 1 && pool->used > pool->reserved_before_grant;
  return add_block({bytes, pool->gpu, pool, lossy});
}

// Takes the block off the books, and returns what makes it unusable.
std::function<void()> release_block(void* memory, bool pinned) {
  const auto found = world().blocks.find(static_cast<const char*>(memory));
  demand(
      found != world().blocks.end() && !found->second.released && (found->second.gpu < 0) == pinned,
      cudaErrorInvalidValue, "the pointer is not a live allocation of that kind");
  Block& block = found->second;
  block.released = true;
  if (!pinned) (block.pool ? block.pool->used : gpu_at(block.gpu).plain_bytes) -= block.bytes;
  return [memory, &block] {
    block.freed = true;
    map_pages(memory, block.bytes, PROT_NONE);
  };
}

// Zeros cost no memory, so that tests can ask for transforms of gigabytes.
void fill_bytes(char* to, int value, u64 bytes) {
  constexpr u64 kStep = u64{64} << 10;  // whole pages on any host
  const u64 head = std::min(bytes, -reinterpret_cast<std::uintptr_t>(to) % kStep);
  const u64 pages = value == 0 ? (bytes - head) / kStep * kStep : 0;
  std::memset(to, value, head);
  if (pages != 0) madvise(to + head, pages, MADV_DONTNEED);
  std::memset(to + head + pages, value, bytes - head - pages);
}

void demand_live(const void* pointer, u64 bytes) {
  const Block* block = block_at(pointer);
  if (block == nullptr) return;
  demand(!block->freed, cudaErrorIllegalAddress, "the memory has been freed");
  demand(block_at(static_cast<const char*>(pointer) + bytes - 1) == block, cudaErrorIllegalAddress,
         "the bytes run past their allocation");
}

// CUDA takes cudaMalloc's memory through the host where it must. With a pool's memory, that fails
// in a graph, and has been seen to fail elsewhere.
void demand_copyable(int gpu, const Block* to, const Block* from) {
  Gpus involved = Gpus().set(gpu);
  for (const Block* end : {to, from}) {
    if (end != nullptr && end->gpu >= 0) involved.set(end->gpu);
  }
  if (involved.count() > 1) ++gpu_at(gpu).tally.peer_copies;
  for (const Block* end : {to, from}) {
    demand(end == nullptr || !end->pool || (involved & ~end->pool->access).none(),
           cudaErrorInvalidValue, "the copy involves a GPU that has no access to the pool");
  }
}

}  // namespace

Block* block_at(const void* pointer) {
  const auto* address = static_cast<const char*>(pointer);
  const auto after = world().blocks.upper_bound(address);
  if (after == world().blocks.begin()) return nullptr;
  auto& [start, block] = *std::prev(after);
  return address < start + block.bytes ? &block : nullptr;
}

bool maps(int gpu, const Block& block) {
  if (block.pool) return block.pool->access[gpu];
  return block.gpu < 0 || block.gpu == gpu || gpu_at(gpu).peers[block.gpu];
}

void touch(int gpu, const void* pointer, u64 bytes) {
  const Block* block = block_at(pointer);
  demand(block != nullptr, cudaErrorIllegalAddress, "a kernel touches pageable memory");
  demand_live(pointer, bytes);
  demand(maps(gpu, *block), cudaErrorIllegalAddress, "GPU ", gpu, " has no access to ",
         block->pool ? "a pool" : "the memory", " of GPU ", block->gpu);
}

void move_bytes(int gpu, void* to, const void* from, u64 bytes) {
  demand_live(to, bytes);
  demand_live(from, bytes);
  const Block* target = block_at(to);
  if (target == nullptr || !target->lossy || target->gpu == gpu) std::memcpy(to, from, bytes);
}

}  // namespace mgpu::model

using namespace mgpu::model;

cudaError_t cudaMalloc(void** memory, size_t bytes) {
  return entry([&] {
    demand_no_strict_capture();
    const int gpu = current_gpu();
    demand(bytes <= free_bytes(gpu), cudaErrorMemoryAllocation);
    *memory = add_block({bytes, gpu, nullptr, gpu_at(gpu).loss == Loss::kPlainMemory});
    gpu_at(gpu).plain_bytes += bytes;
  });
}

cudaError_t cudaHostAlloc(void** memory, size_t bytes, unsigned /*flags*/) {
  return entry([&] {
    demand_no_strict_capture();
    current_gpu();
    *memory = add_block({bytes, -1});
  });
}

cudaError_t cudaHostRegister(void* memory, size_t bytes, unsigned /*flags*/) {
  return entry([&] {
    demand_no_strict_capture();
    current_gpu();
    demand(block_at(memory) == nullptr, cudaErrorHostMemoryAlreadyRegistered);
    world().blocks.emplace(static_cast<const char*>(memory), Block{bytes, -1});
  });
}

cudaError_t cudaHostUnregister(void* memory) {
  return entry([&] {
    demand_no_strict_capture();
    current_gpu();
    demand(world().blocks.erase(static_cast<const char*>(memory)) == 1,
           cudaErrorHostMemoryNotRegistered);
  });
}

// It waits for the GPUs that map the memory, unless that is from a pool.
cudaError_t cudaFree(void* memory) {
  return entry([&] {
    demand_no_strict_capture();
    current_gpu();
    if (memory == nullptr) return;
    const Block* block = block_at(memory);
    for (int gpu = 0; block != nullptr && !block->pool && gpu < std::ssize(world().gpus); ++gpu) {
      if (maps(gpu, *block)) finish_gpu(gpu);
    }
    release_block(memory, false)();
  });
}

cudaError_t cudaFreeHost(void* memory) {
  return entry([&] {
    demand_no_strict_capture();
    current_gpu();
    finish_gpu(-1);
    release_block(memory, true)();
  });
}

cudaError_t cudaMallocAsync(void** memory, size_t bytes, cudaStream_t stream) {
  return entry(
      [&] { *memory = allocate_in(gpu_at(lane_of(stream).gpu).default_pool, bytes, stream); });
}

cudaError_t cudaMallocFromPoolAsync(void** memory, size_t bytes, cudaMemPool_t pool,
                                    cudaStream_t stream) {
  return entry([&] { *memory = allocate_in(world().pools.at(pool), bytes, stream); });
}

cudaError_t cudaFreeAsync(void* memory, cudaStream_t stream) {
  return entry([&] {
    demand_uncaptured(lane_of(stream));
    enqueue(lane_of(stream), release_block(memory, false));
  });
}

cudaError_t cudaMemGetInfo(size_t* free, size_t* total) {
  return entry([&] {
    *free = free_bytes(current_gpu());
    *total = total_bytes(current_gpu());
  });
}

cudaError_t cudaPointerGetAttributes(cudaPointerAttributes* attributes, const void* pointer) {
  return entry([&] {
    const int gpu = current_gpu();
    const Block* block = block_at(pointer);
    *attributes = {.type = cudaMemoryTypeUnregistered, .device = cudaInvalidDeviceId};
    if (block == nullptr) return;
    demand(!block->released, cudaErrorInvalidValue, "the memory has been freed");
    attributes->type = block->gpu < 0 ? cudaMemoryTypeHost : cudaMemoryTypeDevice;
    attributes->device = block->gpu < 0 ? gpu : block->gpu;
    if (maps(gpu, *block)) attributes->devicePointer = const_cast<void*>(pointer);
  });
}

cudaError_t cudaMemPoolCreate(cudaMemPool_t* pool, const cudaMemPoolProps* properties) {
  return entry([&] {
    const int gpu = properties->location.id;
    demand(gpu_at(gpu).card.pools, cudaErrorNotSupported, "GPU ", gpu, " has no pools");
    *pool = world().pools.add(std::make_shared<MemoryPool>(MemoryPool{gpu, Gpus().set(gpu)}));
  });
}

// The documents allow it with access granted, but drivers pass that access on to a later pool that
// gets the same handle (NVIDIA's bug 5698116).
cudaError_t cudaMemPoolDestroy(cudaMemPool_t pool) {
  return entry([&] {
    const Gpus access = world().pools.at(pool)->access;
    world().pools.remove(pool);
    demand(access.count() == 1, cudaErrorInvalidValue, "other GPUs still have access");
  });
}

cudaError_t cudaMemPoolSetAccess(cudaMemPool_t handle, const cudaMemAccessDesc* list,
                                 size_t count) {
  return entry([&] {
    MemoryPool& pool = *world().pools.at(handle);
    for (const cudaMemAccessDesc* entry = list; entry != list + count; ++entry) {
      const int gpu = entry->location.id;
      const bool granted = entry->flags != cudaMemAccessFlagsProtNone;
      demand(gpu == pool.gpu ? granted : gpu_at(gpu).linked[pool.gpu], cudaErrorInvalidDevice,
             "the access of GPU ", gpu, " to a pool of GPU ", pool.gpu, " cannot be changed");
      pool.access[gpu] = granted;
      pool.reserved_before_grant = pool.reserved;
    }
  });
}

cudaError_t cudaMemPoolSetAttribute(cudaMemPool_t pool, cudaMemPoolAttr /*attribute*/,
                                    void* /*value*/) {
  return entry([&] { static_cast<void>(world().pools.at(pool)); });
}

cudaError_t cudaMemPoolGetAttribute(cudaMemPool_t handle, cudaMemPoolAttr attribute, void* value) {
  return entry([&] {
    const MemoryPool& pool = *world().pools.at(handle);
    const bool used = attribute == cudaMemPoolAttrUsedMemCurrent;
    demand(used || attribute == cudaMemPoolAttrReservedMemCurrent, cudaErrorNotSupported,
           "the model lacks attribute ", attribute);
    *static_cast<mgpu::u64*>(value) = used ? pool.used : pool.reserved;
  });
}

cudaError_t cudaMemPoolTrimTo(cudaMemPool_t handle, size_t /*kept*/) {
  return entry([&] {
    MemoryPool& pool = *world().pools.at(handle);
    pool.reserved = mgpu::divide_up(pool.used, kPoolGranule) * kPoolGranule;
    pool.reserved_before_grant = std::min(pool.reserved_before_grant, pool.reserved);
  });
}

// With pageable memory it blocks, except in an upload of up to 64 KiB.
cudaError_t cudaMemcpyAsync(void* to, const void* from, size_t bytes, cudaMemcpyKind /*kind*/,
                            cudaStream_t stream) {
  return entry([&] {
    Lane& lane = lane_of(stream);
    demand_current(lane.gpu);
    if (bytes == 0) return;
    demand_copyable(lane.gpu, block_at(to), block_at(from));
    if (!lane.captured && block_at(from) == nullptr && block_at(to) != nullptr &&
        bytes <= 64 << 10) {
      const std::string taken(static_cast<const char*>(from), bytes);
      return enqueue(lane, [=, gpu = lane.gpu] { move_bytes(gpu, to, taken.data(), bytes); });
    }
    enqueue(lane, [=, gpu = lane.gpu] { move_bytes(gpu, to, from, bytes); });
    if (!lane.captured && (block_at(to) == nullptr || block_at(from) == nullptr)) {
      finish(lane.frontier);
    }
  });
}

cudaError_t cudaMemcpy2DAsync(void* to, size_t to_pitch, const void* from, size_t from_pitch,
                              size_t width, size_t height, cudaMemcpyKind /*kind*/,
                              cudaStream_t stream) {
  return entry([&] {
    Lane& lane = lane_of(stream);
    demand_current(lane.gpu);
    demand(width <= std::min(to_pitch, from_pitch), cudaErrorInvalidPitchValue);
    demand(block_at(to) != nullptr && block_at(from) != nullptr, cudaErrorNotSupported,
           "the model lacks blocks of pageable memory");
    demand_copyable(lane.gpu, block_at(to), block_at(from));
    enqueue(lane, [=, gpu = lane.gpu] {
      for (size_t row = 0; row < height; ++row) {
        move_bytes(gpu, static_cast<char*>(to) + row * to_pitch,
                   static_cast<const char*>(from) + row * from_pitch, width);
      }
    });
  });
}

cudaError_t cudaMemsetAsync(void* to, int value, size_t bytes, cudaStream_t stream) {
  return entry([&] {
    Lane& lane = lane_of(stream);
    demand_current(lane.gpu);
    if (bytes == 0) return;
    enqueue(lane, [=, gpu = lane.gpu] {
      touch(gpu, to, bytes);
      fill_bytes(static_cast<char*>(to), value, bytes);
    });
  });
}
