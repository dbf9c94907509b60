// The independences that a graph implies.
#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <utility>
#include <vector>

#include "bnfastcore/graph/checks.hpp"
#include "bnfastcore/support/ranges.hpp"

namespace bnfastcore {
namespace detail {

inline Adjacency children_of(const Parents& parents) {
  Adjacency children(parents.size());
  for (std::size_t child = 0; child < parents.size(); ++child) {
    for (const int parent : parents[child]) children[parent].push_back(static_cast<int>(child));
  }
  return children;
}

/// By variable, whether it is this one or a descendant of it.
inline std::vector<std::uint8_t> descendants_of(const Adjacency& children, int ancestor) {
  std::vector<std::uint8_t> reached(children.size());
  reached[ancestor] = 1;
  for (std::vector<int> stack{ancestor}; !stack.empty();) {
    const int variable = stack.back();
    stack.pop_back();
    for (const int child : children[variable]) {
      if (std::exchange(reached[child], 1) == 0) stack.push_back(child);
    }
  }
  return reached;
}

/// Shachter's (1998) Bayes ball, in time linear in the arcs. The three sets are disjoint.
inline bool d_separated(const Parents& parents, const Adjacency& children,
                        const std::vector<int>& first, const std::vector<int>& second,
                        const std::vector<int>& given) {
  enum Way : std::uint8_t { kUp, kDown };
  std::vector<std::uint8_t> observed(parents.size());
  for (const int variable : given) observed[variable] = 1;
  std::vector<std::array<bool, 2>> reached(parents.size());
  std::vector<std::pair<int, Way>> stack;
  const auto pass = [&](const std::vector<int>& receivers, Way way) {
    for (const int variable : receivers) {
      if (!std::exchange(reached[variable][way], true)) stack.emplace_back(variable, way);
    }
  };
  pass(first, kUp);
  while (!stack.empty()) {
    const auto [variable, way] = stack.back();
    stack.pop_back();
    if (observed[variable] == 0) pass(children[variable], kDown);
    if (way == (observed[variable] == 0 ? kUp : kDown)) pass(parents[variable], kUp);
  }
  return !any_of(second,
                 [&](int variable) { return reached[variable][kUp] || reached[variable][kDown]; });
}

}  // namespace detail

/// Whether the graph makes two sets of variables independent, given a third.
inline bool d_separated(const Parents& parents, const std::vector<int>& first,
                        const std::vector<int>& second, const std::vector<int>& given = {}) {
  detail::check_graph(parents, parents.size());
  std::vector<int> all = given;
  all.insert(all.end(), first.begin(), first.end());
  all.insert(all.end(), second.begin(), second.end());
  detail::check_distinct(all, parents.size(), "in the query");
  return detail::d_separated(parents, detail::children_of(parents), first, second, given);
}

/// The variable's parents, its children and their other parents, in ascending order.
inline std::vector<int> markov_blanket(const Parents& parents, int variable) {
  detail::check_graph(parents, parents.size());
  detail::check_variable(variable, parents.size());
  std::vector<int> blanket = parents[variable];
  for (std::size_t child = 0; child < parents.size(); ++child) {
    const std::vector<int>& family = parents[child];
    if (!detail::is_in(variable, family)) continue;
    blanket.push_back(static_cast<int>(child));
    blanket.insert(blanket.end(), family.begin(), family.end());
  }
  std::sort(blanket.begin(), blanket.end());
  blanket.erase(std::unique(blanket.begin(), blanket.end()), blanket.end());
  blanket.erase(std::remove(blanket.begin(), blanket.end(), variable), blanket.end());
  return blanket;
}

}  // namespace bnfastcore
