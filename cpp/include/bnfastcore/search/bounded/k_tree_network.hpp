// The network on a growing k-tree, which all four k-tree learners build.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <utility>
#include <vector>

#include "bnfastcore/candidates/problem.hpp"
#include "bnfastcore/graph/k_tree.hpp"
#include "bnfastcore/search/exact/dynamic_programme.hpp"
#include "bnfastcore/search/incumbent.hpp"
#include "bnfastcore/support/parallel.hpp"

namespace bnfastcore::detail {

/// A network whose moral graph lies within a k-tree. Variables not yet placed have no parents.
class KTreeNetwork {
 public:
  /// Each cache ends with the empty set.
  KTreeNetwork(const Caches& caches, int k)
      : caches_(&caches), k_(k), tree_(static_cast<int>(caches.size()), k) {
    for (const Cache& cache : caches) graph_.push_back(cache.back());
  }

  const Caches& caches() const { return *caches_; }
  const KTree& tree() const { return tree_; }
  const ScoredGraph& graph() const { return graph_; }
  bool whole() const { return tree_.size() == graph_.size(); }
  /// How many variables `start_with` takes.
  std::size_t first_clique_size() const { return std::min<std::size_t>(k_ + 1, graph_.size()); }

  /// Makes the first variables of the order the first clique, with their best network.
  void start_with(const std::vector<int>& order, double memory, const Budget& budget) {
    const std::vector<int> members(
        order.begin(), order.begin() + static_cast<std::ptrdiff_t>(first_clique_size()));
    for (const int member : members) tree_.add(member, {});
    Caches among(members.size());
    for (std::size_t index = 0; index < members.size(); ++index) {
      for (const ScoredSet& set : caches()[members[index]]) {
        if (!tree_.holds(set.parents)) continue;
        among[index].push_back({set.score, {}});
        for (const int parent : set.parents) {
          among[index].back().parents.insert(static_cast<int>(
              std::find(members.begin(), members.end(), parent) - members.begin()));
        }
      }
      work_ += kWorkPerSet * caches()[members[index]].size() + 3000;
    }
    check_exact_fits(among, memory);
    const std::optional<ScoredGraph> best = optimal_graph(among, 1, budget.by_clock());
    for (std::size_t index = 0; best && index < members.size(); ++index) {
      ScoredSet& family = graph_[members[index]] = {(*best)[index].score, {}};
      for (const int parent : (*best)[index].parents) family.parents.insert(members[parent]);
    }
  }

  /// Gives a variable the set of this rank in its cache, and joins it to a clique that holds the
  /// set.
  void place(int variable, int rank, KTree::Clique clique) {
    graph_[variable] = caches()[variable][rank];
    tree_.add(variable, clique);
    work_ += 30 + 8 * k_;
  }

  void place_at_random(int variable, int rank, Random& random) {
    place(variable, rank, tree_.random_clique(caches()[variable][rank].parents, random));
    work_ += 200;
  }

  /// The k-greedy step, for each variable of the order that is not yet placed.
  void complete_greedily(const std::vector<int>& order, Random& random) {
    for (const int variable : order) {
      if (!tree_.contains(variable)) place_at_random(variable, best_held(variable), random);
    }
  }

  /// The rank of the variable's best set that the tree holds.
  int best_held(int variable) {
    int rank = 0;
    while (!tree_.holds(caches()[variable][rank].parents)) ++rank;
    work_ += kWorkPerSet * (rank + 1);
    return rank;
  }

  /// Forgets the newest variables; they must be placed again before the graph is read.
  void shrink_to(std::size_t count) { tree_.shrink_to(count); }

  void charge(Work work) { work_ += work; }
  Work take_work() { return std::exchange(work_, 0); }
  bool offer_to(Incumbent& best) const { return best.offer(graph_, tree_.elimination_order()); }

 private:
  static constexpr Work kWorkPerSet = 6;

  const Caches* caches_;
  int k_;
  KTree tree_;
  ScoredGraph graph_;
  Work work_ = 0;
};

/// Calls `build(network, random, work allowed)` on fresh networks, in parallel batches, until the
/// budget ends. The first is always built.
inline void build_repeatedly(const Problem& problem, const Caches& caches, int k,
                             const Budget& budget, Incumbent& best,
                             FunctionRef<void(KTreeNetwork&, Random&, double)> build) {
  budget.monitor().enter("k-trees");
  std::vector<std::optional<KTreeNetwork>> batch(
      problem.chains * std::clamp<std::size_t>(256 / caches.size(), 1, 16));
  // Each network at work may take a chain's share of the memory, or solve a first clique in more.
  const auto threads =
      static_cast<int>(std::clamp<double>(problem.memory / std::ldexp(sizeof(double), k + 1), 1,
                                          std::min(problem.threads, problem.chains)));
  std::uint64_t built = 0;
  do {
    const double allowed = budget.work_left(problem.threads) / static_cast<double>(batch.size());
    parallel_for(batch.size(), threads, [&](int index, int /*worker*/) {
      batch[index].reset();
      if (built + index > 0 && budget.interrupted()) return;
      Random random = problem.random(Problem::Use::kKTrees, built + index);
      KTreeNetwork& network = batch[index].emplace(caches, k);
      build(network, random, allowed);
      budget.spend(network.take_work() + 100 * caches.size());
    });
    built += batch.size();
    for (const auto& network : batch) {
      if (network) network->offer_to(best);
    }
  } while (!budget.exhausted());
}

}  // namespace bnfastcore::detail
