// The main() of every GPU test. A green run means that tests ran, on the GPU that was meant.
#include <gtest/gtest.h>

#include <iostream>

#include "andesite/runtime/gpu_test.hpp"

namespace {

using namespace andesite::detail;

int fail(std::string_view why) {
  std::cout << "[  FAILED  ] " << why << '\n';
  return 1;
}

int run_on_device() {
  const TargetId& wanted = gpu_test::target();
  const runtime::Driver& driver = runtime::driver();
  const runtime::DeviceProperties device = driver.properties(driver.current_device());
  if (!runs_on(wanted, parse_device_name(device.target))) {
    return fail("the tests are for " + to_string(wanted) + ", but the GPU is " + device.target);
  }

  const char* origin = device.simulated() ? "simulated" : "hardware";
  std::cout << "[  DEVICE  ] " << origin << ": " << device.name << ", " << device.target << ", "
            << driver.info().name << '\n';
  ::testing::Test::RecordProperty("origin", origin);
  ::testing::Test::RecordProperty("device", device.target);

  if (RUN_ALL_TESTS() != 0) return 1;
  const ::testing::UnitTest& tests = *::testing::UnitTest::GetInstance();
  if (tests.skipped_test_count() != 0) return fail("a skipped test is not a pass");
  if (tests.successful_test_count() == 0) return fail("no test ran");
  return 0;
}

}  // namespace

int main(int argc, char** argv) {
  try {
    // This runs the generators of parameterized tests, which may ask about the target.
    ::testing::InitGoogleTest(&argc, argv);
    return GTEST_FLAG_GET(list_tests) ? RUN_ALL_TESTS() : run_on_device();
  } catch (const Error& error) {
    return fail(error.what());
  }
}
