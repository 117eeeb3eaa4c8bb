#include "ntt/operand.hpp"

namespace mgpu::ntt {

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

Footprint Operand::footprint() const {
  if (dense()) return {{{limbs.front(), extent()}}};
  Footprint footprint = {{}, shape.batch, strides.batch * shape.element_bytes};
  const u64 bytes = u64{shape.element_bytes} << (strides.element == 1 ? shape.log_length : 0);
  for (const std::byte* limb : limbs) footprint.runs.push_back({limb, bytes});
  return footprint;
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

bool may_overlap(const Operand& a, const Operand& b) {
  if (a.scattered() || b.scattered()) return find_overlap(a.footprint(), b.footprint()).has_value();
  return overlap(a.limbs.front(), a.extent(), b.limbs.front(), b.extent());
}

}  // namespace mgpu::ntt
