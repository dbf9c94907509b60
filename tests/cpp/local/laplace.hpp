// A regression with Laplace noise: a whole kind of distribution that the library does not have.
// With the row `kind_of<Laplace>()` in kinds.hpp, everything else works with it.
#pragma once

#include <cmath>
#include <cstddef>
#include <string_view>
#include <utility>
#include <vector>

#include "bnfastcore/local/linear_gaussian.hpp"

namespace bnfastcore {

class Laplace final : public LocalDistribution {
 public:
  static constexpr std::string_view kName = "laplace";
  static constexpr bool kContinuous = true;

  /// The regression's standard deviations are taken as the mean absolute errors.
  explicit Laplace(LinearGaussian line) : line_(std::move(line)) {}

  static double size(const Layout& layout) { return LinearGaussian::size(layout); }

  /// Least squares for the line, and then the most likely spread about it.
  static Laplace fit(const Training& training) {
    const Layout& layout = training.layout;
    LinearGaussian line = LinearGaussian::fit(training);
    std::vector<double> errors(line.variances.size());
    std::vector<double> weights(errors.size());
    training.for_each_row([&](const Assignment& row, double weight) {
      const double error = row.values[layout.child] - line.normal(layout, row).first;
      errors[layout.configuration(row)] += weight * std::abs(error);
      weights[layout.configuration(row)] += weight;
    });
    for (std::size_t index = 0; index < errors.size(); ++index) {
      if (errors[index] > 0) line.variances[index] = std::pow(errors[index] / weights[index], 2);
    }
    return Laplace(std::move(line));
  }

  static Laplace rebuild(Parameters parameters, const Domain& domain) {
    std::vector<double> squares = detail::take_parameter(parameters, "spread");
    for (double& spread : squares) spread *= std::abs(spread);
    return Laplace({detail::take_parameter(parameters, "intercept"),
                    detail::take_parameter(parameters, "coefficients"), std::move(squares),
                    *domain.scale});
  }

  std::string_view kind() const override { return kName; }
  Domain domain() const override { return line_.domain(); }
  void check(const Layout& layout) const override { line_.check(layout); }

  Parameters parameters() const override {
    Parameters lists = line_.summary();
    lists.back().first = "spread";
    return lists;
  }

  double log_density(const Layout& layout, const Assignment& row) const override {
    const auto [centre, spread] = line_.normal(layout, row);
    return -std::abs(row.values[layout.child] - centre) / spread - std::log(2 * spread);
  }

  double draw(const Layout& layout, const Assignment& row, Random& random) const override {
    const auto [centre, spread] = line_.normal(layout, row);
    const double distance = -spread * std::log(random.unit());
    return random.chance(0.5) ? centre + distance : centre - distance;
  }

 private:
  LinearGaussian line_;
};

}  // namespace bnfastcore
