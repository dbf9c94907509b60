// The flexible score's fast paths, each beside a slow and obvious one.
#include "bnfastcore/score/flexible_score.hpp"

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <memory>
#include <vector>

#include "check.hpp"

namespace flexible_score_test {
namespace {

using namespace bnfastcore;
using namespace bnfastcore::detail;

/// A normal number, a curve in it, a skewed one with zeros, a rating, and a category.
Dataset mixed_rows() {
  Random random(3);
  std::vector<ContinuousColumn> numbers(3);
  DiscreteColumn rating{{}, 4, {1, 2, 3, 5}}, group;
  for (int row = 0; row < 300; ++row) {
    const double x = draw_normal(random);
    group.codes.push_back(random.below(3));
    numbers[0].values.push_back(x);
    numbers[1].values.push_back(x * x + group.codes.back() + draw_normal(random) / 2);
    numbers[2].values.push_back(random.chance(0.3) ? 0 : std::exp(x + draw_normal(random)));
    rating.codes.push_back(std::clamp(static_cast<int>(2 + x + draw_normal(random)), 0, 3));
  }
  return Dataset::from_columns({numbers[0], numbers[1], numbers[2], rating, group});
}

std::shared_ptr<Expansion> built(const Dataset& data) {
  ProgressMonitor monitor;
  auto table = std::make_shared<Expansion>(data);
  table->build(1, Budget(monitor));
  return table;
}

TEST(row_vectors_agree_with_the_standard_library) {
  RowVector values(3 * kRowBlock);
  double squares = 0;
  for (std::size_t row = 0; row < values.size(); ++row) {
    values[row] = 0.7F * static_cast<float>(row) - 33;
    squares += std::pow(values[row], 2);
  }
  const RowVector powers = exponentials(values);
  const RowVector back = logarithms(powers);
  for (std::size_t row = 0; row < values.size(); ++row) {
    CHECK_NEAR(powers[row] / std::exp(static_cast<double>(values[row])), 1, 1e-5);
    CHECK_NEAR(back[row], values[row], 2e-5);
  }
  CHECK_NEAR(dot(values, values) / squares, 1, 1e-6);
}

TEST(products_of_many_row_vectors_equal_those_of_two_at_a_time) {
  Random random(4);
  for (const std::size_t rows : {kRowBlock, 3 * kRowBlock, kRowsPerStretch + kRowBlock}) {
    const auto drawn = [&](std::size_t count) {
      std::vector<RowVector> vectors(count, RowVector(rows));
      for (RowVector& vector : vectors) {
        for (float& value : vector) value = static_cast<float>(random.unit());
      }
      return vectors;
    };
    const std::vector<RowVector> terms = drawn(9 + random.below(9)), weights = drawn(1);
    std::size_t pairs = 0;
    for_each_product(matrix_of(terms), weights[0], 0, terms.size(),
                     [&](auto a, auto b, double product) {
                       CHECK_NEAR(product, dot(times(terms[a], weights[0]), terms[b]), 1e-4);
                       ++pairs;
                     });
    CHECK(pairs == triangle(terms.size()));

    std::vector<RowVector> sums = drawn(1 + random.below(7)), wanted = sums;
    std::vector<float> factors;
    for (RowVector& sum : wanted) {
      for (const RowVector& term : terms)
        add_scaled(sum, factors.emplace_back(random.unit()), term);
    }
    add_terms(sums, matrix_of(terms), factors);
    for (const int index : indices(sums.size() * rows))
      CHECK_NEAR(sums[index / rows][index % rows], wanted[index / rows][index % rows], 1e-5);
  }
}

TEST(a_remembered_family_has_the_score_and_the_work_of_a_fresh_one) {
  const auto table = built(mixed_rows());
  const FlexibleScore used(table, 1);
  const auto worker = used.worker();
  Random random(5);
  for (int trial = 0; trial < 30; ++trial) {
    const Family family{3 + random.below(2),
                        ParentSet().with(random.below(2)).with(random.below(3))};
    const FlexibleScore fresh(table, 1);
    const FamilyScore wanted = fresh.score_one(family, *fresh.worker());
    const FamilyScore found = used.score_one(family, *worker);
    CHECK(found.score == wanted.score && found.work == wanted.work);
  }
}

TEST(a_basis_is_orthonormal_and_its_moments_are_the_same_built_or_not) {
  const Dataset data = mixed_rows();
  const auto table = built(data);
  const Expansion lazy(data);
  CHECK((*table)[0].scored == 0 && (*table)[2].scored == 1);
  CHECK((*table)[2].grid.masses == std::vector<double>{0});
  const std::vector<Variable> all{0, 1, 2, 3, 4};
  const std::vector<BasisCurve> curves = Design(*table, all, false).features;
  const std::vector<double> moments = table->moments(curves);
  CHECK(moments == lazy.moments(curves));
  for (std::size_t a = 0; a < curves.size(); ++a) {
    for (std::size_t b = 0; b < curves.size(); ++b) {
      if (curves[a].variable == curves[b].variable)
        CHECK_NEAR(moments[a * curves.size() + b], a == b ? 1 : 0, 1e-4);
    }
  }
}

TEST(a_pass_on_moments_gives_each_parents_exact_gain) {
  const CurveScore score(built(mixed_rows()), 1, false);
  const auto worker = score.worker();
  for (int child = 0; child < score.variables(); ++child) {
    const Pass pass{{child, {}}, 0};
    Extensions fast, slow;
    score.extend({&pass, 1}, &fast, *worker);
    score.LocalScore::extend({&pass, 1}, &slow, *worker);
    keep_best(slow.found, slow.found.size());
    CHECK(!slow.found.empty() && fast.found.size() == slow.found.size());
    for (std::size_t place = 0; place < slow.found.size(); ++place) {
      CHECK(fast.found[place].parent == slow.found[place].parent);
      CHECK_NEAR(fast.found[place].gain, slow.found[place].gain, 0.01);
    }
  }
}

TEST(a_numbers_score_is_its_distributions_likelihood_less_a_few_terms) {
  const Dataset data = mixed_rows();
  const FlexibleScore score(built(data), 1e-6);
  const std::vector<int> none_absent;
  const Layout layout(1, {0}, domains_of(data), Additive::kName);
  const Training training{data, layout, 0, none_absent, {}};
  const Additive local = Additive::fit(training);
  double likelihood = 0;
  training.for_each_row([&](const Assignment& row, double /*weight*/) {
    likelihood += local.log_density(layout, row);
  });
  const double penalised =
      best_number_fit(Expansion(data), 1, std::vector<Variable>{0}, TermCost::of(300, 1)).score;
  CHECK(penalised < likelihood - 10 && penalised > likelihood - 60);
  // Without a penalty every term is taken, which can only fit better.
  CHECK(score.score_any(1, std::vector<Variable>{0}, *score.worker()).score > penalised);
}

}  // namespace
}  // namespace flexible_score_test
