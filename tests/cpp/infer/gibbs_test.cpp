// Draws from Markov blankets against the posterior by enumeration.
#include "bnfastcore/infer/sampling/gibbs.hpp"

#include <cmath>
#include <vector>

#include "bnfastcore/data/missing_values.hpp"
#include "check.hpp"

namespace gibbs_test {
namespace {

using namespace bnfastcore;
using namespace bnfastcore::detail;

TEST(gibbs_draws_follow_the_joint_posterior_of_a_rows_gaps) {
  constexpr std::size_t kRows = 4000;
  const Model model({{}, {0}, {1, 0}},
                    {Cpt(2, {0.3, 0.7}), Cpt(3, {0.6, 0.3, 0.1, 0.2, 0.2, 0.6}),
                     Cpt(2, {0.9, 0.1, 0.4, 0.6, 0.3, 0.7, 0.8, 0.2, 0.5, 0.5, 0.1, 0.9})});
  const std::vector<int> gaps(kRows, kMissing);
  const Dataset data = Dataset::from_columns(
      {DiscreteColumn{gaps, 2}, DiscreteColumn{gaps, 3}, DiscreteColumn{std::vector(kRows, 0), 2}});
  Random random(1);
  const Dataset start = missing_drawn_independently(data, random);
  ProgressMonitor monitor;
  const Dataset drawn = GibbsSampler(model).redrawn(data, start, 6, 7, 1, Budget(monitor));
  const Dataset on_threads = GibbsSampler(model).redrawn(data, start, 6, 7, 3, Budget(monitor));

  std::vector<double> shares(6);
  for (std::size_t row = 0; row < kRows; ++row) {
    shares[3 * drawn.at(row, 0) + drawn.at(row, 1)] += 1.0 / kRows;
    CHECK(drawn.at(row, 2) == 0 && drawn.at(row, 1) == on_threads.at(row, 1));
  }
  std::vector<double> joint;
  double total = 0;
  for (int cell = 0; cell < 6; ++cell) {
    const int first = cell / 3;
    const int second = cell % 3;
    total += joint.emplace_back(model.table(0)[first] * model.table(1)[cell] *
                                model.table(2)[4 * second + 2 * first]);
  }
  for (int cell = 0; cell < 6; ++cell) CHECK(std::abs(shares[cell] - joint[cell] / total) < 0.025);
}

}  // namespace
}  // namespace gibbs_test
