#include "call.hpp"

namespace mgpu::python {
namespace {

// Even a call that fails may have queued work, which must not outlive the arrays.
void run_to_end(const Call::Work& work, const Stream& stream) {
  const mgpu_status status = work(stream);
  const mgpu_status waited = mgpu_stream_sync(stream);
  ensure(waited != MGPU_SUCCESS ? waited : status);
}

}  // namespace

bool Call::spread() const {
  const bool lone_cpu = !context_.has_gpus() && context_.devices().size() == 1;
  return spreads_ == Spreads::kYes && !leader().gpu() && !lone_cpu;
}

bool Call::staged() const { return context_.has_gpus() && !leader().gpu() && !spread(); }

Operand& Call::add(std::string name, nb::handle array, Access access) {
  Operand& operand = operands_.emplace_back(std::move(name), array, element_, access);
  if (operand.gpu() != leader().gpu()) {
    throw std::invalid_argument(text(operand.name(), " is on ", operand.place(), ", but ",
                                     leader().name(), " is on ", leader().place(),
                                     "; the arrays of a call are on one device."));
  }
  if (staged()) operand.pack();
  return operand;
}

Operand& Call::input(std::string name, nb::handle array) {
  return add(std::move(name), array, Access::kRead);
}

Operand& Call::output(const Out& given, const Shape& shape, bool accumulates) {
  require(given || !accumulates, "accumulate is set, but there is no out to add to.");
  allocates_ = !given;
  const nb::object array = given ? nb::object(*given) : leader().empty_like(shape);
  const Access access = accumulates ? Access::kUpdate : given ? Access::kWrite : Access::kFill;
  Operand& out = add("out", array, access);
  out.require_shape(shape);
  return out;
}

std::vector<Array> Call::run_for_all(const Work& work) {
  leader().gpu() ? run_on_gpu(work) : run_on_host(work);
  std::vector<Array> results;
  for (const Operand& operand : operands_) {
    if (!operand.is_output()) continue;
    nb::object result = operand.finish();
    if (allocates_) result = leader().as_given(result);
    results.push_back(nb::borrow<Array>(result));
  }
  return results;
}

void Call::run_on_gpu(const Work& work) {
  const u32 device = context_.device_on(*leader().gpu(), leader().name());
  const std::optional<uintptr_t> current = leader().current_stream();
  const Stream stream = current ? context_.adopt(device, *current) : Stream(context_, device);
  bool waits = false;
  for (const Operand& operand : operands_) {
    if (current && operand.same_framework(leader())) continue;
    operand.order_before(current ? *current : reinterpret_cast<uintptr_t>(stream.native()));
    waits = true;
  }
  unlocked([&] { waits ? run_to_end(work, stream) : ensure(work(stream)); });
}

void Call::run_on_host(const Work& work) {
  unlocked([&] {
    for (const Operand& operand : operands_) operand.check_values();
    const Stream stream(context_, 0);
    if (!staged()) return run_to_end(work, stream);

    std::list<Buffer<std::byte>> copies;
    for (Operand& operand : operands_) {
      const Buffer<std::byte>& copy = copies.emplace_back(stream, operand.bytes());
      if (operand.is_read()) copy.upload({operand.data<std::byte>(), copy.size()});
      operand.redirect(copy.data());
    }
    ensure(work(stream));
    auto copy = copies.begin();
    for (Operand& operand : operands_) {
      operand.redirect(nullptr);
      if (operand.is_output()) copy->download({operand.data<std::byte>(), copy->size()});
      ++copy;
    }
  });
}

}  // namespace mgpu::python
