// Scored candidate parent sets, as programs hand them in and get them back.
#pragma once

#include <cmath>
#include <cstddef>
#include <memory>
#include <utility>
#include <vector>

#include "bnfastcore/graph/parent_set.hpp"
#include "bnfastcore/score/scored_set.hpp"
#include "bnfastcore/support/error.hpp"

namespace bnfastcore {

struct ScoredParents {
  double score = 0;
  std::vector<int> parents;
};

namespace detail {
struct ParentSetsAccess;
}  // namespace detail

/// Immutable; copies share their sets.
class ParentSets {
 public:
  /// The sets of each variable. Those with a subset that scores as well are dropped. Pass
  /// `complete` only if no better set exists: it lets a search claim an optimum.
  explicit ParentSets(const std::vector<std::vector<ScoredParents>>& sets, bool complete = false)
      : ParentSets(Checked{check(sets)}, complete) {}

  int variables() const { return static_cast<int>(caches_->size()); }
  bool complete() const { return complete_; }
  std::size_t size(int variable) const { return cache(variable).size(); }

  /// Best first.
  std::vector<ScoredParents> of(int variable) const {
    std::vector<ScoredParents> sets;
    for (const detail::ScoredSet& set : cache(variable))
      sets.push_back({set.score, {set.parents.begin(), set.parents.end()}});
    return sets;
  }

 private:
  friend struct detail::ParentSetsAccess;
  struct Checked {
    detail::Caches caches;
  };

  ParentSets(Checked checked, bool complete)
      : caches_(std::make_shared<detail::Caches>(std::move(checked.caches))), complete_(complete) {}

  const detail::Cache& cache(int variable) const {
    detail::check_variable(variable, caches_->size());
    return (*caches_)[variable];
  }

  static detail::Caches check(const std::vector<std::vector<ScoredParents>>& sets) {
    if (sets.empty() || sets.size() > detail::kMaxVariables) {
      detail::fail("parent sets must be for 1 to ", detail::kMaxVariables, " variables, not ",
                   sets.size());
    }
    const int variables = static_cast<int>(sets.size());
    detail::Caches caches(variables);
    for (int child = 0; child < variables; ++child) {
      for (const auto& [score, parents] : sets[child]) {
        if (!(std::abs(score) < 1e30))
          detail::fail("a parent set of ", detail::Named{child}, " has the score ", score);
        if (parents.size() > detail::kMaxParents) {
          detail::fail("a set of ", detail::Named{child}, " has ", parents.size(),
                       " parents; the limit is ", detail::kMaxParents);
        }
        detail::ParentSet& set = caches[child].emplace_back(detail::ScoredSet{score, {}}).parents;
        for (const int parent : parents) {
          if (parent < 0 || parent >= variables)
            detail::fail(detail::Named{child}, " has the unknown parent ", parent);
          if (parent == child || set.contains(parent))
            detail::fail(detail::Named{parent}, " stands twice in a family of ",
                         detail::Named{child});
          set.insert(parent);
        }
      }
      detail::prune(caches[child]);
    }
    return caches;
  }

  std::shared_ptr<const detail::Caches> caches_;
  bool complete_;
};

namespace detail {

struct ParentSetsAccess {
  static ParentSets make(Caches caches, bool complete) {
    return {ParentSets::Checked{std::move(caches)}, complete};
  }
  static const Caches& caches(const ParentSets& sets) { return *sets.caches_; }
};

}  // namespace detail
}  // namespace bnfastcore
