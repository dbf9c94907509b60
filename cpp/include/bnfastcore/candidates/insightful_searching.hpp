// Insightful Searching (Luo 2017, Algorithm 1; Scanagatta et al. 2015): parent sets found best
// first by BIC*, with no limit on their size, pruned before and after.
//
// The paper's open list holds every pair and every extension. Here an entry stands for all the
// extensions of one scored set and ranks by the best BIC* among them. When it comes up, one
// extension pass scores them all, for about what a few dozen would cost one by one.
#pragma once

#include <algorithm>
#include <cstddef>
#include <utility>
#include <vector>

#include "bnfastcore/candidates/problem.hpp"
#include "bnfastcore/graph/set_map.hpp"
#include "bnfastcore/support/budget.hpp"
#include "bnfastcore/support/parallel.hpp"

namespace bnfastcore::detail {

struct FoundSets {
  Caches caches;
  bool complete = false;        ///< Every set that is not dominated is there.
  bool first_pass_done = true;  ///< Every single parent was scored.
  bool overflowed = false;      ///< An exhaustive search found more sets than memory allows.
};

[[noreturn]] inline void refuse_overflow(const Problem& problem) {
  fail<TooLargeError>("the complete parent sets need more than the memory limit of ",
                      readable_bytes(problem.memory), "; set max_parents, or raise memory_limit");
}

/// The search for one variable, which can be paused.
class InsightfulSearch {
 public:
  /// An exhaustive search may hold `capacity` sets; any other keeps about the best so many.
  InsightfulSearch(const Problem& problem, int child, bool exhaustive, std::size_t capacity)
      : problem_(&problem), child_(child), exhaustive_(exhaustive), capacity_(capacity) {
    const ScoredSet& base = problem.base[child];
    cache_.push_back(base);
    if (base.parents.size() < problem.constraints.max_parents) {
      open_.push_back({0, base.score, base.parents, -1});
    }
  }

  bool done() const { return open_.empty(); }
  bool started() const { return done() || started_; }
  bool complete() const { return done() && whole_; }
  bool overflowed() const { return overflowed_; }
  /// What pruning the cache would cost now.
  Work work_to_finish() const {
    return cache_.size() == pruned_size_ ? 0 : kWorkToPrune * cache_.size();
  }

  /// Expands the best open set, and more until `work` is done.
  void advance(int worker, Work work, const Budget& budget) {
    Work spent = 0;
    while (!done() && spent <= work && !budget.interrupted()) {
      expand(worker);
      if (open_.size() > 2 * capacity_ && !exhaustive_) trim_open_list();
      if (cache_.size() > 2 * std::max(pruned_size_, kWorthPruning)) {
        spent += work_to_finish();
        prune_cache();
      }
      spent += problem_->scorer(worker).take_work();
    }
    budget.spend(spent);
  }

  Cache finish() {
    if (cache_.size() != pruned_size_) prune_cache();
    return std::move(cache_);
  }

 private:
  /// How many extensions of a set go on, in a search that is not exhaustive. With more, the cache
  /// fills with variations of a few sets and the ordering has nothing else to choose from.
  static constexpr std::size_t kBranching = 32;
  static constexpr std::size_t kWorthPruning = 256;
  static constexpr Work kWorkToPrune = 250;
  static constexpr Work kWorkToQueue = 100;

  struct Open {
    double priority;
    double best_subset;  ///< The best score on the way here.
    ParentSet parents;
    int newest;

    bool operator<(const Open& other) const {
      return priority != other.priority ? priority < other.priority : other.parents < parents;
    }
  };
  struct Nothing {};

  void expand(int worker) {
    std::pop_heap(open_.begin(), open_.end());
    const Open open = open_.back();
    open_.pop_back();
    const bool first = !std::exchange(started_, true);
    Scorer& scorer = problem_->scorer(worker);
    const FamilyScore scored = scorer.evaluate(child_, open.parents);
    const double best = std::max(open.best_subset, scored.score);
    if (scored.superset_ceiling <= best) return;

    const ScoredSet set{scored.score, open.parents};
    std::vector<Extension>& extensions = problem_->extensions(worker, child_, set, -kInfinity);
    if (exhaustive_) {
      // Each set is then reached one way only: by adding its members in ascending order.
      extensions.erase(std::remove_if(extensions.begin(), extensions.end(),
                                      [&](const Extension& by) { return by.parent < open.newest; }),
                       extensions.end());
    } else {
      const std::size_t kept = first ? capacity_ : kBranching;
      whole_ = whole_ && extensions.size() <= kept;
      keep_best(extensions, kept);
      if (first) choose_guides(scorer, extensions);
    }
    for (const Extension& extension : extensions) consider(scorer, set, best, extension);
  }

  /// Caches an extension unless a subset is known to be better, and queues its own extensions
  /// unless none can be.
  void consider(Scorer& scorer, const ScoredSet& set, double best, const Extension& extension) {
    const Metric& metric = scorer.metric();
    const int states = scorer.states(child_);
    const int parent_states = scorer.states(extension.parent);
    const double q = scorer.configurations(set.parents);
    const ScoredSet& alone = problem_->base[extension.parent];
    if (alone.parents.empty() &&
        metric.cannot_pay(metric.information(alone.score, parent_states, 1), parent_states, states,
                          q)) {
      return;
    }
    ScoredSet larger{set.score + extension.gain, set.parents.with(extension.parent)};
    scorer.charge(kWorkToQueue);
    if (!exhaustive_ && !is_new(larger.parents)) return;
    if (larger.score + metric.tolerance() > best) {
      larger.score = scorer.score(child_, larger.parents);
      if (larger.score > best) cache_.push_back(larger);
      best = std::max(best, larger.score);
    }
    if (-metric.penalty(states, 2 * q * parent_states) <= best) return;
    if (larger.parents.size() == problem_->constraints.max_parents) {
      const bool more_exist = kMaxParents + 1 < problem_->variables();
      if (larger.parents.full() && more_exist) whole_ = false;
      return;
    }
    // The order is nothing to an exhaustive search, so it goes depth first and its list stays
    // short.
    const double priority =
        exhaustive_ ? static_cast<double>(larger.parents.size()) : best_guide(scorer, larger);
    open_.push_back({priority, best, larger.parents, extension.parent});
    std::push_heap(open_.begin(), open_.end());
  }

  /// Among parents with equally many states BIC* follows the single score, so the best few of each
  /// number of states are all that `best_guide` needs.
  void choose_guides(const Scorer& scorer, const std::vector<Extension>& best_first) {
    for (const Extension& single : best_first) {
      const int states = scorer.states(single.parent);
      auto group = std::find_if(guides_.begin(), guides_.end(), [&](const auto& singles) {
        return scorer.states(singles.front().parent) == states;
      });
      if (group == guides_.end()) group = guides_.emplace(group);
      if (group->size() <= kMaxParents) group->push_back(single);
    }
  }

  /// The highest BIC* among the extensions of a set.
  double best_guide(const Scorer& scorer, const ScoredSet& set) const {
    const double base = problem_->base[child_].score;
    const double q = scorer.configurations(set.parents);
    double best = -kInfinity;
    for (const auto& singles : guides_) {
      const auto single = std::find_if(singles.begin(), singles.end(), [&](const Extension& by) {
        return !set.parents.contains(by.parent);
      });
      if (single == singles.end()) continue;
      best = std::max(
          best, scorer.metric().guide(set.score, q, base + single->gain,
                                      scorer.states(single->parent), base, scorer.states(child_)));
    }
    return best;
  }

  /// Once the record is full it starts again; a set may then be expanded twice, which is harmless.
  bool is_new(const ParentSet& parents) {
    if (seen_.find(parents) != nullptr) return false;
    if (seen_.full() && seen_.bytes() > 4 * capacity_ * sizeof(ParentSet)) seen_.clear();
    seen_.insert(parents, {});
    return true;
  }

  void trim_open_list() {
    const auto cut = open_.end() - static_cast<std::ptrdiff_t>(capacity_);
    std::nth_element(open_.begin(), cut, open_.end());
    open_.erase(open_.begin(), cut);
    std::make_heap(open_.begin(), open_.end());
    whole_ = false;
  }

  /// Single parents stay regardless: they are what the last variables of an ordering can get.
  void prune_cache() {
    const std::size_t singles = exhaustive_ ? 0 : problem_->base[child_].parents.size() + 1;
    const bool all_stayed = prune(cache_, capacity_, singles);
    whole_ = whole_ && all_stayed;
    if (exhaustive_ && !all_stayed) {
      overflowed_ = true;
      open_.clear();
      const ScoredSet& base = problem_->base[child_];
      if (cache_.back().parents != base.parents) cache_.push_back(base);
    }
    pruned_size_ = cache_.size();
  }

  const Problem* problem_;
  int child_;
  bool exhaustive_;
  std::size_t capacity_;
  Cache cache_;
  std::size_t pruned_size_ = 0;
  std::vector<Open> open_;  ///< A heap.
  SetMap<Nothing> seen_;
  std::vector<std::vector<Extension>> guides_;
  bool started_ = false;
  bool whole_ = true;
  bool overflowed_ = false;
};

/// Searches the children in turns of equal work, so what one leaves goes to the others. The caches
/// of other variables stay empty.
inline FoundSets insightful_searching(const Problem& problem, const std::vector<int>& children,
                                      bool exhaustive, const Budget& budget) {
  // A longer cache slows each ordering by more than it improves it.
  constexpr double kMostSets = 8192;
  // Per set of capacity: the cache before it is pruned, the open list and the record of sets seen.
  constexpr double kBytesPerSet = 1024;
  constexpr double kLongestTurn = 5e6;
  const double affordable = problem.memory / problem.variables();
  const double capacity = exhaustive ? affordable / (4 * sizeof(ScoredSet))
                                     : std::min(kMostSets, affordable / kBytesPerSet);

  budget.monitor().enter("parent sets");
  std::vector<InsightfulSearch> searches;
  searches.reserve(children.size());
  for (const int child : children) {
    searches.emplace_back(problem, child, exhaustive,
                          static_cast<std::size_t>(std::max(4.0, capacity)));
  }
  std::vector<int> active = indices(children.size());
  for (double turn = 0; !active.empty();) {
    parallel_for(active.size(), problem.threads, [&](int index, int worker) {
      searches[active[index]].advance(worker, static_cast<Work>(turn), budget);
    });
    active.erase(std::remove_if(active.begin(), active.end(),
                                [&](int index) { return searches[index].done(); }),
                 active.end());
    double left = budget.work_left(problem.threads);
    for (const InsightfulSearch& search : searches)
      left -= static_cast<double>(search.work_to_finish());
    if (left <= 0 || budget.exhausted()) break;
    turn = std::min(kLongestTurn, left / static_cast<double>(4 * active.size() + 1));
  }

  FoundSets found{Caches(problem.variables()), true, true};
  parallel_for(children.size(), problem.threads, [&](int index, int /*worker*/) {
    found.caches[children[index]] = searches[index].finish();
  });
  for (const InsightfulSearch& search : searches) {
    found.complete = found.complete && search.complete();
    found.overflowed = found.overflowed || search.overflowed();
    found.first_pass_done = found.first_pass_done && search.started();
  }
  return found;
}

}  // namespace bnfastcore::detail
