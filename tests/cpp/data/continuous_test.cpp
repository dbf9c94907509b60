// Continuous columns, and regressions on them.
#include <algorithm>
#include <cmath>
#include <map>
#include <vector>

#include "bnfastcore/data/missing_values.hpp"
#include "bnfastcore/stats/moments/regression.hpp"
#include "check.hpp"

namespace {

using namespace bnfastcore;
using namespace bnfastcore::detail;
using testing::refuses;

Dataset one_column(const std::vector<double>& values, bool copula = false,
                   const std::vector<std::uint32_t>& counts = {}) {
  return Dataset::from_columns({ContinuousColumn{values, copula}}, counts);
}

using Rows = std::vector<std::vector<double>>;

/// Each row's residual from the last column's regression on the others, by Gram and Schmidt. Only
/// the first `fitted` rows decide the regression.
std::vector<double> residuals(Rows rows, std::size_t fitted) {
  for (auto& row : rows) row.insert(row.begin(), 1);
  const std::size_t width = rows.front().size();
  const auto dot = [&](std::size_t a, std::size_t b) {
    double sum = 0;
    for (std::size_t row = 0; row < fitted; ++row) sum += rows[row][a] * rows[row][b];
    return sum;
  };
  for (std::size_t done = 0; done < width; ++done) {
    for (std::size_t next = done + 1; next < width && dot(done, done) > 1e-15; ++next) {
      const double slope = dot(done, next) / dot(done, done);
      for (auto& row : rows) row[next] -= slope * row[done];
    }
  }
  std::vector<double> last;
  for (const auto& row : rows) last.push_back(row.back());
  return last;
}

/// The last variable is the child, and all others are its parents.
double naive_log_likelihood(const Dataset& data) {
  std::map<std::vector<int>, Rows> groups;
  Rows all;
  for (std::size_t row = 0; row < data.rows(); ++row) {
    std::vector<int> configuration;
    std::vector<double> values;
    for (int variable = 0; variable < data.variables(); ++variable) {
      if (data.continuous(variable)) values.push_back(data.values(variable)[row]);
      if (!data.continuous(variable)) configuration.push_back(data.at(row, variable));
    }
    for (std::uint32_t copy = 0; copy < count_of(data, row); ++copy) {
      groups[configuration].push_back(values);
      all.push_back(values);
    }
  }
  double sum = 0;
  for (const auto& [configuration, own] : groups) {
    Rows rows = own.size() > own.front().size() ? own : all;
    const std::size_t fitted = rows.size();
    rows.insert(rows.end(), own.begin(), own.end());
    const std::vector<double> errors = residuals(rows, fitted);
    double variance = 0;
    for (std::size_t row = 0; row < fitted; ++row) variance += errors[row] * errors[row] / fitted;
    variance = std::max(variance, data.scale(data.variables() - 1).least_variance);
    for (std::size_t row = fitted; row < rows.size(); ++row)
      sum += log_normal_density(errors[row] / std::sqrt(variance)) - std::log(variance) / 2;
  }
  return sum;
}

}  // namespace

TEST(normal_quantiles_invert_the_cdf) {
  CHECK_NEAR(normal_quantile(0.975), 1.959963984540054, 1e-13);
  for (const double z : {-500.0, -36.1, -35.9, -8.0, -1.0, 0.0, 1e-3, 0.3, 4.0})
    CHECK_NEAR(normal_quantile_of_log(log_normal_cdf(z)), z, 1e-10);
  CHECK_NEAR(log_normal_cdf(-36 - 1e-12), log_normal_cdf(-36 + 1e-12), 1e-9);
}

TEST(a_continuous_column_has_quantile_bins_and_a_least_variance) {
  const Dataset data = one_column({8, 1, 2, NAN, 3, 4, 5, 6, 7});
  CHECK(data.continuous(0) && data.has_missing());
  CHECK(data.scale(0).edges == std::vector<double>{2, 4, 6});
  CHECK(data.scale(0).cuts() == std::vector<double>{2.5, 4.5, 6.5});
  CHECK(data.at(0, 0) == 3 && data.at(2, 0) == 0 && data.at(3, 0) == kMissing);
  CHECK_NEAR(data.scale(0).least_variance, 5.25e-4, 1e-15);
  CHECK_NEAR(one_column({0, 0.5, 1000}).scale(0).least_variance, 0.25 / 12, 1e-15);
  CHECK_NEAR(one_column({1e9 - 1, 1e9 + 1}).scale(0).least_variance, 1e-4, 1e-15);

  const Scale counted = one_column({1, 2, 3, 9}, true, {6, 1, 0, 2}).scale(0);
  const Scale repeated = one_column({1, 1, 1, 1, 1, 1, 2, 9, 9}, true).scale(0);
  CHECK(counted.edges == repeated.edges && counted.normal_scores == repeated.normal_scores);

  Random random(1);
  for (const Dataset& whole : {complete_rows(data), missing_drawn_independently(data, random)}) {
    CHECK(!whole.has_missing() && whole.values(0)[0] == 8);
    CHECK(&whole.scale(0) == &data.scale(0));
  }
}

TEST(bad_continuous_columns_are_refused) {
  CHECK(refuses("#0: a continuous value must be finite", [] { one_column({1, INFINITY}); }));
  CHECK(refuses("every value is 3", [] { one_column({3, NAN, 3}); }));
  CHECK(refuses("all are missing", [] { one_column({NAN}); }));
  CHECK(refuses("2 row counts", [] { one_column({1, 2, 3}, false, {1, 1}); }));
  CHECK(refuses("is continuous", [] { missing_as_state(one_column({1, 2, NAN})); }));
  CHECK(
      refuses("not continuous", [] { Dataset::from_columns({DiscreteColumn{{0, 1}}}).values(0); }));
}

TEST(the_copula_makes_a_skewed_column_normal_and_keeps_a_common_value) {
  Random random(2);
  std::vector<double> values(4000);
  for (double& value : values) value = std::exp(draw_normal(random));
  const Scale scale = one_column(values, true).scale(0);
  for (const double z : {-2.0, -0.5, 0.0, 1.0, 2.0})
    CHECK_NEAR(scale.to_modelled(std::exp(z)), z, 0.1);
  for (const double value : {-5.0, 0.3, 1e6})
    CHECK_NEAR(scale.from_modelled(scale.to_modelled(value)), value, 1e-8);

  for (double& value : values) value = value < 1 ? 0 : std::round(20 * value);
  const Scale inflated = one_column(values, true).scale(0);
  CHECK(inflated.whole && inflated.lowest == 0);
  CHECK_NEAR(inflated.to_modelled(0.5), 0, 0.06);
}

TEST(regressions_equal_least_squares_by_configuration) {
  Random random(3);
  Regression regression;
  for (int trial = 0; trial < 150; ++trial) {
    const std::size_t rows = 15 + random.below(60);
    std::vector<AnyColumn> columns;
    for (int left = random.below(4); left > 0; --left) {
      const int states = random.chance(0.2) ? 3000 : 1 + random.below(4);
      std::vector<int> codes(rows);
      for (int& code : codes) code = random.below(std::min(states, 6));
      columns.emplace_back(DiscreteColumn{codes, states});
    }
    std::vector<double> values(rows);
    const int continuous = 1 + random.below(9);
    for (int made = 0; made < continuous; ++made) {
      const double noise = made > 0 && made + 1 < continuous && random.chance(0.2) ? 0 : 1;
      for (double& value : values) value = 0.5 * value + noise * draw_normal(random);
      columns.emplace_back(ContinuousColumn{values});
    }
    std::vector<std::uint32_t> counts(trial % 2 == 0 ? rows : 0);
    for (std::uint32_t& count : counts) count = random.chance(0.2) ? 0 : 1 + random.below(2);
    const Dataset data = Dataset::from_columns(columns, counts);
    const int child = data.variables() - 1;
    CHECK_NEAR(regression.fit(data, child, indices(child)), naive_log_likelihood(data), 1e-2);
  }
}

TEST(a_regression_is_exact_far_from_zero) {
  const auto shifted = [](double by) {
    return Dataset::from_columns({ContinuousColumn{{by - 1, by + 1, by - 1, by + 1, by}},
                                  ContinuousColumn{{by - 3, by + 1, by - 1, by + 3, by}}});
  };
  Regression regression;
  const double near_zero = regression.fit(shifted(0), 1, indices(1));
  CHECK(regression.fit(shifted(1e9), 1, indices(1)) == near_zero);
  CHECK_NEAR(regression.pooled().coefficients[0], 2, 1e-14);
  CHECK_NEAR(regression.pooled().variance, 0.8, 1e-14);
  CHECK_NEAR(regression.pooled().intercept, -1e9, 1e-5);
}
