// The annealed search for a network of bounded treewidth.
//
// The unbounded search runs first: it fills the caches that proposals come from, and its result
// may already be narrow enough. Otherwise chains start from the best quick construction.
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

/// Offers a graph to a bounded search's incumbent if it can be shown to fit. Returns whether it
/// can.
inline bool offer_if_narrow(const Graph& graph, int width, Incumbent& best) {
  const auto order = order_within(parents_of(graph), width);
  if (order) best.offer(graph, *order);
  return order.has_value();
}

class BoundedAnnealer {
 public:
  /// The problem allows at most `width` parents. `best` holds a graph with its order.
  BoundedAnnealer(const Problem& problem, int width, Incumbent& best, Monitor& monitor)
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
      offer_if_narrow(optimal_forest(unbounded_.grower().cached_sets()), width_, best_);
    return whole;
  }

  /// Runs the unbounded search, and returns whether its result fits.
  bool warm(const Budget& budget) {
    unbounded_.run(budget, wide_);
    return offer_if_narrow(wide_.graph(), width_, best_);
  }

  void run(const Budget& budget) {
    if (budget.exhausted()) return;
    if (!warming_.constraints.any_required() && width_ <= kWidestKMax) {
      k_max(warming_, unbounded_.grower().cached_sets(), width_, budget.share(kKMaxShare), best_);
    }

    for (auto chain = static_cast<int>(chains_.size()); chain < warming_.chains; ++chain) {
      chains_.emplace_back(warming_, unbounded_.grower().candidates(), decomposed_best(),
                           warming_.random(Problem::Use::kBounded, chain),
                           warming_.memory / warming_.chains);
    }
    if (!budget.exhausted()) cut_down(budget);

    const double variables = warming_.variables();
    const double longest = kLongestRoundPerPair * variables * variables * warming_.chains;
    while (!budget.exhausted()) {
      const double left = budget.work_left(warming_.threads);
      round(budget.share(left < 1.5 * longest ? 1 : longest / left));
    }
  }

 private:
  /// Beyond this, solving k-MAX's first clique exactly is no longer quick.
  static constexpr int kWidestKMax = 12;
  static constexpr double kKMaxShare = 0.02;
  /// An unbounded result more than this many times too wide has no shape worth keeping.
  static constexpr int kWidestCutDown = 8;

  /// Temperatures, as shares of the mean gain of a best single parent.
  static constexpr double kHot = 0.3;
  static constexpr double kCold = 0.01;
  /// With less work a variable, a round starts cooler: it could not rebuild what it melted.
  static constexpr double kWorkToMelt = 1e7;
  /// The last of a round cools to a small share of kCold.
  static constexpr double kQuenchFrom = 0.9;
  static constexpr double kQuenchTo = 0.01;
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
    if (best_.beaten_by(total_score(state.graph)))
      best_.offer(state.graph, state.tree.elimination_order());
  }

  /// Keeps what fits of the unbounded result, in the shape of its own decomposition.
  void cut_down(const Budget& budget) {
    const Graph& wide = wide_.graph();
    const std::vector<int> states(wide.size(), 2);
    const auto order = GreedyElimination(families_of(parents_of(wide)), states, Heuristic::kDegree)
                           .order(kWidestCutDown * width_);
    if (!order) return;
    const auto bare = Decomposed::of(warming_.base, wide, *order, width_);
    if (!bare) return;
    chains_.front().go_to(*bare);
    budget.spend(chains_.front().adopt_arcs(0, wide));
    offer(chains_.front().state());
  }

  void round(const Budget& budget) {
    budget.monitor().enter("bounded annealing");
    const double work = budget.work_left(warming_.threads) / warming_.chains;
    const double per_variable = work / warming_.variables();
    const double scale = std::max(unbounded_.grower().mean_gain(), warming_.score->unit());
    const double hot = kHot * scale * std::min(1.0, std::sqrt(per_variable / kWorkToMelt));
    const double cold = std::min(hot, kCold * scale);
    const auto epoch_work = static_cast<Work>(std::min(work / kFewestEpochs, kLongestEpoch));
    const Decomposed start = decomposed_best();
    for (BoundedChain& chain : chains_) chain.go_to(start);

    do {
      const double used = budget.used();
      const double temperature =
          used > kQuenchFrom ? cold * std::pow(kQuenchTo, (used - kQuenchFrom) / (1 - kQuenchFrom))
                             : hot * std::pow(cold / hot, used / kQuenchFrom);
      parallel_for(chains_.size(), warming_.threads, [&](int chain, int worker) {
        budget.spend(chains_[chain].run(worker, temperature, epoch_work));
      });
      const auto leader =
          std::max_element(chains_.begin(), chains_.end(), [](const auto& a, const auto& b) {
            return total_score(a.state().graph) < total_score(b.state().graph);
          });
      offer(leader->state());

      for (BoundedChain& chain : chains_) {
        if (&chain != &*leader) chain.go_to(leader->state());
      }
    } while (!budget.exhausted());
  }

  Problem warming_;
  int width_;
  Incumbent& best_;
  OrderingAnnealer unbounded_;
  Incumbent wide_;
  std::vector<BoundedChain> chains_;
};

}  // namespace bnfastcore::detail
