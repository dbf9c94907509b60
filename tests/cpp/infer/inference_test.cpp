// Gaussian and mixed models: inference against dense algebra and enumeration, sampling, and EM.
#include <algorithm>
#include <cmath>
#include <cstdlib>
#include <numeric>
#include <optional>
#include <vector>

#include "bnfastcore/inference.hpp"
#include "bnfastcore/learning.hpp"
#include "check.hpp"
#include "local/laplace.hpp"

namespace {

using namespace bnfastcore;
using namespace bnfastcore::detail;
using testing::refuses;

/// Parents come before their children. `binned` lets a discrete variable have continuous ones.
Model random_model(Random& random, int variables, double discrete_share, bool binned) {
  Parents parents(variables);
  std::vector<AnyDistribution> locals;
  std::vector<bool> continuous;
  for (int child = 0; child < variables; ++child) {
    continuous.push_back(!random.chance(discrete_share));
    std::size_t configurations = 1;
    std::size_t regressors = 0;
    for (const int parent : random_order(child, random)) {
      if (parents[child].size() == 3 || random.chance(0.4)) continue;
      if (continuous[parent] && !continuous[child] && !binned) continue;
      parents[child].push_back(parent);
      if (continuous[parent] && continuous[child]) {
        ++regressors;
      } else {
        configurations *= continuous[parent] ? 3 : 2;
      }
    }
    Cpt cpt{2, {}};
    LinearGaussian gaussian;
    gaussian.scale.edges = {-0.5, 0.8};
    for (std::size_t index = 0; index < configurations; ++index) {
      const double share = 0.05 + 0.9 * random.unit();
      cpt.table.insert(cpt.table.end(), {share, 1 - share});
      gaussian.intercepts.push_back(draw_normal(random));
      gaussian.variances.push_back(0.3 + random.unit());
      for (std::size_t parent = 0; parent < regressors; ++parent)
        gaussian.coefficients.push_back(0.6 * draw_normal(random));
    }
    locals.push_back(continuous[child] ? AnyDistribution(gaussian) : AnyDistribution(cpt));
  }
  return {parents, locals};
}

/// One row of a model's table; NaN is missing.
using Row = std::vector<double>;

Dataset table_of(const Model& model, const std::vector<Row>& rows) {
  std::vector<AnyColumn> columns;
  for (int variable = 0; variable < model.variables(); ++variable) {
    DiscreteColumn discrete{{}, model.states()[variable]};
    ContinuousColumn continuous;
    for (const Row& row : rows) {
      const double value = row[variable];
      continuous.values.push_back(value);
      if (!model.continuous(variable))
        discrete.codes.push_back(std::isnan(value) ? kMissing : static_cast<int>(value));
    }
    if (model.continuous(variable)) continuous.scale = *model.scale(variable);
    columns.push_back(model.continuous(variable) ? AnyColumn(continuous) : AnyColumn(discrete));
  }
  return Dataset::from_columns(columns);
}

Row row_of(const Dataset& data, std::size_t index, double missing_share, Random& random) {
  Row row;
  for (int variable = 0; variable < data.variables(); ++variable) {
    row.push_back(data.continuous(variable) ? data.values(variable)[index]
                                            : data.at(index, variable));
    if (random.chance(missing_share)) row.back() = NAN;
  }
  return row;
}

std::vector<Observation> evidence_in(const Row& row) {
  std::vector<Observation> evidence;
  for (const int variable : indices(row.size())) {
    if (!std::isnan(row[variable])) evidence.push_back({variable, row[variable]});
  }
  return evidence;
}

/// Weighted sums of each variable and its square. A binary variable's mean is a probability.
struct Sums {
  explicit Sums(std::size_t variables) : first(variables), second(variables) {}
  void add(double weight, int variable, double value, double variance) {
    first[variable] += weight * value;
    second[variable] += weight * (value * value + variance);
  }
  double mean(int variable) const { return first[variable] / total; }
  double variance(int variable) const {
    return second[variable] / total - std::pow(mean(variable), 2);
  }

  double total = 0;
  double largest = 0;  ///< The weight of the most probable states.
  std::vector<double> first, second;
};

/// For each state of all discrete variables, builds the dense covariance and conditions it.
Sums enumerate(const Model& model, const Row& row) {
  const int size = model.variables();
  std::vector<int> open;
  for (int variable = 0; variable < size; ++variable) {
    if (!model.continuous(variable) && std::isnan(row[variable])) open.push_back(variable);
  }
  Sums sums(size);
  for (unsigned states = 0; states < 1U << open.size(); ++states) {
    Row mean = row;
    for (std::size_t index = 0; index < open.size(); ++index)
      mean[open[index]] = states >> index & 1;
    std::vector<Row> covariance(size, Row(size));
    double weight = 1;
    for (int child = 0; child < size; ++child) {
      std::size_t entry = 0;
      std::vector<int> regressors;
      for (const int parent : model.parents()[child]) {
        if (model.continuous(parent)) regressors.push_back(parent);
        if (!model.continuous(parent)) entry = 2 * entry + static_cast<int>(mean[parent]);
      }
      if (!model.continuous(child)) {
        weight *= model.table(child)[2 * entry + static_cast<int>(mean[child])];
        continue;
      }
      const LinearGaussian& local = model.gaussian(child);
      const double* const slopes = local.coefficients.data() + entry * regressors.size();
      mean[child] = local.intercepts[entry];
      for (std::size_t k = 0; k < regressors.size(); ++k)
        mean[child] += slopes[k] * mean[regressors[k]];
      for (int other = 0; other <= child; ++other) {
        double sum = other == child ? local.variances[entry] : 0;
        for (std::size_t k = 0; k < regressors.size(); ++k)
          sum += slopes[k] * covariance[regressors[k]][other];
        covariance[child][other] = covariance[other][child] = sum;
      }
    }
    for (int seen = 0; seen < size; ++seen) {
      if (!model.continuous(seen) || std::isnan(row[seen])) continue;
      const Row with = covariance[seen];
      const double error = row[seen] - mean[seen];
      weight *= std::exp(-error * error / with[seen] / 2) / std::sqrt(kTwoPi * with[seen]);
      for (int a = 0; a < size; ++a) {
        mean[a] += with[a] * error / with[seen];
        for (int b = 0; b < size; ++b) covariance[a][b] -= with[a] * with[b] / with[seen];
      }
    }
    sums.total += weight;
    sums.largest = std::max(sums.largest, weight);
    for (int variable = 0; variable < size; ++variable)
      sums.add(weight, variable, mean[variable], covariance[variable][variable]);
  }
  return sums;
}

/// Integrates two unobserved continuous variables by the midpoint rule. No cell spans a bin's edge.
Sums integrate(const Model& model, const Row& row, int x, int y) {
  constexpr double kStep = 0.1;
  Assignment values(row.size());
  std::vector<int> open;
  for (const int variable : indices(row.size())) {
    if (std::isnan(row[variable])) {
      if (!model.continuous(variable)) open.push_back(variable);
    } else if (model.continuous(variable)) {
      model.set_value(variable, row[variable], values);
    } else {
      values.codes[variable] = static_cast<int>(row[variable]);
    }
  }
  Sums sums(row.size());
  for (int cell = 0; cell < 200 * 200; ++cell) {
    const div_t place = std::div(cell, 200);
    model.set_value(x, (place.quot - 99.5) * kStep, values);
    model.set_value(y, (place.rem - 99.5) * kStep, values);
    for_each_configuration(open, model.states(), values.codes, [&](std::size_t /*entry*/) {
      double log_weight = 2 * std::log(kStep);
      for (const int child : model.order()) log_weight += model.log_density(child, values);
      const double weight = std::exp(log_weight);
      sums.total += weight;
      for (const int variable : model.order()) {
        sums.add(weight, variable,
                 model.continuous(variable) ? values.values[variable] : values.codes[variable], 0);
      }
    });
  }
  return sums;
}

/// Hides some states of the row and its first two continuous values, if it has two.
std::optional<Sums> hide_and_integrate(const Model& model, Row& row, Random& random) {
  std::vector<int> continuous;
  for (const int variable : indices(static_cast<int>(row.size()))) {
    if (model.continuous(variable)) continuous.push_back(variable);
    if (!model.continuous(variable) && random.chance(0.4)) row[variable] = NAN;
  }
  if (continuous.size() < 2) return std::nullopt;
  row[continuous[0]] = row[continuous[1]] = NAN;
  return integrate(model, row, continuous[0], continuous[1]);
}

double mean_of(const Posterior& posterior) {
  return posterior.continuous ? posterior.continuous->mean() : posterior.probabilities[1];
}

/// Checks that draws of the unobserved variables have these means.
void check_draws(const Model& model, const Row& row, const Sums& wanted) {
  constexpr std::size_t kDraws = 300;
  ProgressMonitor monitor;
  const Dataset drawn =
      draw_missing(model, {}, table_of(model, std::vector<Row>(kDraws, row)), 1, 1, Budget(monitor))
          .value();
  Random random(0);
  Sums found(row.size());
  for (; found.total < kDraws; ++found.total) {
    const Row values = row_of(drawn, static_cast<std::size_t>(found.total), 0.0, random);
    for (const int variable : indices(row.size())) found.add(1, variable, values[variable], 0);
  }
  for (const int variable : indices(row.size())) {
    CHECK_NEAR(found.mean(variable), wanted.mean(variable),
               0.01 + 4.5 * std::sqrt(std::abs(wanted.variance(variable)) / kDraws));
  }
}

/// The states must be the most probable together, and the numbers all be their means, or all their
/// means given those states.
void check_imputation(const Model& model, Row row, const Sums& wanted) {
  const Dataset filled = Inference(model).impute(table_of(model, {row})).data;
  for (const int variable : indices(row.size())) {
    if (!model.continuous(variable)) row[variable] = filled.at(0, variable);
  }
  const Sums given = enumerate(model, row);
  CHECK_NEAR(given.total / wanted.largest, 1, 1e-9);
  const auto has_means = [&](const Sums& sums) {
    return std::all_of(model.order().begin(), model.order().end(), [&](int variable) {
      return !model.continuous(variable) ||
             std::abs(filled.values(variable)[0] - sums.mean(variable)) < 1e-9;
    });
  };
  CHECK(has_means(wanted) || has_means(given));
}

/// A binary child that takes its first continuous parent by value, and is no CPT.
struct Logistic final : LocalDistribution {
  std::string_view kind() const override { return "logistic"; }
  Domain domain() const override { return {2}; }
  void check(const Layout& /*layout*/) const override {}
  Parameters parameters() const override { return {}; }
  double log_density(const Layout& layout, const Assignment& row) const override {
    return -std::log1p(std::exp((1 - 2 * row.codes[layout.child]) * log_odds(layout, row)));
  }
  double draw(const Layout& layout, const Assignment& row, Random& random) const override {
    return random.chance(1 / (1 + std::exp(-log_odds(layout, row)))) ? 1 : 0;
  }
  static double log_odds(const Layout& layout, const Assignment& row) {
    return (layout.regressors.empty() ? 0 : 2 * row.values[layout.regressors[0]]) +
           (layout.configuration(row) % 2 == 0 ? -0.5 : 1);
  }
};

/// Gives about half of the variables a distribution that has no exact form.
Model with_other_kinds(const Model& model, Random& random) {
  std::vector<AnyDistribution> locals = model.locals();
  for (const int variable : model.order()) {
    if (random.chance(0.5)) continue;
    locals[variable] = model.continuous(variable)
                           ? AnyDistribution(Laplace(model.gaussian(variable)))
                           : AnyDistribution(Logistic());
  }
  return {model.parents(), locals};
}

}  // namespace

TEST(conditional_gaussian_inference_equals_dense_algebra_and_enumeration) {
  Random random(1);
  for (int trial = 0; trial < 60; ++trial) {
    // Every tenth is a sparse Gaussian model; the next has too many discrete variables to
    // enumerate.
    const Model model = trial % 10 == 0   ? random_model(random, 40, 0, false)
                        : trial % 10 == 1 ? random_model(random, 19, 0.7, false)
                                          : random_model(random, 8, 0.4, false);
    const Row row = row_of(sample(model, 1, trial), 0, trial % 10 == 1 ? 0.8 : 0.6, random);
    const Sums wanted = enumerate(model, row);
    const Inference inference(model);
    const Dataset table = table_of(model, {row});
    CHECK_NEAR(inference.log_likelihood(table).values[0], std::log(wanted.total), 1e-9);
    const auto posteriors = inference.marginals(indices(row.size()), evidence_in(row));
    for (const int variable : indices(row.size())) {
      const Posterior& found = posteriors[variable];
      CHECK(found.exact);
      CHECK_NEAR(mean_of(found), wanted.mean(variable), 1e-9);
      CHECK_NEAR(mean_of(inference.marginals({variable}, evidence_in(row))[0]), mean_of(found),
                 1e-9);
      if (found.continuous) {
        CHECK_NEAR(std::pow(found.continuous->sd(), 2), wanted.variance(variable), 1e-8);
      } else {
        CHECK_NEAR(inference.joint({variable}, evidence_in(row)).probabilities[1], mean_of(found),
                   1e-9);
      }
    }
    check_imputation(model, row, wanted);
    if (trial < 5) check_draws(model, row, wanted);
  }
}

TEST(binned_parents_give_exact_answers_or_honest_errors) {
  Random random(2);
  int exact = 0;
  std::vector<double> errors;  // in standard errors
  for (int trial = 0; errors.size() < 40 || exact < 40; ++trial) {
    const Model model = random_model(random, 6, 0.5, true);
    Row row = row_of(sample(model, 1, trial), 0, 0, random);
    const std::optional<Sums> integrals = hide_and_integrate(model, row, random);
    if (!integrals) continue;
    const Sums& wanted = *integrals;
    const Inference inference(model);
    InferenceOptions options;
    options.samples = 2000;
    options.seed = trial;
    const auto compare = [&](double found, double truth, double error) {
      CHECK_NEAR(found, truth, 3e-3 + 4 * error);
      if (error > 3e-3) errors.push_back((found - truth) / error);
    };
    const RowAnswers likelihood = inference.log_likelihood(table_of(model, {row}), options);
    compare(likelihood.values[0], std::log(wanted.total), likelihood.standard_errors[0]);
    const auto posteriors = inference.marginals(indices(6), evidence_in(row), options);
    for (const int variable : indices(6)) {
      const Posterior& found = posteriors[variable];
      compare(mean_of(found), wanted.mean(variable),
              found.exact ? 0 : found.standard_errors.back());
      if (!found.exact || !found.continuous || !std::isnan(row[variable])) continue;
      exact += 1;
      CHECK_NEAR(found.continuous->sd(), std::sqrt(wanted.variance(variable)), 3e-3);
      CHECK_NEAR(found.continuous->cdf(found.continuous->quantile(0.2)), 0.2, 1e-9);
    }
    if (trial < 12) check_draws(model, row, wanted);
  }
  const double spread = std::inner_product(errors.begin(), errors.end(), errors.begin(), 0.0);
  CHECK_NEAR(std::sqrt(spread / errors.size()), 1, 0.35);
}

TEST(other_kinds_of_distribution_are_sampled_within_their_errors) {
  Random random(6);
  int sampled = 0;
  for (int trial = 0; sampled < 60; ++trial) {
    const Model model = with_other_kinds(random_model(random, 5, 0.5, true), random);
    Row row = row_of(sample(model, 1, trial), 0, 0, random);
    const std::optional<Sums> integrals = hide_and_integrate(model, row, random);
    if (!integrals) continue;
    const Sums& wanted = *integrals;
    const Inference inference(model);
    const InferenceOptions options{4000, 0, 1};
    const RowAnswers likelihood = inference.log_likelihood(table_of(model, {row}), options);
    CHECK_NEAR(likelihood.values[0], std::log(wanted.total),
               0.01 + 4 * likelihood.standard_errors[0]);
    const auto posteriors = inference.marginals(indices(5), evidence_in(row), options);
    for (const int variable : indices(5)) {
      const Posterior& found = posteriors[variable];
      sampled += found.exact ? 0 : 1;
      CHECK_NEAR(mean_of(found), wanted.mean(variable),
                 0.01 + (found.exact ? 0 : 4 * found.standard_errors.back()));
    }
  }
}

TEST(other_kinds_keep_exact_answers_where_only_states_are_unknown) {
  const Inference inference(
      Model({{}, {0}, {0}}, {Cpt{2, {0.5, 0.5}}, Laplace({{0, 1}, {}, {1, 1}}), Logistic()}));
  const Posterior found = inference.marginals({0}, {{1, 3}, {2, 1}}).front();
  const double odds = std::exp(1) * (1 + std::exp(0.5)) / (1 + std::exp(-1));
  CHECK(found.exact);
  CHECK_NEAR(found.probabilities[1], odds / (1 + odds), 1e-12);
}

TEST(an_imputed_row_is_possible_also_where_it_is_sampled) {
  // The most probable state of each of the first two alone is ruled out together. The last rules
  // out the middle bin of its parent, where the mean is.
  const Model model({{}, {0}, {}, {2}},
                    {Cpt{2, {0.4, 0.6}}, Cpt{3, {1, 0, 0, 0, 0.5, 0.5}},
                     LinearGaussian{{0}, {}, {1}, {{-1, 1}, {}, {}}}, Cpt{2, {0, 1, 1, 0, 0, 1}}});
  const Inference inference(model);
  for (const bool always_sample : {false, true}) {
    const InferenceOptions options{{}, 0, 1, {}, always_sample};
    const Dataset filled = inference.impute(table_of(model, {{NAN, NAN, NAN, 1}}), options).data;
    CHECK(inference.log_likelihood(filled).values[0] > -kInfinity);
  }
}

TEST(uneven_weights_bring_more_draws_and_then_a_refusal) {
  const auto with_noise = [](double spread) {
    return Inference(
        Model({{}, {0}}, {Laplace({{0}, {}, {1}}), Laplace({{0}, {1}, {spread * spread}})}));
  };
  const InferenceOptions options{{}, 0, 1, {}, true};  // one number would go to quadrature
  const Posterior found = with_noise(1e-3).marginals({0}, {{1, 1}}, options).front();
  CHECK(found.effective_samples >= 100);
  CHECK_NEAR(mean_of(found), 1, 1e-3);
  CHECK(refuses("too rare", [&] { with_noise(1e-12).marginals({0}, {{1, 1}}, options); }));
}

TEST(a_truncated_normal_keeps_its_digits_in_far_and_narrow_intervals) {
  for (const double low : {-3e8, -120.0, -3.0, 0.0, 5.0, 99.0, 101.0, 1e4, 1e9}) {
    for (const double width : {1e-5, 0.009, 0.011, 2.0}) {
      // The midpoint rule, on distances from the end at which the density is highest.
      const double near = low < 0 ? low + width : low;
      const double span =
          std::min((low + width) - low, 40 / (1 + std::abs(near))) * (low < 0 ? -1 : 1);
      Sums sums(1);
      for (int step = 0; step < 4000; ++step) {
        const double distance = span * (step + 0.5) / 4000;
        const double weight = std::exp(-distance * (near + distance / 2));
        sums.total += weight;
        sums.add(weight, 0, distance, 0);
      }
      const TruncatedNormal part{0, 1, low, low + width};
      const double sd = std::sqrt(sums.variance(0));
      CHECK_NEAR(std::sqrt(part.moments().second) / sd, 1, 1e-3);
      CHECK_NEAR(part.moments().first, near + sums.mean(0), 1e-3 * sd);
      if (std::abs(low) < 1e5) CHECK_NEAR(part.cdf(part.quantile(0.3)), 0.3, 1e-4);
    }
  }
}

TEST(the_sampler_agrees_with_exact_answers_on_any_number_of_threads) {
  Random random(5);
  std::vector<double> errors;  // in standard errors
  for (int trial = 0; trial < 6; ++trial) {
    const Model model = random_model(random, 14, trial % 2 == 0 ? 1 : 0.6, false);
    const std::vector<Observation> evidence =
        evidence_in(row_of(sample(model, 1, trial), 0, 0.6, random));
    const Inference inference(model);
    InferenceOptions options{1500, 0, 1, {}, true};
    const auto exact = inference.marginals(indices(14), evidence);
    const auto found = inference.marginals(indices(14), evidence, options);
    options.threads = 2;
    const auto shared = inference.marginals(indices(14), evidence, options);
    for (const int variable : indices(14)) {
      CHECK(mean_of(shared[variable]) == mean_of(found[variable]));
      if (found[variable].exact) continue;
      errors.push_back((mean_of(found[variable]) - mean_of(exact[variable])) /
                       found[variable].standard_errors.back());
      CHECK(std::abs(errors.back()) < 4);
    }
  }
  const double spread = std::inner_product(errors.begin(), errors.end(), errors.begin(), 0.0);
  CHECK_NEAR(std::sqrt(spread / errors.size()), 1, 0.35);
}

TEST(the_proposal_finds_evidence_that_forward_draws_would_miss) {
  // A rare root is copied down a chain, whose end is seen.
  Parents parents{{}};
  std::vector<AnyDistribution> tables{Cpt{2, {1 - 1e-9, 1e-9}}};
  for (int child = 1; child < 10; ++child) {
    parents.push_back({child - 1});
    tables.emplace_back(Cpt{2, {1, 0, 0.1, 0.9}});
  }
  const Inference chain(Model(parents, tables));
  const InferenceOptions options{2000, 0, 1, {}, true};
  CHECK(chain.marginals({0}, {{9, 1}}, options)[0].effective_samples > 1900);

  // Each of 60 roots is seen to equal the last root, which only the narrow order draws first.
  parents.assign(61, {});
  tables.assign(61, Cpt{2, {0.5, 0.5}});
  std::vector<Observation> equal;
  for (int root = 0; root < 60; ++root) {
    equal.push_back({61 + root, 1});
    parents.push_back({root, 60});
    tables.emplace_back(Cpt{2, {0, 1, 1, 0, 1, 0, 0, 1}});
  }
  const Inference star(Model(parents, tables));
  CHECK(star.marginals({0}, equal, {1000, 0, 1, {}, true})[0].effective_samples > 999);

  // Only the pilots can learn what a continuous grandchild says of the discrete root.
  const Inference mixed(Model(
      {{}, {0}, {1}},
      {Cpt{2, {0.98, 0.02}}, LinearGaussian{{0, 8}, {}, {1, 1}}, LinearGaussian{{0}, {1}, {1}}}));
  CHECK(mixed.marginals({0}, {{2, 8}}, {8000, 0, 1, {}, true})[0].effective_samples > 4000);
}

TEST(intervals_far_in_the_tails_of_two_variables_are_both_kept) {
  const Model pair({{}, {0}}, {LinearGaussian{{0}, {}, {1}}, LinearGaussian{{0}, {0.5}, {1}}});
  const Model model = with_likelihoods(pair, {{0, {0, 1}, {4}}, {1, {0, 1, 0}, {5, 5.5}}});
  const Sums wanted = integrate(model, {NAN, NAN, 1, 1}, 0, 1);
  const Inference inference(model);
  const InferenceOptions options{1000, 0, 1, {}};
  const Dataset drawn = inference.sample(100, {{2, 1}, {3, 1}}, options).data;
  for (const double value : drawn.values(0)) CHECK(value > 4);
  for (const double value : drawn.values(1)) CHECK(value > 5 && value <= 5.5);
  const auto found = inference.marginals({0, 1}, {{2, 1}, {3, 1}}, options);
  for (const int variable : {0, 1}) {
    CHECK(found[variable].standard_errors[0] < 0.02);
    CHECK_NEAR(mean_of(found[variable]), wanted.mean(variable),
               5e-3 + 4 * found[variable].standard_errors[0]);
  }
  CHECK(refuses("every value", [&] { with_likelihoods(pair, {{0, {0, 0}, {4}}}); }));
  CHECK(refuses("listed twice", [&] { intervened(pair, {0, 0}); }));
}

TEST(a_copula_has_a_proper_density_and_keeps_its_range) {
  Random random(3);
  ContinuousColumn skewed{{}, true};
  ContinuousColumn whole{{}, true};
  DiscreteColumn flag;
  for (int row = 0; row < 500; ++row) {
    const double z = draw_normal(random);
    skewed.values.push_back(std::exp(z / 2));
    whole.values.push_back(std::max(0.0, std::round(5 * (z + draw_normal(random)))));
    flag.codes.push_back(random.chance(z > 0 ? 0.8 : 0.3) ? 1 : 0);
  }
  const Dataset data = Dataset::from_columns({skewed, whole, flag});
  const Model model = fit(data, {{}, {0}, {0}});
  const Inference inference(model);
  constexpr double kStep = 0.001;
  std::vector<Row> grid;
  for (int step = -4000; step < 14000; ++step) grid.push_back({(step + 0.5) * kStep, 4, 1});
  grid.push_back({NAN, 4, 1});
  const std::vector<double> logs = inference.log_likelihood(table_of(model, grid)).values;
  const auto posterior = inference.marginals({0}, {{1, 4}, {2, 1}})[0].continuous.value();
  Sums sums(1);
  for (std::size_t step = 0; step + 1 < grid.size(); ++step) {
    const double mass = kStep * std::exp(logs[step] - logs.back());
    sums.total += mass;
    // What lies beyond the column's range is put on its ends.
    sums.add(mass, 0, std::clamp(grid[step][0], data.scale(0).lowest, data.scale(0).highest), 0);
    if (step % 500 == 0) CHECK_NEAR(posterior.cdf(grid[step][0] + kStep / 2), sums.total, 1e-3);
  }
  CHECK_NEAR(sums.total, 1, 1e-3);
  CHECK_NEAR(posterior.mean(), sums.mean(0), 1e-3);
  CHECK_NEAR(posterior.sd(), std::sqrt(sums.variance(0)), 1e-3);
  const RowAnswers predicted = inference.posteriors(table_of(model, {{9, 4, 1}}), 0, {0.9});
  CHECK(predicted.values == Row{posterior.mean(), posterior.sd(), posterior.quantile(0.9)});

  const Row drawn = sample(model, 4000).values(1);
  for (const double value : drawn)
    CHECK(value == std::round(value) && value >= 0 && value <= data.scale(1).highest);
  CHECK_NEAR(std::count(drawn.begin(), drawn.end(), 0) / 4000.0,
             std::count(whole.values.begin(), whole.values.end(), 0) / 500.0, 0.04);
}

TEST(near_copies_and_large_offsets_keep_their_digits) {
  const Model model({{}, {0}, {1}},
                    {LinearGaussian{{1e9}, {}, {1}}, LinearGaussian{{0}, {1}, {1e-14}},
                     LinearGaussian{{0}, {1}, {1}}});
  const auto posterior = Inference(model).marginals({0}, {{2, 1e9 + 2}})[0].continuous.value();
  CHECK_NEAR(posterior.mean(), 1e9 + 1, 1e-5);
  CHECK_NEAR(posterior.sd(), std::sqrt(0.5), 1e-9);
}

TEST(em_recovers_parameters_when_what_is_missing_depends_on_what_is_seen) {
  const Model truth({{}, {0}, {0, 1}, {2}},
                    {Cpt{2, {0.4, 0.6}}, LinearGaussian{{-1, 1}, {}, {1, 2}},
                     LinearGaussian{{0, 2}, {1.5, -1}, {0.5, 0.5}, {{0.0}, {}, {}}},
                     Cpt{2, {0.9, 0.1, 0.2, 0.8}}});
  const Dataset complete = sample(truth, 2000);
  Random random(4);
  std::vector<Row> rows;
  for (std::size_t index = 0; index < complete.rows(); ++index) {
    rows.push_back(row_of(complete, index, 0.08, random));
    if (rows.back()[2] > 1 && random.chance(0.5)) rows.back()[1] = NAN;
  }
  const Dataset data = table_of(truth, rows);
  const Model found = fit(data, truth.parents(), 0, {1, {}});
  CHECK(fit(data, truth.parents(), 0, {2, {}}).gaussian(2).variances ==
        found.gaussian(2).variances);
  for (const int state : {0, 1}) {
    CHECK_NEAR(found.gaussian(1).intercepts[state], truth.gaussian(1).intercepts[state], 0.12);
    CHECK_NEAR(found.gaussian(2).coefficients[state], truth.gaussian(2).coefficients[state], 0.1);
    CHECK_NEAR(found.gaussian(2).variances[state], 0.5, 0.1);
  }
  CHECK_NEAR(found.table(3)[3], 0.8, 0.04);
}

TEST(mixed_queries_refuse_bad_input_and_can_be_cancelled) {
  const Model model({{}, {0}}, {Cpt{2, {1, 0}}, LinearGaussian{{0, 1}, {}, {1, 1}}});
  const Inference inference(model);
  CHECK(refuses("probability 0", [&] { inference.marginals({1}, {{0, 1}}); }));
  CHECK(refuses("no state 0.5", [&] { inference.marginals({1}, {{0, 0.5}}); }));
  CHECK(refuses("must be finite", [&] { inference.marginals({0}, {{1, NAN}}); }));
  CHECK(refuses("joint table", [&] { inference.joint({1}); }));
  CHECK(refuses("in the model only", [&] {
    inference.impute(Dataset::from_columns({DiscreteColumn{{0, 1}}, DiscreteColumn{{0, 1}}}));
  }));
  CHECK(refuses("discrete network", [&] { inference.most_probable(); }));
  CHECK(refuses("must be positive", [] { Model({{}}, {LinearGaussian{{0}, {}, {0}}}); }));
  CHECK(refuses<TooLargeError>("fewer rows", [&] { sample(model, 1'000'000'000); }));
  InferenceOptions options;
  options.progress = [](const Progress& /*progress*/) { return false; };
  const Dataset rows = sample(model, 10'000);
  CHECK(refuses<Cancelled>("cancelled", [&] { inference.log_likelihood(rows, options); }));
}
