// A Markov chain over a graph together with its tree decomposition, which bounds the width.
//
// The k-tree learners commit to each clique for good. Here families change, arcs turn round and
// subtrees move. A move is tested for its score first, its width next and cycles last, which is the
// order of their cost.
#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <cstddef>
#include <optional>
#include <utility>
#include <vector>

#include "bnfastcore/candidates/candidates.hpp"
#include "bnfastcore/graph/dag.hpp"
#include "bnfastcore/search/bounded/decomposed.hpp"
#include "bnfastcore/search/cycle_test.hpp"
#include "bnfastcore/support/ranges.hpp"
#include "bnfastcore/support/sorting.hpp"

namespace bnfastcore::detail {

struct ValuedArc {
  double value;
  int parent;
  int child;
};

/// What a chain's moves pay for, in units of score.
struct Heat {
  double temperature = 0;
  double excess_price = 0;  ///< Of each unit of `FamilyTree::excess`.
};

class alignas(kCacheLine) BoundedChain {
 public:
  /// The candidates supply proposals, and are only read.
  BoundedChain(const Problem& problem, const std::vector<Candidates>& candidates, Decomposed start,
               Random random, double memory)
      : problem_(&problem),
        candidates_(&candidates),
        state_(std::move(start)),
        random_(random),
        cycles_(candidates.size()) {
    memos_.reserve(candidates.size());
    for (int child = 0; child < problem.variables(); ++child) {
      memos_.emplace_back(problem, child, memory / problem.variables());
    }
  }

  const Decomposed& state() const { return state_; }
  void go_to(const Decomposed& state) { state_ = state; }

  /// Moves until this much work is done, and returns the work.
  Work run(int worker, Heat heat, Work work) {
    worker_ = worker;
    heat_ = heat;
    list_movers();
    Work spent = 5 * memos_.size();
    do {
      for (int move = 0; move < kMovesPerCheck; ++move) step();
      spent += kMovesPerCheck * kWorkPerMove + take_work();
    } while (spent <= work);
    return spent;
  }

  /// A graph's arcs, each with what the score would lose without it, the most valuable first.
  std::vector<ValuedArc> valued_arcs(const ScoredGraph& graph) {
    std::vector<ValuedArc> arcs;
    for (int child = 0; child < problem_->variables(); ++child) {
      for (const int parent : graph[child].parents) {
        arcs.push_back({graph[child].score - score(child, graph[child].parents.without(parent)),
                        parent, child});
      }
    }
    sort_stably(arcs, [](const ValuedArc& a, const ValuedArc& b) { return a.value > b.value; });
    return arcs;
  }

  /// Goes to what fits of a wider graph, the most valuable arcs first, in the shape of an
  /// elimination order. False if the required arcs do not fit.
  bool cut_down(const ScoredGraph& wide, const std::vector<int>& order, int width, int slack) {
    std::optional<Decomposed> fitted = Decomposed::of(wide, wide, order, width, slack);
    const bool whole = fitted.has_value();
    if (!whole) fitted = Decomposed::of(problem_->base, wide, order, width, slack);
    if (!fitted) return false;
    const std::vector<ValuedArc> arcs = whole ? std::vector<ValuedArc>() : valued_arcs(wide);
    state_ = std::move(*fitted);
    heat_ = {};
    for (const auto& [value, parent, child] : arcs) {
      changes_.assign(1, {child, {0, state_.graph[child].parents.with(parent)}});
      settle(try_changes(0, FamilyTree::kNone));
    }
    return true;
  }

  Work take_work() {
    return 6 * state_.tree.take_steps() + 5 * cycles_.take_steps() +
           std::exchange(scoring_work_, 0);
  }

 private:
  static constexpr int kMovesPerCheck = 64;
  static constexpr Work kWorkPerMove = 120;
  /// In temperatures. A higher cost keeps more room, and refuses more arcs that would have fitted.
  static constexpr double kCrowdingCost = 0.14;

  /// In temperatures, for moves of the tree alone, which must stay fluid whatever arcs pay.
  static constexpr double kExcessCost = 1.5;
  /// Draws in search of an overfull bag, and the longest walk from it to the subtree that moves.
  /// More of either aim better at the excess, and leave the rest of the tree stiffer.
  static constexpr int kDrawsForOverfull = 8;
  static constexpr int kLongestWalkFromOverfull = 4;

  /// A variable whose best set gains under so many temperatures would only flicker. So until the
  /// chain is cooler, it takes part in only this share of the runs.
  static constexpr double kLeastGain = 4;
  static constexpr double kMoveAnyway = 0.05;
  /// The chance that a subtree which moves is near a variable that takes part, and the longest walk
  /// from that one's leaf.
  static constexpr double kReshapeNearby = 0.8;
  static constexpr int kLongestWalkFromLeaf = 4;

  /// The chance of each kind of move. What is left changes one parent.
  static constexpr double kMoveSubtree = 0.25;
  static constexpr double kReverseArc = 0.17;
  static constexpr double kTakeCachedSet = 0.22;
  static constexpr double kTakeFromBag = 0.13;
  /// Chances within a move. Good parents gain more often; near ones fit more often.
  static constexpr double kDropOrSwap = 0.55;
  static constexpr double kDropOnly = 0.12;
  static constexpr double kAddGoodParent = 0.45;
  static constexpr double kKeepAParent = 0.3;
  /// Moving a family towards its new parents makes room for it, and strains its dependants.
  static constexpr double kRegraft = 0.3;
  static constexpr double kMoveLeafAlone = 0.3;
  static constexpr double kClimbFurther = 0.9;
  /// Steps through the tree. Longer walks reach more, and fewer of those moves fit.
  static constexpr int kLongestWalk = 6;
  static constexpr int kLongestWalkToBag = 16;

  /// When an arc turns round: whether the old child takes its parent's parents, whether the old
  /// parent keeps them, and whether it takes the child's other parents.
  static constexpr std::array<std::array<bool, 3>, 5> kReversals{{{false, true, false},
                                                                  {false, true, true},
                                                                  {true, true, true},
                                                                  {true, false, true},
                                                                  {true, false, false}}};

  struct Change {
    int child;
    ScoredSet family;
  };

  double score(int child, const ParentSet& parents) {
    return memos_[child].score(parents, problem_->worker(worker_), scoring_work_);
  }

  void list_movers() {
    movers_.clear();
    for (int child = 0; child < problem_->variables(); ++child) {
      const double best = (*candidates_)[child].cache.scores()[0];
      if (best - problem_->base[child].score > kLeastGain * heat_.temperature ||
          random_.chance(kMoveAnyway))
        movers_.push_back(child);
    }
    if (movers_.empty()) movers_ = indices(memos_.size());
  }

  void settle(bool accepted) { accepted ? state_.tree.commit() : state_.tree.undo(); }

  /// Crowded bags leave no room for later arcs, so each unit of their squared sizes costs a little.
  double crowding_cost() const {
    return kCrowdingCost * heat_.temperature * state_.tree.crowding() +
           heat_.excess_price * state_.tree.excess_added();
  }

  void step() {
    // The least gain that this move must make: the Metropolis rule, drawn in advance.
    const double threshold = heat_.temperature * std::log(static_cast<float>(random_.unit()));
    double draw = random_.unit();
    const auto drawn = [&](double share) { return (draw -= share) < 0; };
    if (drawn(kMoveSubtree)) return settle(try_reshaping(threshold));
    const int child = random_.pick(movers_);
    changes_.clear();
    int site = FamilyTree::kNone;
    if (drawn(kReverseArc)) {
      propose_reversal(child);
    } else if (drawn(kTakeCachedSet)) {
      propose_cached(child);
    } else if (drawn(kTakeFromBag)) {
      site = propose_from_bag(child);
    } else {
      propose_one_parent(child);
    }
    if (!changes_.empty()) settle(try_changes(threshold, site));
  }

  /// Moves a subtree and no arc.
  bool try_reshaping(double threshold) {
    const FamilyTree& tree = state_.tree;
    int node = random_.chance(kReshapeNearby)
                   ? wander(random_.pick(movers_), random_.below(kLongestWalkFromLeaf))
                   : random_.below(tree.nodes());
    if (tree.excess() > 0) {
      for (int draw = 0; draw < kDrawsForOverfull && !tree.overfull(node); ++draw)
        node = random_.below(tree.nodes());
      node = wander(node, random_.below(kLongestWalkFromOverfull));
    }
    return move_subtree(node, FamilyTree::kNone) &&
           -(kCrowdingCost * tree.crowding() + kExcessCost * tree.excess_added()) *
                   heat_.temperature >=
               threshold;
  }

  void propose(int child, const ParentSet& parents) { changes_.push_back({child, {0, parents}}); }

  /// A cached set, the better ones more often.
  void propose_cached(int child) {
    const WorkingCache& cache = (*candidates_)[child].cache;
    const double spread = random_.unit();
    propose(child, cache[static_cast<int>(spread * spread * cache.size())].parents);
  }

  /// Turns an arc round. Either end may take over the other's parents.
  void propose_reversal(int child) {
    const ParentSet& parents = state_.graph[child].parents;
    if (parents.empty()) return;
    const int parent = random_.pick(parents);
    const ParentSet rest = parents.without(parent);
    const ParentSet& grandparents = state_.graph[parent].parents;
    const auto [child_inherits, parent_keeps, parent_inherits] = random_.pick(kReversals);
    ParentSet turned = problem_->base[parent].parents;
    if (turned.full()) return;
    turned.insert(child);
    if (parent_keeps) turned = turned.with_all(grandparents);
    if (parent_inherits) turned = turned.with_all(rest);
    propose(child, child_inherits ? rest.with_all(grandparents) : rest);
    propose(parent, turned);
  }

  /// A variable that is a good parent on its own, or -1.
  int good_parent(int child) { return (*candidates_)[child].draw_single(random_); }

  /// Adds, drops or swaps a parent. A new one is good on its own, or near in the tree.
  void propose_one_parent(int child) {
    ParentSet parents = state_.graph[child].parents;
    const double draw = random_.unit();
    const bool must_drop = parents.size() >= problem_->constraints.max_parents;
    if (!parents.empty() && (must_drop || draw < kDropOrSwap)) {
      parents = parents.without(random_.pick(parents));
      if (draw < kDropOnly) return propose(child, parents);
    }
    int added = -1;
    if (random_.chance(kAddGoodParent)) {
      added = good_parent(child);
    } else if (const Span<Variable> bag =
                   state_.tree.bag(wander(child, 1 + random_.below(kLongestWalk)));
               !bag.empty()) {
      added = random_.pick(bag);
    }
    if (added >= 0 && added != child && !parents.full()) propose(child, parents.with(added));
  }

  /// Takes the parents from a bag that holds a good one, and returns that bag's node. Such a set
  /// fits there, which in a crowded tree hardly any other does.
  int propose_from_bag(int child) {
    const FamilyTree& tree = state_.tree;
    const ParentSet& now = state_.graph[child].parents;
    const int first =
        !now.empty() && random_.chance(kKeepAParent) ? random_.pick(now) : good_parent(child);
    if (first < 0) return FamilyTree::kNone;
    int node = first;
    for (int steps = random_.below(kLongestWalkToBag), from = FamilyTree::kNone; steps > 0;
         --steps) {
      const int next = tree.neighbours(node)[tree.is_leaf(node) ? 0 : random_.below(3)];
      if (next != from && tree.holds(next, first)) from = std::exchange(node, next);
    }
    ParentSet parents = problem_->base[child].parents.with(first);
    const Span<Variable> bag = tree.bag(node);
    const std::size_t wanted =
        std::min(problem_->constraints.max_parents, now.size() + random_.below(2));
    const std::size_t offset = random_.below(bag.size());
    for (std::size_t index = 0; index < bag.size() && parents.size() < wanted; ++index) {
      const int member = bag[(index + offset) % bag.size()];
      if (member != child) parents.insert(member);
    }
    propose(child, parents);
    return node;
  }

  int wander(int node, int steps) {
    const FamilyTree& tree = state_.tree;
    for (; steps > 0; --steps) {
      const int next = tree.neighbours(node)[tree.is_leaf(node) ? 0 : random_.below(3)];
      if (next != tree.top()) node = next;
    }
    return node;
  }

  /// Hangs a subtree near `site`; without one, near a variable that it shares with the rest.
  bool move_subtree(int subtree, int site, int steps = -1) {
    FamilyTree& tree = state_.tree;
    const int joint = tree.up(subtree);
    if (!tree.cut(subtree)) return false;
    if (site == FamilyTree::kNone && !tree.anchors().empty()) {
      site = random_.pick(tree.anchors()).node;
    } else {
      if (site == FamilyTree::kNone) site = random_.below(memos_.size());
      if (site == joint ||
          (tree.is_leaf(subtree) ? site == subtree : tree.is_within(site, subtree)))
        return false;
    }
    return tree.graft(wander(site, steps < 0 ? random_.below(kLongestWalk - 1) : steps));
  }

  /// The variable's leaf, or a node above that holds the variable and so takes dependants along.
  int subtree_of(int variable) {
    const FamilyTree& tree = state_.tree;
    int node = variable;
    if (random_.chance(kMoveLeafAlone)) return node;
    while (tree.holds(tree.up(node), variable) && random_.chance(kClimbFurther))
      node = tree.up(node);
    return node;
  }

  bool try_changes(double threshold, int site) {
    ScoredGraph& graph = state_.graph;
    FamilyTree& tree = state_.tree;
    double gain = 0;
    for (auto& [child, family] : changes_) {
      if (family.parents.size() > problem_->constraints.max_parents ||
          family.parents == graph[child].parents)
        return false;
    }
    for (auto& [child, family] : changes_) {
      family.score = score(child, family.parents);
      gain += family.score - graph[child].score;
    }
    if (gain + heat_.excess_price * tree.excess() < threshold) return false;

    for (const auto& [child, family] : changes_) {
      for (const int parent : graph[child].parents) {
        if (!family.parents.contains(parent)) tree.remove_arc(parent, child);
      }
    }
    if (gain - heat_.excess_price * tree.excess_added() < threshold) return false;
    const Change& first = changes_.front();
    if (site != FamilyTree::kNone) {
      if (!move_subtree(subtree_of(first.child), site, random_.below(2))) return false;
    } else if (heat_.temperature > 0 && !first.family.parents.empty() && random_.chance(kRegraft)) {
      if (!move_subtree(subtree_of(first.child), random_.pick(first.family.parents))) return false;
    }
    for (const auto& [child, family] : changes_) {
      for (const int parent : family.parents) {
        if (!graph[child].parents.contains(parent) && !tree.add_arc(parent, child)) return false;
      }
    }
    if (gain - crowding_cost() < threshold) return false;

    for (auto& [child, family] : changes_) std::swap(graph[child], family);
    const bool cyclic = any_of(changes_, [&](const Change& old) {
      return !old.family.parents.includes(graph[old.child].parents) &&
             cycles_.is_own_ancestor(graph, old.child);
    });
    if (cyclic) {
      for (auto& [child, family] : changes_) std::swap(graph[child], family);
    }
    return !cyclic;
  }

  const Problem* problem_;
  const std::vector<Candidates>* candidates_;
  Decomposed state_;
  Random random_;
  std::vector<FamilyMemo> memos_;
  CycleTest cycles_;
  std::vector<int> movers_;  ///< The variables that take part in this run.
  std::vector<Change> changes_;
  Work scoring_work_ = 0;
  int worker_ = 0;
  Heat heat_;
};

}  // namespace bnfastcore::detail
