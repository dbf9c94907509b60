// The scores against their formulas, and the wrappers of scores against the scores that they wrap.
#include <algorithm>
#include <cmath>
#include <map>
#include <numeric>
#include <string>
#include <vector>

#include "bnfastcore/learn/scores.hpp"
#include "bnfastcore/learning.hpp"
#include "check.hpp"
#include "tables.hpp"

using namespace testing;

namespace {

/// By configuration that occurs, the weight of each state of the child where it was not set.
std::vector<std::vector<double>> weighted_counts(const Dataset& data, const Family& family) {
  std::vector<double> weights(data.rows(), 1);
  if (!data.weights().empty()) weights = data.weights();
  std::vector<double> counts(data.rows());
  for (std::size_t row = 0; row < data.rows(); ++row) counts[row] = count_of(data, row);
  if (data.interventions().count(family.child) > 0) {
    for (const std::uint32_t row : data.interventions().at(family.child)) counts[row] = 0;
  }
  double sum = 0;
  double squares = 0;
  for (std::size_t row = 0; row < data.rows(); ++row) {
    sum += counts[row] * weights[row];
    squares += counts[row] * weights[row] * weights[row];
  }
  std::map<std::vector<int>, std::vector<double>> cells;
  for (std::size_t row = 0; row < data.rows(); ++row) {
    if (counts[row] * weights[row] == 0) continue;
    std::vector<int> configuration;
    for (const int parent : family.parents) configuration.push_back(data.at(row, parent));
    cells[configuration].resize(data.states(family.child));
    cells[configuration][data.at(row, family.child)] += counts[row] * weights[row] * sum / squares;
  }
  std::vector<std::vector<double>> table;
  table.reserve(cells.size());
  for (const auto& [configuration, row] : cells) table.push_back(row);
  return table;
}

using CountTable = std::vector<std::vector<double>>;

double sum_of(const std::vector<double>& row) {
  return std::accumulate(row.begin(), row.end(), 0.0);
}

double dirichlet_likelihood(const CountTable& table, const std::vector<double>& prior) {
  double sum = 0;
  for (const std::vector<double>& row : table) {
    sum += std::lgamma(sum_of(prior)) - std::lgamma(sum_of(prior) + sum_of(row));
    for (std::size_t k = 0; k < row.size(); ++k)
      sum += std::lgamma(prior[k] + row[k]) - std::lgamma(prior[k]);
  }
  return sum;
}

/// Tries every power of 3, and interpolates around the best.
double adaptive_formula(const CountTable& table, int states) {
  std::vector<double> mean(states, 1.0 / states);
  for (const std::vector<double>& row : table) {
    for (int k = 0; k < states; ++k) mean[k] += std::min(1.0, row[k]);
  }
  std::vector<double> at;
  for (int power = -5; std::pow(3, power) <= 100 * states; ++power) {
    std::vector<double> prior = mean;
    for (double& count : prior) count *= std::pow(3, power) / sum_of(mean);
    at.push_back(dirichlet_likelihood(table, prior));
  }
  const auto best = std::max_element(at.begin(), at.end());
  double seen = 0;
  for (const double share : mean) seen += std::min(1.0, share - 1.0 / states);
  const double cost = seen > 1 ? (seen - 1) / 2 * std::log((sum_of(mean) - 1) / seen) : 0;
  if (best == at.begin() || best + 1 == at.end()) return *best - cost;
  return *best + std::pow(best[1] - best[-1], 2) / (8 * (2 * *best - best[1] - best[-1])) - cost;
}

double regret_formula(double n, double cells) {
  const double alpha = cells / n;
  const double c = 0.5 + std::sqrt(1 + 4 / alpha) / 2;
  return cells == 1 ? 0
                    : n * (std::log(alpha) + (alpha + 2) * std::log(c) - 1 / c) -
                          std::log(c + 2 / alpha) / 2;
}

double formula(const Dataset& data, const Options& options, const Family& family) {
  const CountTable table = weighted_counts(data, family);
  const int r = data.states(family.child);
  const auto arcs = static_cast<double>(family.parents.size());
  double q = 1;
  for (const int parent : family.parents) q *= data.states(parent);
  double n = 0;
  double likelihood = 0;
  for (const std::vector<double>& row : table) {
    n += sum_of(row);
    for (const double count : row)
      likelihood += count > 0 ? count * std::log(count / sum_of(row)) : 0;
  }
  const double cost = options.arc_cost * arcs;
  if (options.score == "adaptive")
    return adaptive_formula(table, r) - std::log(data.variables()) * arcs - cost;
  if (options.score == "bdeu")
    return dirichlet_likelihood(table, std::vector<double>(r, 1 / q / r)) - cost;
  if (table.empty()) return -cost;
  if (options.score == "qnml")
    return likelihood - regret_formula(n, q * r) + regret_formula(n, q) - cost;
  return likelihood - std::log(n) / 2 * q * (r - 1) - cost;
}

/// With each of counts, weights and interventions, or without it, by the bits of `kind`.
Dataset table_of_kind(Random& random, int kind, std::size_t rows, const std::vector<int>& states) {
  Dataset data = random_table(random, rows, states, (kind & 1) != 0);
  std::vector<double> weights((kind & 2) != 0 ? rows : 0);
  for (double& weight : weights)
    weight = random.chance(0.05) ? 0 : 300 * std::exp(3 * random.unit());
  Interventions interventions;
  for (std::uint32_t row = 0; (kind & 4) != 0 && row < rows; ++row) {
    interventions[random.below(2)].push_back(row);
    interventions[2].push_back(row);
  }
  return data.with_weights(weights).with_interventions(interventions);
}

Options options_for_score(const char* score, double arc_cost = 0) {
  Options options;
  options.score = score;
  options.arc_cost = arc_cost;
  options.threads = 1;
  return options;
}

}  // namespace

TEST(scores_follow_their_formulas_with_counts_weights_and_interventions) {
  Random random(1);
  for (int kind = 0; kind < 8; ++kind) {
    const Dataset data = table_of_kind(random, kind, 150, random_states(random, 6, 2, 4));
    for (const char* name : {"bic", "bdeu", "qnml", "adaptive"}) {
      const Options options = options_for_score(name, random.below(2) * 1.5);
      const auto score = score_for(data, options);
      const auto worker = score->worker();
      for (int child = 0; child < 4; ++child) {
        const Family family{child, set_of(random.below(64)).without(child)};
        const double wanted = formula(data, options, family);
        CHECK_NEAR(score->score_one(family, *worker).score, wanted,
                   data.weights().empty() ? 1e-7 : 1e-3);
      }
    }
  }
}

TEST(the_adaptive_score_knows_the_states_of_a_family_too_large_for_a_dense_table) {
  Random random(2);
  const Dataset data = random_table(random, 300, {40, 30, 3, 400});
  const Options options = options_for_score("adaptive");
  const auto score = score_for(data, options);
  const Family family{3, set_of(0b111)};
  CHECK_NEAR(score->score_one(family, *score->worker()).score, formula(data, options, family),
             1e-7);
}

TEST(the_regret_of_qnml_is_close_to_the_exact_one) {
  constexpr int kRows = 200;
  double smaller =
      1;  // the normalising sums for one cell and for two (Kontkanen and Myllymäki 2007)
  double larger = 0;
  for (int ones = 0; ones <= kRows; ++ones) {
    larger +=
        std::exp(std::lgamma(kRows + 1) - std::lgamma(ones + 1) - std::lgamma(kRows - ones + 1)) *
        std::pow(1.0 * ones / kRows, ones) * std::pow(1 - 1.0 * ones / kRows, kRows - ones);
  }
  for (int cells = 2; cells < 300; ++cells) {
    CHECK_NEAR(Qnml(kRows).penalty({cells, 1}), std::log(larger), 0.1);
    smaller = std::exchange(larger, larger + smaller * kRows / (cells - 1));
  }
}

TEST(passes_give_the_gains_of_exact_scores) {
  Random random(3);
  ProgressMonitor monitor;
  for (int kind = 0; kind < 8; ++kind) {
    const Dataset data = table_of_kind(random, kind, 200, random_states(random, 9, 2, 5));
    for (const char* name : {"bic", "bdeu", "qnml", "adaptive"}) {
      const Options options = options_for_score(name, 2);
      const auto score = score_for(data, options, 1, Budget(monitor));
      const auto worker = score->worker();
      const auto exact = [&](const Family& family) {
        return score->score_one(family, *worker).score;
      };
      std::vector<Pass> passes;
      for (const int child : {0, 1, 2, 7, 8}) {
        const Family family{child, ParentSet().with(3 + random.below(3))};
        passes.push_back({family, exact(family), 0, options.score == "adaptive" ? 0 : kInfinity});
      }
      std::vector<Extensions> answers(passes.size());
      score->extend(passes, answers.data(), *worker);
      for (const int number : indices(passes.size())) {
        const auto& [child, parents] = passes[number].family;
        std::vector<double> gains(data.variables());
        for (const Extension& by : answers[number].found) gains[by.parent] = by.gain;
        for (const int parent : indices(data.variables())) {
          if (parent == child) continue;
          CHECK_NEAR(gains[parent],
                     std::max(0.0, exact({child, parents.with(parent)}) - passes[number].score),
                     0.05);
        }
      }
    }
  }
}

TEST(every_kernel_sums_the_marginal_likelihood_under_a_shared_prior) {
  Random random(4);
  ProgressMonitor monitor;
  const std::vector<float> prior{0.02F, 0.7F, 3};
  for (const int kind : {0, 1, 2}) {
    // Buckets are on both sides of the size that is looked up.
    const Dataset data = table_of_kind(random, kind, 500, {2, 4, 3, 2, 5, 3, 7});
    const Family family{5, set_of(0b10)};
    for (const Kernel& kernel : available_kernels()) {
      CountIndex index(data, kernel);
      index.build(1, Budget(monitor));
      const OneHot& table = index.one_hot();
      const PassRequest request{&table, 5, family.parents, table.lanes(), 0, 3.72F, prior.data()};
      PassRunner(index).run({&request, 1}, [&](std::size_t /*number*/, const CountedPass& pass) {
        for (const int lane : indices(table.lanes())) {
          const CountTable counts =
              weighted_counts(data, {5, family.parents.with(table.variable(lane))});
          CHECK_NEAR(pass.sums()[lane], dirichlet_likelihood(counts, {prior.begin(), prior.end()}),
                     0.05);
        }
      });
    }
  }
}

TEST(an_adaptive_pass_finds_the_best_parent_among_many) {
  Random random(5);
  ProgressMonitor monitor;
  const Dataset data = random_table(random, 400, random_states(random, 30, 2, 4));
  AdaptiveScore score(data);
  score.build(1, Budget(monitor));
  const auto worker = score.worker();
  for (int child = 10; child < 30; ++child) {
    const Family family{child, set_of(random.below(2))};
    const Pass pass{family, score.score_one(family, *worker).score};
    Extensions screened;
    Extensions all;
    score.extend({&pass, 1}, &screened, *worker);
    score.LocalScore::extend({&pass, 1}, &all, *worker);
    keep_best(screened.found, 1);
    keep_best(all.found, 1);
    if (all.found.empty() || all.found[0].gain < std::log(30)) continue;
    CHECK(!screened.found.empty() && screened.found[0].parent == all.found[0].parent);
    CHECK_NEAR(screened.found[0].gain, all.found[0].gain, 1e-9);
  }
}

TEST(complete_parent_sets_hold_the_best_set_within_any_other) {
  Random random(6);
  for (const int kind : {0, 2, 5}) {
    const Dataset data = table_of_kind(random, kind, 100, random_states(random, 5, 2, 3));
    for (const char* name : {"bic", "bdeu", "qnml", "adaptive"}) {
      const Options options = options_for_score(name, 0.5);
      const ParentSets sets = parent_sets(data, options, true);
      const auto score = score_for(data, options);
      const auto worker = score->worker();
      for (int child = 0; child < 5; ++child) {
        for (Word members = 0; members < 32; ++members) {
          const ParentSet parents = set_of(members).without(child);
          const Cache& cache = ParentSetsAccess::caches(sets)[child];
          const auto best = std::find_if(cache.begin(), cache.end(), [&](const ScoredSet& set) {
            return parents.includes(set.parents);
          });
          CHECK(best->score >= score->score_one({child, parents}, *worker).score - 1e-7);
          CHECK_NEAR(best->score, score->score_one({child, best->parents}, *worker).score, 1e-7);
        }
      }
    }
  }
}

TEST(weights_that_are_small_multiples_of_the_lightest_are_counted_exactly) {
  const Dataset data = discrete_table({{0, 1, 1, 0}}).with_weights({0.7, 1.4, 0, 2.1});
  const WholeCounts whole = whole_counts(data);
  CHECK(DatasetAccess::counts(whole.data) == std::vector<std::uint32_t>{1, 2, 0, 3});
  CHECK_NEAR(data.sample_size(), 36.0 / 14, 1e-12);
  CHECK_NEAR(whole.unit, 6.0 / 14, 1e-12);
}

TEST(bad_weights_interventions_and_costs_are_refused) {
  const Dataset data = discrete_table({{0, 1, 1}});
  CHECK(refuses("2 weights for 3 rows", [&] { data.with_weights({1, 2}); }));
  CHECK(refuses("not -1", [&] { data.with_weights({1, -1, 2}); }));
  CHECK(refuses("a weight must be", [&] { data.with_weights({1, std::nan(""), 2}); }));
  CHECK(refuses("weight of 0", [&] { data.with_weights({0, 0, 0}); }));
  CHECK(refuses("row 3", [&] { data.with_interventions({{0, {3}}}); }));
  CHECK(refuses("no variable", [&] { data.with_interventions({{1, {0}}}); }));
  CHECK(refuses("arc_cost", [&] { score_for(data, options_for_score("bic", -1)); }));
}
