// A continuous variable's regression on its continuous parents, with normal noise, for each
// configuration of its discrete parents.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <memory>
#include <string_view>
#include <utility>
#include <vector>

#include "bnfastcore/local/distribution.hpp"
#include "bnfastcore/local/shrinkage.hpp"
#include "bnfastcore/stats/moments/regression.hpp"
#include "bnfastcore/support/normal.hpp"

namespace bnfastcore {

struct LinearGaussian final : LocalDistribution {
  static constexpr std::string_view kName = "linear-gaussian";
  static constexpr bool kContinuous = true;

  std::vector<double> intercepts;
  std::vector<double> coefficients;  ///< [configuration][continuous parent]
  std::vector<double> variances;
  Scale scale;

  LinearGaussian(std::vector<double> own_intercepts = {}, std::vector<double> own_coefficients = {},
                 std::vector<double> own_variances = {}, Scale own_scale = {})
      : intercepts(std::move(own_intercepts)),
        coefficients(std::move(own_coefficients)),
        variances(std::move(own_variances)),
        scale(std::move(own_scale)) {}

  static double size(const Layout& layout) {
    return layout.configurations * static_cast<double>(2 + layout.regressors.size());
  }

  /// For new rows under the fitted prior, and for recorded values under any but 0. Otherwise it is
  /// at the maximum likelihood.
  static LinearGaussian fit(const Training& training) {
    const Layout& layout = training.layout;
    const auto count = static_cast<std::size_t>(layout.configurations);
    LinearGaussian fitted(std::vector<double>(count),
                          std::vector<double>(count * layout.regressors.size()),
                          std::vector<double>(count), *layout.domain.scale);
    const auto put = [&](std::size_t configuration, const detail::Regression::Line& line) {
      fitted.intercepts[configuration] = line.intercept;
      fitted.variances[configuration] = std::max(line.variance, fitted.scale.least_variance);
      std::copy(line.coefficients.begin(), line.coefficients.end(),
                fitted.coefficients.begin() + configuration * layout.regressors.size());
    };
    std::vector<int> parents = layout.regressors;
    for (const Layout::Coded& coded : layout.coded) parents.push_back(coded.parent);
    detail::Regression regression;
    regression.fit(training.data, layout.child, parents);
    for (std::size_t index = 0; index < count; ++index) put(index, regression.pooled());
    const auto put_at_row = [&](std::size_t row, const detail::Regression::Line& line) {
      std::size_t configuration = 0;
      for (const auto& [parent, states] : layout.coded)
        configuration = configuration * states + training.data.at(row, parent);
      put(configuration, line);
    };
    regression.for_each_line(put_at_row);
    const auto pseudocount = training.prior.pseudocount();
    if (!pseudocount || (*pseudocount > 0 && fitted.scale.recorded && fitted.scale.knots.empty()))
      detail::ShrunkLines(regression.cells()).for_each_line(put_at_row);
    return fitted;
  }

  static LinearGaussian rebuild(Parameters parameters, const Domain& domain) {
    return {detail::take_parameter(parameters, "intercepts"),
            detail::take_parameter(parameters, "coefficients"),
            detail::take_parameter(parameters, "variances"), *domain.scale};
  }

  std::string_view kind() const override { return kName; }
  Domain domain() const override {
    if (coefficients.empty() || variances.empty())
      return {scale.bins(), detail::checked_scale(scale)};
    const double widest = *std::max_element(variances.begin(), variances.end());
    return {scale.bins(), detail::checked_scale(scale.for_line(std::sqrt(widest)))};
  }
  const LinearGaussian* as_linear_gaussian() const override { return this; }

  bool is_exact() const override {
    return detail::all_of(variances, [&](double variance) { return is_rounding(variance); });
  }

  Parameters parameters() const override {
    return {{"intercepts", intercepts}, {"coefficients", coefficients}, {"variances", variances}};
  }

  Parameters summary() const override {
    std::vector<double> sds = variances;
    for (double& sd : sds) sd = std::sqrt(sd);
    return {{"intercept", intercepts}, {"coefficients", coefficients}, {"sd", sds}};
  }

  void check(const Layout& layout) const override {
    detail::check_parameter(intercepts, "intercepts", 1, layout);
    detail::check_parameter(coefficients, "coefficients", layout.regressors.size(), layout);
    detail::check_parameter(variances, "variances", 1, layout);
    if (const double least = *std::min_element(variances.begin(), variances.end()); least <= 0) {
      detail::fail("the variances of ", detail::Named{layout.child}, " must be positive, not ",
                   least);
    }
  }

  /// The mean and the standard deviation, given the parents in the row.
  std::pair<double, double> normal(const Layout& layout, const Assignment& row) const {
    const std::size_t configuration = layout.configuration(row);
    const double* coefficient = coefficients.data() + configuration * layout.regressors.size();
    double mean = intercepts[configuration];
    for (const int parent : layout.regressors) mean += *coefficient++ * row.values[parent];
    return {mean, std::sqrt(variances[configuration])};
  }

  double log_density(const Layout& layout, const Assignment& row) const override {
    const auto [mean, sd] = normal(layout, row);
    return detail::log_normal_density((row.values[layout.child] - mean) / sd) - std::log(sd);
  }

  Outline outline(const Layout& layout, const Assignment& row) const override {
    const auto [mean, sd] = normal(layout, row);
    Outline own;
    own.add_normal(mean, sd);
    return own;
  }

  double draw(const Layout& layout, const Assignment& row, Random& random) const override {
    const auto [mean, sd] = normal(layout, row);
    return is_rounding(sd * sd) ? mean : mean + sd * detail::draw_normal(random);
  }

 private:
  /// No fit claims less than the least variance, so one that has it is exact.
  bool is_rounding(double variance) const {
    return scale.recorded && scale.knots.empty() && variance <= scale.least_variance * (1 + 1e-9);
  }
};

}  // namespace bnfastcore
