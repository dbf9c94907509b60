// Searches of a whole range, which C++17 lacks. Plain loops also compile far sooner than the
// standard algorithms, which repeat their predicate seven times over.
#pragma once

#include <cstddef>
#include <utility>
#include <vector>

namespace bnfastcore::detail {

template <class Range, class Test>
bool any_of(const Range& range, const Test& test) {
  for (const auto& item : range) {
    if (test(item)) return true;
  }
  return false;
}

template <class Range, class Test>
bool all_of(const Range& range, const Test& test) {
  for (const auto& item : range) {
    if (!test(item)) return false;
  }
  return true;
}

template <class Item, class Range>
bool is_in(const Item& wanted, const Range& range) {
  for (const auto& item : range) {
    if (item == wanted) return true;
  }
  return false;
}

/// The other items keep their order.
template <class T, class Test>
void remove_where(std::vector<T>& items, const Test& unwanted) {
  std::size_t kept = 0;
  for (T& item : items) {
    if (unwanted(item)) continue;
    if (&item != &items[kept]) items[kept] = std::move(item);
    ++kept;
  }
  while (items.size() > kept) items.pop_back();
}

}  // namespace bnfastcore::detail
