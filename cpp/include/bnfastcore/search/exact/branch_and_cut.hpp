// Branch and cut over one subproblem, best bound first.
//
// The best network is mostly known beforehand, so the work is in the bound. Most proofs end at the
// root, where each round of cuts lets reduced costs remove more families.
#pragma once

#include <algorithm>
#include <cstddef>
#include <optional>
#include <utility>
#include <vector>

#include "bnfastcore/search/exact/branching.hpp"
#include "bnfastcore/search/exact/cluster_cuts.hpp"
#include "bnfastcore/search/exact/subproblem.hpp"
#include "bnfastcore/search/exact/zero_half_cuts.hpp"

namespace bnfastcore::detail {

class BranchAndCut {
 public:
  BranchAndCut(Subproblem& problem, LinearSolver& solver, Random random)
      : problem_(problem), table_(problem.table()), solver_(solver), random_(random) {
    const Lagrangian prices(table_, problem.rows());
    Relaxation root(table_, std::exchange(problem.rows(), {}), prices, 10 * problem.loss());
    open_.push_back({problem.bound(), std::move(root), true});
  }

  /// Can be called again, to go on. Other searches hold `bytes_of_others` of the memory.
  void run(double bytes_of_others, const Budget& budget) {
    for (std::size_t until_weighed = 0; !stuck() && !problem_.solved() && !budget.exhausted();) {
      std::pop_heap(open_.begin(), open_.end());
      Node node = std::move(open_.back());
      open_.pop_back();
      if (until_weighed-- == 0) {
        bytes_elsewhere_ = bytes_of_others + bytes();
        until_weighed = open_.size() / 16;
      }
      process(std::move(node), budget);
      problem_.raise_bound(bound_of_others());
    }
  }

  /// Whether going on is of no use.
  bool stuck() const { return open_.empty() || out_of_memory_; }
  bool out_of_memory() const { return out_of_memory_; }
  double bytes() const {
    double bytes = 0;
    for (const Node& node : open_) bytes += node.relaxation.bytes();
    return bytes;
  }

 private:
  /// Cutting goes on while so many rounds raise the bound by this share of the gap that is left.
  struct Patience {
    std::size_t rounds;
    double least_rise;
  };
  static constexpr Patience kAtRoot{10, 0.03};
  static constexpr Patience kInTree{1, 0.1};
  /// Cuts are not worth looking for while the missing columns hide this share of the gap.
  static constexpr double kUnpriced = 0.02;
  /// A row that is dropped sooner is often found again.
  static constexpr int kIdleRounds = 3;

  struct Origin {
    Branch branch;
    bool present;
    double bound_before;
  };

  struct Node {
    double bound;
    Relaxation relaxation;
    bool root = false;
    std::optional<Origin> origin{};  ///< Until the branch's effect has been seen.

    bool operator<(const Node& other) const { return bound > other.bound; }
  };

  double bound_of_others() const {
    return std::min(abandoned_, open_.empty() ? kInfinity : open_.front().bound);
  }

  void reopen(Node node) {
    open_.push_back(std::move(node));
    std::push_heap(open_.begin(), open_.end());
  }

  /// Prices and cuts until the node is closed, or is better split.
  void process(Node node, const Budget& budget) {
    Relaxation& relaxation = node.relaxation;
    std::vector<double> bounds;  // after each round of cuts
    while (has_room_for(relaxation) && relaxation.solve(solver_, budget)) {
      const Lagrangian prices(table_, relaxation.rows());
      budget.spend(prices.work);
      node.bound = std::max(node.bound, prices.bound);
      problem_.raise_bound(std::min(node.bound, bound_of_others()));
      if (problem_.closed_by(node.bound)) return learn_from(node);
      const double unpriced = relaxation.cost() - prices.bound;
      if (unpriced > kUnpriced * (problem_.loss() - prices.bound) &&
          relaxation.add_columns(prices)) {
        // Clusters are cheap to find, and save later rounds.
        if (relaxation.cost() < problem_.loss()) relaxation.add(cluster_cuts(relaxation, budget));
        continue;
      }
      learn_from(node);
      bounds.push_back(node.bound);
      round(relaxation.point(), prices, budget);
      if (problem_.closed_by(node.bound)) return;
      if (stalled(bounds, node.root ? kAtRoot : kInTree) && split(node, budget)) return;
      if (!strengthen(node, prices, budget)) {
        if (!budget.exhausted() && split(node, budget)) return;
        break;
      }
    }
    if (budget.exhausted() || out_of_memory_) return reopen(std::move(node));
    abandoned_ = std::min(abandoned_, node.bound);
  }

  bool has_room_for(const Relaxation& relaxation) {
    out_of_memory_ = bytes_elsewhere_ + relaxation.bytes() > problem_.room();
    return !out_of_memory_;
  }

  bool stalled(const std::vector<double>& bounds, Patience patience) const {
    if (bounds.size() <= patience.rounds) return false;
    const double rise = bounds.back() - bounds[bounds.size() - 1 - patience.rounds];
    return rise < patience.least_rise * (problem_.loss() - bounds.back());
  }

  void learn_from(Node& node) {
    if (!node.origin) return;
    const auto [branch, present, before] = *std::exchange(node.origin, std::nullopt);
    brancher_.learn(branch, present, std::min(node.bound, problem_.loss()) - before);
  }

  /// Makes a graph of the families that the point has most of.
  void round(const Point& point, const Lagrangian& prices, const Budget& budget) {
    std::vector<double> costs = prices.reduced;
    for (const auto& [family, value] : point) costs[family] = -value;
    budget.spend(problem_.round(costs));
  }

  std::vector<Inequality> cluster_cuts(const Relaxation& relaxation, const Budget& budget) {
    return ClusterSearch(table_, relaxation.point(), random_).find(table_.variables(), budget);
  }

  /// These may rest on a node's branches, and so hold only below it.
  std::vector<Inequality> zero_half_cuts(const Relaxation& relaxation, const Budget& budget) {
    return ZeroHalfSearch(table_, relaxation.rows(), relaxation.point(), random_)
        .find(5 + table_.variables() / 2, budget);
  }

  /// Adds cuts and columns. False if there are none.
  bool strengthen(Node& node, const Lagrangian& prices, const Budget& budget) {
    Relaxation& relaxation = node.relaxation;
    std::vector<Inequality> cuts = cluster_cuts(relaxation, budget);
    if (2 * static_cast<int>(cuts.size()) <= table_.variables()) {
      for (Inequality& cut : zero_half_cuts(relaxation, budget)) cuts.push_back(std::move(cut));
    }
    if (!relaxation.add_columns(prices) && cuts.empty()) return false;
    relaxation.drop_idle(kIdleRounds);
    relaxation.add(std::move(cuts));
    if (!node.root) return true;
    problem_.rows() = relaxation.rows();
    const std::vector<bool> kept = problem_.eliminate(prices);
    if (!kept.empty()) relaxation.renumber(kept, problem_.rows());
    problem_.rows().clear();
    return true;
  }

  /// False if the point is a graph.
  bool split(const Node& node, const Budget& budget) {
    Relaxation slim = node.relaxation;
    slim.drop_idle(1);
    const std::optional<Branch> branch =
        brancher_.choose(table_, slim, problem_.loss() - node.bound, solver_, budget);
    if (!branch) return false;
    for (const bool present : {false, true}) {
      Node side{node.bound, slim, false, Origin{*branch, present, node.bound}};
      side.relaxation.add_for_good(branch->feature.inequality(table_, present));
      reopen(std::move(side));
    }
    return true;
  }

  Subproblem& problem_;
  const FamilyTable& table_;
  LinearSolver& solver_;
  Random random_;
  Brancher brancher_;
  std::vector<Node> open_;  ///< A heap.
  /// The least bound of the nodes on which the solver failed. They stand in the way of a proof.
  double abandoned_ = kInfinity;
  double bytes_elsewhere_ = 0;  ///< In all other nodes, when they were last added up.
  bool out_of_memory_ = false;
};

}  // namespace bnfastcore::detail
