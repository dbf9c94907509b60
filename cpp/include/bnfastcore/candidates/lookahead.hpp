// Finds parents that say nothing one at a time, as in XOR, which greedy growth never reaches.
//
// A pass over the extensions of X's parents {Y} tests every triple {X, Y, Z}. Such a dependence is
// symmetric, so any one member serves as the child. Of three variables two always have numbers of
// equal parity, so the pairs {X, Y} of equal parity suffice: a quarter of all ordered pairs.
// Passes from larger sets find parities of more variables in the same way.
#pragma once

#include <algorithm>
#include <cstddef>
#include <vector>

#include "bnfastcore/candidates/problem.hpp"
#include "bnfastcore/graph/set_map.hpp"
#include "bnfastcore/support/parallel.hpp"

namespace bnfastcore::detail {

class Lookahead {
 public:
  explicit Lookahead(const Problem& problem) : problem_(problem), found_(problem.variables()) {}

  /// The passes needed to test every group of `size` variables.
  static double passes(int variables, int size) {
    double subsets = 1;
    for (int member = 0; member + 1 < size; ++member) {
      subsets *= std::max(0.0, variables - member + 0.0) / (member + 1);
    }
    return size == 3 ? subsets / 2 : subsets;
  }

  /// Tests every group of `size` variables.
  void run(int size, const Budget& budget) {
    share_out(budget, found_.size(), problem_.threads, [&](int child, int worker) {
      // A score that lists its sets has none left to discover.
      const bool worth_testing =
          problem_.can_grow(child) && problem_.score->known_sets(child).empty();
      Visit visit{child, problem_.worker(worker), budget};
      if (worth_testing) {
        visit.empty = score(visit, {});
        descend(visit, {}, child + 1, size);
        test(visit);
      }
      return visit.work;
    });
  }

  /// For each variable, the rest of each group that it was found in.
  std::vector<std::vector<ParentSet>> parent_sets() const {
    std::vector<std::vector<ParentSet>> sets(found_.size());
    for (const Cache& groups : found_) {
      for (const ScoredSet& group : groups) {
        for (const int member : group.parents) {
          sets[member].push_back(
              problem_.base[member].parents.with_all(group.parents.without(member)));
        }
      }
    }
    return sets;
  }

 private:
  /// Groups kept for each child, those that gain the most over their parts.
  static constexpr std::size_t kGroupsKept = 4;

  struct Visit {
    int child;
    Worker& worker;
    const Budget& budget;
    double empty = 0;  ///< The child's score without parents.
    std::vector<Pass> waiting{};
    SetMap<double> singles{};  ///< The scores with one parent, which most triples need.
    Work work = 0;
  };

  double score(Visit& visit, const ParentSet& parents) const {
    if (const double* const known = visit.singles.find(parents)) return *known;
    const FamilyScore scored = problem_.score->score_one({visit.child, parents}, visit.worker);
    visit.work += scored.work;
    if (parents.size() == 1) visit.singles.insert(parents, scored.score);
    return scored.score;
  }

  void descend(Visit& visit, const ParentSet& parents, int next, int size) {
    if (visit.budget.interrupted() || !problem_.score->admissible({visit.child, parents})) return;
    if (static_cast<int>(parents.size()) + 2 < size) {
      for (int parent = next; parent < problem_.variables(); ++parent) {
        if (size == 3 && (parent - visit.child) % 2 != 0) continue;
        descend(visit, parents.with(parent), parent + 1, size);
      }
      return;
    }
    const double own = score(visit, parents);
    if (own >= visit.empty || own == -kInfinity) return;  // greedy growth finds it, or it is barred
    visit.waiting.push_back({{visit.child, parents}, own, visit.empty - own});
    if (visit.waiting.size() >= problem_.score->batch_size()) test(visit);
  }

  /// Makes the waiting passes.
  void test(Visit& visit) {
    std::vector<Extensions> answers(visit.waiting.size());
    problem_.score->extend(visit.waiting, answers.data(), visit.worker);
    for (std::size_t number = 0; number < answers.size(); ++number) {
      const Pass& pass = visit.waiting[number];
      visit.work += answers[number].work;
      keep_best(answers[number].found, kGroupsKept);
      for (const Extension& by : answers[number].found) {
        const ParentSet group = pass.family.parents.with(by.parent);
        double parts = std::max(visit.empty, score(visit, ParentSet().with(by.parent)));
        for (const int member : group) parts = std::max(parts, score(visit, group.without(member)));
        const double synergy = pass.score + by.gain - parts;
        if (synergy <= 0) continue;
        Cache& groups = found_[visit.child];
        groups.push_back({synergy, group.with(visit.child)});
        std::sort(groups.begin(), groups.end(), ranks_before);
        groups.resize(std::min(groups.size(), kGroupsKept));
      }
    }
    visit.waiting.clear();
  }

  const Problem& problem_;
  Caches found_;
};

}  // namespace bnfastcore::detail
