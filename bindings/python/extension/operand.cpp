#include "operand.hpp"

#include <climits>
#include <numeric>
#include <ranges>
#include <utility>

namespace mgpu::python {
namespace {

constexpr u32 kWideWords = words_of(kWideBytes);

// The stubs are made without the package's other modules, so those are imported late.
nb::object framework_of(nb::handle array) {
  static nb::handle lookup;
  if (!lookup)
    lookup = nb::getattr(nb::module_::import_("mgpu._frameworks"), "framework_of").release();
  return lookup(array.type());
}

nb::module_ words_module() { return nb::module_::import_("mgpu._words"); }

// The bitwise or of all the words.
template <class Word>
Word merge(const Word* words, std::span<const Axis> axes) {
  if (axes.empty()) return *words;
  const auto [size, stride] = axes.front();
  if (axes.size() == 1 && stride == 1)
    return std::reduce(words, words + size, Word{0}, std::bit_or());
  Word all = 0;
  for (u64 i = 0; i < size; ++i, words += stride) all |= merge(words, axes.subspan(1));
  return all;
}

}  // namespace

std::optional<Axis> flatten(std::span<const Axis> axes) {
  if (std::ranges::count(axes, 0U, &Axis::size) != 0) return Axis{0, 0};
  Axis all = {1, 0};
  for (const Axis& axis : axes | std::views::reverse) {
    if (axis.size == 1) continue;
    if (all.size == 1) all.stride = axis.stride;
    if (axis.stride <= 0 || static_cast<u64>(axis.stride) != all.stride * all.size) return {};
    all.size *= axis.size;
  }
  return all;
}

Element Element::of(u32 bytes, const std::vector<nb::int_>& moduli) {
  const auto fills = [&](const nb::int_& q) { return bit_length(q) == CHAR_BIT * bytes; };
  return {bytes, std::ranges::any_of(moduli, fills)};
}

Operand::Operand(std::string name, nb::handle given, Element element, Access access)
    : name_(std::move(name)),
      element_(element),
      access_(access),
      listed_(access == Access::kRead && (PyList_Check(given.ptr()) || PyTuple_Check(given.ptr()) ||
                                          PyRange_Check(given.ptr()))),
      given_(listed_ ? words_module().attr("encode")(name_, given, element.bytes)
                     : nb::borrow(given)),
      array_(given_),
      framework_(framework_of(array_)) {
  read_tensor();
  const bool loose_words = wide() && tensor_.size() != 0 && tensor_.stride(rank()) != 1;
  if (loose_words || !aligned(word_bytes())) use_copy();
}

void Operand::read_tensor() {
  const nb::object exported = framework_.attr("export")(array_);
  nb::ndarray<> writable;
  const bool changes = access_ == Access::kUpdate || access_ == Access::kWrite;
  if (changes && nb::try_cast(exported, writable, false)) {
    tensor_ = nb::ndarray<nb::ro>(writable);
  } else if (!nb::try_cast(exported, tensor_, false) || !tensor_.is_valid()) {
    refuse_type();
  }
  require(!changes || (writable.is_valid() && nb::cast<bool>(framework_.attr("mutable"))), name_,
          " is read-only or immutable; leave it out to get a new array.");

  const nb::dlpack::dtype dtype = tensor_.dtype();
  const bool is_unsigned = dtype.code == static_cast<uint8_t>(nb::dlpack::dtype_code::UInt);
  if (!(is_unsigned || is_signed()) || dtype.bits != CHAR_BIT * word_bytes() || dtype.lanes != 1)
    refuse_type();

  const int kind = tensor_.device_type();
  if (kind == nb::device::cuda::value || kind == nb::device::cuda_managed::value)
    gpu_ = tensor_.device_id();
  require(gpu_ || kind == nb::device::cpu::value || kind == nb::device::cuda_host::value, name_,
          " is on a device of DLPack's type ", kind, ", but must be on the host or a CUDA GPU.");
  read_axes();
}

void Operand::read_axes() {
  const size_t count = tensor_.ndim();
  if (wide() && (count == 0 || tensor_.shape(count - 1) != kWideWords))
    refuse_shape("its last axis must have the 4 words of a 32-byte element; see mgpu.to_words");
  const int64_t words = words_of(element_.bytes);
  axes_.resize(wide() ? count - 1 : count);
  for (size_t i = 0; i < rank(); ++i) {
    const int64_t stride = tensor_.stride(i);
    // No call takes the stride 0, so an array whose stride is no whole element gets copied.
    axes_[i] = {tensor_.shape(i), stride % words == 0 ? stride / words : 0};
  }
  if (tensor_.size() != 0) return;
  // An empty array may have any strides, and is as good as contiguous.
  int64_t stride = 1;
  for (Axis& axis : axes_ | std::views::reverse)
    axis.stride = std::exchange(stride, stride * std::max<u64>(axis.size, 1));
}

void Operand::use_copy() {
  array_ = framework_.attr("contiguous_copy")(name_, array_);
  read_tensor();
}

void Operand::pack(u32 alignment) {
  const std::optional<Axis> all = flatten(axes_);
  if (!all || all->stride > 1 || !aligned(alignment)) use_copy();
}

u64 Operand::item_stride(size_t item_rank, u32 alignment) {
  const std::optional<Axis> item = flatten(std::span(axes_).last(item_rank));
  const std::optional<Axis> batch = flatten(std::span(axes_).first(rank() - item_rank));
  if (item && batch && item->stride <= 1 && aligned(alignment)) {
    const u64 stride = batch->stride;
    const bool apart = stride == 0 || stride >= item->size;
    if (apart && stride * element_.bytes % alignment == 0) return stride;
  }
  use_copy();
  return item_stride(item_rank);
}

bool Operand::aligned(u32 alignment) const {
  return reinterpret_cast<uintptr_t>(tensor_.data()) % alignment == 0;
}

bool Operand::is_signed() const {
  return tensor_.dtype().code == static_cast<uint8_t>(nb::dlpack::dtype_code::Int);
}

u64 Operand::count(size_t item_rank) const {
  u64 items = 1;
  for (size_t i = 0; i + item_rank < rank(); ++i) items *= axes_[i].size;
  return items;
}

Shape Operand::shape(size_t item_rank, const Shape& item) const {
  Shape sizes;
  sizes.reserve(rank() + item.size());
  for (size_t i = 0; i + item_rank < rank(); ++i) sizes.push_back(axes_[i].size);
  sizes.insert(sizes.end(), item.begin(), item.end());
  return sizes;
}

void Operand::require_shape(const Shape& wanted) const {
  if (std::ranges::equal(axes_, wanted, {}, &Axis::size)) return;
  std::vector<std::string> sizes;
  for (const u64 size : wanted) sizes.push_back(text(size));
  refuse_shape("must have " + describe(sizes));
}

void Operand::require_flat_or(const Shape& wanted) const {
  if (rank() > 1) require_shape(wanted);
}

void Operand::require_items(const std::vector<Extent>& item) const {
  const auto fits = [](Axis axis, Extent extent) {
    return axis.size >= extent.least && axis.size <= extent.most;
  };
  if (rank() >= item.size() && std::ranges::equal(std::span(axes_).last(item.size()), item, fits))
    return;
  std::vector<std::string> sizes = {"..."};
  for (const auto [least, most] : item) {
    sizes.push_back(most == kAnySize.most ? "n"
                    : least == most       ? text(most)
                                          : text(least, " to ", most));
  }
  refuse_shape("must have " + describe(sizes));
}

std::string Operand::describe(const std::vector<std::string>& sizes) const {
  std::string list;
  for (const std::string& size : sizes) list += (list.empty() ? "" : ", ") + size;
  if (wide()) list += text(list.empty() ? "" : ", ", kWideWords);
  return text("(", list, sizes.size() + (wide() ? 1 : 0) == 1 ? ",)" : ")");
}

void Operand::refuse_shape(const std::string& but) const {
  nb::list sizes;
  for (size_t i = 0; i < tensor_.ndim(); ++i) sizes.append(tensor_.shape(i));
  throw std::invalid_argument(
      text(name_, " has shape ", nb::repr(nb::tuple(sizes)).c_str(), ", but ", but, "."));
}

void Operand::refuse_type() const {
  const u32 bits = CHAR_BIT * word_bytes();
  const nb::object dtype = nb::getattr(array_, "dtype", nb::none());
  const std::string is = dtype.is_none() ? text(" is of type ", nb::inst_name(array_).c_str())
                                         : text(" has dtype ", nb::str(dtype).c_str());
  throw nb::type_error(text(name_, is, ", but must be an array of uint", bits, " or int", bits,
                            ", since element_bytes is ", element_.bytes, ".")
                           .c_str());
}

nb::object Operand::empty_like(const Shape& shape) const {
  constexpr const char* kDtypes[2][2] = {{"uint32", "uint64"}, {"int32", "int64"}};
  nb::list sizes;
  for (const u64 size : shape) sizes.append(size);
  if (wide()) sizes.append(kWideWords);
  const bool keeps_sign = is_signed() && !element_.needs_sign_bit;
  return framework_.attr("empty")(array_, sizes, kDtypes[keeps_sign][word_bytes() == sizeof(u64)]);
}

std::optional<uintptr_t> Operand::current_stream() const {
  return nb::cast<std::optional<uintptr_t>>(framework_.attr("current_stream")(*gpu_));
}

void Operand::order_before(uintptr_t cuda_stream) const {
  constexpr uintptr_t kLegacyDefault = 1;  // DLPack does not allow 0
  array_.attr("__dlpack__")("stream"_a = std::max(cuda_stream, kLegacyDefault));
}

void Operand::check_values() const {
  if (gpu_ || !is_read() || !is_signed() || tensor_.size() == 0) return;
  Axes axes(rank());
  for (size_t i = 0; i < rank(); ++i) axes[i] = {tensor_.shape(i), tensor_.stride(i)};
  std::ranges::sort(axes, std::greater(), &Axis::stride);
  if (const std::optional<Axis> all = flatten(axes)) axes = {*all};
  // Only its last word gives a 32-byte element a sign.
  const bool negative = word_bytes() == sizeof(u32)
                            ? merge(data<int32_t>(), axes) < 0
                            : merge(data<int64_t>() + words_of(element_.bytes) - 1, axes) < 0;
  require(
      !negative, name_, " has a negative value; reduce it modulo its prime",
      element_.needs_sign_bit ? ", or view the array as unsigned if it holds such words." : ".");
}

nb::object Operand::finish() const {
  if (!array_.is(given_)) given_[nb::ellipsis()] = array_;
  return given_;
}

nb::object Operand::as_given(nb::object result) const {
  return listed_ ? words_module().attr("decode")(result, element_.bytes) : std::move(result);
}

Operand host_words(nb::handle words) {
  Operand operand("words", words, {});
  require(!operand.gpu(), "words is on ", operand.place(), ", but must be on the host.");
  operand.pack();
  operand.check_values();
  return operand;
}

}  // namespace mgpu::python
