#include "memo.hpp"

#include <gtest/gtest.h>

#include <stdexcept>

namespace andesite::detail::dispatch {
namespace {

class Squares : public ::testing::Test {
 protected:
  int square(int number) {
    return memo.get(number, [&] {
      ++computed;
      if (number < 0) throw std::domain_error("negative");
      return number * number;
    });
  }

  Memo<int, int> memo;
  int computed = 0;
};

TEST_F(Squares, AreComputedOnce) {
  for (const int number : {3, 4, 3, 4}) EXPECT_EQ(square(number), number * number);
  EXPECT_EQ(computed, 2);
}

TEST_F(Squares, ThatFailAreTriedAgain) {
  EXPECT_THROW(square(-1), std::domain_error);
  EXPECT_THROW(square(-1), std::domain_error);
  EXPECT_EQ(computed, 2);
}

TEST_F(Squares, AreForgottenOnlyPastTheCapacity) {
  constexpr int capacity = Memo<int, int>::capacity;
  for (int turn = 0; turn < 2 * capacity; ++turn) square(turn % capacity);
  EXPECT_EQ(computed, capacity);
  square(capacity);
  EXPECT_EQ(square(2), 4);
  EXPECT_EQ(computed, capacity + 2);
}

}  // namespace
}  // namespace andesite::detail::dispatch
