// A stable sort for all but the innermost loops. It is compiled once, where std::stable_sort takes
// kilobytes of code for each type and comparison.
#pragma once

#include <algorithm>
#include <cstddef>
#include <utility>
#include <vector>

#include "bnfastcore/support/function_ref.hpp"
#include "bnfastcore/support/random.hpp"

namespace bnfastcore::detail {

/// Sorts whatever stands at places 0 to count - 1, given how to compare and to swap two places.
inline void sort_places(std::size_t count, FunctionRef<bool(int, int)> before,
                        FunctionRef<void(int, int)> swap) {
  std::vector<int> source = indices(count);
  std::stable_sort(source.begin(), source.end(), before);
  for (int start = 0; start < static_cast<int>(count); ++start) {
    int place = start;
    for (; source[place] != start; place = std::exchange(source[place], place))
      swap(place, source[place]);
    source[place] = place;
  }
}

/// Sorts the items from `first` on.
template <class T, class Before>
void sort_stably(std::vector<T>& items, const Before& before, std::size_t first = 0) {
  T* const sorted = items.data() + first;
  sort_places(
      items.size() - first, [&](int a, int b) { return before(sorted[a], sorted[b]); },
      [&](int a, int b) { std::swap(sorted[a], sorted[b]); });
}

}  // namespace bnfastcore::detail
