// Checks the options, once, and turns them into the problem that methods are given.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <optional>
#include <string>
#include <vector>

#include "bnfastcore/candidates/problem.hpp"
#include "bnfastcore/graph/dag.hpp"
#include "bnfastcore/graph/treewidth.hpp"
#include "bnfastcore/learn/effort.hpp"
#include "bnfastcore/learn/options.hpp"
#include "bnfastcore/model/estimate.hpp"
#include "bnfastcore/support/parallel.hpp"
#include "bnfastcore/support/ranges.hpp"

namespace bnfastcore::detail {

/// Keeps a whole process under a gigabyte, on tables of a few thousand columns and rows.
inline constexpr double kDefaultMemory = 600e6;
/// Wider tables get this much a variable, so that their memos still hold a few searches' worth.
inline constexpr double kDefaultMemoryPerVariable = 150e3;

inline Message arcs_into(int child, const std::vector<int>& parents) {
  Message arcs;
  for (const int parent : parents) {
    arcs << (arcs.variables.empty() ? "" : ", ") << Named{parent} << " -> " << Named{child};
  }
  return arcs;
}

inline void check_numbers(const Options& options) {
  const auto check_positive = [](std::optional<double> value, const char* name) {
    if (value && !(*value > 0 && *value <= 1e9))
      fail(name, " must be above 0 and at most 1e9, not ", *value);
  };
  check_positive(options.time_limit, "time_limit");
  check_positive(options.effort, "effort");
  if (options.time_limit && options.effort) fail("give time_limit or effort, not both");
  if (options.treewidth.value_or(0) < 0) fail("treewidth must not be negative");
  if (options.max_parents.value_or(0) < 0) fail("max_parents must not be negative");
  if (const int chains = options.chains.value_or(1); chains < 1 || chains > kMaxThreads) {
    fail("chains must be from 1 to ", kMaxThreads, ", not ", chains);
  }
  if (options.memory_limit.value_or(1) == 0) fail("memory_limit must be above 0");
  check_prior(options.prior);
}

inline Parents required_parents(const Options& options, int variables) {
  Parents parents(variables);
  for (const auto& [parent, child] : options.required) {
    check_variable(child, variables);
    std::vector<int>& listed = parents[child];
    if (!is_in(parent, listed)) listed.push_back(parent);
  }
  check_graph(parents, variables, "the required arcs");
  return parents;
}

/// Checks a graph that the user gave against the constraints on single families.
inline ScoredGraph checked_families(const Parents& parents, const Constraints& constraints,
                                    const Options& options, const char* whose_arcs) {
  ScoredGraph graph(parents.size());
  for (int child = 0; child < static_cast<int>(parents.size()); ++child) {
    const std::size_t most = constraints.max_parents;
    if (parents[child].size() > most) {
      const char* const limit = options.max_parents == static_cast<int>(most) ? "max_parents="
                                : options.treewidth == static_cast<int>(most)
                                    ? "treewidth="
                                    : "the limit on parents, ";
      fail(whose_arcs, " ", arcs_into(child, parents[child]), " exceed ", limit, most);
    }
    for (const int parent : parents[child]) {
      if (!constraints.allows(parent, child)) {
        fail(whose_arcs, " include ", arcs_into(child, {parent}),
             constraints.parentless[child] != 0 ? ", which leads into one of the roots"
                                                : ", which is forbidden or goes against the tiers");
      }
      graph[child].parents.insert(parent);
    }
  }
  return graph;
}

/// What the options allow of single families, but for the required arcs.
inline Constraints constraints_of(const Options& options, int variables) {
  Constraints constraints(variables);
  constraints.max_parents = std::min({kMaxParents, options.max_parents.value_or(kMaxParents),
                                      options.treewidth.value_or(kMaxParents)});
  for (const auto& [parent, child] : options.forbidden) {
    check_variable(parent, variables);
    check_variable(child, variables);
    constraints.forbidden[child].push_back(parent);
  }
  for (std::vector<int>& parents : constraints.forbidden) std::sort(parents.begin(), parents.end());
  for (const int root : options.roots) {
    check_variable(root, variables);
    constraints.parentless[root] = 1;
  }
  for (std::size_t tier = 0; tier < options.tiers.size(); ++tier) {
    for (const int variable : options.tiers[tier]) {
      check_variable(variable, variables);
      if (constraints.tier[variable] != Constraints::kNoTier)
        fail(Named{variable}, " is listed twice in the tiers");
      constraints.tier[variable] = static_cast<int>(tier);
    }
  }
  return constraints;
}

/// The problem without its scores. `data` is null where there is none.
inline Problem constrained_problem(const Options& options, int variables, const Dataset* data) {
  check_numbers(options);
  Problem problem(variables);
  problem.threads = thread_count(options.threads);
  problem.chains = options.chains.value_or(options.time_limit ? problem.threads : kDefaultChains);
  problem.seed = options.seed;
  problem.memory = options.memory_limit
                       ? static_cast<double>(*options.memory_limit)
                       : std::max(kDefaultMemory, kDefaultMemoryPerVariable * variables);
  Constraints& constraints = problem.constraints = constraints_of(options, variables);
  const Parents required = required_parents(options, variables);
  // The flexible score has regressions for the families whose tables would be too large.
  if (data != nullptr && !options.required.empty() && options.score != "flexible")
    check_sizes(*data, required);
  problem.base = checked_families(required, constraints, options, "the required arcs");
  for (int child = 0; child < variables; ++child)
    constraints.required[child] = problem.base[child].parents;
  return problem;
}

/// The graph of `options.start`, not yet scored. It gains any required arcs that it lacks.
inline ScoredGraph checked_start(const Options& options, const Problem& problem) {
  check_graph(options.start, problem.variables(), "the arcs of start");
  Parents parents = options.start;
  for (int child = 0; child < problem.variables(); ++child) {
    for (const int parent : problem.constraints.required[child]) {
      if (!is_in(parent, parents[child])) parents[child].push_back(parent);
    }
  }
  check_graph(parents, problem.variables(), "the arcs of start and the required ones");
  return checked_families(parents, problem.constraints, options, "the arcs of start");
}

/// An elimination order that shows a graph of the user's to fit: `known`, or a heuristic's.
inline std::vector<int> order_or_refuse(const ScoredGraph& graph, const std::vector<int>& known,
                                        int width, const char* whose_arcs,
                                        const Cancellation& cancellation) {
  constexpr std::size_t kMostListed = 20;  // ends of arcs
  const Parents parents = parents_of(graph);
  const Scopes families = families_of(parents);
  if (!known.empty()) check_order(known, graph.size());
  std::vector<int> order = known.empty() ? indices(graph.size()) : known;
  if (EliminationTree(families, order).width() <= width) return order;
  order =
      best_order(families, std::vector<int>(graph.size(), 2), Prefer::kNarrow, order, cancellation);
  const EliminationTree tree(families, order);
  for (const int variable : order) {
    if (static_cast<int>(tree.separator(variable).size()) <= width) continue;
    Message arcs;
    std::vector<int> clique = tree.separator(variable);
    clique.push_back(variable);
    for (const std::vector<int>& family : families) {
      const bool touches = std::find_first_of(family.begin(), family.end(), clique.begin(),
                                              clique.end()) != family.end();
      if (!touches || family.size() == 1 || arcs.variables.size() > kMostListed) continue;
      arcs << (arcs.variables.empty() ? "" : ", ")
           << arcs_into(family.back(), parents[family.back()]);
    }
    fail(whose_arcs, " do not fit treewidth=", width, ": the narrowest order found has width ",
         tree.width(), ", around ", arcs);
  }
  return order;
}

}  // namespace bnfastcore::detail
