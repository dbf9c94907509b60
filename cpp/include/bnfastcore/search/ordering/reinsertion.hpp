// Annealing by reinsertion, in rounds that start from the best network.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <vector>

#include "bnfastcore/search/incumbent.hpp"
#include "bnfastcore/search/ordering/crossover.hpp"
#include "bnfastcore/search/ordering/reinsertion_chain.hpp"

namespace bnfastcore::detail {

class ReinsertionAnnealer {
 public:
  ReinsertionAnnealer(const Problem& problem, double memory) : problem_(problem) {
    for (int chain = 0; chain < problem.chains; ++chain) {
      chains_.emplace_back(problem, problem.random(Problem::Use::kReinsertion, chain),
                           memory / problem.chains);
    }
  }

  void round(const Budget& budget, Incumbent& best) {
    budget.monitor().enter("annealing");
    const Graph start = best.graph();
    const double arc =
        std::max(problem_.score->unit(), problem_.score->penalty({0, ParentSet().with(1)}) -
                                             problem_.score->penalty({0, {}}));
    const auto work = static_cast<Work>(std::min(
        kLongestEpoch, budget.work_left(problem_.threads) / problem_.chains / kFewestEpochs));
    bool first = true;
    std::vector<Graph> graphs(chains_.size());
    do {
      const double used = budget.used();
      const double temperature = arc * kHot * std::pow(kCold / kHot, used);
      share_out(budget, chains_.size(), problem_.threads, [&](int number, int worker) {
        ReinsertionChain& chain = chains_[number];
        if (first) chain.go_to(start, problem_.worker(worker));
        chain.run(temperature, work + 1, problem_.worker(worker));
        graphs[number] = chain.graph();
        return chain.take_work();
      });
      first = false;
      for (const Graph& graph : graphs) best.offer(graph);
    } while (!budget.exhausted());
    Work crossing = 0;
    for (const Graph& graph : graphs)
      best.offer(crossover(best.graph(), graph, problem_.noise(), crossing));
    budget.spend(crossing);
  }

 private:
  static constexpr double kHot = 2;
  static constexpr double kCold = 0.1;
  static constexpr double kLongestEpoch = 2e6;
  static constexpr double kFewestEpochs = 50;

  const Problem& problem_;
  std::vector<ReinsertionChain> chains_;
};

}  // namespace bnfastcore::detail
