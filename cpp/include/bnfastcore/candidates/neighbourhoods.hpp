// Remembers, for parent sets of any variable, the single additions and removals that gain.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <utility>
#include <vector>

#include "bnfastcore/candidates/batch.hpp"
#include "bnfastcore/graph/set_map.hpp"

namespace bnfastcore::detail {

/// Belongs to one thread. Each set is known by a number, which holds until `clear`.
class Neighbourhoods {
 public:
  explicit Neighbourhoods(const Problem& problem)
      : problem_(&problem), numbers_(problem.variables()) {}

  const ScoredSet& operator[](int node) const { return nodes_[node].set; }

  /// Whether adding this parent to the set gains.
  bool gains_from(int node, int parent) const {
    const Node& own = nodes_[node];
    if ((own.gaining & bit(parent)) == 0) return false;
    return std::any_of(steps_.begin() + own.first, steps_.begin() + own.first + own.count,
                       [&](const Step& step) { return step.parent == parent; });
  }
  bool has_parent(int node, int parent) const {
    return (nodes_[node].members & bit(parent)) != 0 && nodes_[node].set.parents.contains(parent);
  }

  int find(int child, const ParentSet& parents, Worker& worker) {
    work_ += kWorkPerLookup;
    if (const int* const known = numbers_[child].find(parents)) return *known;
    const FamilyScore scored = problem_->score->score_one({child, parents}, worker);
    work_ += scored.work;
    return add(child, {scored.score, parents}, worker);
  }

  /// Adds the best parent that is `allowed` while one gains, then drops the worst while that gains,
  /// until neither does.
  template <class Allowed>
  int climb(int child, int node, const Allowed& allowed, Worker& worker) {
    while (true) {
      const Node& own = nodes_[node];
      std::size_t step = own.first;
      while (step < own.first + own.count && !allowed(steps_[step].parent)) ++step;
      work_ += 10 + step - own.first;
      if (step == own.first + own.count && !has_removal(child, node, worker)) return node;
      const int next = follow(child, node, step, worker);
      if (nodes_[next].set.score <= nodes_[node].set.score) return node;  // the gain was rounding
      node = next;
    }
  }

  double bytes() const {
    return static_cast<double>(nodes_.size() * kBytesPerNode + steps_.size() * sizeof(Step));
  }
  void clear() {
    nodes_.clear();
    steps_.clear();
    for (SetMap<int>& numbers : numbers_) numbers = {};
  }
  Work take_work() { return std::exchange(work_, 0); }

 private:
  static constexpr Work kWorkPerLookup = 60;
  static constexpr int kUnknown = -1;

  struct Step {
    double gain;
    int parent;  ///< kUnknown for a removal that does not gain.
    int node = kUnknown;
  };

  /// Its additions are `count` steps from `first`, best first. Its best removal follows them.
  struct Node {
    Word members;  ///< Signatures of the parents, and of the additions.
    Word gaining;
    std::uint32_t first;
    std::uint32_t count;
    bool shrunk;
    ScoredSet set;
  };
  static constexpr std::size_t kBytesPerNode = 2 * (sizeof(Node) + sizeof(ParentSet) + 20);

  int add(int child, const ScoredSet& set, Worker& worker) {
    answer_.found.clear();
    answer_.work = kWorkPerLookup;
    if (problem_->constraints.has_room(child, set.parents.size())) {
      const Pass pass{{child, set.parents}, set.score, problem_->noise()};
      problem_->score->extend({&pass, 1}, &answer_, worker);
      drop_barred(problem_->constraints, child, answer_.found);
      keep_best(answer_.found, answer_.found.size());
    }
    work_ += answer_.work;
    Node node{set.parents.signature(),
              0,
              static_cast<std::uint32_t>(steps_.size()),
              static_cast<std::uint32_t>(answer_.found.size()),
              false,
              set};
    for (const Extension& by : answer_.found) {
      node.gaining |= bit(by.parent);
      steps_.push_back({by.gain, by.parent});
    }
    steps_.push_back({0, kUnknown});
    nodes_.push_back(node);
    return numbers_[child].insert(set.parents, static_cast<int>(nodes_.size()) - 1);
  }

  bool has_removal(int child, int node, Worker& worker) {
    Node& own = nodes_[node];
    Step& removal = steps_[own.first + own.count];
    if (!std::exchange(own.shrunk, true)) {
      answer_.found.clear();
      answer_.work = 0;
      problem_->score->shrink({child, own.set.parents}, own.set.score, answer_, worker);
      work_ += answer_.work;
      for (const Extension& by : answer_.found) {
        const bool required = problem_->base[child].parents.contains(by.parent);
        if (!required && by.gain > std::max(removal.gain, problem_->noise()))
          removal = {by.gain, by.parent};
      }
    }
    return removal.parent != kUnknown;
  }

  int follow(int child, int node, std::size_t step, Worker& worker) {
    if (steps_[step].node != kUnknown) return steps_[step].node;
    const ParentSet& from = nodes_[node].set.parents;
    const int parent = steps_[step].parent;
    const int reached =
        find(child, from.contains(parent) ? from.without(parent) : from.with(parent), worker);
    return steps_[step].node = reached;
  }

  const Problem* problem_;
  std::vector<SetMap<int>> numbers_;  ///< By child.
  std::vector<Node> nodes_;
  std::vector<Step> steps_;
  Extensions answer_;
  Work work_ = 0;
};

}  // namespace bnfastcore::detail
