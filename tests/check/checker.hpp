// Runs vector files through the C ABI. Each format has a source file that registers it:
//
//   const Register kRescale({.header = "origin\tqs\t...", .check_row = check_rescale});
//
// A check passes by returning, and fails by throwing.
#pragma once

#include <functional>
#include <mgpu/mgpu.hpp>
#include <ostream>

#include "tests/check/row.hpp"

namespace mgpu::check {

// Thrown by a check that the command line has left out.
struct Skipped : std::exception {};

// The devices under test, and the count of results.
class Checker {
 public:
  Checker(const std::string& devices, std::ostream& log) : context_(devices.c_str()), log_(log) {}

  [[nodiscard]] const Context& context() const { return context_; }

  // A stream of each device in turn.
  Stream next_stream() { return context_.stream(turn_++ % context_.device_count()); }

  // Counts one result, and logs a failure with `where`.
  void run(const std::string& where, const std::function<void()>& check);
  void count_failure(const std::string& where, const std::exception& error);

  // Logs the counts, and returns whether all is well.
  [[nodiscard]] bool report() const;

 private:
  Context context_;
  std::ostream& log_;
  u32 turn_ = 0;
  u64 passed_ = 0;
  u64 failed_ = 0;
  u64 skipped_ = 0;
};

// Either a table, known by its header line, or a binary file, known by its extension. The second
// kind calls Checker::run for each of its results.
struct Format {
  std::string_view header;
  void (*check_row)(Checker&, const Row&);
  std::string_view extension;
  void (*check_file)(Checker&, const std::string& path, std::string_view contents);
};

struct Register {
  explicit Register(const Format& format);
};

// The whole program. Returns its exit status.
int run_checker(const std::vector<std::string>& arguments, std::ostream& log);

}  // namespace mgpu::check
