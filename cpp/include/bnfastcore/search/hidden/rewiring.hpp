// A small change to an ADMG: how one is drawn, made and undone.
#pragma once

#include <array>
#include <cstddef>
#include <vector>

#include "bnfastcore/graph/admg.hpp"
#include "bnfastcore/graph/constraints.hpp"

namespace bnfastcore::detail {

class Rewiring {
 public:
  static constexpr std::array<Link, 3> kEdges{kForward, kBackward, kBidirected};

  Rewiring(Admg& graph, const Constraints& constraints)
      : graph_(graph), constraints_(constraints), below_(graph.variables()) {}

  /// Forgets the last change, which then cannot be undone.
  void begin() {
    edits_.clear();
    touched_.clear();
    allowed_ = true;
  }

  void set(int a, int b, Link link) {
    const Link old = a == b ? link : graph_.link(a, b);
    if (old == link) return;
    allowed_ =
        allowed_ && permits(a, b, (link & kForward) != 0) && permits(b, a, (link & kBackward) != 0);
    graph_.set_link(a, b, link);
    edits_.push_back({a, b, old, link});
    if (((old ^ link) & ~kForward) != 0) touched_.push_back(a);
    if (((old ^ link) & ~kBackward) != 0) touched_.push_back(b);
  }

  /// Makes a random change around a variable. Single edges do not suffice, since the graphs between
  /// two good ones are often bad. So most changes are to a path a, b, c, and the edge that would
  /// close it.
  void draw(int a, Random& random) {
    const int b = neighbour(a, random), c = neighbour(b, random);
    const auto edge = [&] { return random.pick(kEdges); };
    const auto any = [&] { return random.pick(kLinks); };
    const auto toggled = [&] { return graph_.link(a, c) == kNoEdge ? edge() : kNoEdge; };
    const double kind = random.unit();
    if (kind < 0.25) return set(a, b, any());
    if (kind < 0.35) return set(a, c, edge());
    if (kind < 0.37) return set(a, random.below(graph_.variables()), edge());
    if (kind < 0.50) return turn(a, b, random);
    set(a, b, kind < 0.90 ? edge() : any());
    if (kind >= 0.70) set(b, c, kind < 0.90 ? edge() : any());
    if (kind < 0.70 || kind >= 0.80) set(a, c, toggled());
  }

  /// Whether anything has changed, and the graph is acyclic and within the constraints.
  bool valid() {
    if (!allowed_ || edits_.empty()) return false;
    for (const Edit& edit : edits_) {
      const Link added = edit.link & ~edit.old & graph_.link(edit.a, edit.b);
      if ((added & kForward) != 0 && leads(edit.b, edit.a)) return false;
      if ((added & kBackward) != 0 && leads(edit.a, edit.b)) return false;
    }
    return true;
  }

  /// The variables whose parents or siblings have changed, some more than once.
  const std::vector<int>& touched() const { return touched_; }

  void undo() {
    for (std::size_t index = edits_.size(); index-- > 0;)
      graph_.set_link(edits_[index].a, edits_[index].b, edits_[index].old);
    begin();
  }

 private:
  struct Edit {
    int a, b;
    Link old, link;
  };

  static constexpr std::array<Link, 4> kLinks{kNoEdge, kForward, kBackward, kBidirected};

  bool permits(int parent, int child, bool present) const {
    return present ? constraints_.allows(parent, child)
                   : !constraints_.required[child].contains(parent);
  }

  bool leads(int from, int to) {
    below_.reach(from, graph_.children);
    return below_.contains(to);
  }

  /// Any variable, for one that has no neighbour.
  int neighbour(int variable, Random& random) {
    others_.clear();
    graph_.list_neighbours(variable, others_);
    return others_.empty() ? random.below(graph_.variables()) : random.pick(others_);
  }

  /// Redraws an edge, and with it the edges that make up for its being wrong: where a -> b stands
  /// for another edge, b also has the parents of a.
  void turn(int a, int b, Random& random) {
    if (a == b) return;
    const bool was_arc = graph_.link(a, b) == kForward;
    const Link link = was_arc ? (random.chance(0.5) ? kBidirected : kBackward) : kForward;
    set(a, b, link);
    for (const Adjacency* lists : {&graph_.parents, &graph_.siblings}) {
      others_ = (*lists)[a];
      for (const int other : others_) {
        if (other == b || !random.chance(lists == &graph_.parents ? 0.75 : 0.5)) continue;
        if (was_arc) {
          set(other, b, kNoEdge);
        } else if (graph_.link(other, b) == kNoEdge) {
          set(other, b, graph_.link(other, a));
        }
      }
    }
  }

  Admg& graph_;
  const Constraints& constraints_;
  std::vector<Edit> edits_;
  std::vector<int> touched_, others_;
  bool allowed_ = true;
  Visited below_;
};

}  // namespace bnfastcore::detail
