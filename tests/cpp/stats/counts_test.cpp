// Every kernel against naive counts and scores.
#include <algorithm>
#include <memory>
#include <vector>

#include "bnfastcore/candidates/first_pass.hpp"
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
  ProgressMonitor monitor;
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

/// A batch of passes must give each extension's gain, or leave it out because it cannot pay.
void check_extensions(const Dataset& data, const std::string& score,
                      const std::vector<Family>& families) {
  std::vector<Pass> passes;
  std::vector<std::vector<double>> gains;
  for (const auto& [child, parents] : families) {
    passes.push_back({{child, parents}, naive_score(data, score, child, parents), -kInfinity});
    gains.emplace_back(data.variables(), -kInfinity);
    for (int added = 0; added < data.variables(); ++added) {
      if (added == child || parents.contains(added)) continue;
      gains.back()[added] =
          naive_score(data, score, child, parents.with(added)) - passes.back().score;
    }
  }
  for (const Kernel& kernel : available_kernels()) {
    const Prepared prepared(data, score, kernel);
    Worker& worker = prepared.problem.worker(0);
    std::vector<Extensions> answers(passes.size());
    prepared.score.extend(passes, answers.data(), worker);
    for (const int number : indices(passes.size())) {
      const auto& [family, own, floor, to_beat, among, once] = passes[number];
      const Shape shape = prepared.score.shape_of(family.child, family.parents);
      const double tolerance = metric_named(score, data)->screen(shape, own).tolerance;
      CHECK_NEAR(prepared.score.score_one(family, worker).score, own, 1e-7 - 1e-11 * own);
      std::vector<double> unlisted = gains[number];
      for (const Extension& by : answers[number].found) {
        CHECK_NEAR(by.gain, gains[number][by.parent], tolerance);
        unlisted[by.parent] = -kInfinity;
      }
      CHECK(*std::max_element(unlisted.begin(), unlisted.end()) <= 1e-7);
    }
  }
}

/// Several tiles long. With row counts, its last tiles mix plain rows and heavy ones.
Dataset long_table(Random& random, bool weighted) {
  const Dataset data =
      random_table(random, weighted ? 36'000 : 33'001, {2, 3, 2, 5, 2, 20}, weighted);
  Columns columns = DatasetAccess::columns(data);
  // Noise keeps equal rows from being merged.
  columns.push_back(std::make_shared<Column>(
      data.rows(), 5000, [&](std::size_t /*row*/) { return random.below(5000); }));
  return DatasetAccess::make(columns, DatasetAccess::counts(data));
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
      check_extensions(
          data, random.pick(scores),
          {{child, random_parents(random, child, variables, most_states > 5 ? 1 : 4)}});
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
    check_extensions(discrete_table(columns), "bic", {{0, {}}});
  }
}

TEST(kernels_fill_more_than_one_block) {
  Random random(5);
  check_extensions(random_table(random, 130, random_states(random, 600, 2, 3)), "bic",
                   {{599, set_of(0b100)}});
}

TEST(tiles_give_the_counts_and_gains_of_whole_passes) {
  Random random(8);
  const Dataset plain = long_table(random, false);
  const Dataset weighted = long_table(random, true);
  CHECK(CountIndex(plain).tiled(1) && CountIndex(weighted).tiled(1));
  check_extensions(plain, "bic", {{0, {}}, {3, set_of(0b101)}});
  check_extensions(weighted, "bdeu", {{2, set_of(0b10)}});
}

TEST(a_tiled_pass_is_exact_near_the_gain_to_beat_whatever_its_batch) {
  Random random(9);
  const Dataset data = long_table(random, false);
  const Prepared prepared(data, "bic");
  Worker& worker = prepared.problem.worker(0);
  const auto score = [&](const Family& family) {
    return prepared.score.score_one(family, worker).score;
  };
  std::vector<Pass> passes;
  std::vector<int> added;
  while (passes.size() < PassRunner::kPassesTogether + 3) {
    const std::vector<int> order = random_order(6, random);
    const Family family{order[0], ParentSet().with(order[1])};
    const double gain = score({order[0], family.parents.with(order[2])}) - score(family);
    passes.push_back({family, score(family), -kInfinity, gain + 0.01});
    added.push_back(order[2]);
  }
  std::vector<Extensions> answers(passes.size());
  prepared.score.extend(passes, answers.data(), worker);
  int checked = 0;
  for (const int number : indices(passes.size())) {
    Extensions alone;
    prepared.score.extend({&passes[number], 1}, &alone, worker);
    CHECK(alone.work == answers[number].work && alone.found.size() == answers[number].found.size());
    for (const Extension& by : answers[number].found) {
      if (by.parent != added[number]) continue;
      const double gain = passes[number].to_beat - 0.01;
      CHECK(by.exact);
      CHECK_NEAR(by.gain, gain, 1e-7);
      ++checked;
    }
  }
  CHECK(checked > 10);
}

TEST(a_shortlist_gives_the_gains_of_a_full_pass) {
  Random random(6);
  const Dataset data = random_table(random, 300, random_states(random, 40, 2, 4));
  const Prepared prepared(data, "bic");
  const ParentSet parents = set_of(0b10);
  const double own = naive_score(data, "bic", 0, parents);
  const auto shortlist = prepared.score.shortlist({3, 17, 39});
  const Pass pass{{0, parents}, own, -kInfinity, kInfinity, shortlist.get()};
  Extensions extensions;
  prepared.score.extend({&pass, 1}, &extensions, prepared.problem.worker(0));
  CHECK(extensions.found.size() == 3);
  for (const Extension& by : extensions.found) {
    CHECK_NEAR(own + by.gain, naive_score(data, "bic", 0, parents.with(by.parent)), 0.007);
  }
}

TEST(pairs_counted_once_give_each_variable_its_best_single_parents) {
  Random random(7);
  const Dataset data = random_table(random, 400, random_states(random, 24, 1, 40));
  for (const std::string name : {"aic", "bdeu"}) {
    Prepared prepared(data, name);
    prepared.problem.constraints.forbidden[5] = {0, 1, 2, 3, 4};
    FirstPass first(prepared.problem, indices(24), 2, 0, 0, prepared.budget);
    for (const int child : indices(24)) {
      std::vector<Extension> wanted;
      for (const int parent : indices(24)) {
        const double gain = naive_score(data, name, child, set_of(bit(parent))) -
                            prepared.problem.base[child].score;
        if (gain > 1e-9 && prepared.problem.constraints.allows(parent, child)) {
          wanted.push_back({gain, static_cast<Variable>(parent)});
        }
      }
      keep_best(wanted, 2);
      const std::vector<Extension> found = first.take(child);
      CHECK(found.size() == wanted.size());
      for (const int rank : indices(found.size()))
        CHECK_NEAR(found[rank].gain, wanted[rank].gain, 0.15);
    }
  }
}

TEST(log_gamma_equals_the_standard_one) {
  for (int step = 0; step < 90; ++step) {
    const double x = 1e-12 * std::pow(1.7, step);
    CHECK_NEAR(log_gamma(x), std::lgamma(x), 1e-12 + 1e-14 * std::abs(std::lgamma(x)));
  }
}
