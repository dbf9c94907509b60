// Annealing over orderings, with caches that grow where the search goes.
//
// An *epoch* grows the caches, variable by variable, around what the chains have reached, and then
// lets every chain sweep over the frozen caches. Neither half shares anything that it writes, so
// threads only share the work out. A *round* cools the chains from hot to frozen and crosses their
// networks with the best so far. Rounds get longer, so there is a good network early. Where
// passes are cheap, part of each round anneals by reinsertion instead, which needs no caches.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <optional>
#include <utility>
#include <vector>

#include "bnfastcore/candidates/growing_caches.hpp"
#include "bnfastcore/search/convergence.hpp"
#include "bnfastcore/search/incumbent.hpp"
#include "bnfastcore/search/ordering/covered_arcs.hpp"
#include "bnfastcore/search/ordering/crossover.hpp"
#include "bnfastcore/search/ordering/ordering_chain.hpp"
#include "bnfastcore/search/ordering/reinsertion.hpp"
#include "bnfastcore/search/ordering/window_search.hpp"
#include "bnfastcore/support/parallel.hpp"

namespace bnfastcore::detail {

class OrderingAnnealer {
 public:
  explicit OrderingAnnealer(const Problem& problem) : problem_(problem), caches_(problem) {
    for (int chain = 0; chain < problem.chains; ++chain) {
      chains_.emplace_back(problem.variables(), problem.random(Problem::Use::kOrderings, chain));
    }
    for (const OrderingChain& chain : chains_) states_.push_back(&chain.state());
  }

  const GrowingCaches& caches() const { return caches_; }
  GrowingCaches& caches() { return caches_; }

  /// Scores every single parent, and offers a first network. Returns whether all were scored.
  bool start(const Budget& budget, Incumbent& best) {
    budget.monitor().enter("first pass");
    const bool whole = caches_.start(budget);
    return_to(best.graph(), budget);
    sweep(kFrozen, 1, budget, best);
    return whole;
  }

  /// Goes on from this graph after the problem's limit on parents has changed. Rounds then start at
  /// this share of the usual temperature.
  void resume(const ScoredGraph& graph, double heat, const Budget& budget) {
    heat_ = heat;
    const std::size_t limit = problem_.constraints.max_parents;
    if (std::exchange(most_parents_, limit) != limit) caches_.forget_memos();
    caches_.offer_reversals(graph, budget);
    return_to(graph, budget);
  }

  /// Anneals until the budget ends.
  void run(const Budget& budget, Incumbent& best) {
    if (caches_.growing() == 0) return;
    start_reinsertion(budget, best);
    const double total = budget.work_left(problem_.threads);
    const double shortest =
        std::max(kShortestRound * problem_.chains, kFewestPasses * problem_.score->usual_cost());
    double length = std::max(total * kFirstRoundShare, shortest * growing());
    for (bool looked_ahead = false; !budget.exhausted(); length *= kRoundGrowth) {
      round(length, kLastRoundStretch, budget, best);
      if (!std::exchange(looked_ahead, true)) caches_.look_ahead(budget.share(kLookaheadShare));
    }
  }

  /// Anneals until the rule is met, or `ends_early` says so after a round. Returns false if the
  /// budget ended first.
  bool converge(
      const Budget& budget, Incumbent& best, const Convergence& rule,
      FunctionRef<bool()> ends_early = [] { return false; }) {
    if (caches_.growing() == 0) return true;
    // A graph that the data suggest is mostly the last but for a few arcs, so one longer round
    // that gains nothing is enough.
    const bool suggested = start_reinsertion(budget, best);
    const Budget lookahead = budget.share(kLookaheadShare);
    caches_.look_ahead(suggested ? lookahead.capped(rule.first_round) : lookahead);
    int idle = 0;
    for (double length = (suggested ? 2 : 1) * rule.first_round; !budget.exhausted();
         length = std::min(length * Convergence::kRoundGrowth, rule.longest * rule.first_round)) {
      const double before = best.score();
      round(length, Convergence::kLastRoundStretch, budget, best);
      idle = rule.is_gain(before, best.score(), problem_) ? 0 : idle + 1;
      if (budget.interrupted()) break;
      if (idle >= (suggested ? 1 : rule.idle_rounds) || ends_early()) return true;
    }
    return false;
  }

  /// The chains' mean score when the last round had cooled them, before any crossover.
  double cooled_score() const { return cooled_; }

  /// As `GrowingCaches` has it, where a chain now stands.
  double gain_beyond_limit(const Budget& budget) const {
    return caches_.gain_beyond_limit(*states_.front(), budget);
  }

 private:
  /// Temperatures, in the score's unit. A round starts at kHot times the mean gain of a best single
  /// parent. A hotter start forgets more of the last round, and a colder end wastes work on frozen
  /// chains.
  static constexpr double kHot = 0.35;
  static constexpr double kLeastHot = 2;
  static constexpr double kCold = 0.7;
  static constexpr double kFrozen = 1e-3;

  /// A round's work, for each variable and chain. Past the longest, a fresh round and a crossover
  /// gain more than slower cooling does.
  static constexpr double kShortestRound = 1e5;
  static constexpr double kLongestRound = 1e6;
  static constexpr double kLongestRoundPerPair = 3e3;
  /// A round with fewer passes a variable anneals over caches that are still nearly empty.
  static constexpr double kFewestPasses = 8;
  /// Short early rounds give a network soon, at the expense of the last and best round.
  static constexpr double kFirstRoundShare = 0.02;
  static constexpr double kRoundGrowth = 3;
  static constexpr double kLastRoundStretch = 2.5;
  /// The share of a round that polishes what cooling found, and so is lost to the cooling.
  static constexpr double kPolishShare = 0.3;
  /// Of that, for windows in each chain's network; then, of the rest, for growth around the best.
  static constexpr double kWindowShare = 0.2;
  static constexpr double kSettlingShare = 0.65;
  /// The chance that a chain solves its last windows in an equivalent of the best network.
  static constexpr double kTurnCovered = 0.5;

  /// Longer epochs mean fewer barriers, and caches that lag further behind the chains.
  static constexpr double kLongestEpoch = 2e6;
  static constexpr double kFewestEpochs = 100;
  /// Growth's share of an epoch: better caches against better orderings. It is larger until each
  /// cache has had some steps.
  static constexpr double kGrowthShare = 0.6;
  static constexpr double kFirstGrowthShare = 0.85;
  static constexpr double kStepsToFill = 40;
  /// For a score that favours regrowing: the share of the budget that its suggested graphs may
  /// take, and the share of a round for reinsertion. Reinsertion is best at improving a good graph,
  /// so it gets more where one was suggested. It gets less on wide tables, since it uses no
  /// shortlists.
  static constexpr double kSuggestionShare = 0.6;
  static constexpr double kMendingShare = 0.85;
  static constexpr double kReinsertionShare = 0.4;
  /// The share of what is left after the first round that the lookahead may take.
  static constexpr double kLookaheadShare = 0.2;

  double for_each_chain(const Budget& budget, FunctionRef<Work(OrderingChain&, int)> task) {
    return share_out(
        budget, chains_.size(), problem_.threads,
        [&](int chain, int /*worker*/) -> Work { return task(chains_[chain], chain); });
  }

  double growing() const { return static_cast<double>(caches_.growing()); }

  /// Settles the share of each round that reinsertion is worth, once. Returns whether the score
  /// suggested a graph.
  bool start_reinsertion(const Budget& budget, Incumbent& best) {
    if (suggested_) return *suggested_;
    const bool regrows = problem_.score->favours_regrowing();
    const bool suggested = regrows && reinsertion_.start(budget.share(kSuggestionShare), best);
    if (problem_.score->favours_shortlists()) {
      reinsertion_share_ = suggested ? kReinsertionShare : 0;
    } else if (regrows) {
      reinsertion_share_ = suggested ? kMendingShare : kReinsertionShare;
    }
    return *(suggested_ = suggested);
  }

  /// Puts every chain on an ordering of this graph.
  void return_to(const ScoredGraph& graph, const Budget& budget) {
    caches_.keep(graph, budget);
    const Adjacency parents = parents_of(graph);
    for_each_chain(budget, [&](OrderingChain& chain, int /*number*/) {
      chain.arrange(topological_order(parents, random_order(graph.size(), chain.random())));
      return 100 * graph.size();
    });
  }

  /// A round of about this much work. It takes all of a budget that is under `stretch` times that.
  void round(double length, double stretch, const Budget& budget, Incumbent& best) {
    const double longest = (kLongestRoundPerPair * growing() + kLongestRound) * growing();
    const double work = std::min(length, longest * problem_.chains);
    const double left = budget.work_left(problem_.threads);
    const Budget part = budget.share(left < work * stretch ? 1 : work / left);
    if (reinsertion_share_ > 0) reinsertion_.round(part.share(reinsertion_share_), best);
    cool(part.share(1), best);
  }

  void cool(const Budget& budget, Incumbent& best) {
    budget.monitor().enter("annealing");
    const double hot =
        std::max(kLeastHot, heat_ * kHot * caches_.mean_gain() / problem_.score->unit());
    const double epoch_work = std::min(kLongestEpoch * problem_.chains,
                                       budget.work_left(problem_.threads) / kFewestEpochs);
    const Budget cooling = budget.share(1 - kPolishShare);
    do {
      epoch(hot * std::pow(kCold / hot, cooling.used()), epoch_work, budget, best);
    } while (!cooling.exhausted());
    sweep(kFrozen, 1, budget, best);
    cooled_ = 0;
    for (const ChainState* state : states_) cooled_ += total_score(state->families);
    cooled_ /= problem_.chains;
    polish([&](int chain, Worker& /*worker*/) { return WindowStart{states_[chain]->families}; },
           budget.share(kWindowShare), best);
    if (budget.exhausted()) return;
    return_to(best.graph(), budget);
    const Budget settling = budget.share(kSettlingShare);
    while (!settling.exhausted()) epoch(kFrozen, epoch_work, budget, best);
    const CoveredArcs covered(problem_, best.graph());
    polish(
        [&](int chain, Worker& worker) {
          Random& random = chains_[chain].random();
          return random.chance(kTurnCovered) ? covered.turned(random, worker)
                                             : WindowStart{best.graph()};
        },
        budget.share(1), best);
  }

  /// Has each chain solve windows from `start_of(chain, worker)`, and crosses the results with the
  /// best.
  void polish(FunctionRef<WindowStart(int, Worker&)> start_of, const Budget& budget,
              Incumbent& best) {
    const auto work = static_cast<Work>(budget.work_left(problem_.threads) / problem_.chains);
    std::vector<ScoredGraph> polished(chains_.size());
    share_out(budget, chains_.size(), problem_.threads, [&](int chain, int worker) {
      WindowStart start = start_of(chain, problem_.worker(worker));
      WindowSearch windows(caches_.candidates(), std::move(start.graph), problem_.noise(),
                           chains_[chain].random());
      const Work spent = start.work + windows.run(work, budget, start.promising);
      polished[chain] = windows.graph();
      return spent;
    });
    Work crossing = 0;
    for (const ScoredGraph& graph : polished)
      best.offer(crossover(best.graph(), graph, problem_.noise(), crossing));
    budget.spend(crossing);
  }

  /// Grows the caches for part of the work, and sweeps for the rest.
  void epoch(double temperature, double work, const Budget& budget, Incumbent& best) {
    const double filled = std::min(1.0, caches_.steps() / kStepsToFill);
    const double share = kFirstGrowthShare + filled * (kGrowthShare - kFirstGrowthShare);
    const int sweeps = static_cast<int>(std::clamp((1 - share) * work / sweep_work_, 1.0, 1000.0));
    caches_.grow(sweeps * sweep_work_ * share / (1 - share), states_, budget);
    sweep(temperature, sweeps, budget, best);
  }

  void sweep(double temperature, int sweeps, const Budget& budget, Incumbent& best) {
    const CacheIndex& index = caches_.index(budget);
    const double work = for_each_chain(budget, [&](OrderingChain& chain, int /*number*/) {
      chain.refresh(index);
      for (int done = 0; done < sweeps; ++done) chain.sweep(temperature * problem_.score->unit());
      chain.publish();
      return chain.take_work();
    });
    sweep_work_ = work / sweeps;
    for (const ChainState* state : states_) best.offer(state->families);
  }

  const Problem& problem_;
  GrowingCaches caches_;
  std::vector<OrderingChain> chains_;
  std::vector<const ChainState*> states_;
  ReinsertionAnnealer reinsertion_{problem_};
  std::optional<bool> suggested_;
  double reinsertion_share_ = 0;
  std::size_t most_parents_ = problem_.constraints.max_parents;  ///< As the memos know it.
  double cooled_ = 0;
  double heat_ = 1;
  double sweep_work_ = 1;  ///< Of one sweep by every chain, when last measured.
};

}  // namespace bnfastcore::detail
