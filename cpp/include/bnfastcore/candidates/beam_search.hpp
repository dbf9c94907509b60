// Finds parents that pay only together, as in a noisy AND of rare conditions.
//
// Alone, each says too little to be told from chance, so greedy growth never takes the first. But
// each further one gains more than the last did, whereas parents that chance offers gain less and
// less. So a beam starts from the best few losing extensions, and keeps those whose gains rise.
#pragma once

#include <algorithm>
#include <cstddef>
#include <utility>
#include <vector>

#include "bnfastcore/candidates/batch.hpp"
#include "bnfastcore/candidates/problem.hpp"
#include "bnfastcore/graph/separation.hpp"
#include "bnfastcore/support/parallel.hpp"
#include "bnfastcore/support/ranges.hpp"
#include "bnfastcore/support/sorting.hpp"

namespace bnfastcore::detail {

class BeamSearch {
 public:
  /// About so many: most beams die at the second step.
  static constexpr double kPassesPerVariable = 20;

  /// Searches above the graph's families, among each variable's non-descendants. It passes over
  /// those that have found two parents, since beams above them are dear and seldom gain.
  BeamSearch(const Problem& problem, const ScoredGraph& graph)
      : problem_(problem), graph_(graph), children_(children_of(parents_of(graph))) {}

  /// For each variable, the sets found that beat its own.
  std::vector<std::vector<ParentSet>> parent_sets(const Budget& budget) const {
    std::vector<std::vector<ParentSet>> sets(graph_.size());
    share_out(budget, sets.size(), problem_.threads, [&](int child, int worker) -> Work {
      if (!problem_.can_grow(child) || !problem_.score->known_sets(child).empty()) return 0;
      if (graph_[child].parents.size() > problem_.base[child].parents.size() + 1) return 0;
      Visit visit{child, descendants_of(child), problem_.worker(worker), graph_.size()};
      std::vector<Step> beam{{graph_[child], -kInfinity}};
      while (!beam.empty() && !budget.interrupted() &&
             beam.front().set.parents.size() < problem_.constraints.max_parents) {
        beam = extended(beam, visit);
        for (const Step& step : beam) {
          if (step.set.score > graph_[child].score) sets[child].push_back(step.set.parents);
        }
      }
      return visit.work;
    });
    return sets;
  }

 private:
  /// A wider beam finds weaker first parents, at a pass for each.
  static constexpr std::size_t kWidth = 12;
  /// In the score's unit. An extension that loses more is not worth reporting.
  static constexpr double kDeepestLoss = 40;

  struct Step {
    ScoredSet set;
    double gain;  ///< From the parent added last.
  };
  struct Visit {
    int child;
    std::vector<char> descendants;
    Worker& worker;
    Work work;
  };

  std::vector<char> descendants_of(int variable) const {
    std::vector<char> found(graph_.size());
    for (std::vector<int> waiting{variable}; !waiting.empty();) {
      const int parent = waiting.back();
      waiting.pop_back();
      for (const int child : children_[parent]) {
        if (std::exchange(found[child], 1) == 0) waiting.push_back(child);
      }
    }
    return found;
  }

  /// The best sets of one more parent, by a pass's estimate, each with the step that it extends.
  std::vector<std::pair<ScoredSet, const Step*>> proposals(const std::vector<Step>& beam,
                                                           Visit& visit) const {
    std::vector<Pass> passes;
    passes.reserve(beam.size());
    for (const auto& [set, gain] : beam)
      passes.push_back({{visit.child, set.parents}, set.score, -kDeepestLoss * unit()});
    std::vector<Extensions> answers(passes.size());
    problem_.score->extend(passes, answers.data(), visit.worker);

    std::vector<std::pair<ScoredSet, const Step*>> proposed;
    for (std::size_t number = 0; number < beam.size(); ++number) {
      std::vector<Extension>& found = answers[number].found;
      visit.work += answers[number].work + 10 * found.size();
      drop_barred(problem_.constraints, visit.child, found);
      const auto descends = [&](const Extension& by) { return visit.descendants[by.parent] != 0; };
      remove_where(found, descends);
      keep_best(found, kWidth);
      const ScoredSet& set = beam[number].set;
      for (const Extension& by : found)
        proposed.push_back({{set.score + by.gain, set.parents.with(by.parent)}, &beam[number]});
    }
    sort_stably(proposed,
                [](const auto& a, const auto& b) { return ranks_before(a.first, b.first); });
    proposed.resize(std::min(proposed.size(), kWidth));
    return proposed;
  }

  std::vector<Step> extended(const std::vector<Step>& beam, Visit& visit) const {
    std::vector<Step> next;
    for (const auto& [estimate, from] : proposals(beam, visit)) {
      const ParentSet& parents = estimate.parents;
      const auto same = [&](const Step& step) { return step.set.parents == parents; };
      if (any_of(next, same)) continue;
      const FamilyScore scored = problem_.score->score_one({visit.child, parents}, visit.worker);
      visit.work += scored.work;
      const double gain = scored.score - from->set.score;
      if (gain > std::min(from->gain, 0.0)) next.push_back({{scored.score, parents}, gain});
    }
    return next;
  }

  double unit() const { return problem_.score->unit(); }

  const Problem& problem_;
  const ScoredGraph& graph_;
  Adjacency children_;
};

}  // namespace bnfastcore::detail
