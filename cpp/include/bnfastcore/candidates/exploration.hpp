// Chooses where a variable's cache grows: towards the sets that the chains could use next.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <vector>

#include "bnfastcore/candidates/cache_update.hpp"
#include "bnfastcore/support/ranges.hpp"

namespace bnfastcore::detail {

/// One visit to a variable. It plans and commits, as `run_in_batches` asks.
class Exploration {
 public:
  /// Takes `steps` steps, around the variable's family in each of these states in turn.
  Exploration(const Problem& problem, int child, Candidates& candidates,
              const std::vector<const ChainState*>& states, int steps)
      : problem_(&problem),
        child_(child),
        candidates_(&candidates),
        states_(&states),
        steps_left_(steps),
        update_(problem, child, candidates) {
    for (const ChainState* state : states) candidates.cache.offer(state->families[child], true);
    if (problem.score->favours_shortlists()) update_.restrict_to(shortlist());
  }

  void plan(Batch& batch) {
    // A step seldom needs the score, so the next ones are taken until one does.
    for (update_.plan(batch); update_.idle() && steps_left_ > 0; update_.plan(batch)) {
      --steps_left_;
      step(*(*states_)[static_cast<std::size_t>(candidates_->steps++) % states_->size()]);
    }
  }
  void commit(Batch& batch) { update_.commit(batch); }

  /// Ends the visit, and returns its work.
  Work finish() {
    const auto wide = static_cast<double>(update_.wide_work());
    if (problem_->score->favours_shortlists()) {
      candidates_->owed_to_full_passes +=
          kFullPassShare * (static_cast<double>(update_.work()) - wide) - wide;
    }
    return update_.work() + work_ + kWorkPerStep * states_->size();
  }

 private:
  static constexpr Work kWorkPerStep = 100;
  /// A longer shortlist misses fewer parents, and its passes cost more.
  static constexpr std::size_t kShortlistLength = 48;
  /// The work for passes over all variables, as a share of that for shortlists.
  static constexpr double kFullPassShare = 1;

  /// The chance of each kind of step. What is left grows the current set. The first two prepare
  /// for reversed arcs, and need no pass; the others reach further, at the price of passes.
  static constexpr double kAdoptChild = 0.25;
  static constexpr double kReleaseParent = 0.15;
  static constexpr double kDropParent = 0.2;
  static constexpr double kRegrowFromSingle = 0.1;
  static constexpr double kAddAnyParent = 0.02;
  /// The chance that adopting a child goes on to a pass.
  static constexpr double kRegrowAfterAdopting = 0.3;
  /// The chance that a pass over all variables looks for a further parent, not for a substitute.
  static constexpr double kKeepAllParents = 0.7;
  /// Steps that reach further are phased in over this many: a short run gains more from cheap ones.
  static constexpr double kStepsToPhaseIn = 200;

  Random& random() { return candidates_->random; }
  const ParentSet& base() const { return problem_->base[child_].parents; }

  /// The variables that are near this one in the chains' graphs, or have been good parents before.
  std::vector<int> shortlist() const {
    std::vector<int> listed;
    const auto add = [&](int variable) {
      if (listed.size() < kShortlistLength && variable != child_ && !is_in(variable, listed)) {
        listed.push_back(variable);
      }
    };
    for (const ChainState* state : *states_) {
      for (const int parent : state->families[child_].parents) add(parent);
      for (const int child : state->children[child_]) add(child);
    }
    const WorkingCache& cache = candidates_->cache;
    Word seen = 0;
    for (int set = 0; set < cache.size(); ++set) {
      for_each_bit(cache.masks()[set] & ~seen, [&](int place) { add(cache.candidate(place)); });
      seen |= cache.masks()[set];
    }
    for (const ChainState* state : *states_) {
      for (const int child : state->children[child_]) {
        for (const int spouse : state->families[child].parents) add(spouse);
      }
    }
    for (const Extension& single : candidates_->singles) add(single.parent);
    return listed;
  }

  void step(const ChainState& state) {
    const ParentSet& parents = state.families[child_].parents;
    const std::vector<Variable>& children = state.children[child_];
    const auto here = [&](int banned = -1) {
      return Reach{&state, state.position[child_], banned};
    };
    const auto any_parent = [&] { return parents.empty() ? -1 : random().pick(parents); };
    work_ += kWorkPerStep;
    if (candidates_->owed_to_full_passes > static_cast<double>(update_.wide_work())) {
      // Only a pass over all variables can bring a new one onto the shortlist.
      const int dropped = random().chance(kKeepAllParents) ? -1 : any_parent();
      update_.ascend(parents.without(dropped), here(dropped), true);
    }
    const double phased_in = std::min(1.0, candidates_->steps / kStepsToPhaseIn);
    double draw = random().unit();
    const auto drawn = [&](double share) { return (draw -= share) < 0; };
    if (drawn(kAdoptChild)) {
      if (!children.empty()) return adopt_child(state, random().pick(children), phased_in);
    } else if (drawn(kReleaseParent)) {
      if (!parents.empty()) return release_parent(state, random().pick(parents));
    } else if (drawn(phased_in * kDropParent)) {
      const int dropped = any_parent();
      return update_.ascend(parents.without(dropped), here(dropped));
    } else if (drawn(phased_in * kRegrowFromSingle)) {
      if (const int parent = candidates_->draw_single(random()); parent >= 0) {
        return update_.ascend(base().with(parent), here());
      }
    } else if (drawn(phased_in * kAddAnyParent)) {
      // A parent that is worth nothing alone may be half of a pair that is.
      if (!parents.full())
        return update_.ascend(parents.with(random().below(problem_->variables())), here());
    }
    update_.fetch_known(here());
    update_.ascend(parents, here());
  }

  /// The sets that this variable would need if the arc to `child` were turned round.
  void adopt_child(const ChainState& state, int child, double phased_in) {
    const ParentSet& parents = state.families[child_].parents;
    if (parents.size() + 2 > kMaxParents) return;
    const ParentSet reversed = parents.with(child);
    const ParentSet spouses = state.families[child].parents.without(child_);
    update_.offer(reversed);
    update_.offer(reversed.with_all(spouses));
    for (const int spouse : spouses) update_.offer(reversed.with(spouse));
    for (const int parent : parents) update_.offer(reversed.without(parent));
    update_.fetch_known({&state, std::nextafter(state.position[child], 2)});
    if (random().chance(phased_in * kRegrowAfterAdopting)) {
      update_.ascend(random().chance(0.5) ? base().with(child) : reversed,
                     {&state, state.position[child]});
    }
  }

  /// The sets that it would need if the arc from `parent` were turned round.
  void release_parent(const ChainState& state, int parent) {
    const ParentSet rest = state.families[child_].parents.without(parent);
    const ParentSet& grandparents = state.families[parent].parents;
    update_.offer(rest);
    update_.offer(rest.with_all(grandparents));
    for (const int grandparent : grandparents) update_.offer(rest.with(grandparent));
    update_.fetch_known({&state, state.position[child_], parent});
  }

  const Problem* problem_;
  int child_;
  Candidates* candidates_;
  const std::vector<const ChainState*>* states_;
  int steps_left_;
  CacheUpdate update_;
  Work work_ = 0;
};

}  // namespace bnfastcore::detail
