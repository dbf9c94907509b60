// The most work that a run does when it has no time limit. These rules are the same for all data.
#pragma once

#include <algorithm>
#include <cmath>
#include <optional>
#include <vector>

#include "bnfastcore/candidates/problem.hpp"
#include "bnfastcore/support/budget.hpp"

namespace bnfastcore::detail {

/// For the search over orderings, the papers' methods and Insightful Searching. Each chain
/// brings the same share.
inline double default_work(const Problem& problem) {
  constexpr double kPerVariable = 3.75e5;  // about five hundred moves
  constexpr double kPassesPerVariable = 15;
  constexpr double kSmallProblem = 40;  // variables; fewer need proportionally more restarts
  constexpr double kWideProblem = 700;  // past this the wait grows only as the square root
  // A root has no parents to search for.
  const std::vector<char>& is_root = problem.constraints.parentless;
  const double variables = std::max<double>(1, std::count(is_root.begin(), is_root.end(), 0));
  const double size =
      std::min(variables + std::min(variables, kSmallProblem), std::sqrt(kWideProblem * variables));
  return problem.chains * size * (kPerVariable + kPassesPerVariable * problem.score->usual_cost());
}

/// More keep more threads busy, and leave each chain fewer sweeps of the same work.
inline constexpr int kDefaultChains = 8;

/// For annealing a tree decomposition, after the search over orderings.
inline double default_bounded_work(const Problem& problem) {
  constexpr double kPerVariable = 2e6;     // about ten thousand moves
  constexpr double kLongestWait = 1.75e9;  // unless the search over orderings takes longer
  const double unbounded = default_work(problem);
  return std::min(problem.chains * problem.variables() * kPerVariable + unbounded / 2,
                  std::max(problem.chains * kLongestWait, unbounded));
}

/// A time limit, or else a multiple of the default work.
struct SearchLimit {
  Budget whole;
  std::optional<double> effort;

  Budget for_work(double by_default) const {
    return whole.timed() ? whole : whole.capped(effort.value_or(1) * by_default);
  }
  /// The work of the first round of a search that ends at convergence. Asking for more than the
  /// default work lengthens every round, and so makes the search as much more patient.
  double first_round(const Problem& problem) const {
    constexpr double kShare = 0.1;  // of a chain's default work
    constexpr double kLeast = 4e6;  // nobody notices a shorter wait
    const double asked = effort.value_or(1) * problem.chains / kDefaultChains;
    return std::max(1.0, asked) * std::max(kLeast, kShare * default_work(problem) / problem.chains);
  }
  /// For methods that end by themselves, and are limited only if the caller asks.
  Budget if_limited(double by_default) const { return effort ? for_work(by_default) : whole; }
};

}  // namespace bnfastcore::detail
