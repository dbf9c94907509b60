// Iterated local search over orderings, for a score that is too dear to choose parents by.
//
// The problem's score is a cheap one, by which parent sets regrow as a variable moves through the
// ordering. A judge, which may be another score, then says which place is best. A kick moves one
// end of an arc past the other, and is kept if the descent that follows makes up for it.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <utility>
#include <vector>

#include "bnfastcore/candidates/neighbourhoods.hpp"
#include "bnfastcore/graph/elimination.hpp"
#include "bnfastcore/search/ordering/covered_arcs.hpp"
#include "bnfastcore/search/ordering/crossover.hpp"
#include "bnfastcore/support/ranges.hpp"

namespace bnfastcore::detail {

class Descent {
 public:
  /// A variable goes no further in one direction once that has lost `patience`.
  Descent(const Problem& problem, const Problem& judged, double patience, const Budget& budget)
      : problem_(problem), judged_(judged), patience_(patience), budget_(budget), sets_(problem) {}

  /// The graph obeys the constraints, and the order is one of its own.
  void go_to(const ScoredGraph& graph, std::vector<int> order) {
    state_ = {std::move(order), {}, std::vector<int>(graph.size())};
    state_.ranks = ranks_in(state_.order);
    for (const int child : state_.order) {
      const auto precedes = [&](int parent) { return state_.ranks[parent] < state_.ranks[child]; };
      int& node = state_.nodes[child] = find(child, graph[child].parents);
      if (!budget_.interrupted()) node = sets_.climb(child, node, precedes, problem_.worker(0));
    }
  }

  const std::vector<int>& order() const { return state_.order; }
  /// With the problem's own scores.
  ScoredGraph graph() const {
    ScoredGraph families;
    for (const int node : state_.nodes) families.push_back(sets_[node]);
    return families;
  }

  /// Moves variables to their best places, until none gains.
  void descend(Random& random) { descend(random_order(state_.order.size(), random), random); }

  /// Returns whether the score rose.
  bool kick(Random& random) {
    if (ended()) return false;
    if (sets_.bytes() > problem_.memory) forget();
    int moved = random.below(state_.order.size());
    const ParentSet parents = sets_[state_.nodes[moved]].parents;
    if (parents.empty()) return false;
    int other = random.pick(parents);
    if (random.chance(0.5)) std::swap(moved, other);
    const State before = state_;
    std::vector<Stop> stops;
    travel(moved, state_.ranks[other], kInfinity, stops);
    std::vector<int> touched;
    settle(moved, state_.ranks[other], stops, stops.size(), touched);
    remove_where(touched, [&](int variable) { return variable == moved; });
    descend(std::move(touched), random);
    const double gain = state_.gain - before.gain;
    if (gain < -kTie) state_ = before;
    return gain > kTie;
  }

  /// Turns paths towards the colliders at their ends, descends from those, and keeps the regions
  /// that gain, until that has failed a few times. The problem's own score decides.
  void turn_paths(Random& random) {
    constexpr int kMostIdle = 3;
    for (int idle = 0; idle < kMostIdle && !ended();) {
      const ScoredGraph before = graph();
      const WindowStart start = CoveredArcs(problem_, before).turned(random, problem_.worker(0));
      work_ += start.work;
      ++idle;
      if (start.promising.empty()) continue;
      // Colliders go first, so that a source need not pass its children to follow one.
      std::vector<int> preferred = start.promising;
      preferred.insert(preferred.end(), state_.order.begin(), state_.order.end());
      go_to(start.graph, topological_order(parents_of(start.graph), preferred));
      for (const int collider : start.promising) {
        const ParentSet& parents = start.graph[collider].parents;
        descend({parents.begin(), parents.end()}, random);
      }
      const ScoredGraph crossed = crossover(before, graph(), kTie, work_);
      go_to(crossed, topological_order(parents_of(crossed), state_.order));
      if (total_score(crossed) > total_score(before) + kTie) idle = 0;
    }
  }

  bool ended() {
    budget_.spend(sets_.take_work() + std::exchange(work_, 0));
    return budget_.exhausted();
  }

 private:
  /// In nats. Moments in single precision score equivalent graphs this far apart.
  static constexpr double kTie = 1e-2;

  struct State {
    std::vector<int> order, ranks, nodes;
    double gain = 0;
  };

  /// After a variable has passed one more: the gain so far, and the two variables' sets.
  struct Stop {
    double gain;
    int own, passed;
  };

  int find(int child, const ParentSet& parents) {
    return sets_.find(child, parents, problem_.worker(0));
  }

  void forget() {
    const ScoredGraph families = graph();
    sets_.clear();
    verdicts_.clear();
    for (const int child : state_.order) state_.nodes[child] = find(child, families[child].parents);
  }

  double verdict(int child, int node) {
    if (&judged_ == &problem_) return sets_[node].score;
    if (verdicts_.size() <= static_cast<std::size_t>(node))
      verdicts_.resize(node + 1, std::nan(""));
    if (std::isnan(verdicts_[node])) {
      const FamilyScore scored =
          judged_.score->score_one({child, sets_[node].parents}, judged_.worker(0));
      work_ += scored.work;
      verdicts_[node] = scored.score;
    }
    return verdicts_[node];
  }

  /// Lists the stops on a variable's way to a rank.
  void travel(int variable, int to, double patience, std::vector<Stop>& stops) {
    const std::vector<int>& ranks = state_.ranks;
    const int direction = to > ranks[variable] ? 1 : -1;
    stops.clear();
    Stop stop{0, state_.nodes[variable], 0};
    for (int rank = ranks[variable]; rank != to && stop.gain > -patience;) {
      const int other = state_.order[rank += direction];
      const auto place = [&](int member) {
        return member == variable ? 2 * rank + direction : 2 * ranks[member];
      };
      const auto regrow = [&](int child, int& node, int from) {
        const auto precedes = [&](int parent) { return place(parent) < place(child); };
        const int grown = sets_.climb(child, from, precedes, problem_.worker(0));
        if (grown != node) stop.gain += verdict(child, grown) - verdict(child, node);
        node = grown;
      };
      stop.passed = state_.nodes[other];
      // The one that was earlier now follows the other.
      const auto [earlier, later] =
          direction > 0 ? std::pair(variable, other) : std::pair(other, variable);
      int& of_earlier = direction > 0 ? stop.own : stop.passed;
      int& of_later = direction > 0 ? stop.passed : stop.own;
      if (sets_.has_parent(of_later, earlier)) {
        if (problem_.base[later].parents.contains(earlier)) break;
        regrow(later, of_later, find(later, sets_[of_later].parents.without(earlier)));
      }
      if (sets_.gains_from(of_earlier, later)) regrow(earlier, of_earlier, of_earlier);
      stops.push_back(stop);
    }
    work_ += 8 * stops.size();
  }

  /// Goes so many of those stops, and lists the members of the families that change.
  void settle(int variable, int to, const std::vector<Stop>& stops, std::size_t count,
              std::vector<int>& touched) {
    if (count == 0) return;
    const auto put = [&](int child, int node) {
      if (state_.nodes[child] == node) return;
      const ParentSet members = sets_[node].parents.with_all(sets_[state_.nodes[child]].parents);
      for (const int member : members) {
        if (!is_in(member, touched)) touched.push_back(member);
      }
      if (!is_in(child, touched)) touched.push_back(child);
      state_.nodes[child] = node;
    };
    int& rank = state_.ranks[variable];
    const int direction = to > rank ? 1 : -1;
    for (const Stop& stop : Span(stops.data(), count)) {
      const int other = state_.order[rank + direction];
      put(other, stop.passed);
      std::swap(state_.order[rank], state_.order[rank + direction]);
      std::swap(rank, state_.ranks[other]);
    }
    put(variable, stops[count - 1].own);
    state_.gain += stops[count - 1].gain;
  }

  void descend(std::vector<int> waiting, Random& random) {
    std::vector<Stop> stops, best_stops;
    while (!waiting.empty() && !ended()) {
      std::swap(waiting[random.below(waiting.size())], waiting.back());
      const int variable = waiting.back();
      double best = kTie;
      std::size_t count = 0;
      int end = 0;
      for (const int to : {0, problem_.variables() - 1}) {
        travel(variable, to, patience_, stops);
        const auto top =
            std::max_element(stops.begin(), stops.end(),
                             [](const Stop& a, const Stop& b) { return a.gain < b.gain; });
        if (top == stops.end() || !(top->gain > best)) continue;
        best = top->gain;
        count = top - stops.begin() + 1;
        end = to;
        best_stops.swap(stops);
      }
      settle(variable, end, best_stops, count, waiting);
      remove_where(waiting, [&](int other) { return other == variable; });
    }
  }

  const Problem& problem_;
  const Problem& judged_;
  double patience_;
  const Budget& budget_;
  Neighbourhoods sets_;
  std::vector<double> verdicts_;  ///< By node; NaN until the judge has been asked.
  State state_;
  Work work_ = 0;
};

}  // namespace bnfastcore::detail
