#include "tests/check/checker.hpp"

#include <unistd.h>

#include <catch2/catch_test_macros.hpp>
#include <catch2/generators/catch_generators.hpp>
#include <catch2/matchers/catch_matchers_string.hpp>
#include <filesystem>
#include <fstream>
#include <sstream>

namespace {

using Catch::Matchers::ContainsSubstring;
using Catch::Matchers::EndsWith;

const std::string kHeader =
    "origin\tq\tlog_n\troot\tdir\torder\tinput\tseed\tout0\tout1\tout2\tout3\tdigest\n";
const std::string kRow =
    "SEAL\t4194301\t1\t1530975\tfwd\tbitrev\trand\t1\t1551567\t1991940\t0\t0\t0x6035134e3c17aa18\n";

struct Outcome {
  int status;
  std::string log;
};

Outcome run_on(const std::string& contents, std::vector<std::string> arguments = {}) {
  const auto path =
      std::filesystem::temp_directory_path() / ("mgpu-checker-" + std::to_string(getpid()));
  std::ofstream(path) << contents;
  arguments.insert(arguments.begin(), {"--devices", "cpu,cpu", path});
  std::ostringstream log;
  const int status = mgpu::check::run_checker(arguments, log);
  std::filesystem::remove(path);
  return {status, log.str()};
}

std::string row_with(const std::string& old_text, const std::string& new_text) {
  return std::string(kRow).replace(kRow.find(old_text), old_text.size(), new_text);
}

}  // namespace

TEST_CASE("The checker passes a right row, however its lines end", "[checker]") {
  const Outcome outcome = run_on(kHeader + row_with("\n", "\r\n\n") + row_with("\n", ""));
  CHECK(outcome.status == 0);
  CHECK_THAT(outcome.log, EndsWith("\n2 passed, 0 failed, 0 skipped\n"));
}

TEST_CASE("The checker fails a wrong or malformed row, and goes on", "[checker]") {
  const auto [old_text, new_text, message] = GENERATE(table<std::string, std::string, std::string>({
      {"aa18", "aa19", "the digest is 0x6035134e3c17aa18"},
      {"1991940", "1991941", "out1 is 1991940"},
      {"\t0\t0\t", "\t0\t5\t", "out3 is 0"},
      {"\tfwd", "", "12 columns"},
      {"fwd", "sideways", "dir is 'sideways'"},
      {"rand", "half", "input is 'half'"},
      {"4194301", "41x4301", "not a number"},
      {"\t1\t1530975", "\t64\t1530975", "log_n is 64"},
      {"1530975", "0x10000000000175c5f", "not below the modulus"},
  }));
  const Outcome outcome = run_on(kHeader + row_with(old_text, new_text) + kRow);
  CHECK(outcome.status == 1);
  CHECK_THAT(outcome.log, ContainsSubstring(":2: FAILED") && ContainsSubstring(message));
  CHECK_THAT(outcome.log, EndsWith("\n1 passed, 1 failed, 0 skipped\n"));
}

TEST_CASE("The checker fails a file that holds no vectors", "[checker]") {
  const auto [contents, message] = GENERATE(table<std::string, std::string>({
      {"", "empty"},
      {kHeader, "no rows"},
      {kRow, "not the header"},
      {"\n" + kRow, "not the header"},
  }));
  const Outcome outcome = run_on(contents);
  CHECK(outcome.status == 1);
  CHECK_THAT(outcome.log,
             ContainsSubstring(message) && EndsWith("0 passed, 1 failed, 0 skipped\n"));
}

TEST_CASE("The checker refuses a missing file and a wrong option", "[checker]") {
  CHECK(run_on(kHeader + kRow, {"no-such-file.tsv"}).status == 1);
  CHECK(run_on(kHeader + kRow, {"--max-log-n"}).status == 2);
  CHECK(run_on(kHeader + kRow, {"--max-log-n", "2x"}).status == 2);
  CHECK(run_on(kHeader + kRow, {"--fast"}).status == 2);
}

TEST_CASE("The checker counts the rows that it is told to leave out", "[checker]") {
  const Outcome outcome = run_on(kHeader + kRow, {"--max-log-n", "0"});
  CHECK(outcome.status == 0);
  CHECK_THAT(outcome.log, EndsWith("\n0 passed, 0 failed, 1 skipped\n"));
}
