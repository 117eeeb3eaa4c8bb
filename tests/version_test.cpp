#include <mgpu/mgpu.h>

#include <catch2/catch_test_macros.hpp>
#include <string>

TEST_CASE("The library, its headers and the build agree on the version", "[abi]") {
  const uint32_t version = mgpu_version();
  CHECK(version == MGPU_VERSION);
  CHECK(std::to_string(version / 10000) + "." + std::to_string(version / 100 % 100) + "." +
            std::to_string(version % 100) ==
        MGPU_PROJECT_VERSION);
}
