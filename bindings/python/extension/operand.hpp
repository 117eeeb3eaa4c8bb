// An array that a call reads or writes, seen through DLPack.
#pragma once

#include <nanobind/ndarray.h>

#include "integers.hpp"

namespace mgpu::python {

// In elements. The last axis of an array of 32-byte elements, which has their words, is left out.
using Shape = std::vector<u64>;

struct Axis {
  u64 size;
  int64_t stride;  // in elements
  bool operator==(const Axis&) const = default;
};
using Axes = std::vector<Axis>;

// One axis that steps through all of these, in order and forwards, if there is one. With fewer than
// two elements its stride is 0, which is "the default" to the C interface.
std::optional<Axis> flatten(std::span<const Axis> axes);

// The sizes that an axis may have.
struct Extent {
  Extent(u64 size) : least(size), most(size) {}
  Extent(u64 least, u64 most) : least(least), most(most) {}
  u64 least;
  u64 most;
};
const Extent kAnySize = {0, UINT64_MAX};

struct Element {
  static Element of(u32 bytes, const std::vector<nb::int_>& moduli);

  u32 bytes = sizeof(u64);
  bool needs_sign_bit = false;  // some residues do not fit a signed integer of that size
};

// An output is the caller's, which is written or updated, or a new array, which is filled.
enum class Access { kRead, kUpdate, kWrite, kFill };

// Of what the C interface reads as vectors.
constexpr u32 kVectorBytes = 16;

class Operand {
 public:
  // Checks the type, the dtype, the kind of device, and that an output can be written.
  Operand(std::string name, nb::handle given, Element element, Access access = Access::kRead);

  // A new array of this one's kind and device.
  [[nodiscard]] nb::object empty_like(const Shape& shape) const;

  [[nodiscard]] const std::string& name() const { return name_; }
  [[nodiscard]] bool is_read() const { return access_ <= Access::kUpdate; }
  [[nodiscard]] bool is_output() const { return access_ != Access::kRead; }
  [[nodiscard]] const Axes& axes() const { return axes_; }
  [[nodiscard]] size_t rank() const { return axes_.size(); }
  [[nodiscard]] u64 bytes() const { return tensor_.nbytes(); }
  [[nodiscard]] u64 from_end(size_t place) const { return axes_[rank() - place].size; }

  // The last `item_rank` axes are an item. These count the items, and give them another shape.
  [[nodiscard]] u64 count(size_t item_rank = 0) const;
  [[nodiscard]] Shape shape(size_t item_rank = 0, const Shape& item = {}) const;

  void require_shape(const Shape& wanted) const;
  void require_flat_or(const Shape& wanted) const;
  void require_items(const std::vector<Extent>& item) const;
  [[noreturn]] void refuse_shape(const std::string& but) const;

  [[nodiscard]] bool aligned(u32 alignment) const;
  // These two go on with a contiguous copy, if the array is not laid out as they need.
  void pack(u32 alignment = 1);
  // The distance between items, which are contiguous.
  u64 item_stride(size_t item_rank, u32 alignment = 1);

  // The array's GPU, or nothing for the host.
  [[nodiscard]] std::optional<int> gpu() const { return gpu_; }
  [[nodiscard]] std::string place() const { return gpu_ ? text("GPU ", *gpu_) : "the host"; }
  [[nodiscard]] bool same_framework(const Operand& other) const {
    return framework_.is(other.framework_);
  }
  // The cudaStream_t that its framework now queues work on, if it has such a notion.
  [[nodiscard]] std::optional<uintptr_t> current_stream() const;
  // Makes a cudaStream_t wait for what its framework has queued.
  void order_before(uintptr_t cuda_stream) const;

  // Refuses a negative value in host memory that is read. It needs no GIL.
  void check_values() const;

  template <class T = void>
  [[nodiscard]] T* data() const {
    return static_cast<T*>(const_cast<void*>(stand_in_ != nullptr ? stand_in_ : tensor_.data()));
  }
  [[nodiscard]] u64* words() const { return data<u64>(); }
  // From now on data() is this memory, which has the same layout; null undoes that.
  void redirect(void* stand_in) { stand_in_ = stand_in; }

  // Completes an output, and returns it.
  [[nodiscard]] nb::object finish() const;
  // Makes an array that this one's empty_like gave into a list, if this one was given as one.
  [[nodiscard]] nb::object as_given(nb::object result) const;

 private:
  [[nodiscard]] bool wide() const { return element_.bytes == kWideBytes; }
  [[nodiscard]] u32 word_bytes() const { return element_.bytes / words_of(element_.bytes); }
  [[nodiscard]] bool is_signed() const;
  [[nodiscard]] std::string describe(const std::vector<std::string>& sizes) const;
  [[noreturn]] void refuse_type() const;
  void read_tensor();
  void read_axes();
  void use_copy();

  std::string name_;
  Element element_;
  Access access_;
  bool listed_;
  nb::object given_;      // as an array
  nb::object array_;      // that, or its copy
  nb::object framework_;  // see _frameworks.py
  nb::ndarray<nb::ro> tensor_;
  Axes axes_;
  std::optional<int> gpu_;
  void* stand_in_ = nullptr;
};

// The layout that `arrange` finds for each of several operands, which the C interface takes once.
auto common_layout(const std::vector<Operand*>& operands, const auto& arrange) {
  const auto first = arrange(*operands.front());
  const auto alike = [&](Operand* operand) { return arrange(*operand) == first; };
  if (std::ranges::all_of(operands, alike)) return first;
  for (Operand* operand : operands) operand->pack(kVectorBytes);
  return arrange(*operands.front());
}

// Contiguous words that must be in host memory, such as a key's.
Operand host_words(nb::handle words);

}  // namespace mgpu::python
