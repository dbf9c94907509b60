// Which parent sets a variable may have.
#pragma once

#include <algorithm>
#include <cstddef>
#include <vector>

#include "bnfastcore/graph/parent_set.hpp"
#include "bnfastcore/support/ranges.hpp"

namespace bnfastcore::detail {

struct Constraints {
  static constexpr int kNoTier = -1;

  explicit Constraints(int variables)
      : required(variables),
        forbidden(variables),
        tier(variables, kNoTier),
        childless(variables),
        parentless(variables) {}

  std::size_t max_parents = kMaxParents;
  /// By child. The required parents alone are a variable's *base set*, which is always allowed.
  std::vector<ParentSet> required;
  /// By child, sorted.
  std::vector<std::vector<int>> forbidden;
  /// No arc goes from a later tier to an earlier one.
  std::vector<int> tier;
  /// Marks the variables that may be nobody's parent.
  std::vector<char> childless;
  /// Marks the roots, which may have no parents.
  std::vector<char> parentless;

  int variables() const { return static_cast<int>(required.size()); }

  bool allows(int parent, int child) const {
    return parent != child && childless[parent] == 0 && parentless[child] == 0 &&
           (tier[child] == kNoTier || tier[parent] <= tier[child]) &&
           !std::binary_search(forbidden[child].begin(), forbidden[child].end(), parent);
  }

  /// Whether so many parents leave room for one more.
  bool has_room(int child, std::size_t parents) const {
    return parents < max_parents && parentless[child] == 0;
  }

  bool admits(int child, const ParentSet& parents) const {
    return parents.size() <= max_parents && parents.includes(required[child]) &&
           all_of(parents, [&](int parent) { return allows(parent, child); });
  }

  bool any_required() const {
    return any_of(required, [](const ParentSet& parents) { return !parents.empty(); });
  }
};

}  // namespace bnfastcore::detail
