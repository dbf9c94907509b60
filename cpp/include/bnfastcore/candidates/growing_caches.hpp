// All variables' working caches, which grow where a search goes.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <optional>
#include <utility>
#include <vector>

#include "bnfastcore/candidates/beam_search.hpp"
#include "bnfastcore/candidates/cache_index.hpp"
#include "bnfastcore/candidates/exploration.hpp"
#include "bnfastcore/candidates/first_pass.hpp"
#include "bnfastcore/candidates/lookahead.hpp"

namespace bnfastcore::detail {

class GrowingCaches {
 public:
  explicit GrowingCaches(const Problem& problem)
      : problem_(problem), candidates_(make_candidates(problem)), index_(candidates_) {
    for (int child = 0; child < problem.variables(); ++child) {
      if (problem.can_grow(child)) growing_.push_back(child);
    }
  }
  GrowingCaches(const GrowingCaches&) = delete;
  GrowingCaches& operator=(const GrowingCaches&) = delete;

  const std::vector<Candidates>& candidates() const { return candidates_; }
  /// How many variables can gain parents.
  std::size_t growing() const { return growing_.size(); }
  /// The steps of growth so far, for each of those.
  double steps() const { return steps_ / static_cast<double>(growing_.size()); }

  /// Up to date until the caches next change.
  const CacheIndex& index(const Budget& budget) {
    if (std::exchange(changed_, false)) budget.spend(index_.rebuild());
    return index_;
  }

  /// Scores every single parent, and caches the best. Returns whether all were scored.
  bool start(const Budget& budget) {
    FirstPass first(problem_, indices(candidates_.size()), FamilyMemo::kExtensions, 0, kInfinity,
                    budget);
    // However late it is, one exact score a variable makes a network of the pass.
    offer(
        [&](int child, CacheUpdate& update) {
          const ScoredSet& base = problem_.base[child];
          Candidates& own = candidates_[child];
          const std::size_t most = budget.interrupted() ? 1 : CacheUpdate::kCachedExtensions;
          own.singles = first.take(child);
          if (first.whole()) own.memo.add(base, own.singles, FamilyMemo::Untried::kNone);
          for (std::size_t rank = 0; rank < std::min(own.singles.size(), most); ++rank) {
            update.offer(base, own.singles[rank]);
          }
          const Span<ScoredSet> known = problem_.score->known_sets(child);
          std::for_each_n(known.begin(), std::min(known.size(), kFirstKnownSets),
                          [&](const ScoredSet& set) { own.cache.offer(set); });
        },
        budget.regardless());
    return first.whole();
  }

  /// The mean gain of a variable's best single parent: the scale of temperatures.
  double mean_gain() const {
    double gains = 0;
    for (const Candidates& own : candidates_)
      gains += own.singles.empty() ? 0 : own.singles.front().gain;
    return gains / static_cast<double>(std::max<std::size_t>(1, growing_.size()));
  }

  /// Makes sure that a graph's families are cached, and are among the last to leave.
  void keep(const ScoredGraph& graph, const Budget& budget) {
    offer([&](int child,
              CacheUpdate& /*update*/) { candidates_[child].cache.offer(graph[child], true); },
          budget);
  }

  /// Offers each parent the family that it would have as the child of its child and spouses. Growth
  /// tries such sets at random, and so seldom for any one child of a variable that has many.
  void offer_reversals(const ScoredGraph& graph, const Budget& budget) {
    std::vector<std::vector<ParentSet>> sets(graph.size());
    for (int child = 0; child < problem_.variables(); ++child) {
      const ParentSet& parents = graph[child].parents;
      for (const int parent : parents) {
        const ParentSet turned = parents.without(parent).with(child);
        sets[parent].push_back(problem_.base[parent].parents.with_all(turned));
      }
    }
    add(sets, budget);
  }

  /// Explores around these states, taking the variables in turn, for about this much work.
  void grow(double work, const std::vector<const ChainState*>& states, const Budget& budget) {
    owed_ += work;
    const double steps = std::ceil(std::max(owed_, 0.0) / step_work_);
    const double fewest = problem_.score->favours_shortlists() ? kStepsPerShortlist : kFewestSteps;
    const auto count =
        static_cast<std::size_t>(std::min(steps / fewest, static_cast<double>(growing_.size())));
    if (count < std::min(growing_.size(), kFewestVisits)) return;
    const int each = static_cast<int>(std::min(steps / static_cast<double>(count), kMostSteps));
    const auto child_at = [&](std::size_t offset) {
      return growing_[(next_ + offset) % growing_.size()];
    };
    const double spent = run_in_batches(
        problem_, count, budget,
        [&](std::size_t offset) {
          const int child = child_at(offset);
          return std::optional<Exploration>(std::in_place, problem_, child, candidates_[child],
                                            states, each);
        },
        [&](std::size_t offset, Exploration& visit) {
          return visit.finish() + note(child_at(offset));
        });
    const double taken = static_cast<double>(count) * each;
    changed_ = true;
    steps_ += taken;
    next_ = (next_ + count) % growing_.size();
    owed_ = std::min(owed_ - spent, work);
    step_work_ += (spent / taken - step_work_) / 4;
  }

  /// Tests all triples, then all groups of four and so on, for as long as the budget has room. It
  /// goes on from where it last stopped.
  void look_ahead(const Budget& budget) {
    Lookahead lookahead(problem_);
    const int largest =
        std::min(static_cast<int>(problem_.constraints.max_parents) + 1, kLargestGroup);
    for (int size = tested_size_ + 1; size <= largest; ++size) {
      // A pass from more parents has more buckets.
      const double work = Lookahead::passes(problem_.variables(), size) * problem_.score->cost();
      if (work * (size == 3 ? 1 : 4) > budget.work_left(problem_.threads)) break;
      lookahead.run(size, budget);
      tested_size_ = size;
    }
    add(lookahead.parent_sets(), budget);
  }

  /// Searches beams above this graph's families, if the budget has room.
  void search_beams(const ScoredGraph& graph, const Budget& budget) {
    const double passes = BeamSearch::kPassesPerVariable * static_cast<double>(growing());
    if (passes * problem_.score->cost() > budget.work_left(problem_.threads)) return;
    add(BeamSearch(problem_, graph).parent_sets(budget), budget.by_clock());
  }

  /// What the state's families would gain from one parent more than the limit allows, as a share of
  /// what they have gained. It is estimated from a few of them.
  double gain_beyond_limit(const ChainState& state, const Budget& budget) const {
    const std::size_t count = std::min(growing_.size(), kFamiliesProbed);
    const auto child_at = [&](std::size_t index) {
      return growing_[index * growing_.size() / count];
    };
    std::vector<double> gains(count);
    share_out(budget, count, problem_.threads, [&](int index, int worker) -> Work {
      const int child = child_at(index);
      const ScoredSet& family = state.families[child];
      if (family.parents.size() < problem_.constraints.max_parents) return 0;
      const Pass pass{{child, family.parents}, family.score};
      Extensions gaining;
      problem_.score->extend({&pass, 1}, &gaining, problem_.worker(worker));
      drop_barred(problem_.constraints, child, gaining.found);
      for (const Extension& by : gaining.found) {
        if (state.position[by.parent] < state.position[child])
          gains[index] = std::max(gains[index], by.gain);
      }
      return gaining.work;
    });
    double beyond = 0;
    double within = problem_.score->unit();
    for (std::size_t index = 0; index < count; ++index) {
      beyond += gains[index];
      within += state.families[child_at(index)].score - problem_.base[child_at(index)].score;
    }
    return beyond / within;
  }

  /// Must be called when the problem's limit on parents changes. The caches stay.
  void forget_memos() {
    for (Candidates& own : candidates_) own.memo.forget();
  }

  Caches cached_sets() const {
    Caches caches(candidates_.size());
    parallel_for(caches.size(), problem_.threads, [&](int child, int /*worker*/) {
      const WorkingCache& cache = candidates_[child].cache;
      for (int rank = 0; rank < cache.size(); ++rank) caches[child].push_back(cache[rank]);
    });
    return caches;
  }

 private:
  /// Of a score's known sets, so many are offered at once; the rest as orderings allow them.
  static constexpr std::size_t kFirstKnownSets = 1024;
  /// Steps on a visit to a variable. More of them share the cost of setting a visit up, but the
  /// caches then grow less evenly.
  static constexpr double kFewestSteps = 2;
  static constexpr double kStepsPerShortlist = 6;
  static constexpr double kMostSteps = 200;
  /// Growth waits until it can share so many visits out among the threads. More keep the threads
  /// busier, and make the caches lag.
  static constexpr std::size_t kFewestVisits = 32;
  /// More tell better whether a limit on parents binds, at a pass each.
  static constexpr std::size_t kFamiliesProbed = 32;
  /// Parities of more variables than this are too rare to look for.
  static constexpr int kLargestGroup = 6;

  static std::vector<Candidates> make_candidates(const Problem& problem) {
    std::vector<Candidates> all;
    all.reserve(problem.variables());
    for (int child = 0; child < problem.variables(); ++child) {
      all.emplace_back(problem, child, problem.memory / problem.variables());
    }
    return all;
  }

  Work note(int child) {
    index_.note(child);
    return 200 + candidates_[child].cache.size();
  }

  /// Has these sets of each variable scored, and cached if they are useful.
  void add(const std::vector<std::vector<ParentSet>>& sets, const Budget& budget) {
    offer(
        [&](int child, CacheUpdate& update) {
          for (const ParentSet& parents : sets[child]) update.offer(parents);
        },
        budget);
  }

  /// Has `choose(child, update)` offer sets to each variable.
  void offer(FunctionRef<void(int, CacheUpdate&)> choose, const Budget& budget) {
    run_in_batches(
        problem_, candidates_.size(), budget,
        [&](std::size_t index) {
          const auto child = static_cast<int>(index);
          std::optional<CacheUpdate> update(std::in_place, problem_, child, candidates_[child]);
          choose(child, *update);
          return update;
        },
        [&](std::size_t child, const CacheUpdate& update) {
          return update.work() + note(static_cast<int>(child));
        });
    changed_ = true;
  }

  const Problem& problem_;
  std::vector<Candidates> candidates_;
  CacheIndex index_;
  bool changed_ = true;
  std::vector<int> growing_;
  std::size_t next_ = 0;  ///< In `growing_`.
  int tested_size_ = 2;   ///< The lookahead has tested all groups up to this size.
  double steps_ = 0;
  double step_work_ = 5e4;  ///< A running estimate.
  double owed_ = 0;
};

}  // namespace bnfastcore::detail
