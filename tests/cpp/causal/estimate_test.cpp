// Estimates from rows and their parts, against tables of quantiles and formulas worked by hand.
#include "bnfastcore/causal/estimate.hpp"

#include <cmath>
#include <cstddef>
#include <vector>

#include "bnfastcore/model/check/check.hpp"
#include "check.hpp"

namespace estimate_test {
namespace {

using namespace bnfastcore;
using testing::refuses;

TEST(tails_are_those_of_the_tables) {
  CHECK_NEAR(detail::student_bound(0.95, 1), 12.7062, 1e-3);
  CHECK_NEAR(detail::student_bound(0.99, 7), 3.4995, 1e-3);
  CHECK_NEAR(detail::student_bound(0.95, 120), 1.9799, 1e-4);
  CHECK_NEAR(std::exp(detail::log_chi_square_above(3.841459, 1)), 0.05, 1e-6);
  CHECK_NEAR(std::exp(detail::log_chi_square_above(77.9295, 100)), 0.95, 1e-5);
  CHECK_NEAR(detail::log_chi_square_above(4000, 2), -2000, 1e-6);
}

TEST(free_terms_have_the_least_squares_fit_and_a_block_of_noise_is_shrunk_away) {
  // The second term is orthogonal to the constant, to the first and to the response.
  const std::vector<double> first{-2, -1, 0, 1, 2}, second{1, -4, 6, -4, 1};
  const std::vector<double> response{0, 2, 2, 2, 4}, weights(5, 1);
  const std::vector<int> blocks{detail::kFreeBlock, detail::kFreeBlock, 1};
  const auto write = [&](std::size_t row, double* terms) {
    terms[0] = 1;
    terms[1] = first[row];
    terms[2] = second[row];
  };
  const detail::Ridge fit({response, weights, blocks}, write, {});
  const std::vector<double> point{1, 10, 10};
  CHECK_NEAR(fit.mean(point.data()), 2 + 0.8 * 10, 1e-6);
  CHECK_NEAR(fit.quadratic({1, 1, 0}), 1.0 / 5 + 1.0 / 10, 1e-6);
}

/// A confounder (0) that acts along a U, a cause (1) whose effect is 1, and the outcome (2).
Dataset confounded() {
  Random random(0);
  ContinuousColumn confounder, outcome;
  DiscreteColumn cause;
  for (int row = 0; row < 300; ++row) {
    const double z = confounder.values.emplace_back(detail::draw_normal(random));
    const int x = cause.codes.emplace_back(random.chance(z * z > 0.5 ? 0.8 : 0.3) ? 1 : 0);
    outcome.values.push_back(x + z * z + detail::draw_normal(random) / 10);
  }
  return Dataset::from_columns({confounder, cause, outcome});
}

TEST(an_estimate_removes_curved_confounding) {
  const Dataset data = confounded();
  CHECK_NEAR(estimate_effect(data, 1, 2, {{0}}).change.value, 1, 0.05);
  CHECK(estimate_effect(data, 1, 2, {}).change.low > 1.2);
  const EstimatedCurve curve = estimate_curve(data, 0, 2, {{1}}, {0, 1.5});
  CHECK_NEAR(curve.means[1].value - curve.means[0].value, 2.25, 0.1);
  CHECK(refuses("listed twice", [&] { estimate_effect(data, 1, 2, {{1}}); }));
  CHECK(refuses("in only 0", [&] { estimate_effect(data, 1, 2, {}, {{0, 7}}); }));
}

TEST(a_check_finds_the_curve_that_a_line_misses) {
  const Model model({{}, {}, {0, 1}}, {LinearGaussian{{0}, {}, {1}}, Cpt{2, {0.45, 0.55}},
                                       LinearGaussian{{0.5, 2.3}, {0, 0}, {1, 2}}});
  const ModelCheck check = check_model(model, confounded());
  const auto has = [&](Finding::Kind kind) {
    return detail::any_of(check.findings, [&](const Finding& one) { return one.kind == kind; });
  };
  CHECK(has(Finding::kCurve) && has(Finding::kDependence));
  CHECK(check.independences == 1 && check.profiles[2].parent == 0);
}

}  // namespace
}  // namespace estimate_test
