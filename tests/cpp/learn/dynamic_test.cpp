// Groups and dynamic networks, against slow and obvious ways to the same numbers.
#include "bnfastcore/bnfastcore.hpp"

#include <cmath>
#include <cstddef>
#include <cstdint>
#include <vector>

#include "bnfastcore/learn/scores.hpp"
#include "check.hpp"
#include "tables.hpp"

namespace dynamic_test {
namespace {

using namespace testing;

TEST(the_periodogram_is_the_squared_sum_of_waves) {
  Random random(0);
  std::vector<double> values(21);
  for (double& value : values) value = draw_normal(random);
  const Periodogram periodogram(values.size());
  const std::vector<double> power = periodogram(values);
  CHECK(power.size() == 17);
  for (std::size_t k = 0; k < power.size(); ++k) {
    double real = 0;
    double imaginary = 0;
    for (std::size_t time = 0; time < values.size(); ++time) {
      const double angle = kTwoPi * periodogram.frequency(k) * static_cast<double>(time);
      real += values[time] * std::cos(angle);
      imaginary += values[time] * std::sin(angle);
    }
    CHECK_NEAR(power[k], real * real + imaginary * imaginary, 1e-9);
  }
}

TEST(a_pass_over_groups_gains_what_the_families_score) {
  Random random(3);
  const Dataset people = random_table(random, 60, {2, 3, 2, 3, 2});
  std::vector<std::uint32_t> rows;
  std::vector<std::uint32_t> groups;
  for (std::uint32_t row = 0; row < 240; ++row) {
    groups.push_back(row / 4);
    rows.push_back(random.chance(0.7) ? row / 4 : random.below(60));
  }
  const Dataset data = take_rows(people, rows).with_groups(groups);
  ProgressMonitor monitor;
  const auto score = score_for(data, Options(), 1, Budget(monitor));
  const auto worker = score->worker();
  CHECK(bnfastcore::score(data, Parents(5)) <
        bnfastcore::score(take_rows(people, rows), Parents(5)));
  for (int child = 1; child < 5; ++child) {
    const Family family{child, ParentSet().with(0)};
    const Pass pass{family, score->score_one(family, *worker).score, -1e3};
    Extensions out;
    score->extend({&pass, 1}, &out, *worker);
    CHECK(out.found.size() == 3);
    for (const Extension& by : out.found) {
      const double larger =
          score->score_one({child, family.parents.with(by.parent)}, *worker).score;
      CHECK_NEAR(by.gain, larger - pass.score, 0.01);
    }
  }
}

TEST(no_lag_crosses_a_group_or_a_gap) {
  const Dataset data = discrete_table({{0, 1, 2, 3, 4, 5, 6}}).with_groups({1, 0, 1, 0, 1, 1, 0});
  const Timeline timeline(data, {3, 5, 2, 4, 7, 8, 9});
  const Dataset table = lagged_table(data, timeline, Slices(1, {}, {Baseline()}, 9));
  CHECK(table.rows() == 3);
  const std::vector<std::vector<int>> wanted{{0, 2}, {5, 4}, {1, 3}};
  for (std::size_t row = 0; row < 3; ++row)
    CHECK(wanted[row] == std::vector<int>{table.at(row, 0), table.at(row, 1)});
  CHECK(refuses("rows 1 and 3 have the same time", [&] { Timeline(data, {3, 5, 3, 4, 7, 8, 9}); }));
  CHECK(refuses("too few steps",
                [&] { lagged_table(data, timeline, Slices(2, {}, {Baseline()}, 9)); }));
}

TEST(a_lagged_cause_is_learned_beside_a_season_and_forecast) {
  constexpr int kSteps = 240;
  const auto season = [](int time) { return 4 * std::sin(kTwoPi * time / 12); };
  Random random(2);
  std::vector<double> cause;
  std::vector<double> effect;
  for (int time = 0; time < kSteps; ++time) {
    effect.push_back(season(time) + (time > 0 ? cause.back() : 0) + 0.3 * draw_normal(random));
    cause.push_back(draw_normal(random));
  }
  const Dataset data = Dataset::from_columns({ContinuousColumn{cause}, ContinuousColumn{effect}});
  const DynamicResult result = learn_dynamic(data);
  CHECK(result.search.parents == Parents{{}, {result.dynamic.slices.column(0, 1)}, {}, {}});
  const Forecast ahead = forecast(result.dynamic, data, 3).front();
  CHECK_NEAR(ahead[1].continuous->mean(), season(kSteps) + cause.back(), 0.4);
  CHECK_NEAR(ahead[1].continuous->sd(), 0.3, 0.1);
  CHECK_NEAR(ahead[5].continuous->mean(), season(kSteps + 2), 0.4);
  CHECK(unroll(result.dynamic, 3).model.variables() == 8);
}

}  // namespace
}  // namespace dynamic_test
