// A partial ancestral graph (PAG): what all the MAGs with the same independences have in common.
#pragma once

#include <cstddef>
#include <utility>
#include <vector>

#include "bnfastcore/graph/knowledge.hpp"
#include "bnfastcore/graph/mag.hpp"
#include "bnfastcore/graph/orientation.hpp"

namespace bnfastcore {
namespace detail {

/// Learning one takes time as the square of this, and 100 MB for each thread at the limit.
inline constexpr int kMaxPagVariables = 2000;

inline void check_pag_size(std::size_t variables) {
  if (variables > kMaxPagVariables)
    fail<TooLargeError>("a PAG of ", variables, " variables is past the limit of ",
                        kMaxPagVariables);
}

/// Whether a MAG has every required arc, and no arc that is not allowed.
inline bool obeys(const MarkedGraph& mag, const Constraints& constraints) {
  for (int child = 0; child < mag.variables(); ++child) {
    for (const int parent : constraints.required[child]) {
      if (!mag.directed(parent, child)) return false;
    }
    for (const int other : mag.arrows_into(child)) {
      if (!constraints.allows(other, child) && mag.directed(other, child)) return false;
    }
  }
  return true;
}

/// Writes the PAG of a MAG. Where the constraints allow no arc out of a variable,
/// the edge has an arrow into it; they give no tail but those of required arcs.
inline void orient(const MarkedGraph& mag, const Ancestry& ancestry, const Constraints& constraints,
                   MarkedGraph& pag) {
  pag = mag;
  for (int at = 0; at < mag.variables(); ++at) {
    for (const int from : mag.neighbours(at)) {
      const bool known = constraints.required[from].contains(at) ||
                         (mag.mark(from, at) == Mark::kArrow && !constraints.allows(at, from)) ||
                         constraints.required[at].contains(from);
      if (!known) pag.set_mark(from, at, Mark::kCircle);
    }
  }
  // The ancestors of two variables separate them, if anything does.
  const auto in_separator = [&](int variable, int a, int b) {
    return ancestry.is_ancestor(variable, a) || ancestry.is_ancestor(variable, b);
  };
  Orientation(pag, in_separator).run();
}

}  // namespace detail

/// It is made from one MAG of its class, and so is always legal.
class Pag {
 public:
  /// Throws Error for a graph that is no MAG, or that goes against the knowledge.
  explicit Pag(MarkedGraph mag, const Knowledge& knowledge = {}, Arcs unsettled = {})
      : mag_(std::move(mag)), graph_(Parents(mag_.variables())), unsettled_(std::move(unsettled)) {
    detail::check_pag_size(mag_.variables());
    detail::check_mag(mag_);
    for (const auto& [a, b] : unsettled_) {
      detail::check_distinct({a, b}, mag_.variables(), "in an unsettled pair");
      if (mag_.adjacent(a, b))
        detail::fail(detail::Named{a}, " and ", detail::Named{b}, " are both joined and unsettled");
    }
    if (!knowledge.interventions.empty()) detail::fail("a PAG takes no interventions");
    detail::Constraints constraints = detail::ruled_out(knowledge, mag_.variables());
    for (const auto& [parent, child] : knowledge.required) {
      if (constraints.required[child].full())
        detail::fail("too many arcs into ", detail::Named{child}, " are required");
      constraints.required[child].insert(parent);
    }
    if (!detail::obeys(mag_, constraints))
      detail::fail("the graph goes against the tiers, or a required or forbidden arc");
    detail::orient(mag_, detail::Ancestry(detail::admg_of(mag_)), constraints, graph_);
  }

  /// Of a DAG whose variables from `observed` on are hidden.
  static Pag of_dag(const Parents& dag, int observed) {
    detail::check_graph(dag, dag.size());
    detail::check_variable(observed - 1, dag.size());
    detail::check_pag_size(observed);
    return Pag(detail::mag_of(detail::latent_projection(dag, observed)));
  }

  /// An arrow at b on an edge with a says that b is no ancestor of a, and a tail that it is one.
  const MarkedGraph& graph() const { return graph_; }
  /// One graph of the class. Its marks say nothing where the PAG has circles.
  const MarkedGraph& mag() const { return mag_; }
  /// Pairs that are probably joined, but have no edge: any that is legal would claim too much.
  const Arcs& unsettled() const { return unsettled_; }

  /// Whether this is an arc whose ends can have no hidden common cause (Zhang 2008): an edge, or a
  /// path of colliders that are parents of the head, comes into the tail from a variable that is no
  /// neighbour of the head.
  bool visible(int tail, int head) const {
    if (!graph_.directed(tail, head)) return false;
    detail::Visited colliders(graph_.variables());
    colliders.insert(tail);
    for (std::size_t next = 0; next < colliders.members().size(); ++next) {
      const int collider = colliders.members()[next];
      for (const int before : graph_.arrows_into(collider)) {
        if (!graph_.adjacent(before, head) && !is_unsettled(before, head)) return true;
        if (graph_.directed(before, head) && graph_.mark(collider, before) == Mark::kArrow)
          colliders.insert(before);
      }
    }
    return false;
  }

 private:
  bool is_unsettled(int a, int b) const {
    return detail::is_in(std::pair{a, b}, unsettled_) || detail::is_in(std::pair{b, a}, unsettled_);
  }

  MarkedGraph mag_, graph_;
  Arcs unsettled_;
};

}  // namespace bnfastcore
