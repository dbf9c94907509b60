// Directed graphs: strongly connected components, topological orders and cycles.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <utility>
#include <vector>

#include "bnfastcore/support/random.hpp"

namespace bnfastcore {

/// For each variable, its parents.
using Parents = std::vector<std::vector<int>>;

namespace detail {

/// Each variable's parents, or its neighbours, however many.
using Adjacency = std::vector<std::vector<int>>;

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
  std::vector<bool> walked(parents.size());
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
      walked[walk.back()] = true;
      if (walked[*parent])
        return {walk.rbegin(), std::find(walk.rbegin(), walk.rend(), *parent) + 1};
      walk.push_back(*parent);
    }
  }
  return {};
}

}  // namespace detail
}  // namespace bnfastcore
