// The orientation rules under an oracle for independence, and the scores of mixed graphs.
#include <cstddef>
#include <optional>
#include <vector>

#include "bnfastcore/learning.hpp"
#include "check.hpp"

using namespace bnfastcore;
using namespace bnfastcore::detail;

namespace {

Parents random_dag(int variables, double density, Random& random) {
  Parents dag(variables);
  const std::vector<int> order = random_order(variables, random);
  for (int later = 0; later < variables; ++later) {
    for (int earlier = 0; earlier < later; ++earlier) {
      if (random.chance(density)) dag[order[later]].push_back(order[earlier]);
    }
  }
  return dag;
}

/// The first set of observed variables that separates the two, as bits.
std::optional<Word> separator(const Parents& dag, int observed, int a, int b) {
  const Adjacency children = children_of(dag);
  for (Word set = 0; set < bit(observed); ++set) {
    if ((set & (bit(a) | bit(b))) != 0) continue;
    std::vector<int> given;
    for_each_bit(set, [&](int member) { given.push_back(member); });
    if (d_separated(dag, children, {a}, {b}, given)) return set;
  }
  return std::nullopt;
}

/// Rows of 0 -> 1 <-> 2 <- 3, with 1 -> 4 and 2 <-> 4.
Dataset confounded_rows(bool binned) {
  Random random(3);
  std::vector<std::vector<double>> values(5);
  for (int row = 0; row < 600; ++row) {
    const auto noise = [&] { return draw_normal(random); };
    const double hidden = noise(), other = noise();
    values[0].push_back(noise());
    values[3].push_back(noise());
    values[1].push_back(values[0].back() + hidden + noise());
    values[2].push_back(values[3].back() + hidden + other + noise());
    values[4].push_back(0.5 * values[1].back() + other + noise());
  }
  std::vector<AnyColumn> columns;
  for (const std::vector<double>& column : values) {
    std::vector<int> signs;
    signs.reserve(column.size());
    for (const double value : column) signs.push_back(value > 0 ? 1 : 0);
    columns.push_back(binned ? AnyColumn(DiscreteColumn{signs}) : ContinuousColumn{column});
  }
  return Dataset::from_columns(columns);
}

double sum_over_districts(HeadScore& score, const Admg& graph) {
  Visited district(graph.variables());
  double sum = 0;
  for (int variable = 0; variable < graph.variables(); ++variable) {
    district.reach(variable, graph.siblings);
    sum += score.score(graph, district.members()) / static_cast<double>(district.members().size());
  }
  return sum;
}

}  // namespace

TEST(the_rules_turn_an_oracles_answers_into_the_dags_pag) {
  constexpr int kObserved = 5;
  Random random(0);
  for (int trial = 0; trial < 200; ++trial) {
    const Parents dag = random_dag(kObserved + 2, 0.35, random);
    MarkedGraph graph{Parents(kObserved)};
    for (int a = 0; a < kObserved; ++a) {
      for (int b = 0; b < a; ++b) {
        if (!separator(dag, kObserved, a, b)) graph.set_edge(a, Mark::kCircle, Mark::kCircle, b);
      }
    }
    const auto in_separator = [&](int variable, int a, int b) {
      return (separator(dag, kObserved, a, b).value() & bit(variable)) != 0;
    };
    Orientation(graph, in_separator).run();
    CHECK(graph == Pag::of_dag(dag, kObserved).graph());
  }
}

TEST(a_mixed_graph_scores_as_a_dag_with_its_independences) {
  const Dataset data = confounded_rows(true);
  const auto local = score_for(data, Options());
  HeadScore heads(*local);
  Random random(1);
  int compared = 0;
  for (int trial = 0; trial < 300; ++trial) {
    const Parents dag = random_dag(5, 0.5, random);
    Admg graph(dag);
    for (int child = 0; child < 5; ++child) {
      for (const int parent : dag[child]) {
        if (random.chance(0.4)) graph.set_link(parent, child, kBidirected);
      }
    }
    if (graph.parents == Admg(dag).parents) continue;
    if (!(Pag(mag_of(graph)).graph() == Pag::of_dag(dag, 5).graph())) continue;
    CHECK_NEAR(sum_over_districts(heads, graph), score(data, dag), 1e-6);
    ++compared;
  }
  CHECK(compared > 30);
}

TEST(conditional_fitting_reaches_the_likelihood_of_an_equivalent_dag) {
  const Dataset data = confounded_rows(false);
  const Correlations correlations = Correlations(data, indices(5)).among(indices(5));
  // The variance of variable 2 given all before it, which equivalent graphs agree on.
  const auto variance_given = [&](const Admg& graph) {
    Ricf ricf(correlations, graph);
    Stepwise stepwise(data.sample_size(), 0);
    for (int step = 0; step < 150; ++step) {
      const int variable = step % 3;
      std::vector<EdgeTerm> terms;
      for (const int parent : graph.parents[variable]) terms.push_back({parent, false});
      for (const int sibling : graph.siblings[variable]) terms.push_back({sibling, true});
      ricf.take_out(variable);
      double* const moments = stepwise.reset(terms.size());
      ricf.moments(terms, moments, stepwise.stride());
      stepwise.select(std::vector<double>(terms.size()), bit(terms.size()) - 1, ~Word{0});
      std::vector<double> coefficients(terms.size());
      for (std::size_t term = 0; term < terms.size(); ++term)
        coefficients[term] = stepwise.coefficient(term);
      CHECK(ricf.put_back(terms, coefficients, stepwise.variance()));
    }
    return stepwise.variance();
  };
  const Admg dag({{4}, {4}, {0, 1}, {}, {}});
  Admg mixed({{4}, {4}, {}, {}, {}});
  mixed.set_link(0, 2, kBidirected);
  mixed.set_link(1, 2, kBidirected);
  mixed.set_link(4, 2, kForward);
  CHECK_NEAR(variance_given(mixed), variance_given(Admg({{4}, {4}, {0, 1, 4}, {}, {}})), 1e-9);
  CHECK(variance_given(dag) > variance_given(mixed) + 0.01);
}

TEST(a_pag_is_learned_on_several_threads_and_can_be_cancelled) {
  Options options;
  options.threads = 2;
  options.chains = 2;
  options.effort = 0.3;
  for (const bool binned : {false, true}) {
    const Pag pag = learn_pag(confounded_rows(binned), options);
    CHECK(pag.graph().adjacent(0, 1) && pag.graph().adjacent(2, 3) && !pag.graph().adjacent(0, 3));
  }
  options.progress = [](const Progress& /*progress*/) { return false; };
  CHECK(testing::refuses<Cancelled>("", [&] { return learn_pag(confounded_rows(true), options); }));
  options.treewidth = 2;
  CHECK(testing::refuses("treewidth", [&] { return learn_pag(confounded_rows(true), options); }));
}
