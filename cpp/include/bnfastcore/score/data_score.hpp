// What the scores of a table have in common, beyond what searches see.
#pragma once

#include "bnfastcore/score/local_score.hpp"

namespace bnfastcore::detail {

/// It is ready for single families as soon as it is made. The table has no missing value.
class DataScore : public LocalScore {
 public:
  using LocalScore::LocalScore;

  /// Builds the statistics that a search repays. If the budget interrupts that, scores are still
  /// right, and slower.
  virtual void build(int threads, const Budget& budget) = 0;

  /// Whether a pass takes a plain list of variables, and not only the score's own shortlists.
  virtual bool takes_any_shortlist() const { return false; }

  /// For any number of parents.
  virtual FamilyScore score_any(int child, Span<Variable> parents, Worker& worker) const = 0;

  void score(Span<Family> batch, FamilyScore* out, Worker& worker) const final {
    for (const Family& family : batch) *out++ = score_any(family.child, family.parents, worker);
  }
};

}  // namespace bnfastcore::detail
