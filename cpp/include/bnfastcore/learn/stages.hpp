// Annealing under a limit on parents that rises in stages.
//
// Where large families are cheap, a variable that is out of place makes up for it with many
// parents, and passes over such families use the work up. Under the lowest limit that most true
// families fit, only a good ordering scores well, and passes are quick. Each stage ends as soon as
// it converges, and leaves its work to those that follow.
#pragma once

#include <algorithm>
#include <cstddef>
#include <vector>

#include "bnfastcore/learn/run.hpp"
#include "bnfastcore/search/ordering/anneal.hpp"

namespace bnfastcore::detail {

class StagedAnnealing {
 public:
  explicit StagedAnnealing(const Run& run)
      : run_(run),
        limited_(run.problem),
        annealer_(limited_),
        first_round_(run.limit.first_round(run.problem)) {}

  Ending run() {
    const Budget budget = run_.limit.for_work(default_work(run_.problem));
    if (!annealer_.start(budget, run_.best)) return Ending::kFirstPassCut;
    if (annealer_.caches().growing() == 0) return Ending::kFinished;
    const Budget ordering = budget.share(kOrderingShare);
    bool converged = find_ordering(ordering.capped(kLongestOrdering * first_round_));
    const double ordered = run_.best.score();
    mend(kMendingHeat, budget.share(kMendingShare));
    // Where no family outgrew the limit, the graph is not dense enough to have misled.
    if (budget.timed() || run_.best.score() > ordered)
      converged = search_freely(budget.share(kFreeShare)) && converged;
    search_beams(budget.timed() ? budget : run_.limit.for_work(default_work(run_.problem)));
    return converged && !budget.timed() ? Ending::kConverged : Ending::kBudgetSpent;
  }

 private:
  /// Shares of what is left when each stage begins.
  static constexpr double kOrderingShare = 0.75;
  static constexpr double kMendingShare = 0.4;
  static constexpr double kFreeShare = 0.8;
  static constexpr double kLookaheadShare = 0.2;
  static constexpr double kBeamShare = 0.7;
  static constexpr double kLastShare = 0.05;
  /// In first rounds. Of a long time limit, the rest is better spent without a limit on parents.
  static constexpr double kLongestOrdering = 500;
  /// Shares of the usual temperature, too low to lose the ordering.
  static constexpr double kMendingHeat = 0.05;
  static constexpr double kLastHeat = 0.01;
  /// The limits under which an ordering is sought.
  static constexpr std::size_t kLowestLimit = 2;
  static constexpr std::size_t kHighestLimit = 3;
  /// A limit is too low if one more parent each would add this share to the families' gains.
  static constexpr double kBinding = 0.08;
  /// The later stages make smaller gains than this more cheaply.
  static constexpr double kOrderingRoughness = 0.003;
  /// Smaller gains than this share seldom change more than a few doubtful arcs.
  static constexpr double kRoughness = 0.0005;
  /// In nats a variable. Where strong arcs make that share large, weak ones still count.
  static constexpr double kMostIgnored = 0.05;
  /// Chains that cool to within this share of the best gain have all found its ordering.
  static constexpr double kAgreement = 0.001;
  /// Rounds that start hot, in first rounds. They must be longer to get back to the best network.
  static constexpr double kFirstOrderingRound = 1.5;
  static constexpr double kFirstFreeRound = 2;
  /// In the first of those. An ordering improves by crossover, so longer rounds only end later.
  static constexpr double kLongestOrderingRound = 8;

  void begin(std::size_t most_parents, double heat, const Budget& budget) {
    limited_.constraints.max_parents = std::min(most_parents, run_.problem.constraints.max_parents);
    annealer_.resume(run_.best.graph(), heat, budget);
  }

  /// Returns whether it ended before its budget did.
  bool find_ordering(const Budget& budget) {
    bool binds = true;
    double length = kFirstOrderingRound * first_round_;
    for (std::size_t limit = kLowestLimit; binds && limit <= kHighestLimit; ++limit, length *= 2) {
      begin(limit, 1, budget);
      binds = false;
      const auto ends_early = [&] {
        binds = limit < run_.problem.constraints.max_parents &&
                annealer_.gain_beyond_limit(budget) > kBinding;
        const double best = run_.best.score();
        const double gain = best - total_score(run_.problem.base);
        return binds || best - annealer_.cooled_score() < kAgreement * gain;
      };
      const Convergence rule{length, 1, kOrderingRoughness, kInfinity, kLongestOrderingRound};
      if (!annealer_.converge(budget, run_.best, rule, ends_early)) return false;
    }
    return true;
  }

  void mend(double heat, const Budget& budget) {
    begin(kMaxParents, heat, budget);
    annealer_.converge(budget, run_.best, {first_round_, 1, kRoughness, kMostIgnored});
  }

  /// An ordinary search, for graphs so dense that the earlier stages mislead. It takes what is
  /// left of a time limit.
  bool search_freely(const Budget& budget) {
    begin(kMaxParents, 1, budget);
    const Convergence rule{kFirstFreeRound * first_round_, 1, kRoughness};
    if (!budget.timed()) return annealer_.converge(budget, run_.best, rule);
    annealer_.run(budget, run_.best);
    return false;
  }

  /// Beams come last, since they are cheap only where no single parent gains. Without a time limit
  /// they have a budget of their own, so that a search which did not converge still has them.
  void search_beams(const Budget& budget) {
    // The members of a parity stand alone until it is found, and earlier stages may lack the room.
    if (isolated_variables() > kHighestLimit)
      annealer_.caches().look_ahead(budget.share(kLookaheadShare));
    annealer_.caches().search_beams(run_.best.graph(), budget.share(kBeamShare));
    mend(kLastHeat, budget.share(budget.timed() ? 1 : kLastShare));
    if (budget.timed()) annealer_.run(budget, run_.best);
  }

  std::size_t isolated_variables() const {
    const ScoredGraph& graph = run_.best.graph();
    std::vector<char> alone(graph.size(), 1);
    for (std::size_t child = 0; child < graph.size(); ++child) {
      for (const int parent : graph[child].parents) alone[child] = alone[parent] = 0;
    }
    return std::count(alone.begin(), alone.end(), 1);
  }

  const Run& run_;
  Problem limited_;
  OrderingAnnealer annealer_;
  double first_round_;
};

}  // namespace bnfastcore::detail
