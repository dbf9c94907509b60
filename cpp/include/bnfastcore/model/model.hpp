// A Bayesian network with its parameters.
#pragma once

#include <algorithm>
#include <cstddef>
#include <memory>
#include <utility>
#include <vector>

#include "bnfastcore/graph/checks.hpp"
#include "bnfastcore/local/cpt.hpp"
#include "bnfastcore/local/linear_gaussian.hpp"
#include "bnfastcore/support/normal.hpp"

namespace bnfastcore {

/// Immutable; copies share their parameters.
class Model {
 public:
  Model(Parents parents, std::vector<AnyDistribution> locals)
      : parts_(std::make_shared<const Parts>(std::move(parents), std::move(locals))) {}

  int variables() const { return static_cast<int>(parts_->states.size()); }
  /// Of a continuous variable, its bins.
  const std::vector<int>& states() const { return parts_->states; }
  const Parents& parents() const { return parts_->parents; }
  /// Parents before children.
  const std::vector<int>& order() const { return parts_->order; }
  const std::vector<AnyDistribution>& locals() const { return parts_->locals; }
  /// Whether every distribution is of the kind "table". A regression may only have that form.
  bool all_tables() const { return parts_->all_tables; }

  const LocalDistribution& local(int variable) const { return *parts_->locals[checked(variable)]; }
  const Layout& layout(int variable) const { return parts_->layouts[checked(variable)]; }
  /// Null for a discrete variable.
  const std::shared_ptr<const Scale>& scale(int variable) const {
    return layout(variable).domain.scale;
  }
  bool continuous(int variable) const { return scale(variable) != nullptr; }

  const std::vector<double>& table(int variable) const {
    const Cpt* const cpt = local(variable).as_table();
    if (cpt == nullptr) refuse_form(variable, "CPT");
    return cpt->table;
  }
  const LinearGaussian& gaussian(int variable) const {
    const LinearGaussian* const gaussian = local(variable).as_linear_gaussian();
    if (gaussian == nullptr) refuse_form(variable, "Gaussian regression");
    return *gaussian;
  }

  // The rest are for inner loops, and check nothing. Values are on their modelled scales.

  /// The logarithm of the child's probability, or density, given its parents in the row.
  double log_density(int child, const Assignment& row) const {
    return parts_->locals[child]->log_density(parts_->layouts[child], row);
  }

  /// Draws the child into the row.
  void draw(int child, Assignment& row, Random& random) const {
    const double drawn = parts_->locals[child]->draw(parts_->layouts[child], row, random);
    if (const Scale* const scale = parts_->layouts[child].domain.scale.get()) {
      // A child sees the value as it is recorded, so that a total is that of its parts.
      set_value(child, scale->knots.empty() ? scale->rounded(drawn) : drawn, row);
    } else {
      row.codes[child] = static_cast<int>(drawn);
    }
  }

  /// Gives a continuous variable a value, and the bin of that.
  void set_value(int variable, double value, Assignment& row) const {
    const std::vector<double>& cuts = parts_->cuts[variable];
    row.values[variable] = value;
    row.codes[variable] =
        static_cast<int>(std::lower_bound(cuts.begin(), cuts.end(), value) - cuts.begin());
  }

  /// The part of a normal distribution that lies in a variable's bin.
  detail::TruncatedNormal in_bin(int variable, int bin, double mean, double sd) const {
    const std::vector<double>& cuts = parts_->cuts[variable];
    return {mean, sd, bin == 0 ? -detail::kInfinity : cuts[bin - 1],
            bin == static_cast<int>(cuts.size()) ? detail::kInfinity : cuts[bin]};
  }

 private:
  struct Parts {
    Parts(Parents graph, std::vector<AnyDistribution> distributions)
        : parents(std::move(graph)), locals(std::move(distributions)), cuts(locals.size()) {
      if (locals.empty()) detail::fail("a model needs a variable");
      detail::check_graph(parents, locals.size());
      order = detail::topological_order(parents, detail::indices(locals.size()));
      std::vector<Domain> domains;
      for (const AnyDistribution& local : locals) {
        states.push_back(domains.emplace_back(local->domain()).states);
        detail::check_states(states.back());
        all_tables = all_tables && local->kind() == kTableKind;
      }
      layouts.reserve(locals.size());
      for (int child = 0; child < static_cast<int>(locals.size()); ++child) {
        locals[child]->check(
            layouts.emplace_back(child, parents[child], domains, locals[child]->kind()));
        if (const Scale* const scale = domains[child].scale.get()) {
          for (const double cut : scale->cuts()) cuts[child].push_back(scale->to_modelled(cut));
        }
      }
    }

    Parents parents;
    std::vector<AnyDistribution> locals;
    std::vector<Layout> layouts;
    std::vector<std::vector<double>> cuts;  ///< Between each variable's bins.
    std::vector<int> states, order;
    bool all_tables = true;
  };

  int checked(int variable) const {
    detail::check_variable(variable, parts_->states.size());
    return variable;
  }

  [[noreturn]] void refuse_form(int variable, const char* form) const {
    detail::fail(detail::Named{variable}, " has no ", form, ": its distribution is of the kind ",
                 local(variable).kind());
  }

  std::shared_ptr<const Parts> parts_;
};

namespace detail {

inline void check_same_states(const Model& model, const Dataset& data) {
  bool same = data.variables() == model.variables();
  for (int variable = 0; same && variable < data.variables(); ++variable) {
    if (data.continuous(variable) != model.continuous(variable)) {
      fail(Named{variable}, " is continuous in the ", data.continuous(variable) ? "table" : "model",
           " only");
    }
    same = model.continuous(variable) || data.states(variable) == model.states()[variable];
  }
  if (!same) {
    fail(
        "the table's variables and their numbers of states must be the model's; declare the "
        "states");
  }
}

}  // namespace detail
}  // namespace bnfastcore
