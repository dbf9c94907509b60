// Every method runs on a score that it has never seen: positive, of any scale, and without data.
#include <algorithm>
#include <string>
#include <vector>

#include "bnfastcore/learn/search.hpp"
#include "check.hpp"
#include "tables.hpp"

using namespace testing;

namespace {

/// Each parent set has a worth of its own, drawn by a hash; large sets pay for their size.
class HashedScore final : public LocalScore {
 public:
  HashedScore(int variables, double scale) : LocalScore(variables), scale_(scale) {}

  double of(int child, const ParentSet& parents) const {
    const auto size = static_cast<double>(parents.size());
    return scale_ * (500 + 30 * size * Random(child, parents.hash()).unit() - 4 * size * size);
  }
  void score(Span<Family> batch, FamilyScore* out, Worker& /*worker*/) const override {
    for (const auto& [child, parents] : batch) *out++ = {of(child, parents)};
  }
  double unit() const override { return scale_; }

 private:
  double scale_;
};

/// The best graph of every ordering, each variable taking its best set of all before it.
double best_by_enumeration(const HashedScore& score) {
  std::vector<int> order = indices(score.variables());
  double best = 0;
  do {
    double total = 0;
    Word before = 0;
    for (const int child : order) {
      double own = score.of(child, {});
      for (Word set = before; set != 0; set = (set - 1) & before)
        own = std::max(own, score.of(child, set_of(set)));
      total += own;
      before |= bit(child);
    }
    best = std::max(best, total);
  } while (std::next_permutation(order.begin(), order.end()));
  return best;
}

Result run(const HashedScore& score, const Options& options) {
  ProgressMonitor monitor;
  Problem problem = constrained_problem(options, score.variables(), {});
  set_score(problem, score);
  return search(problem, options, {Budget(monitor), options.effort});
}

}  // namespace

TEST(every_method_runs_on_a_new_score_and_exact_equals_enumeration) {
  for (const double scale : {1e-12, 1e9}) {
    const HashedScore score(6, scale);
    const double optimum = best_by_enumeration(score);
    const double empty = 6 * score.of(0, {});
    for (const Method& method : kMethods) {
      for (const bool bounded : {false, true}) {
        if (method.treewidth == (bounded ? Treewidth::kRefused : Treewidth::kNeeded)) continue;
        Options options;
        options.method = method.name;
        options.effort = 0.2;
        if (bounded) options.treewidth = 2;
        const Result result = run(score, options);
        double recount = 0;
        for (const int child : indices(6)) {
          ParentSet parents;
          for (const int parent : result.parents[child]) parents.insert(parent);
          recount += score.of(child, parents);
        }
        CHECK_NEAR(result.score, recount, 1e-9 * scale);
        CHECK(result.score - empty > (bounded ? 0.6 : 0.9) * (optimum - empty));
        if (method.name != "exact") continue;
        CHECK(result.report.optimal);
        CHECK_NEAR(result.score, optimum, 1e-9 * scale);
      }
    }
  }
}
