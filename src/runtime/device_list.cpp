#include "runtime/device_list.hpp"

#include <algorithm>
#include <cctype>
#include <charconv>
#include <cstdlib>
#include <numeric>

#include "backend/cuda/open.hpp"

namespace mgpu {
namespace {

// The comma-separated entries in lower case, without the spaces around them.
std::vector<std::string> split(const std::string& text) {
  std::vector<std::string> entries(1);
  for (const unsigned char letter : text) {
    if (letter == ',') {
      entries.emplace_back();
    } else if (std::isspace(letter) == 0 || !entries.back().empty()) {
      entries.back() += static_cast<char>(std::tolower(letter));
    }
  }
  for (std::string& entry : entries) entry.erase(entry.find_last_not_of(" \t\n\v\f\r") + 1);
  return entries;
}

bool blank(const std::string& text) {
  return std::ranges::all_of(text, [](unsigned char letter) { return std::isspace(letter); });
}

cuda::Census require_gpus(const std::string& text) {
  cuda::Census census = cuda::count_gpus();
  if (census.count == 0) {
    fail(MGPU_ERROR_NO_DEVICE, "The device list \"", text, "\" needs a GPU, but ", census.why_none,
         "; to run on the CPU, set MGPU_DEVICES or the devices option to \"cpu\" or \"auto\".");
  }
  return census;
}

DeviceList first_gpus(int count) {
  DeviceList list;
  list.gpus.resize(std::min<int>(count, kMaxDevices));
  std::iota(list.gpus.begin(), list.gpus.end(), 0);
  return list;
}

DeviceList parse(const std::string& text) {
  const std::vector<std::string> entries = split(text);
  if (entries == std::vector<std::string>{"all"}) return first_gpus(require_gpus(text).count);
  if (entries == std::vector<std::string>{"auto"}) {
    const int count = cuda::count_gpus().count;
    return count != 0 ? first_gpus(count) : DeviceList{1, {}};
  }
  require(entries.size() <= kMaxDevices, "The device list has ", entries.size(),
          " entries; a context can have at most ", kMaxDevices, ".");
  DeviceList list;
  for (const std::string& entry : entries) {
    if (entry == "cpu") {
      ++list.cpus;
      continue;
    }
    int ordinal = -1;
    const char* end = entry.data() + entry.size();
    require(std::from_chars(entry.data(), end, ordinal).ptr == end && ordinal >= 0,
            "The device list \"", text, "\" has the entry \"", entry,
            R"("; give "all", "auto", CUDA ordinals such as "2,0", or CPUs such as "cpu,cpu".)");
    list.gpus.push_back(ordinal);
  }
  require(list.cpus == 0 || list.gpus.empty(), "The device list \"", text,
          "\" mixes CPUs and GPUs; make a context for each kind.");
  if (!list.gpus.empty()) {
    const int visible = require_gpus(text).count;
    if (const int highest = std::ranges::max(list.gpus); highest >= visible) {
      fail(MGPU_ERROR_NO_DEVICE, "The device list \"", text, "\" names GPU ", highest,
           ", but only ", visible, " GPU(s) are visible; ordinals run from 0 to ", visible - 1,
           ".");
    }
  }
  return list;
}

}  // namespace

DeviceList resolve_devices(const std::string& choice) {
  if (!blank(choice)) return parse(choice);
  const char* variable = std::getenv("MGPU_DEVICES");
  return parse(variable != nullptr && !blank(variable) ? variable : "all");
}

}  // namespace mgpu
