// A test of each outcome, for test_gpu_main.py to choose from.
#include <gtest/gtest.h>

TEST(Outcome, Passes) { SUCCEED(); }
TEST(Outcome, Fails) { FAIL(); }
TEST(Outcome, Skips) { GTEST_SKIP(); }
