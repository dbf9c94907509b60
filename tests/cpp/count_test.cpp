// Every kernel against naive counts and scores.
#include <algorithm>
#include <vector>

#include "bnfastcore/score/scorer.hpp"
#include "check.hpp"
#include "tables.hpp"

using namespace testing;

namespace {

/// Around the ends of words, vectors, the kernels' steps and their counters' flushes.
const std::vector<std::size_t> kRowCounts{1,   2,   15,  16,  17,  63,   64,   65,   254,  255,
                                          256, 257, 511, 512, 513, 1023, 1025, 4079, 4081, 4097};

std::vector<std::uint32_t> sorted_without_zeros(std::vector<std::uint32_t> counts) {
  counts.erase(std::remove(counts.begin(), counts.end(), 0), counts.end());
  std::sort(counts.begin(), counts.end());
  return counts;
}

ParentSet random_parents(Random& random, int child, int variables, int most) {
  ParentSet parents;
  for (int tries = random.below(most + 1); tries > 0; --tries)
    parents.insert(random.below(variables));
  return parents.without(child);
}

void check_counts(const Dataset& data, Random& random, int most_parents) {
  Monitor monitor;
  for (int trial = 0; trial < 3; ++trial) {
    const int child = random.below(data.variables());
    const ParentSet parents = random_parents(random, child, data.variables(), most_parents);
    FamilyCounts wanted;
    for (const auto& [configuration, cells] : naive_counts(data, child, parents)) {
      wanted.configurations.push_back(0);
      for (const auto& [state, count] : cells) {
        wanted.cells.push_back(count);
        wanted.configurations.back() += count;
      }
    }
    for (const Kernel& kernel : available_kernels()) {
      CountIndex index(data, kernel);
      index.build(2, Budget(monitor));
      Counter counter(index);
      const FamilyCounts& found = counter.count(child, parents);
      CHECK(sorted_without_zeros(found.cells) == sorted_without_zeros(wanted.cells));
      CHECK(sorted_without_zeros(found.configurations) ==
            sorted_without_zeros(wanted.configurations));
    }
  }
}

/// A pass must give each extension's gain, or leave it out because it cannot pay.
void check_extensions(const Dataset& data, const std::string& score, int child,
                      const ParentSet& parents) {
  const double own = naive_score(data, score, child, parents);
  std::vector<double> gains(data.variables(), -kInfinity);
  for (int added = 0; added < data.variables(); ++added) {
    if (added == child || parents.contains(added)) continue;
    gains[added] = naive_score(data, score, child, parents.with(added)) - own;
  }
  Monitor monitor;
  for (const Kernel& kernel : available_kernels()) {
    Scorers scorers(data, metric_named(score, data), 1, Budget(monitor), kernel);
    CHECK_NEAR(scorers[0].score(child, parents), own, 1e-7 - 1e-11 * own);
    std::vector<double> unlisted = gains;
    for (const Extension& by : scorers[0].extensions(child, parents, own, -kInfinity)) {
      CHECK_NEAR(by.gain, gains[by.parent], scorers.metric().tolerance());
      unlisted[by.parent] = -kInfinity;
    }
    CHECK(*std::max_element(unlisted.begin(), unlisted.end()) <= 1e-7);
  }
}

}  // namespace

TEST(kernels_count_families_like_a_naive_count) {
  Random random(1);
  for (const std::size_t rows : kRowCounts) {
    check_counts(random_table(random, rows, random_states(random, 12, 1, 4)), random, 4);
    check_counts(random_table(random, rows, random_states(random, 5, 2, 40), true), random, 3);
  }
}

TEST(kernels_count_families_whose_dense_table_could_not_be_stored) {
  Random random(2);
  check_counts(random_table(random, 700, random_states(random, 14, 200, 5000)), random, 13);
  check_counts(random_table(random, 700, random_states(random, 60, 2, 3), true), random, 23);
}

TEST(kernels_score_extensions_like_a_naive_count) {
  Random random(3);
  const std::vector<std::string> scores{"bic", "bdeu", "aic"};
  for (const std::size_t rows : kRowCounts) {
    for (const int most_states : {2, 5, 34}) {
      const int variables = rows > 1000 ? 18 : 2 + random.below(70);
      const Dataset data = random_table(
          random, rows, random_states(random, variables, 1, most_states), random.chance(0.3));
      const int child = random.below(variables);
      check_extensions(data, random.pick(scores), child,
                       random_parents(random, child, variables, most_states > 5 ? 1 : 4));
    }
  }
}

TEST(kernels_do_not_overflow_on_a_state_that_nearly_every_row_has) {
  Random random(4);
  for (const std::size_t rows : {4096, 8200, 70000}) {
    // Two columns of noise keep equal rows from being merged.
    std::vector<std::vector<int>> columns(5, std::vector<int>(rows));
    for (std::size_t row = 0; row < rows; ++row) {
      columns[0][row] = static_cast<int>(row % 2);
      columns[1][row] = row == 7 ? 1 : 0;
      columns[2][row] = row < 40 ? static_cast<int>(row % 2) : 0;
      columns[3][row] = random.below(1000);
      columns[4][row] = random.below(1000);
    }
    check_extensions(Dataset(columns), "bic", 0, {});
  }
}

TEST(kernels_fill_more_than_one_block) {
  Random random(5);
  check_extensions(random_table(random, 130, random_states(random, 600, 2, 3)), "bic", 599,
                   set_of(0b100));
}

TEST(a_shortlist_gives_the_gains_of_a_full_pass) {
  Random random(6);
  const Dataset data = random_table(random, 300, random_states(random, 40, 2, 4));
  Prepared prepared(data, "bic");
  Scorer& scorer = prepared.scorers[0];
  const ParentSet parents = set_of(0b10);
  const double own = scorer.score(0, parents);
  scorer.set_shortlist({3, 17, 39});
  const std::vector<Extension> found =
      scorer.extensions(0, parents, own, -kInfinity, Among::kShortlist);
  CHECK(found.size() == 3);
  for (const Extension& by : found) {
    CHECK_NEAR(own + by.gain, naive_score(data, "bic", 0, parents.with(by.parent)),
               scorer.metric().tolerance());
  }
}

TEST(bic_star_differs_from_bic_by_the_interaction_information) {
  Random random(7);
  const Dataset data = random_table(random, 500, {3, 2, 4});
  const Metric metric = metric_named("bic", data);
  const auto bic = [&](Word parents) { return naive_score(data, "bic", 2, set_of(parents)); };
  const auto entropy = [&](Word parents, double q) {
    return metric.information(bic(parents), 4, q);
  };
  const double interaction = entropy(0b01, 3) + entropy(0b10, 2) - entropy(0b11, 6) - entropy(0, 1);
  CHECK_NEAR(bic(0b11) - metric.guide(bic(0b01), 3, bic(0b10), 2, bic(0), 4), interaction, 1e-8);
}

TEST(log_gamma_equals_the_standard_one) {
  for (int step = 0; step < 90; ++step) {
    const double x = 1e-12 * std::pow(1.7, step);
    CHECK_NEAR(log_gamma(x), std::lgamma(x), 1e-12 + 1e-14 * std::abs(std::lgamma(x)));
  }
}
