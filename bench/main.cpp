// Selects cases, runs them, and reports each on the terminal and in a TSV.
#include <fnmatch.h>

#include <chrono>
#include <cstdlib>
#include <fstream>
#include <iomanip>
#include <iostream>

#include "base/error.hpp"
#include "base/text.hpp"
#include "bench/peers.hpp"
#include "bench/suite.hpp"

namespace mgpu::bench {
namespace {

constexpr std::string_view kUsage = R"(usage: mgpu-bench [OPTION...] [CASE...]

Verifies each case, then times it, on the first device of MGPU_DEVICES, else of auto. With no CASE
it runs the standard ones. A CASE is a prefix or a glob of listed names, or any name of the forms
below; one that stops before /OP means both fwd and inv. `mgpu-bench scaling` uses all the devices,
or four logical ones if there is only one.

  --tsv FILE     also write the results to FILE
  --list         print the selected names, and run nothing; '*' selects all
  --verify-all   verify every polynomial, and not just three of them

PRIMES is qB for the largest primes of B bits (in 4-byte words up to 32 bits; wB keeps 8 bytes),
qB+B+... for widths in turn, nearB for those just below and just above 2^B in turn, or the name of
a field for cyclic transforms. OP is fwd, inv, mul (a product in one call), mul4 (the same in
four) or plan (making the plan).

)";

struct Options {
  std::string tsv;
  bool list = false;
  bool verify_all = false;
  std::vector<std::string> patterns;
};

Options parse_options(const std::vector<std::string>& arguments) {
  Options options;
  for (size_t i = 0; i < arguments.size(); ++i) {
    if (arguments[i] == "--tsv") {
      require(++i < arguments.size(), "--tsv needs a file name");
      options.tsv = arguments[i];
    } else if (arguments[i] == "--list") {
      options.list = true;
    } else if (arguments[i] == "--verify-all") {
      options.verify_all = true;
    } else {
      require(!arguments[i].starts_with("--"), "there is no option ", arguments[i], "; see --help");
      options.patterns.push_back(arguments[i]);
    }
  }
  return options;
}

// The one with the longest kind that starts the name.
const Suite& suite_of(const std::string& name) {
  const Suite* found = nullptr;
  for (const Suite& suite : suites()) {
    if (!(name + '/').starts_with(suite.kind + '/')) continue;
    if (found == nullptr || suite.kind.size() > found->kind.size()) found = &suite;
  }
  require(found != nullptr, "'", name, "' is no kind of case; see --help");
  return *found;
}

std::vector<std::string> expand(std::string pattern, const std::vector<std::string>& listed) {
  if (pattern.ends_with('/')) pattern.pop_back();
  std::vector<std::string> names;
  for (const std::string& name : listed) {
    if (fnmatch(pattern.c_str(), name.c_str(), FNM_LEADING_DIR) == 0) names.push_back(name);
  }
  if (!names.empty()) return names;
  require(pattern.find_first_of("*?[") == std::string::npos, "no case matches '", pattern, "'");
  const Suite& suite = suite_of(pattern);
  if (suite.cases_for == nullptr && split(pattern, '/').size() == split(suite.kind, '/').size() + 2)
    return {pattern + "/fwd", pattern + "/inv"};
  return {pattern};
}

std::vector<std::string> select_cases(const Bench& bench,
                                      const std::vector<std::string>& patterns) {
  std::vector<std::string> listed;
  for (const StandardCase& standard : standard_cases()) listed.emplace_back(standard.name);
  if (patterns.empty()) return listed;
  for (const Suite& suite : suites()) {
    std::ranges::copy(suite.cases, std::back_inserter(listed));
    if (suite.cases_for != nullptr)
      std::ranges::copy(suite.cases_for(bench), std::back_inserter(listed));
  }
  std::vector<std::string> selected;
  for (const std::string& pattern : patterns) {
    for (const std::string& name : expand(pattern, listed)) {
      if (std::ranges::count(selected, name) == 0) selected.push_back(name);
    }
  }
  return selected;
}

std::string ratio(double above, double below) { return figure(below > 0 ? above / below : 0); }

// The terminal has the columns that have a width.
struct Column {
  const char* name;
  int width;
};
constexpr Column kColumns[] = {
    {"case", 31},    {"us", 10},     {"floor_us", 10},     {"/floor", 8}, {"peer", 10},
    {"peer_us", 10}, {"speedup", 9}, {"Gbutterfly/s", 14}, {"note", 1},   {"device", 0}};

std::vector<std::string> cells(const std::string& name, Result result, const Bench& bench) {
  for (const StandardCase& standard : standard_cases()) {
    if (standard.name != name || !bench.on_gpu()) continue;
    result.peer = standard.peer;
    result.peer_us = standard.peer_us;
  }
  return {name,
          figure(result.us),
          figure(result.floor_us),
          ratio(result.us, result.floor_us),
          result.peer.empty() ? "-" : result.peer,
          figure(result.peer_us, 1),
          ratio(result.peer_us, result.us),
          ratio(result.butterflies / 1e3, result.us),
          result.note,
          bench.device_name()};
}

void write_row(const std::vector<std::string>& row, std::ostream& tsv) {
  for (size_t i = 0; i < row.size(); ++i) {
    tsv << row[i] << (i + 1 < row.size() ? '\t' : '\n');
    if (kColumns[i].width == 0 || row[i].empty()) continue;
    std::cout << (i == 0 ? std::left : std::right) << std::setw(kColumns[i].width)
              << (kColumns[i].width == 1 ? "  " + row[i] : row[i]);
  }
  tsv.flush();
  std::cout << '\n' << std::flush;
}

int run(const Options& options) {
  const auto start = std::chrono::steady_clock::now();
  const char* devices = std::getenv("MGPU_DEVICES");
  Bench bench(devices != nullptr && *devices != '\0' ? devices : "auto", options.verify_all);
  const std::vector<std::string> names = select_cases(bench, options.patterns);
  if (options.list) {
    for (const std::string& name : names) std::cout << name << '\n';
    return 0;
  }
  std::ofstream tsv(options.tsv.empty() ? "/dev/null" : options.tsv);
  require(tsv.is_open(), "cannot write ", options.tsv);

  std::cout << bench.device_name() << '\n';
  std::vector<std::string> header;
  for (const Column& column : kColumns) header.emplace_back(column.name);
  write_row(header, tsv);
  size_t failed = 0;
  for (const std::string& name : names) {
    try {
      write_row(cells(name, suite_of(name).run(bench, split(name, '/')), bench), tsv);
    } catch (const std::exception& error) {
      std::cout << name << ": FAILED: " << error.what() << '\n' << std::flush;
      ++failed;
    }
  }
  require(tsv.good(), "cannot write ", options.tsv);
  const std::chrono::duration<double> elapsed = std::chrono::steady_clock::now() - start;
  std::cout << bench.ceilings() << names.size() - failed << " verified and timed, " << failed
            << " failed, in " << figure(elapsed.count(), 1) << " s\n";
  return failed == 0 ? 0 : 1;
}

}  // namespace
}  // namespace mgpu::bench

int main(int argc, char** argv) try {
  const std::vector<std::string> arguments(argv + 1, argv + argc);
  if (std::ranges::count(arguments, "--help") == 0) {
    return mgpu::bench::run(mgpu::bench::parse_options(arguments));
  }
  std::cout << mgpu::bench::kUsage;
  for (const auto& suite : mgpu::bench::suites()) std::cout << "  " << suite.usage << '\n';
  return 0;
} catch (const std::exception& error) {
  std::cerr << "mgpu-bench: " << error.what() << '\n';
  return 2;
}
