// The junction tree of one query: the model's elimination order, applied to the variables that
// are needed and not observed. Leaving the others out never widens a clique, and it often shrinks
// a tree that is far too large to a few small tables.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <utility>
#include <vector>

#include "bnfastcore/infer/relevance.hpp"

namespace bnfastcore::detail {

/// The unobserved variables are numbered in their order of elimination, and clique c is that of
/// the c-th. Its table is row-major over that variable and then its separator.
class CliquePlan {
 public:
  static constexpr int kNone = -1;

  /// Does nothing if the query is the last one again.
  void plan(const CompiledModel& compiled, const Query& query, const Cancellation& cancellation) {
    if (query == query_) return;
    query_.observed.clear();  // matches nothing, in case this throws
    const Model& model = compiled.model();
    const std::vector<std::uint8_t>& needed = relevance_.needed(compiled, query);
    const auto unobserved = [&](int variable) {
      return needed[variable] != 0 && query.observed[variable] == 0;
    };
    cpts_.clear();
    variables_.clear();
    for (int variable = 0; variable < model.variables(); ++variable) {
      if (needed[variable] != 0) cpts_.push_back(variable);
      if (unobserved(variable)) variables_.push_back(variable);
    }
    if (variables_.size() > kOrderMattersFrom) {
      const std::vector<int>& order = compiled.elimination_order(cancellation);
      std::copy_if(order.begin(), order.end(), variables_.begin(), unobserved);
    }
    build(model, query, cancellation);
    // Part of a graph can have a far better order than its share of the whole graph's.
    const bool whole = cliques() == model.variables() && !query.joint;
    if (!whole && cells_ > kCellsWorthReordering * cliques()) {
      std::vector<int> order = best_order(scopes_, states_, Prefer::kSmallTables,
                                          indices(variables_.size()), cancellation);
      for (int& clique : order) clique = variables_[clique];
      variables_ = std::move(order);
      build(model, query, cancellation);
    }
    query_ = query;
  }

  /// The entries of all the cliques' tables.
  double cells() const { return cells_; }
  int width() const { return tree_.width(); }
  int cliques() const { return static_cast<int>(variables_.size()); }
  int variable(int clique) const { return variables_[clique]; }
  int states(int clique) const { return states_[clique]; }
  /// kNone for a variable that is observed or not needed.
  int clique_of(int variable) const { return clique_of_[variable]; }
  const std::vector<int>& separator(int clique) const { return tree_.separator(clique); }
  int parent(int clique) const { return tree_.parent(clique); }

  /// The variables whose CPTs are needed.
  const std::vector<int>& cpts() const { return cpts_; }
  /// The clique that holds the CPT at this index of `cpts`; kNone if it is wholly observed.
  int home(std::size_t index) const { return first_of(scopes_[index]); }
  /// The clique that holds the targets of a joint query; kNone if all are observed.
  int joint_home() const { return first_of(scopes_[cpts_.size()]); }

 private:
  static constexpr std::size_t kOrderMattersFrom = 3;
  /// Finding an order costs about as much for each variable as this many table entries.
  static constexpr double kCellsWorthReordering = 3000;

  static int first_of(const std::vector<int>& scope) {
    return scope.empty() ? kNone : *std::min_element(scope.begin(), scope.end());
  }

  void build(const Model& model, const Query& query, const Cancellation& cancellation) {
    cancellation.tick(10 * model.states().size());
    clique_of_.assign(model.variables(), kNone);
    states_.clear();
    for (int clique = 0; clique < cliques(); ++clique) {
      clique_of_[variables_[clique]] = clique;
      states_.push_back(model.states()[variables_[clique]]);
    }
    scopes_.resize(model.variables() + 1);
    for (std::vector<int>& scope : scopes_) scope.clear();
    const auto add = [&](std::size_t scope, int variable) {
      if (clique_of_[variable] != kNone) scopes_[scope].push_back(clique_of_[variable]);
    };
    for (std::size_t index = 0; index < cpts_.size(); ++index) {
      add(index, cpts_[index]);
      for (const int parent : model.parents()[cpts_[index]]) add(index, parent);
    }
    if (query.joint) {
      for (const int target : query.targets) add(cpts_.size(), target);
    }
    tree_.assign(scopes_, indices(variables_.size()), cancellation);
    cells_ = tree_.total_cells(states_);
  }

  Query query_;
  Relevance relevance_;
  std::vector<int> cpts_, variables_, states_, clique_of_;
  Scopes scopes_;
  EliminationTree tree_;
  double cells_ = 0;
};

}  // namespace bnfastcore::detail
