// The annealed search for a network of bounded treewidth.
//
// The unbounded search runs first: it fills the caches that proposals come from, and its result
// may already be narrow enough. Otherwise it is *squeezed*: its bags may be overfull at first, at a
// price that rises until none is. Rounds of annealing then go on from the best network that fits.
// Where that is only k-MAX's, and parents pay together, they begin hot enough to undo its choices.
#pragma once

#include <algorithm>
#include <cmath>
#include <optional>
#include <vector>

#include "bnfastcore/graph/treewidth.hpp"
#include "bnfastcore/search/bounded/bounded_chain.hpp"
#include "bnfastcore/search/bounded/k_max.hpp"
#include "bnfastcore/search/exact/forest.hpp"
#include "bnfastcore/search/ordering/anneal.hpp"

namespace bnfastcore::detail {

/// `find(cancellation)`, or nothing if the run is cancelled first. A deadline does not end it.
template <class Find>
std::optional<std::vector<int>> unless_cancelled(const Budget& budget, const Find& find) {
  const Budget until_cancelled(budget.monitor());
  try {
    return find(Cancellation(until_cancelled));
  } catch (const Cancelled&) {
    return std::nullopt;
  }
}

/// Offers a graph to a bounded search's incumbent if it can be shown to fit. Returns whether it
/// can.
inline bool offer_if_narrow(const ScoredGraph& graph, int width, const Budget& budget,
                            Incumbent& best) {
  const auto order = unless_cancelled(budget, [&](const Cancellation& cancellation) {
    return order_within(parents_of(graph), width, cancellation);
  });
  if (order) best.offer(graph, *order);
  return order.has_value();
}

class BoundedAnnealer {
 public:
  /// The problem allows at most `width` parents. `best` holds a graph with its order.
  BoundedAnnealer(const Problem& problem, int width, Incumbent& best, ProgressMonitor& monitor)
      : warming_(with_half_the_memory(problem)),
        width_(width),
        best_(best),
        unbounded_(warming_),
        wide_(monitor, problem.noise(), false) {
    wide_.offer(best.graph());
  }

  /// Returns whether every single parent was scored.
  bool start(const Budget& budget) {
    const bool whole = unbounded_.start(budget, wide_);
    if (!warming_.constraints.any_required())
      offer_forest(unbounded_.caches().cached_sets(), best_);
    return whole;
  }

  /// Runs the unbounded search, and returns whether its result fits.
  bool warm(const Budget& budget) {
    unbounded_.run(budget, wide_);
    return fits(budget);
  }

  /// Runs the unbounded search until it converges, and returns whether it did.
  bool converge(const Budget& budget, const Convergence& rule) {
    return unbounded_.converge(budget, wide_, rule);
  }

  /// Whether the unbounded result fits, and so has been offered.
  bool fits(const Budget& budget) { return offer_if_narrow(wide_.graph(), width_, budget, best_); }

  void run(const Budget& budget) {
    if (budget.exhausted()) return;
    if (!warming_.constraints.any_required() && width_ <= kWidestKMax) {
      k_max(warming_, unbounded_.caches().cached_sets(), width_, budget.share(kKMaxShare), best_);
    }

    // Only the best chain's result is kept. So further chains are worth their work only under a
    // time limit, where each has a thread to itself.
    const int chains =
        budget.timed() ? warming_.chains : (warming_.chains + kUntimedChains - 1) / kUntimedChains;
    for (auto chain = static_cast<int>(chains_.size()); chain < chains; ++chain) {
      chains_.emplace_back(warming_, unbounded_.caches().candidates(), decomposed_best(),
                           warming_.random(Problem::Use::kBounded, chain),
                           warming_.memory / chains);
    }
    const bool squeezed = !budget.exhausted() && narrow_down(budget.share(kSqueezeShare));
    const bool melts = !squeezed && parents_pay_together();

    const double variables = warming_.variables();
    const double longest = kLongestRoundPerPair * variables * variables * chains;
    const Budget rounds = budget.share(1 - kPolishShare);
    while (!rounds.exhausted()) {
      const double left = rounds.work_left(warming_.threads);
      round(rounds.share(left < 1.5 * longest ? 1 : longest / left), melts);
    }
    if (!budget.exhausted()) polish(budget.share(1));
  }

 private:
  /// Beyond this, solving k-MAX's first clique exactly is no longer quick.
  static constexpr int kWidestKMax = 12;
  /// k-MAX gives a start where squeezing does not; it gains little from more.
  static constexpr double kKMaxShare = 0.02;
  /// An unbounded result that is too wide by more than this has no shape worth keeping.
  static constexpr int kWidestCutDown = 100;
  /// Up to this much too wide, it is squeezed whole. Beyond, the paths of its arcs are too long to
  /// edit quickly, so it first loses the arcs that do not fit in a little slack.
  static constexpr int kMostSlack = 20;
  static constexpr int kPartialSlack = 2;
  /// Squeezing loses some of what is left, so that must be this share of the way from the best
  /// network to the unbounded one.
  static constexpr double kLeastLead = 0.2;
  /// The share of the budget that goes to squeezing, and so not to the rounds after it.
  static constexpr double kSqueezeShare = 0.5;
  /// Its temperatures and its prices of excess, as shares of the median value of an arc. A low
  /// first price gives the tree time to narrow; the last must outweigh the best arcs.
  static constexpr double kSqueezeHot = 0.15;
  static constexpr double kSqueezeCold = 0.1;
  static constexpr double kFirstPrice = 0.05;
  static constexpr double kLastPrice = 3;
  /// Without a time limit, this search runs one chain for so many of the problem's.
  static constexpr int kUntimedChains = 4;

  /// Temperatures, as shares of the mean gain of a best single parent.
  static constexpr double kHot = 0.3;
  static constexpr double kCold = 0.01;
  /// A round with less work than this for each variable starts cooler, since it would not have the
  /// time to recover from a hot start.
  static constexpr double kWorkToRecover = 2e6;
  /// Where families gain so many times what best single parents do, a round first melts the
  /// strongest, at temperatures that are shares of their gain. That takes this share of the round
  /// over the size of a bag, since roomy bags leave more for the weak arcs to gain.
  static constexpr double kTogether = 1.3;
  static constexpr double kMeltingShare = 2.25;
  static constexpr double kMeltingHot = 0.4;
  static constexpr double kMeltingCold = 0.1;
  /// From this share of a round on, the temperature falls to a small share of kCold.
  static constexpr double kQuenchFrom = 0.9;
  static constexpr double kQuenchTo = 0.01;
  /// The share of what squeezing leaves that goes to polishing, and its temperatures, as shares of
  /// the lower quartile of the arcs' values.
  static constexpr double kPolishShare = 0.1;
  static constexpr double kPolishHot = 0.04;
  static constexpr double kPolishCold = 0.008;
  /// Past this work a round gains less from slower cooling than a fresh one does.
  static constexpr double kLongestRoundPerPair = 2e5;
  /// After each epoch all chains go on from the best; shorter epochs make that greedier.
  static constexpr double kFewestEpochs = 400;
  static constexpr double kLongestEpoch = 1e7;

  static Problem with_half_the_memory(Problem problem) {
    problem.memory /= 2;
    return problem;
  }

  Decomposed decomposed_best() const {
    return Decomposed::of(best_.graph(), best_.graph(), best_.elimination_order(), width_).value();
  }

  void offer(const Decomposed& state) {
    if (state.tree.excess() == 0 && best_.beaten_by(total_score(state.graph)))
      best_.offer(state.graph, state.tree.elimination_order());
  }

  /// Keeps what it can of the unbounded result. Returns whether enough was left to squeeze.
  bool narrow_down(const Budget& budget) {
    const ScoredGraph& wide = wide_.graph();
    const Scopes families = families_of(parents_of(wide));
    const std::vector<int> states(wide.size(), 2);
    auto order = unless_cancelled(budget, [&](const Cancellation& cancellation) {
      return GreedyElimination(families, states, Heuristic::kDegree, cancellation)
          .order(width_ + kWidestCutDown);
    });
    if (!order) return false;
    if (EliminationTree(families, *order).width() <= width_ + kMostSlack) {
      order = best_order(families, states, Prefer::kNarrow, *order);
    }
    const int too_wide = EliminationTree(families, *order).width() - width_;
    BoundedChain& chain = chains_.front();
    const int slack = too_wide > kMostSlack ? kPartialSlack : std::max(too_wide, 0) + 1;
    const double to_beat = best_.score() + kLeastLead * (wide_.score() - best_.score());
    const bool promising =
        chain.cut_down(wide, *order, width_, slack) && total_score(chain.state().graph) > to_beat;
    if (promising) {
      squeeze(Decomposed(chain.state()), budget);
      const Decomposed squeezed = chain.state();
      if (chain.cut_down(squeezed.graph, squeezed.tree.elimination_order(), width_, 0))
        offer(chain.state());
    }
    budget.spend(chain.take_work());
    return promising;
  }

  /// Anneals a state whose bags are overfull, while the price of that rises. The tree then finds a
  /// narrower shape before it gives up arcs, and gives up those that free the most room.
  void squeeze(const Decomposed& start, const Budget& budget) {
    const std::vector<ValuedArc> arcs = chains_.front().valued_arcs(start.graph);
    // An arc's value is infinite where the set without it has no score.
    const double typical = std::clamp(arcs.empty() ? 0 : arcs[arcs.size() / 2].value,
                                      warming_.score->unit(), gain_scale());
    anneal(start, budget, [&](double used) {
      return Heat{typical * between(kSqueezeHot, kSqueezeCold, used),
                  typical * between(kFirstPrice, kLastPrice, used)};
    });
  }

  void round(const Budget& budget, bool melts) {
    const double per_variable = work_per_chain(budget) / warming_.variables();
    const double hot =
        kHot * gain_scale() * std::min(1.0, std::sqrt(per_variable / kWorkToRecover));
    const double cold = std::min(hot, kCold * gain_scale());
    Decomposed start = decomposed_best();
    if (melts) {
      const double strong = strong_gain();
      anneal(start, budget.share(kMeltingShare / (std::max(width_, 2) + 1)),
             [&](double used) { return Heat{strong * between(kMeltingHot, kMeltingCold, used)}; });
      start = chains_.front().state();
    }
    anneal(start, budget.share(1), [&](double used) {
      return Heat{used < kQuenchFrom
                      ? between(hot, cold, used / kQuenchFrom)
                      : between(cold, cold * kQuenchTo, (used - kQuenchFrom) / (1 - kQuenchFrom))};
    });
  }

  /// Cools the best network from a heat that melts only its weakest arcs. Where those are far
  /// weaker than the rest, a round can end below the start that k-MAX gave it.
  void polish(const Budget& budget) {
    const std::vector<ValuedArc> arcs = chains_.front().valued_arcs(best_.graph());
    const double weak = std::clamp(arcs.empty() ? 0 : arcs[arcs.size() * 3 / 4].value,
                                   warming_.score->unit(), gain_scale());
    anneal(decomposed_best(), budget,
           [&](double used) { return Heat{weak * between(kPolishHot, kPolishCold, used)}; });
  }

  /// Runs the chains at `heat_at(share of the budget used)`. The first ends in the best last state.
  template <class HeatAt>
  void anneal(const Decomposed& start, const Budget& budget, const HeatAt& heat_at) {
    budget.monitor().enter("bounded annealing");
    const auto epoch_work =
        static_cast<Work>(std::min(work_per_chain(budget) / kFewestEpochs, kLongestEpoch));
    const Decomposed* leader = &start;
    do {
      const Heat heat = heat_at(budget.used());
      parallel_for(chains_.size(), warming_.threads, [&](int chain, int /*worker*/) {
        if (&chains_[chain].state() != leader) chains_[chain].go_to(*leader);
      });
      share_out(budget, chains_.size(), warming_.threads, [&](int chain, int worker) {
        return chains_[chain].run(worker, heat, epoch_work);
      });
      const auto worth = [&](const BoundedChain& chain) {
        return total_score(chain.state().graph) - heat.excess_price * chain.state().tree.excess();
      };
      leader = &std::max_element(chains_.begin(), chains_.end(), [&](const auto& a, const auto& b) {
                  return worth(a) < worth(b);
                })->state();
      offer(*leader);
    } while (!budget.exhausted());
    if (&chains_.front().state() != leader) chains_.front().go_to(*leader);
  }

  double work_per_chain(const Budget& budget) const {
    return budget.work_left(warming_.threads) / static_cast<double>(chains_.size());
  }
  double gain_scale() const {
    return std::max(unbounded_.caches().mean_gain(), warming_.score->unit());
  }
  /// Whether families gain more than even the best single parents could. A heat that suits those
  /// then leaves the families frozen as they began.
  bool parents_pay_together() const {
    const double gain = best_.score() - total_score(warming_.base);
    return gain > kTogether * gain_scale() * warming_.variables();
  }
  /// The mean gain of the best network's families, each weighted by that gain.
  double strong_gain() const {
    double gains = warming_.score->unit();
    double squares = gains * gains;
    for (int child = 0; child < warming_.variables(); ++child) {
      const double gain = std::max(0.0, best_.graph()[child].score - warming_.base[child].score);
      gains += gain;
      squares += gain * gain;
    }
    return squares / gains;
  }
  /// Geometric interpolation.
  static double between(double from, double to, double share) {
    return from * std::pow(to / from, share);
  }

  Problem warming_;
  int width_;
  Incumbent& best_;
  OrderingAnnealer unbounded_;
  Incumbent wide_;
  std::vector<BoundedChain> chains_;
};

}  // namespace bnfastcore::detail
