// A graph as each variable's scored parent set, and the questions that searches ask of one.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <utility>
#include <vector>

#include "bnfastcore/parents/parent_set.hpp"

namespace bnfastcore::detail {

using Graph = std::vector<ScoredSet>;
/// Each variable's parents, or its neighbours, however many.
using Adjacency = std::vector<std::vector<int>>;

inline double total_score(const Graph& graph) {
  double total = 0;
  for (const ScoredSet& family : graph) total += family.score;
  return total;
}

inline Adjacency parents_of(const Graph& graph) {
  Adjacency parents;
  parents.reserve(graph.size());
  for (const ScoredSet& family : graph)
    parents.emplace_back(family.parents.begin(), family.parents.end());
  return parents;
}

/// Tarjan's algorithm, without recursion. A component comes after those that its members point to,
/// and the search starts from the variables in the order of `roots`.
inline Adjacency strong_components(const Adjacency& edges, const std::vector<int>& roots) {
  constexpr int kPlaced = INT32_MAX;
  Adjacency components;
  std::vector<int> number(edges.size(), 0);
  std::vector<int> lowest(edges.size(), 0);
  std::vector<int> waiting;
  std::vector<std::pair<int, std::size_t>> path;  // a variable, and its next edge
  int visited = 0;
  const auto enter = [&](int variable) {
    number[variable] = lowest[variable] = ++visited;
    waiting.push_back(variable);
    path.emplace_back(variable, 0);
  };
  for (const int root : roots) {
    if (number[root] == 0) enter(root);
    while (!path.empty()) {
      const int variable = path.back().first;
      if (path.back().second < edges[variable].size()) {
        const int next = edges[variable][path.back().second++];
        if (number[next] == 0) enter(next);
        lowest[variable] = std::min(lowest[variable], number[next]);
        continue;
      }
      path.pop_back();
      if (lowest[variable] < number[variable]) {
        lowest[path.back().first] = std::min(lowest[path.back().first], lowest[variable]);
        continue;
      }
      components.emplace_back();
      while (number[variable] != kPlaced) {
        components.back().push_back(waiting.back());
        number[waiting.back()] = kPlaced;
        waiting.pop_back();
      }
    }
  }
  return components;
}

/// Parents before children, and otherwise near the order of `preferred`. The graph is acyclic.
inline std::vector<int> topological_order(const Adjacency& parents,
                                          const std::vector<int>& preferred) {
  std::vector<int> order;
  for (const std::vector<int>& component : strong_components(parents, preferred)) {
    order.push_back(component.front());
  }
  return order;
}

/// The variables along a cycle, each a parent of the next and the last of the first, or none.
inline std::vector<int> find_cycle(const Adjacency& parents) {
  for (std::vector<int>& component : strong_components(parents, indices(parents.size()))) {
    std::sort(component.begin(), component.end());
    const auto inside = [&](int variable) {
      return std::binary_search(component.begin(), component.end(), variable);
    };
    std::vector<int> walk{component.front()};
    while (true) {
      const std::vector<int>& next = parents[walk.back()];
      const auto parent = std::find_if(next.begin(), next.end(), inside);
      if (parent == next.end()) break;
      const auto again = std::find(walk.rbegin(), walk.rend(), *parent);
      if (again != walk.rend()) return {walk.rbegin(), again + 1};
      walk.push_back(*parent);
    }
  }
  return {};
}

/// Tests for cycles through single variables, keeping its scratch memory.
class CycleTest {
 public:
  explicit CycleTest(std::size_t variables) : seen_(variables) {}

  bool is_own_ancestor(const Graph& graph, int variable) {
    ++round_;
    stack_.assign(1, variable);
    while (!stack_.empty()) {
      const int child = stack_.back();
      stack_.pop_back();
      ++steps_;
      for (const int parent : graph[child].parents) {
        if (parent == variable) return true;
        if (std::exchange(seen_[parent], round_) != round_) stack_.push_back(parent);
      }
    }
    return false;
  }

  /// The variables visited since the last call.
  std::size_t take_steps() { return std::exchange(steps_, 0); }

 private:
  std::vector<std::uint64_t> seen_;
  std::uint64_t round_ = 0;
  std::vector<int> stack_;
  std::size_t steps_ = 0;
};

}  // namespace bnfastcore::detail
