// What the library's kernels do in the stand-in. They are known by their names: the copy kernels
// move their data, and the others touch the memory that their arguments point to.
#include <array>
#include <cstring>
#include <span>
#include <typeinfo>

#include "kernels/copy/jobs.hpp"
#include "kernels/four_step/jobs.hpp"
#include "kernels/lde/fields.hpp"
#include "kernels/lde/jobs.hpp"
#include "kernels/lde/pass.hpp"
#include "kernels/ntt/pass.hpp"
#include "kernels/rns/jobs.hpp"
#include "math/butterfly/arithmetic.hpp"
#include "tests/cuda_model/state.hpp"

namespace mgpu::model {
namespace {

using Addresses = std::vector<const void*>;

bool mentions(const std::string& kernel, const std::string& word) {
  return kernel.find(word) != std::string::npos;
}

template <class Type>
bool mentions(const std::string& kernel) {
  static const std::string name = demangled(typeid(Type).name());
  return mentions(kernel, name);
}

// The words of an argument that point into some allocation.
template <class Argument>
void collect(Addresses& addresses, const void* argument) {
  Argument copy = *static_cast<const Argument*>(argument);
#if __has_builtin(__builtin_clear_padding)
  __builtin_clear_padding(&copy);
#endif
  std::array<const void*, sizeof copy / sizeof(void*)> words{};
  std::memcpy(static_cast<void*>(words.data()), &copy, sizeof words);
  for (const void* word : words) {
    if (block_at(word) != nullptr) addresses.push_back(word);
  }
}

template <class A>
void collect_limbs(Addresses& addresses, const void* argument) {
  const auto& limbs = *static_cast<const tiles::Limbs<A>*>(argument);
  for (const tiles::Limb<A>& limb : std::span(limbs.at, limbs.count)) {
    addresses.insert(addresses.end(), {limb.out, limb.in, limb.table});
  }
}

template <class... As>
void collect_transform(Addresses& addresses, const std::string& kernel, const void* argument,
                       std::variant<As...>* /*arithmetics*/) {
  ((mentions<As>(kernel) ? collect_limbs<As>(addresses, argument) : void()), ...);
}

template <class... Kernels>
void collect_rns(Addresses& addresses, const std::string& kernel, const void* argument,
                 std::variant<const Kernels*...>* /*kernels*/) {
  ((mentions<Kernels>(kernel) ? collect<Kernels>(addresses, argument) : void()), ...);
}

Addresses addresses_in(const std::string& kernel, void** arguments) {
  Addresses addresses;
  if (mentions(kernel, "pass_kernel")) {
    collect_transform(addresses, kernel, arguments[1], static_cast<Arithmetic*>(nullptr));
  } else if (mentions(kernel, "rns_kernel")) {
    collect_rns(addresses, kernel, arguments[0], static_cast<rns::AnyKernel*>(nullptr));
  } else if (mentions(kernel, "four_step_kernel")) {
    collect<FourStepJob>(addresses, arguments[1]);
  } else if (mentions(kernel, "lde_kernel")) {
    mentions<lde::Field31>(kernel) ? collect<lde::Pass<lde::Field31>>(addresses, arguments[0])
                                   : collect<lde::Pass<lde::Field64>>(addresses, arguments[0]);
  } else if (mentions(kernel, "spread_kernel")) {
    collect<SpreadJob>(addresses, arguments[0]);
  } else if (mentions(kernel, "move_kernel")) {
    collect<std::array<void*, 2>>(addresses, arguments[0]);  // every job starts with `out` and `in`
  }
  std::erase(addresses, nullptr);
  return addresses;
}

void copy_by_kernel(int gpu, const Segment& segment) {
  if (segment.bytes == 0) return;
  touch(gpu, segment.to, segment.bytes);
  touch(gpu, segment.from, segment.bytes);
  move_bytes(gpu, segment.to, segment.from, segment.bytes);
}

}  // namespace

std::function<void()> effect_of(const std::string& kernel, int gpu, dim3 grid, void** arguments) {
  if (mentions(kernel, "copy_segments_kernel")) {
    const auto* first = static_cast<const Segment*>(arguments[0]);
    return [gpu, segments = std::vector(first, first + grid.y)] {
      for (const Segment& segment : segments) copy_by_kernel(gpu, segment);
    };
  }
  if (mentions(kernel, "copy_rows_kernel")) {
    return [gpu, copy = *static_cast<const RowCopy*>(arguments[0])] {
      touch(gpu, copy.indexes, copy.rows * sizeof(u64));
      for (u64 row = 0; row < copy.rows; ++row) copy_by_kernel(gpu, copy.row(row));
    };
  }
  return [gpu, addresses = addresses_in(kernel, arguments)] {
    for (const void* address : addresses) touch(gpu, address);
  };
}

}  // namespace mgpu::model
