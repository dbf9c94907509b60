// Checks on the graphs and lists of variables that callers pass in.
#pragma once

#include <algorithm>
#include <cstddef>
#include <vector>

#include "bnfastcore/graph/dag.hpp"
#include "bnfastcore/support/error.hpp"
#include "bnfastcore/support/limits.hpp"

namespace bnfastcore::detail {

inline void check_distinct(std::vector<int> listed, std::size_t variables, const char* where) {
  std::sort(listed.begin(), listed.end());
  for (const int variable : listed) check_variable(variable, variables);
  const auto twice = std::adjacent_find(listed.begin(), listed.end());
  if (twice != listed.end()) fail(Named{*twice}, " is listed twice ", where);
}

inline void check_order(const std::vector<int>& order, std::size_t variables) {
  check_distinct(order, variables, "in the elimination order");
  if (order.size() != variables)
    fail("the elimination order has ", order.size(), " of the ", variables, " variables");
}

inline void check_graph(const Adjacency& parents, std::size_t variables,
                        const char* whose_arcs = "the arcs") {
  if (variables > kMaxVariables)
    fail<TooLargeError>("there are ", variables, " variables; the limit is ", kMaxVariables);
  if (parents.size() != variables)
    fail("the graph has ", parents.size(), " variables, not ", variables);
  for (const std::vector<int>& of_child : parents)
    check_distinct(of_child, variables, "as a parent of one variable");
  const std::vector<int> cycle = find_cycle(parents);
  if (cycle.empty()) return;
  Message path;
  for (const int variable : cycle) path << Named{variable} << " -> ";
  fail(whose_arcs, " form a cycle: ", path, Named{cycle.front()});
}

}  // namespace bnfastcore::detail
