// Loads and stores that tell a GPU how to cache and how wide to go. On the host they are copies.
#pragma once

#include <bit>
#include <cstring>
#include <type_traits>

#include "base/types.hpp"

namespace mgpu {

inline constexpr size_t kVectorBytes = 16;
// A GPU's caches keep lines, and fill them a sector at a time.
inline constexpr u32 kSectorBytes = 32;
inline constexpr u32 kCacheLineBytes = 128;

#ifdef __CUDA_ARCH__
namespace detail {

// A T as the widest pieces that a GPU moves at once, given its address's alignment.
template <class T, size_t kAlignment>
struct Pieces {
  static constexpr size_t kBytes = sizeof(T) < kAlignment ? sizeof(T) : kAlignment;
  using Piece =
      std::conditional_t<kBytes == 16, std::conditional_t<alignof(T) == 8, ulonglong2, uint4>,
                         std::conditional_t<kBytes == 8, unsigned long long, u32>>;
  static constexpr int kCount = sizeof(T) / kBytes;
  Piece pieces[kCount];

  template <class Load>
  static __device__ __forceinline__ T load(const void* from, Load load_piece) {
    Pieces all;
    MGPU_UNROLL
    for (int i = 0; i < kCount; ++i)
      all.pieces[i] = load_piece(static_cast<const Piece*>(from) + i);
    return std::bit_cast<T>(all);
  }
};

}  // namespace detail
#endif

// In all of these the address is aligned to the smaller of sizeof(T) and kAlignment.

template <class T, size_t kAlignment = kVectorBytes>
MGPU_HD T load(const void* from) {
#ifdef __CUDA_ARCH__
  return detail::Pieces<T, kAlignment>::load(from, [](auto* piece) { return *piece; });
#else
  T x;
  std::memcpy(&x, from, sizeof x);
  return x;
#endif
}

// For data that is read once: it passes by the first-level cache, which is left to the tables.
template <class T, size_t kAlignment = kVectorBytes>
MGPU_HD T load_once(const void* from) {
#ifdef __CUDA_ARCH__
  return detail::Pieces<T, kAlignment>::load(from, [](auto* piece) { return __ldcg(piece); });
#else
  return load<T>(from);
#endif
}

// For tables, which no kernel writes.
template <class T>
MGPU_HD T load_constant(const T* from) {
#ifdef __CUDA_ARCH__
  return detail::Pieces<T, kVectorBytes>::load(from, [](auto* piece) { return __ldg(piece); });
#else
  return load<T>(from);
#endif
}

template <size_t kAlignment = kVectorBytes, class T>
MGPU_HD void store(void* to, const T& x) {
#ifdef __CUDA_ARCH__
  using Pieces = detail::Pieces<T, kAlignment>;
  const auto all = std::bit_cast<Pieces>(x);
  MGPU_UNROLL
  for (int i = 0; i < Pieces::kCount; ++i)
    static_cast<typename Pieces::Piece*>(to)[i] = all.pieces[i];
#else
  std::memcpy(to, &x, sizeof x);
#endif
}

// From global to shared memory, 16 bytes, past the registers. They are there after `finish_copies`.
MGPU_HD void start_copy(void* to, const void* from) {
#ifdef __CUDA_ARCH__
  const auto shared = static_cast<u32>(__cvta_generic_to_shared(to));
  asm volatile("cp.async.cg.shared.global [%0], [%1], 16;" ::"r"(shared), "l"(from) : "memory");
#else
  std::memcpy(to, from, kVectorBytes);
#endif
}

MGPU_HD void finish_copies() {
#ifdef __CUDA_ARCH__
  asm volatile("cp.async.wait_all;" ::: "memory");
#endif
}

// A hint to bring global memory into the second-level cache.
MGPU_HD void prefetch([[maybe_unused]] const void* address) {
#ifdef __CUDA_ARCH__
  asm volatile("prefetch.global.L2 [%0];" ::"l"(address));
#endif
}

// As many words as fill a vector, or one that is longer.
template <class Word>
struct Vector {
  static constexpr int kWords = sizeof(Word) < kVectorBytes ? kVectorBytes / sizeof(Word) : 1;
  Word words[kWords];
};

// Entry i of an aligned table, loaded with its neighbours: a compiler loads each vector once.
template <class T>
MGPU_HD T load_of_vector(const T* table, u32 i) {
  constexpr u32 kWords = Vector<T>::kWords;
  return load_constant(reinterpret_cast<const Vector<T>*>(table) + i / kWords).words[i % kWords];
}

}  // namespace mgpu
