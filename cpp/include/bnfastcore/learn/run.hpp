// One run of a method, and the steps that several methods share.
#pragma once

#include <algorithm>
#include <string>
#include <utility>
#include <vector>

#include "bnfastcore/candidates/find_sets.hpp"
#include "bnfastcore/learn/effort.hpp"
#include "bnfastcore/learn/options.hpp"
#include "bnfastcore/search/incumbent.hpp"

namespace bnfastcore::detail {

struct Run {
  const Problem& problem;
  const Options& options;
  SearchLimit limit;
  /// Starts as the better of the required arcs and `start`.
  Incumbent& best;
  /// For the report. `auto` puts in the method that it chose.
  std::string method;

  /// Beyond this no table could be stored, and a larger bound would only cost memory.
  static constexpr int kWidestSearched = 255;
  int width() const {
    return std::min({options.treewidth.value_or(0), problem.variables() - 1, kWidestSearched});
  }
};

/// The papers' methods split their budget so; a better cache is worth more than more orderings.
inline constexpr double kParentSetsShare = 0.6;

}  // namespace bnfastcore::detail
