// Annealing under a limit on parents that rises in stages.
//
// Where large families are cheap, a variable that is out of place makes up for it with many
// parents, and passes over such families use the work up. With two parents each, only a good
// ordering scores well, and passes are quick. Later stages start too cool to lose that ordering.
#pragma once

#include <algorithm>
#include <array>
#include <cstddef>

#include "bnfastcore/learn/run.hpp"
#include "bnfastcore/search/ordering/anneal.hpp"

namespace bnfastcore::detail {

struct Stage {
  std::size_t most_parents;
  double work;         ///< As a multiple of the default.
  double heat;         ///< As a share of the usual temperature.
  bool beams = false;  ///< Whether it begins with a beam search.
};

/// The fourth is an ordinary search, for graphs so dense that the earlier ones mislead. Beams come
/// last, since they are cheap only where no single parent gains.
inline constexpr std::array<Stage, 5> kStages{{{2, 0.8, 1},
                                               {3, 0.2, 0.1},
                                               {kMaxParents, 0.25, 0.03},
                                               {kMaxParents, 0.75, 1},
                                               {kMaxParents, 0.15, 0.01, true}}};
inline constexpr std::size_t kEarlyStages = 3;

inline Ending anneal_in_stages(const Run& run) {
  // Of a long time limit, an early stage takes at most this multiple of its work.
  constexpr double kMostStretch = 8;
  // The most that beams may take, of the default work or of the time left. Otherwise there are
  // none.
  constexpr double kBeamShare = 0.7;
  const Budget& whole = run.limit.whole;
  const double work = default_work(run.problem);
  Problem limited = run.problem;
  OrderingAnnealer annealer(limited);
  if (!annealer.start(whole, run.best)) return Ending::kFirstPassCut;
  if (annealer.caches().growing() == 0) return Ending::kFinished;
  for (std::size_t number = 0; number < kStages.size() && !whole.exhausted(); ++number) {
    const Stage& stage = kStages[number];
    double left = 0;
    for (std::size_t later = number; later < kStages.size(); ++later) left += kStages[later].work;
    limited.constraints.max_parents =
        std::min(stage.most_parents, run.problem.constraints.max_parents);
    if (stage.beams)
      annealer.caches().search_beams(run.best.graph(), run.limit.for_work(work).share(kBeamShare));
    Budget budget =
        whole.timed() ? whole.share(stage.work / left) : run.limit.for_work(stage.work * work);
    if (whole.timed() && number < kEarlyStages)
      budget = budget.capped(kMostStretch * stage.work * work);
    annealer.resume(run.best.graph(), stage.heat, budget);
    annealer.run(budget, run.best);
  }
  return Ending::kBudgetSpent;
}

}  // namespace bnfastcore::detail
