// Insightful Searching (Luo 2017, Algorithm 1; Scanagatta et al. 2015) for one variable: parent
// sets found best first by BIC*, with no limit on their size, pruned before and after.
//
// The paper's open list holds every pair and every extension. Here an entry stands for all the
// extensions of one scored set and ranks by the best BIC* among them. When it comes up, one
// extension pass scores them all, for about what a few dozen would cost one by one.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <utility>
#include <vector>

#include "bnfastcore/candidates/batch.hpp"
#include "bnfastcore/graph/set_map.hpp"
#include "bnfastcore/support/ranges.hpp"

namespace bnfastcore::detail {

/// It plans and commits, as `run_in_batches` asks, and can be paused.
class InsightfulSearch {
 public:
  /// An exhaustive search may hold `capacity` sets; any other keeps about the best so many.
  InsightfulSearch(const Problem& problem, int child, bool exhaustive, std::size_t capacity)
      : problem_(&problem),
        child_(child),
        exhaustive_(exhaustive),
        capacity_(capacity),
        cache_{problem.base[child]} {}

  /// Takes the extensions of the base set, best first; `all` of them, or only the best.
  void start(const std::vector<Extension>& singles, bool all) {
    const ScoredSet& base = problem_->base[child_];
    whole_ = all;
    current_ = {0, base.score, base.parents, -1};
    current_score_ = base.score;
    if (!exhaustive_) choose_guides(singles);
    sift(singles);
  }

  bool done() const { return open_.empty() && stage_ == Stage::kBetweenSets; }
  bool started() const { return started_; }
  bool complete() const { return done() && whole_; }
  bool overflowed() const { return overflowed_; }
  /// What pruning the cache would cost now.
  Work work_to_finish() const {
    return cache_.size() == pruned_size_ ? 0 : kWorkToPrune * cache_.size();
  }

  /// Lets it expand further sets until so much work is done.
  void allow(Work work) { allowed_ = work; }
  Work take_work() { return std::exchange(work_, 0); }

  void plan(Batch& batch) {
    if (stage_ == Stage::kBetweenSets) {
      if (open_.empty() || work_ >= allowed_) return;
      std::pop_heap(open_.begin(), open_.end());
      current_ = open_.back();
      open_.pop_back();
      stage_ = Stage::kScore;
    }
    if (stage_ == Stage::kScore) {
      asked_ = batch.ask(Family{child_, current_.parents});
    } else if (stage_ == Stage::kPass) {
      const bool last = current_.parents.size() + 1 == problem_->constraints.max_parents;
      const double floor = last ? to_beat() - problem_->noise() : -kInfinity;
      asked_ = batch.ask(Pass{{child_, current_.parents}, current_score_, floor, to_beat()});
    } else {
      for (const int parent : promising_)
        asked_ = batch.ask(Family{child_, current_.parents.with(parent)});
    }
  }

  void commit(Batch& batch) {
    if (stage_ == Stage::kScore) {
      take_score(batch.score(asked_));
    } else if (stage_ == Stage::kPass) {
      take_pass(batch.extensions(asked_));
    } else if (stage_ == Stage::kRescore) {
      take_exact_scores(batch);
    }
  }

  Cache finish() {
    if (cache_.size() != pruned_size_) prune_cache();
    return std::move(cache_);
  }

 private:
  /// How many extensions of a set go on, in a search that is not exhaustive. With more, the cache
  /// fills with variations of a few sets and the ordering has nothing else to choose from.
  static constexpr std::size_t kBranching = 32;
  /// Pruning a shorter cache would not repay the sorting.
  static constexpr std::size_t kWorthPruning = 256;
  static constexpr Work kWorkToPrune = 250;
  static constexpr Work kWorkToQueue = 100;

  /// Expanding a set takes its score, a pass, and the exact scores of the extensions that matter.
  enum class Stage : std::uint8_t { kBetweenSets, kScore, kPass, kRescore };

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

  /// Single parents with the same penalty, best first.
  struct Guides {
    double penalty;
    std::vector<Extension> singles;
  };

  /// The gain with which an extension of the current set would beat its subsets on the way.
  double to_beat() const { return current_.best_subset - current_score_; }
  double penalty(const ParentSet& parents) const {
    return problem_->score->penalty({child_, parents});
  }

  void take_score(const FamilyScore& scored) {
    work_ += scored.work;
    current_score_ = scored.score;
    current_.best_subset = std::max(current_.best_subset, scored.score);
    const bool hopeful = scored.score > -kInfinity && scored.superset_bound > current_.best_subset;
    stage_ = hopeful ? Stage::kPass : Stage::kBetweenSets;
  }

  void take_pass(Extensions& extensions) {
    work_ += extensions.work;
    std::vector<Extension>& found = extensions.found;
    drop_barred(problem_->constraints, child_, found);
    if (exhaustive_) {
      // Each set is then reached one way only: by adding its members in ascending order.
      const auto earlier = [&](const Extension& by) { return by.parent < current_.newest; };
      remove_where(found, earlier);
    } else {
      whole_ = whole_ && found.size() <= kBranching;
      keep_best(found, kBranching);
    }
    sift(found);
  }

  /// Extensions that may beat their subsets need an exact score first.
  void sift(const std::vector<Extension>& extensions) {
    for (const Extension& by : extensions) {
      const ParentSet larger = current_.parents.with(by.parent);
      work_ += kWorkToQueue;
      if (!exhaustive_ && !is_new(larger)) continue;
      if (by.gain >= to_beat() && !by.exact) {
        promising_.push_back(by.parent);
      } else {
        consider({current_score_ + by.gain, larger}, by.parent,
                 problem_->score->bound({child_, larger}));
      }
    }
    stage_ = Stage::kRescore;
    if (promising_.empty()) end_expansion();
  }

  void take_exact_scores(const Batch& batch) {
    std::size_t number = asked_ + 1 - promising_.size();
    for (const int parent : promising_) {
      const FamilyScore& scored = batch.score(number++);
      work_ += scored.work;
      consider({scored.score, current_.parents.with(parent)}, parent, scored.superset_bound);
    }
    promising_.clear();
    end_expansion();
  }

  void end_expansion() {
    started_ = true;
    stage_ = Stage::kBetweenSets;
    if (open_.size() > 2 * capacity_ && !exhaustive_) trim_open_list();
    if (cache_.size() > 2 * std::max(pruned_size_, kWorthPruning)) {
      work_ += work_to_finish();
      prune_cache();
    }
  }

  /// Caches an extension of the current set unless a subset is known to be as good, and queues its
  /// own extensions unless none can be better.
  void consider(const ScoredSet& set, int newest, double superset_bound) {
    if (set.score > current_.best_subset) cache_.push_back(set);
    const double best = std::max(current_.best_subset, set.score);
    if (superset_bound <= best) return;
    if (set.parents.size() == problem_->constraints.max_parents) {
      const bool more_exist = kMaxParents + 1 < problem_->variables();
      if (set.parents.full() && more_exist) whole_ = false;
      return;
    }
    // An exhaustive search may take sets in any order. Depth first keeps its open list short.
    const double priority = exhaustive_ ? static_cast<double>(set.parents.size()) : best_guide(set);
    open_.push_back({priority, best, set.parents, newest});
    std::push_heap(open_.begin(), open_.end());
  }

  /// Among parents with the same penalty BIC* follows the single score, so the best few of each
  /// penalty are all that `best_guide` needs.
  void choose_guides(const std::vector<Extension>& best_first) {
    const ParentSet& base = problem_->base[child_].parents;
    for (const Extension& single : best_first) {
      const double added = penalty(base.with(single.parent)) - penalty(base);
      auto group = std::find_if(guides_.begin(), guides_.end(),
                                [&](const Guides& guides) { return guides.penalty == added; });
      if (group == guides_.end()) group = guides_.insert(group, {added, {}});
      if (group->singles.size() <= kMaxParents) group->singles.push_back(single);
    }
  }

  /// The highest BIC* among the extensions of a set: the score that one would have if the new
  /// parent told about the child independently of the others.
  double best_guide(const ScoredSet& set) const {
    const double likelihood = set.score + penalty(set.parents);
    double best = -kInfinity;
    for (const Guides& guides : guides_) {
      const auto single =
          std::find_if(guides.singles.begin(), guides.singles.end(),
                       [&](const Extension& by) { return !set.parents.contains(by.parent); });
      if (single == guides.singles.end()) continue;
      best = std::max(best, likelihood + single->gain + guides.penalty -
                                penalty(set.parents.with(single->parent)));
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
  std::vector<Guides> guides_;
  bool started_ = false;
  bool whole_ = true;
  bool overflowed_ = false;

  Stage stage_ = Stage::kBetweenSets;
  Open current_{};
  double current_score_ = 0;
  std::vector<int> promising_;
  std::size_t asked_ = 0;
  Work allowed_ = 0;
  Work work_ = 0;
};

}  // namespace bnfastcore::detail
