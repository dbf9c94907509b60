// Adds sets to a variable's working cache: those that it is told to, and those that greedy ascents
// pass on their way. It plans and commits, as `run_in_batches` asks.
#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <utility>
#include <vector>

#include "bnfastcore/candidates/batch.hpp"
#include "bnfastcore/candidates/candidates.hpp"
#include "bnfastcore/support/ranges.hpp"

namespace bnfastcore::detail {

/// The variables before a position in an ordering, but for one.
struct Reach {
  const ChainState* state;
  double position;
  int banned = -1;

  bool holds(int variable) const {
    return variable != banned && state->position[variable] < position;
  }
};

class CacheUpdate {
 public:
  /// Extensions cached from each pass. More pull the ordering in more directions, and slow sweeps.
  static constexpr std::size_t kCachedExtensions = 8;

  CacheUpdate(const Problem& problem, int child, Candidates& candidates)
      : problem_(&problem), child_(child), candidates_(&candidates) {}

  /// Has a set scored, and cached unless a subset is as good.
  void offer(const ParentSet& parents) {
    work_ += FamilyMemo::kWorkPerLookup;
    if (const FamilyMemo::Entry* const known = candidates_->memo.find(parents)) {
      cache({known->score, parents});
    } else if (!is_in(parents, unscored_)) {
      unscored_.push_back(parents);
    }
  }

  void offer(const ScoredSet& set, const Extension& by) {
    const ScoredSet larger{set.score + by.gain, set.parents.with(by.parent)};
    if (by.exact) {
      cache(larger);
    } else if (!candidates_->cache.covers(larger)) {
      offer(larger.parents);
    }
  }

  /// Adds the best parent within reach for as long as one gains. The best extensions are cached
  /// even where they are out of reach: they are what pulls the ordering somewhere better. With
  /// `widely`, the first pass tries all variables, whatever the shortlist.
  void ascend(const ParentSet& from, const Reach& reach, bool widely = false) {
    ascents_.push_back({from, reach, widely});
  }

  /// Makes passes try only these variables.
  void restrict_to(const std::vector<int>& variables) {
    shortlist_ = problem_->score->shortlist(variables);
    work_ += shortlist_->work;
  }

  /// Caches the best of the score's known sets that is within reach.
  void fetch_known(const Reach& reach) {
    for (const ScoredSet& set : problem_->score->known_sets(child_)) {
      work_ += 4;
      if (all_of(set.parents, [&](int parent) { return reach.holds(parent); })) {
        return cache(set);
      }
    }
  }

  bool idle() const { return ascents_.empty() && unscored_.empty(); }
  Work work() const { return work_; }
  /// The part of `work` that went to ascents that began `widely`.
  Work wide_work() const { return wide_work_; }

  void plan(Batch& batch) {
    for (Ascent& ascent : ascents_) advance(ascent, batch);
    drop_finished();
    for (const ParentSet& parents : unscored_) last_asked_ = batch.ask(Family{child_, parents});
  }

  void commit(Batch& batch) {
    std::size_t number = last_asked_ + 1 - unscored_.size();
    for (const ParentSet& parents : unscored_) {
      const FamilyScore& scored = batch.score(number++);
      work_ += scored.work;
      candidates_->memo.add(parents, scored);
      cache({scored.score, parents});
    }
    unscored_.clear();
    for (Ascent& ascent : ascents_) {
      if (ascent.stage == Stage::kPassAsked) take_pass(ascent, batch.extensions(ascent.asked));
    }
    drop_finished();
  }

 private:
  using Untried = FamilyMemo::Untried;
  static constexpr Work kWorkToCache = 100;

  enum class Stage : std::uint8_t { kGoing, kPassAsked, kFinished };

  struct Ascent {
    ParentSet parents;
    Reach reach;
    bool widely;
    Stage stage = Stage::kGoing;
    double score = 0;  ///< Of `parents`, while a pass is asked.
    std::size_t asked = 0;
  };

  void cache(const ScoredSet& set) {
    if (set.score > -kInfinity) candidates_->cache.offer(set);
    work_ += kWorkToCache + candidates_->cache.size() / 2;
  }

  /// Goes as far as the memo knows, and asks for what it does not.
  void advance(Ascent& ascent, Batch& batch) {
    while (ascent.stage == Stage::kGoing) {
      work_ += FamilyMemo::kWorkPerLookup;
      FamilyMemo::Entry* const known = candidates_->memo.find(ascent.parents);
      if (known == nullptr) return offer(ascent.parents);
      if (known->untried == Untried::kAll ||
          (known->untried == Untried::kBeyondShortlist && ascent.widely)) {
        return ask_pass(ascent, known->score, batch);
      }
      step(ascent, *known);
    }
  }

  void ask_pass(Ascent& ascent, double score, Batch& batch) {
    const auto asks_the_same = [&](const Ascent& other) {
      return other.stage == Stage::kPassAsked && other.parents == ascent.parents;
    };
    if (any_of(ascents_, asks_the_same)) return;
    ascent.stage = Stage::kPassAsked;
    ascent.score = score;
    ascent.asked = batch.ask(Pass{
        {child_, ascent.parents}, score, 0, kInfinity, ascent.widely ? nullptr : shortlist_.get()});
  }

  void take_pass(Ascent& ascent, Extensions& extensions) {
    work_ += extensions.work;
    if (ascent.widely) wide_work_ += extensions.work;
    drop_barred(problem_->constraints, child_, extensions.found);
    keep_best(extensions.found, FamilyMemo::kExtensions);
    const bool partial = shortlist_ != nullptr && !ascent.widely;
    ascent.stage = Stage::kGoing;
    step(ascent, candidates_->memo.add({ascent.score, ascent.parents}, extensions.found,
                                       partial ? Untried::kBeyondShortlist : Untried::kNone));
  }

  /// Adds the best parent within reach, and offers the set's neighbours if they may be new.
  void step(Ascent& ascent, FamilyMemo::Entry& entry) {
    const ScoredSet set{entry.score, ascent.parents};
    const Span<Extension> gaining = candidates_->memo.extensions(entry);
    const Extension* const next =
        std::find_if(gaining.begin(), gaining.end(),
                     [&](const Extension& by) { return ascent.reach.holds(by.parent); });
    ascent.widely = false;
    if (next == gaining.end()) {
      ascent.stage = Stage::kFinished;
    } else {
      ascent.parents.insert(next->parent);
    }
    const std::uint16_t generation = candidates_->cache.generation();
    if (set.score == -kInfinity || std::exchange(entry.stamp, generation) == generation) return;

    // Offering can make the memo forget, and with it `gaining`.
    std::array<Extension, kCachedExtensions> best{};
    const std::size_t count = std::min(gaining.size(), kCachedExtensions);
    std::copy_n(gaining.begin(), count, best.begin());
    cache(set);
    for (const Extension& by : Span<Extension>(best.data(), count)) offer(set, by);
    for (const int parent : set.parents) offer(set.parents.without(parent));
  }

  void drop_finished() {
    const auto finished = [](const Ascent& ascent) { return ascent.stage == Stage::kFinished; };
    remove_where(ascents_, finished);
  }

  const Problem* problem_;
  int child_;
  Candidates* candidates_;
  std::unique_ptr<Shortlist> shortlist_;
  std::vector<Ascent> ascents_;
  std::vector<ParentSet> unscored_;
  std::size_t last_asked_ = 0;
  Work work_ = 0;
  Work wide_work_ = 0;
};

}  // namespace bnfastcore::detail
