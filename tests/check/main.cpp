#include <iostream>

#include "tests/check/checker.hpp"

int main(int argc, char** argv) {
  return mgpu::check::run_checker({argv + 1, argv + argc}, std::cout);
}
