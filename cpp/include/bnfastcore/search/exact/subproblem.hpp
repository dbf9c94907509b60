// One group of variables that could be each other's ancestors, and what is known of its optimum.
#pragma once

#include <algorithm>
#include <cstddef>
#include <functional>
#include <utility>
#include <vector>

#include "bnfastcore/search/exact/dual_ascent.hpp"
#include "bnfastcore/search/exact/lagrangian.hpp"
#include "bnfastcore/search/ordering/crossover.hpp"
#include "bnfastcore/support/ranges.hpp"

namespace bnfastcore::detail {

/// A cache's best set whose parents are all `available`; null if there is none.
template <class Available>
const ScoredSet* best_within(const Cache& cache, const Available& available) {
  for (const ScoredSet& set : cache) {
    if (all_of(set.parents, available)) return &set;
  }
  return nullptr;
}

/// Its variables are numbered from 0, and parents outside the group are left out: they are free.
class Subproblem {
 public:
  /// `caches` are the group's own, and `memory` is for inequalities and open nodes. `changed` is
  /// called when the graph or the bound improves.
  Subproblem(Caches caches, double noise, double memory, std::function<void()> changed)
      : caches_(std::move(caches)),
        table_(caches_),
        noise_(noise),
        memory_(memory),
        changed_(std::move(changed)) {
    graph_ = graph_for(greedy_order(table_.losses()));
    loss_ = loss_of(graph_);
  }

  /// The families that a better graph may have.
  const FamilyTable& table() const { return table_; }
  /// Inequalities over them, with the multipliers of the best bound.
  std::vector<LpRow>& rows() { return rows_; }
  const Caches& caches() const { return caches_; }
  const ScoredGraph& graph() const { return graph_; }
  double loss() const { return loss_; }

  /// The bytes that rows may take: half, as elimination copies them.
  double room() const { return memory_ / 2; }

  /// Whether a bound leaves no room for a better graph, to within what an LP solver can resolve.
  bool closed_by(double bound) const { return bound >= loss_ - 10 * noise_ - 1e-10 * loss_; }
  bool solved() const { return closed_by(bound_); }
  /// No graph loses less.
  double bound() const { return solved() ? loss_ : bound_; }

  /// Takes a bound on the graphs that are better than the best one known.
  void raise_bound(double bound) {
    if (!(bound > bound_)) return;
    bound_ = bound;
    changed_();
  }

  /// Keeps what is good in the best graph of this order.
  Work offer(const std::vector<int>& order) {
    Work work = 5 * table_.size();
    ScoredGraph graph = graph_for(order);
    if (graph.empty()) return work;
    graph = crossover(graph_, std::move(graph), noise_, work);
    if (loss_of(graph) >= loss_ - noise_) return work;
    graph_ = std::move(graph);
    loss_ = loss_of(graph_);
    changed_();
    return work;
  }

  /// Offers a graph of families that are cheap by these costs.
  Work round(const std::vector<double>& costs) {
    return offer(greedy_order(costs)) + 15 * table_.size();
  }

  /// The first bound.
  void ascend(const Budget& budget) {
    rows_ = DualAscent(table_, table_.losses(), noise_ / 100).run(room(), budget);
    const Lagrangian prices(table_, rows_);
    raise_bound(prices.bound);
    budget.spend(prices.work + round(prices.reduced));
  }

  /// Reduced-cost elimination: drops the families that `prices` show no better graph to have. The
  /// best graph's own stay, so the table always holds a DAG.
  /// Returns which stay, by their old numbers; nothing if too few would go to repay the copying.
  std::vector<bool> eliminate(const Lagrangian& prices) {
    constexpr double kMostKept = 0.9;
    std::vector<bool> kept(table_.size());
    for (int family = 0; family < table_.size(); ++family) {
      kept[family] = prices.bound + prices.reduced[family] < loss_ ||
                     table_.parents(family) == graph_[table_.child(family)].parents;
    }
    if (static_cast<double>(std::count(kept.begin(), kept.end(), true)) > kMostKept * table_.size())
      return {};
    for (LpRow& row : rows_) row = row_of(row.inequality->within(table_, kept), row.multiplier);
    table_ = FamilyTable(table_, kept);
    users_.clear();
    return kept;
  }

 private:
  double loss_of(const ScoredGraph& graph) const {
    double loss = 0;
    for (std::size_t child = 0; child < graph.size(); ++child)
      loss += caches_[child].front().score - graph[child].score;
    return loss;
  }

  /// Empty if the order goes against a required arc.
  ScoredGraph graph_for(const std::vector<int>& order) const {
    ScoredGraph graph(order.size());
    std::vector<char> placed(caches_.size());
    for (const int child : order) {
      const ScoredSet* const set =
          best_within(caches_[child], [&](int parent) { return placed[parent]; });
      if (set == nullptr) return {};
      graph[child] = *set;
      placed[child] = 1;
    }
    return graph;
  }

  /// Next comes the variable with the cheapest family among those already placed.
  std::vector<int> greedy_order(const std::vector<double>& costs) {
    if (users_.empty()) list_users();
    std::vector<std::size_t> missing(table_.size());
    std::vector<double> cheapest(table_.variables(), kInfinity);
    const auto make_available = [&](int family) {
      double& cost = cheapest[table_.child(family)];
      cost = std::min(cost, costs[family]);
    };
    for (int family = 0; family < table_.size(); ++family) {
      missing[family] = table_.parents(family).size();
      if (missing[family] == 0) make_available(family);
    }
    std::vector<int> order = indices(table_.variables());
    for (auto next = order.begin(); next != order.end(); ++next) {
      std::iter_swap(next, std::min_element(next, order.end(), [&](int a, int b) {
                       return cheapest[a] < cheapest[b];
                     }));
      for (const int family : users_[*next]) {
        if (--missing[family] == 0) make_available(family);
      }
    }
    return order;
  }

  void list_users() {
    users_.resize(table_.variables());
    for (int family = 0; family < table_.size(); ++family) {
      for (const int parent : table_.parents(family)) users_[parent].push_back(family);
    }
  }

  Caches caches_;
  FamilyTable table_;
  Adjacency users_;  ///< By variable, the families that have it as a parent.
  std::vector<LpRow> rows_;
  double noise_;
  double memory_;
  std::function<void()> changed_;
  ScoredGraph graph_;
  double loss_ = 0;
  double bound_ = 0;
};

}  // namespace bnfastcore::detail
