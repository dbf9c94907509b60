// Finds parents that say nothing one at a time, as in XOR, which greedy growth never reaches.
//
// A pass over the extensions of X's parents {Y} tests every triple {X, Y, Z}. Such a dependence is
// symmetric, so any one member serves as the child. Of three variables two always have numbers of
// equal parity, so the pairs {X, Y} of equal parity suffice: a quarter of all ordered pairs.
// Passes from larger sets find parities of more variables in the same way.
#pragma once

#include <algorithm>
#include <cstddef>
#include <vector>

#include "bnfastcore/candidates/problem.hpp"
#include "bnfastcore/support/parallel.hpp"

namespace bnfastcore::detail {

class Lookahead {
 public:
  explicit Lookahead(const Problem& problem) : problem_(problem), found_(problem.variables()) {}

  /// The passes needed to test every group of `size` variables.
  static double passes(int variables, int size) {
    double subsets = 1;
    for (int member = 0; member + 1 < size; ++member) {
      subsets *= std::max(0.0, variables - member + 0.0) / (member + 1);
    }
    return size == 3 ? subsets / 2 : subsets;
  }

  /// Tests every group of `size` variables.
  void run(int size, const Budget& budget) {
    parallel_for(found_.size(), problem_.threads, [&](int child, int worker) {
      if (problem_.scorer(worker).states(child) > 1)
        descend(worker, child, {}, child + 1, size, budget);
      budget.spend(problem_.scorer(worker).take_work());
    });
  }

  /// For each variable, the rest of each group that it was found in.
  std::vector<std::vector<ParentSet>> parent_sets() const {
    std::vector<std::vector<ParentSet>> sets(found_.size());
    for (const Cache& groups : found_) {
      for (const ScoredSet& group : groups) {
        for (const int member : group.parents) {
          sets[member].push_back(
              problem_.base[member].parents.with_all(group.parents.without(member)));
        }
      }
    }
    return sets;
  }

 private:
  /// Groups kept for each child, those that gain the most over their parts.
  static constexpr std::size_t kGroupsKept = 4;

  void descend(int worker, int child, const ParentSet& parents, int next, int size,
               const Budget& budget) {
    if (static_cast<int>(parents.size()) + 2 == size) {
      if (!budget.interrupted()) test(problem_.scorer(worker), child, parents);
      return;
    }
    for (int parent = next; parent < problem_.variables(); ++parent) {
      if (problem_.scorer(worker).states(parent) == 1 || (size == 3 && (parent - child) % 2 != 0))
        continue;
      descend(worker, child, parents.with(parent), parent + 1, size, budget);
    }
  }

  void test(Scorer& scorer, int child, const ParentSet& parents) {
    if (!scorer.storable(child, parents)) return;
    const double score = scorer.score(child, parents);
    const double empty = scorer.score(child, {});
    if (score > empty) return;  // growth gets here by itself
    std::vector<Extension>& gaining = scorer.extensions(child, parents, score, empty - score);
    keep_best(gaining, kGroupsKept);
    for (const Extension& by : gaining) {
      const ParentSet group = parents.with(by.parent);
      double parts = empty;
      for (const int member : group)
        parts = std::max(parts, scorer.score(child, group.without(member)));
      const double synergy =
          score + by.gain - std::max(parts, scorer.score(child, {&by.parent, 1}));
      if (synergy <= 0) continue;
      Cache& groups = found_[child];
      groups.push_back({synergy, group.with(child)});
      std::sort(groups.begin(), groups.end(), ranks_before);
      groups.resize(std::min(groups.size(), kGroupsKept));
    }
  }

  const Problem& problem_;
  Caches found_;
};

}  // namespace bnfastcore::detail
