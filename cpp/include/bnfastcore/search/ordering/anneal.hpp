// Annealing over orderings, with caches that grow where the search goes.
//
// Each thread runs a chain. An *epoch* lets every chain sweep over the frozen caches, then grows
// the caches, variable by variable, around what the chains reached. Neither half shares anything
// that it writes, so a run is reproducible. A *round* cools the chains from hot to frozen and
// crosses their networks with the best so far. Rounds get longer, so there is a good network early.
#pragma once

#include <algorithm>
#include <atomic>
#include <cmath>
#include <cstddef>
#include <utility>
#include <vector>

#include "bnfastcore/candidates/growth.hpp"
#include "bnfastcore/candidates/lookahead.hpp"
#include "bnfastcore/search/incumbent.hpp"
#include "bnfastcore/search/ordering/crossover.hpp"
#include "bnfastcore/search/ordering/ordering_chain.hpp"
#include "bnfastcore/search/ordering/window_search.hpp"
#include "bnfastcore/support/parallel.hpp"

namespace bnfastcore::detail {

class OrderingAnnealer {
 public:
  explicit OrderingAnnealer(const Problem& problem)
      : problem_(problem),
        growers_(make_growers(problem)),
        index_(growers_),
        random_(problem.random(Problem::Use::kSchedule)) {
    const Adjacency required = parents_of(problem.base);
    for (int chain = 0; chain < problem.threads; ++chain) {
      chains_.emplace_back(index_, growers_.size(),
                           problem.random(Problem::Use::kOrderings, chain));
      chains_.back().arrange(topological_order(required, random_order(growers_.size(), random_)));
    }
  }
  OrderingAnnealer(const OrderingAnnealer&) = delete;
  OrderingAnnealer& operator=(const OrderingAnnealer&) = delete;

  /// Scores every single parent, and offers a first network. Returns whether all were scored.
  bool start(const Budget& budget, Incumbent& best) {
    budget.monitor().enter("first pass");
    std::atomic<bool> whole{true};
    for_each_grower(
        [&](Grower& grower, int /*child*/, int worker) {
          if (budget.interrupted()) {
            whole = false;
          } else {
            grower.start(worker);
          }
        },
        budget);
    double gains = 0;
    for (int child = 0; child < problem_.variables(); ++child) {
      const std::vector<Extension>& singles = growers_[child].singles();
      if (!singles.empty()) gains += singles.front().gain;
      if (problem_.given != nullptr || problem_.scorer(0).states(child) > 1)
        growing_.push_back(child);
    }
    mean_gain_ = gains / static_cast<double>(std::max<std::size_t>(1, growing_.size()));
    if (total_score(best.graph()) > total_score(problem_.base)) return_to(best.graph(), budget);
    sweep(kFrozen, 1, budget, best);
    return whole;
  }

  /// Anneals until the budget ends.
  void run(const Budget& budget, Incumbent& best) {
    if (growing_.empty()) return;
    const double total = budget.work_left(problem_.threads);
    const double chains = problem_.threads;
    const double variables = static_cast<double>(growing_.size());
    const double longest = (kLongestRoundPerPair * variables + kLongestRound) * variables * chains;
    double length =
        std::min(longest, std::max(total * kFirstRoundShare, kShortestRound * variables * chains));
    bool looked_ahead = false;
    while (!budget.exhausted()) {
      const double left = budget.work_left(problem_.threads);
      const bool last = left < length * kLastRoundStretch;
      round(budget.share(last ? 1 : length / left), best);
      if (!std::exchange(looked_ahead, true)) look_ahead(budget);
      length = std::min(longest, length * kRoundGrowth);
    }
  }

  Caches cached_sets() const {
    Caches caches(growers_.size());
    parallel_for(caches.size(), problem_.threads, [&](int child, int /*worker*/) {
      const WorkingCache& cache = growers_[child].cache();
      for (int rank = 0; rank < cache.size(); ++rank) caches[child].push_back(cache[rank]);
    });
    return caches;
  }

  const std::vector<Grower>& growers() const { return growers_; }
  /// Of each variable's best single parent: the scale of temperatures.
  double mean_gain() const { return mean_gain_; }

 private:
  /// Temperatures, in nats. A round starts at kHot times the mean gain of a best single parent.
  /// A hotter start forgets more of the last round, and a colder end wastes work on frozen chains.
  static constexpr double kHot = 0.35;
  static constexpr double kLeastHot = 2;
  static constexpr double kCold = 0.7;
  static constexpr double kFrozen = 1e-3;

  /// A round's work, for each variable and chain. Past the longest, a fresh round and a crossover
  /// gain more than slower cooling does.
  static constexpr double kShortestRound = 1e5;
  static constexpr double kLongestRound = 1e6;
  static constexpr double kLongestRoundPerPair = 3e3;
  /// Short early rounds give a network soon, at the expense of the last and best round.
  static constexpr double kFirstRoundShare = 0.02;
  static constexpr double kRoundGrowth = 3;
  static constexpr double kLastRoundStretch = 2.5;
  /// A round ends frozen, and then polishes the crossed network.
  static constexpr double kQuenchFrom = 0.97;
  static constexpr double kPolishShare = 0.3;
  /// Of that, for windows in each chain's network; then, of the rest, for growth around the best.
  static constexpr double kWindowShare = 0.2;
  static constexpr double kSettlingShare = 0.65;

  /// Longer epochs mean fewer barriers, and caches that lag further behind the chains.
  static constexpr double kLongestEpoch = 2e6;
  static constexpr double kFewestEpochs = 100;
  /// Growth's share of an epoch. It is larger until the caches have had some visits each.
  static constexpr double kGrowthShare = 0.6;
  static constexpr double kFirstGrowthShare = 0.85;
  static constexpr double kVisitsToFill = 20;
  static constexpr double kLookaheadShare = 0.2;
  /// With fewer variables, a pass over all of them is worth its price.
  static constexpr int kShortlistsFrom = 1500;
  /// Building a shortlist's table takes this many steps to repay.
  static constexpr double kStepsPerShortlist = 3;

  static std::vector<Grower> make_growers(const Problem& problem) {
    std::vector<Grower> growers;
    growers.reserve(problem.variables());
    for (int child = 0; child < problem.variables(); ++child) {
      growers.emplace_back(problem, child, problem.memory / problem.variables());
    }
    return growers;
  }

  template <class Change>
  void for_each_grower(const Change& change, const Budget& budget) {
    parallel_for(growers_.size(), problem_.threads, [&](int child, int worker) {
      change(growers_[child], child, worker);
      index_.note(child);
      budget.spend(growers_[child].take_work(worker));
    });
  }

  /// Tests all triples, then all groups of four and so on, while that takes a small part of the
  /// budget.
  void look_ahead(const Budget& budget) {
    if (problem_.given != nullptr) return;
    const Budget part = budget.share(kLookaheadShare);
    Lookahead lookahead(problem_);
    for (std::size_t size = 3;
         size <= std::min<std::size_t>(problem_.constraints.max_parents + 1, 6); ++size) {
      const double work = Lookahead::passes(problem_.variables(), static_cast<int>(size)) *
                          problem_.scorers->pass_work();
      if (work * (size == 3 ? 1 : 4) > part.work_left(problem_.threads)) break;
      lookahead.run(static_cast<int>(size), part);
    }
    const auto sets = lookahead.parent_sets();
    for_each_grower(
        [&](Grower& grower, int child, int worker) {
          for (const ParentSet& parents : sets[child]) grower.offer(worker, parents);
        },
        budget);
  }

  /// Puts every chain on an ordering of this graph.
  void return_to(const Graph& graph, const Budget& budget) {
    for_each_grower([&](Grower& grower, int child, int /*worker*/) { grower.keep(graph[child]); },
                    budget);
    const Adjacency parents = parents_of(graph);
    for (OrderingChain& chain : chains_) {
      chain.arrange(topological_order(parents, random_order(graph.size(), chain.random())));
    }
  }

  void round(const Budget& budget, Incumbent& best) {
    budget.monitor().enter("annealing");
    const double hot = std::max(kLeastHot, kHot * mean_gain_);

    const double epoch_work = std::min(kLongestEpoch * problem_.threads,
                                       budget.work_left(problem_.threads) / kFewestEpochs);
    const Budget cooling = budget.share(1 - kPolishShare);
    do {
      const double used = cooling.used();
      epoch(used > kQuenchFrom ? kFrozen : hot * std::pow(kCold / hot, used / kQuenchFrom),
            epoch_work, budget, best);
    } while (!cooling.exhausted());
    polish([&](int chain) -> const Graph& { return chains_[chain].standing().families; },
           budget.share(kWindowShare), best);
    if (budget.exhausted()) return;
    return_to(best.graph(), budget);
    const Budget settling = budget.share(kSettlingShare);
    while (!settling.exhausted()) epoch(kFrozen, epoch_work, budget, best);
    polish([&](int /*chain*/) -> const Graph& { return best.graph(); }, budget.share(1), best);
  }

  /// Has each chain solve windows of the graph `start(chain)`, and crosses the results with the
  /// best.
  template <class Start>
  void polish(const Start& start, const Budget& budget, Incumbent& best) {
    const auto work = static_cast<Work>(budget.work_left(problem_.threads) / problem_.threads);
    std::vector<Graph> polished(chains_.size());
    parallel_for(chains_.size(), problem_.threads, [&](int chain, int /*worker*/) {
      WindowSearch windows(growers_, start(chain), chains_[chain].random());
      budget.spend(windows.run(work, budget));
      polished[chain] = windows.graph();
    });
    for (const Graph& graph : polished)
      best.offer(crossover(best.graph(), graph, Budget(budget.monitor())));
  }

  /// Grows the caches for part of the work, and sweeps for the rest.
  void epoch(double temperature, double work, const Budget& budget, Incumbent& best) {
    const double filled = std::min(1.0, visits_ / (kVisitsToFill * growing_.size()));
    const double share = kFirstGrowthShare + filled * (kGrowthShare - kFirstGrowthShare);
    const int sweeps = static_cast<int>(std::clamp((1 - share) * work / sweep_work_, 1.0, 1000.0));
    grow(sweeps * sweep_work_ * share / (1 - share), budget);
    sweep(temperature, sweeps, budget, best);
  }

  void sweep(double temperature, int sweeps, const Budget& budget, Incumbent& best) {
    index_.rebuild();
    const double before = budget.monitor().work();
    parallel_for(chains_.size(), problem_.threads, [&](int index, int /*worker*/) {
      OrderingChain& chain = chains_[index];
      chain.refresh();
      for (int done = 0; done < sweeps; ++done) chain.sweep(temperature);
      chain.publish();
      budget.spend(chain.take_work());
    });
    sweep_work_ = (budget.monitor().work() - before) / sweeps;
    for (const OrderingChain& chain : chains_) best.offer(chain.standing().families);
  }

  /// Takes the variables in turn, as many as make up this much work.
  void grow(double work, const Budget& budget) {
    growth_owed_ += work;
    const double visits = std::ceil(growth_owed_ / visit_work_);
    const double least_repeats = shortlists_ ? kStepsPerShortlist : 1;
    if (visits < least_repeats * problem_.threads) return;
    const auto count = static_cast<std::size_t>(
        std::min(visits / least_repeats, static_cast<double>(growing_.size())));
    const int repeats = static_cast<int>(std::min(visits / static_cast<double>(count), 100.0));
    std::vector<const ChainState*> standings;
    standings.reserve(chains_.size());
    for (const OrderingChain& chain : chains_) standings.push_back(&chain.standing());
    const double before = budget.monitor().work();
    parallel_for(count, problem_.threads, [&](int offset, int worker) {
      const int child = growing_[(next_to_grow_ + offset) % growing_.size()];
      Grower& grower = growers_[child];
      for (const ChainState* standing : standings) grower.keep(standing->families[child]);
      if (shortlists_) grower.use_shortlist(worker, standings);
      for (int repeat = 0; repeat < repeats; ++repeat) {
        for (const ChainState* standing : standings) {
          if (!budget.interrupted()) grower.explore(worker, *standing);
        }
      }
      index_.note(child);
      budget.spend(grower.take_work(worker) + grower.cache().size() + 200);
    });
    visits_ += static_cast<double>(count * repeats);
    next_to_grow_ = (next_to_grow_ + count) % growing_.size();
    const double spent = budget.monitor().work() - before;
    growth_owed_ = std::min(growth_owed_ - spent, work);
    visit_work_ += (spent / static_cast<double>(count * repeats) - visit_work_) / 4;
  }

  const Problem& problem_;
  std::vector<Grower> growers_;
  CacheIndex index_;
  std::vector<OrderingChain> chains_;
  Random random_;
  std::vector<int> growing_;  ///< The variables that can have parents.
  std::size_t next_to_grow_ = 0;
  bool shortlists_ = problem_.scorers != nullptr && problem_.scorers->index().built() &&
                     problem_.scorers->index().one_hot().lanes() >= kShortlistsFrom;
  double visits_ = 0;
  double mean_gain_ = 0;
  /// Running estimates of work, by which epochs are sized.
  double sweep_work_ = 1;
  double visit_work_ = 1e5;
  double growth_owed_ = 0;
};

}  // namespace bnfastcore::detail
