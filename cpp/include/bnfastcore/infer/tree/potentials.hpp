// The distribution that a product of tables gives to some discrete variables.
//
// A few variables are enumerated. For more, each table becomes the likelihood of an observed child
// in a model of its own, which the junction tree solves.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <memory>
#include <utility>
#include <vector>

#include "bnfastcore/infer/tree/tree_solver.hpp"

namespace bnfastcore::detail {

/// Turns logarithms of weights into shares, and returns the logarithm of the weights' sum.
inline double normalise_logarithms(std::vector<double>& weights) {
  const double largest = *std::max_element(weights.begin(), weights.end());
  if (largest == -kInfinity) return largest;
  double sum = 0;
  for (double& weight : weights) sum += weight = std::exp(weight - largest);
  for (double& weight : weights) weight /= sum;
  return largest + std::log(sum);
}

/// Variables are numbered from 0. Belongs to one thread.
class Potentials {
 public:
  std::vector<int> states;
  Scopes scopes;
  /// Logarithms, row-major over each scope.
  std::vector<std::vector<double>> tables;

  /// Reads the states and scopes, and returns the entries that solving will need.
  double plan(const Cancellation& cancellation) {
    constexpr double kMostEnumerated = 512;
    all_ = indices(states.size());
    tree_.reset();
    order_.clear();
    const double cells = cells_of(all_, states);
    if (cells <= kMostEnumerated) return cells;
    order_ = best_order(scopes, states, Prefer::kSmallTables, {}, cancellation);
    return EliminationTree(scopes, order_, cancellation).total_cells(states);
  }

  /// Reads the tables, and returns the logarithm of their product's sum. If that is finite, the
  /// functions below may follow.
  double solve(const Cancellation& cancellation) {
    if (!order_.empty()) return solve_on_tree(cancellation);
    codes_.resize(states.size());
    joint_.clear();
    roundings_.clear();
    for_each_configuration(all_, states, codes_, [&](std::size_t /*entry*/) {
      // Far in a tail one logarithm dwarfs the others, so what its sum rounds off is kept apart.
      double sum = 0;
      double rounding = 0;
      for (std::size_t index = 0; index < scopes.size(); ++index) {
        const double term = tables[index][entry_of(scopes[index], states, codes_)];
        const double next = sum + term;
        rounding += std::abs(sum) > std::abs(term) ? sum - next + term : term - next + sum;
        sum = next;
      }
      joint_.push_back(sum);
      roundings_.push_back(sum > -kInfinity ? rounding : 0);
    });
    const double largest = joint_[mode_of(joint_)];
    if (largest == -kInfinity) return largest;
    for (std::size_t entry = 0; entry < joint_.size(); ++entry)
      joint_[entry] = joint_[entry] - largest + roundings_[entry];
    return largest + normalise_logarithms(joint_);
  }

  /// Row-major over variables that share a scope.
  std::vector<double> posterior(const std::vector<int>& scope, const Cancellation& cancellation) {
    if (scope.empty()) return {1};
    const auto cells = static_cast<std::size_t>(cells_of(scope, states));
    if (tree_) {
      tree_->drawing = false;
      return scope.size() == 1 ? marginal(scope[0])
                               : tree_->solver.joint(scope, cells, cancellation);
    }
    std::vector<double> table(cells);
    for_each_configuration(all_, states, codes_, [&](std::size_t entry) {
      table[entry_of(scope, states, codes_)] += joint_[entry];
    });
    return table;
  }

  /// A state for each variable.
  const std::vector<int>& draw(Random& random) {
    if (tree_) {
      if (!std::exchange(tree_->drawing, true)) tree_->solver.prepare_draws(Needs::kEverything);
      tree_->solver.draw_again(random);
      return tree_->solver.values().codes;
    }
    return decode(draw_index(joint_, random), all_);
  }

  /// Has the jointly most probable states of these variables. The others are summed out if all are
  /// enumerated, and otherwise take their own most probable states.
  const std::vector<int>& most_probable(const std::vector<int>& scope) {
    if (!tree_) return decode(mode_of(posterior(scope, {})), scope);
    tree_->drawing = false;
    tree_->solver.maximise();
    return tree_->solver.values().codes;
  }

 private:
  const std::vector<int>& decode(int entry, const std::vector<int>& scope) {
    for (auto member = scope.rbegin(); member != scope.rend(); entry /= states[*member++])
      codes_[*member] = entry % states[*member];
    return codes_;
  }

  struct Tree {
    Tree(Model model, std::vector<int> order)
        : compiled(std::move(model), std::move(order)), solver(compiled) {}
    CompiledModel compiled;
    TreeSolver solver;
    bool drawing = false;             ///< Whether its tables are still those that draws need.
    std::vector<std::size_t> firsts;  ///< By variable, in `marginals`.
    std::vector<double> marginals;
  };

  /// One propagation gives every variable's.
  std::vector<double> marginal(int variable) {
    if (tree_->firsts.empty()) {
      std::size_t end = 0;
      for (const int count : states) tree_->firsts.push_back(std::exchange(end, end + count));
      tree_->marginals.resize(end);
      tree_->solver.marginals(
          all_, [&](std::size_t place) { return &tree_->marginals[tree_->firsts[place]]; });
    }
    const double* const first = &tree_->marginals[tree_->firsts[variable]];
    return {first, first + states[variable]};
  }

  double solve_on_tree(const Cancellation& cancellation) {
    Parents parents(states.size());
    std::vector<AnyDistribution> locals;
    double log_scale = 0;
    for (const int count : states) {
      locals.emplace_back(Cpt{count, std::vector<double>(count, 1.0 / count)});
      log_scale += std::log(count);
    }
    for (std::size_t index = 0; index < scopes.size(); ++index) {
      const double largest = *std::max_element(tables[index].begin(), tables[index].end());
      if (largest == -kInfinity) return largest;
      log_scale += largest;
      const auto [cpt, copies] = as_likelihood(tables[index], largest, cancellation);
      locals.insert(locals.end(), copies, cpt);
      parents.insert(parents.end(), copies, scopes[index]);
    }
    std::vector<int> order = indices(locals.size());
    std::copy(order_.begin(), order_.end(), order.begin());
    std::rotate(order.begin(), order.begin() + order_.size(), order.end());
    tree_ = std::make_unique<Tree>(Model(std::move(parents), std::move(locals)), std::move(order));
    tree_->solver.obey(cancellation);
    tree_->solver.observe(
        [&](int variable) { return variable < static_cast<int>(states.size()) ? kMissing : 0; });
    return log_scale + tree_->solver.log_likelihood();
  }

  /// A CPT whose state 0, observed so many times, has the table as its likelihood. Densities can
  /// differ by more than one double can hold; past all the copies' reach they count as equal.
  static std::pair<Cpt, int> as_likelihood(const std::vector<double>& table, double largest,
                                           const Cancellation& cancellation) {
    constexpr double kNatsInDouble = 700;
    constexpr double kMostCopies = 64;
    double span = 0;
    for (const double entry : table)
      span = entry == -kInfinity ? span : std::max(span, largest - entry);
    const double room = std::max(1.0, std::floor(kMaxCptCells / 64 / table.size()));
    const double copies = std::min({1 + std::floor(span / kNatsInDouble), kMostCopies, room});
    Cpt cpt{2, {}};
    cancellation.for_each(table.size(), [&](std::size_t entry) {
      const double nats = std::min((largest - table[entry]) / copies, kNatsInDouble);
      const double share = table[entry] == -kInfinity ? 0 : std::exp(-nats);
      cpt.table.insert(cpt.table.end(), {share, 1 - share});
    });
    return {std::move(cpt), static_cast<int>(copies)};
  }

  std::vector<int> all_, codes_;
  std::vector<int> order_;  ///< Empty if the variables are enumerated.
  std::vector<double> joint_, roundings_;
  std::unique_ptr<Tree> tree_;
};

}  // namespace bnfastcore::detail
