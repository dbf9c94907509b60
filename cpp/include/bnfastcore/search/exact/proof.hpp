// An upper bound on the best network over some caches, and the best network found on the way to it.
// The optimum is proven when they meet.
//
// Each group of variables that could be each other's ancestors is a subproblem of its own.
#pragma once

#include <cmath>
#include <cstddef>
#include <deque>
#include <functional>
#include <limits>
#include <optional>
#include <utility>
#include <vector>

#include "bnfastcore/search/exact/branch_and_cut.hpp"
#include "bnfastcore/search/exact/dynamic_programme.hpp"
#include "bnfastcore/search/exact/twins.hpp"
#include "bnfastcore/search/exact/volume.hpp"
#include "bnfastcore/support/ranges.hpp"
#include "bnfastcore/support/sorting.hpp"

namespace bnfastcore::detail {

class Proof {
 public:
  /// `changed` is called at once, and whenever the bound or the network improves.
  Proof(Caches caches, const Problem& problem, const std::function<void(const Proof&)>& changed)
      : caches_(std::move(caches)),
        problem_(problem),
        twins_(caches_, problem.noise()),
        group_of_(caches_.size()),
        places_(caches_.size()) {
    Adjacency members = competing_groups(caches_);
    sort_stably(members, [](const auto& a, const auto& b) { return a.size() < b.size(); });
    for (const int group : indices(members.size())) {
      for (const int place : indices(members[group].size())) {
        group_of_[members[group][place]] = group;
        places_[members[group][place]] = place;
      }
    }
    for (const Cache& cache : caches_) {
      ceiling_ += cache.front().score;
      magnitude_ += std::abs(cache.front().score);
    }
    for (const std::vector<int>& group : members) {
      if (group.size() == 1) continue;
      groups_.emplace_back(group, within(group), problem.noise(), problem.memory - bytes(caches_),
                           [this, changed] { changed(*this); });
    }
    changed(*this);
  }
  Proof(const Proof&) = delete;
  Proof& operator=(const Proof&) = delete;

  /// The memory that it takes before there are any inequalities, with that of the caches.
  static double bytes(const Caches& caches) {
    constexpr double kBytesPerSet = 6 * sizeof(ScoredSet);
    double sets = 0;
    for (const Cache& cache : caches) sets += static_cast<double>(cache.size());
    return sets * kBytesPerSet;
  }

  /// No network over the caches scores above this.
  double bound() const {
    const auto terms = static_cast<double>(caches_.size());
    double bound =
        ceiling_ + twins_.rounding() + terms * std::numeric_limits<double>::epsilon() * magnitude_;
    for (const Group& group : groups_) bound -= group.problem.bound();
    return bound;
  }

  /// Of `graph`, but for rounding.
  double score() const {
    double score = ceiling_;
    for (const Group& group : groups_) score -= group.problem.loss();
    return score;
  }

  ScoredGraph graph() const {
    ScoredGraph graph;
    for (const Cache& cache : caches_) graph.push_back(cache.front());
    for (const Group& group : groups_) {
      for (const int child : group.members) {
        const ParentSet& chosen = group.problem.graph()[places_[child]].parents;
        graph[child] = *best_within(caches_[child], [&](int parent) {
          return group_of_[parent] != group_of_[child] || chosen.contains(places_[parent]);
        });
      }
    }
    return graph;
  }

  bool complete() const {
    return all_of(groups_, [](const Group& group) { return group.problem.solved(); });
  }

  /// Takes what is good in a network that obeys the constraints.
  void offer(const ScoredGraph& graph) {
    Adjacency orders(caches_.size());
    for (const int variable :
         twins_.rearranged(topological_order(parents_of(graph), indices(graph.size()))))
      orders[group_of_[variable]].push_back(places_[variable]);
    for (Group& group : groups_) group.problem.offer(orders[group_of_[group.members.front()]]);
  }

  /// The first bound.
  void ascend(const Budget& budget) {
    for_each_open(budget, [](Group& group, const Budget& share) { group.problem.ascend(share); });
  }

  /// Tightens the bound without an LP solver. It must not follow `branch_and_cut`.
  void tighten(const Budget& budget) {
    for_each_open(budget, [&](Group& group, const Budget& share) {
      Volume(group.problem, random_for(group)).run(share);
    });
  }

  /// Can be called again, to go on. Returns whether that could still help.
  bool branch_and_cut(LinearSolver& solver, const Budget& budget) {
    double held = 0;
    for (const Group& group : groups_) held += group.search ? group.search->bytes() : 0;
    for_each_open(budget, [&](Group& group, const Budget& share) {
      if (!group.search) group.search.emplace(group.problem, solver, random_for(group));
      held -= group.search->bytes();
      group.search->run(held, share);
      held += group.search->bytes();
    });
    return any_of(groups_, [](const Group& group) {
      return !group.problem.solved() && !(group.search && group.search->stuck());
    });
  }

  bool out_of_memory() const {
    return any_of(groups_,
                  [](const Group& group) { return group.search && group.search->out_of_memory(); });
  }

  /// Solves by the dynamic programme each group for which that fits and takes at most this work.
  void solve_by_subsets(double most_work, const Budget& budget) {
    for (Group& group : groups_) {
      if (group.problem.solved() || budget.exhausted() ||
          exact_work(group.members.size()) > most_work ||
          exact_cost(group.problem.caches()).bytes > problem_.memory) {
        continue;
      }
      group.search.reset();
      const auto optimum = optimal_graph(group.problem.caches(), problem_.threads, budget);
      if (!optimum) return;
      group.problem.offer(topological_order(parents_of(*optimum), indices(optimum->size())));
      group.problem.raise_bound(kInfinity);
    }
  }

 private:
  struct Group {
    template <class... Arguments>
    explicit Group(std::vector<int> variables, Arguments&&... of_problem)
        : members(std::move(variables)), problem(std::forward<Arguments>(of_problem)...) {}

    std::vector<int> members;
    Subproblem problem;
    std::optional<BranchAndCut> search;
  };

  /// A group's caches, with its members' places for parents.
  Caches within(const std::vector<int>& members) const {
    Caches caches;
    for (const int child : members) {
      Cache& cache = caches.emplace_back();
      for (const ScoredSet& set : caches_[child]) {
        ParentSet& parents = cache.emplace_back(ScoredSet{set.score, {}}).parents;
        for (const int parent : set.parents) {
          if (group_of_[parent] == group_of_[child]) parents.insert(places_[parent]);
        }
      }
      prune(cache);
    }
    return caches;
  }

  Random random_for(const Group& group) const {
    return problem_.random(Problem::Use::kCuts, group.members.front());
  }

  /// Calls `step(group, its share of the budget)`, the smallest first, so that what they leave goes
  /// to the larger.
  template <class Step>
  void for_each_open(const Budget& budget, const Step& step) {
    double left = 0;
    for (const Group& group : groups_) left += group.problem.solved() ? 0 : 1;
    for (Group& group : groups_) {
      if (!group.problem.solved() && !budget.exhausted()) step(group, budget.share(1 / left--));
    }
  }

  Caches caches_;
  const Problem& problem_;
  Twins twins_;
  std::vector<int> group_of_;
  std::vector<int> places_;   ///< Within the group.
  std::deque<Group> groups_;  ///< Those of several variables. A deque never moves them.
  double ceiling_ = 0;        ///< The sum of each variable's best score.
  double magnitude_ = 0;
};

}  // namespace bnfastcore::detail
