// A tree decomposition that can be edited, and edited back, as the graph changes.
//
// It is a binary tree whose leaves are the families. A variable occupies the least subtree that
// spans the leaves it is in, and no node's *bag* may hold more than k + 1 variables. That makes it
// a tree decomposition of the moral graph at every step. A tree with *slack* lets bags hold more,
// and keeps count of the excess.
#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <utility>
#include <vector>

#include "bnfastcore/graph/elimination.hpp"
#include "bnfastcore/support/bits.hpp"
#include "bnfastcore/support/limits.hpp"
#include "bnfastcore/support/ranges.hpp"
#include "bnfastcore/support/span.hpp"

namespace bnfastcore::detail {

class FamilyTree {
 public:
  static constexpr int kNone = -1;

  /// A tree without arcs, shaped so that those of `parents` would fit in the width of `order`.
  /// Node v is the leaf of variable v. A bag may hold `slack` variables too many.
  FamilyTree(const Adjacency& parents, const std::vector<int>& order, int width, int slack = 0)
      : leaves_(static_cast<int>(order.size())),
        fitting_(width + 1),
        room_(fitting_ + slack),
        stride_(round_up(room_, kPerWord)),
        nodes_(leaves_),
        bags_(2 * order.size() * stride_, kNobody),
        marks_(2 * order.size()) {
    const Scopes families = families_of(parents);
    const EliminationTree cliques(families, order);
    const std::vector<int> rank = ranks_in(order);
    Adjacency below(leaves_);
    for (int leaf = 0; leaf < leaves_; ++leaf) {
      put(leaf, leaf);
      const auto first = std::min_element(families[leaf].begin(), families[leaf].end(),
                                          [&](int a, int b) { return rank[a] < rank[b]; });
      below[*first].push_back(leaf);
    }
    std::vector<int> roots;
    for (const int variable : order) {
      if (below[variable].empty()) continue;
      const int parent = cliques.parent(variable);
      (parent < 0 ? roots : below[parent]).push_back(join_all(below[variable]));
    }
    top_ = join(join_all(roots), kNone);
    commit();
  }

  int nodes() const { return top_; }
  bool is_leaf(int node) const { return node < leaves_; }
  /// An empty node sits above the root, so that every other node has one above it.
  int top() const { return top_; }
  int up(int node) const { return nodes_[node].up; }
  /// Above, then the two below; kNone where there is none.
  std::array<int, 3> neighbours(int node) const {
    return {nodes_[node].up, nodes_[node].down[0], nodes_[node].down[1]};
  }
  Span<Variable> bag(int node) const {
    return {&bags_[node * stride_], static_cast<std::size_t>(nodes_[node].size)};
  }

  bool holds(int node, int variable) const {
    // Four members a word: a lane of the difference is 0 where the member is this variable.
    constexpr Word kOnes = 0x0001000100010001;
    Word found = 0;
    for (std::size_t first = 0; first < stride_; first += kPerWord) {
      Word members = 0;
      std::memcpy(&members, &bags_[node * stride_ + first], sizeof members);
      members ^= kOnes * variable;
      found |= (members - kOnes) & ~members;
    }
    return (found & kOnes << 15) != 0;
  }

  /// Puts the parent in the child's leaf, and on the way there. False if a bag on the way is full.
  bool add_arc(int parent, int child) { return extend(parent, parent, child); }

  void remove_arc(int parent, int child) {
    take(child, parent);
    retract(up(child), parent);
  }

  /// Cuts a subtree off. `graft` or `undo` must follow. False if it is the whole tree.
  bool cut(int subtree) {
    joint_ = up(subtree);
    if (joint_ == top_) return false;
    const int side = nodes_[joint_].down[0] == subtree ? 0 : 1;
    const int sibling = nodes_[joint_].down[1 - side];
    set(nodes_[joint_].down[side], kNone);
    anchors_.clear();
    for (const Variable variable : bag(subtree)) {
      if (!holds(joint_, variable)) continue;
      const int stop = retract(joint_, variable);
      anchors_.push_back({variable, stop == joint_ ? sibling : stop});
    }
    while (nodes_[joint_].size > 0) take(joint_, bag(joint_)[0]);
    replace(joint_, sibling);
    set(nodes_[joint_].up, kNone);
    loose_ = subtree;
    return true;
  }

  struct Anchor {
    int variable;
    int node;
  };
  /// The variables that the cut subtree shares with the rest, each with a node there that holds it.
  const std::vector<Anchor>& anchors() const { return anchors_; }

  /// Hangs the cut subtree above `target`, which must be outside it. False if a bag overflows.
  bool graft(int target) {
    const int above = up(target);
    replace(target, joint_);
    set(nodes_[joint_].down[0], target);
    set(nodes_[joint_].down[1], loose_);
    set(nodes_[target].up, joint_);
    for (const Variable variable : bag(target)) {
      if (holds(above, variable)) put(joint_, variable);
    }
    return all_of(anchors_, [&](const Anchor& anchor) {
      return extend(anchor.variable, anchor.node, joint_);
    });
  }

  bool is_within(int node, int subtree) {
    for (; node != kNone && node != subtree; node = up(node)) ++steps_;
    return node == subtree;
  }

  /// The change, since the last commit, in the sum of the squares of the bags' sizes.
  int crowding() const { return crowding_; }

  /// The sum, over the bags, of 1 for the first variable too many, 2 for the next and so on.
  int excess() const { return excess_; }
  int excess_added() const { return excess_ - committed_excess_; }
  bool overfull(int node) const { return nodes_[node].size > fitting_; }

  void commit() {
    committed_excess_ = excess_;
    steps_ += 2 * (changed_numbers_.size() + changed_members_.size());
    changed_numbers_.clear();
    changed_members_.clear();
    crowding_ = 0;
  }

  /// Goes back to the last commit.
  void undo() {
    for (auto change = changed_numbers_.rbegin(); change != changed_numbers_.rend(); ++change)
      *change->first = change->second;
    for (auto change = changed_members_.rbegin(); change != changed_members_.rend(); ++change)
      *change->first = change->second;
    excess_ = committed_excess_;
    commit();
  }

  /// Each variable goes at the highest node that holds it, and lower nodes go first.
  std::vector<int> elimination_order() const {
    std::vector<int> order;
    for (std::vector<int> stack{nodes_[top_].down[0]}; !stack.empty();) {
      const int node = stack.back();
      stack.pop_back();
      for (const int variable : bag(node)) {
        if (!holds(up(node), variable)) order.push_back(variable);
      }
      if (!is_leaf(node))
        stack.insert(stack.end(), nodes_[node].down.begin(), nodes_[node].down.end());
    }
    std::reverse(order.begin(), order.end());
    return order;
  }

  /// The nodes visited or changed since the last call.
  std::size_t take_steps() { return std::exchange(steps_, 0); }

 private:
  static constexpr Variable kNobody = kMaxVariables;
  static constexpr std::size_t kPerWord = sizeof(Word) / sizeof(Variable);

  struct Node {
    int up = kNone;
    std::array<int, 2> down{kNone, kNone};
    int size = 0;
  };

  int join(int left, int right) {
    const int node = static_cast<int>(nodes_.size());
    nodes_.push_back({kNone, {left, right}, 0});
    nodes_[left].up = node;
    if (right != kNone) nodes_[right].up = node;
    return node;
  }

  /// Joins subtrees pair by pair, which keeps the paths between them short.
  int join_all(std::vector<int>& subtrees) {
    for (std::size_t next = 0; next + 1 < subtrees.size(); next += 2) {
      subtrees.push_back(join(subtrees[next], subtrees[next + 1]));
    }
    return subtrees.back();
  }

  void set(int& number, int value) {
    changed_numbers_.emplace_back(&number, std::exchange(number, value));
  }
  void set(Variable& member, Variable value) {
    changed_members_.emplace_back(&member, std::exchange(member, value));
  }

  /// Hangs `node` where `old` hangs.
  void replace(int old, int node) {
    Node& above = nodes_[up(old)];
    set(above.down[above.down[0] == old ? 0 : 1], node);
    set(nodes_[node].up, up(old));
  }

  void put(int node, int variable) {
    int& size = nodes_[node].size;
    set(bags_[node * stride_ + size], static_cast<Variable>(variable));
    crowding_ += 2 * size + 1;
    excess_ += std::max(0, size + 1 - fitting_);
    set(size, size + 1);
  }

  void take(int node, int variable) {
    int& size = nodes_[node].size;
    Variable* const members = &bags_[node * stride_];
    set(size, size - 1);
    set(*std::find(members, members + size, variable), members[size]);
    set(members[size], kNobody);
    crowding_ -= 2 * size + 1;
    excess_ -= std::max(0, size + 1 - fitting_);
  }

  /// Takes a variable out of the dead end that starts at `node`; returns a node that still has it.
  int retract(int node, int variable) {
    while (!is_leaf(node)) {
      int holders = 0;
      int next = kNone;
      for (const int neighbour : neighbours(node)) {
        if (neighbour == kNone || !holds(neighbour, variable)) continue;
        ++holders;
        next = neighbour;
      }
      if (holders > 1) break;
      take(node, variable);
      node = next;
    }
    return node;
  }

  /// Puts a variable on the path from a node that holds it to another node.
  bool extend(int variable, int holder, int node) {
    // Both ends climb in turn until they meet. Neither can pass a full bag, so in a crowded tree
    // a hopeless path is given up after a few steps.
    ++mark_;
    int meeting = kNone;
    for (int far = holder, near = node; meeting == kNone;) {
      if (far == kNone && near == kNone) return false;
      ++steps_;
      if (near != kNone && holds(near, variable)) {
        meeting = holder = near;
      } else {
        meeting = climb(near, variable);
        if (meeting == kNone) meeting = climb(far, variable);
      }
    }
    for (const int end : {node, holder}) {
      for (int at = end;; at = up(at)) {
        if (!holds(at, variable)) put(at, variable);
        if (at == meeting) break;
      }
    }
    return true;
  }

  /// Moves one end of a path up a step. Returns the node if the other end has been there.
  int climb(int& end, int variable) {
    if (end == kNone) return kNone;
    if (marks_[end] == mark_) return end;
    const bool blocked = end == top_ || (nodes_[end].size == room_ && !holds(end, variable));
    if (!blocked) marks_[end] = mark_;
    end = blocked ? kNone : up(end);
    return kNone;
  }

  int leaves_;
  int fitting_;
  int room_;
  std::size_t stride_;
  int top_ = kNone;
  std::vector<Node> nodes_;
  std::vector<Variable> bags_;  ///< [node][stride], padded with kNobody.

  int joint_ = kNone;  ///< The node that held the cut subtree.
  int loose_ = kNone;
  std::vector<Anchor> anchors_;
  std::vector<std::uint64_t> marks_;
  std::uint64_t mark_ = 0;
  int crowding_ = 0;
  int excess_ = 0;
  int committed_excess_ = 0;
  std::size_t steps_ = 0;
  std::vector<std::pair<int*, int>> changed_numbers_;
  std::vector<std::pair<Variable*, Variable>> changed_members_;
};

}  // namespace bnfastcore::detail
