// A model's local distributions, evaluated and drawn from for one row at a time.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <memory>
#include <utility>
#include <vector>

#include "bnfastcore/model/model.hpp"
#include "bnfastcore/support/budget.hpp"
#include "bnfastcore/support/normal.hpp"

namespace bnfastcore::detail {

/// A value for each variable.
struct Assignment {
  explicit Assignment(std::size_t variables) : codes(variables), values(variables) {}

  std::vector<int> codes;      ///< A state, or a continuous value's bin.
  std::vector<double> values;  ///< On the modelled scale.
};

/// The place of the codes in a row-major table over the scope.
inline std::size_t entry_of(const std::vector<int>& scope, const std::vector<int>& states,
                            const std::vector<int>& codes) {
  std::size_t entry = 0;
  for (const int member : scope) entry = entry * states[member] + codes[member];
  return entry;
}

inline double cells_of(const std::vector<int>& scope, const std::vector<int>& states) {
  double cells = 1;
  for (const int member : scope) cells *= states[member];
  return cells;
}

/// Calls `visit(entry)` with the codes set to each entry of that table in turn.
template <class Visit>
void for_each_configuration(const std::vector<int>& scope, const std::vector<int>& states,
                            std::vector<int>& codes, const Visit& visit) {
  for (const int member : scope) codes[member] = 0;
  for (std::size_t entry = 0;; ++entry) {
    visit(entry);
    auto member = scope.rbegin();
    for (; member != scope.rend() && ++codes[*member] == states[*member]; ++member)
      codes[*member] = 0;
    if (member == scope.rend()) return;
  }
}

inline int draw_index(const std::vector<double>& shares, Random& random) {
  return random.weighted(static_cast<int>(shares.size()), 1,
                         [&](int index) { return shares[index]; });
}

class Conditionals {
 public:
  /// A continuous variable is `intercept + coefficients . regressors`, plus noise.
  struct Equation {
    double intercept;
    const double* coefficients;
    double sd;
  };

  explicit Conditionals(Model model)
      : model_(std::move(model)),
        locals_(model_.variables()),
        order_(topological_order(model_.parents(), indices(model_.variables()))) {
    for (int child = 0; child < model_.variables(); ++child) {
      Local& local = locals_[child];
      if (model_.continuous(child)) {
        local.gaussian = &model_.gaussian(child);
        local.scale = std::make_shared<const Scale>(local.gaussian->scale);
        for (const double edge : local.scale->edges)
          local.cuts.push_back(local.scale->to_modelled(edge));
      } else {
        local.table = model_.table(child).data();
      }
      for (const int parent : model_.parents()[child]) {
        const bool regressor = continuous(child) && model_.continuous(parent);
        (regressor ? local.regressors : local.coded).push_back(parent);
      }
    }
  }

  const Model& model() const { return model_; }
  const std::vector<int>& states() const { return model_.states(); }
  /// Parents before children.
  const std::vector<int>& order() const { return order_; }
  bool continuous(int variable) const { return locals_[variable].gaussian != nullptr; }
  const std::shared_ptr<const Scale>& scale(int variable) const { return locals_[variable].scale; }
  /// The parents that the variable sees by their codes, and those that it sees by their values.
  const std::vector<int>& coded(int child) const { return locals_[child].coded; }
  const std::vector<int>& regressors(int child) const { return locals_[child].regressors; }

  Equation equation(int child, const Assignment& row) const {
    const Local& local = locals_[child];
    const std::size_t index = entry_of(local.coded, states(), row.codes);
    return {local.gaussian->intercepts[index],
            local.gaussian->coefficients.data() + index * local.regressors.size(),
            std::sqrt(local.gaussian->variances[index])};
  }

  double mean(int child, const Equation& line, const Assignment& row) const {
    const double* coefficient = line.coefficients;
    double sum = line.intercept;
    for (const int parent : regressors(child)) sum += *coefficient++ * row.values[parent];
    return sum;
  }

  /// The logarithm of the child's probability, or of its density on the modelled scale.
  double log_density(int child, const Assignment& row) const {
    if (!continuous(child)) return std::log(probabilities(child, row)[row.codes[child]]);
    const Equation line = equation(child, row);
    return log_normal_density((row.values[child] - mean(child, line, row)) / line.sd) -
           std::log(line.sd);
  }

  void draw(int child, Assignment& row, Random& random) const {
    if (continuous(child)) {
      const Equation line = equation(child, row);
      set_value(child, mean(child, line, row) + line.sd * draw_normal(random), row);
    } else {
      const double* const shares = probabilities(child, row);
      row.codes[child] =
          random.weighted(states()[child], 1, [&](int state) { return shares[state]; });
    }
  }

  void set_value(int variable, double modelled, Assignment& row) const {
    const std::vector<double>& cuts = locals_[variable].cuts;
    row.values[variable] = modelled;
    row.codes[variable] =
        static_cast<int>(std::lower_bound(cuts.begin(), cuts.end(), modelled) - cuts.begin());
  }

  /// The part of a normal distribution on the modelled scale that lies in a variable's bin.
  TruncatedNormal in_bin(int variable, int bin, double mean, double sd) const {
    const std::vector<double>& cuts = locals_[variable].cuts;
    return {mean, sd, bin == 0 ? -kInfinity : cuts[bin - 1],
            bin == static_cast<int>(cuts.size()) ? kInfinity : cuts[bin]};
  }

 private:
  struct Local {
    const double* table = nullptr;
    const LinearGaussian* gaussian = nullptr;
    std::shared_ptr<const Scale> scale;
    std::vector<double> cuts;  ///< The bins' edges, on the modelled scale.
    std::vector<int> coded, regressors;
  };

  const double* probabilities(int child, const Assignment& row) const {
    return locals_[child].table + entry_of(coded(child), states(), row.codes) * states()[child];
  }

  Model model_;
  std::vector<Local> locals_;
  std::vector<int> order_;
};

}  // namespace bnfastcore::detail
