// Insightful Searching for many variables, within one budget.
#pragma once

#include <algorithm>
#include <cstddef>
#include <utility>
#include <vector>

#include "bnfastcore/candidates/first_pass.hpp"
#include "bnfastcore/candidates/insightful_search.hpp"
#include "bnfastcore/support/ranges.hpp"

namespace bnfastcore::detail {

[[noreturn]] inline void refuse_overflow(const Problem& problem) {
  fail<TooLargeError>("the complete parent sets need more than the memory limit of ",
                      readable_bytes(problem.memory), "; set max_parents, or raise memory_limit");
}

/// Searches the children in turns of equal work, so what one leaves goes to the others. The caches
/// of other variables stay empty.
inline FoundSets insightful_searching(const Problem& problem, const std::vector<int>& children,
                                      bool exhaustive, const Budget& budget) {
  // A longer cache slows each ordering by more than it improves it.
  constexpr double kMostSets = 8192;
  // Per set of capacity: the cache before it is pruned, the open list and the record of sets seen.
  constexpr double kBytesPerSet = 1024;
  // Longer turns mean fewer barriers, and a less even share when the budget ends.
  constexpr double kLongestTurn = 5e6;
  // Of a time limit. Its gains are estimates, and of no use unless there is time to rescore them.
  constexpr double kFirstPassShare = 0.8;
  const double affordable = problem.memory / problem.variables();
  const auto capacity = static_cast<std::size_t>(
      std::max(4.0, exhaustive ? affordable / (4 * sizeof(ScoredSet))
                               : std::min(kMostSets, affordable / kBytesPerSet)));

  budget.monitor().enter("parent sets");
  FirstPass singles(problem, children, exhaustive ? problem.variables() : capacity,
                    problem.constraints.max_parents == 1 ? -problem.noise() : -kInfinity, 0,
                    budget.share(kFirstPassShare));
  std::vector<InsightfulSearch> searches;
  searches.reserve(children.size());
  for (const int child : children) searches.emplace_back(problem, child, exhaustive, capacity);
  parallel_for(children.size(), problem.threads, [&](int index, int /*worker*/) {
    const bool all = !singles.cut_short(children[index]);
    searches[index].start(singles.take(children[index]), all);
  });

  // The first turn only rescores single parents.
  std::vector<int> active = indices(children.size());
  for (double turn = 0; !active.empty();) {
    run_in_batches(
        problem, active.size(), budget,
        [&](std::size_t index) {
          searches[active[index]].allow(static_cast<Work>(turn));
          return &searches[active[index]];
        },
        [](std::size_t /*index*/, InsightfulSearch& search) { return search.take_work(); });
    remove_where(active, [&](int index) { return searches[index].done(); });
    double left = budget.work_left(problem.threads);
    for (const InsightfulSearch& search : searches)
      left -= static_cast<double>(search.work_to_finish());
    if (left <= 0 || budget.exhausted()) break;
    turn = std::clamp(left / static_cast<double>(4 * active.size() + 1), 1.0, kLongestTurn);
  }

  FoundSets found{Caches(problem.variables()), singles.whole(), singles.whole()};
  parallel_for(children.size(), problem.threads, [&](int index, int /*worker*/) {
    found.caches[children[index]] = searches[index].finish();
  });
  for (const InsightfulSearch& search : searches) {
    found.complete = found.complete && search.complete();
    found.first_pass_done = found.first_pass_done && search.started();
    found.overflowed = found.overflowed || search.overflowed();
  }
  return found;
}

}  // namespace bnfastcore::detail
