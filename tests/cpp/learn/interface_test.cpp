// The public interface, which also gives the sanitizers every method and every kind of inference.
#include <atomic>
#include <cmath>
#include <string>
#include <thread>
#include <vector>

#include "bnfastcore/bnfastcore.hpp"
#include "check.hpp"
#include "tables.hpp"

using namespace testing;

namespace {

Dataset with_missing(const Dataset& data, Random& random) {
  std::vector<std::vector<int>> columns(data.variables());
  for (const int variable : indices(data.variables())) {
    for (std::size_t row = 0; row < data.rows(); ++row) {
      columns[variable].push_back(random.chance(0.2) ? kMissing : data.at(row, variable));
    }
  }
  return discrete_table(columns, states_of(data));
}

Options brief_options() {
  Options options;
  options.effort = 0.05;
  options.threads = 3;
  return options;
}

double probability(const Model& model, const std::vector<int>& values) {
  double product = 1;
  for (const int child : indices(model.variables())) {
    std::size_t entry = 0;
    for (const int parent : model.parents()[child])
      entry = entry * model.states()[parent] + values[parent];
    product *= model.table(child)[entry * model.states()[child] + values[child]];
  }
  return product;
}

}  // namespace

TEST(every_method_is_reproducible_on_threads_and_reports_its_true_score) {
  Random random(41);
  const Dataset data = random_table(random, 300, random_states(random, 13, 1, 4));
  for (const Method& method : kMethods) {
    for (const bool bounded : {false, true}) {
      if (method.treewidth == (bounded ? Treewidth::kRefused : Treewidth::kNeeded)) continue;
      Options options = brief_options();
      options.method = method.name;
      if (bounded) options.treewidth = 2;
      const Result result = learn(data, options);
      CHECK(learn(data, options).parents == result.parents);
      CHECK_NEAR(result.score, score(data, result.parents), 1e-7);
      CHECK(result.score > score(data, Parents(13)));
    }
  }
}

TEST(the_number_of_threads_changes_no_network) {
  Random random(46);
  const Dataset data = random_table(random, 200, random_states(random, 26, 2, 3));
  for (const Method& method : kMethods) {
    if (method.name == "exact" || method.name == "auto") continue;
    for (const bool bounded : {false, true}) {
      if (method.treewidth == (bounded ? Treewidth::kRefused : Treewidth::kNeeded)) continue;
      Options options;
      options.effort = 0.02;
      options.method = method.name;
      if (bounded) options.treewidth = 2;
      options.threads = 1;
      const Result alone = learn(data, options);
      for (const int threads : {2, 7}) {
        options.threads = threads;
        const Result shared = learn(data, options);
        CHECK(shared.parents == alone.parents && shared.report.work == alone.report.work);
      }
    }
  }
}

TEST(a_wide_table_is_searched_through_shortlists) {
  Random random(42);
  const Dataset data = random_table(random, 64, std::vector(1600, 2));
  Options options = brief_options();
  options.effort = 0.004;
  const Result result = learn(data, options);
  CHECK_NEAR(result.score, score(data, result.parents), 1e-6);
  CHECK(result.report.trace.back().second > result.report.trace[1].second);
}

TEST(cancelling_returns_the_best_so_far) {
  Random random(43);
  const Dataset data = random_table(random, 200, random_states(random, 40, 2, 3));
  Options options;
  options.time_limit = 1000;
  options.progress = [](const Progress& progress) {
    return std::string(progress.phase) != "annealing";
  };
  const Result result = learn(data, options);
  CHECK(result.report.stop_reason == "interrupted");
  CHECK_NEAR(result.score, score(data, result.parents), 1e-7);
}

TEST(structural_em_keeps_the_observed_cells_and_fills_the_others) {
  Random random(44);
  const Dataset data =
      with_missing(random_table(random, 200, random_states(random, 8, 2, 3)), random);
  const Result result = learn(data, brief_options());
  const Dataset completed = result.completed.value();
  CHECK(result.report.em_rounds > 0 && result.model && !completed.has_missing());
  CHECK_NEAR(result.score, score(completed, result.parents), 1e-7);
  for (const int row : indices(200)) {
    for (const int variable : indices(8)) {
      CHECK(data.at(row, variable) == kMissing ||
            data.at(row, variable) == completed.at(row, variable));
    }
  }
}

TEST(the_number_of_threads_changes_nothing_in_structural_em) {
  Random random(47);
  const Dataset data =
      with_missing(random_table(random, 600, random_states(random, 6, 2, 3)), random);
  Options options = brief_options();
  const Result shared = learn(data, options);
  options.threads = 1;
  const Result alone = learn(data, options);
  CHECK(shared.parents == alone.parents && shared.report.work == alone.report.work);
  CHECK(shared.model.value().table(5) == alone.model.value().table(5));
}

TEST(inference_equals_enumeration_also_from_two_threads) {
  Random random(45);
  const Dataset data = random_table(random, 100, std::vector(6, 2));
  const Model model = fit(data, {{}, {0}, {0}, {2, 1}, {3, 0}, {4, 1}});
  double evidence = 0;
  double both = 0;
  double highest = 0;
  for (int code = 0; code < 64; ++code) {
    std::vector<int> values;
    for (const int variable : indices(6)) values.push_back(code >> variable & 1);
    if (values[5] != 1) continue;
    evidence += probability(model, values);
    both += values[2] * probability(model, values);
    highest = std::max(highest, probability(model, values));
  }
  const Inference inference(model);
  std::atomic<int> wrong{0};
  const auto ask = [&] {
    for (int time = 0; time < 200; ++time) {
      wrong +=
          std::abs(inference.marginals({2}, {{5, 1}})[0].probabilities[1] - both / evidence) > 1e-12
              ? 1
              : 0;
    }
  };
  std::thread other(ask);
  ask();
  other.join();
  CHECK(wrong == 0);
  CHECK_NEAR(probability(model, inference.most_probable({{5, 1}})), highest, 1e-15);
  const std::vector<double> joint = inference.joint({2, 5}).probabilities;
  CHECK_NEAR(joint[3], both, 1e-12);

  const Dataset row = discrete_table(
      {{kMissing}, {kMissing}, {kMissing}, {kMissing}, {kMissing}, {1}}, model.states());
  CHECK_NEAR(inference.log_likelihood(row).values[0], std::log(evidence), 1e-12);
  CHECK_NEAR(inference.posteriors(row, 2).values[1], both / evidence, 1e-12);
  CHECK(!inference.impute(with_missing(sample(model, 50), random)).data.has_missing());
}

TEST(bad_input_throws_an_error_that_names_it) {
  const Dataset data = discrete_table({{0, 1}, {1, 0}});
  CHECK(refuses("no columns", [] { return discrete_table({}); }));
  CHECK(refuses("code -1", [] { return discrete_table({{0, -1}}); }));
  CHECK(refuses("differ in length", [] { return discrete_table({{0, 1}, {0}}); }));
  CHECK(refuses("cycle", [&] { return score(data, {{1}, {0}}); }));
  CHECK(refuses("no variable 2", [&] { return fit(data, {{2}, {}}); }));
  CHECK(refuses("not a distribution", [] { return Model({{}}, {Cpt{2, {0.5, 0.6}}}); }));
  CHECK(refuses("no variable 7", [&] { return Inference(fit(data, {{}, {}}), {0, 7}); }));
  CHECK(refuses("no variable 5", [&] { return data.states(5); }));
  CHECK(refuses("no variable -1", [&] { return fit(data, {{}, {}}).table(-1); }));
  CHECK(refuses("no variable 2", [&] { return parent_sets(data).of(2); }));
  Options options;
  options.method = "k-max";
  CHECK(refuses("needs a treewidth", [&] { return learn(data, options); }));
}
