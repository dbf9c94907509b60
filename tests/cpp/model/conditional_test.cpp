// Parameters that maximise a conditional likelihood.
#include <cmath>
#include <cstddef>
#include <vector>

#include "bnfastcore/model/conditional/conditional_fit.hpp"
#include "bnfastcore/support/normal.hpp"
#include "check.hpp"

namespace conditional_test {
namespace {

using namespace bnfastcore;
using namespace bnfastcore::detail;

constexpr int kClass = 1;

/// Three discrete variables, of which the second is the class, and two continuous ones.
Dataset mixed_rows() {
  Random random(1);
  DiscreteColumn first, label, last;
  ContinuousColumn near, far;
  for (int row = 0; row < 60; ++row) {
    first.codes.push_back(row % 2);
    label.codes.push_back(row / 2 % 3);
    last.codes.push_back(random.unit() < 0.3 * label.codes.back() ? 1 : 0);
    near.values.push_back(label.codes.back() + draw_normal(random));
    far.values.push_back(100 + 5 * near.values.back() + 3 * draw_normal(random));
  }
  return Dataset::from_columns({first, label, last, near, far});
}

/// The class comes first, last and in the middle of others' parents.
Parents graph() { return {{}, {0}, {0, kClass, 3}, {kClass}, {kClass, 3, 0}}; }

std::vector<double> random_point(std::size_t size, Random& random) {
  std::vector<double> point(size);
  for (double& coordinate : point) coordinate = draw_normal(random) / 10;
  return point;
}

/// Of a row with the class replaced, straight from the model's parameters.
double log_joint(const Model& model, const Dataset& data, std::size_t row, int label) {
  const auto code = [&](int variable) {
    return variable == kClass ? label : data.at(row, variable);
  };
  double sum = 0;
  for (int child = 0; child < data.variables(); ++child) {
    std::size_t configuration = 0;
    std::vector<double> regressors;
    for (const int parent : model.parents()[child]) {
      if (data.continuous(child) && data.continuous(parent)) {
        regressors.push_back(data.values(parent)[row]);
      } else {
        configuration = configuration * data.states(parent) + code(parent);
      }
    }
    if (!data.continuous(child)) {
      sum += std::log(model.table(child)[configuration * data.states(child) + code(child)]);
      continue;
    }
    const LinearGaussian& line = model.gaussian(child);
    double error = data.values(child)[row] - line.intercepts[configuration];
    for (std::size_t at = 0; at < regressors.size(); ++at)
      error -= line.coefficients[configuration * regressors.size() + at] * regressors[at];
    const double variance = line.variances[configuration];
    sum -= (std::log(variance) + error * error / variance) / 2;
  }
  return sum;
}

double slow_loss(const Model& model, const Dataset& data) {
  double loss = 0;
  for (std::size_t row = 0; row < data.rows(); ++row) {
    double evidence = 0;
    for (int label = 0; label < data.states(kClass); ++label)
      evidence += std::exp(log_joint(model, data, row, label));
    loss += std::log(evidence) -
            (1 + ConditionalFit::kJointWeight) * log_joint(model, data, row, data.at(row, kClass));
  }
  return loss;
}

TEST(the_conditional_loss_is_that_of_the_model_it_returns) {
  const Dataset data = mixed_rows();
  const Parents parents = graph();
  ConditionalFit fit(data, parents, kClass, 0, {});
  Random random(2);
  std::vector<double> gradient(fit.parameters());
  const std::vector<double> zero(fit.parameters());
  const std::vector<double> point = random_point(fit.parameters(), random);
  const double change = fit.loss(point, gradient) - fit.loss(zero, gradient);
  CHECK(std::abs(change) > 1);
  CHECK(std::abs(slow_loss(fit.model(point), data) - slow_loss(fit.model(zero), data) - change) <
        1e-8);
}

TEST(the_conditional_gradient_equals_finite_differences) {
  constexpr double kStep = 1e-5;
  const Dataset data = mixed_rows();
  const Parents parents = graph();
  ConditionalFit fit(data, parents, kClass, 2, {});
  Random random(3);
  std::vector<double> gradient(fit.parameters()), unused(fit.parameters());
  const std::vector<double> point = random_point(fit.parameters(), random);
  fit.loss(point, gradient);
  for (std::size_t index = 0; index < point.size(); ++index) {
    std::vector<double> above = point, below = point;
    above[index] += kStep;
    below[index] -= kStep;
    const double slope = (fit.loss(above, unused) - fit.loss(below, unused)) / (2 * kStep);
    CHECK(std::abs(slope - gradient[index]) < 1e-5 * (1 + std::abs(slope)));
  }
}

TEST(a_conditional_fit_depends_on_neither_its_threads_nor_its_start) {
  const Dataset data = mixed_rows();
  const Parents parents = graph();
  const auto fitted = [&](double prior, int threads, const std::vector<double>& start) {
    return fit_conditional(data, parents, kClass, {prior, {}, 20, threads, start}).effects;
  };
  const std::vector<double> cold = fitted(30, 1, {});
  CHECK(cold == fitted(30, 3, {}));
  const std::vector<double> warm = fitted(30, 1, fitted(100, 1, {}));
  ConditionalFit fit(data, parents, kClass, 30, {});
  std::vector<double> gradient(fit.parameters());
  CHECK(warm != cold && std::abs(fit.loss(warm, gradient) - fit.loss(cold, gradient)) < 0.05);
}

TEST(lbfgs_finds_the_minimum_of_rosenbrocks_valley) {
  const auto valley = [](const std::vector<double>& at, std::vector<double>& gradient) {
    const double across = at[1] - at[0] * at[0];
    gradient = {2 * (at[0] - 1) - 400 * at[0] * across, 200 * across};
    return (1 - at[0]) * (1 - at[0]) + 100 * across * across;
  };
  const std::vector<double> least =
      Lbfgs({1, 1}).minimise(valley, 1e-14, [](int steps) { return steps < 100; });
  CHECK(std::abs(least[0] - 1) < 1e-5 && std::abs(least[1] - 1) < 1e-5);
}

}  // namespace
}  // namespace conditional_test
