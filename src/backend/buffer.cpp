#include "backend/buffer.hpp"

namespace mgpu {

Buffer::Buffer(Device& device, u64 bytes, Placement placement)
    : usage_(device.usage()), bytes_(bytes), placement_(placement) {
  if (placement == Placement::kDevice) {
    usage_->charge(bytes);
  } else {
    usage_->pinned_bytes += bytes;
  }
  try {
    if (bytes != 0) memory_ = device.allocate(placement, bytes);
  } catch (...) {
    uncount();
    throw;
  }
}

Buffer::Buffer(Device& device, void* host, u64 bytes)
    : usage_(device.usage()),
      bytes_(bytes),
      placement_(Placement::kPinnedHost),
      memory_(device.pin(host, bytes)) {
  usage_->pinned_bytes += bytes;
}

Buffer::~Buffer() { uncount(); }

void Buffer::uncount() {
  if (placement_ == Placement::kDevice) {
    usage_->refund(bytes_);
  } else {
    usage_->pinned_bytes -= bytes_;
  }
}

}  // namespace mgpu
