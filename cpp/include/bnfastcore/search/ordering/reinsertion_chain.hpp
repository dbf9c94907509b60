// A chain over orderings for dense graphs, where no cache holds the sets that an ordering needs.
//
// A move carries one variable through the ordering by adjacent swaps. At each swap the two parent
// sets regrow from where they were (Wienöbst, Henckel and Weichwald 2025), and most swaps change
// neither. The variable then settles at a place drawn from exp(score / temperature).
#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <utility>
#include <vector>

#include "bnfastcore/candidates/neighbourhoods.hpp"
#include "bnfastcore/graph/elimination.hpp"

namespace bnfastcore::detail {

class alignas(kCacheLine) ReinsertionChain {
 public:
  ReinsertionChain(const Problem& problem, Random random, double memory)
      : problem_(&problem),
        random_(random),
        memory_(memory),
        sets_(problem),
        nodes_(problem.variables()) {}

  /// Goes to a random ordering of this graph, and regrows each family there while the budget lasts.
  void go_to(const ScoredGraph& graph, const Budget& budget, Worker& worker) {
    order_ = topological_order(parents_of(graph), random_order(graph.size(), random_));
    rank_ = ranks_in(order_);
    for (const int child : order_) {
      const auto precedes = [&](int parent) { return rank_[parent] < rank_[child]; };
      nodes_[child] = sets_.find(child, graph[child].parents, worker);
      if (!budget.interrupted())
        nodes_[child] = sets_.climb(child, nodes_[child], precedes, worker);
    }
  }

  /// Goes as near to a graph as the constraints allow. Each variable's parents are best first.
  void go_near(const Adjacency& wanted, const Budget& budget, Worker& worker) {
    ScoredGraph graph = problem_->base;
    const std::vector<int> ranks = ranks_in(
        topological_order(parents_of(graph), topological_order(wanted, indices(wanted.size()))));
    const Constraints& constraints = problem_->constraints;
    for (int child = 0; child < problem_->variables(); ++child) {
      ParentSet& parents = graph[child].parents;
      for (const int parent : wanted[child]) {
        if (parents.size() < constraints.max_parents && ranks[parent] < ranks[child] &&
            !parents.contains(parent) && constraints.allows(parent, child))
          parents.insert(parent);
      }
    }
    go_to(graph, budget, worker);
  }

  ScoredGraph graph() const {
    ScoredGraph families;
    families.reserve(nodes_.size());
    for (const int node : nodes_) families.push_back(sets_[node]);
    return families;
  }

  /// Moves variables in turn until this much work is done.
  void run(double temperature, Work work, Worker& worker) {
    while ((work_ += sets_.take_work()) < work) {
      if (sets_.bytes() > memory_) forget(worker);
      move(next_, temperature, worker);
      next_ = (next_ + 1) % problem_->variables();
    }
  }

  Work take_work() { return std::exchange(work_, 0) + sets_.take_work(); }

 private:
  /// A variable goes no further once it has lost this many temperatures. Beyond lie a few good
  /// places, and many large sets that are dear to grow.
  static constexpr double kHopeless = 20;

  /// The state after passing one more variable.
  struct Stop {
    double gain;  ///< In the total score, since the move began.
    int own;      ///< The moving variable's node.
    int passed;   ///< The node of the variable just passed.
  };

  void forget(Worker& worker) {
    const ScoredGraph families = graph();
    sets_.clear();
    for (const int child : order_)
      nodes_[child] = sets_.find(child, families[child].parents, worker);
  }

  /// The sets of two variables after `earlier` has come to follow `later`. `before(v, w)` says
  /// whether v then precedes w.
  template <class Before>
  double swap(int earlier, int& of_earlier, int later, int& of_later, const Before& before,
              Worker& worker) {
    double gain = 0;
    const auto regrow = [&](int child, int& node, int from) {
      const int grown =
          sets_.climb(child, from, [&](int parent) { return before(parent, child); }, worker);
      gain += sets_[grown].score - sets_[node].score;
      node = grown;
    };
    if (sets_.has_parent(of_later, earlier)) {
      regrow(later, of_later, sets_.find(later, sets_[of_later].parents.without(earlier), worker));
    }
    if (sets_.gains_from(of_earlier, later)) regrow(earlier, of_earlier, of_earlier);
    return gain;
  }

  /// Lists the stops in one direction, 1 or -1.
  void travel(int variable, int direction, double most_to_lose, std::vector<Stop>& stops,
              Worker& worker) {
    stops.clear();
    Stop stop{0, nodes_[variable], 0};
    for (int rank = rank_[variable] + direction;
         rank >= 0 && rank < problem_->variables() && stop.gain > -most_to_lose;
         rank += direction) {
      const int other = order_[rank];
      const auto place = [&](int member) {
        return member == variable ? 2 * rank + direction : 2 * rank_[member];
      };
      const auto before = [&](int a, int b) { return place(a) < place(b); };
      const auto [earlier, later] =
          direction > 0 ? std::pair(variable, other) : std::pair(other, variable);
      if (problem_->base[later].parents.contains(earlier)) break;
      stop.passed = nodes_[other];
      stop.gain += direction > 0 ? swap(variable, stop.own, other, stop.passed, before, worker)
                                 : swap(other, stop.passed, variable, stop.own, before, worker);
      stops.push_back(stop);
    }
    work_ += 8 * stops.size();
  }

  void move(int variable, double temperature, Worker& worker) {
    travel(variable, -1, kHopeless * temperature, backward_, worker);
    travel(variable, 1, kHopeless * temperature, forward_, worker);
    const int stay = static_cast<int>(backward_.size());
    gains_.clear();
    for (auto stop = backward_.rbegin(); stop != backward_.rend(); ++stop)
      gains_.push_back(stop->gain);
    gains_.push_back(0);
    for (const Stop& stop : forward_) gains_.push_back(stop.gain);
    const int distance = draw(temperature) - stay;
    const int direction = distance > 0 ? 1 : -1;
    for (const Stop& stop :
         Span<Stop>((distance > 0 ? forward_ : backward_).data(), std::abs(distance))) {
      const int other = order_[rank_[variable] + direction];
      nodes_[variable] = stop.own;
      nodes_[other] = stop.passed;
      std::swap(order_[rank_[variable]], order_[rank_[other]]);
      std::swap(rank_[variable], rank_[other]);
    }
    work_ += 100;
  }

  /// An index of `gains_`.
  int draw(double temperature) {
    const double top = *std::max_element(gains_.begin(), gains_.end());
    double total = 0;
    double last_gain = -kInfinity;
    double odds = 0;
    for (double& gain : gains_) {
      if (std::exchange(last_gain, gain) != gain) odds = std::exp((gain - top) / temperature);
      total += gain = odds;
    }
    return random_.weighted(static_cast<int>(gains_.size()), total,
                            [&](int index) { return gains_[index]; });
  }

  const Problem* problem_;
  Random random_;
  double memory_;
  Neighbourhoods sets_;
  std::vector<int> nodes_;  ///< Each variable's set.
  std::vector<int> order_, rank_;
  int next_ = 0;
  std::vector<Stop> backward_, forward_;
  std::vector<double> gains_;
  Work work_ = 0;
};

}  // namespace bnfastcore::detail
