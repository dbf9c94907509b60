// What a family must pay, beyond any score's own penalty, where rows come in groups.
//
// A parameter gains by chance in proportion to its design effect, so it is charged so many times
// over, as in the BIC of a composite likelihood (Gao and Song 2010). The interaction of a set of
// variables has the design effect 1 + (m - 1) times the product of their intraclass correlations,
// and the sum over a family's interactions factorises. The likelihood itself is left as it is, so
// equivalent graphs still score alike.
#pragma once

#include <algorithm>
#include <cstddef>
#include <vector>

#include "bnfastcore/stats/intraclass.hpp"
#include "bnfastcore/support/span.hpp"

namespace bnfastcore::detail {

class GroupPenalty {
 public:
  /// For independent rows: it charges nothing.
  GroupPenalty() = default;

  /// `per_parameter(sample size)` and `per_arc` are what the score charges among independent rows.
  /// A family that is constant within groups of m then scores m times what one row of each would.
  template <class PerParameter>
  GroupPenalty(const Dataset& data, const PerParameter& per_parameter, double per_arc) {
    if (data.groups().empty()) return;
    const Intraclass intraclass(data);
    const double size = intraclass.group_size();
    if (intraclass.groups() < 2 || size == 1) return;
    const double rows = data.sample_size();
    per_parameter_ =
        std::max(0.0, size * per_parameter(std::max(2.0, rows / size)) - per_parameter(rows));
    per_arc_ = (size - 1) * per_arc;
    const std::vector<int>& previous = DatasetAccess::observations(data).grouping.previous;
    for (int variable = 0; variable < data.variables(); ++variable) {
      const double plain = intraclass.correlation(variable);
      const bool has_past = !previous.empty() && previous[variable] != Grouping::kNone;
      members_.push_back({has_past ? intraclass.correlation(variable, previous[variable]) : plain,
                          plain, data.states(variable) - 1.0, data.continuous(variable)});
    }
  }

  /// Whether it charges anything.
  explicit operator bool() const { return !members_.empty(); }

  /// It never falls as parents are added, so a score's bounds and pruning still hold.
  double operator()(int child, Span<Variable> parents) const {
    if (members_.empty()) return 0;
    const Member& own = members_[child];
    double configurations = 1;
    double coefficients = 1;
    double arcs = 0;
    for (const Variable variable : parents) {
      const Member& parent = members_[variable];
      arcs += parent.as_parent;
      if (own.continuous && parent.continuous) {
        coefficients += parent.as_parent;
      } else {
        configurations *= 1 + parent.freedom * parent.as_parent;
      }
    }
    const double each = own.continuous ? coefficients + own.as_child : own.freedom;
    return own.as_child * (per_parameter_ * configurations * each + per_arc_ * arcs);
  }

 private:
  struct Member {
    /// Intraclass correlations. In a lagged table, a child's is that of what its past leaves.
    double as_child, as_parent;
    double freedom;  ///< Its states or bins, less one.
    bool continuous;
  };

  std::vector<Member> members_;
  double per_parameter_ = 0;
  double per_arc_ = 0;
};

}  // namespace bnfastcore::detail
