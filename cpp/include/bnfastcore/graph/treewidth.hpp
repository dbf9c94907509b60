// Bounds on treewidth: greedy elimination orders from above, and contraction from below.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <iterator>
#include <optional>
#include <set>
#include <tuple>
#include <utility>
#include <vector>

#include "bnfastcore/graph/elimination.hpp"
#include "bnfastcore/support/bits.hpp"
#include "bnfastcore/support/budget.hpp"
#include "bnfastcore/support/cancellation.hpp"
#include "bnfastcore/support/limits.hpp"

namespace bnfastcore::detail {

/// An undirected graph as a matrix of bits.
class BitGraph {
 public:
  /// Joins every two variables that share a scope: from families, this makes the moral graph.
  BitGraph(const Scopes& scopes, std::size_t variables, const Cancellation& cancellation = {})
      : words_(words_for(variables)), bits_(variables * words_), degrees_(variables) {
    for (const std::vector<int>& scope : scopes) {
      for (const int a : scope) {
        for (const int b : scope) join(a, b);
        cancellation.tick(scope.size());
      }
    }
  }

  /// The work of a pass over one variable's neighbours.
  Work row_work() const { return words_; }
  int degree(int variable) const { return degrees_[variable]; }
  bool adjacent(int a, int b) const { return (row(a)[b / kWordBits] & bit(b)) != 0; }

  /// The variables next to both; give one twice for its own neighbours.
  void common_neighbours(int a, int b, std::vector<int>& found) const {
    found.clear();
    for (std::size_t word = 0; word < words_; ++word) {
      for_each_bit(row(a)[word] & row(b)[word],
                   [&](int index) { found.push_back(static_cast<int>(word * kWordBits) + index); });
    }
  }

  void join(int a, int b) {
    if (a == b || adjacent(a, b)) return;
    flip(a, b, 1);
    flip(b, a, 1);
  }

  /// Removes a variable, given its neighbours.
  void isolate(int variable, const std::vector<int>& neighbours) {
    for (const int neighbour : neighbours) {
      flip(neighbour, variable, -1);
      flip(variable, neighbour, -1);
    }
  }

  /// Joins all of a variable's neighbours, a word at a time, and removes it.
  void eliminate(int variable, const std::vector<int>& neighbours) {
    for (const int neighbour : neighbours) {
      Word* const bits = &bits_[neighbour * words_];
      for (std::size_t word = 0; word < words_; ++word) {
        const Word added = row(variable)[word] & ~bits[word];
        if (added == 0) continue;
        degrees_[neighbour] += popcount(added);
        bits[word] |= added;
      }
      flip(neighbour, neighbour, -1);
    }
    isolate(variable, neighbours);
  }

 private:
  const Word* row(int variable) const { return &bits_[variable * words_]; }
  void flip(int a, int b, int change) {
    bits_[a * words_ + b / kWordBits] ^= bit(b);
    degrees_[a] += change;
  }

  std::size_t words_;
  std::vector<Word> bits_;
  std::vector<int> degrees_;
};

/// What a greedy order keeps smallest at each step.
enum class Heuristic : std::uint8_t { kFill, kWeightedFill, kTableSize, kDegree };

class GreedyElimination {
 public:
  GreedyElimination(const Scopes& scopes, const std::vector<int>& states, Heuristic heuristic,
                    const Cancellation& cancellation = {})
      : cancellation_(cancellation),
        graph_(scopes, states.size(), cancellation),
        states_(states),
        heuristic_(heuristic),
        costs_(states.size()) {
    for (const int variable : indices(states.size()))
      queue_.insert(costs_[variable] = cost(variable));
  }

  /// Nothing as soon as the width passes `widest`.
  std::optional<std::vector<int>> order(int widest) {
    std::vector<int> order;
    std::vector<int> neighbours;
    std::vector<int> changed;
    while (!queue_.empty()) {
      const int variable = std::get<int>(queue_.extract(queue_.begin()).value());
      if (graph_.degree(variable) > widest) return std::nullopt;
      order.push_back(variable);
      if (queue_.size() > kHighDegree &&
          graph_.degree(variable) == static_cast<int>(queue_.size())) {
        // The rest is a clique, which is as wide in any order.
        for (const Cost& rest : queue_) order.push_back(std::get<int>(rest));
        break;
      }
      graph_.common_neighbours(variable, variable, neighbours);
      changed = neighbours;
      if (counts_fill() && neighbours.size() <= kHighDegree) {
        for_each_fill_edge(neighbours, [&](int a, int b) {
          cancellation_.tick(graph_.row_work());
          graph_.common_neighbours(a, b, scratch_);
          std::remove_copy(scratch_.begin(), scratch_.end(), std::back_inserter(changed), variable);
        });
        std::sort(changed.begin(), changed.end());
        changed.erase(std::unique(changed.begin(), changed.end()), changed.end());
      }
      graph_.eliminate(variable, neighbours);
      for (const int other : changed) {
        auto node = queue_.extract(costs_[other]);
        node.value() = costs_[other] = cost(other);
        queue_.insert(std::move(node));
      }
    }
    return order;
  }

 private:
  /// Variables with more neighbours are ranked by degree alone. No table that wide can be stored,
  /// and counting their fill would take cubic time.
  static constexpr int kHighDegree = 40;
  static constexpr Work kWorkToRequeue = 100;
  using Cost = std::tuple<double, double, int>;

  bool counts_fill() const {
    return heuristic_ == Heuristic::kFill || heuristic_ == Heuristic::kWeightedFill;
  }

  template <class Visit>
  void for_each_fill_edge(const std::vector<int>& neighbours, const Visit& visit) const {
    for (std::size_t second = 1; second < neighbours.size(); ++second) {
      for (std::size_t first = 0; first < second; ++first) {
        if (!graph_.adjacent(neighbours[second], neighbours[first]))
          visit(neighbours[first], neighbours[second]);
      }
    }
  }

  Cost cost(int variable) {
    cancellation_.tick(kWorkToRequeue + graph_.row_work());
    const int degree = graph_.degree(variable);
    if (degree > kHighDegree) return {kInfinity, degree, variable};
    graph_.common_neighbours(variable, variable, scratch_);
    double cells = states_[variable];
    for (const int neighbour : scratch_) cells *= states_[neighbour];
    if (!counts_fill()) return {heuristic_ == Heuristic::kDegree ? degree : cells, cells, variable};
    double fill = 0;
    for_each_fill_edge(scratch_, [&](int a, int b) {
      fill += heuristic_ == Heuristic::kFill ? 1 : static_cast<double>(states_[a]) * states_[b];
    });
    return {fill, cells, variable};
  }

  Cancellation cancellation_;
  BitGraph graph_;
  const std::vector<int>& states_;
  Heuristic heuristic_;
  std::vector<Cost> costs_;
  std::set<Cost> queue_;
  std::vector<int> scratch_;
};

/// An order of width at most `widest`, if a heuristic finds one.
inline std::optional<std::vector<int>> order_within(const Adjacency& parents, int widest,
                                                    const Cancellation& cancellation = {}) {
  const Scopes families = families_of(parents);
  const std::vector<int> states(parents.size(), 2);
  for (const Heuristic heuristic : {Heuristic::kFill, Heuristic::kDegree}) {
    if (auto order = GreedyElimination(families, states, heuristic, cancellation).order(widest))
      return order;
  }
  return std::nullopt;
}

enum class Prefer : std::uint8_t { kNarrow, kSmallTables };

/// The best of the greedy orders and of `known`, which may be empty.
inline std::vector<int> best_order(const Scopes& scopes, const std::vector<int>& states,
                                   Prefer prefer, std::vector<int> known = {},
                                   const Cancellation& cancellation = {}) {
  // Past this width the heuristics all rank by degree, and one run is enough.
  constexpr int kHopeless = 100;
  const auto rate = [&](const std::vector<int>& order) {
    const EliminationTree tree(scopes, order, cancellation);
    const double width = tree.width();
    const double cells = tree.total_cells(states);
    return std::tuple(prefer == Prefer::kNarrow ? width : cells, cells, width);
  };
  auto best = known.empty() ? std::tuple(kInfinity, kInfinity, kInfinity) : rate(known);
  for (const Heuristic heuristic :
       {Heuristic::kFill, Heuristic::kWeightedFill, Heuristic::kTableSize, Heuristic::kDegree}) {
    std::vector<int> order = GreedyElimination(scopes, states, heuristic, cancellation)
                                 .order(kMaxVariables)
                                 .value_or(known);
    if (const auto rating = rate(order); rating < best) {
      best = rating;
      known = std::move(order);
    }
    if (std::get<2>(best) > kHopeless) break;
  }
  return known;
}

/// No elimination order is narrower than this. The treewidth is at least the least degree of any
/// minor, so contract a variable of least degree into the neighbour that it shares least with
/// (MMD+; Bodlaender, Koster and Wolle 2004).
inline int treewidth_lower_bound(const Adjacency& parents, const Cancellation& cancellation = {}) {
  BitGraph graph(families_of(parents), parents.size(), cancellation);
  std::set<std::pair<int, int>> left;  // by degree
  for (const int variable : indices(parents.size())) left.emplace(graph.degree(variable), variable);
  std::vector<int> neighbours;
  std::vector<int> shared;
  int bound = 0;
  for (const std::vector<int>& family : parents)
    bound = std::max(bound, static_cast<int>(family.size()));
  while (static_cast<int>(left.size()) > bound + 1) {
    const int variable = left.extract(left.begin()).value().second;
    bound = std::max(bound, graph.degree(variable));
    graph.common_neighbours(variable, variable, neighbours);
    std::pair<std::size_t, int> into{SIZE_MAX, 0};
    for (const int neighbour : neighbours) {
      left.erase({graph.degree(neighbour), neighbour});
      graph.common_neighbours(variable, neighbour, shared);
      cancellation.tick(graph.row_work() + shared.size());
      into = std::min(into, {shared.size(), neighbour});
    }
    graph.isolate(variable, neighbours);
    for (const int neighbour : neighbours) graph.join(into.second, neighbour);
    for (const int neighbour : neighbours) left.emplace(graph.degree(neighbour), neighbour);
  }
  return bound;
}

}  // namespace bnfastcore::detail
