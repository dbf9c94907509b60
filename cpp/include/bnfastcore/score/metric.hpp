// The formula of a score of discrete variables, apart from the counting. Scores are in natural
// logs.
#pragma once

#include <cstdint>

#include "bnfastcore/stats/counts/counter.hpp"
#include "bnfastcore/support/budget.hpp"
#include "bnfastcore/support/span.hpp"

namespace bnfastcore::detail {

/// The size of a family's CPT.
struct Shape {
  int states;             ///< r, of the child.
  double configurations;  ///< q, of the parents. It can pass 2^64.

  double cells() const { return configurations * states; }
  Shape with_parent(int parent_states) const { return {states, configurations * parent_states}; }
};

/// How an extension pass estimates gains: a lane's is its sum, less `baseline`, less the
/// rise in the penalty. That is at least `per_state` for each state of its variable after the
/// first.
struct Screen {
  double cell_prior = 0;  ///< As in `PassInput`.
  double configuration_prior = 0;
  double baseline = 0;
  double per_state = 0;
  double tolerance = 0;  ///< How far an estimate may be from the truth.
};

/// A score is the logarithm of a probability, less a penalty. It is also a difference,
/// score(X | P) = term(P + {X}) - term(P), which makes it equal on equivalent graphs.
class Metric {
 public:
  virtual ~Metric() = default;

  /// The term of a set of variables that has `cells` cells. Counts of 0 may be left out.
  virtual double term(Span<std::uint32_t> counts, double cells) const = 0;
  virtual Work work_per_cell() const = 0;
  virtual double family(const FamilyCounts& counts, Shape shape) const {
    return term(counts.cells, shape.cells()) - term(counts.configurations, shape.configurations);
  }
  virtual double penalty(Shape /*shape*/) const { return 0; }
  /// With more configurations, the penalty alone takes a child of so many states below this score.
  virtual double most_configurations(int /*states*/, double /*score*/) const { return kInfinity; }

  /// Whether empty cells cost little or nothing.
  virtual bool tolerates_sparse_tables() const { return false; }

  /// No proper superset of the parents scores above this.
  virtual double superset_bound(const FamilyCounts& counts, Shape shape) const = 0;
  /// Whether a parent of so many states may pay, now or after any further parents. `parent_entropy`
  /// is at least N H(parent).
  virtual bool may_pay(Shape /*shape*/, double /*score*/, int /*parent_states*/,
                       double /*parent_entropy*/) const {
    return true;
  }

  /// For the extensions of a family with this score.
  virtual Screen screen(Shape shape, double score) const = 0;
};

}  // namespace bnfastcore::detail
