// The rules that turn a skeleton and its separating sets into a PAG, numbered as by Zhang (2008).
// R5 to R7 are left out, since they apply only under selection bias.
#pragma once

#include <cstddef>
#include <utility>
#include <vector>

#include "bnfastcore/graph/admg.hpp"
#include "bnfastcore/graph/marked_graph.hpp"
#include "bnfastcore/support/function_ref.hpp"

namespace bnfastcore::detail {

/// Whether the first variable is in the set that separates the other two.
using InSeparator = FunctionRef<bool(int, int, int)>;

class Orientation {
 public:
  /// Any marks other than circles must be true. Both arguments must outlive this.
  Orientation(MarkedGraph& graph, InSeparator in_separator)
      : graph_(graph), in_separator_(in_separator), seen_(graph.variables()), steps_(0) {
    std::size_t steps = 0;
    for (int variable = 0; variable < graph.variables(); ++variable) {
      first_step_.push_back(steps);
      steps += graph.neighbours(variable).size();
    }
    steps_ = Visited(steps);
  }

  void run() {
    std::vector<std::pair<int, int>> circles;
    for (int at = 0; at < graph_.variables(); ++at) orient_colliders(at);
    for (int at = 0; at < graph_.variables(); ++at) {
      for (const int from : graph_.neighbours(at)) {
        if (circle(from, at)) circles.emplace_back(from, at);
      }
    }
    // The rules for tails search far, so they wait until the others have nothing left to do.
    for (bool tails = false;;) {
      bool changed = false;
      for (const auto& [from, at] : circles) {
        if (circle(from, at)) changed |= tails ? settle_tail(from, at) : settle(from, at);
      }
      if (tails && !changed) return;
      tails = !changed;
    }
  }

 private:
  bool arrow(int from, int at) const { return graph_.mark(from, at) == Mark::kArrow; }
  bool circle(int from, int at) const { return graph_.mark(from, at) == Mark::kCircle; }
  bool apart(int a, int b) const { return a != b && !graph_.adjacent(a, b); }

  /// R0.
  void orient_colliders(int middle) {
    for (const int a : graph_.neighbours(middle)) {
      for (const int b : graph_.neighbours(middle)) {
        if (b >= a) break;
        if (graph_.adjacent(a, b) || in_separator_(middle, a, b)) continue;
        graph_.set_mark(a, middle, Mark::kArrow);
        graph_.set_mark(b, middle, Mark::kArrow);
      }
    }
  }

  /// Tries R1 to R4 on the circle at `at`.
  bool settle(int from, int at) {
    for (const int other : graph_.arrows_into(at)) {
      if (!apart(other, from)) continue;
      graph_.set_edge(at, Mark::kTail, Mark::kArrow, from);  // R1: or it would be a collider
      return true;
    }
    if (!needs_arrow(from, at)) return settle_by_discriminating_path(from, at);
    graph_.set_mark(from, at, Mark::kArrow);
    return true;
  }

  /// R2 and R3, once R1 has found that all with an arrow into `at` are neighbours of `from`.
  bool needs_arrow(int from, int at) const {
    for (const int a : graph_.arrows_into(at)) {
      if (graph_.directed(from, a) || (arrow(from, a) && graph_.directed(a, at))) return true;
      for (const int b : graph_.arrows_into(at)) {
        if (apart(a, b) && !arrow(a, from) && !arrow(b, from)) return true;
      }
    }
    return false;
  }

  /// R4. The path runs back from `at` through colliders that are parents of `last`, to a variable
  /// that is no neighbour of `last`.
  bool settle_by_discriminating_path(int last, int at) {
    seen_.clear();
    for (const int parent : graph_.arrows_into(last)) {
      if (parent != at && graph_.directed(parent, last) && graph_.adjacent(at, parent) &&
          arrow(at, parent))
        seen_.insert(parent);
    }
    for (std::size_t next = 0; next < seen_.members().size(); ++next) {
      const int collider = seen_.members()[next];
      for (const int before : graph_.arrows_into(collider)) {
        if (apart(before, last)) {
          const Mark mark = in_separator_(at, before, last) ? Mark::kTail : Mark::kArrow;
          graph_.set_edge(at, mark, Mark::kArrow, last);
          return true;
        }
        if (before != at && graph_.directed(before, last) && arrow(collider, before))
          seen_.insert(before);
      }
    }
    return false;
  }

  /// R8 to R10, which are one argument: were the edge bidirected, another edge would point away
  /// from `tail`, and make it an ancestor of `head` all the same.
  bool settle_tail(int head, int tail) {
    if (!arrow(tail, head) || graph_.neighbours(head).size() == 1) return false;
    std::vector<int> ways;
    for (const int first : graph_.neighbours(tail)) {
      if (first == head || arrow(first, tail) || !leads_to(head, tail, first)) continue;
      const auto unshielded = [&](int other) { return apart(first, other); };
      if (graph_.directed(tail, first) || unshielded(head) || any_of(ways, unshielded)) {
        graph_.set_mark(head, tail, Mark::kTail);
        return true;
      }
      ways.push_back(first);
    }
    return false;
  }

  /// Whether an uncovered, potentially directed walk that begins with this step reaches the target
  /// or a parent of it. If the first step is an arc, so is every other.
  bool leads_to(int target, int start, int first) {
    steps_.clear();
    stack_.assign(1, {start, first});
    while (!stack_.empty()) {
      const auto [before, variable] = stack_.back();
      stack_.pop_back();
      if (variable == target || graph_.directed(variable, target)) return true;
      std::size_t step = first_step_[variable];
      for (const int next : graph_.neighbours(variable)) {
        if (!arrow(next, variable) && apart(before, next) && steps_.insert(static_cast<int>(step)))
          stack_.emplace_back(variable, next);
        ++step;
      }
    }
    return false;
  }

  MarkedGraph& graph_;
  InSeparator in_separator_;
  /// Variables, and steps along edges, which are numbered from each variable's `first_step_`.
  Visited seen_, steps_;
  std::vector<std::size_t> first_step_;
  std::vector<std::pair<int, int>> stack_;
};

}  // namespace bnfastcore::detail
