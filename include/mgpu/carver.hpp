// Divides a kernel's dynamic shared memory into aligned arrays. Header-only; C++14 or later.
//
//   __global__ void kernel(size_t n) {
//     auto shared = mgpu::Carver::dynamic_shared();
//     auto* flags = shared.take<char>(n);
//     auto* words = shared.take<uint64_t>(n);  // aligned, whatever n is
//   }
//   kernel<<<grid, block, mgpu::CarverSize().add<char>(n).add<uint64_t>(n).bytes()>>>(n);
#ifndef MGPU_CARVER_HPP
#define MGPU_CARVER_HPP

#include <cstddef>
#include <cstdint>

#ifdef __CUDACC__
#define MGPU_CARVER_FUNCTION __host__ __device__ __forceinline__
#else
#define MGPU_CARVER_FUNCTION
#endif

namespace mgpu {

// Hands out consecutive arrays from any block of memory. Alignments are powers of two.
class Carver {
 public:
  // What dynamic shared memory is aligned to, and CarverSize counts on.
  static constexpr std::size_t kBaseAlignment = 16;

  MGPU_CARVER_FUNCTION explicit Carver(void* memory) : base_(static_cast<unsigned char*>(memory)) {}

#ifdef __CUDACC__
  __device__ __forceinline__ static Carver dynamic_shared() {
    extern __shared__ __align__(kBaseAlignment) unsigned char mgpu_dynamic_shared[];
    Carver carver(mgpu_dynamic_shared);
    carver.base_alignment_ = kBaseAlignment;
    return carver;
  }
#endif

  // Room for `count` objects, uninitialised, aligned for T and to `alignment`.
  template <class T>
  MGPU_CARVER_FUNCTION T* take(std::size_t count, std::size_t alignment = alignof(T)) {
    const std::size_t mask = (alignment - 1) | (alignof(T) - 1);
    // An offset from the base, so that the compiler still knows the address space. Where the base
    // is known to be aligned, its address drops out, and constant counts cost no instruction.
    const std::size_t base = mask < base_alignment_ ? 0 : reinterpret_cast<std::uintptr_t>(base_);
    const std::size_t start = used_ + (-(base + used_) & mask);
    used_ = start + count * sizeof(T);
    return reinterpret_cast<T*>(base_ + start);
  }

  // The bytes taken so far, padding included.
  MGPU_CARVER_FUNCTION std::size_t used() const { return used_; }

 private:
  unsigned char* base_;
  std::size_t base_alignment_ = 1;
  std::size_t used_ = 0;
};

// The bytes that the same sequence of Carver::take needs, from a base with kBaseAlignment.
class CarverSize {
 public:
  template <class T>
  MGPU_CARVER_FUNCTION constexpr CarverSize add(std::size_t count,
                                                std::size_t alignment = alignof(T)) const {
    const std::size_t mask = (alignment - 1) | (alignof(T) - 1);
    const std::size_t known = mask & (Carver::kBaseAlignment - 1);
    CarverSize sum;
    // Beyond the base's alignment, the padding depends on the address: allow for the most.
    sum.bytes_ = ((bytes_ + known) & ~known) + (mask - known) + count * sizeof(T);
    return sum;
  }

  MGPU_CARVER_FUNCTION constexpr std::size_t bytes() const { return bytes_; }

 private:
  std::size_t bytes_ = 0;
};

}  // namespace mgpu

#undef MGPU_CARVER_FUNCTION

#endif
