// A graph in which each end of an edge has its own mark: a DAG, a CPDAG, a MAG or a PAG.
#pragma once

#include <algorithm>
#include <cstdint>
#include <vector>

#include "bnfastcore/graph/checks.hpp"

namespace bnfastcore {

/// An arc has a tail and an arrow, and an undirected edge two tails. A circle may be either.
enum class Mark : std::uint8_t { kTail, kArrow, kCircle };

class MarkedGraph {
 public:
  /// The arcs of a DAG.
  explicit MarkedGraph(const Parents& dag) : neighbours_(dag), arrows_(dag), circles_(dag.size()) {
    detail::check_graph(dag, dag.size());
    for (int child = 0; child < variables(); ++child) {
      for (const int parent : dag[child]) neighbours_[parent].push_back(child);
    }
    for (int variable = 0; variable < variables(); ++variable) {
      std::sort(neighbours_[variable].begin(), neighbours_[variable].end());
      std::sort(arrows_[variable].begin(), arrows_[variable].end());
    }
  }

  int variables() const { return static_cast<int>(neighbours_.size()); }
  /// In ascending order.
  const std::vector<int>& neighbours(int variable) const { return neighbours_.at(variable); }
  /// The neighbours whose edge has an arrow at the variable, in ascending order.
  const std::vector<int>& arrows_into(int variable) const { return arrows_.at(variable); }

  bool adjacent(int a, int b) const { return has(neighbours(a), b); }
  bool directed(int tail, int head) const {
    return has(arrows_into(head), tail) && mark(head, tail) == Mark::kTail;
  }
  bool undirected(int a, int b) const {
    return adjacent(a, b) && mark(a, b) == Mark::kTail && mark(b, a) == Mark::kTail;
  }

  /// The mark at the second of two adjacent variables.
  Mark mark(int from, int at) const {
    if (has(arrows_into(at), from)) return Mark::kArrow;
    return has(circles_[at], from) ? Mark::kCircle : Mark::kTail;
  }

  void set_mark(int from, int at, Mark mark) {
    if (!adjacent(from, at))
      detail::fail("there is no edge between ", detail::Named{from}, " and ", detail::Named{at});
    set_member(arrows_[at], from, mark == Mark::kArrow);
    set_member(circles_[at], from, mark == Mark::kCircle);
  }

  /// Adds the edge, or gives it these marks.
  void set_edge(int a, Mark at_a, Mark at_b, int b) {
    detail::check_variable(a, neighbours_.size());
    detail::check_variable(b, neighbours_.size());
    if (a == b) detail::fail("an edge joins ", detail::Named{a}, " to itself");
    set_member(neighbours_[a], b, true);
    set_member(neighbours_[b], a, true);
    set_mark(b, a, at_a);
    set_mark(a, b, at_b);
  }

  /// Keeps the variables, and the memory.
  void remove_edges() {
    for (detail::Adjacency* lists : {&neighbours_, &arrows_, &circles_}) {
      for (std::vector<int>& list : *lists) list.clear();
    }
  }

  friend bool operator==(const MarkedGraph& a, const MarkedGraph& b) {
    return a.neighbours_ == b.neighbours_ && a.arrows_ == b.arrows_ && a.circles_ == b.circles_;
  }

 private:
  static bool has(const std::vector<int>& sorted, int variable) {
    return std::binary_search(sorted.begin(), sorted.end(), variable);
  }

  static void set_member(std::vector<int>& sorted, int variable, bool wanted) {
    const auto place = std::lower_bound(sorted.begin(), sorted.end(), variable);
    const bool present = place != sorted.end() && *place == variable;
    if (wanted && !present) sorted.insert(place, variable);
    if (present && !wanted) sorted.erase(place);
  }

  /// By variable: all its neighbours, and those whose edge has that mark at the variable.
  detail::Adjacency neighbours_, arrows_, circles_;
};

}  // namespace bnfastcore
