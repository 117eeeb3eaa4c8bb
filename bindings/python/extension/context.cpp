#include "context.hpp"

#include <cstdlib>
#include <map>

namespace mgpu::python {
namespace {

Owner<mgpu_context> open(const std::optional<std::string>& devices, u64 memory_cap) {
  std::string list = devices.value_or("");
  if (const char* variable = std::getenv("MGPU_DEVICES"); list.empty() && variable != nullptr)
    list = variable;
  const auto options = sized<mgpu_options>(
      {.devices = list.empty() ? "auto" : list.c_str(), .memory_cap = memory_cap});
  return own([&](auto out) { return mgpu_init(&options, out); }, mgpu_cleanup);
}

}  // namespace

Context::Context(const std::optional<std::string>& devices, u64 memory_cap)
    : Owner(open(devices, memory_cap)), adopted_(mgpu_device_count(get())) {
  for (u32 device = 0; device < adopted_.size(); ++device) {
    auto info = sized<mgpu_device_info>();
    ensure(mgpu_device_get_info(get(), &info, device));
    const bool gpu = info.kind == MGPU_DEVICE_CUDA;
    devices_.push_back(
        {info.name, gpu ? std::optional(info.cuda_ordinal) : std::nullopt, info.memory_bytes});
  }
}

const Context& Context::given_or_default(const Context* given) {
  // A child of fork cannot use its parent's. None is destroyed, since CUDA is gone by then.
  static auto& defaults = *new std::map<pid_t, Context>;
  if (given != nullptr) return *given;
  const pid_t process = getpid();
  if (!defaults.contains(process)) defaults.try_emplace(process, Context({}, 0));
  return defaults.at(process);
}

u32 Context::device_on(int cuda_ordinal, const std::string& name) const {
  const auto device = std::ranges::find(devices_, cuda_ordinal, &Device::cuda_ordinal);
  require(device != devices_.end(), name, " is on GPU ", cuda_ordinal, ", but the context has ",
          has_gpus() ? "only other GPUs" : "only CPU devices",
          "; move the array, or use a Context with that GPU.");
  return device - devices_.begin();
}

Stream Context::adopt(u32 device, uintptr_t cuda_stream) const {
  Adopted& last = adopted_[device];
  if (!last.stream || last.cuda_stream != cuda_stream)
    last = {cuda_stream, Stream::adopt(get(), device, reinterpret_cast<void*>(cuda_stream))};
  return *last.stream;
}

void bind_context(nb::module_& module) {
  nb::class_<Device>(module, "Device", "A logical device of a context.")
      .def_ro("name", &Device::name, "The GPU's or the processor's.")
      .def_ro("cuda_ordinal", &Device::cuda_ordinal, "None for a CPU device.")
      .def_ro("memory_bytes", &Device::memory_bytes, "All of its memory.")
      .def("__repr__", [](const Device& device) {
        return text("<mgpu.Device ",
                    device.cuda_ordinal ? text("cuda:", *device.cuda_ordinal) : "cpu", ", ",
                    device.name, ">");
      });

  nb::class_<Context>(module, "Context", R"(A list of devices, with their pools of memory.

Objects that are given no context share a default one, which is `Context()`. An object keeps its
context alive.)")
      .def(nb::init<const std::optional<std::string>&, u64>(), "devices"_a = nb::none(),
           nb::kw_only(), "memory_cap"_a = 0, R"(Opens the devices.

`devices` is "auto" (all GPUs, else the CPU), "all", CUDA ordinals or UUIDs as in "2,0", or
"cpu,cpu". The default is the variable MGPU_DEVICES, else "auto". `memory_cap` limits the bytes of
tables, keys and scratch on each device; 0 does not.)")
      .def_prop_ro(
          "devices", [](const Context& context) { return context.devices(); }, "In order.")
      .def(
          "trim",
          [](const Context& context) {
            ensure(unlocked([&] { return mgpu_trim(context, MGPU_ALL_DEVICES); }));
          },
          "Waits for the devices, and gives the idle memory of their pools back to the system.");
}

}  // namespace mgpu::python
