// What every method is given.
#pragma once

#include <algorithm>
#include <cstdint>
#include <memory>
#include <utility>
#include <vector>

#include "bnfastcore/graph/constraints.hpp"
#include "bnfastcore/graph/parent_set.hpp"
#include "bnfastcore/graph/set_map.hpp"
#include "bnfastcore/score/scored_set.hpp"
#include "bnfastcore/score/scorer.hpp"
#include "bnfastcore/support/random.hpp"

namespace bnfastcore::detail {

struct Problem {
  explicit Problem(int variables) : constraints(variables) {}

  Constraints constraints;
  /// Scores come either from data, through these, or from `given`.
  Scorers* scorers = nullptr;
  /// Parent sets scored beforehand. They obey the constraints and hold each base set.
  const Caches* given = nullptr;
  bool given_complete = false;
  /// Their scores by set, for all threads to share.
  std::shared_ptr<const std::vector<SetMap<double>>> given_scores;
  /// Each variable's base set with its score: the graph with only the required arcs.
  std::vector<ScoredSet> base;

  int threads = 1;
  std::uint64_t seed = 0;
  double memory = 0;  ///< Bytes for caches and memos.

  void give(const Caches& caches, bool complete) {
    given = &caches;
    given_complete = complete;
    std::vector<SetMap<double>> scores(caches.size());
    for (std::size_t child = 0; child < caches.size(); ++child) {
      for (const ScoredSet& set : caches[child]) scores[child].insert(set.parents, set.score);
    }
    given_scores = std::make_shared<decltype(scores)>(std::move(scores));
  }

  int variables() const { return constraints.variables(); }
  Scorer& scorer(int worker) const { return (*scorers)[worker]; }

  /// The stream of random numbers for one purpose, and one of its instances.
  enum class Use : std::uint8_t { kOrderings, kGrowth, kSchedule, kKTrees, kBounded, kImputation };
  Random random(Use use, std::uint64_t instance = 0) const {
    return Random(seed, instance << 8 | static_cast<std::uint64_t>(use));
  }

  /// `Scorer::extensions`, less those that the constraints bar.
  std::vector<Extension>& extensions(int worker, int child, const ScoredSet& set, double floor,
                                     Among among = Among::kAll) const {
    std::vector<Extension>& found =
        scorer(worker).extensions(child, set.parents, set.score, floor, among);
    const auto barred = [&](const Extension& by) { return !constraints.allows(by.parent, child); };
    found.erase(std::remove_if(found.begin(), found.end(), barred), found.end());
    return found;
  }
};

}  // namespace bnfastcore::detail
