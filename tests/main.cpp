// Runs the Catch2 tests, and ends with a line that counts the test cases.
#include <catch2/catch_session.hpp>
#include <catch2/reporters/catch_reporter_event_listener.hpp>
#include <catch2/reporters/catch_reporter_registrars.hpp>
#include <iostream>
#include <optional>

namespace {

std::optional<Catch::Counts> test_cases;  // empty if the tests were only listed

struct CountListener : Catch::EventListenerBase {
  using EventListenerBase::EventListenerBase;
  void testRunEnded(const Catch::TestRunStats& stats) override {
    test_cases = stats.totals.testCases;
  }
};

}  // namespace

CATCH_REGISTER_LISTENER(CountListener)

int main(int argc, char** argv) {
  const int status = Catch::Session().run(argc, argv);
  if (test_cases) {
    std::cout << test_cases->passed + test_cases->failedButOk << " passed, " << test_cases->failed
              << " failed, " << test_cases->skipped << " skipped\n";
  }
  return status;
}
