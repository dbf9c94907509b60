// Annealing by reinsertion, in rounds that start from the best network.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <vector>

#include "bnfastcore/search/incumbent.hpp"
#include "bnfastcore/search/ordering/crossover.hpp"
#include "bnfastcore/search/ordering/descent.hpp"
#include "bnfastcore/search/ordering/reinsertion_chain.hpp"

namespace bnfastcore::detail {

class ReinsertionAnnealer {
 public:
  explicit ReinsertionAnnealer(const Problem& problem) : problem_(problem) {
    const double memory = std::min(kMostMemory, kMemoryShare * problem.memory / problem.chains);
    for (int chain = 0; chain < problem.chains; ++chain) {
      chains_.emplace_back(problem, problem.random(Problem::Use::kReinsertion, chain), memory);
    }
  }

  /// Offers the local optima near the graphs that the score suggests. Returns whether it had any.
  bool start(const Budget& budget, Incumbent& best) {
    const std::vector<Adjacency> suggested = problem_.score->suggested_graphs(budget);
    ReinsertionChain& chain = chains_.front();
    for (const Adjacency& graph : suggested) {
      chain.go_near(graph, budget, problem_.worker(0));
      budget.spend(chain.take_work());
      cross(chain.graph(), budget, best);
    }
    if (!suggested.empty()) turn_paths(budget, best);
    return !suggested.empty();
  }

  void round(const Budget& whole, Incumbent& best) {
    const Budget budget = whole.share(1 - kTurningShare);
    budget.monitor().enter("annealing");
    const double hot = kHot * (1 << rounds_++ % kHeats);
    const double share = budget.work_left(problem_.threads) / problem_.chains / kFewestEpochs;
    const auto work = static_cast<Work>(std::clamp(share, 1.0, kLongestEpoch));
    std::vector<ScoredGraph> graphs(chains_.size());
    do {
      const double temperature =
          problem_.score->unit() * hot * std::pow(kCold / hot, budget.used());
      share_out(budget, chains_.size(), problem_.threads, [&](int number, int worker) {
        ReinsertionChain& chain = chains_[number];
        if (graphs[number].empty()) chain.go_to(best.graph(), budget, problem_.worker(worker));
        chain.run(temperature, work, problem_.worker(worker));
        graphs[number] = chain.graph();
        return chain.take_work();
      });
      for (const ScoredGraph& graph : graphs) best.offer(graph);
    } while (!budget.exhausted());
    for (const ScoredGraph& graph : graphs) cross(graph, budget, best);
    turn_paths(whole.share(1), best);
  }

 private:
  /// Temperatures, in the score's unit. A cool round mends the best network quickly, and a hot one
  /// can leave its basin, so rounds take turns at so many doublings of the start.
  static constexpr double kHot = 3;
  static constexpr int kHeats = 4;
  static constexpr double kCold = 0.3;
  /// The share of a round that is kept for turning paths, and what a variable may lose on its way
  /// in the descents that follow.
  static constexpr double kTurningShare = 0.2;
  static constexpr double kPatience = 40;
  /// Longer epochs mean fewer barriers, and coarser steps in temperature.
  static constexpr double kLongestEpoch = 2e6;
  static constexpr double kFewestEpochs = 50;
  /// For the sets that the chains remember: a share of the limit, and bytes a chain. More saves
  /// passes, and misses the processor's caches.
  static constexpr double kMemoryShare = 0.2;
  static constexpr double kMostMemory = 3e7;

  void cross(const ScoredGraph& graph, const Budget& budget, Incumbent& best) const {
    Work work = 0;
    best.offer(crossover(best.graph(), graph, problem_.noise(), work));
    budget.spend(work);
  }

  void turn_paths(const Budget& budget, Incumbent& best) {
    Descent descent(problem_, problem_, kPatience * problem_.score->unit(), budget);
    const Parents parents = parents_of(best.graph());
    descent.go_to(best.graph(), topological_order(parents, indices(parents.size())));
    descent.turn_paths(random_);
    best.offer(descent.graph());
  }

  const Problem& problem_;
  Random random_ = problem_.random(Problem::Use::kTurning);
  std::vector<ReinsertionChain> chains_;
  int rounds_ = 0;
};

}  // namespace bnfastcore::detail
