#include "bnfastcore/support/sorting.hpp"

#include <algorithm>
#include <vector>

#include "check.hpp"

TEST(sorting_stably_equals_the_standard_sort) {
  using namespace bnfastcore::detail;
  Random random(0);
  const auto by_last_digit = [](int a, int b) { return a % 10 < b % 10; };
  for (int size = 0; size < 100; ++size) {
    std::vector<int> items = random_order(size, random);
    std::vector<int> wanted = items;
    const int first = random.below(size + 1);
    std::stable_sort(wanted.begin() + first, wanted.end(), by_last_digit);
    sort_stably(items, by_last_digit, first);
    CHECK(items == wanted);
  }
}
