#include "tests/check/checker.hpp"

#include <charconv>
#include <cstdlib>
#include <filesystem>
#include <fstream>

#include "base/error.hpp"
#include "tests/check/mpirun.hpp"
#include "tests/check/table.hpp"

namespace mgpu::check {
namespace {

namespace fs = std::filesystem;

constexpr std::string_view kUsage = R"(usage: mgpu-check [OPTION...] FILE...

Runs vector files, or every one in a folder, through the C ABI.

  --devices LIST   the devices; the default is MGPU_DEVICES, else auto
  --max-log-n L    skip the rows of more than 2^L points
  --ranks R        spread the transforms over R MPI ranks, which take the devices in turn
)";

struct Options {
  std::string devices = "auto";
  u32 max_log_n = 32;
  u32 ranks = 0;
  std::vector<std::string> files;
};

u32 parse_count(const std::string& option, const std::string& text) {
  u32 value = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), value);
  require(error == std::errc() && *end == '\0', option, " takes a number, not '", text, "'");
  return value;
}

void add_files(std::vector<std::string>& files, const std::string& path) {
  if (!fs::is_directory(path)) return files.push_back(path);
  std::vector<std::string> found;
  for (const auto& entry : fs::directory_iterator(path)) {
    const fs::path extension = entry.path().extension();
    if (extension == ".tsv" || extension == ".bin") found.push_back(entry.path());
  }
  require(!found.empty(), "the folder ", path, " has no .tsv or .bin file");
  std::ranges::sort(found);
  files.insert(files.end(), found.begin(), found.end());
}

Options parse_options(const std::vector<std::string>& arguments) {
  Options options;
  const char* devices = std::getenv("MGPU_DEVICES");
  if (devices != nullptr && *devices != '\0') options.devices = devices;
  for (size_t i = 0; i < arguments.size(); ++i) {
    const std::string& argument = arguments[i];
    const auto value = [&] {
      require(++i < arguments.size(), argument, " needs a value");
      return arguments[i];
    };
    if (argument == "--devices") {
      options.devices = value();
    } else if (argument == "--max-log-n") {
      options.max_log_n = parse_count(argument, value());
    } else if (argument == "--ranks") {
      options.ranks = parse_count(argument, value());
      require(options.ranks >= 1 && options.ranks <= 64, "--ranks takes 1 to 64, not ",
              options.ranks);
    } else {
      require(!argument.starts_with("--"), "there is no option ", argument, "; see --help");
      add_files(options.files, argument);
    }
  }
  require(!options.files.empty(), "name at least one vector file; see --help");
  return options;
}

std::string read_file(const std::string& path) {
  const std::ifstream file(path, std::ios::binary);
  require(file.is_open(), "the file cannot be opened");
  std::ostringstream contents;
  require(!(contents << file.rdbuf()).fail(), "the file is empty");
  return contents.str();
}

void check_file(Checker& checker, const std::string& path, u32 max_log_n, std::ostream& log) {
  const std::string contents = read_file(path);
  if (const Format* binary = binary_format(path))
    return binary->check_file(checker, path, contents);
  const Table table(contents);
  const Format& format = table_format(table.columns, log);
  require(!table.rows.empty(), "the file has no rows");
  for (const Table::Line& line : table.rows) {
    checker.run(path + ":" + std::to_string(line.number), [&] {
      const Row row(table.columns, line.cells);
      if (row.has("log_n") && row.log_n() > max_log_n) throw Skipped();
      if (row.has("n") && max_log_n < 64 && row.number("n") > u64{1} << max_log_n) throw Skipped();
      format.check_row(checker, row);
    });
  }
}

}  // namespace

Checker::Checker(const std::string& devices, std::ostream& log, const std::optional<Ranks>& ranks)
    : context_(devices.c_str()), log_(log), ranks_(ranks) {
  if (!ranks) return;
  const int ordinal = context_.device_info(ranks->rank % context_.device_count()).cuda_ordinal;
  ensure(ranks->join(group_.emplace(ordinal < 0 ? "cpu" : std::to_string(ordinal).c_str())));
}

std::vector<Sharded> Checker::spread(const mgpu_ntt_config& config, u32 evaluation_order) {
  std::vector<Sharded> plans;
  if (!ranks_ && context_.device_count() == 1) return plans;
  mgpu_context* context = group_.value_or(context_);
  Sharded::Placing placing;
  if (ranks_) placing.rank = ranks_->rank;
  plans.emplace_back(context, config,
                     mgpu_distribution{.coefficient_order = MGPU_ORDER_BY_CLASS,
                                       .evaluation_order = evaluation_order},
                     placing);

  std::vector<u64> counts(plans.front().shards().size());
  u64 left = u64{1} << config.log_n;
  for (u64& count : counts) left -= count = oracle::splitmix64(spreads_, left) % (left + 1);
  counts.back() += left;
  plans.emplace_back(context, config,
                     mgpu_distribution{.evaluation_order = evaluation_order,
                                       .counts = ++spreads_ % 2 == 0 ? counts.data() : nullptr},
                     placing);
  return plans;
}

void Checker::run(const std::string& where, const std::function<void()>& check) {
  std::optional<std::runtime_error> failure;
  bool skipped = false;
  try {
    check();
  } catch (const Skipped&) {
    skipped = true;
  } catch (const std::exception& error) {
    failure.emplace(error.what());
  }
  if (ranks_ && ranks_->any(failure.has_value()) && !failure) failure.emplace("on another rank");
  if (failure) return count_failure(where, *failure);
  ++(skipped ? skipped_ : passed_);
}

void Checker::count_failure(const std::string& where, const std::exception& error) {
  ++failed_;
  log_ << where << ": FAILED: " << error.what() << '\n' << std::flush;
}

bool Checker::report() const {
  if (passed_ + failed_ == 0) log_ << "Nothing was checked: every row is above --max-log-n.\n";
  log_ << passed_ << " passed, " << failed_ << " failed, " << skipped_ << " skipped\n";
  return passed_ != 0 && failed_ == 0;
}

int run_checker(const std::vector<std::string>& arguments, std::ostream& log,
                const std::optional<Ranks>& ranks) try {
  if (std::ranges::count(arguments, "--help") != 0) {
    log << kUsage;
    return 0;
  }
  const Options options = parse_options(arguments);
  if (options.ranks != 0 && !ranks) become_mpirun(options.ranks, arguments);
  Checker checker(options.devices, log, ranks);
  if (ranks && options.ranks != 0) log << options.ranks << " MPI ranks\n";
  for (u32 device = 0; device < checker.context().device_count(); ++device) {
    log << "device " << device << ": " << checker.context().device_info(device).name << '\n';
  }
  for (const std::string& path : options.files) {
    log << path << '\n' << std::flush;
    try {
      check_file(checker, path, options.max_log_n, log);
    } catch (const std::exception& error) {
      checker.count_failure(path, error);
    }
  }
  return checker.report() ? 0 : 1;
} catch (const std::exception& error) {
  log << "mgpu-check: " << error.what() << "\n0 passed, 1 failed, 0 skipped\n";
  return 2;
}

}  // namespace mgpu::check
