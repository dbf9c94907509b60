// What is known of the directions of arcs, beyond what observed rows can tell.
#pragma once

#include <algorithm>
#include <cstddef>
#include <utility>
#include <vector>

#include "bnfastcore/graph/checks.hpp"
#include "bnfastcore/graph/constraints.hpp"

namespace bnfastcore {

/// Pairs of a parent and its child.
using Arcs = std::vector<std::pair<int, int>>;

/// The constraints that a graph was learned under, and the experiments in its data.
struct Knowledge {
  std::vector<std::vector<int>> tiers;
  Arcs required;
  Arcs forbidden;
  /// The sets of variables that were set together in some row.
  std::vector<std::vector<int>> interventions;
  std::vector<int> roots{};  ///< The variables that may have no parents.
};

namespace detail {

/// The arcs that knowledge rules out, among them the reverse of each required one.
inline Constraints ruled_out(const Knowledge& knowledge, int variables) {
  Constraints constraints(variables);
  for (std::size_t tier = 0; tier < knowledge.tiers.size(); ++tier) {
    check_distinct(knowledge.tiers[tier], variables, "in the tiers");
    for (const int variable : knowledge.tiers[tier])
      constraints.tier[variable] = static_cast<int>(tier);
  }
  for (const int root : knowledge.roots) {
    check_variable(root, variables);
    constraints.parentless[root] = 1;
  }
  const auto forbid = [&](int parent, int child) {
    check_variable(parent, variables);
    check_variable(child, variables);
    constraints.forbidden[child].push_back(parent);
  };
  for (const auto& [parent, child] : knowledge.forbidden) forbid(parent, child);
  for (const auto& [from, to] : knowledge.required) forbid(to, from);
  for (std::vector<int>& of_child : constraints.forbidden)
    std::sort(of_child.begin(), of_child.end());
  return constraints;
}

/// The graph's arcs that knowledge keeps from being reversed. An experiment tells an arc's
/// direction if it sets one end and not the other (Hauser and Bühlmann 2012).
inline Arcs known_arcs(const Parents& parents, const Knowledge& knowledge) {
  const int variables = static_cast<int>(parents.size());
  const Constraints constraints = ruled_out(knowledge, variables);
  Adjacency experiments(variables);
  for (std::size_t index = 0; index < knowledge.interventions.size(); ++index) {
    check_distinct(knowledge.interventions[index], variables, "in an intervention");
    for (const int variable : knowledge.interventions[index])
      experiments[variable].push_back(static_cast<int>(index));
  }
  Arcs known;
  for (int head = 0; head < variables; ++head) {
    for (const int tail : parents[head]) {
      if (!constraints.allows(head, tail) || experiments[head] != experiments[tail])
        known.emplace_back(tail, head);
    }
  }
  return known;
}

}  // namespace detail
}  // namespace bnfastcore
