#include "ntt/operand.hpp"

#include <algorithm>
#include <numeric>

namespace mgpu::ntt {
namespace {

constexpr u64 kMostColumnRuns = u64{1} << 20;

bool extents_meet(const Operand& a, const Operand& b) {
  return overlap(a.limbs.front(), a.extent(), b.limbs.front(), b.extent());
}

// Limbs with an element stride count only by their first elements.
Footprint footprint_of(const Operand& x) {
  if (x.dense()) return {{{x.limbs.front(), x.extent()}}};
  Footprint footprint = {{}, x.shape.batch, x.strides.batch * x.shape.element_bytes};
  const u64 bytes = u64{x.shape.element_bytes} << (x.strides.element == 1 ? x.shape.log_length : 0);
  for (const std::byte* limb : x.limbs) footprint.runs.push_back({limb, bytes});
  return footprint;
}

// Memory as a matrix, whose rows both operands' element strides divide. Read down its columns, a
// limb is a few runs. Its entries are as large as an element's alignment.
class Columns {
 public:
  Columns(const Operand& a, const Operand& b)
      : entry_bytes_(std::min<u64>(a.shape.element_bytes, kVectorBytes)),
        period_(u128{a.strides.element} / std::gcd(a.strides.element, b.strides.element) *
                b.strides.element),
        first_(std::min(std::ranges::min(a.limbs), std::ranges::min(b.limbs))),
        bytes_(std::max(std::ranges::max(a.limbs) + a.extent(),
                        std::ranges::max(b.limbs) + b.extent()) -
               first_) {}

  [[nodiscard]] bool suits(const Operand& x) const {
    return period_ > 1 && period_ < pow2(48) &&
           x.shape.batch * x.shape.limbs * turns(x) <= kMostColumnRuns;
  }

  // Run i is of limb i modulo the number of limbs.
  [[nodiscard]] Footprint footprint(const Operand& x) const {
    const u64 element_bytes = x.shape.element_bytes;
    const u64 row_bytes = period_ * element_bytes;
    const u64 rows = divide_up(bytes_, row_bytes);
    Footprint footprint;
    for (u64 i = 0; i < x.shape.batch * turns(x); ++i) {
      const u64 turn = i % turns(x);
      const u64 skipped =
          (i / turns(x) * x.strides.batch + turn * x.strides.element) * element_bytes;
      const u64 length = divide_up(pow2(x.shape.log_length) - turn, turns(x));
      for (u64 part = 0; part < element_bytes; part += entry_bytes_) {
        for (const std::byte* limb : x.limbs) {
          const u64 at = limb - first_ + skipped + part;
          footprint.runs.push_back(
              {first_ + at % row_bytes / entry_bytes_ * rows + at / row_bytes, length});
        }
      }
    }
    return footprint;
  }

 private:
  // A limb's elements go round so many columns.
  [[nodiscard]] u64 turns(const Operand& x) const {
    return std::min<u64>(period_ / x.strides.element, pow2(x.shape.log_length));
  }

  u64 entry_bytes_;
  u128 period_;  // a row's elements
  const std::byte* first_;
  u64 bytes_;
};

}  // namespace

Operand Operand::strided(const void* data, const Shape& shape, Strides strides, u64 limb_stride) {
  Operand operand = {shape, strides, limb_stride, std::vector<std::byte*>(shape.limbs)};
  auto* first = static_cast<std::byte*>(const_cast<void*>(data));
  for (u64 i = 0; i < shape.limbs; ++i)
    operand.limbs[i] = first + i * limb_stride * shape.element_bytes;
  return operand;
}

Operand Operand::packed(const void* data, const Shape& shape, bool interleaved) {
  const u64 length = pow2(shape.log_length);
  return interleaved ? strided(data, shape, {shape.batch, 1}, shape.batch * length)
                     : strided(data, shape, {1, shape.limbs * length}, length);
}

u64 Operand::extent() const {
  return ((pow2(shape.log_length) - 1) * strides.element + (shape.limbs - 1) * limb_stride +
          (shape.batch - 1) * strides.batch + 1) *
         shape.element_bytes;
}

std::optional<Strides> Operand::flattened() const {
  if (shape.limbs == 1) return strides;
  if (scattered() || (shape.batch > 1 && strides.batch != limb_stride * shape.limbs)) {
    return std::nullopt;
  }
  return Strides{strides.element, limb_stride};
}

Operand Operand::head(u32 log_length) const {
  Operand shorter = *this;
  shorter.shape.log_length = log_length;
  return shorter;
}

std::optional<Overlap> find_overlap(const Operand& out, const Operand& in, bool in_place) {
  if (!out.scattered() && !in.scattered() && !extents_meet(out, in)) return std::nullopt;
  const Columns columns(out, in);
  if (!columns.suits(out) || !columns.suits(in))
    return find_overlap(footprint_of(out), footprint_of(in), in_place);
  const auto runs = find_overlap(columns.footprint(out), columns.footprint(in), in_place);
  if (!runs) return std::nullopt;
  return Overlap{runs->first % out.shape.limbs, runs->second % out.shape.limbs};
}

bool may_overlap(const Operand& a, const Operand& b) {
  return a.scattered() || b.scattered() ? find_overlap(a, b).has_value() : extents_meet(a, b);
}

}  // namespace mgpu::ntt
