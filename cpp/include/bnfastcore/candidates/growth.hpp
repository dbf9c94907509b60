// Grows a variable's working cache towards the sets that a search could use next.
#pragma once

#include <algorithm>
#include <cstddef>
#include <utility>
#include <vector>

#include "bnfastcore/candidates/family_memo.hpp"
#include "bnfastcore/candidates/problem.hpp"
#include "bnfastcore/candidates/working_cache.hpp"

namespace bnfastcore::detail {

/// Where a search stands: an ordering, and the graph that it gives.
struct ChainState {
  std::vector<double> position;
  std::vector<ScoredSet> families;
  std::vector<std::vector<Variable>> children;
};

/// Owns everything that is known about one variable, so variables grow in parallel without locks.
class alignas(kCacheLine) Grower {
 public:
  Grower(const Problem& problem, int child, double bytes)
      : problem_(&problem),
        child_(child),
        cache_(problem.base[child], capacity_within(bytes / 4)),
        memo_(problem, child, bytes * 3 / 4),
        random_(problem.random(Problem::Use::kGrowth, child)) {}

  const WorkingCache& cache() const { return cache_; }
  /// The best single additions to the base set, best first.
  const std::vector<Extension>& singles() const { return singles_; }

  /// One of those, the better ones more often; -1 if there is none.
  int draw_single(Random& random) const {
    return singles_.empty() ? -1 : singles_[random.below(1 + random.below(singles_.size()))].parent;
  }

  /// The first pass: scores every single parent.
  void start(int worker) {
    const ScoredSet& base = problem_->base[child_];
    if (problem_->given == nullptr) {
      const Span<Extension> best =
          memo_.extensions(worker, base.parents, cache_.generation(), Among::kAll).gaining;
      singles_.assign(best.begin(), best.end());
    } else {
      const Cache& given = (*problem_->given)[child_];
      for (std::size_t rank = 0; rank < given.size(); ++rank) {
        const ScoredSet& set = given[rank];
        if (rank < WorkingCache::kMostSets) cache_.offer(set);
        if (set.parents.size() != base.parents.size() + 1) continue;
        for (const Variable parent : set.parents) {
          if (base.parents.contains(parent)) continue;
          singles_.push_back({static_cast<float>(set.score - base.score), parent});
        }
      }
    }
    for (std::size_t rank = 0; rank < std::min<std::size_t>(singles_.size(), kPulling); ++rank) {
      offer(worker, base.parents.with(singles_[rank].parent));
    }
  }

  /// Makes sure that a set is cached, and is among the last to leave.
  void keep(const ScoredSet& set) { cache_.offer(set, true); }

  void offer(int worker, const ParentSet& parents) {
    const double score = memo_.score(worker, parents);
    if (score > -kInfinity) cache_.offer({score, parents});
    work_ += kWorkPerOffer + cache_.size() / 2;
  }

  /// Makes the passes of the next steps try only the variables that are near this one in these
  /// graphs, or have been good parents before. On a wide table such a pass is many times cheaper.
  void use_shortlist(int worker, const std::vector<const ChainState*>& standings) {
    std::vector<int> shortlist;
    const auto add = [&](int variable) {
      if (shortlist.size() < kShortlistLength && variable != child_ &&
          std::find(shortlist.begin(), shortlist.end(), variable) == shortlist.end()) {
        shortlist.push_back(variable);
      }
    };
    for (const ChainState* standing : standings) {
      for (const int parent : standing->families[child_].parents) add(parent);
      for (const int child : standing->children[child_]) add(child);
    }
    Word listed = 0;
    for (int set = 0; set < cache_.size(); ++set) {
      for_each_bit(cache_.masks()[set] & ~listed, [&](int place) { add(cache_.candidate(place)); });
      listed |= cache_.masks()[set];
    }
    for (const ChainState* standing : standings) {
      for (const int child : standing->children[child_]) {
        for (const int spouse : standing->families[child].parents) add(spouse);
      }
    }
    for (const Extension& single : singles_) add(single.parent);
    problem_->scorer(worker).set_shortlist(shortlist);
    among_ = Among::kShortlist;
  }

  /// One step of growth around the variable's family in `standing`.
  void explore(int worker, const ChainState& standing) {
    const ParentSet& parents = standing.families[child_].parents;
    const Reach here{standing, standing.position[child_]};
    const std::vector<Variable>& children = standing.children[child_];
    work_ += kWorkPerOffer;
    if (problem_->given != nullptr) {
      look_up(here, parents.empty() || random_.chance(kDropFirst) ? -1 : random_.pick(parents));
      look_up({standing, children.empty() ? 1 : standing.position[random_.pick(children)], true},
              -1);
      return;
    }
    if (among_ == Among::kShortlist && owed_to_full_passes_ > 0) {
      // Only a pass over all variables can bring a new one onto the shortlist.
      const int dropped =
          parents.empty() || random_.chance(1 - kDropFirst) ? -1 : random_.pick(parents);
      work_ += problem_->scorer(worker).take_work();
      grow(worker, parents.without(dropped), here, dropped, Among::kAll);
      const Work spent = problem_->scorer(worker).take_work();
      owed_to_full_passes_ -= static_cast<double>(spent);
      work_ += spent;
    }
    const double daring = std::min(1.0, ++steps_ / kStepsToDare);
    double draw = random_.unit();
    const auto drawn = [&](double share) { return (draw -= share) < 0; };
    if (drawn(kAdoptChild)) {
      if (!children.empty()) return adopt_child(worker, standing, random_.pick(children), daring);
    } else if (drawn(kReleaseParent)) {
      if (!parents.empty()) return release_parent(worker, standing, random_.pick(parents));
    } else if (drawn(daring * kDropParent)) {
      if (!parents.empty()) {
        const int dropped = random_.pick(parents);
        return grow(worker, parents.without(dropped), here, dropped);
      }
    } else if (drawn(daring * kRegrowFromSingle)) {
      if (const int parent = draw_single(random_); parent >= 0) {
        return grow(worker, problem_->base[child_].parents.with(parent), here, -1);
      }
    } else if (drawn(daring * kAddAnyParent)) {
      // A parent that is worth nothing alone may be half of a pair that is.
      if (!parents.full()) {
        return grow(worker, parents.with(random_.below(problem_->variables())), here, -1);
      }
    }
    grow(worker, parents, here, -1);
  }

  /// The work done since the last call, the scorer's included.
  Work take_work(int worker) {
    const Work work = std::exchange(work_, 0) +
                      (problem_->given == nullptr ? problem_->scorer(worker).take_work() : 0);
    if (among_ == Among::kShortlist)
      owed_to_full_passes_ += kFullPassShare * static_cast<double>(work);
    return work;
  }

 private:
  static constexpr Work kWorkPerOffer = 100;
  /// Extensions cached from each pass. More pull the ordering in more directions, and slow sweeps.
  static constexpr std::size_t kPulling = 8;
  /// A longer cache slows each move by more than it improves it.
  static constexpr double kMostWorkingSets = 512;
  /// A longer shortlist misses fewer parents, and its passes cost more.
  static constexpr std::size_t kShortlistLength = 48;
  /// The work for passes over all variables, as a share of that for shortlists.
  static constexpr double kFullPassShare = 0.5;

  /// The chance of each kind of step. What is left grows the current set. The first two prepare
  /// for reversed arcs, and need no pass; the others reach further, at the price of passes.
  static constexpr double kAdoptChild = 0.25;
  static constexpr double kReleaseParent = 0.15;
  static constexpr double kDropParent = 0.2;
  static constexpr double kRegrowFromSingle = 0.1;
  static constexpr double kAddAnyParent = 0.02;
  /// The chances that a step goes on to a pass, and that it first drops a parent.
  static constexpr double kRegrowAfterAdopting = 0.3;
  static constexpr double kDropFirst = 0.3;
  /// Steps that reach further are phased in over this many: a short run gains more from cheap ones.
  static constexpr double kStepsToDare = 200;

  /// The variables before a position in an ordering.
  struct Reach {
    const ChainState& standing;
    double position;
    bool inclusive = false;

    bool holds(int variable) const {
      return standing.position[variable] < position ||
             (inclusive && standing.position[variable] == position);
    }
  };

  static std::size_t capacity_within(double bytes) {
    return static_cast<std::size_t>(
        std::clamp<double>(bytes / WorkingCache::kBytesPerSet, 16, kMostWorkingSets));
  }

  /// Adds the best parent within reach for as long as one gains. The best extensions are cached
  /// even where they are out of reach: they are what pulls the ordering somewhere better.
  void grow(int worker, ParentSet parents, const Reach& reach, int banned,
            Among first = Among::kShortlist) {
    first = std::max(first, among_);
    for (bool growing = true; growing;) {
      const auto [score, gaining, fresh] =
          memo_.extensions(worker, parents, cache_.generation(), std::exchange(first, among_));
      if (score == -kInfinity) return;
      const Extension* const next = std::find_if(
          gaining.begin(), gaining.end(),
          [&](const Extension& by) { return by.parent != banned && reach.holds(by.parent); });
      growing = next != gaining.end();
      const ParentSet grown = growing ? parents.with(next->parent) : parents;
      if (fresh) {
        pulling_.assign(gaining.begin(),
                        gaining.begin() + std::min<std::size_t>(gaining.size(), kPulling));
        cache_.offer({score, parents});
        for (const Extension& by : pulling_) {
          const ScoredSet larger{score + by.gain, parents.with(by.parent)};
          if (!cache_.covers(larger)) offer(worker, larger.parents);
        }
        for (const int parent : parents) offer(worker, parents.without(parent));
      }
      parents = grown;
    }
  }

  /// The sets that this variable would need if the arc to `child` were turned round.
  void adopt_child(int worker, const ChainState& standing, int child, double daring) {
    const ParentSet& parents = standing.families[child_].parents;
    if (parents.size() + 2 > kMaxParents) return;
    const ParentSet reversed = parents.with(child);
    const ParentSet spouses = standing.families[child].parents.without(child_);
    offer(worker, reversed);
    offer(worker, reversed.with_all(spouses));
    for (const int spouse : spouses) offer(worker, reversed.with(spouse));
    for (const int parent : parents) offer(worker, reversed.without(parent));
    if (random_.chance(daring * kRegrowAfterAdopting)) {
      const ParentSet from =
          random_.chance(0.5) ? problem_->base[child_].parents.with(child) : reversed;
      grow(worker, from, {standing, standing.position[child]}, -1);
    }
  }

  /// The sets that it would need if the arc from `parent` were turned round.
  void release_parent(int worker, const ChainState& standing, int parent) {
    const ParentSet rest = standing.families[child_].parents.without(parent);
    const ParentSet& grandparents = standing.families[parent].parents;
    offer(worker, rest);
    offer(worker, rest.with_all(grandparents));
    for (const int grandparent : grandparents) offer(worker, rest.with(grandparent));
  }

  /// Without data, growth is fetching the best given set that is within reach.
  void look_up(const Reach& reach, int banned) {
    for (const ScoredSet& set : (*problem_->given)[child_]) {
      work_ += 4;
      if (std::all_of(set.parents.begin(), set.parents.end(),
                      [&](int parent) { return parent != banned && reach.holds(parent); })) {
        cache_.offer(set);
        return;
      }
    }
  }

  const Problem* problem_;
  int child_;
  WorkingCache cache_;
  FamilyMemo memo_;
  Random random_;
  std::vector<Extension> singles_, pulling_;
  Among among_ = Among::kAll;
  double steps_ = 0;
  double owed_to_full_passes_ = 0;
  Work work_ = 0;
};

}  // namespace bnfastcore::detail
