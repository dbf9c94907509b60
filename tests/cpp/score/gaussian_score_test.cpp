// The scores of continuous and mixed tables, and the searches that only they use.
#include <algorithm>
#include <cmath>
#include <memory>
#include <string>
#include <vector>

#include "bnfastcore/learn/scores.hpp"
#include "bnfastcore/learn/search.hpp"
#include "bnfastcore/search/ordering/reinsertion_chain.hpp"
#include "bnfastcore/stats/moments/regression.hpp"
#include "check.hpp"
#include "tables.hpp"

namespace gaussian_score_test {

using namespace testing;

struct LinearTable {
  Dataset data;
  Adjacency parents;
};

/// The first few variables are discrete. Each other has each earlier one as a parent by chance.
LinearTable linear_table(Random& random, int variables, std::size_t rows, double density,
                         int discrete = 0, bool counted = false) {
  std::vector<std::vector<double>> values;
  std::vector<AnyColumn> columns;
  Adjacency parents(variables);
  for (int child = 0; child < variables; ++child) {
    std::vector<double> own(rows);
    for (double& value : own) value = child < discrete ? random.below(3) : draw_normal(random);
    for (int parent = 0; parent < child && child >= discrete; ++parent) {
      if (!random.chance(density)) continue;
      parents[child].push_back(parent);
      const double slope = (0.4 + 0.6 * random.unit()) * (random.chance(0.5) ? 1 : -1);
      for (std::size_t row = 0; row < rows; ++row) own[row] += slope * values[parent][row];
    }
    values.push_back(own);
    if (child < discrete) columns.emplace_back(DiscreteColumn{{own.begin(), own.end()}});
    if (child >= discrete) columns.emplace_back(ContinuousColumn{own});
  }
  std::vector<std::uint32_t> counts(counted ? rows : 0);
  for (std::uint32_t& count : counts) count = 1 + random.below(3);
  return {Dataset::from_columns(columns, counts), parents};
}

struct Scored {
  Scored(const Dataset& data, const std::string& name) {
    Options options;
    options.score = name;
    score = score_for(data, options, 2, budget);
    worker = score->worker();
  }

  double of(int child, const ParentSet& parents) const {
    return score->score_one({child, parents}, *worker).score;
  }

  ProgressMonitor monitor;
  Budget budget{monitor};
  std::unique_ptr<LocalScore> score;
  std::unique_ptr<Worker> worker;
};

ParentSet some_parents(Random& random, int child, int variables, int most) {
  ParentSet parents;
  for (int tries = random.below(most + 1); tries > 0; --tries) {
    const int parent = random.below(variables);
    if (parent != child && !parents.contains(parent)) parents.insert(parent);
  }
  return parents;
}

TEST(gaussian_scores_from_correlations_equal_regressions_on_the_rows) {
  Random random(1);
  for (const std::size_t rows : {9, 530}) {
    const Dataset data = linear_table(random, 19, rows, 0.2, 0, rows == 9).data;
    const Scored aic(data, "aic");
    for (const int child : indices(19)) {
      const ParentSet parents = some_parents(random, child, 19, 5);
      const double likelihood = Regression().fit(data, child, Span<Variable>(parents));
      CHECK_NEAR(aic.of(child, parents), likelihood - parents.size() - 2, 1e-7);
    }
  }
}

TEST(bge_gives_equivalent_graphs_one_score) {
  Random random(2);
  const Scored bge(linear_table(random, 4, 40, 0.7).data, "bge");
  const ParentSet both = set_of(0b1100);
  CHECK_NEAR(bge.of(0, both) + bge.of(1, both.with(0)), bge.of(1, both) + bge.of(0, both.with(1)),
             1e-9);
}

TEST(gaussian_passes_and_removals_equal_exact_scores) {
  Random random(3);
  const Dataset data = linear_table(random, 21, 60, 0.2).data;
  for (const std::string name : {"bic", "bge"}) {
    const Scored scored(data, name);
    const auto shortlist = scored.score->shortlist({20, 3, 7, 0, 11});
    for (const int child : indices(21)) {
      const ParentSet parents = some_parents(random, child, 21, 6);
      const double own = scored.of(child, parents);
      const Pass pass{
          {child, parents}, own, -2, kInfinity, child % 3 == 0 ? shortlist.get() : nullptr};
      Extensions fast;
      Extensions slow;
      scored.score->extend({&pass, 1}, &fast, *scored.worker);
      scored.score->shrink(pass.family, own, fast, *scored.worker);
      scored.score->LocalScore::extend({&pass, 1}, &slow, *scored.worker);
      scored.score->LocalScore::shrink(pass.family, own, slow, *scored.worker);
      CHECK(fast.found.size() == slow.found.size());
      for (const int place : indices(slow.found.size())) {
        CHECK(fast.found[place].parent == slow.found[place].parent);
        CHECK_NEAR(fast.found[place].gain, slow.found[place].gain, 1e-7);
      }
    }
  }
}

TEST(the_screen_of_a_mixed_table_is_near_the_exact_gains) {
  Random random(4);
  const Scored scored(linear_table(random, 13, 400, 0.25, 3, true).data, "bic");
  for (int child = 3; child < 13; ++child) {
    const ParentSet parents = some_parents(random, child, 13, 2);
    const Pass pass{{child, parents}, scored.of(child, parents), -kInfinity};
    Extensions screened;
    scored.score->extend({&pass, 1}, &screened, *scored.worker);
    CHECK(screened.found.size() == 12 - parents.size());
    for (const Extension& by : screened.found) {
      const double gain = scored.of(child, parents.with(by.parent)) - pass.score;
      CHECK_NEAR(by.gain, gain, 0.1 + 1e-3 * std::abs(gain));
    }
  }
}

TEST(a_pilot_sample_finds_the_strong_parents_and_no_others) {
  Random random(8);
  const Scored scored(linear_table(random, 7, 1200, 0.4, 2).data, "bic");
  CHECK(scored.score->favours_shortlists());
  const auto shortlist = scored.score->shortlist(indices(7));
  int strong = 0;
  for (int child = 2; child < 7; ++child) {
    const Pass pass{{child, {}}, scored.of(child, {}), 0, kInfinity, shortlist.get()};
    Extensions screened;
    scored.score->extend({&pass, 1}, &screened, *scored.worker);
    std::vector<double> estimates(7);
    for (const Extension& by : screened.found) estimates[by.parent] = by.gain;
    for (const int parent : indices(child)) {
      const double gain = scored.of(child, set_of(bit(parent))) - pass.score;
      if (gain < 0) CHECK(estimates[parent] == 0);
      if (gain > 100) CHECK_NEAR(estimates[parent], gain, gain / 2);
      strong += gain > 100 ? 1 : 0;
    }
  }
  CHECK(strong >= 3);
}

TEST(enumeration_lists_exactly_the_sets_that_beat_their_subsets) {
  Random random(5);
  for (const int discrete : {0, 2}) {
    const Scored scored(linear_table(random, 6, 50, 0.5, discrete).data, "bic");
    const Caches caches =
        scored.score->list(problem_for(*scored.score), scored.budget).value().caches;
    for (const int child : indices(6)) {
      std::vector<double> scores(64);
      std::size_t useful = 0;
      for (Word set = 0; set < 64; ++set) {
        if ((set & bit(child)) != 0) continue;
        scores[set] = scored.of(child, set_of(set));
        bool best = true;
        for (Word subset = 0; subset < set; ++subset)
          best = best && ((subset & ~set) != 0 || scores[subset] < scores[set]);
        const auto is_it = [&](const ScoredSet& listed) { return listed.parents == set_of(set); };
        CHECK(std::any_of(caches[child].begin(), caches[child].end(), is_it) == best);
        useful += best ? 1 : 0;
      }
      CHECK(caches[child].size() == useful);
    }
  }
}

TEST(peeling_sinks_finds_the_true_skeleton_given_many_rows) {
  Random random(6);
  const auto [data, truth] = linear_table(random, 12, 3000, 0.3);
  const Scored scored(data, "bic");
  const Adjacency guess = scored.score->suggested_graphs(scored.budget).at(0);
  const auto edges = [](const Adjacency& parents) {
    std::vector<Arc> all;
    for (const int child : indices(parents.size())) {
      for (const int parent : parents[child])
        all.emplace_back(std::min(parent, child), std::max(parent, child));
    }
    std::sort(all.begin(), all.end());
    return all;
  };
  CHECK(edges(guess) == edges(truth));
}

TEST(reinsertion_keeps_constraints_and_exact_scores_while_it_forgets) {
  Random random(7);
  const auto [data, truth] = linear_table(random, 10, 200, 0.6);
  const Scored scored(data, "bic");
  Options options;
  options.max_parents = 3;
  options.required = {{9, 0}, {8, 9}};
  options.forbidden = {{1, 2}, {2, 1}};
  Problem problem = constrained_problem(options, 10, {});
  set_score(problem, *scored.score);
  ReinsertionChain chain(problem, random, 3e4);
  chain.go_near(truth, scored.budget, *scored.worker);
  for (int epoch = 0; epoch < 20; ++epoch) {
    const ScoredGraph graph = chain.graph();
    CHECK(find_cycle(parents_of(graph)).empty());
    for (const int child : indices(10)) {
      CHECK(problem.constraints.admits(child, graph[child].parents));
      CHECK_NEAR(graph[child].score, scored.of(child, graph[child].parents), 1e-9);
    }
    chain.take_work();
    chain.run(10, 20'000, *scored.worker);
  }
}

}  // namespace gaussian_score_test
