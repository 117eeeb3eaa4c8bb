// Constants that the host works out, and that every device keeps.
#pragma once

#include <cstring>
#include <functional>
#include <memory>
#include <span>
#include <vector>

#include "backend/buffer.hpp"
#include "kernels/rns/jobs.hpp"
#include "runtime/context.hpp"

namespace mgpu::rns {

using Words = std::span<const u64>;

inline u64 multiply_mod(u64 a, u64 b, u64 q) { return static_cast<u64>(u128{a} * b % q); }
inline u64 negate_mod(u64 a, u64 q) { return (q - a % q) % q; }
u64 product_mod(Words factors, u64 q);
// q is an odd prime that does not divide a.
u64 invert_mod(u64 a, u64 q);
double log2_of_product(Words factors);

// `over_special` may be empty.
std::vector<Prime> describe_primes(Words moduli, Words over_special);

template <class... Word>
bool in_vectors(const PolysOf<Word>&... x) {
  return ((reinterpret_cast<uintptr_t>(x.data) | x.stride * sizeof(Word)) | ...) % kVectorBytes ==
         0;
}

template <class Kernel>
void launch(Stream& stream, const Kernel& kernel) {
  stream.device().kernels.rns->launch(stream, &kernel);
}

class TableBuilder {
 public:
  // Returns the array's offset in words, which is aligned to a vector.
  template <class T>
  u32 append(const std::vector<T>& array) {
    static_assert(sizeof(T) % sizeof(u64) == 0);
    const size_t offset = words_.size();
    const size_t bytes = array.size() * sizeof(T);
    words_.resize(offset + divide_up(bytes, kVectorBytes) * Pair::kWords);
    if (bytes != 0)
      std::memcpy(words_.data() + offset, static_cast<const void*>(array.data()), bytes);
    return static_cast<u32>(offset);
  }

  [[nodiscard]] Words words() const { return words_; }

 private:
  std::vector<u64> words_;
};

// The same words on every device of a context.
class Resident {
 public:
  Resident() = default;
  // Blocking. Uploads them to each.
  Resident(const Context& context, Words words);
  // Blocking. So many words, which `fill` enqueues on the first device; the others get a copy.
  Resident(const Context& context, u64 words, const std::function<void(Stream&, u64*)>& fill);

  template <class T = u64>
  [[nodiscard]] const T* on(const Stream& stream, u64 offset = 0) const {
    return reinterpret_cast<const T*>(copies_[stream.device().index()]->as<const u64>() + offset);
  }

  // Call it after queuing work that reads them.
  void keep_for(Stream& stream) const { stream.keep_alive(copies_[stream.device().index()]); }

 private:
  std::vector<std::shared_ptr<const Buffer>> copies_;
};

}  // namespace mgpu::rns
