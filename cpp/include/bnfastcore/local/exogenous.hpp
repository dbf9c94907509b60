// Distributions for a variable that is set from outside, and so ignores its parents.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <string_view>
#include <utility>
#include <vector>

#include "bnfastcore/local/cpt.hpp"
#include "bnfastcore/local/linear_gaussian.hpp"

namespace bnfastcore::detail {

/// A distribution without parents that allows every value.
inline AnyDistribution any_value(const Domain& domain) {
  if (domain.scale) return LinearGaussian({0}, {}, {1}, *domain.scale);
  return Cpt(domain.states, std::vector<double>(domain.states, 1.0 / domain.states));
}

/// A distribution without parents, fitted to the values that a variable was set to in these rows.
inline AnyDistribution set_values(const Dataset& data, int variable,
                                  const std::vector<std::uint32_t>& rows) {
  const Column& column = column_of(data, variable);
  if (!column.continuous()) {
    std::vector<double> shares(column.states());
    for (const std::uint32_t row : rows) {
      if (column[row] < column.states()) shares[column[row]] += weight_of(data, row);
    }
    normalise(shares, std::vector<double>(shares.size(), 1.0 / column.states()));
    return Cpt(column.states(), std::move(shares));
  }
  double total = 0;
  double mean = 0;
  double squares = 0;
  const auto add = [&](std::size_t row) {
    const double weight = weight_of(data, row);
    const double distance = column.values()[row] - mean;
    if (weight == 0 || std::isnan(distance)) return;
    total += weight;
    mean += distance * weight / total;
    squares += weight * distance * (column.values()[row] - mean);
  };
  std::for_each(rows.begin(), rows.end(), add);
  if (total == 0) {
    for (std::size_t row = 0; row < column.rows(); ++row) add(row);
  }
  const double variance = std::max(total > 0 ? squares / total : 1, column.least_variance());
  return LinearGaussian({mean}, {}, {variance}, *column.scale());
}

/// The configurations of `first`, if it is not null, and then as many that all follow `root`.
inline AnyDistribution followed_by(const LocalDistribution* first, const AnyDistribution& root,
                                   const Layout& layout) {
  const auto count = static_cast<std::size_t>(layout.configurations);
  if (const Cpt* const shares = root->as_table()) {
    Cpt both = first != nullptr ? *first->as_table() : Cpt(shares->states);
    for (std::size_t row = 0; row < count; ++row)
      both.table.insert(both.table.end(), shares->table.begin(), shares->table.end());
    return both;
  }
  const LinearGaussian& normal = *root->as_linear_gaussian();
  LinearGaussian both =
      first != nullptr ? *first->as_linear_gaussian() : LinearGaussian({}, {}, {}, normal.scale);
  both.intercepts.insert(both.intercepts.end(), count, normal.intercepts[0]);
  both.coefficients.insert(both.coefficients.end(), count * layout.regressors.size(), 0);
  both.variances.insert(both.variances.end(), count, normal.variances[0]);
  return both;
}

/// Follows one distribution where its first parent is 0, and one without parents where that is 1.
/// It serves inference alone, and is never fitted or saved.
class Switched final : public LocalDistribution {
 public:
  Switched(AnyDistribution own, const Layout& layout, AnyDistribution root)
      : cases_{{std::move(own), layout}, {std::move(root), layout}} {
    cases_[1].layout.coded.clear();
    cases_[1].layout.regressors.clear();
  }

  std::string_view kind() const override { return "switched"; }
  Domain domain() const override { return cases_[0].layout.domain; }
  void check(const Layout& /*layout*/) const override {}
  Parameters parameters() const override { return {}; }

  double log_density(const Layout& layout, const Assignment& row) const override {
    const Case& taken = cases_[row.codes[layout.coded.front().parent]];
    return taken.local->log_density(taken.layout, row);
  }
  double draw(const Layout& layout, const Assignment& row, Random& random) const override {
    const Case& taken = cases_[row.codes[layout.coded.front().parent]];
    return taken.local->draw(taken.layout, row, random);
  }

 private:
  struct Case {
    AnyDistribution local;
    Layout layout;
  };
  std::vector<Case> cases_;
};

/// The same in the distribution's own form if that allows exact inference.
inline AnyDistribution switched(const AnyDistribution& own, const Layout& layout,
                                const AnyDistribution& root) {
  if (own->kind() == root->kind() || own->as_linear_gaussian() != nullptr)
    return followed_by(&*own, root, layout);
  return Switched(own, layout, root);
}

}  // namespace bnfastcore::detail
